//! Sorts the entries that a scrub has salvaged in a memtable, and writes them out as a flush does.

use std::sync::Arc;

use crate::base::Result;
use crate::schema::Table;
use crate::storage::catalog::Catalog;
use crate::storage::data::operation::Operation;
use crate::storage::memtable::Memtable;
use crate::storage::sstable::{Route, SsTable};
use crate::storage::table::run::Run;
use crate::storage::table::view::{Frozen, View};
use crate::storage::upkeep::flush::write_files;

/// The share of `memory_limit` in which salvaged entries are sorted.
const BATCH_SHARE: usize = 16;

pub struct Salvaged<'a> {
    catalog: &'a Catalog,
    view: &'a View,
    floor: &'a [u8],
    /// Side files are made from the SSTables, so the memtable needs no postings.
    unindexed: Table,
    memtable: Memtable,
    pub runs: Vec<Run>,
}

impl<'a> Salvaged<'a> {
    pub fn new(catalog: &'a Catalog, view: &'a View, floor: &'a [u8]) -> Self {
        let unindexed = Table { indexes: Vec::new(), ..Table::clone(&view.table) };
        let memtable = Memtable::new(&unindexed, Arc::default());
        Self { catalog, view, floor, unindexed, memtable, runs: Vec::new() }
    }

    pub fn add(&mut self, is_range: bool, key: &[u8], value: &[u8]) -> Result<()> {
        // Below the floor, a compaction may have purged the tombstone that hid it.
        if key >= self.floor {
            let (storage_id, entry) = (self.unindexed.storage_id, &[key, value].concat());
            let operation = Operation { storage_id, is_range, entry, key_length: key.len() };
            self.memtable.apply(&self.unindexed, [operation].into_iter(), 0);
        }
        let is_full = self.memtable.bytes() >= self.catalog.resources.settings.memory_limit / BATCH_SHARE;
        if is_full { self.write() } else { Ok(()) }
    }

    pub fn write(&mut self) -> Result<()> {
        let successor = self.memtable.successor(&self.unindexed);
        let frozen =
            Frozen { memtable: Arc::new(std::mem::replace(&mut self.memtable, successor)), last_frame: 0 };
        let mut files = Vec::new();
        let written = write_files(self.catalog, self.view, &frozen, Route::Cached, &mut files);
        self.runs.push(Run::new(self.catalog.resources.draw_number(), files, Vec::new()));
        written
    }
}

/// Removes the files of a salvage that did not end.
impl Drop for Salvaged<'_> {
    fn drop(&mut self) {
        let files = self.runs.iter().flat_map(|run| &run.files);
        files.flat_map(SsTable::paths).for_each(|path| self.catalog.resources.discard(&path));
    }
}
