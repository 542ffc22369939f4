//! Functions of time: the present, conversions, timeuuid bounds, `floor`, and adding a duration.
//!
//! An instant is milliseconds since 1970, whether it came as a timestamp, a date or a timeuuid.

use std::sync::LazyLock;

use bumpalo::Bump;

use super::{Body, Call, Catalog};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::types::calendar::{self, DATE_EPOCH, MILLIS_PER_DAY};
use crate::types::timeuuid::{self, TICKS_PER_MILLI};
use crate::types::{CqlType, Duration, number};
use crate::{invalid, require};

/// Without their underscores.
pub const MONOTONIC: [&str; 6] =
    ["floor", "todate", "totimestamp", "tounixtimestamp", "dateof", "unixtimestampof"];

const NANOS_PER_MILLI: i64 = 1_000_000;

pub(super) fn register(catalog: &mut Catalog) {
    use CqlType::{BigInt, Date, Duration, Time, TimeUuid, Timestamp, Uuid};
    let random = Body::Volatile(|execution| execution.arena.alloc(uuid::Uuid::new_v4().into_bytes()));
    catalog.add("uuid", &[], Uuid, random);
    catalog.add("now", &[], TimeUuid, Body::Volatile(unique_timeuuid));
    let mut add = |name, parameters: &[CqlType], result, body| {
        catalog.add_with_old_name(name, parameters, result, body)
    };
    add("current_timeuuid", &[], TimeUuid, Body::Volatile(unique_timeuuid));
    add("current_timestamp", &[], Timestamp, Body::Volatile(|execution| present(&Timestamp, execution)));
    add("current_date", &[], Date, Body::Volatile(|execution| present(&Date, execution)));
    add("current_time", &[], Time, Body::Volatile(time_of_day));
    // Timeuuids of one tick sort by their last bytes as signed numbers.
    add("min_timeuuid", &[Timestamp], TimeUuid, Body::Strict(|call| Ok(bound(call, 0, 0x80))));
    add(
        "max_timeuuid",
        &[Timestamp],
        TimeUuid,
        Body::Strict(|call| Ok(bound(call, TICKS_PER_MILLI - 1, 0x7f))),
    );
    for from in [TimeUuid, Timestamp, Date] {
        for (name, to) in [("to_date", Date), ("to_timestamp", Timestamp), ("to_unix_timestamp", BigInt)] {
            if from != to {
                add(name, std::slice::from_ref(&from), to, Body::Strict(convert));
            }
        }
    }
    catalog.add("dateof", &[TimeUuid], Timestamp, Body::Strict(convert));
    catalog.add("unixtimestampof", &[TimeUuid], BigInt, Body::Strict(convert));
    for (from, to) in [(Timestamp, Timestamp), (TimeUuid, Timestamp), (Date, Date)] {
        let parameters = [from, Duration, to.clone()];
        catalog.add("floor", &parameters[..2], to.clone(), Body::Strict(floor));
        catalog.add("floor", &parameters, to, Body::Strict(floor));
    }
    catalog.add("floor", &[Time, Duration], Time, Body::Strict(floor_time));
}

fn instant(call: &Call, at: usize) -> i64 {
    let value = call.bytes(at);
    match call.function.parameters[at] {
        CqlType::Date => (i64::from(number::integer(value) as u32) - DATE_EPOCH) * MILLIS_PER_DAY,
        CqlType::TimeUuid => timeuuid::micros(value) / 1000,
        _ => number::integer(value),
    }
}

/// As a date, or else as a timestamp or bigint.
fn encode<'a>(ty: &CqlType, instant: i64, arena: &'a Bump) -> &'a [u8] {
    match ty {
        // Like Cassandra, this rounds an instant before 1970 towards the later day.
        CqlType::Date => arena.alloc(((instant.div_euclid(1000) / 86_400 + DATE_EPOCH) as u32).to_be_bytes()),
        _ => arena.alloc(instant.to_be_bytes()),
    }
}

fn duration(call: &Call, at: usize) -> Result<Duration> {
    Duration::decode(call.bytes(at)).ok_or_else(|| invalid!("Invalid duration in call to {}", call.function))
}

pub(super) fn convert<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    Ok(encode(&call.function.result, instant(call, 0), call.arena))
}

fn present<'a>(ty: &CqlType, execution: &Execution<'a>) -> &'a [u8] {
    encode(ty, execution.now.0.div_euclid(1000), execution.arena)
}

fn time_of_day<'a>(execution: &Execution<'a>) -> &'a [u8] {
    execution.arena.alloc((execution.now.0.rem_euclid(MILLIS_PER_DAY * 1000) * 1000).to_be_bytes())
}

/// The timeuuid `ticks` after the start of the argument's millisecond.
fn bound<'a>(call: &Call<'a, '_>, ticks: i64, filler: u8) -> &'a [u8] {
    let ticks = instant(call, 0).wrapping_mul(TICKS_PER_MILLI).wrapping_add(ticks);
    call.arena.alloc(timeuuid::at(ticks, [filler; 8]))
}

