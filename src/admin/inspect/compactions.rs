//! `compactionstats`: the compactions that run and wait, and the totals since the start.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::admin::layout::{cells, size, write_columns};
use crate::admin::{Tables, Task};
use crate::base::{Progress, Result};
use crate::query::Context;

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompactionStats {
    /// Sizes in KiB, MiB and so on
    #[arg(short = 'H', long)]
    human_readable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pending_tasks: u64,
    pending: Vec<Pending>,
    compactions_completed: u64,
    data_compacted: u64,
    compactions_aborted: u64,
    /// In bytes a second. Zero is no limit.
    compaction_throughput: u64,
    compactions: Vec<Running>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    keyspace: String,
    table: String,
    tasks: u64,
}

#[derive(Serialize, Deserialize)]
struct Running {
    id: u64,
    kind: String,
    keyspace: String,
    table: String,
    sstables: usize,
    completed: u64,
    total: u64,
}

impl Task for CompactionStats {
    type Output = Report;

    fn run(&self, context: &Context, _: &Progress) -> Result<Report> {
        let compactions = context.engine.compactions();
        let pending = Tables::default().stores(context)?.into_iter().map(|(table, store)| Pending {
            keyspace: table.keyspace.clone(),
            table: table.name.clone(),
            tasks: context.engine.pending_compactions(&store, &compactions),
        });
        let pending: Vec<_> = pending.filter(|pending| pending.tasks > 0).collect();
        let running = compactions.running.iter().map(|(&id, compaction)| Running {
            id,
            kind: if compaction.is_major { "Major compaction" } else { "Compaction" }.into(),
            keyspace: compaction.table.keyspace.clone(),
            table: compaction.table.name.clone(),
            sstables: compaction.sstables,
            completed: (compaction.bytes as f64 * compaction.share_done()) as u64,
            total: compaction.bytes,
        });
        Ok(Report {
            pending_tasks: pending.iter().map(|pending| pending.tasks).sum(),
            pending,
            compactions_completed: compactions.completed,
            data_compacted: compactions.bytes,
            compactions_aborted: compactions.aborted,
            compaction_throughput: context.settings.compaction_throughput as u64,
            compactions: running.collect(),
        })
    }

    fn print(&self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let size = |bytes| size(bytes, self.human_readable);
        let throughput = match report.compaction_throughput {
            0 => "throttling disabled (0)".into(),
            rate => format!("{:?}", rate as f64 / f64::from(1 << 20)),
        };
        let mut rows =
            vec![cells!["concurrent compactors", 1], cells!["pending tasks", report.pending_tasks]];
        rows.extend(
            report.pending.iter().map(|pending| cells![pending.keyspace, pending.table, pending.tasks]),
        );
        rows.extend([
            cells!["compactions completed", report.compactions_completed],
            cells!["data compacted", size(report.data_compacted)],
            cells!["compactions aborted", report.compactions_aborted],
            cells!["compaction throughput (MiB/s)", throughput],
        ]);
        if !report.compactions.is_empty() {
            rows.extend(self.running_rows(report));
        }
        write_columns(&rows, out)
    }
}

impl CompactionStats {
    fn running_rows(&self, report: &Report) -> Vec<Vec<String>> {
        let mut rows = vec![cells![
            "id",
            "compaction type",
            "keyspace",
            "table",
            "completed",
            "total",
            "unit",
            "progress"
        ]];
        for Running { id, kind, keyspace, table, completed, total, .. } in &report.compactions {
            let progress = format!("{:.2}%", *completed as f64 * 100.0 / (*total).max(1) as f64);
            let [completed, total] = [completed, total].map(|bytes| size(*bytes, self.human_readable));
            rows.push(cells![id, kind, keyspace, table, completed, total, "bytes", progress]);
        }
        let left: u64 = report.compactions.iter().map(|running| running.total - running.completed).sum();
        let time = left.checked_div(report.compaction_throughput).map_or("n/a".into(), |seconds| {
            format!("{}h{:02}m{:02}s", seconds / 3600, seconds / 60 % 60, seconds % 60)
        });
        rows.push(cells!["active compaction remaining time", time]);
        rows
    }
}
