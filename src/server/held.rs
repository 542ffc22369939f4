//! Replies that wait for the commit log.
//!
//! # Invariants
//!
//! 1. A reply leaves only once its ticket is committed. If that fails or takes too long, an error leaves instead.
//! 2. The replies of one batch of frames wait as a group, for their greatest ticket. Only the oldest group is
//!    watched, so a connection needs one waiter and one timer however many writes it has in flight.

use std::collections::VecDeque;
use std::pin::Pin;
use std::time::{Duration, Instant};

use tokio::time::{Sleep, sleep_until};

use crate::base::{Error, Result};
use crate::protocol::{Attempt, Framing};
use crate::query::{Context, OpenTrace};
use crate::storage::LogTicket;

pub struct Write {
    pub stream: i16,
    pub attempt: Attempt,
    pub started: Instant,
    pub trace: Option<Box<OpenTrace>>,
}

#[derive(Default)]
struct Group {
    frames: Vec<u8>,
    writes: Vec<Write>,
}

struct Submitted {
    group: Group,
    ticket: LogTicket,
    deadline: Instant,
}

#[derive(Default)]
pub struct Held {
    open: Group,
    /// The greatest ticket of the open group.
    open_ticket: Option<LogTicket>,
    submitted: VecDeque<Submitted>,
    /// Putting a timer off costs nothing, while a new one wakes the thread that polls.
    timer: Option<Pin<Box<Sleep>>>,
    bytes: usize,
}

impl Held {
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, frame: &[u8], ticket: LogTicket, write: Write) {
        self.open.frames.extend_from_slice(frame);
        self.open.writes.push(write);
        self.open_ticket = self.open_ticket.max(Some(ticket));
        self.bytes += frame.len() + size_of::<Write>();
    }

    /// Asks for everything pushed since the last call to be committed, and releases it if it already is.
    pub fn submit(&mut self, context: &Context, framing: Framing, out: &mut Vec<u8>) {
        let Some(ticket) = self.open_ticket.take() else { return };
        match context.engine.submit(ticket) {
            Ok(false) => {
                let deadline = Instant::now() + context.settings.write_request_timeout;
                self.submitted.push_back(Submitted {
                    group: std::mem::take(&mut self.open),
                    ticket,
                    deadline,
                });
            }
            settled => self.bytes -= self.open.release(settled.map(drop), context, framing, out),
        }
    }

    /// Waits for the outcome of the oldest group, to be passed to [`Self::release`]. Cancel safe.
    pub async fn settled(&mut self, context: &Context) -> Result<()> {
        let Some(oldest) = self.submitted.front() else { return std::future::pending().await };
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(oldest.deadline.into())));
        timer.as_mut().reset(oldest.deadline.into());
        tokio::select! {
            biased;
            outcome = context.engine.committed(oldest.ticket) => outcome,
            () = timer => Err(Error::WriteTimeout),
        }
    }

    /// How long the oldest group has waited, and how many replies it has.
    pub fn oldest_wait(&self, context: &Context) -> (Duration, usize) {
        self.submitted.front().map_or_default(|oldest| {
            let submitted = oldest.deadline - context.settings.write_request_timeout;
            (submitted.elapsed(), oldest.group.writes.len())
        })
    }

    pub fn release(&mut self, outcome: Result<()>, context: &Context, framing: Framing, out: &mut Vec<u8>) {
        if let Some(mut oldest) = self.submitted.pop_front() {
            self.bytes -= oldest.group.release(outcome, context, framing, out);
        }
    }
}

impl Group {
    /// Moves the replies to `out`, or answers each write with the error. Returns the bytes that it held.
    fn release(
        &mut self,
        outcome: Result<()>,
        context: &Context,
        framing: Framing,
        out: &mut Vec<u8>,
    ) -> usize {
        let bytes = self.frames.len() + size_of_val(&*self.writes);
        let now = Instant::now();
        for Write { stream, attempt, started, trace } in self.writes.drain(..) {
            context.metrics.record_request(attempt.operation.into(), now - started, outcome.is_err());
            if let Err(error) = &outcome {
                framing.put_error(out, stream, error, attempt, &[]);
            }
            if let Some(mut trace) = trace {
                match &outcome {
                    Ok(()) => trace.note("Waited for the commit log"),
                    Err(error) => trace.note_failure(error),
                }
                trace.close(context, started);
            }
        }
        if outcome.is_ok() {
            out.extend_from_slice(&self.frames);
        }
        self.frames.clear();
        self.frames.shrink_to(super::SMALL_FRAME_BYTES_MAX);
        bytes
    }
}
