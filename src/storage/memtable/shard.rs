//! The buckets of one stretch of the ring.
//!
//! A write or a point read finds its bucket by hashing, which costs one cache miss where a search tree costs
//! several. Buckets are put in order only when a scan or a flush asks for it.
//!
//! # Invariants
//!
//! 1. Buckets are never removed, so those that are not in order yet are the last ones.
//! 2. A bucket that is in order is in `live` exactly while its live lane has a row, and else in `dead`.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::bucket::Bucket;
use crate::storage::data::order::Lane;

/// What a bucket's place in the tables costs beyond the overhead of its first entry.
const BUCKET_OVERHEAD: isize = 32;
/// How many buckets a walk brings into the processor's cache at a time.
const WARMED_BUCKETS: usize = 32;

#[derive(Default)]
pub struct Shard {
    /// By ring position. The hash is keyed, since clients can choose their tokens.
    buckets: IndexMap<u64, Bucket, foldhash::fast::RandomState>,
    /// Places in `buckets`, by ring position. A scan that skips the dead never visits the second map.
    live: BTreeMap<u64, usize>,
    dead: BTreeMap<u64, usize>,
    warmed: Range<u64>,
}

impl Shard {
    pub fn get(&self, position: u64) -> Option<&Bucket> {
        self.buckets.get(&position)
    }

    /// `change` gets the bucket, and the memory gained if it is new. Returns whether it has a live row afterwards.
    #[inline]
    pub fn edit(&mut self, position: u64, change: impl FnOnce(&mut Bucket, isize)) -> bool {
        let (count, ordered) = (self.buckets.len(), self.ordered());
        let entry = self.buckets.entry(position);
        let (place, bucket) = (entry.index(), entry.or_default());
        let was_live = is_live(bucket);
        change(bucket, if place == count { BUCKET_OVERHEAD } else { 0 });
        if place < ordered && was_live != is_live(bucket) {
            let (from, to) =
                if was_live { (&mut self.live, &mut self.dead) } else { (&mut self.dead, &mut self.live) };
            from.remove(&position);
            to.insert(position, place);
        }
        is_live(bucket)
    }

    /// The first bucket at or after a ring position that has a live row, or, `with_dead`, anything.
    pub fn first_from(&mut self, position: u64, with_dead: bool) -> Option<(u64, Bucket)> {
        self.order();
        let dead = with_dead.then(|| self.dead.range(position..).next()).flatten();
        let (&found, &place) = self.live.range(position..).next().into_iter().chain(dead).min()?;
        if !self.warmed.contains(&found) {
            self.warm(found);
        }
        Some((found, self.buckets[place].clone()))
    }

    pub fn live_count(&mut self) -> usize {
        self.order();
        self.live.len()
    }

    fn ordered(&self) -> usize {
        self.live.len() + self.dead.len()
    }

    fn order(&mut self) {
        if self.ordered() == self.buckets.len() {
            return;
        }
        let unordered = self.ordered()..self.buckets.len();
        for (map, wanted) in [(&mut self.live, true), (&mut self.dead, false)] {
            let new = self.buckets[unordered.clone()].iter().zip(unordered.clone());
            let new = new.filter(|((_, bucket), _)| is_live(bucket) == wanted);
            let new = new.map(|((position, _), place)| (*position, place));
            // Collecting sorts and builds in bulk, which is several times faster than inserting.
            if map.is_empty() { *map = new.collect() } else { map.extend(new) }
        }
    }

    /// Rows lie in memory in the order of their writes. Loading many at once overlaps the cache misses.
    fn warm(&mut self, start: u64) {
        let mut end = u64::MAX;
        let ahead = self.live.range(start..).take(WARMED_BUCKETS).inspect(|(position, _)| end = **position);
        let trees: Vec<_> = ahead.filter_map(|(_, place)| self.buckets[*place].lane(Lane::Live)).collect();
        std::hint::black_box(trees.iter().fold(0, |sum, tree| sum ^ tree.touch()));
        self.warmed = start..end.saturating_add(1);
    }
}

fn is_live(bucket: &Bucket) -> bool {
    bucket.lane(Lane::Live).is_some()
}
