//! Fills an empty data directory from a snapshot.
//!
//! The manifest comes last, and a node refuses to start on files without one. So a restore that is cut short
//! cannot pass for a whole one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use uuid::Uuid;

use super::format::Snapshot;
use crate::base::fs::{AtPath, FileSystem};
use crate::base::{Io, Metrics, Result, Settings};
use crate::require;
use crate::storage::document::ensure_directory;
use crate::storage::log::CommitLog;
use crate::storage::sstable::check_sstable;
use crate::storage::state::manifest::{Manifest, TableFiles};
use crate::storage::state::resources::{Resources, sstable_name, table_directory};

const COPY_BYTES: u64 = 1 << 20;

/// A snapshot that has been read through, and the node that it is to become.
pub struct Restore {
    resources: Resources,
    snapshot: Snapshot,
}

impl Restore {
    /// Checks the snapshot and the node's directories, and changes nothing.
    pub fn prepare(settings: Arc<Settings>, fs: Arc<dyn FileSystem>, parts: &[PathBuf]) -> Result<Self> {
        let resources = Resources::new(settings, Arc::default(), fs, Arc::new(Metrics::new()));
        check_empty(&resources)?;
        let snapshot = Snapshot::open(&resources, parts)?;
        for (path, _) in snapshot.files.values() {
            check_sstable(&*resources.fs, path, &resources.cache)?;
        }
        Ok(Self { resources, snapshot })
    }

    /// Fills the directories, which the caller has created and locked. Returns the number of tables.
    pub fn run(self) -> Result<usize> {
        let Self { resources, snapshot } = self;
        check_empty(&resources)?;
        let tables = snapshot.manifest.schema.tables().count();
        if let Err(error) = place_files(&resources, &snapshot).and_then(|()| start_node(&resources, snapshot))
        {
            resources.discard(&Manifest::path(&resources.settings));
            resources.discard(&Manifest::path(&resources.settings).with_extension("tmp"));
            resources.discard(&resources.settings.data_dir.join("commitlog"));
            resources.all_disks().for_each(|disk| resources.discard(&disk.join("tables")));
            return Err(error);
        }
        Ok(tables)
    }
}

fn check_empty(resources: &Resources) -> Result<()> {
    let is_disk = |path: &PathBuf| resources.all_disks().any(|disk| disk == path);
    for disk in resources.all_disks() {
        let is_empty =
            resources.list(disk)?.iter().all(|entry| entry.ends_with("lost+found") || is_disk(entry));
        require!(is_empty, "{} is not empty. A restore needs empty directories", disk.display());
    }
    Ok(())
}

/// Links each file into the emptiest disk that can link it, or else copies it to the emptiest of all.
fn place_files(resources: &Resources, snapshot: &Snapshot) -> Result<()> {
    let fs = &*resources.fs;
    let mut disks: Vec<_> = resources.disks().iter().map(|disk| (0, disk)).collect();
    for table in snapshot.manifest.schema.tables().filter(|table| !snapshot.manifest.runs(table).is_empty()) {
        disks.iter().try_for_each(|(_, disk)| ensure_directory(fs, disk, &table_directory(disk, table)))?;
        for number in snapshot.manifest.numbers(table) {
            let (from, size) = &snapshot.files[&number];
            let to = |disk| table_directory(disk, table).join(sstable_name(number));
            disks.sort_unstable();
            let linked = disks.iter().position(|(_, disk)| fs.hard_link(from, &to(disk)).is_ok());
            let (bytes, disk) = &mut disks[linked.unwrap_or(0)];
            match linked {
                // The snapshot may be a copy that nobody has synced.
                Some(_) => fs.open(from).and_then(|file| file.sync()).at(from)?,
                None => copy(fs, from, &to(disk), *size)?,
            }
            *bytes += size;
        }
        for directory in disks.iter().map(|(_, disk)| table_directory(disk, table)) {
            fs.sync_dir(&directory).at(&directory)?;
        }
    }
    Ok(())
}

fn copy(fs: &dyn FileSystem, from: &Path, to: &Path, size: u64) -> Result<()> {
    let (source, target, mut chunk) = (fs.open(from).at(from)?, fs.create(to).at(to)?, Vec::new());
    for offset in (0..size).step_by(COPY_BYTES as usize) {
        chunk.resize(COPY_BYTES.min(size - offset) as usize, 0);
        source.read_at(&mut chunk, offset, Io::Wait).at(from)?;
        target.write_at(&chunk, offset).at(to)?;
    }
    target.sync().at(to)
}

/// Writes an empty log, and the manifest of a new node that has the snapshot's tables.
fn start_node(resources: &Resources, Snapshot { manifest, files }: Snapshot) -> Result<()> {
    CommitLog::create(resources)?;
    let mut schema = manifest.schema;
    schema.version = Uuid::new_v4();
    let node = Manifest {
        host_id: Uuid::new_v4(),
        schema: Arc::new(schema),
        first_frame: 1,
        last_issued: manifest.last_issued,
        next_number: files.keys().last().map_or(1, |last| last + 1),
        tables: manifest.tables.into_iter().map(|files| TableFiles { flushed_frame: 0, ..files }).collect(),
        retired: Vec::new(),
    };
    node.save(&*resources.fs, &resources.settings)
}
