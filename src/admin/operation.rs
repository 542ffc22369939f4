//! The operations on a node, with nodetool's names and arguments.
//!
//! An operation is a struct of arguments that implements [`Task`], and a line in the list below. The command,
//! its HTTP route, `--data-dir`, `--config`, `--json` and the progress bar follow from those.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Task;
use crate::base::{Error, Progress, Result};
use crate::query::Context;

macro_rules! operations {
    ($($(#[$attribute:meta])* $name:ident($task:ty),)*) => {
        #[derive(clap::Subcommand, Serialize, Deserialize)]
        #[command(rename_all = "lower")]
        #[serde(rename_all = "lowercase")]
        pub enum Operation {
            $($(#[$attribute])* $name($task),)*
        }

        impl Operation {
            /// Hands the arguments, as their own type, to `driver`.
            pub(crate) fn drive<D: Driver>(&self, driver: D) -> D::Outcome {
                match self {
                    $(Self::$name(task) => driver.drive(&stringify!($name).to_lowercase(), task),)*
                }
            }
        }
    };
}

operations! {
    /// Print whether the node is up, with its address and load
    Status(super::inspect::Status),
    /// Print who the node is, its health, and its use of memory and disk
    Info(super::inspect::Info),
    /// Print `running`, unless the node is drained
    StatusGossip(super::inspect::IsRunning),
    /// Print `running` if the node serves CQL clients
    StatusBinary(super::inspect::IsRunning),
    /// Print the release of Cassandra that the node stands in for
    Version(super::inspect::Version),
    /// Stop serving CQL clients until the next start, and flush every table
    Drain(super::maintenance::Drain),
    /// Write a running node's memtables to SSTables
    Flush(super::maintenance::Flush),
    /// Merge each table's SSTables on a running node
    Compact(super::maintenance::Compact),
    /// Name the partitions with the most tombstones, and their kind
    Tombstones(super::inspect::FindTombstones),
    /// Print each table's files, memory and traffic
    TableStats(super::inspect::TableStats),
    /// Print percentiles of each table's latencies, reads and partitions
    TableHistograms(super::inspect::TableHistograms),
    /// Print the compactions that are running and waiting
    CompactionStats(super::inspect::CompactionStats),
    /// Check every file against its checksums, on a running or a stopped node
    Verify(super::repair::Verify),
    /// Salvage what damaged files still hold, on a running or a stopped node, and say what was lost
    Scrub(super::repair::Scrub),
    /// Keep the tables as they are at this moment, as hard links
    Snapshot(super::snapshots::TakeSnapshot),
    /// List the snapshots, with those that DROP and TRUNCATE keep
    ListSnapshots(super::snapshots::ListSnapshots),
    /// Remove a snapshot, or all of them
    ClearSnapshot(super::snapshots::ClearSnapshot),
    /// Merge a table's rows from a snapshot into a table
    Import(super::snapshots::Import),
}

/// Something that can be done with any [`Task`].
pub trait Driver {
    type Outcome;

    fn drive<T: Task>(self, name: &str, task: &T) -> Self::Outcome;
}

impl Operation {
    /// Waits until it is done, and returns its result.
    pub(crate) fn run(&self, context: &Context, progress: &Progress) -> Result<Value> {
        self.drive(OnNode { context, progress })
    }
}

struct OnNode<'a> {
    context: &'a Context,
    progress: &'a Progress,
}

impl Driver for OnNode<'_> {
    type Outcome = Result<Value>;

    fn drive<T: Task>(self, _: &str, task: &T) -> Result<Value> {
        let output = task.run(self.context, self.progress)?;
        serde_json::to_value(output).map_err(|cause| Error::Internal(cause.to_string()))
    }
}
