//! Makes a snapshot, on request or for a DROP or TRUNCATE.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use uuid::Uuid;

use super::Snapshots;
use super::expiry::end_of;
use super::format::{Part, SnapshotManifest, check_tag, part_directories, retired_at, snapshots_directory};
use crate::base::fs::AtPath;
use crate::base::{Error, Result, Second};
use crate::require;
use crate::schema::Schema;
use crate::storage::catalog::Catalog;
use crate::storage::document::ensure_directory;
use crate::storage::log::CommitLog;
use crate::storage::state::manifest::TableFiles;
use crate::storage::state::resources::{Resources, sstable_name, table_directory};
use crate::storage::table::store::TableStore;
use crate::storage::table::view::View;
use crate::storage::upkeep::flush::write_frozen_while;

impl Snapshots<'_> {
    /// Takes a snapshot of the part of the schema that `select` returns, and returns its directories. Reads and
    /// writes go on meanwhile, and the compactions of its tables wait.
    pub fn take(
        &self,
        tag: &str,
        ttl: Option<Duration>,
        select: impl Fn(&Schema) -> Schema,
    ) -> Result<Vec<PathBuf>> {
        let (catalog, log) = (&self.shared.catalog, &self.shared.log);
        let resources = &*catalog.resources;
        check_tag(tag)?;
        require!(retired_at(tag).is_none(), "Snapshot name {tag} has the form of an automatic snapshot's");
        let _snapshotting = catalog.snapshotting.lock();
        for disk in resources.all_disks() {
            let others = resources.list(&snapshots_directory(disk))?;
            require!(!others.iter().any(|other| other.ends_with(tag)), "Snapshot {tag} already exists.");
        }
        let ids = |schema: &Schema| schema.tables().map(|table| table.storage_id).collect::<BTreeSet<_>>();
        loop {
            let state = Arc::clone(&catalog.state());
            let locked = ids(&select(&state.schema));
            let stores: Vec<_> = locked.iter().map(|id| &*state.stores[id]).collect();
            let _compacting: Vec<_> = stores.iter().map(|store| store.compacting.lock()).collect();
            let (schema, views) = flush_at_one_moment(catalog, log, &stores)?;
            log.discard_before(catalog.save(log.open_frame(), [])?)?;
            self.shared.compaction_wanted.raise();
            let schema = select(&schema);
            // A table may have been created, dropped or truncated before that moment.
            if ids(&schema) != locked {
                continue;
            }
            if let Some(fault) = views.iter().find_map(|view| view.fault()) {
                return Err(Error::ReadFailure(fault.to_owned()));
            }
            let now = resources.now();
            return link(resources, tag, (now, ttl.map(|ttl| end_of(ttl, now))), schema, &views);
        }
    }
}

/// Returns the schema at a moment between two writes, and for each store a view whose runs hold exactly the
/// writes before it. The caller holds the stores' `compacting` locks, which keep those runs' files in place,
/// and saves the manifest.
pub fn flush_at_one_moment(
    catalog: &Catalog,
    log: &CommitLog,
    stores: &[&TableStore],
) -> Result<(Arc<Schema>, Vec<Arc<View>>)> {
    // No other flush may add a run of later writes before the view is taken.
    let flushing: Vec<_> = stores.iter().map(|store| store.flushing.lock()).collect();
    let (last_frame, schema) = log.seal(|last_frame| {
        stores.iter().for_each(|store| store.edit(|view| view.freeze(last_frame)));
        (last_frame, catalog.state().schema.clone())
    });
    log.sync_through(last_frame)?;
    let flush = |(store, flushing): (&&TableStore, _)| {
        write_frozen_while(&flushing, catalog, store, last_frame).map(|()| Arc::clone(&store.view()))
    };
    let views = stores.iter().zip(flushing).map(flush).collect::<Result<_>>()?;
    Ok((schema, views))
}

/// Writes a snapshot of the views' runs, and returns its directories. A failure leaves nothing of it.
pub fn link(
    resources: &Resources,
    tag: &str,
    (created, expires): (Second, Option<Second>),
    schema: Schema,
    views: &[Arc<View>],
) -> Result<Vec<PathBuf>> {
    let directories = part_directories(resources, tag);
    let write = || {
        let parts = resources.all_disks().zip(&directories);
        let mut manifest = SnapshotManifest {
            id: Uuid::new_v4(),
            created,
            expires,
            schema,
            last_issued: resources.clock.last_issued(),
            tables: views.iter().map(|view| TableFiles::of(view)).collect(),
            parts: parts
                .map(|(disk, part)| link_part(resources, disk, part, views))
                .collect::<Result<_>>()?,
            own_part: 0,
        };
        manifest.write(resources, &directories)?;
        Ok(manifest.parts.into_iter().map(|part| part.directory).collect())
    };
    write().inspect_err(|_| directories.iter().for_each(|directory| resources.discard(directory)))
}

fn link_part(resources: &Resources, disk: &Path, directory: &Path, views: &[Arc<View>]) -> Result<Part> {
    let fs = &*resources.fs;
    ensure_directory(fs, disk, directory)?;
    let mut part = Part { directory: std::path::absolute(directory).at(directory)?, files: [].into() };
    for view in views {
        let (files, links) = (files_on(resources, disk, view)?, table_directory(directory, &view.table));
        if files.is_empty() {
            continue;
        }
        ensure_directory(fs, directory, &links)?;
        for (number, path, size) in files {
            fs.hard_link(&path, &links.join(sstable_name(number))).at(&path)?;
            part.files.insert(number, size);
        }
        fs.sync_dir(&links).at(&links)?;
    }
    Ok(part)
}

/// The number, path and size of each of the view's files on a disk. A damaged file is kept too, to be salvaged.
fn files_on(resources: &Resources, disk: &Path, view: &View) -> Result<Vec<(u64, PathBuf, u64)>> {
    let tables = disk.join("tables");
    let readable = view.files().filter(|file| file.path().starts_with(&tables));
    let mut files: Vec<_> = readable.map(|file| (file.number, file.path().into(), file.size())).collect();
    let named = TableFiles::of(view).runs.into_iter().flat_map(|run| run.files);
    let opened: BTreeSet<_> = view.files().map(|file| file.number).collect();
    for number in named.filter(|number| !opened.contains(number)) {
        let path = table_directory(disk, &view.table).join(sstable_name(number));
        match resources.fs.open(&path).and_then(|file| file.size()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            size => files.push((number, path.clone(), size.at(&path)?)),
        }
    }
    Ok(files)
}
