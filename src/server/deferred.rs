//! Requests that wait for the disk, or do long work, on the blocking pool.
//!
//! # Invariants
//!
//! 1. A request keeps one of its connection's few slots from when it starts until its reply is taken. So one
//!    connection cannot fill the pool, and a client that does not read cannot pile up results.
//! 2. A read or write is answered within its timeout, even if it is still queued or its thread is stuck.
//! 3. A request that has timed out, or whose connection has failed, does not start, and stops before its next read
//!    or its write.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

use super::Service;
use super::inbox::Detached;
use super::session::{Answer, Session, Verdict};
use crate::base::{Error, Io, Result, Settings};
use crate::protocol::{Attempt, Operation};
use crate::query::Oversight;

const SLOTS: usize = 8;

/// What a waiting request costs beside its frame.
const TASK_BYTES: usize = 1 << 10;

const LARGE_REPLY_BYTES: usize = 256 << 10;

/// A request that finds no memory tries again for this long, with such pauses, before its client is told.
const MEMORY_PATIENCE: Duration = Duration::from_secs(2);
const MEMORY_PAUSE: Duration = Duration::from_millis(10);
/// It waits longer for its turn to try, since those ahead of it are being served.
const TURN_WAIT_MAX: Duration = Duration::from_secs(10);

/// How often a request of an unknown kind is looked at, to see whether it has a time limit.
const UNREAD_PAUSE: Duration = Duration::from_millis(100);

pub struct Finished {
    pub frame: Vec<u8>,
    pub stream: i16,
    pub answer: Answer,
    pub started: Instant,
    request_bytes: usize,
    _slot: Option<Arc<OwnedSemaphorePermit>>,
}

pub struct Deferred {
    tasks: JoinSet<Finished>,
    slots: Arc<Semaphore>,
    bytes: usize,
}

