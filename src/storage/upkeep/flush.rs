//! Turns memtables into runs, which frees their memory and their part of the commit log.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::rewrite::{Purpose, Rewritten, full_merge, rewrite};
use crate::base::{Result, Second};
use crate::storage::catalog::Catalog;
use crate::storage::data::row::Grace;
use crate::storage::log::CommitLog;
use crate::storage::sstable::{Route, SsTable};
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;
use crate::storage::table::view::{Frozen, View};
use crate::types::KeyBuf;

const REST_SECONDS: u32 = 5;
const REST_BYTES_MIN: usize = 4 << 20;

/// Flushes all that the stores hold now, and saves the manifest once.
pub fn flush(catalog: &Catalog, log: &CommitLog, stores: &[&TableStore]) -> Result<()> {
    let last_frame = log.seal(|last_frame| {
        stores.iter().for_each(|store| store.edit(|view| view.freeze(last_frame)));
        last_frame
    });
    // A file that outlived its records in the log would keep half of a batch that spans tables.
    log.sync_through(last_frame)?;
    let written = stores.iter().try_for_each(|store| write_frozen(catalog, store, last_frame));
    log.discard_before(catalog.save(log.open_frame(), [])?)?;
    written
}

/// Flushes what is due: memtables that are frozen or at rest, pin the log past its cap, or take the most memory.
pub fn flush_due(catalog: &Catalog, log: &CommitLog) -> Result<bool> {
    let (state, excess) = (Arc::clone(&catalog.state()), log.excess());
    let mut stores: Vec<_> =
        state.stores.values().map(|store| (store.view().active.bytes(), &**store)).collect();
    stores.sort_unstable_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let total: usize = stores.iter().map(|(bytes, _)| bytes).sum();
    let now = catalog.resources.now();
    let mut to_free = if total >= catalog.resources.flush_bytes() { total / 4 } else { 0 };
    stores.retain(|(bytes, store)| {
        let view = store.view();
        let pins_log = view.first_frame().is_some_and(|frame| Some(frame) <= excess);
        let is_left_frozen = !view.frozen.is_empty() && !store.flushing.is_locked();
        let is_due = to_free > 0 || pins_log || is_left_frozen || is_at_rest(&view, now);
        to_free = to_free.saturating_sub(*bytes);
        is_due
    });
    if stores.is_empty() && excess.is_none() {
        return Ok(false);
    }
    // After a failed flush, more small frozen memtables would only slow the reads.
    for (_, store) in &stores {
        if let Some(last_frame) = store.view().frozen.last().map(|frozen| frozen.last_frame) {
            log.sync_through(last_frame)?;
            write_frozen(catalog, store, last_frame)?;
        }
    }
    flush(catalog, log, &stores.into_iter().map(|(_, store)| store).collect::<Vec<_>>()).map(|()| true)
}

/// Whether writes have stopped, and the memtable is worth a file: it slows reads and the next start, or its
/// timestamps may be what keeps an expired file.
fn is_at_rest(view: &View, now: Second) -> bool {
    let has_expired_file = || view.files().any(|file| Grace::new(&view.table, now).is_past(file.dies()));
    !view.active.is_empty()
        && view.active.quiet_seconds(now) >= REST_SECONDS
        && (view.active.bytes() >= REST_BYTES_MIN || has_expired_file())
}

/// Writes out the memtables that were frozen by a frame. The log must be synced through it.
pub fn write_frozen(catalog: &Catalog, store: &TableStore, synced_frame: u64) -> Result<()> {
    write_frozen_while(&store.flushing.lock(), catalog, store, synced_frame)
}

/// The same for a caller that holds the store's `flushing` lock.
pub fn write_frozen_while(
    _flushing: &MutexGuard<()>,
    catalog: &Catalog,
    store: &TableStore,
    synced_frame: u64,
) -> Result<()> {
    let resources = &catalog.resources;
    loop {
        let view = Arc::clone(&store.view());
        let Some(frozen) = view.frozen.first().filter(|frozen| frozen.last_frame <= synced_frame) else {
            return Ok(());
        };
        let route = if store.is_read(resources.now()) { Route::Cached } else { Route::Direct };
        let mut files = Vec::new();
        if let Err(error) = write_files(catalog, &view, frozen, route, &mut files) {
            files.iter().flat_map(SsTable::paths).for_each(|path| resources.discard(&path));
            return Err(error);
        }
        let run = Run::new(resources.draw_number(), files, Vec::new());
        resources.metrics.flushes.increment(1);
        resources.metrics.flushed_bytes.increment(run.size());
        store.edit(|view| {
            view.flushed_frame = view.frozen.remove(0).last_frame;
            view.runs.extend((!run.files.is_empty()).then(|| Arc::new(run)));
        });
    }
}

pub fn write_files(
    catalog: &Catalog,
    view: &View,
    frozen: &Frozen,
    route: Route,
    files: &mut Vec<SsTable>,
) -> Result<()> {
    let mut start = Some(KeyBuf::new());
    while let Some(from) = start {
        let mut merge = full_merge(&catalog.resources, view);
        merge.add_memtable(&frozen.memtable);
        let Rewritten { file, next } = rewrite(catalog, view, merge, &from, Purpose::Flush, route)?;
        files.extend(file);
        start = next;
    }
    Ok(())
}
