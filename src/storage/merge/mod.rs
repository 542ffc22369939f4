//! The one merge, which reads, flushes and compactions all use.
//!
//! Some lanes drive: the merge walks their rows in order. Every other lane completes: it is asked, by a seek,
//! about each row that the drivers found. When dead rows are skipped only the live lanes drive.
//!
//! # Invariants
//!
//! 1. Which lanes drive never changes the live rows that come out.
//! 2. Partitions are opened in ascending order. Within one, the windows of a direction never go back.
//! 3. One row of each source is held at a time, however wide the partition is.
//! 4. The first error ends the merge, because going on without a source could revive deleted data.

mod cursor;
mod driver;
mod memory;
mod ranges;
mod sources;
mod survey;
mod whole;

use std::path::Path;

use smallvec::SmallVec;

pub use cursor::Cursor;
pub use sources::Policy;

use crate::base::{Result, Second, Timestamp};
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{Partition, PartitionKey};
use crate::storage::data::order::{Seek, Window};
use crate::storage::data::row::Dropped;
use crate::storage::data::row_codec::StoredRow;
use driver::Driver;
use memory::MemorySource;
use ranges::{Boundaries, RangeLane, Ranges, Spot};

/// Receives what a merge walks. Each method tells whether to go on.
pub trait Visitor {
    /// The winning range or partition deletion changes at a bound. Not called while skipping.
    fn boundary(&mut self, bound: &[u8], cover: Option<Cover>) -> Result<bool>;
    /// A merged row, with its tombstones. It may be wholly hidden, and so empty.
    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool>;
}

pub struct Merge<'v> {
    policy: Policy<'v>,
    dropped: &'v [Dropped],
    memories: SmallVec<MemorySource<'v>, 2>,
    /// In each list the lanes of runs come first, then those of the open partition's snapshots.
    drivers: SmallVec<Driver<'v>, 2>,
    completers: SmallVec<Completer<'v>, 1>,
    ranges: Ranges<'v>,
    run_lanes: [usize; 3],
    is_scan: bool,
    partition_length: usize,
}

struct Completer<'v> {
    cursor: Cursor<'v>,
    newest: Timestamp,
    /// The driver of the same source. A row that it has cannot be here too.
    twin: Option<usize>,
    has_row: bool,
}

impl Merge<'_> {
    /// The first partition in a window of the whole key space that has anything in a driving lane.
    pub fn next_partition(&mut self, window: &Window) -> Result<Option<PartitionKey>> {
        self.close_partition();
        for driver in &mut self.drivers {
            driver.enter(window)?;
        }
        let ranges_drive = !self.policy.skipping;
        let in_ranges = if ranges_drive { self.ranges.first_key(window)? } else { None };
        let in_memory =
            self.memories.iter_mut().filter_map(|memory| memory.first_key(window.start, ranges_drive));
        let first = self.drivers.iter().filter_map(Driver::head).chain(in_ranges).chain(in_memory).min();
        Ok(first.map(Partition::of).filter(|first| first.encoded() < window.end).map(Partition::to_key))
    }

    /// Walks a window of the open partition. Returns false if the visitor stopped it.
    pub fn walk(&mut self, window: &Window, visitor: &mut impl Visitor) -> Result<bool> {
        self.enter(window)?;
        self.walk_entered(window, visitor)
    }

    #[inline]
    fn walk_entered(&mut self, window: &Window, visitor: &mut impl Visitor) -> Result<bool> {
        let mut boundaries =
            (!self.policy.skipping && !self.ranges.0.is_empty()).then(|| Boundaries::new(window));
        let mut holders = SmallVec::<usize, 4>::new();
        loop {
            let key = first_head(&self.drivers, window, &mut holders);
            if let Some(boundaries) = &mut boundaries
                && !boundaries
                    .pass(&mut self.ranges, window, key, |bound, cover| visitor.boundary(bound, cover))?
            {
                return Ok(false);
            }
            let Some(key) = key else { return Ok(true) };
            let (goes_on, dead_from) = {
                let mut stored = StoredRow::default();
                holders.iter().for_each(|&at| self.drivers[at].cursor.add_to(&mut stored));
                let mut cover = None;
                if !self.completers.is_empty() || !self.ranges.0.is_empty() {
                    let oldest = complete(&mut self.completers, &holders, key, window, &mut stored)?;
                    cover = match &boundaries {
                        Some(boundaries) => boundaries.cover,
                        None => {
                            let is_sole = |twin| oldest != Timestamp::MIN && holders[..] == [twin];
                            let matter =
                                |lane: &RangeLane| lane.newest >= oldest && !lane.twin.is_some_and(is_sole);
                            self.ranges.cover(Spot::at_key(key, window), matter)?
                        }
                    };
                }
                stored.merge(cover.map(|cover| cover.deletion), self.dropped);
                let dead_from = self
                    .policy
                    .skipping
                    .then(|| dead_from(&stored, self.policy.now.min(self.policy.clock)))
                    .flatten();
                (visitor.row(key, &mut stored)?, dead_from)
            };
            // Looking for another row could cost a block. A scan needs that block anyway.
            let is_only_row = !self.is_scan && window.holds_only(key);
            for &at in &holders {
                let driver = &mut self.drivers[at];
                driver.judge(dead_from, window);
                if goes_on && !is_only_row {
                    driver.advance(window)?;
                    if dead_from.is_some() && !self.is_scan {
                        driver.end_slice();
                    }
                }
            }
            if is_only_row && goes_on {
                self.drivers.iter_mut().for_each(Driver::sit_out);
            } else if !goes_on {
                return Ok(false);
            }
        }
    }

    /// Brings the drivers to a window, newest first. Those that a single row's newer version wholly replaces stay out.
    #[inline]
    fn enter(&mut self, window: &Window) -> Result<()> {
        let is_one_row = self.drivers.len() > 1
            && self.policy.skipping
            && !self.is_scan
            && self.dropped.is_empty()
            && window.holds_only(window.start);
        let mut replaced = None;
        for (at, driver) in self.drivers.iter_mut().enumerate().rev() {
            if Some(driver.newest) <= replaced || !driver.cursor.may_hold_rows(window, self.partition_length)
            {
                driver.sit_out();
                continue;
            }
            driver.enter(window)?;
            if is_one_row && at > 0 && driver.head() == Some(window.start) {
                let mut stored = StoredRow::default();
                driver.cursor.add_to(&mut stored);
                stored.merge(None, &[]);
                replaced = replaced.max(stored.row.replaces_up_to(self.policy.view.regular_columns));
            }
        }
        Ok(())
    }

    /// The files that the merge has looked into.
    #[inline]
    pub fn files_read(&self) -> SmallVec<(u64, &Path), 8> {
        let drivers = self.drivers.iter().map(|driver| &driver.cursor);
        let completers = self.completers.iter().map(|completer| &completer.cursor);
        let ranges = self.ranges.0.iter().map(|lane| &lane.fragments.cursor);
        let mut files = SmallVec::<_, 8>::new();
        for cursor in drivers.chain(completers).chain(ranges).filter_map(Cursor::in_files) {
            cursor.files().for_each(|file| files.push(file));
        }
        files.sort_unstable_by_key(|(number, _)| *number);
        files.dedup_by_key(|(number, _)| *number);
        files
    }
}

