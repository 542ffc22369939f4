//! Evaluates an expression: in an execution, or when it is planned if it can be folded into a constant.

use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::access;
use super::compose::compose;
use super::function::{Function, check_size};
use super::scope::Scope;
use super::tree::{Expr, Node, Operation};
use crate::base::Result;
use crate::invalid;
use crate::query::execution::Execution;
use crate::storage::Cell;
use crate::types::{self, CqlType, Value};

/// A call's longer result is not kept in the plan, which must stay in proportion to its text.
const FOLDED_BYTES_MAX: usize = 256;
/// A call that may work in more memory than this waits for an execution, which has a budget.
const FOLDING_BYTES_MAX: usize = 16 << 10;
impl Expr {
    /// Only a bare marker gives [`Value::Unset`]. Sets and maps come sorted and without repeats, and no
    /// collection holds a null.
    #[inline(always)]
    pub fn evaluate<'a>(&'a self, execution: &Execution<'a>) -> Result<Value<'a>> {
        match self.0 {
            Node::Marker(index) => Ok(Scope::new(execution, None).bound(index)),
            _ => self.value(&Scope::new(execution, None)),
        }
    }

    /// The constant that this operation always gives, if it has one.
    pub(super) fn folded(&self, arena: &Bump) -> Result<Option<Self>> {
        let Node::Apply(operation, operands) = &self.0 else { return Ok(None) };
        let volatile = matches!(&**operation, Operation::Call(function) if function.is_volatile());
        if volatile || operands.iter().any(|operand| operand.as_constant().is_none()) {
            return Ok(None);
        }
        let scope = &Scope { arena, execution: None, row: None, aggregates: &[] };
        if let Operation::Call(function) = &**operation
            && function.working_bytes(&arguments(function, operands, scope)?) > FOLDING_BYTES_MAX
        {
            return Ok(None);
        }
        let value = self.bytes(scope)?;
        let is_literal = matches!(**operation, Operation::Compose { .. });
        let is_short = value.is_none_or(|value| value.len() <= FOLDED_BYTES_MAX);
        Ok((is_literal || is_short).then(|| Self::constant(value)))
    }

    #[inline]
    pub(super) fn value<'a>(&'a self, scope: &Scope<'a, '_>) -> Result<Value<'a>> {
        let bytes = match &self.0 {
            Node::Constant(bytes) => Some(&**bytes),
            Node::Null => None,
            Node::Unset => return Ok(Value::Unset),
            Node::Marker(index) => return Ok(scope.bound(*index)),
            Node::SortedMarker(index, ty) => match scope.bound(*index) {
                Value::Bytes(bytes) => Some(ty.canonical(bytes, scope.arena)),
                other => return Ok(other),
            },
            Node::Column(position) => scope.row.and_then(|row| row.value(*position, scope.arena)),
            Node::Aggregate(index) => scope.aggregates.get(*index).copied().flatten(),
            Node::Apply(operation, operands) => operation.run(operands, scope)?,
        };
        Ok(bytes.map_or(Value::Null, Value::Bytes))
    }

    /// The value, where unset means no more than null.
    #[inline]
    pub(super) fn bytes<'a>(&'a self, scope: &Scope<'a, '_>) -> Result<Option<&'a [u8]>> {
        Ok(match self.value(scope)? {
            Value::Bytes(bytes) => Some(bytes),
            Value::Null | Value::Unset => None,
        })
    }

    /// The value as an argument of `function`.
    pub(super) fn argument<'a>(
        &'a self,
        function: &Function,
        scope: &Scope<'a, '_>,
    ) -> Result<Option<&'a [u8]>> {
        match self.value(scope)? {
            Value::Bytes(bytes) => Ok(Some(bytes)),
            Value::Null => Ok(None),
            Value::Unset => {
                Err(invalid!("Invalid unset value for argument in call to function {}", function.name))
            }
        }
    }
}

impl Operation {
    fn run<'a>(&self, operands: &'a [Expr], scope: &Scope<'a, '_>) -> Result<Option<&'a [u8]>> {
        match self {
            Self::Compose { ty, nullable } => {
                compose(ty, *nullable, operands.iter().map(|item| item.value(scope)), scope).map(Some)
            }
            // An aggregate over no rows has nothing to hide.
            Self::Mask(_) if scope.row.is_none() => Ok(None),
            Self::Mask(_) if scope.execution.is_some_and(|execution| !execution.masked) => {
                operands[0].bytes(scope)
            }
            Self::Call(function) | Self::Mask(function) => {
                let arguments = arguments(function, operands, scope)?;
                scope.reserve(function.working_bytes(&arguments))?;
                function.call(&arguments, scope.arena, scope.execution)
            }
            Self::Chain(functions) => run_chain(functions, operands, scope),
            Self::Field { position, .. } => field(&operands[0], *position, scope),
            Self::Element { of, label } => Ok(element(of, label, operands, scope)?.map(|found| found.1)),
            Self::Slice { of, label } => Ok(slice_range(of, label, operands, scope)?
                .and_then(|(collection, range)| access::slice(of, collection, range, scope.arena))),
            Self::Metadata { kind, of } => {
                Ok(access::metadata(*kind, of, cells(&operands[0], scope)?, scope))
            }
        }
    }
}

