//! The storage engine: commit log, memtables, SSTables, the merge, compaction and the manifest.
//!
//! It knows tables and types, but no CQL text and no frames. docs/architecture.md gives the order of its modules.

mod catalog;
mod compaction;
mod courtesy;
mod data;
pub(crate) mod document;
mod engine;
mod inspect;
mod log;
mod materialized;
mod memtable;
mod merge;
mod mutation;
mod read;
mod repair;
mod shared;
mod signal;
mod snapshot;
mod sstable;
mod state;
mod table;
mod upkeep;
mod vectors;

#[cfg(any(test, feature = "fuzz"))]
#[cfg_attr(not(test), allow(dead_code, reason = "only tests inject faults"))]
pub(crate) mod simulated;
#[cfg(test)]
pub(crate) mod tests;

pub use data::cell::{Cell, Deletion, Life, Stamp};
pub use data::column::{assemble, cells_of, spread};
pub use data::key::{Clustering, KEY_BYTES_MAX, KeyValues, Partition, PartitionKey, Slice, Span};
pub use data::postings::Sought;
pub use data::row::Row;
pub use engine::Engine;
pub use inspect::{Bound, Census, Content, LoneFile, Tombstones};
pub use log::LogTicket;
pub use mutation::Mutation;
pub use read::{
    Flow, LiveRow, Lookup, Nearest, Predicate, Read, ReadContext, ReadStats, RowSink, Scope, Statics,
};
pub use repair::{Repair, Scrub, Verification, verify_stopped};
pub use snapshot::{Restore, SnapshotState, SnapshotSummary};
pub use table::store::TableStore;
