//! Builds views and sweeps them, a few rows at a time, while reads and writes go on.
//!
//! A build walks the base and writes each row's entry. A sweep walks the view and mends the entries in doubt.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use bumpalo::Bump;

use super::entry::{BaseRow, base_key, delete_entry, unwrap_entry};
use super::read::{each_row, still_building};
use crate::base::{Io, Result};
use crate::storage::catalog::view_notes::Note;
use crate::storage::data::cell::{Deletion, Life};
use crate::storage::data::key::{Partition, Slice, Span};
use crate::storage::mutation::Mutation;
use crate::storage::read::{LiveRow, ReadContext, Scope, WholeRow};
use crate::storage::shared::Shared;
use crate::storage::table::doubts::{Doubts, Work};
use crate::storage::table::store::{TableStore, Upkeep};
use crate::types::KeyBuf;

/// The rows that one step locks and writes, and the entries that a sweep looks at to find them.
const STEP_ROWS: usize = if cfg!(test) { 8 } else { 96 };
const STEP_ENTRIES: usize = 32 * STEP_ROWS;
/// What a step is taken to write for each row, when it asks for room.
const ENTRY_BYTES_TYPICAL: usize = 128;
/// How long one view is worked on before the next.
const TURN: Duration = Duration::from_millis(20);
/// No more reads than this wait long for a build, so that the blocking pool stays free for others.
const WAITERS_MAX: usize = 4;
const SHORT_WAIT: Duration = Duration::from_millis(100);

/// Gives each view a turn, and returns false if none had work. A view that fails holds up no other.
pub fn tend(shared: &Shared) -> Result<bool> {
    let state = Arc::clone(&shared.catalog.state());
    let (mut has_worked, mut failure) = (false, None);
    for store in state.live_stores().filter(|store| store.links.upkeep.get().is_some()) {
        let began = Instant::now();
        while began.elapsed() < TURN {
            match step(shared, store) {
                Ok(true) => has_worked = true,
                outcome => {
                    failure = outcome.err().or(failure);
                    break;
                }
            }
        }
        // Reads are right without a sweep, so it takes no more than half of a core.
        if has_worked && store.is_complete() {
            std::thread::sleep(began.elapsed().min(TURN));
        }
    }
    failure.filter(|_| !has_worked).map_or(Ok(has_worked), Err)
}

/// Does one bounded piece of a view's work, and returns false if there was none.
pub fn step(shared: &Shared, store: &TableStore) -> Result<bool> {
    let _upkeep = shared.upkeep.lock();
    step_while_locked(shared, store)
}

fn step_while_locked(shared: &Shared, store: &TableStore) -> Result<bool> {
    let Some(upkeep) = store.links.upkeep.get() else { return Ok(false) };
    let Some(base) = upkeep.base.upgrade() else { return Ok(false) };
    let (work, step) = (&mut *upkeep.work.lock(), Step { shared, store, base: &base, upkeep });
    if work.owes_save {
        // Or a crash could undo the change of files, and keep what the view has made of it.
        shared.catalog.save(shared.log.open_frame(), [])?;
        work.owes_save = false;
    }
    if let Some(passed) = &work.build {
        work.build = step.build(passed)?;
        upkeep.is_complete.fetch_or(work.build.is_none(), Release);
        return Ok(true);
    }
    let (doubts, passed) = work.sweep.clone().unwrap_or_else(|| (Arc::clone(&upkeep.doubts()), Vec::new()));
    if doubts.0.is_empty() {
        return Ok(false);
    }
    work.sweep = step.sweep(&doubts, &passed)?.map(|passed| (doubts, passed));
    Ok(true)
}

struct Step<'a> {
    shared: &'a Shared,
    store: &'a TableStore,
    base: &'a TableStore,
    upkeep: &'a Upkeep,
}

/// An entry as a sweep found it.
struct Seen {
    key: KeyBuf,
    spelling: KeyBuf,
    life: Life,
    value: Vec<u8>,
}

