//! CREATE TABLE.

use std::collections::{HashMap, HashSet};

use cql_grammar::{ClusteringOrder, CreateTable, Name, PrimaryKey, Property};
use itertools::Itertools;
use uuid::Uuid;

use super::column::{self, STATIC_NEEDS_CLUSTERING};
use super::type_budget::TypeBudget;
use super::{Edit, Effect, is_plain_name, nothing_if, options, require_config};
use crate::base::{Error, Result};
use crate::protocol::{SchemaChangeKind, SchemaObject};
use crate::schema::{Column, ColumnId, ColumnKind, Keyspace, StorageId, Table};
use crate::types::CqlType;
use crate::{invalid, require};

/// Cassandra's limit: a file name less a table id.
const NAME_LENGTH_MAX: usize = 222;

impl Edit<'_> {
    pub(super) fn create_table(&mut self, create: &CreateTable) -> Result<Effect> {
        let name = &*create.name.name;
        let key = check_declarations(create)?;
        let keyspace = self.existing_keyspace()?.clone();
        if keyspace.tables.contains_key(name) {
            let exists = Error::AlreadyExists { keyspace: self.keyspace.into(), table: name.into() };
            return nothing_if(create.if_not_exists, exists);
        }
        require!(!create.compact_storage, "COMPACT STORAGE is not supported");
        let mut table = Table {
            keyspace: keyspace.name.clone(),
            name: name.to_owned(),
            options: self.table_options(&create.properties, None)?,
            columns: columns(create, key, &keyspace)?,
            id: self.table_id(&create.properties)?,
            storage_id: StorageId::random(),
            dropped_columns: Vec::new(),
            indexes: Vec::new(),
            view: None,
        };
        self.mask_new_columns(&mut table, create.columns.iter())?;
        options::check_counter_ttl(&table)?;
        check_name(self.keyspace, name)?;
        drop(keyspace);
        self.put_table(table)?;
        Ok(Some((SchemaChangeKind::Created, SchemaObject::Table(name.to_owned()))))
    }

    pub(super) fn table_id(&self, properties: &[Property]) -> Result<Uuid> {
        let Some(id) = options::table_id(properties)? else { return Ok(Uuid::new_v4()) };
        match self.schema.tables().find(|table| table.id == id) {
            Some(table) => {
                Err(Error::Config(format!("ID {id} is used by table {}.{}", table.keyspace, table.name)))
            }
            None => Ok(id),
        }
    }
}

pub fn check_name(keyspace: &str, name: &str) -> Result<()> {
    require_config!(
        is_plain_name(name),
        "{keyspace}.{name}: Table name must not be empty or not contain non-alphanumeric-underscore \
         characters (got \"{name}\")"
    );
    require_config!(
        name.len() <= NAME_LENGTH_MAX,
        "{keyspace}.{name}: Table name must not be more than {NAME_LENGTH_MAX} characters long \
         (got {} characters for \"{name}\")",
        name.len()
    );
    Ok(())
}

/// Checks that nothing is declared twice, and returns the one primary key.
fn check_declarations<'a>(create: &'a CreateTable) -> Result<&'a PrimaryKey<'a>> {
    let table = &create.name;
    if let Some(column) = first_duplicate(create.columns.iter().map(|column| &*column.name)) {
        return Err(invalid!("Duplicate column '{column}' declaration for table '{table}'"));
    }
    if let Some(column) = first_duplicate(create.clustering_order.iter().map(|order| &*order.column)) {
        return Err(invalid!(
            "Duplicate column '{column}' in CLUSTERING ORDER BY clause for table '{table}'"
        ));
    }
    match &create.primary_keys[..] {
        [key] => Ok(key),
        [] => Err(invalid!("No PRIMARY KEY specifed for table '{table}' (exactly one required)")),
        _ => Err(invalid!("Multiple PRIMARY KEY specified for table '{table}' (exactly one required)")),
    }
}

