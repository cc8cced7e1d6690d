//! Where evcxr listens. Its sockets give each cell and its output to whoever connects, without a key.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use rbfront::Result;
use serde_json::json;
use tempfile::TempDir;

use super::wire::Channel;
use crate::lab::process::failure;

/// Leaves room for a socket's name in the 104 bytes that its path may have on any Unix.
const LONGEST_FOLDER: usize = 70;

/// Unix sockets in a folder that only its owner can enter; on Windows, ports of the loopback. Dropping it removes the
/// folder, after which nobody can connect.
pub struct Address {
    folder: TempDir,
    transport: &'static str,
    host: String,
    /// One for each [`Channel`], and the heartbeat's.
    ports: [u16; 5],
    pub key: String,
}

impl Address {
    pub fn new() -> Result<Self> {
        let folder = private_folder().map_err(|error| failure(format!("cannot make a folder for sockets: {error}")))?;
        let (transport, host, ports) = if cfg!(unix) {
            ("ipc", folder.path().join("evcxr").to_string_lossy().into_owned(), [1, 2, 3, 4, 5])
        } else {
            ("tcp", Ipv4Addr::LOCALHOST.to_string(), free_ports()?)
        };
        let address = Self { folder, transport, host, ports, key: uuid::Uuid::new_v4().to_string() };
        let port = |channel| ports[channel as usize];
        let connection = json!({
            "transport": transport, "ip": address.host, "key": address.key,
            "shell_port": port(Channel::Shell), "control_port": port(Channel::Control),
            "stdin_port": port(Channel::Stdin), "iopub_port": port(Channel::IoPub), "hb_port": ports[4],
        });
        std::fs::write(address.file(), connection.to_string())?;
        Ok(address)
    }

    /// The connection file for evcxr.
    pub fn file(&self) -> PathBuf {
        self.folder.path().join("connection.json")
    }

    /// evcxr puts a colon before the port even in a path, where Jupyter puts a hyphen.
    pub fn endpoint(&self, channel: Channel) -> String {
        format!("{}://{}:{}", self.transport, self.host, self.ports[channel as usize])
    }
}

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let usual = std::env::temp_dir();
    let fits = !cfg!(unix) || usual.to_str().is_some_and(|path| path.len() <= LONGEST_FOLDER);
    builder.prefix("rbfront-").tempdir_in(if fits { usual } else { "/tmp".into() })
}

fn free_ports() -> Result<[u16; 5]> {
    let (mut ports, mut taken) = ([0; 5], Vec::new());
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        *port = listener.local_addr()?.port();
        taken.push(listener);
    }
    Ok(ports)
}
