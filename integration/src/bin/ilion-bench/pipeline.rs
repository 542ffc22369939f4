//! Keeps a fixed number of requests in flight on several connections, from one thread.
//!
//! # Invariants
//!
//! 1. Each reply is checked, and its stream takes the next request at once. Each read from a socket is
//!    followed by one write.
//! 2. A run starts and ends with nothing in flight, so its time covers all the work that it counts.
//! 3. Timestamps rise with request numbers, so the later write wins whichever arrives first.

use std::os::fd::OwnedFd;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use ilion_integration::wire::{BatchKind, Client, Frame, Parameters, Request, Statement, Value};
use rustix::buffer::spare_capacity;
use rustix::event::{Timespec, epoll};

use crate::options::Target;
use crate::session::{PAGE_SIZE, Session};
use crate::values::expect_void;

const SILENCE_MAX: Timespec = Timespec { tv_sec: 120, tv_nsec: 0 };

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
    /// By stream: the tag of the request in flight.
    tags: Vec<Option<u64>>,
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
            Ok(Connection { client, tags: vec![None; in_flight as usize] })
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
            for stream in 0..self.connections[index].tags.len() {
                self.send(load, index, stream as i16, first_limit);
            }
            self.connections[index].client.flush()?;
        }
        while answered < self.sent {
            epoll::wait(&self.epoll, spare_capacity(&mut self.ready), Some(&SILENCE_MAX))?;
            ensure!(!self.ready.is_empty(), "the server has stopped answering");
            let limit = limit(self.sent);
            while let Some(event) = self.ready.pop() {
                answered += self.exchange(load, event.data.u64() as usize, limit)?;
            }
        }
        Ok(())
    }

    /// Checks the replies that have arrived on one connection, refills their streams, and counts them.
    fn exchange(&mut self, load: &mut impl Load, index: usize, limit: u64) -> Result<u64> {
        self.connections[index].client.read_more()?;
        let mut replies = 0;
        while let Connection { client, tags } = &mut self.connections[index]
            && client.has_frame()
        {
            let frame = client.receive()?;
            let stream = frame.stream;
            let tag = tags.get_mut(stream as usize).and_then(Option::take);
            load.check(tag.context("a reply to no request")?, &frame).context("a wrong answer")?;
            self.send(load, index, stream, limit);
            replies += 1;
        }
        self.connections[index].client.flush()?;
        Ok(replies)
    }

    fn send(&mut self, load: &mut impl Load, index: usize, stream: i16, limit: u64) {
        if self.sent < limit {
            let Connection { client, tags } = &mut self.connections[index];
            let timestamp = Some(self.first_timestamp + self.sent as i64);
            tags[stream as usize] = Some(load.send(Slot { number: self.sent, timestamp, stream, client }));
            self.sent += 1;
        }
    }
}
