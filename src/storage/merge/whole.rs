//! Walks across partitions, as flushes, compactions, inspections and scans do.
//!
//! Opening a partition costs more than a small row does, and is needed only to take snapshots of memtables. So runs
//! are walked as one window, and a memtable that is alone in stretches of many partitions.

use super::cursor::Cursor;
use super::driver::{Driver, Learning};
use super::ranges::{FragmentCursor, RangeLane};
use super::{Merge, Visitor};
use crate::base::{Result, Timestamp};
use crate::storage::data::key::{END, TOKEN_BYTES, ring_position};
use crate::storage::data::order::{Lane, Window};
use crate::storage::memtable::Memtable;
use crate::types::KeyBuf;

impl Merge<'_> {
    /// The end of the first part of a window, if there is one, in which no memtable has anything.
    pub fn runs_alone_until(&mut self, window: &Window) -> Option<KeyBuf> {
        let mut end = KeyBuf::from(window.end);
        for memory in &mut self.memories {
            if let Some(key) = memory.first_key(window.start, false) {
                end = end.min(key[..TOKEN_BYTES].into());
            }
            if window.start >= &end[..] || memory.may_hide_passed_rows() {
                return None;
            }
        }
        Some(end)
    }

    /// Walks a window that [`Self::runs_alone_until`] has allowed. Returns false if the visitor stopped it.
    pub fn walk_runs(&mut self, window: &Window, visitor: &mut impl Visitor) -> Result<bool> {
        self.close_partition();
        self.walk_across(window, visitor)
    }

    /// Walks from a key or bound on, with every lane driving, until the visitor stops it.
    pub fn walk_from(&mut self, start: &[u8], visitor: &mut impl Visitor) -> Result<()> {
        debug_assert!(!self.policy.skipping);
        match &self.memories[..] {
            [] => self.walk_across(&Window::forward(start, END), visitor).map(drop),
            [only] if self.run_lanes == [0; 3] => self.walk_stretches(only.memtable, start, visitor),
            _ => self.walk_partitions(start, visitor),
        }
    }

    fn walk_across(&mut self, window: &Window, visitor: &mut impl Visitor) -> Result<bool> {
        self.drivers.iter_mut().try_for_each(|driver| driver.enter(window))?;
        self.walk_entered(window, visitor)
    }

    fn walk_stretches(
        &mut self,
        memtable: &Memtable,
        start: &[u8],
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        for stretch in memtable.stretches(ring_position(start)) {
            self.close_partition();
            let cursor = |lane| stretch.lane(lane).cloned().map(Cursor::memory);
            let rows = [Lane::Live, Lane::Dead].into_iter().filter_map(cursor);
            self.drivers.extend(rows.map(|rows| Driver::new(rows, Timestamp::MAX, Learning::None)));
            let fragments = cursor(Lane::Ranges).map(FragmentCursor::new);
            self.ranges.0.extend(fragments.map(|fragments| RangeLane {
                fragments,
                newest: Timestamp::MAX,
                twin: None,
            }));
            if !self.walk_across(&Window::forward(start, END), visitor)? {
                break;
            }
        }
        Ok(())
    }

    fn walk_partitions(&mut self, start: &[u8], visitor: &mut impl Visitor) -> Result<()> {
        let mut from = KeyBuf::from(start);
        while let Some(owned) = self.next_partition(&Window::forward(&from, END))? {
            let (partition, end) = (owned.borrow(), owned.borrow().end());
            self.open_partition(partition);
            if !self.walk(&Window::forward(partition.encoded().max(&from), &end), visitor)? {
                break;
            }
            from = end;
        }
        Ok(())
    }
}
