//! A snapshot that was acknowledged lasts until its TTL, and one that `restore` accepts holds exactly the writes
//! before its moment. The crash simulation asks the same through [`Snapshots`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::fixture::{Fixture, Verdict, small_settings};
use super::model::{Found, Query, Write, answer};
use super::tables::table;
use super::view_model;
use super::writes::Shape;
use crate::base::fs::FileSystem;
use crate::base::{Progress, Result, Settings};
use crate::schema::{ColumnId, Schema, StorageId, Table};
use crate::storage::snapshot::expire_snapshots;
use crate::storage::{Restore, SnapshotState};

type Batch = (StorageId, Vec<Write>);

#[derive(Default)]
pub struct Snapshots {
    /// For each tag: how many batches there were, and whether the snapshot must be there. One that failed is
    /// remembered too, since a crash can undo its removal.
    taken: BTreeMap<String, (usize, bool)>,
    /// Truncated tables whose snapshots were checked and cleared.
    cleared: Vec<StorageId>,
}

impl Snapshots {
    pub fn take(&mut self, fixture: &Fixture, batches: usize) -> Result<()> {
        let tag = format!("manual{}", self.taken.len());
        let taken = fixture.engine().snapshots().take(&tag, None, Schema::clone);
        self.taken.insert(tag, (batches, taken.is_ok()));
        taken.map(drop)
    }

    /// Restores each snapshot and compares it with the surviving batches, and then clears them all.
    pub fn check(&mut self, fixture: &Fixture, batches: &[Batch]) -> Verdict {
        let mut taken = self.taken.clone();
        self.taken.values_mut().for_each(|(_, is_owed)| *is_owed = false);
        for snapshot in fixture.engine().snapshots().list().map_err(|error| error.to_string())? {
            let (tag, manual) = (&snapshot.tag, taken.remove(&snapshot.tag));
            let is_owed = manual.is_none_or(|(_, is_acknowledged)| is_acknowledged);
            let restored = match restore(fixture, snapshot.directories.first()) {
                Ok(restored) => restored,
                Err(_) if !is_owed && snapshot.state != SnapshotState::Complete => continue,
                Err(error) => return Err(format!("snapshot {tag} cannot be restored: {error}")),
            };
            let count = manual.map_or(batches.len(), |(count, _)| count);
            let before = batches.get(..count).ok_or(format!("snapshot {tag} has outlived its writes"))?;
            (compare(&restored, "t", before).and_then(|()| view_model::check(&restored, true)))
                .map_err(|fault| format!("snapshot {tag}: {fault}"))?;
            if manual.is_none() {
                self.cleared.push(restored.table("t").0.storage_id);
            } else if read(&restored, "ledger")?.len() != count {
                return Err(format!("the tables of snapshot {tag} are of different moments"));
            }
        }
        if let Some((tag, _)) = taken.iter().find(|(_, (_, is_acknowledged))| *is_acknowledged) {
            return Err(format!("snapshot {tag} is lost"));
        }
        let live = fixture.table("t").0.storage_id;
        let is_lost = |(id, _): &Batch| {
            *id != live && !self.cleared.contains(id) && shows(fixture, &writes_to(*id, batches))
        };
        if batches.iter().any(is_lost) {
            return Err("a truncated table has no snapshot".into());
        }
        fixture.engine().snapshots().clear(None, &[]).map(drop).map_err(|error| error.to_string())
    }
}

fn writes_to(table: StorageId, batches: &[Batch]) -> Vec<Write> {
    batches.iter().filter(|(id, _)| *id == table).flat_map(|(_, writes)| writes.clone()).collect()
}

/// Whether the writes leave anything to keep. A compaction may have purged all of a table that shows nothing.
fn shows(fixture: &Fixture, writes: &[Write]) -> bool {
    !answer(writes, &fixture.table("t").0, &Query::all(fixture.now())).is_empty()
}

/// A second node on the same disk.
fn restore(fixture: &Fixture, snapshot: Option<&PathBuf>) -> Result<Fixture> {
    let data_dir = Path::new("/restored");
    drop(fixture.disk.remove(data_dir));
    fixture.disk.create_dir(data_dir).unwrap();
    let settings = Settings::clone(&fixture.settings);
    let mut restored =
        Fixture::new(Settings { data_dir: data_dir.into(), data_file_directories: Vec::new(), ..settings });
    (restored.disk, restored.clock) = (fixture.disk.clone(), fixture.clock.clone());
    let parts = Vec::from_iter(snapshot.cloned());
    Restore::prepare(restored.settings.clone(), Arc::new(fixture.disk.clone()), &parts)?.run()?;
    restored.start().map(|()| restored)
}

