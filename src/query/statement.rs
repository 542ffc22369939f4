//! One statement of any kind: its plan, its bind markers, and the values that a client binds to them.

use std::collections::HashMap;
use std::num::NonZeroU64;

use bumpalo::Bump;
use cql_grammar::{AccessStatement, BatchKind, Parsed, Password, SchemaStatement, Statement};

use super::Context;
use super::planner::{BindMarker, Planner};
use super::select::SelectPlan;
use super::write::{BatchPlan, WritePlan};
use crate::base::{Error, Result};
use crate::protocol::{ColumnSpec, MarkerMetadata, Operation, Parameters, ResultMetadata, WriteType};
use crate::types::Value;
use crate::{invalid, require};

const MARKERS_MAX: usize = u16::MAX as usize;

/// What a token of text takes in the syntax tree and the plan together, in the densest statements.
const TOKEN_BYTES: usize = 128;
/// What any plan takes, and what it takes for each byte of its text and metadata.
const PLAN_BYTES_MIN: usize = 1024;
const PLAN_BYTES_PER_BYTE: usize = 16;

#[allow(clippy::large_enum_variant, reason = "a box would add a pointer to follow to every SELECT")]
pub enum Plan {
    Select(SelectPlan),
    Write(WritePlan),
    Batch(BatchPlan),
    /// USE, DESCRIBE, and statements about the schema or roles, which run straight from their syntax tree.
    Direct,
}

pub struct Planned {
    pub plan: Plan,
    pub operation: Operation,
    pub markers: Vec<BindMarker>,
    pub warnings: Vec<String>,
    /// The generation of the schema that the plan is for.
    pub generation: u64,
    /// Tells a prepared plan from every other, so that a role's right to run it is worked out only once.
    pub serial: Option<NonZeroU64>,
}

/// An estimate of the memory that parsing and planning `text` takes.
pub fn planning_bytes(text: &str) -> usize {
    TOKEN_BYTES * cql_grammar::count_tokens(text)
}

/// An estimate of the size of a plan that is kept. That of a dense text is half of what planning it takes.
pub fn kept_bytes(text_and_metadata_bytes: usize, planning_bytes: usize) -> usize {
    PLAN_BYTES_MIN + (PLAN_BYTES_PER_BYTE * text_and_metadata_bytes).max(planning_bytes / 2)
}

pub fn parse(text: &str) -> Result<Parsed<'_>> {
    cql_grammar::parse(text).map_err(|error| Error::Syntax(error.to_string()))
}

impl Planned {
    pub fn new(context: &Context, parsed: &Parsed, keyspace: Option<&str>) -> Result<Self> {
        Self::of_text(context, parsed, keyspace, false)
    }

    /// For a text whose markers the node has put in the places of literals.
    pub fn template(context: &Context, parsed: &Parsed, keyspace: Option<&str>) -> Result<Self> {
        Self::of_text(context, parsed, keyspace, true)
    }

    fn of_text(
        context: &Context,
        parsed: &Parsed,
        keyspace: Option<&str>,
        is_template: bool,
    ) -> Result<Self> {
        require!(
            parsed.markers <= MARKERS_MAX,
            "Too many markers(?). {} markers exceed the allowed maximum of {MARKERS_MAX}",
            parsed.markers
        );
        loop {
            // Read before the schema, so that a plan is never older than its generation.
            let generation = context.engine.schema_generation();
            let schema = context.engine.schema();
            let mut planner =
                Planner { is_template, ..Planner::new(context, &schema, keyspace, parsed.markers) };
            if parsed.has_byte_order_mark {
                planner.extension(Error::Syntax("line 1:0 the text starts with a byte order mark".into()))?;
            }
            match Self::plan(planner, &parsed.statement, generation) {
                // A TRUNCATE may have retired the table's store in the meantime.
                Err(_) if context.engine.schema_generation() != generation => {}
                outcome => return outcome,
            }
        }
    }

