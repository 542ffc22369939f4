//! What figures are held against: the best of the other servers, or a baseline that was measured with them.

use serde::{Deserialize, Serialize};

/// How many times better than the best other server a workload should be.
pub fn lead(workload: &str, is_rate: bool) -> Option<f64> {
    match workload {
        "playlist" => Some(1_000.0),
        "launch" => Some(100.0),
        "schema-cycle" => Some(20.0),
        "p99 latency" => Some(10.0),
        "outgrown-read" | "compaction" | "vector-build" => Some(3.0),
        "disk-rows" | "disk-wide" | "disk-narrow" => Some(1.0),
        "options" => None,
        _ => is_rate.then_some(10.0),
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Goal {
    /// What the figure is divided by: a description, and a value in the figure's unit.
    pub baseline: Option<(String, f64)>,
    /// A bound on that ratio, or on the figure itself if there is no baseline.
    pub bound: Bound,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    AtMost(f64),
    AtLeast(f64),
    /// The figure is only reported.
    Open,
}
