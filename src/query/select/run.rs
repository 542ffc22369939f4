//! Runs a plan for one page: binds its values, and reads its partitions or its span until the page is full.

use cql_grammar::quote_name;

use super::grouping::Grouping;
use super::page::Page;
use super::paging::{Cursor, PagingState, bad_state};
use super::resume::Remainder;
use super::scan::{Scan, StaticRow};
use super::{NO_LIMIT, SelectPlan};
use crate::base::Result;
use crate::protocol::Consistency;
use crate::query::execution::{Execution, Outcome, Reply};
use crate::query::expr::Expr;
use crate::query::reading::{Reader, query_text, require_replicas};
use crate::storage::{Lookup, PartitionKey, Read, Scope, Slice, Span, Statics};
use crate::system::Wanted;
use crate::types::Value;
use crate::{invalid, require};

/// A query with more selectors than this is not run on a network thread.
const SELECTORS_INLINE_MAX: usize = 512;

/// One execution of a plan, between its reads.
struct Run<'a> {
    plan: &'a SelectPlan,
    execution: &'a Execution<'a>,
    reader: Reader<'a>,
    slices: &'a [Slice],
    remainder: Option<&'a Remainder>,
    lookup: Option<Lookup<'a>>,
    scan: Scan<'a>,
    warnings: &'a mut Vec<String>,
}

impl SelectPlan {
    pub fn run(&self, execution: &Execution, reply: &mut Reply) -> Result<Outcome> {
        require!(
            execution.consistency != Consistency::Any,
            "ANY ConsistencyLevel is only supported for writes"
        );
        let limit = bind_limit(self.limit.as_ref(), execution)?;
        let per_partition_limit = bind_limit(self.per_partition_limit.as_ref(), execution)?;
        let in_one_page;
        let (execution, nearest) = match &self.ordering.nearest {
            Some(order) => {
                in_one_page =
                    self.in_one_page(execution, (limit, per_partition_limit), &mut reply.warnings)?;
                (&in_one_page, Some(order.bind(&self.table, execution)?))
            }
            None => (execution, None),
        };
        let restrictions = &self.restrictions;
        let filter = restrictions.filter(execution)?;
        let (span, partitions) = if restrictions.scans() {
            (restrictions.span(execution)?, Default::default())
        } else {
            (None, restrictions.partitions(execution)?)
        };
        let reads = restrictions.scans() || !partitions.is_empty();
        let slices = if reads { restrictions.slices(execution)? } else { Default::default() };
        self.check_request(execution, partitions.len(), limit, &mut reply.warnings)?;
        let state = self.paging_state(execution)?;

        let context = execution.context;
        let computed;
        let store = match &self.store {
            Some(store) => store,
            None => {
                let wanted = Wanted { partitions: &partitions, slices: &slices };
                let limited_to = execution.user.filter(|_| execution.masked).map(|user| user.id());
                computed =
                    context.system.rows(&context.engine, &self.table, wanted, limited_to, execution.io)?;
                &computed
            }
        };
        let settings = &context.settings;
        let timeout =
            if span.is_some() { settings.range_request_timeout } else { settings.read_request_timeout };
        let (remaining, after) =
            state.as_ref().map_or((limit, &[][..]), |state| (state.remaining.min(limit), &state.cursor.key));
        let mut page = Page::new(self, execution, reply.body, remaining, after);
        if let Some(sorter) = &mut page.sorter {
            sorter.nearest = nearest;
        }
        let lookup = Lookup { predicates: &filter.predicates, nearest, rows: page.rows_max() };
        let looks_up = restrictions.uses_index() && (restrictions.scans() || !restrictions.names_rows());
        let start = state.as_ref().filter(|_| page.sorter.is_none()).map(|state| state.cursor.clone());
        let remainder = state.as_ref().and_then(|_| Remainder::new(self, &slices, after));
        let mut run = Run {
            plan: self,
            execution,
            reader: Reader::new(execution, &self.table, store, timeout),
            slices: &slices,
            remainder: remainder.as_ref(),
            lookup: looks_up.then_some(lookup),
            scan: Scan::new(self, execution, &filter, page, per_partition_limit),
            warnings: &mut reply.warnings,
        };
        let next = match span {
            _ if slices.is_empty() => None,
            Some(span) => run.read_span(span, start)?,
            None => run.read_partitions(&partitions, start)?,
        };
        run.scan.finish(next)?;
        if execution.consistency.is_serial() {
            reply.ticket = Some(context.engine.latest_ticket());
        }
        Ok(Outcome::Rows)
    }

