//! The memory that all memtables hold together.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub struct MemoryAccount {
    /// A loss can be reported before the gain that it undoes.
    bytes: AtomicIsize,
    waiters: Mutex<()>,
    released: Condvar,
}

impl MemoryAccount {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed).try_into().unwrap_or(0)
    }

    /// Returns false if the deadline came first.
    pub fn wait_below(&self, limit: usize, deadline: Instant) -> bool {
        let mut waiters = self.waiters.lock();
        !self.released.wait_while_until(&mut waiters, |()| self.bytes() >= limit, deadline).timed_out()
    }

    pub(super) fn gain(&self, bytes: isize) {
        self.bytes.fetch_add(bytes, Relaxed);
    }

    pub(super) fn release(&self, bytes: isize) {
        self.bytes.fetch_sub(bytes, Relaxed);
        let _waiters = self.waiters.lock();
        self.released.notify_all();
    }
}
