//! The postings of secondary indexes: a term, followed by the key of a row or partition that had it.
//!
//! # Invariants
//!
//! 1. Each memtable and SSTable has the postings of its own live cells, so a write reads nothing.
//! 2. Postings are never deleted. A stale one names a row that the query then finds not to match.
//! 3. No term is a prefix of another, and terms sort as their values do.

use std::ops::{Bound, Range};

use bumpalo::Bump;

use super::cell::Cell;
use super::column::assemble;
use super::key::{END, Partition, STATIC, clustering_values, concat};
use super::row::Row;
use super::row_codec::StoredRow;
use crate::base::Second;
use crate::schema::{Column, ColumnKind, Index, IndexId, IndexTarget, Table};
use crate::types::{self, CqlType, KeyBuf};

/// Longer terms are cut. Those that then collide are told apart by the check of each row.
const TERM_BYTES_MAX: usize = 256;

/// What is sought in an index, as wire values that are already folded as the index folds.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
    /// `key` is the map key for an index on entries.
    Value { key: Option<&'a [u8]>, value: &'a [u8] },
    /// Only for an index that serves ranges.
    Range(Bound<&'a [u8]>, Bound<&'a [u8]>),
}

/// The postings that hold what is sought.
pub struct Wanted {
    pub index: IndexId,
    pub names_partitions: bool,
    pub terms: Terms,
}

pub enum Terms {
    One(KeyBuf),
    /// Bounds on whole postings.
    Between(Range<KeyBuf>),
}

impl Wanted {
    /// `None` if the column is gone.
    pub fn of(table: &Table, index: &Index, sought: Sought) -> Option<Self> {
        let (_, column) = indexed_column(table, index)?;
        let term = |key, value| term(&column.ty, index.target, key, value);
        // A term that may have been cut also stands for values on the other side of the bound.
        let edge = |bound, is_upper: bool| match bound {
            Bound::Unbounded => KeyBuf::from(if is_upper { END } else { &[] }),
            Bound::Included(value) | Bound::Excluded(value) => {
                let term = term(None, value);
                let is_included = matches!(bound, Bound::Included(_)) || term.len() == TERM_BYTES_MAX;
                if is_included == is_upper { concat(&term, END) } else { term }
            }
        };
        let terms = match sought {
            Sought::Value { key, value } => Terms::One(term(key, value)),
            Sought::Range(lower, upper) => Terms::Between(edge(lower, false)..edge(upper, true)),
        };
        Some(Self { index: index.id, names_partitions: is_per_partition(column), terms })
    }
}

/// Whether the index has the keys of partitions, and not those of rows.
pub fn names_partitions(table: &Table, index: &Index) -> bool {
    indexed_column(table, index).is_some_and(|(_, column)| is_per_partition(column))
}

/// Reads the value of a posting in an index that serves ranges.
pub fn term_length(value: Option<&[u8]>) -> Option<usize> {
    value?.first().map(|length| usize::from(*length) + 1)
}

/// Gives `emit` each posting of one version of a row, followed by its value, and the length of the posting. Only an
/// index that serves ranges has values: a byte that tells where the term ends.
pub fn postings_of(
    table: &Table,
    index: &Index,
    key: &[u8],
    stored: &StoredRow,
    mut emit: impl FnMut(&[u8], usize),
) {
    let arena = Bump::new();
    let Some((column, key, value)) = indexed(table, index, key, stored, &arena) else { return };
    let mut post = |map_key, value| {
        let mut entry = term(&column.ty, index.target, map_key, &index.folding().apply(value));
        let term_length = entry.len();
        entry.extend_from_slice_copy(key);
        entry.extend(index.serves_ranges().then_some((term_length - 1) as u8));
        emit(&entry, term_length + key.len());
    };
    let mut elements = types::elements(value).flatten();
    match (index.target, &column.ty) {
        (IndexTarget::Whole, _) => post(None, value),
        (target, CqlType::Map { .. }) => {
            while let Some((key, value)) = elements.next().zip(elements.next()) {
                post(Some(key), if target == IndexTarget::Keys { key } else { value });
            }
        }
        _ => elements.for_each(|element| post(None, element)),
    }
}

