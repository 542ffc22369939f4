//! Replaces each damaged file with what can be read of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::salvaged::Salvaged;
use super::verify::{Checked, any_manifest, check_documents, check_store, is_missing, locate, stopped};
use super::{Choose, Finding, Loss, Repair};
use crate::base::fs::{AtPath, FileSystem};
use crate::base::{Error, Progress, Result, Settings};
use crate::storage::data::key::END;
use crate::storage::document::{self, ensure_directory, sync_parent};
use crate::storage::engine::Engine;
use crate::storage::engine::recovery::find_files;
use crate::storage::log::StoppedLog;
use crate::storage::materialized::rebuilding_views;
use crate::storage::sstable::{Keys, SsTable, salvage_unopened};
use crate::storage::state::manifest::Manifest;
use crate::storage::state::resources::Resources;
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::table::view::View;
use crate::storage::upkeep::flush::flush;
use crate::storage::upkeep::index_build::index_one_file;

/// One run of `ilion scrub`.
pub struct Scrub<'a> {
    choose: Choose<'a>,
    /// Gives up the SSTables that are not there. Otherwise their disk may only be unmounted.
    forgets_missing: bool,
    progress: &'a Progress,
    repairs: Vec<Repair>,
}

impl<'a> Scrub<'a> {
    pub fn new(choose: Choose<'a>, forgets_missing: bool, progress: &'a Progress) -> Self {
        Self { choose, forgets_missing, progress, repairs: Vec::new() }
    }

    /// A running node has the manifest and all that the log holds in memory, so their damage costs nothing.
    pub fn running(mut self, engine: &Engine) -> Result<Vec<Repair>> {
        let (catalog, log) = (&engine.shared.catalog, &engine.shared.log);
        let (resources, tables) = (&*catalog.resources, (self.choose)(&engine.schema())?);
        let documents = catalog.between_saves(|| check_documents(resources));
        self.mend_documents(resources, documents, catalog.host_id, || {
            catalog.save(log.open_frame(), []).map(drop)
        })?;
        if self.set_aside(resources, log.verify())? {
            log.replace_segments(|| {
                let state = Arc::clone(&catalog.state());
                flush(catalog, log, &state.stores.values().map(|store| &**store).collect::<Vec<_>>())
            })?;
        }
        for store in engine.stores_to_check(&tables, self.progress) {
            self.mend_store(engine, &store)?;
        }
        Ok(self.repairs)
    }

    /// Mends what a start needs, and then the tables.
    pub fn stopped(mut self, settings: Arc<Settings>, fs: Arc<dyn FileSystem>) -> Result<Vec<Repair>> {
        let resources = stopped(settings, fs)?;
        let mut documents = check_documents(&resources);
        let Some(manifest) = any_manifest(&resources) else {
            let (path, result) = documents.swap_remove(0);
            return Err(match result {
                Ok(_) | Err(Error::Damaged { .. }) | Err(Error::Io { .. }) => Error::Config(format!(
                    "Neither {} nor its copy can be read. Nothing was changed. `ilion restore` makes a node \
                     from a snapshot",
                    path.display()
                )),
                Err(error) => error,
            });
        };
        let tables = (self.choose)(&manifest.schema)?;
        let save = || manifest.save(&*resources.fs, &resources.settings);
        self.mend_documents(&resources, documents, manifest.host_id, save)?;
        self.mend_log(&resources, &manifest)?;
        if self.repairs.iter().all(|repair| repair.refusal.is_none()) {
            let engine = Engine::without_threads(resources)?;
            if self.repairs.iter().any(|repair| !repair.lost.is_empty()) {
                // The entries in later records may have been made from what the log has lost.
                let state = Arc::clone(&engine.shared.catalog.state());
                let mut bases = state.live_stores().filter(|store| store.links.has_views());
                bases.try_for_each(|base| rebuilding_views(&engine.shared, base, || ()))?;
            }
            for store in engine.stores_to_check(&tables, self.progress) {
                self.mend_store(&engine, &store)?;
            }
            engine.shut_down()?;
        }
        Ok(self.repairs)
    }

