//! `tablehistograms`: percentiles of what a table's reads and writes cost, and of its partitions' sizes.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::dotted;
use crate::admin::layout::or_nan;
use crate::admin::{Tables, Task};
use crate::base::metrics::Distribution;
use crate::base::{Progress, Result};
use crate::query::Context;

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableHistograms {
    /// The keyspace, or KEYSPACE.TABLE [default: all of them]
    keyspace: Option<String>,
    /// Its tables [default: all of them]
    #[arg(value_name = "TABLE")]
    tables: Vec<String>,
}

/// Each is `None` if there was nothing to measure.
#[derive(Serialize, Deserialize)]
pub struct Histograms {
    keyspace: String,
    table: String,
    read_latency_micros: Option<Percentiles<f64>>,
    write_latency_micros: Option<Percentiles<f64>>,
    sstables_per_read: Option<Percentiles<u64>>,
    partition_bytes: Option<Percentiles<u64>>,
    cell_count: Option<Percentiles<u64>>,
    tombstones_per_read: Option<Percentiles<u64>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Percentiles<T> {
    p50: T,
    p75: T,
    p95: T,
    p98: T,
    p99: T,
    min: T,
    max: T,
}

impl<T: Copy> Percentiles<T> {
    fn of(distribution: &Distribution, convert: fn(u64) -> T) -> Option<Self> {
        let at = |percent| distribution.percentile(percent).map(convert);
        let (min, max) = (convert(distribution.least()?), convert(distribution.greatest()?));
        Some(Self { p50: at(50)?, p75: at(75)?, p95: at(95)?, p98: at(98)?, p99: at(99)?, min, max })
    }

    fn lines(self) -> [T; 7] {
        [self.p50, self.p75, self.p95, self.p98, self.p99, self.min, self.max]
    }
}

impl Task for TableHistograms {
    type Output = Vec<Histograms>;

    fn run(&self, context: &Context, _: &Progress) -> Result<Vec<Histograms>> {
        let mut tables = self.keyspace.as_deref().map_or_else(Tables::default, dotted);
        tables.tables.extend_from_slice(&self.tables);
        let micros = |nanos: &Distribution| Percentiles::of(nanos, |nanos| nanos as f64 / 1e3);
        let whole = |values: &Distribution| Percentiles::of(values, |value| value);
        let histograms = tables.stores(context)?.into_iter().map(|(table, store)| {
            let (traffic, figures) = (store.activity.traffic(), context.engine.figures(&store));
            Histograms {
                keyspace: table.keyspace.clone(),
                table: table.name.clone(),
                read_latency_micros: micros(&traffic.read_nanos.distribution),
                write_latency_micros: micros(&traffic.write_nanos.distribution),
                sstables_per_read: whole(&traffic.sstables),
                partition_bytes: whole(&figures.partition_bytes.distribution),
                cell_count: whole(&figures.partition_cells),
                tombstones_per_read: whole(&traffic.tombstones.distribution),
            }
        });
        Ok(histograms.collect())
    }

    fn print(&self, output: &Vec<Histograms>, out: &mut dyn Write) -> io::Result<()> {
        output.iter().try_for_each(|histograms| histograms.print(out))
    }
}

impl Histograms {
    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let whole =
            |column: Option<Percentiles<u64>>| column.map(|column| column.lines().map(|value| value as f64));
        let columns = [
            ("Read Latency", "(micros)", 2, self.read_latency_micros.map(Percentiles::lines)),
            ("Write Latency", "(micros)", 2, self.write_latency_micros.map(Percentiles::lines)),
            ("SSTables", "", 2, whole(self.sstables_per_read)),
            ("Partition Size", "(bytes)", 0, whole(self.partition_bytes)),
            ("Cell Count", "", 0, whole(self.cell_count)),
            ("Tombstones", "", 0, whole(self.tombstones_per_read)),
        ];
        writeln!(out, "{}/{} histograms", self.keyspace, self.table)?;
        let mut line = |label: &str, cells: [String; 6]| {
            writeln!(out, "{label:10}{}", cells.map(|cell| format!("{cell:>18}")).concat().trim_end())
        };
        line("Percentile", columns.map(|(title, ..)| title.into()))?;
        line("", columns.map(|(_, unit, ..)| unit.into()))?;
        for (at, label) in ["50%", "75%", "95%", "98%", "99%", "Min", "Max"].into_iter().enumerate() {
            line(
                label,
                columns.map(|(.., digits, values)| {
                    format!("{:.*}", digits, or_nan(values.map(|values| values[at])))
                }),
            )?;
        }
        writeln!(out)
    }
}
