//! The operations that only look: they change nothing, and print what they found in nodetool's layout.

mod compactions;
mod histograms;
mod stats;
mod status;
mod tombstones;

pub use compactions::CompactionStats;
pub use histograms::TableHistograms;
pub use stats::TableStats;
pub use status::{Info, IsRunning, Status, Version};
pub use tombstones::FindTombstones;

use super::Tables;

/// nodetool's `KEYSPACE` or `KEYSPACE.TABLE`.
fn dotted(name: &str) -> Tables {
    let (keyspace, table) =
        name.split_once('.').map_or((name, None), |(keyspace, table)| (keyspace, Some(table)));
    Tables { keyspace: Some(keyspace.into()), tables: table.into_iter().map(Into::into).collect() }
}
