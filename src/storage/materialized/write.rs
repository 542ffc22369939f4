//! Adds to a mutation what it does to the views of its tables.
//!
//! Each row that it touches is read and merged with it, which gives the row's entries before and after.

use std::sync::Arc;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::entry::{BaseRow, delete_entry};
use super::read::each_row;
use crate::base::{Error, Io, Result};
use crate::invalid;
use crate::storage::catalog::view_notes::Note;
use crate::storage::data::cell::{Cell, Deletion};
use crate::storage::data::fragment::Fragment;
use crate::storage::data::key::{Partition, STATIC, Slice, ring_position};
use crate::storage::data::operation::Operation;
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::data::tree::Tree;
use crate::storage::log::LogTicket;
use crate::storage::mutation::Mutation;
use crate::storage::read::{ReadContext, Scope, WholeRow};
use crate::storage::shared::Shared;
use crate::storage::table::store::TableStore;
use crate::types::KeyBuf;

/// The shares of `memory_limit` for one mutation's entries, and for the keys of the rows in its deleted ranges.
/// Past the first, entries are pointers. Past either, a range leaves its partition in doubt.
const ENTRY_SHARE: usize = 256;
const RANGE_SHARE: usize = 1024;
const ENTRY_BYTES_MAX: usize = 4 << 20;
/// Tests make ten rows a wide range.
const RANGE_BYTES_MAX: usize = if cfg!(test) { 1 << 10 } else { 1 << 20 };
/// A network thread gives up after this many rows.
const INLINE_ROWS_MAX: usize = 256;

type Placed<'a> = (Operation<'a>, &'a TableStore);

/// Logs and applies a mutation together with its entries. Returns `None`, having done nothing, if the catalog's
/// epoch has moved on.
pub fn append_with_views(
    shared: &Shared,
    mutation: &Mutation,
    epoch: u64,
    io: Io,
) -> Result<Option<LogTicket>> {
    let resources = &*shared.catalog.resources;
    let mut operations: SmallVec<Placed, 4> = mutation.operations().collect();
    operations
        .sort_by_key(|(each, _)| (each.storage_id, Partition::of(each.key()), each.is_range, each.key()));
    let tables: SmallVec<_, 2> = (operations.chunk_by(|left, right| left.0.storage_id == right.0.storage_id))
        .map(|operations| (operations, operations[0].1.links.views()))
        .collect();
    for view in tables.iter().flat_map(|(_, views)| views.iter()) {
        shared.pause_for_backlog(view, mutation.record().len(), io)?;
    }

    let based = tables.iter().filter(|(_, views)| !views.is_empty()).flat_map(|(operations, _)| *operations);
    let partitions = based.map(|(operation, _)| Partition::of(operation.key()));
    let _locks = shared.base_locks.lock(partitions, io, resources.settings.write_request_timeout)?;
    let (now, memory) = (resources.clock.now(), resources.settings.memory_limit);
    let mut deriver = Deriver {
        whole: Mutation::default(),
        stamp: Deletion { timestamp: resources.clock.issue(now), second: now.second() },
        context: ReadContext::new(&resources.settings, now.second(), io),
        entry_bytes_left: (memory / ENTRY_SHARE).min(ENTRY_BYTES_MAX),
        range_bytes_left: (memory / RANGE_SHARE).min(RANGE_BYTES_MAX),
        rows: 0,
        arena: Bump::new(),
    };
    let mut doubted = Vec::new();
    for (operations, views) in &tables {
        let is_same_partition =
            |left: &Placed, right: &Placed| Partition::of(left.0.key()) == Partition::of(right.0.key());
        for operations in operations.chunk_by(is_same_partition) {
            if !deriver.partition(operations, views)? {
                doubted.extend(views.iter().map(|view| (&**view, ring_position(operations[0].0.key()))));
            }
        }
    }
    let mut whole = deriver.whole;
    for &(view, position) in &doubted {
        if let Some(upkeep) = view.links.upkeep.get() {
            let (position, timestamp) = upkeep.doubt(Some(position), &resources.clock);
            Note::Doubt(position, timestamp).put(view, &mut whole)?;
            shared.views_wanted.raise();
        }
    }
    if whole.is_empty() {
        // All of it has lost to earlier writes, for which the reply must still wait.
        return Ok(Some(shared.log.latest()));
    }
    shared.append(&whole, epoch, io)
}

struct Deriver<'a> {
    /// The operations so far, and their entries.
    whole: Mutation<'a>,
    /// When the entries are written or deleted.
    stamp: Deletion,
    context: ReadContext,
    entry_bytes_left: usize,
    range_bytes_left: usize,
    rows: usize,
    arena: Bump,
}

