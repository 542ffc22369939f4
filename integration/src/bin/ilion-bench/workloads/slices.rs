//! Slices of wide partitions, from random starting rows.

use anyhow::Result;
use fastrand::Rng;
use ilion_integration::wire::Frame;

use super::{Started, pipelined};
use crate::datasets::{Dataset, WIDE_PARTITIONS};
use crate::inputs::Skew;
use crate::pipeline::{Load, Slot};
use crate::session::Session;
use crate::values::{self, Answer, Texts};

const SLICE_ROWS: u64 = 20;
const IN_PARTITIONS: u64 = 9;
const IN_ROWS_EACH: u64 = 2;

pub fn forward(session: &mut Session) -> Started {
    start(session, Shape::Forward, &format!("p = ? AND c >= ? LIMIT {SLICE_ROWS}"))
}

pub fn reversed(session: &mut Session) -> Started {
    start(session, Shape::Reversed, &format!("p = ? AND c <= ? ORDER BY c DESC LIMIT {SLICE_ROWS}"))
}

pub fn across_partitions(session: &mut Session) -> Started {
    let markers = ["?"; IN_PARTITIONS as usize].join(", ");
    start(session, Shape::AcrossPartitions, &format!("p IN ({markers}) AND c >= ? AND c < ?"))
}

fn start(session: &mut Session, shape: Shape, clauses: &str) -> Started {
    let inputs = session.plan.inputs;
    let names = inputs.column_names().join(", ");
    let select = session.prepare(&format!("SELECT c, {names} FROM $.wide WHERE {clauses}"))?;
    let width = Dataset::Wide.rows(session.plan) / WIDE_PARTITIONS;
    pipelined(
        session,
        Slice { select, shape, width, texts: inputs.texts(), skew: inputs.skew, random: Rng::with_seed(0) },
    )
}

#[derive(Clone, Copy)]
enum Shape {
    Forward,
    Reversed,
    AcrossPartitions,
}

impl Shape {
    /// Partitions, and rows from each.
    fn extent(self) -> (u64, u64) {
        match self {
            Self::Forward | Self::Reversed => (1, SLICE_ROWS),
            Self::AcrossPartitions => (IN_PARTITIONS, IN_ROWS_EACH),
        }
    }
}

struct Slice {
    select: Vec<u8>,
    shape: Shape,
    /// Rows in a partition.
    width: u64,
    texts: Texts,
    skew: Skew,
    random: Rng,
}

impl Load for Slice {
    /// The tag is the number of the least row that the slice holds.
    fn send(&mut self, slot: Slot) -> u64 {
        let (partitions, rows) = self.shape.extent();
        let partition = self.skew.pick(&mut self.random, WIDE_PARTITIONS - partitions + 1);
        let least = self.skew.pick(&mut self.random, self.width - rows + 1);
        let (select, int) = (&self.select, values::int);
        match self.shape {
            Shape::Forward => slot.execute(select, [&int(partition), &int(least)]),
            Shape::Reversed => slot.execute(select, [&int(partition), &int(least + rows - 1)]),
            Shape::AcrossPartitions => {
                let mut bound = std::array::from_fn::<_, 11, _>(|nth| int(partition + nth as u64));
                [bound[9], bound[10]] = [int(least), int(least + rows)];
                slot.execute(select, bound.each_ref().map(|value| &value[..]));
            }
        }
        partition * self.width + least
    }

    fn check(&mut self, least: u64, frame: &Frame) -> Result<()> {
        let (partitions, rows) = self.shape.extent();
        let clustering = least % self.width;
        Answer::check(frame, partitions * rows, 1 + self.texts.columns, |answer| {
            for partition in 0..partitions {
                for nth in 0..rows {
                    let offset = if matches!(self.shape, Shape::Reversed) { rows - 1 - nth } else { nth };
                    answer.expect(&values::int(clustering + offset))?;
                    answer.expect_all(self.texts.of(least + partition * self.width + offset))?;
                }
            }
            Ok(())
        })
    }
}
