//! Checks every byte of the commit log, and rebuilds a damaged one from its good frames.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Acquire;

use super::CommitLog;
use super::format::{self, FRAME_END, FRAME_HEADER_BYTES, FrameHeader, SEGMENT_HEADER_BYTES};
use super::replay::{Mode, SegmentReader, list, replay};
use super::segments::Directory;
use crate::base::fs::{AtPath, File};
use crate::base::{Error, Result, Settings, Timestamp, crc32c};
use crate::storage::document::ensure_directory;
use crate::storage::state::manifest::Manifest;
use crate::storage::state::resources::Resources;

const BUFFER_BYTES: usize = 1 << 20;
/// How much of a bad frame is kept, to tell whose writes it held.
const REMAINS_BYTES_MAX: u64 = 1 << 20;

/// A segment's size, or what is wrong with it.
type Checked = (PathBuf, Result<u64>);

/// The log of a node that is not running.
pub struct StoppedLog<'a> {
    directory: Directory,
    settings: &'a Settings,
    manifest: &'a Manifest,
}

/// Frames that were needed, and are bad or gone.
pub struct Hole {
    pub path: PathBuf,
    /// The write timestamps that the node had issued at the good frames on each side.
    pub after: Option<Timestamp>,
    pub before: Option<Timestamp>,
    /// The bad bytes, from where the first frame's records would start.
    pub remains: Vec<u8>,
}

impl CommitLog {
    /// Reads from the disk all that has been written so far.
    pub fn verify(&self) -> Vec<Checked> {
        let segments = self.segments.lock();
        let closed = segments.closed.iter().map(|closed| (closed.path.clone(), None));
        let parts: Vec<_> = closed.chain([(segments.current.path.clone(), Some(segments.offset))]).collect();
        drop(segments);
        let mut checked: Vec<_> = parts
            .into_iter()
            .map(|(path, end)| check_segment(&self.directory, self.salt, path, end))
            .collect();
        // A flush may have removed some meanwhile.
        let segments = self.segments.lock();
        let is_kept =
            |path: &Path| path == segments.current.path || segments.closed.iter().any(|at| at.path == path);
        checked.retain(|(path, _)| is_kept(path));
        checked
    }

    /// Goes on in a new segment, so that `flush_all` frees all the present ones.
    pub fn replace_segments(&self, flush_all: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut segments = self.segments.lock();
        segments.turn(&self.directory, self.written.load(Acquire))?;
        drop(segments);
        self.directory.sync()?;
        flush_all()?;
        self.directory.sync()
    }
}

impl<'a> StoppedLog<'a> {
    pub fn new(resources: &'a Resources, manifest: &'a Manifest) -> Self {
        Self { directory: Directory::new(resources), settings: &resources.settings, manifest }
    }

    /// A torn tail is no damage. A fault of the whole log comes with its directory's path.
    pub fn verify(&self) -> Result<Vec<Checked>> {
        let replayed =
            replay(&self.directory, self.salt(), self.manifest.first_frame, Mode::Look, |_, _| Ok(()));
        let mut checked = Vec::new();
        for (sequence, path) in list(&self.directory)? {
            let end = match &replayed {
                Ok((segments, _)) if sequence == segments.current.sequence => Some(segments.offset),
                Ok((segments, _)) if sequence > segments.current.sequence => Some(0),
                _ => None,
            };
            checked.push(check_segment(&self.directory, self.salt(), path, end));
        }
        let fault = match replayed {
            Ok((_, next)) if next > self.last_flushed() => return Ok(checked),
            Ok(_) => {
                let path = self.directory.path.as_path().into();
                Error::Damaged { path, offset: 0, cause: "its last segments are missing" }
            }
            Err(error) => error,
        };
        if checked.iter().all(|(_, result)| result.is_ok()) {
            let Error::Damaged { path, .. } = &fault else { return Err(fault) };
            checked.retain(|(own, _)| **own != **path);
            checked.push((path.to_path_buf(), Err(fault)));
        }
        Ok(checked)
    }

    /// Copies the good frames into one segment, with empty ones in place of the bad. That segment replaces the
    /// first, so a crash leaves a log that is whole or can be rebuilt again.
    pub fn rebuild(&self) -> Result<Vec<Hole>> {
        let Directory { fs, path: directory, .. } = &self.directory;
        ensure_directory(&**fs, &self.settings.data_dir, directory)?;
        let (segments, temporary) = (list(&self.directory)?, self.directory.spare_path());
        let mut copy = Replacement {
            file: fs.create(&temporary).at(&temporary)?,
            path: temporary,
            salt: self.salt(),
            buffer: Vec::new(),
            offset: SEGMENT_HEADER_BYTES as u64,
            next: self.manifest.first_frame,
            gap_max: self.settings.commitlog_total_space as u64 / 4,
            issued: None,
            suspect: None,
            holes: Vec::new(),
        };
        for (sequence, path) in &segments {
            copy.add_segment(SegmentReader::open(&self.directory, *sequence, path.clone(), self.salt())?)?;
        }
        if copy.suspect.is_some() || segments.is_empty() || copy.next <= self.last_flushed() {
            copy.add_hole(directory, None);
        }
        // The last of these names all the others as synced.
        copy.fill_to(copy.next.max(self.last_flushed() + 1) + 1)?;
        copy.drain()?;
        let header = format::encode_segment_header(copy.offset);
        copy.file.write_at(&header, 0).and_then(|()| copy.file.sync()).at(&copy.path)?;
        let first = format::segment_path(directory, segments.first().map_or(1, |(sequence, _)| *sequence));
        fs.rename(&copy.path, &first).at(&first)?;
        self.directory.sync()?;
        segments.iter().skip(1).try_for_each(|(_, path)| fs.remove(path).at(path))?;
        self.directory.sync().map(|()| copy.holes)
    }

