//! Reads of one small row from compacted tables that differ in one thing: their width, or their compression.

use anyhow::Result;
use fastrand::Rng;
use ilion_integration::wire::Frame;

use super::{Study, TWICE};
use crate::datasets::{Dataset, fill};
use crate::goals::Bound;
use crate::pipeline::{Load, Pipeline, Slot};
use crate::results::Measurement;
use crate::values::{Answer, int};

const TABLE: &str = "sought";
const LZ4: &str = "{'class': 'LZ4Compressor'}";
/// Several reads for each block, so that the cache holds all that it can however large the table is.
const ROWS_PER_WARMING_READ: u64 = 16;

#[derive(Clone, Copy)]
struct Shape {
    rows: u64,
    width: u64,
}

pub fn seek(study: &mut Study) -> Result<()> {
    let (plan, rows) = (&study.options.plan, study.options.plan.big_rows);
    let point = read(study, "a point read", Shape { rows: plan.rows(), width: 1 }, LZ4)?;
    let wide = read(study, "one row of a wide partition", Shape { rows, width: rows }, LZ4)?;
    study.compare(rows, wide, &point, TWICE)
}

pub fn compressed(study: &mut Study) -> Result<()> {
    let shape = Shape { rows: study.options.plan.rows() / 10, width: 1 };
    let plain = read(study, "uncompressed", shape, "{'enabled': 'false'}")?;
    let zstd = read(study, "cached read with Zstd", shape, "{'class': 'ZstdCompressor'}")?;
    study.compare(shape.rows, zstd, &plain, Bound::Open)
}

fn read(study: &mut Study, name: &str, shape: Shape, compression: &str) -> Result<Measurement> {
    study.session.scratch_table(TABLE, &Dataset::Narrow.definition(study.session.plan.inputs))?;
    study.session.query(&format!("ALTER TABLE $.{TABLE} WITH compression = {compression}"))?;
    let insert = study.session.prepare(&Dataset::Narrow.insert(study.session.plan.inputs, TABLE))?;
    fill(&study.session, &insert, shape.rows, |row| {
        [row / shape.width, row % shape.width, row].map(|number| int(number).to_vec()).into()
    })?;
    study.flush_and_compact(TABLE)?;
    let select = study.session.prepare(&format!("SELECT v FROM $.{TABLE} WHERE p = ? AND c = ?"))?;
    let mut reader = ReadRow { select, shape, random: Rng::with_seed(0) };
    Pipeline::planned(study.session.plan)?.run_to(&mut reader, shape.rows / ROWS_PER_WARMING_READ)?;
    study.cost(name, reader)
}

struct ReadRow {
    select: Vec<u8>,
    shape: Shape,
    random: Rng,
}

impl Load for ReadRow {
    fn send(&mut self, slot: Slot) -> u64 {
        let Shape { rows, width } = self.shape;
        let row = self.random.u64(..rows);
        slot.execute(&self.select, [&int(row / width), &int(row % width)]);
        row
    }

    fn check(&mut self, row: u64, frame: &Frame) -> Result<()> {
        Answer::check(frame, 1, 1, |answer| answer.expect(&int(row)))
    }
}
