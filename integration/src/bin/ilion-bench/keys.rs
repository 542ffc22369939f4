//! Partition keys of each type. A key follows from its row's number, and gives that number back.

use std::io::Write;

use clap::ValueEnum;
use fastrand::Rng;

use crate::values;

const BUCKETS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum KeyType {
    Text,
    Bigint,
    Uuid,
    /// An int and a text.
    Composite,
}

impl KeyType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Bigint => "bigint",
            Self::Uuid => "uuid",
            Self::Composite => "composite",
        }
    }

    pub fn column_names(self) -> &'static str {
        if self == Self::Composite { "bucket, key" } else { "key" }
    }

    pub fn definition(self) -> String {
        if self == Self::Composite { "bucket int, key text".into() } else { format!("key {}", self.name()) }
    }

    /// With a marker for each part.
    pub fn restriction(self) -> &'static str {
        if self == Self::Composite { "bucket = ? AND key = ?" } else { "key = ?" }
    }

    pub fn key(self, row: u64) -> Key {
        let mut bytes = [0; _];
        match self {
            Self::Text | Self::Composite => {
                bytes[..4].copy_from_slice(&values::int(row % BUCKETS));
                bytes[4..].copy_from_slice(&values::key(row));
            }
            Self::Bigint => bytes = u128::from(row).to_be_bytes(),
            Self::Uuid => {
                bytes = ((Rng::with_seed(row).u128(..) << 32) | u128::from(row)).to_be_bytes();
                // The version and the variant of a random UUID.
                (bytes[6], bytes[8]) = (0x40 | bytes[6] & 0x0F, 0x80 | bytes[8] & 0x3F);
            }
        }
        Key { kind: self, row, bytes }
    }

    /// The row whose key would end in this part.
    pub fn row(self, last_part: &[u8]) -> Option<u64> {
        match self {
            Self::Text | Self::Composite => str::from_utf8(last_part.get(1..)?).ok()?.parse().ok(),
            Self::Bigint | Self::Uuid => Some(u32::from_be_bytes(*last_part.last_chunk()?).into()),
        }
    }
}

pub struct Key {
    kind: KeyType,
    row: u64,
    /// The parts, aligned to the end.
    bytes: [u8; 16],
}

impl Key {
    /// The value of each of its columns, on the wire.
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        let start = match self.kind {
            KeyType::Uuid => 0,
            KeyType::Text | KeyType::Composite => 4,
            KeyType::Bigint => 8,
        };
        let (first, last) = self.bytes.split_at(start);
        (self.kind == KeyType::Composite).then_some(first).into_iter().chain([last])
    }

    /// Appends one part as CQL.
    pub fn write_literal(&self, part: usize, out: &mut Vec<u8>) {
        let written = match (self.kind, part) {
            (KeyType::Bigint, _) => write!(out, "{}", self.row),
            (KeyType::Composite, 0) => write!(out, "{}", self.row % BUCKETS),
            (KeyType::Uuid, _) => write!(out, "{}", uuid::Uuid::from_bytes(self.bytes)),
            (KeyType::Text | KeyType::Composite, _) => return values::write_quoted(&self.bytes[4..], out),
        };
        written.expect("a vector takes every write");
    }
}
