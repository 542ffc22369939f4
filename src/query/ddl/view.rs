//! CREATE, ALTER and DROP MATERIALIZED VIEW, and what a change of a table does to its views.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use cql_grammar::{CreateView, Property, SchemaStatement, Term};
use itertools::Itertools;

use super::create_table::check_name;
use super::{Edit, Effect, column, nothing_if, options, require_config};
use crate::base::{Error, Result};
use crate::protocol::{SchemaChangeKind, SchemaObject};
use crate::query::planner::column_position;
use crate::schema::{Column, ColumnId, ColumnKind, Schema, StorageId, Table, ViewDefinition};
use crate::{invalid, require};

const GRACE_REASON: &str = "since this value is used to TTL undelivered updates. Setting gc_grace_seconds too low \
    might cause undelivered updates to expire before being replayed.";
const TTL_REASON: &str = "Data in a materialized view always expire at the same time than the corresponding data in the parent table.";

impl Edit<'_> {
    pub(super) fn create_view(&mut self, create: &CreateView) -> Result<Effect> {
        let (name, base_name) = (&*create.name.name, &*create.base.name);
        let base = self.base_of_new_view(create)?;
        if let Some(taken) = self.find_table(name) {
            require!(
                taken.view.is_some(),
                "Cannot create materialized view '{name}' - a table with the same name already exists"
            );
            let exists = Error::AlreadyExists { keyspace: self.keyspace.into(), table: name.into() };
            return nothing_if(create.if_not_exists, exists);
        }
        require!(!base.is_counter(), "Materialized views are not supported on counter tables");
        require!(
            base.options.gc_grace_seconds > 0,
            "Cannot create materialized view '{name}' for base table '{base_name}' with gc_grace_seconds of 0, \
             {GRACE_REASON}"
        );

        let selected = selected_columns(create, &base)?;
        let mut columns = key_columns(create, &base, &selected)?;
        let filter = self.view_filter(&create.relations, &base, &columns)?;
        let keys: HashSet<_> = columns.iter().map(|column| column.id).collect();
        let is_regular = |column: &&Column| selected.contains(&column.id) && !keys.contains(&column.id);
        columns.extend(base.columns.iter().filter(is_regular).cloned());
        let options = self.table_options(&create.properties, None)?;
        require!(
            options.default_time_to_live == 0,
            "Cannot set default_time_to_live for a materialized view. {TTL_REASON}"
        );
        let id = self.table_id(&create.properties)?;
        check_name(self.keyspace, name)?;
        let selected = (!create.selectors.is_empty()).then(|| selected.into_iter().collect());
        self.put_table(Table {
            name: name.to_owned(),
            id,
            storage_id: StorageId::random(),
            columns,
            dropped_columns: Vec::new(),
            indexes: Vec::new(),
            options,
            view: Some(ViewDefinition { base: base.name.clone(), base_id: base.id, selected, filter }),
            ..Table::clone(&base)
        })?;
        Ok(Some((SchemaChangeKind::Created, SchemaObject::Table(name.to_owned()))))
    }

    fn base_of_new_view(&self, create: &CreateView) -> Result<Arc<Table>> {
        let base_name = &*create.base.name;
        if create.compact_storage {
            return Err(Error::Syntax(
                "COMPACT STORAGE tables are not allowed starting with version 4.0".into(),
            ));
        }
        require!(
            create.base.keyspace.as_deref().is_none_or(|keyspace| keyspace == self.keyspace),
            "Cannot create a materialized view on a table in a different keyspace"
        );
        self.existing_keyspace()?;
        (self.find_table(base_name).filter(|base| base.view.is_none()).cloned())
            .ok_or_else(|| invalid!("Base table '{base_name}' doesn't exist"))
    }

    pub(super) fn alter_view(
        &mut self,
        name: &str,
        if_exists: bool,
        properties: &[Property],
    ) -> Result<Effect> {
        let Some(before) = self.find_view(name).cloned() else {
            return nothing_if(if_exists, self.no_view(name));
        };
        let options = self.table_options(properties, Some(&before.options))?;
        require_config!(options::table_id(properties)?.is_none(), "Cannot alter table id.");
        require!(
            options.gc_grace_seconds > 0,
            "Cannot alter gc_grace_seconds of a materialized view to 0, {GRACE_REASON}"
        );
        require!(
            options.default_time_to_live == 0,
            "Forbidden default_time_to_live detected for a materialized view. {TTL_REASON} default_time_to_live \
             must be set to zero, see CASSANDRA-12868 for more information"
        );
        self.update_table(Table { options, ..Table::clone(&before) })
    }

    pub(super) fn drop_view(&mut self, name: &str, if_exists: bool) -> Result<Effect> {
        if self.find_view(name).is_none() {
            return nothing_if(if_exists, self.no_view(name));
        }
        self.keyspace_mut()?.tables.remove(name);
        Ok(Some((SchemaChangeKind::Dropped, SchemaObject::Table(name.to_owned()))))
    }

    /// Checks an ALTER TABLE against the table's views, and brings them in line with it.
    pub(super) fn alter_views(&mut self, before: &Table, after: &Table) -> Result<()> {
        let views = self.views_of(&before.name);
        if views.is_empty() {
            return Ok(());
        }
        let [old, new] = [before, after]
            .map(|table| -> HashSet<ColumnId> { table.columns.iter().map(|column| column.id).collect() });
        if let Some(dropped) = before.columns.iter().find(|column| !new.contains(&column.id)) {
            return Err(invalid!(
                "Cannot drop column {} on base table {} with materialized views",
                dropped.name,
                before.name
            ));
        }
        require!(
            after.options.gc_grace_seconds > 0,
            "Cannot alter gc_grace_seconds of the base table of a materialized view to 0, {GRACE_REASON}"
        );
        let mut dropped = after.dropped_columns.iter().map(|dropped| dropped.column.id);
        let has_returned = dropped.any(|id| new.contains(&id) && !old.contains(&id));
        for view in views {
            let mut altered = Table { columns: followed_columns(&view, after), ..Table::clone(&view) };
            // The cells of a returned column may be all that keeps a row alive, unless the view's key has a cell.
            if has_returned && view.primary_key().len() == after.primary_key().len() {
                altered.storage_id = StorageId::random();
            }
            self.update_table(altered)?;
        }
        Ok(())
    }

    pub(super) fn views_of(&self, base: &str) -> Vec<Arc<Table>> {
        self.find_keyspace().into_iter().flat_map(|keyspace| keyspace.views_of(base)).cloned().collect()
    }

    pub(super) fn find_view(&self, name: &str) -> Option<&Arc<Table>> {
        self.find_table(name).filter(|table| table.view.is_some())
    }

    fn no_view(&self, name: &str) -> Error {
        invalid!("Materialized view '{}.{name}' doesn't exist", self.keyspace)
    }
}

