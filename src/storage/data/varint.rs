//! Variable-length integers and sized byte strings, for rows and blocks.
//!
//! The `take` readers are for bytes that storage made itself, or checked when it read them from the disk. The `try`
//! readers take any.

pub fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn put_signed(out: &mut Vec<u8>, number: i64) {
    put_varint(out, ((number << 1) ^ (number >> 63)) as u64);
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

#[inline]
pub fn take_byte(input: &mut &[u8]) -> u8 {
    *input.split_off_first().expect("stored bytes are whole")
}

#[inline(always)]
pub fn take_varint(input: &mut &[u8]) -> u64 {
    let mut byte = take_byte(input);
    let mut number = u64::from(byte & 0x7F);
    let mut shift = 7;
    while byte >= 0x80 {
        byte = take_byte(input);
        number |= u64::from(byte & 0x7F) << shift;
        shift += 7;
    }
    number
}

#[inline]
pub fn take_signed(input: &mut &[u8]) -> i64 {
    unzigzag(take_varint(input))
}

#[inline]
pub fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

#[inline(always)]
pub fn take_bytes<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let length = take_varint(input) as usize;
    input.split_off(..length).expect("stored bytes are whole")
}

#[inline]
pub fn take_array<const N: usize>(input: &mut &[u8]) -> [u8; N] {
    let (array, rest) = input.split_first_chunk().expect("stored bytes are whole");
    *input = rest;
    *array
}

#[inline(always)]
pub fn try_varint(input: &mut &[u8]) -> Option<u64> {
    let mut byte = *input.split_off_first()?;
    let mut number = u64::from(byte & 0x7F);
    let mut shift = 7;
    while byte >= 0x80 {
        byte = *input.split_off_first()?;
        number |= u64::from(byte & 0x7F).checked_shl(shift)?;
        shift += 7;
    }
    Some(number)
}

#[inline(always)]
pub fn try_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = try_varint(input)?.try_into().ok()?;
    input.split_off(..length)
}
