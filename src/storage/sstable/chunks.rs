//! Moves a file's bytes in large aligned chunks, and past the kernel's cache while nobody reads its table.
//!
//! Going through that cache costs the kernel over ten times the CPU, and pushes out what reads do want.
//!
//! # Invariants
//!
//! 1. Only whole chunks go past the cache, so no page of a file is written both ways.
//! 2. [`Uncached`] is a hint. Every way of reading a chunk gives the same bytes.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::base::fs::{Advice, File};
use crate::base::{AlignedBytes, Io};
use crate::storage::courtesy::{give_way, sleep_through};

/// A transfer past the cache costs about the same whatever its size.
pub const CHUNK_BYTES: usize = 1 << 20;
/// A write into the cache keeps the core, and so is shorter. Aligned, it gets the kernel's largest pages.
const CACHED_CHUNK_BYTES: usize = 256 << 10;

/// Loading a chunk costs about as much as reading this many of its pages from the disk, one by one.
const MISSES_PER_LOAD: u8 = 16;

/// How a new file goes to the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Cached,
    /// Where the file system allows it.
    Direct,
}

/// Appends to a new file.
pub struct ChunkWriter {
    file: Box<dyn File>,
    direct: Option<Box<dyn File>>,
    chunk: AlignedBytes,
    written: u64,
}

impl ChunkWriter {
    pub fn new(file: Box<dyn File>, route: Route) -> Self {
        let direct = (route == Route::Direct).then(|| file.direct()).flatten();
        let chunk =
            AlignedBytes::with_capacity(if direct.is_some() { CHUNK_BYTES } else { CACHED_CHUNK_BYTES });
        Self { file, direct, chunk, written: 0 }
    }

    pub fn size(&self) -> u64 {
        self.written + self.chunk.len() as u64
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while self.chunk.fill_from(&mut bytes) {
            match &self.direct {
                Some(direct) => sleep_through(|| direct.write_at(&self.chunk, self.written))?,
                None => self.file.write_at(&self.chunk, self.written).inspect(|()| give_way())?,
            }
            self.written = self.size();
            self.chunk.resize(0);
        }
        Ok(())
    }

    /// Syncs the file, and tells how many chunks went past the cache.
    pub fn finish(self) -> io::Result<usize> {
        self.file.write_at(&self.chunk, self.written)?;
        self.file.sync()?;
        Ok(self.direct.map_or(0, |_| self.written as usize / CHUNK_BYTES))
    }
}

/// The chunks of a file that went past the kernel's cache, and have not been loaded since.
pub struct Uncached {
    /// For each, the misses left until it is loaded.
    chunks: Box<[AtomicU8]>,
    /// Not for a table that is too large to stay cached.
    is_worth_loading: bool,
}

impl Uncached {
    pub fn new(chunks: usize, is_worth_loading: bool) -> Self {
        Self { chunks: (0..chunks).map(|_| MISSES_PER_LOAD.into()).collect(), is_worth_loading }
    }

    /// Notes that a read had to wait for a page, and has the kernel load its chunk once reads have paid for that.
    pub fn note_miss(&self, file: &dyn File, offset: u64) {
        let number = offset as usize / CHUNK_BYTES;
        let is_due = |left: &AtomicU8| left.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1);
        if self.is_worth_loading && self.chunks.get(number).is_some_and(is_due) {
            file.advise(extent_of(number), Advice::WillNeed);
        }
    }

    fn has(&self, number: usize) -> bool {
        self.chunks.get(number).is_some_and(|left| left.load(Relaxed) > 0)
    }
}

fn extent_of(number: usize) -> Range<u64> {
    (number * CHUNK_BYTES) as u64..((number + 1) * CHUNK_BYTES) as u64
}

/// Reads through one file, in order, and leaves its uncached chunks so.
pub struct ChunkReader {
    direct: Box<dyn File>,
    chunk: AlignedBytes,
    /// The number of that chunk.
    held: Option<usize>,
}

impl ChunkReader {
    pub fn new(file: &dyn File) -> Option<Self> {
        Some(Self { direct: file.direct()?, chunk: AlignedBytes::zeros(CHUNK_BYTES), held: None })
    }

    pub fn read_at(
        &mut self,
        file: &dyn File,
        uncached: &Uncached,
        mut wanted: &mut [u8],
        mut offset: u64,
    ) -> io::Result<()> {
        while !wanted.is_empty() {
            let (number, within) = (offset as usize / CHUNK_BYTES, offset as usize % CHUNK_BYTES);
            let (part, rest) = wanted.split_at_mut(wanted.len().min(CHUNK_BYTES - within));
            if uncached.has(number) {
                part.copy_from_slice(&self.chunk(number)?[within..][..part.len()]);
            } else {
                file.read_at(part, offset, Io::Wait)?;
            }
            offset += part.len() as u64;
            wanted = rest;
        }
        Ok(())
    }

