//! Whatever is written, deleted, built, swept, imported or restarted, each view equals a filter over its table.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use fastrand::Rng;

use super::fixture::{Fixture, small_settings};
use super::model::{Action, Query, Write, answer};
use super::tables::{INDEXED, table};
use super::view_model::{KINDS, check, rows, toggle, view, views, work};
use super::writes::Shape;
use crate::base::{Progress, Settings};
use crate::schema::Schema;
use crate::storage::TableStore;
use crate::storage::materialized::step;

fn is_in_doubt(store: &TableStore) -> bool {
    store.links.upkeep.get().unwrap().doubts().latest().is_some()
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
fn history(seed: u64) -> Result<usize, String> {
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
                fixture.apply("t", &batch);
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
                fixture.apply("other", &batch);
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
                        fixture.apply("t", &batch(&shape, &mut random, timestamp, fixture));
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
    fixture.apply("t", &(0..rows).map(write).collect::<Vec<_>>());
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
    fixture.act(1, [(0, Action::DeletePartition)]);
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
    fixture.act(5, [(0, Action::DeletePartition)]);
    let store = fixture.table("t").1;
    fixture.engine().flush(&store).unwrap();
    let value = Some(vec![1]);
    fixture.act(5, [(0, Action::Cell { row: Some((0, 0)), column: INDEXED, element: None, value, ttl: 0 })]);
    assert_eq!(store.view().first_frame(), None);
}
