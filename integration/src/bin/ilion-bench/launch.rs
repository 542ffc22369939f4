//! Times a server from its launch to its first answered query.

use std::io::stderr;
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::options::Target;
use crate::results::{Measurement, Unit};
use crate::waiting::time_until;

const LAUNCH_TIME_MAX: Duration = Duration::from_mins(3);

/// Returns the command's pid. The command may be the server, or a script that starts one and succeeds.
pub fn time(target: &Target, command: &[String]) -> Result<(u32, Measurement)> {
    let address = target.address;
    ensure!(TcpStream::connect(address).is_err(), "a server already answers on {address}");
    let (program, arguments) = command.split_first().context("no command")?;
    let start = Instant::now();
    // Our standard output carries the pid, and its reader must not wait for the server to close it.
    let child = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(stderr()).spawn();
    let mut child = child.with_context(|| format!("starting {program}"))?;
    let ask = || anyhow::Ok(target.connect()?.query("SELECT release_version FROM system.local")?);
    let time = time_until(start, Duration::ZERO, |elapsed| {
        let Err(error) = ask() else { return Ok(true) };
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{program} failed with {status}");
        }
        if elapsed > LAUNCH_TIME_MAX {
            child.kill()?;
            bail!("no answer from {address} after {LAUNCH_TIME_MAX:?}: {error:#}");
        }
        Ok(false)
    })?;
    Ok((child.id(), Measurement::single("launch", Unit::Milliseconds, time.as_secs_f64() * 1e3)))
}
