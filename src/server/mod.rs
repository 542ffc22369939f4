//! The CQL server: the listener, and one task for each connection.
//!
//! A connection runs each request that has arrived on the spot, and sends the replies in one write. Two things
//! step aside while its other streams go on: a request that must wait ([`deferred`]), and a reply that must not
//! leave before the commit log is synced ([`held`]).

mod backlog;
mod connection;
mod deferred;
mod held;
mod inbox;
mod login;
mod outbox;
mod session;
mod slow_log;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore, broadcast, watch};
use tokio::task::JoinSet;

use crate::base::{Budget, Settings};
use crate::protocol::SchemaChange;
use crate::query::{Context, Processor};
use backlog::Backlog;
use connection::Connection;
use slow_log::SlowLog;
pub use tls::Tls;

/// A request above this size is charged to the node's budget before it is read, and is too much work for a
/// network thread. Until the handshake and login are done it is refused.
const SMALL_FRAME_BYTES_MAX: usize = 64 << 10;

/// A connection that falls this many events behind is closed, which makes its driver read the schema afresh.
const EVENTS_MAX: usize = 1024;

/// How long connections get to finish their requests when the node stops.
const DRAIN_TIME: Duration = Duration::from_secs(5);

/// The blocking pool has a thread for so much of `memory_limit`, since each one's part-used heap pages take a megabyte.
const MEMORY_PER_BLOCKING_THREAD: usize = 8 << 20;
const BLOCKING_THREADS_MIN: usize = 16;
const BLOCKING_THREADS_MAX: usize = 64;
/// Scans and aggregates may take one in this many of them. The others stay free for short waits.
const THREADS_PER_SCAN: usize = 4;

/// The most that a connection's buffers keep while it is idle, if it is one of those that may keep any.
const IDLE_BUFFER_BYTES_MAX: usize = 768 << 10;

/// What the connections share.
struct Service {
    processor: Arc<Processor>,
    events: broadcast::Sender<Arc<SchemaChange>>,
    /// One permit for each byte of the large requests that may be in memory at once.
    large_frames: Arc<Semaphore>,
    backlog: Backlog,
    slow_log: SlowLog,
    budget: Arc<Budget>,
    /// Held by the one request that is trying again for want of memory.
    retrying: Mutex<()>,
    scans: Arc<Semaphore>,
    logins: login::Logins,
    /// One permit for each connection that may keep its grown buffers while idle.
    idle_buffers: Semaphore,
    tls: Option<Tls>,
}

pub fn blocking_threads(settings: &Settings) -> usize {
    (settings.memory_limit / MEMORY_PER_BLOCKING_THREAD).clamp(BLOCKING_THREADS_MIN, BLOCKING_THREADS_MAX)
}

impl Service {
    fn new(tls: Option<Tls>, processor: Arc<Processor>) -> Arc<Self> {
        let settings = &processor.context.settings;
        let share = settings.memory_limit / 16;
        Arc::new(Self {
            events: broadcast::Sender::new(EVENTS_MAX),
            large_frames: Arc::new(Semaphore::new(share.max(settings.native_transport_max_frame_size))),
            backlog: Backlog::new(share),
            slow_log: SlowLog::new(settings),
            budget: Budget::new(settings.memory_limit),
            retrying: Mutex::default(),
            scans: Arc::new(Semaphore::new(blocking_threads(settings) / THREADS_PER_SCAN)),
            logins: login::Logins::default(),
            idle_buffers: Semaphore::new(share / IDLE_BUFFER_BYTES_MAX),
            tls,
            processor,
        })
    }

    fn context(&self) -> &Context {
        &self.processor.context
    }
}

/// Serves clients until `stop` changes or the node is drained, and then until they have the replies to the requests
/// already read.
pub async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    processor: Arc<Processor>,
    mut stop: watch::Receiver<()>,
) {
    let service = Service::new(tls, processor);
    let clients = &service.context().system.clients;
    let (stop_connections, connection_stop) = watch::channel(());
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            _ = stop.changed() => break,
            () = clients.drain_wanted() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((socket, client)) => {
                    let (service, stop) = (service.clone(), connection_stop.clone());
                    connections.spawn(async move { Connection::new(&service, client).serve(socket, stop).await });
                }
                Err(error) => {
                    // Most likely out of file descriptors, which trying again at once would not mend.
                    tracing::warn!("Cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    drop((listener, stop_connections));
    let drained = async { while connections.join_next().await.is_some() {} };
    if tokio::time::timeout(DRAIN_TIME, drained).await.is_err() {
        tracing::warn!("Closing {} connections that still have requests in flight", connections.len());
    }
    connections.shutdown().await;
    clients.set_drained();
}

/// One connection without a socket. Returns all that the node sends to a client that sends these bytes.
#[cfg(any(test, feature = "fuzz"))]
pub async fn converse(processor: Arc<Processor>, sent: &[u8]) -> Vec<u8> {
    let (service, (_running, stop), mut replies) =
        (Service::new(None, processor), watch::channel(()), Vec::new());
    let client = (std::net::Ipv4Addr::LOCALHOST, 0).into();
    drop(Connection::new(&service, client).converse(sent, &mut replies, stop).await);
    replies
}
