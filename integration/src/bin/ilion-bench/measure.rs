//! Measures one workload: set it up, let the server settle, warm it, run it, and check what it left.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::time::{ClockId, clock_gettime};

use crate::job::{Job, Tally};
use crate::process::Process;
use crate::results::{Measurement, Run, Unit};
use crate::session::Session;
use crate::workloads::Workload;

const WARMUP_STEP: Duration = Duration::from_secs(1);
const SETTLE_STEP: Duration = Duration::from_millis(200);
const SETTLE_STEPS_MAX: u32 = 50;
/// Threads that take less of one core than this are idle.
const IDLE_SHARE: f64 = 0.06;
/// A client that takes more of one core than this may be what limits the rate.
const CLIENT_SHARE_MAX: f64 = 0.8;

pub fn workload(workload: &Workload, session: &mut Session) -> Result<Measurement> {
    let measurement = job(blank(workload, session)?, &mut *(workload.start)(session)?, session)?;
    session.drop_scratch_tables()?;
    Ok(measurement)
}

/// A workload's measurement with no runs yet. Take it before the workload starts.
pub fn blank(workload: &Workload, session: &mut Session) -> Result<Measurement> {
    let mut measurement = Measurement::new(workload.name, workload.unit);
    measurement.size = workload.size(session.plan);
    if let Some(dataset) = workload.dataset
        && dataset.is_compacted(session)? != Some(true)
    {
        measurement.caveats.push("the table was not flushed and compacted, for want of --admin".into());
    }
    Ok(measurement)
}

/// Adds the runs of a job that is set up, and their caveats, to `measurement`.
pub fn job(mut measurement: Measurement, job: &mut dyn Job, session: &mut Session) -> Result<Measurement> {
    measurement.caveats.extend(get_ready(job, session)?);
    for _ in 0..session.plan.runs {
        measurement.runs.push(run(job, session, measurement.unit)?);
    }
    if measurement.median(|run| Some(run.client_share)).is_some_and(|share| share > CLIENT_SHARE_MAX) {
        measurement.caveats.push("the client was nearly saturated, so the server may be faster".into());
    }
    job.verify(session)?;
    measurement.caveats.extend(job.remark());
    Ok(measurement)
}

/// Lets the server settle, and warms it. Returns the caveats.
pub fn get_ready(job: &mut dyn Job, session: &mut Session) -> Result<Vec<String>> {
    let busy = (!settle(session)?).then_some("the server was busy before the workload began");
    let cold =
        (!warm_up(job, session)?).then_some("the server's compiler was still busy when the warm-up ended");
    Ok(busy.into_iter().chain(cold).map(String::from).collect())
}

/// Waits for background work to end. Returns whether it did.
pub fn settle(session: &Session) -> Result<bool> {
    let Some(server) = &session.server else { return Ok(true) };
    for _ in 0..SETTLE_STEPS_MAX {
        let before = server.cpu_time()?;
        sleep(SETTLE_STEP);
        if server.cpu_time()?.saturating_sub(before) < SETTLE_STEP.mul_f64(2.0 * IDLE_SHARE) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Runs the job until the server's compiler threads are idle. Returns whether they got there.
fn warm_up(job: &mut dyn Job, session: &mut Session) -> Result<bool> {
    let compiler_time = |session: &Session| session.server.as_ref().map(Process::compiler_time).transpose();
    let (plan, start) = (session.plan, Instant::now());
    loop {
        let (before, step) = (compiler_time(session)?.unwrap_or_default(), Instant::now());
        job.run(session, if before.is_zero() { plan.warmup } else { WARMUP_STEP })?;
        let compiling = compiler_time(session)?.unwrap_or_default().saturating_sub(before);
        let is_idle = compiling <= step.elapsed().mul_f64(IDLE_SHARE);
        if start.elapsed() >= if is_idle { plan.warmup } else { plan.warmup_max.max(plan.warmup) } {
            return Ok(is_idle);
        }
    }
}

pub fn run(job: &mut dyn Job, session: &mut Session, unit: Unit) -> Result<Run> {
    let server_time = |session: &Session| session.server.as_ref().map(Process::cpu_time).transpose();
    let client_time = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let (server_before, client_before, start) = (server_time(session)?, client_time()?, Instant::now());
    let Tally { operations, elapsed } = job.run(session, session.plan.seconds)?;
    let (client_cpu, wall_time) = (client_time()? - client_before, start.elapsed());
    let server_cpu =
        server_time(session)?.zip(server_before).map(|(after, before)| after.saturating_sub(before));

    let micros_each = |time: Duration| time.as_secs_f64() * 1e6 / operations as f64;
    let needs_pid = "this workload needs --pid";
    let value = match unit {
        Unit::RequestsPerSecond | Unit::RowsPerSecond => operations as f64 / elapsed.as_secs_f64(),
        Unit::Milliseconds => micros_each(elapsed) / 1e3,
        Unit::Microseconds => micros_each(elapsed),
        Unit::CpuMicroseconds => micros_each(server_cpu.context(needs_pid)?),
        Unit::Mebibytes => session.server.as_ref().context(needs_pid)?.resident_mebibytes()?,
    };
    let has_cost = unit != Unit::Mebibytes;
    Ok(Run {
        value,
        operations,
        seconds: elapsed.as_secs_f64(),
        server_cpu_micros: server_cpu.filter(|_| has_cost).map(micros_each),
        client_cpu_micros: has_cost.then(|| micros_each(client_cpu)),
        client_share: client_cpu.div_duration_f64(wall_time),
    })
}
