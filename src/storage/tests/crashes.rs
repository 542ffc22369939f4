//! After any crash, the node holds a prefix of its writes that has every acknowledged one, and no half batch.

use std::path::Path;
use std::time::Duration;

use fastrand::Rng;

use super::disk::Fault;
use super::fixture::{Fixture, Verdict, small_settings};
use super::model::{Action, Query, Write, answer};
use super::snapshots::Snapshots;
use super::tables::{VECTOR, some_indexes, table};
use super::view_model;
use super::writes::{Shape, filter, put, value};
use crate::base::settings::CommitlogSync;
use crate::base::{Io, Result, Settings};
use crate::schema::{StorageId, Table};
use crate::storage::Mutation;
use crate::storage::snapshot::finish_retirements;
use crate::storage::upkeep::flush::flush_due;

const CRASHES_PER_SEED: usize = 10;

struct Simulation {
    random: Rng,
    shape: Shape,
    fixture: Fixture,
    /// Each batch also writes its number to the table `ledger`, which tells how many have survived.
    batches: Vec<(StorageId, Vec<Write>)>,
    acknowledged: usize,
    synced: usize,
    /// The definitions that the table may have: the last one acknowledged, and those tried since.
    definitions: Vec<Table>,
    snapshots: Snapshots,
    timestamp: i64,
}

impl Simulation {
    fn run(seed: u64, ignores_sync: fn(&Path) -> bool) -> Verdict {
        let mut random = Rng::with_seed(seed);
        let commitlog_sync = if random.u8(..3) == 0 { CommitlogSync::Periodic } else { CommitlogSync::Group };
        let mut fixture = Fixture::new(Settings { commitlog_sync, ..small_settings(&mut random) });
        fixture.disk.ignore_syncs(ignores_sync);
        fixture.disk.plan(Some((random.u64(..40), Fault::Stop)));
        drop(fixture.start());
        let (shape, definitions) = (Shape::new(&mut random), vec![table("t", 2, random.u32(..3))]);
        let mut simulation = Self {
            random,
            shape,
            fixture,
            batches: Vec::new(),
            acknowledged: 0,
            synced: 0,
            definitions,
            snapshots: Snapshots::default(),
            timestamp: 0,
        };
        simulation.restart()?;
        for table in [table("ledger", 1, 0), simulation.definitions[0].clone()] {
            simulation.fixture.define(table).map_err(|error| error.to_string())?;
        }
        (0..CRASHES_PER_SEED).try_for_each(|_| {
            simulation.work();
            simulation.restart()?;
            simulation.check()
        })
    }

    /// Works until a fault strikes, and for a while after it if the process lives.
    fn work(&mut self) {
        let fault = self.random.choice([Fault::Stop, Fault::Stop, Fault::Error, Fault::Full]).unwrap();
        self.fixture.disk.plan(Some((self.random.u64(..400), fault)));
        while !self.fixture.disk.has_struck() {
            drop(self.act());
        }
        for _ in 0..if fault == Fault::Stop { 0 } else { 12 } {
            if fault == Fault::Full && self.random.u8(..6) == 0 {
                self.fixture.disk.plan(None);
            }
            drop(self.act());
        }
    }

    fn act(&mut self) -> Result<()> {
        let store = self.fixture.table(if self.random.u8(..4) == 0 { "ledger" } else { "t" }).1;
        let shared = self.fixture.engine().shared.clone();
        self.fixture.clock.advance(Duration::from_millis(self.random.choice([100, 1_000, 20_000]).unwrap()));
        match self.random.u8(..47) {
            0..22 => self.write(),
            22..28 => self.acknowledge(),
            28..31 => self.fixture.engine().flush(&store),
            31 => self.fixture.engine().compact(&store),
            32..35 => self.fixture.compact_some().map(drop),
            35 => flush_due(&shared.catalog, &shared.log).map(drop),
            36 => finish_retirements(&shared.catalog, &shared.log),
            37 => self.alter(),
            38 => self.snapshots.take(&self.fixture, self.batches.len()),
            39 => view_model::toggle(&self.fixture, &mut self.random),
            40..45 => view_model::work(&self.fixture, &mut self.random),
            _ => {
                if self.random.bool() {
                    shared.log.sync()
                } else {
                    shared.log.keep_room()
                }
                Ok(())
            }
        }
    }

