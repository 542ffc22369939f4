//! Point reads of a table after ten times its size in random overwrites and deletes, against the fresh table.
//!
//! Nothing flushes or compacts the table after the fresh reads but the server itself.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::Frame;

use super::{Study, mebibytes};
use crate::datasets::{Dataset, fill};
use crate::goals::Bound;
use crate::job::{Job, Pipelined};
use crate::measure;
use crate::pipeline::{Load, Pipeline, Slot};
use crate::results::{Measurement, Unit};
use crate::table_files::TableFiles;
use crate::values::{self, Answer, COLUMN_NAMES, Columns, Key};

/// What a client sends of one row.
pub const ROW_BYTES: u64 = (size_of::<Key>() + size_of::<Columns>()) as u64;
const TABLE: &str = "churned";
const WRITES_PER_ROW: u64 = 10;
const WRITES_PER_DELETE: u64 = 10;
const SETTLING_STEP: Duration = Duration::from_millis(250);
const SETTLING_TIME_MAX: Duration = Duration::from_mins(5);
const RATE_GOAL: Bound = Bound::AtLeast(0.8);

pub fn churn(study: &mut Study) -> Result<()> {
    let rows = study.options.plan.rows();
    let files = TableFiles::of(study.session.plan, TABLE)?;
    fill_rows(study, TABLE, rows)?;
    study.flush_and_compact(TABLE)?;
    let (fresh_bytes, reader) = (files.bytes_at_rest()?, Versions::new(rows).reader(study, TABLE)?);
    let fresh = study.measure("fresh", Unit::RequestsPerSecond, reader)?;

    let (written, mut writer) = (study.server.written_bytes()?, Churn::new(study, rows)?);
    Pipeline::planned(study.session.plan)?.run_to(&mut writer, rows * WRITES_PER_ROW)?;
    let Churn { versions, sent_bytes, .. } = writer;
    let live = mebibytes("the live rows, compacted", fresh_bytes * versions.live().count() as u64 / rows);
    let space = mebibytes("disk straight after churn", files.bytes());

    let (start, reader) = (Instant::now(), versions.reader(study, TABLE)?);
    let mut reads = Pipelined(Pipeline::planned(study.session.plan)?, reader);
    let mut early = Measurement::new("reads straight after churn", Unit::RequestsPerSecond);
    for _ in 0..study.options.plan.runs {
        early.runs.push(measure::run(&mut reads, &mut study.session, early.unit)?);
    }
    study.compare(rows, early, &fresh, RATE_GOAL)?;
    study.compare(rows, space, &live, Bound::Open)?;

    let seconds = settle(study, &files, &mut reads, start)?.as_secs_f64();
    let late = Measurement::new("reads once settled", Unit::RequestsPerSecond);
    let late = measure::job(late, &mut reads, &mut study.session)?;
    study.compare(rows, late, &fresh, RATE_GOAL)?;
    let time = Measurement::single("time to settle under reads", Unit::Milliseconds, seconds * 1e3);
    study.keep(rows, time.within(Bound::Open))?;
    study.compare(rows, mebibytes("disk once settled", files.bytes()), &live, Bound::Open)?;
    let written = mebibytes("written for the churn", study.server.written_bytes()? - written);
    study.compare(rows, written, &mebibytes("sent", sent_bytes), Bound::Open)?;

    let mut every_row = Read { is_in_order: true, ..reads.1 };
    Pipeline::planned(study.session.plan)?.run_to(&mut every_row, rows)?;
    study.session.query(&format!("DROP TABLE $.{TABLE}")).map(drop)
}

/// Reads until the table's files stay as they are, and returns when they were last seen to change.
fn settle(study: &mut Study, files: &TableFiles, reads: &mut dyn Job, start: Instant) -> Result<Duration> {
    let (mut bytes, mut changed) = (files.bytes(), start.elapsed());
    while start.elapsed() < changed + study.options.calm {
        ensure!(changed < SETTLING_TIME_MAX, "the table's files still change after {SETTLING_TIME_MAX:?}");
        reads.run(&mut study.session, SETTLING_STEP)?;
        if std::mem::replace(&mut bytes, files.bytes()) != bytes {
            changed = start.elapsed();
        }
    }
    Ok(changed)
}

