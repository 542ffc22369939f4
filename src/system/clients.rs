//! The clients that are connected, as the rows of `system_views.clients`, and whether more are let in.
//!
//! The server keeps the list up. A request costs it one plain store, to the connection's own count.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Inputs;
use super::rows::{Rows, Wire};
use crate::base::Result;

#[derive(Default)]
pub struct Clients {
    connected: Mutex<BTreeMap<u64, Arc<Client>>>,
    next_id: AtomicU64,
    drain_wanted: Notify,
    drained: OnceLock<()>,
}

struct Client {
    address: SocketAddr,
    requests: AtomicU64,
    details: Mutex<ClientDetails>,
}

/// What a connection has learned of its client.
#[derive(Clone, Default)]
pub struct ClientDetails {
    pub stage: Stage,
    pub protocol_version: Option<i32>,
    /// Those of STARTUP.
    pub options: BTreeMap<String, String>,
    pub username: Option<String>,
    pub keyspace: Option<String>,
    pub tls: Option<TlsDetails>,
}

#[derive(Clone, Copy, Default)]
pub enum Stage {
    #[default]
    Established,
    Authenticating,
    Ready,
}

#[derive(Clone)]
pub struct TlsDetails {
    pub protocol: String,
    pub cipher_suite: String,
}

/// A connection's place in the list, which it gives up when it is dropped.
pub struct Listing<'a> {
    clients: &'a Clients,
    id: u64,
    client: Arc<Client>,
}

impl Clients {
    pub fn list(&self, address: SocketAddr) -> Listing<'_> {
        let client = Arc::new(Client { address, requests: 0.into(), details: Mutex::default() });
        let id = self.next_id.fetch_add(1, Relaxed);
        self.connected.lock().insert(id, client.clone());
        Listing { clients: self, id, client }
    }

    pub fn count(&self) -> usize {
        self.connected.lock().len()
    }

    /// Has the server stop for good, and waits until it has closed its port and every connection.
    pub fn drain(&self) {
        self.drain_wanted.notify_one();
        self.drained.wait();
    }

    /// For the server: waits until it is to stop. Cancel safe.
    pub async fn drain_wanted(&self) {
        self.drain_wanted.notified().await;
    }

    /// For the server: says that it has stopped.
    pub fn set_drained(&self) {
        self.drained.get_or_init(|| ());
    }

    pub fn is_drained(&self) -> bool {
        self.drained.get().is_some()
    }
}

impl Listing<'_> {
    #[inline]
    pub fn count_request(&mut self) {
        let requests = &self.client.requests;
        requests.store(requests.load(Relaxed) + 1, Relaxed);
    }

    pub fn edit(&self, change: impl FnOnce(&mut ClientDetails)) {
        change(&mut self.client.details.lock());
    }
}

impl Drop for Listing<'_> {
    fn drop(&mut self) {
        self.clients.connected.lock().remove(&self.id);
    }
}

pub fn clients(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    let clients: Vec<_> = inputs.system.clients.connected.lock().values().cloned().collect();
    let arena = Bump::new();
    for client in clients {
        let (ip, port) = (client.address.ip(), i32::from(client.address.port()));
        let ClientDetails { stage, protocol_version, options, username, keyspace, tls } =
            client.details.lock().clone();
        let stage = match stage {
            Stage::Established => "established",
            Stage::Authenticating => "authenticating",
            Stage::Ready => "ready",
        };
        let (tls_protocol, cipher_suite) = tls.map(|tls| (tls.protocol, tls.cipher_suite)).unzip();
        rows.put_values(
            &[ip.wire(&arena).unwrap_or_default(), &port.to_be_bytes()],
            &[
                ("client_options", &options),
                ("connection_stage", &stage),
                ("driver_name", &options.get("DRIVER_NAME").cloned()),
                ("driver_version", &options.get("DRIVER_VERSION").cloned()),
                // Looking names up would make the read wait for the network.
                ("hostname", &ip.to_string()),
                ("keyspace_name", &keyspace),
                ("protocol_version", &protocol_version),
                ("request_count", &client.requests.load(Relaxed)),
                ("ssl_cipher_suite", &cipher_suite),
                ("ssl_enabled", &tls_protocol.is_some()),
                ("ssl_protocol", &tls_protocol),
                ("username", &username),
            ],
        )?;
    }
    Ok(())
}
