//! The catalog: keyspaces, tables, user types, indexes and roles, as plain data.
//!
//! The manifest stores it through serde, so field names here are part of a file format.

mod column;
mod ids;
mod index;
mod mask;
mod options;
mod roles;
mod soundness;
mod table;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use column::{Column, ColumnKind, DroppedColumn};
pub use ids::{ColumnId, IndexId, StorageId};
pub use index::{Index, IndexKind, IndexTarget, VectorOptions};
pub use mask::Mask;
pub use options::{
    Compaction, Compression, OptionMap, TTL_SECONDS_MAX, TableOptions, class_name, option_map,
    runs_of_scaling_parameter,
};
pub use roles::{InitialPassword, Role, Roles, resource_path};
pub use table::Table;
pub use view::{KeyTest, ViewDefinition, ViewRelation};

use crate::types::UserType;

/// The users' keyspaces. The node's own are in `system`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub keyspaces: BTreeMap<String, Arc<Keyspace>>,
    pub roles: Arc<Roles>,
    /// What ALTER KEYSPACE has set for `system_auth` and its like. It is only echoed, so these have no tables.
    pub altered_system_keyspaces: BTreeMap<String, Arc<Keyspace>>,
    /// Here, so that a snapshot takes the record along with what the scripts have made.
    pub applied_scripts: Vec<AppliedScript>,
    /// Changes with every change of the catalog; the engine sets it.
    pub version: uuid::Uuid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyspace {
    pub name: String,
    /// The strategy's full `class` name, and its options.
    pub replication: OptionMap,
    pub durable_writes: bool,
    /// Materialized views too.
    pub tables: BTreeMap<String, Arc<Table>>,
    pub types: BTreeMap<String, Arc<UserType>>,
}

/// A value in wire bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant(#[serde(with = "hex::serde::no_prefix")] pub Vec<u8>);

/// How far a script of `init` has been applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AppliedScript {
    pub path: String,
    /// How many of its first statements have run, and a hash of those.
    pub statements: usize,
    pub digest: u64,
    /// Whether more may have run since.
    pub is_running: bool,
}

/// The kinds of keyspace that are the node's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemKeyspace {
    Local,
    /// In Cassandra, spread over the cluster: its replication can be altered.
    Replicated,
    Virtual,
}

impl SystemKeyspace {
    /// Their names are reserved in any case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "system" | "system_schema" => Some(Self::Local),
            "system_auth" | "system_distributed" | "system_traces" => Some(Self::Replicated),
            "system_views" | "system_virtual_schema" => Some(Self::Virtual),
            _ => None,
        }
    }
}

impl Keyspace {
    /// The materialized views of a table, by name.
    pub fn views_of<'k>(&'k self, base: &'k str) -> impl Iterator<Item = &'k Arc<Table>> {
        self.tables.values().filter(move |table| table.view.as_ref().is_some_and(|view| view.base == base))
    }

    /// The names of indexes are unique within a keyspace.
    pub fn index(&self, name: &str) -> Option<(&Table, &Index)> {
        let mut tables = self.tables.values();
        tables.find_map(|table| Some((&**table, table.indexes.iter().find(|index| index.name == name)?)))
    }
}

impl Schema {
    pub fn tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.keyspaces.values().flat_map(|keyspace| keyspace.tables.values())
    }

    /// `None` unless the table is a materialized view.
    pub fn base_of(&self, table: &Table) -> Option<&Arc<Table>> {
        let base = &table.view.as_ref()?.base;
        self.keyspaces.get(&table.keyspace)?.tables.get(base)
    }

    /// Where to read the `replication` and `durable_writes` of any keyspace, the node's own included.
    pub fn as_altered<'a>(&'a self, keyspace: &'a Keyspace) -> &'a Keyspace {
        self.altered_system_keyspaces.get(&keyspace.name).map_or(keyspace, |altered| altered)
    }
}
