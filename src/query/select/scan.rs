//! Receives a read's rows: filters them, applies the limits of a partition, groups them and fills the page.

use bumpalo::Bump;

use super::SelectPlan;
use super::grouping::{Group, Grouping};
use super::page::Page;
use super::paging::Cursor;
use super::sorter::Place;
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::RowView;
use crate::query::restrictions::Filter;
use crate::storage::{Flow, KeyValues, LiveRow, Partition, RowSink};

/// The rows in each internal page of an unpaged query that aggregates.
const INTERNAL_PAGE_ROWS: usize = 10_000;

pub struct Scan<'a> {
    execution: &'a Execution<'a>,
    filter: &'a Filter<'a>,
    /// Holds what is computed for one row.
    scratch: Bump,
    /// Whether the present partition gives its static row, should no row of it come.
    static_row_due: bool,
    pub static_row: StaticRow,
    /// Where the present read starts, if within a partition.
    pub resumed: Option<Cursor>,
    pub output: Output<'a>,
}

/// Whether a read gives the static row of a partition in which it finds no other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StaticRow {
    Too,
    Never,
    /// And no other rows.
    Only,
}

/// What becomes of the rows that pass the filter.
pub struct Output<'a> {
    plan: &'a SelectPlan,
    pub page: Page<'a>,
    group: Option<Group<'a>>,
    pub per_partition_limit: u64,
    /// The rows or groups that the present partition has given.
    taken: u64,
    /// Whether a sort may leave a partition once its rows fall beyond the page.
    leaves_early: bool,
    /// The rows in each internal page of a query that aggregates, and those left of the present one.
    internal_page: usize,
    internal_rows_left: usize,
    /// After the last row used. It is kept up only where a stop may need it.
    cursor: Cursor,
    stopped: bool,
}

impl<'a> Scan<'a> {
    pub fn new(
        plan: &'a SelectPlan,
        execution: &'a Execution<'a>,
        filter: &'a Filter<'a>,
        page: Page<'a>,
        per_partition_limit: u64,
    ) -> Self {
        let internal_page = execution.page_size.unwrap_or(INTERNAL_PAGE_ROWS);
        let output = Output {
            plan,
            page,
            group: plan.grouping.as_ref().map(|grouping| Group::new(grouping, &plan.selection)),
            per_partition_limit,
            taken: 0,
            // Cassandra reads on, and so counts the tombstones further on.
            leaves_early: plan.ordering.merges && execution.context.settings.tombstone_skipping,
            internal_page,
            internal_rows_left: internal_page,
            cursor: Cursor::default(),
            stopped: false,
        };
        Self {
            execution,
            filter,
            scratch: Bump::new(),
            static_row_due: false,
            static_row: StaticRow::Too,
            resumed: None,
            output,
        }
    }

    /// Where the last read was stopped, by a full page or an internal page. `None` if it ran to its end.
    pub fn take_stop(&mut self) -> Option<Cursor> {
        std::mem::take(&mut self.output.stopped).then(|| self.output.cursor.clone())
    }

    /// Ends the reply. `next` is where the read stopped, if rows may follow.
    pub fn finish(self, mut next: Option<Cursor>) -> Result<()> {
        let Output { mut page, group, cursor, .. } = self.output;
        if let Some(mut group) = group
            && (group.is_open() || matches!(group.grouping, Grouping::Everything))
        {
            page.push_values(group.close(self.execution))?;
            // Clients rely on a full page having a paging state, even if the next page is empty.
            if page.is_full() && matches!(group.grouping, Grouping::By { .. }) {
                next = Some(cursor);
            }
        }
        page.finish(next);
        Ok(())
    }

    #[inline]
    fn offer(&mut self, statics: &LiveRow, row: Option<&LiveRow>) -> Result<Flow> {
        self.scratch.reset();
        let (plan, arena) = (self.output.plan, &self.scratch);
        let partition_key = plan.partition_values(statics.partition);
        let mut clustering = KeyValues::new();
        if let Some(row) = row.filter(|_| plan.needs.clustering) {
            row.put_clustering_values(&plan.table, arena, &mut clustering);
        }
        let view = RowView {
            table: &plan.table,
            partition_key: &partition_key,
            clustering: &clustering,
            statics,
            row,
        };
        if !self.filter.keeps_row(&view, arena) {
            return Ok(Flow::Continue);
        }
        self.output.page.check_copies(&view, arena)?;
        let execution = Execution { arena, ..*self.execution };
        if self.output.group.is_some() {
            self.output.add_to_group(&view, &execution)
        } else {
            self.output.add_row(&view, &execution)
        }
    }
}

impl SelectPlan {
    #[inline]
    fn partition_values<'p>(&self, partition: Partition<'p>) -> KeyValues<'p> {
        match self.needs.partition_key {
            0 => KeyValues::new(),
            columns => partition.values(columns),
        }
    }
}

