//! The schema and each table's store, and the one place that saves them to the manifest.
//!
//! # Invariants
//!
//! 1. A schema change shows only once it is saved. A change of files shows first and is saved after, since
//!    both sets of files give the same answers.
//! 2. A file or log segment is removed only once a saved manifest does without it.

pub mod view_notes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use arc_swap::ArcSwap;
use parking_lot::Mutex;
use uuid::Uuid;

use crate::base::Result;
use crate::schema::{Schema, StorageId, Table};
use crate::storage::log::CommitLog;
use crate::storage::state::manifest::{Manifest, Retirement, TableFiles};
use crate::storage::state::reserve::Reserve;
use crate::storage::state::resources::Resources;
use crate::storage::table::store::TableStore;

pub struct Catalog {
    pub resources: Arc<Resources>,
    pub host_id: Uuid,
    pub reserve: Reserve,
    /// Held by whoever makes, lists or removes snapshots.
    pub snapshotting: Mutex<()>,
    state: ArcSwap<State>,
    generation: AtomicU64,
    epoch: AtomicU64,
    saved: Mutex<Saved>,
}

#[derive(Clone, Default)]
pub struct State {
    pub schema: Arc<Schema>,
    /// The stores of the schema's tables, and those of the retired ones.
    pub stores: BTreeMap<StorageId, Arc<TableStore>>,
    pub retired: Vec<Retirement>,
}

struct Saved {
    first_frame: u64,
    /// Files that the views no longer use.
    garbage: Vec<PathBuf>,
}

impl State {
    pub fn live_stores(&self) -> impl Iterator<Item = &Arc<TableStore>> {
        self.schema.tables().filter_map(|table| self.stores.get(&table.storage_id))
    }
}

impl Catalog {
    pub fn new(resources: Arc<Resources>, host_id: Uuid, state: State, first_frame: u64) -> Self {
        let saved = Mutex::new(Saved { first_frame, garbage: Vec::new() });
        let (reserve, snapshotting) = (Reserve::new(&resources), Mutex::default());
        Self {
            resources,
            host_id,
            reserve,
            snapshotting,
            state: ArcSwap::from_pointee(state),
            generation: 0.into(),
            epoch: 0.into(),
            saved,
        }
    }