/// Greater than every one that this node gave before.
fn unique_timeuuid<'a>(execution: &Execution<'a>) -> &'a [u8] {
    // Random but for the variant, and for the multicast bit that tells it from a network address.
    static NODE: LazyLock<[u8; 8]> =
        LazyLock::new(|| (uuid::Uuid::new_v4().as_u64_pair().1 | 1 << 40).to_be_bytes());
    execution.arena.alloc(timeuuid::at(execution.context.clock.issue_tick(execution.now), *NODE))
}

/// Months since the year 0.
fn month_of(instant: i64) -> i64 {
    let (year, month, _) = calendar::civil_from_days(instant.div_euclid(MILLIS_PER_DAY));
    year * 12 + i64::from(month) - 1
}

/// A day that the month does not have becomes its last.
fn add_months(instant: i64, months: i64) -> i64 {
    if months == 0 {
        return instant;
    }
    let (_, _, day) = calendar::civil_from_days(instant.div_euclid(MILLIS_PER_DAY));
    let target = month_of(instant) + months;
    let (year, month) = (target.div_euclid(12), target.rem_euclid(12) as u32 + 1);
    let days = calendar::days_from_civil(year, month, day.min(calendar::days_in_month(year, month)));
    days.wrapping_mul(MILLIS_PER_DAY).wrapping_add(instant.rem_euclid(MILLIS_PER_DAY))
}

/// The part of a duration that is not months.
fn fixed_millis(duration: Duration) -> i64 {
    i64::from(duration.days) * MILLIS_PER_DAY + duration.nanoseconds / NANOS_PER_MILLI
}

/// A timestamp or date, plus or minus a duration.
pub(super) fn shift<'a>(call: &Call<'a, '_>, backwards: bool) -> Result<&'a [u8]> {
    let (ty, by) = (&call.function.result, duration(call, 1)?);
    require!(
        *ty != CqlType::Date || by.nanoseconds == 0,
        "The duration must have a day precision. Was: {by}"
    );
    require!(
        by.nanoseconds % NANOS_PER_MILLI == 0,
        "The duration must have a millisecond precision. Was: {by}"
    );
    let sign = if backwards { -1 } else { 1 };
    let shifted =
        add_months(instant(call, 0), sign * i64::from(by.months)).wrapping_add(sign * fixed_millis(by));
    Ok(encode(ty, shifted, call.arena))
}

fn check_forwards(step: Duration) -> Result<()> {
    require!(
        step.months >= 0 && step.days >= 0 && step.nanoseconds >= 0,
        "Negative durations are not supported by the floor function"
    );
    Ok(())
}

/// The last instant, not after the argument, that is a whole number of steps from the start.
fn floor<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    let (ty, time, step) = (&call.function.result, instant(call, 0), duration(call, 1)?);
    let start = if call.arguments.len() == 3 { instant(call, 2) } else { 0 };
    require!(
        *ty != CqlType::Date || step.nanoseconds == 0,
        "The floor on date values cannot be computed for the {step} duration as precision is below 1 day"
    );
    require!(
        step.nanoseconds % NANOS_PER_MILLI == 0,
        "The floor cannot be computed for the {step} duration as precision is below 1 millisecond"
    );
    require!(start <= time, "The floor function starting time is greater than the provided time");
    check_forwards(step)?;
    let (months, millis) = (i64::from(step.months), fixed_millis(step));
    if months == 0 {
        let excess = time.abs_diff(start).checked_rem(millis as u64).unwrap_or(0);
        return Ok(encode(ty, time - excess as i64, call.arena));
    }
    let after =
        |steps: i64| i128::from(add_months(start, steps * months)) + i128::from(steps) * i128::from(millis);
    let (mut low, mut high) = (0, (month_of(time) - month_of(start)) / months);
    // Cassandra counts a step of whole months by the month alone, whatever the day.
    if millis == 0 {
        low = high;
    }
    while low < high {
        let middle = high - (high - low) / 2;
        (low, high) = if after(middle) <= time.into() { (middle, high) } else { (low, middle - 1) };
    }
    Ok(encode(ty, after(low) as i64, call.arena))
}

fn floor_time<'a>(call: &Call<'a, '_>) -> Result<&'a [u8]> {
    let (time, step) = (number::integer(call.bytes(0)), duration(call, 1)?);
    check_forwards(step)?;
    require!(
        step.months == 0 && step.days == 0 && step.nanoseconds <= MILLIS_PER_DAY * NANOS_PER_MILLI,
        "For time values, the floor can only be computed for durations smaller that a day"
    );
    Ok(call.arena.alloc((time - time.checked_rem(step.nanoseconds).unwrap_or(0)).to_be_bytes()))
}
