//! Bloom filters over the partitions of a section, in pages that the cache holds like blocks.

use std::sync::Arc;

use fastbloom::BloomFilter;
use serde::{Deserialize, Serialize};

use super::cache::{Page, Shelf};
use super::handle::Handle;
use super::page_file::{Fetch, PageFile, PageWriter};
use crate::base::{Io, Result};
use crate::storage::data::key::{Partition, ring_position};

/// The bit layout of fastbloom 0.17, fed with XXH3. A filter in any other format excludes nothing.
const FORMAT: u32 = 1;
const PAGE_PARTITIONS: usize = 2048;

/// A partition, as filters know it.
#[derive(Clone, Copy)]
pub struct Probe {
    position: u64,
    hash: u64,
}

impl Probe {
    pub fn of(partition: Partition) -> Self {
        let key = partition.encoded();
        Self { position: ring_position(key), hash: xxhash_rust::xxh3::xxh3_64(key) }
    }

    pub fn shares_token(self, key: &[u8]) -> bool {
        self.position == ring_position(key)
    }
}

pub type FilterPages = Arc<Shelf<Arc<BloomFilter>>>;

impl Page for Arc<BloomFilter> {
    fn allocations(&self) -> impl Iterator<Item = usize> {
        [size_of::<BloomFilter>(), self.num_bits() / 8].into_iter()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Filter {
    format: u32,
    /// For each page: the ring position of its last partition, and its number of hashes.
    pages: Vec<(u64, u8, Handle)>,
}

impl Filter {
    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.pages.iter().map(|(.., handle)| *handle)
    }

    pub fn shelf(&self) -> FilterPages {
        Shelf::new((), self.pages.len())
    }

    pub fn may_hold(&self, file: &PageFile, shelf: &FilterPages, probe: Probe, io: Io) -> Result<bool> {
        if self.format != FORMAT {
            return Ok(true);
        }
        let at = self.pages.partition_point(|(last, ..)| *last < probe.position);
        let Some(&(_, hashes, handle)) = self.pages.get(at) else { return Ok(false) };
        let load =
            || Ok(Arc::new(BloomFilter::from_vec(read_words(file, handle, io)?).hashes(hashes.into())));
        Ok(shelf.page(at, &file.cache, load)?.contains_hash(probe.hash))
    }
}

pub fn read_words(file: &PageFile, handle: Handle, io: Io) -> Result<Vec<u64>> {
    match file.read(handle, Fetch::Alone(io))?.as_chunks() {
        (words @ [_, ..], []) => Ok(words.iter().copied().map(u64::from_le_bytes).collect()),
        _ => Err(file.damaged(handle.0, "bad filter")),
    }
}

pub struct FilterWriter {
    false_positives: f64,
    pending: Vec<Probe>,
    filter: Filter,
}

impl FilterWriter {
    pub fn new(false_positives: f64) -> Self {
        let format = if false_positives < 1.0 { FORMAT } else { 0 };
        let filter = Filter { format, pages: Vec::new() };
        Self { false_positives: false_positives.max(1e-9), pending: Vec::new(), filter }
    }

    /// Takes each partition once, in order.
    pub fn add(&mut self, out: &mut PageWriter, partition: Partition) -> Result<()> {
        if self.filter.format != FORMAT {
            return Ok(());
        }
        let probe = Probe::of(partition);
        // Partitions that share a token share a page.
        if self.pending.len() >= PAGE_PARTITIONS
            && self.pending.last().is_some_and(|last| last.position != probe.position)
        {
            self.end_page(out)?;
        }
        self.pending.push(probe);
        Ok(())
    }

    pub fn finish(mut self, out: &mut PageWriter) -> Result<Filter> {
        self.end_page(out)?;
        Ok(self.filter)
    }

    fn end_page(&mut self, out: &mut PageWriter) -> Result<()> {
        let Some(&Probe { position, .. }) = self.pending.last() else { return Ok(()) };
        let mut bloom = BloomFilter::with_false_pos(self.false_positives).expected_items(self.pending.len());
        for probe in self.pending.drain(..) {
            bloom.insert_hash(probe.hash);
        }
        let bytes: Vec<u8> = bloom.iter().flat_map(u64::to_le_bytes).collect();
        // A look-up by fewer hashes than were set excludes less, and is still right.
        let hashes = bloom.num_hashes().try_into().unwrap_or(u8::MAX);
        self.filter.pages.push((position, hashes, out.put(&bytes)?));
        Ok(())
    }
}
