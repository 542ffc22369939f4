//! The cases of the storage engine: each puts a table in a bad state, and compares it with a good one.
//!
//! Unlike a workload, a case gives several figures, and each carries its baseline and its goal.

mod churn;
mod compaction;
mod dead_rows;
mod disk;
mod outgrow;
mod overwrites;
mod wide_row;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, value_parser};
use ilion_integration::wire::Frame;

use crate::goals::Bound;
use crate::job::Pipelined;
use crate::measure;
use crate::options::{Plan, Recording, seconds};
use crate::pipeline::{Load, Pipeline};
use crate::process::Process;
use crate::results::{Measurement, Unit};
use crate::session::{Session, administer};
use crate::workloads::ROW_INPUTS;

const TWICE: Bound = Bound::AtMost(2.0);
const MEBIBYTE: f64 = (1 << 20) as f64;

type Case = fn(&mut Study) -> Result<()>;

/// Peak memory is that of the whole process, so `outgrow` comes first.
const CASES: [(&str, Case); 10] = [
    ("outgrow", outgrow::outgrow),
    ("truncate", outgrow::truncate),
    ("dead-rows", dead_rows::all),
    ("playlist", overwrites::playlist),
    ("list", overwrites::list),
    ("wide-row", wide_row::seek),
    ("compression", wide_row::compressed),
    ("churn", churn::churn),
    ("compaction", compaction::major),
    ("disk", disk::loaded_tables),
];

#[derive(Args)]
#[command(mut_arg("edits", |edits| edits.default_value("1000000").help("Edits of the playlist and the list")))]
#[command(mut_arg("pid", |pid| pid.required(true)), mut_arg("admin", |admin| admin.required(true)))]
#[command(mut_arg("data_dir", |directory| directory.required(true)))]
pub struct Options {
    /// The default is all.
    #[arg(value_parser = PossibleValuesParser::new(CASES.map(|(name, _)| name)))]
    cases: Vec<String>,
    #[command(flatten)]
    plan: Plan,
    #[command(flatten)]
    recording: Recording,
    /// Dead rows in the way of the five live ones.
    #[arg(long, default_value_t = 300_000, value_parser = value_parser!(u64).range(100..1 << 30))]
    dead_rows: u64,
    /// A table has settled once its files have not changed for this long.
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    calm: std::time::Duration,
}

/// When a server that is launched again was stopped.
#[derive(Clone, Copy, ValueEnum)]
pub enum Restart {
    /// After a flush, with no log to replay.
    Flushed,
    /// In the middle of writes.
    Writing,
}

impl Restart {
    pub fn label(self, launch: Measurement) -> Measurement {
        let (name, bound) = match self {
            Self::Flushed => ("restart", Bound::AtMost(1_000.0)),
            Self::Writing => ("restart with log replay", Bound::Open),
        };
        Measurement { workload: name.into(), ..launch }.within(bound)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let Options { plan, cases, .. } = options;
    let is_chosen = |name: &str| cases.is_empty() || cases.iter().any(|each| each == name);
    let (pid, admin) = plan.pid.zip(plan.admin.as_deref()).context("--pid and --admin are needed")?;
    for (name, case) in CASES.iter().filter(|(name, _)| is_chosen(name)) {
        plan.inputs.check_among(if *name == "compaction" { ROW_INPUTS } else { &[] }, name)?;
        let mut study = Study { session: Session::open(plan)?, server: Process::new(pid), admin, options };
        case(&mut study)
            .and_then(|()| study.session.drop_scratch_tables())
            .with_context(|| format!("case {name}"))?;
    }
    Ok(())
}

/// What a case works with.
struct Study<'a> {
    session: Session<'a>,
    server: Process,
    admin: &'a str,
    options: &'a Options,
}

impl Study<'_> {
    fn operate(&self, verb: &str, table: &str) -> Result<()> {
        administer(self.admin, &format!("{verb} {} {table}", self.options.plan.keyspace()))
    }

    fn flush_and_compact(&self, table: &str) -> Result<()> {
        self.operate("flush", table)?;
        self.operate("compact", table)
    }

    /// Measures a pipelined load the way a workload is measured.
    fn measure(&mut self, name: &str, unit: Unit, load: impl Load) -> Result<Measurement> {
        let mut job = Pipelined(Pipeline::planned(self.session.plan)?, load);
        measure::job(Measurement::new(name, unit), &mut job, &mut self.session).context(name.to_owned())
    }

    /// The server's CPU time for each request.
    fn cost(&mut self, name: &str, load: impl Load) -> Result<Measurement> {
        self.measure(name, Unit::CpuMicroseconds, load)
    }

    fn keep(&self, size: u64, measurement: Measurement) -> Result<()> {
        self.options
            .recording
            .keep(self.options.plan.conditions(), Measurement { size: Some(size), ..measurement })
    }

    /// Keeps a figure with the figure that it is held against.
    fn compare(
        &self,
        size: u64,
        mut figure: Measurement,
        baseline: &Measurement,
        bound: Bound,
    ) -> Result<()> {
        figure.caveats.extend_from_slice(&baseline.caveats);
        let value = baseline.value().context("a baseline with no runs")?;
        self.keep(size, figure.against(&baseline.workload, value, bound))
    }
}

fn mebibytes(name: &str, bytes: u64) -> Measurement {
    Measurement::single(name, Unit::Mebibytes, bytes as f64 / MEBIBYTE)
}

fn expect_no_warning(frame: &Frame) -> Result<()> {
    ensure!(frame.flags == 0, "a warning: {:?}", frame.reply()?.warnings);
    Ok(())
}
