//! The values of settings that are more than a number or a word: sizes, times, addresses and lists.

use std::net::{IpAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{Deserializer, Error};

use super::CommitlogSync;

/// Cassandra's units, each with its number of bytes, bytes a second, or nanoseconds.
pub type Units = [(&'static str, u64)];
pub const SIZES: &Units = &[("B", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30), ("TiB", 1 << 40)];
pub const RATES: &Units = &[("B/s", 1), ("KiB/s", 1 << 10), ("MiB/s", 1 << 20), ("GiB/s", 1 << 30)];
const SECOND: u64 = 1_000_000_000;
pub const TIMES: &Units = &[
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", 86_400 * SECOND),
];

/// A whole number and a unit. Only zero needs no unit: any guess at one could be wrong a thousandfold.
fn parse(text: &str, units: &Units) -> Result<u64, String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim_start()));
    match (number.parse::<u64>(), unit) {
        _ if text == "0" => Ok(0),
        (Ok(number), Some((_, scale))) => {
            number.checked_mul(*scale).ok_or_else(|| format!("{text:?} is too large"))
        }
        _ => {
            let names: Vec<_> = units.iter().map(|(name, _)| *name).collect();
            Err(format!("{text:?} is not a whole number with a unit ({})", names.join(", ")))
        }
    }
}

/// A time as a setting spells it, such as `3h`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    parse(text, TIMES).map(Duration::from_nanos)
}

fn quantity<'de, D: Deserializer<'de>>(deserializer: D, units: &Units) -> Result<u64, D::Error> {
    parse(&String::deserialize(deserializer)?, units).map_err(Error::custom)
}

pub fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    quantity(deserializer, SIZES)?.try_into().map_err(Error::custom)
}

pub fn rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    quantity(deserializer, RATES)?.try_into().map_err(Error::custom)
}

pub fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    quantity(deserializer, TIMES).map(Duration::from_nanos)
}

/// An IP address or a host name. Of a name's addresses, one of IPv4 is preferred, as in Cassandra.
pub fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<IpAddr, D::Error> {
    let host = String::deserialize(deserializer)?;
    let addresses = (host.trim(), 0).to_socket_addrs().into_iter().flatten();
    let best = addresses.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6);
    best.ok_or_else(|| Error::custom(format!("{host:?} is neither an IP address nor a known host")))
}

pub fn some_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<IpAddr>, D::Error> {
    address(deserializer).map(Some)
}

/// A list, or one text with commas, which is all that a variable can hold.
pub fn paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of paths")]
    enum Paths {
        List(Vec<PathBuf>),
        Text(String),
    }
    Ok(match Paths::deserialize(deserializer)? {
        Paths::List(paths) => paths,
        Paths::Text(text) => text.split(',').map(|path| path.trim().into()).collect(),
    })
}

pub fn commitlog_sync<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CommitlogSync, D::Error> {
    let mode = String::deserialize(deserializer)?;
    match &*mode.trim().to_lowercase() {
        "group" | "batch" => Ok(CommitlogSync::Group),
        "periodic" => Ok(CommitlogSync::Periodic),
        _ => Err(Error::custom(format!("{mode:?} is not group, batch or periodic"))),
    }
}
