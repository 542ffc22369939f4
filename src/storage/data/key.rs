//! Keys, encoded so that storage compares nothing but bytes.
//!
//! A row's key is its partition (`token`, `length`, `partition key`) and then its clustering: one byte for the
//! static row, or another byte followed by each clustering value in its ordered encoding.
//!
//! # Invariants
//!
//! 1. No partition and no row key is a prefix of another.
//! 2. No byte that follows a whole partition or clustering value is 0xFF, so a prefix followed by 0xFF sorts
//!    after all keys that have the prefix and before every other greater key.

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::base::Result;
use crate::require;
use crate::schema::Column;
use crate::types::{KeyBuf, Token};

/// The longest partition key or clustering value.
pub const KEY_BYTES_MAX: usize = u16::MAX as usize;

pub(in crate::storage) const TOKEN_BYTES: usize = 8;
const HEADER_BYTES: usize = TOKEN_BYTES + 2;
pub(in crate::storage) const STATIC: &[u8] = &[0x10];
const ROW: u8 = 0x20;
pub(in crate::storage) const AFTER: u8 = 0xFF;
/// Longer than any length field, so it follows even the longest key of the last token.
pub(in crate::storage) const END: &[u8] = &[AFTER; HEADER_BYTES + 1];

/// The values of a key's columns, in wire bytes.
pub type KeyValues<'a> = SmallVec<&'a [u8], 4>;

/// An encoded partition key. Sorts in ring order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartitionKey(KeyBuf);

/// A borrowed [`PartitionKey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Partition<'a>(pub(in crate::storage) &'a [u8]);

impl PartitionKey {
    /// Takes one value for each partition key column. Fails if the key is too long.
    pub fn new(values: &[&[u8]]) -> Result<Self> {
        let framing = if values.len() > 1 { 3 } else { 0 };
        let length: usize = values.iter().map(|value| value.len() + framing).sum();
        require!(length <= KEY_BYTES_MAX, "Key length of {length} is longer than maximum of {KEY_BYTES_MAX}");
        let mut key = KeyBuf::new();
        key.extend_from_slice_copy(&[0; TOKEN_BYTES]);
        key.extend_from_slice_copy(&(length as u16).to_be_bytes());
        if let [value] = values {
            key.extend_from_slice_copy(value);
        } else {
            // Cassandra's composite form, which drivers hash too.
            for value in values {
                put_sized(&mut key, value);
                key.push(0);
            }
        }
        let token = encode_token(Token::of(&key[HEADER_BYTES..]));
        key[..TOKEN_BYTES].copy_from_slice(&token);
        Ok(Self(key))
    }

    pub fn borrow(&self) -> Partition<'_> {
        Partition(&self.0)
    }
}

impl<'a> Partition<'a> {
    /// Splits a row key or bound into its partition and its clustering. `None` if it is cut short.
    pub fn split(key: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let length = u16::from_be_bytes(*key.get(TOKEN_BYTES..)?.first_chunk()?);
        let (partition, clustering) = key.split_at_checked(HEADER_BYTES + usize::from(length))?;
        Some((Self(partition), clustering))
    }

    /// The partition of a key that storage itself made.
    pub(in crate::storage) fn of(key: &'a [u8]) -> Self {
        Self::split(key).expect("a stored key starts with its partition").0
    }

    pub fn to_key(self) -> PartitionKey {
        PartitionKey(self.0.into())
    }

    pub fn encoded(self) -> &'a [u8] {
        self.0
    }

    pub fn token(self) -> Token {
        Token((ring_position(self.0) ^ (1 << 63)) as i64)
    }

    /// The key as Cassandra serializes it.
    pub fn serialized(self) -> &'a [u8] {
        &self.0[HEADER_BYTES..]
    }

    /// The value of each of the key's `count` columns.
    #[inline]
    pub fn values(self, count: usize) -> KeyValues<'a> {
        let (mut rest, mut values) = (self.serialized(), KeyValues::new());
        for _ in 0..count {
            let part = if count == 1 {
                Some(rest)
            } else {
                take_sized(&mut rest).filter(|_| rest.split_off_first().is_some())
            };
            values.push(part.unwrap_or_default());
        }
        values
    }

    /// The key of a clustering or bound in this partition.
    #[inline]
    pub fn join(self, clustering: &[u8]) -> KeyBuf {
        concat(self.0, clustering)
    }

    /// The bound after every row of this partition.
    #[inline]
    pub fn end(self) -> KeyBuf {
        self.join(&[AFTER])
    }
}

#[inline]
pub(in crate::storage) fn concat(head: &[u8], tail: &[u8]) -> KeyBuf {
    let mut key = KeyBuf::new();
    concat_into(&mut key, head, tail);
    key
}

/// For hot paths: moving a key just after its bytes were written stalls the processor.
#[inline]
pub(in crate::storage) fn concat_into(key: &mut KeyBuf, head: &[u8], tail: &[u8]) {
    key.clear();
    key.extend_from_slice_copy(head);
    key.extend_from_slice_copy(tail);
}