/// The next key of the walk. `holders` gets the drivers that are at it.
#[inline(always)]
fn first_head<'d>(
    drivers: &'d [Driver],
    window: &Window,
    holders: &mut SmallVec<usize, 4>,
) -> Option<&'d [u8]> {
    let mut first = None;
    for (at, driver) in drivers.iter().enumerate() {
        let Some(head) = driver.head() else { continue };
        match first.map_or(std::cmp::Ordering::Less, |first| window.order(head, first)) {
            std::cmp::Ordering::Less => {
                first = Some(head);
                holders.clear();
            }
            std::cmp::Ordering::Equal => {}
            std::cmp::Ordering::Greater => continue,
        }
        holders.push(at);
    }
    first
}

/// Adds the row's versions in the completing lanes. Returns the timestamp below which nothing can hide any of it,
/// which is the least of all if it found a version.
fn complete<'a>(
    completers: &'a mut [Completer],
    holders: &[usize],
    key: &[u8],
    window: &Window,
    stored: &mut StoredRow<'a>,
) -> Result<Timestamp> {
    let seek = if window.backward { Seek::AtMost } else { Seek::AtLeast };
    let mut ask = |oldest: Timestamp| -> Result<bool> {
        let mut is_found = false;
        for completer in completers.iter_mut() {
            completer.has_row = false;
            if completer.newest >= oldest && completer.twin.is_none_or(|twin| !holders.contains(&twin)) {
                completer.cursor.reach(key, seek)?;
                completer.has_row = completer.cursor.key() == Some(key);
            }
            is_found |= completer.has_row;
        }
        Ok(is_found)
    };
    let oldest = stored.row.oldest();
    if !ask(oldest)? {
        return Ok(oldest);
    }
    // What was found may bring older cells, which only an older lane hides.
    ask(Timestamp::MIN)?;
    completers
        .iter()
        .filter(|completer| completer.has_row)
        .for_each(|completer| completer.cursor.add_to(stored));
    Ok(Timestamp::MIN)
}

/// The second from which the row is dead, if it is dead by `now`.
#[inline(always)]
fn dead_from(stored: &StoredRow, now: Second) -> Option<Second> {
    let row = &stored.row;
    let is_live = row.marker.is_some_and(|marker| marker.is_live(now))
        || row.cells.iter().any(|cell| cell.stamp.is_live(now));
    (!is_live).then(|| row.dead_from())
}
