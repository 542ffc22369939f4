//! Walks all that a merge's sources hold, with every lane driving, as flushes, compactions and inspections do.
//!
//! Opening a partition costs more than a small row does, and is needed only to take snapshots of memtables. So runs
//! are walked as one window, and a memtable that is alone in stretches of many partitions.

use super::cursor::Cursor;
use super::driver::{Driver, Learning};
use super::ranges::{FragmentCursor, RangeLane};
use super::{Merge, Visitor};
use crate::base::{Result, Timestamp};
use crate::storage::data::key::{END, ring_position};
use crate::storage::data::order::{Lane, Window};
use crate::storage::memtable::Memtable;
use crate::types::KeyBuf;

impl Merge<'_> {
    /// Walks from a key or bound on, until the visitor stops it.
    pub fn walk_from(&mut self, start: &[u8], visitor: &mut impl Visitor) -> Result<()> {
        debug_assert!(!self.policy.skipping);
        match &self.memories[..] {
            [] => self.walk_across(start, visitor).map(drop),
            [only] if self.run_lanes == [0; 3] => self.walk_stretches(only.memtable, start, visitor),
            _ => self.walk_partitions(start, visitor),
        }
    }

    fn walk_across(&mut self, start: &[u8], visitor: &mut impl Visitor) -> Result<bool> {
        let window = Window::forward(start, END);
        self.drivers.iter_mut().try_for_each(|driver| driver.enter(&window))?;
        self.walk_entered(&window, visitor)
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
            if !self.walk_across(start, visitor)? {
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
