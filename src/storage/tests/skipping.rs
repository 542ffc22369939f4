//! Reads do not pay for dead rows: at once where the lanes tell, and after one walk where marks must.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::fixture::Fixture;
use super::model::{Action, Query, Rows, Write};
use super::tables::table;
use super::writes::put;
use crate::base::{Error, Io, Settings};
use crate::storage::Mutation;

const DEAD: i32 = 2_000;
const LIVE: i32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Death {
    RowDeletes,
    OneRange,
    ManyRanges,
    Expiry,
    PartitionDeletes,
}

pub fn apply(fixture: &Fixture, timestamp: i64, actions: impl Iterator<Item = (i32, Action)>) {
    let (table, store) = fixture.table("t");
    let mut mutation = Mutation::default();
    for (partition, action) in actions {
        put(&mut mutation, &store, &table, &Write { partition, timestamp, second: fixture.now(), action });
    }
    fixture.engine().apply(&mutation, Io::Wait).unwrap();
}

pub fn flush(fixture: &Fixture) {
    fixture.engine().flush(&fixture.table("t").1).unwrap();
}

fn fixture(gc_grace_seconds: u32) -> Fixture {
    let settings = Settings { data_dir: "/data".into(), sstable_size: 8 << 10, ..Settings::default() };
    Fixture::with_table(settings, table("t", 1, gc_grace_seconds))
}

/// Live rows in the middle of dead ones.
fn graveyard(death: Death, flushes_rows: bool, delete_files: i32) -> Fixture {
    let fixture = fixture(1 << 20);
    let is_live = |row: &i32| (DEAD / 2..DEAD / 2 + LIVE).contains(row);
    let partition = |row| if death == Death::PartitionDeletes { row } else { 0 };
    let ttl = |row| u32::from(death == Death::Expiry && !is_live(&row));
    let rows = (0..DEAD + LIVE).map(|row| (partition(row), Action::Marker { row: (row, 0), ttl: ttl(row) }));
    apply(&fixture, 1, rows);
    if flushes_rows {
        flush(&fixture);
    }
    fixture.clock.advance(Duration::from_secs(2));
    let range = |first, last| Action::DeleteRows(Rows { first: (first, None), last: (last, None) });
    for file in 0..delete_files.max(1) {
        let dead = (0..DEAD + LIVE).filter(|row| !is_live(row) && row % delete_files.max(1) == file);
        match death {
            Death::RowDeletes => apply(&fixture, 2, dead.map(|row| (0, Action::DeleteRow((row, 0))))),
            Death::ManyRanges => apply(&fixture, 2, dead.map(|row| (0, range(row, row)))),
            Death::PartitionDeletes => apply(&fixture, 2, dead.map(|row| (row, Action::DeletePartition))),
            Death::OneRange => {
                apply(
                    &fixture,
                    2,
                    [range(0, DEAD / 2 - 1), range(DEAD / 2 + LIVE, i32::MAX)]
                        .into_iter()
                        .map(|range| (0, range)),
                );
            }
            Death::Expiry => {}
        }
        if delete_files > 0 {
            flush(&fixture);
        }
    }
    fixture
}

#[test]
fn dead_rows_are_walked_at_most_once() {
    use Death::*;
    for death in [RowDeletes, OneRange, ManyRanges, Expiry, PartitionDeletes] {
        for (flushes_rows, delete_files) in [(false, 0), (false, 1), (true, 0), (true, 1), (true, 5)] {
            for reversed in
                [false, true].into_iter().filter(|reversed| !reversed || death != PartitionDeletes)
            {
                let case = format!(
                    "{death:?}, rows flushed {flushes_rows}, {delete_files} files, reversed {reversed}"
                );
                let fixture = graveyard(death, flushes_rows, delete_files);
                let partition = (death != PartitionDeletes).then_some(0);
                let query = Query { partition, reversed, ..Query::all(fixture.now()) };
                let (first, _) = fixture.read("t", &query, true).unwrap();
                let (second, context) = fixture.read("t", &query, true).unwrap();
                assert_eq!((first.len(), &second), (LIVE as usize, &first), "{case}");
                assert_eq!(context.stats.tombstones(), 0, "{case}");
                assert!(context.steps() <= 3 * LIVE as u64, "{case}: {} steps", context.steps());
            }
        }
    }
}

#[test]
fn an_idle_table_sheds_its_expired_files_without_a_rewrite() {
    let mut fixture = fixture(0);
    apply(&fixture, 1, (0..DEAD).map(|row| (row, Action::Marker { row: (0, 0), ttl: 100 })));
    flush(&fixture);
    let sstables = |fixture: &Fixture| {
        fixture.disk.files().into_iter().filter(|path| path.extension() == Some("sst".as_ref())).count()
    };
    fixture.clock.advance(Duration::from_secs(99));
    assert!(!fixture.compact_some().unwrap() && sstables(&fixture) > 1);
    fixture.clock.advance(Duration::from_secs(2));
    let numbers = fixture.engine().shared.catalog.resources.draw_number();
    assert!(fixture.compact_some().unwrap());
    assert_eq!(sstables(&fixture), 0);
    assert_eq!(fixture.engine().shared.catalog.resources.draw_number(), numbers + 1, "a file was written");
}

#[test]
fn tombstones_past_grace_take_their_victims_with_them() {
    let mut fixture = fixture(60);
    apply(&fixture, 1, (0..DEAD + LIVE).map(|row| (0, Action::Marker { row: (row, 0), ttl: 0 })));
    flush(&fixture);
    apply(&fixture, 2, (0..DEAD).map(|row| (0, Action::DeleteRow((row, 0)))));
    flush(&fixture);
    fixture.clock.advance(Duration::from_secs(61));
    while fixture.compact_some().unwrap() {}
    let view = fixture.table("t").1.view();
    assert_eq!(view.runs.iter().map(|run| run.entries()).sum::<u64>(), LIVE as u64);
}

#[test]
fn reads_that_pay_for_a_compaction_get_one() {
    let mut fixture = fixture(60);
    for timestamp in 0..3 {
        apply(&fixture, timestamp, (0..LIVE).map(|row| (0, Action::Marker { row: (row, 0), ttl: 0 })));
        flush(&fixture);
    }
    let query = Query { partition: Some(0), ..Query::all(fixture.now()) };
    let files_read = |fixture: &Fixture| fixture.read("t", &query, true).unwrap().1.stats.sstables;
    assert_eq!(files_read(&fixture), 3);
    assert!(!fixture.compact_some().unwrap(), "one read is no reason");
    let waste = &fixture.table("t").1.read_waste;
    waste.store(waste.load(Relaxed) * 100_000, Relaxed);
    while fixture.compact_some().unwrap() {}
    assert_eq!(files_read(&fixture), 1);
}

#[test]
fn writers_pause_while_compaction_is_behind() {
    let mut fixture = fixture(60);
    let (table, store) = fixture.table("t");
    let mut mutation = Mutation::default();
    let action = Action::Marker { row: (0, 0), ttl: 0 };
    put(&mut mutation, &store, &table, &Write { partition: 0, timestamp: 1, second: fixture.now(), action });
    let pauses =
        |fixture: &Fixture| matches!(fixture.engine().apply(&mutation, Io::NoWait), Err(Error::WouldBlock));
    let runs = (0..100).find(|_| {
        flush(&fixture);
        pauses(&fixture)
    });
    assert_eq!(runs, Some(25));
    fixture.engine().apply(&mutation, Io::Wait).expect("a write that may wait is only slowed");
    while fixture.compact_some().unwrap() {}
    assert!(!pauses(&fixture));
}
