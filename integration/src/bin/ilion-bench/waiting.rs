//! Times something whose end can only be asked for.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;

/// Returns the time from `start` until `is_done`, which gets the time so far.
///
/// The pause between tries grows, so that a slow server loses next to no CPU to them. It overstates the time
/// by at most `pause_min` or 1%, whichever is more.
pub fn time_until(
    start: Instant,
    pause_min: Duration,
    mut is_done: impl FnMut(Duration) -> Result<bool>,
) -> Result<Duration> {
    while !is_done(start.elapsed())? {
        sleep(pause_min.max(start.elapsed() / 100));
    }
    Ok(start.elapsed())
}