/// The views that an ALTER TABLE has changed along with their base, which drivers must hear of.
pub fn altered_with(
    statement: &SchemaStatement,
    keyspace: &str,
    before: &Schema,
    after: &Schema,
) -> Vec<(SchemaChangeKind, SchemaObject)> {
    let (SchemaStatement::AlterTable { name, .. }, Some(before), Some(after)) =
        (statement, before.keyspaces.get(keyspace), after.keyspaces.get(keyspace))
    else {
        return Vec::new();
    };
    let altered = after.views_of(&name.name).filter(|view| before.tables.get(&view.name) != Some(view));
    altered.map(|view| (SchemaChangeKind::Updated, SchemaObject::Table(view.name.clone()))).collect()
}

/// A view's columns, as its base now defines them.
fn followed_columns(view: &Table, base: &Table) -> Vec<Column> {
    let key = view.primary_key();
    let own = |own: &Column| {
        let column = base.columns.iter().find(|column| column.id == own.id).unwrap_or(own);
        Column { kind: own.kind, ..column.clone() }
    };
    let is_selected = |column: &&Column| {
        column.kind == ColumnKind::Regular
            && view.view.as_ref().is_some_and(|view| view.selects(column.id))
            && key.iter().all(|own| own.id != column.id)
    };
    let mut columns: Vec<_> =
        key.iter().map(own).chain(base.columns.iter().filter(is_selected).cloned()).collect();
    column::sort(&mut columns[key.len()..]);
    columns
}

