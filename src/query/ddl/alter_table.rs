//! ALTER TABLE.
//!
//! A column id is never given to another column: a dropped column keeps its entry, and gets the id back when it
//! is added again.

use std::collections::{HashMap, HashSet};

use cql_grammar::{ColumnDefinition, Name, TableChange};
use itertools::Itertools;

use super::column::{self, STATIC_NEEDS_CLUSTERING};
use super::create_table::first_duplicate;
use super::type_budget::TypeBudget;
use super::{Edit, Effect, check_name_length, nothing_if, options, require_config};
use crate::base::{Result, Timestamp};
use crate::schema::{Column, ColumnId, ColumnKind, DroppedColumn, Keyspace, Table};
use crate::types::CqlType;
use crate::{invalid, require};

impl Edit<'_> {
    pub(super) fn alter_table(
        &mut self,
        name: &str,
        if_exists: bool,
        change: &TableChange,
    ) -> Result<Effect> {
        let Some(before) = self.find_table(name).cloned() else {
            return nothing_if(if_exists, self.no_table(name));
        };
        require!(
            before.view.is_none(),
            "Cannot use ALTER TABLE on a materialized view; use ALTER MATERIALIZED VIEW instead"
        );
        let mut table = Table::clone(&before);
        match change {
            TableChange::Add { if_not_exists, columns } => {
                table.columns.extend(added(&before, self.existing_keyspace()?, columns, *if_not_exists)?);
                column::sort(&mut table.columns[before.primary_key().len()..]);
                let new = columns.iter().filter(|column| before.position(&column.name).is_none());
                self.mask_new_columns(&mut table, new)?;
            }
            TableChange::Drop { if_exists, columns, timestamp } => {
                let timestamp =
                    timestamp.map_or_else(|| self.context.clock.issue(self.execution.now), Timestamp);
                drop_columns(&mut table, named(&before, columns.iter(), *if_exists)?, timestamp)?;
            }
            TableChange::Rename { if_exists, pairs } => {
                if let Some(missing) = rename(&mut table, &before, pairs)? {
                    let refusal =
                        invalid!("Undefined column name {missing} in table {}.{name}", self.keyspace);
                    if !if_exists {
                        return Err(refusal);
                    }
                    // Cassandra parses this IF EXISTS, and then refuses all the same.
                    self.extension(refusal)?;
                }
            }
            TableChange::With(properties) => {
                table.options = self.table_options(properties, Some(&before.options))?;
                require_config!(options::table_id(properties)?.is_none(), "Cannot alter table id.");
                options::check_counter_ttl(&table)?;
            }
            TableChange::Mask { if_exists, column, mask } => {
                require!(
                    *if_exists || table.position(column).is_some(),
                    "Column with name '{column}' doesn't exist on table '{name}'"
                );
                self.set_masks(&mut table, [(&**column, mask.as_ref())].into_iter())?;
            }
            TableChange::AlterType { .. } => {
                return Err(invalid!("Altering column types is no longer supported"));
            }
            TableChange::DropCompactStorage => {
                return Err(invalid!("Cannot DROP COMPACT STORAGE on table without COMPACT STORAGE"));
            }
        }
        self.alter_views(&before, &table)?;
        self.update_table(table)
    }
}

fn added(
    table: &Table,
    keyspace: &Keyspace,
    definitions: &[ColumnDefinition],
    if_not_exists: bool,
) -> Result<Vec<Column>> {
    let mut budget = TypeBudget::new(None);
    budget.spend(table.columns.iter().map(|column| &column.ty))?;
    let mut taken: HashSet<&str> = table.columns.iter().map(|column| &*column.name).collect();
    let dropped: HashMap<&str, &Column> =
        table.dropped_columns.iter().map(|dropped| (&*dropped.column.name, &dropped.column)).collect();
    let ids = table.columns.iter().chain(dropped.values().copied()).map(|column| column.id.0);
    let unused_ids = ids.max().unwrap_or(0) + 1..;
    let (is_counter, has_clustering) = (table.is_counter(), !table.clustering().is_empty());
    let mut columns = Vec::new();
    for (definition, id) in definitions.iter().zip(unused_ids) {
        let name = &*definition.name;
        let ty = column::resolve(definition, keyspace, &mut budget)?;
        if !taken.insert(name) {
            require!(if_not_exists, "Column with name '{name}' already exists");
            continue;
        }
        require!(!definition.is_static || has_clustering, "{STATIC_NEEDS_CLUSTERING}");
        let mut column = Column {
            id: ColumnId(id),
            name: name.to_owned(),
            ty,
            kind: column::kind_of(definition),
            mask: None,
        };
        if let Some(dropped) = dropped.get(name) {
            check_return(&column, dropped)?;
            column.id = dropped.id;
        }
        let (column_is, table_is) = if is_counter { ("non ", "") } else { ("", "non ") };
        require_config!(
            (column.ty == CqlType::Counter) == is_counter,
            "{}.{}: Cannot have a {column_is}counter column (\"{name}\") in a {table_is}counter table",
            table.keyspace,
            table.name
        );
        columns.push(column);
    }
    Ok(columns)
}

