//! Reads the commit log after a restart, and tells a torn tail from damage.
//!
//! A crash can lose any unsynced sector, which then reads as the zeros that the segment was made with. So a bad
//! frame is a tear only if part of it is zeros to the end of a sector, and no later frame names it as synced.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::appender::write_zeros;
use super::format::{self, FRAME_HEADER_BYTES, FRAME_MAGIC, FrameHeader, SEGMENT_HEADER_BYTES};
use super::segments::{Closed, Directory, Segment, Segments};
use crate::base::fs::AtPath;
use crate::base::{Error, Io, Result, crc32c};
use crate::storage::data::operation::Operation;

const SECTOR_BYTES: u64 = 512;
const CHUNK_BYTES: usize = 256 << 10;
const SYNCED: &str = "a synced frame is bad or missing";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Changes no file.
    Look,
    /// Erases a tear, and makes the rest durable.
    Mend,
}

/// Gives `apply` each frame from `first_frame` on, in order. Returns where to go on, and the next frame's number.
pub fn replay(
    directory: &Directory,
    salt: u32,
    first_frame: u64,
    mode: Mode,
    mut apply: impl FnMut(&FrameHeader, &[u8]) -> Result<()>,
) -> Result<(Segments, u64)> {
    let mut readers = open_all(directory, salt, mode)?;
    let (mut expected, mut closed) = (first_frame, VecDeque::new());
    let mut doubtful = VecDeque::<Doubtful>::new();
    while let Some(mut reader) = readers.pop_front() {
        let mut offset = SEGMENT_HEADER_BYTES as u64;
        while let Some((header, records)) = reader.frame(offset)?
            && header.number <= expected
        {
            // Earlier frames are flushed, and may have gaps.
            if header.number == expected {
                apply(&header, records)?;
                expected += 1;
            }
            let end = offset + FRAME_HEADER_BYTES as u64 + u64::from(header.length);
            while doubtful.pop_front_if(|frames| frames.last <= header.synced).is_some() {}
            match doubtful.back_mut() {
                Some(frames) if frames.bytes.end == offset && frames.synced == header.synced => {
                    (frames.last, frames.bytes.end) = (header.number, end);
                }
                _ => doubtful.push_back(Doubtful {
                    segment: reader.segment.clone(),
                    bytes: offset..end,
                    last: header.number,
                    synced: header.synced,
                }),
            }
            offset = end;
        }
        let next = readers.front_mut().map(|next| next.header(SEGMENT_HEADER_BYTES as u64)).transpose()?;
        if next.flatten().is_some_and(|header| header.number <= expected) {
            closed.push_back(Closed {
                path: reader.segment.path,
                size: reader.length,
                last_frame: expected - 1,
            });
            continue;
        }
        let end = check_tail(&mut reader, offset, &mut readers, expected)?;
        if mode == Mode::Mend {
            cut_tail(directory, &reader.segment, end.map(|end| offset..end), readers)?;
            doubtful.into_iter().try_for_each(Doubtful::rewrite)?;
        }
        return Ok((Segments::new(reader.segment, offset, closed), expected));
    }
    Err(Error::Damaged { path: directory.path.as_path().into(), offset: 0, cause: "it has no segment" })
}

/// The segments' sequence numbers and paths, oldest first.
pub fn list(directory: &Directory) -> Result<Vec<(u64, PathBuf)>> {
    let paths = match directory.fs.list(&directory.path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        paths => paths.at(&directory.path)?,
    };
    let mut named: Vec<_> =
        paths.into_iter().filter_map(|path| Some((format::segment_sequence(&path)?, path))).collect();
    named.sort();
    Ok(named)
}

fn open_all(directory: &Directory, salt: u32, mode: Mode) -> Result<VecDeque<SegmentReader>> {
    let mut readers = VecDeque::new();
    for (sequence, path) in list(directory)? {
        let mut reader = SegmentReader::open(directory, sequence, path, salt)?;
        reader.check_header()?;
        readers.push_back(reader);
    }
    if mode == Mode::Mend && !readers.is_empty() {
        if directory.fs.open(&directory.spare_path()).is_ok() {
            directory.fs.remove(&directory.spare_path()).at(&directory.path)?;
        }
        // A killed process leaves names and bytes that are not durable yet, and the new one will build on them.
        directory.sync()?;
        readers.iter().try_for_each(|reader| reader.segment.file.sync().at(&reader.segment.path))?;
    }
    Ok(readers)
}

