//! A port that is bound before recovery, and listens only after it.

use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;

use crate::base::{Error, Result};

const LISTEN_BACKLOG: u32 = 4096;

pub struct Port {
    setting: &'static str,
    pub address: SocketAddr,
    socket: TcpSocket,
}

impl Port {
    pub fn bind(setting: &'static str, wanted: SocketAddr) -> Result<Self> {
        let bind = || {
            let socket = if wanted.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // A restart must not wait for the connections of the last run to time out.
            socket.set_reuseaddr(true)?;
            socket.bind(wanted)?;
            Ok(Self { setting, address: socket.local_addr()?, socket })
        };
        bind().map_err(|cause| cannot_listen(setting, wanted, cause))
    }

    pub fn listen(self, runtime: &Runtime) -> Result<TcpListener> {
        let _inside = runtime.enter();
        self.socket.listen(LISTEN_BACKLOG).map_err(|cause| cannot_listen(self.setting, self.address, cause))
    }
}

fn cannot_listen(setting: &str, address: SocketAddr, cause: std::io::Error) -> Error {
    Error::Config(format!("Cannot listen on {address} (rpc_address and {setting}): {cause}"))
}
