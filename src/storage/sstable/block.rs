//! A block in memory: sorted entries, each a sized key and a sized value, which are searched in place.
//!
//! A block is checked as it is made, so all that read it can trust its order and the shape of its entries.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::block_codec::{expand, shared_length};
use super::handle::Handle;
use crate::base::prefetch;
use crate::storage::data::fragment::is_fragment;
use crate::storage::data::key::{is_row_key, ring_position};
use crate::storage::data::order::{Lane, Seek};
use crate::storage::data::row_codec::is_row;
use crate::storage::data::varint::take_bytes;

const HEAD_BYTES: usize = 8;
/// So much of the entry that a search finds is fetched at once.
const ENTRY_PREFETCH_BYTES: usize = 512;
/// Eight bytes of an entry's key, and the entry's offset.
type Slot = [u8; HEAD_BYTES + 4];

/// It starts with a slot for each entry, so a search reads few of the keys, and few lines.
#[derive(Clone)]
pub struct Block {
    bytes: Arc<[u8]>,
    entries_offset: u32,
    /// The slots hold the bytes after this many, which all keys share.
    shared: u32,
}

/// Where an entry lies in its block.
#[derive(Clone)]
pub struct Extent {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

/// What the entries of a block are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Rows,
    Fragments,
    /// The last key and the handle of each block under this one.
    Children,
    /// Any keys and values, as in a side file.
    Other,
}

impl Contents {
    pub fn of(lane: Lane) -> Self {
        if lane == Lane::Ranges { Self::Fragments } else { Self::Rows }
    }

    #[inline]
    pub fn admits(self, key: &[u8], value: &[u8]) -> bool {
        match self {
            Self::Rows => is_row_key(key) && is_row(value),
            Self::Fragments => is_fragment(key, value),
            Self::Children => Handle::try_decode(value).is_some(),
            Self::Other => true,
        }
    }
}

impl Block {
    /// Takes a block as it is stored. `None` unless it has such entries, at least one, in ascending order.
    pub fn new(stored: &[u8], contents: Contents) -> Option<Self> {
        let entries = &expand(stored)?[..];
        let mut keys = Vec::with_capacity(64);
        let mut offset = 0;
        while offset < entries.len() {
            let Extent { key, value } = extent_at(entries, offset);
            let (key, end) = (&entries[key], value.end);
            if !contents.admits(key, &entries[value]) {
                return None;
            }
            keys.push((offset, key));
            offset = end;
        }
        let shared = shared_length(keys.first()?.1, keys.last()?.1);
        // Different tokens tell keys apart well enough, and save a search the look at the shared bytes.
        let shared = if shared < HEAD_BYTES { 0 } else { shared };
        let entries_offset = keys.len() * size_of::<Slot>();
        let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, entries_offset + entries.len()).collect();
        let (slots, rest) = Arc::make_mut(&mut bytes).split_at_mut(entries_offset);
        for (slot, (offset, key)) in slots.as_chunks_mut::<{ size_of::<Slot>() }>().0.iter_mut().zip(keys) {
            slot[..HEAD_BYTES].copy_from_slice(&ring_position(&key[shared..]).to_ne_bytes());
            slot[HEAD_BYTES..].copy_from_slice(&((entries_offset + offset) as u32).to_ne_bytes());
        }
        rest.copy_from_slice(entries);
        Some(Self { bytes, entries_offset: entries_offset as u32, shared: shared as u32 })
    }

    pub fn last_key(&self) -> &[u8] {
        &self.bytes[self.extent(self.count() - 1).key]
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.slots().len()
    }

    #[inline(always)]
    pub fn extent(&self, at: usize) -> Extent {
        extent_at(&self.bytes, split(&self.slots()[at]).1)
    }

    /// Its size, with its reference counts.
    pub fn allocation(&self) -> usize {
        self.bytes.len() + 2 * size_of::<usize>()
    }

    /// Fetches what every search reads: the slots, and the start of the first key.
    #[inline]
    pub fn prefetch_slots(&self) {
        prefetch(&self.bytes[..self.entries_offset as usize + self.shared as usize]);
    }

    /// Fetches what a walk meets as it comes in from the neighbouring block.
    #[inline]
    pub fn prefetch_edge(&self, backward: bool) {
        let (slots, entries) = self.bytes.split_at(self.entries_offset as usize);
        let length = entries.len().min(ENTRY_PREFETCH_BYTES);
        prefetch(slots);
        prefetch(if backward { &entries[entries.len() - length..] } else { &entries[..length] });
    }

    /// Whether all keys have one token.
    pub fn is_of_one_partition(&self) -> bool {
        self.shared > 0
    }

    /// Fetches what a walk from an entry will meet.
    pub fn prefetch_walk(&self, from: &Extent, backward: bool, bytes: usize) {
        let (start, end) = (from.key.start, from.value.end);
        let ahead = if backward {
            start.saturating_sub(bytes)..start
        } else {
            end..self.bytes.len().min(end + bytes)
        };
        prefetch(&self.bytes[ahead]);
    }

    /// Fetches the entries on both sides of the cut before slot `at`, so that their lines arrive together.
    #[inline]
    fn prefetch_around(&self, at: usize, seek: Seek) {
        let offset = |at: usize| self.slots().get(at).map_or(self.bytes.len(), |slot| split(slot).1);
        let first = if seek.is_backward() { at.saturating_sub(1) } else { at };
        let start = offset(first);
        prefetch(&self.bytes[start..offset(at + 1).min(start + ENTRY_PREFETCH_BYTES)]);
    }

    /// The number of entries in the lower part of a seek.
    pub fn lower(&self, target: &[u8], seek: Seek) -> usize {
        let key_at = |offset: usize| take_bytes(&mut &self.bytes[offset..]);
        let mut rest = target;
        if self.shared > 0 {
            let shared = &key_at(self.entries_offset as usize)[..self.shared as usize];
            match target.strip_prefix(shared) {
                Some(stripped) => rest = stripped,
                None => return if target < shared { 0 } else { self.count() },
            }
        }
        let (slots, sought) = (self.slots(), ring_position(rest));
        let below = slots.partition_point(|slot| split(slot).0 < sought);
        self.prefetch_around(below, seek);
        let is_lower = |slot: &Slot| match split(slot) {
            (head, offset) if head == sought => seek.is_lower(key_at(offset).cmp(target)),
            _ => seek.is_lower(Ordering::Greater),
        };
        match slots.get(below) {
            Some(slot) if is_lower(slot) => below + 1 + slots[below + 1..].partition_point(is_lower),
            _ => below,
        }
    }

    #[inline]
    fn slots(&self) -> &[Slot] {
        self.bytes[..self.entries_offset as usize].as_chunks().0
    }
}

#[inline]
fn split(slot: &Slot) -> (u64, usize) {
    let [head @ .., a, b, c, d] = *slot;
    (u64::from_ne_bytes(head), u32::from_ne_bytes([a, b, c, d]) as usize)
}

#[inline(always)]
fn extent_at(bytes: &[u8], offset: usize) -> Extent {
    let mut rest = &bytes[offset..];
    let mut take = || {
        let length = take_bytes(&mut rest).len();
        let end = bytes.len() - rest.len();
        end - length..end
    };
    Extent { key: take(), value: take() }
}