impl Deferred {
    pub fn new() -> Self {
        Self { tasks: JoinSet::new(), slots: Arc::new(Semaphore::new(SLOTS)), bytes: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// `attempt` is what the first try, on the network thread, learned of the request.
    pub fn start(
        &mut self,
        service: &Arc<Service>,
        session: &Session,
        request: Detached,
        attempt: Attempt,
        started: Instant,
    ) {
        service.context().metrics.deferred_requests.increment(1);
        let (stream, framing, request_bytes) =
            (request.header.stream, session.framing, TASK_BYTES + request.body.len());
        let (service, session, slots) = (service.clone(), session.clone(), self.slots.clone());
        let oversight = Oversight::timed(attempt);
        let job = Arc::new(Job { service, session, request, started, request_bytes, oversight });
        let work = Awaited(job.clone()).finish(slots, attempt.operation);
        self.bytes += request_bytes;
        self.tasks.spawn(async move {
            let outcome = tokio::select! {
                biased;
                outcome = work => outcome,
                error = job.overdue() => Err(error),
            };
            let finished = outcome.unwrap_or_else(|error| {
                let attempt = job.oversight.stage().map_or(attempt, |(attempt, _)| attempt);
                let mut frame = Vec::new();
                framing.put_error(&mut frame, stream, &error, attempt, &[]);
                Finished {
                    frame,
                    stream,
                    answer: Answer::failed(attempt),
                    started,
                    request_bytes,
                    _slot: None,
                }
            });
            let (Job { service, session, request, .. }, elapsed) = (&*job, started.elapsed());
            if service.slow_log.is_slow(elapsed) {
                session.log_slow(service, &request.header, &request.body, elapsed, finished.answer.report());
            }
            finished
        });
    }

    /// Waits for a request to finish. `None` if there is none. Cancel safe.
    pub async fn finished(&mut self) -> Option<Finished> {
        let finished = self.tasks.join_next().await?.ok()?;
        self.bytes -= finished.request_bytes;
        Some(finished)
    }
}

struct Job {
    service: Arc<Service>,
    session: Session,
    request: Detached,
    started: Instant,
    request_bytes: usize,
    oversight: Oversight,
}

impl Job {
    /// Ends when the request is past its time, if its kind has a limit.
    async fn overdue(&self) -> Error {
        while let Some((Attempt { operation, .. }, since)) = self.oversight.stage() {
            let pause = match time_limit(&self.service.context().settings, operation) {
                Some((time, error)) if since.elapsed() >= time => return error,
                Some((time, _)) => time.saturating_sub(since.elapsed()),
                None if operation == Operation::Other => UNREAD_PAUSE,
                None => break,
            };
            tokio::time::sleep(pause).await;
        }
        std::future::pending().await
    }
}

/// Abandons its job when it is dropped.
struct Awaited(Arc<Job>);

impl Drop for Awaited {
    fn drop(&mut self) {
        self.0.oversight.abandon();
    }
}

impl Awaited {
    async fn finish(self, slots: Arc<Semaphore>, operation: Operation) -> Result<Finished> {
        let patience = match operation {
            Operation::Other => longest_read(&self.0.service.context().settings),
            _ => Duration::MAX,
        };
        let slot = tokio::time::timeout(patience, slots.acquire_owned()).await.map_err(|_| {
            Error::Overloaded("Earlier requests of this connection are still running; try again".into())
        })?;
        let slot = slot.ok().map(Arc::new);
        let mut finished = self.run(&slot, operation).await?;
        if finished.answer.verdict != Verdict::Overloaded {
            return Ok(finished);
        }
        // One at a time, or they would keep taking from each other what each needs whole.
        let deadline = Instant::now() + MEMORY_PATIENCE;
        if let Ok(_turn) = tokio::time::timeout(TURN_WAIT_MAX, self.0.service.retrying.lock()).await {
            finished = self.run(&slot, operation).await?;
            while finished.answer.verdict == Verdict::Overloaded && Instant::now() < deadline {
                tokio::time::sleep(MEMORY_PAUSE).await;
                finished = self.run(&slot, operation).await?;
            }
        }
        Ok(finished)
    }

    /// The permits go with the thread, which may outlast the wait for it.
    async fn run(&self, slot: &Option<Arc<OwnedSemaphorePermit>>, operation: Operation) -> Result<Finished> {
        let (job, slot) = (self.0.clone(), slot.clone());
        let scan = match operation {
            Operation::Scan | Operation::Aggregate => job.service.scans.clone().acquire_owned().await.ok(),
            Operation::Password => Some(job.service.logins.turn(job.session.user.is_some()).await?),
            _ => None,
        };
        let run = move || {
            let _scan = scan;
            let Job { ref service, ref session, ref request, ref oversight, started, request_bytes } = *job;
            if oversight.is_abandoned() {
                return Err(Error::Internal("the request was abandoned".into()));
            }
            let (mut frame, stream) = (Vec::new(), request.header.stream);
            let answer =
                session.answer(service, &request.header, &request.body, Io::Wait, oversight, &mut frame);
            // A result that failed halfway, or was compressed, leaves a large buffer behind.
            if frame.len() < frame.capacity() / 4 {
                frame = frame.to_vec();
            }
            // Each thread of the pool would else keep a heap page for each size that such a reply grew through.
            if frame.len() > LARGE_REPLY_BYTES {
                mimalloc::collect(false);
            }
            Ok(Finished { frame, stream, answer, started, request_bytes, _slot: slot })
        };
        tokio::task::spawn_blocking(run).await.map_err(|error| Error::Internal(error.to_string()))?
    }
}

fn longest_read(settings: &Settings) -> Duration {
    settings.read_request_timeout.max(settings.range_request_timeout)
}

/// A read keeps its own deadline while it runs: this is the backstop, for the longer kind of read.
fn time_limit(settings: &Settings, operation: Operation) -> Option<(Duration, Error)> {
    match operation {
        Operation::Read | Operation::Scan | Operation::Aggregate => {
            Some((longest_read(settings), Error::ReadTimeout))
        }
        Operation::Write(_) | Operation::Batch(_) => {
            Some((settings.write_request_timeout, Error::WriteTimeout))
        }
        Operation::Schema | Operation::Prepare | Operation::Password | Operation::Other => None,
    }
}
