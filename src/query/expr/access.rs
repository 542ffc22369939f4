//! Reads part of a value: an element or a slice of a collection, or the times of its cells.

use std::ops::Range;

use bumpalo::Bump;
use cql_grammar::CellMetadata;

use super::scope::Scope;
use crate::storage::{Cell, Life};
use crate::types::collection::keyed;
use crate::types::{self, CqlType};

/// The entries of a set or map. A set's element is both key and value.
fn entries<'a>(
    ty: &CqlType,
    collection: &'a [u8],
) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + use<'a> {
    let is_map = matches!(ty, CqlType::Map { .. });
    let mut items = types::elements(collection);
    std::iter::from_fn(move || {
        let key = items.next()??;
        Some((key, if is_map { items.next()? } else { Some(key) }))
    })
}

fn key_type(ty: &CqlType) -> &CqlType {
    keyed(ty).expect("only sets and maps are bound to element and slice selectors").0
}

/// The place and value of the entry that a key selects.
pub fn element<'a>(of: &CqlType, collection: &'a [u8], sought: &[u8]) -> Option<(usize, &'a [u8])> {
    let (at, (_, value)) = entries(of, collection)
        .enumerate()
        .find(|(_, (key, _))| key_type(of).compare(key, sought).is_eq())?;
    Some((at, value?))
}

/// The places of the entries from one bound to the other, both included.
pub fn range(of: &CqlType, collection: &[u8], from: Option<&[u8]>, to: Option<&[u8]>) -> Range<usize> {
    let keys = || entries(of, collection).map(|(key, _)| key);
    let start =
        keys().take_while(|key| from.is_some_and(|from| key_type(of).compare(key, from).is_lt())).count();
    let length =
        keys().skip(start).take_while(|key| to.is_none_or(|to| key_type(of).compare(key, to).is_le()));
    start..start + length.count()
}

/// The entries at these places, as a collection. An empty one is null unless it is frozen.
pub fn slice<'a>(
    of: &CqlType,
    collection: &'a [u8],
    range: Range<usize>,
    arena: &'a Bump,
) -> Option<&'a [u8]> {
    let width = if matches!(of, CqlType::Map { .. }) { 2 } else { 1 };
    let items = types::elements(collection).skip(range.start * width).take(range.len() * width);
    (!range.is_empty() || !of.is_multi_cell()).then(|| types::pack(Some(range.len()), items, arena))
}

/// `writetime`, `maxwritetime` or `ttl` of a value of type `ty`, which these `cells` hold.
pub fn metadata<'a>(
    kind: CellMetadata,
    ty: &CqlType,
    cells: &[Cell],
    scope: &Scope<'a, '_>,
) -> Option<&'a [u8]> {
    let newest = cells.iter().max_by_key(|cell| cell.stamp.timestamp)?;
    let (execution, arena) = (scope.execution?, scope.arena);
    let time = |cell: &Cell| -> Option<&'a [u8]> {
        match (kind, cell.stamp.life) {
            (CellMetadata::Ttl, Life::Expiring { expiry, .. }) => {
                Some(arena.alloc(expiry.0.saturating_sub(execution.second.0).to_be_bytes()))
            }
            (CellMetadata::Ttl, _) => None,
            _ => Some(arena.alloc(cell.stamp.timestamp.0.to_be_bytes())),
        }
    };
    if kind == CellMetadata::MaxWriteTime || !ty.is_multi_cell() {
        return time(newest);
    }
    let times = if let CqlType::User { definition, .. } = ty {
        let times = arena.alloc_slice_fill_copy(definition.fields.len(), None);
        for cell in cells {
            if let Some(slot) = times.get_mut(cell.field_position()) {
                *slot = time(cell);
            }
        }
        times
    } else {
        arena.alloc_slice_fill_iter(cells.iter().map(time))
    };
    Some(types::pack(Some(times.len()), times.iter().copied(), arena))
}
