//! Lists and clears the node's snapshots, those that are not made yet or not complete included.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Snapshots;
use super::automatic::{remove_retired, snapshot_retired};
use super::expiry::{automatic_expiry, expiry};
use super::format::{Snapshot, SnapshotManifest, check_tag, snapshots_directory};
use crate::base::fs::AtPath;
use crate::base::{Result, Second};
use crate::require;
use crate::schema::Table;
use crate::storage::catalog::State;
use crate::storage::document::sync_parent;
use crate::storage::state::manifest::Retirement;
use crate::storage::state::resources::{Resources, table_directory};

#[derive(Debug, Serialize, Deserialize)]
pub struct SnapshotSummary {
    pub tag: String,
    pub state: SnapshotState,
    pub directories: Vec<PathBuf>,
    pub created: Option<Second>,
    pub expires: Option<Second>,
    pub tables: Vec<TableSummary>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SnapshotState {
    Complete,
    /// An automatic snapshot that could not be made yet, as on a full disk. Its data is kept.
    Pending,
    /// With what it lacks.
    Incomplete(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TableSummary {
    pub keyspace: String,
    pub table: String,
    pub bytes: u64,
    /// The bytes of the files that no live table shares.
    pub true_bytes: u64,
}

impl Snapshots<'_> {
    /// Makes the automatic snapshots that are due, and lists all snapshots by tag.
    pub fn list(&self) -> Result<Vec<SnapshotSummary>> {
        let catalog = &self.shared.catalog;
        let _snapshotting = catalog.snapshotting.lock();
        // What fails here is listed as pending, and logged by the background thread that tries it too.
        drop(snapshot_retired(catalog, &self.shared.log));
        let (resources, state) = (&*catalog.resources, Arc::clone(&catalog.state()));
        let mut live = BTreeSet::new();
        state.live_stores().for_each(|store| live.extend(store.view().files().map(|file| file.number)));
        let made =
            on_disk(resources)?.into_iter().map(|(tag, parts)| summarize(resources, tag, parts, &live));
        let pending = state.retired.iter().map(|retired| summarize_pending(resources, retired, &state));
        let by_tag: BTreeMap<_, _> =
            made.chain(pending).map(|summary| (summary.tag.clone(), summary)).collect();
        Ok(by_tag.into_values().collect())
    }

    /// Removes the snapshot with a tag, or all. If `keyspaces` has any, only those are removed from them. Returns
    /// the tags that it touched. Removing whole snapshots works on a full disk.
    pub fn clear(&self, tag: Option<&str>, keyspaces: &[String]) -> Result<BTreeSet<String>> {
        tag.map(check_tag).transpose()?;
        let catalog = &self.shared.catalog;
        let _snapshotting = catalog.snapshotting.lock();
        let (resources, mut cleared) = (&*catalog.resources, BTreeSet::new());
        let is_meant = |other: &str| tag.is_none_or(|tag| tag == other);
        for (tag, parts) in on_disk(resources)?.into_iter().filter(|(tag, _)| is_meant(tag)) {
            if clear(resources, &parts, keyspaces)? {
                cleared.insert(tag);
            }
        }
        let state = Arc::clone(&catalog.state());
        let is_cleared = |retired: &&Retirement| {
            is_meant(&retired.tag()) && (keyspaces.is_empty() || keyspaces.contains(&retired.keyspace.name))
        };
        let pending: Vec<_> = state.retired.iter().filter(is_cleared).collect();
        let stores = pending.iter().flat_map(|retired| retired.stores(&state));
        let _compacting: Vec<_> = stores.map(|store| store.compacting.lock()).collect();
        remove_retired(catalog, &self.shared.log, &state, &pending)?;
        cleared.extend(pending.iter().map(|retired| retired.tag()));
        self.shared.log.room_wanted.raise();
        Ok(cleared)
    }
}

/// The directories of each tag, in the order of the disks.
fn on_disk(resources: &Resources) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut snapshots = BTreeMap::<_, Vec<_>>::new();
    for disk in resources.all_disks() {
        for path in resources.list(&snapshots_directory(disk))? {
            let tag = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            snapshots.entry(tag).or_default().push(std::path::absolute(&path).at(&path)?);
        }
    }
    Ok(snapshots)
}

fn summarize(
    resources: &Resources,
    tag: String,
    parts: Vec<PathBuf>,
    live: &BTreeSet<u64>,
) -> SnapshotSummary {
    let (state, manifest) = match Snapshot::open(resources, &parts) {
        Ok(snapshot) => (SnapshotState::Complete, Some(snapshot.manifest)),
        Err(error) => (
            SnapshotState::Incomplete(error.to_string()),
            SnapshotManifest::expect(resources, &parts[0]).ok(),
        ),
    };
    let tables = manifest.iter().flat_map(|manifest| {
        manifest.schema.tables().map(|table| {
            let sizes =
                || manifest.numbers(table).filter_map(|number| Some((number, manifest.place(number)?.1)));
            let own = sizes().filter(|(number, _)| !live.contains(number));
            TableSummary::new(table, sizes().map(|(_, size)| size).sum(), own.map(|(_, size)| size).sum())
        })
    });
    SnapshotSummary {
        tables: tables.collect(),
        created: manifest.map(|manifest| manifest.created),
        expires: expiry(resources, &parts[0]),
        directories: parts,
        state,
        tag,
    }
}

fn summarize_pending(resources: &Resources, retirement: &Retirement, state: &State) -> SnapshotSummary {
    let tables = retirement.tables().zip(retirement.stores(state)).map(|(table, store)| {
        let bytes = store.size_estimate().bytes;
        TableSummary::new(table, bytes, bytes)
    });
    SnapshotSummary {
        tag: retirement.tag(),
        state: SnapshotState::Pending,
        directories: Vec::new(),
        created: Some(retirement.second),
        expires: Some(automatic_expiry(resources, retirement.second)),
        tables: tables.collect(),
    }
}

impl TableSummary {
    fn new(table: &Table, bytes: u64, true_bytes: u64) -> Self {
        Self { keyspace: table.keyspace.clone(), table: table.name.clone(), bytes, true_bytes }
    }
}

/// Removes a snapshot, or some keyspaces from it. Returns false if it has none of them.
fn clear(resources: &Resources, parts: &[PathBuf], keyspaces: &[String]) -> Result<bool> {
    if !keyspaces.is_empty() {
        let Ok(mut manifest) = SnapshotManifest::expect(resources, &parts[0]) else { return Ok(false) };
        let cleared: Vec<_> =
            keyspaces.iter().filter_map(|name| manifest.schema.keyspaces.remove(name)).collect();
        if cleared.is_empty() {
            return Ok(false);
        }
        if !manifest.schema.keyspaces.is_empty() {
            let tables = cleared.iter().flat_map(|keyspace| keyspace.tables.values());
            return narrow(resources, parts, manifest, tables).map(|()| true);
        }
    }
    for part in parts {
        resources.fs.remove(part).at(part)?;
        sync_parent(&*resources.fs, part)?;
    }
    Ok(true)
}

/// Takes tables out of a snapshot. The manifest changes first, so the rest is complete at every moment.
fn narrow<'t>(
    resources: &Resources,
    parts: &[PathBuf],
    mut manifest: SnapshotManifest,
    tables: impl Iterator<Item = &'t Arc<Table>> + Clone,
) -> Result<()> {
    let is_in_place = parts.iter().eq(manifest.parts.iter().map(|part| &part.directory));
    require!(is_in_place, "{} has moved or lost a part, so it can only be cleared whole", parts[0].display());
    for table in tables.clone() {
        for number in manifest.numbers(table).collect::<Vec<_>>() {
            manifest.parts.iter_mut().for_each(|part| _ = part.files.remove(&number));
        }
        manifest.tables.retain(|files| files.storage_id != table.storage_id);
    }
    manifest.write(resources, parts)?;
    tables.for_each(|table| parts.iter().for_each(|part| resources.discard(&table_directory(part, table))));
    Ok(())
}
