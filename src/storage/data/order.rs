//! The lanes of a source, and the ways to move through their keys.

use std::cmp::Ordering;

/// The order of keys, which is that of their bytes. Most differ in their tokens, which spares a call of `memcmp`.
#[inline]
pub fn compare(left: &[u8], right: &[u8]) -> Ordering {
    match (left.first_chunk(), right.first_chunk()) {
        (Some(left), Some(right)) if left != right => {
            u64::from_be_bytes(*left).cmp(&u64::from_be_bytes(*right))
        }
        _ => left.cmp(right),
    }
}

/// Every memtable and SSTable keeps its entries in these three. A row is in at most one lane of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Rows that may still show, with their dead cells.
    Live,
    /// Wholly dead rows. They matter only to the rows of other sources, which they may hide.
    Dead,
    /// Range and partition deletions, as fragments.
    Ranges,
}

impl Lane {
    pub const ALL: [Self; 3] = [Self::Live, Self::Dead, Self::Ranges];
}

/// Which entry is wanted, of those around a target key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    AtLeast,
    Above,
    AtMost,
    Below,
}

impl Seek {
    /// The seek for an entry's neighbour.
    pub fn past(backward: bool) -> Self {
        if backward { Self::Below } else { Self::Above }
    }

    pub fn is_backward(self) -> bool {
        matches!(self, Self::AtMost | Self::Below)
    }

    /// A seek cuts the keys in two. Tells whether a key that compares so with the target is in the lower part.
    #[inline]
    pub fn is_lower(self, key: Ordering) -> bool {
        key.is_lt() || key.is_eq() && matches!(self, Self::Above | Self::AtMost)
    }

    #[inline]
    pub fn accepts(self, key: &[u8], target: &[u8]) -> bool {
        self.is_lower(compare(key, target)) == self.is_backward()
    }

    /// The wanted place among `count` entries, of which `lower` are in the lower part.
    #[inline]
    pub fn pick(self, lower: usize, count: usize) -> Option<usize> {
        if self.is_backward() { lower.checked_sub(1) } else { (lower < count).then_some(lower) }
    }
}

/// The keys from `start` up to, but without, `end`, and the direction in which they are walked.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    pub start: &'a [u8],
    pub end: &'a [u8],
    pub backward: bool,
}

impl<'a> Window<'a> {
    pub fn forward(start: &'a [u8], end: &'a [u8]) -> Self {
        Self { start, end, backward: false }
    }

    /// The bound at which the walk starts.
    pub fn near(&self) -> &'a [u8] {
        if self.backward { self.end } else { self.start }
    }

    pub fn far(&self) -> &'a [u8] {
        if self.backward { self.start } else { self.end }
    }

    /// The seek for the first entry that the walk meets after a bound.
    pub fn seek(&self) -> Seek {
        if self.backward { Seek::Below } else { Seek::AtLeast }
    }

    /// Orders keys, or bounds, as the walk meets them.
    #[inline]
    pub fn order(&self, left: &[u8], right: &[u8]) -> Ordering {
        if self.backward { compare(right, left) } else { compare(left, right) }
    }

    /// Whether the window has room for no row but this one. No row's key is a prefix of another's.
    #[inline]
    pub fn holds_only(&self, key: &[u8]) -> bool {
        self.end.len() == key.len() + 1 && self.start == key && self.end.starts_with(key)
    }

    /// Whether the walk meets a key before it ends.
    #[inline]
    pub fn reaches(&self, key: &[u8]) -> bool {
        !self.seek().accepts(key, self.far())
    }
}