/// Whether a version of a row adds nothing to an index that has an `earlier` one.
pub fn is_posted_by(index: &Index, row: &Row, earlier: &Row) -> bool {
    let may_show = |cell: &&Cell| cell.stamp.is_live(Second(0));
    let is_known = |cell: &Cell| {
        let found = earlier.cells.binary_search_by_key(&cell.address(), Cell::address).ok();
        found.map(|at| &earlier.cells[at]).filter(may_show).is_some_and(|old| old.value == cell.value)
    };
    // Any version that may show has the postings of the key's columns.
    earlier.dead_from() != Second(0)
        && row.cells.iter().filter(|cell| cell.column == index.column).filter(may_show).all(is_known)
}

/// Gives `emit` the key and the vector that one version of a row adds to a vector index, if any. A vector from
/// before the index was made may be one that it cannot take.
pub fn vector_of(
    table: &Table,
    index: &Index,
    key: &[u8],
    stored: &StoredRow,
    emit: impl FnOnce(&[u8], &[u8]),
) {
    let arena = Bump::new();
    if let Some((_, key, vector)) = indexed(table, index, key, stored, &arena)
        && index.vector_options().is_some_and(|options| options.similarity.check(vector).is_ok())
    {
        emit(key, vector);
    }
}

/// The indexed column, the key that the index names the row by, and the row's value.
fn indexed<'t, 'a>(
    table: &'t Table,
    index: &Index,
    key: &'a [u8],
    stored: &StoredRow<'a>,
    arena: &'a Bump,
) -> Option<(&'t Column, &'a [u8], &'a [u8])> {
    let (position, column) = indexed_column(table, index)?;
    let value = indexed_value(table, (position, column), key, stored, arena)?;
    Some((column, if is_per_partition(column) { Partition::of(key).encoded() } else { key }, value))
}

fn is_per_partition(column: &Column) -> bool {
    matches!(column.kind, ColumnKind::PartitionKey | ColumnKind::Static)
}

fn indexed_column<'t>(table: &'t Table, index: &Index) -> Option<(usize, &'t Column)> {
    table.columns.iter().enumerate().find(|(_, column)| column.id == index.column)
}

fn indexed_value<'a>(
    table: &Table,
    (position, column): (usize, &Column),
    key: &'a [u8],
    stored: &StoredRow<'a>,
    arena: &'a Bump,
) -> Option<&'a [u8]> {
    let (partition, clustering) = Partition::split(key)?;
    let partition_columns = table.partition_key().len();
    match column.kind {
        _ if column.is_primary_key() && stored.row.dead_from() == Second(0) => None,
        ColumnKind::PartitionKey => partition.values(partition_columns).get(position).copied(),
        ColumnKind::Clustering { .. } if clustering == STATIC => None,
        ColumnKind::Clustering { .. } => {
            let values = clustering_values(table.clustering(), clustering, stored.spelling, arena);
            values.get(position - partition_columns).copied()
        }
        ColumnKind::Static | ColumnKind::Regular => {
            let may_show = |cell: &&Cell| cell.column == column.id && cell.stamp.is_live(Second(0));
            let cells: smallvec::SmallVec<_, 2> = stored.row.cells.iter().filter(may_show).copied().collect();
            assemble(&column.ty, &cells, arena)
        }
    }
}

fn term(ty: &CqlType, target: IndexTarget, map_key: Option<&[u8]>, value: &[u8]) -> KeyBuf {
    let mut term = KeyBuf::new();
    if target == IndexTarget::Entries {
        IndexTarget::Keys.term_type(ty).encode_ordered(map_key.unwrap_or_default(), &mut term);
    }
    target.term_type(ty).encode_ordered(value, &mut term);
    term.truncate(TERM_BYTES_MAX);
    term
}
