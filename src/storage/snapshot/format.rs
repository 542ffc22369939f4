//! A snapshot on disk: its name, its manifest, and the check that it is complete.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::base::fs::AtPath;
use crate::base::{Error, Result, Second, Timestamp};
use crate::schema::{Schema, Table};
use crate::storage::document;
use crate::storage::sstable::SsTable;
use crate::storage::state::manifest::{RunFiles, TableFiles};
use crate::storage::state::resources::{Resources, sstable_name, table_directory};
use crate::storage::table::run::Run;
use crate::{invalid, require};

const TAG_BYTES_MAX: usize = 255;
/// How the tag of an automatic snapshot starts.
pub const AUTOMATIC: &str = "auto-";

#[derive(Serialize, Deserialize)]
pub struct SnapshotManifest {
    /// Tells the parts of this snapshot from those of another with the same tag.
    pub id: Uuid,
    pub created: Second,
    /// Set for one that was taken with a TTL.
    pub expires: Option<Second>,
    pub schema: Schema,
    /// Counters and conditions must go on above the timestamps in the files.
    pub last_issued: Timestamp,
    pub tables: Vec<TableFiles>,
    pub parts: Vec<Part>,
    /// Which of the parts this copy of the manifest lies in.
    pub own_part: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    /// Where it was made.
    pub directory: PathBuf,
    /// The size of each SSTable in it, by number.
    pub files: BTreeMap<u64, u64>,
}

/// A snapshot whose files are all there.
pub struct Snapshot {
    pub manifest: SnapshotManifest,
    /// The path and size of each SSTable, by number.
    pub files: BTreeMap<u64, (PathBuf, u64)>,
}

/// A tag is used as a directory's name, so it must be exactly one.
pub fn check_tag(tag: &str) -> Result<()> {
    let is_name = !matches!(tag, "" | "." | "..") && !tag.contains(|c: char| c == '/' || c.is_control());
    require!(is_name, "Snapshot name {tag:?} is not a plain directory name");
    require!(tag.len() <= TAG_BYTES_MAX, "A snapshot name has at most {TAG_BYTES_MAX} bytes");
    Ok(())
}

/// When the tables of an automatic snapshot were retired. `None` for any other tag.
pub fn retired_at(tag: &str) -> Option<Second> {
    tag.strip_prefix(AUTOMATIC)?.split_once('-')?.0.parse().ok().map(Second)
}

pub fn snapshots_directory(disk: &Path) -> PathBuf {
    disk.join("snapshots")
}

/// The parts of one of the node's snapshots, in the order of its disks.
pub fn part_directories(resources: &Resources, tag: &str) -> Vec<PathBuf> {
    resources.all_disks().map(|disk| snapshots_directory(disk).join(tag)).collect()
}

impl SnapshotManifest {
    /// `None` if the directory has none. That of a data directory is not taken for one.
    pub fn read(resources: &Resources, directory: &Path) -> Result<Option<Self>> {
        require!(
            resources.list(&directory.join("commitlog"))?.is_empty(),
            "{} is a node's data directory. Its snapshots are under snapshots/",
            directory.display()
        );
        document::read_sound(&*resources.fs, &directory.join("manifest"), |own: &Self| own.schema.is_sound())
    }

    pub fn expect(resources: &Resources, directory: &Path) -> Result<Self> {
        Self::read(resources, directory)?.ok_or_else(|| incomplete(directory, "it has no manifest"))
    }

    /// Writes the schema as CQL, and then the manifest, into each of the parts.
    pub fn write(&mut self, resources: &Resources, directories: &[PathBuf]) -> Result<()> {
        let (fs, statements) = (&*resources.fs, resources.print_schema.map(|print| print(&self.schema)));
        for (own_part, directory) in directories.iter().enumerate() {
            if let Some(statements) = &statements {
                let path = directory.join("schema.cql");
                let file = fs.create(&path).at(&path)?;
                file.write_at(statements.as_bytes(), 0).and_then(|()| file.sync()).at(&path)?;
            }
            self.own_part = own_part;
            document::write(fs, &directory.join("manifest"), self)?;
        }
        Ok(())
    }

