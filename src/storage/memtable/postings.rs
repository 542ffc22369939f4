//! One index's postings in a memtable. They are put in order only when a read asks for them, which a burst of
//! writes never does: a flush makes its side files from the rows.

use parking_lot::Mutex;

use crate::base::{Striped, prefetch};
use crate::storage::data::key::ring_position;
use crate::storage::data::tree::{Entry, Tree};
use crate::storage::data::varint::{put_bytes, put_varint, take_bytes, take_varint};

/// Bounds the pause of the read that has to order them.
const UNORDERED_BYTES_MAX: usize = if cfg!(test) { 512 } else { 16 << 20 };

/// Each change returns the memory gained. A posting counts from the start for what it will take in order, and that
/// is given back if it turns out to be a repeat.
#[derive(Default)]
pub struct Postings {
    ordered: Mutex<Tree>,
    /// For each posting, the length of its key and then its entry.
    unordered: Striped<Mutex<Vec<u8>>>,
}

impl Postings {
    pub fn add(&self, entry: &[u8], key_length: usize) -> isize {
        let is_full = {
            let mut unordered = self.unordered.own().lock();
            put_varint(&mut unordered, key_length as u64);
            put_bytes(&mut unordered, entry);
            prefetch(unordered.spare_capacity_mut().get(..2 * entry.len()).unwrap_or_default());
            unordered.len() >= UNORDERED_BYTES_MAX
        };
        Entry::footprint_of(entry) + if is_full { self.snapshot().1 } else { 0 }
    }

    pub fn snapshot(&self) -> (Tree, isize) {
        let (mut ordered, mut entries) = (self.ordered.lock(), Vec::new());
        for unordered in self.unordered.iter() {
            let bytes = std::mem::take(&mut *unordered.lock());
            let input = &mut &bytes[..];
            while !input.is_empty() {
                let key_length = take_varint(input) as usize;
                let entry = Entry::new(take_bytes(input), key_length);
                // The first bytes decide most comparisons, with no cache miss.
                entries.push((ring_position(entry.key()), entry));
            }
        }
        entries.sort_unstable_by(|left, right| {
            left.0.cmp(&right.0).then_with(|| left.1.key().cmp(right.1.key()))
        });
        let gained = entries.into_iter().map(|(_, entry)| -entry.footprint() + ordered.insert(entry)).sum();
        (ordered.clone(), gained)
    }
}
