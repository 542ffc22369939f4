//! Locks for statements that read a partition and then write it. Plain writes and reads take none.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use crate::base::{Error, Io, Result};
use crate::storage::data::key::{Partition, ring_position};

const STRIPES: usize = 4096;
/// Longer than a holder takes unless it waits for the disk.
const INLINE_WAIT: Duration = Duration::from_micros(200);

pub struct LockTable(Box<[Mutex<()>]>);

/// Excludes other read-then-write statements from some partitions.
pub struct PartitionLocks<'a> {
    _guards: SmallVec<MutexGuard<'a, ()>, 2>,
}

impl Default for LockTable {
    fn default() -> Self {
        Self((0..STRIPES).map(|_| Mutex::default()).collect())
    }
}

impl LockTable {
    /// Takes the stripes in ascending order, so that no two statements deadlock.
    pub fn lock<'p>(
        &self,
        partitions: impl IntoIterator<Item = Partition<'p>>,
        io: Io,
        timeout: Duration,
    ) -> Result<PartitionLocks<'_>> {
        let stripe = |partition: Partition| ring_position(partition.encoded()) as usize % STRIPES;
        let mut stripes: SmallVec<usize, 2> = partitions.into_iter().map(stripe).collect();
        stripes.sort_unstable();
        stripes.dedup();
        let guards = stripes.iter().map(|stripe| match io {
            Io::NoWait => self.0[*stripe].try_lock_for(INLINE_WAIT).ok_or(Error::WouldBlock),
            Io::Wait => self.0[*stripe].try_lock_for(timeout).ok_or(Error::WriteTimeout),
        });
        Ok(PartitionLocks { _guards: guards.collect::<Result<_>>()? })
    }
}