    fn write(&mut self) -> Result<()> {
        let ((table, store), (ledger_table, ledger)) =
            (self.fixture.table("t"), self.fixture.table("ledger"));
        self.timestamp += 1;
        let (timestamp, second) = (self.timestamp, self.fixture.now());
        let writes: Vec<_> = (0..self.random.u8(1..6))
            .map(|_| self.shape.write(&mut self.random, timestamp, second))
            .collect();
        let mut mutation = Mutation::default();
        writes.iter().for_each(|write| put(&mut mutation, &store, &table, write));
        let action = Action::Marker { row: (self.batches.len() as i32, 0), ttl: 0 };
        put(&mut mutation, &ledger, &ledger_table, &Write { partition: 0, timestamp, second, action });
        self.fixture.engine().apply(&mutation, Io::Wait)?;
        self.batches.push((table.storage_id, writes));
        Ok(())
    }

    fn acknowledge(&mut self) -> Result<()> {
        let engine = self.fixture.engine();
        if !engine.submit(engine.latest_ticket())? {
            engine.shared.log.sync();
        }
        if engine.submit(engine.latest_ticket())? {
            self.acknowledged = self.batches.len();
            if self.fixture.settings.commitlog_sync == CommitlogSync::Group {
                self.synced = self.acknowledged;
            }
        }
        Ok(())
    }

    /// Truncates the table, or makes or drops its indexes.
    fn alter(&mut self) -> Result<()> {
        let mut table = Table::clone(&self.fixture.table("t").0);
        if self.random.u8(..3) == 0 {
            table.storage_id = StorageId(self.random.u64(3..));
        } else if std::mem::take(&mut table.indexes).is_empty() {
            let id = self.random.u32(..).into();
            table.indexes = some_indexes(&mut self.random, id);
        }
        self.definitions.push(table.clone());
        self.fixture.define(table.clone())?;
        self.definitions = vec![table];
        Ok(())
    }

    /// Kills the process or cuts the power, and perhaps does so again during recovery.
    fn restart(&mut self) -> Verdict {
        loop {
            self.fixture.disk.plan(Some((0, Fault::Stop)));
            self.fixture.stop();
            if self.random.u8(..3) > 0 {
                self.fixture.disk.lose_power(&mut self.random);
                self.acknowledged = self.synced;
            }
            let is_cut_short = self.random.u8(..3) == 0;
            self.fixture.disk.plan(is_cut_short.then(|| (self.random.u64(..80), Fault::Stop)));
            let started = self.fixture.start();
            if !is_cut_short {
                return started.map_err(|error| format!("the node does not start: {error}"));
            }
        }
    }

