//! What an evaluation can see: a row, the bound values and the aggregates.

use bumpalo::Bump;

use crate::base::Result;
use crate::query::execution::Execution;
use crate::schema::{ColumnKind, Table};
use crate::storage::{Cell, LiveRow, assemble};
use crate::types::Value;

/// More than this is not computed on a network thread.
const INLINE_BYTES_MAX: usize = 4 << 20;

/// Folding a constant has only the arena.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a, 's> {
    pub arena: &'a Bump,
    pub execution: Option<&'s Execution<'a>>,
    pub row: Option<&'s RowView<'a>>,
    pub aggregates: &'s [Option<&'a [u8]>],
}

impl<'a, 's> Scope<'a, 's> {
    pub fn new(execution: &'s Execution<'a>, row: Option<&'s RowView<'a>>) -> Self {
        Self { arena: execution.arena, execution: Some(execution), row, aggregates: &[] }
    }

    /// Charges the request for all that is computed so far, and for `bytes` that are about to be.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        let Some(execution) = self.execution else { return Ok(()) };
        let bytes = bytes.saturating_add(self.arena.allocated_bytes() - self.arena.chunk_capacity());
        if bytes > INLINE_BYTES_MAX {
            execution.io.must_wait()?;
        }
        execution.memory.take_scratch(bytes)
    }

    pub fn bound(&self, marker: usize) -> Value<'a> {
        self.execution.and_then(|execution| execution.values.get(marker)).copied().unwrap_or(Value::Unset)
    }
}

/// One row, as selectors see it.
#[derive(Clone, Copy)]
pub struct RowView<'a> {
    pub table: &'a Table,
    /// The value of each partition key column. May be left empty if no selector reads one.
    pub partition_key: &'a [&'a [u8]],
    /// Likewise for the clustering columns. Empty for a partition that has only a static row.
    pub clustering: &'a [&'a [u8]],
    pub statics: &'a LiveRow<'a>,
    /// `None` for a partition that has only a static row.
    pub row: Option<&'a LiveRow<'a>>,
}

impl<'a> RowView<'a> {
    /// The value of the column at `position` in the table.
    #[inline(always)]
    pub fn value(&self, position: usize, arena: &'a Bump) -> Option<&'a [u8]> {
        let column = &self.table.columns[position];
        match column.kind {
            ColumnKind::PartitionKey => self.partition_key.get(position).copied(),
            ColumnKind::Clustering { .. } => {
                self.clustering.get(position - self.table.partition_key().len()).copied()
            }
            ColumnKind::Static | ColumnKind::Regular => assemble(&column.ty, self.cells(position), arena),
        }
    }

    #[inline(always)]
    pub(super) fn cells(&self, position: usize) -> &'a [Cell<'a>] {
        let column = &self.table.columns[position];
        let row = if column.kind == ColumnKind::Static { Some(self.statics) } else { self.row };
        row.map_or(&[], |row| row.cells_of(column.id))
    }
}
