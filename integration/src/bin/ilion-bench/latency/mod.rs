//! The times of single requests, each beside the floor that no server can go below.

pub mod at_rate;
pub mod one_at_a_time;

use std::time::Duration;

use histogram::Histogram;

/// In nanoseconds, each within 0.4%.
struct Times(Histogram);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new(8, 64).expect("the powers are valid"))
    }
}

impl Times {
    fn record(&mut self, time: Duration) {
        self.0.increment(time.as_nanos() as u64).expect("it has a bucket for every u64");
    }

    /// Zero if there are no times.
    fn micros_at(&self, percentile: f64) -> f64 {
        let found = self.0.quantile(percentile / 100.0).expect("a percentile is from 0 to 100");
        let bucket = found.and_then(|found| found.into_entries().into_values().next());
        bucket.map_or(0.0, |bucket| bucket.end() as f64 / 1e3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_the_time_that_so_many_stay_within() {
        let mut times = Times::default();
        (1..=10_000).for_each(|micros| times.record(Duration::from_micros(micros)));
        for (percentile, micros) in [(50.0, 5_000.0), (99.0, 9_900.0), (99.9, 9_990.0)] {
            assert!((micros..micros * 1.004).contains(&times.micros_at(percentile)));
        }
    }
}
