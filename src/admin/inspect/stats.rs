//! `tablestats`: each table's files, memory and traffic. A line of nodetool's that is not measured is left out.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::dotted;
use crate::admin::layout::{or_nan, size};
use crate::admin::{Tables, Task};
use crate::base::{Progress, Result};
use crate::query::Context;
use crate::require;
use crate::schema::Table;
use crate::storage::TableStore;

const RULE: &str = "----------------";

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableStats {
    /// Keyspaces or tables [default: all of them]
    #[arg(value_name = "KEYSPACE[.TABLE]")]
    names: Vec<String>,
    /// Show the tables that are not named
    #[arg(short)]
    ignore: bool,
    /// Sizes in KiB, MiB and so on
    #[arg(short = 'H', long)]
    human_readable: bool,
    /// The same as --json
    #[arg(short = 'F', long, value_parser = ["json"])]
    format: Option<String>,
    /// Sort by a number of the JSON, such as space_used_live, greatest first
    #[arg(short, long, value_name = "KEY")]
    sort: Option<String>,
    /// Show only the first tables in that order
    #[arg(short, long, value_name = "N", requires = "sort")]
    top: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Stats {
    keyspace: String,
    table: String,
    sstable_count: u64,
    run_count: u64,
    max_sstable_size: u64,
    space_used_live: u64,
    sstable_compression_ratio: Option<f64>,
    number_of_partitions_estimate: u64,
    memtable_data_size: u64,
    local_read_count: u64,
    local_read_latency_ms: Option<f64>,
    local_write_count: u64,
    local_write_latency_ms: Option<f64>,
    pending_flushes: u64,
    compacted_partition_minimum_bytes: u64,
    compacted_partition_maximum_bytes: u64,
    compacted_partition_mean_bytes: u64,
    average_live_rows_per_slice: Option<f64>,
    maximum_live_rows_per_slice: u64,
    average_tombstones_per_slice: Option<f64>,
    maximum_tombstones_per_slice: u64,
    droppable_tombstone_ratio: f64,
}

impl Task for TableStats {
    type Output = Vec<Stats>;

    fn run(&self, context: &Context, _: &Progress) -> Result<Vec<Stats>> {
        let mut named = BTreeSet::new();
        for name in &self.names {
            named.extend(dotted(name).resolve(context)?.iter().map(|table| table.id));
        }
        let mut stores = Tables::default().stores(context)?;
        stores.retain(|(table, _)| self.names.is_empty() || named.contains(&table.id) != self.ignore);
        let mut all: Vec<_> = stores.iter().map(|(table, store)| Stats::of(context, table, store)).collect();
        if let Some(key) = &self.sort {
            let keys = Stats::sort_keys();
            require!(keys.contains(key), "Cannot sort by {key}. The keys are {}", keys.join(", "));
            // Numbers that are not negative sort as their bits do.
            let number = |stats: &Stats| serde_json::json!(stats)[key].as_f64().map(f64::to_bits);
            all.sort_by_cached_key(|stats| std::cmp::Reverse(number(stats)));
        }
        all.truncate(self.top.unwrap_or(usize::MAX));
        Ok(all)
    }

    fn print(&self, all: &Vec<Stats>, out: &mut dyn Write) -> io::Result<()> {
        if self.format.is_some() {
            return writeln!(out, "{}", serde_json::to_string_pretty(all)?);
        }
        writeln!(out, "Total number of tables: {}\n{RULE}", all.len())?;
        if self.sort.is_some() {
            for stats in all {
                self.print_table(stats, &format!("{}.{}", stats.keyspace, stats.table), "\t", out)?;
            }
            return writeln!(out, "{RULE}");
        }
        for tables in all.chunk_by(|left, right| left.keyspace == right.keyspace) {
            print_keyspace(tables, out)?;
            tables.iter().try_for_each(|stats| self.print_table(stats, &stats.table, "\t\t", out))?;
            writeln!(out, "{RULE}")?;
        }
        Ok(())
    }
}

impl TableStats {
    fn print_table(&self, stats: &Stats, name: &str, indent: &str, out: &mut dyn Write) -> io::Result<()> {
        let size = |bytes| size(bytes, self.human_readable);
        let decimal = |value, digits: usize| format!("{:.digits$}", or_nan(value));
        let mut line = |label: &str, value: &dyn std::fmt::Display| writeln!(out, "{indent}{label}: {value}");
        line("Table", &name)?;
        line("SSTable count", &stats.sstable_count)?;
        line("Run count", &stats.run_count)?;
        line("Max SSTable size", &size(stats.max_sstable_size))?;
        line("Space used (live)", &size(stats.space_used_live))?;
        line("SSTable Compression Ratio", &decimal(stats.sstable_compression_ratio, 5))?;
        line("Number of partitions (estimate)", &stats.number_of_partitions_estimate)?;
        line("Memtable data size", &size(stats.memtable_data_size))?;
        line("Local read count", &stats.local_read_count)?;
        line("Local read latency", &(decimal(stats.local_read_latency_ms, 3) + " ms"))?;
        line("Local write count", &stats.local_write_count)?;
        line("Local write latency", &(decimal(stats.local_write_latency_ms, 3) + " ms"))?;
        line("Pending flushes", &stats.pending_flushes)?;
        line("Compacted partition minimum bytes", &stats.compacted_partition_minimum_bytes)?;
        line("Compacted partition maximum bytes", &stats.compacted_partition_maximum_bytes)?;
        line("Compacted partition mean bytes", &stats.compacted_partition_mean_bytes)?;
        line("Average live cells per slice (since start)", &decimal(stats.average_live_rows_per_slice, 1))?;
        line("Maximum live cells per slice (since start)", &stats.maximum_live_rows_per_slice)?;
        line("Average tombstones per slice (since start)", &decimal(stats.average_tombstones_per_slice, 1))?;
        line("Maximum tombstones per slice (since start)", &stats.maximum_tombstones_per_slice)?;
        line("Droppable tombstone ratio", &decimal(Some(stats.droppable_tombstone_ratio), 5))?;
        writeln!(out)
    }
}

fn print_keyspace(tables: &[Stats], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Keyspace: {}", tables[0].keyspace)?;
    let mut traffic = |kind: &str, of: fn(&Stats) -> (u64, Option<f64>)| {
        let count: u64 = tables.iter().map(|stats| of(stats).0).sum();
        let millis: f64 =
            tables.iter().map(of).map(|(count, mean)| count as f64 * mean.unwrap_or_default()).sum();
        writeln!(out, "\t{kind} Count: {count}\n\t{kind} Latency: {:.6} ms", millis / count as f64)
    };
    traffic("Read", |stats| (stats.local_read_count, stats.local_read_latency_ms))?;
    traffic("Write", |stats| (stats.local_write_count, stats.local_write_latency_ms))?;
    writeln!(out, "\tPending Flushes: {}", tables.iter().map(|stats| stats.pending_flushes).sum::<u64>())
}

impl Stats {
    fn of(context: &Context, table: &Table, store: &TableStore) -> Self {
        let (traffic, figures) = (store.activity.traffic(), context.engine.figures(store));
        let partitions = &figures.partition_bytes;
        Self {
            keyspace: table.keyspace.clone(),
            table: table.name.clone(),
            sstable_count: figures.sstables,
            run_count: figures.runs,
            max_sstable_size: figures.largest_sstable,
            space_used_live: figures.sstable_bytes,
            sstable_compression_ratio: figures.compression_ratio,
            number_of_partitions_estimate: partitions.distribution.count() + figures.memtable_partitions,
            memtable_data_size: figures.memtable_bytes,
            local_read_count: traffic.reads,
            local_read_latency_ms: traffic.read_nanos.mean().map(|nanos| nanos / 1e6),
            local_write_count: traffic.writes,
            local_write_latency_ms: traffic.write_nanos.mean().map(|nanos| nanos / 1e6),
            pending_flushes: figures.pending_flushes,
            compacted_partition_minimum_bytes: partitions.distribution.least().unwrap_or_default(),
            compacted_partition_maximum_bytes: partitions.distribution.greatest().unwrap_or_default(),
            compacted_partition_mean_bytes: partitions.mean().unwrap_or_default() as u64,
            average_live_rows_per_slice: traffic.live_rows.mean(),
            maximum_live_rows_per_slice: traffic.live_rows.distribution.greatest().unwrap_or_default(),
            average_tombstones_per_slice: traffic.tombstones.mean(),
            maximum_tombstones_per_slice: traffic.tombstones.distribution.greatest().unwrap_or_default(),
            droppable_tombstone_ratio: figures.droppable_ratio,
        }
    }

    fn sort_keys() -> Vec<String> {
        let fields = serde_json::json!(Self::default());
        let fields = fields.as_object().into_iter().flatten();
        fields.filter(|(_, value)| !value.is_string()).map(|(key, _)| key.clone()).collect()
    }
}
