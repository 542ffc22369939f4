//! A major compaction of the same files on any server: eight of them, with each row in two.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Study;
use crate::datasets::{Dataset, fill};
use crate::measure;
use crate::results::{Measurement, Run, Unit};
use crate::table_files::TableFiles;
use crate::workloads::Scan;

const TABLE: &str = "compacted";
const FILES: u64 = 8;

pub fn major(study: &mut Study) -> Result<()> {
    let plan = study.session.plan;
    let rows_per_file = plan.rows() / FILES;
    let (rows_read, rows_kept) = (rows_per_file * FILES, rows_per_file * FILES / 2);
    study.session.scratch_table(TABLE, &Dataset::Rows.definition(plan.inputs))?;
    turn_off_minor_compactions(study)?;
    // Cassandra's nodetool takes seconds to start, which are not the compaction's.
    let command_time = compact(study)?;

    let insert = study.session.prepare(&Dataset::Rows.insert(plan.inputs, TABLE))?;
    for first in (0..FILES).map(|file| file * rows_per_file) {
        fill(&study.session, &insert, rows_per_file, |nth| {
            // The second version of a row has the values that a scan expects.
            let (row, is_second) = ((first + nth) % rows_kept, first >= rows_kept);
            let (key, mut texts) = (plan.inputs.key_type.key(row), plan.inputs.texts());
            key.parts().chain(texts.of(if is_second { row } else { !row })).map(Vec::from).collect()
        })?;
        study.operate("flush", TABLE)?;
    }
    let files = TableFiles::of(plan, TABLE)?.sstables().len() as u64;
    measure::settle(&study.session)?;

    let (cpu_before, whole_time) = (study.server.cpu_time()?, compact(study)?);
    let cpu_time = study.server.cpu_time()?.saturating_sub(cpu_before);
    let seconds = whole_time.checked_sub(command_time).unwrap_or(whole_time).as_secs_f64();
    Scan::new(&mut study.session, TABLE, rows_kept)?.run()?;

    let mut measurement = Measurement::new("compaction", Unit::RowsPerSecond);
    let server_cpu_micros = Some(cpu_time.as_secs_f64() * 1e6 / rows_read as f64);
    let run =
        Run { operations: rows_read, seconds, server_cpu_micros, ..Run::of(rows_read as f64 / seconds) };
    measurement.runs.push(run);
    measurement
        .caveats
        .extend((files != FILES).then(|| format!("the rows were in {files} files, not {FILES}")));
    study.keep(rows_read, measurement)
}

/// Keeps the server's default strategy.
fn turn_off_minor_compactions(study: &mut Study) -> Result<()> {
    let table = format!("keyspace_name = '{}' AND table_name = '{TABLE}'", study.session.plan.keyspace());
    let rows = study
        .session
        .query(&format!("SELECT compaction['class'] FROM system_schema.tables WHERE {table}"))?;
    let class = String::from_utf8(rows.concat().pop().flatten().context("the table has no strategy")?)?;
    let strategy = format!("{{'class': '{class}', 'enabled': 'false'}}");
    study.session.query(&format!("ALTER TABLE $.{TABLE} WITH compaction = {strategy}")).map(drop)
}

fn compact(study: &Study) -> Result<Duration> {
    let start = Instant::now();
    study.operate("compact", TABLE)?;
    Ok(start.elapsed())
}