pub fn first_duplicate<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|&name| !seen.insert(name))
}

/// The columns in the order of `SELECT *`, and numbered in it.
fn columns(create: &CreateTable, key: &PrimaryKey, keyspace: &Keyspace) -> Result<Vec<Column>> {
    let table = &create.name.name;
    let mut budget = TypeBudget::new(None);
    let mut unplaced = HashMap::new();
    for definition in &create.columns {
        let ty = column::resolve(definition, keyspace, &mut budget)?;
        let kind = column::kind_of(definition);
        unplaced.insert(
            &*definition.name,
            Column { id: ColumnId(0), name: definition.name.to_string(), ty, kind, mask: None },
        );
    }

    let descending = |at: usize| create.clustering_order.get(at).is_some_and(|order| order.descending);
    let partition = key.partition.iter().map(|name| (name, ColumnKind::PartitionKey));
    let clustering = (key.clustering.iter().enumerate())
        .map(|(at, name)| (name, ColumnKind::Clustering { descending: descending(at) }));
    let mut columns: Vec<Column> = Vec::with_capacity(unplaced.len());
    for (name, kind) in partition.chain(clustering) {
        let column = unplaced.remove(&**name).ok_or_else(|| {
            if columns.iter().any(|column| column.name == *name) {
                invalid!("Duplicate column '{name}' in PRIMARY KEY clause for table '{table}'")
            } else {
                invalid!("Unknown column '{name}' referenced in PRIMARY KEY for table '{table}'")
            }
        })?;
        check_key_column(&column)?;
        columns.push(Column { kind, ..column });
    }
    check_clustering_order(&create.clustering_order, &key.clustering)?;

    let mut rest: Vec<Column> = unplaced.into_values().collect();
    let has_statics = rest.iter().any(|column| column.kind == ColumnKind::Static);
    require!(!has_statics || !key.clustering.is_empty(), "{STATIC_NEEDS_CLUSTERING}");
    let counters = rest.iter().filter(|column| column.ty == CqlType::Counter).count();
    require!(
        counters == 0 || counters == rest.len(),
        "Cannot mix counter and non counter columns in the same table"
    );
    column::sort(&mut rest);
    columns.append(&mut rest);
    columns.iter_mut().zip(0..).for_each(|(column, id)| column.id = ColumnId(id));
    Ok(columns)
}

fn check_key_column(Column { name, ty, kind, .. }: &Column) -> Result<()> {
    let family = if ty.is_collection() { "collection" } else { "user-defined" };
    require!(!ty.is_multi_cell(), "Invalid non-frozen {family} type {ty} for PRIMARY KEY column '{name}'");
    require!(*ty != CqlType::Counter, "counter type is not supported for PRIMARY KEY column '{name}'");
    require!(!ty.references_duration(), "duration type is not supported for PRIMARY KEY column '{name}'");
    require!(*kind != ColumnKind::Static, "Static column '{name}' cannot be part of the PRIMARY KEY");
    Ok(())
}

/// The directive must name a prefix of the clustering columns.
fn check_clustering_order(orders: &[ClusteringOrder], clustering: &[Name]) -> Result<()> {
    let known: HashSet<&Name> = clustering.iter().collect();
    let named = || orders.iter().map(|order| &order.column);
    let strangers = named().filter(|name| !known.contains(name)).map(|name| &**name).join(", ");
    require!(
        strangers.is_empty(),
        "Only clustering key columns can be defined in CLUSTERING ORDER directive: [{strangers}] are not \
         clustering columns"
    );
    match named().zip(clustering).find(|(given, expected)| given != expected) {
        None => Ok(()),
        Some((given, expected)) if named().any(|name| name == expected) => Err(invalid!(
            "The order of columns in the CLUSTERING ORDER directive must match that of the clustering columns \
             ({expected} must appear before {given})"
        )),
        Some((_, expected)) => Err(invalid!("Missing CLUSTERING ORDER for column {expected}")),
    }
}
