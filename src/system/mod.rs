//! The node's own keyspaces, whose rows are computed on demand and read through the ordinary SELECT path.
//!
//! # Invariants
//!
//! 1. Nothing here is stored. Rows come from one snapshot of the catalog, so they are current as soon as a schema
//!    change returns.
//! 2. A read of one keyspace or table computes the rows of no other. Drivers send such reads after every DDL.
//! 3. A whole table that depends on the catalog alone is computed once for each version of the catalog.

mod auth;
mod catalog;
mod clients;
mod definitions;
mod node;
mod rows;
mod traces;
mod views;

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use uuid::Uuid;

pub use clients::{Clients, Listing, Stage, TlsDetails};
pub use node::{RELEASE_VERSION, STORAGE_PORT, TOKEN};
pub use rows::Wanted;
pub use traces::{TraceEvent, TraceSession, Traces};

use self::definitions::Source;
use self::node::LocalNode;
use self::rows::Rows;
use crate::base::{Io, Result, Settings};
use crate::invalid;
use crate::schema::{Keyspace, Schema, Table};
use crate::storage::{Engine, TableStore};

pub struct System {
    pub clients: Clients,
    pub traces: Traces,
    started: Instant,
    node: LocalNode,
    keyspaces: BTreeMap<&'static str, Arc<Keyspace>>,
    cache: Mutex<Cache>,
}

/// Whole tables by their ids, as of one version of the catalog.
#[derive(Default)]
struct Cache {
    version: Uuid,
    tables: HashMap<Uuid, Arc<TableStore>>,
}

/// What rows are computed from.
struct Inputs<'a> {
    system: &'a System,
    engine: &'a Engine,
    schema: &'a Schema,
    /// The id of a role that may see no traces but its own.
    limited_to: Option<Uuid>,
}

impl System {
    /// `address` is where the node listens for CQL.
    pub fn new(settings: Arc<Settings>, address: SocketAddr) -> Self {
        Self {
            clients: Clients::default(),
            traces: Traces::new(&settings),
            started: Instant::now(),
            node: LocalNode::new(settings, address),
            keyspaces: definitions::keyspaces(),
            cache: Mutex::default(),
        }
    }

    /// For an operation on a node that is not running.
    pub fn of_stopped_node(settings: &Arc<Settings>) -> Self {
        Self::new(settings.clone(), (settings.rpc_address, 0).into())
    }

    pub fn keyspace(&self, name: &str) -> Option<&Arc<Keyspace>> {
        self.keyspaces.get(name)
    }

    /// In order of name. A virtual keyspace is one with no replication.
    pub fn keyspaces(&self) -> impl Iterator<Item = &Arc<Keyspace>> {
        self.keyspaces.values()
    }

    /// Where clients can reach the node.
    pub fn address(&self) -> SocketAddr {
        self.node.address
    }

    pub fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    /// The present rows of one of the node's own tables: at least the `wanted` ones.
    pub fn rows(
        &self,
        engine: &Engine,
        table: &Arc<Table>,
        wanted: Wanted,
        limited_to: Option<Uuid>,
        io: Io,
    ) -> Result<Arc<TableStore>> {
        let source =
            definitions::source(table).ok_or_else(|| invalid!("table {} does not exist", table.name))?;
        let schema = engine.schema();
        if let Some(cached) = self.cache.lock().at(schema.version).get(&table.id) {
            return Ok(cached.clone());
        }
        let inputs = Inputs { system: self, engine, schema: &schema, limited_to };
        let mut rows = Rows::new(table, wanted, io);
        match source {
            Source::Empty => {}
            Source::Catalog(fill) | Source::Storage(fill) => fill(&inputs, &mut rows)?,
        }
        let is_reusable = rows.is_whole() && !matches!(source, Source::Storage(_));
        let store = Arc::new(rows.finish());
        if is_reusable {
            self.cache.lock().at(schema.version).insert(table.id, store.clone());
        }
        Ok(store)
    }
}

impl Cache {
    /// Forgets the tables of any other version.
    fn at(&mut self, version: Uuid) -> &mut HashMap<Uuid, Arc<TableStore>> {
        if std::mem::replace(&mut self.version, version) != version {
            self.tables.clear();
        }
        &mut self.tables
    }
}
