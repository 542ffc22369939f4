//! Records on their way to the log's file.
//!
//! Each core appends to a buffer of its own. A seal gathers all buffers into one numbered frame.
//!
//! # Invariants
//!
//! 1. A record is applied while its buffer is locked, and a seal locks all buffers at once. So a write is never
//!    in an earlier frame than one that it saw, and no write is under way during a seal.
//! 2. A buffer that is not empty starts with room for a header, so it can become a frame with no copy.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::format::{FRAME_END, FRAME_HEADER_BYTES};
use crate::base::Striped;

/// A thread whose buffer holds more than this waits for the disk.
const BUFFER_BYTES_MAX: usize = 8 << 20;
const BUFFER_BYTES_KEPT: usize = 256 << 10;

pub struct Buffers {
    stripes: Striped<Mutex<Vec<u8>>>,
    /// The frame that appends go into. Changes only during a seal.
    open_frame: AtomicU64,
    /// The last frame that has a record.
    latest: AtomicU64,
    sealed: Mutex<Sealed>,
}

#[derive(Default)]
struct Sealed {
    /// Those that are not written yet.
    frames: VecDeque<Frame>,
    /// The memory of one that is, for the next buffer.
    spare: Vec<u8>,
}

pub struct Frame {
    pub number: u64,
    /// Room for the header, and then the body.
    pub bytes: Vec<u8>,
}

/// The calling thread's buffer. No seal happens while it is held.
pub struct Buffer<'b> {
    buffers: &'b Buffers,
    bytes: MutexGuard<'b, Vec<u8>>,
}

impl Buffers {
    pub fn new(open_frame: u64) -> Self {
        let (stripes, sealed) = Default::default();
        Self { stripes, open_frame: open_frame.into(), latest: (open_frame - 1).into(), sealed }
    }

    /// `None` if it is full.
    #[inline]
    pub fn own(&self) -> Option<Buffer<'_>> {
        let bytes = self.stripes.own().lock();
        (bytes.len() <= BUFFER_BYTES_MAX).then_some(Buffer { buffers: self, bytes })
    }

    pub fn open_frame(&self) -> u64 {
        self.open_frame.load(Acquire)
    }

    pub fn latest(&self) -> u64 {
        self.latest.load(Acquire)
    }

    /// Ends the open frame, and runs `action` with the last frame's number while no write is under way.
    pub fn seal<T>(&self, action: impl FnOnce(u64) -> T) -> T {
        let mut buffers: SmallVec<_, 8> = self.stripes.iter().map(|buffer| buffer.lock()).collect();
        let mut filled = buffers.iter_mut().filter(|buffer| !buffer.is_empty());
        if let Some(first) = filled.next() {
            let spare = std::mem::take(&mut self.sealed.lock().spare);
            let mut bytes = std::mem::replace(&mut **first, spare);
            for buffer in filled {
                bytes.extend_from_slice(&buffer[FRAME_HEADER_BYTES..]);
                **buffer = emptied(std::mem::take(buffer));
            }
            self.push(bytes);
        }
        action(self.open_frame.load(Relaxed) - 1)
    }

    /// Adds a frame with no records, and returns its number. Appends must have ended.
    pub fn seal_empty(&self) -> u64 {
        self.push(vec![0; FRAME_HEADER_BYTES])
    }

    /// The oldest sealed frame, which the caller gives back by one of the next two methods.
    pub fn take_sealed(&self) -> Option<Frame> {
        self.sealed.lock().frames.pop_front()
    }

    pub fn return_unwritten(&self, frame: Frame) {
        self.sealed.lock().frames.push_front(frame);
    }

    pub fn return_written(&self, frame: Frame) {
        self.sealed.lock().spare = emptied(frame.bytes);
    }

    fn push(&self, mut bytes: Vec<u8>) -> u64 {
        bytes.reserve_exact(1);
        bytes.push(FRAME_END);
        let number = self.open_frame.fetch_add(1, Release);
        self.sealed.lock().frames.push_back(Frame { number, bytes });
        number
    }
}

impl Buffer<'_> {
    /// Returns the frame that will hold the record.
    #[inline]
    pub fn append(&mut self, record: &[u8]) -> u64 {
        let frame = self.buffers.open_frame.load(Relaxed);
        if self.buffers.latest.load(Relaxed) != frame {
            self.buffers.latest.store(frame, Release);
        }
        // With room for the frame's end, or a seal would copy a large record for the sake of that byte.
        self.bytes.reserve(FRAME_HEADER_BYTES + record.len() + 1);
        if self.bytes.is_empty() {
            self.bytes.resize(FRAME_HEADER_BYTES, 0);
        }
        self.bytes.extend_from_slice(record);
        frame
    }
}

fn emptied(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.clear();
    if bytes.capacity() <= BUFFER_BYTES_KEPT { bytes } else { Vec::new() }
}
