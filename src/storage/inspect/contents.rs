//! The contents of one SSTable in key order, from the file alone, one row at a time.

use std::path::Path;
use std::sync::Arc;

use bumpalo::Bump;

use crate::base::fs::FileSystem;
use crate::base::{Error, Result, Second};
use crate::schema::Table;
use crate::storage::data::cell::Deletion;
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{AFTER, KeyValues, Partition, STATIC, clustering_values};
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::materialized::unwrap_entry;
use crate::storage::merge::{Merge, Policy, Visitor};
use crate::storage::sstable::{Access, PageCache, SsTable};
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;

/// A walk in key order needs only the index blocks on its present path.
const CACHE_BYTES: usize = 4 << 20;

/// An SSTable that belongs to no engine.
pub struct LoneFile {
    /// The table as it was when the file was written.
    pub table: Arc<Table>,
    run: Run,
}

pub enum Content<'a> {
    /// What follows is in this partition.
    Partition(Partition<'a>, Option<Deletion>),
    /// The static row has no clustering.
    Row(Option<&'a [&'a [u8]]>, &'a Row<'a>),
    /// One range deletion ends, or one starts, or both.
    Range { bound: Bound<'a>, ends: Option<Deletion>, starts: Option<Deletion> },
}

/// A place between rows: before or after all that start with some clustering values.
pub struct Bound<'a> {
    pub prefix: KeyValues<'a>,
    pub is_after: bool,
}

impl LoneFile {
    pub fn open(fs: &dyn FileSystem, path: &Path) -> Result<Self> {
        let cache = Arc::new(PageCache::new(CACHE_BYTES, Arc::default()));
        let file = SsTable::open(fs, path, 0, &cache)?;
        Ok(Self { table: Arc::new(file.table()?), run: Run::new(0, vec![file], Vec::new()) })
    }

    /// Gives `receive` each content with its position: the uncompressed bytes of the rows before it.
    pub fn walk<E: From<Error>>(&self, receive: impl FnMut(u64, Content) -> Result<(), E>) -> Result<(), E> {
        let store = TableStore::transient(self.table.clone());
        let view = store.view();
        let mut merge = Merge::new(Policy {
            view: &view,
            now: Second(0),
            clock: Second(0),
            skipping: false,
            access: Access::Once,
        });
        merge.add_run(&self.run);
        let mut walker = Walker {
            table: &self.table,
            receive,
            outcome: Ok(()),
            partition: Vec::new(),
            deletion: None,
            open: None,
            position: 0,
            arena: Bump::new(),
            encoded: Vec::new(),
        };
        merge.walk_from(&[], &mut walker)?;
        walker.outcome
    }
}

struct Walker<'t, F, E> {
    table: &'t Table,
    receive: F,
    outcome: Result<(), E>,
    partition: Vec<u8>,
    deletion: Option<Cover>,
    /// The range deletion that the walk is inside.
    open: Option<Deletion>,
    position: u64,
    arena: Bump,
    encoded: Vec<u8>,
}

impl<F: FnMut(u64, Content) -> Result<(), E>, E> Walker<'_, F, E> {
    /// Announces the key's partition if it is new, and returns the key's clustering.
    fn enter<'k>(&mut self, key: &'k [u8], cover: Option<Cover>) -> Option<&'k [u8]> {
        self.arena.reset();
        let partition = Partition::of(key);
        if partition.encoded() != self.partition {
            partition.encoded().clone_into(&mut self.partition);
            self.deletion = cover.filter(|cover| cover.is_partition);
            let deletion = self.deletion.map(|cover| cover.deletion);
            self.outcome = (self.receive)(self.position, Content::Partition(partition, deletion));
        }
        self.outcome.is_ok().then(|| &key[partition.encoded().len()..])
    }
}

impl<F: FnMut(u64, Content) -> Result<(), E>, E> Visitor for Walker<'_, F, E> {
    fn boundary(&mut self, bound: &[u8], cover: Option<Cover>) -> Result<bool> {
        let Some(clustering) = self.enter(bound, cover) else { return Ok(false) };
        let starts = cover.filter(|cover| Some(*cover) != self.deletion).map(|cover| cover.deletion);
        let ends = std::mem::replace(&mut self.open, starts);
        if ends != starts {
            let bound = Bound::decode(self.table, clustering, &self.arena);
            self.outcome = (self.receive)(self.position, Content::Range { bound, ends, starts });
        }
        Ok(self.outcome.is_ok())
    }

    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool> {
        let Some(clustering) = self.enter(key, None) else { return Ok(false) };
        let values = (clustering != STATIC)
            .then(|| clustering_values(self.table.clustering(), clustering, stored.spelling, &self.arena));
        // An entry of a materialized view is shown as a marker with its stamp, and the cells that it holds.
        let entry =
            unwrap_entry(&stored.row.cells).filter(|_| self.table.view.is_some()).map(|(inner, _)| Row {
                marker: Some(stored.row.cells[0].stamp),
                deletion: stored.row.deletion,
                cells: inner.row.cells,
            });
        let row = entry.as_ref().unwrap_or(&stored.row);
        self.outcome = (self.receive)(self.position, Content::Row(values.as_deref(), row));
        self.encoded.clear();
        stored.encode(&mut self.encoded);
        self.position += (key.len() + self.encoded.len()) as u64;
        Ok(self.outcome.is_ok())
    }
}

impl<'a> Bound<'a> {
    fn decode(table: &Table, clustering: &'a [u8], arena: &'a Bump) -> Self {
        let mut rest =
            if clustering == [AFTER] { clustering } else { clustering.get(1..).unwrap_or_default() };
        let values = table.clustering().iter().map_while(|column| {
            let mask = if column.is_descending() { 0xFF } else { 0 };
            (*rest.first()? != AFTER).then(|| column.ty.decode_equal(&mut rest, mask, arena))
        });
        let prefix = values.collect();
        Self { prefix, is_after: !rest.is_empty() }
    }
}
