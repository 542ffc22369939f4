//! The one cache of decoded pages: data blocks, index blocks and filters. Segments of vectors take their room from it.
//!
//! A cached page lies on its parent's [`Shelf`], so a hit follows one pointer and takes no lock but that page's own.
//! A hash table would cost three more cache misses for each level of a seek. The cache itself only chooses what to
//! evict, by a clock.
//!
//! # Invariants
//!
//! 1. Each page on a shelf has one entry in a ring, and counts until the hand removes that entry.
//! 2. A ring's lock is taken before a slot's, never after.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tokio::sync::Semaphore;

use super::chunks::CHUNK_BYTES;
use crate::base::{Io, Metrics, Result};
use crate::storage::vectors::Segment;

const RINGS: usize = 16;
const CHUNK_SHARE: u64 = 16;
/// A page outlasts one turn of the hand for each use, up to this many.
const USES_MAX: u8 = 3;
/// A page's entry in a ring that may be half empty.
const PAGE_OVERHEAD: usize = 2 * size_of::<Resident>();

pub trait Page: Clone + Send + Sync + 'static {
    /// Called on a hit, before the page's reference count is touched, so that the misses of both overlap.
    fn prefetch(&self) {}

    /// The size of each allocation that it holds.
    fn allocations(&self) -> impl Iterator<Item = usize>;
}

/// A place for each page under one parent.
pub struct Shelf<P, Parent = ()> {
    pub parent: Parent,
    slots: Box<[Mutex<Option<Shelved<P>>>]>,
}

struct Shelved<P> {
    page: P,
    uses: u8,
}

impl<P: Page, Parent: Send + Sync + 'static> Shelf<P, Parent> {
    pub fn new(parent: Parent, pages: usize) -> Arc<Self> {
        Arc::new(Self { parent, slots: (0..pages).map(|_| Mutex::new(None)).collect() })
    }

    pub fn allocations(&self) -> [usize; 2] {
        [size_of::<Self>(), size_of_val(&*self.slots)]
    }

    /// The page at a place: from the shelf, or else from `load`.
    #[inline]
    pub fn page(
        self: &Arc<Self>,
        at: usize,
        cache: &PageCache,
        load: impl FnOnce() -> Result<P>,
    ) -> Result<P> {
        if let Some(Shelved { page, uses }) = &mut *self.slots[at].lock() {
            page.prefetch();
            *uses = USES_MAX.min(*uses + 1);
            cache.metrics.cache_hits.increment(1);
            return Ok(page.clone());
        }
        cache.metrics.cache_misses.increment(1);
        load().inspect(|page| self.put(at, page, cache))
    }

    /// Shows `look` the page at a place, if it is there and free. That is no use of it.
    #[inline]
    pub fn peek(&self, at: usize, look: impl FnOnce(&P)) {
        if let Some(Some(shelved)) = self.slots.get(at).and_then(Mutex::try_lock).as_deref() {
            look(&shelved.page);
        }
    }

    #[cold]
    fn put(self: &Arc<Self>, at: usize, page: &P, cache: &PageCache) {
        match &mut *self.slots[at].lock() {
            // Another read was quicker.
            Some(_) => return,
            empty => *empty = Some(Shelved { page: page.clone(), uses: 0 }),
        }
        // The allocator rounds a size up by as much as a quarter.
        let bytes = page.allocations().map(mimalloc::good_size).sum::<usize>() + PAGE_OVERHEAD;
        cache.admit(Resident { shelf: Arc::<Self>::downgrade(self), at, bytes: bytes as u64 });
    }
}

trait Evict: Send + Sync {
    /// Takes a use from a page, or evicts it if it has none left. Tells whether it stays.
    fn age(&self, at: usize) -> bool;
}

impl<P: Page, Parent: Send + Sync> Evict for Shelf<P, Parent> {
    fn age(&self, at: usize) -> bool {
        let mut slot = self.slots[at].lock();
        slot.take_if(|shelved| shelved.uses == 0);
        slot.as_mut().map(|shelved| shelved.uses -= 1).is_some()
    }
}

struct Resident {
    /// A shelf goes with its file or its index block, and takes its pages along.
    shelf: Weak<dyn Evict>,
    at: usize,
    bytes: u64,
}

/// A file's number in this cache, and a segment's place in that file.
type SegmentKey = (u64, u64);

#[derive(Clone)]
struct SegmentWeighter;

impl Weighter<SegmentKey, Arc<Segment>> for SegmentWeighter {
    fn weight(&self, _: &SegmentKey, segment: &Arc<Segment>) -> u64 {
        (segment.bytes() + PAGE_OVERHEAD) as u64
    }
}

