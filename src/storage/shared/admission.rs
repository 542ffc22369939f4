//! The way of a write into the log: what holds it back, and what sends it round again.

use std::time::{Duration, Instant};

use super::Shared;
use crate::base::{Error, Io, Result};
use crate::storage::log::LogTicket;
use crate::storage::mutation::Mutation;
use crate::storage::table::store::TableStore;

/// The pause of a write, for each KiB of it and each run that compaction is behind.
const BACKLOG_PAUSE: Duration = Duration::from_micros(500);

impl Shared {
    /// Holds a write of so many `bytes` back while memory is short or compaction is behind.
    #[inline]
    pub fn admit(&self, store: &TableStore, bytes: usize, io: Io) -> Result<()> {
        let resources = &*self.catalog.resources;
        let (used, timeout) = (resources.memtables.bytes(), resources.settings.write_request_timeout);
        if used >= resources.flush_bytes() {
            self.flush_wanted.raise();
        }
        if used >= resources.memtable_bytes_max() {
            self.check_flushes()?;
            io.must_wait()?;
            if !resources.memtables.wait_below(resources.memtable_bytes_max(), Instant::now() + timeout) {
                return Err(Error::WriteTimeout);
            }
        }
        self.pause_for_backlog(store, bytes, io)
    }

    #[inline]
    pub fn pause_for_backlog(&self, store: &TableStore, bytes: usize, io: Io) -> Result<()> {
        let runs = store.backlog();
        if runs > 0 {
            io.must_wait()?;
            let pause = BACKLOG_PAUSE * (runs * bytes.div_ceil(1024)) as u32;
            std::thread::sleep(pause.min(self.catalog.resources.settings.write_request_timeout / 4));
        }
        Ok(())
    }

    /// Logs and applies a mutation. Returns `None`, having done nothing, if the catalog's epoch has moved on.
    #[inline]
    pub fn append(&self, mutation: &Mutation, epoch: u64, io: Io) -> Result<Option<LogTicket>> {
        self.log.append(
            mutation.record(),
            io,
            || self.catalog.epoch() == epoch,
            |frame| mutation.apply(frame),
        )
    }

    pub fn check_flushes(&self) -> Result<()> {
        let failure = self.flush_failure.load();
        failure
            .as_ref()
            .map_or(Ok(()), |cause| Err(Error::WriteFailure(format!("Flushes are failing: {cause}"))))
    }
}
