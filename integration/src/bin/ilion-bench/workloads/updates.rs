//! Repeated updates of a small set of rows: lists, counters and conditional writes.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::{Frame, Statement, Value};

use super::{Started, pipelined};
use crate::datasets::fill;
use crate::options::Plan;
use crate::pipeline::{Load, Slot};
use crate::session::Session;
use crate::values::{self, Answer, expect_equal, expect_void};

/// A hundredth of the rows, and at least one for each request in flight.
pub fn keys(plan: &Plan) -> u64 {
    (plan.rows() / 100).max(u64::from(plan.connections()) * plan.in_flight() as u64)
}

/// Checks that `column` is `expected(id)` in every row of `table`, and that a row with zero is absent.
fn expect_numbers(
    session: &mut Session,
    table: &str,
    column: &str,
    expected: impl Fn(u64) -> u64,
) -> Result<()> {
    let mut actual = session.query(&format!("SELECT id, {column} FROM $.{table}"))?;
    actual.sort();
    let row = |id| vec![Some(values::int(id).to_vec()), Some(expected(id).to_be_bytes().to_vec())];
    let expected: Vec<_> = (0..keys(session.plan)).filter(|&id| expected(id) > 0).map(row).collect();
    let difference = actual.iter().zip(&expected).find(|(actual, expected)| actual != expected);
    let counts = (actual.len(), expected.len());
    ensure!(actual == expected, "{table} ends wrong: rows {counts:?}, first difference {difference:?}");
    Ok(())
}

pub fn lists(session: &mut Session) -> Started {
    session.scratch_table("flights", "id int PRIMARY KEY, destinations list<text>")?;
    let insert = session.prepare("INSERT INTO $.flights (id, destinations) VALUES (?, ?)")?;
    let select = session.prepare("SELECT destinations FROM $.flights WHERE id = ?")?;
    let keys = keys(session.plan);
    fill(session, &insert, keys, |id| {
        vec![values::int(id).to_vec(), Lists::encode(id, &mut Vec::new()).to_vec()]
    })?;
    pipelined(session, Lists { insert, select, keys, random: Rng::with_seed(0), buffer: Vec::new() })
}

/// Version `v` goes to row `v % keys`. A list starts with its version, so a read can be checked in full
/// whichever write it sees.
struct Lists {
    insert: Vec<u8>,
    select: Vec<u8>,
    keys: u64,
    random: Rng,
    buffer: Vec<u8>,
}

impl Lists {
    const WRITE: u64 = u64::MAX;

    fn encode(version: u64, out: &mut Vec<u8>) -> &[u8] {
        let (head, [c0, c1, c2, c3, _]) = (values::key(version), values::columns(version));
        let elements: [&[u8]; _] = [&head, &c0, &c1, &c2, &c3];
        out.clear();
        out.extend(values::int(elements.len() as u64));
        for element in elements {
            out.extend(values::int(element.len() as u64));
            out.extend_from_slice(element);
        }
        out
    }

    fn version(list: &[u8]) -> Option<u64> {
        // After the count, the first length and the key's letter.
        str::from_utf8(list.get(9..8 + size_of::<values::Key>())?).ok()?.parse().ok()
    }
}

impl Load for Lists {
    fn send(&mut self, slot: Slot) -> u64 {
        if slot.number.is_multiple_of(2) {
            let version = self.keys + slot.number / 2;
            slot.execute(
                &self.insert,
                [&values::int(version % self.keys), Self::encode(version, &mut self.buffer)],
            );
            return Self::WRITE;
        }
        let id = self.random.u64(..self.keys);
        slot.execute(&self.select, [&values::int(id)]);
        id
    }

    fn check(&mut self, id: u64, frame: &Frame) -> Result<()> {
        if id == Self::WRITE {
            return expect_void(frame);
        }
        Answer::check(frame, 1, 1, |answer| {
            let list = answer.take()?;
            let version = Self::version(list).filter(|version| version % self.keys == id);
            let version = version.with_context(|| format!("row {id} holds \"{}\"", list.escape_ascii()))?;
            expect_equal(list, Self::encode(version, &mut self.buffer))
        })
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        let end = self.keys + sent.div_ceil(2);
        (end - self.keys..end).step_by(self.keys.div_ceil(100) as usize).try_for_each(|version| {
            let select = format!("SELECT destinations FROM $.flights WHERE id = {}", version % self.keys);
            session.expect(&select, &[Self::encode(version, &mut Vec::new())])
        })
    }
}

pub fn counters(session: &mut Session) -> Started {
    session.scratch_table("counters", "id int PRIMARY KEY, hits counter")?;
    let update = session.prepare("UPDATE $.counters SET hits = hits + 1 WHERE id = ?")?;
    pipelined(session, Counters { update, keys: keys(session.plan) })
}

struct Counters {
    update: Vec<u8>,
    keys: u64,
}

impl Load for Counters {
    fn send(&mut self, slot: Slot) -> u64 {
        let id = slot.number % self.keys;
        slot.execute(&self.update, [&values::int(id)]);
        id
    }

    fn verify(&self, session: &mut Session, sent: u64) -> Result<()> {
        expect_numbers(session, "counters", "hits", |id| sent / self.keys + u64::from(id < sent % self.keys))
    }
}

pub fn versions(session: &mut Session) -> Started {
    session.scratch_table("versioned", "id int PRIMARY KEY, version bigint, body text")?;
    let update =
        session.prepare("UPDATE $.versioned SET version = ?, body = ? WHERE id = ? IF version = ?")?;
    let keys = keys(session.plan);
    pipelined(session, Versions { update, versions: vec![0; keys as usize], free: (0..keys).collect() })
}

/// No row has two updates in flight, so every update must apply.
struct Versions {
    update: Vec<u8>,
    /// By row. Zero stands for a row that does not exist yet.
    versions: Vec<u64>,
    free: VecDeque<u64>,
}

impl Load for Versions {
    fn send(&mut self, slot: Slot) -> u64 {
        let id = self.free.pop_front().expect("there is a key for each request in flight");
        let version = self.versions[id as usize];
        let (old, new, [body, ..]) =
            (version.to_be_bytes(), (version + 1).to_be_bytes(), values::columns(slot.number));
        let old = if version == 0 { Value::Null } else { Value::Bytes(&old) };
        let bound = [Value::Bytes(&new), Value::Bytes(&body), Value::Bytes(&values::int(id)), old];
        slot.run(Statement::Prepared(&self.update), &bound);
        id
    }

    fn check(&mut self, id: u64, frame: &Frame) -> Result<()> {
        self.versions[id as usize] += 1;
        self.free.push_back(id);
        Answer::check(frame, 1, 1, |answer| answer.expect(&[1]))
    }

    fn verify(&self, session: &mut Session, _: u64) -> Result<()> {
        expect_numbers(session, "versioned", "version", |id| self.versions[id as usize])
    }
}