    fn chunk(&mut self, number: usize) -> io::Result<&[u8]> {
        if self.held.take() != Some(number) {
            self.direct.read_at(&mut self.chunk, extent_of(number).start, Io::Wait)?;
        }
        self.held = Some(number);
        Ok(&self.chunk)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parking_lot::Mutex;

    use super::*;
    use crate::base::DIRECT_ALIGNMENT;

    /// A file in memory that holds direct transfers to the kernel's rules, and notes them.
    #[derive(Clone, Default)]
    struct Strict {
        bytes: Arc<Mutex<Vec<u8>>>,
        calls: Arc<Mutex<Vec<String>>>,
        is_direct: bool,
    }

    impl Strict {
        fn note(&self, call: &str, buffer: &[u8], offset: u64) {
            if self.is_direct {
                let numbers = [buffer.as_ptr().addr(), buffer.len(), offset as usize];
                assert!(numbers.iter().all(|number| number.is_multiple_of(DIRECT_ALIGNMENT)), "{numbers:?}");
                self.calls.lock().push(format!("{call} {}", offset >> 20));
            }
        }

        fn take_calls(&self) -> Vec<String> {
            std::mem::take(&mut self.calls.lock())
        }
    }

    impl File for Strict {
        fn read_at(&self, buffer: &mut [u8], offset: u64, _: Io) -> io::Result<()> {
            self.note("read", buffer, offset);
            buffer.copy_from_slice(&self.bytes.lock()[offset as usize..][..buffer.len()]);
            Ok(())
        }
        fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
            self.note("write", bytes, offset);
            assert_eq!(offset, self.size()?);
            self.bytes.lock().extend_from_slice(bytes);
            Ok(())
        }
        fn allocate(&self, _: u64) -> io::Result<()> {
            Err(io::ErrorKind::Unsupported.into())
        }
        fn sync(&self) -> io::Result<()> {
            Ok(())
        }
        fn size(&self) -> io::Result<u64> {
            Ok(self.bytes.lock().len() as u64)
        }
        fn direct(&self) -> Option<Box<dyn File>> {
            Some(Box::new(Self { is_direct: true, ..self.clone() }))
        }
        fn advise(&self, bytes: Range<u64>, _: Advice) {
            self.calls.lock().push(format!("load {}", bytes.start >> 20));
        }
    }

    const PIECES: [usize; 5] = [7, CHUNK_BYTES - 7, 1, 2 * CHUNK_BYTES + 5, 999];

    fn written(route: Route) -> (Strict, usize, Vec<Vec<u8>>) {
        let file = Strict::default();
        let mut writer = ChunkWriter::new(Box::new(file.clone()), route);
        let mut pieces = PIECES.map(|length| vec![0; length]).to_vec();
        for (seed, piece) in (0..).zip(&mut pieces) {
            fastrand::Rng::with_seed(seed).fill(piece);
            writer.write(piece).unwrap();
        }
        let chunks = writer.finish().unwrap();
        assert!(*file.bytes.lock() == pieces.concat());
        (file, chunks, pieces)
    }

    #[test]
    fn only_whole_chunks_of_a_direct_file_go_past_the_cache() {
        let (file, chunks, _) = written(Route::Direct);
        assert_eq!(chunks, 3);
        assert_eq!(file.take_calls(), ["write 0", "write 1", "write 2"]);
        let (file, chunks, _) = written(Route::Cached);
        assert_eq!((chunks, file.take_calls().len()), (0, 0));
    }

    #[test]
    fn a_chunk_is_loaded_once_after_enough_misses_and_a_walk_fetches_only_the_others() {
        let (file, chunks, pieces) = written(Route::Direct);
        file.take_calls();
        let miss = |uncached: &Uncached, number: usize, times: u8| {
            (0..times).for_each(|page| uncached.note_miss(&file, extent_of(number).start + u64::from(page)));
        };
        miss(&Uncached::new(chunks, false), 0, 100);
        let uncached = Uncached::new(chunks, true);
        miss(&uncached, 0, MISSES_PER_LOAD - 1);
        miss(&uncached, 1, 100);
        miss(&uncached, 3, 100);
        let (mut reader, mut offset) = (ChunkReader::new(&file).unwrap(), 0);
        for piece in pieces {
            let mut read = vec![0; piece.len()];
            reader.read_at(&file, &uncached, &mut read, offset).unwrap();
            assert!(read == piece);
            offset += piece.len() as u64;
        }
        assert_eq!(file.take_calls(), ["load 1", "read 0", "read 2"]);
    }
}
