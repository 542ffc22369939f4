//! Whatever bytes are damaged, a read gives the right answer or names the file, and a scrub owns up to each loss.

mod at_random;
mod recovery;
mod sstables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::disk::Fault;
use super::fixture::{Fixture, small_settings};
use super::model::{Action, Filter, Query, Write, answer};
use super::tables::{INDEXED, VECTOR, index, partition_key, table, vector_index};
use super::writes::Shape;
use crate::base::fs::FileSystem;
use crate::base::{Progress, Result, Settings};
use crate::schema::{Schema, Table, option_map};
use crate::storage::repair::Loss;
use crate::storage::*;
use crate::types::Similarity;

const KINDS: [&str; 5] = [".sst", ".idx", ".log", "manifest", "manifest.copy"];

/// A stopped node with flushed, compacted and logged writes.
struct Scene {
    fixture: Fixture,
    table: Table,
    writes: Vec<Write>,
}

fn all_tables(schema: &Schema) -> Result<Vec<Arc<Table>>> {
    Ok(schema.tables().cloned().collect())
}

impl Scene {
    fn random(random: &mut Rng) -> Self {
        let mut table = table("t", 1, 1 << 20);
        let codec = random.choice(["LZ4Compressor", "SnappyCompressor", "ZstdCompressor", "NoopCompressor"]);
        (table.options.compression, table.indexes) = (
            option_map([("class", codec.unwrap())]),
            vec![index(7), vector_index(8, 2, Similarity::Euclidean)],
        );
        let mut scene = Self::new(small_settings(random), table);
        let shape = Shape::new(random);
        for step in 1..=90 {
            scene.write(shape.write(random, step, scene.fixture.now()));
            match step {
                20 | 40 | 70 => scene.fixture.flush(),
                50 => scene.fixture.engine().compact(&scene.fixture.table("t").1).unwrap(),
                _ => {}
            }
        }
        scene.fixture.stop();
        scene
    }

    fn new(settings: Settings, table: Table) -> Self {
        Self { fixture: Fixture::with_table(settings, table.clone()), table, writes: Vec::new() }
    }

    /// A running node that has flushed one row in each of 200 partitions.
    fn plain(sstable_size: usize) -> Self {
        let settings =
            Settings { sstable_size, sstable_block_size: 200, ..small_settings(&mut Rng::with_seed(0)) };
        let mut scene = Self::new(settings, table("t", 1, 0));
        (0..200).for_each(|partition| scene.act(partition, Action::Marker { row: (0, 0), ttl: 0 }));
        scene.fixture.flush();
        scene
    }

    fn act(&mut self, partition: i32, action: Action) {
        let timestamp = self.writes.len() as i64 + 1;
        self.write(Write { partition, timestamp, second: self.fixture.now(), action });
    }

    fn write(&mut self, write: Write) {
        self.fixture.apply("t", [&write]);
        self.fixture.engine().shared.log.sync();
        self.writes.push(write);
    }

    fn duplicate(&self) -> Self {
        let mut fixture = Fixture::new(Settings::default());
        (fixture.disk, fixture.settings) = (self.fixture.disk.duplicate(), self.fixture.settings.clone());
        Self { fixture, table: self.table.clone(), writes: self.writes.clone() }
    }

    fn files(&self, kind: &str) -> Vec<PathBuf> {
        let mut files = self.fixture.disk.files();
        files.retain(|path| {
            path.to_str().unwrap().ends_with(kind) && !path.parent().unwrap().ends_with("damaged")
        });
        files.sort_by_key(|path| path.file_name().map(ToOwned::to_owned));
        files
    }

    fn bytes(&self, path: &Path) -> Vec<u8> {
        self.fixture.disk.with_bytes(path, |bytes| bytes.clone())
    }

    fn flip(&self, path: &Path, at: usize) {
        self.fixture.disk.with_bytes(path, |bytes| bytes[at] ^= 1);
    }

    /// Whether a query has the model's answer.
    fn ask(&self, query: &Query) -> Result<bool> {
        Ok(self.fixture.read("t", query, true)?.0 == answer(&self.writes, &self.table, query))
    }

    /// A look-up, a search, a scan, and a read of each partition.
    fn queries(&self) -> Vec<Query> {
        let all = Query::all(self.fixture.now());
        let partitions: BTreeSet<_> = self.writes.iter().map(|write| write.partition).collect();
        let each =
            partitions.into_iter().map(|partition| Query { partition: Some(partition), ..all.clone() });
        let look_up = Query { filters: vec![Filter::equal(INDEXED, vec![1])], ..all.clone() };
        let nearest = Query { nearest: Some(vec![0; 8]), limit: 3, ..all.clone() };
        [look_up, nearest, all.clone()].into_iter().chain(each).collect()
    }

    fn verify(&self, is_running: bool) -> Vec<PathBuf> {
        let (Fixture { settings, disk, .. }, progress) = (&self.fixture, &Progress::default());
        let report = match is_running {
            true => self.fixture.engine().verify(&all_tables, true, progress),
            false => verify_stopped(settings.clone(), Arc::new(disk.clone()), &all_tables, true, progress),
        };
        report.unwrap().damaged.into_iter().map(|finding| finding.file).collect()
    }

    fn scrub(&self, is_running: bool, forgets_missing: bool) -> Result<Vec<Repair>> {
        let (Fixture { settings, disk, .. }, progress) = (&self.fixture, &Progress::default());
        let scrub = Scrub::new(&all_tables, forgets_missing, progress);
        match is_running {
            true => scrub.running(self.fixture.engine()),
            false => scrub.stopped(settings.clone(), Arc::new(disk.clone())),
        }
    }

    /// Returns how many partitions are wrong. A loss must cover each.
    #[track_caller]
    fn check_losses(&self, repairs: &[Repair], case: &str) -> usize {
        let losses: Vec<_> = repairs.iter().flat_map(|repair| &repair.lost).collect();
        let wrong = self.queries().into_iter().filter(|query| !self.ask(query).expect(case));
        let wrong: Vec<_> = wrong.map(|query| query.partition).collect();
        for partition in &wrong {
            let token = partition.map(|partition| partition_key(partition).borrow().token().0);
            let covers =
                |loss: &&Loss| token.is_none_or(|token| (loss.tokens[0]..=loss.tokens[1]).contains(&token));
            assert!(losses.iter().any(covers), "{case}: {partition:?} is wrong after {repairs:?}");
        }
        wrong.iter().flatten().count()
    }
}
