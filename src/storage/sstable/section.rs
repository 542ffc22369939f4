//! A section: the sorted entries of one lane, or one batch of postings, as a tree of blocks in a file.
//!
//! An index block has an entry for each child: its last key and its handle.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::block::{Block, Contents, Extent};
use super::block_codec::BlockBuilder;
use super::bounds::Bounds;
use super::cache::Page;
use super::filter::{Filter, Probe};
use super::page_file::{Handle, PageFile, PageWriter};
use crate::base::{Io, Result};
use crate::storage::data::key::Partition;
use crate::storage::data::order::Seek;
use crate::storage::document::COUNT_MAX;

/// Index blocks are this many times the size of data blocks, which keeps the tree shallow.
const INDEX_BLOCK_FACTOR: usize = 4;
/// After this many reads in a row have found their partition, the filter is not asked until one does not.
const FILTER_REST_HITS: u32 = 100;

/// How a cursor gets its blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read(Io),
    /// Background work, which meets each data block once and so keeps it out of the cache.
    Once,
}

impl Access {
    fn io(self) -> Io {
        match self {
            Self::Read(io) => io,
            Self::Once => Io::Wait,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub(super) root: Handle,
    /// The number of index levels.
    pub(super) depth: u8,
    pub entries: u64,
    #[serde(with = "hex")]
    pub first: Vec<u8>,
    #[serde(with = "hex")]
    pub last: Vec<u8>,
    pub filter: Filter,
    pub bounds: Bounds,
}

impl Layout {
    /// Whether it can be that of a lane.
    pub(super) fn is_of_lane(&self) -> bool {
        [&self.first, &self.last].into_iter().all(|key| Partition::split(key).is_some())
            && self.first <= self.last
            && self.entries < COUNT_MAX
            && self.bounds.partitions <= self.entries
    }
}

pub struct Section {
    pub file: Arc<PageFile>,
    pub layout: Layout,
    contents: Contents,
    /// Every seek starts here, so it stays out of the cache and in memory.
    root_index: OnceLock<Block>,
    hits_in_a_row: AtomicU32,
}

impl Section {
    pub fn new(file: &Arc<PageFile>, layout: Layout) -> Arc<Self> {
        Self::holding(Contents::Other, file, layout)
    }

    pub(super) fn holding(contents: Contents, file: &Arc<PageFile>, layout: Layout) -> Arc<Self> {
        Arc::new(Self {
            file: file.clone(),
            layout,
            contents,
            root_index: OnceLock::new(),
            hits_in_a_row: 0.into(),
        })
    }

    pub fn may_hold(&self, probe: Probe, access: Access) -> Result<bool> {
        self.layout.filter.may_hold(&self.file, probe, access.io())
    }

    /// Whether asking the filter is likely to spare a seek.
    #[inline]
    pub fn is_worth_probing(&self) -> bool {
        self.hits_in_a_row.load(Relaxed) < FILTER_REST_HITS
    }

    /// Notes whether a read found its partition here. A steady load writes nothing, so cores share the line.
    #[inline]
    pub fn note_read(&self, is_hit: bool) {
        let old = self.hits_in_a_row.load(Relaxed);
        let new = if is_hit { FILTER_REST_HITS.min(old + 1) } else { 0 };
        if new != old {
            self.hits_in_a_row.store(new, Relaxed);
        }
    }

    /// The data block with the wanted entry, and the entry's place in it.
    pub fn find(&self, target: &[u8], seek: Seek, access: Access) -> Result<Option<(Block, usize)>> {
        let Layout { root, depth, ref last, .. } = self.layout;
        if depth == 0 {
            return self.find_under((root, last), 0, target, seek, access);
        }
        let index = match self.root_index.get() {
            Some(index) => index,
            None => {
                let index = self.file.read_block(root, Contents::Children, last, access.io())?;
                self.root_index.get_or_init(|| index)
            }
        };
        self.find_in_index(index, depth, target, seek, access)
    }

    fn find_under(
        &self,
        (handle, last_key): (Handle, &[u8]),
        depth: u8,
        target: &[u8],
        seek: Seek,
        access: Access,
    ) -> Result<Option<(Block, usize)>> {
        let contents = if depth == 0 { self.contents } else { Contents::Children };
        let read = || self.file.read_block(handle, contents, last_key, access.io());
        let block = if depth == 0 && access == Access::Once {
            read()?
        } else {
            match self.file.page(handle, contents, || read().map(Page::Block))? {
                Page::Block(block) => block,
                Page::Filter(_) => return Err(self.file.damaged(0, "its index names a filter")),
            }
        };
        if depth > 0 {
            return self.find_in_index(&block, depth, target, seek, access);
        }
        Ok(seek.pick(block.lower(target, seek), block.count()).map(|at| (block, at)))
    }

    fn find_in_index(
        &self,
        index: &Block,
        depth: u8,
        target: &[u8],
        seek: Seek,
        access: Access,
    ) -> Result<Option<(Block, usize)>> {
        // The first child that ends in the upper part may start in the lower. If not, the one before ends there.
        let lower = index.lower(target, seek);
        let children =
            [(lower < index.count()).then_some(lower), lower.checked_sub(1).filter(|_| seek.is_backward())];
        for child in children.into_iter().flatten() {
            let Extent { key, value } = index.extent(child);
            let child = (Handle::decode(&index.bytes()[value]), &index.bytes()[key]);
            if let found @ Some(_) = self.find_under(child, depth - 1, target, seek, access)? {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

/// Builds a section from entries in key order.
pub struct SectionWriter {
    block_bytes: usize,
    /// The open block of each level, data first.
    levels: Vec<BlockBuilder>,
    entries: u64,
    first: Vec<u8>,
}

impl SectionWriter {
    pub fn new(block_bytes: usize) -> Self {
        Self { block_bytes, levels: Vec::new(), entries: 0, first: Vec::new() }
    }

    pub fn last_key(&self) -> Option<&[u8]> {
        self.levels.first().map(BlockBuilder::last_key)
    }

    pub fn add(&mut self, out: &mut PageWriter, key: &[u8], value: &[u8]) -> Result<()> {
        if self.entries == 0 {
            self.first = key.to_vec();
        }
        self.entries += 1;
        self.add_at(0, out, key, value)
    }

    /// `None` if there were no entries.
    pub fn finish(mut self, out: &mut PageWriter, filter: Filter, bounds: Bounds) -> Result<Option<Layout>> {
        let Some(last) = self.last_key().map(<[u8]>::to_vec) else { return Ok(None) };
        let mut depth = 0;
        while depth + 1 < self.levels.len() {
            self.end_block(depth, out)?;
            depth += 1;
        }
        let root = out.put(self.levels[depth].bytes())?;
        let depth = depth as u8;
        Ok(Some(Layout { root, depth, entries: self.entries, first: self.first, last, filter, bounds }))
    }

    fn add_at(&mut self, level: usize, out: &mut PageWriter, key: &[u8], value: &[u8]) -> Result<()> {
        if level == self.levels.len() {
            self.levels.push(BlockBuilder::default());
        }
        // An index block takes two keys however long they are, or the tree would never narrow.
        let (count_min, factor) = if level == 0 { (1, 1) } else { (2, INDEX_BLOCK_FACTOR) };
        let block = &self.levels[level];
        if block.count() >= count_min
            && block.expanded_bytes() + key.len() + value.len() > self.block_bytes * factor
        {
            self.end_block(level, out)?;
        }
        self.levels[level].add(key, value);
        Ok(())
    }

    fn end_block(&mut self, level: usize, out: &mut PageWriter) -> Result<()> {
        let mut block = std::mem::take(&mut self.levels[level]);
        let handle = out.put(block.bytes())?;
        self.add_at(level + 1, out, block.last_key(), &handle.encode())?;
        block.clear();
        self.levels[level] = block;
        Ok(())
    }
}
