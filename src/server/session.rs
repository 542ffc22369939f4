//! What a connection has agreed with its client, and the answer to one frame under that agreement.
//!
//! The same code answers on a network thread and on the blocking pool. It leaves the session as it is, and
//! returns the change for the connection to make.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use bumpalo::Bump;

use super::inbox::too_big;
use super::slow_log::Report;
use super::{SMALL_FRAME_BYTES_MAX, Service, login};
use crate::auth::User;
use crate::base::settings::Authenticator;
use crate::base::{Error, Io, Kept, Lease, Result};
use crate::malformed;
use crate::protocol::{Attempt, Compression, Framing, HEADER_BYTES, Header, Opcode, Request, response};
use crate::query::{Call, Effect, OpenTrace, Oversight, ReadTotals, Reply, Summary, Trace};
use crate::storage::LogTicket;

/// A thread keeps no more scratch memory than this between requests.
const ARENA_BYTES_KEPT: usize = 256 << 10;

/// Of the options of STARTUP, this many are listed, each with a name and a value of up to this length.
const OPTIONS_LISTED_MAX: usize = 16;
const OPTION_CHARS_MAX: usize = 256;

thread_local! {
    static ARENA: RefCell<Bump> = RefCell::default();
}

#[derive(Clone, Default)]
pub struct Session {
    pub client: Option<SocketAddr>,
    pub framing: Framing,
    /// Whether STARTUP has been answered. Until then the version follows the client's last frame.
    pub started: bool,
    pub user: Option<Arc<User>>,
    pub keyspace: Option<Arc<str>>,
    /// Whether a request has just run long on the network thread, only to step aside.
    pub wary: bool,
}

pub enum Change {
    /// With the options that `system_views.clients` shows.
    Started(Option<Compression>, BTreeMap<String, String>),
    LoggedIn(Arc<User>),
    Keyspace(Arc<str>),
    Registered,
}

/// What became of a request.
pub struct Answer {
    pub attempt: Attempt,
    pub verdict: Verdict,
    pub change: Option<Change>,
    /// To be kept until the reply is sent.
    pub memory: Kept,
    pub totals: ReadTotals,
    /// To be closed before the reply leaves.
    pub trace: Option<Box<OpenTrace>>,
}

impl Answer {
    /// For a request that was given up before it had an answer of its own.
    pub fn failed(attempt: Attempt) -> Self {
        let (change, memory, totals, trace) = Default::default();
        Self { attempt, verdict: Verdict::Failed, change, memory, totals, trace }
    }

    #[inline]
    pub fn report(&self) -> Report {
        let failed = matches!(self.verdict, Verdict::Failed | Verdict::Overloaded);
        Report { operation: self.attempt.operation, totals: self.totals, failed }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Done,
    /// The reply may leave once the ticket is committed.
    Uncommitted(LogTicket),
    Failed,
    /// It failed for want of memory that others hold, and may run again.
    Overloaded,
    /// There is no reply: the request must run again on a thread that may wait.
    WouldBlock,
}

/// One request on its way to a reply.
struct Exchange<'a> {
    service: &'a Service,
    session: &'a Session,
    header: &'a Header,
    memory: &'a Lease<'a>,
    oversight: &'a Oversight,
    trace: &'a Trace,
    io: Io,
    attempt: Attempt,
    change: Option<Change>,
}

impl Session {
    /// Whether the client still has to log in, now or after STARTUP.
    pub fn awaits_login(&self, service: &Service) -> bool {
        service.context().settings.authenticator == Authenticator::Password && self.user.is_none()
    }

    /// Checks a message that follows STARTUP.
    pub fn admit_after_startup(&self, service: &Service, opcode: Opcode) -> Result<()> {
        match (opcode == Opcode::AuthResponse, self.awaits_login(service)) {
            (false, true) => Err(malformed!("Unexpected message {opcode}, expecting SASL_RESPONSE")),
            (true, false) => Err(malformed!("Unexpected message AUTH_RESPONSE, no login was asked for")),
            _ => Ok(()),
        }
    }

    /// Writes the reply to STARTUP.
    pub fn greet(&self, service: &Service, out: &mut Vec<u8>) -> Opcode {
        if !self.awaits_login(service) {
            return Opcode::Ready;
        }
        response::authenticate(out, login::AUTHENTICATOR);
        Opcode::Authenticate
    }

    /// Whether the handshake and any login are over. Until then large requests are refused, and end the connection.
    pub fn is_ready(&self, service: &Service) -> bool {
        self.started && !self.awaits_login(service)
    }

