//! Cells and deletions, and the rule that picks between two writes of one cell.

use std::cmp::{Ordering, Reverse};

use crate::base::{Second, Timestamp};
use crate::schema::ColumnId;

/// Hides all within its reach whose timestamp is less or equal. Of two, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deletion {
    pub timestamp: Timestamp,
    pub second: Second,
}

/// When a cell or row marker was written, and how long it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub timestamp: Timestamp,
    pub life: Life,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Lasting,
    /// Dead from `expiry` on.
    Expiring {
        ttl: u32,
        expiry: Second,
    },
    /// A null or a deleted cell.
    Deleted(Second),
    /// The deletion of a whole non-frozen collection or user type. Its path is empty, so it sorts before the
    /// elements that it hides.
    Cleared(Second),
}

/// A column's value in a row, or one element or field of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    pub column: ColumnId,
    /// Which element or field. Empty for a column that is one cell.
    pub path: &'a [u8],
    pub stamp: Stamp,
    pub value: &'a [u8],
}

impl Stamp {
    /// The stamp of a value written at `now`. A `ttl` of zero never expires.
    pub fn live(timestamp: Timestamp, ttl: u32, now: Second) -> Self {
        let expiry = Second(now.0.saturating_add(ttl));
        Self { timestamp, life: if ttl == 0 { Life::Lasting } else { Life::Expiring { ttl, expiry } } }
    }

    pub fn deleted(deletion: Deletion) -> Self {
        Self { timestamp: deletion.timestamp, life: Life::Deleted(deletion.second) }
    }

    pub fn is_live(self, now: Second) -> bool {
        now < self.dead_from()
    }

    /// The first second at which this no longer shows.
    pub(in crate::storage) fn dead_from(self) -> Second {
        match self.life {
            Life::Lasting => Second::NEVER,
            Life::Expiring { expiry, .. } => expiry,
            Life::Deleted(_) | Life::Cleared(_) => Second(0),
        }
    }

    /// The second of the deletion or expiry.
    pub(in crate::storage) fn dies(self) -> Second {
        match self.life {
            Life::Lasting => Second::NEVER,
            Life::Expiring { expiry: second, .. } | Life::Deleted(second) | Life::Cleared(second) => second,
        }
    }

    /// Orders two writes of one cell; the greater wins.
    pub(in crate::storage) fn precedence(self) -> impl Ord {
        let life = match self.life {
            Life::Lasting => (0, Second(0), Reverse(0)),
            Life::Expiring { ttl, expiry } => (1, expiry, Reverse(ttl)),
            Life::Deleted(second) | Life::Cleared(second) => (2, second, Reverse(0)),
        };
        (self.timestamp, life)
    }
}

impl<'a> Cell<'a> {
    /// The value of a column that is one cell, or its tombstone if the stamp is a deletion.
    pub fn whole(column: ColumnId, stamp: Stamp, value: &'a [u8]) -> Self {
        Self { column, path: &[], stamp, value }
    }

    /// Deletes every element of a non-frozen collection or user type up to the deletion's timestamp.
    pub fn cleared(column: ColumnId, deletion: Deletion) -> Self {
        Self::whole(
            column,
            Stamp { timestamp: deletion.timestamp, life: Life::Cleared(deletion.second) },
            &[],
        )
    }

    /// Whether no other cell of a reconciled row can have this one's column.
    pub(in crate::storage) fn is_whole_value(&self) -> bool {
        self.path.is_empty() && !matches!(self.stamp.life, Life::Cleared(_))
    }

    /// An empty path is not compared as bytes: it points nowhere, and `memcmp` with AVX-512 takes over a hundred
    /// nanoseconds to suppress the fault.
    #[inline]
    pub(in crate::storage) fn address(&self) -> (ColumnId, Option<&'a [u8]>) {
        (self.column, (!self.path.is_empty()).then_some(self.path))
    }

    /// Storage order, with the winner first among the writes of one cell.
    #[inline]
    pub fn winner_first(&self, other: &Self) -> Ordering {
        self.address()
            .cmp(&other.address())
            .then_with(|| other.stamp.precedence().cmp(&self.stamp.precedence()))
            .then_with(|| other.value.cmp(self.value))
    }
}
