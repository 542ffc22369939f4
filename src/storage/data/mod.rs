//! Keys, rows and deletions, and their bytes. Nothing here knows where they are kept.

pub mod cell;
pub mod column;
pub mod fragment;
pub mod key;
pub mod operation;
pub mod order;
pub mod postings;
pub mod row;
pub mod row_codec;
pub mod tree;
pub mod varint;
