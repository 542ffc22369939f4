//! A running node: its data directory, engine, CQL server and HTTP endpoints, wired together.
//!
//! `ilion serve` is one of these and a wait for a signal. A test can run several in its own process.

mod directory;
mod init;
mod port;

#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use self::port::Port;
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::admin::{self, Credentials};
use crate::auth;
use crate::base::fs::{Disk, FileSystem};
use crate::base::nameless::Nameless;
use crate::base::settings::CommitlogSync;
use crate::base::{Clock, Error, Metrics, Progress, Result, Settings, claim_stripe};
use crate::query::{Context, Processor, schema_script};
use crate::server;
use crate::storage::Engine;
use crate::system::System;

pub use crate::admin::{Compact, Flush, Operation, Tables};
pub(crate) use directory::DataDirectory;

/// Enough for terms nested to the limit, also in a debug build. Only what is touched takes memory.
const STACK_BYTES: usize = 8 << 20;

/// A node in this process. It has its own threads, and stops when it is dropped.
pub struct Node {
    processor: Arc<Processor>,
    cql_address: SocketAddr,
    metrics_address: SocketAddr,
    running: Option<Running>,
    /// Last, so that the lock outlives the engine.
    directory: Option<DataDirectory>,
}

struct Running {
    runtime: Runtime,
    server: JoinHandle<()>,
    stop: watch::Sender<()>,
}

impl Node {
    /// Starts a throwaway node on free ports, with the scripts or folders of `init` applied.
    pub fn ephemeral(init: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self> {
        let init = init.into_iter().map(Into::into).collect();
        Self::start(Settings { init, ..Settings::ephemeral() }, Arc::default())
    }

    /// Recovers the data directory, applies the scripts and starts serving. Port 0 picks a free port.
    pub fn start(mut settings: Settings, clock: Arc<Clock>) -> Result<Self> {
        if !settings.ephemeral {
            return Self::start_on(settings, clock, Arc::new(Disk));
        }
        settings.data_file_directories.clear();
        settings.auto_snapshot = false;
        settings.commitlog_sync = CommitlogSync::Periodic;
        Self::start_on(settings, clock, Arc::new(Nameless::default()))
    }

    /// The same, with the engine's files going through `fs`.
    fn start_on(settings: Settings, clock: Arc<Clock>, fs: Arc<dyn FileSystem>) -> Result<Self> {
        on_own_thread(|| Self::open(Arc::new(settings), clock, fs))
    }

    fn open(settings: Arc<Settings>, clock: Arc<Clock>, fs: Arc<dyn FileSystem>) -> Result<Self> {
        let scripts = init::read_all(&settings.init)?;
        let tls = settings.client_encryption_options.as_ref().map(server::Tls::start).transpose()?;
        let directory = DataDirectory::claim_for_node(&settings)?;
        // Bound now, so that a port in use fails before a long recovery, but not listening until that is over.
        let cql = Port::bind(
            "native_transport_port",
            (settings.rpc_address, settings.native_transport_port).into(),
        )?;
        let http = Port::bind("metrics_port", (settings.rpc_address, settings.metrics_port).into())?;
        let (cql_address, metrics_address) = (cql.address, http.address);

        let metrics = Arc::new(Metrics::new());
        let engine = Engine::open(settings.clone(), clock.clone(), fs, metrics.clone(), schema_script)?;
        auth::set_up_superuser(&engine, &settings)?;
        let system = System::new(settings.clone(), cql_address);
        let processor = Arc::new(Processor::new(Context { settings, clock, metrics, engine, system }));
        init::apply(&scripts, &processor)?;

        let runtime = runtime(&processor.context.settings)?;
        let credentials = Credentials::new(metrics_address)?;
        if let Some(directory) = &directory {
            processor.context.engine.with_reserve(|| credentials.save(directory.path()))?;
        }
        let (cql, http) = (cql.listen(&runtime)?, http.listen(&runtime)?);
        let (stop, stopped) = watch::channel(());
        runtime.spawn(admin::serve(http, processor.clone(), credentials));
        let server = runtime.spawn(server::serve(cql, tls, processor.clone(), stopped));
        let running = Some(Running { runtime, server, stop });
        Ok(Self { processor, cql_address, metrics_address, running, directory })
    }

    /// Where drivers connect.
    pub fn cql_address(&self) -> SocketAddr {
        self.cql_address
    }

    /// Where `/metrics`, `/health` and the operations are served.
    pub fn metrics_address(&self) -> SocketAddr {
        self.metrics_address
    }

    pub(crate) fn context(&self) -> &Context {
        &self.processor.context
    }

    /// Does what the command of the operation's name does, and waits for it.
    #[doc(hidden)]
    pub fn operate(&self, operation: &Operation) -> Result<serde_json::Value> {
        operation.run(self.context(), &Progress::default())
    }

    /// Answers the requests in flight, syncs the commit log and frees the data directory.
    pub fn stop(mut self) -> Result<()> {
        self.shut_down()
    }

    fn shut_down(&mut self) -> Result<()> {
        self.running.take().map_or(Ok(()), |running| on_own_thread(|| self.wind_down(running)))
    }

    fn wind_down(&self, Running { runtime, server, stop }: Running) -> Result<()> {
        drop(stop);
        let drained = runtime.block_on(server).map_err(|error| Error::Internal(error.to_string()));
        let synced = self.context().engine.shut_down();
        // What still runs on the blocking pool has no client left, and can change nothing.
        runtime.shutdown_timeout(Duration::from_secs(1));
        let removed = self.directory.iter().try_for_each(|directory| Credentials::remove(directory.path()));
        synced.and(drained).and(removed)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("The node did not stop cleanly: {error}");
        }
    }
}

/// The caller's thread may have a small stack, or belong to an async runtime, inside which no other can be
/// waited for or dropped.
fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| Error::Internal(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// One network thread for each core that the process may use.
fn runtime(settings: &Settings) -> Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        // A turn can take milliseconds, so the default of 61 turns would keep other sockets unseen for long.
        .event_interval(4)
        .on_thread_start(claim_stripe)
        .thread_name("ilion-request")
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(server::blocking_threads(settings))
        .build()
        .map_err(|cause| Error::Internal(format!("cannot start the network threads: {cause}")))
}