    fn salt(&self) -> u32 {
        super::salt(self.manifest.host_id)
    }

    fn last_flushed(&self) -> u64 {
        self.manifest.tables.iter().map(|table| table.flushed_frame).max().unwrap_or(0)
    }
}

/// A segment must have good frames up to `end`, or without one, good frames and then zeros.
fn check_segment(directory: &Directory, salt: u32, path: PathBuf, end: Option<u64>) -> Checked {
    let result = SegmentReader::open(directory, 0, path.clone(), salt).and_then(|mut reader| {
        reader.check_header()?;
        let mut offset = SEGMENT_HEADER_BYTES as u64;
        while end.is_none_or(|end| offset < end)
            && let Some((header, _)) = reader.frame(offset)?
        {
            offset += FRAME_HEADER_BYTES as u64 + u64::from(header.length);
        }
        let is_good = match end {
            Some(end) => offset >= end,
            None => reader.headers_after(offset, |_, _| false)?.is_none(),
        };
        if is_good { Ok(reader.length) } else { Err(reader.damaged(offset, "bad frame")) }
    });
    (path, result)
}

/// The segment that takes the place of a damaged log.
struct Replacement {
    file: Box<dyn File>,
    path: PathBuf,
    salt: u32,
    buffer: Vec<u8>,
    offset: u64,
    next: u64,
    /// Ten times the frames that the log has room for. No loss leaves a wider gap.
    gap_max: u64,
    issued: Option<Timestamp>,
    /// The first bad bytes since the last good frame. They matter if the next good one shows a gap, or never comes.
    suspect: Option<(PathBuf, Vec<u8>)>,
    holes: Vec<Hole>,
}

impl Replacement {
    fn add_segment(&mut self, mut reader: SegmentReader) -> Result<()> {
        let (path, mut offset) = (reader.segment.path.clone(), SEGMENT_HEADER_BYTES as u64);
        let is_cut = reader.check_header().is_err()
            && reader.length < reader.segment.size.max(SEGMENT_HEADER_BYTES as u64);
        while offset < reader.length {
            if let Some((header, records)) = reader.frame(offset)? {
                if header.number > self.next {
                    self.add_hole(&path, Some(header.issued));
                    self.fill_to(header.number)?;
                }
                if header.number == self.next {
                    self.add_frame(header.issued, records)?;
                }
                (self.suspect, self.issued) = (None, self.issued.max(Some(header.issued)));
                offset += FRAME_HEADER_BYTES as u64 + u64::from(header.length);
                continue;
            }
            let mut next = reader.length;
            let debris = reader.headers_after(offset, |at, _| {
                next = if at > offset { at } else { next };
                at == offset
            })?;
            if debris.is_some() && self.suspect.is_none() {
                let bad = reader.bytes(offset, (next - offset).min(REMAINS_BYTES_MAX) as usize)?;
                self.suspect =
                    Some((path.clone(), bad.get(FRAME_HEADER_BYTES..).unwrap_or_default().to_vec()));
            }
            offset = next;
        }
        if is_cut {
            self.suspect.get_or_insert((path, Vec::new()));
        }
        Ok(())
    }

    fn add_hole(&mut self, near: &Path, before: Option<Timestamp>) {
        let (path, remains) = self.suspect.take().unwrap_or_else(|| (near.to_owned(), Vec::new()));
        self.holes.push(Hole { path, after: self.issued, before, remains });
    }

    /// Frames keep their numbers, which tell what each table has flushed.
    fn fill_to(&mut self, number: u64) -> Result<()> {
        let gap = number.saturating_sub(self.next);
        if gap > self.gap_max {
            return Err(Error::Config(format!(
                "The commit log lacks {gap} frames in a row, far more than commitlog_total_space has room for. \
                 Nothing in it was changed. Does it belong to this manifest?"
            )));
        }
        (self.next..number).try_for_each(|_| self.add_frame(self.issued.unwrap_or(Timestamp(0)), &[]))
    }

    fn add_frame(&mut self, issued: Timestamp, records: &[u8]) -> Result<()> {
        let start = self.buffer.len();
        self.buffer.resize(start + FRAME_HEADER_BYTES, 0);
        self.buffer.extend_from_slice(records);
        self.buffer.push(FRAME_END);
        let body = &self.buffer[start + FRAME_HEADER_BYTES..];
        let (length, checksum) = (body.len() as u32, crc32c(0, body));
        FrameHeader { number: self.next, synced: self.next - 1, issued, length, checksum }
            .encode(self.salt, &mut self.buffer[start..]);
        self.next += 1;
        if self.buffer.len() >= BUFFER_BYTES { self.drain() } else { Ok(()) }
    }

    fn drain(&mut self) -> Result<()> {
        self.file.write_at(&self.buffer, self.offset).at(&self.path)?;
        self.offset += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}
