//! Opens a data directory: reads the manifest, opens the files that it names, and replays the commit log.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use uuid::Uuid;

use crate::base::fs::AtPath;
use crate::base::{Error, Result, Timestamp};
use crate::schema::{Schema, Table};
use crate::storage::catalog::{Catalog, State};
use crate::storage::data::operation::Operation;
use crate::storage::document;
use crate::storage::log::{CommitLog, salt};
use crate::storage::sstable::{SideFile, SsTable};
use crate::storage::state::manifest::{Manifest, RunFiles};
use crate::storage::state::resources::{Resources, sstable_name};
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::upkeep::flush::write_frozen;

/// The files under the `tables` directories, by name. No two SSTables of a node share a number.
pub type Found = BTreeMap<OsString, PathBuf>;

pub fn recover(resources: Arc<Resources>) -> Result<(Catalog, CommitLog)> {
    // A killed process may leave a manifest whose name is not durable yet, and files go by its word.
    document::sync_parent(&*resources.fs, &Manifest::path(&resources.settings))?;
    let mut found = find_files(&resources)?;
    let manifest = match Manifest::read(&*resources.fs, &Manifest::path(&resources.settings))? {
        Some(manifest) => manifest,
        None => create(&resources, &found)?,
    };
    Manifest::mend_copy(&*resources.fs, &resources.settings)?;
    claim_disks(&resources, manifest.host_id)?;
    resources.next_number.store(manifest.next_number, Relaxed);
    resources.clock.resume_after(manifest.last_issued);
    let state = open_stores(&resources, &manifest, &mut found);
    remove_leftovers(&resources, &found)?;
    let catalog = Catalog::new(resources.clone(), manifest.host_id, state, manifest.first_frame);
    let log = CommitLog::open(resources, salt(manifest.host_id), manifest.first_frame, |frame, records| {
        replay(&catalog, frame, records)
    })?;
    if catalog.state().stores.values().any(|store| store.view().flushed_frame >= log.open_frame()) {
        let path = catalog.resources.settings.data_dir.join("commitlog").into();
        return Err(Error::Damaged { path, offset: 0, cause: "its last segments are missing" });
    }
    catalog.link_views(&catalog.state(), &log);
    Ok((catalog, log))
}

pub fn find_files(resources: &Resources) -> Result<Found> {
    let mut found = Found::new();
    for disk in resources.all_disks() {
        for directory in resources.list(&disk.join("tables"))? {
            let is_ours = |path: &PathBuf| {
                path.extension().is_some_and(|end| ["sst", "idx", "tmp"].iter().any(|ours| end == *ours))
            };
            let files = resources.list(&directory)?.into_iter().filter(is_ours);
            found.extend(files.filter_map(|path| Some((path.file_name()?.to_owned(), path))));
        }
    }
    Ok(found)
}

/// Removes what was being written, or was waiting to be removed, when the node stopped.
fn remove_leftovers(resources: &Resources, leftovers: &Found) -> Result<()> {
    leftovers.values().for_each(|path| resources.discard(path));
    for disk in resources.all_disks() {
        for directory in resources.list(&disk.join("tables"))? {
            // Their numbers will be drawn again, so no crash may bring them back.
            resources.fs.sync_dir(&directory).at(&directory)?;
        }
    }
    Ok(())
}

/// Starts a new node. The manifest comes last, so a crash before it leaves a directory that is still new.
fn create(resources: &Resources, found: &Found) -> Result<Manifest> {
    let path = Manifest::path(&resources.settings);
    let has_copy = resources.fs.open(&Manifest::copy_path(&resources.settings)).is_ok();
    if has_copy || !found.is_empty() || CommitLog::has_frames(resources)? {
        return Err(Error::Damaged {
            path: path.into(),
            offset: 0,
            cause: "it is missing, and there is data",
        });
    }
    CommitLog::create(resources)?;
    let manifest = Manifest {
        host_id: Uuid::new_v4(),
        schema: Arc::new(Schema { version: Uuid::new_v4(), ..Schema::default() }),
        first_frame: 1,
        last_issued: Timestamp(0),
        next_number: 1,
        tables: Vec::new(),
        retired: Vec::new(),
    };
    document::sync_parent(&*resources.fs, &resources.settings.data_dir)?;
    document::write(&*resources.fs, &path, &manifest)?;
    Ok(manifest)
}

