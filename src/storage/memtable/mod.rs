//! A table's recent writes, in memory and in key order.
//!
//! # Invariants
//!
//! 1. A bucket changes and is cloned only under its shard's lock, so a read sees a partition at one moment.
//! 2. A row's postings and vectors are added before the row.

mod account;
mod bucket;
mod places;
mod postings;
mod shard;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicIsize, AtomicU32, AtomicU64};

use parking_lot::Mutex;

pub use account::MemoryAccount;
pub use bucket::Bucket;
use postings::Postings;
use shard::Shard;

use super::vectors::RecentVectors;
use crate::base::{Second, Timestamp};
use crate::schema::{Index, IndexId, Table, VectorOptions};
use crate::storage::data::fragment::Fragment;
use crate::storage::data::key::ring_position;
use crate::storage::data::operation::Operation;
use crate::storage::data::postings::{is_posted_by, postings_of, vector_of};
use crate::storage::data::row_codec::StoredRow;
use crate::storage::data::tree::{Entry, Tree};

const SHARD_BITS: u32 = 5;

pub struct Memtable {
    /// By the top bits of the token, so they too are in key order.
    shards: [Mutex<Shard>; 1 << SHARD_BITS],
    /// The indexes that the table had when this memtable was made.
    postings: Vec<(Index, Postings)>,
    vectors: Vec<(Index, VectorOptions, RecentVectors)>,
    account: Arc<MemoryAccount>,
    /// What the shards have reported.
    bytes: AtomicIsize,
    first_frame: AtomicU64,
    oldest: AtomicI64,
    dead_from: AtomicU32,
    has_dead_buckets: AtomicBool,
    /// Zero if there has been a write since [`Self::quiet_seconds`] was last asked.
    quiet_since: AtomicU32,
}

impl Memtable {
    pub fn new(table: &Table, account: Arc<MemoryAccount>) -> Self {
        Self {
            shards: Default::default(),
            postings: (table.indexes.iter().filter(|index| index.vector_options().is_none()))
                .map(|index| (index.clone(), Postings::default()))
                .collect(),
            vectors: (table.indexes.iter())
                .filter_map(|index| {
                    index.vector_options().map(|options| (index.clone(), options, Default::default()))
                })
                .collect(),
            account,
            bytes: 0.into(),
            first_frame: u64::MAX.into(),
            oldest: i64::MAX.into(),
            dead_from: 0.into(),
            has_dead_buckets: false.into(),
            quiet_since: 0.into(),
        }
    }

    /// An empty memtable to take this one's place.
    pub fn successor(&self, table: &Table) -> Self {
        Self::new(table, self.account.clone())
    }

    /// Starts to fetch what a write to a ring position will need.
    #[inline]
    pub fn expect(&self, position: u64) {
        if let Some(mut shard) = self.shards[shard_of(position)].try_lock() {
            shard.expect(position);
        }
    }

