//! One table's data: which memtables and runs hold it, and what reads have learned of them.

pub mod activity;
pub mod marks;
pub mod run;
pub mod store;
pub mod view_links;
