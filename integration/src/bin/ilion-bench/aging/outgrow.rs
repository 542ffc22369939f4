//! A table of ten times the memory limit: the memory and disk that it takes, and the time to empty it.

use std::time::Instant;

use anyhow::{Context, Result};

use super::churn::{self, ROW_BYTES, Versions};
use super::{Study, mebibytes};
use crate::datasets::Dataset;
use crate::goals::Bound;
use crate::results::{Measurement, Unit};
use crate::session::administer;
use crate::table_files::TableFiles;
use crate::workloads::Scan;

const TABLE: &str = "grown";

fn rows(study: &Study) -> u64 {
    Dataset::Outgrown.rows(study.session.plan)
}

/// Leaves the table for a restart and for `truncate`.
pub fn outgrow(study: &mut Study) -> Result<()> {
    let (rows, written, start) = (rows(study), study.server.written_bytes()?, Instant::now());
    let keep_step = |study: &Study, step: Measurement| {
        eprintln!("peak memory after {}: {:.0} MiB", step.workload, study.server.peak_mebibytes()?);
        study.keep(rows, step.within(Bound::Open))
    };
    let pace = |name, start: Instant| {
        Measurement::single(name, Unit::RowsPerSecond, rows as f64 / start.elapsed().as_secs_f64())
    };
    churn::fill_rows(study, TABLE, rows)?;
    study.operate("flush", TABLE)?;
    keep_step(study, pace("outgrown fill", start))?;
    let written = mebibytes("written by the fill", study.server.written_bytes()? - written);
    study.compare(rows, written, &mebibytes("the rows", rows * ROW_BYTES), Bound::Open)?;

    let reader = Versions::new(rows).reader(study, TABLE)?;
    let reads = study.measure("outgrown reads", Unit::RequestsPerSecond, reader)?;
    keep_step(study, reads)?;

    let (mut scan, start) = (Scan::new(&mut study.session, TABLE, rows)?, Instant::now());
    scan.run()?;
    keep_step(study, pace("outgrown scan", start))?;

    let files = TableFiles::of(study.session.plan, TABLE)?;
    let (before, start) = (files.bytes_at_rest()?, Instant::now());
    let (admin, compact) = (study.admin, format!("compact {} {TABLE}", study.options.plan.keyspace()));
    let spare = files.peak_during(|| administer(admin, &compact))?.saturating_sub(before);
    keep_step(study, pace("outgrown compaction", start))?;
    let spare = mebibytes("spare disk for a major compaction", spare);
    study.compare(rows, spare, &mebibytes("the table", before), Bound::AtMost(0.1))?;

    let peak = Measurement::single("peak resident memory", Unit::Mebibytes, study.server.peak_mebibytes()?);
    study.compare(
        rows,
        peak,
        &mebibytes("the limit", study.options.plan.memory_limit << 20),
        Bound::AtMost(1.25),
    )
}

/// Checks every row that `outgrow` left, and then times their TRUNCATE.
pub fn truncate(study: &mut Study) -> Result<()> {
    let rows = rows(study);
    Scan::new(&mut study.session, TABLE, rows)
        .and_then(|mut scan| scan.run())
        .context("reading the table that `outgrow` leaves")?;
    let start = Instant::now();
    study.session.query(&format!("TRUNCATE $.{TABLE}"))?;
    let time = Measurement::single("truncate", Unit::Milliseconds, start.elapsed().as_secs_f64() * 1e3);
    study.session.expect::<&str>(&format!("SELECT key FROM $.{TABLE} LIMIT 1"), &[])?;
    study.session.query(&format!("DROP TABLE $.{TABLE}"))?;
    study.keep(rows, time.within(Bound::AtMost(100.0)))
}
