//! Chooses what to compact. Cassandra's four strategies are parameters of this one picker.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::Second;
use crate::schema::Compaction;
use crate::storage::data::key::Partition;
use crate::storage::data::order::Lane;
use crate::storage::data::row::Grace;
use crate::storage::sstable::SsTable;
use crate::storage::table::run::Run;
use crate::storage::table::view::{View, newest, window_of};

/// A file is left alone for this long before its tombstones alone make it worth a compaction.
const SETTLING_SECONDS: u32 = 30;
/// Runs are of one tier if the largest is at most this many times the smallest.
const TIER_SPREAD: u64 = 3;
/// Runs below this size are all of one tier.
const TIER_BYTES_MIN: u64 = 4 << 20;
/// Tombstones justify rewriting this many times as many other entries.
const ENTRIES_PER_TOMBSTONE: f64 = 10.0;

/// Below this much data in the smaller runs, their overlap with the largest is not worth a rewrite.
const OVERLAP_BYTES_MIN: u64 = 64 << 20;
/// The cost of a compaction in filter probes: its syncs, and the bytes that take as long as one probe.
const COMPACTION_PROBES: u64 = 200_000;
const BYTES_PER_PROBE: u64 = 256;
/// Once writes have stopped for so long, the gain is likely to last, and reads pay only this fraction of the rewrite.
const REST_SECONDS: u32 = 2;
const REST_DIVISOR: u64 = 8;

/// The ids of the runs to merge next, out of the `idle` ones. Spends `read_waste` if that is the reason.
pub fn pick(view: &View, idle: &[&Run], read_waste: &AtomicU64, now: Second) -> Option<Vec<u64>> {
    let options = view.table.options.picker();
    let mut windows = BTreeMap::<_, Vec<_>>::new();
    idle.iter().for_each(|run| windows.entry(window_of(run, &options)).or_default().push(*run));
    let current = view.runs.iter().map(|run| window_of(run, &options)).max();
    let divisor = if view.active.quiet_seconds(now) >= REST_SECONDS { REST_DIVISOR } else { 1 };
    let picked = windows.into_iter().rev().find_map(|(window, mut runs)| {
        runs.sort_by_key(|run| run.size());
        // A window that is over gets no more runs to wait for.
        let runs_min = if Some(window) == current { options.runs_min } else { 2 };
        for_tombstones(view, &runs, &options, now)
            .or_else(|| for_space(&runs, options.runs_max))
            .or_else(|| by_size(&runs, runs_min, options.runs_max))
            .or_else(|| for_reads(&runs, read_waste, divisor, options.runs_max))
    });
    picked.map(|runs| runs.iter().map(|run| run.id).collect())
}

/// The numbers of the files of `idle` runs in which everything is past grace, and hides nothing.
pub fn expired_files(view: &View, idle: &[&Run], now: Second) -> Vec<u64> {
    let grace = Grace::new(&view.table, now);
    let is_expired = |file: &SsTable| grace.is_past(file.dies());
    let hides_nothing = |file: &SsTable| {
        let first = Partition::of(file.first_key()).encoded();
        let end = Partition::of(file.last_key()).end();
        let overlaps = |other: &&SsTable| other.last_key() >= first && other.first_key() <= &end[..];
        let in_files = view.files().filter(overlaps).filter(|other| !is_expired(other));
        let in_files = in_files
            .filter_map(|other| Some(other.lanes[Lane::Live as usize].as_ref()?.layout.bounds.oldest));
        let oldest = in_files.chain(view.memtables().map(|memtable| memtable.oldest())).min();
        oldest.is_none_or(|oldest| file.bounds().all(|bounds| bounds.newest < oldest))
    };
    let files = idle.iter().flat_map(|run| &run.files);
    files
        .filter(|file| is_settled(file, now) && is_expired(file) && hides_nothing(file))
        .map(|file| file.number)
        .collect()
}

fn is_settled(file: &SsTable, now: Second) -> bool {
    file.history.written.0.saturating_add(SETTLING_SECONDS) <= now.0
}

