//! A block as it is stored: each key and value leaves out the first bytes that it shares with the one before.
//!
//! That is the partition of a key, and the high bytes of a row's timestamp. It works where the values themselves
//! do not compress. A key with a new token is stored in two parts, since the partition keys after the tokens often
//! start alike too.

use crate::storage::data::key::TOKEN_BYTES;
use crate::storage::data::varint::{put_bytes, put_varint, try_bytes, try_varint};

/// Of a value, only this much is kept to compare the next one with.
const VALUE_HEAD_BYTES: usize = 32;
/// Twice the largest index block. Without a bound, a block could expand to the square of its size.
const SHARED_BYTES_MAX: usize = 8 << 20;

#[derive(Default)]
pub struct BlockBuilder {
    bytes: Vec<u8>,
    count: usize,
    expanded_bytes: usize,
    last_key: Vec<u8>,
    last_value_head: Vec<u8>,
}

impl BlockBuilder {
    pub fn add(&mut self, key: &[u8], value: &[u8]) {
        self.count += 1;
        self.expanded_bytes += key.len() + value.len();
        let out = &mut self.bytes;
        match shared_length(&self.last_key, key) {
            shared @ TOKEN_BYTES.. => put_part(out, key, shared),
            shared => {
                let (token, rest) = key.split_at(key.len().min(TOKEN_BYTES));
                put_part(out, token, shared);
                put_part(
                    out,
                    rest,
                    shared_length(self.last_key.get(TOKEN_BYTES..).unwrap_or_default(), rest),
                );
            }
        }
        put_part(out, value, shared_length(&self.last_value_head, value));
        key.clone_into(&mut self.last_key);
        value[..value.len().min(VALUE_HEAD_BYTES)].clone_into(&mut self.last_value_head);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn expanded_bytes(&self) -> usize {
        self.expanded_bytes
    }

    pub fn last_key(&self) -> &[u8] {
        &self.last_key
    }

    pub fn clear(&mut self) {
        [&mut self.bytes, &mut self.last_key, &mut self.last_value_head].into_iter().for_each(Vec::clear);
        (self.count, self.expanded_bytes) = (0, 0);
    }
}

/// The entries of a stored block in full: a sized key and a sized value for each. `None` if it is no block, or
/// if its keys do not ascend.
pub fn expand(mut stored: &[u8]) -> Option<Vec<u8>> {
    let mut entries = Vec::with_capacity(stored.len() + (4 << 10));
    // An index block takes two keys however long they are.
    let mut shared_left = SHARED_BYTES_MAX + stored.len();
    // Where the last key and the last value lie.
    let mut lasts = [0..0, 0..0];
    while !stored.is_empty() {
        for (last, is_key) in lasts.iter_mut().zip([true, false]) {
            let (shared, own) = take_part(&mut stored, last.len())?;
            // A key shares all that it can, so its first byte of its own tells its order.
            if is_key && !entries.is_empty() && own.first() <= entries[last.start..last.end].get(shared) {
                return None;
            }
            let after_token = last.end.min(last.start + TOKEN_BYTES);
            let (also_shared, rest) = if is_key && shared < TOKEN_BYTES {
                take_part(&mut stored, last.end - after_token)?
            } else {
                (0, &[][..])
            };
            shared_left = shared_left.checked_sub(shared + also_shared)?;
            put_varint(&mut entries, (shared + own.len() + also_shared + rest.len()) as u64);
            let start = entries.len();
            entries.extend_from_within(last.start..last.start + shared);
            entries.extend_from_slice(own);
            if also_shared + rest.len() > 0 {
                entries.extend_from_within(after_token..after_token + also_shared);
                entries.extend_from_slice(rest);
            }
            *last = start..entries.len();
        }
    }
    Some(entries)
}

#[inline(always)]
fn put_part(out: &mut Vec<u8>, part: &[u8], shared: usize) {
    put_varint(out, shared as u64);
    put_bytes(out, &part[shared..]);
}

/// How many bytes are shared, out of `shared_max`, and the bytes after them.
#[inline]
fn take_part<'a>(stored: &mut &'a [u8], shared_max: usize) -> Option<(usize, &'a [u8])> {
    let shared = usize::try_from(try_varint(stored)?).ok().filter(|shared| *shared <= shared_max)?;
    Some((shared, try_bytes(stored)?))
}

#[inline]
pub fn shared_length(left: &[u8], right: &[u8]) -> usize {
    let mut shared = 0;
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        let difference = u64::from_le_bytes(*left) ^ u64::from_le_bytes(*right);
        if difference != 0 {
            return shared + difference.trailing_zeros() as usize / 8;
        }
        shared += size_of::<u64>();
    }
    shared + left[shared..].iter().zip(&right[shared..]).take_while(|(left, right)| left == right).count()
}
