//! Decides which tombstones a compaction may drop: those past grace that hide nothing outside it.

use crate::base::Timestamp;
use crate::storage::data::cell::Deletion;
use crate::storage::data::key::{Partition, PartitionKey, ring_position};
use crate::storage::data::order::Lane;
use crate::storage::data::row::Grace;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::sstable::{Access, Probe};
use crate::storage::table::store::TableStore;

pub struct Purge<'a> {
    store: &'a TableStore,
    grace: Grace,
    /// The runs that the compaction reads or writes.
    inside: &'a [u64],
    /// For the last partition asked about: the least timestamp that it may have outside.
    outside: Option<(PartitionKey, Option<Timestamp>)>,
}

impl<'a> Purge<'a> {
    pub fn new(store: &'a TableStore, grace: Grace, inside: &'a [u64]) -> Self {
        Self { store, grace, inside, outside: None }
    }

    pub fn row(&mut self, partition: Partition, stored: &mut StoredRow) {
        let StoredRow { row, verbatim, .. } = stored;
        row.purge(self.grace, |timestamp| {
            *verbatim = None;
            self.hides_nothing(partition, timestamp)
        });
    }

    pub fn drops(&mut self, partition: Partition, deletion: Deletion) -> bool {
        self.grace.is_past(deletion.second) && self.hides_nothing(partition, deletion.timestamp)
    }

    fn hides_nothing(&mut self, partition: Partition, timestamp: Timestamp) -> bool {
        let oldest = match &self.outside {
            Some((known, oldest)) if known.borrow() == partition => *oldest,
            _ => self.outside.insert((partition.to_key(), self.oldest_outside(partition))).1,
        };
        oldest.is_none_or(|oldest| timestamp < oldest)
    }

    /// Asks the present view, which has what was written since the compaction began.
    fn oldest_outside(&self, partition: Partition) -> Option<Timestamp> {
        let view = self.store.view();
        if view.fault().is_some() {
            // A file that cannot be opened may hold anything.
            return Some(Timestamp::MIN);
        }
        let (position, probe) = (ring_position(partition.encoded()), Probe::of(partition));
        let in_memory = view.memtables().filter(|memtable| memtable.bucket(position).is_some());
        // A file's dead lane holds nothing that could show again. A filter that cannot be read excludes nothing.
        let in_files = (view.runs.iter().filter(|run| !self.inside.contains(&run.id)))
            .flat_map(|run| run.sections(Lane::Live, Some(partition)))
            .filter(|section| section.may_hold(probe, Access::Once).unwrap_or(true));
        in_memory
            .map(|memtable| memtable.oldest())
            .chain(in_files.map(|section| section.layout.bounds.oldest))
            .min()
    }
}
