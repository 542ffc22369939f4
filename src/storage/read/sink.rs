//! How a read hands over its rows.

use bumpalo::Bump;

use crate::base::Result;
use crate::schema::{ColumnId, Table};
use crate::storage::data::cell::Cell;
use crate::storage::data::column::cells_of;
use crate::storage::data::key::{self, KeyValues, Partition};
use crate::types::KeyBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    /// Goes on with the next partition, after `end_partition`.
    SkipPartition,
    /// Ends the read at once.
    Stop,
}

/// Receives a read's rows. A partition that has neither a live static cell nor a live row is never announced.
pub trait RowSink {
    /// `statics` holds the live static cells, and has none if there is no live static row.
    fn begin_partition(&mut self, partition: Partition, statics: &LiveRow) -> Result<Flow>;
    /// `statics` is the same row that `begin_partition` saw.
    fn row(&mut self, statics: &LiveRow, row: &LiveRow) -> Result<Flow>;
    fn end_partition(&mut self, statics: &LiveRow) -> Result<Flow>;
    /// In a search for the nearest rows: the score that a row must beat, once the sink has enough of them.
    fn worst_score(&self) -> Option<f32> {
        None
    }
}

/// A merged row, with only its live cells.
#[derive(Clone, Copy)]
pub struct LiveRow<'a> {
    pub partition: Partition<'a>,
    /// The encoded clustering, comparable with a [`Slice`]'s bounds.
    pub clustering: &'a [u8],
    /// Sorted by column id, then path.
    pub cells: &'a [Cell<'a>],
    /// Whether it would exist without its cells.
    pub has_marker: bool,
    pub(in crate::storage) spelling: &'a [u8],
}

impl<'a> LiveRow<'a> {
    #[inline]
    pub(super) fn statics(partition: Partition<'a>, cells: &'a [Cell<'a>]) -> Self {
        Self { partition, clustering: key::STATIC, cells, has_marker: false, spelling: &[] }
    }

    pub fn key(&self) -> KeyBuf {
        self.partition.join(self.clustering)
    }

    /// Not for the static row.
    #[inline]
    pub fn clustering_values<'r>(&self, table: &Table, arena: &'r Bump) -> KeyValues<'r>
    where
        'a: 'r,
    {
        key::clustering_values(table.clustering(), self.clustering, self.spelling, arena)
    }

    /// The same in place, since moving a list that has just been written stalls the processor.
    #[inline(always)]
    pub fn put_clustering_values<'r>(&self, table: &Table, arena: &'r Bump, values: &mut KeyValues<'r>)
    where
        'a: 'r,
    {
        key::put_clustering_values(table.clustering(), self.clustering, self.spelling, arena, values);
    }

    #[inline]
    pub fn cells_of(&self, column: ColumnId) -> &'a [Cell<'a>] {
        cells_of(self.cells, column)
    }
}