    fn check(&mut self) -> Verdict {
        let schema = self.fixture.engine().schema();
        let table =
            schema.tables().find(|table| table.name == "t").filter(|table| self.definitions.contains(table));
        let table = table.ok_or("an acknowledged schema change is lost")?;
        self.definitions = vec![Table::clone(table)];
        let read = |name, query: &Query| match self.fixture.read(name, query, true) {
            Ok((rows, _)) => Ok(rows),
            Err(error) => Err(format!("a read fails: {error}")),
        };
        let all = Query::all(self.fixture.now());
        let ledger = read("ledger", &all)?;
        let is_prefix = ledger.iter().zip(0..).all(|(row, number)| row.clustering == Some((number, 0)));
        if !is_prefix || !(self.acknowledged..=self.batches.len()).contains(&ledger.len()) {
            return Err(format!("{} batches survive, of {} acknowledged", ledger.len(), self.acknowledged));
        }
        self.batches.truncate(ledger.len());
        // What a reader may have seen after a restart must last too.
        (self.acknowledged, self.synced) = (ledger.len(), ledger.len());
        let batches = self.batches.iter().filter(|(storage_id, _)| *storage_id == table.storage_id);
        let writes: Vec<_> = batches.flat_map(|(_, writes)| writes.clone()).collect();
        let filtered =
            Query { filters: vec![filter(&mut self.random), filter(&mut self.random)], ..all.clone() };
        let nearest = Query { nearest: Some(value(&mut self.random, VECTOR)), limit: 3, ..all.clone() };
        for query in [filtered, nearest, all] {
            if read("t", &query)? != answer(&writes, table, &query) {
                return Err(format!("the table differs from its {} batches", ledger.len()));
            }
        }
        view_model::check(&self.fixture, self.random.bool())?;
        self.snapshots.check(&self.fixture, &self.batches)
    }
}

#[test]
fn no_crash_loses_an_acknowledged_write() {
    // The last two once lost an automatic snapshot, and the log's only segment.
    for seed in super::seeds(30).chain([50, 8062]) {
        assert_eq!(Simulation::run(seed, |_| false), Ok(()), "seed {seed}");
    }
}

#[test]
fn the_simulation_notices_each_missing_sync() {
    fn has_extension(path: &Path, extension: &str) -> bool {
        path.extension().is_some_and(|own| own == extension)
    }
    fn is_in(path: &Path, directory: &str) -> bool {
        path.parent().is_some_and(|parent| parent.ends_with(directory))
    }
    fn is_snapshots(path: &Path) -> bool {
        path.iter().any(|name| name == "snapshots")
    }
    type Chooser = fn(&Path) -> bool;
    let syncs: [(_, Chooser); _] = [
        ("log segment", |path| has_extension(path, "log")),
        ("spare segment", |path| path.ends_with("spare.tmp")),
        ("log directory", |path| path.ends_with("commitlog")),
        ("SSTable", |path| has_extension(path, "sst")),
        ("table directory", |path| is_in(path, "tables") && !is_snapshots(path)),
        ("directory of tables", |path| path.ends_with("tables") && !is_snapshots(path)),
        ("manifest", |path| path.ends_with("manifest.tmp") && !is_snapshots(path)),
        ("directory of snapshots", |path| path.ends_with("snapshots")),
        ("snapshot directory", |path| is_in(path, "snapshots")),
        ("snapshot's table directory", |path| is_in(path, "tables") && is_snapshots(path)),
        ("snapshot's manifest", |path| path.ends_with("manifest.tmp") && is_snapshots(path)),
        ("data directory", |path| path == Path::new("/data")),
    ];
    for (name, ignores) in syncs {
        assert!((0..60).any(|seed| Simulation::run(seed, ignores).is_err()), "the {name} needs no sync");
    }
}

/// Runs itself in a process of its own, since that must end.
#[test]
fn a_panic_halfway_through_a_write_ends_the_process() {
    use std::os::unix::process::ExitStatusExt;
    const INSIDE: &str = "ILION_TEST_PANICS";
    if std::env::var_os(INSIDE).is_some() {
        let no_core = rustix::process::Rlimit { current: Some(0), maximum: Some(0) };
        rustix::process::setrlimit(rustix::process::Resource::Core, no_core).unwrap();
        let fixture = Fixture::with_table(small_settings(&mut fastrand::Rng::with_seed(0)), table("t", 1, 0));
        fixture
            .engine()
            .shared
            .log
            .append(b"record", Io::Wait, || true, |_| panic!("half is applied"))
            .unwrap();
    }
    let mut inside = std::process::Command::new(std::env::current_exe().unwrap());
    let ended = inside.arg("a_panic_halfway_through_a_write").env(INSIDE, "1").output().unwrap();
    assert_eq!(ended.status.signal(), Some(rustix::process::Signal::ABORT.as_raw()));
}
