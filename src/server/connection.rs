//! One client's connection: the loop that reads frames, answers them and writes the replies.
//!
//! # Invariants
//!
//! 1. Every frame that is taken from the inbox gets exactly one reply, unless the socket fails.
//! 2. The socket is not read while whole frames are waiting, or while the backlog has no room.
//! 3. The task lets others run at least once in each [`TURN`].

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{SemaphorePermit, broadcast, watch};

use super::Service;
use super::backlog::Share;
use super::deferred::{Deferred, Finished};
use super::held::{Held, Write};
use super::inbox::{Arrival, Inbox};
use super::outbox::Outbox;
use super::session::{Answer, Change, Session, Verdict};
use super::tls::{self, Opening};
use crate::auth::User;
use crate::base::metrics::RequestKind;
use crate::base::{Budget, Error, Io, Kept};
use crate::protocol::{Attempt, EVENT_STREAM, Framing, Header, Opcode, SchemaChange, response};
use crate::query::Oversight;
use crate::system::{Listing, Stage};

const TURN: Duration = Duration::from_millis(1);

/// After a long try that had to step aside, scans step aside untried for this many times as long.
const WARY_FACTOR: u32 = 100;
const WARY_TIME_MAX: Duration = Duration::from_secs(1);

/// The reply buffer keeps no more than this once it is sent.
const OUTPUT_BYTES_KEPT: usize = 256 << 10;
/// A turn ends once its replies are this large, so that they leave while the processor still has them cached.
const TURN_BYTES: usize = OUTPUT_BYTES_KEPT / 2;
/// Every connection may keep a reply buffer of this size.
const OUTPUT_BYTES_FREE: usize = 2 << 10;

/// A client that reads nothing for this long, while its replies hold memory that is short, is cut off.
const STALL_TIME_MAX: Duration = Duration::from_secs(10);

/// How long a refused client gets to read its error and hang up.
const LINGER_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Intake {
    /// Every whole frame has been taken.
    Hungry,
    /// There may be more frames, but it is another connection's turn.
    Yielding,
    /// There may be more frames, but the backlog has no room.
    Full,
    /// No more frames are taken: the client has finished, or the node is stopping.
    Ended,
    /// No more frames are taken, though the client may still be sending.
    Refused,
}

pub struct Connection<'a> {
    service: &'a Arc<Service>,
    session: Session,
    inbox: Inbox,
    intake: Intake,
    /// Replies that may leave. The outbox knows which have.
    output: Vec<u8>,
    outbox: Outbox,
    /// What the large replies in `output` take of the node's budget.
    unsent: Kept,
    keeps_buffers: Option<SemaphorePermit<'a>>,
    held: Held,
    deferred: Deferred,
    wary_until: Option<Instant>,
    share: Share<'a>,
    listing: Listing<'a>,
    events: Option<broadcast::Receiver<Arc<SchemaChange>>>,
}

impl<'a> Connection<'a> {
    pub fn new(service: &'a Arc<Service>, client: SocketAddr) -> Self {
        let client = SocketAddr::new(client.ip().to_canonical(), client.port());
        let framing = Framing { replica: service.context().system.address().ip(), ..Framing::default() };
        Self {
            service,
            session: Session { framing, client: Some(client), ..Session::default() },
            inbox: Inbox::default(),
            intake: Intake::Hungry,
            output: Vec::new(),
            outbox: Outbox::default(),
            unsent: Kept::default(),
            keeps_buffers: None,
            held: Held::default(),
            deferred: Deferred::new(),
            wary_until: None,
            share: service.backlog.share(),
            listing: service.context().system.clients.list(client),
            events: None,
        }
    }

    pub async fn serve(mut self, socket: TcpStream, stop: watch::Receiver<()>) {
        if let Err(error) = self.open(socket, stop).await {
            tracing::debug!("A connection failed: {error}");
        }
    }