/// Checks a column that has the name of a dropped one, whose cells may still be stored.
fn check_return(column: &Column, dropped: &Column) -> Result<()> {
    let name = &column.name;
    require!(
        column::can_take_over(&column.ty, &dropped.ty),
        "Cannot add a column '{name}' of type {}, incompatible with previously dropped column '{name}' of type {}",
        column.ty,
        dropped.ty
    );
    let kind = |column: &Column| if column.kind == ColumnKind::Static { "STATIC" } else { "REGULAR" };
    require!(
        column.kind == dropped.kind,
        "Cannot re-add previously dropped column '{name}' of kind {}, incompatible with previous kind {}",
        kind(column),
        kind(dropped)
    );
    require!(dropped.ty != CqlType::Counter, "Cannot re-add previously dropped counter column {name}");
    Ok(())
}

/// The columns that exist of those named, each once.
fn named<'t, 'n>(
    table: &'t Table,
    names: impl Iterator<Item = &'n Name<'n>>,
    if_exists: bool,
) -> Result<Vec<&'t Column>> {
    let mut unseen: HashMap<&str, Option<&Column>> =
        table.columns.iter().map(|column| (&*column.name, Some(column))).collect();
    let mut columns = Vec::new();
    for name in names {
        match unseen.get_mut(&**name) {
            Some(column) => columns.extend(column.take()),
            None if if_exists => {}
            None => {
                return Err(invalid!(
                    "Column {name} was not found in table '{}.{}'",
                    table.keyspace,
                    table.name
                ));
            }
        }
    }
    Ok(columns)
}

fn drop_columns(table: &mut Table, columns: Vec<&Column>, timestamp: Timestamp) -> Result<()> {
    for column @ Column { name, ty, .. } in &columns {
        require!(!column.is_primary_key(), "Cannot drop PRIMARY KEY column {name}");
        require!(
            !matches!(ty, CqlType::User { frozen: false, .. }),
            "Cannot drop non-frozen column {name} of user type {ty}"
        );
        check_unindexed(table, column, "Cannot drop")?;
    }
    let ids: HashSet<ColumnId> = columns.iter().map(|column| column.id).collect();
    table.columns.retain(|column| !ids.contains(&column.id));
    table.dropped_columns.retain(|dropped| !ids.contains(&dropped.column.id));
    table.dropped_columns.extend(columns.into_iter().map(|column| DroppedColumn {
        column: Column { ty: without_user_types(&column.ty), mask: None, ..column.clone() },
        timestamp,
    }));
    Ok(())
}

/// A dropped column must not hold on to a user type, which may then be altered or dropped.
fn without_user_types(ty: &CqlType) -> CqlType {
    match ty {
        CqlType::User { .. } => CqlType::Tuple(ty.inner_types().map(without_user_types).collect()).freeze(),
        _ => ty.map_inner_types(without_user_types),
    }
}

/// Renames the columns that exist, and returns the name of one that does not.
fn rename<'n>(table: &mut Table, before: &Table, pairs: &'n [(Name, Name)]) -> Result<Option<&'n str>> {
    let (keyspace, table_name) = (&before.keyspace, &before.name);
    let positions: HashMap<&str, usize> =
        before.columns.iter().map(|column| &*column.name).zip(0..).collect();
    let mut missing = None;
    for (old, new) in pairs {
        let Some(&position) = positions.get(&**old) else {
            missing.get_or_insert(&**old);
            continue;
        };
        let column = &before.columns[position];
        require!(column.is_primary_key(), "Cannot rename non PRIMARY KEY column {old}");
        require!(
            !positions.contains_key(&**new),
            "Cannot rename column {old} to {new} in table '{keyspace}.{table_name}'; another column with that \
             name already exists"
        );
        check_unindexed(before, column, "Can't rename")?;
        check_name_length(new)?;
        table.columns[position].name = new.to_string();
    }
    match first_duplicate(table.columns.iter().map(|column| &*column.name)) {
        Some(name) => Err(invalid!("Cannot rename two columns to {name}")),
        None => Ok(missing),
    }
}

fn check_unindexed(table: &Table, column: &Column, refusal: &str) -> Result<()> {
    let indexes = table.indexes.iter().filter(|index| index.column == column.id);
    let indexes = indexes.map(|index| &*index.name).join(", ");
    require!(
        indexes.is_empty(),
        "{refusal} column {} because it has dependent secondary indexes ({indexes})",
        column.name
    );
    Ok(())
}