    pub fn frame_bytes_max(&self, service: &Service) -> usize {
        if self.is_ready(service) {
            service.context().settings.native_transport_max_frame_size
        } else {
            SMALL_FRAME_BYTES_MAX
        }
    }

    /// Runs a request, and appends the frame of its reply to `out`.
    pub fn answer(
        &self,
        service: &Service,
        header: &Header,
        body: &[u8],
        io: Io,
        oversight: &Oversight,
        out: &mut Vec<u8>,
    ) -> Answer {
        let lease = service.budget.lease();
        let trace = Trace::new(header.asks_for_tracing());
        if io == Io::Wait {
            trace.note(|| {
                "Started again off the network thread, to wait for the disk or to do long work".into()
            });
        }
        let mut exchange = Exchange {
            service,
            session: self,
            header,
            memory: &lease,
            oversight,
            trace: &trace,
            io,
            attempt: Attempt::default(),
            change: None,
        };
        let start = Framing::begin(out);
        let mut reply = Reply { body: out, warnings: Vec::new(), ticket: None };
        let result = with_arena(|arena| exchange.run(body, arena, &mut reply));
        let (Reply { warnings, ticket, .. }, Exchange { attempt, change, .. }) = (reply, exchange);

        let runs_again = io == Io::NoWait && matches!(result, Err(Error::WouldBlock | Error::Overloaded(_)));
        let mut framing = self.framing;
        let mut open_trace = None;
        if trace.notes_steps() && !runs_again {
            open_trace = self.open_trace(service, header, body, &trace, result.as_ref().err());
            framing.compression = None;
        }
        let verdict = match result {
            Ok(opcode) => {
                framing.finish(out, start, header.stream, opcode, &warnings);
                ticket.map_or(Verdict::Done, Verdict::Uncommitted)
            }
            Err(_) if runs_again => {
                out.truncate(start);
                Verdict::WouldBlock
            }
            Err(error) => {
                out.truncate(start);
                framing.put_error(out, header.stream, &error, attempt, &warnings);
                if matches!(error, Error::Overloaded(_)) { Verdict::Overloaded } else { Verdict::Failed }
            }
        };
        if let Some(trace) = &open_trace {
            Framing::add_trace_id(out, start, trace.id);
        }
        let memory = lease.keep(out.len() - start);
        Answer { attempt, verdict, change, memory, totals: trace.totals(), trace: open_trace }
    }

    #[cold]
    fn open_trace(
        &self,
        service: &Service,
        header: &Header,
        body: &[u8],
        trace: &Trace,
        error: Option<&Error>,
    ) -> Option<Box<OpenTrace>> {
        let (summary, client) = (self.summary(service, header, body)?, self.client.map(|client| client.ip()));
        let mut trace = trace.open(service.context(), summary, client);
        trace.role = self.user.as_deref().map(User::id);
        error.inspect(|error| trace.note_failure(error));
        Some(Box::new(trace))
    }

    #[cold]
    pub fn log_slow(
        &self,
        service: &Service,
        header: &Header,
        body: &[u8],
        elapsed: Duration,
        report: Report,
    ) {
        if matches!(header.opcode(), Ok(Opcode::Query | Opcode::Prepare | Opcode::Execute | Opcode::Batch)) {
            let summary = || self.summary(service, header, body);
            service.slow_log.statement(
                service.context(),
                (self.client, self.keyspace.as_deref()),
                elapsed,
                report,
                summary,
            );
        }
    }

    /// Decodes a request once more, to put it in words. `None` if it holds no statement, or was not admitted.
    fn summary(&self, service: &Service, header: &Header, body: &[u8]) -> Option<Summary> {
        let exchange = Exchange {
            service,
            session: self,
            header,
            memory: &service.budget.lease(),
            oversight: &Oversight::default(),
            trace: &Trace::default(),
            io: Io::Wait,
            attempt: Attempt::default(),
            change: None,
        };
        let summary = with_arena(|arena| {
            exchange.admit()?;
            let request = Request::decode(header, exchange.plain_body(body, arena)?, arena)?;
            Ok(service.processor.summary(&request, arena))
        });
        summary.ok().flatten()
    }
}

/// Lends `work` the thread's scratch memory, and turns its panic into an error for that request alone.
fn with_arena<T>(work: impl FnOnce(&Bump) -> Result<T>) -> Result<T> {
    ARENA.with_borrow_mut(|arena| {
        let result = catch_unwind(AssertUnwindSafe(|| work(arena)));
        arena.reset();
        if arena.allocated_bytes() > ARENA_BYTES_KEPT {
            *arena = Bump::new();
        }
        result.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Error::Internal(text.unwrap_or("a panic").to_owned()))
        })
    })
}