impl<'a> Deriver<'a> {
    /// Takes one partition's operations: rows in key order, and then ranges. Returns false if that leaves stale
    /// entries.
    fn partition(&mut self, operations: &[Placed<'a>], views: &'a [Arc<TableStore>]) -> Result<bool> {
        let (base, partition) = (operations[0].1, Partition::of(operations[0].0.key()));
        let is_static =
            |(each, _): &Placed| !each.is_range && each.key()[partition.encoded().len()..] == *STATIC;
        let rows_end =
            if views.is_empty() { 0 } else { operations.partition_point(|(each, _)| !each.is_range) };
        let rows_start = operations[..rows_end].partition_point(is_static);
        for (operation, _) in operations[..rows_start].iter().chain(&operations[rows_end..]) {
            self.whole.put_operation(base, *operation)?;
        }
        if views.is_empty() {
            return Ok(true);
        }

        let (rows, mut ranges) = (&operations[rows_start..rows_end], Tree::default());
        let mut covered = Some(Vec::new());
        for (range, _) in &operations[rows_end..] {
            let range = Fragment::decode(range.key(), range.value());
            range.lay_over(&mut ranges);
            covered = covered.map(|keys| self.rows_in(base, range, keys)).transpose()?.flatten();
        }
        for versions in rows.chunk_by(|left, right| left.0.key() == right.0.key()) {
            self.row(base, views, versions[0].0.key(), versions, &ranges)?;
        }
        let Some(mut covered) = covered else { return Ok(false) };
        covered.sort_unstable();
        covered.dedup();
        for key in covered.iter().filter(|key| rows.binary_search_by(|(row, _)| row.key().cmp(key)).is_err())
        {
            if self.entry_bytes_left == 0 {
                return Ok(false);
            }
            self.row(base, views, key, &[], &ranges)?;
        }
        Ok(true)
    }

    /// Adds the keys of the live rows in a range, unless they are too many.
    fn rows_in(
        &mut self,
        base: &TableStore,
        range: Fragment,
        mut keys: Vec<KeyBuf>,
    ) -> Result<Option<Vec<KeyBuf>>> {
        let (partition, all) = (Partition::of(range.end), Slice::all());
        let [start, end] =
            [range.start, range.end].map(|bound| KeyBuf::from(&bound[partition.encoded().len()..]));
        let rows = (
            Scope::Partition(partition),
            Slice { start: start.max(all.start), end: end.min(all.end) },
            &[][..],
        );
        let (io, bytes_left, mut fits) = (self.context.io, &mut self.range_bytes_left, true);
        each_row(base, rows, &mut self.context, |row| {
            if keys.len() >= INLINE_ROWS_MAX {
                io.must_wait()?;
            }
            let key = row.key();
            *bytes_left = bytes_left.saturating_sub(size_of::<KeyBuf>() + key.len());
            fits = *bytes_left > 0;
            keys.push(key);
            Ok(fits)
        })?;
        Ok(fits.then_some(keys))
    }

    /// Takes the written `versions` of a row, and brings its entries in line with them and the deleted `ranges`.
    fn row(
        &mut self,
        store: &'a TableStore,
        views: &'a [Arc<TableStore>],
        key: &[u8],
        versions: &[Placed],
        ranges: &Tree,
    ) -> Result<()> {
        let (now, io, base) = (self.stamp.second, self.context.io, store.view());
        self.rows += 1;
        if self.rows > INLINE_ROWS_MAX {
            io.must_wait()?;
        }
        let whole = WholeRow::read(&base, key, now, io)?;
        let before = whole.stored();
        let mut after = StoredRow { row: before.row.clone(), ..before };
        versions.iter().for_each(|(version, _)| after.absorb(version.value()));
        let deleted = Fragment::covering(ranges, key).map(|range| range.cover.deletion);
        after.merge(whole.wider.max(deleted), &base.dropped);
        // With the spelling that the row already has, or a later merge could turn `1.0` into `1.00` with no write.
        self.whole.put_cells(store, [key, &[]], after.spelling, &mut gains(&before.row, &after.row))?;

        self.arena.reset();
        let [before, after] = [&before, &after].map(|row| BaseRow::new(&base, key, row, now, &self.arena));
        for store in views {
            let view = store.view();
            let (old, new) = match (before.entry(&view.table), after.entry(&view.table)) {
                (Ok(_), Err(Error::Invalid(cause))) => {
                    return Err(invalid!("{cause} in materialized view {}", view.table.name));
                }
                (old, new) => (old.ok().flatten(), new.ok().flatten()),
            };
            let length = self.whole.record().len();
            if let Some(old) = old.as_ref().filter(|old| new.as_ref().is_none_or(|new| new.key != old.key)) {
                delete_entry((&old.key, old.spelling()), self.stamp, store, &mut self.whole)?;
            }
            if let Some(new) = new.filter(|new| old.as_ref().is_none_or(|old| !old.is_same(new))) {
                new.put(&new.value(self.entry_bytes_left > 0), self.stamp.timestamp, store, &mut self.whole)?;
            }
            self.entry_bytes_left = self.entry_bytes_left.saturating_sub(self.whole.record().len() - length);
        }
        Ok(())
    }
}

/// The parts of a write that have won. Only these are stored: a loser would show, with no entry, if a compaction
/// that is under way purged the tombstone over it.
fn gains<'a>(before: &Row, after: &Row<'a>) -> Row<'a> {
    let is_new = |cell: &Cell| {
        let place = before.cells.binary_search_by_key(&cell.address(), Cell::address);
        place.ok().is_none_or(|at| before.cells[at] != *cell)
    };
    Row {
        marker: after.marker.filter(|marker| before.marker != Some(*marker)),
        deletion: after.deletion.filter(|deletion| before.deletion != Some(*deletion)),
        cells: after.cells.iter().copied().filter(is_new).collect(),
    }
}
