//! A finished write to any number of partitions and tables.

use smallvec::SmallVec;

use crate::base::Result;
use crate::require;
use crate::schema::{StorageId, Table};
use crate::storage::data::cell::Deletion;
use crate::storage::data::fragment::{Cover, Fragment};
use crate::storage::data::key::{
    self, AFTER, Clustering, KEY_BYTES_MAX, Partition, STATIC, Slice, ring_position,
};
use crate::storage::data::operation::Operation;
use crate::storage::data::order::Lane;
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::encode_row;
use crate::storage::table::store::TableStore;

/// Twice the largest request, since collections take more room as cells than on the wire.
const MUTATION_BYTES_MAX: usize = 32 << 20;

/// One record of the commit log: it is applied whole or not at all.
pub struct Mutation<'a> {
    record: Vec<u8>,
    /// The store of each operation in the record.
    stores: SmallVec<&'a TableStore, 8>,
    /// The table and the ring position of the last operation.
    last_place: Option<(StorageId, u64)>,
    has_many_places: bool,
}

impl Default for Mutation<'_> {
    fn default() -> Self {
        Self {
            record: Vec::with_capacity(1024),
            stores: SmallVec::new(),
            last_place: None,
            has_many_places: false,
        }
    }
}

impl<'a> Mutation<'a> {
    /// Writes a row, named by a value for each of the table's clustering columns. Fails if a value is too long,
    /// or if the mutation outgrows its limit.
    pub fn put_row(
        &mut self,
        store: &'a TableStore,
        table: &Table,
        partition: Partition,
        clustering: &[&[u8]],
        row: &mut Row,
    ) -> Result<()> {
        for length in clustering.iter().map(|value| value.len()) {
            require!(
                length <= KEY_BYTES_MAX,
                "Key length of {length} is longer than maximum of {KEY_BYTES_MAX}"
            );
        }
        let columns = table.clustering();
        let encoded = Clustering::new(columns, clustering);
        self.put_cells(
            store,
            [partition.encoded(), encoded.encoded()],
            &key::spelling(columns, clustering),
            row,
        )
    }

    pub fn put_statics(&mut self, store: &'a TableStore, partition: Partition, row: &mut Row) -> Result<()> {
        self.put_cells(store, [partition.encoded(), STATIC], &[], row)
    }

    pub fn delete_slice(
        &mut self,
        store: &'a TableStore,
        partition: Partition,
        slice: &Slice,
        deletion: Deletion,
    ) -> Result<()> {
        if slice.start >= slice.end {
            return Ok(());
        }
        self.put_range(store, partition, [&slice.start, &slice.end], Cover { deletion, is_partition: false })
    }

    pub fn delete_partition(
        &mut self,
        store: &'a TableStore,
        partition: Partition,
        deletion: Deletion,
    ) -> Result<()> {
        self.put_range(store, partition, [&[], &[AFTER]], Cover { deletion, is_partition: true })
    }

    pub fn is_empty(&self) -> bool {
        self.stores.is_empty()
    }

    pub(super) fn record(&self) -> &[u8] {
        &self.record
    }

    pub(super) fn stores(&self) -> &[&'a TableStore] {
        &self.stores
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = (Operation<'_>, &'a TableStore)> {
        Operation::decode_all(&self.record).zip(self.stores.iter().copied())
    }

    /// Visits each store once, however many operations it has.
    #[inline]
    pub(super) fn for_each_table(&self, mut visit: impl FnMut(&TableStore)) {
        if let [first, rest @ ..] = &self.stores[..]
            && rest.iter().all(|store| std::ptr::eq(*store, *first))
        {
            return visit(first);
        }
        let mut stores = self.stores.clone();
        stores.sort_unstable_by_key(|store| store.id());
        stores.dedup_by_key(|store| store.id());
        stores.into_iter().for_each(visit);
    }

    /// Puts the writes into the memtables, each partition's at one moment. `frame` holds them in the log.
    pub(super) fn apply(&self, frame: u64) {
        if let (Some(store), false) = (self.stores.first(), self.has_many_places) {
            return store.apply(Operation::decode_all(&self.record), frame);
        }
        let mut operations: SmallVec<_, 8> = self.operations().collect();
        let place = |(operation, _): &(Operation, _)| (operation.storage_id, ring_position(operation.key()));
        operations.sort_by_key(place);
        for group in operations.chunk_by(|left, right| place(left) == place(right)) {
            group[0].1.apply(group.iter().map(|(operation, _)| *operation), frame);
        }
    }

    /// Takes over an operation of another mutation.
    pub(super) fn put_operation(&mut self, store: &'a TableStore, operation: Operation) -> Result<()> {
        let lane = if operation.is_range { Lane::Ranges } else { Lane::Live };
        self.put(store, lane, [operation.key(), &[]], |out| out.extend_from_slice(operation.value()))
    }

    pub(super) fn put_cells(
        &mut self,
        store: &'a TableStore,
        key: [&[u8]; 2],
        spelling: &[u8],
        row: &mut Row,
    ) -> Result<()> {
        row.reconcile();
        if row.is_empty() {
            return Ok(());
        }
        self.put(store, Lane::Live, key, |out| encode_row(row, spelling, out))
    }

    fn put_range(
        &mut self,
        store: &'a TableStore,
        partition: Partition,
        [start, end]: [&[u8]; 2],
        cover: Cover,
    ) -> Result<()> {
        let fragment = Fragment { start: &partition.join(start), end: &partition.join(end), cover };
        self.put(store, Lane::Ranges, [fragment.end, &[]], |out| fragment.encode_value(out))
    }

    fn put(
        &mut self,
        store: &'a TableStore,
        lane: Lane,
        key: [&[u8]; 2],
        put_value: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        // The caller has announced the first partition, earlier than this could.
        let place = (store.id(), ring_position(key[0]));
        if self.last_place.replace(place).is_some_and(|last| last != place) {
            self.has_many_places = true;
            store.expect_write(Partition::of(key[0]));
        }
        Operation::put(&mut self.record, store.id(), lane, key, put_value);
        self.stores.push(store);
        require!(
            self.record.len() <= MUTATION_BYTES_MAX,
            "Rejected an oversized mutation: it passes the limit of {} MiB",
            MUTATION_BYTES_MAX >> 20
        );
        Ok(())
    }
}

impl TableStore {
    /// Applies a mutation of this transient store, with no log.
    pub fn fill(&self, mutation: &Mutation) {
        debug_assert!(mutation.stores.iter().all(|store| std::ptr::eq(*store, self)));
        mutation.apply(0);
    }
}
