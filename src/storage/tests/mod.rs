//! Seeded histories, run on the real engine over a simulated disk and checked against a plain model.

mod compaction;
mod crashes;
mod damage;
mod fixture;
mod histories;
mod model;
mod search;
mod skipping;
mod snapshots;
mod tables;
mod time_series;
mod view_model;
mod views;
mod writes;

use super::simulated as disk;

/// The seeds of a test: `count` of them, or the range that `ILION_SEEDS=FIRST..END` gives for a soak.
pub(crate) fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("ILION_SEEDS") else { return 0..count };
    let (first, end) = range.split_once("..").expect("ILION_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
