//! The node's metrics. Each node has its own set, so several can run in one process.
//!
//! Recording is one or two atomic additions on the thread's own stripe, and holds no memory: all the other
//! work is the scrape's.

mod buckets;
mod distribution;
mod registry;

use std::time::Duration;

use metrics::Gauge;

pub use distribution::{Distribution, Recorder};
use registry::{Counter, Histogram, Registry};

/// Upper bounds in seconds, from a cached read to a timeout.
const SECONDS: &[f64] = &[
    2.5e-6, 5e-6, 1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25,
    0.5, 1.0, 2.5, 5.0, 10.0,
];
const TOMBSTONES: &[f64] = &[0.0, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5];
const SSTABLES: &[f64] = &[0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 16.0, 32.0];

/// What a request asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    Read,
    Write,
    Batch,
    Schema,
    Prepare,
    /// The handshake, heartbeats, USE, DESCRIBE, and requests that could not be understood.
    Other,
}

/// The `kind` labels, in the order of [`RequestKind`].
const REQUEST_KINDS: [&str; 6] = ["read", "write", "batch", "schema", "prepare", "other"];

pub struct Metrics {
    pub healthy: Gauge,
    pub uptime_seconds: Gauge,
    pub resident_bytes: Gauge,
    pub memory_limit_bytes: Gauge,
    pub disk_free_bytes: Gauge,
    pub disk_size_bytes: Gauge,
    pub pending_compactions: Gauge,
    pub slow_requests: Counter,
    pub connections: Gauge,
    pub failed_logins: Counter,
    pub prepared_statements: Gauge,
    pub prepared_evictions: Counter,
    pub deferred_requests: Counter,
    pub tombstone_warnings: Counter,
    pub tombstone_failures: Counter,
    pub log_syncs: Counter,
    pub log_bytes: Counter,
    pub log_sync_seconds: Histogram,
    pub flushes: Counter,
    pub flushed_bytes: Counter,
    pub compactions: Counter,
    pub compacted_bytes: Counter,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub cache_bytes: Gauge,
    pub memtable_bytes: Gauge,
    pub sstables: Gauge,
    pub sstable_bytes: Gauge,
    tombstones_per_read: Histogram,
    sstables_per_read: Histogram,
    requests: [Counter; REQUEST_KINDS.len()],
    request_errors: [Counter; REQUEST_KINDS.len()],
    request_seconds: [Histogram; REQUEST_KINDS.len()],
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        let mut r = Registry::default();
        Self {
            healthy: r.gauge("healthy", "1 if the node takes writes, and else 0."),
            uptime_seconds: r.gauge("uptime_seconds", "Time since the node had recovered its data."),
            resident_bytes: r.gauge("resident_memory_bytes", "Resident memory of the process."),
            memory_limit_bytes: r.gauge("memory_limit_bytes", "The setting memory_limit."),
            disk_free_bytes: r.gauge("disk_free_bytes", "Free space on the fullest of the node's disks."),
            disk_size_bytes: r.gauge("disk_size_bytes", "Size of the fullest of the node's disks."),
            pending_compactions: r
                .gauge("pending_compactions", "Compactions that are due and have not started."),
            slow_requests: r.counter("slow_requests_total", "Requests above slow_query_log_timeout."),
            connections: r.gauge("connections", "Open CQL connections."),
            failed_logins: r.counter("failed_logins_total", "Logins refused for their credentials."),
            prepared_statements: r.gauge("prepared_statements", "Statements in the prepared cache."),
            prepared_evictions: r
                .counter("prepared_evictions_total", "Prepared statements evicted for lack of room."),
            deferred_requests: r.counter(
                "deferred_requests_total",
                "Requests that left the network thread, to wait for the disk or to do long work.",
            ),
            tombstones_per_read: r.histogram(
                "tombstones_per_read",
                "Tombstones that a read stepped over.",
                TOMBSTONES,
            ),
            sstables_per_read: r.histogram("sstables_per_read", "SSTables that a read opened.", SSTABLES),
            tombstone_warnings: r
                .counter("tombstone_warnings_total", "Reads above tombstone_warn_threshold."),
            tombstone_failures: r
                .counter("tombstone_failures_total", "Reads ended by tombstone_failure_threshold."),
            log_syncs: r.counter("commitlog_syncs_total", "Syncs of the commit log."),
            log_bytes: r.counter("commitlog_written_bytes_total", "Bytes written to the commit log."),
            log_sync_seconds: r.histogram(
                "commitlog_sync_duration_seconds",
                "Time for one sync of the commit log.",
                SECONDS,
            ),
            flushes: r.counter("flushes_total", "Flushes of memtables to SSTables."),
            flushed_bytes: r.counter("flushed_bytes_total", "Bytes of SSTables written by flushes."),
            compactions: r.counter("compactions_total", "Finished compactions."),
            compacted_bytes: r.counter("compacted_bytes_total", "Bytes of SSTables written by compactions."),
            cache_hits: r.counter("cache_hits_total", "Blocks found in the block cache."),
            cache_misses: r.counter("cache_misses_total", "Blocks read from a file."),
            cache_bytes: r.gauge("cache_bytes", "Memory held by the block cache."),
            memtable_bytes: r.gauge("memtable_bytes", "Memory held by memtables."),
            sstables: r.gauge("sstables", "Live SSTables."),
            sstable_bytes: r.gauge("sstable_bytes", "Disk space of the live SSTables."),
            requests: r.counters("requests_total", "Requests answered.", REQUEST_KINDS),
            request_errors: r.counters(
                "request_errors_total",
                "Requests answered with an error.",
                REQUEST_KINDS,
            ),
            request_seconds: r.histograms(
                "request_duration_seconds",
                "Time from the start of a request until its reply may be sent.",
                SECONDS,
                REQUEST_KINDS,
            ),
            registry: r,
        }
    }

    pub fn record_request(&self, kind: RequestKind, elapsed: Duration, failed: bool) {
        self.requests[kind as usize].increment(1);
        self.request_seconds[kind as usize].record(elapsed.as_secs_f64());
        if failed {
            self.request_errors[kind as usize].increment(1);
        }
    }

    /// Records one page of a read.
    pub fn record_read(&self, tombstones: u64, sstables: u64) {
        self.tombstones_per_read.record(tombstones as f64);
        self.sstables_per_read.record(sstables as f64);
    }

    /// Every metric, in Prometheus' text format. The first call in a process may take 200 ms.
    pub fn render(&self) -> String {
        self.registry.render()
    }
}

