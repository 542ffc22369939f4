//! Chooses the function for a call or an operator, from its arguments and its receiver.

use std::sync::Arc;

use cql_grammar::{ArithmeticOperator, Term};
use itertools::Itertools;

use super::assign::{Fit, Shape};
use super::function::{self, Function, Generic};
use super::infer::Typing;
use super::invocation::{Invocation, Steps};
use crate::base::{Error, Result};
use crate::types::{CqlType, can_hold};
use crate::{invalid, require};

impl Typing<'_> {
    pub fn unknown_function(&self, invocation: &Invocation) -> Error {
        if self.selecting {
            invalid!("Unknown function '{invocation}'")
        } else {
            invalid!("Unknown function {invocation} called")
        }
    }

    /// A function that has no rival is returned unchecked: see [`Self::check_arguments`].
    pub fn resolve(&self, invocation: &Invocation, receiver: Option<&CqlType>) -> Result<Arc<Function>> {
        let overloads = match invocation.overloads() {
            [] => {
                let generic = Generic::named(&invocation.name).filter(|_| invocation.is_native());
                let generic = generic.ok_or_else(|| self.unknown_function(invocation))?;
                return generic.instantiate(self, invocation, receiver).map(Arc::new);
            }
            [only] => return Ok(only.clone()),
            several => several,
        };
        let shapes = self.shapes(invocation.arguments)?;
        let list = |functions: &mut dyn Iterator<Item = &Arc<Function>>| {
            functions.map(ToString::to_string).join(", ")
        };
        match choose(overloads, &shapes, receiver)[..] {
            [chosen] => Ok(chosen.clone()),
            [] => Err(invalid!(
                "Invalid call to function {invocation}, none of its type signatures match (known type \
                 signatures: {})",
                list(&mut overloads.iter())
            )),
            _ if invocation.name == function::NEGATE => {
                Err(invalid!("Ambiguous negation: use type casts to disambiguate"))
            }
            ref tied => Err(invalid!(
                "Ambiguous call to function {invocation} (can be matched by following signatures: {}): use type \
                 casts to disambiguate",
                list(&mut tied.iter().copied())
            )),
        }
    }

    pub fn check_arguments(&self, function: &Function, arguments: &[Term]) -> Result<()> {
        let (name, required, provided) = (function.full_name(), function.parameters.len(), arguments.len());
        require!(
            required == provided,
            "Invalid number of arguments in call to function {name}: {required} required but {provided} provided"
        );
        for (at, (ty, argument)) in function.parameters.iter().zip(arguments).enumerate() {
            require!(
                self.accepts(ty, argument)?,
                "Type error: {} cannot be passed as argument {at} of function {name} of type {ty}",
                self.label(argument)
            );
        }
        Ok(())
    }

    /// The shape of a call in a term, where the receiver has a say in the overload.
    pub fn open_call(&self, invocation: &Invocation) -> Result<Shape> {
        let overloads = invocation.overloads();
        if overloads.is_empty() {
            return Ok(Shape::Open(Vec::new()));
        }
        let shapes = self.shapes(invocation.arguments)?;
        Ok(match overloads {
            [only] if fit(only, &shapes) != Fit::None => Shape::Typed(only.result.clone()),
            _ => open_shape(overloads, |receiver| choose(overloads, &shapes, Some(receiver))),
        })
    }

    /// The shape of a chain of operators in a term.
    pub fn open_chain(&self, first: &Term, rest: &Steps) -> Result<Shape> {
        rest.iter().try_fold(self.shape(first)?, |left, (operator, right)| {
            Ok(open_step(*operator, &[left, self.shape(right)?]))
        })
    }

    /// The function of each step of a chain.
    pub fn resolve_chain(
        &self,
        first: &Term,
        rest: &Steps,
        receiver: Option<&CqlType>,
    ) -> Result<Vec<Arc<Function>>> {
        let step = |at: usize, operands: &[Shape; 2], receiver: Option<&CqlType>| {
            let candidates = choose_operation(rest[at].0, operands, receiver);
            match candidates[..] {
                [chosen] => Ok(chosen.clone()),
                _ => Err(self.bad_operation(first, &rest[..=at], candidates.is_empty())),
            }
        };
        let mut functions = Vec::with_capacity(rest.len());
        let mut left = self.shape(first)?;
        if self.selecting {
            for (at, (_, right)) in rest.iter().enumerate() {
                let function = step(at, &[left, self.shape(right)?], None)?;
                left = Shape::Typed(function.result.clone());
                functions.push(function);
            }
            return Ok(functions);
        }
        // The last step answers to the receiver, and each earlier one to the step after it.
        let mut steps: Vec<[Shape; 2]> = Vec::with_capacity(rest.len());
        for (at, (_, right)) in rest.iter().enumerate() {
            if let Some(before) = steps.last() {
                left = open_step(rest[at - 1].0, before);
            }
            steps.push([std::mem::replace(&mut left, Shape::Null), self.shape(right)?]);
        }
        for (at, operands) in steps.iter().enumerate().rev() {
            let receiver = functions.last().map(|next: &Arc<Function>| &next.parameters[0]).or(receiver);
            functions.push(step(at, operands, receiver)?);
        }
        functions.reverse();
        Ok(functions)
    }

    /// The error for a chain whose last step is ambiguous, unless the tie goes to the receiver's own type.
    pub fn tie_in_last_step(&self, first: &Term, rest: &Steps, receiver: &CqlType) -> Option<Error> {
        let ((operator, right), before) = rest.split_last()?;
        let operands = [self.open_chain(first, before).ok()?, self.shape(right).ok()?];
        let tied = choose(function::operations(*operator), &operands, Some(receiver));
        (tied.len() > 1).then(|| self.bad_operation(first, rest, false))
    }

    /// The error for the last of `steps`.
    fn bad_operation(&self, first: &Term, steps: &Steps, unsupported: bool) -> Error {
        let (before, (operator, right)) = (&steps[..steps.len() - 1], &steps[steps.len() - 1]);
        let (left, right) = (self.chain_label(first, before), self.label(right));
        if unsupported {
            invalid!("the '{operator}' operation is not supported between {left} and {right}")
        } else {
            invalid!(
                "Ambiguous '{operator}' operation with args {left} and {right}: use type hint to disambiguate, \
                 example '(int) ?'"
            )
        }
    }

    fn shapes(&self, arguments: &[Term]) -> Result<Vec<Shape>> {
        arguments.iter().map(|argument| self.shape(argument)).collect()
    }
}

