//! What is noted of a request while it runs: what its reads met, and if its client asked for a trace, each step.
//!
//! A request that is not traced pays a few additions for each read, and a branch for each step.

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::time::Instant;

use uuid::Uuid;

use super::Context;
use super::summary::{Summary, shortened};
use crate::base::{Error, Timestamp};
use crate::storage::ReadStats;
use crate::system::{TraceEvent, TraceSession};

/// Later steps of a running request are only counted.
const STEPS_MAX: usize = 256;
const ACTIVITY_CHARS_MAX: usize = 1024;

#[derive(Default)]
pub struct Trace {
    totals: Cell<ReadTotals>,
    steps: Option<Box<RefCell<Steps>>>,
}

/// Sums over the reads of one request.
#[derive(Clone, Copy, Default)]
pub struct ReadTotals {
    pub live_rows: u64,
    pub tombstones: u64,
    pub sstables: u64,
}

#[derive(Default)]
struct Steps {
    noted: Vec<Step>,
    left_out: usize,
}

struct Step {
    activity: String,
    thread: String,
    at: Instant,
}

/// The trace of a request that has run, and whose reply may still have to wait.
pub struct OpenTrace {
    pub id: Uuid,
    pub role: Option<Uuid>,
    client: Option<IpAddr>,
    summary: Summary,
    steps: Vec<Step>,
}

impl Trace {
    #[inline]
    pub fn new(notes_steps: bool) -> Self {
        Self { totals: Cell::default(), steps: notes_steps.then(Box::default) }
    }

    #[inline]
    pub fn notes_steps(&self) -> bool {
        self.steps.is_some()
    }

    #[inline]
    pub fn note(&self, activity: impl FnOnce() -> String) {
        let Some(steps) = &self.steps else { return };
        let mut steps = steps.borrow_mut();
        if steps.noted.len() < STEPS_MAX {
            steps.noted.push(Step::now(&activity()));
        } else {
            steps.left_out += 1;
        }
    }

    #[inline]
    pub fn count(&self, stats: &ReadStats) {
        self.totals.update(|totals| ReadTotals {
            live_rows: totals.live_rows + stats.live_rows,
            tombstones: totals.tombstones + stats.tombstones(),
            sstables: totals.sstables + stats.sstables,
        });
    }

    #[inline]
    pub fn totals(&self) -> ReadTotals {
        self.totals.get()
    }

    /// Takes the steps so far.
    pub fn open(&self, context: &Context, summary: Summary, client: Option<IpAddr>) -> OpenTrace {
        let Steps { noted, left_out } = self.steps.as_deref().map(RefCell::take).unwrap_or_default();
        let mut trace = OpenTrace {
            id: TraceSession::new_id(context.clock.now()),
            role: None,
            client,
            summary,
            steps: noted,
        };
        if left_out > 0 {
            let ReadTotals { live_rows, tombstones, .. } = self.totals();
            trace.note(&format!(
                "Left out {left_out} more steps. All reads together met {live_rows} live rows and {tombstones} \
                 tombstones"
            ));
        }
        trace
    }
}

impl Step {
    fn now(activity: &str) -> Self {
        let thread = std::thread::current().name().unwrap_or_default().to_owned();
        Self { activity: shortened(activity, ACTIVITY_CHARS_MAX), thread, at: Instant::now() }
    }
}

impl OpenTrace {
    pub fn note(&mut self, activity: &str) {
        self.steps.push(Step::now(activity));
    }

    pub fn note_failure(&mut self, error: &Error) {
        match error {
            // Its message quotes the statement, which may hold a password.
            Error::Syntax(_) => self.note("Failed: the statement has a syntax error"),
            _ => self.note(&format!("Failed: {error}")),
        }
    }

    /// Puts the trace into `system_traces`. Call it before the reply leaves, so that the client finds it whole.
    pub fn close(self, context: &Context, started: Instant) {
        let duration = started.elapsed();
        let event = |Step { activity, thread, at }| TraceEvent { activity, thread, elapsed: at - started };
        context.system.traces.keep(TraceSession {
            id: self.id,
            client: self.client,
            role: self.role,
            request: self.summary.request,
            parameters: self.summary.into_parameters(),
            started_at: Timestamp(context.clock.now().0 - duration.as_micros() as i64),
            duration,
            events: self.steps.into_iter().map(event).collect(),
        });
    }
}
