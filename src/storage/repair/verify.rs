//! Reads every file from the disk, past the cache, and checks it.

use std::ffi::OsStr;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{Choose, Finding, Verification};
use crate::base::fs::{AtPath, FileSystem};
use crate::base::{Clock, Error, Metrics, Progress, Result, Settings};
use crate::require;
use crate::schema::Table;
use crate::storage::document;
use crate::storage::engine::Engine;
use crate::storage::engine::recovery::{Found, find_files};
use crate::storage::log::StoppedLog;
use crate::storage::sstable::{SideFile, check_side_file, check_sstable};
use crate::storage::state::manifest::Manifest;
use crate::storage::state::resources::{Resources, sstable_name, table_directory};
use crate::storage::table::store::TableStore;

/// A file's size, or what is wrong with it.
pub type Checked = (PathBuf, Result<u64>);

impl Engine {
    /// Checks the files of the chosen tables, those that all tables share, and perhaps the snapshots.
    pub fn verify(&self, choose: Choose, with_snapshots: bool, progress: &Progress) -> Result<Verification> {
        let (catalog, tables) = (&self.shared.catalog, choose(&self.schema())?);
        let (resources, mut report) = (&*catalog.resources, Verification::default());
        report.add(catalog.between_saves(|| check_documents(resources)));
        report.add(self.shared.log.verify());
        for store in self.stores_to_check(&tables, progress) {
            report.add(check_store(resources, &store, progress)?);
        }
        if with_snapshots {
            report.add(check_snapshots(resources, progress)?);
        }
        Ok(report)
    }

    pub(super) fn stores_to_check(&self, tables: &[Arc<Table>], progress: &Progress) -> Vec<Arc<TableStore>> {
        let stores: Vec<_> = tables.iter().map(|table| self.store(table)).collect();
        stores.iter().for_each(|store| progress.expect(store.view().runs.iter().map(|run| run.size()).sum()));
        stores
    }
}

/// [`Engine::verify`] for a data directory that no node has open.
pub fn verify_stopped(
    settings: Arc<Settings>,
    fs: Arc<dyn FileSystem>,
    choose: Choose,
    with_snapshots: bool,
    progress: &Progress,
) -> Result<Verification> {
    let resources = &stopped(settings, fs)?;
    let (mut report, found) = (Verification::default(), find_files(resources)?);
    report.add(check_documents(resources));
    if let Some(manifest) = any_manifest(resources) {
        let tables = choose(&manifest.schema)?;
        report.add(StoppedLog::new(resources, &manifest).verify()?);
        let mut paths = Vec::new();
        for table in &tables {
            let own = manifest.tables.iter().filter(|files| files.storage_id == table.storage_id);
            for number in own.flat_map(|files| &files.runs).flat_map(|run| &run.files) {
                let path = locate(resources, &found, table, *number);
                let sides = table.indexes.iter().map(|index| SideFile::path_beside(&path, index.id));
                let sides: Vec<_> = sides.filter(|side| resources.fs.open(side).is_ok()).collect();
                paths.extend([path].into_iter().chain(sides));
            }
        }
        report.add(check_files(resources, paths, progress)?);
    } else {
        report.add(check_files(resources, found.into_values().collect(), progress)?);
    }
    if with_snapshots {
        report.add(check_snapshots(resources, progress)?);
    }
    Ok(report)
}

impl Verification {
    fn add(&mut self, checked: Vec<Checked>) {
        for (file, result) in checked {
            match result {
                Ok(bytes) => (self.files, self.bytes) = (self.files + 1, self.bytes + bytes),
                Err(error) => self.damaged.push(Finding { file, fault: error.to_string() }),
            }
        }
    }
}

pub fn stopped(settings: Arc<Settings>, fs: Arc<dyn FileSystem>) -> Result<Resources> {
    let resources = Resources::new(settings, Arc::new(Clock::system()), fs, Arc::new(Metrics::new()));
    let (settings, data_dir) = (&resources.settings, &resources.settings.data_dir);
    let signs = [Manifest::path(settings), Manifest::copy_path(settings), data_dir.join("commitlog")];
    let is_node = resources.list(data_dir)?.iter().any(|path| signs.contains(path));
    require!(is_node, "{} holds no node (see --data-dir)", data_dir.display());
    Ok(resources)
}

/// The manifest, or if it is damaged or missing, its copy.
pub fn any_manifest(Resources { fs, settings, .. }: &Resources) -> Option<Manifest> {
    match Manifest::read(&**fs, &Manifest::path(settings)) {
        Ok(None) | Err(Error::Damaged { .. }) => Manifest::read(&**fs, &Manifest::copy_path(settings)),
        read => read,
    }
    .ok()?
}

