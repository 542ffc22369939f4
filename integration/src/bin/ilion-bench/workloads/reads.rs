//! Reads of single rows, by key and by index, chosen at random with a fixed seed.

use std::iter;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::{Frame, Request};

use super::{Started, pipelined};
use crate::datasets::{Dataset, ROWS_PER_TAG};
use crate::inputs::Inputs;
use crate::keyed::{Form, Keyed};
use crate::pipeline::{Load, Slot};
use crate::session::Session;
use crate::values::{self, Answer, COLUMN_NAMES, Texts};

pub fn options(session: &mut Session) -> Started {
    pipelined(session, OptionsLoad)
}

pub struct OptionsLoad;

impl Load for OptionsLoad {
    fn send(&mut self, slot: Slot) -> u64 {
        slot.request(&Request::Options);
        0
    }

    fn check(&mut self, _: u64, frame: &Frame) -> Result<()> {
        const SUPPORTED: u8 = 0x06;
        ensure!(frame.opcode == SUPPORTED, "expected SUPPORTED, got {:?}", frame.reply());
        Ok(())
    }
}

pub fn by_key(session: &mut Session, dataset: Dataset, form: Form) -> Started {
    let load = PointRead::new(session, dataset, form)?;
    pipelined(session, load)
}

/// A SELECT of the values of one row of a table like [`Dataset::Rows`].
pub fn select_by_key(inputs: Inputs, table: &str) -> String {
    let (names, key) = (inputs.column_names().join(", "), inputs.key_type.restriction());
    format!("SELECT {names} FROM $.{table} WHERE {key}")
}

pub struct PointRead {
    select: Keyed,
    inputs: Inputs,
    texts: Texts,
    rows: u64,
    random: Rng,
}

impl PointRead {
    pub fn new(session: &mut Session, dataset: Dataset, form: Form) -> Result<Self> {
        let (inputs, rows) = (session.plan.inputs, dataset.rows(session.plan));
        let select = Keyed::new(session, form, &select_by_key(inputs, dataset.table()))?;
        Ok(Self { select, inputs, texts: inputs.texts(), rows, random: Rng::with_seed(0) })
    }

    pub fn random_row(&mut self) -> u64 {
        self.inputs.skew.pick(&mut self.random, self.rows)
    }
}

impl Load for PointRead {
    fn send(&mut self, slot: Slot) -> u64 {
        let row = self.random_row();
        self.select.send(slot, &self.inputs.key_type.key(row), iter::empty());
        row
    }

    fn check(&mut self, row: u64, frame: &Frame) -> Result<()> {
        Answer::check(frame, 1, self.texts.columns, |answer| answer.expect_all(self.texts.of(row)))
    }
}

pub fn json(session: &mut Session) -> Started {
    let select = session.prepare(&format!("SELECT JSON key, {COLUMN_NAMES} FROM $.rows WHERE key = ?"))?;
    let rows = Dataset::Rows.rows(session.plan);
    pipelined(session, JsonRead { select, rows, random: Rng::with_seed(0), expected: Vec::new() })
}

struct JsonRead {
    select: Vec<u8>,
    rows: u64,
    random: Rng,
    expected: Vec<u8>,
}

impl Load for JsonRead {
    fn send(&mut self, slot: Slot) -> u64 {
        let row = self.random.u64(..self.rows);
        slot.execute(&self.select, [&values::key(row)]);
        row
    }

    fn check(&mut self, row: u64, frame: &Frame) -> Result<()> {
        values::json(&values::key(row), &values::columns(row), &mut self.expected);
        Answer::check(frame, 1, 1, |answer| answer.expect(&self.expected))
    }
}

pub fn indexed(session: &mut Session) -> Started {
    by_tag::<1>(session, Dataset::Tagged)
}

pub fn attached(session: &mut Session) -> Started {
    by_tag::<1>(session, Dataset::Attached)
}

pub fn attached_range(session: &mut Session) -> Started {
    by_tag::<4>(session, Dataset::Attached)
}

fn by_tag<const WIDTH: usize>(session: &mut Session, dataset: Dataset) -> Started {
    let (table, test) = (dataset.table(), if WIDTH == 1 { "tag = ?" } else { "tag >= ? AND tag < ?" });
    let select = session.prepare(&format!("SELECT id, {COLUMN_NAMES} FROM $.{table} WHERE {test}"))?;
    let tags = dataset.rows(session.plan) / ROWS_PER_TAG;
    pipelined(session, IndexRead::<WIDTH> { select, tags, random: Rng::with_seed(0) })
}

/// Reads the rows of `WIDTH` tags that follow one another.
struct IndexRead<const WIDTH: usize> {
    select: Vec<u8>,
    tags: u64,
    random: Rng,
}

impl<const WIDTH: usize> Load for IndexRead<WIDTH> {
    fn send(&mut self, slot: Slot) -> u64 {
        let tag = self.random.u64(..=self.tags - WIDTH as u64);
        match WIDTH {
            1 => slot.execute(&self.select, [&values::int(tag)]),
            _ => slot.execute(&self.select, [&values::int(tag), &values::int(tag + WIDTH as u64)]),
        }
        tag
    }

    /// The rows come in token order, which the client does not compute: each must appear once.
    fn check(&mut self, tag: u64, frame: &Frame) -> Result<()> {
        let mut missing: [[_; WIDTH]; ROWS_PER_TAG as usize] = std::array::from_fn(|nth| {
            std::array::from_fn(|offset| Some(tag + offset as u64 + nth as u64 * self.tags))
        });
        let (missing, rows) = (missing.as_flattened_mut(), ROWS_PER_TAG * WIDTH as u64);
        Answer::check(frame, rows, 6, |answer| {
            (0..rows).try_for_each(|_| {
                let id = answer.take()?;
                let row = missing.iter_mut().find_map(|row| row.take_if(|row| values::int(*row) == id));
                answer.expect_columns(
                    row.with_context(|| format!("row {id:?} is repeated or lacks tag {tag}"))?,
                )
            })
        })
    }
}
