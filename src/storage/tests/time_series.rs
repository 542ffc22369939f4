//! Streams of rows that arrive in time order: their windows stay apart, and their disk use levels off.

use std::time::Duration;

use super::fixture::Fixture;
use super::model::{Action, Query, Rows};
use super::tables::table;
use crate::base::Settings;

const ROWS_PER_FLUSH: i32 = 20;

fn fixture(compaction: &[(&str, &str)]) -> Fixture {
    let mut table = table("t", 1, 0);
    table.options.compaction.extend(compaction.iter().map(|&(key, value)| (key.into(), value.into())));
    Fixture::with_table(Settings { data_dir: "/data".into(), ..Settings::default() }, table)
}

/// Flushes the next rows of the stream, lets `seconds` pass, and compacts all that the picker wants.
fn append(fixture: &mut Fixture, nth: i32, ttl: u32, seconds: u64) {
    let rows = nth * ROWS_PER_FLUSH..(nth + 1) * ROWS_PER_FLUSH;
    fixture.act(fixture.clock.now().0, rows.map(|row| (0, Action::Marker { row: (row, 0), ttl })));
    fixture.flush();
    fixture.clock.advance(Duration::from_secs(seconds));
    fixture.settle();
}

fn entries_by_run(fixture: &Fixture) -> Vec<u64> {
    fixture.table("t").1.view().runs.iter().map(|run| run.entries()).collect()
}

#[test]
fn time_windows_stay_apart_and_a_slice_opens_only_its_own() {
    let mut fixture =
        fixture(&[("class", "TimeWindowCompactionStrategy"), ("compaction_window_unit", "HOURS")]);
    let (hours, flushes_per_hour) = (6, 4);
    let rows_per_hour = flushes_per_hour * ROWS_PER_FLUSH;
    (0..hours * flushes_per_hour).for_each(|nth| append(&mut fixture, nth, 0, 15 * 60));
    assert_eq!(entries_by_run(&fixture), vec![rows_per_hour as u64; hours as usize]);

    for (first, last, files) in [(5, 5, 1), (0, 0, 1), (2, 4, 3), (0, 5, 6)] {
        let slice =
            Rows { first: (first * rows_per_hour, None), last: ((last + 1) * rows_per_hour - 1, None) };
        for reversed in [false, true] {
            let query =
                Query { partition: Some(0), slices: vec![slice], reversed, ..Query::all(fixture.now()) };
            let (rows, context) = fixture.read("t", &query, true).unwrap();
            assert_eq!((rows.len() as i32, context.stats.sstables as i32), (files * rows_per_hour, files));
        }
    }
}

#[test]
fn disk_use_levels_off_on_a_ttl_stream_and_falls_when_it_ends() {
    let windows = [("class", "TimeWindowCompactionStrategy"), ("compaction_window_unit", "MINUTES")];
    for compaction in [&[][..], &windows] {
        let mut fixture = fixture(compaction);
        let (ttl, seconds) = (300, 30);
        let live = u64::from(ttl) / seconds * ROWS_PER_FLUSH as u64;
        for nth in 0..60 {
            append(&mut fixture, nth, ttl, seconds);
            let stored: u64 = entries_by_run(&fixture).iter().sum();
            assert!(stored <= 2 * live, "{compaction:?}: {stored} rows after flush {nth}");
        }
        let (rows, _) = fixture.read("t", &Query::all(fixture.now()), true).unwrap();
        assert_eq!(rows.len() as u64, live - ROWS_PER_FLUSH as u64);

        fixture.clock.advance(Duration::from_secs(ttl.into()));
        fixture.settle();
        assert!(!fixture.disk.files().iter().any(|path| path.extension() == Some("sst".as_ref())));
    }
}

#[test]
fn an_expired_file_stays_for_as_long_as_it_hides_older_rows() {
    let mut fixture =
        fixture(&[("class", "TimeWindowCompactionStrategy"), ("compaction_window_unit", "HOURS")]);
    append(&mut fixture, 0, 0, 3_600);
    append(&mut fixture, 0, 10, 3_600);
    assert_eq!(fixture.read("t", &Query::all(fixture.now()), true).unwrap().0, []);
}
