//! Reads do not pay for dead rows: at once where the lanes tell, and after one walk where marks must.

use std::time::Duration;

use super::fixture::Fixture;
use super::model::{Action, Query, Rows};
use super::tables::table;
use crate::base::Settings;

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

/// Live rows in the middle of dead ones.
fn graveyard(death: Death, flushes_rows: bool, delete_files: i32) -> Fixture {
    let settings = Settings { data_dir: "/data".into(), sstable_size: 8 << 10, ..Settings::default() };
    let fixture = Fixture::with_table(settings, table("t", 1, 1 << 20));
    let is_live = |row: &i32| (DEAD / 2..DEAD / 2 + LIVE).contains(row);
    let partition = |row| if death == Death::PartitionDeletes { row } else { 0 };
    let ttl = |row| u32::from(death == Death::Expiry && !is_live(&row));
    let rows = (0..DEAD + LIVE).map(|row| (partition(row), Action::Marker { row: (row, 0), ttl: ttl(row) }));
    fixture.act(1, rows);
    if flushes_rows {
        fixture.flush();
    }
    fixture.clock.advance(Duration::from_secs(2));
    let range = |first, last| Action::DeleteRows(Rows { first: (first, None), last: (last, None) });
    for file in 0..delete_files.max(1) {
        let dead = (0..DEAD + LIVE).filter(|row| !is_live(row) && row % delete_files.max(1) == file);
        match death {
            Death::RowDeletes => fixture.act(2, dead.map(|row| (0, Action::DeleteRow((row, 0))))),
            Death::ManyRanges => fixture.act(2, dead.map(|row| (0, range(row, row)))),
            Death::PartitionDeletes => fixture.act(2, dead.map(|row| (row, Action::DeletePartition))),
            Death::OneRange => {
                fixture.act(
                    2,
                    [range(0, DEAD / 2 - 1), range(DEAD / 2 + LIVE, i32::MAX)]
                        .into_iter()
                        .map(|range| (0, range)),
                );
            }
            Death::Expiry => {}
        }
        if delete_files > 0 {
            fixture.flush();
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
