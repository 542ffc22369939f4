//! The engine: the one door through which the rest of the node reaches storage.

mod background;
pub mod recovery;

use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;

use self::recovery::recover;
use crate::base::fs::FileSystem;
use crate::base::{Clock, Error, Io, Metrics, Result, Settings};
use crate::schema::{Schema, Table};
use crate::storage::compaction::compact_all;
use crate::storage::data::key::Partition;
use crate::storage::log::LogTicket;
use crate::storage::materialized::{append_with_views, help_build};
use crate::storage::mutation::Mutation;
use crate::storage::shared::Shared;
use crate::storage::shared::locks::{LockTable, PartitionLocks};
use crate::storage::snapshot::{SchemaPrinter, Snapshots};
use crate::storage::state::resources::Resources;
use crate::storage::table::store::TableStore;
use crate::storage::upkeep::flush::flush;

/// One node's data. Dropping it stops its background threads.
pub struct Engine {
    pub(in crate::storage) shared: Arc<Shared>,
    locks: LockTable,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

/// What all tables together take of disk and memory.
pub struct Usage {
    pub sstables: u64,
    pub sstable_bytes: u64,
    pub memtable_bytes: u64,
    pub cache_bytes: u64,
}

impl Engine {
    /// Recovers the data directory, which the caller has created and locked.
    pub fn open(
        settings: Arc<Settings>,
        clock: Arc<Clock>,
        fs: Arc<dyn FileSystem>,
        metrics: Arc<Metrics>,
        print_schema: SchemaPrinter,
    ) -> Result<Self> {
        let resources = Resources::new(settings, clock, fs, metrics);
        let engine = Self::without_threads(Resources { print_schema: Some(print_schema), ..resources })?;
        engine.shared.catalog.reserve.keep();
        *engine.threads.lock() = engine.shared.spawn()?;
        Ok(engine)
    }

    /// An engine that does background work only when it is told to, so that a seed decides all that happens.
    pub(in crate::storage) fn without_threads(resources: Resources) -> Result<Self> {
        let (catalog, log) = recover(Arc::new(resources)).map_err(|error| match error {
            Error::Damaged { .. } => Error::Config(format!(
                "{error}. The node cannot start: run `ilion scrub` on its data directory, which salvages what \
                 it can and says what was lost"
            )),
            other => other,
        })?;
        let shared = Arc::new(Shared::new(catalog, log));
        Ok(Self { shared, locks: LockTable::default(), threads: Mutex::default() })
    }

    pub fn host_id(&self) -> uuid::Uuid {
        self.shared.catalog.host_id
    }

    pub fn schema(&self) -> Arc<Schema> {
        self.shared.catalog.state().schema.clone()
    }

    /// Rises with every schema change, TRUNCATE included, before that change returns. One atomic load.
    pub fn schema_generation(&self) -> u64 {
        self.shared.catalog.generation()
    }

    /// Runs `change` on a copy of the schema, one change at a time, and makes the result durable. It waits for
    /// the disk. A storage id that appears gets an empty store, and one that vanishes is retired, with its
    /// automatic snapshot: so TRUNCATE only draws a new id. A new index or view is built in the background.
    pub fn change_schema<T>(&self, change: impl FnOnce(&mut Schema) -> Result<T>) -> Result<T> {
        let result = self.shared.catalog.change(&self.shared.log, change)?;
        self.shared.flush_wanted.raise();
        self.shared.compaction_wanted.raise();
        self.shared.views_wanted.raise();
        Ok(result)
    }

    /// The data of a table. Plans keep it.
    pub fn store(&self, table: &Table) -> Arc<TableStore> {
        // A statement that races with a DROP or TRUNCATE and finds its store gone has an empty one to itself.
        let detached = || Arc::new(TableStore::transient(Arc::new(table.clone())));
        self.shared.catalog.state().stores.get(&table.storage_id).cloned().unwrap_or_else(detached)
    }

