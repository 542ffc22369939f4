//! The commit log: one for all tables.
//!
//! Each thread appends records to a buffer of its own. A seal gathers all buffers into one numbered frame, which
//! is written with one system call and synced with whatever else is waiting.
//!
//! # Invariants
//!
//! 1. A record is applied while its buffer is locked, and a seal locks all buffers at once. So a write is never
//!    in an earlier frame than one that it saw, and no write is under way during a seal.
//! 2. After a failed sync nothing is acknowledged again: a later sync that succeeds proves nothing.

mod format;
mod replay;
mod salvage;
mod segments;

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use arc_swap::ArcSwapOption;
use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use smallvec::SmallVec;
use tokio::sync::watch;

use super::document::ensure_directory;
use super::signal::Signal;
use crate::base::fs::AtPath;
use crate::base::settings::CommitlogSync;
use crate::base::{Error, Io, Result};
use crate::storage::state::resources::Resources;
use format::{FRAME_END, FRAME_HEADER_BYTES, FrameHeader};
use segments::{Directory, Segments};

pub use salvage::{Hole, StoppedLog};

/// A thread whose buffer holds more than this waits for the disk.
const BUFFER_BYTES_MAX: usize = 8 << 20;
const BUFFER_BYTES_KEPT: usize = 256 << 10;

/// Stands for a record in the commit log. A later ticket is greater and covers every earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogTicket(pub(super) u64);

pub struct CommitLog {
    resources: Arc<Resources>,
    salt: u32,
    directory: Directory,
    buffers: Box<[CachePadded<Mutex<Vec<u8>>>]>,
    /// The frame that appends go into. Changes only during a seal.
    open_frame: AtomicU64,
    first_new_frame: u64,
    /// The last frame that has a record.
    latest: AtomicU64,
    /// Frames that are sealed and not written, each with room for its header.
    sealed: Mutex<VecDeque<(u64, Vec<u8>)>>,
    segments: Mutex<Segments>,
    written: AtomicU64,
    syncing: Mutex<()>,
    synced: AtomicU64,
    /// Tells waiting connections that `synced` or `failure` changed.
    progress: watch::Sender<()>,
    failure: OnceLock<String>,
    /// Why appends are refused for now.
    refusal: ArcSwapOption<String>,
    /// Wake the threads that call [`Self::sync`] and [`Self::keep_room`].
    pub sync_wanted: Signal,
    pub room_wanted: Signal,
}

impl CommitLog {
    /// Makes the first segment of a new node.
    pub fn create(resources: &Resources) -> Result<()> {
        let directory = Directory::new(resources);
        ensure_directory(&*directory.fs, &resources.settings.data_dir, &directory.path)?;
        directory.new_segment(1)?;
        directory.sync()
    }

