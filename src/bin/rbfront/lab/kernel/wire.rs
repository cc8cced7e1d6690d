//! The sockets to Jupyter and to evcxr, as one queue of messages.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use jupyter_zmq_client::{self as jupyter, Connection, ConnectionInfo, JupyterMessage, RawMessage, UnknownMessage};
use rbfront::Result;
use ring::hmac;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use zeromq::{DealerSocket, Socket, SocketOptions, SocketRecv, SocketSend, SubSocket};

use super::address::Address;
use crate::lab::process::failure;

/// The ways of signing a message, by their names in a connection file.
static SIGNATURE_SCHEMES: [(&str, &hmac::Algorithm); 4] = [
    ("hmac-sha256", &hmac::HMAC_SHA256),
    ("hmac-sha384", &hmac::HMAC_SHA384),
    ("hmac-sha512", &hmac::HMAC_SHA512),
    ("hmac-sha1", &hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY),
];

const PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Channel {
    Shell,
    Control,
    Stdin,
    IoPub,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Peer {
    Jupyter(Channel),
    Evcxr(Channel),
}

/// The content stays plain JSON, so that what we do not know passes unchanged, and evcxr's replies may lack fields.
#[derive(Clone)]
pub struct Message {
    envelope: JupyterMessage,
    pub content: Value,
}

impl Message {
    pub fn new(kind: &str, content: Value, parent: Option<&Self>) -> Self {
        let empty = UnknownMessage { msg_type: kind.into(), content: Value::Null };
        Self { envelope: JupyterMessage::new(empty, parent.map(|parent| &parent.envelope)), content }
    }

    /// A message that follows from this one, and goes back to its sender.
    pub fn child(&self, kind: &str, content: Value) -> Self {
        Self::new(kind, content, Some(self))
    }

    pub fn kind(&self) -> &str {
        &self.envelope.header.msg_type
    }

    /// Whether this is a cell that is to show nothing.
    pub fn is_silent(&self) -> bool {
        self.kind() == "execute_request" && self.content["silent"] == true
    }

    pub fn follows(&self, parent: &Self) -> bool {
        self.envelope.parent_header.as_ref().is_some_and(|header| header.msg_id == parent.envelope.header.msg_id)
    }

    fn parse(raw: RawMessage) -> Option<Self> {
        let [header, parent, _metadata, content, ..] = &raw.jparts[..] else { return None };
        let mut message = Self::new("", serde_json::from_slice(content).ok()?, None);
        message.envelope.header = serde_json::from_slice(header).ok()?;
        message.envelope.parent_header = serde_json::from_slice(parent).ok();
        message.envelope.zmq_identities = raw.zmq_identities;
        Some(message)
    }
}

type Arrival = (Peer, Message);

pub struct Wire {
    runtime: Runtime,
    session: String,
    arrivals: (Sender<Arrival>, Receiver<Arrival>),
    departures: HashMap<Peer, UnboundedSender<JupyterMessage>>,
}

impl Wire {
    pub fn to_jupyter(connection: &Path) -> Result<Self> {
        let address: ConnectionInfo = serde_json::from_slice(&std::fs::read(connection)?).map_err(failure)?;
        let key = signing_key(&address)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let session = uuid::Uuid::new_v4().to_string();
        let mut wire = Self { runtime, session: session.clone(), arrivals: channel(), departures: HashMap::new() };
        let routers = [
            (Channel::Shell, wire.wait(jupyter::create_kernel_shell_connection(&address, &session))?),
            (Channel::Control, wire.wait(jupyter::create_kernel_control_connection(&address, &session))?),
            (Channel::Stdin, wire.wait(jupyter::create_kernel_stdin_connection(&address, &session))?),
        ];
        for (channel, mut router) in routers {
            router.mac = key.clone();
            wire.join(Peer::Jupyter(channel), router.split());
        }
        let iopub = wire.wait(jupyter::create_kernel_iopub_connection(&address, &session))?;
        wire.write_to(Peer::Jupyter(Channel::IoPub), Connection { mac: key, ..iopub });
        let mut heart = wire.wait(jupyter::create_kernel_heartbeat_connection(&address))?.socket;
        wire.runtime.spawn(async move {
            loop {
                match heart.recv().await {
                    Ok(beat) => drop(heart.send(beat).await),
                    Err(_) => tokio::time::sleep(PAUSE).await,
                }
            }
        });
        Ok(wire)
    }

    /// Waits for evcxr to open its sockets, for as long as `check` finds no fault.
    pub fn connect_evcxr(&mut self, address: &Address, mut check: impl FnMut() -> Result<()>) -> Result<()> {
        let mut iopub = SubSocket::new();
        self.wait(async { Ok(iopub.subscribe("").await?) })?;
        self.read_from(Peer::Evcxr(Channel::IoPub), self.connect(iopub, address, Channel::IoPub, &mut check)?);
        for channel in [Channel::Shell, Channel::Stdin, Channel::Control] {
            // evcxr asks for input under the identity that sent the cell.
            let mut options = SocketOptions::default();
            options.peer_identity(jupyter::peer_identity_for_session(&self.session).map_err(failure)?);
            let dealer = self.connect(DealerSocket::with_options(options), address, channel, &mut check)?;
            self.join(Peer::Evcxr(channel), dealer.split());
        }
        Ok(())
    }

    fn connect<S: Socket>(
        &self,
        mut socket: S,
        address: &Address,
        channel: Channel,
        check: &mut impl FnMut() -> Result<()>,
    ) -> Result<Connection<S>> {
        self.runtime.block_on(async {
            let endpoint = address.endpoint(channel);
            let mut connecting = socket.connect(&endpoint);
            loop {
                match tokio::time::timeout(PAUSE, &mut connecting).await {
                    Ok(outcome) => return outcome.map_err(|error| failure(format!("cannot reach evcxr: {error}"))),
                    Err(_) => check()?,
                }
            }
        })?;
        Ok(Connection::new(socket, &address.key, &self.session))
    }

    /// Never waits. What is sent to a peer that has gone is dropped.
    pub fn send(&self, to: Peer, message: Message) {
        let Message { mut envelope, content } = message;
        envelope.content = UnknownMessage { msg_type: envelope.header.msg_type.clone(), content }.into();
        if matches!(to, Peer::Evcxr(_) | Peer::Jupyter(Channel::IoPub)) {
            envelope.zmq_identities.clear();
        }
        if let Some(queue) = self.departures.get(&to) {
            let _ = queue.send(envelope);
        }
    }

    pub fn receive(&self, patience: Duration) -> Option<Arrival> {
        self.arrivals.1.recv_timeout(patience).ok()
    }

    fn wait<T>(&self, work: impl Future<Output = jupyter::Result<T>>) -> Result<T> {
        self.runtime.block_on(work).map_err(|error| failure(format!("cannot open the kernel's sockets: {error}")))
    }

    fn join(
        &mut self,
        peer: Peer,
        halves: (Connection<impl SocketSend + Send + 'static>, Connection<impl SocketRecv + Send + 'static>),
    ) {
        self.write_to(peer, halves.0);
        self.read_from(peer, halves.1);
    }

    fn write_to(&mut self, peer: Peer, mut connection: Connection<impl SocketSend + Send + 'static>) {
        let (queue, mut waiting) = unbounded_channel();
        self.departures.insert(peer, queue);
        self.runtime.spawn(async move {
            while let Some(message) = waiting.recv().await {
                let _ = connection.send(message).await;
            }
        });
    }

    fn read_from(&self, peer: Peer, mut connection: Connection<impl SocketRecv + Send + 'static>) {
        let arrivals = self.arrivals.0.clone();
        self.runtime.spawn(async move {
            loop {
                // One client's going is an error here, and others may stay.
                let Ok(frames) = connection.socket.recv().await else {
                    tokio::time::sleep(PAUSE).await;
                    continue;
                };
                // This also drops a message whose signature is wrong.
                let message = RawMessage::from_multipart(frames, &connection.mac).ok().and_then(Message::parse);
                if let Some(message) = message {
                    let _ = arrivals.send((peer, message));
                }
            }
        });
    }
}

/// `None` if messages are not to be signed.
fn signing_key(address: &ConnectionInfo) -> Result<Option<hmac::Key>> {
    let scheme = &address.signature_scheme;
    match SIGNATURE_SCHEMES.iter().find(|(name, _)| name == scheme) {
        _ if address.key.is_empty() => Ok(None),
        Some((_, algorithm)) => Ok(Some(hmac::Key::new(**algorithm, address.key.as_bytes()))),
        None => {
            let known = SIGNATURE_SCHEMES.map(|(name, _)| name).join(", ");
            Err(failure(format!(
                "the kernel cannot sign with {scheme}; set Session.signature_scheme to one of {known}"
            )))
        }
    }
}