    fn mend_documents(
        &mut self,
        resources: &Resources,
        checked: Vec<Checked>,
        host_id: uuid::Uuid,
        save_manifest: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let owners = checked.iter().filter(|(path, result)| path.ends_with("owner") && result.is_err());
        let owners: Vec<_> = owners.map(|(path, _)| path.clone()).collect();
        if self.set_aside(resources, checked)? {
            owners.iter().try_for_each(|path| document::write(&*resources.fs, path, &host_id))?;
            save_manifest()?;
        }
        Ok(())
    }

    fn mend_log(&mut self, resources: &Resources, manifest: &Manifest) -> Result<()> {
        let (log, first) = (StoppedLog::new(resources, manifest), self.repairs.len());
        if self.set_aside(resources, log.verify()?)? {
            for hole in log.rebuild()? {
                let repairs = &mut self.repairs[first..];
                let at = repairs.iter().position(|repair| repair.finding.file == hole.path).unwrap_or(0);
                repairs[at].lost.extend(Loss::of_hole(&manifest.schema, &hole));
            }
        }
        Ok(())
    }

    /// Records the faults of files that are mended together. Returns whether there are some, and all can be mended.
    fn set_aside(&mut self, resources: &Resources, mut checked: Vec<Checked>) -> Result<bool> {
        checked.retain(|(_, result)| result.is_err());
        let can_mend = !checked.is_empty() && checked.iter().all(|(_, result)| is_mendable(result));
        for (file, result) in checked {
            let mut repair = Repair::of(file, &result);
            if can_mend {
                repair.kept = keep(resources, &repair.finding.file)?;
            } else {
                repair.refusal = Some(NOT_DAMAGE.into());
            }
            self.repairs.push(repair);
        }
        Ok(can_mend)
    }

    /// One file that cannot be mended holds up no other, and does not hide what the others lost.
    fn mend_store(&mut self, engine: &Engine, store: &TableStore) -> Result<()> {
        let catalog = &engine.shared.catalog;
        let checked = check_store(&catalog.resources, store, self.progress)?;
        let _compacting = store.compacting.lock();
        let (mut sides, view) = (Vec::new(), Arc::clone(&store.view()));
        for (file, result) in checked {
            // A fault that a read met may not show again, and compaction would avoid the file all the same.
            let noted = view.files().find(|own| own.path() == file).and_then(SsTable::damage);
            let mut repair = Repair::of(file, &result);
            match (&result, noted) {
                (Ok(_), None) => continue,
                (Ok(_), Some(fault)) => repair.finding.fault = fault.to_owned(),
                _ => {}
            }
            if result.is_err() && !is_mendable(&result) {
                repair.refusal = Some(NOT_DAMAGE.into());
            } else if repair.finding.file.extension().is_some_and(|extension| extension == "idx") {
                sides.push(self.repairs.len());
            } else if let Err(error) = self.replace(engine, store, &mut repair, is_missing(&result)) {
                repair.refusal = Some(error.to_string());
            }
            self.repairs.push(repair);
        }
        let mut built = Ok(true);
        while let Ok(true) = built {
            built = index_one_file(catalog, store);
        }
        sides
            .into_iter()
            .for_each(|at| self.repairs[at].refusal = built.as_ref().err().map(Error::to_string));
        Ok(())
    }

