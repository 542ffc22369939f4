//! The median round trip of a lone request, against that of OPTIONS, plus a sync if the request waits for one.
//!
//! The three take turns, so that a machine whose speed drifts slows them alike.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Times;
use crate::goals::Bound;
use crate::job::{Job, Tally};
use crate::measure;
use crate::results::{Measurement, Run, SyncMode, Unit};
use crate::session::Session;
use crate::workloads::Workload;

const GOAL: Bound = Bound::AtMost(1.2);
/// The first of a turn finds the other side asleep and its caches cold, and so stays out of the median.
const STEPS_PER_TURN: u64 = 20;

pub fn workload(workload: &Workload, sync: SyncMode, session: &mut Session) -> Result<Measurement> {
    ensure!(workload.unit == Unit::RequestsPerSecond, "--one-at-a-time is for workloads of requests");
    let disk = (workload.writes && sync == SyncMode::Group)
        .then(|| {
            Disk::open(session.plan.data_dir.as_deref().context("the floor of a sync needs --data-dir")?)
        })
        .transpose()?;
    let floor_name = if disk.is_some() { "OPTIONS and a sync" } else { "OPTIONS" };
    let mut measurement = Measurement { unit: Unit::Microseconds, ..measure::blank(workload, session)? };
    let (request, options) = ((workload.start)(session)?, (Workload::named("options")?.start)(session)?);
    let mut turns = Turns { request, options, disk, times: Default::default() };
    measurement.caveats.extend(measure::get_ready(&mut turns, session)?);

    let mut floor = Measurement::new(floor_name, Unit::Microseconds);
    for _ in 0..session.plan.runs {
        turns.run(session, session.plan.seconds)?;
        let [request, options, sync] = turns.times.each_ref().map(|times| times.micros_at(50.0));
        measurement.runs.push(Run::of(request));
        floor.runs.push(Run::of(options + sync));
    }
    turns.request.verify(session)?;
    session.drop_scratch_tables()?;
    Ok(measurement.against(floor_name, floor.value().context("no runs")?, GOAL))
}

struct Turns {
    request: Box<dyn Job>,
    options: Box<dyn Job>,
    disk: Option<Disk>,
    /// Of those three, in the last run.
    times: [Times; 3],
}

impl Job for Turns {
    fn run(&mut self, session: &mut Session, duration: Duration) -> Result<Tally> {
        self.times = Default::default();
        let ([request, options, sync], start) = (&mut self.times, Instant::now());
        let mut operations = 0;
        while operations == 0 || start.elapsed() < duration {
            turn(request, || Ok(self.request.run(session, Duration::ZERO)?.elapsed))?;
            operations += STEPS_PER_TURN;
            turn(options, || Ok(self.options.run(session, Duration::ZERO)?.elapsed))?;
            if let Some(disk) = &mut self.disk {
                // A disk interrupts one core, and a sync from any other takes longer.
                let mut syncs = || turn(sync, || disk.write_and_sync());
                match &session.server {
                    Some(server) => server.on_its_cores(syncs)?,
                    None => syncs()?,
                }
            }
        }
        Ok(Tally { operations, elapsed: start.elapsed() })
    }
}

fn turn(times: &mut Times, mut step: impl FnMut() -> Result<Duration>) -> Result<()> {
    (0..STEPS_PER_TURN).try_for_each(|_| step().map(|time| times.record(time)))
}

/// A file that is written already, so that a sync has no size or extent to record: the cheapest that there is.
struct Disk {
    file: File,
    offset: u64,
}

impl Disk {
    const FILE_BYTES: u64 = 1 << 20;
    const RECORD: [u8; 256] = [1; _];

    fn open(directory: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(directory);
        let file = file.with_context(|| format!("making a file in {}", directory.display()))?;
        // One large write would leave large pages in the cache, and each sync would then write a whole one.
        for offset in (0..Self::FILE_BYTES).step_by(Self::RECORD.len()) {
            file.write_all_at(&Self::RECORD, offset)?;
        }
        file.sync_all()?;
        Ok(Self { file, offset: 0 })
    }

    fn write_and_sync(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.file.write_all_at(&Self::RECORD, self.offset)?;
        self.file.sync_data()?;
        self.offset = (self.offset + Self::RECORD.len() as u64) % Self::FILE_BYTES;
        Ok(start.elapsed())
    }
}
