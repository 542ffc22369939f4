//! Writes the CQL that creates an object, laid out as Cassandra does.
//!
//! Every name goes through `quote_name` and every text through `quote_string`, so the output replays to the
//! same schema whatever they hold.

use std::collections::{HashMap, HashSet};

use cql_grammar::{quote_name, quote_string, quote_type_name};
use itertools::Itertools;

use super::element::Element;
use crate::query::reading::table_text;
use crate::schema::{
    Column, ColumnId, ColumnKind, DroppedColumn, Index, Keyspace, OptionMap, Schema, SystemKeyspace, Table,
    TableOptions, class_name,
};
use crate::types::UserType;
use crate::types::number::double_text;

/// With `internals`, a table also gets its id and the history of its dropped columns.
pub fn create(element: &Element, schema: &Schema, internals: bool) -> String {
    let is_virtual = SystemKeyspace::named(element.keyspace()) == Some(SystemKeyspace::Virtual);
    match *element {
        Element::Keyspace(Keyspace { name, .. }) if is_virtual => {
            for_reference("Keyspace", name, &format!("VIRTUAL KEYSPACE {name};"))
        }
        Element::Table(table) if is_virtual => {
            let comment = format!("comment = {}", quote_string(&table.options.comment));
            let structure = format!("VIRTUAL {}", definition(table, &[], internals, [comment]));
            for_reference("Table", &table_text(table), &structure)
        }
        Element::Keyspace(keyspace) => create_keyspace(schema.as_altered(keyspace)),
        Element::Type(definition) => create_type(definition),
        Element::Table(table) => create_table(table, internals),
        Element::Index(table, index) => create_index(table, index),
        Element::View(view) => create_view(view, schema, internals),
    }
}

fn create_index(table: &Table, index: &Index) -> String {
    let mut options = index.options.clone();
    let target = options.remove("target").unwrap_or_default();
    let head = format!("INDEX {} ON {} ({target})", quote_name(&index.name), table_text(table));
    let Some(class) = options.remove("class_name") else { return format!("CREATE {head};") };
    let with = (!options.is_empty()).then(|| format!(" WITH OPTIONS = {}", map_literal(entries(&options))));
    format!("CREATE CUSTOM {head} USING {}{};", quote_string(&class), with.unwrap_or_default())
}

fn for_reference(kind: &str, name: &str, structure: &str) -> String {
    format!(
        "/*\nWarning: {kind} {name} is a virtual {} and cannot be recreated with CQL.\n\
         Structure, for reference:\n{structure}\n*/",
        kind.to_lowercase()
    )
}

fn create_keyspace(keyspace: &Keyspace) -> String {
    let class = ("class", class_name(&keyspace.replication));
    let options = entries(&keyspace.replication).filter(|(key, _)| *key != "class");
    format!(
        "CREATE KEYSPACE {} WITH replication = {}  AND durable_writes = {};",
        quote_name(&keyspace.name),
        map_literal([class].into_iter().chain(options)),
        keyspace.durable_writes
    )
}

fn create_type(definition: &UserType) -> String {
    let name = quote_type_name(&definition.name);
    let fields = definition.fields.iter().map(|(field, ty)| format!("{} {ty}", quote_name(field)));
    format!("CREATE TYPE {}.{name} {};", quote_name(&definition.keyspace), block(fields))
}

/// A dropped column is created, dropped at its timestamp, and added again if it has returned.
fn create_table(table: &Table, internals: bool) -> String {
    // A key column may have been renamed to a dropped column's name, and then the two cannot both be declared.
    let key_names: HashSet<&str> = table.primary_key().iter().map(|column| &*column.name).collect();
    let dropped: Vec<&DroppedColumn> = (table.dropped_columns.iter())
        .filter(|dropped| internals && !key_names.contains(&*dropped.column.name))
        .collect();
    let present: HashMap<ColumnId, &Column> =
        table.columns.iter().map(|column| (column.id, column)).collect();
    let name = table_text(table);
    let mut text = format!("CREATE {}", definition(table, &dropped, internals, options(&table.options)));
    for DroppedColumn { column, timestamp } in dropped {
        text += &format!(
            "\nALTER TABLE {name} DROP {} USING TIMESTAMP {};",
            quote_name(&column.name),
            timestamp.0
        );
        if let Some(returned) = present.get(&column.id) {
            text += &format!("\nALTER TABLE {name} ADD {};", declaration(returned));
        }
    }
    text
}

fn create_view(view: &Table, schema: &Schema, internals: bool) -> String {
    let Some((definition, base)) = view.view.as_ref().zip(schema.base_of(view)) else { return String::new() };
    let mut names = view.columns.iter().map(|column| quote_name(&column.name).into_owned());
    let options = options(&view.options).filter(|option| !option.starts_with("default_time_to_live"));
    format!(
        "CREATE MATERIALIZED VIEW {} AS\n    SELECT {}\n    FROM {}\n    WHERE {}\n    PRIMARY KEY ({})\n WITH {};",
        table_text(view),
        if definition.selected.is_none() { "*".into() } else { names.join(", ") },
        table_text(base),
        definition.where_clause(&base.columns),
        primary_key(view),
        clauses(view, internals, options)
    )
}

