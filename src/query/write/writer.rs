//! Gathers the statements of one request into one mutation, and applies it.

use bumpalo::Bump;

use super::current::Current;
use super::limits::{self, Pace};
use super::plan::{Verb, WritePlan};
use super::row::{Arrival, RowBuilder, just_before};
use super::statement::{Rows, Statement};
use super::stored::Stored;
use super::thresholds;
use crate::base::Result;
use crate::query::execution::{Execution, Reply};
use crate::query::reading::require_replicas;
use crate::storage::{Deletion, Mutation, Partition, PartitionKey, Row, Stamp};

/// Who chooses the timestamp.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    Client,
    Counter,
    Conditional,
}

pub(super) struct Writer<'a> {
    pub execution: &'a Execution<'a>,
    pub arrival: Arrival,
    pub pace: Pace,
    timing: Timing,
    mutation: Mutation<'a>,
    /// What Cassandra would count against its batch thresholds.
    pub data_bytes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(statements: &[Statement], timing: Timing, execution: &'a Execution<'a>) -> Result<Self> {
        if let Some(Statement { plan, partitions, .. }) = statements.first()
            && let Some(partition) = partitions.first()
        {
            plan.store.expect_write(partition.borrow());
        }
        require_replicas(execution)?;
        limits::check_keys(statements.iter().map(Statement::keys).sum(), execution)?;
        Ok(Self {
            execution,
            arrival: Arrival::default(),
            timing,
            pace: Pace::default(),
            mutation: Mutation::default(),
            data_bytes: 0,
        })
    }

    pub fn write(&mut self, statement: &'a Statement, reply: &mut Reply) -> Result<()> {
        let plan = statement.plan;
        let chosen = statement.timestamp.filter(|_| self.timing == Timing::Client);
        let timestamp = chosen.unwrap_or_else(|| self.arrival.timestamp(self.execution));
        let deletion = Deletion { timestamp, second: self.execution.second };
        limits::check_expiry(&plan.table, statement.ttl, deletion.second)?;
        // A conditional batch can empty a range or a partition and fill it again.
        let wide_deletion = if self.timing == Timing::Conditional { just_before(deletion) } else { deletion };
        let deletes_rows = plan.verb == Verb::Delete && plan.operations.is_empty();

        for partition in statement.partitions.iter().map(PartitionKey::borrow) {
            match &statement.rows {
                Rows::Slices(slices) => {
                    for slice in slices {
                        self.data_bytes += thresholds::slice_bytes(slice);
                        self.charge(partition, thresholds::slice_bytes(slice))?;
                        self.mutation.delete_slice(&plan.store, partition, slice, wide_deletion)?;
                    }
                }
                Rows::Named(rows) if !(deletes_rows && plan.table.clustering().is_empty()) => {
                    for clustering in rows {
                        self.write_row(statement, partition, Some(clustering), deletion, reply)?;
                        self.write_row(statement, partition, None, deletion, reply)?;
                    }
                }
                _ if deletes_rows => self.mutation.delete_partition(&plan.store, partition, wide_deletion)?,
                _ => self.write_row(statement, partition, None, deletion, reply)?,
            }
        }
        Ok(())
    }

    /// With no `clustering`, writes the static row.
    fn write_row(
        &mut self,
        statement: &'a Statement,
        partition: Partition,
        clustering: Option<&[&[u8]]>,
        deletion: Deletion,
        reply: &mut Reply,
    ) -> Result<()> {
        let plan = statement.plan;
        let operations = match clustering {
            Some(_) => &plan.operations.regular,
            None if plan.operations.statics.is_empty() => return Ok(()),
            None => &plan.operations.statics,
        };
        let scratch;
        let (mut execution, mut current) = (statement.execution, Current::default());
        if plan.operations.reads_first && operations.iter().any(|operation| operation.reads_first()) {
            // The rows that a request reads must not add up in its arena.
            scratch = Bump::new();
            execution.arena = &scratch;
            let lists = operations.iter().filter(|operation| operation.reads_first());
            let lists = lists.map(|operation| plan.table.columns[operation.position].id);
            let lists = Some(bumpalo::collections::Vec::from_iter_in(lists, &scratch).into_bump_slice());
            current = Current::new(Stored::read_row(plan, partition, clustering, lists, &execution, reply)?);
        }

        let live = Stamp::live(deletion.timestamp, statement.ttl, deletion.second);
        let mut row = Row::default();
        row.cells.reserve(operations.len());
        match plan.verb {
            Verb::Insert if clustering.is_some() => row.marker = Some(live),
            Verb::Delete if plan.operations.is_empty() => row.deletion = Some(deletion),
            _ => {}
        }
        let (execution, arrival, json) = (&execution, &mut self.arrival, statement.json);
        let mut builder = RowBuilder { execution, arrival, json, live, deletion, current, row: &mut row };
        for operation in operations {
            self.pace.step(execution)?;
            builder.apply(&plan.table, operation)?;
        }
        self.put(plan, partition, clustering, &mut row)
    }

    pub fn put(
        &mut self,
        plan: &'a WritePlan,
        partition: Partition,
        clustering: Option<&[&[u8]]>,
        row: &mut Row,
    ) -> Result<()> {
        self.pace.step(self.execution)?;
        if row.marker.is_none() && row.deletion.is_none() && row.cells.is_empty() {
            return Ok(());
        }
        limits::check_indexed(&plan.table, partition, clustering, row, self.execution.arena)?;
        let bytes = thresholds::row_bytes(clustering, row);
        self.data_bytes += bytes;
        self.charge(partition, bytes)?;
        match clustering {
            Some(clustering) => self.mutation.put_row(&plan.store, &plan.table, partition, clustering, row),
            None => self.mutation.put_statics(&plan.store, partition, row),
        }
    }

    /// For an entry of the mutation, and its copy in the log's buffer.
    fn charge(&self, partition: Partition, bytes: usize) -> Result<()> {
        self.execution.memory.take(2 * (partition.encoded().len() + bytes))
    }

    pub fn apply(&self, reply: &mut Reply) -> Result<()> {
        self.execution.check_wanted()?;
        if !self.mutation.is_empty() {
            reply.ticket = Some(self.execution.context.engine.apply(&self.mutation, self.execution.io)?);
            self.execution.trace.note(|| "Appended to the commit log, and added to the memtables".into());
        }
        Ok(())
    }
}
