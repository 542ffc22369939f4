//! A column's mask: a masking function, and its arguments after the column's value.

use serde::{Deserialize, Serialize};

use super::Constant;
use crate::types::CqlType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mask {
    /// One of the `mask_` functions of `system`.
    pub function: String,
    /// `None` is a null.
    pub arguments: Vec<Option<Constant>>,
}

impl Mask {
    /// The type and value of each. Types are not stored, so that a replacement follows ALTER TYPE.
    pub fn arguments(&self, column: &CqlType) -> impl Iterator<Item = (CqlType, Option<&[u8]>)> {
        self.arguments.iter().enumerate().map(move |(at, argument)| {
            let ty = match (&*self.function, at) {
                ("mask_replace", _) => column.clone(),
                ("mask_inner" | "mask_outer", 0 | 1) => CqlType::Int,
                _ => CqlType::Text,
            };
            (ty, argument.as_ref().map(|argument| &argument.0[..]))
        })
    }
}