    /// Whether anything was ever logged in this data directory.
    pub fn has_frames(resources: &Resources) -> Result<bool> {
        for path in resources.list(&Directory::new(resources).path)? {
            let mut first = [0];
            if format::segment_sequence(&path).is_some() {
                let file = resources.fs.open(&path).at(&path)?;
                file.read_at(&mut first, format::SEGMENT_HEADER_BYTES as u64, Io::Wait).at(&path)?;
            }
            if first != [0] {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives `apply` the number and the records of each frame from `first_frame` on.
    pub fn open(
        resources: Arc<Resources>,
        salt: u32,
        first_frame: u64,
        mut apply: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        let directory = Directory::new(&resources);
        let (segments, next) =
            replay::replay(&directory, salt, first_frame, replay::Mode::Mend, |header, records| {
                resources.clock.resume_after(header.issued);
                apply(header.number, records)
            })?;
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            resources,
            salt,
            directory,
            buffers: (0..threads).map(|_| CachePadded::default()).collect(),
            open_frame: next.into(),
            first_new_frame: next,
            latest: (next - 1).into(),
            sealed: Mutex::default(),
            segments: Mutex::new(segments),
            written: (next - 1).into(),
            syncing: Mutex::default(),
            synced: (next - 1).into(),
            progress: watch::Sender::new(()),
            failure: OnceLock::new(),
            refusal: ArcSwapOption::empty(),
            sync_wanted: Signal::default(),
            room_wanted: Signal::default(),
        })
    }

    /// Logs a record and calls `apply` with its frame, or does neither. No seal comes between `is_due` and that.
    #[inline]
    pub fn append(
        &self,
        record: &[u8],
        io: Io,
        is_due: impl FnOnce() -> bool,
        apply: impl FnOnce(u64),
    ) -> Result<Option<LogTicket>> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = THREADS.fetch_add(1, Relaxed));
        let own = &self.buffers[THREAD.with(|thread| *thread) % self.buffers.len()];
        let mut buffer = own.lock();
        while buffer.len() > BUFFER_BYTES_MAX {
            drop(buffer);
            io.must_wait()?;
            let timeout = self.resources.settings.write_request_timeout;
            drop(self.syncing.try_lock_for(timeout).ok_or(Error::WriteTimeout)?);
            self.write_out()?;
            buffer = own.lock();
        }
        self.health()?;
        if !is_due() {
            return Ok(None);
        }
        let frame = self.open_frame.load(Relaxed);
        if self.latest.load(Relaxed) != frame {
            self.latest.store(frame, Release);
        }
        buffer.extend_from_slice(record);
        // Half a record in memory would be read and flushed. None of it is on disk yet, so a restart is clean.
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| apply(frame))).is_err() {
            std::process::abort();
        }
        Ok(Some(LogTicket(frame)))
    }

    pub fn latest(&self) -> LogTicket {
        LogTicket(self.latest.load(Acquire))
    }

    /// Every record in an earlier frame has been applied.
    pub fn open_frame(&self) -> u64 {
        self.open_frame.load(Acquire)
    }

    /// Ends the open frame, and runs `action` with the last frame's number while no write is under way.
    pub fn seal<T>(&self, action: impl FnOnce(u64) -> T) -> T {
        let mut buffers: SmallVec<_, 8> = self.buffers.iter().map(|buffer| buffer.lock()).collect();
        let length: usize = buffers.iter().map(|buffer| buffer.len()).sum();
        if length > 0 {
            let mut frame = Vec::with_capacity(FRAME_HEADER_BYTES + length + 1);
            frame.resize(FRAME_HEADER_BYTES, 0);
            for buffer in &mut buffers {
                frame.append(buffer);
                buffer.shrink_to(BUFFER_BYTES_KEPT);
            }
            frame.push(FRAME_END);
            self.sealed.lock().push_back((self.open_frame.fetch_add(1, Release), frame));
        }
        action(self.open_frame.load(Relaxed) - 1)
    }

    /// Starts making a ticket safe to acknowledge, and tells whether it already is.
    pub fn submit(&self, LogTicket(frame): LogTicket) -> Result<bool> {
        self.check()?;
        match self.resources.settings.commitlog_sync {
            CommitlogSync::Group if self.synced.load(Acquire) < frame => {
                self.sync_wanted.raise();
                Ok(false)
            }
            CommitlogSync::Periodic if self.written.load(Acquire) < frame => self.write_out().map(|()| true),
            _ => Ok(true),
        }
    }

    pub async fn committed(&self, ticket: LogTicket) -> Result<()> {
        let mut progress = self.progress.subscribe();
        let mut is_safe = self.submit(ticket)?;
        while !is_safe && progress.changed().await.is_ok() {
            self.check()?;
            is_safe = self.synced.load(Acquire) >= ticket.0;
        }
        Ok(())
    }

    /// Makes everything up to a frame durable.
    pub fn sync_through(&self, frame: u64) -> Result<()> {
        let _syncing = self.syncing.lock();
        if self.synced.load(Acquire) >= frame {
            return Ok(());
        }
        self.write_out()?;
        let (closed, current, written) = {
            let mut segments = self.segments.lock();
            (std::mem::take(&mut segments.unsynced), segments.current.clone(), self.written.load(Acquire))
        };
        let start = Instant::now();
        (closed.iter().chain([&current]).try_for_each(|segment| segment.file.sync().at(&segment.path)))
            .and_then(|()| if closed.is_empty() { Ok(()) } else { self.directory.sync() })
            .map_err(|error| self.fail(&error))?;
        self.synced.store(written, Release);
        self.progress.send_replace(());
        self.resources.metrics.log_syncs.increment(1);
        self.resources.metrics.log_sync_seconds.record(start.elapsed());
        Ok(())
    }

    /// Makes every record appended so far durable. A failure reaches those who wait, and `health`.
    pub fn sync(&self) {
        drop(self.sync_through(self.latest().0));
    }

    /// Has the next segment ready in time. Writes are refused for as long as there is no room for it.
    pub fn keep_room(&self) {
        let (due, was_refusing) = (self.segments.lock().next_due(), self.refusal.load().is_some());
        let retried = if was_refusing { self.write_out() } else { Ok(()) };
        match retried.and_then(|()| due.map_or(Ok(()), |sequence| self.directory.prepare_spare(sequence))) {
            Ok(()) if was_refusing => {
                tracing::info!("The commit log has room again");
                self.refusal.store(None);
            }
            Ok(()) => {}
            Err(error) => self.refuse(&error),
        }
    }

    /// Syncs what is there, and refuses all later writes.
    pub fn close(&self) -> Result<()> {
        let last = self.seal(|last| {
            self.refusal.store(Some(Arc::new("the node is shutting down".into())));
            last
        });
        self.sync_through(last)?;
        if last >= self.first_new_frame && last == self.latest().0 {
            // An empty frame names all the others as synced, so damage to them cannot pass for a tear.
            let last = self.open_frame.fetch_add(1, Release);
            self.sealed.lock().push_back((last, [&[0; FRAME_HEADER_BYTES][..], &[FRAME_END]].concat()));
            self.sync_through(last)?;
        }
        Ok(())
    }

    /// Why writes are refused, if they are.
    #[inline]
    pub fn health(&self) -> Result<()> {
        self.check()?;
        self.refusal.load().as_ref().map_or(Ok(()), |cause| Err(refused(cause)))
    }

    /// If the log is over its cap, the last frame that must be flushed to bring it under.
    pub fn excess(&self) -> Option<u64> {
        let segments = self.segments.lock();
        let mut size = segments.current.size;
        let is_over = |closed: &&segments::Closed| {
            size += closed.size;
            size > self.resources.settings.commitlog_total_space as u64
        };
        segments.closed.iter().rev().find(is_over).map(|closed| closed.last_frame)
    }

    /// If writes are refused for want of room, the last frame of the oldest segment that could go.
    pub fn oldest_while_full(&self) -> Option<u64> {
        self.refusal.load().as_ref()?;
        self.segments.lock().closed.front().map(|closed| closed.last_frame)
    }

    /// Removes the segments that hold only frames before this one.
    pub fn discard_before(&self, frame: u64) -> Result<()> {
        let is_due = |closed: &&segments::Closed| closed.last_frame < frame;
        let due: Vec<_> =
            self.segments.lock().closed.iter().take_while(is_due).map(|closed| closed.path.clone()).collect();
        if !due.is_empty() {
            // Or a power cut could keep their removal, and lose the name of the segment that follows them.
            self.directory.sync()?;
        }
        loop {
            let oldest = self.segments.lock().closed.pop_front_if(|closed| due.contains(&closed.path));
            let Some(oldest) = oldest else { return Ok(()) };
            self.directory.fs.remove(&oldest.path).at(&oldest.path)?;
        }
    }

    /// Hands every record appended so far to the kernel.
    fn write_out(&self) -> Result<()> {
        let mut segments = self.segments.lock();
        self.check()?;
        self.seal(drop);
        loop {
            let Some((number, mut frame)) = self.sealed.lock().pop_front() else { break };
            let body = &frame[FRAME_HEADER_BYTES..];
            let header = FrameHeader {
                number,
                synced: self.synced.load(Acquire),
                issued: self.resources.clock.last_issued(),
                length: body.len() as u32,
                checksum: crc32c::crc32c(body),
            };
            header.encode(self.salt, &mut frame);
            match segments.write(&self.directory, number, &frame) {
                Ok(()) => self.written.store(number, Release),
                Err(error) if error.is_disk_full() => {
                    self.sealed.lock().push_front((number, frame));
                    self.refuse(&error);
                    return Err(refused(&error));
                }
                Err(error) => return Err(self.fail(&error)),
            }
            self.resources.metrics.log_bytes.increment(frame.len() as u64);
        }
        if segments.next_due().is_some() && !self.directory.has_spare() && self.refusal.load().is_none() {
            self.room_wanted.raise();
        }
        Ok(())
    }

    #[inline]
    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(refused(cause)))
    }

    fn refuse(&self, error: &Error) {
        if self.failure.get().is_none() && self.refusal.load().is_none() {
            tracing::error!("Writes are refused until the commit log has room: {error}");
            self.refusal.store(Some(Arc::new(error.to_string())));
        }
    }

    fn fail(&self, error: &Error) -> Error {
        tracing::error!("The commit log failed, and writes are refused until a restart: {error}");
        let cause =
            self.failure.get_or_init(|| format!("the commit log failed and needs a restart: {error}"));
        self.progress.send_replace(());
        refused(cause)
    }
}

/// Seeds the checksums of a node's frame headers.
pub fn salt(host_id: uuid::Uuid) -> u32 {
    host_id.as_fields().0
}

fn refused(cause: &dyn std::fmt::Display) -> Error {
    Error::WriteFailure(format!("Writes are refused: {cause}"))
}
