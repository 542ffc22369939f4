//! The time in a version 1 uuid.
//!
//! Its high half is 32 low bits of time, 16 middle bits, the version, and 12 high bits.

/// A tick is 100 ns.
pub const TICKS_PER_MICRO: i64 = 10;
pub const TICKS_PER_MILLI: i64 = 1000 * TICKS_PER_MICRO;
/// A timeuuid counts from 1582-10-15.
const TICKS_BEFORE_1970: i64 = 12_219_292_800_000 * TICKS_PER_MILLI;
const VERSION: u64 = 0x1000;

/// The timeuuid of a time in ticks since 1970. As in Cassandra, one out of range wraps around.
pub fn at(ticks: i64, low_half: [u8; 8]) -> [u8; 16] {
    let ticks = ticks.wrapping_add(TICKS_BEFORE_1970) as u64;
    let high = ticks << 32 | (ticks >> 32 & 0xffff) << 16 | VERSION | (ticks >> 48 & 0x0fff);
    uuid::Uuid::from_u64_pair(high, u64::from_be_bytes(low_half)).into_bytes()
}

/// The time of a timeuuid, in microseconds since 1970.
pub fn micros(value: &[u8]) -> i64 {
    let high = value.first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes));
    let ticks = (high & 0x0fff) << 48 | (high >> 16 & 0xffff) << 32 | high >> 32;
    (ticks as i64 - TICKS_BEFORE_1970).div_euclid(TICKS_PER_MICRO)
}
