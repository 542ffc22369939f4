//! Sends requests on several connections, from one thread: as fast as they are answered, or at a fixed rate.
//!
//! # Invariants
//!
//! 1. Each reply is checked. At full speed its stream takes the next request at once, and each read from a
//!    socket is followed by one write.
//! 2. A run starts and ends with nothing in flight, so its time covers all the work that it counts.
//! 3. Timestamps rise with request numbers, so the later write wins whichever arrives first.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use ilion_integration::wire::{BatchKind, Client, Frame, Parameters, Request, Statement, Value};
use rustix::buffer::spare_capacity;
use rustix::event::{Timespec, epoll};
use rustix::io::retry_on_intr;

use crate::options::{Plan, Target};
use crate::session::{PAGE_SIZE, Session};
use crate::values::expect_void;

const SILENCE_MAX: Duration = Duration::from_mins(2);

/// A stream of requests, and what their answers must be.
pub trait Load {
    /// Sends one request, and returns a tag that `check` gets with the reply.
    fn send(&mut self, slot: Slot) -> u64;

    /// The default suits a plain write.
    fn check(&mut self, _tag: u64, frame: &Frame) -> Result<()> {
        expect_void(frame)
    }

    /// Checks what `sent` requests have left in the database. Reads leave nothing.
    fn verify(&self, _session: &mut Session, _sent: u64) -> Result<()> {
        Ok(())
    }
}

/// The right to send one request. Its methods set the flags that stock drivers set.
pub struct Slot<'a> {
    /// Counts from zero over all runs of one pipeline.
    pub number: u64,
    timestamp: Option<i64>,
    stream: i16,
    client: &'a mut Client,
}

impl Slot<'_> {
    pub fn request(self, request: &Request) {
        self.client.queue(self.stream, request);
    }

    pub fn execute<const N: usize>(self, id: &[u8], values: [&[u8]; N]) {
        self.run(Statement::Prepared(id), &values.map(Value::Bytes));
    }

    pub fn run(self, statement: Statement, values: &[Value]) {
        let parameters = Parameters {
            values,
            skip_metadata: matches!(statement, Statement::Prepared(_)),
            page_size: Some(PAGE_SIZE),
            timestamp: self.timestamp,
            ..Parameters::default()
        };
        self.request(&Request::Run(statement, parameters));
    }

    pub fn batch(self, kind: BatchKind, statements: &[(Statement, &[Value])]) {
        let timestamp = self.timestamp;
        self.request(&Request::Batch { kind, statements, timestamp });
    }
}

struct Connection {
    client: Client,
    /// By stream.
    in_flight: Vec<Option<InFlight>>,
}

#[derive(Clone, Copy)]
struct InFlight {
    number: u64,
    tag: u64,
}

impl Connection {
    /// Checks the next reply, if one has arrived. Returns its stream, and the number of its request.
    fn check_reply(&mut self, load: &mut impl Load) -> Result<Option<(i16, u64)>> {
        if !self.client.has_frame() {
            return Ok(None);
        }
        let frame = self.client.receive()?;
        let request = self.in_flight.get_mut(frame.stream as usize).and_then(Option::take);
        let InFlight { number, tag } = request.context("a reply to no request")?;
        load.check(tag, &frame).context("a wrong answer")?;
        Ok(Some((frame.stream, number)))
    }
}

pub struct Pipeline {
    connections: Vec<Connection>,
    /// Watches each connection, under its index.
    epoll: OwnedFd,
    ready: Vec<epoll::Event>,
    first_timestamp: i64,
    sent: u64,
}

impl Pipeline {
    /// With as many connections and requests in flight as the plan asks for.
    pub fn planned(plan: &Plan) -> Result<Self> {
        Self::connect(&plan.target, plan.connections(), plan.in_flight())
    }

