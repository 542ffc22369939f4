//! Reads: of one partition, of a span of the ring, or of the rows that indexes name.

mod across;
mod candidates;
mod gathering;
mod nearest;
mod neighbours;
mod partition;
mod request;
mod sink;
mod tally;
mod term;
mod whole_row;

use std::sync::atomic::Ordering::Relaxed;

pub use request::{Lookup, Nearest, Predicate, Read, ReadContext, ReadStats, Scope, Statics};
pub use sink::{Flow, LiveRow, RowSink};
pub use whole_row::WholeRow;

use super::merge::{Merge, Policy};
use super::sstable::Access;
use crate::base::{Error, Result};
use crate::storage::data::key::{AFTER, Partition, Span, concat, concat_into};
use crate::storage::data::order::Window;
use crate::storage::data::row::Grace;
use crate::storage::table::store::TableStore;
use crate::types::KeyBuf;
use candidates::Candidates;
use nearest::Unvisited;
use partition::{Reader, Rows};
use tally::Tally;

/// What a seek in a file costs, in probes of a filter.
const PROBES_PER_SEEK: u64 = 4;

impl TableStore {
    /// Gives `sink` the live rows that `read` names, merged from every source. After an error the sink may have
    /// seen some rows: discard them.
    pub fn read(&self, read: &Read, context: &mut ReadContext, sink: &mut dyn RowSink) -> Result<()> {
        let view = &**self.view();
        if view.fault().is_some() {
            view.check_readable(&remaining(read)?)?;
        }
        let policy = Policy {
            view,
            now: context.now,
            clock: context.clock,
            skipping: context.skipping,
            access: Access::Read(context.io),
        };
        // Side files leave out the dead lane, whose expired rows show again if the clock has gone back.
        let is_indexed = || view.runs.iter().all(|run| run.dead_from <= policy.now);
        let Some(lookup) = read.lookup.as_ref().filter(|_| !read.reversed && is_indexed()) else {
            return self.with_reader(policy, read, context, sink, |reader| reader.all(policy));
        };
        let found = self.look_up(policy, (read, lookup), context, sink);
        if found.is_err() && lookup.indexes().any(|index| !view.is_built(index)) {
            // A side file may be damaged, and the second try does without it.
            context.io.must_wait()?;
        }
        found
    }

    fn look_up(
        &self,
        policy: Policy,
        (read, lookup): (&Read, &Lookup),
        context: &mut ReadContext,
        sink: &mut dyn RowSink,
    ) -> Result<()> {
        let span = remaining(read)?;
        let matching = |reader: &mut Reader| match Candidates::new(
            policy.view,
            (lookup, read.scope),
            &span,
            reader.tally.context,
        )? {
            Some(mut candidates) => reader.look_up(policy, &mut candidates),
            None => reader.all(policy),
        };
        let Some(nearest) = lookup.nearest else {
            return self.with_reader(policy, read, context, sink, matching);
        };
        let search = |reader: &mut Reader| reader.nearest(policy, (lookup, nearest), span.clone());
        match self.with_reader(policy, read, context, sink, search)? {
            Some(visited) => {
                self.with_reader(policy, read, context, &mut Unvisited { sink, visited }, matching)
            }
            None => Ok(()),
        }
    }

    #[inline]
    fn with_reader<T>(
        &self,
        policy: Policy,
        read: &Read,
        context: &mut ReadContext,
        sink: &mut dyn RowSink,
        walk: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        let view = policy.view;
        let tally = Tally::new(context, Grace::new(&view.table, policy.now), &view.dropped);
        let mut reader = Reader { view, read, tally, sink, waste: 0 };
        let result = walk(&mut reader);
        if reader.waste > 0 {
            self.read_waste.fetch_add(reader.waste, Relaxed);
        }
        result
    }
}