    /// Applies writes to one token at one moment. `frame` holds them in the commit log.
    pub fn apply<'a>(&self, table: &Table, operations: impl Iterator<Item = Operation<'a>>, frame: u64) {
        let mut operations = operations.peekable();
        let Some(first) = operations.peek() else { return };
        if frame < self.first_frame.load(Relaxed) {
            self.first_frame.fetch_min(frame, Release);
        }
        if self.quiet_since.load(Relaxed) != 0 {
            self.quiet_since.store(0, Relaxed);
        }
        self.edit(ring_position(first.key()), |bucket| {
            operations.map(|operation| self.put(table, bucket, operation)).sum()
        });
    }

    fn put(&self, table: &Table, bucket: &mut Bucket, operation: Operation) -> isize {
        if operation.is_range {
            return bucket.put_range(Fragment::decode(operation.key(), operation.value()));
        }
        let mut written = StoredRow::default();
        written.absorb(operation.value());
        let oldest = written.row.oldest().0;
        if oldest < self.oldest.load(Relaxed) {
            self.oldest.fetch_min(oldest, Relaxed);
        }
        let gained =
            if table.indexes.is_empty() { 0 } else { self.index(table, bucket, operation, &written) };
        gained + bucket.put_row(operation, &written.row)
    }

    /// Adds the postings and vectors of a write, but for those that its row is known to have.
    fn index(&self, table: &Table, bucket: &Bucket, operation: Operation, written: &StoredRow) -> isize {
        let (key, mut earlier, mut gained) = (operation.key(), StoredRow::default(), 0);
        earlier.absorb(bucket.top_layer(key, operation.value().len()).unwrap_or_default());
        let is_new = |index: &Index| !is_posted_by(index, &written.row, &earlier.row);
        for (index, postings) in self.postings.iter().filter(|(index, _)| is_new(index)) {
            postings_of(table, index, key, written, |entry, length| gained += postings.add(entry, length));
        }
        for (index, options, vectors) in self.vectors.iter().filter(|(index, ..)| is_new(index)) {
            vector_of(table, index, key, written, |key, vector| {
                gained += vectors.add(options, key, vector).cast_signed();
            });
        }
        gained
    }

    /// Moves a row that a read found dead to the dead lane.
    pub fn bury(&self, seen: &Entry, dead_from: Second) {
        self.dead_from.fetch_max(dead_from.0, Relaxed);
        self.edit(ring_position(seen.key()), |bucket| bucket.bury(seen));
    }

    #[inline]
    fn edit(&self, position: u64, change: impl FnOnce(&mut Bucket) -> isize) {
        let mut shard = self.shards[shard_of(position)].lock();
        if !shard.edit(position, change) && !self.has_dead_buckets() {
            self.has_dead_buckets.store(true, Relaxed);
        }
        if let Some(gained) = shard.report() {
            self.gain(gained);
        }
    }

    fn gain(&self, bytes: isize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.account.gain(bytes);
    }

    pub fn bucket(&self, position: u64) -> Option<Bucket> {
        self.shards[shard_of(position)].lock().get(position).cloned()
    }

    /// The first bucket at or after a ring position that has a live row, or, `with_dead`, anything.
    pub fn first_from(&self, position: u64, with_dead: bool) -> Option<(u64, Bucket)> {
        self.shards[shard_of(position)..]
            .iter()
            .find_map(|shard| shard.lock().first_from(position, with_dead))
    }

    /// All that a frozen memtable holds from a ring position on, in order, with neighbouring buckets joined.
    pub fn stretches(&self, position: u64) -> impl Iterator<Item = Bucket> {
        self.shards[shard_of(position)..].iter().flat_map(move |shard| {
            let (mut places, mut taken) = (shard.lock().places_from(position), 0);
            places.sort_unstable_by_key(|(position, _)| *position);
            std::iter::from_fn(move || {
                let mut rest = &places[taken..];
                let joined = (!rest.is_empty()).then(|| shard.lock().join(&mut rest));
                taken = places.len() - rest.len();
                joined
            })
        })
    }

    /// A snapshot of an index's postings, or `None` if this memtable is older than the index.
    pub fn postings(&self, index: IndexId) -> Option<Tree> {
        let (postings, gained) = self.postings.iter().find(|(own, _)| own.id == index)?.1.snapshot();
        if gained != 0 {
            self.gain(gained);
        }
        Some(postings)
    }

    /// `None` if this memtable is older than the index.
    pub fn vectors(&self, index: IndexId) -> Option<&RecentVectors> {
        self.vectors.iter().find(|(own, ..)| own.id == index).map(|(.., vectors)| vectors)
    }

    pub fn has_index(&self, index: IndexId) -> bool {
        self.postings.iter().any(|(own, _)| own.id == index) || self.vectors(index).is_some()
    }

    /// The first frame of the commit log that holds one of these writes. `None` while there are none.
    pub fn first_frame(&self) -> Option<u64> {
        Some(self.first_frame.load(Acquire)).filter(|frame| *frame != u64::MAX)
    }

    pub fn is_empty(&self) -> bool {
        self.first_frame().is_none()
    }

    /// For how long a caller that keeps asking has seen no write.
    pub fn quiet_seconds(&self, now: Second) -> u32 {
        self.quiet_since
            .compare_exchange(0, now.0, Relaxed, Relaxed)
            .err()
            .map_or(0, |since| now.0.saturating_sub(since))
    }

    pub fn has_dead_buckets(&self) -> bool {
        self.has_dead_buckets.load(Relaxed)
    }

    /// The least timestamp of any row.
    pub fn oldest(&self) -> Timestamp {
        Timestamp(self.oldest.load(Relaxed))
    }

    /// The second from which all rows of the dead lane are dead.
    pub fn dead_from(&self) -> Second {
        Second(self.dead_from.load(Relaxed))
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed).try_into().unwrap_or(0)
    }

    pub fn partitions(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().live_count()).sum()
    }
}

impl Drop for Memtable {
    fn drop(&mut self) {
        // The account is credited only once the memory is really free.
        self.shards = Default::default();
        self.postings.clear();
        self.vectors.clear();
        self.account.release(*self.bytes.get_mut());
    }
}

fn shard_of(position: u64) -> usize {
    (position >> (u64::BITS - SHARD_BITS)) as usize
}
