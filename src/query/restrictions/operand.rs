//! The right side of a relation, and its values in one execution.

use smallvec::SmallVec;

use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::Expr;
use crate::schema::Column;
use crate::types::{self, Value};
use crate::{invalid, require};

pub enum Operand {
    /// For one column, or a token.
    Value(Expr),
    /// `(x, y)`, for as many columns.
    Components(Vec<Expr>),
    /// A marker for a whole tuple.
    Tuple(Expr),
}

/// A value for each of the first columns of a restriction. There is at least one.
pub type Values<'a> = SmallVec<Value<'a>, 2>;

impl Operand {
    pub fn bind<'a>(&'a self, columns: &[Column], execution: &Execution<'a>) -> Result<Values<'a>> {
        match self {
            Self::Value(value) => Ok([value.evaluate(execution)?].into()),
            Self::Components(components) => (components.iter().enumerate())
                .map(|(at, component)| {
                    let value = component.evaluate(execution)?;
                    require!(value != Value::Unset, "Invalid unset value for tuple field number {at}");
                    Ok(value)
                })
                .collect(),
            Self::Tuple(tuple) => match tuple.evaluate(execution)? {
                Value::Bytes(tuple) => Ok(components(tuple)),
                Value::Null => Ok([Value::Null].into()),
                Value::Unset => Err(invalid!("Invalid unset value for tuple ({})", marker_name(columns))),
            },
        }
    }
}

pub fn components(tuple: &[u8]) -> Values<'_> {
    let values: Values = types::fields(tuple).map(|field| field.map_or(Value::Null, Value::Bytes)).collect();
    if values.is_empty() { [Value::Null].into() } else { values }
}

/// How the name of a marker lists the columns of a tuple.
pub fn marker_name(columns: &[Column]) -> String {
    columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(",")
}

/// The bytes of a value that is part of a key.
pub fn key_value<'a>(value: Value<'a>, column: &Column) -> Result<&'a [u8]> {
    match value {
        Value::Bytes(bytes) => Ok(bytes),
        Value::Null => Err(invalid!("Invalid null value in condition for column {}", column.name)),
        Value::Unset => Err(invalid!("Invalid unset value for column {}", column.name)),
    }
}
