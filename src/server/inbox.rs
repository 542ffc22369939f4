//! Cuts a connection's bytes into frames, after taking them out of their segments in version 5.
//!
//! # Invariants
//!
//! 1. The buffer grows beyond one read, or one segment, only for a frame within the limit, and under a lease of that
//!    many bytes.
//! 2. A frame above the limit is refused at its header, and its body is dropped as it arrives.
//! 3. No byte of a segment is looked at before its checksum, and the next is opened only when no whole frame is left.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::SMALL_FRAME_BYTES_MAX;
use crate::base::{Error, Result};
use crate::protocol::{HEADER_BYTES, Header, SegmentFormat, Version};
use crate::{invalid, malformed};

/// Reads start small, so that idle connections are cheap, and double while they fill the buffer.
const READ_BYTES_MIN: usize = 1 << 10;
const READ_BYTES_MAX: usize = 64 << 10;
/// For the connections that may keep their buffers. A turn has a fixed cost, which large requests would pay often.
const KEPT_READ_BYTES_MAX: usize = 256 << 10;

/// A client that stops halfway through a large frame must not keep its lease from the others.
const LARGE_FRAME_STALL_MAX: Duration = Duration::from_secs(10);

pub enum Arrival {
    /// Its body is at the front of the inbox, until it is consumed or detached.
    Frame(Header),
    /// Too big, or of an unknown version in a sound segment.
    Dropped(Header, Error),
    /// An unknown version or a bad segment: nothing more can be understood.
    Unreadable(Error),
}

/// A frame that outlives the connection's buffer.
pub struct Detached {
    pub header: Header,
    pub body: Bytes,
    _lease: Option<OwnedSemaphorePermit>,
}

#[derive(Default)]
pub struct Inbox {
    buffer: BytesMut,
    read_bytes: usize,
    pub is_kept: bool,
    /// The size of the incomplete frame at the front, if its header has come.
    awaited_bytes: usize,
    lease: Option<OwnedSemaphorePermit>,
    /// What is still to come of a refused frame.
    unwanted_bytes: usize,
    segments: Option<Segments>,
}

/// What stands between the socket and the frames in version 5.
struct Segments {
    format: SegmentFormat,
    buffer: BytesMut,
    /// The size of the incomplete segment at the front, if its header has come.
    awaited_bytes: usize,
    /// Of the last one that was opened.
    was_self_contained: bool,
}

impl Segments {
    /// Appends the next segment's content to `frames`, if it is all there. `in_frame` says that a frame has begun.
    fn open_next(&mut self, frames: &mut BytesMut, in_frame: bool, is_ready: bool) -> Result<bool> {
        if in_frame && self.was_self_contained {
            return Err(malformed!("A self-contained segment ends in the middle of a frame"));
        }
        self.awaited_bytes = 0;
        let Some(segment) = self.format.peek(&self.buffer)? else { return Ok(false) };
        if in_frame && segment.is_self_contained {
            return Err(malformed!("A self-contained segment comes in the middle of a frame"));
        }
        if !is_ready && segment.content_bytes() > SMALL_FRAME_BYTES_MAX {
            return Err(too_big(segment.content_bytes(), SMALL_FRAME_BYTES_MAX));
        }
        if segment.wire_bytes() > self.buffer.len() {
            self.awaited_bytes = segment.wire_bytes();
            return Ok(false);
        }
        self.was_self_contained = segment.is_self_contained;
        segment.open(&mut self.buffer, frames).map(|()| true)
    }
}

pub fn too_big(bytes: usize, limit: usize) -> Error {
    invalid!("Request is too big: length {bytes} exceeds maximum allowed length {limit}.")
}

impl Inbox {
    /// Takes all that follows the frames consumed so far for segments.
    pub fn start_segments(&mut self, format: SegmentFormat) {
        let buffer = std::mem::take(&mut self.buffer);
        self.segments = Some(Segments { format, buffer, awaited_bytes: 0, was_self_contained: false });
    }