    /// Converses over the socket, or over the TLS that the client starts on it.
    async fn open(&mut self, socket: TcpStream, mut stop: watch::Receiver<()>) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let opening = match &self.service.tls {
            None => Opening::Plain(socket, None),
            Some(tls) => tokio::select! {
                opening = tls.open(socket) => opening?,
                _ = stop.changed() => return Ok(()),
            },
        };
        match opening {
            Opening::Secure(stream) => {
                self.listing.edit(|client| client.tls = tls::details(&stream));
                let (reader, writer) = tokio::io::split(stream);
                self.converse(reader, writer, stop).await
            }
            Opening::Plain(mut socket, refusal) => {
                if let Some(error) = refusal {
                    self.refuse(0, &error);
                    self.intake = Intake::Refused;
                }
                let (reader, writer) = socket.split();
                self.converse(reader, writer, stop).await
            }
        }
    }

    pub async fn converse(
        &mut self,
        mut reader: impl AsyncRead + Unpin,
        mut writer: impl AsyncWrite + Unpin,
        mut stop: watch::Receiver<()>,
    ) -> io::Result<()> {
        let mut stopped = pin!(stop.changed());
        let context = self.service.context();
        loop {
            let open = !matches!(self.intake, Intake::Ended | Intake::Refused);
            if !open && self.output.is_empty() && self.held.is_empty() && self.deferred.is_empty() {
                return hang_up(reader, writer, self.intake).await;
            }
            let has_room = self.has_room();
            if self.intake == Intake::Full && has_room {
                self.intake = Intake::Yielding;
            }
            // Results are taken in even when the backlog is full of requests, or those could never finish.
            let takes_results = has_room || self.output.is_empty();
            let pins_memory =
                !self.output.is_empty() && (!self.unsent.is_empty() || !self.deferred.is_empty());
            tokio::select! {
                biased;
                all_sent = self.outbox.send(&self.output, &mut writer), if !self.output.is_empty() => {
                    if all_sent? { self.forget_output() }
                }
                outcome = self.held.settled(context), if !self.held.is_empty() => {
                    self.service.slow_log.commit(context, self.held.oldest_wait(context), self.session.client);
                    self.held.release(outcome, context, self.session.framing, &mut self.output);
                }
                Some(finished) = self.deferred.finished(), if takes_results && !self.deferred.is_empty() => {
                    self.take_result(finished);
                }
                _ = &mut stopped, if open => self.intake = Intake::Ended,
                event = next_event(&mut self.events), if open && takes_results => self.put_event(&*event?),
                () = tokio::task::yield_now(), if self.intake == Intake::Yielding => self.take_frames(),
                more = self.inbox.fill(&mut reader, &self.service.large_frames), if self.intake == Intake::Hungry => {
                    if more? { self.take_frames() } else { self.intake = Intake::Ended }
                }
                () = stalled(&self.service.budget), if pins_memory => {
                    tracing::warn!("Closing a connection whose client does not read its replies");
                    return Err(io::ErrorKind::TimedOut.into());
                }
            }
            self.held.submit(context, self.session.framing, &mut self.output);
        }
    }

    fn has_room(&mut self) -> bool {
        // What follows a login waits for its outcome, so a connection has one place in the queue for hashing.
        let logs_in = !self.deferred.is_empty() && self.session.awaits_login(self.service);
        self.share.has_room(self.output.len() + self.held.bytes() + self.deferred.bytes()) && !logs_in
    }

    fn forget_output(&mut self) {
        self.output.clear();
        self.trim_buffers();
        self.unsent = Kept::default();
    }

    /// Grown buffers save a busy connection from allocating, but thousands of idle ones cannot all have them.
    fn trim_buffers(&mut self) {
        if self.output.capacity() <= OUTPUT_BYTES_FREE && !self.inbox.has_grown() {
            return;
        }
        if self.keeps_buffers.is_none() {
            self.keeps_buffers = self.service.idle_buffers.try_acquire().ok();
        }
        if self.keeps_buffers.is_some() {
            self.inbox.is_kept = true;
            self.output.shrink_to(OUTPUT_BYTES_KEPT);
        } else {
            self.output = Vec::new();
            self.inbox.release_buffer();
        }
    }

    /// Answers the frames that have arrived, for at most one turn.
    fn take_frames(&mut self) {
        let (turn_started, earlier_bytes) = (Instant::now(), self.output.len());
        let mut now = turn_started;
        self.intake = loop {
            if !self.has_room() {
                break Intake::Full;
            }
            if now - turn_started > TURN || self.output.len() > earlier_bytes + TURN_BYTES {
                break Intake::Yielding;
            }
            match self
                .inbox
                .next(self.session.frame_bytes_max(self.service), self.session.is_ready(self.service))
            {
                None => break Intake::Hungry,
                Some(Arrival::Frame(header)) => now = self.take_frame(&header, now),
                Some(Arrival::Dropped(header, error)) => {
                    self.follow_version(&header);
                    self.refuse(header.stream, &error);
                    if !self.session.is_ready(self.service) {
                        break Intake::Refused;
                    }
                }
                Some(Arrival::Unreadable(error)) => {
                    // Every driver steps down on stream 0, and some on no other.
                    self.refuse(0, &error);
                    break Intake::Refused;
                }
            }
        };
    }

    fn follow_version(&mut self, header: &Header) {
        if !self.session.started {
            self.session.framing.version = header.version;
        }
    }

    fn refuse(&mut self, stream: i16, error: &Error) {
        self.session.framing.put_error(&mut self.output, stream, error, Attempt::default(), &[]);
        self.service.context().metrics.record_request(RequestKind::Other, Duration::ZERO, true);
    }

    /// Returns the time when it was done, which is when the next one starts: one reading of the clock for each.
    fn take_frame(&mut self, header: &Header, started: Instant) -> Instant {
        self.follow_version(header);
        let start = self.output.len();
        self.session.wary = self.wary_until.is_some_and(|until| started < until);
        let (body, oversight) = (self.inbox.body(header), Oversight::default());
        let answer =
            self.session.answer(self.service, header, body, Io::NoWait, &oversight, &mut self.output);
        if answer.verdict == Verdict::WouldBlock {
            // The part of a result that was built is no longer charged to anything.
            if self.output.capacity() > OUTPUT_BYTES_KEPT.max(2 * start) {
                self.output = self.output.to_vec();
            }
            self.deferred.start(
                self.service,
                &self.session,
                self.inbox.detach(header),
                answer.attempt,
                started,
            );
            let now = Instant::now();
            if now - started > TURN / 4 {
                self.wary_until = Some(now + ((now - started) * WARY_FACTOR).min(WARY_TIME_MAX));
            }
            return now;
        }
        // STARTUP may change how the inbox reads all that it holds, so it must leave first.
        if matches!(answer.change, Some(Change::Started(..))) {
            self.inbox.consume(header);
            return self.conclude(answer, header.stream, start, started);
        }
        let report = answer.report();
        let now = self.conclude(answer, header.stream, start, started);
        if self.service.slow_log.is_slow(now - started) {
            self.session.log_slow(self.service, header, self.inbox.body(header), now - started, report);
        }
        self.inbox.consume(header);
        now
    }

    fn take_result(&mut self, finished: Finished) {
        let start = self.output.len();
        if finished.frame.len() > self.output.capacity() {
            // The smaller is copied, so that a large result is never in memory twice.
            let earlier = std::mem::replace(&mut self.output, finished.frame);
            self.output.splice(..0, earlier);
        } else {
            self.output.extend_from_slice(&finished.frame);
        }
        self.conclude(finished.answer, finished.stream, start, finished.started);
    }

    /// Acts on an answer, whose frame is `output[start..]`. Returns the time.
    fn conclude(&mut self, answer: Answer, stream: i16, start: usize, started: Instant) -> Instant {
        let Answer { attempt, verdict, change, memory, trace, .. } = answer;
        self.unsent.add(memory);
        self.listing.count_request();
        let is_changed = change.is_some();
        match change {
            None => {}
            Some(Change::Started(compression, options)) => {
                self.listing.edit(|client| client.options = options);
                self.session.started = true;
                if let Some(format) = self.session.framing.start(compression) {
                    self.inbox.start_segments(format);
                    self.outbox.start_segments(format, &self.output);
                }
            }
            Some(Change::LoggedIn(user)) => self.session.user = Some(user),
            Some(Change::Keyspace(keyspace)) => self.session.keyspace = Some(keyspace),
            Some(Change::Registered) => {
                _ = self.events.get_or_insert_with(|| self.service.events.subscribe())
            }
        }
        if is_changed {
            self.list_session();
        }
        let now = Instant::now();
        if let Verdict::Uncommitted(ticket) = verdict {
            self.held.push(&self.output[start..], ticket, Write { stream, attempt, started, trace });
            self.output.truncate(start);
        } else {
            let metrics = &self.service.context().metrics;
            metrics.record_request(attempt.operation.into(), now - started, verdict != Verdict::Done);
            if let Some(trace) = trace {
                trace.close(self.service.context(), started);
            }
        }
        now
    }

    /// Brings the client's row in `system_views.clients` up to date.
    fn list_session(&self) {
        let session = &self.session;
        self.listing.edit(|client| {
            let awaits_login = session.awaits_login(self.service);
            client.stage = if awaits_login { Stage::Authenticating } else { Stage::Ready };
            client.protocol_version = Some(session.framing.version as i32);
            client.keyspace = session.keyspace.as_deref().map(Into::into);
            client.username =
                (!awaits_login).then(|| session.user.as_deref().map_or("anonymous", User::name).into());
        });
    }

    fn put_event(&mut self, change: &SchemaChange) {
        let start = Framing::begin(&mut self.output);
        response::schema_event(&mut self.output, change);
        self.session.framing.finish(&mut self.output, start, EVENT_STREAM, Opcode::Event, &[]);
    }
}

async fn hang_up(
    mut reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
    intake: Intake,
) -> io::Result<()> {
    let farewell = async {
        writer.shutdown().await?;
        if intake == Intake::Refused {
            // Closing with unread input would reset the connection, and the client might never see the error.
            tokio::io::copy(&mut reader, &mut tokio::io::sink()).await?;
        }
        io::Result::Ok(())
    };
    tokio::time::timeout(LINGER_TIME, farewell).await?
}

async fn stalled(budget: &Budget) {
    tokio::time::sleep(STALL_TIME_MAX).await;
    while !budget.is_short() {
        tokio::time::sleep(STALL_TIME_MAX / 10).await;
    }
}

async fn next_event(
    events: &mut Option<broadcast::Receiver<Arc<SchemaChange>>>,
) -> io::Result<Arc<SchemaChange>> {
    match events {
        Some(events) => events.recv().await.map_err(io::Error::other),
        None => std::future::pending().await,
    }
}
