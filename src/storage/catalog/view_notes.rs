//! The notes that a materialized view keeps on its build and its doubts, and linking views to their bases by them.
//!
//! The notes are a static row of the view's own store, where no read of a view looks. So they are in the same log
//! records, files and snapshots as the entries that they speak of.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use super::{Catalog, State};
use crate::base::{Io, Result, Timestamp};
use crate::schema::ColumnId;
use crate::storage::data::cell::{Cell, Deletion, Life, Stamp};
use crate::storage::data::key::{PartitionKey, STATIC};
use crate::storage::data::row::Row;
use crate::storage::log::CommitLog;
use crate::storage::mutation::Mutation;
use crate::storage::read::WholeRow;
use crate::storage::table::doubts::Doubts;
use crate::storage::table::store::{TableStore, Upkeep};

/// An element for each doubt, whose path is the ring position or [`ALL`].
const DOUBTS: ColumnId = ColumnId(u32::MAX - 1);
const ALL: &[u8] = &[0];
/// The last key that the build has passed, or [`BUILT`], which is shorter than any key.
const BUILD: ColumnId = ColumnId(u32::MAX);
const BUILT: &[u8] = &[1];

#[derive(Clone, Copy)]
pub enum Note<'a> {
    /// The build has passed this key of the base, or has ended.
    Build(Option<&'a [u8]>, Timestamp),
    Doubt(Option<u64>, Timestamp),
    /// Ends the doubts up to the deletion's timestamp.
    Settled(Deletion),
}

impl Note<'_> {
    pub fn put<'s>(self, store: &'s TableStore, mutation: &mut Mutation<'s>) -> Result<()> {
        let lasting = |timestamp| Stamp { timestamp, life: Life::Lasting };
        let position;
        let cell = match self {
            Self::Build(passed, timestamp) => Cell::whole(BUILD, lasting(timestamp), passed.unwrap_or(BUILT)),
            Self::Doubt(doubted, timestamp) => {
                position = doubted.map(u64::to_be_bytes);
                let path = position.as_ref().map_or(ALL, |position| &position[..]);
                Cell { column: DOUBTS, path, stamp: lasting(timestamp), value: &[] }
            }
            Self::Settled(deletion) => Cell::cleared(DOUBTS, deletion),
        };
        let mut row = Row::default();
        row.cells.push(cell);
        mutation.put_statics(store, notes_partition()?.borrow(), &mut row)
    }
}

fn notes_partition() -> Result<PartitionKey> {
    PartitionKey::new(&[&[0]])
}

impl Catalog {
    /// Makes the writes to each table of `state` reach exactly the views that it has there.
    pub fn link_views(&self, state: &State, log: &CommitLog) {
        let linked = state.live_stores().filter(|store| store.links.has_views());
        let mut families: BTreeMap<_, _> = linked.map(|store| (store.id(), Vec::new())).collect();
        for view in state.schema.tables() {
            if let Some(base) = state.schema.base_of(view) {
                families.entry(base.storage_id).or_default().push(state.stores[&view.storage_id].clone());
            }
        }
        for (base, views) in families.into_iter().map(|(id, views)| (&state.stores[&id], views)) {
            if views.iter().map(|view| view.id()).eq(base.links.views().iter().map(|view| view.id())) {
                continue;
            }
            let upkeeps: Vec<_> = (views.iter())
                .map(|view| view.links.upkeep.get_or_init(|| Box::new(self.load_upkeep(view, base))))
                .collect();
            self.between_writes(log, || {
                base.links.set_views(views.clone());
                let data = base.view();
                if data.runs.is_empty() && data.first_frame().is_none() {
                    upkeeps.iter().for_each(|upkeep| upkeep.is_complete.store(true, Release));
                }
            });
        }
    }

    /// A view whose notes cannot be read is built again.
    fn load_upkeep(&self, store: &TableStore, base: &Arc<TableStore>) -> Upkeep {
        let (view, now) = (store.view(), self.resources.now());
        let notes = notes_partition()
            .and_then(|partition| WholeRow::read(&view, &partition.borrow().join(STATIC), now, Io::Wait));
        let (mut build, mut doubts) = (Some(Vec::new()), Doubts::default());
        let notes = notes.unwrap_or_else(|error| {
            tracing::error!("The view {}.{} is built again: {error}", view.table.keyspace, view.table.name);
            doubts.0.insert(None, self.resources.clock.issue(self.resources.clock.now()));
            WholeRow::default()
        });
        for cell in notes.stored().row.cells.iter().filter(|cell| cell.stamp.is_live(now)) {
            if cell.column == BUILD {
                build = (cell.value != BUILT).then(|| cell.value.to_vec());
            } else {
                doubts.0.insert(cell.path.try_into().ok().map(u64::from_be_bytes), cell.stamp.timestamp);
            }
        }
        Upkeep::new(base, build, doubts)
    }
}
