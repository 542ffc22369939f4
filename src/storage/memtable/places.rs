//! Finds the place of a bucket in its shard by its ring position.
//!
//! It is a hash table of its own, since those of libraries cannot say where a key's slot is before it is needed, and
//! take two cache misses to reach it. Here it is one, which a write starts while its row is still being built.
//!
//! # Invariants
//!
//! 1. Some slot is always free, unless there are none at all.
//! 2. No free slot lies between an item's home and its slot.

use std::hash::BuildHasher;

use crate::base::prefetch;

const SLOTS_MIN: usize = 4;
/// A search seldom goes further than this.
const FETCHED_SLOTS: usize = 4;

#[derive(Default)]
pub struct Places {
    slots: Box<[Slot]>,
    /// Keyed, since clients can choose their tokens.
    hasher: foldhash::fast::RandomState,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// The place, counted from one. Zero in a free slot.
    number: u32,
}

impl Places {
    #[inline]
    pub fn prefetch(&self, position: u64) {
        let rest = &self.slots[self.home(self.hash(position))..];
        prefetch(&rest[..rest.len().min(FETCHED_SLOTS)]);
    }

    /// `is_there` tells whether the bucket in a place has the position.
    #[inline]
    pub fn find(&self, position: u64, is_there: impl Fn(usize) -> bool) -> Option<usize> {
        let hash = self.hash(position);
        let mut at = self.home(hash);
        loop {
            let slot = self.slots.get(at)?;
            let place = slot.number.checked_sub(1)? as usize;
            if slot.hash == hash && is_there(place) {
                return Some(place);
            }
            at = self.after(at);
        }
    }

    /// Adds a new position. Places are given out in a row, from zero.
    #[inline]
    pub fn push(&mut self, position: u64, place: usize) {
        if place * 8 >= self.slots.len() * 5 {
            self.grow();
        }
        self.put(Slot { hash: self.hash(position), number: place as u32 + 1 });
    }

    /// Homes rise with the hash, so this reads and writes in order.
    #[cold]
    fn grow(&mut self) {
        let slots = vec![Slot::default(); SLOTS_MIN.max(2 * self.slots.len())].into();
        let old = std::mem::replace(&mut self.slots, slots);
        old.into_iter().filter(|slot| slot.number != 0).for_each(|slot| self.put(slot));
    }

    #[inline]
    fn put(&mut self, slot: Slot) {
        let mut at = self.home(slot.hash);
        while self.slots[at].number != 0 {
            at = self.after(at);
        }
        self.slots[at] = slot;
    }

    fn hash(&self, position: u64) -> u32 {
        self.hasher.hash_one(position) as u32
    }

    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> u32::BITS) as usize
    }

    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.slots.len() - 1)
    }
}
