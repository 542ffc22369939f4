//! `ilion restore`: makes a new node of a snapshot.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use super::place::Place;
use crate::base::fs::Disk;
use crate::node::DataDirectory;
use crate::storage::Restore;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    place: Place,
    /// The snapshot. Its parts on other disks need naming only if they have moved
    #[arg(value_name = "SNAPSHOT_DIR", required = true)]
    parts: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let settings = Arc::new(arguments.place.sources().load()?.settings);
    let restore = Restore::prepare(settings.clone(), Arc::new(Disk), &arguments.parts)?;
    let _directory = DataDirectory::claim(&settings)?;
    let tables = restore.run()?;
    Ok(writeln!(std::io::stdout(), "Restored {tables} table(s) into {}", settings.data_dir.display())?)
}