impl<'a> Reader<'a> {
    #[inline]
    fn all(&mut self, policy: Policy) -> Result<()> {
        match self.read.scope {
            Scope::Partition(partition) => self.one(policy, partition, |rows| rows.all()).map(drop),
            Scope::Span(_) => self.scan(policy, remaining(self.read)?),
        }
    }

    #[inline]
    fn one<'v>(
        &mut self,
        policy: Policy<'v>,
        partition: Partition,
        walk: impl FnOnce(&mut Rows<'_, 'a, 'v>) -> Result<()>,
    ) -> Result<bool> {
        let mut merge = Merge::new(policy);
        merge.add_view(Some(partition));
        let goes_on = self.partition(&mut merge, partition, walk);
        self.count_files(&merge);
        goes_on
    }

    #[inline]
    fn count_files(&mut self, merge: &Merge) {
        let files = merge.files_read();
        if let Some(paths) = &mut self.tally.context.paths {
            paths.extend(files.iter().map(|(_, path)| path.to_path_buf()));
        }
        let (runs, files) = (self.view.runs.len() as u64, files.len() as u64);
        self.tally.context.stats.sstables += files;
        self.waste += runs.saturating_sub(1) + PROBES_PER_SEEK * files.min(runs).saturating_sub(1);
    }

    fn scan(&mut self, policy: Policy, Span { mut start, end }: Span) -> Result<()> {
        let mut merge = Merge::new(policy);
        merge.add_view(None);
        let may_walk_across = self.may_walk_across();
        while start < end {
            if may_walk_across
                && self.read.resume_after.is_none_or(|last| last < &start[..])
                && let Some(stop) = merge.runs_alone_until(&Window::forward(&start, &end))
            {
                let Some(next) = self.across(&mut merge, &Window::forward(&start, &stop))? else { break };
                start = next;
            } else if let Some(partition) = merge.next_partition(&Window::forward(&start, &end))?
                && self.partition(&mut merge, partition.borrow(), |rows| rows.all())?
            {
                concat_into(&mut start, partition.borrow().encoded(), &[AFTER]);
            } else {
                break;
            }
        }
        self.count_files(&merge);
        Ok(())
    }

    fn look_up(&mut self, policy: Policy, candidates: &mut Candidates) -> Result<()> {
        let (slices, resume_after) = (self.read.slices, self.read.resume_after);
        while let Some(key) = candidates.peek() {
            let owned = Partition::of(key).to_key();
            let partition = owned.borrow();
            let names_partition = key == partition.encoded();
            let goes_on = self.one(policy, partition, |rows| {
                if names_partition {
                    return rows.all();
                }
                if let Some(last) = resume_after {
                    candidates.skip_to(last, rows.context())?;
                }
                while let Some(row) = candidates.peek().and_then(|key| key.strip_prefix(partition.encoded()))
                {
                    let slice = slices.get(slices.partition_point(|slice| &slice.end[..] <= row));
                    let end = concat(row, &[AFTER]);
                    let Some(slice) = slice else { break };
                    if slice.contains(row) && !rows.between(row, &end)? {
                        break;
                    }
                    candidates.skip_to(&partition.join((&end).max(&slice.start)), rows.context())?;
                }
                Ok(())
            })?;
            if !goes_on {
                break;
            }
            candidates.skip_to(&partition.end(), self.tally.context)?;
        }
        Ok(())
    }
}

/// The whole partitions of the read's scope that an earlier page has not left behind.
fn remaining(read: &Read) -> Result<Span> {
    let mut span = match read.scope {
        Scope::Partition(partition) => Span { start: partition.join(&[]), end: partition.end() },
        Scope::Span(span) => span.clone(),
    };
    if let Some(key) = read.resume_after {
        let (partition, _) =
            Partition::split(key).ok_or_else(|| Error::Protocol("Invalid paging state".into()))?;
        span.start = span.start.max(KeyBuf::from(partition.encoded()));
    }
    Ok(span)
}
