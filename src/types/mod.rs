//! CQL types: what their values are on the wire, how they sort, and how they are written as text.
//!
//! # Invariants
//!
//! 1. A value is its wire bytes. [`CqlType::validate`] checks them once, where they enter; the other operations
//!    assume that it did, and on other bytes give a meaningless answer but do not panic.
//! 2. [`CqlType::compare`] and the `memcmp` order of [`CqlType::encode_ordered`] agree, and are Cassandra's order.
//! 3. Recursion follows the type, never the value, so the limit on a type's nesting bounds it.

pub mod calendar;
mod canonical;
pub mod collection;
mod compare;
mod compatible;
mod constant;
mod datetime;
mod duration;
mod folding;
mod inner;
mod json;
mod name;
pub mod number;
mod ordered;
mod parts;
mod similarity;
#[cfg(test)]
mod tests;
mod text;
pub mod timeuuid;
mod token;
mod unordered;
mod validate;
mod vint;
mod zone;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use compatible::can_hold;
pub use constant::ConstantKind;
pub use duration::Duration;
pub use folding::Folding;
pub use json::{Json, json_key_name, write_json_string};
pub use ordered::KeyBuf;
pub use parts::{Fields, elements, fields, pack, pack_vector};
pub use similarity::{Similarity, floats};
pub use token::Token;

/// A bound or computed value, in its wire bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Bytes(&'a [u8]),
    Null,
    Unset,
}

/// The serialized names are part of the manifest's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CqlType {
    Ascii,
    BigInt,
    Blob,
    Boolean,
    Counter,
    Date,
    Decimal,
    Double,
    Duration,
    Float,
    Inet,
    Int,
    SmallInt,
    Text,
    Time,
    Timestamp,
    TimeUuid,
    TinyInt,
    Uuid,
    VarInt,
    List { element: Arc<CqlType>, frozen: bool },
    Set { element: Arc<CqlType>, frozen: bool },
    Map { key: Arc<CqlType>, value: Arc<CqlType>, frozen: bool },
    Tuple(Arc<[CqlType]>),
    User { definition: Arc<UserType>, frozen: bool },
    Vector { element: Arc<CqlType>, dimension: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserType {
    pub keyspace: String,
    pub name: String,
    pub fields: Vec<(String, CqlType)>,
}

impl CqlType {
    pub fn list(element: Self, frozen: bool) -> Self {
        Self::List { element: element.into(), frozen }
    }

    pub fn set(element: Self, frozen: bool) -> Self {
        Self::Set { element: element.into(), frozen }
    }

    pub fn map(key: Self, value: Self, frozen: bool) -> Self {
        Self::Map { key: key.into(), value: value.into(), frozen }
    }

    /// Whether each element or field is a cell of its own.
    pub fn is_multi_cell(&self) -> bool {
        use CqlType::{List, Map, Set, User};
        matches!(self, List { frozen, .. } | Set { frozen, .. } | Map { frozen, .. } | User { frozen, .. } if !frozen)
    }

    /// This type as a single cell, with the types of its elements frozen too. A user type keeps its definition.
    pub fn freeze(&self) -> Self {
        match self {
            Self::List { element, .. } => Self::list(element.freeze(), true),
            Self::Set { element, .. } => Self::set(element.freeze(), true),
            Self::Map { key, value, .. } => Self::map(key.freeze(), value.freeze(), true),
            Self::Tuple(types) => Self::Tuple(types.iter().map(Self::freeze).collect()),
            Self::User { definition, .. } => Self::User { definition: definition.clone(), frozen: true },
            Self::Vector { element, dimension } => {
                Self::Vector { element: element.freeze().into(), dimension: *dimension }
            }
            native => native.clone(),
        }
    }

    /// A list, set or map.
    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List { .. } | Self::Set { .. } | Self::Map { .. })
    }

    /// An integer, floating-point, decimal or counter type.
    pub fn is_number(&self) -> bool {
        use CqlType::{BigInt, Counter, Decimal, Double, Float, Int, SmallInt, TinyInt, VarInt};
        matches!(self, TinyInt | SmallInt | Int | BigInt | Counter | VarInt | Decimal | Float | Double)
    }

    /// Whether `test` holds for this type or for any inside it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.inner_types().any(|inner| inner.contains(test))
    }

    pub fn references_duration(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::Duration))
    }

    /// Whether an empty value is valid and stands for no value at all, as for an `int` but not for a `text`.
    pub fn is_empty_meaningless(&self) -> bool {
        use CqlType::{Boolean, Inet, SmallInt, TimeUuid, Timestamp, TinyInt, Uuid};
        matches!(self, Boolean | Inet | Timestamp | TimeUuid | Uuid)
            || (self.is_number() && !matches!(self, TinyInt | SmallInt))
    }
}
