//! The entries of one token in a memtable: nearly always one partition.

use std::sync::Arc;

use crate::base::Second;
use crate::storage::data::cell::{Deletion, Life};
use crate::storage::data::fragment::Fragment;
use crate::storage::data::operation::Operation;
use crate::storage::data::order::{Lane, Seek};
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::data::tree::{Entry, Tree};

/// A row of this size is not rewritten for a much smaller write, which would make growing it quadratic.
const LAYERED_BYTES_MIN: usize = 1024;

/// A clone is a snapshot of all three lanes. Each change returns the memory gained.
#[derive(Clone, Default)]
pub struct Bucket {
    live: Tree,
    /// The dead rows and the ranges, which most partitions never have.
    others: Option<Arc<[Tree; 2]>>,
}

impl Bucket {
    /// `None` if the lane is empty.
    #[inline]
    pub fn lane(&self, lane: Lane) -> Option<&Tree> {
        let tree = match lane {
            Lane::Live => &self.live,
            _ => &self.others.as_ref()?[lane as usize - 1],
        };
        (!tree.is_empty()).then_some(tree)
    }

    /// One bucket with the entries of the first of some that are in ring order, and how many it took. A wide
    /// partition stays by itself.
    pub fn join<'b>(mut buckets: impl ExactSizeIterator<Item = &'b Self> + Clone) -> (Self, usize) {
        let (mut lanes, mut count) = ([Vec::with_capacity(buckets.len()), Vec::new(), Vec::new()], 0);
        for bucket in buckets.clone() {
            let leaves = Lane::ALL.map(|lane| bucket.lane(lane).map_or(Some(&[][..]), Tree::as_leaf));
            let [Some(live), Some(dead), Some(ranges)] = leaves else { break };
            lanes.iter_mut().zip([live, dead, ranges]).for_each(|(lane, leaf)| lane.extend_from_slice(leaf));
            count += 1;
        }
        if count == 0 {
            return buckets.next().map_or_default(|wide| (wide.clone(), 1));
        }
        let [live, others @ ..] = lanes.map(Tree::of_sorted);
        (Self { live, others: Some(Arc::new(others)) }, count)
    }

    /// The latest layer of a live row, if a write of so many bytes will be merged with it anyway.
    pub fn top_layer(&self, key: &[u8], written_bytes: usize) -> Option<&[u8]> {
        self.live.get(key).map(Entry::value).filter(|layer| is_merged(layer, written_bytes))
    }

    fn lane_mut(&mut self, lane: Lane) -> &mut Tree {
        match lane {
            Lane::Live => &mut self.live,
            _ => &mut Arc::make_mut(self.others.get_or_insert_default())[lane as usize - 1],
        }
    }

    /// Merges a write, whose decoded form is `written`, into its row.
    pub fn put_row(&mut self, operation: Operation, written: &Row) -> isize {
        let key = operation.key();
        let covering = self.lane(Lane::Ranges).and_then(|ranges| Fragment::covering(ranges, key));
        let wider = covering.map(|fragment| fragment.cover.deletion);
        let old = [Lane::Live, Lane::Dead]
            .into_iter()
            .find_map(|lane| Some((lane, self.lane(lane)?.get(key)?.clone())));
        let Some((lane, old)) = old else {
            return match wider {
                None => self.lane_mut(lane_of(written)).insert(Entry::new(operation.entry, key.len())),
                Some(_) => self.place(merged(key, [operation.value()], wider, None), None),
            };
        };
        // A deletion may free much, so it goes through every layer.
        let deletes = written.deletion.is_some()
            || written.cells.iter().any(|cell| matches!(cell.stamp.life, Life::Cleared(_)));
        let mut bytes = operation.value().len();
        let is_small = |layer: &&Entry| {
            let is_small = deletes || is_merged(layer.value(), bytes);
            bytes += layer.value().len();
            is_small
        };
        let taken = old.layers().take_while(is_small).count();
        let versions = old.layers().take(taken).map(Entry::value).chain([operation.value()]);
        let older = old.layers().nth(taken).map(|older| (lane, Arc::new(older.clone())));
        self.place(merged(key, versions, wider, older), Some((lane, key)))
    }

    /// Adds a range or partition deletion, and removes what it hides.
    pub fn put_range(&mut self, fragment: Fragment) -> isize {
        let mut gained = fragment.lay_over(self.lane_mut(Lane::Ranges));
        for lane in [Lane::Dead, Lane::Live] {
            let mut next = self.find(lane, fragment.start, Seek::AtLeast);
            while let Some(old) = next.filter(|old| old.key() < fragment.end) {
                let row =
                    merged(old.key(), old.layers().map(Entry::value), Some(fragment.cover.deletion), None);
                gained += self.place(row, Some((lane, old.key())));
                next = self.find(lane, old.key(), Seek::Above);
            }
        }
        gained
    }

    /// Moves a row to the dead lane, unless it was written since it was `seen`.
    pub fn bury(&mut self, seen: &Entry) -> isize {
        if !self.live.get(seen.key()).is_some_and(|entry| entry.is_same(seen)) {
            return 0;
        }
        self.place(Some((Lane::Dead, seen.clone())), Some((Lane::Live, seen.key())))
    }

    fn find(&self, lane: Lane, target: &[u8], seek: Seek) -> Option<Entry> {
        self.lane(lane)?.find(target, seek).cloned()
    }

    /// Stores a row, or nothing, in place of an old one.
    fn place(&mut self, new: Option<(Lane, Entry)>, old: Option<(Lane, &[u8])>) -> isize {
        let moved = old.filter(|(from, _)| new.as_ref().is_none_or(|(to, _)| to != from));
        let removed = moved.and_then(|(lane, key)| self.lane_mut(lane).remove(key));
        let added = new.map_or(0, |(lane, entry)| self.lane_mut(lane).insert(entry));
        added - removed.map_or(0, |entry| entry.footprint())
    }
}

fn is_merged(layer: &[u8], newer_bytes: usize) -> bool {
    layer.len() < LAYERED_BYTES_MIN.max(2 * newer_bytes)
}

/// Expiry is left to the reads, which know the time.
fn lane_of(row: &Row) -> Lane {
    if row.dead_from() == Second(0) { Lane::Dead } else { Lane::Live }
}

/// The entry that holds `versions` merged, on top of an `older` layer, and its lane.
fn merged<'a>(
    key: &[u8],
    versions: impl IntoIterator<Item = &'a [u8]>,
    wider: Option<Deletion>,
    older: Option<(Lane, Arc<Entry>)>,
) -> Option<(Lane, Entry)> {
    let (mut stored, mut capacity) = (StoredRow::default(), key.len());
    for version in versions {
        stored.absorb(version);
        capacity += version.len();
    }
    stored.merge(wider, &[]);
    if stored.row.is_empty() && older.is_none() {
        return None;
    }
    let mut bytes = Vec::with_capacity(capacity);
    bytes.extend_from_slice(key);
    stored.encode(&mut bytes);
    let lane = if matches!(older, Some((Lane::Live, _))) { Lane::Live } else { lane_of(&stored.row) };
    let mut entry = Entry::new(&bytes, key.len());
    entry.older = older.map(|(_, older)| older);
    Some((lane, entry))
}
