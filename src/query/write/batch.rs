//! Batches, as one CQL statement or as a BATCH message. Every kind is one mutation, and so atomic.

use cql_grammar::{Batch, BatchKind};

use super::conditional;
use super::limits::{self, STATEMENTS_MAX};
use super::plan::WritePlan;
use super::run::run_unconditional;
use super::statement::Statement;
use super::using::Using;
use crate::base::Result;
use crate::query::execution::{Execution, Outcome, Reply};
use crate::query::expr::Expr;
use crate::query::planner::Planner;
use crate::require;
use crate::types::Value;

/// A batch written as one CQL statement.
pub struct BatchPlan {
    kind: BatchKind,
    using: Using,
    writes: Vec<WritePlan>,
}

impl BatchPlan {
    pub fn new(planner: &mut Planner, batch: &Batch) -> Result<Self> {
        require!(
            batch.writes.len() <= STATEMENTS_MAX,
            "A batch may hold at most {STATEMENTS_MAX} statements"
        );
        let writes =
            batch.writes.iter().map(|write| WritePlan::new(planner, write)).collect::<Result<Vec<_>>>()?;
        require!(batch.using.ttl.is_none(), "Global TTL on the BATCH statement is not supported.");
        if batch.using.timestamp.is_some() {
            let refusal = "Cannot provide custom timestamp for";
            require!(writes.iter().all(|write| write.conditions.is_none()), "{refusal} conditional BATCH");
            require!(batch.kind != BatchKind::Counter, "{refusal} counter BATCH");
            require!(
                writes.iter().all(|write| write.using.timestamp.is_none()),
                "Timestamp must be set either on BATCH or individual statements"
            );
            require!(
                !writes.iter().any(|write| write.table.is_counter()),
                "{refusal} a BATCH containing counters"
            );
        }
        check_mix(batch.kind, writes.iter())?;
        // A marker belongs to a table, so an empty batch borrows one.
        let any_table = || planner.find_keyspace("system")?.tables.values().next();
        let using = match writes.first().map(|write| &write.table).or_else(any_table) {
            Some(table) => Using::plan(planner, table, &batch.using)?,
            None => Using::default(),
        };
        Ok(Self { kind: batch.kind, using, writes })
    }

    pub fn writes(&self) -> &[WritePlan] {
        &self.writes
    }

    /// The routing of the last statement that has one, if all are on one table.
    pub fn routing_markers(&self) -> Vec<usize> {
        let one_table = self.writes.array_windows().all(|[left, right]| left.table.id == right.table.id);
        // Cassandra gives the batch's own timestamp marker no table, and then routes nothing.
        let routed = one_table && self.using.timestamp.as_ref().and_then(Expr::as_marker).is_none();
        let mut routings = self.writes.iter().rev().map(WritePlan::routing_markers);
        routings.find(|markers| routed && !markers.is_empty()).unwrap_or_default()
    }

    pub fn run(&self, execution: &Execution, reply: &mut Reply) -> Result<Outcome> {
        let execution = Execution { client_timestamp: self.using.timestamp(execution)?, ..*execution };
        run(self.kind, self.writes.iter().map(|write| (write, execution.values)), &execution, reply)
    }
}

/// Runs the statements of a BATCH message, each with its own values.
pub fn run_batch(
    kind: BatchKind,
    statements: &[(&WritePlan, &[Value])],
    execution: &Execution,
    reply: &mut Reply,
) -> Result<Outcome> {
    check_mix(kind, statements.iter().map(|&(plan, _)| plan))?;
    run(kind, statements.iter().copied(), execution, reply)
}

fn check_mix<'a>(kind: BatchKind, plans: impl Iterator<Item = &'a WritePlan> + Clone) -> Result<()> {
    let counters = plans.clone().any(|plan| plan.table.is_counter());
    let others = plans.clone().any(|plan| !plan.table.is_counter());
    require!(
        !(others && kind == BatchKind::Counter),
        "Cannot include non-counter statement in a counter batch"
    );
    require!(!(others && counters), "Counter and non-counter mutations cannot exist in the same batch");
    require!(
        !(counters && kind == BatchKind::Logged),
        "Cannot include a counter statement in a logged batch"
    );
    if let Some(conditional) = plans.clone().find(|plan| plan.conditions.is_some()) {
        require!(
            plans.into_iter().all(|plan| plan.table.id == conditional.table.id),
            "Batch with conditions cannot span multiple tables"
        );
    }
    Ok(())
}

fn run<'a>(
    kind: BatchKind,
    writes: impl ExactSizeIterator<Item = (&'a WritePlan, &'a [Value<'a>])>,
    execution: &Execution<'a>,
    reply: &mut Reply,
) -> Result<Outcome> {
    let mut statements = Vec::with_capacity(writes.len());
    let mut keys = 0;
    for (plan, values) in writes {
        let statement = Statement::bind(plan, Execution { values, ..*execution })?;
        // Counted as they are bound, since one prepared IN list can be repeated for a few bytes each.
        keys += statement.keys().max(statement.partitions.len());
        limits::check_keys(keys, execution)?;
        statements.push(statement);
    }
    if statements.iter().all(|statement| statement.plan.conditions.is_none()) {
        return run_unconditional(&statements, Some(kind), execution, reply);
    }
    if statements.iter().any(|statement| statement.plan.using.timestamp.is_some()) {
        reply.warnings.push("USING TIMESTAMP has no effect in a batch with conditions".into());
    }
    conditional::run(&statements, true, execution, reply)
}
