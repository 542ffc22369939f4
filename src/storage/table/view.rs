//! The sources that hold a table's data at one moment: its memtables and its runs.

use std::sync::Arc;

use super::run::Run;
use crate::base::{Error, Result, Timestamp};
use crate::schema::{ColumnKind, Compaction, Index, Table};
use crate::storage::data::key::{Partition, Span};
use crate::storage::data::order::Lane;
use crate::storage::data::row::Dropped;
use crate::storage::memtable::Memtable;
use crate::storage::sstable::SsTable;

/// What a small row and its postings take in a memtable.
const MEMTABLE_ROW_BYTES: usize = 512;
/// A healthy table has up to this many times the runs that make a tier.
const HEALTHY_TIERS: usize = 6;
const HEALTHY_RUNS_MIN: usize = 15;

#[derive(Clone)]
pub(in crate::storage) struct View {
    pub table: Arc<Table>,
    pub dropped: Arc<[Dropped]>,
    /// Whether the table has, or once had, a static column.
    pub may_have_statics: bool,
    pub regular_columns: usize,
    pub active: Arc<Memtable>,
    /// Counts the memtables before the active one.
    pub generation: u64,
    /// Oldest first.
    pub frozen: Vec<Frozen>,
    /// In the order of their newest live writes.
    pub runs: Vec<Arc<Run>>,
    /// The runs hold all of the table's writes up to and including this frame of the commit log.
    pub flushed_frame: u64,
}

#[derive(Clone)]
pub(in crate::storage) struct Frozen {
    pub memtable: Arc<Memtable>,
    pub last_frame: u64,
}

impl View {
    pub fn define(&mut self, table: Arc<Table>) {
        self.dropped = Dropped::of(&table).into();
        self.may_have_statics = table.has_statics()
            || table.dropped_columns.iter().any(|dropped| dropped.column.kind == ColumnKind::Static);
        self.regular_columns =
            table.columns.iter().filter(|column| column.kind == ColumnKind::Regular).count();
        self.table = table;
    }

    /// Starts a new memtable. The log must be sealed after `last_frame`.
    pub fn freeze(&mut self, last_frame: u64) {
        let successor = Arc::new(self.active.successor(&self.table));
        let memtable = std::mem::replace(&mut self.active, successor);
        self.generation += 1;
        if !memtable.is_empty() {
            self.frozen.push(Frozen { memtable, last_frame });
        }
    }

    /// Those that hold anything, oldest first.
    pub fn memtables(&self) -> impl Iterator<Item = &Memtable> {
        let frozen = self.frozen.iter().map(|frozen| &*frozen.memtable);
        frozen.chain([&*self.active]).filter(|memtable| !memtable.is_empty())
    }

    pub fn files(&self) -> impl Iterator<Item = &SsTable> {
        self.runs.iter().flat_map(|run| &run.files)
    }

    /// Those that may hold part of a span, or its partitions as a whole.
    pub fn files_in(&self, span: &Span) -> impl Iterator<Item = &SsTable> {
        self.files().filter(|file| {
            Partition::of(file.first_key()).encoded() < &span.end[..] && file.last_key() >= &span.start[..]
        })
    }

    /// Roughly how many rows there are, and partitions. Overwrites count twice.
    pub fn estimate_rows(&self) -> (u64, u64) {
        let in_memory = self.memtables().map(|memtable| {
            let partitions = memtable.partitions();
            ((memtable.bytes() / MEMTABLE_ROW_BYTES).max(partitions) as u64, partitions as u64)
        });
        let live = self.files().filter_map(|file| file.lanes[Lane::Live as usize].as_ref());
        let in_files = live.map(|section| (section.layout.entries, section.layout.bounds.partitions));
        in_memory.chain(in_files).fold((0, 0), |sum, (rows, partitions)| (sum.0 + rows, sum.1 + partitions))
    }

    /// How many runs the latest time window has. Without windows, that is all of them.
    pub fn current_runs(&self) -> usize {
        let options = self.table.options.picker();
        let windows = || self.runs.iter().map(|run| window_of(run, &options));
        let current = windows().max();
        windows().filter(|window| Some(*window) == current).count()
    }

    pub(super) fn backlog(&self) -> usize {
        let options = self.table.options.picker();
        if options.enabled {
            self.current_runs().saturating_sub(HEALTHY_RUNS_MIN.max(HEALTHY_TIERS * options.runs_min))
        } else {
            0
        }
    }

    /// The first frame of the commit log that this table still needs.
    pub fn first_frame(&self) -> Option<u64> {
        self.memtables().find_map(Memtable::first_frame)
    }

    /// Why one of the files cannot be read, if so.
    pub fn fault(&self) -> Option<&str> {
        self.runs.iter().find_map(|run| run.unreadable.first()).map(|(_, fault)| &fault[..])
    }

    /// Fails if a file that could not be opened may hold part of a span.
    #[cold]
    pub fn check_readable(&self, span: &Span) -> Result<()> {
        for run in &self.runs {
            for (number, fault) in &run.unreadable {
                let held = run.span_of(*number);
                if held.start < span.end && span.start < held.end {
                    return Err(Error::ReadFailure(fault.clone()));
                }
            }
        }
        Ok(())
    }

    pub fn is_built(&self, index: &Index) -> bool {
        self.memtables().all(|memtable| memtable.has_index(index.id))
            && self.files().all(|file| file.side_file(index.id).is_some())
    }
}

/// The time window of a run. Runs of different windows are never merged.
pub(in crate::storage) fn window_of(run: &Run, options: &Compaction) -> i64 {
    options.window_micros.map_or(0, |micros| newest(run).0.div_euclid(micros.max(1)))
}

pub(in crate::storage) fn newest(run: &Run) -> Timestamp {
    Lane::ALL.map(|lane| run.newest(lane)).into_iter().fold(Timestamp::MIN, Timestamp::max)
}