    pub fn runs(&self, table: &Table) -> &[RunFiles] {
        let files = self.tables.iter().find(|files| files.storage_id == table.storage_id);
        files.map_or(&[], |files| &files.runs)
    }

    pub fn numbers(&self, table: &Table) -> impl Iterator<Item = u64> {
        self.runs(table).iter().flat_map(|run| &run.files).copied()
    }

    /// The part that has a file, and the file's size.
    pub fn place(&self, number: u64) -> Option<(usize, u64)> {
        self.parts.iter().enumerate().find_map(|(at, part)| Some((at, *part.files.get(&number)?)))
    }
}

impl Snapshot {
    /// Opens a snapshot by one or more of its parts. The others are looked for where they were made.
    pub fn open(resources: &Resources, directories: &[PathBuf]) -> Result<Self> {
        let first = directories.first().ok_or_else(|| invalid!("No snapshot directory is given"))?;
        let manifest = SnapshotManifest::expect(resources, first)?;
        let parts = find_parts(resources, &manifest, directories)?;
        let mut files = BTreeMap::new();
        for table in manifest.schema.tables() {
            for number in manifest.numbers(table) {
                let name = sstable_name(number);
                let lost = || incomplete(first, format_args!("{name} was lost before it was taken"));
                let (part, size) = manifest.place(number).ok_or_else(lost)?;
                let path = table_directory(&parts[part], table).join(&name);
                let fault = match resources.fs.open(&path).and_then(|file| file.size()) {
                    Err(error) if error.kind() == ErrorKind::NotFound => Some("is missing".to_owned()),
                    found => Some(found.at(&path)?)
                        .filter(|found| *found != size)
                        .map(|found| format!("has {found} bytes instead of {size}")),
                };
                if let Some(fault) = fault {
                    return Err(incomplete(first, format_args!("{} {fault}", path.display())));
                }
                files.insert(number, (path, size));
            }
        }
        Ok(Self { manifest, files })
    }

    pub fn open_runs(&self, resources: &Resources, table: &Table) -> Result<Vec<Arc<Run>>> {
        let open_file = |number: &u64| {
            SsTable::open(&*resources.fs, &self.files[number].0, resources.draw_number(), &resources.cache)
        };
        let open_run = |run: &RunFiles| {
            let files = run.files.iter().map(open_file).collect::<Result<_>>()?;
            Ok(Arc::new(Run::new(resources.draw_number(), files, run.floor.clone())))
        };
        self.manifest.runs(table).iter().map(open_run).collect()
    }
}

/// Where each part is now. One that is given never borrows from the place where it was made.
fn find_parts(resources: &Resources, manifest: &SnapshotManifest, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut moved = BTreeMap::from([(manifest.own_part, &given[0])]);
    for directory in &given[1..] {
        let other = SnapshotManifest::expect(resources, directory)?;
        require!(
            other.id == manifest.id,
            "{} and {} are not parts of one snapshot",
            given[0].display(),
            directory.display()
        );
        moved.entry(other.own_part).or_insert(directory);
    }
    let find = |(at, Part { directory, files }): (usize, &Part)| {
        if let Some(moved) = moved.get(&at) {
            return Ok(PathBuf::clone(moved));
        }
        let is_same = |other: SnapshotManifest| other.id == manifest.id;
        if files.is_empty() || SnapshotManifest::read(resources, directory)?.is_some_and(is_same) {
            return Ok(directory.clone());
        }
        let cause = format!("its part {} is missing. Name every part that has moved", directory.display());
        Err(incomplete(&given[0], cause))
    };
    manifest.parts.iter().enumerate().map(find).collect()
}

fn incomplete(directory: &Path, cause: impl std::fmt::Display) -> Error {
    invalid!("{} is not a complete snapshot: {cause}", directory.display())
}
