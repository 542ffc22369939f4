//! Materialized views.
//!
//! A view's store holds an *entry* for each row of the base that belongs in the view: one cell under the view's key,
//! whose value is a copy of the row's selected cells with their own stamps. The entry is stamped by the node's
//! clock, so the latest replaces all earlier ones whatever timestamps clients send.
//!
//! # Invariants
//!
//! 1. An entry is written or deleted only under its base partition's lock, from the base row as read under it.
//! 2. A write to the base is in one log record with its entries, or with a *doubt* of its partition.
//! 3. An entry of a doubted partition may be stale, but is never missing. A read checks it against the base, until
//!    a *sweep* that began after the doubt has mended it.
//! 4. A view may lack entries only until its *build* ends, and is not read before that.

mod entry;
mod read;
mod upkeep;
mod write;

pub use entry::unwrap_entry;
#[cfg(test)]
pub use upkeep::step;
pub use upkeep::{complete_views, help_build, rebuilding_views, tend};
pub use write::append_with_views;
