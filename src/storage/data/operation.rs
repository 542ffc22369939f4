//! One write to one row or range, as the commit log holds it and a memtable takes it.

use super::fragment::is_fragment;
use super::key::is_row_key;
use super::order::Lane;
use super::row_codec::is_row;
use super::varint::{take_array, take_byte};
use crate::schema::StorageId;

pub const HEAD_BYTES: usize = 17;

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub storage_id: StorageId,
    /// The value is a fragment's, and not a row.
    pub is_range: bool,
    /// The key and then the value.
    pub entry: &'a [u8],
    pub key_length: usize,
}

impl<'a> Operation<'a> {
    /// Appends an operation whose key is the concatenation of `key`. `lane` tells only a range from a row.
    pub fn put(
        out: &mut Vec<u8>,
        storage_id: StorageId,
        lane: Lane,
        key: [&[u8]; 2],
        put_value: impl FnOnce(&mut Vec<u8>),
    ) {
        out.extend_from_slice(&storage_id.0.to_le_bytes());
        out.push((lane == Lane::Ranges).into());
        out.extend_from_slice(&((key[0].len() + key[1].len()) as u32).to_le_bytes());
        out.extend_from_slice(&[0; 4]);
        let start = out.len();
        out.extend_from_slice(key[0]);
        out.extend_from_slice(key[1]);
        put_value(out);
        let length = (out.len() - start) as u32;
        out[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn decode_all(mut input: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || Self::take(&mut input))
    }

    /// Whether records from the disk are whole operations, each a row or a fragment.
    pub fn are_sound(mut input: &'a [u8]) -> bool {
        while !input.is_empty() {
            let is_sound = Self::take(&mut input).is_some_and(|operation| {
                let (key, value) = (operation.key(), operation.value());
                if operation.is_range { is_fragment(key, value) } else { is_row_key(key) && is_row(value) }
            });
            if !is_sound {
                return false;
            }
        }
        true
    }

    #[inline]
    fn take(input: &mut &'a [u8]) -> Option<Self> {
        let head = &mut input.split_off(..HEAD_BYTES)?;
        let storage_id = StorageId(u64::from_le_bytes(take_array(head)));
        let is_range = take_byte(head) != 0;
        let key_length = u32::from_le_bytes(take_array(head)) as usize;
        let entry = input.split_off(..u32::from_le_bytes(take_array(head)) as usize)?;
        (key_length <= entry.len()).then_some(Self { storage_id, is_range, entry, key_length })
    }

    pub fn key(&self) -> &'a [u8] {
        &self.entry[..self.key_length]
    }

    pub fn value(&self) -> &'a [u8] {
        &self.entry[self.key_length..]
    }
}
