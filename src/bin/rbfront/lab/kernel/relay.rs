//! Passes Jupyter's requests to evcxr one at a time, and handles what cannot wait: interrupts, input and the end.

use std::collections::VecDeque;
use std::process::Command;
use std::time::{Duration, Instant};

use rbfront::Result;
use rbfront::notebook::cell::END_OF_TEXT;
use serde_json::{Value, json};

use super::address::Address;
use super::wire::Channel::{self, Control, IoPub, Shell, Stdin};
use super::wire::Peer::{Evcxr, Jupyter};
use super::wire::{Message, Wire};
use super::wording;
use crate::lab::cache::remove;
use crate::lab::filter::UNENDED;
use crate::lab::group::Group;
use crate::lab::process::failure;
use crate::lab::workspace::Workspace;
use crate::terminal;

/// How long a running cell has to answer an interrupt, before its process is killed.
pub const GRACE: Duration = Duration::from_secs(5);

const TICK: Duration = Duration::from_millis(50);

/// How long to wait for printed text that may never come, as when a cell has closed its output.
const LATE_TEXT: Duration = Duration::from_secs(2);

/// What evcxr made of one request.
#[derive(Default)]
pub struct Answer {
    pub reply: Option<Message>,
    /// Results and errors. Printed text has been passed on.
    pub outputs: Vec<Message>,
    pub was_killed: bool,
}

pub struct Relay {
    pub wire: Wire,
    pub workspace: Workspace,
    evcxr: Group,
    /// Requests that wait for their turn, each with whether it is to be refused.
    pub queue: VecDeque<(Message, bool)>,
    /// The latest cell, under which printed text appears.
    pub cell: Option<Message>,
    pub is_executing: bool,
    pub cells_run: usize,
    /// How many of its two streams the running cell has finished.
    ended_streams: usize,
    is_ending: bool,
}

impl Relay {
    pub fn start(mut wire: Wire, evcxr: &mut Command, address: Address, workspace: Workspace) -> Result<Self> {
        let mut evcxr = Group::spawn(evcxr).map_err(|error| failure(format!("cannot run evcxr: {error}")))?;
        wire.connect_evcxr(&address, || check(&mut evcxr))?;
        Ok(Self {
            wire,
            workspace,
            evcxr,
            queue: VecDeque::new(),
            cell: None,
            is_executing: false,
            cells_run: 0,
            ended_streams: 0,
            is_ending: false,
        })
    }

    pub fn serve(mut self, start_up: &str) -> Result<()> {
        let mut served = self.run_unseen(start_up).and_then(|()| Ok(std::fs::write(self.workspace.started(), "")?));
        while served.is_ok() && !self.is_ending {
            served = match self.queue.pop_front() {
                Some((request, is_refused)) => self.answer(&request, is_refused),
                None => self.listen().map(drop),
            };
        }
        if self.is_ending { Ok(()) } else { served }
    }

    /// Runs code of our own. Its failure goes to Jupyter's log, and the kernel carries on.
    pub fn run_unseen(&mut self, code: &str) -> Result<()> {
        let answer = self.ask(&Message::new("execute_request", json!({ "code": code }), None))?;
        let errors = answer.outputs.iter().filter_map(|output| output.content["evalue"].as_str());
        errors.for_each(|error| terminal::notice(&format!("rbfront's kernel could not run `{code}`: {error}")));
        Ok(())
    }

    fn answer(&mut self, request: &Message, is_refused: bool) -> Result<()> {
        self.publish(request, "status", json!({ "execution_state": "busy" }));
        let reply = match request.kind() {
            "execute_request" if is_refused => Some(json!({ "status": "aborted", "execution_count": self.cells_run })),
            "execute_request" => Some(self.execute(request)?),
            "kernel_info_request" | "shutdown_request" => self.reply_on_either_channel(request),
            // evcxr gives no reply to these, and some clients wait for one.
            "comm_info_request" => Some(json!({ "status": "ok", "comms": {} })),
            "history_request" => Some(json!({ "status": "ok", "history": [] })),
            kind => {
                let answer = self.ask(request)?;
                answer.outputs.into_iter().for_each(|output| self.wire.send(Jupyter(IoPub), output));
                answer.reply.map(|reply| {
                    if kind == "complete_request" { wording::completions(reply.content) } else { reply.content }
                })
            }
        };
        self.reply(Shell, request, reply);
        self.publish(request, "status", json!({ "execution_state": "idle" }));
        Ok(())
    }

    /// For the requests that mean the same on the shell and the control channel, and need no evcxr.
    fn reply_on_either_channel(&mut self, request: &Message) -> Option<Value> {
        match request.kind() {
            "kernel_info_request" => Some(wording::kernel_info()),
            "shutdown_request" => {
                self.is_ending = true;
                Some(json!({ "status": "ok", "restart": request.content["restart"] == true }))
            }
            _ => None,
        }
    }

