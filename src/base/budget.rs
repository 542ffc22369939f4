//! The memory that requests work in, and that their replies hold until they are sent.
//!
//! A few bytes of request can ask for a large result, syntax tree or mutation. Each is charged to the request's
//! [`Lease`] before it is built.
//!
//! # Invariants
//!
//! 1. Nothing waits here. A request that finds no room fails, and so gives back what it holds.
//! 2. An ordinary request never touches the shared count, and is never refused.
//! 3. A request that is nearly alone gets all that one request may have.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Error, Result};
use crate::require;

/// Requests and their replies take one part in this many of `memory_limit`.
const MEMORY_SHARE: usize = 8;
/// A request may have this much unasked. It is also the unit of the shared count.
const FREE_BYTES: usize = 64 << 10;
/// Requests up to this size have a reserve that larger ones cannot take.
const MODEST_BYTES: usize = 1 << 20;
/// However small the node, one request has room for the largest frame and the largest mutation.
const REQUEST_BYTES_MIN: usize = 96 << 20;

pub struct Budget {
    used: AtomicUsize,
    limit: usize,
}

/// The memory of one running request.
pub struct Lease<'a> {
    budget: &'a Arc<Budget>,
    wanted: Cell<usize>,
    /// The part of the shared count that is this request's.
    counted: Cell<usize>,
    /// The most scratch memory that it has asked for at once.
    scratch: Cell<usize>,
}

/// The memory of replies that have not left yet.
#[derive(Default)]
pub struct Kept {
    budget: Option<Arc<Budget>>,
    counted: usize,
}

impl Budget {
    pub fn new(memory_limit: usize) -> Arc<Self> {
        Arc::new(Self { used: AtomicUsize::new(0), limit: memory_limit / MEMORY_SHARE })
    }

    pub fn lease(self: &Arc<Self>) -> Lease<'_> {
        Lease { budget: self, wanted: Cell::new(0), counted: Cell::new(0), scratch: Cell::new(0) }
    }

    /// Whether the largest requests would be refused now.
    pub fn is_short(&self) -> bool {
        self.used.load(Relaxed) > self.reserve()
    }

    fn reserve(&self) -> usize {
        self.limit / 4
    }

    /// The largest result is twice the limit.
    fn request_bytes_max(&self) -> usize {
        (2 * self.limit + self.reserve()).max(REQUEST_BYTES_MIN)
    }
}

impl Lease<'_> {
    /// Asks for `bytes` more. `Overloaded` means that other requests have them, and `Invalid` that no request may.
    #[inline]
    pub fn take(&self, bytes: usize) -> Result<()> {
        let wanted = self.wanted.get().saturating_add(bytes);
        if wanted > self.counted.get() + FREE_BYTES {
            self.count(wanted)?;
        }
        self.wanted.set(wanted);
        Ok(())
    }

    /// Asks for `bytes` in all of memory that is used again for each row, so only its peak counts.
    #[inline]
    pub fn take_scratch(&self, bytes: usize) -> Result<()> {
        if bytes > self.scratch.get() {
            self.take(bytes - self.scratch.get())?;
            self.scratch.set(bytes);
        }
        Ok(())
    }

    #[cold]
    fn count(&self, wanted: usize) -> Result<()> {
        let (budget, bytes_max) = (self.budget, self.budget.request_bytes_max());
        require!(
            wanted <= bytes_max,
            "The request needs about {wanted} bytes of memory, and memory_limit allows one request {bytes_max}; \
             split it into smaller ones"
        );
        let (before, after) = (self.counted.get(), wanted / FREE_BYTES * FREE_BYTES);
        let limit = budget.limit + if after <= MODEST_BYTES { budget.reserve() } else { 0 };
        let grant = |used: usize| {
            let others = used - before;
            (others + after <= limit || others <= budget.reserve()).then_some(others + after)
        };
        budget.used.try_update(Relaxed, Relaxed, grant).map_err(|_| {
            Error::Overloaded(
                "Other large requests and unsent replies hold their share of memory_limit; try again".into(),
            )
        })?;
        self.counted.set(after);
        Ok(())
    }

    /// Ends the request, and keeps what its reply of `bytes` takes.
    #[inline]
    pub fn keep(self, bytes: usize) -> Kept {
        let counted = self.counted.get().min(bytes / FREE_BYTES * FREE_BYTES);
        self.counted.update(|all| all - counted);
        Kept { budget: (counted > 0).then(|| self.budget.clone()), counted }
    }
}

impl Drop for Lease<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.counted.get() > 0 {
            self.budget.used.fetch_sub(self.counted.get(), Relaxed);
        }
    }
}

impl Kept {
    pub fn is_empty(&self) -> bool {
        self.counted == 0
    }

    #[inline]
    pub fn add(&mut self, mut other: Self) {
        if !other.is_empty() {
            self.counted += other.counted;
            self.budget = other.budget.take();
        }
    }
}

impl Drop for Kept {
    #[inline]
    fn drop(&mut self) {
        if let Some(budget) = &self.budget {
            budget.used.fetch_sub(self.counted, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_requests_take_turns_and_modest_ones_go_on() {
        let budget = Budget::new(256 << 20);
        let (first, second) = (budget.lease(), budget.lease());
        first.take(64 << 20).unwrap();
        assert!(matches!(first.take(64 << 20), Err(Error::Invalid(_))));
        second.take(FREE_BYTES).unwrap();
        assert!(matches!(second.take(1), Err(Error::Overloaded(_))));

        let mut unsent = Kept::default();
        unsent.add(first.keep(32 << 20));
        second.take(512 << 10).unwrap();
        assert!(matches!(second.take(2 << 20), Err(Error::Overloaded(_))));
        drop(unsent);
        second.take(64 << 20).unwrap();
        drop(second);
        assert_eq!(budget.used.load(Relaxed), 0);
    }
}
