//! Decides which lanes of which sources take part in a merge, and in what role.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::driver::{Driver, Learning};
use super::memory::MemorySource;
use super::ranges::{FragmentCursor, RangeLane, Ranges};
use super::survey::Survey;
use super::{Completer, Merge};
use crate::base::{Second, Timestamp};
use crate::storage::data::key::Partition;
use crate::storage::data::order::Lane;
use crate::storage::memtable::Memtable;
use crate::storage::sstable::{Access, Probe};
use crate::storage::table::run::Run;
use crate::storage::table::view::View;

#[derive(Clone, Copy)]
pub struct Policy<'v> {
    pub view: &'v View,
    pub now: Second,
    /// The node's time. Lanes learn only of rows that are dead by it, however late `now` is.
    pub clock: Second,
    /// Only live lanes drive, and they learn to avoid their dead rows.
    pub skipping: bool,
    pub access: Access,
}

impl<'v> Merge<'v> {
    /// A merge with no sources yet.
    #[inline]
    pub fn new(policy: Policy<'v>) -> Self {
        Self {
            policy,
            dropped: &policy.view.dropped,
            memories: SmallVec::new(),
            drivers: SmallVec::new(),
            completers: SmallVec::new(),
            ranges: Ranges::default(),
            run_lanes: [0; 3],
            is_scan: true,
            partition_length: 0,
        }
    }

    /// Adds every source of the view. Given a partition, the merge serves that one alone.
    pub fn add_view(&mut self, only: Option<Partition>) {
        let view = self.policy.view;
        self.is_scan = only.is_none();
        let probe = only.filter(|_| !view.runs.is_empty()).map(Probe::of);
        view.runs.iter().for_each(|run| self.add_lanes(run, only, probe));
        view.memtables().for_each(|memtable| self.add_memtable(memtable));
    }

    pub fn add_run(&mut self, run: &'v Run) {
        self.add_lanes(run, None, None);
    }

    pub fn add_memtable(&mut self, memtable: &'v Memtable) {
        self.memories.push(MemorySource::new(memtable, self.dead_rows_drive(memtable.dead_from())));
    }

    /// Takes a snapshot of the partition from each memtable.
    pub fn open_partition(&mut self, partition: Partition) {
        self.close_partition();
        self.partition_length = partition.encoded().len();
        self.drivers.iter_mut().for_each(|driver| driver.cursor.restart_backward());
        self.completers.iter_mut().for_each(|completer| completer.cursor.restart_backward());
        for at in 0..self.memories.len() {
            let MemorySource { memtable, dead_rows_drive, .. } = self.memories[at];
            let Some(bucket) = self.memories[at].snapshot(partition) else { continue };
            let cursor = |lane| bucket.lane(lane).cloned().map(Cursor::memory);
            let buries = self.policy.skipping && std::ptr::eq(memtable, &*self.policy.view.active);
            let learning = if buries { Learning::Burial(memtable) } else { Learning::None };
            let twin = cursor(Lane::Live).map(|live| self.drive(live, Timestamp::MAX, learning));
            if let Some(dead) = cursor(Lane::Dead) {
                self.add_dead(dead, dead_rows_drive, Timestamp::MAX, twin);
            }
            if let Some(ranges) = cursor(Lane::Ranges) {
                self.ranges.0.push(RangeLane {
                    fragments: FragmentCursor::new(ranges),
                    newest: Timestamp::MAX,
                    twin,
                });
            }
        }
    }

    #[inline]
    pub(super) fn close_partition(&mut self) {
        let [drivers, completers, ranges] = self.run_lanes;
        self.drivers.truncate(drivers);
        self.completers.truncate(completers);
        self.ranges.0.truncate(ranges);
    }

    fn add_lanes(&mut self, run: &'v Run, only: Option<Partition>, probe: Option<Probe>) {
        let Policy { view, now, skipping, access, .. } = self.policy;
        let cursor = |lane| {
            let sections = run.sections(lane, only);
            (!sections.is_empty()).then(|| Cursor::files(run.cursor(sections, access).with_probe(probe)))
        };
        let twin = cursor(Lane::Live).map(|live| {
            let survey = skipping.then(|| Survey::new(&run.marks, view.generation, now));
            let has_marks = survey.as_ref().is_some_and(Survey::has_marks);
            let driver =
                self.drive(live, run.newest(Lane::Live), survey.map_or(Learning::None, Learning::Marks));
            // An expired or deleted cell in a marked row still hides an older one that comes from elsewhere. A
            // lasting one adds nothing, since what hides it also hides all that it would.
            if has_marks
                && let Some(newest) = run.newest_mortal
                && let Some(marked) = cursor(Lane::Live)
            {
                self.add_dead(marked, false, newest, Some(driver));
            }
            driver
        });
        if let Some(dead) = cursor(Lane::Dead) {
            self.add_dead(dead, self.dead_rows_drive(run.dead_from), run.newest(Lane::Dead), twin);
        }
        if let Some(ranges) = cursor(Lane::Ranges) {
            self.ranges.0.push(RangeLane {
                fragments: FragmentCursor::new(ranges),
                newest: run.newest(Lane::Ranges),
                twin,
            });
        }
        self.run_lanes = [self.drivers.len(), self.completers.len(), self.ranges.0.len()];
    }

    /// After the clock has gone back, or as of an earlier time, a dead lane may hold rows that have not expired yet.
    fn dead_rows_drive(&self, dead_from: Second) -> bool {
        !self.policy.skipping || self.policy.now < dead_from.max(self.policy.clock)
    }

    #[inline]
    fn drive(&mut self, cursor: Cursor<'v>, newest: Timestamp, learning: Learning<'v>) -> usize {
        self.drivers.push(Driver::new(cursor, newest, learning));
        self.drivers.len() - 1
    }

    fn add_dead(&mut self, cursor: Cursor<'v>, drives: bool, newest: Timestamp, twin: Option<usize>) {
        if drives {
            self.drive(cursor, newest, Learning::None);
        } else {
            self.completers.push(Completer { cursor, newest, twin, has_row: false });
        }
    }
}
