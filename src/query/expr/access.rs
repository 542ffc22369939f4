//! Reads a row: its columns, their fields, elements and slices, and the times of their cells.

use std::ops::Range;

use bumpalo::Bump;
use cql_grammar::CellMetadata;

use super::tree::{Expr, Node, Operation, Scope};
use crate::base::Result;
use crate::invalid;
use crate::schema::{ColumnKind, Table};
use crate::storage::{Cell, Life, LiveRow, assemble};
use crate::types::collection::keyed;
use crate::types::{self, CqlType, Value};

/// One row, as selectors see it.
#[derive(Clone, Copy)]
pub struct RowView<'a> {
    pub table: &'a Table,
    /// The value of each partition key column. May be left empty if no selector reads one.
    pub partition_key: &'a [&'a [u8]],
    /// Likewise for the clustering columns. Empty for a partition that has only a static row.
    pub clustering: &'a [&'a [u8]],
    pub statics: &'a LiveRow<'a>,
    /// `None` for a partition that has only a static row.
    pub row: Option<&'a LiveRow<'a>>,
}

impl<'a> RowView<'a> {
    /// The value of the column at `position` in the table.
    #[inline(always)]
    pub fn value(&self, position: usize, arena: &'a Bump) -> Option<&'a [u8]> {
        let column = &self.table.columns[position];
        match column.kind {
            ColumnKind::PartitionKey => self.partition_key.get(position).copied(),
            ColumnKind::Clustering { .. } => {
                self.clustering.get(position - self.table.partition_key().len()).copied()
            }
            ColumnKind::Static | ColumnKind::Regular => assemble(&column.ty, self.cells(position), arena),
        }
    }

    #[inline(always)]
    fn cells(&self, position: usize) -> &'a [Cell<'a>] {
        let column = &self.table.columns[position];
        let row = if column.kind == ColumnKind::Static { Some(self.statics) } else { self.row };
        row.map_or(&[], |row| row.cells_of(column.id))
    }
}

pub fn field<'a>(of: &'a Expr, position: usize, scope: &Scope<'a, '_>) -> Result<Option<&'a [u8]>> {
    Ok(of.bytes(scope)?.and_then(|value| types::fields(value).nth(position)?))
}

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
pub fn element<'a>(
    of: &CqlType,
    label: &str,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<(usize, &'a [u8])>> {
    let sought = match operands[1].value(scope)? {
        Value::Bytes(key) => key,
        Value::Null => return Err(invalid!("Invalid null value for element selection on {label}")),
        Value::Unset => return Err(invalid!("Invalid unset value for element selection on {label}")),
    };
    let collection = operands[0].bytes(scope)?.unwrap_or_default();
    let found =
        entries(of, collection).enumerate().find(|(_, (key, _))| key_type(of).compare(key, sought).is_eq());
    Ok(found.and_then(|(at, (_, value))| Some((at, value?))))
}

/// The collection, and the places of its entries from one bound to the other, both included.
fn slice_range<'a>(
    of: &CqlType,
    label: &str,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<(&'a [u8], Range<usize>)>> {
    let bound = |operand: &'a Expr| match operand.value(scope)? {
        Value::Bytes(key) => Ok(Some(key)),
        Value::Unset => Ok(None),
        Value::Null => Err(invalid!("Invalid null value for slice selection on {label}")),
    };
    let (from, to) = (bound(&operands[1])?, bound(&operands[2])?);
    Ok(operands[0].bytes(scope)?.map(|collection| {
        let keys = || entries(of, collection).map(|(key, _)| key);
        let start =
            keys().take_while(|key| from.is_some_and(|from| key_type(of).compare(key, from).is_lt())).count();
        let length =
            keys().skip(start).take_while(|key| to.is_none_or(|to| key_type(of).compare(key, to).is_le()));
        (collection, start..start + length.count())
    }))
}

pub fn slice<'a>(
    of: &CqlType,
    label: &str,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<&'a [u8]>> {
    let width = if matches!(of, CqlType::Map { .. }) { 2 } else { 1 };
    let selected = slice_range(of, label, operands, scope)?;
    Ok(selected.filter(|(_, range)| !range.is_empty() || !of.is_multi_cell()).map(|(collection, range)| {
        let items = types::elements(collection).skip(range.start * width).take(range.len() * width);
        types::pack(Some(range.len()), items, scope.arena)
    }))
}

/// The live cells that hold a column, or the part of one that `of` selects.
fn cells<'a>(of: &'a Expr, scope: &Scope<'a, '_>) -> Result<&'a [Cell<'a>]> {
    let (operation, operands) = match (&of.0, scope.row) {
        (Node::Column(position), Some(row)) => return Ok(row.cells(*position)),
        (Node::Apply(operation, operands), _) => (&**operation, operands),
        _ => return Ok(&[]),
    };
    let whole = cells(&operands[0], scope)?;
    let (multi_cell, range) = match operation {
        Operation::Field { position, multi_cell } => {
            let at = whole.partition_point(|cell| cell.field_position() < *position);
            (*multi_cell, field(&operands[0], *position, scope)?.map(|_| at..at + 1))
        }
        Operation::Element { of, label } => {
            (of.is_multi_cell(), element(of, label, operands, scope)?.map(|(at, _)| at..at + 1))
        }
        Operation::Slice { of, label } => {
            (of.is_multi_cell(), slice_range(of, label, operands, scope)?.map(|(_, range)| range))
        }
        Operation::Mask(_) => return Ok(whole),
        _ => (false, None),
    };
    Ok(match range.filter(|range| !range.is_empty()) {
        Some(range) if multi_cell => whole.get(range).unwrap_or_default(),
        Some(_) => whole,
        None => &[],
    })
}

/// `writetime`, `maxwritetime` or `ttl` of a value of type `ty`.
pub fn metadata<'a>(
    kind: CellMetadata,
    ty: &CqlType,
    of: &'a Expr,
    scope: &Scope<'a, '_>,
) -> Result<Option<&'a [u8]>> {
    let (cells, arena) = (cells(of, scope)?, scope.arena);
    let (Some(newest), Some(execution)) =
        (cells.iter().max_by_key(|cell| cell.stamp.timestamp), scope.execution)
    else {
        return Ok(None);
    };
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
        return Ok(time(newest));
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
    Ok(Some(types::pack(Some(times.len()), times.iter().copied(), arena)))
}
