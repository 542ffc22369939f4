//! The manifest: the schema, the live files and the log's position, which change as one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use uuid::Uuid;

use crate::base::fs::{FileSystem, remove_if_present};
use crate::base::{Error, Result, Second, Settings, Timestamp};
use crate::schema::{Keyspace, Schema, StorageId, Table};
use crate::storage::document::{self, COUNT_MAX};
use crate::storage::table::view::View;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub host_id: Uuid,
    pub schema: Arc<Schema>,
    /// Replay starts at this frame of the commit log.
    pub first_frame: u64,
    pub last_issued: Timestamp,
    pub next_number: u64,
    /// A table with no files yet has no entry.
    pub tables: Vec<TableFiles>,
    pub retired: Vec<Retirement>,
}

#[derive(Serialize, Deserialize)]
pub struct TableFiles {
    pub storage_id: StorageId,
    pub flushed_frame: u64,
    pub runs: Vec<RunFiles>,
}

#[derive(Serialize, Deserialize)]
pub struct RunFiles {
    /// In key order.
    pub files: Vec<u64>,
    #[serde(with = "hex::serde::no_prefix")]
    pub floor: Vec<u8>,
}

/// The tables that one DROP or TRUNCATE left behind, until their snapshot is made.
#[derive(Clone, Deserialize)]
pub struct Retirement {
    /// As it was, but with only those tables.
    pub keyspace: Arc<Keyspace>,
    pub second: Second,
    /// A burst of statements saves it again and again.
    #[serde(skip)]
    json: Arc<OnceLock<Box<RawValue>>>,
}

impl Serialize for Retirement {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            keyspace: &'a Keyspace,
            second: Second,
        }
        let fields = Fields { keyspace: &self.keyspace, second: self.second };
        let encode = || to_raw_value(&fields).expect("stored values have only text keys");
        self.json.get_or_init(encode).serialize(serializer)
    }
}

impl Retirement {
    pub fn new(keyspace: Arc<Keyspace>, second: Second) -> Self {
        Self { keyspace, second, json: Arc::default() }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.keyspace.tables.values()
    }
}

impl Manifest {
    pub fn path(settings: &Settings) -> PathBuf {
        settings.data_dir.join("manifest")
    }

    /// What `scrub` replaces a damaged manifest with.
    pub fn copy_path(settings: &Settings) -> PathBuf {
        settings.data_dir.join("manifest.copy")
    }

    /// `None` if there is no such file.
    pub fn read(fs: &dyn FileSystem, path: &Path) -> Result<Option<Self>> {
        // A save need not check the retired keyspaces, which were checked while they were in the schema.
        document::read_sound(fs, path, |own: &Self| {
            own.is_sound() && own.retired.iter().all(|retirement| retirement.keyspace.is_sound())
        })
    }

    /// Whether it keeps the rules that the engine relies on. Above all, no two things share an id or a number.
    fn is_sound(&self) -> bool {
        let (mut ids, mut listed, mut numbers) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut tables = self.schema.tables().chain(self.retired.iter().flat_map(Retirement::tables));
        let mut files = self.tables.iter().flat_map(|files| &files.runs).flat_map(|run| &run.files);
        self.schema.is_sound()
            && (1..COUNT_MAX).contains(&self.first_frame)
            && self.next_number < COUNT_MAX
            && tables.all(|table| ids.insert(table.storage_id))
            && self
                .tables
                .iter()
                .all(|files| files.flushed_frame < COUNT_MAX && listed.insert(files.storage_id))
            && files.all(|number| *number < self.next_number && numbers.insert(number))
    }

    /// Saves the manifest and its copy. The copy costs no sync: a crash may tear it, but cannot leave it behind
    /// the manifest, since the old one's removal is durable with the new manifest's name.
    pub fn save(&self, fs: &dyn FileSystem, settings: &Settings) -> Result<()> {
        if !self.is_sound() {
            return Err(Error::Internal("the new manifest contradicts itself, and was not saved".into()));
        }
        let (bytes, copy) = (document::encode(self), Self::copy_path(settings));
        remove_if_present(fs, &copy)?;
        document::replace(fs, &Self::path(settings), &bytes)?;
        write_copy(fs, &copy, &bytes);
        Ok(())
    }

    /// Makes the copy again if a crash has lost or torn it.
    pub fn mend_copy(fs: &dyn FileSystem, settings: &Settings) -> Result<()> {
        let (bytes, copy) = (document::read_bytes(fs, &Self::path(settings))?, Self::copy_path(settings));
        if let Some(bytes) = bytes
            && document::read_bytes(fs, &copy).ok().flatten().as_ref() != Some(&bytes)
        {
            remove_if_present(fs, &copy)?;
            write_copy(fs, &copy, &bytes);
        }
        Ok(())
    }
}

/// A node does without the copy when its disk is full.
fn write_copy(fs: &dyn FileSystem, path: &Path, bytes: &[u8]) {
    if fs.create(path).and_then(|file| file.write_at(bytes, 0)).is_err() {
        drop(fs.remove(path));
    }
}

impl TableFiles {
    pub fn of(view: &View) -> Self {
        let runs = view.runs.iter().map(|run| {
            let unreadable = run.unreadable.iter().map(|(number, _)| *number);
            let mut files: Vec<_> = run.files.iter().map(|file| file.number).chain(unreadable).collect();
            // A run's files are made one after another, so their numbers rise with their keys.
            files.sort_unstable();
            RunFiles { files, floor: run.floor.clone() }
        });
        Self { storage_id: view.table.storage_id, flushed_frame: view.flushed_frame, runs: runs.collect() }
    }
}
