//! Loads any running CQL server with one cheap client, and checks every answer.
//!
//! docs/benchmark.md gives the method. A wrong answer or an error ends the run, and is never a figure.

mod aging;
mod datasets;
mod embeddings;
mod goals;
mod inputs;
mod job;
mod keyed;
mod keys;
mod latency;
mod launch;
mod measure;
mod options;
mod outside;
mod pipeline;
mod process;
mod report;
mod results;
mod session;
mod table_files;
mod values;
mod waiting;
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;

use options::{Plan, Recording, Target};
use session::Session;
use workloads::{Choice, WORKLOADS, Workload};

/// Loads any running CQL server with one cheap client, and checks every answer.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Lists the workloads.
    List,
    /// Fills the tables that the workloads read, unless they are there already.
    Load {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        plan: Plan,
    },
    /// Loads what is missing, then measures the workloads.
    Run {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        plan: Plan,
        #[command(flatten)]
        recording: Recording,
        /// How the server syncs its commit log. It labels the figures, and does not change the server.
        #[arg(long)]
        sync: results::SyncMode,
    },
    /// Measures the latency of `mixed` at fixed rates, while its table is flushed and compacted.
    Latency(latency::at_rate::Options),
    /// Measures another program that uses the server, such as a load tool or cqlsh.
    Outside(outside::Options),
    /// Measures tables that are aged, wide or larger than memory, each against its goal.
    Age(aging::Options),
    /// Starts a server, times it until it answers a query, and leaves it running. Prints the command's pid.
    Launch {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        recording: Recording,
        /// Records the launch as a restart with data, of a server that was stopped in this state.
        #[arg(long, value_name = "STATE")]
        restart: Option<aging::Restart>,
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Prints result files as Markdown tables.
    Report {
        /// The server whose figures are divided by the best of the others.
        #[arg(long, default_value = "Ilion")]
        subject: String,
        /// Also draws the ratios, as SVG.
        #[arg(long, value_name = "FILE")]
        chart: Option<PathBuf>,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::List => {
            for workload in WORKLOADS {
                println!("{:<16}{}", workload.name, workload.summary);
            }
        }
        Command::Load { choice, plan } => {
            workloads::load(&mut Session::open(&plan)?, &choice.workloads(&plan)?)?
        }
        Command::Run { choice, plan, recording, sync } => {
            run(&choice.workloads(&plan)?, &plan, &recording, sync)?
        }
        Command::Latency(options) => latency::at_rate::run(&options)?,
        Command::Outside(options) => outside::run(&options)?,
        Command::Age(options) => aging::run(&options)?,
        Command::Launch { target, recording, restart, command } => {
            let (pid, measurement) = launch::time(&target, &command)?;
            recording.keep(
                target.conditions(),
                match restart {
                    Some(restart) => restart.label(measurement),
                    None => measurement,
                },
            )?;
            println!("{pid}");
        }
        Command::Report { subject, chart, files } => report(&files, &subject, chart.as_deref())?,
    }
    Ok(())
}

fn report(files: &[PathBuf], subject: &str, chart: Option<&Path>) -> Result<()> {
    let measurements = files.iter().map(|file| results::read(file)).collect::<Result<Vec<_>>>()?.concat();
    let comparisons = report::Comparison::gather(&measurements);
    print!("{}", report::markdown(&comparisons, subject));
    let Some(chart) = chart else { return Ok(()) };
    fs::write(chart, report::svg(&comparisons, subject))
        .with_context(|| format!("writing {}", chart.display()))
}

fn run(chosen: &[&Workload], plan: &Plan, recording: &Recording, sync: results::SyncMode) -> Result<()> {
    for (index, workload) in chosen.iter().enumerate() {
        let step = || {
            let mut session = Session::open(plan)?;
            // Loading on first need lets idle memory be read before it, and one compaction serve all tables.
            if workload.dataset.is_some() {
                workloads::load(&mut session, &chosen[index..])?;
            }
            let mut measurement = if plan.one_at_a_time {
                latency::one_at_a_time::workload(workload, sync, &mut session)?
            } else {
                measure::workload(workload, &mut session)?
            };
            measurement.sync = workload.writes.then_some(sync);
            recording.keep(plan.conditions(), measurement)
        };
        step().with_context(|| format!("workload {}", workload.name))?;
    }
    Ok(())
}