#[inline]
fn arguments<'a>(
    function: &Function,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<SmallVec<Option<&'a [u8]>, 4>> {
    let mut arguments = SmallVec::new();
    for operand in operands {
        arguments.push(operand.argument(function, scope)?);
    }
    Ok(arguments)
}

/// Keeps only the running value, so that a long chain takes linear time and memory.
fn run_chain<'a>(
    functions: &[Arc<Function>],
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<&'a [u8]>> {
    let mut running = operands[0].argument(&functions[0], scope)?.map(SmallVec::<u8, 32>::from);
    let mut scratch = Bump::new();
    for (function, operand) in functions.iter().zip(&operands[1..]) {
        let right = operand.argument(function, scope)?;
        if let (CqlType::Text | CqlType::Ascii, Some(left), Some(right)) =
            (&function.result, &mut running, right)
        {
            check_size(left.len() + right.len())?;
            scope.reserve(2 * (left.len() + right.len()))?;
            left.extend(right);
        } else {
            let next = function.call(&[running.as_deref(), right], &scratch, None)?.map(SmallVec::from);
            running = next;
            scratch.reset();
        }
    }
    Ok(running.map(|value| &*scope.arena.alloc_slice_copy(&value)))
}

fn field<'a>(of: &'a Expr, position: usize, scope: &Scope<'a, '_>) -> Result<Option<&'a [u8]>> {
    Ok(of.bytes(scope)?.and_then(|value| types::fields(value).nth(position)?))
}

/// The place and value of the entry that a key selects.
fn element<'a>(
    of: &CqlType,
    label: &str,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<(usize, &'a [u8])>> {
    let sought = match operands[1].value(scope)? {
        Value::Bytes(key) => key,
        Value::Null => return Err(invalid!("Invalid null value for element selection on {label}")),
        Value::Unset => return Err(invalid!("Invalid unset value for element selection on {label}")),
    };
    Ok(access::element(of, operands[0].bytes(scope)?.unwrap_or_default(), sought))
}

/// The collection, and the places of the entries that two bounds select.
fn slice_range<'a>(
    of: &CqlType,
    label: &str,
    operands: &'a [Expr],
    scope: &Scope<'a, '_>,
) -> Result<Option<(&'a [u8], Range<usize>)>> {
    let bound = |operand: &'a Expr| match operand.value(scope)? {
        Value::Bytes(key) => Ok(Some(key)),
        Value::Unset => Ok(None),
        Value::Null => Err(invalid!("Invalid null value for slice selection on {label}")),
    };
    let (from, to) = (bound(&operands[1])?, bound(&operands[2])?);
    Ok(operands[0].bytes(scope)?.map(|collection| (collection, access::range(of, collection, from, to))))
}

/// The live cells that hold a column, or the part of one that `of` selects.
fn cells<'a>(of: &'a Expr, scope: &Scope<'a, '_>) -> Result<&'a [Cell<'a>]> {
    let (operation, operands) = match (&of.0, scope.row) {
        (Node::Column(position), Some(row)) => return Ok(row.cells(*position)),
        (Node::Apply(operation, operands), _) => (&**operation, operands),
        _ => return Ok(&[]),
    };
    let whole = cells(&operands[0], scope)?;
    let (multi_cell, range) = match operation {
        Operation::Field { position, multi_cell } => {
            let at = whole.partition_point(|cell| cell.field_position() < *position);
            (*multi_cell, field(&operands[0], *position, scope)?.map(|_| at..at + 1))
        }
        Operation::Element { of, label } => {
            (of.is_multi_cell(), element(of, label, operands, scope)?.map(|(at, _)| at..at + 1))
        }
        Operation::Slice { of, label } => {
            (of.is_multi_cell(), slice_range(of, label, operands, scope)?.map(|(_, range)| range))
        }
        Operation::Mask(_) => return Ok(whole),
        _ => (false, None),
    };
    Ok(match range.filter(|range| !range.is_empty()) {
        Some(range) if multi_cell => whole.get(range).unwrap_or_default(),
        Some(_) => whole,
        None => &[],
    })
}
