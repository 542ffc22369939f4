//! Whatever is written, deleted, built, swept, imported or restarted, each view equals a filter over its table.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bumpalo::Bump;
use fastrand::Rng;

use super::fixture::{Fixture, small_settings};
use super::model::{Action, Query, Write, answer};
use super::tables::{INDEXED, MAP, PADDED, table};
use super::writes::{Shape, put};
use crate::base::{Io, Progress, Result, Settings};
use crate::schema::*;
use crate::storage::materialized::step;
use crate::storage::*;

type Verdict = std::result::Result<(), String>;

const KINDS: usize = 5;

/// A row's key values, and its other cells with their stamps.
type Shown = (BTreeMap<ColumnId, Vec<u8>>, Vec<(ColumnId, Vec<u8>, Stamp, Vec<u8>)>);

/// A view of the fixture's table. The first column of its key is the partition key.
fn view(base: &Table, kind: usize, storage_id: u64) -> Table {
    let [p, c, d] = [0, 1, 2].map(ColumnId);
    let (key, selected): (&[_], _) = match kind {
        0 => (&[INDEXED, p, c, d], None),
        1 => (&[p, INDEXED, d, c], Some(vec![p, c, d, INDEXED, MAP])),
        2 => (&[d, c, p], None),
        // Unselected cells keep its rows alive.
        3 => (&[c, p, d], Some(vec![p, c, d, PADDED])),
        _ => (&[PADDED, d, p, c], Some(vec![p, c, d, PADDED])),
    };
    let one = vec![vec![Constant(1_i32.to_be_bytes().to_vec())]];
    let test = KeyTest::Order { less: false, equal: true, greater: true, operands: one };
    let filter =
        (kind == 3).then(|| ViewRelation { columns: vec![c], is_tuple: false, text: ">= 1".into(), test });
    let definition = ViewDefinition {
        base: base.name.clone(),
        base_id: base.id,
        selected,
        filter: Vec::from_iter(filter),
    };
    let keys = key.iter().enumerate().map(|(at, id)| {
        let kind =
            if at == 0 { ColumnKind::PartitionKey } else { ColumnKind::Clustering { descending: at == 2 } };
        Column { kind, ..base.columns[id.0 as usize].clone() }
    });
    let is_regular = |column: &&Column| {
        column.kind == ColumnKind::Regular && definition.selects(column.id) && !key.contains(&column.id)
    };
    Table {
        columns: keys.chain(base.columns.iter().filter(is_regular).cloned()).collect(),
        view: Some(definition),
        ..table(&format!("view{kind}"), storage_id, base.options.gc_grace_seconds)
    }
}

fn views(fixture: &Fixture) -> Vec<(Arc<Table>, Arc<TableStore>)> {
    let schema = fixture.engine().schema();
    schema.keyspaces["ks"].views_of("t").map(|view| fixture.table(&view.name)).collect()
}

/// Creates or drops a view of the table `t`.
pub fn toggle(fixture: &Fixture, random: &mut Rng) -> Result<()> {
    let view = view(&fixture.table("t").0, random.usize(..KINDS), random.u64(1 << 32..));
    fixture.engine().change_schema(|schema| {
        let tables = &mut Arc::make_mut(schema.keyspaces.get_mut("ks").unwrap()).tables;
        if tables.remove(&view.name).is_none() {
            tables.insert(view.name.clone(), Arc::new(view));
        }
        Ok(())
    })
}

/// Flushes or compacts a view, or does a little of its build or sweep.
pub fn work(fixture: &Fixture, random: &mut Rng) -> Result<()> {
    let (engine, Some((_, store))) = (fixture.engine(), random.choice(views(fixture))) else { return Ok(()) };
    match random.u8(..8) {
        0 | 1 => engine.flush(&store),
        2 => engine.compact(&store),
        _ => (0..random.u8(1..4)).try_for_each(|_| step(&engine.shared, &store).map(drop)),
    }
}

/// Compares each view with its table. With `builds`, also those whose build must be ended first.
pub fn check(fixture: &Fixture, builds: bool) -> Verdict {
    let (base, base_store) = fixture.table("t");
    let failed = |error| format!("a read fails: {error}");
    for (view, store) in views(fixture) {
        while builds && !store.is_complete() {
            step(&fixture.engine().shared, &store).map_err(failed)?;
        }
        let found = match rows(fixture, &view, &store) {
            Err(_) if !store.is_complete() => continue,
            found => found.map_err(failed)?,
        };
        let expected = rows(fixture, &base, &base_store).map_err(failed)?;
        let mut expected: Vec<_> = expected.into_iter().filter_map(|row| filtered(row, &view)).collect();
        expected.sort_by(|left, right| left.0.cmp(&right.0));
        if found != expected {
            let extra = found.iter().find(|row| !expected.contains(row));
            let missing = expected.iter().find(|row| !found.contains(row));
            return Err(format!(
                "{} differs from its table: it has {extra:?}, and lacks {missing:?}",
                view.name
            ));
        }
    }
    Ok(())
}

