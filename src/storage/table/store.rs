//! One table's data: its memtables and runs, behind a view that readers take without a lock, and its ties to the
//! stores of its materialized views.
//!
//! # Invariants
//!
//! 1. A view changes only by moving data between sources, so every view holds every write made before it.
//! 2. The active memtable is replaced only while the commit log is sealed, so each frame is wholly in one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use arc_swap::{ArcSwap, Guard};
use parking_lot::Mutex;

use super::activity::Activity;
use super::doubts::{Doubts, Work};
use super::view::View;
use crate::base::{Clock, Second, Timestamp};
use crate::schema::{Index, StorageId, Table};
use crate::storage::data::key::{Partition, ring_position};
use crate::storage::data::operation::Operation;
use crate::storage::data::order::Lane;
use crate::storage::memtable::{MemoryAccount, Memtable};

/// With more partitions than this in doubt, all are.
const DOUBTS_MAX: usize = 1024;

pub struct TableStore {
    id: StorageId,
    view: ArcSwap<View>,
    /// That of the view, which every write asks for.
    backlog: AtomicUsize,
    /// The work that reads would have been spared by fewer runs, in filter probes, and not yet spent on compaction.
    pub(in crate::storage) read_waste: AtomicU64,
    pub activity: Activity,
    pub(in crate::storage) links: ViewLinks,
    editing: Mutex<()>,
    /// Held by whoever writes out the frozen memtables.
    pub(in crate::storage) flushing: Mutex<()>,
    /// Held by whoever replaces or removes files.
    pub(in crate::storage) compacting: Mutex<()>,
}

/// What ties the store of a materialized view to that of its base.
#[derive(Default)]
pub struct ViewLinks {
    /// Spares the writes to other tables the load of `views`.
    has_views: AtomicBool,
    views: ArcSwap<Vec<Arc<TableStore>>>,
    /// Set if the store is itself a view's.
    pub upkeep: OnceLock<Box<Upkeep>>,
}

/// How far a materialized view can be trusted.
pub struct Upkeep {
    pub base: Weak<TableStore>,
    /// Whether every row of the base that belongs in the view has its entry.
    pub is_complete: AtomicBool,
    pub work: Mutex<Work>,
    doubts: ArcSwap<Doubts>,
    doubting: Mutex<()>,
}

/// The number of partitions in a table's files and memtables, and their bytes. Overwrites count twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct SizeEstimate {
    pub partitions: u64,
    pub bytes: u64,
}

impl TableStore {
    pub(in crate::storage) fn new(table: Arc<Table>, account: Arc<MemoryAccount>) -> Self {
        let mut view = View {
            active: Arc::new(Memtable::new(&table, account)),
            table: table.clone(),
            dropped: Arc::default(),
            may_have_statics: false,
            regular_columns: 0,
            generation: 0,
            frozen: Vec::new(),
            runs: Vec::new(),
            flushed_frame: 0,
        };
        view.define(table);
        Self {
            id: view.table.storage_id,
            view: ArcSwap::from_pointee(view),
            backlog: AtomicUsize::default(),
            read_waste: AtomicU64::default(),
            activity: Activity::default(),
            links: ViewLinks::default(),
            editing: Mutex::default(),
            flushing: Mutex::default(),
            compacting: Mutex::default(),
        }
    }

    /// A store that lives in memory alone, for rows that are computed on demand.
    pub fn transient(table: Arc<Table>) -> Self {
        Self::new(table, Arc::default())
    }

    pub fn size_estimate(&self) -> SizeEstimate {
        let view = self.view();
        let in_memory =
            view.memtables().map(|memtable| (memtable.partitions() as u64, memtable.bytes() as u64));
        let in_files = view.files().map(|file| {
            let live = file.lanes[Lane::Live as usize].as_ref();
            (live.map_or(0, |section| section.layout.bounds.partitions), file.size())
        });
        in_memory.chain(in_files).fold(SizeEstimate::default(), |sum, (partitions, bytes)| SizeEstimate {
            partitions: sum.partitions + partitions,
            bytes: sum.bytes + bytes,
        })
    }

