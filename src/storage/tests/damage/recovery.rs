//! Damage to what a start needs, the log and the manifest; and files of a newer format.

use super::*;

/// A lost sector looks like a tear. This one is among flushed frames, and only the last frame is needed.
#[test]
fn a_lost_sector_before_a_good_frame_is_no_torn_tail() {
    let settings = Settings { commitlog_segment_size: 8192, ..small_settings(&mut Rng::with_seed(0)) };
    let mut scene = Scene::new(settings, table("t", 1, 0));
    (0..30).for_each(|partition| scene.act(partition, Action::Marker { row: (0, 0), ttl: 0 }));
    scene.fixture.flush();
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
    let sum = crate::base::crc32c(seed, &bytes[summed.clone()]);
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
