//! Writing SSTables and their side files, and keeping room for them. Compaction builds on this.

pub mod column_map;
pub mod flush;
pub mod index_build;
pub mod purge;
pub mod rewrite;
pub mod room;