    /// Whether every source has its part of the index. Until then look-ups are right, but slow.
    pub fn is_built(&self, index: &Index) -> bool {
        self.view().is_built(index)
    }

    pub fn materialized_views(&self) -> Vec<Arc<Table>> {
        if !self.links.has_views() {
            return Vec::new();
        }
        self.links.views().iter().map(|store| store.view().table.clone()).collect()
    }

    /// Whether its files are likely to be read soon. Each write to a table with views reads its row.
    pub(in crate::storage) fn is_read(&self, now: Second) -> bool {
        self.links.has_views() || self.activity.is_read(now)
    }

    pub(in crate::storage) fn id(&self) -> StorageId {
        self.id
    }

    #[inline]
    pub(in crate::storage) fn view(&self) -> Guard<Arc<View>> {
        self.view.load()
    }

    pub(in crate::storage) fn edit<T>(&self, change: impl FnOnce(&mut View) -> T) -> T {
        let _editing = self.editing.lock();
        let mut view = View::clone(&self.view());
        let result = change(&mut view);
        view.runs.sort_by_key(|run| run.newest(Lane::Live));
        self.backlog.store(view.backlog(), Relaxed);
        self.view.store(Arc::new(view));
        result
    }

    /// How many more runs the table has than a healthy one would.
    pub(in crate::storage) fn backlog(&self) -> usize {
        self.backlog.load(Relaxed)
    }

    /// The view without its memtables, for long work on files, which must not keep them in memory.
    pub(in crate::storage) fn files_view(&self) -> View {
        let view = View::clone(&self.view());
        View { active: Arc::new(view.active.successor(&view.table)), frozen: Vec::new(), ..view }
    }

    /// Starts to fetch the memory that a write to the partition will need.
    #[inline]
    pub fn expect_write(&self, partition: Partition) {
        self.view().active.expect(ring_position(partition.encoded()));
    }

    /// Applies writes to one token at one moment.
    pub(in crate::storage) fn apply<'a>(&self, operations: impl Iterator<Item = Operation<'a>>, frame: u64) {
        let view = self.view();
        view.active.apply(&view.table, operations, frame);
    }
}

impl ViewLinks {
    #[inline]
    pub fn has_views(&self) -> bool {
        self.has_views.load(Acquire)
    }

    pub fn views(&self) -> Guard<Arc<Vec<Arc<TableStore>>>> {
        self.views.load()
    }

    /// The commit log must be sealed.
    pub fn set_views(&self, views: Vec<Arc<TableStore>>) {
        let has_views = !views.is_empty();
        self.views.store(Arc::new(views));
        self.has_views.store(has_views, Release);
    }
}

impl Upkeep {
    pub fn new(base: &Arc<TableStore>, build: Option<Vec<u8>>, doubts: Doubts) -> Self {
        Self {
            base: Arc::downgrade(base),
            is_complete: build.is_none().into(),
            work: Mutex::new(Work { build, ..Work::default() }),
            doubts: ArcSwap::from_pointee(doubts),
            doubting: Mutex::default(),
        }
    }

    pub fn doubts(&self) -> Guard<Arc<Doubts>> {
        self.doubts.load()
    }

    /// Doubts one ring position of the base, or all. Returns what is doubted, and a timestamp above that of every
    /// earlier doubt.
    pub fn doubt(&self, position: Option<u64>, clock: &Clock) -> (Option<u64>, Timestamp) {
        self.change_doubts(|Doubts(doubts)| {
            let doubt = (position.filter(|_| doubts.len() < DOUBTS_MAX), clock.issue(clock.now()));
            doubts.insert(doubt.0, doubt.1);
            doubt
        })
    }

    /// Forgets the doubts up to a timestamp.
    pub fn settle(&self, settled: Timestamp) {
        self.change_doubts(|Doubts(doubts)| doubts.retain(|_, since| *since > settled));
    }

    fn change_doubts<T>(&self, change: impl FnOnce(&mut Doubts) -> T) -> T {
        let _doubting = self.doubting.lock();
        let mut doubts = Doubts::clone(&self.doubts());
        let result = change(&mut doubts);
        self.doubts.store(Arc::new(doubts));
        result
    }
}
