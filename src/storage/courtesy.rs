//! Keeps background work from holding up requests that share its core.
//!
//! The kernel lets a thread finish its slice, which is milliseconds, even when a request has arrived, and a lower
//! priority does not change that. So long work offers the core to others in short turns.

use std::cell::Cell;
use std::time::{Duration, Instant};

const TURN_MIN: Duration = Duration::from_micros(100);
const TURN_MAX: Duration = Duration::from_millis(4);
/// A third of a busy core.
pub const URGENCY_USUAL: f32 = 0.5;

thread_local! {
    static TURN_END: Cell<Instant> = Cell::new(Instant::now());
    static URGENCY: Cell<f32> = const { Cell::new(URGENCY_USUAL) };
}

/// Sets how long this thread's turns are on a busy core, as a multiple of those of the others.
pub fn set_urgency(urgency: f32) {
    URGENCY.set(urgency);
}

/// Lets waiting threads run, if this one has had its turn. It costs a look at the clock.
pub fn give_way() {
    let start = Instant::now();
    if start >= TURN_END.get() {
        std::thread::yield_now();
        start_turn(start);
    }
}

/// Runs a call that sleeps until the disk answers. The others have the core meanwhile, so a new turn follows.
pub fn sleep_through<T>(call: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = call();
    start_turn(start);
    result
}

/// The longer the others took, the longer the turn, so that work goes on under full load too.
fn start_turn(away_since: Instant) {
    let now = Instant::now();
    TURN_END.set(now + (now - away_since).mul_f32(URGENCY.get()).clamp(TURN_MIN, TURN_MAX));
}

/// Gives way once in every `N` steps, for steps that are too short to be worth a look at the clock.
#[derive(Default)]
pub struct Steps<const N: u32>(u32);

impl<const N: u32> Steps<N> {
    /// Returns whether this was such a step.
    #[inline]
    pub fn take(&mut self) -> bool {
        self.0 = self.0.wrapping_add(1);
        let is_due = self.0.is_multiple_of(N);
        if is_due {
            give_way();
        }
        is_due
    }
}
