//! What makes compaction start, and what happens to writers when it is behind.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::fixture::Fixture;
use super::model::{Action, Query, Write};
use super::tables::table;
use super::writes::put;
use crate::base::{Error, Io, Settings};
use crate::storage::Mutation;

const DEAD: i32 = 2_000;
const LIVE: i32 = 5;

fn fixture(gc_grace_seconds: u32) -> Fixture {
    let settings = Settings { data_dir: "/data".into(), sstable_size: 8 << 10, ..Settings::default() };
    Fixture::with_table(settings, table("t", 1, gc_grace_seconds))
}

#[test]
fn an_idle_table_sheds_its_expired_files_without_a_rewrite() {
    let mut fixture = fixture(0);
    fixture.act(1, (0..DEAD).map(|row| (row, Action::Marker { row: (0, 0), ttl: 100 })));
    fixture.flush();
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
    fixture.act(1, (0..DEAD + LIVE).map(|row| (0, Action::Marker { row: (row, 0), ttl: 0 })));
    fixture.flush();
    fixture.act(2, (0..DEAD).map(|row| (0, Action::DeleteRow((row, 0)))));
    fixture.flush();
    fixture.clock.advance(Duration::from_secs(61));
    fixture.settle();
    let view = fixture.table("t").1.view();
    assert_eq!(view.runs.iter().map(|run| run.entries()).sum::<u64>(), LIVE as u64);
}

#[test]
fn reads_that_pay_for_a_compaction_get_one() {
    let mut fixture = fixture(60);
    for timestamp in 0..3 {
        fixture.act(timestamp, (0..LIVE).map(|row| (0, Action::Marker { row: (row, 0), ttl: 0 })));
        fixture.flush();
    }
    let query = Query { partition: Some(0), ..Query::all(fixture.now()) };
    let files_read = |fixture: &Fixture| fixture.read("t", &query, true).unwrap().1.stats.sstables;
    assert_eq!(files_read(&fixture), 3);
    assert!(!fixture.compact_some().unwrap(), "one read is no reason");
    let waste = &fixture.table("t").1.read_waste;
    waste.store(waste.load(Relaxed) * 100_000, Relaxed);
    fixture.settle();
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
        fixture.flush();
        pauses(&fixture)
    });
    assert_eq!(runs, Some(25));
    fixture.engine().apply(&mutation, Io::Wait).expect("a write that may wait is only slowed");
    fixture.settle();
    assert!(!pauses(&fixture));
}