/// The manifest, and where there are any, its copy and each disk's `owner`.
pub fn check_documents(resources: &Resources) -> Vec<Checked> {
    let owners = resources.all_disks().map(|disk| disk.join("owner"));
    let optional = owners.chain([Manifest::copy_path(&resources.settings)]);
    let mut checked = vec![check(resources, Manifest::path(&resources.settings))];
    checked.extend(optional.map(|path| check(resources, path)).filter(|(_, result)| !is_missing(result)));
    checked
}

/// Also marks what it finds damaged, so that compaction avoids it and a side file is built again.
pub fn check_store(resources: &Resources, store: &TableStore, progress: &Progress) -> Result<Vec<Checked>> {
    let (view, mut checked) = (Arc::clone(&store.view()), Vec::new());
    progress.turn_to(format_args!("{}.{}", view.table.keyspace, view.table.name));
    for file in view.files() {
        progress.check_wanted()?;
        let own = check(resources, file.path().to_owned());
        let sides = file.side_files.iter().map(|side| (side, check(resources, side.path().to_owned())));
        let sides: Vec<_> = sides.collect();
        progress.advance(file.size());
        // A compaction or a DROP may have removed it meanwhile.
        let now = store.view();
        let Some(file) = now.files().find(|kept| kept.number == file.number) else { continue };
        if let (_, Err(error @ Error::Damaged { .. })) = &own {
            file.note_damage(error);
        }
        checked.push(own);
        for (side, own) in sides.into_iter().filter(|(_, (_, result))| !is_missing(result)) {
            if let (_, Err(error @ Error::Damaged { .. })) = &own {
                side.note_damage(error);
            }
            checked.push(own);
        }
    }
    if view.fault().is_some() {
        let found = find_files(resources)?;
        for (number, fault) in view.runs.iter().flat_map(|run| &run.unreadable) {
            let (path, result) = check(resources, locate(resources, &found, &view.table, *number));
            checked.push((path, result.and_then(|_| Err(Error::ReadFailure(fault.clone())))));
        }
    }
    Ok(checked)
}

/// Where an SSTable is, or if it is missing, one place where it could be.
pub fn locate(resources: &Resources, found: &Found, table: &Table, number: u64) -> PathBuf {
    let name = sstable_name(number);
    let found = found.get(OsStr::new(&name)).cloned();
    found.unwrap_or_else(|| table_directory(&resources.disks()[0], table).join(name))
}

pub fn is_missing<T>(result: &Result<T>) -> bool {
    matches!(result, Err(Error::Io { cause, .. }) if cause.kind() == NotFound)
}

fn check_snapshots(resources: &Resources, progress: &Progress) -> Result<Vec<Checked>> {
    let mut paths = Vec::new();
    for disk in resources.all_disks() {
        for snapshot in resources.list(&disk.join("snapshots"))? {
            paths.push(snapshot.join("manifest"));
            for directory in resources.list(&snapshot.join("tables"))? {
                paths.extend(resources.list(&directory)?);
            }
        }
    }
    let mut checked = check_files(resources, paths, progress)?;
    // A snapshot may be made or cleared at any time.
    checked.retain(|(_, result)| !is_missing(result));
    Ok(checked)
}

fn check_files(resources: &Resources, mut paths: Vec<PathBuf>, progress: &Progress) -> Result<Vec<Checked>> {
    paths.retain(|path| is_page_file(path) || path.ends_with("manifest"));
    let size = |path: &PathBuf| resources.fs.open(path).and_then(|file| file.size()).unwrap_or(0);
    let sizes: Vec<_> = paths.iter().map(size).collect();
    progress.expect(sizes.iter().sum());
    let each = paths.into_iter().zip(sizes).map(|(path, size)| {
        progress.check_wanted()?;
        progress.turn_to(path.file_name().unwrap_or_default().display());
        let checked = check(resources, path);
        progress.advance(size);
        Ok(checked)
    });
    each.collect()
}

fn is_page_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "sst" || extension == "idx")
}

fn check(Resources { fs, cache, settings, .. }: &Resources, path: PathBuf) -> Checked {
    let size = || fs.open(&path).and_then(|file| file.size()).at(&path);
    let result = match path.extension().and_then(OsStr::to_str) {
        Some("sst") => check_sstable(&**fs, &path, cache),
        Some("idx") => check_side_file(&**fs, &path, cache),
        _ if path == Manifest::path(settings) || path == Manifest::copy_path(settings) => {
            Manifest::read(&**fs, &path).and_then(|_| size())
        }
        _ => document::read::<IgnoredAny>(&**fs, &path).and_then(|_| size()),
    };
    (path, result)
}
