//! One partition that is written over and over, against a new one: the playlist and the list.

use anyhow::Result;
use ilion_integration::wire::Frame;

use super::{Study, TWICE, expect_no_warning};
use crate::measure;
use crate::pipeline::{Load, Pipeline, Slot};
use crate::results::Measurement;
use crate::values::{Answer, columns, int};
use crate::workloads::Workload;

/// The overwrites of the list come in this many stretches, with a read after each and a flush between.
const STRETCHES: u64 = 10;
const SELECT: &str = "SELECT destinations FROM $.flights WHERE id = 'SQ21'";

pub fn playlist(study: &mut Study) -> Result<()> {
    let mut measured = |workload, name: &str| {
        let measurement = measure::workload(Workload::named(workload)?, &mut study.session)?;
        anyhow::Ok(Measurement { workload: name.into(), ..measurement })
    };
    let (new, edited) = (measured("playlist-new", "new")?, measured("playlist", "edited playlist")?);
    study.compare(study.options.plan.edits, edited, &new, TWICE)
}

pub fn list(study: &mut Study) -> Result<()> {
    let edits = study.options.plan.edits.max(STRETCHES);
    let new = overwritten(study, "new", 1, 1)?;
    let old = overwritten(study, "overwritten list", edits, STRETCHES)?;
    study.compare(edits, old, &new, TWICE)
}

fn overwritten(study: &mut Study, name: &str, writes: u64, stretches: u64) -> Result<Measurement> {
    study.session.scratch_table("flights", "id text PRIMARY KEY, destinations list<text>")?;
    let insert = study.session.prepare("INSERT INTO $.flights (id, destinations) VALUES ('SQ21', ?)")?;
    let (mut writer, mut pipeline) = (Overwrite(insert), Pipeline::planned(study.session.plan)?);
    for stretch in 1..=stretches {
        pipeline.run_to(&mut writer, writes * stretch / stretches)?;
        study.session.expect(SELECT, &[destinations(pipeline.sent() - 1)])?;
        if stretch < stretches {
            study.operate("flush", "flights")?;
        }
    }
    let select = study.session.prepare(SELECT)?;
    study.cost(name, ReadList { select, expected: destinations(writes - 1) })
}

/// A list of five texts, on the wire.
fn destinations(version: u64) -> Vec<u8> {
    let texts = columns(version);
    let mut list = int(texts.len() as u64).to_vec();
    for text in texts {
        list.extend(int(text.len() as u64));
        list.extend(text);
    }
    list
}

struct Overwrite(Vec<u8>);

impl Load for Overwrite {
    fn send(&mut self, slot: Slot) -> u64 {
        let version = slot.number;
        slot.execute(&self.0, [&destinations(version)]);
        version
    }
}

struct ReadList {
    select: Vec<u8>,
    expected: Vec<u8>,
}

impl Load for ReadList {
    fn send(&mut self, slot: Slot) -> u64 {
        slot.execute(&self.select, []);
        0
    }

    fn check(&mut self, _: u64, frame: &Frame) -> Result<()> {
        expect_no_warning(frame)?;
        Answer::check(frame, 1, 1, |answer| answer.expect(&self.expected))
    }
}