    /// The warnings and refusals that depend on the request's page size, consistency and thread.
    fn check_request(
        &self,
        execution: &Execution,
        partitions: usize,
        limit: u64,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        if self.grouping.is_some() {
            if !self.restrictions.restricts_partition() {
                warnings.push("Aggregation query used without partition key".into());
            } else if self.restrictions.partition_has_in() {
                warnings.push("Aggregation query used on multiple partition keys (IN restriction)".into());
            }
        }
        if self.ordering.merges && execution.page_size.is_some() {
            warnings.push(execution.context.extension(invalid!(
                "Cannot page queries with both ORDER BY and a IN restriction on the partition key; you must either \
                 remove the ORDER BY or the IN and sort client side, or disable paging for this query"
            ))?);
        }
        if self.selection.selectors.len() > SELECTORS_INLINE_MAX {
            execution.io.must_wait()?;
        }
        // Cassandra's pager reads one partition at a time, so only a query that needs no pager is refused.
        let pages = || self.grouping.is_some() || execution.page_size.is_some_and(|size| limit > size as u64);
        require!(
            !execution.consistency.is_serial() || partitions <= 1 || pages(),
            "SERIAL/LOCAL_SERIAL consistency may only be requested for one partition at a time"
        );
        require_replicas(execution)
    }

    fn paging_state(&self, execution: &Execution) -> Result<Option<PagingState>> {
        let pages = execution.page_size.is_some() && !matches!(self.grouping, Some(Grouping::Everything));
        let state = execution.paging_state.filter(|state| pages && !state.is_empty());
        state.map(|state| PagingState::decode(state, self.table.id)).transpose()
    }
}

fn bind_limit(limit: Option<&Expr>, execution: &Execution) -> Result<u64> {
    match limit.map_or(Ok(Value::Unset), |limit| limit.evaluate(execution))? {
        Value::Unset => Ok(NO_LIMIT),
        Value::Null => Err(invalid!("Invalid null value of limit")),
        Value::Bytes(bytes) => {
            let limit = i32::from_be_bytes(bytes.try_into().map_err(|_| invalid!("Invalid limit value"))?);
            require!(limit > 0, "LIMIT must be strictly positive");
            Ok(limit.unsigned_abs().into())
        }
    }
}

impl<'a> Run<'a> {
    /// Reads from `cursor` on, and returns where the next page starts.
    fn read_span(&mut self, mut span: Span, mut cursor: Option<Cursor>) -> Result<Option<Cursor>> {
        loop {
            if let Some(found) = &cursor {
                let (partition, has_more) = found.partition()?;
                let start = if has_more { partition.encoded().into() } else { partition.end() };
                let resumes = has_more && start >= span.start;
                span.start = span.start.max(start);
                cursor = cursor.filter(|_| resumes);
            }
            if span.start >= span.end {
                return Ok(None);
            }
            cursor = self.read(Scope::Span(&span), cursor)?;
            if cursor.is_none() || self.scan.output.page.is_full() {
                return Ok(cursor);
            }
        }
    }

