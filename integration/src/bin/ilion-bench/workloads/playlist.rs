//! The playlist head: each edit inserts a revision and deletes the one before, and reads want the survivor.

use std::time::{Duration, Instant};

use anyhow::Result;
use ilion_integration::wire::{BatchKind, Frame, Statement, Value};

use super::Started;
use crate::job::Pipelined;
use crate::pipeline::{Load, Pipeline, Slot};
use crate::session::Session;
use crate::values::{self, Answer};

const SELECT: &str = "SELECT revision, body FROM $.playlist WHERE id = 1";
const EDITS_BETWEEN_READS: usize = 1_000;
/// A full pipeline of reads slower than this would take many seconds to drain, and cost the same each.
const PIPELINED_READ_MAX: Duration = Duration::from_millis(10);

pub fn new(session: &mut Session) -> Started {
    start(session, 0)
}

pub fn edited(session: &mut Session) -> Started {
    start(session, session.plan.edits)
}

fn start(session: &mut Session, edits: u64) -> Started {
    session.scratch_table("playlist", "id int, revision bigint, body text, PRIMARY KEY (id, revision)")?;
    let insert = session.prepare("INSERT INTO $.playlist (id, revision, body) VALUES (1, ?, ?)")?;
    let delete = session.prepare("DELETE FROM $.playlist WHERE id = 1 AND revision = ?")?;
    let (mut editor, mut pipeline) = (Edit { insert, delete }, Pipeline::planned(session.plan)?);
    let mut read_time = Duration::ZERO;
    for head in (0..edits).step_by(EDITS_BETWEEN_READS).chain([edits; 2]) {
        pipeline.run_to(&mut editor, head + 1)?;
        let start = Instant::now();
        session.expect(SELECT, &[&head.to_be_bytes()[..], &values::columns(head)[0]])?;
        read_time = start.elapsed();
    }
    let in_flight = if read_time > PIPELINED_READ_MAX { 1 } else { session.plan.in_flight() };
    let reader = ReadHead { select: session.prepare(SELECT)?, head: edits };
    Ok(Box::new(Pipelined(
        Pipeline::connect(&session.plan.target, session.plan.connections(), in_flight)?,
        reader,
    )))
}

struct Edit {
    insert: Vec<u8>,
    delete: Vec<u8>,
}

impl Load for Edit {
    fn send(&mut self, slot: Slot) -> u64 {
        let revision = slot.number;
        let (new, old) = (revision.to_be_bytes(), revision.wrapping_sub(1).to_be_bytes());
        let [body, ..] = values::columns(revision);
        let statements: [(_, &[_]); _] = [
            (Statement::Prepared(&self.insert), &[Value::Bytes(&new), Value::Bytes(&body)]),
            (Statement::Prepared(&self.delete), &[Value::Bytes(&old)]),
        ];
        slot.batch(BatchKind::Unlogged, &statements[..if revision == 0 { 1 } else { 2 }]);
        revision
    }
}

struct ReadHead {
    select: Vec<u8>,
    head: u64,
}

impl Load for ReadHead {
    fn send(&mut self, slot: Slot) -> u64 {
        slot.execute(&self.select, []);
        self.head
    }

    fn check(&mut self, head: u64, frame: &Frame) -> Result<()> {
        Answer::check(frame, 1, 2, |answer| {
            answer.expect(&head.to_be_bytes())?;
            answer.expect(&values::columns(head)[0])
        })
    }
}
