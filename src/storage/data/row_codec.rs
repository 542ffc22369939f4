//! A row's bytes, which are the same in the commit log, a memtable and an SSTable.
//!
//! A row is a list of items. Each starts with a tag: its kind, and how its stamp differs from the one before.

use super::cell::{Cell, Deletion, Life, Stamp};
use super::row::{Dropped, Row};
use super::varint::{
    put_bytes, put_signed, put_varint, take_array, take_byte, take_bytes, take_signed, take_varint,
    try_bytes, try_varint, unzigzag,
};
use crate::base::{Second, Timestamp, prefetch};
use crate::schema::ColumnId;

/// The commonest item has only this bit and its value's length: a cell of the next column, with the same stamp.
const SHORT: u8 = 0x80;

const KIND: u8 = 0b0111;
const CELL: u8 = 0;
const ELEMENT: u8 = 1;
const MARKER: u8 = 2;
const DELETION: u8 = 3;
const SPELLING: u8 = 4;

const NEW_TIMESTAMP: u8 = 0b1000;

const NEW_LIFE: u8 = 0b0111_0000;
const LASTING: u8 = 1 << 4;
const EXPIRING: u8 = 2 << 4;
const DELETED: u8 = 3 << 4;
const CLEARED: u8 = 4 << 4;

/// Cursors fetch this much of a row ahead of its use.
const SMALL_ROW_BYTES: usize = 512;
const PREFETCH_BYTES_MAX: usize = 8 << 10;

const FIRST_STAMP: Stamp = Stamp { timestamp: Timestamp(0), life: Life::Lasting };

/// Appends a reconciled row. `spelling` is empty unless its key loses the clustering's wire bytes.
pub fn encode_row(row: &Row, spelling: &[u8], out: &mut Vec<u8>) {
    let mut last = FIRST_STAMP;
    if !spelling.is_empty() {
        out.push(SPELLING);
        put_bytes(out, spelling);
    }
    if let Some(deletion) = row.deletion {
        put_tag(out, DELETION, Stamp::deleted(deletion), &mut last);
    }
    if let Some(marker) = row.marker {
        put_tag(out, MARKER, marker, &mut last);
    }
    let mut next_column = None;
    for cell in &row.cells {
        let follows = next_column.replace(cell.column.0.wrapping_add(1)) == Some(cell.column.0);
        if follows && cell.stamp == last && cell.path.is_empty() && cell.value.len() < SHORT.into() {
            out.push(SHORT | cell.value.len() as u8);
            out.extend_from_slice(cell.value);
            continue;
        }
        put_tag(out, if cell.path.is_empty() { CELL } else { ELEMENT }, cell.stamp, &mut last);
        put_varint(out, cell.column.0.into());
        if !cell.path.is_empty() {
            put_bytes(out, cell.path);
        }
        put_bytes(out, cell.value);
    }
}

#[inline(always)]
fn put_tag(out: &mut Vec<u8>, tag: u8, stamp: Stamp, last: &mut Stamp) {
    if stamp == *last { out.push(tag) } else { put_tag_with_stamp(out, tag, stamp, last) }
}

fn put_tag_with_stamp(out: &mut Vec<u8>, mut tag: u8, stamp: Stamp, last: &mut Stamp) {
    let at = out.len();
    out.push(tag);
    if stamp.timestamp != last.timestamp {
        tag |= NEW_TIMESTAMP;
        match last.timestamp.0 {
            // High bytes first, so that a block can leave out those that its rows share.
            0 => out.extend_from_slice(&stamp.timestamp.0.to_be_bytes()),
            last => put_signed(out, stamp.timestamp.0.wrapping_sub(last)),
        }
    }
    if stamp.life != last.life {
        tag |= match stamp.life {
            Life::Lasting => LASTING,
            Life::Expiring { ttl, .. } => {
                put_varint(out, ttl.into());
                EXPIRING
            }
            Life::Deleted(_) => DELETED,
            Life::Cleared(_) => CLEARED,
        };
        if stamp.life != Life::Lasting {
            put_varint(out, stamp.dies().0.into());
        }
    }
    out[at] = tag;
    *last = stamp;
}

#[inline]
fn take_stamp(input: &mut &[u8], tag: u8, stamp: &mut Stamp) {
    if tag & NEW_TIMESTAMP != 0 {
        stamp.timestamp.0 = match stamp.timestamp.0 {
            0 => i64::from_be_bytes(take_array(input)),
            last => last.wrapping_add(take_signed(input)),
        };
    }
    let mut number = || take_varint(input) as u32;
    match tag & NEW_LIFE {
        LASTING => stamp.life = Life::Lasting,
        EXPIRING => stamp.life = Life::Expiring { ttl: number(), expiry: Second(number()) },
        DELETED => stamp.life = Life::Deleted(Second(number())),
        CLEARED => stamp.life = Life::Cleared(Second(number())),
        _ => {}
    }
}

