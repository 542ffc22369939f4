//! Gets the commit log's room back on a full disk.

use std::sync::Arc;

use super::flush::flush;
use crate::base::Result;
use crate::storage::catalog::Catalog;
use crate::storage::log::CommitLog;

/// The size of the smallest log segment, so a flush of this much from the reserve gains room.
const SMALL_FLUSH_BYTES: usize = 1 << 20;

/// While the log has no room, flushes the tables that keep its oldest segments, so that those can go.
pub fn shrink_log(catalog: &Catalog, log: &CommitLog) -> Result<()> {
    let mut tried = None;
    while let Some(last_frame) = log.oldest_while_full().filter(|frame| tried.replace(*frame) != Some(*frame))
    {
        let state = Arc::clone(&catalog.state());
        let mut stores: Vec<_> = state.stores.values().map(|store| &**store).collect();
        stores.retain(|store| store.view().first_frame().is_some_and(|first| first <= last_frame));
        let bytes =
            stores.iter().map(|store| store.view().memtables().map(|each| each.bytes()).sum::<usize>());
        if bytes.sum::<usize>() <= SMALL_FLUSH_BYTES {
            catalog.reserve.lend(|| flush(catalog, log, &stores))?;
        } else {
            flush(catalog, log, &stores)?;
        }
        log.room_wanted.raise();
    }
    Ok(())
}
