//! The log's room on the disk: a segment ready ahead of its use, a cap on them all, and the removal of old ones.

use super::CommitLog;
use super::segments::Closed;
use crate::base::Result;
use crate::base::fs::{Advice, AtPath};

impl CommitLog {
    /// Has the next segment ready in time. Writes are refused for as long as there is no room for it.
    pub fn keep_room(&self) {
        let (due, was_refusing) = (self.segments.lock().next_due(), self.health.is_refusing());
        let retried = if was_refusing { self.write_out() } else { Ok(()) };
        match retried.and_then(|()| due.map_or(Ok(()), |sequence| self.directory.prepare_spare(sequence))) {
            Ok(()) if was_refusing => self.health.resume(),
            Ok(()) => {}
            Err(error) => self.health.refuse_for_room(&error),
        }
    }

    /// Takes full segments out of the kernel's cache. Only a restart reads them, and the next can use their memory.
    pub fn uncache_spent(&self) {
        let spent = std::mem::take(&mut self.segments.lock().spent);
        spent.iter().for_each(|segment| segment.file.advise(0..segment.size, Advice::DontNeed));
    }

    /// If the log is over its cap, the last frame that must be flushed to bring it under.
    pub fn excess(&self) -> Option<u64> {
        let segments = self.segments.lock();
        let mut size = segments.current.size;
        let is_over = |closed: &&Closed| {
            size += closed.size;
            size > self.resources.settings.commitlog_total_space as u64
        };
        segments.closed.iter().rev().find(is_over).map(|closed| closed.last_frame)
    }

    /// If writes are refused for want of room, the last frame of the oldest segment that could go.
    pub fn oldest_while_full(&self) -> Option<u64> {
        self.segments
            .lock()
            .closed
            .front()
            .filter(|_| self.health.is_refusing())
            .map(|closed| closed.last_frame)
    }

    /// Removes the segments that hold only frames before this one.
    pub fn discard_before(&self, frame: u64) -> Result<()> {
        let is_due = |closed: &&Closed| closed.last_frame < frame;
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
}