impl Step<'_> {
    /// Returns the last key that it has passed, unless it has come to the end. So does [`Self::sweep`].
    fn build(&self, passed: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut rows = Vec::new();
        let passed = self.walk(self.base, passed, |row| {
            rows.push((row.key(), None));
            Ok(rows.len() < STEP_ROWS)
        })?;
        self.refresh(&rows, |stamp| Some(Note::Build(passed.as_deref(), stamp.timestamp)))?;
        Ok(passed)
    }

    fn sweep(&self, doubts: &Doubts, passed: &[u8]) -> Result<Option<Vec<u8>>> {
        let (view, base) = (self.store.view().table.clone(), self.base.view().table.clone());
        let (mut rows, mut entries, arena) = (Vec::new(), 0, &mut Bump::new());
        let passed = self.walk(self.store, passed, |row| {
            arena.reset();
            if let Some((stored, _)) = unwrap_entry(row.cells) {
                let key = base_key(&view, &base, row, stored.spelling, arena)?;
                if doubts.cover(&key) {
                    let (life, value) = (row.cells[0].stamp.life, row.cells[0].value.to_vec());
                    rows.push((
                        key,
                        Some(Seen { key: row.key(), spelling: stored.spelling.into(), life, value }),
                    ));
                }
            }
            entries += 1;
            Ok(rows.len() < STEP_ROWS && entries < STEP_ENTRIES)
        })?;
        let settled = doubts.latest().filter(|_| passed.is_none());
        self.refresh(&rows, |stamp| settled.map(|timestamp| Note::Settled(Deletion { timestamp, ..stamp })))?;
        settled.inspect(|settled| self.upkeep.settle(*settled));
        Ok(passed)
    }

    /// Returns the key of the row at which `visit` stopped, if it did.
    fn walk(
        &self,
        store: &TableStore,
        after: &[u8],
        mut visit: impl FnMut(&LiveRow) -> Result<bool>,
    ) -> Result<Option<Vec<u8>>> {
        let (resources, mut stop) = (&self.shared.catalog.resources, None);
        let mut context = ReadContext::new(&resources.settings, resources.now(), Io::Wait);
        each_row(store, (Scope::Span(&Span::all()), Slice::all(), after), &mut context, |row| {
            stop = (!visit(row)?).then(|| row.key().to_vec());
            Ok(stop.is_none())
        })?;
        Ok(stop)
    }

    /// Reads rows of the base under their locks, and writes their entries or mends those that were seen.
    fn refresh<'n>(
        &self,
        rows: &[(KeyBuf, Option<Seen>)],
        note: impl FnOnce(Deletion) -> Option<Note<'n>>,
    ) -> Result<()> {
        let Self { shared, store, .. } = *self;
        let resources = &*shared.catalog.resources;
        shared.admit(store, rows.len() * ENTRY_BYTES_TYPICAL, Io::Wait)?;
        let partitions = rows.iter().map(|(key, _)| Partition::of(key));
        let _locks =
            shared.base_locks.lock(partitions, Io::Wait, resources.settings.write_request_timeout)?;
        let now = resources.clock.now();
        let stamp = Deletion { timestamp: resources.clock.issue(now), second: now.second() };
        let (base, view, mut mutation) = (self.base.view(), store.view(), Mutation::default());
        for (key, seen) in rows {
            let (whole, arena) = (WholeRow::read(&base, key, stamp.second, Io::Wait)?, Bump::new());
            let stored = whole.stored();
            let source = BaseRow::new(&base, key, &stored, stamp.second, &arena);
            let entry = source.entry(&view.table).unwrap_or_else(|error| {
                tracing::warn!(
                    "A row is left out of the view {}.{}: {error}",
                    view.table.keyspace,
                    view.table.name
                );
                None
            });
            match (entry.filter(|entry| seen.as_ref().is_none_or(|seen| seen.key == entry.key)), seen) {
                (Some(entry), _) => {
                    let value = entry.value(true);
                    if seen.as_ref().is_none_or(|seen| seen.life != entry.life || seen.value != value) {
                        entry.put(&value, stamp.timestamp, store, &mut mutation)?;
                    }
                }
                (None, Some(seen)) => delete_entry((&seen.key, &seen.spelling), stamp, store, &mut mutation)?,
                (None, None) => {}
            }
        }
        note(stamp).map_or(Ok(()), |note| note.put(store, &mut mutation))?;
        if !mutation.is_empty() {
            shared.log.append(mutation.record(), Io::Wait, || true, |frame| mutation.apply(frame))?;
        }
        Ok(())
    }
}

impl TableStore {
    /// False only for a materialized view that is still being built.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.links.upkeep.get().is_none_or(|upkeep| upkeep.is_complete.load(Acquire))
    }
}

/// Helps a view's build along, and fails if it does not end in time for a read.
pub fn help_build(shared: &Shared, store: &TableStore) -> Result<()> {
    // Short of the timeout, which would not tell the client why.
    let long_wait = shared.catalog.resources.settings.read_request_timeout / 5 * 4;
    let waiters = shared.build_waiters.fetch_add(1, Relaxed);
    let (began, wait) = (Instant::now(), if waiters < WAITERS_MAX { long_wait } else { SHORT_WAIT });
    let mut outcome = Ok(());
    while outcome.is_ok() && !store.is_complete() {
        outcome = match shared.upkeep.try_lock_for(TURN) {
            _ if began.elapsed() > wait => Err(still_building(&store.view().table)),
            Some(_upkeep) => step_while_locked(shared, store).map(drop),
            None => Ok(()),
        };
    }
    shared.build_waiters.fetch_sub(1, Relaxed);
    outcome
}

/// Runs a change of a store's files that no write stands behind: an import, or a scrub. The store's views, or the
/// view that it is, are built again and swept. After an error `change` has not run.
pub fn rebuilding_views(shared: &Shared, store: &TableStore, change: impl FnOnce()) -> Result<()> {
    let _upkeep = shared.upkeep.lock();
    start_over(shared, store)?;
    change();
    // A write that read the files of before is applied by now, or reads again.
    shared.catalog.between_writes(&shared.log, || ());
    // For a view that was created meanwhile. If the log refuses its notes, it starts over in memory.
    drop(start_over(shared, store));
    Ok(())
}

/// Ends the builds of a table's views.
pub fn complete_views(shared: &Shared, base: &TableStore) -> Result<()> {
    for view in Arc::clone(&base.links.views()).iter() {
        while !view.is_complete() && step(shared, view)? {}
    }
    Ok(())
}

/// Durably doubts all of each view that a store has or is, and takes its build back to the start.
fn start_over(shared: &Shared, store: &TableStore) -> Result<()> {
    let (views, mut mutation) = (store.links.views(), Mutation::default());
    for view in views.iter().map(|view| &**view).chain([store]) {
        let Some(upkeep) = view.links.upkeep.get() else { continue };
        upkeep.is_complete.store(false, Release);
        *upkeep.work.lock() = Work { build: Some(Vec::new()), sweep: None, owes_save: true };
        let (all, timestamp) = upkeep.doubt(None, &shared.catalog.resources.clock);
        Note::Doubt(all, timestamp).put(view, &mut mutation)?;
        Note::Build(Some(&[]), timestamp).put(view, &mut mutation)?;
    }
    if mutation.is_empty() {
        return Ok(());
    }
    shared.views_wanted.raise();
    shared.log.append(mutation.record(), Io::Wait, || true, |frame| mutation.apply(frame))?;
    shared.log.sync_through(shared.log.latest().0)
}
