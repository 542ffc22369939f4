//! Calls, casts and operators.

use std::fmt::Display;
use std::sync::Arc;

use cql_grammar::{Term, TypeName};

use super::{Aggregate, Binder, Typed};
use crate::base::Result;
use crate::query::expr::function::Function;
use crate::query::expr::invocation::{Invocation, Steps};
use crate::query::expr::tree::{Expr, Node, Operation};
use crate::require;
use crate::types::{CqlType, can_hold};

impl Binder<'_, '_> {
    pub(super) fn call(
        &mut self,
        term: &Term,
        name: &dyn Display,
        expected: Option<&CqlType>,
    ) -> Result<Typed> {
        let typing = self.typing;
        let invocation = Invocation::of(term).expect("only calls are bound as calls");
        let receiver = expected.filter(|_| !typing.selecting);
        let function = typing.resolve(&invocation, receiver)?;
        if function.is_extension() {
            self.planner.extension(typing.unknown_function(&invocation))?;
        }
        typing.check_arguments(&function, invocation.arguments)?;
        if let Some(refusal) = typing.descending_call_refusal(&function.name, invocation.arguments) {
            self.planner.extension(refusal)?;
        }
        let result = function.result.clone();
        if let Some(receiver) = receiver {
            require!(!function.is_aggregate(), "Aggregation function are not supported in the where clause");
            require!(
                can_hold(receiver, &result) || can_hold(receiver, &result.freeze()),
                "Type error: cannot assign result of function {} (type {result}) to {name} (type {receiver})",
                function.full_name()
            );
        }
        let aggregates_before = self.aggregates.len();
        let arguments =
            invocation.arguments.iter().enumerate().map(|(at, term)| self.argument(&function, at, term));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
        if !function.is_aggregate() {
            return Ok((self.fold_call(Expr::apply(Operation::Call(function), arguments))?, result));
        }
        require!(
            self.aggregates.len() == aggregates_before,
            "aggregate functions cannot be used as arguments of aggregate functions"
        );
        // `count(*)` counts a value that every row has.
        let argument = arguments.pop().unwrap_or_else(|| Expr::constant(Some(&[])));
        self.aggregates.push(Aggregate { function: Some(function), argument });
        Ok((Expr(Node::Aggregate(aggregates_before)), result))
    }

    /// A cast in a selector, whose operand must have a type of its own.
    pub(super) fn cast(&mut self, whole: &Term, operand: &Term, target: &TypeName) -> Result<Typed> {
        let typing = self.typing;
        let (expr, from) = self.bind(operand, &"", None)?;
        let ty = typing.named_type(target)?;
        if from == ty && typing.descending(operand).is_none() {
            return Ok((expr, ty));
        }
        let invocation = Invocation::of(whole).expect("a cast is a call");
        if from == ty {
            // Cassandra does not see that this cast is idle, and needs another type's cast to fit.
            if let Err(refusal) = typing.resolve(&invocation, None) {
                self.planner.extension(refusal)?;
            }
            return Ok((expr, ty));
        }
        require!(!invocation.overloads().is_empty(), "{} cannot be cast to {target}", typing.label(operand));
        let function = typing.resolve(&invocation, None)?;
        Ok((self.fold_call(Expr::apply(Operation::Call(function), [expr]))?, ty))
    }

    pub(super) fn chain(&mut self, first: &Term, rest: &Steps, expected: Option<&CqlType>) -> Result<Typed> {
        let functions = self.typing.resolve_chain(first, rest, expected)?;
        let mut operands = Vec::with_capacity(rest.len() + 1);
        operands.push(self.argument(&functions[0], 0, first)?);
        for (function, (_, term)) in functions.iter().zip(rest) {
            operands.push(self.argument(function, 1, term)?);
        }
        let result = functions[functions.len() - 1].result.clone();
        let operation = match &functions[..] {
            [only] => Operation::Call(only.clone()),
            _ => Operation::Chain(functions),
        };
        Ok((self.fold_call(Expr::apply(operation, operands))?, result))
    }

    fn argument(&mut self, function: &Arc<Function>, at: usize, term: &Term) -> Result<Expr> {
        let name = function.full_name();
        Ok(self.bind(term, &format_args!("arg{at}({name})"), Some(&function.parameters[at]))?.0)
    }

    /// A term's call that fails is left to fail when it runs, since Cassandra prepares it without complaint. A
    /// selector's must fail even if there is no row.
    fn fold_call(&mut self, call: Expr) -> Result<Expr> {
        if self.typing.selecting {
            return self.fold(call);
        }
        self.scratch.reset();
        Ok(call.folded(&self.scratch).ok().flatten().unwrap_or(call))
    }
}
