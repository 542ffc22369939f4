//! What a damaged or missing SSTable or side file costs.

use super::*;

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
    scene.fixture.flush();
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
            scene.fixture.flush();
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
    scene.fixture.flush();
    scene.fixture.stop();
    scene.files(".idx").iter().for_each(|path| scene.flip(path, 0));
    scene.fixture.start().unwrap();
    let searches = &scene.queries()[..2];
    for search in searches {
        assert!(scene.ask(search).unwrap_err().to_string().contains(".idx"));
        assert!(scene.ask(search).unwrap());
    }
    assert!(!scene.verify(true).is_empty());
    scene.fixture.settle();
    assert!(scene.verify(true).is_empty());
    assert!(scene.table.indexes.iter().all(|index| scene.fixture.table("t").1.is_built(index)));
    assert!(searches.iter().all(|search| scene.ask(search).unwrap()));
}

/// A background job goes on after a major compaction has purged part of its output and then failed.
#[test]
fn a_major_compaction_that_fails_halfway_revives_nothing() {
    for calls in (0..400).step_by(20) {
        let mut scene = Scene::plain(1500);
        for _ in 0..3 {
            (0..10).for_each(|partition| scene.act(partition, Action::Marker { row: (1, 0), ttl: 0 }));
            scene.fixture.flush();
        }
        (0..2).for_each(|_| assert!(scene.fixture.compact_some().unwrap()));
        (0..200).step_by(2).for_each(|partition| scene.act(partition, Action::DeletePartition));
        scene.fixture.flush();
        scene.fixture.clock.advance(Duration::from_secs(5));
        scene.fixture.disk.plan(Some((calls, Fault::Error)));
        let is_done = scene.fixture.engine().compact(&scene.fixture.table("t").1).is_ok();
        scene.fixture.disk.plan(None);
        scene.fixture.settle();
        assert!(scene.ask(&Query::all(scene.fixture.now())).unwrap(), "after {calls} calls");
        if is_done {
            break;
        }
    }
}
