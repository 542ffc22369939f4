//! A value of which each network thread has its own copy, so that cores share neither a lock nor a cache line.
//!
//! There is one stripe for each core. The threads of the blocking pool share those, so each must still be `Sync`.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

static STRIPES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static STRIPE: usize = THREADS.fetch_add(1, Relaxed) % *STRIPES;
}

/// Gives the calling thread its stripe now. Threads that do so one after another get different ones.
pub fn claim_stripe() {
    STRIPE.with(|_| ());
}

pub struct Striped<T>(Box<[CachePadded<T>]>);

impl<T> Striped<T> {
    /// The calling thread's stripe.
    #[inline]
    pub fn own(&self) -> &T {
        &self.0[STRIPE.with(|stripe| *stripe)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|stripe| &**stripe)
    }
}

impl<T: Default> Default for Striped<T> {
    fn default() -> Self {
        Self((0..*STRIPES).map(|_| CachePadded::default()).collect())
    }
}

impl Striped<AtomicU64> {
    #[inline]
    pub fn increment(&self, count: u64) {
        self.own().fetch_add(count, Relaxed);
    }

    pub fn sum(&self) -> u64 {
        self.iter().map(|stripe| stripe.load(Relaxed)).sum()
    }
}
