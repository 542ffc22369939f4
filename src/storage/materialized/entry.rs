//! The entry that a row of the base has in a view, and the way back from an entry to the row.

use bumpalo::Bump;

use crate::base::{Result, Second, Timestamp};
use crate::require;
use crate::schema::{ColumnId, Table, ViewDefinition};
use crate::storage::data::cell::{Cell, Deletion, Life, Stamp};
use crate::storage::data::column::cells_of;
use crate::storage::data::key::{self, Clustering, KEY_BYTES_MAX, KeyValues, Partition, PartitionKey};
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::{StoredRow, encode_row, is_row};
use crate::storage::mutation::Mutation;
use crate::storage::read::LiveRow;
use crate::storage::table::store::TableStore;
use crate::storage::table::view::View;
use crate::types::KeyBuf;

/// The one cell of an entry. In the base this is a key column's id, so no copied cell has it.
const ENTRY: ColumnId = ColumnId(0);

// The first byte of an entry's value. An encoded row follows, with the view's clustering as it was sent.
const COPY: u8 = 0;
/// The row has no cells here, and a read takes them from the base.
const POINTER: u8 = 1;

/// A larger row is not copied, which bounds what one small write to it can cost.
const COPY_BYTES_MAX: usize = if cfg!(test) { 1 << 10 } else { 8 << 10 };
/// About what the encoding adds, in bytes.
const CELL_OVERHEAD: usize = 4;
const ROW_OVERHEAD: usize = 32;

/// A merged row of the base.
pub struct BaseRow<'a> {
    pub base: &'a View,
    /// A value for each column of the primary key.
    values: KeyValues<'a>,
    row: &'a Row<'a>,
    now: Second,
}

pub struct Entry<'a> {
    /// In the view.
    pub key: KeyBuf,
    spelling: KeyBuf,
    /// That of the cell in the view's key, or else of whatever keeps the base row alive the longest.
    pub life: Life,
    source: &'a BaseRow<'a>,
    definition: &'a ViewDefinition,
}

impl<'a> BaseRow<'a> {
    pub fn new(
        base: &'a View,
        key: &'a [u8],
        stored: &'a StoredRow<'a>,
        now: Second,
        arena: &'a Bump,
    ) -> Self {
        let values = key_values(&base.table, key, stored.spelling, arena);
        Self { base, values, row: &stored.row, now }
    }

    /// `None` if the row does not belong in the view. Fails if its key there would be too long.
    pub fn entry(&'a self, view: &'a Table) -> Result<Option<Entry<'a>>> {
        let base_key = self.base.table.primary_key();
        let Some(definition) = view.view.as_ref().filter(|view| view.keeps(base_key, &self.values)) else {
            return Ok(None);
        };
        let (mut values, mut stamp) = (KeyValues::new(), None);
        for column in view.primary_key() {
            if let Some(at) = base_key.iter().position(|own| own.id == column.id) {
                values.push(self.values[at]);
            } else if let Some(cell) = cells_of(&self.row.cells, column.id).first() {
                values.push(cell.value);
                stamp = Some(cell.stamp);
            } else {
                return Ok(None);
            }
        }
        let Some(stamp) = stamp.or_else(|| self.longest_lived()).filter(|stamp| stamp.is_live(self.now))
        else {
            return Ok(None);
        };
        let (partition, clustering) = values.split_at(view.partition_key().len());
        let length: usize = clustering.iter().map(|value| value.len()).sum();
        require!(length <= KEY_BYTES_MAX, "Key length of {length} is longer than maximum of {KEY_BYTES_MAX}");
        let (key, spelling) =
            (row_key(view, partition, clustering)?, key::spelling(view.clustering(), clustering));
        Ok(Some(Entry { key, spelling, life: stamp.life, source: self, definition }))
    }

    /// The same for a row that is already stored. One whose key is too long has no entry.
    pub fn stored_entry(&'a self, view: &'a Table) -> Option<Entry<'a>> {
        self.entry(view).ok().flatten()
    }

    fn longest_lived(&self) -> Option<Stamp> {
        let is_absent = |cell: &Cell| {
            self.base.dropped.iter().any(|dropped| dropped.is_absent && dropped.column == cell.column)
        };
        let cells = self.row.cells.iter().filter(|cell| !is_absent(cell)).map(|cell| cell.stamp);
        cells.chain(self.row.marker).max_by_key(|stamp| stamp.dead_from())
    }
}

