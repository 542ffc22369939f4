//! What an engine holds beside its tables' rows: what they share, and the manifest that names their files.

pub mod ledger;
pub mod manifest;
pub mod reserve;
pub mod resources;
