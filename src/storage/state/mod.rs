//! What an engine holds beside its tables' rows, and the manifest that makes it durable.

pub mod catalog;
pub mod ledger;
pub mod manifest;
pub mod resources;
pub mod view_notes;
