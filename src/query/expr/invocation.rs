//! Calls as they are written, and the syntax that stands for one: a cast, a negation, `count(*)`.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::Arc;

use cql_grammar::{ArithmeticOperator, Term};

use super::function::{self, Function};

/// The operators of a chain, each with its right operand.
pub type Steps<'t> = [(ArithmeticOperator, Term<'t>)];

pub struct Invocation<'t> {
    pub keyspace: Option<&'t str>,
    pub name: Cow<'t, str>,
    pub arguments: &'t [Term<'t>],
}

impl<'t> Invocation<'t> {
    pub fn of(term: &'t Term<'t>) -> Option<Self> {
        let implied = |name, arguments| Some(Self { keyspace: Some(function::KEYSPACE), name, arguments });
        match term {
            Term::CountRows => implied(function::COUNT_ROWS.into(), &[]),
            Term::Negate(operand) => implied(function::NEGATE.into(), std::slice::from_ref(operand)),
            Term::Cast(operand, ty) => implied(format!("cast_as_{ty}").into(), std::slice::from_ref(operand)),
            Term::Call(call) => {
                let (keyspace, name) = (call.function.keyspace.as_deref(), &*call.function.name);
                let invocation = Self { keyspace, name: present_name(name), arguments: &call.arguments };
                match invocation.arguments {
                    [Term::Literal(_)] if name == "count" && invocation.is_native() => {
                        Self::of(&Term::CountRows)
                    }
                    _ => Some(invocation),
                }
            }
            _ => None,
        }
    }

    pub fn is_native(&self) -> bool {
        self.keyspace.is_none_or(|keyspace| keyspace == function::KEYSPACE)
    }

    pub fn overloads(&self) -> &'static [Arc<Function>] {
        if self.is_native() { function::overloads(&self.name) } else { &[] }
    }
}

/// Two old names have capitals, and so are only ever called in quotes.
fn present_name(name: &str) -> Cow<'_, str> {
    match name.strip_prefix("castAs") {
        Some(ty) => format!("cast_as_{}", ty.to_lowercase()).into(),
        None if name == "countRows" => function::COUNT_ROWS.into(),
        None => name.into(),
    }
}

impl Display for Invocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.keyspace {
            Some(keyspace) => write!(f, "{keyspace}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
