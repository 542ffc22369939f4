//! What a table's reads and writes have cost since the node started.
//!
//! A request costs one atomic addition, on its thread's own stripe. The clock would cost more than all the rest, so after a table's first
//! requests only a sample is timed, and each of those stands for the ones passed over. A table that is never
//! read or written holds no counts.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use crate::base::metrics::{Distribution, Recorder};
use crate::base::{Second, Striped};

/// This many of a table's reads, and of its writes, are all timed.
const TIMED_IN_FULL: u64 = 1024;
const SAMPLE_STRIDE: u64 = 64;
/// A table counts as read for this long after a read was noticed.
const READ_SECONDS: u32 = 60;

thread_local! {
    static DRAW: Cell<u64> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Activity {
    reads: OnceLock<Box<Reads>>,
    writes: OnceLock<Box<Writes>>,
}

#[derive(Default)]
struct Reads {
    /// How many reads opened each small number of files. The others are in `many_sstables`.
    few_sstables: Striped<[AtomicU64; 8]>,
    many_sstables: Recorder,
    /// Only of the reads that met any.
    tombstones: Summed,
    nanos: Summed,
    live_rows: Summed,
    timed: AtomicU64,
    /// The count of reads, and when background work first saw it.
    noticed: Mutex<(u64, Second)>,
}

#[derive(Default)]
struct Writes {
    count: Striped<AtomicU64>,
    nanos: Summed,
    timed: AtomicU64,
}

#[derive(Default)]
struct Summed {
    recorder: Recorder,
    sum: AtomicU64,
}

/// A [`Distribution`] with the sum of its values.
#[derive(Clone, Debug, Default)]
pub struct Measure {
    pub distribution: Distribution,
    pub sum: u64,
}

/// An [`Activity`] at one moment. Latencies and live rows are of the sample.
#[derive(Default)]
pub struct Traffic {
    pub reads: u64,
    pub writes: u64,
    pub read_nanos: Measure,
    pub write_nanos: Measure,
    pub live_rows: Measure,
    pub tombstones: Measure,
    pub sstables: Distribution,
}

/// The start of a request that is timed, and how many requests it stands for.
#[derive(Clone, Copy)]
pub struct Stopwatch(Option<(Instant, u64)>);

impl Stopwatch {
    #[inline]
    fn start(timed: Option<&AtomicU64>) -> Self {
        if timed.is_none_or(|timed| timed.load(Relaxed) < TIMED_IN_FULL) {
            return Self(Some((Instant::now(), 1)));
        }
        // Steps of the golden ratio never fall in with a workload's own period, as every 64th would.
        let draw = DRAW.get().wrapping_add(0x9E37_79B9_7F4A_7C15);
        DRAW.set(draw);
        Self((draw < u64::MAX / SAMPLE_STRIDE).then(|| (Instant::now(), SAMPLE_STRIDE)))
    }

    /// Returns the weight, if the request was timed.
    #[inline]
    fn stop(self, nanos: &Summed, timed: &AtomicU64) -> Option<u64> {
        let (started, weight) = self.0?;
        nanos.add(started.elapsed().as_nanos() as u64, weight);
        timed.fetch_add(1, Relaxed);
        Some(weight)
    }
}

impl Activity {
    #[inline]
    pub fn start_read(&self) -> Stopwatch {
        Stopwatch::start(self.reads.get().map(|reads| &reads.timed))
    }

    #[inline]
    pub fn end_read(&self, stopwatch: Stopwatch, sstables: u64, tombstones: u64, live_rows: u64) {
        let reads = self.reads.get_or_init(Box::default);
        if let Some(weight) = stopwatch.stop(&reads.nanos, &reads.timed) {
            reads.live_rows.add(live_rows, weight);
        }
        match reads.few_sstables.own().get(sstables as usize) {
            Some(count) => _ = count.fetch_add(1, Relaxed),
            None => reads.many_sstables.add(sstables, 1),
        }
        if tombstones > 0 {
            reads.tombstones.add(tombstones, 1);
        }
    }

    #[inline]
    pub(in crate::storage) fn start_write(&self) -> Stopwatch {
        Stopwatch::start(self.writes.get().map(|writes| &writes.timed))
    }

    #[inline]
    pub(in crate::storage) fn end_write(&self, stopwatch: Stopwatch) {
        let writes = self.writes.get_or_init(Box::default);
        stopwatch.stop(&writes.nanos, &writes.timed);
        writes.count.increment(1);
    }

    /// Whether the table has been read lately.
    pub(super) fn is_read(&self, now: Second) -> bool {
        self.reads.get().is_some_and(|reads| {
            let (count, mut noticed) = (reads.sstables().count(), reads.noticed.lock());
            if noticed.0 != count {
                *noticed = (count, now);
            }
            now.0.abs_diff(noticed.1.0) < READ_SECONDS
        })
    }

    pub fn traffic(&self) -> Traffic {
        let mut traffic = Traffic::default();
        if let Some(reads) = self.reads.get() {
            traffic.tombstones = reads.tombstones.measure();
            traffic.sstables = reads.sstables();
            traffic.reads = traffic.sstables.count();
            let tombstones = &mut traffic.tombstones.distribution;
            tombstones.add(0, traffic.reads.saturating_sub(tombstones.count()));
            (traffic.read_nanos, traffic.live_rows) = (reads.nanos.measure(), reads.live_rows.measure());
        }
        if let Some(writes) = self.writes.get() {
            (traffic.writes, traffic.write_nanos) = (writes.count.sum(), writes.nanos.measure());
        }
        traffic
    }
}

impl Reads {
    fn sstables(&self) -> Distribution {
        let mut all = self.many_sstables.distribution();
        for (count, sstables) in self.few_sstables.iter().flat_map(|stripe| stripe.iter().zip(0..)) {
            all.add(sstables, count.load(Relaxed));
        }
        all
    }
}

impl Summed {
    fn add(&self, value: u64, count: u64) {
        self.recorder.add(value, count);
        self.sum.fetch_add(value.saturating_mul(count), Relaxed);
    }

    fn measure(&self) -> Measure {
        Measure { distribution: self.recorder.distribution(), sum: self.sum.load(Relaxed) }
    }
}

impl Measure {
    pub fn mean(&self) -> Option<f64> {
        let count = self.distribution.count();
        (count > 0).then(|| self.sum as f64 / count as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_and_the_sample_is_fair_to_a_periodic_workload() {
        let activity = Activity::default();
        for read in 0..64_000 {
            activity.end_read(activity.start_read(), 1, read % 4 / 3 * 8, read % 2 * 6);
        }
        let traffic = activity.traffic();
        assert_eq!((traffic.reads, traffic.writes, traffic.tombstones.mean()), (64_000, 0, Some(2.0)));
        assert!(activity.reads.get().unwrap().timed.load(Relaxed) < 2100);
        assert!((63_000..65_000).contains(&traffic.read_nanos.distribution.count()));
        assert!((2.9..3.1).contains(&traffic.live_rows.mean().unwrap()));
        assert!(activity.writes.get().is_none() && size_of::<Activity>() <= 32);
    }

    #[test]
    fn a_table_counts_as_read_for_a_minute_after_a_read_is_noticed() {
        let activity = Activity::default();
        let read = || activity.end_read(activity.start_read(), 1, 0, 1);
        assert!(!activity.is_read(Second(1000)));
        read();
        assert_eq!([1000, 1059, 1060].map(|second| activity.is_read(Second(second))), [true, true, false]);
        read();
        assert!(activity.is_read(Second(5000)));
    }
}