    fn reply(&self, channel: Channel, request: &Message, content: Option<Value>) {
        if let Some(content) = content {
            self.wire.send(Jupyter(channel), request.child(&request.kind().replace("_request", "_reply"), content));
        }
    }

    /// Of a silent cell, only the kernel's status is told.
    pub fn publish(&self, parent: &Message, kind: &str, content: Value) {
        if kind == "status" || !parent.is_silent() {
            self.wire.send(Jupyter(IoPub), parent.child(kind, content));
        }
    }

    /// Waits until evcxr has done a request, and all that it printed has arrived.
    pub fn ask(&mut self, request: &Message) -> Result<Answer> {
        remove(&self.workspace.running())?;
        remove(&self.workspace.outcome())?;
        self.ended_streams = 0;
        self.wire.send(Evcxr(Shell), request.clone());
        let has_reply = ["is_complete", "execute", "complete", "inspect"].map(|kind| format!("{kind}_request"));
        let has_reply = has_reply.iter().any(|kind| kind == request.kind());
        let (mut answer, mut is_idle, mut interrupted, mut heard) = (Answer::default(), false, None, Instant::now());
        loop {
            match self.listen()? {
                Some(message) if message.kind() == "stream" => heard = Instant::now(),
                Some(message) if message.follows(request) => {
                    heard = Instant::now();
                    match message.kind() {
                        "status" => is_idle = message.content["execution_state"] == "idle",
                        "execute_input" => {}
                        kind if kind.ends_with("_reply") => answer.reply = Some(message),
                        _ => answer.outputs.push(message),
                    }
                }
                Some(message) => self.wire.send(Jupyter(IoPub), message),
                None => {}
            }
            let is_answered = if has_reply { answer.reply.is_some() } else { is_idle };
            let is_whole = || is_idle && (self.ended_streams == 2 || !self.workspace.outcome().exists());
            if is_answered && (is_whole() || heard.elapsed() > LATE_TEXT) {
                return Ok(answer);
            }
            let is_deaf = || {
                let [interrupt, running, outcome] =
                    [self.workspace.interrupt(), self.workspace.running(), self.workspace.outcome()];
                interrupt.exists() && running.exists() && !outcome.exists()
            };
            if !is_answered
                && !answer.was_killed
                && is_deaf()
                && interrupted.get_or_insert_with(Instant::now).elapsed() > GRACE
            {
                answer.was_killed = true;
                self.kill_cell();
            }
        }
    }

    /// Handles at most one message, and returns it if it is from evcxr's shell or for all to see.
    pub fn listen(&mut self) -> Result<Option<Message>> {
        let Some((from, message)) = self.wire.receive(TICK) else { return check(&mut self.evcxr).map(|()| None) };
        match from {
            Jupyter(Shell) => self.queue.push_back((message, false)),
            Jupyter(Control) => self.control(&message)?,
            Jupyter(Stdin) => self.wire.send(Evcxr(Stdin), message),
            Evcxr(Stdin) => self
                .cell
                .iter()
                .for_each(|cell| self.wire.send(Jupyter(Stdin), cell.child(message.kind(), message.content.clone()))),
            Evcxr(IoPub) if message.kind() == "stream" => {
                self.print(&message.content);
                return Ok(Some(message));
            }
            Evcxr(Shell | IoPub) => return Ok(Some(message)),
            Evcxr(Control) | Jupyter(IoPub) => {}
        }
        Ok(None)
    }

    fn print(&mut self, stream: &Value) {
        let line = stream["text"].as_str().unwrap_or_default();
        let before = |ending| line.trim_end_matches('\n').strip_suffix(ending);
        let text = before(END_OF_TEXT).or(before(UNENDED)).unwrap_or(line);
        // Without a cell, this is from evcxr's start.
        if let Some(cell) = self.cell.as_ref().filter(|_| !text.is_empty()) {
            self.publish(cell, "stream", json!({ "name": stream["name"], "text": text }));
        }
        self.ended_streams += usize::from(before(END_OF_TEXT).is_some());
    }

    fn control(&mut self, request: &Message) -> Result<()> {
        let reply = if request.kind() == "interrupt_request" {
            if self.is_executing {
                std::fs::write(self.workspace.interrupt(), "")?;
            }
            Some(json!({ "status": "ok" }))
        } else {
            self.reply_on_either_channel(request)
        };
        self.reply(Control, request, reply);
        // An error also leaves a request that is under way.
        if self.is_ending { Err(failure("the kernel was shut down")) } else { Ok(()) }
    }

    /// This is what an interrupt means to evcxr.
    fn kill_cell(&self) {
        self.wire.send(Evcxr(Control), Message::new("interrupt_request", json!({}), None));
    }
}

impl Drop for Relay {
    /// The pause lets the last messages leave.
    fn drop(&mut self) {
        std::thread::sleep(2 * TICK);
    }
}

fn check(evcxr: &mut Group) -> Result<()> {
    evcxr.status()?.map_or(Ok(()), |status| Err(failure(format!("evcxr has ended ({status})"))))
}
