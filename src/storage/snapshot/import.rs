//! Merges a table of a snapshot into a live table.
//!
//! The rows are written anew, since the live table may number its columns otherwise. They keep their timestamps,
//! TTLs and tombstones, so importing twice changes nothing, and a later write to the live table still wins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::Snapshots;
use super::format::{Snapshot, SnapshotManifest};
use crate::base::{Progress, Result};
use crate::schema::Table;
use crate::storage::catalog::Catalog;
use crate::storage::materialized::{complete_views, rebuilding_views};
use crate::storage::shared::Shared;
use crate::storage::sstable::{Route, SsTable};
use crate::storage::state::resources::{Resources, table_label};
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::table::view::View;
use crate::storage::upkeep::column_map::ColumnMap;
use crate::storage::upkeep::rewrite::{Purpose, Rewritten, full_merge, rewrite};
use crate::types::KeyBuf;
use crate::{invalid, require};

/// One table of one snapshot, ready to be read.
struct Source {
    view: Arc<View>,
    columns: ColumnMap,
}

impl Snapshots<'_> {
    /// Imports from snapshots, each named by its directory or by that of a table in it. All of their rows show at
    /// once, or none do. The snapshots are left as they are.
    pub fn import(
        &self,
        store: &Arc<TableStore>,
        directories: &[PathBuf],
        progress: &Progress,
    ) -> Result<()> {
        let (catalog, target) = (&self.shared.catalog, Arc::clone(&store.view()));
        let resources = &*catalog.resources;
        require!(
            target.table.view.is_none(),
            "Cannot import into a materialized view. Import into its base table"
        );
        let sources = open_sources(resources, directories, &target.table)?;
        progress.expect(sources.iter().flat_map(|source| source.view.files()).map(SsTable::size).sum());
        let mut written = vec![Vec::new(); sources.len()];
        let imported = (sources.iter().zip(&mut written))
            .try_for_each(|(source, files)| source.copy(catalog, &target, files, progress))
            .and_then(|()| install(self.shared, store, &written));
        if imported.is_err() {
            written.iter().flatten().flat_map(SsTable::paths).for_each(|path| resources.discard(&path));
        }
        imported?;
        self.shared.compaction_wanted.raise();
        catalog.save(self.shared.log.open_frame(), [])?;
        complete_views(self.shared, store)
    }
}

fn install(shared: &Shared, store: &Arc<TableStore>, runs: &[Vec<SsTable>]) -> Result<()> {
    let catalog = &shared.catalog;
    // A compaction's step must not purge a tombstone that hides some of these rows.
    let _compacting = store.compacting.lock();
    let is_live = catalog.state().live_stores().any(|live| Arc::ptr_eq(live, store));
    require!(is_live, "The table was dropped or truncated during the import");
    let run = |files: &Vec<_>| Arc::new(Run::new(catalog.resources.draw_number(), files.clone(), Vec::new()));
    rebuilding_views(shared, store, || {
        store.edit(|view| view.runs.extend(runs.iter().filter(|files| !files.is_empty()).map(run)));
    })
}

fn open_sources(resources: &Resources, directories: &[PathBuf], target: &Table) -> Result<Vec<Source>> {
    let mut snapshots = IndexMap::<_, (Vec<PathBuf>, Vec<Arc<Table>>)>::new();
    for directory in directories {
        let (part, manifest, table) = locate(resources, directory, target)?;
        let (parts, tables) = snapshots.entry(manifest.id).or_default();
        parts.push(part.to_owned());
        if !tables.contains(&table) {
            tables.push(table);
        }
    }
    let mut sources = Vec::new();
    for (parts, tables) in snapshots.into_values() {
        let snapshot = Snapshot::open(resources, &parts)?;
        resources.clock.resume_after(snapshot.manifest.last_issued);
        for table in tables {
            let (columns, runs) = (ColumnMap::new(&table, target)?, snapshot.open_runs(resources, &table)?);
            let store = TableStore::transient(table);
            store.edit(|view| view.runs = runs);
            sources.push(Source { view: Arc::clone(&store.view()), columns });
        }
    }
    Ok(sources)
}

/// The part of a snapshot that a directory is or lies in, its manifest, and the table that is meant.
fn locate<'d>(
    resources: &Resources,
    directory: &'d Path,
    target: &Table,
) -> Result<(&'d Path, SnapshotManifest, Arc<Table>)> {
    let above = directory.parent().filter(|parent| parent.ends_with("tables")).and_then(Path::parent);
    let (part, manifest) = match (SnapshotManifest::read(resources, directory)?, above) {
        (Some(manifest), _) => (directory, manifest),
        (None, part) => {
            let part = part.unwrap_or(directory);
            (part, SnapshotManifest::expect(resources, part)?)
        }
    };
    let only = |is_meant: &dyn Fn(&Table) -> bool| {
        let mut tables = manifest.schema.tables().filter(|table| table.view.is_none() && is_meant(table));
        tables.next().filter(|_| tables.next().is_none()).cloned()
    };
    let table = if part == directory {
        only(&|table| table.name == target.name && table.keyspace == target.keyspace)
            .or_else(|| only(&|table| table.name == target.name))
            .or_else(|| only(&|_| true))
    } else {
        only(&|table| directory.ends_with(table_label(table)))
    };
    let table = table.ok_or_else(|| {
        invalid!(
            "{} has no table {}.{}. To import another table, name its directory under tables/",
            directory.display(),
            target.keyspace,
            target.name
        )
    })?;
    Ok((part, manifest, table))
}

impl Source {
    /// Writes one run for the target. The merge obeys the source's floors and dropped columns.
    fn copy(
        &self,
        catalog: &Catalog,
        target: &View,
        files: &mut Vec<SsTable>,
        progress: &Progress,
    ) -> Result<()> {
        let mut start = Some(KeyBuf::new());
        while let Some(from) = start {
            let mut merge = full_merge(&catalog.resources, &self.view);
            self.view.runs.iter().for_each(|run| merge.add_run(run));
            let purpose = Purpose::Import(&self.columns);
            let Rewritten { file, next } = rewrite(catalog, target, merge, &from, purpose, Route::Cached)?;
            progress.advance(file.as_ref().map_or(0, SsTable::size));
            files.extend(file);
            start = next;
        }
        Ok(())
    }
}
