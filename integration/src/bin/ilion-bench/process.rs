//! Reads a process's CPU time, memory and cores from Linux.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::thread::{Pid, sched_getaffinity, sched_setaffinity};

#[derive(Clone)]
pub struct Process(PathBuf);

impl Process {
    pub fn new(pid: u32) -> Self {
        Self(format!("/proc/{pid}").into())
    }

    /// User and system time of all threads, finished ones included, in steps of a clock tick.
    /// A JVM's compiler is left out, as its work ends once the server is warm.
    pub fn cpu_time(&self) -> Result<Duration> {
        Ok(read_stat(&self.0)?.1.saturating_sub(self.compiler_time()?))
    }

    /// The CPU time of a JVM's just-in-time compiler threads. Zero for any other program.
    pub fn compiler_time(&self) -> Result<Duration> {
        // A thread may end between the listing and the read.
        let threads =
            fs::read_dir(self.0.join("task"))?.filter_map(|entry| read_stat(&entry.ok()?.path()).ok());
        Ok(threads.filter(|(name, _)| name.contains("Compiler")).map(|(_, time)| time).sum())
    }

    /// Runs `work` on this thread, moved to the cores that the process may use.
    pub fn on_its_cores<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let pid = Pid::from_raw(self.field("status", "Pid:")?.try_into()?);
        let own_cores = sched_getaffinity(None)?;
        sched_setaffinity(None, &sched_getaffinity(pid)?)?;
        let result = work();
        sched_setaffinity(None, &own_cores)?;
        result
    }

    pub fn resident_mebibytes(&self) -> Result<f64> {
        Ok(self.field("status", "VmRSS:")? as f64 / 1024.0)
    }

    /// The most that was resident at once since the process started.
    pub fn peak_mebibytes(&self) -> Result<f64> {
        Ok(self.field("status", "VmHWM:")? as f64 / 1024.0)
    }

    /// What the process has sent to disks, or has left in the page cache for them.
    pub fn written_bytes(&self) -> Result<u64> {
        self.field("io", "write_bytes:")
    }

    /// The name of each open file, and a path that reaches it even if it was removed.
    pub fn open_files(&self) -> Vec<(PathBuf, PathBuf)> {
        let links = fs::read_dir(self.0.join("fd")).into_iter().flatten().flatten();
        links.filter_map(|link| Some((fs::read_link(link.path()).ok()?, link.path()))).collect()
    }

    fn field(&self, file: &str, name: &str) -> Result<u64> {
        let text = read(&self.0.join(file))?;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        Ok(value.with_context(|| format!("the process's {file} lacks {name}"))?.parse()?)
    }
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("reading {}", file.display()))
}

fn read_stat(directory: &Path) -> Result<(String, Duration)> {
    let stat = read(&directory.join("stat"))?;
    let (name, ticks) = parse_stat(&stat).context("an unknown layout of /proc's stat file")?;
    Ok((name.into(), Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32))
}

/// The name and the sum of `utime` and `stime`. A name may hold spaces and parentheses.
fn parse_stat(stat: &str) -> Option<(&str, u64)> {
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
    let ticks = fields.split_whitespace().skip(11).take(2).map(|field| field.parse::<u64>().ok());
    Some((name, ticks.sum::<Option<u64>>()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn stat_gives_own_time_and_not_that_of_children() {
        let stat = "77 (C2 (x) Compiler) S 1 77 77 0 -1 4194368 900 0 3 0 1200 34 5 6 20 0 60 0";
        assert_eq!(super::parse_stat(stat), Some(("C2 (x) Compiler", 1234)));
    }
}