    pub fn state(&self) -> arc_swap::Guard<Arc<State>> {
        self.state.load()
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Acquire)
    }

    /// A write is applied only in the epoch in which it found out which views it must reach.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch.load(Acquire)
    }

    /// Runs `action` while no write is under way, and starts a new epoch.
    pub fn between_writes(&self, log: &CommitLog, action: impl FnOnce()) {
        log.seal(|_| {
            action();
            self.epoch.fetch_add(1, Release);
        });
    }

    /// Runs `change` on a copy of the schema, saves the result, and brings the stores in line with it.
    pub fn change<T>(&self, log: &CommitLog, change: impl FnOnce(&mut Schema) -> Result<T>) -> Result<T> {
        let mut saved = self.saved.lock();
        let old = self.state.load_full();
        let mut schema = Schema::clone(&old.schema);
        let result = change(&mut schema)?;
        let before: BTreeMap<_, _> = old.schema.tables().map(|table| (table.storage_id, table)).collect();
        let is_changed =
            |table: &&Arc<Table>| before.get(&table.storage_id).is_none_or(|old| !Arc::ptr_eq(old, table));
        let changed: Vec<_> = schema.tables().filter(is_changed).cloned().collect();
        if changed.is_empty() && schema == *old.schema {
            return Ok(result);
        }
        schema.version = Uuid::new_v4();
        let state = self.with_schema(&old, schema, &changed);
        self.write(&mut saved, &state, log.open_frame())?;
        for table in changed {
            let store = &state.stores[&table.storage_id];
            if store.view().table.indexes == table.indexes {
                store.edit(|view| view.define(table));
                continue;
            }
            // Only a memtable that is newer than an index has all of its postings.
            log.seal(|last_frame| {
                store.edit(|view| {
                    view.define(table);
                    view.freeze(last_frame);
                });
            });
        }
        self.link_views(&state, log);
        self.state.store(Arc::new(state));
        self.generation.fetch_add(1, Release);
        Ok(result)
    }

    fn with_schema(&self, old: &State, schema: Schema, changed: &[Arc<Table>]) -> State {
        let mut state = State { schema: Arc::new(schema), ..old.clone() };
        for table in changed {
            let new = || Arc::new(TableStore::new(table.clone(), self.resources.memtables.clone()));
            state.stores.entry(table.storage_id).or_insert_with(new);
        }
        let kept: BTreeSet<_> = state.schema.tables().map(|table| table.storage_id).collect();
        let is_retired = |table: &Arc<Table>| !kept.contains(&table.storage_id);
        // An empty table is retired too: it takes writes until the change shows, and its snapshot must have them.
        for keyspace in
            old.schema.keyspaces.values().filter(|keyspace| keyspace.tables.values().any(is_retired))
        {
            let mut keyspace = keyspace.clone();
            Arc::make_mut(&mut keyspace).tables.retain(|_, table| is_retired(table));
            state.retired.push(Retirement::new(keyspace, self.resources.now()));
        }
        state
    }

    /// Drops retired stores from the manifest. Returns the first frame that is still needed.
    pub fn forget(&self, ids: &BTreeSet<StorageId>, log: &CommitLog) -> Result<u64> {
        let mut saved = self.saved.lock();
        let mut state = State::clone(&self.state());
        state.stores.retain(|id, _| !ids.contains(id));
        state.retired.retain(|retirement| !retirement.tables().any(|table| ids.contains(&table.storage_id)));
        self.write(&mut saved, &state, log.open_frame())?;
        self.state.store(Arc::new(state));
        Ok(saved.first_frame)
    }

    /// Saves the present views, and then removes `garbage` and whatever else they do without. Every record
    /// before `open_frame` must have been applied. Returns the first frame that is still needed.
    pub fn save(&self, open_frame: u64, garbage: impl IntoIterator<Item = PathBuf>) -> Result<u64> {
        let mut saved = self.saved.lock();
        saved.garbage.extend(garbage);
        self.write(&mut saved, &self.state(), open_frame)?;
        let (first_frame, garbage) = (saved.first_frame, std::mem::take(&mut saved.garbage));
        drop(saved);
        garbage.iter().for_each(|path| self.resources.discard(path));
        Ok(first_frame)
    }

    /// Runs `look` while the manifest and its copy stay as they are.
    pub fn between_saves<T>(&self, look: impl FnOnce() -> T) -> T {
        let _saved = self.saved.lock();
        look()
    }

    /// The directory that holds the fewest bytes of live files.
    pub fn emptiest_disk(&self) -> &PathBuf {
        let state = self.state();
        let bytes_on = |disk: &&PathBuf| -> u64 {
            let tables = disk.join("tables");
            let bytes = state.stores.values().map(|store| {
                let view = store.view();
                view.files()
                    .filter(|file| file.path().starts_with(&tables))
                    .map(|file| file.size())
                    .sum::<u64>()
            });
            bytes.sum()
        };
        match self.resources.disks() {
            [only] => only,
            disks => disks.iter().min_by_key(bytes_on).expect("there is always a disk"),
        }
    }

    fn write(&self, saved: &mut Saved, state: &State, open_frame: u64) -> Result<()> {
        let Resources { settings, fs, clock, next_number, .. } = &*self.resources;
        let (mut first_frame, mut tables) = (open_frame, Vec::new());
        for store in state.stores.values() {
            let view = store.view();
            first_frame = first_frame.min(view.first_frame().unwrap_or(u64::MAX));
            tables.extend((view.flushed_frame > 0 || !view.runs.is_empty()).then(|| TableFiles::of(&view)));
        }
        let manifest = Manifest {
            host_id: self.host_id,
            schema: state.schema.clone(),
            first_frame: first_frame.max(saved.first_frame),
            last_issued: clock.last_issued(),
            next_number: next_number.load(Relaxed),
            tables,
            retired: state.retired.clone(),
        };
        self.reserve.lend(|| manifest.save(&**fs, settings))?;
        saved.first_frame = manifest.first_frame;
        Ok(())
    }
}
