//! The built-in functions, operators and aggregates.
//!
//! Most have fixed signatures, and each module adds its own to the catalog. The signature of a [`Generic`] one
//! follows from the types of its arguments.
//!
//! # Invariants
//!
//! 1. An argument has its parameter's type, or a type that the parameter can hold.
//! 2. Numbers wrap, round and convert as Java's do, because clients compare the results with Cassandra's.

mod aggregate;
mod arithmetic;
mod cast;
mod collection;
mod decimal;
mod generic;
mod logarithm;
mod mask;
mod math;
mod number;
mod time;

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::{Arc, LazyLock};

use bumpalo::Bump;
use itertools::Itertools;

pub use aggregate::Tally;
pub use arithmetic::{add, operations};
pub use generic::{Generic, Output, Parameter};

use crate::base::error::FunctionFailure;
use crate::base::{Error, Result};
use crate::query::execution::Execution;
use crate::types::{CqlType, Json};
use crate::{invalid, require};

pub const KEYSPACE: &str = "system";
pub const COUNT_ROWS: &str = "count_rows";
pub const NEGATE: &str = "_negate";
/// The functions that Cassandra 5.0 does not have.
const EXTENSIONS: &[&str] = &["dateof", "unixtimestampof"];

/// Bounds a computed value, since a few nested calls can double one again and again.
const RESULT_BYTES_MAX: usize = 32 << 20;
/// Bounds all the values of one row or write together.
const SCRATCH_BYTES_MAX: usize = 256 << 20;

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<CqlType>,
    pub result: CqlType,
    body: Body,
}

#[derive(Clone, Copy, Debug)]
enum Body {
    /// Gives null, without running, if an argument is null or is an empty value that stands for none.
    Strict(for<'a> fn(&Call<'a, '_>) -> Result<&'a [u8]>),
    /// Sees its arguments as they are.
    Lenient(for<'a> fn(&Call<'a, '_>) -> Result<Option<&'a [u8]>>),
    /// Takes no arguments, and differs from call to call.
    Volatile(for<'a> fn(&Execution<'a>) -> &'a [u8]),
    Aggregate(aggregate::Kind),
}

/// One call of a scalar function.
struct Call<'a, 'c> {
    function: &'c Function,
    arguments: &'c [Option<&'a [u8]>],
    arena: &'a Bump,
}

impl Function {
    fn new(name: &str, parameters: &[CqlType], result: CqlType, body: Body) -> Self {
        Self { name: name.to_owned(), parameters: parameters.to_vec(), result, body }
    }

    pub fn full_name(&self) -> impl Display {
        fmt::from_fn(|f| write!(f, "{KEYSPACE}.{}", self.name))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.body, Body::Aggregate(_))
    }

    pub fn is_volatile(&self) -> bool {
        matches!(self.body, Body::Volatile(_))
    }

    pub fn is_extension(&self) -> bool {
        EXTENSIONS.contains(&&*self.name)
    }

    /// Whether it keeps the order of its first argument, while the others stay the same.
    pub fn is_monotonic(&self) -> bool {
        time::MONOTONIC.contains(&&*self.name.replace('_', ""))
    }

    /// About the memory that a call takes: its result, and what that is built from.
    #[inline]
    pub fn working_bytes(&self, arguments: &[Option<&[u8]>]) -> usize {
        let given: usize = arguments.iter().flatten().map(|argument| argument.len()).sum();
        match (&*self.name, arguments) {
            ("from_json" | "fromjson", [Some(text)]) => {
                2 * given + Json::tree_bytes(&String::from_utf8_lossy(text))
            }
            ("to_json" | "tojson", _) => 4 * given,
            ("mask_default", _) => mask::default_bytes(&self.result).min(RESULT_BYTES_MAX),
            _ => 2 * given,
        }
    }

    /// Runs a scalar function. Only a volatile one needs the `execution`.
    pub fn call<'a>(
        &self,
        arguments: &[Option<&'a [u8]>],
        arena: &'a Bump,
        execution: Option<&Execution<'a>>,
    ) -> Result<Option<&'a [u8]>> {
        require!(
            arena.allocated_bytes() <= SCRATCH_BYTES_MAX,
            "The values computed for one row take more than the maximum of {SCRATCH_BYTES_MAX} bytes"
        );
        let call = Call { function: self, arguments, arena };
        let result = match (self.body, execution) {
            (Body::Strict(_), _) if (0..arguments.len()).any(|at| call.present(at).is_none()) => None,
            (Body::Strict(body), _) => Some(body(&call)?),
            (Body::Lenient(body), _) => body(&call)?,
            (Body::Volatile(body), Some(execution)) => Some(body(execution)),
            (Body::Volatile(_) | Body::Aggregate(_), _) => {
                return Err(invalid!("{self} cannot be used here"));
            }
        };
        check_size(result.map_or(0, <[u8]>::len))?;
        Ok(result)
    }

    fn failure(&self, message: String) -> Error {
        Error::FunctionFailure(Box::new(FunctionFailure {
            keyspace: KEYSPACE.to_owned(),
            function: self.name.clone(),
            argument_types: self.parameters.iter().map(ToString::to_string).collect(),
            message,
        }))
    }

    fn failed(&self, cause: impl Display) -> Error {
        self.failure(format!(
            "execution of '{}[{}]' failed: {cause}",
            self.full_name(),
            self.parameters.iter().format(", ")
        ))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : ({}) -> {}", self.full_name(), self.parameters.iter().format(", "), self.result)
    }
}

impl<'a> Call<'a, '_> {
    /// An argument, unless it is left out, null, or an empty value that stands for none.
    fn present(&self, at: usize) -> Option<&'a [u8]> {
        let keeps_empty =
            || matches!(self.function.parameters[at], CqlType::Text | CqlType::Ascii | CqlType::Blob);
        (*self.arguments.get(at)?).filter(|value| !value.is_empty() || keeps_empty())
    }

    /// An argument of a strict function.
    fn bytes(&self, at: usize) -> &'a [u8] {
        self.arguments[at].unwrap_or_default()
    }

    fn number(&self, at: usize) -> Result<number::Number> {
        number::Number::decode(&self.function.parameters[at], self.bytes(at))
    }
}

pub fn check_size(bytes: usize) -> Result<()> {
    require!(
        bytes <= RESULT_BYTES_MAX,
        "A computed value is longer than the maximum of {RESULT_BYTES_MAX} bytes"
    );
    Ok(())
}

/// The functions of a name that have fixed signatures. Where several fit exactly, the first is meant.
pub fn overloads(name: &str) -> &'static [Arc<Function>] {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let mut catalog = Catalog(HashMap::new());
        for register in
            [aggregate::register, arithmetic::register, cast::register, math::register, time::register]
        {
            register(&mut catalog);
        }
        catalog
    });
    CATALOG.0.get(name).map_or(&[], Vec::as_slice)
}

struct Catalog(HashMap<String, Vec<Arc<Function>>>);

impl Catalog {
    fn add(&mut self, name: &str, parameters: &[CqlType], result: CqlType, body: Body) {
        self.0
            .entry(name.to_owned())
            .or_default()
            .push(Arc::new(Function::new(name, parameters, result, body)));
    }

    /// Also under the name that it had before Cassandra 5.0, which has no underscores.
    fn add_with_old_name(&mut self, name: &str, parameters: &[CqlType], result: CqlType, body: Body) {
        self.add(&name.replace('_', ""), parameters, result.clone(), body);
        self.add(name, parameters, result, body);
    }
}
