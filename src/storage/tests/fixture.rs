//! An engine on a simulated disk, and the model's queries as reads of it.

use std::ops::Bound::Included;
use std::path::PathBuf;
use std::sync::Arc;

use bumpalo::Bump;

use super::disk::SimulatedDisk;
use super::model::{Action, Filter, Found, Query, Write};
use super::tables::{MAP, VECTOR, partition_key};
use super::writes::put;
use crate::base::{Clock, Io, Metrics, Result, Second, Settings, Timestamp};
use crate::schema::*;
use crate::storage::compaction::Compactor;
use crate::storage::*;
use crate::types::CqlType;

/// What is wrong, if a check finds anything.
pub type Verdict = std::result::Result<(), String>;

pub struct Fixture {
    pub disk: SimulatedDisk,
    pub settings: Arc<Settings>,
    pub clock: Arc<Clock>,
    pub compactor: Compactor,
    engine: Option<Engine>,
}

/// Sizes so small that a few hundred rows take several blocks, index levels, files and log segments.
pub fn small_settings(random: &mut fastrand::Rng) -> Settings {
    Settings {
        data_dir: "/data".into(),
        data_file_directories: if random.bool() { Vec::new() } else { vec!["/one".into(), "/two".into()] },
        sstable_block_size: random.choice([16, 100, 600, 4096]).unwrap(),
        sstable_size: random.choice([200, 2_000, 1 << 20]).unwrap(),
        commitlog_segment_size: random.choice([1024, 8192]).unwrap(),
        commitlog_total_space: 16 << 10,
        compaction_throughput: 0,
        ..Settings::default()
    }
}

impl Fixture {
    pub fn new(settings: Settings) -> Self {
        let roots: Vec<PathBuf> =
            settings.data_file_directories.iter().chain([&settings.data_dir]).cloned().collect();
        let clock = Arc::new(Clock::manual(Timestamp(1_800_000_000_000_000)));
        let disk = SimulatedDisk::with_directories(&roots);
        Self { disk, settings: Arc::new(settings), clock, compactor: Compactor::default(), engine: None }
    }

    /// A running engine with one table.
    pub fn with_table(settings: Settings, table: Table) -> Self {
        let mut fixture = Self::new(settings);
        fixture.start().unwrap();
        fixture.define(table).unwrap();
        fixture
    }

    pub fn start(&mut self) -> Result<()> {
        self.stop();
        let metrics = Arc::new(Metrics::new());
        self.engine = Some(self.disk.open_engine(self.settings.clone(), self.clock.clone(), metrics)?);
        Ok(())
    }

    pub fn stop(&mut self) {
        (self.compactor, self.engine) = Default::default();
    }

    pub fn engine(&self) -> &Engine {
        self.engine.as_ref().unwrap()
    }

    pub fn now(&self) -> Second {
        self.clock.now().second()
    }

    /// Creates or replaces a table. With a new storage id, its views get new ones too.
    pub fn define(&self, table: Table) -> Result<()> {
        self.engine().change_schema(|schema| {
            let keyspace = schema.keyspaces.entry("ks".into()).or_insert_with(|| {
                let (replication, tables, types) = Default::default();
                Arc::new(Keyspace { name: "ks".into(), replication, durable_writes: true, tables, types })
            });
            let (tables, table) = (&mut Arc::make_mut(keyspace).tables, Arc::new(table));
            if tables
                .insert(table.name.clone(), table.clone())
                .is_some_and(|old| old.storage_id != table.storage_id)
            {
                for view in tables.values_mut().filter(|view| view.view.is_some()) {
                    Arc::make_mut(view).storage_id.0 ^= table.storage_id.0;
                }
            }
            Ok(())
        })
    }

    pub fn table(&self, name: &str) -> (Arc<Table>, Arc<TableStore>) {
        let table = self.engine().schema().keyspaces["ks"].tables[name].clone();
        let store = self.engine().store(&table);
        (table, store)
    }

