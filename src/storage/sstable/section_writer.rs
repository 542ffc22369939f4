//! Builds a section from entries in key order, holding one open block for each level of its tree.

use super::block_codec::BlockBuilder;
use super::bounds::Bounds;
use super::filter::Filter;
use super::page_file::PageWriter;
use super::section::Layout;
use crate::base::Result;

/// Index blocks above the lowest level are this many times the size of the others, which keeps the tree shallow.
const UPPER_INDEX_FACTOR: usize = 4;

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
        let count_min = if level == 0 { 1 } else { 2 };
        let factor = if level < 2 { 1 } else { UPPER_INDEX_FACTOR };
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