    /// Logs and applies a mutation, with what it does to materialized views, whole or not at all. The reply must
    /// wait for the ticket.
    pub fn apply(&self, mutation: &Mutation, io: Io) -> Result<LogTicket> {
        if mutation.is_empty() {
            return Ok(self.latest_ticket());
        }
        let stopwatch = mutation.stores()[0].activity.start_write();
        self.shared.admit(mutation.stores()[0], mutation.record().len(), io)?;
        let ticket = loop {
            let epoch = self.shared.catalog.epoch();
            let appended = if mutation.stores().iter().any(|store| store.links.has_views()) {
                append_with_views(&self.shared, mutation, epoch, io)?
            } else {
                self.shared.append(mutation, epoch, io)?
            };
            if let Some(ticket) = appended {
                break ticket;
            }
        };
        mutation.for_each_table(|store| store.activity.end_write(stopwatch));
        Ok(ticket)
    }

    /// Covers everything applied so far: what a conditional or SERIAL reply waits for.
    pub fn latest_ticket(&self) -> LogTicket {
        self.shared.log.latest()
    }

    /// Locks partitions against other read-then-write statements, in an order that cannot deadlock.
    pub fn lock<'p>(
        &self,
        partitions: impl IntoIterator<Item = Partition<'p>>,
        io: Io,
    ) -> Result<PartitionLocks<'_>> {
        self.locks.lock(partitions, io, self.resources().settings.write_request_timeout)
    }

    /// Starts making the ticket safe to acknowledge, and tells whether it already is. Call it once for all the
    /// writes of a batch of frames. Under `periodic` it hands the records to the kernel, and returns true.
    pub fn submit(&self, ticket: LogTicket) -> Result<bool> {
        self.shared.log.submit(ticket)
    }

    /// Waits until a ticket is safe to acknowledge. Cancel safe.
    pub async fn committed(&self, ticket: LogTicket) -> Result<()> {
        self.shared.log.committed(ticket).await
    }

    /// Makes everything applied so far durable, in either sync mode, and waits for it.
    pub fn sync_log(&self) -> Result<()> {
        self.shared.log.sync();
        self.shared.log.health()
    }

    /// Writes the table's memtables to SSTables, and waits for it.
    pub fn flush(&self, store: &Arc<TableStore>) -> Result<()> {
        if store.view().first_frame().is_some() {
            flush(&self.shared.catalog, &self.shared.log, &[store])?;
            self.shared.compaction_wanted.raise();
        }
        Ok(())
    }

    /// Merges all the table's SSTables, and waits for it.
    pub fn compact(&self, store: &Arc<TableStore>) -> Result<()> {
        compact_all(&self.shared.catalog, &self.shared.log, store)
    }

    /// Waits for the build of a materialized view, if the store is one.
    #[inline]
    pub fn await_complete(&self, store: &TableStore, io: Io) -> Result<()> {
        if store.is_complete() {
            Ok(())
        } else {
            io.must_wait().and_then(|()| help_build(&self.shared, store))
        }
    }

    pub fn snapshots(&self) -> Snapshots<'_> {
        Snapshots::of(&self.shared)
    }

    /// Runs a small write to the data directory, from the reserve if the disk is full.
    pub fn with_reserve(&self, write: impl FnMut() -> Result<()>) -> Result<()> {
        self.shared.catalog.reserve.lend(write)
    }

    /// Why writes are refused, if they are.
    pub fn health(&self) -> Result<()> {
        self.shared.log.health().and_then(|()| self.shared.check_flushes())
    }

    /// What the memtables and the cache hold.
    pub fn memory_bytes(&self) -> usize {
        self.resources().memtables.bytes() + self.resources().cache.bytes() as usize
    }

    pub fn usage(&self) -> Usage {
        let Resources { memtables, cache, .. } = self.resources();
        let (mut files, mut bytes) = (0, 0);
        for store in self.shared.catalog.state().stores.values() {
            store.view().files().for_each(|file| (files, bytes) = (files + 1, bytes + file.size()));
        }
        Usage {
            sstables: files,
            sstable_bytes: bytes,
            memtable_bytes: memtables.bytes() as u64,
            cache_bytes: cache.bytes(),
        }
    }

    /// Stops background work and syncs the log. Later writes are refused.
    pub fn shut_down(&self) -> Result<()> {
        self.shared.stop();
        // A thread that panics ends the process, so a join cannot fail.
        self.threads.lock().drain(..).for_each(|thread| drop(thread.join()));
        self.shared.log.close()
    }

    fn resources(&self) -> &Resources {
        &self.shared.catalog.resources
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("The commit log was not synced at shutdown: {error}");
        }
    }
}