    pub fn connect(target: &Target, connections: u16, in_flight: i16) -> Result<Self> {
        let epoll = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        let connect = |index: u16| {
            let client = target.connect()?;
            epoll::add(
                &epoll,
                client.socket(),
                epoll::EventData::new_u64(index.into()),
                epoll::EventFlags::IN,
            )?;
            Ok(Connection { client, in_flight: vec![None; in_flight as usize] })
        };
        Ok(Self {
            connections: (0..connections).map(connect).collect::<Result<_>>()?,
            epoll,
            ready: Vec::with_capacity(connections.into()),
            first_timestamp: SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as i64,
            sent: 0,
        })
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Sends requests for `duration`, and returns their number.
    pub fn run_for(&mut self, load: &mut impl Load, duration: Duration) -> Result<u64> {
        let (before, start) = (self.sent, Instant::now());
        self.run(load, |sent| if sent == before || start.elapsed() < duration { u64::MAX } else { 0 })?;
        Ok(self.sent - before)
    }

    /// Sends requests until `total` have been sent over all runs.
    pub fn run_to(&mut self, load: &mut impl Load, total: u64) -> Result<()> {
        self.run(load, |_| total)
    }

    /// Sends while fewer than `limit(sent)` have been sent. The limit is asked once for each wake-up.
    fn run(&mut self, load: &mut impl Load, limit: impl Fn(u64) -> u64) -> Result<()> {
        let (mut answered, first_limit) = (self.sent, limit(self.sent));
        for index in 0..self.connections.len() {
            for stream in 0..self.connections[index].in_flight.len() {
                if self.sent < first_limit {
                    self.send(load, index, stream as i16);
                }
            }
            self.connections[index].client.flush()?;
        }
        while answered < self.sent {
            self.wait(SILENCE_MAX)?;
            ensure!(!self.ready.is_empty(), "the server has stopped answering");
            let limit = limit(self.sent);
            while let Some(index) = self.read_next()? {
                while let Some((stream, _)) = self.connections[index].check_reply(load)? {
                    answered += 1;
                    if self.sent < limit {
                        self.send(load, index, stream);
                    }
                }
                self.connections[index].client.flush()?;
            }
        }
        Ok(())
    }

    /// Sends `count` requests, `rate` a second, however they are answered. `record` gets the time from when
    /// each was due to its reply. This spins, as a sleep would overshoot by more than a request takes.
    pub fn run_at(
        &mut self,
        load: &mut impl Load,
        rate: u64,
        count: u64,
        mut record: impl FnMut(Duration),
    ) -> Result<()> {
        let (connections, streams) = (self.connections.len(), self.connections[0].in_flight.len() as i16);
        let mut free: VecDeque<_> =
            (0..streams).flat_map(|stream| (0..connections).map(move |index| (index, stream))).collect();
        let (first, start, mut unflushed) = (self.sent, Instant::now(), Vec::new());
        let due = |number: u64| Duration::from_nanos((number - first) * 1_000_000_000 / rate);
        let (mut unanswered, mut last_reply) = (count, Duration::ZERO);
        while unanswered > 0 {
            let now = start.elapsed();
            ensure!(now < last_reply + SILENCE_MAX, "the server has stopped answering");
            while self.sent < first + count
                && due(self.sent) <= now
                && let Some((index, stream)) = free.pop_front()
            {
                self.send(load, index, stream);
                unflushed.push(index);
            }
            unflushed.drain(..).try_for_each(|index| self.connections[index].client.flush())?;
            self.wait(Duration::ZERO)?;
            while let Some(index) = self.read_next()? {
                last_reply = start.elapsed();
                while let Some((stream, number)) = self.connections[index].check_reply(load)? {
                    record(last_reply - due(number));
                    free.push_back((index, stream));
                    unanswered -= 1;
                }
            }
        }
        Ok(())
    }

    fn wait(&mut self, timeout: Duration) -> Result<()> {
        let timeout = Timespec::try_from(timeout)?;
        retry_on_intr(|| epoll::wait(&self.epoll, spare_capacity(&mut self.ready), Some(&timeout)))?;
        Ok(())
    }

    /// Reads from the next connection that `wait` found ready, and returns its index.
    fn read_next(&mut self) -> Result<Option<usize>> {
        let Some(index) = self.ready.pop().map(|event| event.data.u64() as usize) else { return Ok(None) };
        self.connections[index].client.read_more()?;
        Ok(Some(index))
    }

    fn send(&mut self, load: &mut impl Load, index: usize, stream: i16) {
        let (Connection { client, in_flight }, number) = (&mut self.connections[index], self.sent);
        let timestamp = Some(self.first_timestamp + number as i64);
        let tag = load.send(Slot { number, timestamp, stream, client });
        in_flight[stream as usize] = Some(InFlight { number, tag });
        self.sent += 1;
    }
}
