//! What a read is asked for, what limits it, and what it counts.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use crate::base::{Error, Io, Result, Second, Settings};
use crate::schema::{ColumnId, Index};
use crate::storage::data::key::{Partition, PartitionKey, Slice, Span};
use crate::storage::data::postings::Sought;

/// A network thread gives up after this many rows or partitions. It is above the drivers' usual page.
const INLINE_STEPS_MAX: u64 = 12 * CHECK_STEPS;
const CHECK_STEPS: u64 = 1024;

/// Which rows to read.
#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub scope: Scope<'a>,
    /// The rows wanted of each partition: ascending and disjoint. None at all reads only the static row.
    pub slices: &'a [Slice],
    /// Reverses the rows within each partition.
    pub reversed: bool,
    /// The key of the last row of the page before. Its partition starts again with its static row, and goes on
    /// with the rows after that one. To go on after a whole partition, move the span's start to
    /// [`Partition::end`] instead.
    pub resume_after: Option<&'a [u8]>,
    pub statics: Statics<'a>,
    /// The regular columns to read, and so to count the dead cells of, if not all.
    pub regulars: Option<&'a [ColumnId]>,
    /// Narrows the read to the rows that may match. The sink must still check each row.
    pub lookup: Option<Lookup<'a>>,
}

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Partition(Partition<'a>),
    Span(&'a Span),
}

/// Which static cells are read, and so counted if they are dead.
#[derive(Clone, Copy)]
pub enum Statics<'a> {
    All,
    Only(&'a [ColumnId]),
}

/// What indexes can do for a read.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// A row must pass them all.
    pub predicates: &'a [Predicate<'a>],
    /// With this the rows come in no order, each once, and the sink tells its [`super::RowSink::worst_score`].
    pub nearest: Option<Nearest<'a>>,
    /// How many rows the sink wants.
    pub rows: usize,
}

impl<'a> Lookup<'a> {
    pub fn indexes(self) -> impl Iterator<Item = &'a Index> {
        let of_predicates = self.predicates.iter().map(|predicate| predicate.index);
        of_predicates.chain(self.nearest.map(|nearest| nearest.index))
    }
}

#[derive(Clone, Copy)]
pub struct Predicate<'a> {
    pub index: &'a Index,
    pub sought: Sought<'a>,
}

/// A vector index, and the vector in wire bytes that rows should be near. It must pass the similarity's check.
#[derive(Clone, Copy)]
pub struct Nearest<'a> {
    pub index: &'a Index,
    pub target: &'a [u8],
}

impl Nearest<'_> {
    /// `None` for a vector that the index does not take.
    pub fn score(&self, vector: &[u8]) -> Option<f32> {
        let similarity = self.index.vector_options()?.similarity;
        similarity.check(vector).ok()?;
        Some(similarity.rank(vector, self.target))
    }
}

/// The limits of a read, and its counts. The counts add up over reads until the caller resets them.
pub struct ReadContext {
    /// The second that the read is as of. A client may move it off the node's clock.
    pub now: Second,
    pub(super) clock: Second,
    pub io: Io,
    pub skipping: bool,
    /// One more tombstone than this ends the read with `Error::TooManyTombstones`.
    pub tombstones_max: u64,
    /// Past it the read ends with `Error::ReadTimeout`. Only a read that may wait needs one: any other ends with
    /// `Error::WouldBlock` after about a millisecond's work, summed over the reads of this context.
    pub deadline: Option<Instant>,
    pub stats: ReadStats,
    /// If there is a set, the SSTables that are read are added to it.
    pub paths: Option<BTreeSet<PathBuf>>,
    steps: u64,
}

#[derive(Debug, Default)]
pub struct ReadStats {
    pub live_rows: u64,
    pub dead_cells: u64,
    pub dead_rows: u64,
    pub range_bounds: u64,
    pub sstables: u64,
    /// The last partition read, if there was any tombstone by then.
    pub partition: Option<PartitionKey>,
}

impl ReadStats {
    pub fn tombstones(&self) -> u64 {
        self.dead_cells + self.dead_rows + self.range_bounds
    }
}

impl ReadContext {
    /// With the settings' skipping and failure threshold, and no deadline.
    pub fn new(settings: &Settings, now: Second, io: Io) -> Self {
        Self {
            now,
            clock: now,
            io,
            skipping: settings.tombstone_skipping,
            tombstones_max: settings.tombstone_failure_threshold,
            deadline: None,
            stats: ReadStats::default(),
            paths: None,
            steps: 0,
        }
    }

    /// The rows, boundaries and partitions that were walked, dead ones included.
    #[cfg(test)]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub(super) fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if !self.steps.is_multiple_of(CHECK_STEPS) {
            return Ok(());
        }
        if self.steps >= INLINE_STEPS_MAX {
            self.io.must_wait()?;
        }
        if self.deadline.is_some_and(|deadline| deadline < Instant::now()) {
            Err(Error::ReadTimeout)
        } else {
            Ok(())
        }
    }

    /// Counts work that is no walk of rows, as so many steps.
    pub(super) fn work(&mut self, steps: u64) -> Result<()> {
        (0..steps).try_for_each(|_| self.step())
    }

    /// Counts tombstones, and stops at the first above the limit.
    pub(super) fn count(&mut self, kind: fn(&mut ReadStats) -> &mut u64, count: u64) -> Result<()> {
        let allowed = self.tombstones_max.saturating_sub(self.stats.tombstones());
        *kind(&mut self.stats) += count.min(allowed.saturating_add(1));
        if count > allowed { Err(Error::TooManyTombstones) } else { Ok(()) }
    }
}
