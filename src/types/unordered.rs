//! Ordered bytes back to a wire value, for every type. Where the encoding has lost a spelling, the value is an
//! equal one: `1` for `1.00`.

use bigdecimal::num_bigint::BigInt;
use bumpalo::Bump;

use super::ordered::{EMPTY, END, NULL, take_bits, take_integer};
use super::{CqlType, pack, pack_vector};

/// A decimal with more zeros than this before its point keeps them as an exponent.
const ZEROS_MAX: i64 = 20;

impl CqlType {
    /// As [`Self::decode_ordered`], for any type.
    pub fn decode_equal<'a>(&self, encoded: &mut &'a [u8], mask: u8, arena: &'a Bump) -> &'a [u8] {
        if self.is_decodable() {
            return self.decode_ordered(encoded, mask, arena);
        }
        let tag = take_byte(encoded, mask).unwrap_or(EMPTY);
        match self {
            _ if tag == EMPTY => &[],
            Self::Boolean => arena.alloc([take_integer(tag, encoded, mask) as u8]),
            Self::Float | Self::Double => {
                let length = if *self == Self::Float { 4 } else { 8 };
                let (key, sign) = (take_bits(0, length, encoded, mask), 1 << (length * 8 - 1));
                let bits = if key & sign == 0 { !key } else { key ^ sign };
                &arena.alloc(bits.to_be_bytes())[16 - length..]
            }
            Self::VarInt => {
                let length = (take_integer(tag, encoded, mask) as i64).unsigned_abs() as usize;
                let bytes = encoded.split_off(..length).unwrap_or_default();
                arena.alloc_slice_fill_iter(bytes.iter().map(|byte| byte ^ mask))
            }
            Self::Decimal => {
                let sign = take_integer(tag, encoded, mask) as i64;
                arena.alloc_slice_copy(&take_decimal(sign, encoded, mask))
            }
            _ => self.take_parts(encoded, mask, arena),
        }
    }

    fn take_parts<'a>(&self, encoded: &mut &'a [u8], mask: u8, arena: &'a Bump) -> &'a [u8] {
        let mut items = Vec::new();
        while let Some(tag) = encoded.first().map(|tag| tag ^ mask).filter(|tag| *tag != END)
            && let Some(ty) = self.part_type(items.len())
        {
            if tag == NULL {
                encoded.split_off_first();
            }
            items.push((tag != NULL).then(|| ty.decode_equal(encoded, mask, arena)));
        }
        encoded.split_off_first();
        let count = match self {
            Self::Vector { element, .. } => {
                return pack_vector(element, items.into_iter().flatten(), arena).unwrap_or_default();
            }
            Self::Map { .. } => Some(items.len() / 2),
            _ => self.is_collection().then_some(items.len()),
        };
        // A tuple of nulls is not an empty value.
        if count.is_none() && items.is_empty() {
            items.push(None);
        }
        pack(count, items.iter().copied(), arena)
    }
}

fn take_byte(encoded: &mut &[u8], mask: u8) -> Option<u8> {
    encoded.split_off_first().map(|byte| byte ^ mask)
}

fn take_decimal(sign: i64, encoded: &mut &[u8], mask: u8) -> Vec<u8> {
    if sign == 0 {
        return vec![0; 5];
    }
    let mask = if sign < 0 { !mask } else { mask };
    let exponent = take_byte(encoded, mask).map_or(0, |tag| take_integer(tag, encoded, mask) as i64);
    let pairs = std::iter::from_fn(|| take_byte(encoded, mask).filter(|pair| *pair != END));
    let mut digits: Vec<_> = pairs.flat_map(|pair| [(pair - 1) / 10, (pair - 1) % 10]).collect();
    digits.pop_if(|digit| *digit == 0);
    if (1..=ZEROS_MAX).contains(&exponent.wrapping_sub(digits.len() as i64)) {
        digits.resize(exponent as usize, 0);
    }
    let scale = (digits.len() as i64).wrapping_sub(exponent) as i32;
    let unscaled = BigInt::from_radix_be(BigInt::from(sign).sign(), &digits, 10).unwrap_or_default();
    [&scale.to_be_bytes()[..], &unscaled.to_signed_bytes_be()].concat()
}
