//! A workload that is set up, as it is run: by a pipeline of requests, or by repeating a step.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::pipeline::{Load, Pipeline};
use crate::session::Session;

/// What one run got done: requests, rows or cycles.
pub struct Tally {
    pub operations: u64,
    pub elapsed: Duration,
}

/// A workload that is set up.
pub trait Job {
    /// Works for about `duration`, and does at least one operation.
    fn run(&mut self, session: &mut Session, duration: Duration) -> Result<Tally>;

    fn verify(&self, _session: &mut Session) -> Result<()> {
        Ok(())
    }

    /// What a reader of the figure must know, after the runs.
    fn remark(&self) -> Option<String> {
        None
    }
}

pub struct Pipelined<L>(pub Pipeline, pub L);

impl<L: Load> Job for Pipelined<L> {
    fn run(&mut self, _: &mut Session, duration: Duration) -> Result<Tally> {
        let start = Instant::now();
        Ok(Tally { operations: self.0.run_for(&mut self.1, duration)?, elapsed: start.elapsed() })
    }

    fn verify(&self, session: &mut Session) -> Result<()> {
        self.1.verify(session, self.0.sent())
    }
}

/// Repeats a step that does `operations` and returns how much of its time counts.
pub struct Repeated<F> {
    operations: u64,
    step: F,
}

impl<F> Repeated<F> {
    pub fn new(operations: u64, step: F) -> Self {
        Self { operations, step }
    }
}

impl<F: FnMut(&mut Session) -> Result<Duration>> Job for Repeated<F> {
    fn run(&mut self, session: &mut Session, duration: Duration) -> Result<Tally> {
        let (mut tally, start) = (Tally { operations: 0, elapsed: Duration::ZERO }, Instant::now());
        while tally.operations == 0 || start.elapsed() < duration {
            tally.elapsed += (self.step)(session)?;
            tally.operations += self.operations;
        }
        Ok(tally)
    }
}
