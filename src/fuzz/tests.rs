//! Each target on some of its seeds, and on seeded changes of them. That keeps the targets working between runs of
//! the fuzzer.

use fastrand::Rng;

use super::*;
use crate::storage::tests::seeds;

/// Overwrites, inserts or removes a few bytes. What is put in comes from elsewhere in the input, or is extreme.
fn mutated(seed: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut input = seed.to_vec();
    for _ in 0..random.usize(1..4) {
        let [at, from] = [(); 2].map(|()| random.usize(..=input.len()));
        let added = match random.u8(..4) {
            0 => input[from..].iter().copied().take(random.usize(..12)).collect(),
            1 => vec![random.choice(*b"\0\x01\x7f\x80\xff09").unwrap(); random.usize(1..10)],
            _ => vec![random.u8(..)],
        };
        let removed = if random.u8(..4) == 0 { random.usize(..4) } else { added.len() };
        input.splice(at..input.len().min(at + removed), added);
    }
    input
}

fn try_out(target: &Target, count: u64) {
    let originals = (target.seeds)();
    for seed in seeds(count) {
        let mut random = Rng::with_seed(seed);
        let original = random.choice(&originals).unwrap();
        let input = if seed % 8 == 0 { original.clone() } else { mutated(original, &mut random) };
        let outcome = std::panic::catch_unwind(|| (target.run)(&input));
        assert!(outcome.is_ok(), "seed {seed}: b\"{}\"", input.escape_ascii());
    }
}

#[test]
fn what_any_statement_stores_can_be_read_back() {
    try_out(&CQL, 100);
}

#[test]
fn no_frame_causes_a_server_error() {
    try_out(&FRAMES, 100);
}

#[test]
fn any_values_sort_as_their_keys_do() {
    try_out(&VALUES, 3000);
}

#[test]
fn a_paging_state_can_only_skip_rows() {
    try_out(&PAGING, 300);
}

#[test]
fn a_log_with_right_checksums_is_replayed_or_refused() {
    try_out(&LOG, 24);
}

#[test]
fn an_sstable_with_right_checksums_is_read_or_refused() {
    try_out(&SSTABLE, 24);
}

#[test]
fn a_manifest_with_a_right_checksum_is_used_or_refused() {
    try_out(&MANIFEST, 24);
}
