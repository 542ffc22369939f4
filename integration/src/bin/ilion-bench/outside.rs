//! Measures a command that is not ours, such as another load tool or cqlsh, the way a workload is measured.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};

use crate::job::Repeated;
use crate::measure;
use crate::options::{Plan, Recording};
use crate::results::{Measurement, SyncMode, Unit};
use crate::session::Session;

#[derive(Args)]
pub struct Options {
    /// The figure's name in reports.
    name: String,
    /// How many requests the command sends. The figure is then the server's CPU time for each, and otherwise
    /// the time that the command takes.
    #[arg(long, requires = "pid", value_parser = value_parser!(u64).range(1..))]
    requests: Option<u64>,
    /// How the server syncs its commit log, if the command writes. It labels the figure.
    #[arg(long)]
    sync: Option<SyncMode>,
    #[command(flatten)]
    plan: Plan,
    #[command(flatten)]
    recording: Recording,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(Options { name, requests, sync, plan, recording, command }: &Options) -> Result<()> {
    let (program, arguments) = command.split_first().context("no command")?;
    let mut job = Repeated::new(requests.unwrap_or(1), |_: &mut Session| {
        let start = Instant::now();
        let status = Command::new(program).args(arguments).stdout(Stdio::null()).status();
        let status = status.with_context(|| format!("starting {program}"))?;
        ensure!(status.success(), "{program} failed with {status}");
        Ok(start.elapsed())
    });
    let unit = if requests.is_some() { Unit::CpuMicroseconds } else { Unit::Milliseconds };
    let measurement = Measurement { sync: *sync, ..Measurement::new(name, unit) };
    let mut measurement = measure::job(measurement, &mut job, &mut Session::open(plan)?)?;
    measurement.runs.iter_mut().for_each(|run| run.client_cpu_micros = None);
    recording.keep(plan.conditions(), measurement)
}
