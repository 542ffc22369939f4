//! A compaction, done one output file at a time.
//!
//! # Invariants
//!
//! 1. Each step installs its file and raises the floor of every input as one change. So space comes back early,
//!    a tombstone never leaves before its victim, and a job can be abandoned between any two steps.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::{Progress, Result};
use crate::storage::catalog::Catalog;
use crate::storage::courtesy::set_urgency;
use crate::storage::data::row::Grace;
use crate::storage::log::CommitLog;
use crate::storage::sstable::{Route, SsTable};
use crate::storage::state::ledger::{Registration, RunningCompaction};
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::table::view::View;
use crate::storage::upkeep::purge::Purge;
use crate::storage::upkeep::rewrite::{Purpose, Rewritten, full_merge, rewrite};
use crate::types::KeyBuf;

/// A table that is only written may gather this many times the runs of a tier before compaction is most urgent.
/// They are then merged more at a time, which is less work.
const UNREAD_TIERS: usize = 3;
/// From a quarter of a busy core to half of it.
const URGENCY_MIN: f32 = 1.0 / 3.0;
const URGENCY_MAX: f32 = 1.0;

pub struct Job {
    pub store: Arc<TableStore>,
    /// The ids of the inputs, and last that of the output.
    pub runs: Vec<u64>,
    start: KeyBuf,
    registration: Registration,
}

impl Job {
    pub fn new(catalog: &Catalog, store: Arc<TableStore>, mut inputs: Vec<u64>, is_major: bool) -> Self {
        let (view, output) = (Arc::clone(&store.view()), catalog.resources.draw_number());
        let runs = || view.runs.iter().filter(|run| inputs.contains(&run.id));
        let compaction = RunningCompaction {
            table: view.table.clone(),
            is_major,
            sstables: runs().map(|run| run.files.len()).sum(),
            bytes: runs().map(|run| run.size()).sum(),
            runs: inputs.clone(),
            entries: Progress::default(),
        };
        compaction.entries.expect(runs().map(|run| run.entries()).sum());
        inputs.push(output);
        let registration = catalog.resources.ledger.register(output, compaction);
        Self { store, runs: inputs, start: KeyBuf::new(), registration }
    }

    pub fn bytes_left(&self) -> u64 {
        self.inputs(&self.store.view()).map(Run::size).sum()
    }

    /// Returns whether there is more to do. The caller holds the store's `compacting` lock.
    pub fn step(&mut self, catalog: &Catalog, log: &CommitLog) -> Result<bool> {
        let (resources, view) = (&catalog.resources, self.store.files_view());
        if self.inputs(&view).next().is_none() {
            return Ok(false);
        }
        let is_read = self.store.is_read(resources.now());
        set_urgency(urgency(&view, is_read));
        // An operator compacts a table for the reads to come.
        let route =
            if is_read || self.registration.compaction.is_major { Route::Cached } else { Route::Direct };
        let mut merge = full_merge(resources, &view);
        self.inputs(&view).for_each(|run| merge.add_run(run));
        let purge = Purge::new(&self.store, Grace::new(&view.table, resources.now()), &self.runs);
        let purpose = Purpose::Compaction(purge, &self.registration.compaction.entries);
        let Rewritten { file, next } = rewrite(catalog, &view, merge, &self.start, purpose, route)?;
        resources.metrics.compacted_bytes.increment(file.as_ref().map_or(0, SsTable::size));
        let garbage = self.store.edit(|view| self.install(view, file, next.as_deref()));
        catalog.save(log.open_frame(), garbage)?;
        resources.metrics.compactions.increment(next.is_none().into());
        self.registration.is_complete = next.is_none();
        Ok(next.map(|next| self.start = next).is_some())
    }

    fn inputs<'v>(&self, view: &'v View) -> impl Iterator<Item = &'v Run> {
        view.runs.iter().map(|run| &**run).filter(|run| self.is_input(run))
    }

    fn is_input(&self, run: &Run) -> bool {
        self.runs[..self.runs.len() - 1].contains(&run.id)
    }

    /// Returns the files that are used up.
    fn install(&self, view: &mut View, file: Option<SsTable>, floor: Option<&[u8]>) -> Vec<PathBuf> {
        let mut garbage = Vec::new();
        for run in view.runs.iter_mut().filter(|run| self.is_input(run)) {
            let is_left = |file: &SsTable| floor.is_some_and(|floor| file.last_key() >= floor);
            let (left, used): (Vec<_>, Vec<_>) = run.files.iter().cloned().partition(is_left);
            garbage.extend(used.iter().flat_map(SsTable::paths));
            *run = Arc::new(Run::new(run.id, left, floor.unwrap_or_default().max(&run.floor).to_vec()));
        }
        let output = self.runs[self.runs.len() - 1];
        // A major compaction that stopped halfway may have raised the output's floor too.
        let earlier = view.runs.extract_if(.., |run| run.id == output).next();
        let (mut files, floor) =
            earlier.map(|run| (run.files.clone(), run.floor.clone())).unwrap_or_default();
        files.extend(file);
        view.runs.push(Arc::new(Run::new(output, files, floor)));
        view.runs.retain(|run| !run.is_empty());
        garbage
    }
}

fn urgency(view: &View, is_read: bool) -> f32 {
    let tolerated_runs = view.table.options.picker().runs_min * if is_read { 1 } else { UNREAD_TIERS };
    (view.current_runs() as f32 / tolerated_runs as f32).clamp(URGENCY_MIN, URGENCY_MAX)
}