/// Checks that what follows the last good frame is a tear or nothing. Returns where it ends in this segment.
fn check_tail(
    reader: &mut SegmentReader,
    offset: u64,
    later: &mut VecDeque<SegmentReader>,
    missing: u64,
) -> Result<Option<u64>> {
    let start = SEGMENT_HEADER_BYTES as u64;
    let mut witnesses = Witnesses { bad_max: missing, synced: 0 };
    let end = reader.debris(offset, &mut witnesses)?;
    if end.is_some() && !reader.is_torn(offset)? {
        return Err(reader.damaged(offset, "bad frame"));
    }
    let mut culprit = end.map(|_| reader.damaged(offset, SYNCED));
    for later in later {
        if later.debris(start, &mut witnesses)?.is_some() && later.frame(start)?.is_none() {
            if !later.is_torn(start)? {
                return Err(later.damaged(start, "bad frame"));
            }
            culprit.get_or_insert_with(|| later.damaged(start, SYNCED));
        }
    }
    if witnesses.synced >= witnesses.bad_max {
        return Err(culprit.unwrap_or_else(|| reader.damaged(offset, SYNCED)));
    }
    Ok(end)
}

/// Erases a tear: the later segments, and these bytes of the last good one.
fn cut_tail(
    directory: &Directory,
    segment: &Segment,
    bytes: Option<std::ops::Range<u64>>,
    later: VecDeque<SegmentReader>,
) -> Result<()> {
    for SegmentReader { segment: Segment { path, .. }, .. } in later.iter().rev() {
        directory.fs.remove(path).at(path)?;
        directory.sync()?;
    }
    let (Segment { file, path, .. }, Some(bytes)) = (segment, bytes) else { return Ok(()) };
    tracing::warn!("Cutting the torn tail of {} at offset {}", path.display(), bytes.start);
    write_zeros(&**file, bytes).and_then(|()| file.sync()).at(path)
}

/// Adjacent good frames that no later one names as synced.
struct Doubtful {
    segment: Segment,
    bytes: std::ops::Range<u64>,
    last: u64,
    synced: u64,
}

impl Doubtful {
    /// After a failed sync the kernel still shows their bytes, but would never write them again by itself.
    fn rewrite(self) -> Result<()> {
        let (Segment { file, path, .. }, mut chunk) = (&self.segment, Vec::new());
        for at in self.bytes.clone().step_by(CHUNK_BYTES) {
            chunk.resize(CHUNK_BYTES.min((self.bytes.end - at) as usize), 0);
            file.read_at(&mut chunk, at, Io::Wait).and_then(|()| file.write_at(&chunk, at)).at(path)?;
        }
        file.sync().at(path)
    }
}

/// What the frame headers after the last good frame tell of the bad one.
struct Witnesses {
    /// The greatest number that it can have. It may be a flushed frame, with needed ones behind it.
    bad_max: u64,
    synced: u64,
}

pub struct SegmentReader {
    pub segment: Segment,
    pub length: u64,
    salt: u32,
    buffer: Vec<u8>,
    buffer_offset: u64,
}

impl SegmentReader {
    pub fn open(directory: &Directory, sequence: u64, path: PathBuf, salt: u32) -> Result<Self> {
        let file = directory.fs.open(&path).at(&path)?;
        let length = file.size().at(&path)?;
        let segment = Segment { sequence, path, file: file.into(), size: length };
        Ok(Self { segment, length, salt, buffer: Vec::new(), buffer_offset: 0 })
    }

    pub fn check_header(&mut self) -> Result<()> {
        let (Segment { file, path, size, .. }, mut header) = (&mut self.segment, [0; SEGMENT_HEADER_BYTES]);
        if self.length >= header.len() as u64 {
            file.read_at(&mut header, 0, Io::Wait).at(path)?;
        }
        *size = format::decode_segment_header(path, &header)?;
        if self.length < *size { Err(self.damaged(self.length, "it is cut short")) } else { Ok(()) }
    }

