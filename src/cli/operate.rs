//! Runs an operation, on the running node or in its place, and prints the result.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use anyhow::{anyhow, ensure};

use super::bar::Bar;
use super::place::Place;
use super::remote;
use crate::admin::{Driver, Operation, Task};
use crate::base::progress::watched;
use crate::base::{Progress, Settings};
use crate::node::DataDirectory;

// What every operation takes besides its own arguments.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    place: Place,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(operation: &Operation, options: Options) -> anyhow::Result<()> {
    operation.drive(options)
}

impl Driver for Options {
    type Outcome = anyhow::Result<()>;

    fn drive<T: Task>(self, name: &str, task: &T) -> anyhow::Result<()> {
        let output = self.obtain(name, task)?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        let printed = match self.json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&output)?),
            false => task.print(&output, &mut out),
        };
        let printed = printed.and_then(|()| out.flush());
        match task.failure(&output) {
            Some(failure) => Err(anyhow!(failure)),
            None => Ok(printed?),
        }
    }
}

impl Options {
    fn obtain<T: Task>(&self, name: &str, task: &T) -> anyhow::Result<T::Output> {
        let settings = || self.place.sources().load().map(|loaded| loaded.settings);
        let data_dir = match &self.place.data_dir {
            Some(path) => path.into(),
            None => settings()?.data_dir,
        };
        if DataDirectory::is_in_use(&data_dir) {
            return remote::run(&data_dir, name, task);
        }
        ensure!(task.works_when_stopped(), "No node is running on {} (see --data-dir)", data_dir.display());
        ensure!(data_dir.is_dir(), "There is no directory {} (see --data-dir)", data_dir.display());
        run_stopped(settings()?, task)
    }
}

fn run_stopped<T: Task>(settings: Settings, task: &T) -> anyhow::Result<T::Output> {
    let _directory = DataDirectory::claim(&settings)?;
    let (progress, bar) = (Progress::default(), Bar::new());
    Ok(watched(|| task.run_stopped(Arc::new(settings), &progress), || bar.show(progress.position()))?)
}
