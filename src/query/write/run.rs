//! Runs a plan: binds it, and takes the locks and the timing that its kind of write needs.

use cql_grammar::BatchKind;

use super::plan::{Verb, WritePlan};
use super::statement::Statement;
use super::writer::{Timing, Writer};
use super::{conditional, counter, thresholds};
use crate::base::Result;
use crate::protocol::Consistency;
use crate::query::execution::{Execution, Outcome, Reply};
use crate::require;
use crate::storage::PartitionKey;

impl WritePlan {
    pub fn run(&self, execution: &Execution, reply: &mut Reply) -> Result<Outcome> {
        if self.conditions.is_some() {
            return conditional::run(&[Statement::bind(self, *execution)?], false, execution, reply);
        }
        if self.table.is_counter() {
            require!(
                execution.consistency != Consistency::Any,
                "Consistency level ANY is not yet supported for counter table {}",
                self.table.name
            );
            require!(
                !execution.consistency.is_serial(),
                "Counter operations are inherently non-serializable"
            );
        }
        require!(
            !execution.consistency.is_serial(),
            "You must use conditional updates for serializable writes"
        );
        run_unconditional(&[Statement::bind(self, *execution)?], None, execution, reply)
    }
}

/// Runs statements that have no conditions. They are all on counter tables, or none is.
pub(super) fn run_unconditional(
    statements: &[Statement],
    batch: Option<BatchKind>,
    execution: &Execution,
    reply: &mut Reply,
) -> Result<Outcome> {
    let counts = statements.first().is_some_and(|statement| statement.plan.table.is_counter());
    let reads = statements.iter().any(|statement| statement.plan.operations.reads_first);
    require!(
        !(reads && execution.consistency == Consistency::Any),
        "Write operation require a read but consistency ANY is not supported on reads"
    );
    let mut writer =
        Writer::new(statements, if counts { Timing::Counter } else { Timing::Client }, execution)?;
    let _locks = if counts || reads {
        let partitions = statements.iter().flat_map(|statement| &statement.partitions);
        Some(execution.context.engine.lock(partitions.map(PartitionKey::borrow), execution.io)?)
    } else {
        None
    };

    for statement in statements.iter().filter(|statement| !counts || statement.plan.verb == Verb::Delete) {
        writer.write(statement, reply)?;
    }
    if counts {
        counter::increment(statements, &mut writer, reply)?;
    }
    if let Some(kind) = batch {
        thresholds::check_batch(kind, statements, writer.data_bytes, execution.context, reply)?;
    }
    writer.apply(reply)?;
    Ok(Outcome::Void)
}