fn selected_columns(create: &CreateView, base: &Table) -> Result<BTreeSet<ColumnId>> {
    let mut columns = if create.selectors.is_empty() { base.columns.iter().collect() } else { Vec::new() };
    for selector in &create.selectors {
        let term = &selector.term;
        if let Some(alias) = &selector.alias {
            return Err(invalid!(
                "Cannot use aliases when defining a materialized view (got {term} AS {alias})"
            ));
        }
        let Term::Column(name) = term else {
            return Err(invalid!(
                "Can only select columns by name when defining a materialized view (got {term})"
            ));
        };
        columns.push(&base.columns[column_position(base, name)?]);
    }
    if let Some(Column { name, .. }) = columns.iter().find(|column| column.kind == ColumnKind::Static) {
        return Err(invalid!(
            "Cannot include static column '{name}' in materialized view '{}'",
            create.name.name
        ));
    }
    Ok(columns.into_iter().map(|column| column.id).collect())
}

fn key_columns(create: &CreateView, base: &Table, selected: &BTreeSet<ColumnId>) -> Result<Vec<Column>> {
    let (view, key, orders) = (&create.name.name, &create.key, &create.clustering_order);
    let (mut columns, mut ids, mut regulars) = (Vec::new(), HashSet::new(), Vec::new());
    for name in key.partition.iter().chain(&key.clustering) {
        let column = base.position(name).map(|at| &base.columns[at]);
        let column = column.filter(|column| selected.contains(&column.id)).ok_or_else(|| {
            invalid!("Unknown column '{name}' referenced in PRIMARY KEY for materialized view '{view}'")
        })?;
        require!(
            ids.insert(column.id),
            "Duplicate column '{name}' in PRIMARY KEY clause for materialized view '{view}'"
        );
        let ty = &column.ty;
        let family = if ty.is_collection() { "collection" } else { "user-defined" };
        require!(
            !ty.is_multi_cell(),
            "Invalid non-frozen {family} type '{ty}' for PRIMARY KEY column '{name}'"
        );
        require!(!ty.references_duration(), "duration type is not supported for PRIMARY KEY column '{name}'");
        regulars.extend((!column.is_primary_key()).then_some(&*column.name));
        // Without a directive, a column keeps the order that it has in the base.
        let kind = columns.len().checked_sub(key.partition.len()).map_or(ColumnKind::PartitionKey, |at| {
            ColumnKind::Clustering {
                descending: orders.get(at).map_or(column.is_descending(), |order| order.descending),
            }
        });
        columns.push(Column { kind, ..column.clone() });
    }
    require!(
        orders.is_empty() || orders.iter().map(|order| &order.column).eq(&key.clustering),
        "Clustering key columns must exactly match columns in CLUSTERING ORDER BY directive"
    );
    let missing = base.primary_key().iter().filter(|column| !ids.contains(&column.id));
    let missing = missing.map(|column| &*column.name).join(", ");
    require!(
        missing.is_empty(),
        "Cannot create materialized view '{view}' without primary key columns {missing} from base table '{}'",
        base.name
    );
    require!(
        regulars.len() <= 1,
        "Cannot include more than one non-primary key column in materialized view primary key (got {})",
        regulars.join(", ")
    );
    Ok(columns)
}