/// Refuses another node's data file directory, whose files would be taken for leftovers.
fn claim_disks(resources: &Resources, host_id: Uuid) -> Result<()> {
    for disk in resources.all_disks().filter(|disk| **disk != resources.settings.data_dir) {
        let path = disk.join("owner");
        let owner = match document::read::<Manifest>(&*resources.fs, &disk.join("manifest"))? {
            Some(manifest) => Some(manifest.host_id),
            None => document::read(&*resources.fs, &path)?,
        };
        match owner {
            Some(owner) if owner == host_id => {}
            Some(owner) => {
                return Err(Error::Config(format!(
                    "{} belongs to the node with host id {owner}",
                    disk.display()
                )));
            }
            None => {
                document::sync_parent(&*resources.fs, disk)?;
                document::write(&*resources.fs, &path, &host_id)?;
            }
        }
    }
    Ok(())
}

fn open_stores(resources: &Resources, manifest: &Manifest, found: &mut Found) -> State {
    let tables =
        manifest.schema.tables().chain(manifest.retired.iter().flat_map(|retirement| retirement.tables()));
    let stores: BTreeMap<_, _> = tables
        .map(|table| {
            (table.storage_id, Arc::new(TableStore::new(table.clone(), resources.memtables.clone())))
        })
        .collect();
    for (files, store) in
        manifest.tables.iter().filter_map(|files| Some((files, stores.get(&files.storage_id)?)))
    {
        store.edit(|view| {
            view.flushed_frame = files.flushed_frame;
            view.runs =
                files.runs.iter().map(|run| Arc::new(open_run(resources, &view.table, run, found))).collect();
        });
    }
    State { schema: manifest.schema.clone(), stores, retired: manifest.retired.clone() }
}

/// A file that cannot be opened fails the reads that may need it, and nothing else.
fn open_run(resources: &Resources, table: &Table, run: &RunFiles, found: &mut Found) -> Run {
    let (mut files, mut unreadable) = (Vec::new(), Vec::new());
    for &number in &run.files {
        match open_file(resources, table, number, found) {
            Ok(file) => files.push(file),
            Err(error) => {
                tracing::error!("Some reads of {}.{} will fail: {error}", table.keyspace, table.name);
                // Its side files are no leftovers, and may be a newer release's.
                let prefix = format!("{number:08}.");
                found.retain(|name, _| !name.to_string_lossy().starts_with(&prefix));
                unreadable.push((number, error.to_string()));
            }
        }
    }
    let mut run = Run::new(resources.draw_number(), files, run.floor.clone());
    run.unreadable = unreadable;
    run
}

fn open_file(resources: &Resources, table: &Table, number: u64, found: &mut Found) -> Result<SsTable> {
    let (fs, name) = (&*resources.fs, sstable_name(number));
    let missing = || Error::Io { path: name.clone().into(), cause: std::io::ErrorKind::NotFound.into() };
    let path = found.remove(std::ffi::OsStr::new(&name)).ok_or_else(missing)?;
    let mut file = SsTable::open(fs, &path, number, &resources.cache)?;
    // A side file that cannot be opened is removed with the leftovers, and built again.
    for index in &table.indexes {
        let side = match SideFile::open(fs, &path, index.id, &resources.cache) {
            Ok(side) => side,
            Err(error @ Error::NewerFormat { .. }) => return Err(error),
            Err(_) => continue,
        };
        found.remove(side.path().file_name().unwrap_or_default());
        file.side_files.push(Arc::new(side));
    }
    Ok(file)
}

fn replay(catalog: &Catalog, frame: u64, records: &[u8]) -> Result<()> {
    let state = catalog.state();
    for operation in Operation::decode_all(records) {
        if let Some(store) = state.stores.get(&operation.storage_id)
            && frame > store.view().flushed_frame
        {
            store.apply([operation].into_iter(), frame);
        }
    }
    // Needed only if `memory_limit` is lower than it was.
    if catalog.resources.memtables.bytes() >= catalog.resources.memtable_bytes_max() {
        for store in state.stores.values() {
            store.edit(|view| view.freeze(frame));
            write_frozen(catalog, store, frame)?;
        }
        catalog.save(frame + 1, [])?;
    }
    Ok(())
}