impl RowSink for Scan<'_> {
    fn begin_partition(&mut self, partition: Partition, statics: &LiveRow) -> Result<Flow> {
        let plan = self.output.plan;
        let resumed = self.resumed.take().filter(|cursor| cursor.key.starts_with(partition.encoded()));
        self.output.taken = resumed.as_ref().map_or(0, |cursor| cursor.taken);
        self.static_row_due = false;
        if self.filter.checks_partitions() {
            self.scratch.reset();
            let partition_key = &plan.partition_values(partition);
            let view = RowView { table: &plan.table, partition_key, clustering: &[], statics, row: None };
            if !self.filter.keeps_partition(&view, &self.scratch) {
                return Ok(Flow::SkipPartition);
            }
        }
        self.static_row_due = plan.needs.static_rows
            && !statics.cells.is_empty()
            && resumed.is_none()
            && self.static_row != StaticRow::Never;
        Ok(Flow::Continue)
    }

    fn row(&mut self, statics: &LiveRow, row: &LiveRow) -> Result<Flow> {
        self.static_row_due = false;
        if self.static_row == StaticRow::Only {
            return Ok(Flow::SkipPartition);
        }
        self.offer(statics, Some(row))
    }

    fn end_partition(&mut self, statics: &LiveRow) -> Result<Flow> {
        let stops = self.static_row_due && self.offer(statics, None)? == Flow::Stop;
        Ok(if stops { Flow::Stop } else { Flow::Continue })
    }

    fn worst_score(&self) -> Option<f32> {
        self.output.page.sorter.as_ref()?.worst_score()
    }
}

impl<'a> Output<'a> {
    /// The rows that one read may give, as a warning reports them.
    pub fn rows_per_read(&self) -> usize {
        if self.group.is_some() {
            self.internal_page
        } else if self.page.sorter.is_some() {
            usize::MAX
        } else {
            self.page.rows_max()
        }
    }

    #[inline]
    fn add_row<'r>(&mut self, view: &RowView<'r>, execution: &Execution<'r>) -> Result<Flow>
    where
        'a: 'r,
    {
        self.taken = self.taken.saturating_add(1);
        let ends_partition = self.plan.distinct || self.taken >= self.per_partition_limit;
        match self.page.sorter.as_mut().map_or(Place::Within, |sorter| sorter.rank(view, execution.arena)) {
            Place::Within => {
                self.page.push(
                    #[inline(always)]
                    |selector| selector.evaluate(view, execution),
                )?;
            }
            Place::Beyond if self.leaves_early => return Ok(Flow::SkipPartition),
            Place::Before | Place::Beyond => {}
        }
        if self.page.is_full() {
            self.mark(view, ends_partition);
            return Ok(self.stop());
        }
        Ok(if ends_partition { Flow::SkipPartition } else { Flow::Continue })
    }

    /// A group is known to be whole only at the first row after it, and that row is left to the next page.
    #[inline]
    fn add_to_group<'r>(&mut self, view: &RowView<'r>, execution: &Execution<'r>) -> Result<Flow> {
        let Some(group) = &mut self.group else { return Ok(Flow::Continue) };
        if !group.takes(view, self.taken == 0, execution)? {
            if group.is_open() {
                self.page.push_values(group.close(execution))?;
                if self.page.is_full() {
                    return Ok(self.stop());
                }
            }
            if self.taken >= self.per_partition_limit {
                return Ok(Flow::SkipPartition);
            }
            self.taken += 1;
            group.open(view, execution)?;
            if let Some(sorter) = &mut self.page.sorter {
                sorter.rank(view, execution.arena);
            }
        }
        group.add(view, execution)?;
        self.internal_rows_left -= 1;
        if self.internal_rows_left == 0 || matches!(group.grouping, Grouping::By { .. }) {
            self.mark(view, self.plan.distinct);
        }
        if self.internal_rows_left == 0 {
            self.internal_rows_left = self.internal_page;
            return Ok(self.stop());
        }
        Ok(if self.plan.distinct { Flow::SkipPartition } else { Flow::Continue })
    }

    /// Moves the cursor to after this row, or after its whole partition.
    fn mark(&mut self, view: &RowView, ends_partition: bool) {
        self.cursor.taken = self.taken;
        self.cursor.key.clear();
        self.cursor.key.extend_from_slice_copy(view.statics.partition.encoded());
        if let Some(row) = view.row.filter(|_| !ends_partition && !view.table.clustering().is_empty()) {
            self.cursor.key.extend_from_slice_copy(row.clustering);
        }
    }

    fn stop(&mut self) -> Flow {
        self.stopped = true;
        Flow::Stop
    }
}
