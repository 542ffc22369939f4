//! What is known of an argument, and how well that fits a parameter.

use cql_grammar::Literal;

use crate::types::{ConstantKind, CqlType, can_hold};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Weak,
    Exact,
}

/// What is known of an argument before an overload is chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Typed(CqlType),
    /// With the type that it would have on its own.
    Constant(ConstantKind, CqlType),
    Null,
    /// A bare marker in a term. It fits anything, and so never lets the receiver break a tie.
    Marker,
    /// Fits anything, and these types exactly: a call whose overload depends on its receiver.
    Open(Vec<CqlType>),
    /// A collection, tuple or user type literal, which no overloaded function takes.
    Composite,
}

impl Shape {
    pub fn fit(&self, receiver: &CqlType) -> Fit {
        let (exact, weak) = match self {
            Self::Typed(ty) if ty == receiver => (true, true),
            Self::Typed(ty) if ty.is_multi_cell() || !receiver.is_multi_cell() => {
                (false, can_hold(receiver, ty))
            }
            Self::Typed(ty) => (false, can_hold(&receiver.freeze(), ty)),
            Self::Constant(kind, own) => (own == receiver, receiver.accepts(*kind)),
            Self::Null => (false, *receiver != CqlType::Counter),
            Self::Marker => (false, true),
            Self::Open(exact) => (exact.contains(receiver), true),
            Self::Composite => (false, false),
        };
        match (exact, weak) {
            (true, _) => Fit::Exact,
            (_, true) => Fit::Weak,
            _ => Fit::None,
        }
    }
}

pub fn constant_kind(literal: &Literal) -> ConstantKind {
    match literal {
        Literal::String(_) => ConstantKind::String,
        Literal::Integer(_) => ConstantKind::Integer,
        Literal::Float(_) => ConstantKind::Float,
        Literal::Boolean(_) => ConstantKind::Boolean,
        Literal::Uuid(_) => ConstantKind::Uuid,
        Literal::Hex(_) => ConstantKind::Hex,
        Literal::Duration(_) => ConstantKind::Duration,
    }
}

/// The narrowest of the usual types that holds a constant without loss.
pub fn constant_type(literal: &Literal) -> CqlType {
    match literal {
        Literal::String(text) if text.is_ascii() => CqlType::Ascii,
        Literal::String(_) => CqlType::Text,
        Literal::Integer(text) if text.parse::<i32>().is_ok() => CqlType::Int,
        Literal::Integer(text) if text.parse::<i64>().is_ok() => CqlType::BigInt,
        Literal::Integer(_) => CqlType::VarInt,
        Literal::Float(text) if is_double(text) => CqlType::Double,
        Literal::Float(_) => CqlType::Decimal,
        Literal::Boolean(_) => CqlType::Boolean,
        Literal::Uuid(text) if text.as_bytes().get(14) == Some(&b'1') => CqlType::TimeUuid,
        Literal::Uuid(_) => CqlType::Uuid,
        Literal::Hex(_) => CqlType::Blob,
        Literal::Duration(_) => CqlType::Duration,
    }
}

/// Whether the nearest double prints with the same significant digits.
fn is_double(text: &str) -> bool {
    fn significant(text: &str) -> String {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    }
    text.ends_with(char::is_alphabetic)
        || text.parse::<f64>().is_ok_and(|number| significant(&format!("{number:e}")) == significant(text))
}
