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

use super::bucket::Bucket;
use super::places::Places;
use crate::base::prefetch;
use crate::storage::courtesy::Steps;
use crate::storage::data::order::Lane;
use crate::storage::data::tree::{FETCHED_BYTES, Tree};

/// What a bucket's place in the tables costs beyond the overhead of its first entry.
const BUCKET_OVERHEAD: isize = 32;
/// How many buckets a walk brings into the processor's cache at a time.
const WARMED_BUCKETS: usize = 32;
/// A shard reports its memory once that has changed by this share, so that writers seldom touch the shared counts.
const UNREPORTED_SHARE: isize = 64;
/// Its own count runs high, since repeated postings are refunded only to the memtable.
const UNREPORTED_BYTES_MAX: isize = 16 << 10;

#[derive(Default)]
pub struct Shard {
    /// Each with its ring position, in the order of their first writes.
    buckets: Vec<(u64, Bucket)>,
    places: Places,
    bytes: isize,
    reported_bytes: isize,
    /// Places in `buckets`, by ring position. A scan that skips the dead never visits the second map.
    live: BTreeMap<u64, usize>,
    dead: BTreeMap<u64, usize>,
    warmed: Range<u64>,
}

impl Shard {
    #[inline]
    pub fn get(&self, position: u64) -> Option<&Bucket> {
        self.place_of(position).map(|place| &self.buckets[place].1)
    }

    /// Starts to fetch what a write to this position will need.
    #[inline]
    pub fn expect(&mut self, position: u64) {
        self.places.prefetch(position);
        prefetch(self.buckets.spare_capacity_mut().get(..1).unwrap_or_default());
    }

    /// `change` returns the memory gained. Returns whether the bucket has a live row afterwards.
    #[inline]
    pub fn edit(&mut self, position: u64, change: impl FnOnce(&mut Bucket) -> isize) -> bool {
        let place = self.place_of(position).unwrap_or_else(|| self.add(position));
        let is_ordered = place < self.ordered();
        let bucket = &mut self.buckets[place].1;
        let was_live = is_live(bucket);
        self.bytes += change(bucket);
        if is_ordered && was_live != is_live(bucket) {
            let (from, to) =
                if was_live { (&mut self.live, &mut self.dead) } else { (&mut self.dead, &mut self.live) };
            from.remove(&position);
            to.insert(position, place);
        }
        is_live(bucket)
    }

    /// The memory gained since the last report, if it is worth one.
    #[inline]
    pub fn report(&mut self) -> Option<isize> {
        let gained = self.bytes - self.reported_bytes;
        (gained.abs() > UNREPORTED_BYTES_MAX.min(self.bytes / UNREPORTED_SHARE)).then(|| {
            self.reported_bytes = self.bytes;
            gained
        })
    }

    /// The ring position and the place of each bucket from a position on, in no order.
    pub fn places_from(&self, start: u64) -> Vec<(u64, usize)> {
        let places = self.buckets.iter().enumerate().map(|(place, (position, _))| (*position, place));
        places.filter(|(position, _)| *position >= start).collect()
    }

    /// Takes the first of some places that are in ring order, and joins their buckets.
    pub fn join(&self, places: &mut &[(u64, usize)]) -> Bucket {
        let next = &places[..places.len().min(2 * WARMED_BUCKETS)];
        self.prefetch(next.iter().map(|(_, place)| *place), 1);
        let (joined, count) = Bucket::join(next.iter().map(|(_, place)| &self.buckets[*place].1));
        *places = &places[count..];
        joined
    }

    /// The first bucket at or after a ring position that has a live row, or, `with_dead`, anything.
    pub fn first_from(&mut self, position: u64, with_dead: bool) -> Option<(u64, Bucket)> {
        self.order();
        let dead = with_dead.then(|| self.dead.range(position..).next()).flatten();
        let (&found, &place) = self.live.range(position..).next().into_iter().chain(dead).min()?;
        if !self.warmed.contains(&found) {
            self.warm(found);
        }
        Some((found, self.buckets[place].1.clone()))
    }

    pub fn live_count(&mut self) -> usize {
        self.order();
        self.live.len()
    }

    #[inline]
    fn place_of(&self, position: u64) -> Option<usize> {
        self.places.find(position, |place| self.buckets[place].0 == position)
    }

    #[inline]
    fn add(&mut self, position: u64) -> usize {
        let place = self.buckets.len();
        self.places.push(position, place);
        self.buckets.push((position, Bucket::default()));
        self.bytes += BUCKET_OVERHEAD;
        place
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

    fn warm(&mut self, start: u64) {
        let ahead: Vec<_> = self.live.range(start..).take(WARMED_BUCKETS).collect();
        self.prefetch(ahead.iter().map(|(_, place)| **place), FETCHED_BYTES);
        self.warmed = start..ahead.last().map_or(u64::MAX, |(position, _)| position.saturating_add(1));
    }

    /// Rows lie in memory in the order of their writes. Fetching many at once overlaps the cache misses.
    fn prefetch(&self, places: impl Iterator<Item = usize> + Clone, bytes_max: usize) {
        places.clone().for_each(|place| prefetch(&self.buckets[place..=place]));
        Tree::prefetch_all(places.filter_map(|place| self.buckets[place].1.lane(Lane::Live)), bytes_max);
    }
}

/// Freeing a large memtable is long work, and nearly all of it cache misses.
impl Drop for Shard {
    fn drop(&mut self) {
        let mut steps = Steps::<8>::default();
        while !self.buckets.is_empty() {
            let kept = self.buckets.len().saturating_sub(WARMED_BUCKETS);
            self.prefetch(kept..self.buckets.len(), 1);
            self.buckets.truncate(kept);
            steps.take();
        }
    }
}

fn is_live(bucket: &Bucket) -> bool {
    bucket.lane(Lane::Live).is_some()
}
