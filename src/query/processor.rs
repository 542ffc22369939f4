//! Answers QUERY, PREPARE, EXECUTE and BATCH: finds or makes the plan, binds the values, and runs it.
//!
//! A call that succeeds has appended the body of a RESULT message to the reply. One that ends in
//! `Error::WouldBlock` has changed nothing.

use std::sync::Arc;

use cql_grammar::Statement;
use smallvec::SmallVec;

use super::execution::{Execution, Outcome, Reply};
use super::planner::Planner;
use super::prepared::{Prepared, PreparedCache, PreparedRef};
use super::statement::{Plan, Planned, batch_operation, parse};
use super::summary::shown;
use super::templates::{Plain, Templates};
use super::{Call, Context, access, ddl, describe, write};
use crate::base::Result;
use crate::protocol::{
    Attempt, Batch, BatchStatement, Operation, Parameters, SchemaChange, WriteType, response,
};
use crate::types::Value;
use crate::{invalid, require};

pub struct Processor {
    pub context: Context,
    pub(super) prepared: PreparedCache,
    templates: Templates,
}

/// What a statement changed that connections must hear of.
pub enum Effect {
    Keyspace(Arc<str>),
    SchemaChange(Vec<SchemaChange>),
}

impl Processor {
    pub fn new(context: Context) -> Self {
        Self { context, prepared: PreparedCache::default(), templates: Templates::default() }
    }

    pub fn query(
        &self,
        text: &str,
        parameters: &Parameters,
        mut call: Call,
        reply: &mut Reply,
    ) -> Result<Option<Effect>> {
        call.trace.note(|| format!("Parsing {}", shown(text)));
        let planned = self.templates.plan(&self.context, text, !parameters.values.is_empty(), &call)?;
        call.trace.note(|| "Preparing statement".into());
        call.begin(planned.operation, parameters)?;
        let values = planned.literals.map_or_else(|| planned.bind(parameters, call.arena), Ok)?;
        let execution = self.execution(parameters, values, &call);
        self.run(&planned, text, call.keyspace, &execution, reply)
    }

    pub fn prepare(&self, text: &str, call: Call, reply: &mut Reply) -> Result<Option<Effect>> {
        call.attempt.operation = Operation::Prepare;
        // It takes no permission, but a role that was dropped must learn no more of the schema.
        call.user.map(|user| user.check(&self.context.engine, |_| Ok(()))).transpose()?;
        self.prepared.prepare(&self.context, text, call, reply.body)?;
        Ok(None)
    }

    pub fn execute(
        &self,
        id: &[u8],
        parameters: &Parameters,
        mut call: Call,
        reply: &mut Reply,
    ) -> Result<Option<Effect>> {
        let prepared = self.prepared.get(&self.context, id)?;
        let Prepared { planned, text, keyspace, columns_known, columns_id } = &***prepared;
        call.begin(planned.operation, parameters)?;
        let mut execution = self.execution(parameters, planned.bind(parameters, call.arena)?, &call);
        let is_current =
            columns_id.as_ref().zip(parameters.result_metadata_id).map(|(id, known)| id == known);
        execution.skip_metadata &= is_current.unwrap_or(*columns_known);
        let start = reply.body.len();
        let effect = self.run(planned, text, keyspace.as_deref(), &execution, reply)?;
        if let (Some(false), Some(id)) = (is_current, columns_id) {
            response::metadata_changed(reply.body, start, id)?;
        }
        Ok(effect)
    }

    pub fn require_keyspace(&self, name: &str) -> Result<()> {
        let schema = self.context.engine.schema();
        let planner = Planner::new(&self.context, &schema, None, 0);
        require!(planner.find_keyspace(name).is_some(), "Keyspace '{name}' does not exist");
        Ok(())
    }

    pub fn batch(&self, batch: &Batch, call: Call, reply: &mut Reply) -> Result<Option<Effect>> {
        *call.attempt = Attempt {
            operation: batch_operation(batch.kind, false),
            consistency: batch.parameters.consistency,
        };
        let mut members = SmallVec::<_, 32>::new();
        for item in batch.items {
            members.push(match item.statement {
                BatchStatement::Prepared(id) => Member::Prepared(self.prepared.get(&self.context, id)?),
                BatchStatement::Text(text) => {
                    Member::Text(self.templates.plan(&self.context, text, !item.values.is_empty(), &call)?)
                }
            });
        }
        let (mut statements, mut masked) = (SmallVec::<_, 32>::new(), false);
        for (member, item) in members.iter().zip(batch.items) {
            let (planned, values) = member.bound(item.values)?;
            let Plan::Write(plan) = &planned.plan else {
                return Err(invalid!(
                    "Invalid statement in batch: only UPDATE, INSERT and DELETE statements are allowed."
                ));
            };
            masked |= access::authorize(planned, call.user, &self.context)?;
            if planned.operation == Operation::Write(WriteType::Conditional) {
                call.attempt.operation = batch_operation(batch.kind, true);
            }
            reply.warnings.extend_from_slice(&planned.warnings);
            statements.push((plan, values));
        }
        call.oversight.announce(*call.attempt);
        reply.warnings.sort_unstable();
        reply.warnings.dedup();
        let execution =
            Execution { skip_metadata: false, masked, ..self.execution(&batch.parameters, &[], &call) };
        let outcome = write::run_batch(batch.kind, &statements, &execution, reply)?;
        Ok(conclude(outcome, reply))
    }

