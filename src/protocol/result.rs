//! The two results with a structure of their own: rows, and a change of the schema.

use super::ResultMetadata;
use super::metadata::HAS_MORE_PAGES;
use super::notation::Put;

/// The first `[int]` of a RESULT message.
pub(super) mod kind {
    pub const VOID: i32 = 1;
    pub const ROWS: i32 = 2;
    pub const SET_KEYSPACE: i32 = 3;
    pub const PREPARED: i32 = 4;
    pub const SCHEMA_CHANGE: i32 = 5;
}

/// Streams a Rows result straight into the reply buffer.
pub struct RowsWriter<'a> {
    out: &'a mut Vec<u8>,
    /// Where the metadata starts in `out`, with its flags and its count of columns.
    metadata_at: usize,
    /// Where the first row starts, just after the count of rows.
    rows_at: usize,
    rows: usize,
}

impl<'a> RowsWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>, metadata: &ResultMetadata, skip_metadata: bool) -> Self {
        out.int(kind::ROWS);
        let metadata_at = out.len();
        metadata.put(out, skip_metadata);
        out.int(0);
        Self { rows_at: out.len(), out, metadata_at, rows: 0 }
    }

    /// Appends the next column of the present row.
    #[inline(always)]
    pub fn value(&mut self, value: Option<&[u8]>) {
        self.out.bytes(value);
    }

    pub fn end_row(&mut self) {
        self.rows += 1;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The size of the rows so far.
    pub fn bytes(&self) -> usize {
        self.out.len() - self.rows_at
    }

    pub fn finish(self, paging_state: Option<&[u8]>) {
        self.out[self.rows_at - 4..self.rows_at].copy_from_slice(&(self.rows as i32).to_be_bytes());
        if let Some(state) = paging_state {
            // The state is known last, but belongs between the count of columns and their names.
            self.out[self.metadata_at + 3] |= HAS_MORE_PAGES as u8;
            let at = self.metadata_at + 8;
            self.out
                .splice(at..at, (state.len() as i32).to_be_bytes().into_iter().chain(state.iter().copied()));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaChange {
    pub kind: SchemaChangeKind,
    pub keyspace: String,
    pub object: SchemaObject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaChangeKind {
    Created,
    Updated,
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemaObject {
    Keyspace,
    Table(String),
    Type(String),
}

impl SchemaChange {
    /// Appends the part that the result and the event have in common.
    pub(super) fn put(&self, out: &mut Vec<u8>) {
        out.string(match self.kind {
            SchemaChangeKind::Created => "CREATED",
            SchemaChangeKind::Updated => "UPDATED",
            SchemaChangeKind::Dropped => "DROPPED",
        });
        let (target, name) = match &self.object {
            SchemaObject::Keyspace => ("KEYSPACE", None),
            SchemaObject::Table(name) => ("TABLE", Some(name)),
            SchemaObject::Type(name) => ("TYPE", Some(name)),
        };
        out.string(target);
        out.string(&self.keyspace);
        if let Some(name) = name {
            out.string(name);
        }
    }
}
