//! Automatic snapshots: what DROP and TRUNCATE leave behind is kept as hard links for a while.
//!
//! The statement only retires its tables. Their stores stay in the manifest until the snapshot is made, so a
//! crash or a full disk delays it and loses nothing.

use std::sync::Arc;

use super::expiry::automatic_expiry;
use super::format::{AUTOMATIC, part_directories};
use super::take::{flush_at_one_moment, link};
use crate::base::Result;
use crate::schema::Schema;
use crate::storage::catalog::{Catalog, State};
use crate::storage::log::CommitLog;
use crate::storage::state::manifest::Retirement;
use crate::storage::state::resources::{plain_name, table_directory};
use crate::storage::table::store::TableStore;

impl Retirement {
    /// The name of its snapshot: the time, then the table or the keyspace, then an id that makes it unique.
    pub(super) fn tag(&self) -> String {
        let mut label = plain_name(&self.keyspace.name);
        if let [only] = self.tables().filter(|table| table.view.is_none()).collect::<Vec<_>>()[..] {
            label = format!("{label}.{}", plain_name(&only.name));
        }
        let id = self.tables().next().map_or(0, |table| table.storage_id.0);
        format!("{AUTOMATIC}{}-{label}-{id:016x}", self.second.0)
    }

    pub(super) fn stores<'s>(&self, state: &'s State) -> Vec<&'s TableStore> {
        self.tables().map(|table| &*state.stores[&table.storage_id]).collect()
    }
}

/// Makes the snapshots of retired stores, and then removes the stores. It never waits for other work.
pub fn finish_retirements(catalog: &Catalog, log: &CommitLog) -> Result<()> {
    let Some(_snapshotting) = catalog.snapshotting.try_lock() else { return Ok(()) };
    snapshot_retired(catalog, log)
}

/// The same for a caller that holds `snapshotting`. A snapshot that fails holds up no other.
pub fn snapshot_retired(catalog: &Catalog, log: &CommitLog) -> Result<()> {
    let state = Arc::clone(&catalog.state());
    if !state.retired.is_empty() {
        // A save that failed may still have dropped these stores, and `keep` removes their earlier snapshots.
        catalog.save(log.open_frame(), [])?;
    }
    let (mut finished, mut locks, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
    for retirement in &state.retired {
        let stores = retirement.stores(&state);
        let compacting: Option<Vec<_>> = stores.iter().map(|store| store.compacting.try_lock()).collect();
        let Some(compacting) = compacting else { continue };
        locks.push(compacting);
        match keep(catalog, log, retirement, &state) {
            Ok(()) => finished.push(retirement),
            Err(error) => outcome = Err(error),
        }
    }
    remove_retired(catalog, log, &state, &finished).and(outcome)
}

/// Makes the snapshot, if there is to be one.
fn keep(catalog: &Catalog, log: &CommitLog, retirement: &Retirement, state: &State) -> Result<()> {
    let resources = &*catalog.resources;
    let mut keyspace = Arc::unwrap_or_clone(retirement.keyspace.clone());
    // A view holds nothing that its base does not.
    keyspace.tables.retain(|_, table| table.options.allow_auto_snapshot && table.view.is_none());
    let stores: Vec<_> = keyspace.tables.values().map(|table| &*state.stores[&table.storage_id]).collect();
    let has_data = |store: &&TableStore| {
        let view = store.view();
        !view.runs.is_empty() || view.first_frame().is_some()
    };
    let is_wanted =
        resources.settings.auto_snapshot && resources.now() < automatic_expiry(resources, retirement.second);
    if !is_wanted || !stores.iter().any(has_data) {
        return Ok(());
    }
    let (tag, (_, views)) = (retirement.tag(), flush_at_one_moment(catalog, log, &stores)?);
    // An earlier try may have got halfway.
    part_directories(resources, &tag).iter().for_each(|directory| resources.discard(directory));
    let keyspaces = [(keyspace.name.clone(), Arc::new(keyspace))].into();
    link(resources, &tag, (retirement.second, None), Schema { keyspaces, ..Schema::default() }, &views)
        .map(drop)
}

/// Frees the memory, files and log segments of retired stores. The caller holds their `compacting` locks.
pub fn remove_retired(
    catalog: &Catalog,
    log: &CommitLog,
    state: &State,
    retirements: &[&Retirement],
) -> Result<()> {
    let resources = &*catalog.resources;
    let tables = || retirements.iter().flat_map(|retirement| retirement.tables());
    if retirements.is_empty() {
        return Ok(());
    }
    let first_frame = catalog.forget(&tables().map(|table| table.storage_id).collect(), log)?;
    for table in tables() {
        // Plans may keep the store for long, and must not keep its memory and files with it.
        let store = &state.stores[&table.storage_id];
        let _flushing = store.flushing.lock();
        store.edit(|view| {
            view.freeze(0);
            (view.frozen, view.runs) = Default::default();
        });
        resources.all_disks().for_each(|disk| resources.discard(&table_directory(disk, table)));
    }
    log.discard_before(first_frame)
}
