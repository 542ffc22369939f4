//! The catalog as the rows of `system_schema` and `system_virtual_schema`, from which drivers build their metadata.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Inputs;
use super::rows::{Field, Rows};
use crate::base::Result;
use crate::schema::{Column, ColumnKind, Keyspace, Table};

impl Inputs<'_> {
    /// The keyspaces that `system_schema` lists.
    fn stored(&self) -> impl Iterator<Item = &Keyspace> {
        let own = self.system.keyspaces().filter(|keyspace| !keyspace.replication.is_empty());
        self.schema.keyspaces.values().chain(own).map(Arc::as_ref)
    }

    /// The keyspaces that `system_virtual_schema` lists.
    fn unstored(&self) -> impl Iterator<Item = &Keyspace> {
        self.system.keyspaces().filter(|keyspace| keyspace.replication.is_empty()).map(Arc::as_ref)
    }
}

/// Visits the tables whose rows the read may see.
fn each_table<'k>(
    keyspaces: impl Iterator<Item = &'k Keyspace>,
    rows: &mut Rows,
    visit: impl Fn(&Table, &mut Rows) -> Result<()>,
) -> Result<()> {
    for keyspace in keyspaces {
        if !rows.wants(&[&keyspace.name]) {
            continue;
        }
        for table in keyspace.tables.values() {
            if rows.wants(&[&keyspace.name, &table.name]) {
                visit(table, rows)?;
            }
        }
    }
    Ok(())
}

pub fn keyspaces(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for keyspace in inputs.stored() {
        let Keyspace { name, durable_writes, replication, .. } = inputs.schema.as_altered(keyspace);
        if rows.wants(&[name]) {
            rows.put(&[name], &[("durable_writes", durable_writes), ("replication", replication)])?;
        }
    }
    Ok(())
}

pub fn tables(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.stored(), rows, |table, rows| {
        if table.view.is_some() {
            return Ok(());
        }
        // Without `compound`, drivers take the table for COMPACT STORAGE.
        let flags = if table.is_counter() { vec!["compound", "counter"] } else { vec!["compound"] };
        put_with_options(table, &[("flags", &flags)], rows)
    })
}

/// Adds the row of a table or view, with the fields that both have.
pub fn put_with_options(table: &Table, own: &[Field], rows: &mut Rows) -> Result<()> {
    let options = &table.options;
    // As in Cassandra, the options that older drivers do not know are null while they have their defaults.
    let unless_on = |option: bool| (!option).then_some(false);
    rows.put(
        &[&table.keyspace, &table.name],
        &[
            own,
            &[
                ("additional_write_policy", &options.additional_write_policy),
                ("allow_auto_snapshot", &unless_on(options.allow_auto_snapshot)),
                ("bloom_filter_fp_chance", &options.bloom_filter_fp_chance),
                ("caching", &options.caching),
                ("cdc", &options.cdc.then_some(true)),
                ("comment", &options.comment),
                ("compaction", &options.compaction),
                ("compression", &options.compression),
                ("crc_check_chance", &options.crc_check_chance),
                ("dclocal_read_repair_chance", &0.0),
                ("default_time_to_live", &options.default_time_to_live),
                ("extensions", &BTreeMap::new()),
                ("gc_grace_seconds", &options.gc_grace_seconds),
                ("id", &table.id),
                ("incremental_backups", &unless_on(options.incremental_backups)),
                ("max_index_interval", &options.max_index_interval),
                ("memtable", &Some(options.memtable.as_str()).filter(|memtable| *memtable != "default")),
                ("memtable_flush_period_in_ms", &options.memtable_flush_period_in_ms),
                ("min_index_interval", &options.min_index_interval),
                ("read_repair", &options.read_repair),
                ("read_repair_chance", &0.0),
                ("speculative_retry", &options.speculative_retry),
            ],
        ]
        .concat(),
    )
}

pub fn columns(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.stored(), rows, columns_of)
}

fn columns_of(table: &Table, rows: &mut Rows) -> Result<()> {
    let partition_key_columns = table.partition_key().len() as i32;
    for (column, index) in table.columns.iter().zip(0..) {
        let (position, order) = match column.kind {
            ColumnKind::PartitionKey => (index, "none"),
            ColumnKind::Clustering { descending } => {
                (index - partition_key_columns, if descending { "desc" } else { "asc" })
            }
            ColumnKind::Static | ColumnKind::Regular => (-1, "none"),
        };
        rows.put(
            &[&table.keyspace, &table.name, &column.name],
            &[
                ("clustering_order", &order),
                ("column_name_bytes", &column.name),
                ("kind", &kind(column)),
                ("position", &position),
                ("type", &column.ty.to_string()),
            ],
        )?;
    }
    Ok(())
}

fn kind(column: &Column) -> &'static str {
    match column.kind {
        ColumnKind::PartitionKey => "partition_key",
        ColumnKind::Clustering { .. } => "clustering",
        ColumnKind::Static => "static",
        ColumnKind::Regular => "regular",
    }
}

pub fn column_masks(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.stored(), rows, |table, rows| {
        for column in &table.columns {
            let Some(mask) = &column.mask else { continue };
            let (mut nulls, mut types, mut values) = (Vec::new(), Vec::new(), Vec::new());
            for (ty, value) in mask.arguments(&column.ty) {
                nulls.push(value.is_none());
                types.push(ty.to_string());
                values.push(ty.text(value.unwrap_or_default()));
            }
            rows.put(
                &[&table.keyspace, &table.name, &column.name],
                &[
                    ("function_argument_nulls", &nulls),
                    ("function_argument_types", &types),
                    ("function_argument_values", &values),
                    ("function_keyspace", &"system"),
                    ("function_name", &mask.function),
                ],
            )?;
        }
        Ok(())
    })
}

pub fn dropped_columns(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.stored(), rows, |table, rows| {
        table.dropped_columns.iter().try_for_each(|dropped| {
            let (column, millis) = (&dropped.column, dropped.timestamp.0 / 1000);
            rows.put(
                &[&table.keyspace, &table.name, &column.name],
                &[("dropped_time", &millis), ("kind", &kind(column)), ("type", &column.ty.to_string())],
            )
        })
    })
}

pub fn indexes(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.stored(), rows, |table, rows| {
        table.indexes.iter().try_for_each(|index| {
            let key = [table.keyspace.as_str(), &table.name, &index.name];
            let kind = if index.is_attached() { "CUSTOM" } else { "COMPOSITES" };
            rows.put(&key, &[("kind", &kind), ("options", &index.options)])
        })
    })
}

pub fn types(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for definition in inputs.stored().flat_map(|keyspace| keyspace.types.values()) {
        let key = [definition.keyspace.as_str(), &definition.name];
        if rows.wants(&key) {
            let (names, types): (Vec<_>, Vec<_>) =
                definition.fields.iter().map(|(name, ty)| (name.as_str(), ty.to_string())).unzip();
            rows.put(&key, &[("field_names", &names), ("field_types", &types)])?;
        }
    }
    Ok(())
}

pub fn virtual_keyspaces(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    inputs.unstored().try_for_each(|keyspace| rows.put(&[&keyspace.name], &[]))
}

pub fn virtual_tables(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.unstored(), rows, |table, rows| {
        rows.put(&[&table.keyspace, &table.name], &[("comment", &table.options.comment)])
    })
}

pub fn virtual_columns(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    each_table(inputs.unstored(), rows, columns_of)
}