/// What a view shows of a row of its table.
fn filtered((mut key, mut cells): Shown, view: &Table) -> Option<Shown> {
    for column in view.primary_key().iter().filter(|column| column.id >= INDEXED) {
        key.insert(column.id, cells.iter().find(|cell| cell.0 == column.id)?.3.clone());
    }
    cells.retain(|cell| is_regular(view, cell.0));
    (view.name != "view3" || key[&ColumnId(1)] != [0; 4]).then_some((key, cells))
}

fn is_regular(table: &Table, id: ColumnId) -> bool {
    table.columns.iter().any(|column| column.id == id && column.kind == ColumnKind::Regular)
}

/// In the order of their key values.
fn rows(fixture: &Fixture, table: &Table, store: &TableStore) -> Result<Vec<Shown>> {
    let read = Read {
        scope: Scope::Span(&Span::all()),
        slices: &[Slice::all()],
        reversed: false,
        resume_after: None,
        statics: Statics::All,
        regulars: None,
        lookup: None,
    };
    let mut sink = Collector(table, Vec::new());
    store.select(&read, &mut ReadContext::new(&fixture.settings, fixture.now(), Io::Wait), &mut sink)?;
    sink.1.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(sink.1)
}

struct Collector<'a>(&'a Table, Vec<Shown>);

impl RowSink for Collector<'_> {
    fn begin_partition(&mut self, _: Partition, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }

    fn row(&mut self, _: &LiveRow, row: &LiveRow) -> Result<Flow> {
        let (table, arena) = (self.0, Bump::new());
        let values = [row.partition.serialized()].into_iter().chain(row.clustering_values(table, &arena));
        let key = table.columns.iter().zip(values).map(|(column, value)| (column.id, value.to_vec()));
        let cells = row.cells.iter().filter(|cell| is_regular(table, cell.column));
        let cells = cells.map(|cell| (cell.column, cell.path.to_vec(), cell.stamp, cell.value.to_vec()));
        self.1.push((key.collect(), cells.collect()));
        Ok(Flow::Continue)
    }

    fn end_partition(&mut self, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }
}

fn is_in_doubt(store: &TableStore) -> bool {
    store.links.upkeep.get().unwrap().doubts().latest().is_some()
}

fn apply(fixture: &Fixture, name: &str, writes: &[Write]) {
    let ((table, store), mut mutation) = (fixture.table(name), Mutation::default());
    writes.iter().for_each(|write| put(&mut mutation, &store, &table, write));
    fixture.engine().apply(&mutation, Io::Wait).unwrap();
}

/// Tied and back-dated around `timestamp`.
fn batch(shape: &Shape, random: &mut Rng, timestamp: i64, fixture: &Fixture) -> Vec<Write> {
    let mut writes = Vec::new();
    for _ in 0..random.choice([1, 1, 2, 5, 25]).unwrap() {
        let oldest = if random.u8(..4) == 0 { 0 } else { timestamp - 3 };
        let timestamp = random.i64(oldest..=timestamp);
        match random.u8(..4) {
            0 => writes.extend(shape.whole_row(random, timestamp, fixture.now())),
            _ => writes.push(shape.write(random, timestamp, fixture.now())),
        }
    }
    writes
}

/// Returns how many checks met a view in doubt.
fn history(seed: u64) -> std::result::Result<usize, String> {
    let mut random = Rng::with_seed(seed);
    // With no grace, compactions purge, and a back-dated write may show that the model would hide.
    let grace = random.choice([0, 1 << 20]).unwrap();
    let mut fixture = Fixture::with_table(small_settings(&mut random), table("t", 1, grace));
    fixture.define(table("other", 2, grace)).unwrap();
    let (shape, mut writes, mut doubts) = (Shape::new(&mut random), Vec::new(), 0);
    toggle(&fixture, &mut random).unwrap();
    for timestamp in 0..300 {
        let store = fixture.table("t").1;
        match random.u8(..100) {
            0..45 => {
                let batch = batch(&shape, &mut random, timestamp, &fixture);
                apply(&fixture, "t", &batch);
                writes.extend(batch);
            }
            45..63 => {
                doubts += views(&fixture).iter().filter(|(_, store)| is_in_doubt(store)).count();
                check(&fixture, random.u8(..4) == 0).map_err(|fault| format!("step {timestamp}: {fault}"))?;
            }
            63..80 => work(&fixture, &mut random).unwrap(),
            80..86 => fixture.clock.advance(Duration::from_secs(random.choice([1, 1, 2, 40]).unwrap())),
            86..90 => fixture.engine().flush(&store).unwrap(),
            90..94 => (0..4).for_each(|_| _ = fixture.compact_some().unwrap()),
            94..97 => toggle(&fixture, &mut random).unwrap(),
            97 => {
                let batch = batch(&shape, &mut random, timestamp, &fixture);
                apply(&fixture, "other", &batch);
                let only_other = |schema: &Schema| {
                    let mut schema = schema.clone();
                    let keyspace = Arc::make_mut(schema.keyspaces.get_mut("ks").unwrap());
                    keyspace.tables.retain(|name, _| name == "other");
                    schema
                };
                let parts =
                    fixture.engine().snapshots().take(&format!("at{timestamp}"), None, only_other).unwrap();
                fixture.engine().snapshots().import(&store, &parts, &Progress::default()).unwrap();
                writes.extend(batch);
            }
            _ => fixture.start().unwrap(),
        }
    }
    for (view, store) in views(&fixture) {
        while step(&fixture.engine().shared, &store).unwrap() {}
        assert!(!is_in_doubt(&store), "seed {seed}: {} stays in doubt", view.name);
    }
    let all = Query::all(fixture.now());
    if grace > 0 && fixture.read("t", &all, true).unwrap().0 != answer(&writes, &fixture.table("t").0, &all) {
        return Err("the table differs from its writes".into());
    }
    check(&fixture, true).map(|()| doubts)
}

