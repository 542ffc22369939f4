//! A histogram that counts each sample into its bucket as it arrives.
//!
//! The exporter's own keeps every sample, with a reading of the clock, until an upkeep task drains it. That
//! is a noticeable part of a 2 µs request, and megabytes a second.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use metrics::GaugeFn;
use metrics_exporter_prometheus::LabelSet;
use metrics_exporter_prometheus::formatting::write_metric_line;

use crate::base::Striped;

const BUCKETS_MAX: usize = 24;

pub struct Buckets {
    bounds: &'static [f64],
    samples: Striped<Samples>,
}

#[derive(Default)]
struct Samples {
    /// One for each bound, and a last for the samples above them all. Not cumulative.
    counts: [AtomicU64; BUCKETS_MAX],
    /// The bits of an `f64`.
    sum: AtomicU64,
}

impl Buckets {
    pub fn new(bounds: &'static [f64]) -> Self {
        assert!(bounds.len() < BUCKETS_MAX, "a histogram has too many buckets");
        Self { bounds, samples: Striped::default() }
    }

    #[inline]
    pub fn record(&self, value: f64) {
        // Nearly every sample is in one of the first buckets, where this beats a binary search.
        let bucket = self.bounds.iter().take_while(|&&bound| bound < value).count();
        let own = self.samples.own();
        own.counts[bucket].fetch_add(1, Relaxed);
        if value != 0.0 {
            GaugeFn::increment(&own.sum, value);
        }
    }

    pub fn render(&self, out: &mut String, name: &str, labels: &LabelSet) {
        let bounds = self.bounds.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
        let mut total = 0;
        for (bucket, bound) in bounds.enumerate() {
            total += self.samples.iter().map(|samples| samples.counts[bucket].load(Relaxed)).sum::<u64>();
            write_metric_line(out, name, Some("bucket"), labels, Some(("le", bound)), total, None);
        }
        let sum: f64 = self.samples.iter().map(|samples| f64::from_bits(samples.sum.load(Relaxed))).sum();
        write_metric_line::<&str, _>(out, name, Some("sum"), labels, None, sum, None);
        write_metric_line::<&str, _>(out, name, Some("count"), labels, None, total, None);
    }
}