fn read(fixture: &Fixture, name: &str) -> std::result::Result<Vec<Found>, String> {
    let rows = fixture.read(name, &Query::all(fixture.now()), true);
    rows.map(|(rows, _)| rows).map_err(|error| format!("a read fails: {error}"))
}

fn compare(fixture: &Fixture, name: &str, batches: &[Batch]) -> Verdict {
    let table = fixture.table(name).0;
    let writes = writes_to(table.storage_id, batches);
    let is_same = read(fixture, name)? == answer(&writes, &table, &Query::all(fixture.now()));
    if is_same { Ok(()) } else { Err(format!("the table differs from its {} writes", writes.len())) }
}

/// A compaction that stops halfway leaves floors, below which lie rows whose tombstones it has purged.
#[test]
fn restore_and_import_obey_floors_and_renumber_columns() {
    let mut floors = 0;
    for seed in super::seeds(20) {
        let mut random = fastrand::Rng::with_seed(seed);
        let settings = Settings { sstable_size: 200, ..small_settings(&mut random) };
        let mut fixture = Fixture::with_table(settings, table("t", 1, 0));
        let (shape, (source, store)) = (Shape::new(&mut random), fixture.table("t"));
        let mut batches = Vec::new();
        for timestamp in 1..=200 {
            let write = shape.write(&mut random, timestamp, fixture.now());
            fixture.apply("t", [&write]);
            batches.push((source.storage_id, vec![write]));
            if timestamp % 25 == 0 {
                fixture.engine().flush(&store).unwrap();
            }
        }
        fixture.clock.advance(Duration::from_secs(2));
        (0..3).for_each(|_| _ = fixture.compact_some().unwrap());
        floors += store.view().runs.iter().filter(|run| !run.floor.is_empty()).count();
        let parts = fixture.engine().snapshots().take("first", None, Schema::clone).unwrap();
        assert_eq!(compare(&restore(&fixture, parts.last()).unwrap(), "t", &batches), Ok(()), "seed {seed}");

        // There and back, through a table whose columns are numbered in reverse.
        let mut reversed = table("reversed", 2, 0);
        reversed.columns.iter_mut().for_each(|column| column.id = ColumnId(20 - column.id.0));
        let import = |table: Table, parts: &[PathBuf]| {
            fixture.define(table.clone()).unwrap();
            fixture
                .engine()
                .snapshots()
                .import(&fixture.table(&table.name).1, parts, &Progress::default())
                .unwrap();
        };
        import(reversed, &parts);
        let only_reversed = |schema: &Schema| {
            let mut schema = schema.clone();
            schema.keyspaces.values_mut().for_each(|keyspace| _ = Arc::make_mut(keyspace).tables.remove("t"));
            schema
        };
        import(
            table("back", 3, 0),
            &fixture.engine().snapshots().take("second", None, only_reversed).unwrap(),
        );
        fixture.stop();
        fixture.disk.lose_power(&mut random);
        fixture.start().unwrap();
        batches.iter_mut().for_each(|(storage_id, _)| *storage_id = StorageId(3));
        assert_eq!(compare(&fixture, "back", &batches), Ok(()), "seed {seed}");
    }
    assert!(floors > 0, "no compaction stopped halfway");
}

#[test]
fn a_snapshot_with_a_ttl_is_removed_when_that_ends_and_not_before() {
    let settings = small_settings(&mut fastrand::Rng::with_seed(1));
    let mut fixture = Fixture::with_table(settings, table("t", 1, 0));
    let snapshots = fixture.engine().snapshots();
    snapshots.take("brief", Some(Duration::from_mins(1)), Schema::clone).unwrap();
    snapshots.take("lasting", None, Schema::clone).unwrap();
    fixture.stop();
    fixture.start().unwrap();
    let tags_after = |seconds| {
        fixture.clock.advance(Duration::from_secs(seconds));
        expire_snapshots(&fixture.engine().shared.catalog).unwrap();
        Vec::from_iter(fixture.engine().snapshots().list().unwrap().into_iter().map(|snapshot| snapshot.tag))
    };
    assert_eq!(tags_after(59), ["brief", "lasting"]);
    assert_eq!(tags_after(1), ["lasting"]);
}