impl Default for Metrics {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_is_in_the_manual() {
        let (text, manual) = (Metrics::new().render(), include_str!("../../../docs/monitoring.md"));
        let names = text.lines().filter_map(|line| line.strip_prefix("# TYPE ilion_")?.split(' ').next());
        let names = Vec::from_iter(names);
        assert!(names.contains(&"healthy"));
        for name in names {
            let is_listed =
                [format!("`{name}`"), format!("`{name}{{kind}}`")].iter().any(|cell| manual.contains(cell));
            assert!(is_listed, "{name} is missing from docs/monitoring.md");
        }
    }

    #[test]
    fn renders_what_was_recorded() {
        let metrics = Metrics::new();
        metrics.flushes.increment(3);
        metrics.connections.increment(2);
        metrics.record_read(0, 1);
        metrics.record_read(10, 1);
        metrics.record_read(200_000, 1);
        metrics.record_request(RequestKind::Batch, Duration::from_millis(250), true);

        let text = metrics.render();
        for line in [
            "# TYPE ilion_flushes_total counter",
            "ilion_flushes_total 3",
            "ilion_connections 2",
            "ilion_tombstones_per_read_bucket{le=\"1\"} 1",
            "ilion_tombstones_per_read_bucket{le=\"10\"} 2",
            "ilion_tombstones_per_read_bucket{le=\"100000\"} 2",
            "ilion_tombstones_per_read_bucket{le=\"+Inf\"} 3",
            "ilion_tombstones_per_read_sum 200010",
            "ilion_tombstones_per_read_count 3",
            "ilion_requests_total{kind=\"batch\"} 1",
            "ilion_request_errors_total{kind=\"batch\"} 1",
            "ilion_request_errors_total{kind=\"read\"} 0",
            "ilion_request_duration_seconds_sum{kind=\"batch\"} 0.25",
        ] {
            assert!(text.lines().any(|found| found == line), "{line} is missing from\n{text}");
        }
        assert!(Metrics::new().render().contains("\nilion_flushes_total 0\n"));
    }
}