type Candidates = smallvec::SmallVec<&'static Arc<Function>, 8>;

fn fit(function: &Function, arguments: &[Shape]) -> Fit {
    if function.parameters.len() != arguments.len() {
        return Fit::None;
    }
    arguments.iter().zip(&function.parameters).map(|(shape, ty)| shape.fit(ty)).min().unwrap_or(Fit::Exact)
}

/// The first overload that fits exactly, or else all that fit.
fn choose(
    overloads: &'static [Arc<Function>],
    arguments: &[Shape],
    receiver: Option<&CqlType>,
) -> Candidates {
    let mut weak = Candidates::new();
    for function in
        overloads.iter().filter(|function| receiver.is_none_or(|ty| can_hold(ty, &function.result)))
    {
        match fit(function, arguments) {
            Fit::Exact => return [function].into_iter().collect(),
            Fit::Weak => weak.push(function),
            Fit::None => {}
        }
    }
    weak
}

/// Like [`choose`], but a tie goes to the operation on the receiver's own type.
fn choose_operation(
    operator: ArithmeticOperator,
    operands: &[Shape; 2],
    receiver: Option<&CqlType>,
) -> Candidates {
    let mut tied = choose(function::operations(operator), operands, receiver);
    let on_receiver = |function: &Arc<Function>| function.parameters.iter().all(|ty| Some(ty) == receiver);
    if !operands.contains(&Shape::Marker) && tied.iter().any(|function| on_receiver(function)) {
        tied.retain(|function| on_receiver(function));
    }
    tied
}

fn open_step(operator: ArithmeticOperator, operands: &[Shape; 2]) -> Shape {
    open_shape(function::operations(operator), |receiver| {
        choose_operation(operator, operands, Some(receiver))
    })
}

/// Finds the receivers for which a call yields just their type.
fn open_shape(overloads: &[Arc<Function>], choose: impl Fn(&CqlType) -> Candidates) -> Shape {
    let mut results: Vec<CqlType> = Vec::new();
    for function in overloads {
        if !results.contains(&function.result) {
            results.push(function.result.clone());
        }
    }
    results.retain(|ty| matches!(choose(ty)[..], [chosen] if chosen.result == *ty));
    Shape::Open(results)
}
