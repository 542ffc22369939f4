//! INSERT, UPDATE, DELETE and batches.
//!
//! A [`WritePlan`] is bound to its values as a `Statement`, and a `Writer` turns the statements of one request
//! into one mutation.
//!
//! # Invariants
//!
//! 1. A request is applied whole or not at all: nothing reaches storage before its last check has passed.
//! 2. Whatever reads before it writes (a condition, a counter, a list changed by index or by value) holds its
//!    partitions' locks from before the read until the mutation is applied.
//! 3. Conditions and counters ignore the client's timestamp. Theirs is issued under the lock, so it is above that
//!    of every such write that they have read.

mod batch;
mod condition;
mod conditional;
mod counter;
mod current;
mod json;
mod limits;
mod operation;
mod plan;
mod row;
mod run;
mod statement;
mod stored;
mod thresholds;
mod using;
mod writer;

pub use batch::{BatchPlan, run_batch};
pub use plan::WritePlan;
