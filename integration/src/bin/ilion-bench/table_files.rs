//! The files of a table, read from the file system, so that their size means the same for any server.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread::{self, sleep};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::options::Plan;
use crate::process::Process;

const SAMPLE_PERIOD: Duration = Duration::from_millis(10);
/// Long enough for a server to remove the inputs of a compaction that has ended.
const REMOVAL_TIME: Duration = Duration::from_millis(500);

pub struct TableFiles {
    root: PathBuf,
    server: Process,
    /// How the table's directory starts, in Ilion and in Cassandra.
    names: [String; 2],
}

impl TableFiles {
    pub fn of(plan: &Plan, table: &str) -> Result<Self> {
        let (directory, pid) =
            plan.data_dir.as_ref().zip(plan.pid).context("--data-dir and --pid are needed")?;
        let keyspace = plan.keyspace();
        let root = directory.canonicalize().with_context(|| format!("opening {}", directory.display()))?;
        let names = ['.', '/'].map(|separator| format!("/{keyspace}{separator}{table}-"));
        Ok(Self { root, server: Process::new(pid), names })
    }

    /// One file of each, in Ilion and in Cassandra.
    pub fn sstables(&self) -> HashSet<PathBuf> {
        let mut files = Vec::new();
        list(&self.root, &mut files);
        let is_data =
            |name: &Path| [".sst", "-Data.db"].iter().any(|end| name.to_string_lossy().ends_with(end));
        files.into_iter().map(|(name, _)| name).filter(|name| self.holds(name) && is_data(name)).collect()
    }

    /// Snapshots do not count. A file that was removed does, for as long as the server keeps it open.
    pub fn bytes(&self) -> u64 {
        let mut files = self.server.open_files();
        list(&self.root, &mut files);
        let sizes: HashMap<_, _> = (files.iter().filter(|(name, _)| self.holds(name)))
            .filter_map(|(_, handle)| fs::metadata(handle).ok().filter(fs::Metadata::is_file))
            .map(|file| ((file.dev(), file.ino()), file.len()))
            .collect();
        sizes.values().sum()
    }

    pub fn bytes_at_rest(&self) -> Result<u64> {
        let mut earlier = None;
        loop {
            let bytes = self.bytes();
            if earlier.replace(bytes) == Some(bytes) {
                ensure!(bytes > 0, "{} holds no files of the table", self.root.display());
                return Ok(bytes);
            }
            sleep(REMOVAL_TIME);
        }
    }

    /// The most that the table took while `work` ran.
    pub fn peak_during(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<u64> {
        thread::scope(|scope| {
            let (mut peak, worker) = (self.bytes(), scope.spawn(work));
            while !worker.is_finished() {
                sleep(SAMPLE_PERIOD);
                peak = peak.max(self.bytes());
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| peak)
        })
    }

    fn holds(&self, file: &Path) -> bool {
        let Ok(inside) = file.strip_prefix(&self.root) else { return false };
        let path = file.to_string_lossy();
        self.names.iter().any(|name| path.contains(name)) && !inside.iter().any(|part| part == "snapshots")
    }
}

/// Adds each file under `directory`, as its name and a path that opens it. Files come and go meanwhile.
fn list(directory: &Path, files: &mut Vec<(PathBuf, PathBuf)>) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            list(&entry.path(), files);
        } else {
            files.push((entry.path(), entry.path()));
        }
    }
}