#[test]
fn a_view_equals_a_filter_over_its_table() {
    let run = |seed| history(seed).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    assert!(super::seeds(12).map(run).sum::<usize>() > 0, "no deletion was wide");
}

#[test]
fn views_that_are_built_under_concurrent_writes_miss_none() {
    for seed in super::seeds(3) {
        let mut random = Rng::with_seed(seed);
        let write_request_timeout = Duration::from_mins(1);
        let settings = Settings { write_request_timeout, ..small_settings(&mut random) };
        let (fixture, shape) = (Fixture::with_table(settings, table("t", 1, 0)), Shape::new(&mut random));
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for mut random in [random.fork(), random.fork(), random.fork()] {
                let (fixture, is_done) = (&fixture, &is_done);
                scope.spawn(move || {
                    for timestamp in 0..150 {
                        apply(fixture, "t", &batch(&shape, &mut random, timestamp, fixture));
                    }
                    is_done.store(true, Relaxed);
                });
            }
            for kind in 0..KINDS {
                fixture.define(view(&fixture.table("t").0, kind, 10 + kind as u64)).unwrap();
            }
            while !is_done.load(Relaxed) {
                for (_, store) in views(&fixture) {
                    step(&fixture.engine().shared, &store).unwrap();
                }
                std::thread::yield_now();
            }
        });
        assert_eq!(check(&fixture, true), Ok(()), "seed {seed}");
    }
}

/// A table with one wide partition, and a view of it that is not built yet.
fn wide(rows: i32) -> Fixture {
    let fixture = Fixture::with_table(small_settings(&mut Rng::with_seed(0)), table("t", 1, 100));
    let write = |first| {
        let value = Some(vec![first as u8]);
        let action = Action::Cell { row: Some((first, 0)), column: INDEXED, element: None, value, ttl: 0 };
        Write { partition: 0, timestamp: 1, second: fixture.now(), action }
    };
    apply(&fixture, "t", &(0..rows).map(write).collect::<Vec<_>>());
    fixture.define(view(&fixture.table("t").0, 0, 10)).unwrap();
    fixture
}

fn steps_left(fixture: &Fixture) -> usize {
    let store = fixture.table("view0").1;
    std::iter::repeat_with(|| step(&fixture.engine().shared, &store).unwrap())
        .take_while(|worked| *worked)
        .count()
}

#[test]
fn a_build_goes_on_where_a_restart_stopped_it() {
    let (whole, mut fixture) = (steps_left(&wide(200)), wide(200));
    let (view, store) = fixture.table("view0");
    (0..10).for_each(|_| _ = step(&fixture.engine().shared, &store).unwrap());
    assert!(rows(&fixture, &view, &store).unwrap_err().to_string().contains("is still being built"));
    fixture.start().unwrap();
    assert_eq!(steps_left(&fixture), whole - 10);
    fixture.start().unwrap();
    assert_eq!((steps_left(&fixture), check(&fixture, false)), (0, Ok(())));
}

#[test]
fn deleting_a_wide_partition_takes_little_memory_and_shows_at_once() {
    let mut fixture = wide(2000);
    steps_left(&fixture);
    let memory = || fixture.table("view0").1.size_estimate().bytes;
    let before = memory();
    apply(
        &fixture,
        "t",
        &[Write { partition: 0, timestamp: 1, second: fixture.now(), action: Action::DeletePartition }],
    );
    assert!(memory() < before + 1024, "the deletion took {} bytes", memory() - before);
    for is_swept in [false, true] {
        fixture.start().unwrap();
        let (view, store) = fixture.table("view0");
        assert_eq!((rows(&fixture, &view, &store).unwrap(), is_in_doubt(&store)), (Vec::new(), !is_swept));
        steps_left(&fixture);
    }
}

#[test]
fn a_write_under_a_tombstone_is_not_stored_for_a_purge_to_uncover() {
    let fixture = wide(1);
    let write = |action| [Write { partition: 0, timestamp: 5, second: fixture.now(), action }];
    apply(&fixture, "t", &write(Action::DeletePartition));
    let store = fixture.table("t").1;
    fixture.engine().flush(&store).unwrap();
    let value = Some(vec![1]);
    apply(
        &fixture,
        "t",
        &write(Action::Cell { row: Some((0, 0)), column: INDEXED, element: None, value, ttl: 0 }),
    );
    assert_eq!(store.view().first_frame(), None);
}
