//! The reserve: a file that holds some room back, so that a node on a full disk can still make more.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::resources::Resources;
use crate::base::fs::FileSystem;
use crate::base::{Error, Result};

const RESERVE_BYTES: u64 = 4 << 20;
const RESERVE_STEP_BYTES: u64 = 256 << 10;
/// A flush or compaction that is about to fail can take the room first, and then gives it back.
const TRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(20);

/// Room that is set aside for small writes that make room, such as the manifest of a DROP.
pub struct Reserve {
    fs: Arc<dyn FileSystem>,
    path: PathBuf,
    /// How much is known to be set aside, and how many are using it.
    state: Mutex<(u64, usize)>,
}

impl Reserve {
    pub fn new(resources: &Resources) -> Self {
        let path = resources.settings.data_dir.join("reserve");
        Self { fs: resources.fs.clone(), path, state: Mutex::default() }
    }

    /// Sets aside as much of it as the disk has room for.
    pub fn keep(&self) {
        let (held, users) = &mut *self.state.lock();
        if *held < RESERVE_BYTES
            && *users == 0
            && let Ok(file) = self.fs.open(&self.path).or_else(|_| self.fs.create(&self.path))
        {
            if file.allocate(RESERVE_BYTES).is_ok() {
                *held = RESERVE_BYTES;
            }
            while *held < RESERVE_BYTES && file.allocate(*held + RESERVE_STEP_BYTES).is_ok() {
                *held += RESERVE_STEP_BYTES;
            }
        }
    }

    /// Runs `write`, and if the disk is full, runs it again with the reserve's room.
    pub fn lend<T>(&self, mut write: impl FnMut() -> Result<T>) -> Result<T> {
        let mut outcome = write();
        if !outcome.as_ref().is_err_and(Error::is_disk_full) {
            return outcome;
        }
        let had_room = {
            let (held, users) = &mut *self.state.lock();
            *users += 1;
            // Emptied, and not removed: its name may be the last that the directory has room for.
            drop(self.fs.create(&self.path));
            std::mem::take(held) > 0 || *users > 1
        };
        for tries in 0..if had_room { TRIES } else { 1 } {
            std::thread::sleep(PAUSE * tries.min(1));
            outcome = write();
            if !outcome.as_ref().is_err_and(Error::is_disk_full) {
                break;
            }
        }
        self.state.lock().1 -= 1;
        self.keep();
        outcome
    }
}
