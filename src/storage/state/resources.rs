//! What all tables of an engine share: settings, the clock, the file system and memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::ledger::Ledger;
use crate::base::fs::{AtPath, FileSystem, remove_if_present};
use crate::base::{Clock, Error, Metrics, Result, Second, Settings};
use crate::schema::{Schema, Table};
use crate::storage::memtable::MemoryAccount;
use crate::storage::sstable::PageCache;

pub struct Resources {
    pub settings: Arc<Settings>,
    pub clock: Arc<Clock>,
    pub fs: Arc<dyn FileSystem>,
    pub metrics: Arc<Metrics>,
    pub cache: Arc<PageCache>,
    pub memtables: Arc<MemoryAccount>,
    pub ledger: Arc<Ledger>,
    /// Numbers files and runs.
    pub next_number: AtomicU64,
    pub is_stopping: AtomicBool,
    /// Without it, snapshots have no `schema.cql`.
    pub print_schema: Option<fn(&Schema) -> String>,
}

impl Resources {
    pub fn new(
        settings: Arc<Settings>,
        clock: Arc<Clock>,
        fs: Arc<dyn FileSystem>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let cache = Arc::new(PageCache::new(settings.memory_limit / 2, metrics.clone()));
        let (memtables, next_number, is_stopping) = (Arc::default(), 1.into(), false.into());
        Self {
            settings,
            clock,
            fs,
            metrics,
            cache,
            memtables,
            ledger: Arc::default(),
            next_number,
            is_stopping,
            print_schema: None,
        }
    }

    /// Writers wait when the memtables hold this much.
    pub fn memtable_bytes_max(&self) -> usize {
        self.settings.memory_limit / 4
    }

    /// A flush starts when the memtables hold this much, which leaves as much for the writes meanwhile.
    pub fn flush_bytes(&self) -> usize {
        self.memtable_bytes_max() / 2
    }

    /// Whether writes come so fast that a flush may end too late.
    pub fn are_memtables_filling(&self) -> bool {
        self.memtables.bytes() > self.flush_bytes() + self.flush_bytes() / 8
    }

    pub fn now(&self) -> Second {
        self.clock.now().second()
    }

    pub fn draw_number(&self) -> u64 {
        self.next_number.fetch_add(1, Relaxed)
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    /// Ends long background work early.
    pub fn check_running(&self) -> Result<()> {
        if self.is_stopping() { Err(Error::Overloaded("The node is shutting down".into())) } else { Ok(()) }
    }

    /// Removes what nothing needs any more. A failure costs only space, and the next start tries again.
    pub fn discard(&self, path: &Path) {
        if let Err(error) = remove_if_present(&*self.fs, path) {
            tracing::warn!("Cannot remove {error}");
        }
    }

    /// The entries of a directory that may not exist.
    pub fn list(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        match self.fs.list(directory) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
            entries => entries.at(directory),
        }
    }

    /// The directories that new files go into.
    pub fn disks(&self) -> &[PathBuf] {
        match &self.settings.data_file_directories[..] {
            [] => std::slice::from_ref(&self.settings.data_dir),
            directories => directories,
        }
    }

    /// The directories that may hold files: the data directory does even when others are given.
    pub fn all_disks(&self) -> impl Iterator<Item = &PathBuf> {
        let data_dir = &self.settings.data_dir;
        self.disks().iter().filter(move |disk| *disk != data_dir).chain([data_dir])
    }
}

/// Names a table's directory. The id makes it unique, and the rest is for people.
pub fn table_label(table: &Table) -> String {
    format!("{}.{}-{:016x}", plain_name(&table.keyspace), plain_name(&table.name), table.storage_id.0)
}

/// As much of a name as is safe in a file's name.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_').take(64).collect()
}

pub fn table_directory(disk: &Path, table: &Table) -> PathBuf {
    disk.join("tables").join(table_label(table))
}

pub fn sstable_name(number: u64) -> String {
    format!("{number:08}.sst")
}
