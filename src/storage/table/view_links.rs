//! What ties the store of a materialized view to that of its base, and how far the view can be trusted.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock, Weak};

use arc_swap::{ArcSwap, Guard};
use parking_lot::Mutex;

use super::store::TableStore;
use crate::base::{Clock, Timestamp};
use crate::schema::Table;
use crate::storage::data::key::ring_position;

/// With more partitions than this in doubt, all are.
const DOUBTS_MAX: usize = 1024;

#[derive(Default)]
pub struct ViewLinks {
    /// Spares the writes to other tables the load of `views`.
    has_views: AtomicBool,
    views: ArcSwap<Vec<Arc<TableStore>>>,
    /// Set if the store is itself a view's.
    pub upkeep: OnceLock<Box<Upkeep>>,
}

pub struct Upkeep {
    pub base: Weak<TableStore>,
    /// Whether every row of the base that belongs in the view has its entry.
    pub is_complete: AtomicBool,
    pub work: Mutex<Work>,
    doubts: ArcSwap<Doubts>,
    doubting: Mutex<()>,
}

/// What is left to do for a view.
#[derive(Default)]
pub struct Work {
    /// The last key of the base that the build has passed: empty at its start, and `None` after its end.
    pub build: Option<Vec<u8>>,
    /// The doubts that a sweep is settling, and the last key of the view that it has passed.
    pub sweep: Option<(Arc<Doubts>, Vec<u8>)>,
    /// Files have changed, and the manifest may not say so yet.
    pub owes_save: bool,
}

/// The partitions of the base whose entries may be stale, by ring position, and since when. `None` stands for all.
#[derive(Clone, Default)]
pub struct Doubts(pub BTreeMap<Option<u64>, Timestamp>);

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

impl TableStore {
    pub fn materialized_views(&self) -> Vec<Arc<Table>> {
        if !self.links.has_views() {
            return Vec::new();
        }
        self.links.views().iter().map(|store| store.view().table.clone()).collect()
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

impl Doubts {
    pub fn cover(&self, base_key: &[u8]) -> bool {
        self.0.contains_key(&None) || self.0.contains_key(&Some(ring_position(base_key)))
    }

    /// `None` if there is no doubt.
    pub fn latest(&self) -> Option<Timestamp> {
        self.0.values().copied().max()
    }
}
