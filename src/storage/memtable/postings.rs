//! One index's postings in a memtable. They are put in order only when a read asks for them, which a burst of
//! writes never does: a flush makes its side files from the rows.

use crate::storage::data::tree::{Entry, Tree};

/// Bounds the pause of the read that has to order them.
const UNORDERED_MAX: usize = if cfg!(test) { 16 } else { 1 << 18 };

#[derive(Default)]
pub struct Postings {
    ordered: Tree,
    unordered: Vec<Entry>,
}

impl Postings {
    /// Returns the memory gained, which counts a repeated posting again.
    pub fn add(&mut self, entry: Entry) -> isize {
        if self.unordered.len() == UNORDERED_MAX {
            self.order();
        }
        self.unordered.push_mut(entry).footprint()
    }

    pub fn snapshot(&mut self) -> Tree {
        self.order();
        self.ordered.clone()
    }

    fn order(&mut self) {
        let mut entries = std::mem::take(&mut self.unordered);
        entries.sort_unstable_by(|left, right| left.key().cmp(right.key()));
        for entry in entries {
            self.ordered.insert(entry);
        }
    }
}