    /// Puts what can be read of an SSTable in runs of its own. The caller holds the store's `compacting` lock.
    fn replace(
        &self,
        engine: &Engine,
        store: &TableStore,
        repair: &mut Repair,
        is_missing: bool,
    ) -> Result<()> {
        let (catalog, view) = (&engine.shared.catalog, Arc::clone(&store.view()));
        let (resources, path) = (&*catalog.resources, repair.finding.file.clone());
        // A compaction may have used it up since the check, without needing the damaged part.
        let Some((run, number)) = place_of(resources, &view, &path)? else { return Ok(()) };
        let file = run.files.iter().find(|file| file.number == number);
        if is_missing && file.is_none() && !self.forgets_missing {
            let advice = "check its disk and data_file_directories, or give it up with --forget-missing";
            return Err(Error::Config(advice.into()));
        }
        let mut salvaged = Salvaged::new(catalog, &view, &run.floor);
        let mut add = |is_range: bool, key: &[u8], value: &[u8]| salvaged.add(is_range, key, value);
        let lost = match file {
            Some(file) => file.salvage(&mut add)?,
            None if is_missing => vec![Keys { first: Vec::new(), last: END.to_vec() }],
            None => salvage_unopened(&*resources.fs, &path, &resources.cache, &mut add)?,
        };
        salvaged.write()?;
        repair.kept = keep(resources, &path)?;
        let rest = without(run, number);
        let span = rest.span_of(number);
        repair.lost = lost.iter().filter_map(|keys| Loss::of_keys(&view.table, keys, &span)).collect();
        rebuilding_views(&engine.shared, store, || {
            store.edit(|view| {
                // Every run is made anew, since its marks may rest on a tombstone that is lost.
                view.runs.iter_mut().for_each(|run| *run = Arc::new(without(run, number)));
                view.runs.extend(std::mem::take(&mut salvaged.runs).into_iter().map(Arc::new));
                view.runs.retain(|run| !run.is_empty());
            })
        })?;
        tracing::warn!("Scrubbed: {}", String::from_utf8_lossy(&document::to_json(&*repair)));
        let garbage = file.into_iter().flat_map(SsTable::paths).chain([path]);
        catalog.save(engine.shared.log.open_frame(), garbage).map(drop)
    }
}

const NOT_DAMAGE: &str = "a scrub mends only damage";

impl Repair {
    fn of(file: PathBuf, result: &Result<u64>) -> Self {
        let fault = result.as_ref().err().map(Error::to_string).unwrap_or_default();
        Self { finding: Finding { file, fault }, refusal: None, kept: None, lost: Vec::new() }
    }
}

fn is_mendable(result: &Result<u64>) -> bool {
    matches!(result, Err(Error::Damaged { .. })) || is_missing(result)
}

/// The run that has the SSTable at a path, and its number.
fn place_of<'v>(resources: &Resources, view: &'v View, path: &Path) -> Result<Option<(&'v Run, u64)>> {
    let found = find_files(resources)?;
    Ok(view.runs.iter().find_map(|run| {
        let open = run.files.iter().find(|file| file.path() == path).map(|file| file.number);
        let mut unreadable = run.unreadable.iter().map(|(number, _)| *number);
        let is_at = |number: &u64| locate(resources, &found, &view.table, *number) == path;
        Some((&**run, open.or_else(|| unreadable.find(is_at))?))
    }))
}

fn without(run: &Run, number: u64) -> Run {
    let mut rest = run.with_files(run.files.iter().filter(|file| file.number != number).cloned().collect());
    rest.unreadable.retain(|(own, _)| *own != number);
    rest
}

/// Links a file into `damaged/` on its own disk, unless it is not there.
fn keep(resources: &Resources, path: &Path) -> Result<Option<PathBuf>> {
    let fs = &*resources.fs;
    let disks = resources.all_disks().filter(|disk| path.starts_with(disk));
    let (Some(disk), Ok(_)) = (disks.max_by_key(|disk| disk.as_os_str().len()), fs.open(path)) else {
        return Ok(None);
    };
    let directory = disk.join("damaged");
    ensure_directory(fs, disk, &directory)?;
    let (taken, name) = (resources.list(&directory)?, path.file_name().unwrap_or_default().display());
    let names = (1..).map(|count: u64| directory.join(format!("{count}-{name}")));
    let kept = names.into_iter().find(|kept| !taken.contains(kept)).unwrap_or_default();
    fs.hard_link(path, &kept).at(&kept)?;
    sync_parent(fs, &kept).map(|()| Some(kept))
}