    /// As one mutation.
    pub fn apply<'w>(&self, name: &str, writes: impl IntoIterator<Item = &'w Write>) {
        let ((table, store), mut mutation) = (self.table(name), Mutation::default());
        writes.into_iter().for_each(|write| put(&mut mutation, &store, &table, write));
        self.engine().apply(&mutation, Io::Wait).unwrap();
    }

    /// Applies to the table `t` what is to happen in each partition, all at one timestamp.
    pub fn act(&self, timestamp: i64, actions: impl IntoIterator<Item = (i32, Action)>) {
        let write = |(partition, action)| Write { partition, timestamp, second: self.now(), action };
        self.apply("t", &Vec::from_iter(actions.into_iter().map(write)));
    }

    /// Flushes the table `t`.
    pub fn flush(&self) {
        self.engine().flush(&self.table("t").1).unwrap();
    }

    /// Lets the compaction thread do all that it wants to.
    pub fn settle(&mut self) {
        while self.compact_some().unwrap() {}
    }

    /// One turn of the compaction thread.
    pub fn compact_some(&mut self) -> Result<bool> {
        let shared = &self.engine.as_ref().unwrap().shared;
        self.compactor.turn(&shared.catalog, &shared.log)
    }

    pub fn read(&self, name: &str, query: &Query, skipping: bool) -> Result<(Vec<Found>, ReadContext)> {
        let (table, store) = self.table(name);
        let mut context = ReadContext::new(&self.settings, query.now, Io::Wait);
        (context.skipping, context.tombstones_max) = (skipping, u64::MAX);
        let (key, span) = (query.partition.map(partition_key), Span::all());
        let slices: Vec<_> = query.slices.iter().map(|slice| slice.encode(&table)).collect();
        let mut sink = Collector { table: &table, query, rows: Vec::new(), room: 0, last: None };
        let index_on = |column| table.indexes.iter().find(|index| index.column == column);
        let predicates: Vec<_> = (query.filters.iter())
            .filter_map(|filter| Some(Predicate { index: index_on(filter.column)?, sought: sought(filter) }))
            .collect();
        let nearest =
            (query.nearest.as_deref().zip(index_on(VECTOR))).map(|(target, index)| Nearest { index, target });
        let rows = if query.nearest.is_some() { query.limit } else { query.page };
        let mut resume_after = None;
        loop {
            let read = Read {
                scope: key.as_ref().map_or(Scope::Span(&span), |key| Scope::Partition(key.borrow())),
                slices: &slices,
                reversed: query.reversed,
                resume_after: resume_after.as_deref(),
                statics: Statics::All,
                regulars: None,
                lookup: query.is_search().then_some(Lookup { predicates: &predicates, nearest, rows }),
            };
            sink.room = query.page;
            store.read(&read, &mut context, &mut sink)?;
            if query.nearest.is_some() || sink.room > 0 || sink.rows.len() >= query.limit {
                sink.rows.truncate(query.limit);
                return Ok((sink.rows, context));
            }
            resume_after = sink.last.take();
        }
    }
}

fn sought(filter: &Filter) -> Sought<'_> {
    match (filter.lower.as_ref().map(Vec::as_slice), filter.upper.as_ref().map(Vec::as_slice)) {
        (Included(value), Included(upper)) if value == upper => Sought::Value { key: None, value },
        (lower, upper) => Sought::Range(lower, upper),
    }
}

struct Collector<'a> {
    table: &'a Table,
    query: &'a Query,
    rows: Vec<Found>,
    room: usize,
    last: Option<Vec<u8>>,
}

impl Collector<'_> {
    fn add(&mut self, row: &LiveRow, clustering: Option<(i32, i32)>) {
        let partition = number(row.partition.serialized());
        let arena = Bump::new();
        let element = |cell: &Cell| (cell.column == MAP).then(|| number(cell.entry(&CqlType::Int, &arena).0));
        let cells = row.cells.iter().map(|cell| (cell.column, element(cell), cell.value.to_vec())).collect();
        self.rows.push(Found { partition, clustering, cells });
    }
}

fn number(bytes: &[u8]) -> i32 {
    i32::from_be_bytes(bytes.try_into().unwrap())
}

impl RowSink for Collector<'_> {
    fn begin_partition(&mut self, partition: Partition, statics: &LiveRow) -> Result<Flow> {
        let is_resumed =
            self.rows.last().is_some_and(|last| last.partition == number(partition.serialized()));
        if !statics.cells.is_empty() && !is_resumed && !self.query.is_search() {
            self.add(statics, None);
        }
        Ok(Flow::Continue)
    }

    fn row(&mut self, statics: &LiveRow, row: &LiveRow) -> Result<Flow> {
        let value = |column| {
            statics.cells_of(column).iter().chain(row.cells_of(column)).next().map(|cell| cell.value)
        };
        if !self.query.filters.iter().all(|filter| filter.passes(value(filter.column))) {
            return Ok(Flow::Continue);
        }
        let arena = Bump::new();
        let values = row.clustering_values(self.table, &arena);
        self.add(row, Some((number(values[0]), number(values[1]))));
        if self.query.nearest.is_some() {
            self.query.keep_nearest(&mut self.rows);
            return Ok(Flow::Continue);
        }
        self.last = Some(row.key().to_vec());
        self.room -= 1;
        Ok(if self.room == 0 { Flow::Stop } else { Flow::Continue })
    }

    fn end_partition(&mut self, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }

    fn worst_score(&self) -> Option<f32> {
        self.query.score(self.rows.get(self.query.limit - 1)?)
    }
}
