//! Reads a view: each entry gives the row that it holds, or the one that the base has for it.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::entry::{BaseRow, base_key, unwrap_entry};
use crate::base::{Error, Io, Result, Second};
use crate::schema::Table;
use crate::storage::data::key::{Partition, Slice};
use crate::storage::read::{Flow, LiveRow, Read, ReadContext, RowSink, Scope, Statics, WholeRow};
use crate::storage::table::doubts::Doubts;
use crate::storage::table::store::{TableStore, Upkeep};

/// A network thread gives up after this many rows from the base.
const INLINE_LOOKUPS_MAX: usize = 512;

impl TableStore {
    /// As [`Self::read`], but a materialized view gives its rows instead of its entries.
    #[inline]
    pub fn select(&self, read: &Read, context: &mut ReadContext, sink: &mut dyn RowSink) -> Result<()> {
        let Some(upkeep) = self.links.upkeep.get() else { return self.read(read, context, sink) };
        // Before the entries, so that a sweep that ends meanwhile has mended them.
        let doubts = upkeep.doubts();
        let (view, now, io) = (self.view(), context.now, context.io);
        let mut sink = Unwrapper {
            view: &view.table,
            upkeep,
            doubts: &doubts,
            now,
            io,
            lookups: 0,
            arena: Bump::new(),
            sink,
        };
        self.read(read, context, &mut sink)?;
        // An import that began meanwhile may have added rows to the base.
        if self.is_complete() { Ok(()) } else { Err(still_building(&view.table)) }
    }
}

pub fn still_building(view: &Table) -> Error {
    Error::ReadFailure(format!(
        "The materialized view {}.{} is still being built. It is listed in system.built_views once it can be read",
        view.keyspace, view.name
    ))
}

struct Unwrapper<'a> {
    view: &'a Table,
    upkeep: &'a Upkeep,
    doubts: &'a Doubts,
    now: Second,
    io: Io,
    lookups: usize,
    arena: Bump,
    sink: &'a mut dyn RowSink,
}

impl Unwrapper<'_> {
    /// Gives the sink the base's row, unless that no longer has this entry.
    fn look_up(&mut self, base: &TableStore, key: &[u8], statics: &LiveRow, row: &LiveRow) -> Result<Flow> {
        self.lookups += 1;
        if self.lookups > INLINE_LOOKUPS_MAX {
            self.io.must_wait()?;
        }
        let base = base.view();
        let whole = WholeRow::read(&base, key, self.now, self.io)?;
        let stored = whole.stored();
        let source = BaseRow::new(&base, key, &stored, self.now, &self.arena);
        let Some(entry) = source.stored_entry(self.view).filter(|entry| entry.key == row.key()) else {
            return Ok(Flow::Continue);
        };
        let cells: SmallVec<_, 8> = entry.cells().collect();
        self.sink
            .row(statics, &LiveRow { cells: &cells, has_marker: true, spelling: entry.spelling(), ..*row })
    }
}

impl RowSink for Unwrapper<'_> {
    fn begin_partition(&mut self, partition: Partition, statics: &LiveRow) -> Result<Flow> {
        self.sink.begin_partition(partition, statics)
    }

    fn row(&mut self, statics: &LiveRow, row: &LiveRow) -> Result<Flow> {
        let Some((mut stored, is_copy)) = unwrap_entry(row.cells) else {
            let Table { keyspace, name, .. } = self.view;
            return Err(Error::ReadFailure(format!(
                "The materialized view {keyspace}.{name} has a row that cannot be read. Drop it and create it again"
            )));
        };
        if !is_copy || !self.doubts.0.is_empty() {
            // The base is gone only if the view is too.
            let Some(base) = self.upkeep.base.upgrade() else { return Ok(Flow::Stop) };
            self.arena.reset();
            let key = base_key(self.view, &base.view().table, row, stored.spelling, &self.arena)?;
            if !is_copy || self.doubts.cover(&key) {
                return self.look_up(&base, &key, statics, row);
            }
        }
        stored.row.cells.retain(|cell| cell.stamp.is_live(self.now));
        let (cells, spelling) = (&stored.row.cells[..], stored.spelling);
        self.sink.row(statics, &LiveRow { cells, has_marker: true, spelling, ..*row })
    }

    fn end_partition(&mut self, statics: &LiveRow) -> Result<Flow> {
        self.sink.end_partition(statics)
    }
}

/// Visits the live rows or entries of a slice in each partition of a scope, from after a key on, until `visit`
/// returns false. The node's own reads know no tombstone threshold.
pub fn each_row(
    store: &TableStore,
    (scope, slice, after): (Scope, Slice, &[u8]),
    context: &mut ReadContext,
    visit: impl FnMut(&LiveRow) -> Result<bool>,
) -> Result<()> {
    (context.skipping, context.tombstones_max) = (true, u64::MAX);
    let read = Read {
        scope,
        slices: &[slice],
        reversed: false,
        resume_after: Some(after).filter(|after| !after.is_empty()),
        statics: Statics::Only(&[]),
        regulars: None,
        lookup: None,
    };
    store.read(&read, context, &mut EachRow(visit))
}

struct EachRow<F>(F);

impl<F: FnMut(&LiveRow) -> Result<bool>> RowSink for EachRow<F> {
    fn begin_partition(&mut self, _: Partition, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }

    fn row(&mut self, _: &LiveRow, row: &LiveRow) -> Result<Flow> {
        Ok(if self.0(row)? { Flow::Continue } else { Flow::Stop })
    }

    fn end_partition(&mut self, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }
}