impl Exchange<'_> {
    fn run(&mut self, body: &[u8], arena: &Bump, reply: &mut Reply) -> Result<Opcode> {
        self.admit()?;
        let request = Request::decode(self.header, self.plain_body(body, arena)?, arena)?;
        let processor = &self.service.processor;
        let keyspace = match request.keyspace() {
            Some(name) => processor.require_keyspace(name).map(|()| Some(name))?,
            None => self.session.keyspace.as_deref(),
        };
        let (memory, oversight) = (self.memory, self.oversight);
        let wary = self.session.wary;
        let call = Call {
            keyspace,
            user: self.session.user.as_deref(),
            arena,
            memory,
            oversight,
            wary,
            trace: self.trace,
            io: self.io,
            attempt: &mut self.attempt,
        };
        let effect = match &request {
            Request::Execute { id, parameters } => processor.execute(id, parameters, call, reply),
            Request::Query { text, parameters } => processor.query(text, parameters, call, reply),
            Request::Batch(batch) => processor.batch(batch, call, reply),
            Request::Prepare { text, .. } => processor.prepare(text, call, reply),
            Request::Options => {
                response::supported(reply.body);
                return Ok(Opcode::Supported);
            }
            Request::Startup { compression, options } => {
                let cut = |text: &str| format!("{text:.OPTION_CHARS_MAX$}");
                let options =
                    options.iter().take(OPTIONS_LISTED_MAX).map(|(name, value)| (cut(name), cut(value)));
                self.change = Some(Change::Started(*compression, options.collect()));
                return Ok(self.session.greet(self.service, reply.body));
            }
            Request::Register { schema_changes } => {
                self.change = schema_changes.then_some(Change::Registered);
                return Ok(Opcode::Ready);
            }
            Request::AuthResponse { token } => {
                let user = login::log_in(self.service, token, self.io, call.attempt, reply.body)?;
                self.change = Some(Change::LoggedIn(Arc::new(user)));
                return Ok(Opcode::AuthSuccess);
            }
        }?;
        match effect {
            Some(Effect::Keyspace(keyspace)) => self.change = Some(Change::Keyspace(keyspace)),
            // Sending fails only when nobody listens.
            Some(Effect::SchemaChange(changes)) => {
                changes.into_iter().for_each(|change| drop(self.service.events.send(change.into())));
            }
            None => {}
        }
        Ok(Opcode::Result)
    }

    /// Checks that the message is one for this point of the conversation.
    fn admit(&self) -> Result<()> {
        let (got, agreed) = (self.header.version, self.session.framing.version);
        match (self.header.opcode()?, self.session.started) {
            _ if got != agreed => Err(malformed!(
                "Invalid message version. Got {got} but previous messages on this connection had version {agreed}"
            )),
            (Opcode::Startup, true) => {
                Err(malformed!("Unexpected message STARTUP, the connection is already initialized"))
            }
            (Opcode::Startup | Opcode::Options, false) => Ok(()),
            (opcode, true) => self.session.admit_after_startup(self.service, opcode),
            (opcode, false) => Err(malformed!("Unexpected message {opcode}, expecting STARTUP or OPTIONS")),
        }
    }

    fn plain_body<'b>(&self, body: &'b [u8], arena: &'b Bump) -> Result<&'b [u8]> {
        let compression =
            self.session.framing.compression.filter(|_| self.header.is_compressed() && !body.is_empty());
        let plain_bytes = compression.map_or(Ok(body.len()), |compression| compression.plain_bytes(body))?;
        let (frame_bytes, limit) = (HEADER_BYTES + plain_bytes, self.session.frame_bytes_max(self.service));
        if frame_bytes > limit {
            return Err(too_big(frame_bytes, limit));
        }
        if frame_bytes > SMALL_FRAME_BYTES_MAX {
            self.io.must_wait()?;
        }
        let Some(compression) = compression else { return Ok(body) };
        compression.check_claim(body, plain_bytes)?;
        self.memory.take(plain_bytes)?;
        let plain = arena.alloc_slice_fill_copy(plain_bytes, 0);
        compression.decompress(body, plain)?;
        Ok(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_only_its_own_request() {
        let row = 7;
        let error = with_arena::<()>(|_| panic!("row {row} is odd")).unwrap_err();
        assert_eq!(error.to_string(), "Internal error: row 7 is odd");
        assert_eq!(with_arena(|arena| Ok(*arena.alloc(5))).unwrap(), 5);
    }
}