    /// Fewer bytes than were asked for at the end of the file.
    pub fn bytes(&mut self, offset: u64, count: usize) -> Result<&[u8]> {
        let rest = self.length.saturating_sub(offset) as usize;
        let count = count.min(rest);
        if offset < self.buffer_offset
            || offset + count as u64 > self.buffer_offset + self.buffer.len() as u64
        {
            self.buffer.resize(count.max(CHUNK_BYTES).min(rest), 0);
            self.buffer_offset = offset;
            self.segment.file.read_at(&mut self.buffer, offset, Io::Wait).at(&self.segment.path)?;
        }
        Ok(&self.buffer[(offset - self.buffer_offset) as usize..][..count])
    }

    fn header(&mut self, offset: u64) -> Result<Option<FrameHeader>> {
        Ok(FrameHeader::decode(self.salt, self.bytes(offset, FRAME_HEADER_BYTES)?))
    }

    /// A good frame's header and records.
    pub fn frame(&mut self, offset: u64) -> Result<Option<(FrameHeader, &[u8])>> {
        let Some(header) = self.header(offset)? else { return Ok(None) };
        let body = self.bytes(offset + FRAME_HEADER_BYTES as u64, header.length as usize)?;
        let is_good = body.len() == header.length as usize && crc32c(0, body) == header.checksum;
        let records = body.split_last().map(|(_, records)| records);
        Ok(records
            .filter(|records| is_good && Operation::are_sound(records))
            .map(|records| (header, records)))
    }

    fn is_torn(&mut self, offset: u64) -> Result<bool> {
        let header = self.header(offset)?;
        // A body that fits its checksum was written whole, whatever is wrong with it.
        if let Some(FrameHeader { length, checksum, .. }) = header
            && crc32c(0, self.bytes(offset + FRAME_HEADER_BYTES as u64, length as usize)?) == checksum
        {
            return Ok(false);
        }
        let body = header.map_or(0, |header| u64::from(header.length));
        let mut at = offset;
        while at < offset + FRAME_HEADER_BYTES as u64 + body {
            let sector_end = (at + 1).next_multiple_of(SECTOR_BYTES);
            if is_zeros(self.bytes(at, (sector_end - at) as usize)?) {
                return Ok(true);
            }
            at = sector_end;
        }
        Ok(false)
    }

    /// Where the bytes other than zeros after `offset` end, if there are any.
    fn debris(&mut self, offset: u64, witnesses: &mut Witnesses) -> Result<Option<u64>> {
        self.headers_after(offset, |at, header| {
            witnesses.bad_max = witnesses.bad_max.min(header.number - u64::from(at > offset));
            witnesses.synced = witnesses.synced.max(header.synced);
            true
        })
    }

    /// Gives `visit` each frame header from `offset` on, wherever it lies, until it returns false. Returns the
    /// end of the last chunk that was not all zeros.
    pub fn headers_after(
        &mut self,
        offset: u64,
        mut visit: impl FnMut(u64, FrameHeader) -> bool,
    ) -> Result<Option<u64>> {
        let (mut end, salt) = (None, self.salt);
        // Chunks overlap, so that no header is split.
        for at in (offset..self.length).step_by(CHUNK_BYTES - FRAME_HEADER_BYTES) {
            let chunk = self.bytes(at, CHUNK_BYTES)?;
            if !is_zeros(chunk) {
                end = Some(at + chunk.len() as u64);
                let starts = (0..chunk.len()).filter(|start| chunk[*start] == FRAME_MAGIC[0]);
                let mut headers =
                    starts.filter_map(|start| Some((start, FrameHeader::decode(salt, &chunk[start..])?)));
                if !headers.all(|(start, header)| visit(at + start as u64, header)) {
                    break;
                }
            }
        }
        Ok(end)
    }

    pub fn damaged(&self, offset: u64, cause: &'static str) -> Error {
        Error::Damaged { path: self.segment.path.as_path().into(), offset, cause }
    }
}

/// By `memcmp`, which is fast in a debug build too: each start scans the unused part of a segment.
fn is_zeros(bytes: &[u8]) -> bool {
    static ZEROS: [u8; 4096] = [0; _];
    bytes.chunks(ZEROS.len()).all(|chunk| *chunk == ZEROS[..chunk.len()])
}
