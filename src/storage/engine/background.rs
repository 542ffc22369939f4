//! The engine's threads: they sync the log, make its segments, flush, compact and keep up the views.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::base::fs::AtPath;
use crate::base::settings::CommitlogSync;
use crate::base::{Error, Result};
use crate::storage::compaction::Compactor;
use crate::storage::materialized;
use crate::storage::shared::Shared;
use crate::storage::signal::Signal;
use crate::storage::snapshot::{expire_snapshots, finish_retirements};
use crate::storage::upkeep::flush::flush_due;
use crate::storage::upkeep::room::shrink_log;

/// How often a thread looks for work that nothing announces, and tries again after a failure.
const TICK: Duration = Duration::from_secs(1);
const SNAPSHOT_CHECK: Duration = Duration::from_mins(1);

impl Shared {
    pub fn spawn(self: &Arc<Self>) -> Result<Vec<JoinHandle<()>>> {
        let threads: [(_, fn(&Self)); _] = [
            ("commitlog", Self::sync_log),
            ("segments", Self::make_segments),
            ("flush", Self::flush),
            ("compaction", Self::compact),
            ("views", Self::keep_views),
        ];
        let spawn = |(name, work): (&str, fn(&Self))| {
            let shared = self.clone();
            let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
                // A thread that died would leave writers waiting for ever, and a restart loses nothing.
                if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&shared))).is_err() {
                    std::process::abort();
                }
            });
            thread.at(&self.catalog.resources.settings.data_dir)
        };
        threads.into_iter().map(spawn).collect()
    }

    pub fn stop(&self) {
        self.catalog.resources.is_stopping.store(true, Relaxed);
        [&self.log.sync_wanted, &self.log.room_wanted, &self.flush_wanted, &self.compaction_wanted]
            .into_iter()
            .for_each(Signal::raise);
        self.views_wanted.raise();
    }

    fn is_running(&self) -> bool {
        !self.catalog.resources.is_stopping()
    }

    fn sync_log(&self) {
        let settings = &self.catalog.resources.settings;
        let is_periodic = settings.commitlog_sync == CommitlogSync::Periodic;
        while self.is_running() {
            self.log.sync();
            self.log.sync_wanted.wait(if is_periodic { settings.commitlog_sync_period } else { TICK });
        }
    }

    fn make_segments(&self) {
        while self.is_running() {
            self.log.uncache_spent();
            self.log.keep_room();
            self.log.room_wanted.wait(TICK);
        }
    }

    fn flush(&self) {
        while self.is_running() {
            let shrunk = shrink_log(&self.catalog, &self.log);
            match flush_due(&self.catalog, &self.log).and_then(|has_flushed| shrunk.map(|()| has_flushed)) {
                Ok(has_flushed) => {
                    self.flush_failure.store(None);
                    if has_flushed {
                        self.compaction_wanted.raise();
                    } else {
                        self.flush_wanted.wait(TICK);
                    }
                }
                Err(error) => {
                    let earlier = self.flush_failure.swap(Some(Arc::new(error.to_string())));
                    self.report("A flush", &error, earlier.as_deref());
                    self.pause();
                }
            }
        }
    }

    fn compact(&self) {
        let mut compactor = Compactor::default();
        let (mut next_tidying, mut next_expiry) = (Instant::now(), Instant::now());
        self.repeat("A compaction", &self.compaction_wanted, || {
            let mut tidied = Ok(());
            // Retirements wait for the tick, so that a burst of DROPs does not compete with their snapshots.
            if next_tidying <= Instant::now() {
                self.catalog.reserve.keep();
                tidied = finish_retirements(&self.catalog, &self.log);
                next_tidying = Instant::now() + TICK;
            }
            if next_expiry <= Instant::now() {
                tidied = tidied.and(expire_snapshots(&self.catalog));
                next_expiry = Instant::now() + SNAPSHOT_CHECK;
            }
            compactor.turn(&self.catalog, &self.log).and_then(|has_worked| tidied.map(|()| has_worked))
        });
    }

    fn keep_views(&self) {
        self.repeat("A view's build or sweep", &self.views_wanted, || materialized::tend(self));
    }

    /// Takes turns until the engine stops. A turn tells whether it found work; if not, the next waits to be `wanted`.
    fn repeat(&self, work: &str, wanted: &Signal, mut turn: impl FnMut() -> Result<bool>) {
        let mut last_failure = None;
        while self.is_running() {
            match turn() {
                Ok(true) => {}
                Ok(false) => wanted.wait(TICK),
                Err(error) => {
                    let earlier = last_failure.replace(error.to_string());
                    self.report(work, &error, earlier.as_ref());
                    self.pause();
                }
            }
        }
    }

    fn report(&self, work: &str, error: &Error, earlier: Option<&String>) {
        if self.is_running() && earlier != Some(&error.to_string()) {
            tracing::error!("{work} failed, and will be tried again: {error}");
        }
    }

    /// Waits after a failure, deaf to the signals that would only repeat it.
    fn pause(&self) {
        let end = Instant::now() + TICK;
        while self.is_running() && Instant::now() < end {
            std::thread::sleep(TICK / 50);
        }
    }
}
