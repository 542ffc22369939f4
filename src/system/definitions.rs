//! The node's own keyspaces and tables, with the columns that Cassandra 5.0 gives them, and the source of each
//! table's rows. Drivers decode by these names and types.

use std::collections::BTreeMap;
use std::sync::Arc;

use md5::{Digest, Md5};

use super::rows::Rows;
use super::{Inputs, auth, catalog, clients, node, traces, views};
use crate::base::Result;
use crate::schema::{Column, ColumnId, ColumnKind, Keyspace, StorageId, Table, TableOptions, option_map};
use crate::types::CqlType;

type Fill = fn(&Inputs, &mut Rows) -> Result<()>;

#[derive(Clone, Copy)]
pub enum Source {
    /// The node has none of what the table lists, such as peers. Clients read it all the same.
    Empty,
    /// Rows that change only with the catalog.
    Catalog(Fill),
    /// Rows that change with the data or the traffic.
    Storage(Fill),
}

/// Columns are written `name type, name type`, and a column with no type is `text`.
struct Definition {
    name: &'static str,
    comment: &'static str,
    partition_key: &'static str,
    clustering: &'static str,
    /// Lists of regular columns, so that tables can share one.
    regular: &'static [&'static str],
    source: Source,
}

#[derive(Clone, Copy)]
enum Replication {
    Virtual,
    Local,
    Simple(&'static str),
}

const KEYSPACES: [(&str, Replication, &[Definition]); 7] = [
    ("system", Replication::Local, SYSTEM),
    ("system_auth", Replication::Simple("1"), AUTH),
    ("system_distributed", Replication::Simple("3"), DISTRIBUTED),
    ("system_schema", Replication::Local, SCHEMA),
    ("system_traces", Replication::Simple("2"), TRACES),
    ("system_views", Replication::Virtual, VIRTUAL_TABLES),
    ("system_virtual_schema", Replication::Virtual, VIRTUAL_SCHEMA),
];

const PEER: &str = "data_center, host_id uuid, rack, release_version, schema_version uuid, tokens set<text>";
const ESTIMATE: &str = "mean_partition_size bigint, partitions_count bigint";
const COLUMN: &str = "clustering_order, column_name_bytes blob, kind, position int, type";
const OPTIONS: &str = "additional_write_policy, allow_auto_snapshot boolean, bloom_filter_fp_chance double, \
    caching frozen<map<text,text>>, cdc boolean, comment, compaction frozen<map<text,text>>, \
    compression frozen<map<text,text>>, crc_check_chance double, dclocal_read_repair_chance double, \
    default_time_to_live int, extensions frozen<map<text,blob>>, gc_grace_seconds int, id uuid, \
    incremental_backups boolean, max_index_interval int, memtable, memtable_flush_period_in_ms int, \
    min_index_interval int, read_repair, read_repair_chance double, speculative_retry";

const SYSTEM: &[Definition] = &[
    Definition {
        name: "IndexInfo",
        comment: "built column indexes",
        partition_key: "table_name",
        clustering: "index_name",
        regular: &["value blob"],
        source: Source::Storage(node::index_info),
    },
    Definition {
        name: "built_views",
        comment: "built views",
        partition_key: "keyspace_name",
        clustering: "view_name",
        regular: &["status_replicated boolean"],
        source: Source::Storage(views::built),
    },
    Definition {
        name: "local",
        comment: "information about the local node",
        partition_key: "key",
        clustering: "",
        regular: &[
            PEER,
            "bootstrapped, broadcast_address inet, broadcast_port int, cluster_name, cql_version, \
             gossip_generation int, listen_address inet, listen_port int, native_protocol_version, \
             partitioner, rpc_address inet, rpc_port int, truncated_at map<uuid,blob>",
        ],
        source: Source::Catalog(node::local),
    },
    Definition {
        name: "peers",
        comment: "information about known peers in the cluster",
        partition_key: "peer inet",
        clustering: "",
        regular: &[PEER, "preferred_ip inet, rpc_address inet"],
        source: Source::Empty,
    },
    Definition {
        name: "peers_v2",
        comment: "information about known peers in the cluster",
        partition_key: "peer inet",
        clustering: "peer_port int",
        regular: &[PEER, "native_address inet, native_port int, preferred_ip inet, preferred_port int"],
        source: Source::Empty,
    },
    Definition {
        name: "prepared_statements",
        comment: "prepared statements that outlive a restart",
        partition_key: "prepared_id blob",
        clustering: "",
        regular: &["logged_keyspace, query_string"],
        source: Source::Empty,
    },
    Definition {
        name: "size_estimates",
        comment: "per-table primary range size estimates",
        partition_key: "keyspace_name",
        clustering: "table_name, range_start, range_end",
        regular: &[ESTIMATE],
        source: Source::Storage(node::size_estimates),
    },
    Definition {
        name: "table_estimates",
        comment: "per-table range size estimates",
        partition_key: "keyspace_name",
        clustering: "table_name, range_type, range_start, range_end",
        regular: &[ESTIMATE],
        source: Source::Storage(node::table_estimates),
    },
];

const SCHEMA: &[Definition] = &[
    Definition {
        name: "aggregates",
        comment: "user defined aggregate definitions",
        partition_key: "keyspace_name",
        clustering: "aggregate_name, argument_types frozen<list<text>>",
        regular: &["final_func, initcond, return_type, state_func, state_type"],
        source: Source::Empty,
    },
    Definition {
        name: "column_masks",
        comment: "column dynamic data masks",
        partition_key: "keyspace_name",
        clustering: "table_name, column_name",
        regular: &[
            "function_argument_nulls frozen<list<boolean>>, function_argument_types frozen<list<text>>, \
             function_argument_values frozen<list<text>>, function_keyspace, function_name",
        ],
        source: Source::Catalog(catalog::column_masks),
    },
    Definition {
        name: "columns",
        comment: "column definitions",
        partition_key: "keyspace_name",
        clustering: "table_name, column_name",
        regular: &[COLUMN],
        source: Source::Catalog(catalog::columns),
    },
    Definition {
        name: "dropped_columns",
        comment: "dropped column registry",
        partition_key: "keyspace_name",
        clustering: "table_name, column_name",
        regular: &["dropped_time timestamp, kind, type"],
        source: Source::Catalog(catalog::dropped_columns),
    },
    Definition {
        name: "functions",
        comment: "user defined function definitions",
        partition_key: "keyspace_name",
        clustering: "function_name, argument_types frozen<list<text>>",
        regular: &[
            "argument_names frozen<list<text>>, body, called_on_null_input boolean, language, return_type",
        ],
        source: Source::Empty,
    },
    Definition {
        name: "indexes",
        comment: "secondary index definitions",
        partition_key: "keyspace_name",
        clustering: "table_name, index_name",
        regular: &["kind, options frozen<map<text,text>>"],
        source: Source::Catalog(catalog::indexes),
    },
    Definition {
        name: "keyspaces",
        comment: "keyspace definitions",
        partition_key: "keyspace_name",
        clustering: "",
        regular: &["durable_writes boolean, replication frozen<map<text,text>>"],
        source: Source::Catalog(catalog::keyspaces),
    },
    Definition {
        name: "tables",
        comment: "table definitions",
        partition_key: "keyspace_name",
        clustering: "table_name",
        regular: &[OPTIONS, "flags frozen<set<text>>"],
        source: Source::Catalog(catalog::tables),
    },
    Definition {
        name: "triggers",
        comment: "trigger definitions",
        partition_key: "keyspace_name",
        clustering: "table_name, trigger_name",
        regular: &["options frozen<map<text,text>>"],
        source: Source::Empty,
    },
    Definition {
        name: "types",
        comment: "user defined type definitions",
        partition_key: "keyspace_name",
        clustering: "type_name",
        regular: &["field_names frozen<list<text>>, field_types frozen<list<text>>"],
        source: Source::Catalog(catalog::types),
    },
    Definition {
        name: "views",
        comment: "view definitions",
        partition_key: "keyspace_name",
        clustering: "view_name",
        regular: &[OPTIONS, "base_table_id uuid, base_table_name, include_all_columns boolean, where_clause"],
        source: Source::Catalog(views::definitions),
    },
];

const VIRTUAL_TABLES: &[Definition] = &[
    Definition {
        name: "clients",
        comment: "currently connected clients",
        partition_key: "address inet",
        clustering: "port int",
        regular: &["client_options frozen<map<text,text>>, connection_stage, driver_name, driver_version, \
             hostname, keyspace_name, protocol_version int, request_count bigint, ssl_cipher_suite, \
             ssl_enabled boolean, ssl_protocol, username"],
        source: Source::Storage(clients::clients),
    },
    Definition {
        name: "settings",
        comment: "current settings",
        partition_key: "name",
        clustering: "",
        regular: &["value"],
        source: Source::Catalog(node::settings),
    },
];

const VIRTUAL_SCHEMA: &[Definition] = &[
    Definition {
        name: "columns",
        comment: "virtual column definitions",
        partition_key: "keyspace_name",
        clustering: "table_name, column_name",
        regular: &[COLUMN],
        source: Source::Catalog(catalog::virtual_columns),
    },
    Definition {
        name: "keyspaces",
        comment: "virtual keyspace definitions",
        partition_key: "keyspace_name",
        clustering: "",
        regular: &[],
        source: Source::Catalog(catalog::virtual_keyspaces),
    },
    Definition {
        name: "tables",
        comment: "virtual table definitions",
        partition_key: "keyspace_name",
        clustering: "table_name",
        regular: &["comment"],
        source: Source::Catalog(catalog::virtual_tables),
    },
];

const AUTH: &[Definition] = &[
    Definition {
        name: "cidr_groups",
        comment: "cidr groups to cidrs mapping",
        partition_key: "cidr_group",
        clustering: "",
        regular: &["cidrs frozen<set<tuple<inet,smallint>>>"],
        source: Source::Empty,
    },
    Definition {
        name: "cidr_permissions",
        comment: "user cidr permissions",
        partition_key: "role",
        clustering: "",
        regular: &["cidr_groups frozen<set<text>>"],
        source: Source::Empty,
    },
    Definition {
        name: "identity_to_role",
        comment: "mtls authorized identities lookup table",
        partition_key: "identity",
        clustering: "",
        regular: &["role"],
        source: Source::Empty,
    },
    Definition {
        name: "network_permissions",
        comment: "user network permissions",
        partition_key: "role",
        clustering: "",
        regular: &["dcs frozen<set<text>>"],
        source: Source::Empty,
    },
    Definition {
        name: "resource_role_permissons_index",
        comment: "index of db roles with permissions granted on a resource",
        partition_key: "resource",
        clustering: "role",
        regular: &[],
        source: Source::Catalog(auth::resource_roles),
    },
    Definition {
        name: "role_members",
        comment: "role memberships lookup table",
        partition_key: "role",
        clustering: "member",
        regular: &[],
        source: Source::Catalog(auth::role_members),
    },
    Definition {
        name: "role_permissions",
        comment: "permissions granted to db roles",
        partition_key: "role",
        clustering: "resource",
        regular: &["permissions set<text>"],
        source: Source::Catalog(auth::role_permissions),
    },
    Definition {
        name: "roles",
        comment: "role definitions",
        partition_key: "role",
        clustering: "",
        regular: &["can_login boolean, is_superuser boolean, member_of set<text>, salted_hash"],
        source: Source::Catalog(auth::roles),
    },
];

const DISTRIBUTED: &[Definition] = &[Definition {
    name: "view_build_status",
    comment: "Materialized View build status",
    partition_key: "keyspace_name, view_name",
    clustering: "host_id uuid",
    regular: &["status"],
    source: Source::Storage(views::build_status),
}];

const TRACES: &[Definition] = &[
    Definition {
        name: "events",
        comment: "tracing events",
        partition_key: "session_id uuid",
        clustering: "event_id timeuuid",
        regular: &["activity, source inet, source_elapsed int, source_port int, thread"],
        source: Source::Storage(traces::events),
    },
    Definition {
        name: "sessions",
        comment: "tracing sessions",
        partition_key: "session_id uuid",
        clustering: "",
        regular: &["client inet, command, coordinator inet, coordinator_port int, duration int, \
             parameters map<text,text>, request, started_at timestamp"],
        source: Source::Storage(traces::sessions),
    },
];

pub fn keyspaces() -> BTreeMap<&'static str, Arc<Keyspace>> {
    let keyspace = |(name, replication, tables): (&'static str, Replication, &[Definition])| {
        let replication = match replication {
            Replication::Virtual => option_map([]),
            Replication::Local => option_map([("class", "org.apache.cassandra.locator.LocalStrategy")]),
            Replication::Simple(factor) => option_map([
                ("class", "org.apache.cassandra.locator.SimpleStrategy"),
                ("replication_factor", factor),
            ]),
        };
        let tables = tables.iter().map(|table| (table.name.into(), Arc::new(table.build(name)))).collect();
        (
            name,
            Arc::new(Keyspace {
                name: name.into(),
                replication,
                durable_writes: true,
                tables,
                types: BTreeMap::new(),
            }),
        )
    };
    KEYSPACES.into_iter().map(keyspace).collect()
}

