//! One cursor for a lane of any source.

use crate::base::Result;
use crate::schema::IndexId;
use crate::storage::data::order::{Seek, Window};
use crate::storage::data::row_codec::StoredRow;
use crate::storage::data::tree::{Entry, Tree, TreeCursor};
use crate::storage::sstable::{Access, FileCursor, SsTable};

pub struct Cursor<'v> {
    source: Source<'v>,
    /// The direction of the last [`Self::reach`].
    was_backward: Option<bool>,
}

enum Source<'v> {
    Memory(TreeCursor),
    Files(FileCursor<'v>),
}

impl<'v> Cursor<'v> {
    pub fn memory(tree: Tree) -> Self {
        Self { source: Source::Memory(TreeCursor::new(tree)), was_backward: None }
    }

    pub fn files(cursor: FileCursor<'v>) -> Self {
        Self { source: Source::Files(cursor), was_backward: None }
    }

    /// One for each batch of an index's postings for a file.
    pub fn postings(file: &'v SsTable, index: IndexId, access: Access) -> impl Iterator<Item = Self> {
        let sections = file.side_files_of(index).flat_map(|side| side.sections.chunks(1));
        sections.map(move |section| Self::files(FileCursor::new(section, &[], access)))
    }

    #[inline]
    pub fn key(&self) -> Option<&[u8]> {
        match &self.source {
            Source::Memory(cursor) => cursor.entry().map(Entry::key),
            Source::Files(cursor) => cursor.key(),
        }
    }

    pub fn value(&self) -> Option<&[u8]> {
        match &self.source {
            Source::Memory(cursor) => cursor.entry().map(Entry::value),
            Source::Files(cursor) => cursor.value(),
        }
    }

    /// The present entry, if it is in memory.
    pub fn entry(&self) -> Option<&Entry> {
        match &self.source {
            Source::Memory(cursor) => cursor.entry(),
            Source::Files(_) => None,
        }
    }

    /// Adds the present row's versions.
    #[inline]
    pub fn add_to<'a>(&'a self, row: &mut StoredRow<'a>) {
        match self.entry() {
            Some(entry) => entry.layers().for_each(|layer| row.absorb(layer.value())),
            None => row.absorb(self.value().unwrap_or_default()),
        }
    }

    /// False if the lane is known to have no row in a window of one partition.
    #[inline]
    pub fn may_hold_rows(&self, window: &Window, partition_length: usize) -> bool {
        match &self.source {
            Source::Memory(_) => true,
            Source::Files(cursor) => {
                cursor.may_hold_rows(&window.start[partition_length..], &window.end[partition_length..])
            }
        }
    }

    pub fn in_files(&self) -> Option<&FileCursor<'v>> {
        match &self.source {
            Source::Memory(_) => None,
            Source::Files(cursor) => Some(cursor),
        }
    }

    pub fn seek(&mut self, target: &[u8], seek: Seek) -> Result<()> {
        match &mut self.source {
            Source::Memory(cursor) => cursor.seek(target, seek),
            Source::Files(cursor) => cursor.seek(target, seek)?,
        }
        Ok(())
    }

    /// Seeks, unless the cursor is already there or beyond. In one direction, targets must never go back.
    #[inline]
    pub fn reach(&mut self, target: &[u8], seek: Seek) -> Result<()> {
        let keeps_direction = self.was_backward.replace(seek.is_backward()) == Some(seek.is_backward());
        if keeps_direction && self.key().is_none_or(|key| seek.accepts(key, target)) {
            return Ok(());
        }
        self.seek(target, seek)
    }

    /// Lets the next backward target be a greater one, as it is in the next partition.
    pub fn restart_backward(&mut self) {
        self.was_backward.take_if(|was_backward| *was_backward);
    }

    #[inline]
    pub fn step(&mut self, backward: bool) -> Result<()> {
        match &mut self.source {
            Source::Memory(cursor) => cursor.step(backward),
            Source::Files(cursor) => cursor.step(backward)?,
        }
        Ok(())
    }
}