    /// Unless the session `is_ready`, a segment may be no larger than a frame.
    pub fn next(&mut self, frame_bytes_max: usize, is_ready: bool) -> Option<Arrival> {
        loop {
            if let Some(arrival) = self.next_frame(frame_bytes_max) {
                return Some(arrival);
            }
            let (needs_lease, segments) = (self.needs_lease(), self.segments.as_mut()?);
            if needs_lease && !segments.was_self_contained {
                return None;
            }
            let in_frame = !self.buffer.is_empty() || self.unwanted_bytes > 0;
            if !in_frame {
                // It may share the segments' buffer, which can be read into again only once that is its own.
                self.buffer = BytesMut::new();
            }
            match segments.open_next(&mut self.buffer, in_frame, is_ready) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Arrival::Unreadable(error)),
            }
        }
    }

    fn needs_lease(&self) -> bool {
        self.awaited_bytes > SMALL_FRAME_BYTES_MAX && self.lease.is_none()
    }

    fn next_frame(&mut self, frame_bytes_max: usize) -> Option<Arrival> {
        if self.unwanted_bytes > 0 {
            let dropped = self.unwanted_bytes.min(self.buffer.len());
            self.buffer.advance(dropped);
            self.unwanted_bytes -= dropped;
        }
        self.awaited_bytes = 0;
        let header = match Header::peek(&self.buffer) {
            Ok(header) => header?,
            Err(error) if self.segments.is_none() => return Some(Arrival::Unreadable(error)),
            Err(error) => {
                // The checksum vouches for the length, so the frames after this one can still be found.
                let header = Header::peek_as(Version::V5, &self.buffer)?;
                self.unwanted_bytes = header.frame_bytes();
                return Some(Arrival::Dropped(header, error));
            }
        };
        let bytes = header.frame_bytes();
        if bytes > frame_bytes_max {
            self.unwanted_bytes = bytes;
            Some(Arrival::Dropped(header, too_big(bytes, frame_bytes_max)))
        } else if bytes > self.buffer.len() {
            self.awaited_bytes = bytes;
            None
        } else {
            Some(Arrival::Frame(header))
        }
    }

    pub fn body(&self, header: &Header) -> &[u8] {
        &self.buffer[HEADER_BYTES..header.frame_bytes()]
    }

    pub fn consume(&mut self, header: &Header) {
        if self.lease.is_some() {
            self.detach(header);
        } else {
            self.buffer.advance(header.frame_bytes());
        }
    }

    pub fn detach(&mut self, header: &Header) -> Detached {
        let body = if self.lease.is_some() {
            // The grown buffer leaves with the frame.
            let rest = BytesMut::from(&self.buffer[header.frame_bytes()..]);
            std::mem::replace(&mut self.buffer, rest).freeze().slice(HEADER_BYTES..header.frame_bytes())
        } else {
            let body = Bytes::copy_from_slice(self.body(header));
            self.buffer.advance(header.frame_bytes());
            body
        };
        Detached { header: *header, body, _lease: self.lease.take() }
    }

    /// Whether reads have outgrown the smallest buffer.
    pub fn has_grown(&self) -> bool {
        self.read_bytes > READ_BYTES_MIN
    }

    /// Frees the buffer if nothing is in it.
    pub fn release_buffer(&mut self) {
        let buffer = self.segments.as_mut().map_or(&mut self.buffer, |segments| &mut segments.buffer);
        if buffer.is_empty() {
            (*buffer, self.read_bytes) = (BytesMut::new(), 0);
        }
    }

    /// Reads at most once, after [`Self::next`] has found nothing. False at the end of the stream. Cancel safe.
    pub async fn fill(
        &mut self,
        socket: &mut (impl AsyncRead + Unpin),
        budget: &Arc<Semaphore>,
    ) -> io::Result<bool> {
        if self.needs_lease() {
            let lease = budget.clone().acquire_many_owned(self.awaited_bytes as u32).await;
            self.lease = Some(lease.map_err(io::Error::other)?);
            self.buffer.reserve(self.awaited_bytes - self.buffer.len());
            // The segments with the rest of the frame may be here already.
            return Ok(true);
        }
        let (buffer, awaited_bytes) = match &mut self.segments {
            Some(segments) => (&mut segments.buffer, segments.awaited_bytes),
            None => (&mut self.buffer, self.awaited_bytes),
        };
        let missing = awaited_bytes.saturating_sub(buffer.len());
        if self.lease.is_some() {
            buffer.reserve(if missing > 0 { missing } else { READ_BYTES_MIN });
            return Ok(tokio::time::timeout(LARGE_FRAME_STALL_MAX, socket.read_buf(buffer)).await?? > 0);
        }
        buffer.reserve(self.read_bytes.max(missing).max(READ_BYTES_MIN));
        let read = socket.read_buf(buffer).await?;
        let read_bytes_max = if self.is_kept { KEPT_READ_BYTES_MAX } else { READ_BYTES_MAX };
        self.read_bytes = self.read_bytes.max(2 * read).min(read_bytes_max);
        Ok(read > 0)
    }
}
