//! The tables that tell who the node is, how it is set up, and what its storage holds.

use std::net::SocketAddr;
use std::sync::Arc;

use super::Inputs;
use super::rows::{Field, Rows};
use crate::base::address::reachable;
use crate::base::{Result, Settings};
use crate::protocol::response::CQL_VERSION;
use crate::types::Token;

/// Clients choose their schema queries by this, and cqlsh warns about any other 5.0 release.
pub const RELEASE_VERSION: &str = "5.0.0";
const PARTITIONER: &str = "org.apache.cassandra.dht.Murmur3Partitioner";
/// The node's one token. Alone on the ring it owns every range, and this one cuts the ring in halves.
pub const TOKEN: Token = Token(0);
/// Cassandra's default port between nodes. Nothing listens on it, but drivers and errors name nodes by it.
pub const STORAGE_PORT: i32 = 7000;

pub struct LocalNode {
    settings: Arc<Settings>,
    /// As told to clients, so never a wildcard.
    pub address: SocketAddr,
}

impl LocalNode {
    pub fn new(settings: Arc<Settings>, listening: SocketAddr) -> Self {
        let ip = reachable(settings.broadcast_rpc_address.unwrap_or(listening.ip()));
        Self { settings, address: SocketAddr::new(ip, listening.port()) }
    }
}

pub fn local(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    let LocalNode { settings, address } = &inputs.system.node;
    rows.put(
        &["local"],
        &[
            ("bootstrapped", &"COMPLETED"),
            ("broadcast_address", &address.ip()),
            ("broadcast_port", &STORAGE_PORT),
            ("cluster_name", &settings.cluster_name),
            ("cql_version", &CQL_VERSION),
            ("data_center", &settings.data_center),
            ("host_id", &inputs.engine.host_id()),
            ("listen_address", &address.ip()),
            ("listen_port", &STORAGE_PORT),
            ("native_protocol_version", &"5"),
            ("partitioner", &PARTITIONER),
            ("rack", &settings.rack),
            ("release_version", &RELEASE_VERSION),
            ("rpc_address", &address.ip()),
            ("rpc_port", &i32::from(address.port())),
            ("schema_version", &inputs.schema.version),
            ("tokens", &vec![TOKEN.0.to_string()]),
        ],
    )
}

pub fn settings(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    let settings = inputs.system.node.settings.shown();
    settings.iter().try_for_each(|(name, value)| rows.put(&[name], &[("value", value)]))
}

/// The built indexes. The column `table_name` holds the keyspace, as in Cassandra.
pub fn index_info(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for table in inputs.schema.tables() {
        for index in &table.indexes {
            let key = [table.keyspace.as_str(), &index.name];
            // A table that was dropped since the snapshot has no store, and no rows here.
            if rows.wants(&key) && inputs.engine.store(table).is_built(index) {
                rows.put(&key, &[])?;
            }
        }
    }
    Ok(())
}

pub fn size_estimates(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    estimates(inputs, rows, None)
}

pub fn table_estimates(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    ["local_primary", "primary"]
        .into_iter()
        .try_for_each(|range_type| estimates(inputs, rows, Some(range_type)))
}

/// A row for each table and each half of the ring, over which hashing spreads the partitions evenly.
fn estimates(inputs: &Inputs, rows: &mut Rows, range_type: Option<&str>) -> Result<()> {
    let (least, token) = (i64::MIN.to_string(), TOKEN.0.to_string());
    for table in inputs.schema.tables() {
        let name = [table.keyspace.as_str(), &table.name];
        if !rows.wants(&name) {
            continue;
        }
        let estimate = inputs.engine.store(table).size_estimate();
        let mean = estimate.bytes.checked_div(estimate.partitions).unwrap_or(0);
        let halves =
            [(&least, &token, estimate.partitions.div_ceil(2)), (&token, &least, estimate.partitions / 2)];
        for (start, end, partitions) in halves {
            let fields: [Field; _] = [("mean_partition_size", &mean), ("partitions_count", &partitions)];
            rows.put(&[&name, range_type.as_slice(), &[start, end]].concat(), &fields)?;
        }
    }
    Ok(())
}
