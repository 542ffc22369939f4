//! The CQL native protocol, versions 3 to 5: bytes to segments to frames to messages, and back. It knows no tables.
//!
//! # Invariants
//!
//! 1. A request borrows from its frame: no value is copied.
//! 2. No length that a client claims is allocated before it has been checked.
//! 3. Replies are encoded for version 5, straight into the connection's buffer. The few things that differ in
//!    older versions are rewritten afterwards.

mod compression;
mod consistency;
mod downgrade;
mod error;
mod frame;
mod metadata;
mod notation;
mod request;
pub mod response;
mod result;
mod segment;
mod version;

#[cfg(test)]
mod tests;

pub use compression::Compression;
pub use consistency::Consistency;
pub use error::{Attempt, Operation, WriteType};
pub use frame::{EVENT_STREAM, Framing, HEADER_BYTES, Header, Opcode};
pub use metadata::{ColumnSpec, MarkerMetadata, ResultMetadata};
pub use request::{Batch, BatchStatement, Parameters, Request};
pub use result::{RowsWriter, SchemaChange, SchemaChangeKind, SchemaObject};
pub use segment::{SegmentFormat, Wrapping};
pub use version::Version;

/// Builds an [`Error::Protocol`](crate::base::Error::Protocol) from a format string.
#[macro_export]
macro_rules! malformed {
    ($($format:tt)*) => { $crate::base::Error::Protocol(format!($($format)*)) };
}
