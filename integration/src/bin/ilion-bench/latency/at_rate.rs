//! The latency of `mixed` at a fixed rate, while its table is flushed and compacted.
//!
//! A request counts from when it was due, so a stall is charged to every request that it holds up.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, value_parser};
use rustix::process::{Pid, setpriority_process};
use rustix::thread::{gettid, sched_getaffinity, sched_setaffinity};

use super::Times;
use crate::datasets::Dataset;
use crate::goals::Bound;
use crate::job::{Job, Tally};
use crate::measure;
use crate::options::{Plan, Recording, seconds};
use crate::pipeline::{Load, Pipeline};
use crate::results::{Measurement, Run, SyncMode, Unit, grouped};
use crate::session::{Session, administer};
use crate::table_files::TableFiles;
use crate::workloads::{self, Mixed, OptionsLoad, Workload};

const PERCENTILES: [f64; 3] = [50.0, 99.0, 99.9];
/// On each connection, as in the Java driver. Further requests wait in the client, and that time counts.
const IN_FLIGHT_MAX: i16 = 1024;
const RUN_TIME_PER_FLOOR_TIME: u32 = 5;

#[derive(Args)]
#[command(mut_arg("runs", |runs| runs.default_value("1")), mut_arg("seconds", |time| time.default_value("30")))]
#[command(mut_arg("pid", |pid| pid.required(true)), mut_arg("data_dir", |dir| dir.required(true)))]
#[command(mut_arg("admin", |admin| admin.required(true)))]
pub struct Options {
    /// Requests a second. Repeat it for several rates.
    #[arg(long, required = true, value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["in_flight", "one_at_a_time"])]
    rate: Vec<u64>,
    /// What makes the server flush the table.
    #[arg(long, default_value = "admin")]
    flush_by: Flusher,
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
    flush_period: Duration,
    /// How the server syncs its commit log. It labels the figures, and does not change the server.
    #[arg(long)]
    sync: SyncMode,
    #[command(flatten)]
    plan: Plan,
    #[command(flatten)]
    recording: Recording,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flusher {
    /// The --admin command.
    Admin,
    /// The table's memtable_flush_period_in_ms, for Cassandra, whose nodetool takes seconds of CPU.
    TableOption,
    /// A full memtable alone, which takes a run of minutes.
    Size,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { plan, flush_by, flush_period, .. } = options;
    let mut session = Session::open(plan)?;
    workloads::load(&mut session, &[Workload::named("mixed")?])?;
    let set_period = |session: &mut Session, period: Duration| {
        let option = format!("memtable_flush_period_in_ms = {}", period.as_millis());
        session.query(&format!("ALTER TABLE $.{} WITH {option}", Dataset::Rows.table()))
    };
    set_period(&mut session, if *flush_by == Flusher::TableOption { *flush_period } else { Duration::ZERO })?;
    for &rate in &options.rate {
        at_rate(options, &mut session, rate).with_context(|| format!("at {rate} requests a second"))?;
    }
    set_period(&mut session, Duration::ZERO).map(drop)
}

fn at_rate(options: &Options, session: &mut Session, rate: u64) -> Result<()> {
    let plan = &options.plan;
    let mut mixed = OpenLoop::connect(plan, rate, Mixed::new(session)?)?;
    let mut caveats = measure::get_ready(&mut mixed, session)?;
    let (runs, upkeep) = thread::scope(|scope| {
        let (running, until) = mpsc::channel();
        let keeper = scope.spawn(move || keep_flushing(options, &until));
        let runs = (0..plan.runs).map(|_| mixed.run(session, plan.seconds).map(|_| mixed.percentiles()));
        let runs = runs.collect::<Result<Vec<_>>>();
        drop(running);
        anyhow::Ok((runs?, keeper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })?;
    eprintln!("meanwhile {} SSTables were written, and {} compacted away", upkeep.written, upkeep.removed);
    caveats.extend((upkeep.written == 0).then(|| "no flush ended during the run".into()));
    caveats.extend((upkeep.removed == 0).then(|| "no compaction ended during the run".into()));

    let mut floor = OpenLoop::connect(plan, rate, OptionsLoad)?;
    measure::settle(session)?;
    floor.run(session, plan.seconds / RUN_TIME_PER_FLOOR_TIME)?;
    for (nth, percentile) in PERCENTILES.into_iter().enumerate() {
        let measurement = Measurement {
            size: Some(Dataset::Rows.rows(plan)),
            sync: Some(options.sync),
            conditions: vec![format!("{} requests/s", grouped(rate))],
            runs: runs.iter().map(|run| Run::of(run[nth])).collect(),
            caveats: caveats.clone(),
            ..Measurement::new(&format!("p{percentile} latency"), Unit::Microseconds)
        };
        let measurement = measurement.against("OPTIONS", floor.percentiles()[nth], Bound::Open);
        options.recording.keep(plan.conditions(), measurement)?;
    }
    Ok(())
}

struct OpenLoop<L> {
    pipeline: Pipeline,
    load: L,
    rate: u64,
    /// Of the last run.
    times: Times,
}

impl<L> OpenLoop<L> {
    fn connect(plan: &Plan, rate: u64, load: L) -> Result<Self> {
        let pipeline = Pipeline::connect(&plan.target, plan.connections(), IN_FLIGHT_MAX)?;
        Ok(Self { pipeline, load, rate, times: Times::default() })
    }

    fn percentiles(&self) -> [f64; PERCENTILES.len()] {
        PERCENTILES.map(|percentile| self.times.micros_at(percentile))
    }
}

impl<L: Load> Job for OpenLoop<L> {
    fn run(&mut self, _: &mut Session, duration: Duration) -> Result<Tally> {
        self.times = Times::default();
        let (operations, start) =
            (((duration.as_secs_f64() * self.rate as f64) as u64).max(1), Instant::now());
        self.pipeline.run_at(&mut self.load, self.rate, operations, |time| self.times.record(time))?;
        Ok(Tally { operations, elapsed: start.elapsed() })
    }
}

/// Counts of SSTables.
struct Upkeep {
    written: usize,
    removed: usize,
}

/// Flushes the table if that is ours to do, and watches its files, until the sender is dropped.
fn keep_flushing(options: &Options, until: &Receiver<()>) -> Result<Upkeep> {
    let (plan, table) = (&options.plan, Dataset::Rows.table());
    // Sharing the client's core would delay its requests, so this thread and its commands take the server's
    // spare time.
    let server = plan.pid.and_then(|pid| Pid::from_raw(pid as i32));
    sched_setaffinity(None, &sched_getaffinity(server)?)?;
    setpriority_process(Some(gettid()), 19)?;

    let files = TableFiles::of(plan, table)?;
    let mut seen: HashSet<_> = files.sstables();
    let at_first = seen.len();
    while until.recv_timeout(options.flush_period) == Err(RecvTimeoutError::Timeout) {
        if let Some(admin) = plan.admin.as_ref().filter(|_| options.flush_by == Flusher::Admin) {
            administer(admin, &format!("flush {} {table}", plan.keyspace()))?;
        }
        seen.extend(files.sstables());
    }
    let at_last = files.sstables();
    let removed = seen.difference(&at_last).count();
    Ok(Upkeep { written: at_last.len() + removed - at_first, removed })
}
