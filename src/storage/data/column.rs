//! How a non-frozen collection or user type is spread over cells, and put together again.
//!
//! | Type | Path | Value |
//! | --- | --- | --- |
//! | list | arrival order, 12 bytes | the element |
//! | set | the element, ordered | empty |
//! | map | the key, ordered | the value |
//! | user type | the field's position, 2 bytes | the field |
//!
//! Where the ordered form of a key cannot be decoded, the value ends with the key as sent and its length.

use bumpalo::Bump;

use super::cell::{Cell, Stamp};
use crate::base::Timestamp;
use crate::schema::{Column, ColumnId};
use crate::types::{self, CqlType, KeyBuf};

impl<'a> Cell<'a> {
    /// An element of a set (`value` is empty) or an entry of a map; or its tombstone, by the stamp.
    pub fn keyed(column: &Column, key: &[u8], value: &'a [u8], stamp: Stamp, arena: &'a Bump) -> Self {
        let (key_type, _) =
            types::collection::keyed(&column.ty).expect("only sets and maps have keyed cells");
        let mut path = KeyBuf::new();
        key_type.encode_ordered(key, &mut path);
        let value = if key_type.is_decodable() {
            value
        } else {
            arena.alloc_slice_copy(&[value, key, &(key.len() as u32).to_be_bytes()].concat())
        };
        Self { column: column.id, path: arena.alloc_slice_copy(&path), stamp, value }
    }

    /// A new list element. Elements sort by `arrival`, then by `position`: an append takes a timestamp that the
    /// clock issued for it, and a prepend takes the negative of one.
    pub fn listed(
        column: &Column,
        (arrival, position): (Timestamp, u32),
        value: &'a [u8],
        stamp: Stamp,
        arena: &'a Bump,
    ) -> Self {
        let path = arena.alloc([0; 12]);
        path[..8].copy_from_slice(&(arrival.0 as u64 ^ (1 << 63)).to_be_bytes());
        path[8..].copy_from_slice(&position.to_be_bytes());
        Self { column: column.id, path, stamp, value }
    }

    /// A field of a user type; or its tombstone, by the stamp.
    pub fn field(column: &Column, position: usize, value: &'a [u8], stamp: Stamp, arena: &'a Bump) -> Self {
        Self { column: column.id, path: arena.alloc((position as u16).to_be_bytes()), stamp, value }
    }

    /// The position of a user type's field.
    pub fn field_position(&self) -> usize {
        self.path.first_chunk().map_or(0, |position| u16::from_be_bytes(*position).into())
    }

    /// The key and value of a live cell of a set or map whose keys have `key_type`.
    pub fn entry(&self, key_type: &CqlType, arena: &'a Bump) -> (&'a [u8], &'a [u8]) {
        if key_type.is_decodable() {
            return (key_type.decode_ordered(&mut &*self.path, 0, arena), self.value);
        }
        // Only a cell that was written for another type does not end with a key and its length.
        let (rest, length) = self.value.split_last_chunk().unwrap_or((&[], &[0; 4]));
        let (value, key) = rest.split_at(rest.len().saturating_sub(u32::from_be_bytes(*length) as usize));
        (key, value)
    }
}

/// Appends the cells that hold the whole `value` of a column. The caller clears an older collection first, and
/// gives the `arrival` that a list needs.
pub fn spread<'a>(
    column: &Column,
    value: &'a [u8],
    (stamp, arrival): (Stamp, impl FnOnce() -> Timestamp),
    arena: &'a Bump,
    cells: &mut impl Extend<Cell<'a>>,
) {
    let mut elements = types::elements(value).flatten();
    match &column.ty {
        CqlType::List { frozen: false, .. } => {
            let arrival = arrival();
            cells.extend(
                elements
                    .zip(0..)
                    .map(|(element, at)| Cell::listed(column, (arrival, at), element, stamp, arena)),
            );
        }
        CqlType::Set { frozen: false, .. } => {
            cells.extend(elements.map(|element| Cell::keyed(column, element, &[], stamp, arena)));
        }
        CqlType::Map { frozen: false, .. } => cells.extend(std::iter::from_fn(|| {
            Some(Cell::keyed(column, elements.next()?, elements.next()?, stamp, arena))
        })),
        CqlType::User { frozen: false, .. } => {
            let fields = types::fields(value).enumerate();
            cells
                .extend(fields.filter_map(|(at, field)| Some(Cell::field(column, at, field?, stamp, arena))));
        }
        _ => cells.extend([Cell::whole(column.id, stamp, value)]),
    }
}

/// One column's share of a row's sorted cells.
#[inline]
pub fn cells_of<'c, 'a>(cells: &'c [Cell<'a>], column: ColumnId) -> &'c [Cell<'a>] {
    // In a row with one cell for each column, the ids give the place.
    let guess = cells.first().map_or(0, |first| column.0.wrapping_sub(first.column.0) as usize);
    match cells.get(guess) {
        Some(cell) if cell.column == column && cell.is_whole_value() => std::slice::from_ref(cell),
        _ => search_cells(cells, column),
    }
}

#[inline(never)]
fn search_cells<'c, 'a>(cells: &'c [Cell<'a>], column: ColumnId) -> &'c [Cell<'a>] {
    let rest = &cells[cells.partition_point(|cell| cell.column < column)..];
    &rest[..rest.partition_point(|cell| cell.column == column)]
}

/// The wire value of a column from its live cells, or `None` if there are none.
#[inline]
pub fn assemble<'a>(ty: &CqlType, cells: &[Cell<'a>], arena: &'a Bump) -> Option<&'a [u8]> {
    let first = cells.first()?;
    Some(if first.path.is_empty() { first.value } else { assemble_parts(ty, cells, arena) })
}

fn assemble_parts<'a>(ty: &CqlType, cells: &[Cell<'a>], arena: &'a Bump) -> &'a [u8] {
    let count = Some(cells.len());
    match ty {
        CqlType::Set { element, .. } => {
            let items = arena.alloc_slice_fill_iter(cells.iter().map(|cell| cell.entry(element, arena).0));
            types::pack(count, items.iter().copied().map(Some), arena)
        }
        CqlType::Map { key, .. } => {
            let entries = arena.alloc_slice_fill_iter(cells.iter().map(|cell| cell.entry(key, arena)));
            types::pack(count, entries.iter().flat_map(|&(key, value)| [Some(key), Some(value)]), arena)
        }
        CqlType::User { definition, .. } => {
            let mut cells = cells.iter().peekable();
            let field = |at| cells.next_if(|cell| cell.field_position() == at).map(|cell| cell.value);
            types::pack(None, (0..definition.fields.len()).map(field), arena)
        }
        _ => types::pack(count, cells.iter().map(|cell| Some(cell.value)), arena),
    }
}