fn definition(
    table: &Table,
    dropped: &[&DroppedColumn],
    internals: bool,
    options: impl IntoIterator<Item = String>,
) -> String {
    let dropped_ids: HashSet<ColumnId> = dropped.iter().map(|dropped| dropped.column.id).collect();
    let mut columns: Vec<_> =
        table.columns.iter().filter(|column| !dropped_ids.contains(&column.id)).collect();
    // Unlike `SELECT *`, DESCRIBE puts the columns of many cells after the others of their kind.
    columns[table.primary_key().len()..]
        .sort_by_key(|column| (column.kind != ColumnKind::Static, column.ty.is_multi_cell()));
    let mut lines: Vec<_> =
        columns.into_iter().chain(dropped.iter().map(|dropped| &dropped.column)).map(declaration).collect();
    if let [_] = table.primary_key() {
        lines[0] += " PRIMARY KEY";
    } else {
        lines.push(format!("PRIMARY KEY ({})", primary_key(table)));
    }
    let clauses = clauses(table, internals, options);
    format!("TABLE {} {} WITH {clauses};", table_text(table), block(lines.into_iter()))
}

/// What follows WITH.
fn clauses(table: &Table, internals: bool, options: impl IntoIterator<Item = String>) -> String {
    let order = |column: &Column| {
        format!("{} {}", quote_name(&column.name), if column.is_descending() { "DESC" } else { "ASC" })
    };
    let order = table.clustering().iter().map(order).join(", ");
    let id = internals.then(|| format!("ID = {}", table.id));
    let order = (!order.is_empty()).then(|| format!("CLUSTERING ORDER BY ({order})"));
    id.into_iter().chain(order).chain(options).join("\n    AND ")
}

fn primary_key(table: &Table) -> String {
    let name = |column: &Column| quote_name(&column.name).into_owned();
    let partition = match table.partition_key() {
        [only] => name(only),
        columns => format!("({})", columns.iter().map(name).join(", ")),
    };
    [partition].into_iter().chain(table.clustering().iter().map(name)).join(", ")
}

fn options(options: &TableOptions) -> impl Iterator<Item = String> {
    [
        ("additional_write_policy", quote_string(&options.additional_write_policy)),
        ("allow_auto_snapshot", options.allow_auto_snapshot.to_string()),
        ("bloom_filter_fp_chance", double_text(options.bloom_filter_fp_chance)),
        ("caching", map_literal(entries(&options.caching))),
        ("cdc", options.cdc.to_string()),
        ("comment", quote_string(&options.comment)),
        ("compaction", map_literal(entries(&options.compaction))),
        ("compression", map_literal(entries(&options.compression))),
        ("memtable", quote_string(&options.memtable)),
        ("crc_check_chance", double_text(options.crc_check_chance)),
        ("default_time_to_live", options.default_time_to_live.to_string()),
        ("extensions", "{}".to_owned()),
        ("gc_grace_seconds", options.gc_grace_seconds.to_string()),
        ("incremental_backups", options.incremental_backups.to_string()),
        ("max_index_interval", options.max_index_interval.to_string()),
        ("memtable_flush_period_in_ms", options.memtable_flush_period_in_ms.to_string()),
        ("min_index_interval", options.min_index_interval.to_string()),
        ("read_repair", quote_string(&options.read_repair)),
        ("speculative_retry", quote_string(&options.speculative_retry)),
    ]
    .into_iter()
    .map(|(name, value)| format!("{name} = {value}"))
}

fn declaration(column: &Column) -> String {
    let suffix = if column.kind == ColumnKind::Static { " static" } else { "" };
    let mask = column.mask.as_ref().map(|mask| {
        let mut arguments = mask.arguments(&column.ty).map(|(ty, value)| ty.literal(value));
        format!(" MASKED WITH system.{}({})", mask.function, arguments.join(", "))
    });
    format!("{} {}{suffix}{}", quote_name(&column.name), column.ty, mask.unwrap_or_default())
}

fn entries(map: &OptionMap) -> impl Iterator<Item = (&str, &str)> {
    map.iter().map(|(key, value)| (&**key, &**value))
}

fn map_literal<'a>(entries: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut entries = entries.map(|(key, value)| format!("{}: {}", quote_string(key), quote_string(value)));
    format!("{{{}}}", entries.join(", "))
}

fn block(mut lines: impl Iterator<Item = String>) -> String {
    format!("(\n    {}\n)", lines.join(",\n    "))
}
