//! Range and partition deletions, stored as fragments: stretches of keys that do not overlap.
//!
//! A fragment is keyed by its end, so one seek finds the fragment that may cover a key.

use super::cell::Deletion;
use super::key::{AFTER, Partition};
use super::order::Seek;
use super::tree::{Entry, Tree};
use super::varint::{take_array, take_byte};
use crate::base::{Second, Timestamp};

/// Where a fragment's start bound begins in its value.
const START_OFFSET: usize = 13;

/// The deletion over a stretch of keys. Of two, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cover {
    pub deletion: Deletion,
    /// Part of a partition deletion, which wins a tie and never counts as a tombstone.
    pub is_partition: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Fragment<'a> {
    pub start: &'a [u8],
    pub end: &'a [u8],
    pub cover: Cover,
}

impl<'a> Fragment<'a> {
    pub fn decode(key: &'a [u8], mut value: &'a [u8]) -> Self {
        let timestamp = Timestamp(i64::from_le_bytes(take_array(&mut value)));
        let second = Second(u32::from_le_bytes(take_array(&mut value)));
        let is_partition = take_byte(&mut value) != 0;
        Self {
            start: value,
            end: key,
            cover: Cover { deletion: Deletion { timestamp, second }, is_partition },
        }
    }

    pub fn of(entry: &'a Entry) -> Self {
        Self::decode(entry.key(), entry.value())
    }

    pub fn encode_value(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.cover.deletion.timestamp.0.to_le_bytes());
        out.extend_from_slice(&self.cover.deletion.second.0.to_le_bytes());
        out.push(self.cover.is_partition.into());
        out.extend_from_slice(self.start);
    }

    /// The fragment of a tree that holds a key.
    pub fn covering(tree: &'a Tree, key: &[u8]) -> Option<Self> {
        tree.find(key, Seek::Above).map(Self::of).filter(|fragment| fragment.start <= key)
    }

    /// Lays this over the fragments of a tree, joining equal neighbours. Returns the memory gained.
    pub fn lay_over(self, tree: &mut Tree) -> isize {
        let mut touched = Vec::new();
        while let Some(entry) = tree.find(self.start, Seek::AtLeast).cloned()
            && Fragment::of(&entry).start <= self.end
        {
            touched.extend(tree.remove(entry.key()));
        }
        let mut pieces = Pieces::default();
        let mut done = self.start;
        for old in touched.iter().map(Fragment::of) {
            let (from, to) = (old.start.max(self.start), old.end.min(self.end));
            pieces.push(old.start, from, old.cover);
            pieces.push(done, from, self.cover);
            pieces.push(from, to, old.cover.max(self.cover));
            pieces.push(to, old.end, old.cover);
            done = to;
        }
        pieces.push(done, self.end, self.cover);
        let added: isize = pieces.0.iter().map(|piece| tree.insert(piece.to_entry())).sum();
        added - touched.iter().map(Entry::footprint).sum::<isize>()
    }

    fn to_entry(self) -> Entry {
        let mut bytes = self.end.to_vec();
        self.encode_value(&mut bytes);
        Entry::new(&bytes, self.end.len())
    }
}

/// Whether bytes from the disk are a stretch of one partition, which [`Fragment::decode`] takes on trust.
pub fn is_fragment(key: &[u8], value: &[u8]) -> bool {
    Partition::split(key).zip(value.get(START_OFFSET..)).is_some_and(|((partition, end), start)| {
        value[START_OFFSET - 1] <= 1
            && end <= &[AFTER][..]
            && start.starts_with(partition.encoded())
            && start < key
    })
}

/// Adjacent fragments, in order.
#[derive(Default)]
struct Pieces<'a>(Vec<Fragment<'a>>);

impl<'a> Pieces<'a> {
    fn push(&mut self, start: &'a [u8], end: &'a [u8], cover: Cover) {
        match self.0.last_mut() {
            _ if start >= end => {}
            Some(last) if last.cover == cover => last.end = end,
            _ => self.0.push(Fragment { start, end, cover }),
        }
    }
}
