//! Reads a stretch of whole partitions in one walk, since opening each costs more than a small row does.
//!
//! It serves a scan of a table without static columns, wherever no memtable has anything.

use super::partition::{Reader, RowVisitor};
use super::sink::{Flow, LiveRow};
use crate::base::Result;
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{Partition, STATIC, Slice, concat_into};
use crate::storage::data::order::{Window, compare};
use crate::storage::data::row_codec::StoredRow;
use crate::storage::merge::{Merge, Visitor};
use crate::types::KeyBuf;

struct Across<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The partition of the last row. Empty before the first.
    open: KeyBuf,
    is_announced: bool,
    flow: Flow,
}

impl Reader<'_> {
    /// Whether the read wants each partition as plain rows, from first to last.
    pub(super) fn may_walk_across(&self) -> bool {
        let is_whole = !self.read.reversed && self.read.slices == [Slice::all()];
        is_whole && self.tally.context.skipping && !self.view.may_have_statics && !self.view.runs.is_empty()
    }

    /// Returns the bound to go on from, or `None` if the sink ended the read.
    pub(super) fn across(&mut self, merge: &mut Merge, window: &Window) -> Result<Option<KeyBuf>> {
        let mut across =
            Across { reader: self, open: KeyBuf::new(), is_announced: false, flow: Flow::Continue };
        let walked = merge.walk_runs(window, &mut across).inspect_err(|_| across.note_partition())?;
        Ok(across.close()?.then(|| if walked { window.end.into() } else { Partition(&across.open).end() }))
    }
}

impl Across<'_, '_> {
    fn note_partition(&mut self) {
        if !self.open.is_empty() {
            self.reader.note_partition(Partition(&self.open));
        }
    }

    /// Ends the open partition. Returns false if the sink ended the read.
    #[inline]
    fn close(&mut self) -> Result<bool> {
        self.note_partition();
        if self.flow != Flow::Stop && std::mem::take(&mut self.is_announced) {
            self.flow = self.reader.sink.end_partition(&LiveRow::statics(Partition(&self.open), &[]))?;
        }
        Ok(self.flow != Flow::Stop)
    }
}

impl Visitor for Across<'_, '_> {
    fn boundary(&mut self, _: &[u8], cover: Option<Cover>) -> Result<bool> {
        self.reader.tally.boundary(cover).map(|()| true)
    }

    #[inline]
    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool> {
        let partition = Partition::of(key);
        // A materialized view has no static column, but keeps its notes in a static row.
        if key[partition.encoded().len()..] == *STATIC {
            return Ok(true);
        }
        if compare(partition.encoded(), &self.open).is_ne() {
            if !self.close()? {
                return Ok(false);
            }
            concat_into(&mut self.open, partition.encoded(), &[]);
        }
        let (statics, is_announced) = (&LiveRow::statics(partition, &[]), self.is_announced);
        let mut visitor = RowVisitor { reader: self.reader, statics, is_announced, flow: Flow::Continue };
        let goes_on = visitor.row(key, stored)?;
        (self.is_announced, self.flow) = (visitor.is_announced, visitor.flow);
        Ok(goes_on)
    }
}
