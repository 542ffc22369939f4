//! `ilion copy`: copies schema, roles and rows from one CQL cluster to another. docs/migration.md is its manual.
//!
//! It surveys both ends and says what it will leave behind, creates the schema and the roles, copies each table, and
//! reads both ends again to verify. One thread does it all: values are never decoded, so the servers set the pace.
//!
//! # Invariants
//!
//! 1. The source is only read. On the target nothing is dropped, altered or deleted, and no tombstone is written.
//! 2. Writing a row again changes nothing. Cells keep their write times; counters and lists are compared with the
//!    target's first.

mod catalog;
mod cluster;
mod endpoint;
mod keys;
mod layout;
mod masks;
mod migration;
mod report;
mod ring;
mod roles;
mod scan;
mod schema;
mod send;
mod state;
mod tls;
mod transfer;
mod verdict;
mod writes;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use cluster::Cluster;
use endpoint::{Endpoint, SourceFlags, TargetFlags};
use migration::Migration;
use report::Report;
use ring::RANGES;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(clap::Args)]
struct Options {
    /// The keyspaces to copy [default: all but the server's own]
    #[arg(value_name = "KEYSPACE")]
    keyspaces: Vec<String>,
    /// Say what would be copied and what would not, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Only compare the rows, and change nothing
    #[arg(long, conflicts_with_all = ["dry_run", "no_verify"])]
    verify_only: bool,
    /// Do not compare the rows at the end, as when the source is still written to
    #[arg(long)]
    no_verify: bool,
    /// Leave out roles and permissions
    #[arg(long)]
    no_roles: bool,
    /// Write rows as UPDATE does, so that a row goes when its last value is deleted
    #[arg(long)]
    no_row_markers: bool,
    /// Set a counter to the source's value even if the target already had a higher one
    #[arg(long)]
    lower_counters: bool,
    /// How many token ranges are worked on at once
    #[arg(long, short, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=RANGES as i64))]
    jobs: u8,
    /// Where an unfinished copy keeps its position [default: ilion-copy-*.state in the working directory]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
}

pub fn run(Arguments { options, source, target }: Arguments) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let source = Cluster::connect(Endpoint::from(source)).await?;
        let target = Cluster::connect(Endpoint::from(target)).await?;
        ensure!(!source.shares_a_node_with(&target), "--from and --to are the same cluster");
        let copy = Migration { source, target, options, report: Report::new() };
        copy.run().await?;
        copy.report.outcome()
    })
}
