//! Decodes responses, strictly: a body that ends early or late is an error.

use super::frame::{Frame, Reader, Version};
use super::metadata::{Column, METADATA_CHANGED, MORE_PAGES, read_columns};
use super::{Error, Result, ServerError};

const ERROR: u8 = 0x00;
const READY: u8 = 0x02;
const AUTHENTICATE: u8 = 0x03;
const SUPPORTED: u8 = 0x06;
const RESULT: u8 = 0x08;
const AUTH_SUCCESS: u8 = 0x10;
const WARNING_FLAG: u8 = 0x08;
const KIND_ROWS: i32 = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub outcome: Outcome,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// READY or AUTH_SUCCESS.
    Ready,
    /// Holds the authenticator's class.
    Authenticate(String),
    Supported(Vec<(String, Vec<String>)>),
    Void,
    Rows(Rows),
    SetKeyspace(String),
    Prepared(Prepared),
    SchemaChange(SchemaChange),
}

pub type Row = Vec<Option<Vec<u8>>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rows {
    /// Empty when the server skipped the metadata.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub paging_state: Option<Vec<u8>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prepared {
    /// For [`Statement::Prepared`](super::Statement::Prepared). In version 5 it is the statement's id and the
    /// result metadata id, each with its length.
    pub id: Vec<u8>,
    pub markers: Vec<Column>,
    pub partition_key_markers: Vec<u16>,
    pub result_columns: Vec<Column>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SchemaChange {
    pub change: String,
    pub target: String,
    pub keyspace: String,
    pub name: Option<String>,
}

/// A page of rows, read in place: take `row_count` times `column_count` cells, then call `finish`.
#[derive(Debug, Clone)]
pub struct RowsView<'a> {
    pub column_count: usize,
    pub row_count: usize,
    pub paging_state: Option<&'a [u8]>,
    cells: Reader<'a>,
}

impl<'a> RowsView<'a> {
    fn read(mut reader: Reader<'a>, columns: Option<&mut Vec<Column>>) -> Result<Self> {
        let (flags, column_count) = (reader.int()?, reader.count()?);
        let paging_state = if flags & MORE_PAGES != 0 { reader.bytes()? } else { None };
        if flags & METADATA_CHANGED != 0 {
            reader.short_bytes()?;
        }
        read_columns(&mut reader, flags, column_count, columns)?;
        Ok(Self { column_count, row_count: reader.count()?, paging_state, cells: reader })
    }

    /// The next cell, or `None` for a null.
    pub fn cell(&mut self) -> Result<Option<&'a [u8]>> {
        self.cells.bytes()
    }

    /// Skips `nth` cells, and gives the next.
    pub fn nth_cell(&mut self, nth: usize) -> Result<Option<&'a [u8]>> {
        (0..nth).try_for_each(|_| self.cell().map(drop))?;
        self.cell()
    }

    pub fn finish(&self) -> Result<()> {
        self.cells.expect_end()
    }
}

impl<'a> Frame<'a> {
    pub fn reply(&self) -> Result<Reply> {
        let (mut reader, warnings) = self.open()?;
        let outcome = match self.opcode {
            READY => Outcome::Ready,
            AUTHENTICATE => Outcome::Authenticate(reader.string()?),
            AUTH_SUCCESS => reader.bytes().map(|_| Outcome::Ready)?,
            SUPPORTED => Outcome::Supported(
                (0..reader.short()?)
                    .map(|_| Ok((reader.string()?, reader.string_list()?)))
                    .collect::<Result<_>>()?,
            ),
            RESULT => read_result(&mut reader, self.version)?,
            _ => return Err(Error::Malformed("an unexpected opcode")),
        };
        reader.expect_end()?;
        Ok(Reply { outcome, warnings })
    }

    /// The rows of a result, without copying them.
    pub fn rows(&self) -> Result<RowsView<'a>> {
        let (mut reader, _warnings) = self.open()?;
        if self.opcode != RESULT || reader.int()? != KIND_ROWS {
            return Err(Error::Malformed("the result has no rows"));
        }
        RowsView::read(reader, None)
    }

    /// Reads the warnings before the message, and turns an ERROR into `Err`.
    fn open(&self) -> Result<(Reader<'a>, Vec<String>)> {
        let mut reader = Reader(self.body);
        let warnings = match self.flags {
            0 => Vec::new(),
            WARNING_FLAG => reader.string_list()?,
            _ => return Err(Error::Malformed("a frame flag that was not asked for")),
        };
        if self.opcode == ERROR {
            let (code, message) = (reader.int()?, reader.string()?);
            return Err(Box::new(ServerError { code, message, details: reader.0.to_vec(), warnings }).into());
        }
        Ok((reader, warnings))
    }
}

fn read_result(reader: &mut Reader, version: Version) -> Result<Outcome> {
    Ok(match reader.int()? {
        1 => Outcome::Void,
        KIND_ROWS => Outcome::Rows(read_rows(reader)?),
        3 => Outcome::SetKeyspace(reader.string()?),
        4 => Outcome::Prepared(read_prepared(reader, version)?),
        5 => Outcome::SchemaChange(read_schema_change(reader)?),
        _ => return Err(Error::Malformed("an unknown kind of result")),
    })
}

fn read_rows(reader: &mut Reader) -> Result<Rows> {
    let mut columns = Vec::new();
    let mut view = RowsView::read(reader.clone(), Some(&mut columns))?;
    let rows = (0..view.row_count)
        .map(|_| (0..view.column_count).map(|_| Ok(view.cell()?.map(<[u8]>::to_vec))).collect())
        .collect::<Result<_>>()?;
    reader.0 = view.cells.0;
    Ok(Rows { columns, rows, paging_state: view.paging_state.map(<[u8]>::to_vec) })
}

fn read_prepared(reader: &mut Reader, version: Version) -> Result<Prepared> {
    let (whole, mut id) = (reader.0, reader.short_bytes()?.to_vec());
    if version == Version::V5 {
        reader.short_bytes()?;
        id = whole[..whole.len() - reader.0.len()].to_vec();
    }
    let (mut markers, mut result_columns) = (Vec::new(), Vec::new());
    let (flags, count) = (reader.int()?, reader.count()?);
    let partition_key_markers = (0..reader.count()?).map(|_| reader.short()).collect::<Result<_>>()?;
    read_columns(reader, flags, count, Some(&mut markers))?;
    let (flags, count) = (reader.int()?, reader.count()?);
    read_columns(reader, flags, count, Some(&mut result_columns))?;
    Ok(Prepared { id, markers, partition_key_markers, result_columns })
}

fn read_schema_change(reader: &mut Reader) -> Result<SchemaChange> {
    let (change, target, keyspace) = (reader.string()?, reader.string()?, reader.string()?);
    let name = (target != "KEYSPACE").then(|| reader.string()).transpose()?;
    if matches!(target.as_str(), "FUNCTION" | "AGGREGATE") {
        let _argument_types = reader.string_list()?;
    }
    Ok(SchemaChange { change, target, keyspace, name })
}