pub struct PageCache {
    capacity: u64,
    page_bytes: CachePadded<AtomicU64>,
    /// Pages are dealt over the rings in turn, so that misses seldom meet at a lock.
    rings: [CachePadded<Mutex<VecDeque<Resident>>>; RINGS],
    turn: CachePadded<AtomicU64>,
    /// Apart from the pages, since a search wants all segments of an index, and each is dear to read.
    segments: Cache<SegmentKey, Arc<Segment>, SegmentWeighter>,
    segment_bytes: AtomicU64,
    /// Segments are read one at a time, which bounds the memory that is not counted yet.
    loading: Mutex<()>,
    files: AtomicU64,
    /// A permit for each chunk that walks may hold beside the cache.
    pub(super) chunk_room: Arc<Semaphore>,
    metrics: Arc<Metrics>,
}

impl PageCache {
    pub fn new(capacity: usize, metrics: Arc<Metrics>) -> Self {
        let capacity = capacity as u64;
        let mut options = OptionsBuilder::new();
        options.shards(1).weight_capacity(capacity / 4 * 3).estimated_items_capacity(256);
        let options = options.build().expect("both capacities are set");
        let (hasher, lifecycle) = (DefaultHashBuilder::default(), DefaultLifecycle::default());
        Self {
            capacity,
            page_bytes: Default::default(),
            rings: Default::default(),
            turn: Default::default(),
            segments: Cache::with_options(options, SegmentWeighter, hasher, lifecycle),
            segment_bytes: 0.into(),
            loading: Mutex::default(),
            files: 0.into(),
            chunk_room: Arc::new(Semaphore::new((capacity / CHUNK_SHARE) as usize / CHUNK_BYTES)),
            metrics,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.page_bytes.load(Relaxed) + self.segment_bytes.load(Relaxed)
    }

    /// A number that no other file has had in this cache.
    pub(super) fn register(&self) -> u64 {
        self.files.fetch_add(1, Relaxed)
    }

    fn admit(&self, resident: Resident) {
        let ring = self.turn.fetch_add(1, Relaxed) as usize % RINGS;
        self.page_bytes.fetch_add(resident.bytes, Relaxed);
        self.rings[ring].lock().push_back(resident);
        self.make_room(ring);
    }

    /// Moves the hands, one page in each ring at a time, until the cache is within its capacity.
    fn make_room(&self, first_ring: usize) {
        let mut empty_rings = 0;
        for ring in self.rings.iter().cycle().skip(first_ring) {
            if self.bytes() <= self.capacity || empty_rings == RINGS {
                return;
            }
            let mut ring = ring.lock();
            empty_rings = if ring.is_empty() { empty_rings + 1 } else { 0 };
            while let Some(resident) = ring.pop_front() {
                if !resident.shelf.upgrade().is_some_and(|shelf| shelf.age(resident.at)) {
                    self.page_bytes.fetch_sub(resident.bytes, Relaxed);
                    break;
                }
                ring.push_back(resident);
            }
        }
    }

    pub(super) fn segment(
        &self,
        key: SegmentKey,
        io: Io,
        load: impl FnOnce() -> Result<Segment>,
    ) -> Result<Arc<Segment>> {
        if let Some(segment) = self.segments.get(&key) {
            return Ok(segment);
        }
        io.must_wait()?;
        let _loading = self.loading.lock();
        let segment = self.segments.get_or_insert_with(&key, || load().map(Arc::new))?;
        self.share_room();
        Ok(segment)
    }

    pub(super) fn forget_segment(&self, key: SegmentKey) {
        if self.segments.remove(&key).is_some() {
            self.share_room();
        }
    }

    fn share_room(&self) {
        self.segment_bytes.store(self.segments.weight(), Relaxed);
        self.make_room(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE_BYTES: usize = 4 << 10;

    impl Page for Arc<usize> {
        fn allocations(&self) -> impl Iterator<Item = usize> {
            [PAGE_BYTES].into_iter()
        }
    }

    #[test]
    fn pages_in_use_outlast_a_stream_of_others_within_the_capacity() {
        let (capacity, hot) = (200 * PAGE_BYTES, 0..20);
        let (cache, shelf) = (PageCache::new(capacity, Arc::default()), Shelf::new((), 5000));
        let mut loads = vec![0; 5000];
        for cold in hot.end..5000 {
            for at in [cold % hot.end, cold] {
                let load = || {
                    loads[at] += 1;
                    Ok(Arc::new(at))
                };
                assert_eq!(*shelf.page(at, &cache, load).unwrap(), at);
            }
            assert!(cache.bytes() <= capacity as u64);
        }
        assert!(loads.iter().all(|loads| *loads == 1), "a hot page was evicted");
        let shelved = shelf.slots.iter().filter(|slot| slot.lock().is_some()).count();
        assert!((180..=200).contains(&shelved), "{shelved} pages are in memory");
    }

    #[test]
    fn a_shelf_takes_its_pages_along() {
        let (cache, shelf) = (PageCache::new(1 << 20, Arc::default()), Shelf::new((), 1));
        let page = shelf.page(0, &cache, || Ok(Arc::new(7))).unwrap();
        assert_eq!(Arc::strong_count(&page), 2);
        drop(shelf);
        assert_eq!(Arc::strong_count(&page), 1);
    }
}
