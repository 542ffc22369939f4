//! The `[KEYSPACE [TABLE...]]` arguments that many operations take.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{Progress, Result};
use crate::query::Context;
use crate::schema::{Schema, Table};
use crate::storage::TableStore;
use crate::system::System;
use crate::{invalid, require};

/// Some tables of a keyspace, all of its tables, or by default every table.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    /// The keyspace [default: all of them]
    pub keyspace: Option<String>,
    /// Its tables [default: all of them]
    #[arg(value_name = "TABLE")]
    pub tables: Vec<String>,
}

impl Tables {
    /// The stored tables among those named. The node's own are computed on demand, and have no files.
    pub(super) fn resolve(&self, context: &Context) -> Result<Vec<Arc<Table>>> {
        self.resolve_in(&context.engine.schema(), &context.system)
    }

    /// The same, for an operation that must work before the engine can be opened.
    pub(super) fn resolve_in(&self, schema: &Schema, system: &System) -> Result<Vec<Arc<Table>>> {
        let Some(name) = &self.keyspace else {
            require!(self.tables.is_empty(), "Tables need a keyspace");
            return Ok(schema.tables().cloned().collect());
        };
        let stored = schema.keyspaces.get(name);
        let keyspace =
            stored.or(system.keyspace(name)).ok_or_else(|| invalid!("Keyspace [{name}] does not exist."))?;
        if let Some(missing) = self.tables.iter().find(|table| !keyspace.tables.contains_key(*table)) {
            return Err(invalid!("Unknown keyspace/cf pair ({name}.{missing})"));
        }
        let tables = stored.into_iter().flat_map(|keyspace| keyspace.tables.values());
        Ok(tables
            .filter(|table| self.tables.is_empty() || self.tables.contains(&table.name))
            .cloned()
            .collect())
    }

    /// The stored tables, each with its data and the bytes of work on it, which `progress` is told to expect.
    pub(super) fn sized(
        &self,
        context: &Context,
        progress: &Progress,
        size: impl Fn(&TableStore) -> u64,
    ) -> Result<impl Iterator<Item = (Arc<Table>, Arc<TableStore>, u64)>> {
        let stores = self.stores(context)?;
        let sizes: Vec<_> = stores.iter().map(|(_, store)| size(store)).collect();
        progress.expect(sizes.iter().sum());
        Ok(stores.into_iter().zip(sizes).map(|((table, store), bytes)| (table, store, bytes)))
    }

    /// The stored tables, each with its data.
    pub(super) fn stores(&self, context: &Context) -> Result<Vec<(Arc<Table>, Arc<TableStore>)>> {
        let with_store = |table: Arc<Table>| (table.clone(), context.engine.store(&table));
        Ok(self.resolve(context)?.into_iter().map(with_store).collect())
    }
}
