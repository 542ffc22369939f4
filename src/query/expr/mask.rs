//! Column masks: checks `MASKED WITH`, and hides a column's values from a role that may not see them.

use std::sync::Arc;

use bumpalo::Bump;
use cql_grammar::Term;

use super::bind::Receiver;
use super::descending::descending_mask_refusal;
use super::function::{Function, Generic, KEYSPACE};
use super::infer::Typing;
use super::invocation::Invocation;
use super::scope::Scope;
use super::tree::{Expr, Node, Operation};
use crate::base::Result;
use crate::query::planner::Planner;
use crate::schema::{Column, Constant, Mask, Table};
use crate::{invalid, require};

/// The mask that `written` gives a column of the table.
pub fn plan_mask(
    planner: &mut Planner,
    table: &Arc<Table>,
    column: &Column,
    written: &cql_grammar::Mask,
) -> Result<Mask> {
    let (name, ty) = (&column.name, &column.ty);
    let listed: Vec<_> = written.arguments.iter().map(ToString::to_string).collect();
    let shown = format!("{}({})", written.function, listed.join(", "));
    let arguments: Vec<_> =
        [Term::Column(name.into())].into_iter().chain(written.arguments.iter().cloned()).collect();
    let keyspace = written.function.keyspace.as_deref();
    let invocation = Invocation { keyspace, name: written.function.name.clone(), arguments: &arguments };
    let is_generic =
        keyspace.is_none_or(|name| name == KEYSPACE) && Generic::named(&invocation.name).is_some();
    require!(
        is_generic || !invocation.overloads().is_empty(),
        "Unable to find masking function for {name}, no declared function matches the signature {shown}"
    );
    let typing = Typing { schema: planner.schema, table, selecting: true };
    let function = typing.resolve(&invocation, Some(ty))?;
    require!(!function.is_aggregate(), "Aggregate function {shown} cannot be used for masking table columns");
    require!(
        function.name.starts_with("mask_"),
        "Not-masking function {shown} cannot be used for masking table columns"
    );
    require!(
        function.result == *ty,
        "Masking function {shown} return type is {}. This is different to the type of the masked column {name} of \
         type {ty}. Masking functions can only be attached to table columns if they return the same data type as \
         the masked column.",
        function.result
    );
    if column.is_descending()
        && let Some(refusal) = descending_mask_refusal(name, &written.arguments)
    {
        planner.extension(refusal)?;
    }
    let arena = Bump::new();
    let mut mask = Mask { function: function.name.clone(), arguments: Vec::new() };
    for (term, parameter) in written.arguments.iter().zip(&function.parameters[1..]) {
        let argument = Expr::plan(planner, term, Receiver::new(table, name, parameter))?;
        let value = argument.bytes(&Scope { arena: &arena, execution: None, row: None, aggregates: &[] })?;
        mask.arguments.push(value.map(|value| Constant(value.into())));
    }
    // A bad padding or algorithm would else fail every read.
    apply(&mask, column, None, &arena)?;
    Ok(mask)
}

/// A value of the column, as a role without UNMASK sees it.
pub fn masked_value<'a>(
    column: &'a Column,
    value: Option<&'a [u8]>,
    arena: &'a Bump,
) -> Result<Option<&'a [u8]>> {
    column.mask.as_ref().map_or(Ok(value), |mask| apply(mask, column, value, arena))
}

fn apply<'a>(
    mask: &'a Mask,
    column: &Column,
    value: Option<&'a [u8]>,
    arena: &'a Bump,
) -> Result<Option<&'a [u8]>> {
    let arguments: Vec<_> =
        [value].into_iter().chain(mask.arguments(&column.ty).map(|(_, value)| value)).collect();
    function(mask, column)?.call(&arguments, arena, None)
}

fn function(mask: &Mask, column: &Column) -> Result<Function> {
    let name = &mask.function;
    let generic = Generic::named(name).ok_or_else(|| invalid!("Unknown masking function {name}"))?;
    let parameters = [column.ty.clone()].into_iter().chain(mask.arguments(&column.ty).map(|(ty, _)| ty));
    Ok(generic.as_mask(name, parameters.collect()))
}

impl Expr {
    /// Reads the column at `position` in the table, through its mask if the execution is masked.
    pub(super) fn shown_column(table: &Table, position: usize) -> Result<Self> {
        let (column, clear) = (&table.columns[position], Self(Node::Column(position)));
        let Some(mask) = &column.mask else { return Ok(clear) };
        let constants = mask.arguments(&column.ty).map(|(_, value)| Self::constant(value));
        let operands: Vec<_> = [clear].into_iter().chain(constants).collect();
        Ok(Self::apply(Operation::Mask(Arc::new(function(mask, column)?)), operands))
    }
}
