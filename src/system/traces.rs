//! The latest traces, in a bounded share of memory, as the rows of `system_traces`.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use uuid::Uuid;

use super::rows::Rows;
use super::{Inputs, STORAGE_PORT};
use crate::base::{Result, Settings, Timestamp};
use crate::types::timeuuid::{self, TICKS_PER_MICRO};

/// Traces take one part in this many of `memory_limit`.
const MEMORY_SHARE: usize = 256;

/// One traced request, once it has ended.
pub struct TraceSession {
    pub id: Uuid,
    pub client: Option<IpAddr>,
    /// The id of the role that sent it.
    pub role: Option<Uuid>,
    pub request: &'static str,
    pub parameters: BTreeMap<String, String>,
    pub started_at: Timestamp,
    pub duration: Duration,
    /// In the order in which they happened.
    pub events: Vec<TraceEvent>,
}

pub struct TraceEvent {
    pub activity: String,
    pub thread: String,
    /// Since the request started.
    pub elapsed: Duration,
}

pub struct Traces {
    bytes_max: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    /// The oldest is first.
    sessions: VecDeque<Arc<TraceSession>>,
    bytes: usize,
}

impl TraceSession {
    /// A timeuuid that no other trace has.
    pub fn new_id(now: Timestamp) -> Uuid {
        id_at(now, 0, Uuid::new_v4())
    }

    fn bytes(&self) -> usize {
        let entry_bytes = size_of::<(String, String)>();
        let parameters =
            self.parameters.iter().map(|(name, value)| 2 * entry_bytes + name.capacity() + value.capacity());
        let events = self.events.iter().map(|event| event.activity.capacity() + event.thread.capacity());
        size_of::<Self>()
            + self.events.capacity() * size_of::<TraceEvent>()
            + parameters.chain(events).sum::<usize>()
    }
}

/// A timeuuid of the time `ticks` after `start`, with the rest from `other`.
fn id_at(start: Timestamp, ticks: i64, other: Uuid) -> Uuid {
    Uuid::from_bytes(timeuuid::at(start.0 * TICKS_PER_MICRO + ticks, other.as_u64_pair().1.to_be_bytes()))
}

impl Traces {
    pub fn new(settings: &Settings) -> Self {
        Self { bytes_max: settings.memory_limit / MEMORY_SHARE, kept: Mutex::default() }
    }

    /// Makes room by forgetting the oldest traces. The new one is kept whatever its size.
    pub fn keep(&self, session: TraceSession) {
        let mut kept = self.kept.lock();
        kept.bytes += session.bytes();
        while kept.bytes > self.bytes_max
            && let Some(oldest) = kept.sessions.pop_front()
        {
            kept.bytes -= oldest.bytes();
        }
        kept.sessions.push_back(Arc::new(session));
    }

    fn wanted(&self, rows: &Rows, only_of: Option<Uuid>) -> Vec<Arc<TraceSession>> {
        let kept = self.kept.lock();
        let visible = kept.sessions.iter().filter(|session| only_of.is_none() || session.role == only_of);
        visible.filter(|session| rows.wants_partition(session.id.as_bytes())).cloned().collect()
    }
}

pub fn sessions(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    inputs.system.traces.wanted(rows, inputs.limited_to).iter().try_for_each(|session| {
        rows.put_values(
            &[session.id.as_bytes()],
            &[
                ("client", &session.client),
                ("command", &"QUERY"),
                ("coordinator", &inputs.system.address().ip()),
                ("coordinator_port", &STORAGE_PORT),
                ("duration", &micros(session.duration)),
                ("parameters", &session.parameters),
                ("request", &session.request),
                ("started_at", &(session.started_at.0 / 1000)),
            ],
        )
    })
}

pub fn events(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for session in inputs.system.traces.wanted(rows, inputs.limited_to) {
        for (event, place) in session.events.iter().zip(0..) {
            // Its place keeps an event after the one before, also when the clock has not moved.
            let ticks = event.elapsed.as_micros() as i64 * TICKS_PER_MICRO + place;
            rows.put_values(
                &[session.id.as_bytes(), id_at(session.started_at, ticks, session.id).as_bytes()],
                &[
                    ("activity", &event.activity),
                    ("source", &inputs.system.address().ip()),
                    ("source_elapsed", &micros(event.elapsed)),
                    ("source_port", &STORAGE_PORT),
                    ("thread", &event.thread),
                ],
            )?;
        }
    }
    Ok(())
}

fn micros(time: Duration) -> i32 {
    time.as_micros().try_into().unwrap_or(i32::MAX)
}