/// Makes a table in which each row has its first version.
pub fn fill_rows(study: &mut Study, table: &str, rows: u64) -> Result<()> {
    study.session.replace_table(table, &Dataset::Rows.definition(study.session.plan.inputs))?;
    let insert = study.session.prepare(&Dataset::Rows.insert(study.session.plan.inputs, table))?;
    fill(&study.session, &insert, rows, |row| Dataset::Rows.cells(study.session.plan.inputs, row, rows))
}

/// What a table should hold.
pub struct Versions {
    rows: u64,
    /// By row: the seed of its columns, or `None` if it is deleted. Empty if no row was changed.
    seeds: Vec<Option<u64>>,
}

impl Versions {
    pub fn new(rows: u64) -> Self {
        Self { rows, seeds: Vec::new() }
    }

    pub fn reader(self, study: &mut Study, table: &str) -> Result<Read> {
        let select = study.session.prepare(&format!("SELECT {COLUMN_NAMES} FROM $.{table} WHERE key = ?"))?;
        Ok(Read { select, versions: self, is_in_order: false, random: Rng::with_seed(0) })
    }

    fn seed(&self, row: u64) -> Option<u64> {
        self.seeds.get(row as usize).copied().unwrap_or(Some(row))
    }

    fn live(&self) -> impl Iterator<Item = u64> {
        (0..self.rows).filter(|row| self.seed(*row).is_some())
    }
}

/// Reads live rows at random, since a deleted one makes a cheaper reply, or else every row in order.
pub struct Read {
    select: Vec<u8>,
    versions: Versions,
    is_in_order: bool,
    random: Rng,
}

impl Load for Read {
    fn send(&mut self, slot: Slot) -> u64 {
        let row = loop {
            let row = if self.is_in_order { slot.number } else { self.random.u64(..self.versions.rows) };
            if self.is_in_order || self.versions.seed(row).is_some() {
                break row;
            }
        };
        slot.execute(&self.select, [&values::key(row)]);
        row
    }

    fn check(&mut self, row: u64, frame: &Frame) -> Result<()> {
        let seed = self.versions.seed(row);
        Answer::check(frame, seed.is_some().into(), 5, |answer| {
            seed.map_or(Ok(()), |seed| answer.expect_columns(seed))
        })
    }
}

struct Churn {
    insert: Vec<u8>,
    delete: Vec<u8>,
    versions: Versions,
    sent_bytes: u64,
    random: Rng,
}

impl Churn {
    fn new(study: &mut Study, rows: u64) -> Result<Self> {
        Ok(Self {
            insert: study.session.prepare(&Dataset::Rows.insert(study.session.plan.inputs, TABLE))?,
            delete: study.session.prepare(&format!("DELETE FROM $.{TABLE} WHERE key = ?"))?,
            versions: Versions { rows, seeds: (0..rows).map(Some).collect() },
            sent_bytes: 0,
            random: Rng::with_seed(1),
        })
    }
}

impl Load for Churn {
    fn send(&mut self, slot: Slot) -> u64 {
        let row = self.random.u64(..self.versions.rows);
        let seed =
            (!slot.number.is_multiple_of(WRITES_PER_DELETE)).then_some(self.versions.rows + slot.number);
        self.versions.seeds[row as usize] = seed;
        let key = values::key(row);
        match seed.map(values::columns) {
            Some([c0, c1, c2, c3, c4]) => slot.execute(&self.insert, [&key, &c0, &c1, &c2, &c3, &c4]),
            None => slot.execute(&self.delete, [&key]),
        }
        self.sent_bytes += if seed.is_some() { ROW_BYTES } else { key.len() as u64 };
        row
    }
}
