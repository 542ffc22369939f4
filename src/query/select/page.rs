//! The rows of one reply, and the limits on their number and size.

use std::cell::Cell;

use bumpalo::Bump;

use super::SelectPlan;
use super::grouping::Grouping;
use super::paging::{Cursor, PagingState};
use super::sorter::Sorter;
use crate::base::{Error, Io, Lease, Result};
use crate::protocol::RowsWriter;
use crate::query::execution::{Execution, PAGE_BYTES_MAX};
use crate::query::expr::{RowView, Selector};
use crate::{invalid, types};

/// An unpaged or sorted result may take this fraction of `memory_limit`.
const RESULT_MEMORY_DIVISOR: usize = 4;
/// A result is charged to the request's memory in steps of this size, after the first.
const STEP_BYTES: usize = 32 << 10;
/// A larger result is not built on a network thread.
const INLINE_BYTES_MAX: usize = 4 << 20;
/// When memory is short a page ends early, with a row of up to this size.
const LAST_ROW_BYTES_MAX: usize = 64 << 10;

pub struct Page<'a> {
    plan: &'a SelectPlan,
    writer: RowsWriter<'a>,
    /// Holds the rows back, if they do not come in order.
    pub sorter: Option<Sorter<'a>>,
    /// The rows left of LIMIT when this page began.
    remaining: u64,
    /// The page is full at either of these.
    rows_max: usize,
    bytes_max: usize,
    /// Past this, the query fails.
    result_bytes_max: usize,
    room: Room<'a>,
    json: String,
}

/// The memory that the rows have been granted.
struct Room<'a> {
    memory: &'a Lease<'a>,
    io: Io,
    bytes: Cell<usize>,
    may_end_early: bool,
    ran_out: Cell<bool>,
}

impl Room<'_> {
    #[cold]
    fn grow(&self, earlier_bytes: usize, row_bytes: usize) -> Result<()> {
        let bytes = (earlier_bytes + row_bytes).next_multiple_of(STEP_BYTES);
        if bytes > INLINE_BYTES_MAX {
            self.io.must_wait()?;
        }
        match self.memory.take(bytes - self.bytes.get()) {
            Err(Error::Overloaded(_)) if self.may_end_early && row_bytes <= LAST_ROW_BYTES_MAX => {
                self.ran_out.set(true);
                Ok(())
            }
            granted => granted.map(|()| self.bytes.set(bytes)),
        }
    }
}

impl<'a> Page<'a> {
    /// `after` is the key in the paging state.
    pub fn new(
        plan: &'a SelectPlan,
        execution: &Execution<'a>,
        out: &'a mut Vec<u8>,
        remaining: u64,
        after: &'a [u8],
    ) -> Self {
        let rows_max =
            execution.page_size.unwrap_or(usize::MAX).min(remaining.try_into().unwrap_or(usize::MAX));
        let sorts = !plan.ordering.sort.is_empty() && !matches!(plan.grouping, Some(Grouping::Everything));
        let result_bytes_max = execution.context.settings.memory_limit / RESULT_MEMORY_DIVISOR;
        Self {
            plan,
            writer: RowsWriter::new(out, plan.metadata(), execution.skip_metadata),
            sorter: sorts.then(|| Sorter::new(&plan.ordering, after, rows_max)),
            remaining,
            rows_max,
            bytes_max: execution.page_size.map_or(usize::MAX, |_| PAGE_BYTES_MAX.min(result_bytes_max)),
            result_bytes_max,
            room: Room {
                memory: execution.memory,
                io: execution.io,
                bytes: Cell::new(STEP_BYTES),
                may_end_early: execution.page_size.is_some() && !sorts,
                ran_out: Cell::new(false),
            },
            json: String::new(),
        }
    }

    pub fn rows_max(&self) -> usize {
        self.rows_max
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.writer.rows() >= self.rows_max
            || self.writer.bytes() >= self.bytes_max
            || self.room.ran_out.get()
    }

    /// Refuses a row whose selectors would hold too many copies of its values.
    #[inline]
    pub fn check_copies<'r>(&self, view: &RowView<'r>, arena: &'r Bump) -> Result<()> {
        let copies =
            |&(position, reads): &(usize, usize)| view.value(position, arena).map_or(0, <[u8]>::len) * reads;
        let bytes: usize = self.plan.selection.repeated.iter().map(copies).sum();
        if bytes <= self.result_bytes_max { Ok(()) } else { Err(too_large(self.result_bytes_max)) }
    }

    /// Adds a row, from a value for each selector.
    pub fn push_values<'v>(
        &mut self,
        mut values: impl Iterator<Item = Result<Option<&'v [u8]>>>,
    ) -> Result<()> {
        self.push(|_| values.next().unwrap_or(Ok(None)))
    }

    /// Adds a row, asking for the value of each selector in turn.
    #[inline(always)]
    pub fn push<'v>(&mut self, value_of: impl FnMut(&'a Selector) -> Result<Option<&'v [u8]>>) -> Result<()> {
        let earlier = self.sorter.as_ref().map_or(self.writer.bytes(), |sorter| sorter.bytes);
        // The earlier rows of a page that can end are no reason to fail.
        let held = if self.room.may_end_early { 0 } else { earlier };
        let (limit, room) = (self.result_bytes_max, &self.room);
        let check_size = |bytes: usize| {
            if held + bytes > limit {
                return Err(too_large(limit));
            }
            if earlier + bytes > room.bytes.get() { room.grow(earlier, bytes) } else { Ok(()) }
        };
        let selection = &self.plan.selection;
        if let Some(sorter) = &mut self.sorter {
            let mut row = Vec::new();
            selection.write(value_of, &mut self.json, check_size, |value| {
                row.extend_from_slice(&value.map_or(-1, |bytes| bytes.len() as i32).to_be_bytes());
                row.extend_from_slice(value.unwrap_or_default());
            })?;
            sorter.insert(row);
        } else {
            selection.write(
                value_of,
                &mut self.json,
                check_size,
                #[inline(always)]
                |value| self.writer.value(value),
            )?;
            self.writer.end_row();
        }
        Ok(())
    }

    /// Ends the reply. `next` is where the read stopped, if rows may follow.
    pub fn finish(mut self, mut next: Option<Cursor>) {
        for (key, values) in self.sorter.take().map(Sorter::into_rows).unwrap_or_default() {
            types::fields(&values).for_each(|value| self.writer.value(value));
            self.writer.end_row();
            if self.is_full() {
                next = Some(Cursor { key, taken: 0 });
                break;
            }
        }
        let remaining = self.remaining - self.writer.rows() as u64;
        let state = next.filter(|_| remaining > 0).map(|cursor| PagingState { remaining, cursor });
        self.writer.finish(state.map(|state| state.encode(self.plan.table.id)).as_deref());
    }
}

#[cold]
fn too_large(limit: usize) -> Error {
    invalid!(
        "The result is larger than the limit of {limit} bytes (memory_limit / {RESULT_MEMORY_DIVISOR}); \
         use paging, a smaller page or a LIMIT"
    )
}
