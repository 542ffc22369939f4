//! The storage engine: commit log, memtables, SSTables, the merge, compaction and the manifest.
//!
//! It knows tables and types, but no CQL text and no frames. Each group of modules uses only those above it.

// Keys, rows and deletions, and their bytes.
mod data;
pub(crate) mod document;
mod signal;
mod vectors;

// The sources of a table's data.
mod memtable;
mod sstable;
mod table;

// Writing to them, and reading from them.
mod merge;
mod mutation;
mod read;

// What makes them durable.
mod log;
mod state;

// Moving data between them.
mod compaction;
mod snapshot;
mod upkeep;

// The engine that runs it all.
mod engine;
mod materialized;

// Looking inside it.
mod inspect;

// Finding damage, and salvaging the rest.
mod repair;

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
pub use engine::locks::PartitionLocks;
pub use engine::{Engine, Usage};
pub use inspect::{Bound, Census, Content, LoneFile, Tombstones};
pub use log::LogTicket;
pub use mutation::Mutation;
pub use read::{
    Flow, LiveRow, Lookup, Nearest, Predicate, Read, ReadContext, ReadStats, RowSink, Scope, Statics,
};
pub use repair::{Choose, Finding, Loss, Repair, Scrub, Verification, verify_stopped};
pub use snapshot::{Restore, SchemaPrinter, SnapshotState, SnapshotSummary, TableSummary};
pub use table::store::{SizeEstimate, TableStore};
