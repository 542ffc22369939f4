//! The `duration` type: three vints on the wire, and `1h30m` or one of three ISO 8601 forms as text.

use std::fmt;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::vint;
use crate::base::Result;
use crate::{invalid, require};

/// A `duration` value. Its three parts never differ in sign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Duration {
    pub months: i32,
    pub days: i32,
    pub nanoseconds: i64,
}

struct Unit {
    symbol: &'static str,
    name: &'static str,
    /// The index in [`PARTS`] of what the unit counts.
    part: usize,
    size: u64,
}

/// The longest vints of two 32-bit numbers and a 64-bit one.
const ENCODED_BYTES_MAX: usize = 5 + 5 + 9;

/// The name and the greatest value of each part.
const PARTS: [(&str, u64); 3] =
    [("months", i32::MAX as u64), ("days", i32::MAX as u64), ("nanoseconds", i64::MAX as u64)];

/// In the order in which they must be written.
const UNITS: [Unit; 10] = [
    Unit { symbol: "y", name: "years", part: 0, size: 12 },
    Unit { symbol: "mo", name: "months", part: 0, size: 1 },
    Unit { symbol: "w", name: "weeks", part: 1, size: 7 },
    Unit { symbol: "d", name: "days", part: 1, size: 1 },
    Unit { symbol: "h", name: "hours", part: 2, size: 3_600_000_000_000 },
    Unit { symbol: "m", name: "minutes", part: 2, size: 60_000_000_000 },
    Unit { symbol: "s", name: "seconds", part: 2, size: 1_000_000_000 },
    Unit { symbol: "ms", name: "milliseconds", part: 2, size: 1_000_000 },
    Unit { symbol: "us", name: "microseconds", part: 2, size: 1_000 },
    Unit { symbol: "ns", name: "nanoseconds", part: 2, size: 1 },
];

/// Counts as written, each with the index of its unit in [`UNITS`].
type Amounts = SmallVec<(u64, usize), 10>;

impl Duration {
    pub fn parse(text: &str) -> Result<Self> {
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let amounts = match text.strip_prefix('P') {
            Some(iso) if iso.ends_with('W') => designated(iso, &[("W", "w")]),
            Some(iso) if iso.contains('-') => iso_alternative(iso),
            Some(iso) => iso_designated(iso),
            None => with_symbols(text),
        };
        let amounts = amounts.ok_or_else(|| invalid!("Unable to convert '{text}' to a duration"))?;
        let [months, days, nanoseconds] = add_up(&amounts)?.map(|total| sign * total as i64);
        Ok(Self { months: months as i32, days: days as i32, nanoseconds })
    }

    /// `None` unless the bytes are a valid duration.
    pub fn decode(value: &[u8]) -> Option<Self> {
        Self::validate(value).ok()
    }

    pub(super) fn validate(mut value: &[u8]) -> Result<Self> {
        require!(value.len() >= 3, "Expected at least 3 bytes for a duration ({})", value.len());
        let mut next =
            || vint::take_signed(&mut value).ok_or_else(|| invalid!("Not enough bytes to read a duration"));
        let narrow = |part: &str, count: i64| {
            i32::try_from(count)
                .map_err(|_| invalid!("The duration {part} must be a 32 bits integer but was: {count}"))
        };
        let parts @ [months, days, nanoseconds] = [next()?, next()?, next()?];
        let duration = Self { months: narrow("months", months)?, days: narrow("days", days)?, nanoseconds };
        require!(
            parts.iter().all(|part| *part >= 0) || parts.iter().all(|part| *part <= 0),
            "The duration months, days and nanoseconds must be all of the same sign ({months}, {days}, {nanoseconds})"
        );
        Ok(duration)
    }

    pub fn encode(self, arena: &Bump) -> &[u8] {
        let mut out = bumpalo::collections::Vec::with_capacity_in(ENCODED_BYTES_MAX, arena);
        self.parts().into_iter().for_each(|part| vint::put_signed(part, &mut out));
        out.into_bump_slice()
    }

    fn parts(self) -> [i64; 3] {
        [self.months.into(), self.days.into(), self.nanoseconds]
    }
}

/// As Cassandra prints it: without weeks, and as nothing at all if it is zero.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.parts().iter().any(|part| *part < 0) {
            f.write_str("-")?;
        }
        let mut left = self.parts().map(i64::unsigned_abs);
        for unit in UNITS.iter().filter(|unit| unit.symbol != "w") {
            if left[unit.part] >= unit.size {
                write!(f, "{}{}", left[unit.part] / unit.size, unit.symbol)?;
                left[unit.part] %= unit.size;
            }
        }
        Ok(())
    }
}

fn add_up(amounts: &[(u64, usize)]) -> Result<[u64; 3]> {
    let mut totals = [0; 3];
    let mut previous = None;
    for &(count, index) in amounts {
        let Unit { name, part, size, .. } = UNITS[index];
        if let Some(previous) = previous.replace(index) {
            require!(previous != index, "Invalid duration. The {name} are specified multiple times");
            require!(
                previous < index,
                "Invalid duration. The {} should be after {name}",
                UNITS[previous].name
            );
        }
        let (counted, max) = PARTS[part];
        require!(
            count <= (max - totals[part]) / size,
            "Invalid duration. The total number of {counted} must be less or equal to {max}"
        );
        totals[part] += count * size;
    }
    Ok(totals)
}

/// `1h30m`, in either case.
fn with_symbols(mut text: &str) -> Option<Amounts> {
    let mut amounts = Amounts::new();
    // One more than there are units is sure to be out of order.
    while (amounts.is_empty() || !text.is_empty()) && amounts.len() <= UNITS.len() {
        let (count, rest) = split_count(text)?;
        let (symbol, rest) =
            rest.split_at(rest.find(|next: char| next.is_ascii_digit()).unwrap_or(rest.len()));
        amounts.push((count, unit(if matches!(symbol, "µs" | "µS") { "us" } else { symbol })?));
        text = rest;
    }
    Some(amounts)
}

/// `1Y2M3DT4H5M6S`, where each part may be left out.
fn iso_designated(text: &str) -> Option<Amounts> {
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let mut amounts = designated(date, &[("Y", "y"), ("M", "mo"), ("D", "d")])?;
    amounts.extend(designated(time, &[("H", "h"), ("M", "m"), ("S", "s")])?);
    Some(amounts)
}

/// Counts that each end in one of the `designators`, which stand for symbols and keep their order.
fn designated(mut text: &str, designators: &[(&str, &str)]) -> Option<Amounts> {
    let mut amounts = Amounts::new();
    for (designator, symbol) in designators {
        if let Some((count, rest)) = split_count(text)
            && let Some(rest) = rest.strip_prefix(designator)
        {
            amounts.push((count, unit(symbol)?));
            text = rest;
        }
    }
    text.is_empty().then_some(amounts)
}

/// `0001-02-03T04:05:06`.
fn iso_alternative(text: &str) -> Option<Amounts> {
    let shape = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.eq(*b"0000-00-00T00:00:00").then_some(())?;
    let counts = text.split(['-', 'T', ':']).zip(["y", "mo", "d", "h", "m", "s"]);
    counts.map(|(count, symbol)| Some((count.parse().ok()?, unit(symbol)?))).collect()
}

/// A count that overflows is past every limit, and is refused as such.
fn split_count(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u64::MAX), rest))
}

fn unit(symbol: &str) -> Option<usize> {
    UNITS.iter().position(|unit| unit.symbol.eq_ignore_ascii_case(symbol))
}
