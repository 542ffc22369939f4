//! Whatever is flushed, compacted, purged, marked or restarted, each read gives the model's answer.

use std::time::Duration;

use fastrand::Rng;

use super::fixture::{Fixture, small_settings};
use super::model::{Action, Query, Write, answer};
use super::tables::{INDEXED, STATIC, some_indexes, table};
use super::writes::Shape;
use crate::base::{Second, Timestamp};
use crate::schema::{ColumnKind, DroppedColumn, Table, option_map};

struct History {
    seed: u64,
    random: Rng,
    shape: Shape,
    fixture: Fixture,
    writes: Vec<Write>,
    /// Tombstones pass their grace, so a write may be back-dated only to after the last compaction.
    purges: bool,
    timestamps: std::ops::Range<i64>,
}

impl History {
    fn new(seed: u64, purges: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut table = table("t", 1, if purges { random.u32(..3) } else { 1 << 20 });
        // Without static rows, a scan walks across partitions.
        if seed % 3 == 2 {
            table.columns[STATIC.0 as usize].kind = ColumnKind::Regular;
        }
        let codec = random.choice(["LZ4Compressor", "SnappyCompressor", "ZstdCompressor", "NoopCompressor"]);
        table.options.compression = option_map([("class", codec.unwrap())]);
        table.indexes = some_indexes(&mut random, 1000);
        let fixture = Fixture::with_table(small_settings(&mut random), table);
        Self {
            seed,
            shape: Shape::new(&mut random),
            random,
            fixture,
            writes: Vec::new(),
            purges,
            timestamps: 0..4,
        }
    }

    fn run(mut self) {
        for step in 0..400 {
            match self.random.u8(..100) {
                0..45 => self.write(),
                45..80 => self.check(step),
                80..86 => self
                    .fixture
                    .clock
                    .advance(Duration::from_secs(self.random.choice([1, 1, 2, 40]).unwrap())),
                86..98 => self.move_data(),
                98 => self.alter(step),
                _ => self.fixture.start().unwrap(),
            }
        }
    }

    fn write(&mut self) {
        let (table, start) = (self.fixture.table("t").0, self.writes.len());
        for _ in 0..self.random.choice([1, 2, 5, 25]).unwrap() {
            let recent = (self.timestamps.end - 3).max(self.timestamps.start)..self.timestamps.end;
            let range = if self.random.u8(..4) == 0 { self.timestamps.clone() } else { recent };
            let timestamp = self.random.i64(range);
            let mut writes = match self.random.u8(..6) {
                0 => self.shape.whole_row(&mut self.random, timestamp, self.fixture.now()),
                _ => vec![self.shape.write(&mut self.random, timestamp, self.fixture.now())],
            };
            writes.retain(|write| {
                table.has_statics() || !matches!(write.action, Action::Cell { row: None, .. })
            });
            self.writes.extend(writes);
        }
        self.timestamps.end += 1;
        self.fixture.apply("t", &self.writes[start..]);
    }

    fn check(&mut self, step: u64) {
        // A purge cannot be undone, but all else must follow a clock that goes back.
        let earlier = if !self.purges && self.random.u8(..10) == 0 { self.random.u32(..6) } else { 0 };
        let query = self.shape.query(&mut self.random, Second(self.fixture.now().0 - earlier));
        let expected = answer(&self.writes, &self.fixture.table("t").0, &query);
        // The second skipping read uses what the first one learned.
        for skipping in [true, false, true] {
            let (found, _) = self.fixture.read("t", &query, skipping).unwrap();
            assert!(
                found == expected,
                "seed {} step {step} skipping {skipping}: {query:?}\n{found:?}\n{expected:?}",
                self.seed
            );
        }
    }

    fn move_data(&mut self) {
        let (store, before) = (self.fixture.table("t").1, self.tombstones());
        match self.random.u8(..12) {
            0..6 => self.fixture.engine().flush(&store).unwrap(),
            choice => {
                match choice {
                    6 => self.fixture.engine().compact(&store).unwrap(),
                    _ => (0..self.random.u8(1..6)).for_each(|_| _ = self.fixture.compact_some().unwrap()),
                }
                if self.purges {
                    self.timestamps = self.timestamps.end + 1..self.timestamps.end + 4;
                }
            }
        }
        assert!(
            self.purges || before == self.tombstones(),
            "seed {}: the counts depend on the layout",
            self.seed
        );
    }

    fn tombstones(&self) -> [u64; 3] {
        let counts = [false, true].map(|reversed| {
            let query = Query { reversed, ..Query::all(self.fixture.now()) };
            let stats = self.fixture.read("t", &query, false).unwrap().1.stats;
            [stats.dead_cells, stats.dead_rows, stats.range_bounds]
        });
        assert_eq!(counts[0], counts[1], "seed {}: the counts depend on the direction", self.seed);
        counts[0]
    }

    /// Makes or drops the indexes, or drops a column and adds it again.
    fn alter(&mut self, step: u64) {
        let mut table = Table::clone(&self.fixture.table("t").0);
        if std::mem::take(&mut table.indexes).is_empty() || self.random.u8(..4) > 0 {
            table.indexes = some_indexes(&mut self.random, step);
        } else {
            let (column, timestamp) =
                (table.columns[INDEXED.0 as usize].clone(), Timestamp(self.timestamps.end - 3));
            table.dropped_columns = vec![DroppedColumn { column, timestamp }];
        }
        self.fixture.define(table).unwrap();
    }
}

#[test]
fn reads_match_the_model_under_back_dated_writes() {
    super::seeds(12).for_each(|seed| History::new(seed, false).run());
}

#[test]
fn a_purge_never_revives_data() {
    super::seeds(12).for_each(|seed| History::new(seed, true).run());
}
