//! Reads one partition: its static row, and then the rows of each slice.

use super::request::{Read, ReadContext, Statics};
use super::sink::{Flow, LiveRow, RowSink};
use super::tally::Tally;
use crate::base::Result;
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{AFTER, Partition, STATIC, concat, concat_into};
use crate::storage::data::order::Window;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::merge::{Merge, Visitor};
use crate::storage::table::view::View;
use crate::types::KeyBuf;

pub struct Reader<'a> {
    pub view: &'a View,
    pub read: &'a Read<'a>,
    pub tally: Tally<'a>,
    pub sink: &'a mut dyn RowSink,
    /// The work that one run would have spared.
    pub waste: u64,
}

/// The rows of a partition that is being read.
pub struct Rows<'r, 'a, 'v> {
    merge: &'r mut Merge<'v>,
    /// The clustering of the last row of the page before, if that was in this partition.
    resume_after: Option<&'r [u8]>,
    visitor: RowVisitor<'r, 'a>,
}

/// Hands the live rows of one partition to the sink.
pub(super) struct RowVisitor<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub statics: &'r LiveRow<'r>,
    pub is_announced: bool,
    pub flow: Flow,
}

struct StaticVisitor<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The live cells, encoded again so that they outlast the cursors' next move.
    live: Vec<u8>,
}

impl<'a> Reader<'a> {
    /// Reads the static row, and lets `walk` choose the others. Returns false if the sink ended the read.
    pub fn partition<'v>(
        &mut self,
        merge: &mut Merge<'v>,
        partition: Partition,
        walk: impl FnOnce(&mut Rows<'_, 'a, 'v>) -> Result<()>,
    ) -> Result<bool> {
        self.tally.context.step()?;
        merge.open_partition(partition);
        let result = self.open_partition(merge, partition, walk);
        self.note_partition(partition);
        result
    }

    /// Keeps the last partition read, for a warning about tombstones.
    #[inline]
    pub(super) fn note_partition(&mut self, partition: Partition) {
        let stats = &mut self.tally.context.stats;
        if stats.tombstones() > 0 {
            stats.partition = Some(partition.to_key());
        }
    }

    fn open_partition<'v>(
        &mut self,
        merge: &mut Merge<'v>,
        partition: Partition,
        walk: impl FnOnce(&mut Rows<'_, 'a, 'v>) -> Result<()>,
    ) -> Result<bool> {
        let encoded = if self.view.may_have_statics { self.statics(merge, partition)? } else { Vec::new() };
        let mut stored = StoredRow::default();
        stored.absorb(&encoded);
        let statics = LiveRow::statics(partition, &stored.row.cells);
        let resume_after = self.read.resume_after.and_then(|key| key.strip_prefix(partition.encoded()));
        let visitor =
            RowVisitor { reader: self, statics: &statics, is_announced: false, flow: Flow::Continue };
        let mut rows = Rows { merge, resume_after, visitor };
        if statics.cells.is_empty() || rows.visitor.announce()? {
            walk(&mut rows)?;
        }
        Ok(match rows.visitor {
            RowVisitor { flow: Flow::Stop, .. } => false,
            RowVisitor { is_announced: true, .. } => self.sink.end_partition(&statics)? != Flow::Stop,
            _ => true,
        })
    }

    fn statics(&mut self, merge: &mut Merge, partition: Partition) -> Result<Vec<u8>> {
        let key = partition.join(STATIC);
        let mut visitor = StaticVisitor { reader: self, live: Vec::new() };
        merge.walk(&Window::forward(&key, &concat(&key, &[AFTER])), &mut visitor)?;
        Ok(visitor.live)
    }
}

impl Rows<'_, '_, '_> {
    pub fn context(&mut self) -> &mut ReadContext {
        self.visitor.reader.tally.context
    }

    /// Walks the slices of the read.
    #[inline]
    pub fn all(&mut self) -> Result<()> {
        let Read { slices, reversed, .. } = *self.visitor.reader.read;
        let mut slices = slices.iter();
        while let Some(slice) = if reversed { slices.next_back() } else { slices.next() }
            && self.between(&slice.start, &slice.end)?
        {}
        Ok(())
    }

    /// Walks the rows between two clustering bounds. Returns whether the sink wants more of the partition.
    pub fn between(&mut self, start: &[u8], end: &[u8]) -> Result<bool> {
        let (partition, backward) = (self.visitor.statics.partition, self.visitor.reader.read.reversed);
        let resumed;
        let (start, end) = match self.resume_after {
            None => (start, end),
            Some(last) if backward => (start, end.min(last)),
            Some(last) => {
                resumed = concat(last, &[AFTER]);
                (start.max(&resumed), end)
            }
        };
        if start >= end {
            return Ok(true);
        }
        self.visitor.reader.tally.context.step()?;
        self.visitor.reader.tally.start_window();
        let (mut first, mut after) = (KeyBuf::new(), KeyBuf::new());
        concat_into(&mut first, partition.encoded(), start);
        concat_into(&mut after, partition.encoded(), end);
        self.merge.walk(&Window { start: &first, end: &after, backward }, &mut self.visitor)
    }
}

impl RowVisitor<'_, '_> {
    fn announce(&mut self) -> Result<bool> {
        self.is_announced = true;
        self.flow = self.reader.sink.begin_partition(self.statics.partition, self.statics)?;
        Ok(self.flow == Flow::Continue)
    }
}

impl Visitor for RowVisitor<'_, '_> {
    fn boundary(&mut self, _: &[u8], cover: Option<Cover>) -> Result<bool> {
        self.reader.tally.boundary(cover).map(|()| true)
    }

    #[inline]
    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool> {
        if let Some(columns) = self.reader.read.regulars {
            stored.row.cells.retain(|cell| columns.contains(&cell.column));
        }
        if self.reader.tally.row(&mut stored.row)? && (self.is_announced || self.announce()?) {
            let partition = self.statics.partition;
            let clustering = &key[partition.encoded().len()..];
            let has_marker =
                stored.row.marker.is_some_and(|marker| marker.is_live(self.reader.tally.context.now));
            let row = LiveRow {
                partition,
                clustering,
                cells: &stored.row.cells,
                has_marker,
                spelling: stored.spelling,
            };
            self.flow = self.reader.sink.row(self.statics, &row)?;
        }
        Ok(self.flow == Flow::Continue)
    }
}

impl Visitor for StaticVisitor<'_, '_> {
    /// Only a partition deletion reaches the static row, and it never counts.
    fn boundary(&mut self, _: &[u8], _: Option<Cover>) -> Result<bool> {
        Ok(true)
    }

    fn row(&mut self, _: &[u8], stored: &mut StoredRow) -> Result<bool> {
        if let Statics::Only(columns) = self.reader.read.statics {
            stored.row.cells.retain(|cell| columns.contains(&cell.column));
        }
        if self.reader.tally.row(&mut stored.row)? {
            stored.encode(&mut self.live);
        }
        Ok(true)
    }
}