    fn plan(mut planner: Planner, statement: &Statement, generation: u64) -> Result<Self> {
        let (plan, operation) = match statement {
            Statement::Select(select) => {
                let plan = SelectPlan::new(&mut planner, select)?;
                let operation = if plan.aggregates() {
                    Operation::Aggregate
                } else if plan.scans_stored_data() {
                    Operation::Scan
                } else {
                    Operation::Read
                };
                (Plan::Select(plan), operation)
            }
            Statement::Write(write) => {
                let plan = WritePlan::new(&mut planner, write)?;
                let write_type = match write.condition {
                    Some(_) => WriteType::Conditional,
                    None if planner.table(&write.table)?.is_counter() => WriteType::Counter,
                    None => WriteType::Simple,
                };
                (Plan::Write(plan), Operation::Write(write_type))
            }
            Statement::Batch(batch) => {
                let conditional = batch.writes.iter().any(|write| write.condition.is_some());
                (Plan::Batch(BatchPlan::new(&mut planner, batch)?), batch_operation(batch.kind, conditional))
            }
            Statement::Schema(SchemaStatement::CreateView(_)) if !planner.markers.is_empty() => {
                return Err(invalid!(
                    "Bind variables are not allowed in CREATE MATERIALIZED VIEW statements"
                ));
            }
            Statement::Schema(_) => (Plan::Direct, Operation::Schema),
            Statement::Access(statement) => (Plan::Direct, access_operation(statement)),
            Statement::Use(_) | Statement::Describe(_) => (Plan::Direct, Operation::Other),
            Statement::Unsupported(feature) => return Err(invalid!("Ilion does not support {feature}")),
        };
        let markers = (planner.markers.into_iter().zip(1..))
            .map(|(marker, place)| {
                marker.ok_or_else(|| invalid!("Bind marker {place} is not allowed where it stands"))
            })
            .collect::<Result<_>>()?;
        Ok(Self { plan, operation, markers, warnings: planner.warnings, generation, serial: None })
    }

    pub fn marker_metadata(&self) -> MarkerMetadata {
        let routing = match &self.plan {
            Plan::Select(plan) => plan.routing_markers(),
            Plan::Write(plan) => plan.routing_markers(),
            Plan::Batch(plan) => plan.routing_markers(),
            Plan::Direct => Vec::new(),
        };
        let specs: Vec<_> = (self.markers.iter())
            .map(|BindMarker { table, name, ty, .. }| ColumnSpec {
                keyspace: &table.keyspace,
                table: &table.name,
                name,
                ty,
            })
            .collect();
        MarkerMetadata::new(&specs, &routing)
    }

    /// Only a SELECT promises its columns: those of a conditional write depend on whether it is applied.
    pub fn result_metadata(&self) -> Option<&ResultMetadata> {
        match &self.plan {
            Plan::Select(plan) => Some(plan.metadata()),
            _ => None,
        }
    }

    /// The request's values, validated and in the order of the markers.
    pub fn bind<'a>(&self, parameters: &Parameters<'a>, arena: &'a Bump) -> Result<&'a [Value<'a>]> {
        let values =
            if parameters.names.is_empty() { parameters.values } else { self.by_name(parameters, arena)? };
        self.validate(values)?;
        Ok(values)
    }

    fn by_name<'a>(&self, parameters: &Parameters<'a>, arena: &'a Bump) -> Result<&'a [Value<'a>]> {
        // Reversed, so that the first value of a name wins.
        let named: HashMap<_, _> = parameters.names.iter().copied().zip(parameters.values).rev().collect();
        let values = self.markers.iter().map(|BindMarker { name, .. }| match named.get(name.as_str()) {
            Some(&&value) => Ok(value),
            None => Err(invalid!("Invalid amount of bind variables: no value is named {name}")),
        });
        Ok(arena.alloc_slice_try_fill_iter(values)?)
    }

    pub fn validate(&self, values: &[Value]) -> Result<()> {
        require!(
            values.len() == self.markers.len(),
            "Invalid amount of bind variables: there were {} markers(?) in CQL but {} bound variables",
            self.markers.len(),
            values.len()
        );
        for (marker, value) in self.markers.iter().zip(values) {
            if let Value::Bytes(bytes) = value {
                let ty = &marker.ty;
                let checked =
                    if marker.nullable_items { ty.validate_nullable_list(bytes) } else { ty.validate(bytes) };
                if let Err(error) = checked {
                    return Err(match error {
                        Error::Invalid(cause) => invalid!("{cause} (in the value bound to {})", marker.name),
                        other => other,
                    });
                }
            }
        }
        Ok(())
    }
}

pub fn batch_operation(kind: BatchKind, conditional: bool) -> Operation {
    Operation::Batch(match kind {
        _ if conditional => WriteType::Conditional,
        BatchKind::Logged => WriteType::Batch,
        BatchKind::Unlogged => WriteType::UnloggedBatch,
        BatchKind::Counter => WriteType::Counter,
    })
}

fn access_operation(statement: &AccessStatement) -> Operation {
    match statement {
        AccessStatement::ListUsers
        | AccessStatement::ListRoles { .. }
        | AccessStatement::ListPermissions { .. } => Operation::Other,
        _ if matches!(statement.password(), Some(Password::Clear(_))) => Operation::Password,
        _ => Operation::Schema,
    }
}
