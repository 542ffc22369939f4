//! The slow-query log: a warning for each request that takes longer than `slow_query_log_timeout`.
//!
//! When the node is in trouble every request is slow, so only a few lines are written in each period. The others
//! are counted, and the next line says how many they were.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::Settings;
use crate::protocol::Operation;
use crate::query::{Context, ReadTotals, Summary};

const PERIOD: Duration = Duration::from_secs(10);
const LINES_PER_PERIOD: u32 = 10;

pub struct SlowLog {
    timeout: Duration,
    allowance: Mutex<Allowance>,
}

/// A request that has been answered.
#[derive(Clone, Copy)]
pub struct Report {
    pub operation: Operation,
    pub totals: ReadTotals,
    pub failed: bool,
}

struct Allowance {
    period_started: Instant,
    lines: u32,
    skipped: u64,
}

impl SlowLog {
    pub fn new(settings: &Settings) -> Self {
        let timeout = Some(settings.slow_query_log_timeout).filter(|timeout| !timeout.is_zero());
        let allowance = Allowance { period_started: Instant::now(), lines: 0, skipped: 0 };
        Self { timeout: timeout.unwrap_or(Duration::MAX), allowance: Mutex::new(allowance) }
    }

    #[inline]
    pub fn is_slow(&self, elapsed: Duration) -> bool {
        elapsed > self.timeout
    }

    /// `summary` is called only if there is a line to spare.
    #[cold]
    pub fn statement(
        &self,
        context: &Context,
        (client, keyspace): (Option<SocketAddr>, Option<&str>),
        elapsed: Duration,
        report: Report,
        summary: impl FnOnce() -> Option<Summary>,
    ) {
        context.metrics.slow_requests.increment(1);
        let Some(skipped) = self.allowance.lock().take(Instant::now()) else { return };
        let Some(Summary { text, values, .. }) = summary() else { return };
        let Report { operation, totals, failed } = report;
        // A read's values tell which partition is slow. A write's are the users' data, which is not for a log.
        let is_read = matches!(operation, Operation::Read | Operation::Scan | Operation::Aggregate);
        let values: Vec<_> = values.iter().map(|(name, literal)| format!("{name} = {literal}")).collect();
        tracing::warn!(
            query = text,
            values = (is_read && !values.is_empty()).then(|| values.join(", ")),
            keyspace,
            client = client.map(display),
            live_rows = totals.live_rows,
            tombstones = totals.tombstones,
            sstables = totals.sstables,
            failed = failed.then_some(true),
            skipped = (skipped > 0).then_some(skipped),
            "Slow query: {elapsed:.1?}"
        );
    }

    /// Logs replies that were held too long for the commit log, which is no fault of their statements.
    pub fn commit(&self, context: &Context, (waited, writes): (Duration, usize), client: Option<SocketAddr>) {
        if !self.is_slow(waited) {
            return;
        }
        context.metrics.slow_requests.increment(writes as u64);
        let Some(skipped) = self.allowance.lock().take(Instant::now()) else { return };
        let skipped = (skipped > 0).then_some(skipped);
        tracing::warn!(
            writes,
            client = client.map(display),
            skipped,
            "Slow sync of the commit log: {waited:.1?}"
        );
    }
}

impl Allowance {
    /// Takes a line if there is one, and tells how many were skipped since the last.
    fn take(&mut self, now: Instant) -> Option<u64> {
        if now - self.period_started >= PERIOD {
            (self.period_started, self.lines) = (now, 0);
        }
        if self.lines == LINES_PER_PERIOD {
            self.skipped += 1;
            return None;
        }
        self.lines += 1;
        Some(std::mem::take(&mut self.skipped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_gets_ten_lines_and_the_next_line_counts_the_rest() {
        let start = Instant::now();
        let mut allowance = Allowance { period_started: start, lines: 0, skipped: 0 };
        let lines: Vec<_> = (0..25).filter_map(|_| allowance.take(start + PERIOD / 2)).collect();
        assert_eq!(lines, [0; 10]);
        assert_eq!([allowance.take(start + PERIOD), allowance.take(start + PERIOD)], [Some(15), Some(0)]);
    }
}
