//! Strips merged rows of what is dead, and counts the tombstones by Cassandra's rules.

use super::request::ReadContext;
use crate::base::Result;
use crate::storage::data::cell::{Deletion, Life};
use crate::storage::data::fragment::Cover;
use crate::storage::data::row::{Dropped, Grace, Row};

pub struct Tally<'a> {
    pub context: &'a mut ReadContext,
    grace: Grace,
    dropped: &'a [Dropped],
    /// The range deletion that the walk is inside, if it is one that counts.
    open: Option<Deletion>,
}

impl<'a> Tally<'a> {
    pub fn new(context: &'a mut ReadContext, grace: Grace, dropped: &'a [Dropped]) -> Self {
        Self { context, grace, dropped, open: None }
    }

    pub fn start_window(&mut self) {
        self.open = None;
    }

    pub fn boundary(&mut self, cover: Option<Cover>) -> Result<()> {
        self.context.step()?;
        let counts = |cover: &Cover| !cover.is_partition && !self.grace.is_past(cover.deletion.second);
        let open = cover.filter(counts).map(|cover| cover.deletion);
        let changes = std::mem::replace(&mut self.open, open) != open;
        self.context.count(|stats| &mut stats.range_bounds, changes.into())
    }

    /// Leaves only the live cells, and tells whether the row is live.
    #[inline(always)]
    pub fn row(&mut self, row: &mut Row) -> Result<bool> {
        self.context.step()?;
        let now = self.grace.now;
        if !self.dropped.is_empty() {
            let is_absent =
                |column| self.dropped.iter().any(|dropped| dropped.is_absent && dropped.column == column);
            row.cells.retain(|cell| !is_absent(cell.column));
        }
        let live_cells = row.cells.iter().filter(|cell| cell.stamp.is_live(now)).count();
        let is_live = live_cells > 0 || row.marker.is_some_and(|marker| marker.is_live(now));
        if if is_live { live_cells < row.cells.len() } else { !self.context.skipping } {
            self.count(row, is_live)?;
        }
        self.context.stats.live_rows += u64::from(is_live);
        Ok(is_live)
    }

    fn count(&mut self, row: &mut Row, is_live: bool) -> Result<()> {
        row.purge(self.grace, |_| true);
        let has_tombstone = !row.is_empty();
        let mut dead_cells = 0;
        row.cells.retain(|cell| {
            let is_live = cell.stamp.is_live(self.grace.now);
            dead_cells += u64::from(!is_live && !matches!(cell.stamp.life, Life::Cleared(_)));
            is_live
        });
        self.context.count(|stats| &mut stats.dead_cells, dead_cells)?;
        self.context
            .count(|stats| &mut stats.dead_rows, (!is_live && dead_cells == 0 && has_tombstone).into())
    }
}