    /// Reads from `cursor` on, and returns where the next page starts.
    fn read_partitions(
        &mut self,
        partitions: &[PartitionKey],
        mut cursor: Option<Cursor>,
    ) -> Result<Option<Cursor>> {
        let mut at = 0;
        if let Some(cursor) = &cursor {
            let (partition, _) = cursor.partition()?;
            at = partitions.iter().position(|key| key.borrow() == partition).ok_or_else(bad_state)?;
        }
        while let Some(partition) = partitions.get(at) {
            if let Some(found) = &cursor {
                let (last, has_more) = found.partition()?;
                if self.scan.output.page.is_full() {
                    let is_last = !has_more && partitions.last().is_some_and(|key| key.borrow() == last);
                    return Ok(cursor.filter(|_| !is_last));
                }
                if !has_more {
                    (at, cursor) = (at + 1, None);
                    continue;
                }
            }
            if let Some(sorter) = &mut self.scan.output.page.sorter {
                sorter.partition = at;
            }
            let scope = Scope::Partition(partition.borrow());
            cursor = match self.remainder {
                Some(remainder) => self.read_rest(scope, remainder.slices(at)).map(|()| None),
                None => self.read(scope, cursor),
            }?;
            at += usize::from(cursor.is_none());
        }
        Ok(None)
    }

    /// Reads only some slices of a partition. Their being empty does not tell that the partition has no rows.
    fn read_rest(&mut self, scope: Scope, rest: &'a [Slice]) -> Result<()> {
        let whole = std::mem::replace(&mut self.slices, rest);
        self.scan.static_row = StaticRow::Never;
        self.read(scope, None)?;
        self.slices = whole;
        // A static row comes last in a reversed order, and in any other it has been given.
        if self.plan.ordering.reversed && self.plan.needs.static_rows && self.plan.table.has_statics() {
            self.scan.static_row = StaticRow::Only;
            self.read(scope, None)?;
        }
        Ok(())
    }

    /// Reads the scope, within its first partition from `resumed` on, and returns where it was stopped.
    fn read(&mut self, scope: Scope, resumed: Option<Cursor>) -> Result<Option<Cursor>> {
        let (plan, execution) = (self.plan, self.execution);
        let read = Read {
            scope,
            slices: self.slices,
            reversed: plan.ordering.reversed,
            resume_after: resumed.as_ref().map(|cursor| &cursor.key[..]),
            statics: plan.needs.statics.as_deref().map_or(Statics::All, Statics::Only),
            regulars: None,
            lookup: self.lookup,
        };
        self.scan.resumed.clone_from(&resumed);
        let limits = (self.scan.output.rows_per_read(), self.scan.output.per_partition_limit);
        self.reader
            .read(&read, &mut self.scan, self.warnings, || plan.read_text(execution, scope, limits))?;
        let stop = self.scan.take_stop();
        if stop.is_some() && plan.grouping.is_some() {
            self.reader.restart_deadline();
        }
        Ok(stop)
    }
}

impl SelectPlan {
    /// One read of this plan, as the tombstone warning words it.
    fn read_text(
        &self,
        execution: &Execution,
        scope: Scope,
        (rows, per_partition): (usize, u64),
    ) -> Result<String> {
        let table = &self.table;
        let name = |position: usize| quote_name(&table.columns[position].name);
        let mut cells: Vec<_> =
            self.read_columns().filter(|&at| !table.columns[at].is_primary_key()).collect();
        cells.sort_unstable();
        cells.dedup();
        let columns = if self.selection.is_wildcard || cells.is_empty() {
            "*".into()
        } else {
            cells.into_iter().map(name).collect::<Vec<_>>().join(", ")
        };
        let mut rest = String::new();
        if self.ordering.reversed {
            let order = (table.clustering().iter()).map(|column| {
                format!(
                    "{} {}",
                    quote_name(&column.name),
                    if column.is_descending() { "ASC" } else { "DESC" }
                )
            });
            rest += &format!(" ORDER BY {}", order.collect::<Vec<_>>().join(", "));
        }
        if rows <= i32::MAX as usize {
            rest += &format!(" LIMIT {rows}");
        }
        if self.distinct || per_partition != NO_LIMIT {
            rest += &format!(" PER PARTITION LIMIT {}", if self.distinct { 1 } else { per_partition });
        }
        Ok(query_text(table, &columns, scope, self.restrictions.relations(execution)?, &rest))
    }
}