impl<'a> Entry<'a> {
    /// The live cells that the view shows. That of its key column is among them, unseen.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> {
        let (definition, now) = (self.definition, self.source.now);
        self.source
            .row
            .cells
            .iter()
            .copied()
            .filter(move |cell| cell.stamp.is_live(now) && definition.selects(cell.column))
    }

    pub fn spelling(&self) -> &[u8] {
        &self.spelling
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (&self.key, &self.spelling, self.life) == (&other.key, &other.spelling, other.life)
            && self.cells().eq(other.cells())
    }

    /// A copy, if that is allowed and the row is small; or else a pointer.
    pub fn value(&self, may_copy: bool) -> Vec<u8> {
        let bytes: usize = self.cells().map(|cell| cell.path.len() + cell.value.len() + CELL_OVERHEAD).sum();
        let copies = may_copy && bytes <= COPY_BYTES_MAX;
        let mut row = Row::default();
        row.cells.extend(self.cells().take_while(|_| copies));
        let mut value = Vec::with_capacity(ROW_OVERHEAD + if copies { bytes } else { 0 });
        value.push(if copies { COPY } else { POINTER });
        encode_row(&row, &self.spelling, &mut value);
        value
    }

    pub fn put<'s>(
        &self,
        value: &[u8],
        timestamp: Timestamp,
        store: &'s TableStore,
        mutation: &mut Mutation<'s>,
    ) -> Result<()> {
        let mut row = Row::default();
        row.cells.push(Cell::whole(ENTRY, Stamp { timestamp, life: self.life }, value));
        mutation.put_cells(store, [&self.key, &[]], &self.spelling, &mut row)
    }
}

pub fn delete_entry<'s>(
    (key, spelling): (&[u8], &[u8]),
    deletion: Deletion,
    store: &'s TableStore,
    mutation: &mut Mutation<'s>,
) -> Result<()> {
    mutation.put_cells(store, [key, &[]], spelling, &mut Row { deletion: Some(deletion), ..Row::default() })
}

/// The row inside an entry's cell, and whether that is a copy. `None` if these cells are no entry.
#[inline]
pub fn unwrap_entry<'a>(cells: &[Cell<'a>]) -> Option<(StoredRow<'a>, bool)> {
    let (kind, encoded) = cells.first().filter(|cell| cell.column == ENTRY)?.value.split_first()?;
    let mut stored = StoredRow::default();
    stored.absorb(Some(encoded).filter(|encoded| is_row(encoded))?);
    Some((stored, *kind == COPY))
}

/// The key in the base of the row that an entry stands for. `spelling` is that inside the entry.
pub fn base_key(
    view: &Table,
    base: &Table,
    entry: &LiveRow,
    spelling: &[u8],
    arena: &Bump,
) -> Result<KeyBuf> {
    let (key, columns) = (entry.key(), view.primary_key());
    let own = key_values(view, &key, spelling, arena);
    let place = |id| columns.iter().position(|column| column.id == id);
    let values: KeyValues =
        base.primary_key().iter().filter_map(|column| Some(own[place(column.id)?])).collect();
    let (partition, clustering) = values.split_at(base.partition_key().len());
    row_key(base, partition, clustering)
}

fn row_key(table: &Table, partition: &[&[u8]], clustering: &[&[u8]]) -> Result<KeyBuf> {
    Ok(PartitionKey::new(partition)?.borrow().join(Clustering::new(table.clustering(), clustering).encoded()))
}

fn key_values<'a>(table: &Table, key: &'a [u8], spelling: &'a [u8], arena: &'a Bump) -> KeyValues<'a> {
    let partition = Partition::of(key);
    let mut values = partition.values(table.partition_key().len());
    let clustering = &key[partition.encoded().len()..];
    values.extend(key::clustering_values(table.clustering(), clustering, spelling, arena));
    values
}
