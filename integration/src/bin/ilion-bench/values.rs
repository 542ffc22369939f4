//! The benchmark's data. Every value follows from a number, so answers are checked with nothing stored.

use std::slice::ChunksExact;

use anyhow::{Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::{Frame, Outcome, RowsView};

pub type Key = [u8; 12];
pub type Text = [u8; 40];
pub type Columns = [Text; 5];

pub const COLUMN_NAMES: &str = "c0, c1, c2, c3, c4";

/// `k` and the row's number in eleven digits.
pub fn key(mut row: u64) -> Key {
    let mut key = [b'k'; _];
    for digit in key[1..].iter_mut().rev() {
        *digit = b'0' + (row % 10) as u8;
        row /= 10;
    }
    key
}

/// An `int` on the wire. The options keep row numbers in its range.
pub fn int(number: u64) -> [u8; 4] {
    (number as u32).to_be_bytes()
}

/// Random text that LZ4 cannot shrink, over the 32 characters from `<` to `[`, which need no escapes.
#[inline]
fn fill_with_text(seed: u64, words: &mut [[u8; 8]]) {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let mut random = Rng::with_seed(seed);
    for word in words {
        *word = ((random.u64(..) & (0x1F * EACH_BYTE)) + u64::from(b'<') * EACH_BYTE).to_le_bytes();
    }
}

/// The values of a row of the method's shape.
pub fn columns(seed: u64) -> Columns {
    let mut columns: Columns = [[0; _]; _];
    fill_with_text(seed, columns.as_flattened_mut().as_chunks_mut().0);
    columns
}

/// Makes the values of rows of any shape. For the method's they equal [`columns`].
#[derive(Clone)]
pub struct Texts {
    words: Vec<[u8; 8]>,
    pub columns: usize,
    value_bytes: usize,
}

impl Texts {
    pub fn new(columns: usize, value_bytes: usize) -> Self {
        Self { words: vec![[0; _]; (columns * value_bytes).div_ceil(8)], columns, value_bytes }
    }

    /// Makes the values of several rows at once.
    pub fn times(self, rows: usize) -> Self {
        Self::new(self.columns * rows, self.value_bytes)
    }

    pub fn of(&mut self, seed: u64) -> ChunksExact<'_, u8> {
        fill_with_text(seed, &mut self.words);
        self.words.as_flattened()[..self.columns * self.value_bytes].chunks_exact(self.value_bytes)
    }
}

pub fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'\'');
    out.extend_from_slice(text);
    out.push(b'\'');
}

/// Replaces `out` with a row's JSON, spaced the way SELECT JSON spaces it.
pub fn json(key: &Key, columns: &Columns, out: &mut Vec<u8>) {
    out.clear();
    out.extend_from_slice(br#"{"key": ""#);
    out.extend_from_slice(key);
    for (digit, column) in (b'0'..).zip(columns) {
        out.extend_from_slice(br#"", "c"#);
        out.push(digit);
        out.extend_from_slice(br#"": ""#);
        out.extend_from_slice(column);
    }
    out.extend_from_slice(br#""}"#);
}

/// A result that has the expected shape. Its cells are checked in order.
pub struct Answer<'a>(RowsView<'a>);

impl<'a> Answer<'a> {
    /// Checks that `frame` is a last page of `rows` by `columns`, and that `check` takes all its cells.
    pub fn check(
        frame: &Frame<'a>,
        rows: u64,
        columns: usize,
        check: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let view = frame.rows()?;
        let shape = (view.row_count as u64, view.column_count);
        ensure!(shape == (rows, columns), "expected {rows} rows of {columns} columns, got {shape:?}");
        ensure!(view.paging_state.is_none(), "expected one page, got more");
        let mut answer = Self(view);
        check(&mut answer)?;
        Ok(answer.0.finish()?)
    }

    /// The next cell, where the caller does not know it beforehand. A null reads as empty.
    pub fn take(&mut self) -> Result<&'a [u8]> {
        Ok(self.0.cell()?.unwrap_or_default())
    }

    pub fn expect(&mut self, expected: &[u8]) -> Result<()> {
        expect_equal(self.take()?, expected)
    }

    pub fn expect_all<'b>(&mut self, mut cells: impl Iterator<Item = &'b [u8]>) -> Result<()> {
        cells.try_for_each(|cell| self.expect(cell))
    }

    pub fn expect_columns(&mut self, seed: u64) -> Result<()> {
        columns(seed).iter().try_for_each(|column| self.expect(column))
    }
}

#[inline]
pub fn expect_equal(actual: &[u8], expected: &[u8]) -> Result<()> {
    ensure!(actual == expected, "expected {}, got {}", shown(expected), shown(actual));
    Ok(())
}

/// For a message. A long value is cut short.
pub fn shown(cell: &[u8]) -> String {
    match cell.split_at_checked(400) {
        Some((start, _)) => format!("{} bytes from \"{}\"", cell.len(), start.escape_ascii()),
        None => format!("\"{}\"", cell.escape_ascii()),
    }
}

pub fn expect_void(frame: &Frame) -> Result<()> {
    let outcome = frame.reply()?.outcome;
    ensure!(matches!(outcome, Outcome::Void), "expected an empty result, got {outcome:?}");
    Ok(())
}
