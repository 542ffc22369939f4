//! Memory for transfers that go past the kernel's cache.

use std::ops::{Deref, DerefMut};

/// The address, offset and length of such a transfer are multiples of this.
pub const DIRECT_ALIGNMENT: usize = 4 << 10;

/// Bytes that start at an aligned address. They never outgrow their capacity, and so never move.
pub struct AlignedBytes {
    padded: Vec<u8>,
    start: usize,
    capacity: usize,
}

impl AlignedBytes {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut padded = Vec::<u8>::with_capacity(capacity + DIRECT_ALIGNMENT);
        let start = padded.as_ptr().addr().wrapping_neg() % DIRECT_ALIGNMENT;
        padded.resize(start, 0);
        Self { padded, start, capacity }
    }

    pub fn zeros(length: usize) -> Self {
        let mut zeros = Self::with_capacity(length);
        zeros.resize(length);
        zeros
    }

    /// Takes as many of `bytes` as fit, and tells whether it is now full.
    #[inline]
    pub fn fill_from(&mut self, bytes: &mut &[u8]) -> bool {
        let (taken, rest) = bytes.split_at(bytes.len().min(self.capacity - self.len()));
        self.padded.extend_from_slice(taken);
        *bytes = rest;
        self.len() == self.capacity
    }

    /// Cuts it short, or adds zeros.
    pub fn resize(&mut self, length: usize) {
        assert!(length <= self.capacity);
        self.padded.resize(self.start + length, 0);
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.padded[self.start..]
    }
}

impl DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.padded[self.start..]
    }
}