/// The smallest tier that has enough runs. `runs` are in order of size.
fn by_size<'r>(runs: &[&'r Run], runs_min: usize, runs_max: usize) -> Option<Vec<&'r Run>> {
    (0..runs.len()).find_map(|first| {
        let size_max = (runs[first].size() * TIER_SPREAD).max(TIER_BYTES_MIN);
        let tier: Vec<_> =
            runs[first..].iter().copied().take_while(|run| run.size() <= size_max).take(runs_max).collect();
        (tier.len() >= runs_min.max(2)).then_some(tier)
    })
}

/// All runs, once the smaller ones could hold a newer version of everything in the largest. That bounds the
/// space of overwritten data, and costs a growing table two more rewrites of each row at most.
fn for_space<'r>(runs: &[&'r Run], runs_max: usize) -> Option<Vec<&'r Run>> {
    let (largest, smaller) = runs.split_last()?;
    let bytes: u64 = smaller.iter().map(|run| run.size()).sum();
    let is_due = (3..=runs_max).contains(&runs.len()) && bytes >= largest.size().max(OVERLAP_BYTES_MIN);
    is_due.then(|| runs.to_vec())
}

/// As many of the smallest runs as reads have already paid for. So under writes this never costs more than reads
/// were losing.
fn for_reads<'r>(
    runs: &[&'r Run],
    read_waste: &AtomicU64,
    divisor: u64,
    runs_max: usize,
) -> Option<Vec<&'r Run>> {
    let costs = runs.iter().take(runs_max).scan(COMPACTION_PROBES, |cost, run| {
        *cost += (run.entries() + run.size() / BYTES_PER_PROBE) / divisor;
        Some(*cost)
    });
    let waste = read_waste.load(Relaxed);
    let (last, cost) = costs.enumerate().skip(1).take_while(|(_, cost)| *cost <= waste).last()?;
    read_waste.fetch_sub(if last + 1 == runs.len() { waste } else { cost }, Relaxed);
    Some(runs[..=last].to_vec())
}

/// A run that is much dead, with the runs that hide its rows or that its tombstones hide.
fn for_tombstones<'r>(
    view: &View,
    runs: &[&'r Run],
    options: &Compaction,
    now: Second,
) -> Option<Vec<&'r Run>> {
    let has = |run: &Run, lane| !run.sections(lane, None).is_empty();
    runs.iter().filter(|run| run.files.iter().all(|file| is_settled(file, now))).find_map(|&run| {
        let threshold = run.entries() as f64 * options.tombstone_threshold;
        let with = |belongs: &dyn Fn(&Run) -> bool| -> Vec<_> {
            runs.iter().copied().filter(|other| other.id == run.id || belongs(other)).collect()
        };
        let is_worthwhile = |group: &[&Run], dead: f64| {
            let entries: u64 = group.iter().map(|run| run.entries()).sum();
            group.len() > 1 && dead > threshold && entries as f64 <= dead * ENTRIES_PER_TOMBSTONE
        };
        let with_hiders = with(&|other| has(other, Lane::Dead) || has(other, Lane::Ranges));
        let with_victims =
            with(&|other| other.files.iter().flat_map(SsTable::bounds).any(|b| b.oldest <= newest(run)));
        let purgeable = past_grace(view, run, |_| Some(now));
        let stayed = past_grace(view, run, |file| file.history.is_purged.then_some(file.history.written));
        if is_worthwhile(&with_hiders, run.marks.rows() as f64) {
            Some(with_hiders)
        } else if is_worthwhile(&with_victims, purgeable) {
            Some(with_victims)
        } else {
            (purgeable - stayed > threshold).then(|| vec![run])
        }
    })
}

/// Estimates how many of a run's entries are wholly past grace at the second that `at` gives for each file.
pub fn past_grace(view: &View, run: &Run, at: impl Fn(&SsTable) -> Option<Second>) -> f64 {
    let estimates = run.files.iter().filter_map(|file| {
        let (grace, deaths) = (Grace::new(&view.table, at(file)?), &file.history.deaths);
        let share = deaths.partition_point(|second| grace.is_past(*second)) as f64 / deaths.len() as f64;
        Some(share * file.entries() as f64)
    });
    estimates.sum()
}
