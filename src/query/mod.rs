//! Plans statements against the schema, and runs the plans against storage.
//!
//! docs/architecture.md gives the order of its modules.

mod access;
mod call;
mod context;
mod ddl;
mod describe;
mod execution;
mod expr;
mod oversight;
mod planner;
mod prepared;
mod processor;
mod reading;
mod restrictions;
mod select;
mod statement;
mod summarize;
mod summary;
mod templates;
mod trace;
mod write;

pub use call::Call;
pub use context::Context;
pub use describe::schema_script;
pub use execution::Reply;
pub use oversight::Oversight;
pub use processor::{Effect, Processor};
pub use reading::partition_text;
pub use summary::Summary;
pub use trace::{OpenTrace, ReadTotals, Trace};
