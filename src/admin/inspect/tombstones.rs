//! `tombstones`: the partitions with the most tombstones, and of which kind those are.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::admin::layout::{cells, write_columns};
use crate::admin::{Tables, Task};
use crate::base::{Progress, Result};
use crate::query::{Context, partition_text};
use crate::require;
use crate::schema::Table;
use crate::storage::{Census, Tombstones};

const TOP_DEFAULT: usize = 10;
const TOP_MAX: usize = 1000;
/// A key may have 64 KiB, and is cut to this many characters.
const KEY_CHARS_MAX: usize = 512;

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FindTombstones {
    #[command(flatten)]
    #[serde(flatten)]
    tables: Tables,
    /// How many partitions of each table to name [default: 10]
    #[arg(short, long, value_name = "N")]
    top: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    keyspace: String,
    table: String,
    partitions: u64,
    #[serde(flatten)]
    total: Counts,
    worst: Vec<Worst>,
    /// Why the table could not be read, in which case nothing is counted.
    error: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Worst {
    /// As in a WHERE clause.
    key: String,
    token: i64,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    tombstones: u64,
    /// The commonest.
    kind: Option<String>,
    counts: Tombstones,
}

impl Task for FindTombstones {
    type Output = Vec<Findings>;

    fn run(&self, context: &Context, progress: &Progress) -> Result<Vec<Findings>> {
        let top = self.top.unwrap_or(TOP_DEFAULT);
        require!(top <= TOP_MAX, "--top is {top}, and the limit is {TOP_MAX}");
        let mut findings = Vec::new();
        for (table, store, bytes) in
            self.tables.sized(context, progress, |store| store.size_estimate().bytes)?
        {
            progress.check_wanted()?;
            progress.turn_to(format_args!("{}.{}", table.keyspace, table.name));
            findings.push(Findings::new(&table, context.engine.census(&store, top, progress, bytes)));
        }
        findings.sort_by_key(|findings| std::cmp::Reverse(findings.total.tombstones));
        Ok(findings)
    }

    fn print(&self, output: &Vec<Findings>, out: &mut dyn Write) -> io::Result<()> {
        for Findings { keyspace, table, partitions, total, worst, error } in output {
            if let Some(error) = error {
                writeln!(out, "{keyspace}.{table}: {error}")?;
                continue;
            }
            let Tombstones { droppable, live_rows, .. } = total.counts;
            writeln!(
                out,
                "{keyspace}.{table}: tombstones {}, droppable {droppable}, live rows {live_rows}, partitions {partitions}",
                total.tombstones
            )?;
            if !worst.is_empty() {
                let heading =
                    cells!["Partition", "Tombstones", "Droppable", "Live rows", "Shadowed rows", "Kinds"];
                write_columns(
                    &[heading].into_iter().chain(worst.iter().map(Worst::cells)).collect::<Vec<_>>(),
                    out,
                )?;
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn failure(&self, output: &Vec<Findings>) -> Option<String> {
        output.iter().find_map(|findings| findings.error.clone())
    }
}

impl Findings {
    fn new(table: &Table, census: Result<Census>) -> Self {
        let error = census.as_ref().err().map(ToString::to_string);
        let Census { partitions, total, worst } = census.unwrap_or_default();
        let worst = worst.into_iter().map(|(key, counts)| Worst {
            key: format!("{:.KEY_CHARS_MAX$}", partition_text(table, key.borrow())),
            token: key.borrow().token().0,
            counts: Counts::new(counts),
        });
        let (keyspace, name) = (table.keyspace.clone(), table.name.clone());
        Self { keyspace, table: name, partitions, total: Counts::new(total), worst: worst.collect(), error }
    }
}

impl Worst {
    fn cells(&self) -> Vec<String> {
        let Counts { tombstones, counts, .. } = &self.counts;
        let kinds: Vec<_> = kinds(counts).iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        // A key is a user's text, and must not drive the operator's terminal.
        let key = self.key.replace(char::is_control, "\u{FFFD}");
        cells![key, tombstones, counts.droppable, counts.live_rows, counts.shadowed_rows, kinds.join(", ")]
    }
}

impl Counts {
    fn new(counts: Tombstones) -> Self {
        Self {
            tombstones: counts.count(),
            kind: kinds(&counts).first().map(|(kind, _)| (*kind).into()),
            counts,
        }
    }
}

/// Those that occur, the commonest first.
fn kinds(counts: &Tombstones) -> Vec<(&'static str, u64)> {
    let mut kinds: Vec<_> = counts.kinds().into_iter().filter(|(_, count)| *count > 0).collect();
    kinds.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    kinds
}
