//! Typed expressions: the values of writes and restrictions, and the columns of a selection.
//!
//! A term is planned against a [`Receiver`] into an [`Expr`]. A [`Selector`] is an expression that may also read
//! a row, or aggregate many. `infer`, `overload` and `signature` work out types, `bind` builds the tree, and
//! `evaluate` runs it.
//!
//! # Invariants
//!
//! 1. Planning resolves every name, type and overload. Evaluation sees only wire bytes.
//! 2. A term takes its type from its receiver, downwards. A selector takes its type from its columns, upwards.
//! 3. A chain of operators is flat at every stage, so recursion is as deep as the text's nesting and no deeper.

mod access;
mod assign;
mod bind;
mod compose;
mod descending;
mod evaluate;
mod function;
mod infer;
mod invocation;
mod label;
mod mask;
mod overload;
mod scope;
mod selector;
mod signature;
mod tree;
mod type_name;

pub use assign::constant_kind;
pub use bind::Receiver;
pub use function::add;
pub use mask::{masked_value, plan_mask};
pub use scope::RowView;
pub use selector::{Accumulator, Selector};
pub use tree::Expr;
pub use type_name::resolve_type;
