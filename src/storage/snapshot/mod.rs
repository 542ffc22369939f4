//! Snapshots: hard links to the SSTables of some tables at one moment, with a manifest and the schema.
//!
//! Hard links cannot cross disks, so a snapshot has a *part* in `snapshots/TAG/` of each directory of the node.
//!
//! # Invariants
//!
//! 1. Every part's links are durable before any part gets its manifest.
//! 2. A snapshot is used only through `Snapshot::open`, which refuses one that lacks anything.
//! 3. Whoever makes, lists or removes snapshots holds the catalog's `snapshotting` lock, and takes it first.

mod automatic;
mod expiry;
mod format;
mod import;
mod inventory;
mod restore;
mod take;

pub use automatic::finish_retirements;
pub use expiry::expire_snapshots;
pub use inventory::{SnapshotState, SnapshotSummary};
pub use restore::Restore;

use crate::storage::shared::Shared;

/// Writes a schema as the statements that create it. Storage knows no CQL, so this is passed in.
pub type SchemaPrinter = fn(&crate::schema::Schema) -> String;

/// An engine's snapshots, to take, list, clear or import from.
#[derive(Clone, Copy)]
pub struct Snapshots<'a> {
    shared: &'a Shared,
}

impl<'a> Snapshots<'a> {
    pub(super) fn of(shared: &'a Shared) -> Self {
        Self { shared }
    }
}
