//! Matches the columns of a snapshot's table with those of the table that takes its rows.

use std::collections::HashMap;

use crate::base::Result;
use crate::schema::{Column, ColumnId, Table};
use crate::storage::data::row::Row;
use crate::types::CqlType;
use crate::{invalid, require};

/// For each column id of the source, that of the target's column with the same name.
pub struct ColumnMap(HashMap<ColumnId, ColumnId>);

impl ColumnMap {
    /// Fails unless the target can hold all that the source shows, but for columns that the target has dropped.
    pub fn new(source: &Table, target: &Table) -> Result<Self> {
        let name = format!("{}.{}", target.keyspace, target.name);
        let (from, to) = (source.primary_key(), target.primary_key());
        require!(
            from.len() == to.len()
                && from.iter().zip(to).all(|(from, to)| holds(to, from))
                && is_in_order(from.iter().map(|key| &key.name), to.iter().map(|key| &key.name)),
            "The primary key of {name} differs from the snapshot's in its columns, their types or their order"
        );
        let columns: HashMap<_, _> = target.columns.iter().map(|column| (&column.name, column)).collect();
        let mut ids = HashMap::new();
        for from in &source.columns[from.len()..] {
            let column = &from.name;
            match columns.get(column) {
                Some(to) if holds(to, from) => _ = ids.insert(from.id, to.id),
                Some(_) => {
                    return Err(invalid!("Column {column} of {name} has another type in the snapshot"));
                }
                None if target.dropped_columns.iter().any(|dropped| dropped.column.name == *column) => {}
                None => return Err(invalid!("{name} lacks the snapshot's column {column}. Add it first")),
            }
        }
        Ok(Self(ids))
    }

    /// Gives a merged row's cells their new ids, and removes those that have none.
    pub fn apply(&self, row: &mut Row) {
        row.cells.retain_mut(|cell| self.0.get(&cell.column).map(|id| cell.column = *id).is_some());
        row.keep_winners();
    }
}

fn holds(target: &Column, source: &Column) -> bool {
    target.kind == source.kind && reads(&target.ty, &source.ty)
}

/// Whether bytes that were stored as `source` mean the same as `target`. A user type may have another name or
/// keyspace, and more fields at its end.
fn reads(target: &CqlType, source: &CqlType) -> bool {
    use CqlType::{List, Map, Set, Tuple, User, Vector};
    match (target, source) {
        (List { element: to, frozen: is }, List { element: from, frozen: was })
        | (Set { element: to, frozen: is }, Set { element: from, frozen: was }) => {
            is == was && reads(to, from)
        }
        (Map { key, value, frozen: is }, Map { key: old_key, value: old_value, frozen: was }) => {
            is == was && reads(key, old_key) && reads(value, old_value)
        }
        (Tuple(to), Tuple(from)) => {
            to.len() == from.len() && to.iter().zip(from.iter()).all(|(to, from)| reads(to, from))
        }
        (Vector { element: to, dimension: is }, Vector { element: from, dimension: was }) => {
            is == was && reads(to, from)
        }
        (User { definition: to, frozen: is }, User { definition: from, frozen: was }) => {
            let (to, from) = (&to.fields, &from.fields);
            is == was
                && to.len() >= from.len()
                && to.iter().zip(from).all(|((_, to), (_, from))| reads(to, from))
                && is_in_order(from.iter().map(|(name, _)| name), to.iter().map(|(name, _)| name))
        }
        _ => target == source,
    }
}

/// Keys and fields are stored by position. They can be renamed, but a name that moved would swap their values.
fn is_in_order<'n>(
    source: impl Iterator<Item = &'n String>,
    target: impl Iterator<Item = &'n String>,
) -> bool {
    let positions: HashMap<_, _> = target.zip(0..).collect();
    source.zip(0..).all(|(name, position)| positions.get(name).is_none_or(|other| *other == position))
}
