//! `verify` and `scrub`. On a stopped node they begin without the engine, which damage may keep from opening.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Tables, Task};
use crate::base::fs::Disk;
use crate::base::{Progress, Result, Settings};
use crate::query::Context;
use crate::storage::{self, Repair, Verification, verify_stopped};
use crate::system::System;

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Verify {
    #[command(flatten)]
    pub tables: Tables,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Scrub {
    #[command(flatten)]
    #[serde(flatten)]
    pub tables: Tables,
    /// Give up the SSTables that are missing, with all that they held
    #[arg(long)]
    #[serde(default)]
    pub forget_missing: bool,
}

impl Task for Verify {
    type Output = Verification;

    fn run(&self, context: &Context, progress: &Progress) -> Result<Verification> {
        let with_snapshots = self.tables.keyspace.is_none();
        context.engine.verify(
            &|schema| self.tables.resolve_in(schema, &context.system),
            with_snapshots,
            progress,
        )
    }

    fn works_when_stopped(&self) -> bool {
        true
    }

    fn run_stopped(&self, settings: Arc<Settings>, progress: &Progress) -> Result<Verification> {
        let (system, with_snapshots) = (System::of_stopped_node(&settings), self.tables.keyspace.is_none());
        let choose = |schema: &_| self.tables.resolve_in(schema, &system);
        verify_stopped(settings, Arc::new(Disk), &choose, with_snapshots, progress)
    }

    fn print(&self, report: &Verification, out: &mut dyn Write) -> io::Result<()> {
        report.damaged.iter().try_for_each(|finding| writeln!(out, "{}", finding.fault))?;
        let Verification { files, bytes, damaged } = report;
        writeln!(out, "Good files: {files} ({bytes} bytes). Bad files: {}.", damaged.len())
    }

    fn failure(&self, report: &Verification) -> Option<String> {
        let advice =
            "`ilion scrub` salvages what it can, and `ilion clearsnapshot` removes a damaged snapshot";
        (!report.damaged.is_empty()).then(|| format!("Not every file is good. {advice}"))
    }
}

impl Task for Scrub {
    type Output = Vec<Repair>;

    fn run(&self, context: &Context, progress: &Progress) -> Result<Vec<Repair>> {
        let choose = |schema: &_| self.tables.resolve_in(schema, &context.system);
        storage::Scrub::new(&choose, self.forget_missing, progress).running(&context.engine)
    }

    fn works_when_stopped(&self) -> bool {
        true
    }

    fn run_stopped(&self, settings: Arc<Settings>, progress: &Progress) -> Result<Vec<Repair>> {
        let system = System::of_stopped_node(&settings);
        let choose = |schema: &_| self.tables.resolve_in(schema, &system);
        storage::Scrub::new(&choose, self.forget_missing, progress).stopped(settings, Arc::new(Disk))
    }

    fn print(&self, repairs: &Vec<Repair>, out: &mut dyn Write) -> io::Result<()> {
        if repairs.is_empty() {
            return writeln!(out, "No damage was found.");
        }
        for Repair { finding, refusal, kept, lost } in repairs {
            writeln!(out, "{}", finding.fault)?;
            match refusal {
                Some(refusal) => writeln!(out, "  Not mended: {refusal}")?,
                None if lost.is_empty() => writeln!(out, "  Mended, and nothing was lost")?,
                None => {}
            }
            for loss in lost {
                writeln!(
                    out,
                    "  Lost from {}: {}",
                    loss.table.as_deref().unwrap_or("any table"),
                    loss.description
                )?;
            }
            kept.iter().try_for_each(|kept| writeln!(out, "  The original is kept as {}", kept.display()))?;
        }
        if repairs.iter().any(|repair| !repair.lost.is_empty()) {
            writeln!(
                out,
                "Lost writes may include overwrites and tombstones, so older or deleted data may show again."
            )?;
        }
        Ok(())
    }

    fn failure(&self, repairs: &Vec<Repair>) -> Option<String> {
        repairs.iter().any(|repair| repair.refusal.is_some()).then(|| "Not every file was mended".into())
    }
}
