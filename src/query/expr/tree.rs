//! The expression tree.

use std::sync::Arc;

use cql_grammar::CellMetadata;
use smallvec::SmallVec;

use super::function::Function;
use crate::types::{CqlType, Value};

/// A typed expression. What depends on no marker, row or clock is folded into a constant.
#[derive(Clone, Debug)]
pub struct Expr(pub(super) Node);

#[derive(Clone, Debug)]
pub(super) enum Node {
    Constant(SmallVec<u8, 24>),
    Null,
    /// A bound of a slice that was left out.
    Unset,
    Marker(usize),
    /// A marker whose type holds a set or map, which a client may send in any order.
    SortedMarker(usize, Box<CqlType>),
    /// By its position in the table.
    Column(usize),
    /// The result of one of the selector's aggregates.
    Aggregate(usize),
    Apply(Box<Operation>, Box<[Expr]>),
}

#[derive(Clone, Debug)]
pub(super) enum Operation {
    /// A collection, tuple, user type or vector from its items. Only a selector's lists and map values may hold
    /// nulls.
    Compose {
        ty: CqlType,
        nullable: bool,
    },
    Call(Arc<Function>),
    /// A column and the other arguments of its mask, which is called only if the execution is masked.
    Mask(Arc<Function>),
    /// Operators applied from the left: one fewer than the operands.
    Chain(Vec<Arc<Function>>),
    Field {
        position: usize,
        multi_cell: bool,
    },
    /// Of a set or map of type `of`, and a key. `label` names the collection in errors.
    Element {
        of: CqlType,
        label: String,
    },
    /// Of a set or map, and two bounds.
    Slice {
        of: CqlType,
        label: String,
    },
    Metadata {
        kind: CellMetadata,
        of: CqlType,
    },
}

impl Expr {
    pub fn constant(value: Option<&[u8]>) -> Self {
        Self(value.map_or(Node::Null, |bytes| Node::Constant(bytes.into())))
    }

    /// The index of a bare marker.
    pub fn as_marker(&self) -> Option<usize> {
        match self.0 {
            Node::Marker(index) | Node::SortedMarker(index, _) => Some(index),
            _ => None,
        }
    }

    /// The value, if it is known without an execution.
    pub fn as_constant(&self) -> Option<Value<'_>> {
        match &self.0 {
            Node::Constant(bytes) => Some(Value::Bytes(bytes)),
            Node::Null => Some(Value::Null),
            Node::Unset => Some(Value::Unset),
            _ => None,
        }
    }

    pub(super) fn apply(operation: Operation, operands: impl Into<Box<[Self]>>) -> Self {
        Self(Node::Apply(Box::new(operation), operands.into()))
    }

    /// Whether `test` holds for this node or any below it.
    pub(super) fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || matches!(&self.0, Node::Apply(_, operands) if operands.iter().any(|operand| operand.any(test)))
    }
}
