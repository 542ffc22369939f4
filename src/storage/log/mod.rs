//! The commit log: one for all tables.
//!
//! Records gather in `buffers`, and are sealed into numbered frames. Each frame is written at once, and synced
//! with whatever else is waiting.
//!
//! # Invariants
//!
//! 1. Frames are written in the order of their numbers, by whoever holds the segments' lock.
//! 2. After a failed sync nothing is acknowledged again.

mod appender;
mod buffers;
mod format;
mod health;
mod replay;
mod salvage;
mod segments;
mod space;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::document::ensure_directory;
use super::signal::Signal;
use crate::base::fs::AtPath;
use crate::base::settings::CommitlogSync;
use crate::base::{Error, Io, Result, crc32c};
use crate::storage::state::resources::Resources;
use buffers::{Buffers, Frame};
use format::{FRAME_HEADER_BYTES, FrameHeader};
use health::{Health, refused};
use segments::{Directory, Segments};

pub use salvage::{Hole, StoppedLog};

/// Stands for a record in the commit log. A later ticket is greater and covers every earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogTicket(pub(super) u64);

pub struct CommitLog {
    resources: Arc<Resources>,
    salt: u32,
    directory: Directory,
    buffers: Buffers,
    first_new_frame: u64,
    segments: Mutex<Segments>,
    written: AtomicU64,
    syncing: Mutex<()>,
    synced: AtomicU64,
    /// Tells waiting connections that `synced` has changed, or that the log has failed.
    progress: watch::Sender<()>,
    health: Health,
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
        Ok(Self {
            resources,
            salt,
            directory,
            buffers: Buffers::new(next),
            first_new_frame: next,
            segments: Mutex::new(segments),
            written: (next - 1).into(),
            syncing: Mutex::default(),
            synced: (next - 1).into(),
            progress: watch::Sender::new(()),
            health: Health::default(),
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
        let mut buffer = loop {
            if let Some(buffer) = self.buffers.own() {
                break buffer;
            }
            io.must_wait()?;
            let timeout = self.resources.settings.write_request_timeout;
            drop(self.syncing.try_lock_for(timeout).ok_or(Error::WriteTimeout)?);
            self.write_out()?;
        };
        self.health()?;
        if !is_due() {
            return Ok(None);
        }
        let frame = buffer.append(record);
        // Half a record in memory would be read and flushed. None of it is on disk yet, so a restart is clean.
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| apply(frame))).is_err() {
            std::process::abort();
        }
        Ok(Some(LogTicket(frame)))
    }

    pub fn latest(&self) -> LogTicket {
        LogTicket(self.buffers.latest())
    }

    /// Every record in an earlier frame has been applied.
    pub fn open_frame(&self) -> u64 {
        self.buffers.open_frame()
    }

    /// Ends the open frame, and runs `action` with the last frame's number while no write is under way.
    pub fn seal<T>(&self, action: impl FnOnce(u64) -> T) -> T {
        self.buffers.seal(action)
    }

    /// Starts making a ticket safe to acknowledge, and tells whether it already is.
    pub fn submit(&self, LogTicket(frame): LogTicket) -> Result<bool> {
        self.health.check_failure()?;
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
            self.health.check_failure()?;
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
        self.resources.metrics.log_sync_seconds.record(start.elapsed().as_secs_f64());
        if !closed.is_empty() {
            self.segments.lock().spent.extend(closed);
            self.room_wanted.raise();
        }
        Ok(())
    }

    /// Makes every record appended so far durable. A failure reaches those who wait, and `health`.
    pub fn sync(&self) {
        drop(self.sync_through(self.latest().0));
    }

    /// Syncs what is there, and refuses all later writes.
    pub fn close(&self) -> Result<()> {
        let last = self.seal(|last| {
            self.health.refuse_for_shutdown();
            last
        });
        self.sync_through(last)?;
        if last >= self.first_new_frame && last == self.latest().0 {
            // An empty frame names all the others as synced, so damage to them cannot pass for a tear.
            self.sync_through(self.buffers.seal_empty())?;
        }
        Ok(())
    }

    /// Why writes are refused, if they are.
    #[inline]
    pub fn health(&self) -> Result<()> {
        self.health.check()
    }

    /// Hands every record appended so far to the kernel.
    fn write_out(&self) -> Result<()> {
        let mut segments = self.segments.lock();
        self.health.check_failure()?;
        self.seal(drop);
        while let Some(mut frame) = self.buffers.take_sealed() {
            self.put_header(&mut frame);
            match segments.write(&self.directory, frame.number, &frame.bytes) {
                Ok(()) => self.written.store(frame.number, Release),
                Err(error) if error.is_disk_full() => {
                    self.buffers.return_unwritten(frame);
                    self.health.refuse_for_room(&error);
                    return Err(refused(&error));
                }
                Err(error) => return Err(self.fail(&error)),
            }
            self.resources.metrics.log_bytes.increment(frame.bytes.len() as u64);
            self.buffers.return_written(frame);
        }
        if segments.next_due().is_some() && !self.directory.has_spare() && !self.health.is_refusing() {
            self.room_wanted.raise();
        }
        // A flush would wait for this sync, and until then the kernel keeps the full segment in memory.
        if !segments.unsynced.is_empty() {
            self.sync_wanted.raise();
        }
        Ok(())
    }

    fn put_header(&self, frame: &mut Frame) {
        let body = &frame.bytes[FRAME_HEADER_BYTES..];
        let header = FrameHeader {
            number: frame.number,
            synced: self.synced.load(Acquire),
            issued: self.resources.clock.last_issued(),
            length: body.len() as u32,
            checksum: crc32c(0, body),
        };
        header.encode(self.salt, &mut frame.bytes);
    }

    fn fail(&self, error: &Error) -> Error {
        let error = self.health.fail(error);
        self.progress.send_replace(());
        error
    }
}

/// Seeds the checksums of a node's frame headers.
pub fn salt(host_id: uuid::Uuid) -> u32 {
    host_id.as_fields().0
}
