//! Random damage to every kind of file, on a running or a stopped node.

use super::*;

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
    for seed in crate::storage::tests::seeds(12).chain([51]) {
        let random = &mut Rng::with_seed(seed);
        let scene = Scene::random(random);
        for kind in KINDS.into_iter().chain([".sst", ".sst", ".sst", ".log", ".log"]) {
            suffer(scene.duplicate(), random, kind, seed);
        }
    }
}
