//! Inserts of whole rows. Each has new values, and the latest are read back.

use std::{array, iter};

use anyhow::Result;
use ilion_integration::wire::{BatchKind, Frame, Statement, Value};

use super::reads::{PointRead, select_by_key};
use super::{Started, pipelined};
use crate::datasets::Dataset;
use crate::inputs::{Inputs, Skew};
use crate::keyed::{Form, Keyed, Template};
use crate::pipeline::{Load, Slot};
use crate::session::Session;
use crate::values::{self, Texts, expect_void};

const READ_BACKS: usize = 100;
const BATCH_ROWS: usize = 5;

/// A sample of the late writes that nothing has replaced: the number of each, and its key.
pub fn read_backs(sent: u64, keys: u64, skew: Skew) -> impl Iterator<Item = (u64, u64)> {
    let mut is_unseen = vec![true; keys as usize];
    let writes =
        (sent.saturating_sub(keys)..sent).rev().map(|number| (number, skew.key_of_write(number, keys)));
    let latest: Vec<_> = writes.filter(|&(_, key)| std::mem::take(&mut is_unseen[key as usize])).collect();
    let step = latest.len().div_ceil(READ_BACKS).max(1);
    latest.into_iter().step_by(step)
}

/// Writes rows of a table like [`Dataset::Rows`].
struct Insert {
    statement: Keyed,
    inputs: Inputs,
    texts: Texts,
}

impl Insert {
    fn new(session: &mut Session, table: &str, form: Form) -> Result<Self> {
        let inputs = session.plan.inputs;
        let statement = Keyed::new(session, form, &Dataset::Rows.insert(inputs, table))?;
        Ok(Self { statement, inputs, texts: inputs.texts() })
    }

    fn send(&mut self, slot: Slot, row: u64, seed: u64) {
        self.statement.send(slot, &self.inputs.key_type.key(row), self.texts.of(seed));
    }
}

pub fn prepared(session: &mut Session) -> Started {
    start(session, Form::Prepared, &[])
}

pub fn text(session: &mut Session) -> Started {
    start(session, Form::Text, &[])
}

pub fn indexed(session: &mut Session) -> Started {
    start(session, Form::Prepared, &[0, 1, 2])
}

fn start(session: &mut Session, form: Form, indexed: &'static [usize]) -> Started {
    session.scratch_table("written", &Dataset::Rows.definition(session.plan.inputs))?;
    for column in indexed {
        session.query(&format!("CREATE INDEX ON $.written (c{column}) USING 'sai'"))?;
    }
    let insert = Insert::new(session, "written", form)?;
    pipelined(session, Write { insert, keys: session.plan.rows(), indexed })
}

struct Write {
    insert: Insert,
    keys: u64,
    /// The numbers of the columns that have an index.
    indexed: &'static [usize],
}

impl Load for Write {
    fn send(&mut self, slot: Slot) -> u64 {
        let number = slot.number;
        self.insert.send(slot, self.insert.inputs.skew.key_of_write(number, self.keys), number);
        number
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        verify_written(session, sent, self.indexed)
    }
}

fn verify_written(session: &mut Session, sent: u64, indexed: &[usize]) -> Result<()> {
    let inputs = session.plan.inputs;
    let (mut select, mut texts) = (Template::new(&select_by_key(inputs, "written")), inputs.texts());
    read_backs(sent, session.plan.rows(), inputs.skew).try_for_each(|(number, row)| {
        let (key, columns): (_, Vec<_>) = (inputs.key_type.key(row), texts.of(number).collect());
        for &at in indexed {
            let look_up = format!("SELECT key FROM $.written WHERE c{at} = '{}'", columns[at].escape_ascii());
            session.expect(&look_up, &[values::key(row)])?;
        }
        session.expect(select.fill(&key, iter::empty()), &columns)
    })
}

pub fn json(session: &mut Session) -> Started {
    session.scratch_table("written", &Dataset::Rows.definition(session.plan.inputs))?;
    let insert = session.prepare("INSERT INTO $.written JSON ?")?;
    pipelined(session, JsonWrite { insert, keys: session.plan.rows(), json: Vec::new() })
}

struct JsonWrite {
    insert: Vec<u8>,
    keys: u64,
    json: Vec<u8>,
}

impl Load for JsonWrite {
    fn send(&mut self, slot: Slot) -> u64 {
        let number = slot.number;
        values::json(&values::key(number % self.keys), &values::columns(number), &mut self.json);
        slot.execute(&self.insert, [&self.json]);
        number
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        verify_written(session, sent, &[])
    }
}

pub fn batch(session: &mut Session) -> Started {
    let inputs = session.plan.inputs;
    session.scratch_table("batched", &Dataset::Wide.definition(inputs))?;
    let insert = session.prepare(&Dataset::Wide.insert(inputs, "batched"))?;
    let partitions = session.plan.rows() / BATCH_ROWS as u64;
    pipelined(session, Batch { insert, partitions, inputs, texts: inputs.texts().times(BATCH_ROWS) })
}

struct Batch {
    insert: Vec<u8>,
    partitions: u64,
    inputs: Inputs,
    /// Of all the rows of a batch.
    texts: Texts,
}

impl Load for Batch {
    fn send(&mut self, slot: Slot) -> u64 {
        let (number, columns) = (slot.number, self.texts.columns / BATCH_ROWS);
        let partition = values::int(self.inputs.skew.key_of_write(number, self.partitions));
        let clusterings: [_; BATCH_ROWS] = array::from_fn(|nth| values::int(nth as u64));
        let mut texts = self.texts.of(number);
        let bound: [Vec<_>; _] = clusterings.each_ref().map(|clustering| {
            [&partition[..], clustering]
                .into_iter()
                .chain(texts.by_ref().take(columns))
                .map(Value::Bytes)
                .collect()
        });
        slot.batch(
            BatchKind::Logged,
            &bound.each_ref().map(|row| (Statement::Prepared(&self.insert), &row[..])),
        );
        number
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        let (names, mut texts) = (self.inputs.column_names().join(", "), self.texts.clone());
        read_backs(sent, self.partitions, self.inputs.skew).try_for_each(|(number, partition)| {
            let select = format!("SELECT {names} FROM $.batched WHERE p = {partition}");
            session.expect(&select, &texts.of(number).collect::<Vec<_>>())
        })
    }
}

pub fn mixed(session: &mut Session) -> Started {
    let load = Mixed::new(session)?;
    pipelined(session, load)
}

/// Writes give a row the values that it has, so a read has one right answer whichever comes first.
pub struct Mixed {
    insert: Insert,
    reads: PointRead,
}

impl Mixed {
    const WRITE: u64 = u64::MAX;

    pub fn new(session: &mut Session) -> Result<Self> {
        Dataset::Rows.mark_compacted(session, false)?;
        let insert = Insert::new(session, Dataset::Rows.table(), Form::Prepared)?;
        Ok(Self { insert, reads: PointRead::new(session, Dataset::Rows, Form::Prepared)? })
    }
}

impl Load for Mixed {
    fn send(&mut self, slot: Slot) -> u64 {
        if slot.number.is_multiple_of(2) {
            return self.reads.send(slot);
        }
        let row = self.reads.random_row();
        self.insert.send(slot, row, row);
        Self::WRITE
    }

    fn check(&mut self, tag: u64, frame: &Frame) -> Result<()> {
        if tag == Self::WRITE { expect_void(frame) } else { self.reads.check(tag, frame) }
    }
}
