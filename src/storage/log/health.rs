//! Whether the log takes writes, and if not, why.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};

use parking_lot::Mutex;

use crate::base::{Error, Result};

#[derive(Default)]
pub struct Health {
    /// Whether there is a cause of either kind. This is all that a write looks at.
    has_cause: AtomicBool,
    causes: Mutex<Causes>,
}

#[derive(Default)]
struct Causes {
    /// Lasts until a restart: a later sync that succeeds proves nothing.
    failure: Option<String>,
    /// Why appends are refused for now.
    refusal: Option<String>,
}

impl Health {
    /// Fails if appends are refused, for good or for now.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.look(|causes| causes.failure.as_ref().or(causes.refusal.as_ref()))
    }

    /// Fails if nothing may be acknowledged again.
    #[inline]
    pub fn check_failure(&self) -> Result<()> {
        self.look(|causes| causes.failure.as_ref())
    }

    pub fn is_refusing(&self) -> bool {
        self.look(|causes| causes.refusal.as_ref()).is_err()
    }

    pub fn refuse_for_room(&self, error: &Error) {
        self.edit(|causes| {
            if causes.failure.is_none() && causes.refusal.is_none() {
                tracing::error!("Writes are refused until the commit log has room: {error}");
                causes.refusal = Some(error.to_string());
            }
        });
    }

    pub fn refuse_for_shutdown(&self) {
        self.edit(|causes| causes.refusal = Some("the node is shutting down".into()));
    }

    pub fn resume(&self) {
        tracing::info!("The commit log has room again");
        self.edit(|causes| causes.refusal = None);
    }

    /// Returns the error for writes from now on.
    pub fn fail(&self, error: &Error) -> Error {
        tracing::error!("The commit log failed, and writes are refused until a restart: {error}");
        let cause = || format!("the commit log failed and needs a restart: {error}");
        self.edit(|causes| refused(causes.failure.get_or_insert_with(cause)))
    }

    #[inline]
    fn look(&self, pick: impl FnOnce(&Causes) -> Option<&String>) -> Result<()> {
        if !self.has_cause.load(Acquire) {
            return Ok(());
        }
        pick(&self.causes.lock()).map_or(Ok(()), |cause| Err(refused(cause)))
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Causes) -> T) -> T {
        let mut causes = self.causes.lock();
        let result = change(&mut causes);
        self.has_cause.store(causes.failure.is_some() || causes.refusal.is_some(), Release);
        result
    }
}

pub fn refused(cause: &dyn Display) -> Error {
    Error::WriteFailure(format!("Writes are refused: {cause}"))
}
