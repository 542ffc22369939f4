//! Whatever bytes are damaged, a read gives the right answer or names the file, and a scrub owns up to each loss.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::disk::Fault;
use super::fixture::{Fixture, INDEXED, VECTOR, index, partition_key, small_settings, table, vector_index};
use super::model::{Action, Filter, Query, Write, answer};
use super::writes::{Shape, put};
use crate::base::fs::FileSystem;
use crate::base::{Io, Progress, Result, Settings};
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
                20 | 40 | 70 => scene.flush(),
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
        scene.flush();
        scene
    }

    fn act(&mut self, partition: i32, action: Action) {
        let timestamp = self.writes.len() as i64 + 1;
        self.write(Write { partition, timestamp, second: self.fixture.now(), action });
    }

    fn write(&mut self, write: Write) {
        let (store, mut mutation) = (self.fixture.table("t").1, Mutation::default());
        put(&mut mutation, &store, &self.table, &write);
        self.fixture.engine().apply(&mutation, Io::Wait).unwrap();
        self.fixture.engine().shared.log.sync();
        self.writes.push(write);
    }

    fn flush(&self) {
        self.fixture.engine().flush(&self.fixture.table("t").1).unwrap();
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

/// Flips a bit, cuts the file or garbles a stretch, anywhere before the zeros that end a log segment.
fn damage(random: &mut Rng, bytes: &mut Vec<u8>) -> String {
    let used = bytes.iter().rposition(|byte| *byte != 0).unwrap() + 1;
    let at = if random.u8(..5) == 0 { used - random.usize(1..=used.min(40)) } else { random.usize(..used) };
    let how = random.choice(["flip", "flip", "cut", "garble"]).unwrap();
    match how {
        "flip" => bytes[at] ^= 1 << random.u8(..8),
        "cut" => bytes.truncate(at),
        _ => bytes[at..used.min(at + 300)].iter_mut().for_each(|byte| *byte ^= random.u8(1..)),
    }
    format!("{how} at {at} of {used}")
}

fn suffer(mut scene: Scene, random: &mut Rng, kind: &str, seed: u64) {
    let is_running = random.u8(..3) == 0;
    if is_running {
        scene.fixture.start().unwrap();
    }
    let path = random.choice(scene.files(kind)).unwrap();
    let how = scene.fixture.disk.with_bytes(&path, |bytes| damage(random, bytes));
    let (case, name) =
        (&format!("seed {seed}, {path:?}, {how}, running {is_running}"), path.to_str().unwrap());
    let (damaged, found) = (scene.bytes(&path), scene.verify(is_running));
    // The empty frame of a clean stop can pass for a tear, and holds nothing.
    assert!(found == [path.clone()] || (kind == ".log" && found.is_empty()), "{case}: {found:?}");

    let mut untouched = scene.duplicate();
    match untouched.fixture.start().map_err(|error| error.to_string()) {
        Ok(()) => {
            for query in untouched.queries() {
                let verdict = untouched.ask(&query).map_err(|error| error.to_string());
                assert!(verdict.clone().unwrap_or_else(|error| error.contains(name)), "{case}: {verdict:?}");
            }
        }
        Err(error) => {
            assert!([".log", "manifest"].contains(&kind) && !found.is_empty(), "{case}: {error}");
            assert!(error.contains(name) && error.contains("ilion scrub"), "{case}: {error}");
        }
    }

    let repairs = scene.scrub(is_running, false).expect(case);
    for Repair { refusal, kept, lost, .. } in &repairs {
        assert!(refusal.is_none(), "{case}: {repairs:?}");
        assert!(lost.is_empty() || kind == ".sst" || (kind == ".log" && !is_running), "{case}: {repairs:?}");
        assert!(kind == ".idx" || scene.bytes(kept.as_ref().expect(case)) == damaged, "{case}");
    }
    assert_eq!(scene.verify(is_running), [] as [PathBuf; 0], "{case}");
    scene.fixture.disk.plan(Some((0, Fault::Stop)));
    scene.fixture.stop();
    scene.fixture.disk.plan(None);
    scene.fixture.disk.lose_power(random);
    scene.fixture.start().expect(case);
    scene.check_losses(&repairs, case);
}

#[test]
fn damage_never_gives_a_wrong_answer_and_a_scrub_reports_each_loss() {
    for seed in super::seeds(12).chain([51]) {
        let random = &mut Rng::with_seed(seed);
        let scene = Scene::random(random);
        for kind in KINDS.into_iter().chain([".sst", ".sst", ".sst", ".log", ".log"]) {
            suffer(scene.duplicate(), random, kind, seed);
        }
    }
}

#[test]
fn verify_notices_every_byte() {
    let mut table = table("t", 1, 0);
    table.indexes.push(index(7));
    let mut scene =
        Scene::new(Settings { sstable_block_size: 16, ..small_settings(&mut Rng::with_seed(0)) }, table);
    let cell =
        Action::Cell { row: Some((0, 0)), column: INDEXED, element: None, value: Some(vec![1]), ttl: 0 };
    for (partition, action) in
        (0..).zip([cell.clone(), cell, Action::DeleteRow((0, 0)), Action::DeletePartition])
    {
        scene.act(partition, action);
    }
    scene.flush();
    let (cache, disk) = (&scene.fixture.engine().shared.catalog.resources.cache, &scene.fixture.disk);
    for (kind, check) in [
        (".sst", sstable::check_sstable as fn(&dyn FileSystem, &Path, &_) -> _),
        (".idx", sstable::check_side_file),
    ] {
        let path = &scene.files(kind)[0];
        for at in 0..check(disk, path, cache).unwrap() as usize {
            scene.flip(path, at);
            assert!(check(disk, path, cache).is_err(), "byte {at} of {path:?}");
            scene.flip(path, at);
        }
    }
}

#[test]
fn one_bad_byte_costs_at_most_one_block() {
    let mut scene = Scene::plain(1 << 20);
    scene.fixture.stop();
    let path = &scene.files(".sst")[0];
    let size = scene.bytes(path).len();
    let lost = (0..size).step_by(size / 24).chain([size - 1]).map(|at| {
        let mut scene = scene.duplicate();
        scene.flip(path, at);
        let repairs = scene.scrub(false, false).unwrap();
        scene.fixture.start().unwrap();
        let lost = scene.check_losses(&repairs, &format!("byte {at}"));
        assert!(
            lost <= 10 && (lost == 0) == repairs[0].lost.is_empty(),
            "byte {at}: {lost} after {repairs:?}"
        );
        lost
    });
    let lost: Vec<_> = lost.collect();
    assert!(lost[0] > 0 && lost.last() == Some(&0));
}

#[test]
fn a_missing_file_fails_only_its_own_keys_until_it_is_given_up() {
    let mut scene = Scene::plain(1500);
    let path = &scene.files(".sst")[1];
    scene.fixture.disk.remove(path).unwrap();
    scene.fixture.start().unwrap();
    let verdicts: Vec<_> = scene.queries().iter().map(|query| scene.ask(query)).collect();
    let failures = verdicts.iter().filter(|verdict| verdict.is_err()).count();
    assert!((3..100).contains(&failures) && !verdicts.iter().any(|verdict| matches!(verdict, Ok(false))));
    assert!(scene.scrub(true, false).unwrap()[0].refusal.as_ref().unwrap().contains("--forget-missing"));
    let repairs = scene.scrub(true, true).unwrap();
    assert!(scene.check_losses(&repairs, "missing") > 0);
}

#[test]
fn compaction_goes_round_a_damaged_file_and_keeps_the_tombstones_over_it() {
    for is_unopenable in [false, true] {
        let mut scene = Scene::plain(1 << 20);
        let path = &scene.files(".sst")[0];
        let at = if is_unopenable { scene.bytes(path).len() - 1 } else { 0 };
        scene.flip(path, at);
        scene.fixture.start().unwrap();
        for partition in 0..6 {
            scene.act(partition, Action::DeletePartition);
            scene.flush();
        }
        scene.fixture.clock.advance(Duration::from_mins(1));
        let turns: Vec<_> = (0..20).map(|_| scene.fixture.compact_some().ok()).collect();
        assert!(
            turns.iter().filter(|turn| turn.is_none()).count() <= 1 && turns[19] == Some(false),
            "{turns:?}"
        );
        assert!(scene.files(".sst").len() < 4);
        scene.flip(path, at);
        scene.fixture.start().unwrap();
        scene.check_losses(&[], "undamaged");
    }
}

#[test]
fn a_damaged_side_file_is_built_again() {
    let indexes = vec![index(7), vector_index(8, 2, Similarity::Euclidean)];
    let mut scene = Scene::new(small_settings(&mut Rng::with_seed(1)), Table { indexes, ..table("t", 1, 0) });
    for (column, value) in [(INDEXED, vec![1]), (VECTOR, vec![1; 8])] {
        scene.act(0, Action::Cell { row: Some((0, 0)), column, element: None, value: Some(value), ttl: 0 });
    }
    scene.flush();
    scene.fixture.stop();
    scene.files(".idx").iter().for_each(|path| scene.flip(path, 0));
    scene.fixture.start().unwrap();
    let searches = &scene.queries()[..2];
    for search in searches {
        assert!(scene.ask(search).unwrap_err().to_string().contains(".idx"));
        assert!(scene.ask(search).unwrap());
    }
    assert!(!scene.verify(true).is_empty());
    while scene.fixture.compact_some().unwrap() {}
    assert!(scene.verify(true).is_empty());
    assert!(scene.table.indexes.iter().all(|index| scene.fixture.table("t").1.is_built(index)));
    assert!(searches.iter().all(|search| scene.ask(search).unwrap()));
}

/// A lost sector looks like a tear. This one is among flushed frames, and only the last frame is needed.
#[test]
fn a_lost_sector_before_a_good_frame_is_no_torn_tail() {
    let settings = Settings { commitlog_segment_size: 8192, ..small_settings(&mut Rng::with_seed(0)) };
    let mut scene = Scene::new(settings, table("t", 1, 0));
    (0..30).for_each(|partition| scene.act(partition, Action::Marker { row: (0, 0), ttl: 0 }));
    scene.flush();
    scene.act(30, Action::Marker { row: (0, 0), ttl: 0 });
    let mut killed = scene.duplicate();
    killed.fixture.disk.with_bytes(&killed.files(".log")[0], |bytes| bytes[512..1024].fill(0));
    assert!(killed.fixture.start().unwrap_err().to_string().contains("000000000001.log"));
    assert!(killed.scrub(false, false).unwrap()[0].lost.is_empty());
    killed.fixture.start().unwrap();
    killed.check_losses(&[], "flushed frames");
}

#[test]
fn a_bad_frame_costs_only_its_own_writes_even_if_the_scrub_crashes() {
    let mut scene = Scene::new(
        Settings { commitlog_segment_size: 1024, ..small_settings(&mut Rng::with_seed(0)) },
        table("t", 1, 0),
    );
    (0..30).for_each(|partition| scene.act(partition, Action::Marker { row: (0, 0), ttl: 0 }));
    scene.fixture.stop();
    // The number of the second segment's first frame.
    scene.flip(&scene.files(".log")[1], 28);
    let lost = scene.duplicate().scrub(false, false).unwrap().remove(0).lost;
    let token = lost[1].tokens[0];
    scene.writes.retain(|write| partition_key(write.partition).borrow().token().0 != token);
    assert_eq!((lost.len(), scene.writes.len(), lost[1].table.as_deref()), (2, 29, Some("ks.t")));
    for calls in 0.. {
        let mut scene = scene.duplicate();
        scene.fixture.disk.plan(Some((calls, Fault::Stop)));
        drop(scene.scrub(false, false));
        if !scene.fixture.disk.has_struck() {
            break;
        }
        scene.fixture.disk.plan(None);
        scene.fixture.disk.lose_power(&mut Rng::with_seed(calls));
        scene.scrub(false, false).unwrap();
        scene.fixture.start().unwrap();
        assert!(scene.ask(&Query::all(scene.fixture.now())).unwrap(), "after {calls} calls");
    }
}

#[test]
fn a_missing_manifest_comes_back_from_its_copy_and_nothing_is_changed_without_one() {
    let mut scene = Scene::random(&mut Rng::with_seed(2));
    scene.fixture.disk.remove(Path::new("/data/manifest")).unwrap();
    assert!(scene.fixture.start().unwrap_err().to_string().contains("ilion scrub"));
    let hopeless = scene.duplicate();
    hopeless.flip(Path::new("/data/manifest.copy"), 20);
    assert!(hopeless.scrub(false, false).unwrap_err().to_string().contains("Nothing was changed"));
    assert_eq!(hopeless.fixture.disk.files(), scene.fixture.disk.files());
    scene.scrub(false, false).unwrap();
    scene.fixture.start().unwrap();
    scene.check_losses(&[], "restored");
}

/// Gives a file format version 2, under a right checksum.
fn make_newer(kind: &str, bytes: &mut [u8]) {
    let end = bytes.len();
    let (version, summed, seed) = match kind {
        ".log" => (8, 0..20, 0),
        "manifest" => (6, 0..end - 9, 0),
        _ => (end - 20, end - 28..end - 4, end as u32 - 28),
    };
    bytes[version] += 1;
    let sum = crc32c::crc32c_append(seed, &bytes[summed.clone()]);
    let sum = if kind == "manifest" { format!("{sum:08x}").into_bytes() } else { sum.to_le_bytes().to_vec() };
    bytes[summed.end..][..sum.len()].copy_from_slice(&sum);
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_untouched() {
    let original = Scene::random(&mut Rng::with_seed(3));
    for kind in &KINDS[..4] {
        let mut scene = original.duplicate();
        let path = &scene.files(kind)[0];
        scene.fixture.disk.with_bytes(path, |bytes| make_newer(kind, bytes));
        let newer = scene.bytes(path);
        let used = scene.fixture.start().and_then(|()| scene.ask(&Query::all(scene.fixture.now())));
        let error = used.unwrap_err().to_string();
        assert!(error.contains(path.to_str().unwrap()) && error.contains("format version 2"), "{error}");
        scene.fixture.stop();
        assert_eq!(scene.verify(false), std::slice::from_ref(path));
        assert!(scene.scrub(false, true).ok().is_none_or(|repairs| repairs[0].refusal.is_some()), "{kind}");
        assert!(scene.bytes(path) == newer, "{kind}");
    }
}

/// A background job goes on after a major compaction has purged part of its output and then failed.
#[test]
fn a_major_compaction_that_fails_halfway_revives_nothing() {
    for calls in (0..400).step_by(20) {
        let mut scene = Scene::plain(1500);
        for _ in 0..3 {
            (0..10).for_each(|partition| scene.act(partition, Action::Marker { row: (1, 0), ttl: 0 }));
            scene.flush();
        }
        (0..2).for_each(|_| assert!(scene.fixture.compact_some().unwrap()));
        (0..200).step_by(2).for_each(|partition| scene.act(partition, Action::DeletePartition));
        scene.flush();
        scene.fixture.clock.advance(Duration::from_secs(5));
        scene.fixture.disk.plan(Some((calls, Fault::Error)));
        let is_done = scene.fixture.engine().compact(&scene.fixture.table("t").1).is_ok();
        scene.fixture.disk.plan(None);
        while scene.fixture.compact_some().unwrap() {}
        assert!(scene.ask(&Query::all(scene.fixture.now())).unwrap(), "after {calls} calls");
        if is_done {
            break;
        }
    }
}
