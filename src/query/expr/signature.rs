//! Works out the signature of a generic function from its arguments, its receiver or its table.

use std::fmt;

use cql_grammar::Term;
use itertools::Itertools;

use super::function::{Function, Generic, KEYSPACE, Output, Parameter};
use super::infer::{Certainty, Typing};
use super::invocation::Invocation;
use crate::base::Result;
use crate::types::{CqlType, can_hold};
use crate::{invalid, require};

impl Generic {
    pub fn instantiate(
        self,
        typing: &Typing,
        invocation: &Invocation,
        receiver: Option<&CqlType>,
    ) -> Result<Function> {
        let name = &*invocation.name;
        let parameters = match self.output {
            Output::Token => typing.table.partition_key().iter().map(|column| column.ty.clone()).collect(),
            _ => self.parameter_types(typing, invocation, receiver)?,
        };
        let result = match (&self.output, &parameters[0]) {
            (Output::Fixed(ty), _) => ty.clone(),
            (Output::Token, _) => CqlType::BigInt,
            (Output::Receiver, _) => receiver.cloned().ok_or_else(|| {
                invalid!("{name}() cannot be used in the selection clause of a SELECT statement")
            })?,
            (Output::Element, CqlType::List { element, .. } | CqlType::Set { element, .. }) => {
                (**element).clone()
            }
            (Output::Keys, CqlType::Map { key, .. }) => CqlType::Set { element: key.clone(), frozen: true },
            (Output::Values, CqlType::Map { value, .. }) => {
                CqlType::List { element: value.clone(), frozen: true }
            }
            (_, first) => first.clone(),
        };
        Ok(self.with_signature(name, parameters, result))
    }

    fn parameter_types(
        &self,
        typing: &Typing,
        invocation: &Invocation,
        receiver: Option<&CqlType>,
    ) -> Result<Vec<CqlType>> {
        let Invocation { name, arguments, .. } = invocation;
        let signature =
            fmt::from_fn(|f| write!(f, "{KEYSPACE}.{name}({})", self.parameters.iter().format(", ")));
        let mandatory =
            self.parameters.iter().filter(|&&parameter| parameter != Parameter::OptionalText).count();
        require!(
            (mandatory..=self.parameters.len()).contains(&arguments.len()),
            "Invalid number of arguments for function {signature}"
        );
        let pairs = || self.parameters.iter().zip(*arguments);
        let inferred = pairs().map(|(parameter, argument)| parameter.infer(typing, argument, receiver));
        let inferred = inferred.collect::<Result<Vec<_>>>()?;
        let mut types: Vec<CqlType> = Vec::with_capacity(arguments.len());
        for (at, (parameter, argument)) in pairs().enumerate() {
            let argument = typing.label(argument);
            let ty = match parameter {
                Parameter::LikeFirst => inferred[0].as_ref(),
                Parameter::FloatVector => inferred[at].as_ref().or(inferred[1 - at].as_ref()),
                _ => inferred[at].as_ref(),
            };
            let ty = ty.ok_or_else(|| {
                invalid!(
                    "Cannot infer type of argument {argument} in call to function {signature}: use type casts to \
                     disambiguate"
                )
            })?;
            if let Some(wanted) = parameter.complaint(ty) {
                return Err(invalid!(
                    "Function {KEYSPACE}.{name} requires {wanted}, but found argument {argument} of type {ty}"
                ));
            }
            require!(
                *parameter != Parameter::FloatVector || types.iter().all(|other| other == ty),
                "All arguments must have the same vector dimensions"
            );
            types.push(if matches!(parameter, Parameter::Text | Parameter::OptionalText) {
                CqlType::Text
            } else {
                ty.clone()
            });
        }
        Ok(types)
    }
}

impl Parameter {
    fn infer(self, typing: &Typing, argument: &Term, receiver: Option<&CqlType>) -> Result<Option<CqlType>> {
        if let (Self::FloatVector, Term::List(items), true) = (self, argument, typing.selecting) {
            require!(!items.is_empty(), "vectors may only have positive dimensions; given 0");
            return Ok(Some(CqlType::Vector {
                element: CqlType::Float.into(),
                dimension: items.len() as u32,
            }));
        }
        Ok(typing.type_of(argument, Certainty::Likely)?.or_else(|| match self {
            Self::AnyReceived | Self::FloatVector => receiver.cloned(),
            Self::String | Self::Text | Self::OptionalText => Some(CqlType::Text),
            Self::Int => Some(CqlType::Int),
            _ => None,
        }))
    }

    /// What the parameter wants, if an argument of this type will not do.
    fn complaint(self, ty: &CqlType) -> Option<&'static str> {
        let element = match ty {
            CqlType::List { element, .. } | CqlType::Set { element, .. } => Some(element),
            _ => None,
        };
        let (suits, wanted) = match self {
            Self::Any | Self::AnyReceived | Self::LikeFirst => return None,
            Self::String => (can_hold(&CqlType::Text, ty), "an argument of type [text|varchar|ascii]"),
            Self::Text | Self::OptionalText => (can_hold(&CqlType::Text, ty), "an argument of type text"),
            Self::Int => (*ty == CqlType::Int, "an argument of type int"),
            Self::Collection => (ty.is_collection(), "a collection argument"),
            Self::Map => (matches!(ty, CqlType::Map { .. }), "a map argument"),
            Self::SetOrList => (element.is_some(), "a set or list argument"),
            Self::NumericSetOrList => {
                (element.is_some_and(|element| element.is_number()), "a numeric set/list argument")
            }
            Self::FloatVector => (
                matches!(ty, CqlType::Vector { element, .. } if **element == CqlType::Float),
                "a float vector argument",
            ),
        };
        (!suits).then_some(wanted)
    }
}
