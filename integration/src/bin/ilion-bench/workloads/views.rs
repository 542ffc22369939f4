//! Writes to a table that has a materialized view, and reads of such a view.

use anyhow::Result;
use fastrand::Rng;
use ilion_integration::wire::Frame;

use super::writes::read_backs;
use super::{Started, pipelined};
use crate::datasets::{Dataset, ROWS_PER_TAG};
use crate::inputs::Skew;
use crate::pipeline::{Load, Slot};
use crate::session::Session;
use crate::values::{self, Answer, COLUMN_NAMES};

pub fn write(session: &mut Session) -> Started {
    session.scratch_table("moved", &Dataset::Viewed.definition(session.plan.inputs))?;
    session.create_view("moved")?;
    let insert = session.prepare(&Dataset::Viewed.insert(session.plan.inputs, "moved"))?;
    pipelined(session, Write { insert, keys: session.plan.rows() })
}

/// Cycles through the keys. Each lap gives a row a new tag, and so moves it to another partition of the view.
struct Write {
    insert: Vec<u8>,
    keys: u64,
}

impl Write {
    fn tag(&self, number: u64) -> u64 {
        (number % self.keys + number / self.keys) % self.keys
    }
}

impl Load for Write {
    fn send(&mut self, slot: Slot) -> u64 {
        let number = slot.number;
        let [c0, c1, c2, c3, c4] = &values::columns(number);
        let (id, tag) = (values::int(number % self.keys), values::int(self.tag(number)));
        slot.execute(&self.insert, [&id[..], &tag, c0, c1, c2, c3, c4]);
        number
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        let select = |number| {
            let (tag, id) = (self.tag(number), number % self.keys);
            format!("SELECT {COLUMN_NAMES} FROM $.moved_view WHERE tag = {tag} AND id = {id}")
        };
        read_backs(sent, self.keys, Skew::Uniform).try_for_each(|(number, _)| {
            session.expect(&select(number), &values::columns(number))?;
            number
                .checked_sub(self.keys)
                .map_or(Ok(()), |before| session.expect::<&[u8]>(&select(before), &[]))
        })
    }
}

pub fn read(session: &mut Session) -> Started {
    let select = session.prepare(&format!("SELECT id, {COLUMN_NAMES} FROM $.viewed_view WHERE tag = ?"))?;
    let tags = Dataset::Viewed.rows(session.plan) / ROWS_PER_TAG;
    pipelined(session, Read { select, tags, random: Rng::with_seed(0) })
}

struct Read {
    select: Vec<u8>,
    tags: u64,
    random: Rng,
}

impl Load for Read {
    fn send(&mut self, slot: Slot) -> u64 {
        let tag = self.random.u64(..self.tags);
        slot.execute(&self.select, [&values::int(tag)]);
        tag
    }

    fn check(&mut self, tag: u64, frame: &Frame) -> Result<()> {
        Answer::check(frame, ROWS_PER_TAG, 6, |answer| {
            (0..ROWS_PER_TAG).map(|nth| tag + nth * self.tags).try_for_each(|row| {
                answer.expect(&values::int(row))?;
                answer.expect_columns(row)
            })
        })
    }
}
