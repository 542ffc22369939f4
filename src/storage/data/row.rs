//! Rows, and the rules that merge their versions. Writes, reads, flushes and compactions all use these.
//!
//! # Invariants
//!
//! 1. The order of versions never matters, and merging a version twice changes nothing.
//! 2. Merging keeps tombstones. Only a purge drops one that nothing wider covers.

use smallvec::SmallVec;

use super::cell::{Cell, Deletion, Life, Stamp};
use crate::base::{Second, Timestamp};
use crate::schema::{ColumnId, Table};

/// What is known of one row: one statement's writes, or several versions merged.
#[derive(Clone, Debug, Default)]
pub struct Row<'a> {
    /// INSERT writes one, and keeps the row alive with it.
    pub marker: Option<Stamp>,
    pub deletion: Option<Deletion>,
    /// In any order, and perhaps with several writes of one cell, until the row is reconciled.
    pub cells: SmallVec<Cell<'a>, 8>,
}

/// A column whose cells are hidden up to a timestamp.
#[derive(Clone, Copy, Debug)]
pub(in crate::storage) struct Dropped {
    pub column: ColumnId,
    pub timestamp: Timestamp,
    /// Not added again: its newer cells are kept, but no read shows them.
    pub is_absent: bool,
}

/// Decides which tombstones are past their table's `gc_grace_seconds`.
#[derive(Clone, Copy, Debug)]
pub(in crate::storage) struct Grace {
    pub now: Second,
    ends_before: Second,
}

impl Dropped {
    pub fn of(table: &Table) -> Vec<Self> {
        let present: std::collections::HashSet<_> = table.columns.iter().map(|column| column.id).collect();
        let dropped = table.dropped_columns.iter().map(|dropped| Self {
            column: dropped.column.id,
            timestamp: dropped.timestamp,
            is_absent: !present.contains(&dropped.column.id),
        });
        dropped.collect()
    }
}

impl Grace {
    pub fn new(table: &Table, now: Second) -> Self {
        Self { now, ends_before: Second(now.0.saturating_sub(table.options.gc_grace_seconds)) }
    }

    pub fn is_past(self, deleted: Second) -> bool {
        deleted < self.ends_before
    }

    /// The grace of an expired cell runs from its write.
    pub fn is_cell_past(self, stamp: Stamp) -> bool {
        match stamp.life {
            Life::Expiring { ttl, expiry } => {
                expiry <= self.now && self.is_past(Second(expiry.0.saturating_sub(ttl)))
            }
            _ => self.is_past(stamp.dies()),
        }
    }
}

impl Row<'_> {
    /// Sorts the cells, and keeps only the writes that win.
    pub fn reconcile(&mut self) {
        self.keep_winners();
        self.hide(None, &[]);
    }

    pub(in crate::storage) fn keep_winners(&mut self) {
        let is_ascending = |[left, right]: &[Cell; 2]| left.address() < right.address();
        let Some(last) = self.cells.array_windows().position(|pair| !is_ascending(pair)) else { return };
        // Versions of a row mostly have the same cells, and then need no sort.
        let (first, later) = self.cells.split_at_mut(last + 1);
        let is_alike =
            |version: &[Cell]| version.iter().map(Cell::address).eq(first.iter().map(Cell::address));
        if later.chunks(last + 1).all(is_alike) {
            for version in later.chunks(last + 1) {
                let pairs = first.iter_mut().zip(version);
                pairs
                    .filter(|(kept, cell)| cell.winner_first(kept).is_lt())
                    .for_each(|(kept, cell)| *kept = *cell);
            }
            self.cells.truncate(last + 1);
        } else {
            self.cells.sort_by(Cell::winner_first);
            self.cells.dedup_by(|loser, winner| loser.address() == winner.address());
        }
    }

    /// Removes what is hidden by the row's own deletions, by a `wider` one, or by a dropped column.
    pub(in crate::storage) fn hide(&mut self, wider: Option<Deletion>, dropped: &[Dropped]) {
        self.deletion.take_if(|own| Some(*own) <= wider);
        let deletion = self.deletion.or(wider);
        let deleted = deletion.map(|deletion| deletion.timestamp);
        self.marker.take_if(|marker| Some(marker.timestamp) <= deleted);
        let is_cleared = |cell: &Cell| matches!(cell.stamp.life, Life::Cleared(_));
        if deleted.is_none() && dropped.is_empty() && !self.cells.iter().any(is_cleared) {
            return;
        }
        let (mut column, mut hidden) = (None, None);
        self.cells.retain(|cell| {
            if column.replace(cell.column) != Some(cell.column) {
                let drop = dropped.iter().find(|dropped| dropped.column == cell.column);
                hidden = deleted.max(drop.map(|dropped| dropped.timestamp));
            }
            let shows = Some(cell.stamp.timestamp) > hidden;
            if shows && is_cleared(cell) {
                hidden = Some(cell.stamp.timestamp);
            }
            shows
        });
    }

    /// Drops the tombstones that are past grace and whose timestamp `hides_nothing` elsewhere.
    pub(in crate::storage) fn purge(
        &mut self,
        grace: Grace,
        mut hides_nothing: impl FnMut(Timestamp) -> bool,
    ) {
        self.marker.take_if(|marker| grace.is_past(marker.dies()) && hides_nothing(marker.timestamp));
        self.deletion.take_if(|deletion| grace.is_past(deletion.second) && hides_nothing(deletion.timestamp));
        self.cells.retain(|cell| !(grace.is_cell_past(cell.stamp) && hides_nothing(cell.stamp.timestamp)));
    }

    /// The timestamp up to which no other version of this regular row can add to it, if there is one.
    pub(in crate::storage) fn replaces_up_to(&self, regular_columns: usize) -> Option<Timestamp> {
        let before = |stamp: Stamp| stamp.timestamp.0.checked_sub(1).map(Timestamp);
        let (mut columns, mut replaced) = (0, self.marker.and_then(before));
        for cell in self.cells.iter().filter(|cell| cell.path.is_empty()) {
            columns += 1;
            replaced = replaced.min(if cell.is_whole_value() {
                before(cell.stamp)
            } else {
                Some(cell.stamp.timestamp)
            });
        }
        replaced.filter(|_| columns == regular_columns).max(self.deletion.map(|deletion| deletion.timestamp))
    }

    pub(in crate::storage) fn is_empty(&self) -> bool {
        self.marker.is_none() && self.deletion.is_none() && self.cells.is_empty()
    }

    pub(in crate::storage) fn stamps(&self) -> impl Iterator<Item = Stamp> {
        let cells = self.cells.iter().map(|cell| cell.stamp);
        self.marker.into_iter().chain(self.deletion.map(Stamp::deleted)).chain(cells)
    }

    /// The first second at which nothing of the row shows. Zero if that is not a matter of time.
    pub(in crate::storage) fn dead_from(&self) -> Second {
        self.stamps().map(Stamp::dead_from).max().unwrap_or_default()
    }

    pub(in crate::storage) fn oldest(&self) -> Timestamp {
        self.stamps().map(|stamp| stamp.timestamp).min().unwrap_or(Timestamp::MAX)
    }
}
