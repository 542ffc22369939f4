//! One table's data: which memtables and runs hold it, and what reads have learned of them.

pub mod activity;
pub mod doubts;
pub mod marks;
pub mod run;
pub mod store;
pub mod view;
