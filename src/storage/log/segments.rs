//! The commit log's files: where the next frame goes, and which ones a sync must cover.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::appender::Appender;
use super::format::{SEGMENT_HEADER_BYTES, encode_segment_header, segment_path};
use crate::base::Result;
use crate::base::fs::{AtPath, File, FileSystem};
use crate::base::settings::CommitlogSync;
use crate::storage::state::resources::Resources;

/// Segments grow fourfold from this size, so a node that writes little starts fast and takes little room.
const FIRST_SEGMENT_BYTES: u64 = 1 << 20;

/// The log's directory, and the one segment that is made ahead of its use.
pub struct Directory {
    pub fs: Arc<dyn FileSystem>,
    pub path: PathBuf,
    segment_size_max: u64,
    sync_mode: CommitlogSync,
    spare: Mutex<Option<Segment>>,
}

#[derive(Clone)]
pub struct Segment {
    pub sequence: u64,
    pub path: PathBuf,
    pub file: Arc<dyn File>,
    pub size: u64,
}

/// A segment that takes no more frames.
pub struct Closed {
    pub path: PathBuf,
    pub size: u64,
    pub last_frame: u64,
}

pub struct Segments {
    pub current: Segment,
    pub offset: u64,
    /// For the current segment, from its first write on.
    appender: Option<Appender>,
    pub closed: VecDeque<Closed>,
    /// Closed since the last sync. If there are any, the directory has changed too.
    pub unsynced: Vec<Segment>,
    /// Closed and synced, but still in the kernel's cache.
    pub spent: Vec<Segment>,
}

impl Directory {
    pub fn new(resources: &Resources) -> Self {
        let settings = &resources.settings;
        Self {
            fs: resources.fs.clone(),
            path: settings.data_dir.join("commitlog"),
            segment_size_max: settings.commitlog_segment_size as u64,
            sync_mode: settings.commitlog_sync,
            spare: Mutex::default(),
        }
    }

    /// Reserves the space of a segment to come, so that a full disk is met before a record needs it.
    pub fn prepare_spare(&self, sequence: u64) -> Result<()> {
        let mut spare = self.spare.lock();
        if spare.is_none() {
            *spare = Some(self.make_spare(sequence)?);
        }
        Ok(())
    }

    pub fn has_spare(&self) -> bool {
        self.spare.try_lock().is_none_or(|spare| spare.is_some())
    }

    /// The new name lasts only once the directory is synced.
    pub fn new_segment(&self, sequence: u64) -> Result<Segment> {
        let mut slot = self.spare.lock();
        let spare = slot.take().map_or_else(|| self.make_spare(sequence), Ok)?;
        let path = segment_path(&self.path, sequence);
        self.fs.rename(&spare.path, &path).at(&path)?;
        Ok(Segment { sequence, path, ..spare })
    }

    pub fn sync(&self) -> Result<()> {
        self.fs.sync_dir(&self.path).at(&self.path)
    }

    pub fn spare_path(&self) -> PathBuf {
        self.path.join("spare.tmp")
    }

    fn make_spare(&self, sequence: u64) -> Result<Segment> {
        let size = (FIRST_SEGMENT_BYTES << (2 * (sequence - 1).min(16))).min(self.segment_size_max);
        let path = self.spare_path();
        let file: Arc<dyn File> = self.fs.create(&path).at(&path)?.into();
        let made = (file.allocate(size))
            .and_then(|()| Appender::new(&*file, self.sync_mode).prepare(&*file, size))
            .and_then(|()| file.write_at(&encode_segment_header(size), 0))
            .and_then(|()| file.sync());
        // A failed allocation may keep what it got, which is all the room that the disk had.
        made.inspect_err(|_| drop(self.fs.remove(&path))).at(&path)?;
        Ok(Segment { sequence, path, file, size })
    }
}

impl Segments {
    pub fn new(current: Segment, offset: u64, closed: VecDeque<Closed>) -> Self {
        Self { current, offset, appender: None, closed, unsynced: Vec::new(), spent: Vec::new() }
    }

    /// A frame larger than a segment makes its own segment grow.
    pub fn write(&mut self, directory: &Directory, number: u64, frame: &[u8]) -> Result<()> {
        if self.offset + frame.len() as u64 > self.current.size && self.offset > SEGMENT_HEADER_BYTES as u64 {
            self.turn(directory, number - 1)?;
        }
        let Segment { file, path, size, .. } = &self.current;
        let appender = self.appender.get_or_insert_with(|| Appender::new(&**file, directory.sync_mode));
        appender.append(&**file, *size, self.offset, frame).at(path)?;
        self.offset += frame.len() as u64;
        Ok(())
    }

    /// Closes the current segment, and goes on in a new one.
    pub fn turn(&mut self, directory: &Directory, last_frame: u64) -> Result<()> {
        let next = directory.new_segment(self.current.sequence + 1)?;
        let full = std::mem::replace(&mut self.current, next);
        let size = full.size.max(self.offset);
        self.closed.push_back(Closed { path: full.path.clone(), size, last_frame });
        self.unsynced.push(full);
        (self.offset, self.appender) = (SEGMENT_HEADER_BYTES as u64, None);
        Ok(())
    }

    /// The sequence number of the next segment, once it is time to make it.
    pub fn next_due(&self) -> Option<u64> {
        (self.offset > self.current.size / 4).then_some(self.current.sequence + 1)
    }
}
