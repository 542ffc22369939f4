//! What an operation must provide: how it runs, on a running or a stopped node, and how its result is printed.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::fs::Disk;
use crate::base::{Clock, Metrics, Progress, Result, Settings};
use crate::query::{Context, schema_script};
use crate::require;
use crate::storage::Engine;
use crate::system::System;

/// One operation's arguments. They travel to the node as JSON, so a path among them must be made absolute when
/// it is parsed.
pub trait Task: Serialize + Sync {
    /// What the node answers with, and `--json` prints.
    type Output: Serialize + DeserializeOwned + Send;

    /// Runs on the node, on a thread that may block.
    fn run(&self, context: &Context, progress: &Progress) -> Result<Self::Output>;

    /// Whether [`Self::run_stopped`] stands in when no node is running.
    fn works_when_stopped(&self) -> bool {
        false
    }

    /// Runs in the command's own process, which holds the locks of the data directories. By default it opens
    /// the engine, with no ports, and does the same as on a running node.
    fn run_stopped(&self, settings: Arc<Settings>, progress: &Progress) -> Result<Self::Output> {
        let directory = &settings.data_dir;
        require!(
            directory.join("manifest").exists(),
            "{} holds no node (see --data-dir)",
            directory.display()
        );
        let (clock, metrics) = (Arc::new(Clock::system()), Arc::new(Metrics::new()));
        let engine =
            Engine::open(settings.clone(), clock.clone(), Arc::new(Disk), metrics.clone(), schema_script)?;
        let system = System::of_stopped_node(&settings);
        let context = Context { settings, clock, metrics, engine, system };
        let output = self.run(&context, progress)?;
        context.engine.shut_down().map(|()| output)
    }

    /// Writes the result for people to read.
    fn print(&self, _output: &Self::Output, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    /// Why the command fails although it has a result to print, as a check does that finds damage.
    fn failure(&self, _output: &Self::Output) -> Option<String> {
        None
    }
}
