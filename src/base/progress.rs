//! How far a long piece of work has come. The work writes it, and anyone may look at any time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// How often a watcher looks.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Progress {
    subject: Mutex<String>,
    done: AtomicU64,
    total: AtomicU64,
    is_abandoned: AtomicBool,
}

/// A [`Progress`] at one moment, in bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub subject: String,
    pub done: u64,
    pub total: u64,
}

impl Progress {
    /// Adds to what is to be done. An operation counts in bytes.
    pub fn expect(&self, bytes: u64) {
        self.total.fetch_add(bytes, Relaxed);
    }

    /// Names what is being worked on, such as a table.
    pub fn turn_to(&self, subject: impl ToString) {
        *self.subject.lock() = subject.to_string();
    }

    pub fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    pub fn position(&self) -> Position {
        let total = self.total.load(Relaxed);
        Position { subject: self.subject.lock().clone(), done: self.done.load(Relaxed).min(total), total }
    }

    /// Says that nobody waits for the result any more.
    pub fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }

    /// Fails once the work is abandoned. For work that is done only for its result.
    pub fn check_wanted(&self) -> Result<()> {
        match self.is_abandoned.load(Relaxed) {
            true => Err(Error::Overloaded("The operation was abandoned".into())),
            false => Ok(()),
        }
    }
}

/// Does `work`, while another thread calls `watch` now and then.
pub fn watched<T>(work: impl FnOnce() -> T, mut watch: impl FnMut() + Send) -> T {
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                watch();
            }
        });
        let _working = working;
        work()
    })
}