pub fn source(table: &Table) -> Option<Source> {
    let (_, _, tables) = KEYSPACES.iter().find(|(name, ..)| *name == table.keyspace)?;
    tables.iter().find(|definition| definition.name == table.name).map(|definition| definition.source)
}

impl Definition {
    fn build(&self, keyspace: &str) -> Table {
        let mut regular: Vec<_> =
            self.regular.iter().flat_map(|list| columns(list, ColumnKind::Regular)).collect();
        regular.sort_by_key(|(name, ..)| *name);
        let columns = columns(self.partition_key, ColumnKind::PartitionKey)
            .chain(columns(self.clustering, ColumnKind::Clustering { descending: false }))
            .chain(regular)
            .zip(0..)
            .map(|((name, ty, kind), id)| Column {
                id: ColumnId(id),
                name: name.into(),
                ty,
                kind,
                mask: None,
            });
        // The id that Cassandra gives the same table.
        let digest = Md5::new().chain_update(keyspace).chain_update(self.name).finalize();
        let id = uuid::Builder::from_md5_bytes(digest.into()).into_uuid();
        Table {
            keyspace: keyspace.into(),
            name: self.name.into(),
            id,
            storage_id: StorageId(id.as_u64_pair().0),
            columns: columns.collect(),
            dropped_columns: Vec::new(),
            indexes: Vec::new(),
            view: None,
            options: TableOptions {
                comment: self.comment.into(),
                gc_grace_seconds: 0,
                ..TableOptions::default()
            },
        }
    }
}

fn columns(list: &str, kind: ColumnKind) -> impl Iterator<Item = (&str, CqlType, ColumnKind)> {
    list.split_terminator(", ").map(move |column| {
        let (name, ty) = column.split_once(' ').unwrap_or((column, "text"));
        (name, column_type(ty), kind)
    })
}

fn column_type(text: &str) -> CqlType {
    match text.strip_suffix('>').and_then(|open| open.split_once('<')) {
        Some(("frozen", inner)) => column_type(inner).freeze(),
        Some(("list", element)) => CqlType::list(column_type(element), false),
        Some(("set", element)) => CqlType::set(column_type(element), false),
        Some(("tuple", fields)) => CqlType::Tuple(fields.split(',').map(column_type).collect()),
        Some(("map", entry)) if let Some((key, value)) = entry.split_once(',') => {
            CqlType::map(column_type(key), column_type(value), false)
        }
        _ => CqlType::native(text).expect("the definitions above name only types that exist"),
    }
}
