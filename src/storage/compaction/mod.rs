//! Background work on files: compactions, dropping expired files, and building indexes.

mod job;
mod picker;

use std::sync::Arc;

pub use picker::{past_grace, pick};

use super::log::CommitLog;
use super::sstable::SsTable;
use crate::base::{Error, Result};
use crate::storage::catalog::Catalog;
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::upkeep::index_build::index_one_file;
use job::Job;

/// The compactions under way. Each turn advances the one nearest its end, so a large one starves none.
#[derive(Default)]
pub struct Compactor {
    jobs: Vec<Job>,
}

impl Compactor {
    /// Does one bounded piece of work, and returns false if there was none. A table that fails holds up no other.
    pub fn turn(&mut self, catalog: &Catalog, log: &CommitLog) -> Result<bool> {
        let state = Arc::clone(&catalog.state());
        self.jobs.retain(|job| state.live_stores().any(|store| Arc::ptr_eq(store, &job.store)));
        let (mut has_worked, mut failure) = (false, None);
        for store in state.live_stores().filter(|store| !store.view().runs.is_empty()) {
            match self.tend(catalog, log, store) {
                Ok(worked) => has_worked |= worked,
                Err(error) => failure = Some(error),
            }
        }
        self.jobs.sort_by_cached_key(Job::bytes_left);
        let mut at = 0;
        while let Some(store) = self.jobs.get(at).map(|job| job.store.clone()) {
            let Some(_compacting) = store.compacting.try_lock() else {
                at += 1;
                continue;
            };
            let mut job = self.jobs.remove(at);
            match job.step(catalog, log) {
                Ok(goes_on) => {
                    self.jobs.extend(goes_on.then_some(job));
                    return Ok(true);
                }
                Err(error) => failure = Some(error),
            }
        }
        failure.filter(|_| !has_worked).map_or(Ok(has_worked), Err)
    }

    /// Builds a side file, drops expired files, or starts a job.
    fn tend(&mut self, catalog: &Catalog, log: &CommitLog, store: &Arc<TableStore>) -> Result<bool> {
        let Some(_compacting) = store.compacting.try_lock() else { return Ok(false) };
        let has_indexed = index_one_file(catalog, store)?;
        let (view, now) = (Arc::clone(&store.view()), catalog.resources.now());
        if !view.table.options.picker().enabled {
            return Ok(has_indexed);
        }
        // A damaged run waits for a scrub, since each try would fail at the same place.
        let is_idle =
            |run: &&Run| run.damage().is_none() && self.jobs.iter().all(|job| !job.runs.contains(&run.id));
        let idle: Vec<_> = view.runs.iter().map(|run| &**run).filter(is_idle).collect();
        let expired = picker::expired_files(&view, &idle, now);
        if !expired.is_empty() && view.fault().is_none() {
            return drop_files(catalog, log, store, &expired).map(|()| true);
        }
        self.jobs.extend(
            picker::pick(&view, &idle, &store.read_waste, now)
                .map(|inputs| Job::new(catalog, store.clone(), inputs, false)),
        );
        Ok(has_indexed)
    }
}

/// Merges all of a table's runs into one.
pub fn compact_all(catalog: &Catalog, log: &CommitLog, store: &Arc<TableStore>) -> Result<()> {
    let _compacting = store.compacting.lock();
    if let Some(fault) = store.view().runs.iter().find_map(|run| run.damage()) {
        return Err(Error::ReadFailure(format!("{fault}. `ilion scrub` salvages the rest of the file")));
    }
    let mut job =
        Job::new(catalog, store.clone(), store.view().runs.iter().map(|run| run.id).collect(), true);
    while job.step(catalog, log)? {}
    Ok(())
}

fn drop_files(catalog: &Catalog, log: &CommitLog, store: &TableStore, numbers: &[u64]) -> Result<()> {
    let is_dropped = |file: &SsTable| numbers.contains(&file.number);
    let garbage: Vec<_> = store.edit(|view| {
        let garbage = view.files().filter(|file| is_dropped(file)).flat_map(SsTable::paths).collect();
        for run in view.runs.iter_mut().filter(|run| run.files.iter().any(is_dropped)) {
            *run = Arc::new(
                run.with_files(run.files.iter().filter(|file| !is_dropped(file)).cloned().collect()),
            );
        }
        view.runs.retain(|run| !run.is_empty());
        garbage
    });
    catalog.save(log.open_frame(), garbage).map(drop)
}