/// Whether bytes from the disk are a whole partition, and then the clustering of its static row or of another.
#[inline]
pub(in crate::storage) fn is_row_key(key: &[u8]) -> bool {
    Partition::split(key).is_some_and(|(_, clustering)| match clustering {
        [ROW, AFTER, ..] => false,
        [ROW, ..] => true,
        other => other == STATIC,
    })
}

fn encode_token(token: Token) -> [u8; TOKEN_BYTES] {
    (token.0 as u64 ^ (1 << 63)).to_be_bytes()
}

/// The first eight bytes of a key or bound as a number: for a row, its token counted from the ring's start.
pub(in crate::storage) fn ring_position(key: &[u8]) -> u64 {
    u64::from_be_bytes(key.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; TOKEN_BYTES];
        padded[..key.len()].copy_from_slice(key);
        padded
    }))
}

/// The first values of a clustering key, encoded: all of them name a row, and fewer name a run of rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clustering(KeyBuf);

impl Default for Clustering {
    fn default() -> Self {
        Self([ROW][..].into())
    }
}

impl Clustering {
    /// Takes a value for each of the first `columns`.
    pub fn new(columns: &[Column], values: &[&[u8]]) -> Self {
        let mut clustering = Self::default();
        columns.iter().zip(values).for_each(|(column, value)| clustering.push(column, value));
        clustering
    }

    /// Appends the value of the next clustering column.
    pub fn push(&mut self, column: &Column, value: &[u8]) {
        let start = self.0.len();
        column.ty.encode_ordered(value, &mut self.0);
        if column.is_descending() {
            self.0[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }

    /// The bound before every row that starts with these values, in storage order. For a whole clustering it
    /// equals the row's own encoding.
    pub fn before(&self) -> KeyBuf {
        self.0.clone()
    }

    /// The bound after every row that starts with these values, in storage order.
    pub fn after(&self) -> KeyBuf {
        let mut bound = self.0.clone();
        bound.push(AFTER);
        bound
    }

    pub fn slice(&self) -> Slice {
        Slice { start: self.before(), end: self.after() }
    }

    pub(in crate::storage) fn encoded(&self) -> &[u8] {
        &self.0
    }
}

/// The rows of a partition from `start` up to, but without, `end`. Empty if `start >= end`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slice {
    pub start: KeyBuf,
    pub end: KeyBuf,
}

impl Slice {
    pub fn all() -> Self {
        Clustering::default().slice()
    }

    /// The rows whose encoded clustering starts with `prefix`.
    pub fn around(prefix: &[u8]) -> Self {
        Clustering(prefix.into()).slice()
    }

    pub fn contains(&self, clustering: &[u8]) -> bool {
        &self.start[..] <= clustering && clustering < &self.end[..]
    }
}

/// A stretch of the whole key space, from `start` up to, but without, `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: KeyBuf,
    pub end: KeyBuf,
}

impl Span {
    pub fn all() -> Self {
        Self::tokens(Token(i64::MIN), Token(i64::MAX))
    }

    #[inline]
    pub fn contains(&self, key: &[u8]) -> bool {
        &self.start[..] <= key && key < &self.end[..]
    }

    /// The partitions with tokens from `first` to `last`, both included.
    pub fn tokens(first: Token, last: Token) -> Self {
        let end = match last.0.checked_add(1) {
            Some(next) => encode_token(Token(next))[..].into(),
            None => END.into(),
        };
        Self { start: encode_token(first)[..].into(), end }
    }
}

/// The clustering values as sent, for a table whose encoding would lose something (`1.0` and `1.00`).
pub(in crate::storage) fn spelling(columns: &[Column], values: &[&[u8]]) -> KeyBuf {
    let mut spelling = KeyBuf::new();
    if !columns.iter().all(|column| column.ty.is_decodable()) {
        values.iter().for_each(|value| put_sized(&mut spelling, value));
    }
    spelling
}

/// The wire values of a row's clustering: from its spelling if it has one, or else from its key.
pub(in crate::storage) fn clustering_values<'a>(
    columns: &[Column],
    clustering: &'a [u8],
    spelling: &'a [u8],
    arena: &'a Bump,
) -> KeyValues<'a> {
    let mut values = KeyValues::new();
    put_clustering_values(columns, clustering, spelling, arena, &mut values);
    values
}

#[inline(always)]
pub(in crate::storage) fn put_clustering_values<'a>(
    columns: &[Column],
    clustering: &'a [u8],
    mut spelling: &'a [u8],
    arena: &'a Bump,
    values: &mut KeyValues<'a>,
) {
    let (is_spelled, mut rest) = (!spelling.is_empty(), &clustering[1..]);
    for column in columns {
        values.push(if is_spelled {
            take_sized(&mut spelling).unwrap_or_default()
        } else {
            column.ty.decode_ordered(&mut rest, if column.is_descending() { 0xFF } else { 0 }, arena)
        });
    }
}

fn put_sized(out: &mut KeyBuf, value: &[u8]) {
    out.extend_from_slice_copy(&(value.len() as u16).to_be_bytes());
    out.extend_from_slice_copy(value);
}

fn take_sized<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::from_be_bytes(*input.split_off(..2)?.first_chunk()?);
    input.split_off(..usize::from(length))
}