    fn execution<'a>(
        &'a self,
        parameters: &Parameters<'a>,
        values: &'a [Value<'a>],
        call: &Call<'a>,
    ) -> Execution<'a> {
        let now = self.context.clock.now();
        Execution {
            context: &self.context,
            user: call.user,
            masked: false,
            values,
            arena: call.arena,
            memory: call.memory,
            oversight: call.oversight,
            trace: call.trace,
            io: call.io,
            now,
            second: parameters.now_in_seconds.unwrap_or(now.second()),
            client_timestamp: parameters.timestamp,
            consistency: parameters.consistency,
            serial_consistency: parameters.serial_consistency,
            page_size: parameters.page_size,
            paging_state: parameters.paging_state,
            skip_metadata: parameters.skip_metadata,
        }
    }

    fn run(
        &self,
        planned: &Planned,
        text: &str,
        keyspace: Option<&str>,
        execution: &Execution,
        reply: &mut Reply,
    ) -> Result<Option<Effect>> {
        let masked;
        let execution = if access::authorize(planned, execution.user, &self.context)? {
            masked = Execution { masked: true, ..*execution };
            &masked
        } else {
            execution
        };
        reply.warnings.extend_from_slice(&planned.warnings);
        let outcome = match &planned.plan {
            Plan::Select(plan) => plan.run(execution, reply),
            Plan::Write(plan) => plan.run(execution, reply),
            Plan::Batch(plan) => plan.run(execution, reply),
            Plan::Direct => return self.run_direct(&parse(text)?.statement, keyspace, execution, reply),
        }?;
        Ok(conclude(outcome, reply))
    }

    fn run_direct(
        &self,
        statement: &Statement,
        keyspace: Option<&str>,
        execution: &Execution,
        reply: &mut Reply,
    ) -> Result<Option<Effect>> {
        let schema = self.context.engine.schema();
        let planner = Planner::new(&self.context, &schema, keyspace, 0);
        let outcome = match statement {
            Statement::Use(name) => {
                self.require_keyspace(name)?;
                response::set_keyspace(reply.body, name);
                return Ok(Some(Effect::Keyspace(name.as_ref().into())));
            }
            Statement::Describe(statement) => {
                execution.io.must_wait()?;
                describe::run(&planner, statement, execution, reply)?
            }
            Statement::Schema(statement) => {
                execution.io.must_wait()?;
                let generation = self.context.engine.schema_generation();
                let outcome = ddl::run(&planner, statement, execution, reply);
                if self.context.engine.schema_generation() != generation {
                    self.prepared.drop_plans();
                    self.templates.forget();
                }
                outcome?
            }
            Statement::Access(statement) => access::run(statement, keyspace, execution, reply)?,
            Statement::Select(_) | Statement::Write(_) | Statement::Batch(_) | Statement::Unsupported(_) => {
                unreachable!("other statements have a plan")
            }
        };
        Ok(conclude(outcome, reply))
    }
}

/// A statement of a BATCH message.
enum Member<'a> {
    Prepared(PreparedRef),
    Text(Plain<'a>),
}

impl<'a> Member<'a> {
    /// The plan, with the values that it runs on.
    fn bound(&self, sent: &'a [Value<'a>]) -> Result<(&Planned, &'a [Value<'a>])> {
        let (planned, literals) = match self {
            Self::Prepared(prepared) => (&prepared.planned, None),
            Self::Text(plain) => (&**plain, plain.literals),
        };
        Ok((planned, literals.map_or_else(|| planned.validate(sent).map(|()| sent), Ok)?))
    }
}

/// Encodes the result, unless the plan has.
fn conclude(outcome: Outcome, reply: &mut Reply) -> Option<Effect> {
    match outcome {
        Outcome::Rows => None,
        Outcome::Void => {
            response::void(reply.body);
            None
        }
        Outcome::SchemaChange(changes) => {
            response::schema_change(reply.body, &changes[0]);
            Some(Effect::SchemaChange(changes))
        }
    }
}
