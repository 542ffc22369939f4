//! Puts bytes at the end of a segment, in the way that costs least for the sync mode.
//!
//! Under `group` each frame is synced at once, so it goes straight to the disk if the file system allows that. Under
//! `periodic` no reply may wait for the disk, so it goes into the kernel's cache.
//!
//! # Invariants
//!
//! 1. An append changes no byte before its offset, and leaves zeros after its end.
//! 2. One that has failed can be repeated.

use std::io;
use std::ops::Range;

use crate::base::fs::File;
use crate::base::settings::CommitlogSync;
use crate::base::{AlignedBytes, DIRECT_ALIGNMENT, Io};

/// The kernel takes a third of the time for small writes into pages that a write of this size has made.
const PRIMED_BYTES: u64 = 256 << 10;
/// A sync costs more for a few bytes of a larger page.
const ZEROED_BYTES: usize = 64 << 10;
const DIRECT_BYTES_MAX: usize = 1 << 20;

pub enum Appender {
    /// Into a segment that is only allocated.
    Priming,
    /// Into a segment whose zeros are written.
    Cached,
    Direct {
        file: Box<dyn File>,
        /// What the file has from the start of its last block. `None` if that has to be read.
        tail: Option<AlignedBytes>,
    },
}

impl Appender {
    pub fn new(file: &dyn File, sync: CommitlogSync) -> Self {
        match sync {
            CommitlogSync::Periodic => Self::Priming,
            CommitlogSync::Group => {
                file.direct().map_or(Self::Cached, |file| Self::Direct { file, tail: None })
            }
        }
    }

    /// Readies a segment that has just been allocated. A sync of blocks that were written before needs no journal
    /// commit, and takes half the time.
    pub fn prepare(&self, file: &dyn File, size: u64) -> io::Result<()> {
        match self {
            Self::Priming => Ok(()),
            Self::Cached => write_zeros(file, 0..size),
            Self::Direct { file, .. } => {
                let size = (size as usize).next_multiple_of(DIRECT_ALIGNMENT);
                let zeros =
                    AlignedBytes::zeros((size / 4).next_multiple_of(DIRECT_ALIGNMENT).min(DIRECT_BYTES_MAX));
                fill(&**file, 0..size as u64, &zeros)
            }
        }
    }

    /// `offset` is where the last append ended, and `size` that of the segment.
    pub fn append(&mut self, file: &dyn File, size: u64, offset: u64, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Priming => {
                let last_piece = (offset + bytes.len() as u64 - 1) / PRIMED_BYTES * PRIMED_BYTES;
                if last_piece >= offset {
                    fill(file, last_piece..size.min(last_piece + PRIMED_BYTES), &ZEROS)?;
                }
                file.write_at(bytes, offset)
            }
            Self::Cached => file.write_at(bytes, offset),
            Self::Direct { file: direct, tail } => {
                let block = offset - offset % DIRECT_ALIGNMENT as u64;
                let mut staged = tail.take().map_or_else(|| read_tail(file, block..offset), Ok)?;
                write_blocks(&**direct, block, &mut staged, bytes)?;
                *tail = Some(staged);
                Ok(())
            }
        }
    }
}

fn read_tail(file: &dyn File, bytes: Range<u64>) -> io::Result<AlignedBytes> {
    let mut tail = AlignedBytes::with_capacity(DIRECT_BYTES_MAX);
    tail.resize((bytes.end - bytes.start) as usize);
    file.read_at(&mut tail, bytes.start, Io::Wait).map(|()| tail)
}

/// Writes what is `staged` and then `bytes` in whole blocks, and leaves the part of the last one staged.
fn write_blocks(
    file: &dyn File,
    mut offset: u64,
    staged: &mut AlignedBytes,
    mut bytes: &[u8],
) -> io::Result<()> {
    while !bytes.is_empty() {
        staged.fill_from(&mut bytes);
        let (length, last_block) = (staged.len(), staged.len() - staged.len() % DIRECT_ALIGNMENT);
        staged.resize(length.next_multiple_of(DIRECT_ALIGNMENT));
        file.write_at(staged, offset)?;
        staged.copy_within(last_block..length, 0);
        staged.resize(length - last_block);
        offset += last_block as u64;
    }
    Ok(())
}

static ZEROS: [u8; PRIMED_BYTES as usize] = [0; _];

pub fn write_zeros(file: &dyn File, bytes: Range<u64>) -> io::Result<()> {
    fill(file, bytes, &ZEROS[..ZEROED_BYTES])
}

/// Covers a range with one write of `piece` after another.
fn fill(file: &dyn File, bytes: Range<u64>, piece: &[u8]) -> io::Result<()> {
    let mut offsets = bytes.clone().step_by(piece.len());
    offsets.try_for_each(|at| file.write_at(&piece[..piece.len().min((bytes.end - at) as usize)], at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fs::FileSystem;
    use crate::storage::simulated::SimulatedDisk;

    #[test]
    fn each_way_of_appending_leaves_the_bytes_in_a_row_and_then_zeros() {
        const SIZE: u64 = 300_000;
        let direct = |file: &dyn File| Appender::Direct { file: file.direct().unwrap(), tail: None };
        let ways: [fn(&dyn File) -> Appender; _] = [|_| Appender::Priming, |_| Appender::Cached, direct];
        for new in ways {
            let file = SimulatedDisk::with_directories(&["/".into()]).create("/segment".as_ref()).unwrap();
            let (mut appender, mut expected) = (new(&*file), Vec::new());
            file.allocate(SIZE).and_then(|()| appender.prepare(&*file, SIZE)).unwrap();
            for (byte, length) in (1..).zip([24, 4072, 1, 9000, 260_000, 5, DIRECT_BYTES_MAX + 77, 3]) {
                if length == 5 {
                    // As after a restart.
                    appender = new(&*file);
                }
                appender.append(&*file, SIZE, expected.len() as u64, &vec![byte; length]).unwrap();
                expected.resize(expected.len() + length, byte);
                let mut found = vec![0; file.size().unwrap() as usize];
                file.read_at(&mut found, 0, Io::Wait).unwrap();
                let (written, rest) = found.split_at(expected.len());
                assert!(written == expected && rest == vec![0; rest.len()], "after append {byte}");
            }
        }
    }
}