/// Whether bytes from the disk are whole items, which [`StoredRow::absorb`] takes on trust.
#[inline]
pub fn is_row(mut bytes: &[u8]) -> bool {
    let mut timestamp = 0;
    while let Some(&tag) = bytes.split_off_first() {
        if skip_item(&mut bytes, tag, &mut timestamp).is_none() {
            return false;
        }
    }
    true
}

#[inline(always)]
fn skip_item(input: &mut &[u8], tag: u8, timestamp: &mut i64) -> Option<()> {
    if tag >= SHORT {
        return input.split_off(..usize::from(tag - SHORT)).map(drop);
    }
    if tag & NEW_TIMESTAMP != 0 {
        *timestamp = match *timestamp {
            0 => i64::from_be_bytes(*input.split_off(..8)?.first_chunk()?),
            last => last.wrapping_add(unzigzag(try_varint(input)?)),
        };
    }
    let life_numbers = match tag & NEW_LIFE {
        0 | LASTING => 0,
        DELETED | CLEARED => 1,
        EXPIRING => 2,
        _ => return None,
    };
    let (numbers, strings) = match tag & KIND {
        CELL => (1, 1),
        ELEMENT => (1, 2),
        MARKER | DELETION => (0, 0),
        SPELLING => (0, 1),
        _ => return None,
    };
    (0..life_numbers + numbers).try_for_each(|_| try_varint(input).map(drop))?;
    (0..strings).try_for_each(|_| try_bytes(input).map(drop))
}

/// The stored versions of one row, on their way to being merged.
#[derive(Default)]
pub struct StoredRow<'a> {
    pub row: Row<'a>,
    pub spelling: &'a [u8],
    /// How many encoded versions were absorbed.
    pub versions: usize,
    /// The bytes of the only version, until a merge changes it. Whoever else changes the row clears this.
    pub verbatim: Option<&'a [u8]>,
}

impl<'a> StoredRow<'a> {
    /// Adds an encoded version. The first spelling stays.
    pub fn absorb(&mut self, mut bytes: &'a [u8]) {
        self.verbatim = (self.versions == 0).then_some(bytes);
        self.versions += 1;
        // Each item's place follows from the one before, so a cold row would take its cache misses one by one.
        if let Some(rest) = bytes.get(SMALL_ROW_BYTES..) {
            prefetch(&rest[..rest.len().min(PREFETCH_BYTES_MAX)]);
        }
        let (input, row, mut stamp) = (&mut bytes, &mut self.row, FIRST_STAMP);
        let mut column = ColumnId(0);
        while !input.is_empty() {
            let tag = take_byte(input);
            if tag >= SHORT {
                column.0 = column.0.wrapping_add(1);
                let value = input.split_off(..usize::from(tag - SHORT)).expect("stored bytes are whole");
                row.cells.push(Cell { column, path: &[], stamp, value });
                continue;
            }
            take_stamp(input, tag, &mut stamp);
            match tag & KIND {
                kind @ (CELL | ELEMENT) => {
                    column = ColumnId(take_varint(input) as u32);
                    let path = if kind == ELEMENT { take_bytes(input) } else { &[] };
                    row.cells.push(Cell { column, path, stamp, value: take_bytes(input) });
                }
                MARKER => {
                    if row.marker.is_none_or(|marker| marker.precedence() < stamp.precedence()) {
                        row.marker = Some(stamp);
                    }
                }
                DELETION => {
                    let deletion = Deletion { timestamp: stamp.timestamp, second: stamp.dies() };
                    row.deletion = row.deletion.max(Some(deletion));
                }
                _ => {
                    let spelling = take_bytes(input);
                    if self.spelling.is_empty() {
                        self.spelling = spelling;
                    }
                }
            }
        }
    }

    /// Merges the versions, under a `wider` deletion if there is one.
    #[inline]
    pub fn merge(&mut self, wider: Option<Deletion>, dropped: &[Dropped]) {
        if self.versions > 1 {
            self.row.keep_winners();
        } else if wider.is_none() && dropped.is_empty() {
            // Each stored version is already reconciled.
            return;
        }
        self.verbatim = None;
        self.row.hide(wider, dropped);
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        encode_row(&self.row, self.spelling, out);
    }
}
