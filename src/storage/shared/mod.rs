//! What the engine, its threads, views and snapshots all work on, and the way of a write into it.

mod admission;
pub mod locks;

use std::sync::atomic::AtomicUsize;

use arc_swap::ArcSwapOption;
use parking_lot::Mutex;

use self::locks::LockTable;
use crate::storage::catalog::Catalog;
use crate::storage::log::CommitLog;
use crate::storage::signal::Signal;

pub struct Shared {
    pub catalog: Catalog,
    pub log: CommitLog,
    pub flush_wanted: Signal,
    pub compaction_wanted: Signal,
    /// Why memory cannot be freed, while flushes fail.
    pub flush_failure: ArcSwapOption<String>,
    /// For the partitions of tables that have materialized views. Taken after those of conditions and counters.
    pub base_locks: LockTable,
    /// Held during each step of a view's build or sweep.
    pub upkeep: Mutex<()>,
    pub views_wanted: Signal,
    /// The reads that are waiting for a view's build.
    pub build_waiters: AtomicUsize,
}

impl Shared {
    pub fn new(catalog: Catalog, log: CommitLog) -> Self {
        let (flush_wanted, compaction_wanted, flush_failure) = Default::default();
        let (base_locks, upkeep, views_wanted, build_waiters) = Default::default();
        Self {
            catalog,
            log,
            flush_wanted,
            compaction_wanted,
            flush_failure,
            base_locks,
            upkeep,
            views_wanted,
            build_waiters,
        }
    }
}
