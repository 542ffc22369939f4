//! Counts a table's tombstones by kind, over all its sources merged, and keeps the worst partitions.
//!
//! # Invariants
//!
//! 1. Memory is one row of each source, and the partitions that are kept.
//! 2. No view is held for long, since it keeps flushed memtables in memory and replaced files on disk.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Progress, Result};
use crate::storage::data::cell::{Life, Stamp};
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{Partition, PartitionKey, ring_position};
use crate::storage::data::row::Grace;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::engine::Engine;
use crate::storage::merge::Visitor;
use crate::storage::table::store::TableStore;
use crate::storage::upkeep::rewrite::full_merge;
use crate::types::KeyBuf;

const ENTRIES_PER_VIEW: u64 = 16_384;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tombstones {
    pub partition: u64,
    pub range: u64,
    pub row: u64,
    /// Nulls, and deleted cells and elements.
    pub cell: u64,
    /// The deletion that comes with each write of a whole collection.
    pub collection: u64,
    /// Expired cells, and expired rows that have no cell.
    pub expired: u64,
    /// Those of the above that are past `gc_grace_seconds`.
    pub droppable: u64,
    pub live_rows: u64,
    /// Rows that are still stored, and that a range or partition deletion hides.
    pub shadowed_rows: u64,
}

#[derive(Default)]
pub struct Census {
    pub partitions: u64,
    pub total: Tombstones,
    /// Worst first.
    pub worst: Vec<(PartitionKey, Tombstones)>,
}

impl Tombstones {
    pub fn kinds(&self) -> [(&'static str, u64); 6] {
        let Self { partition, range, row, cell, collection, expired, .. } = *self;
        [
            ("partition", partition),
            ("range", range),
            ("row", row),
            ("cell", cell),
            ("collection", collection),
            ("expired", expired),
        ]
    }

    pub fn count(&self) -> u64 {
        self.kinds().iter().map(|(_, count)| count).sum()
    }

    fn add(&mut self, other: &Self) {
        self.partition += other.partition;
        self.range += other.range;
        self.row += other.row;
        self.cell += other.cell;
        self.collection += other.collection;
        self.expired += other.expired;
        self.droppable += other.droppable;
        self.live_rows += other.live_rows;
        self.shadowed_rows += other.shadowed_rows;
    }
}

impl Engine {
    /// Walks the whole table, and advances `progress` by `bytes` on the way. Keeps the `top` worst partitions.
    pub fn census(&self, store: &TableStore, top: usize, progress: &Progress, bytes: u64) -> Result<Census> {
        let resources = &self.shared.catalog.resources;
        let mut counter = Counter {
            grace: Grace::new(&store.view().table, resources.now()),
            top,
            census: Census::default(),
            worst: BTreeMap::new(),
            partition: None,
            counts: Tombstones::default(),
            cover: None,
            entries: 0,
            resume: Some(KeyBuf::new()),
        };
        let mut reported = 0;
        while let Some(start) = counter.resume.take() {
            progress.check_wanted()?;
            let done = ((u128::from(ring_position(&start)) * u128::from(bytes)) >> 64) as u64;
            progress.advance(done - std::mem::replace(&mut reported, done));
            let view = Arc::clone(&store.view());
            if let Some(fault) = view.fault() {
                return Err(Error::ReadFailure(fault.to_owned()));
            }
            let mut merge = full_merge(resources, &view);
            merge.add_view(None);
            counter.entries = 0;
            merge.walk_from(&start, &mut counter)?;
        }
        progress.advance(bytes - reported);
        counter.end_partition();
        let worst = counter.worst.into_iter().map(|((_, key), counts)| (key, counts)).collect();
        Ok(Census { worst, ..counter.census })
    }
}

struct Counter {
    grace: Grace,
    top: usize,
    census: Census,
    /// By tombstones, and among equals by the rows that those hide.
    worst: BTreeMap<(Reverse<(u64, u64)>, PartitionKey), Tombstones>,
    partition: Option<PartitionKey>,
    counts: Tombstones,
    cover: Option<Cover>,
    /// Those walked in the present view.
    entries: u64,
    resume: Option<KeyBuf>,
}

impl Counter {
    /// Returns false if the walk must stop before this key, to go on in a new view.
    fn enter(&mut self, key: &[u8]) -> bool {
        self.entries += 1;
        if self.entries > ENTRIES_PER_VIEW {
            self.resume = Some(key.into());
            return false;
        }
        let partition = Partition::of(key);
        if self.partition.as_ref().is_none_or(|open| open.borrow() != partition) {
            self.end_partition();
            (self.partition, self.cover) = (Some(partition.to_key()), None);
        }
        true
    }

    fn end_partition(&mut self) {
        let Some(key) = self.partition.take() else { return };
        let counts = std::mem::take(&mut self.counts);
        self.census.partitions += 1;
        self.census.total.add(&counts);
        if counts.count() > 0 {
            self.worst.insert((Reverse((counts.count(), counts.shadowed_rows)), key), counts);
            if self.worst.len() > self.top {
                self.worst.pop_last();
            }
        }
    }

    fn count(&mut self, stamp: Stamp) {
        match stamp.life {
            _ if stamp.is_live(self.grace.now) => return,
            Life::Cleared(_) => self.counts.collection += 1,
            Life::Deleted(_) => self.counts.cell += 1,
            _ => self.counts.expired += 1,
        }
        self.counts.droppable += u64::from(self.grace.is_cell_past(stamp));
    }
}

impl Visitor for Counter {
    fn boundary(&mut self, bound: &[u8], cover: Option<Cover>) -> Result<bool> {
        if cover.is_some() && !self.enter(bound) {
            return Ok(false);
        }
        // A new view tells of the deletion that it starts inside again, and ranges cut a partition's in pieces.
        if std::mem::replace(&mut self.cover, cover) != cover
            && let Some(Cover { deletion, is_partition }) = cover
            && !(is_partition && self.counts.partition > 0)
        {
            let count = if is_partition { &mut self.counts.partition } else { &mut self.counts.range };
            *count += 1;
            self.counts.droppable += u64::from(self.grace.is_past(deletion.second));
        }
        Ok(true)
    }

    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool> {
        if !self.enter(key) {
            return Ok(false);
        }
        let row = &stored.row;
        self.counts.live_rows += u64::from(self.grace.now < row.dead_from());
        self.counts.shadowed_rows += u64::from(row.is_empty() && self.cover.is_some());
        if let Some(deletion) = row.deletion {
            self.counts.row += 1;
            self.counts.droppable += u64::from(self.grace.is_past(deletion.second));
        }
        let lone_marker = row.marker.filter(|_| row.cells.is_empty());
        row.cells.iter().map(|cell| cell.stamp).chain(lone_marker).for_each(|stamp| self.count(stamp));
        Ok(true)
    }
}
