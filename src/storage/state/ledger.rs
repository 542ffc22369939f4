//! The compactions under way and the totals of those that have ended, for operators to see.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::base::Progress;
use crate::schema::Table;

#[derive(Default)]
pub struct Ledger(Mutex<Compactions>);

#[derive(Clone, Default)]
pub struct Compactions {
    /// By the id of the run that each makes.
    pub running: BTreeMap<u64, Arc<RunningCompaction>>,
    pub completed: u64,
    /// Those that failed, or whose inputs or table went away.
    pub aborted: u64,
    /// The inputs of the completed ones.
    pub bytes: u64,
}

pub struct RunningCompaction {
    pub table: Arc<Table>,
    pub is_major: bool,
    pub sstables: usize,
    /// The size of the inputs.
    pub bytes: u64,
    pub(in crate::storage) runs: Vec<u64>,
    /// Counts the inputs' entries.
    pub(in crate::storage) entries: Progress,
}

/// A compaction's place among the running ones, which it gives up when it is dropped.
pub struct Registration {
    ledger: Arc<Ledger>,
    id: u64,
    pub compaction: Arc<RunningCompaction>,
    pub is_complete: bool,
}

impl Ledger {
    pub fn register(self: &Arc<Self>, id: u64, compaction: RunningCompaction) -> Registration {
        let compaction = Arc::new(compaction);
        self.0.lock().running.insert(id, compaction.clone());
        Registration { ledger: self.clone(), id, compaction, is_complete: false }
    }

    pub fn compactions(&self) -> Compactions {
        self.0.lock().clone()
    }
}

impl RunningCompaction {
    /// The share of the inputs' entries that is merged.
    pub fn share_done(&self) -> f64 {
        let position = self.entries.position();
        position.done as f64 / position.total.max(1) as f64
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut compactions = self.ledger.0.lock();
        compactions.running.remove(&self.id);
        if self.is_complete {
            compactions.completed += 1;
            compactions.bytes += self.compaction.bytes;
        } else if !self.compaction.runs.is_empty() {
            compactions.aborted += 1;
        }
    }
}
