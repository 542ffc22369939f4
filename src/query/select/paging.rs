//! The paging state: where the next page starts, as a key, and what is left of the limits.
//!
//! | Bytes | Field |
//! | --- | --- |
//! | 4 | CRC-32C of the table's id and of the rest |
//! | 8 | the rows left of LIMIT |
//! | 8 | the rows or groups that the last partition has given |
//! | | the last row's key, or its partition alone if that is finished; in a sorted result, its sort key |
//!
//! The state comes back from a client, so nothing in it is trusted. It can only skip rows of the query.

use uuid::Uuid;

use crate::base::{Error, Result, crc32c};
use crate::storage::{Partition, Slice};
use crate::types::KeyBuf;

/// A place between two rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub key: KeyBuf,
    /// The rows or groups that the key's partition has given.
    pub taken: u64,
}

impl Cursor {
    /// The key's partition, and whether it has more to give.
    pub fn partition(&self) -> Result<(Partition<'_>, bool)> {
        match Partition::split(&self.key) {
            Some((partition, [])) => Ok((partition, false)),
            Some((partition, clustering)) if Slice::all().contains(clustering) => Ok((partition, true)),
            _ => Err(bad_state()),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct PagingState {
    pub remaining: u64,
    pub cursor: Cursor,
}

pub fn bad_state() -> Error {
    Error::Protocol("Invalid value for the paging state".into())
}

impl PagingState {
    pub fn encode(&self, table: Uuid) -> Vec<u8> {
        let mut state =
            [&[0; 4][..], &self.remaining.to_be_bytes(), &self.cursor.taken.to_be_bytes(), &self.cursor.key]
                .concat();
        let (sum, rest) = state.split_at_mut(4);
        sum.copy_from_slice(&checksum(table, rest));
        state
    }

    pub fn decode(state: &[u8], table: Uuid) -> Result<Self> {
        let decode = || {
            let (_, rest) = state.split_first_chunk().filter(|(sum, rest)| **sum == checksum(table, rest))?;
            let (remaining, rest) = rest.split_first_chunk()?;
            let (taken, key) = rest.split_first_chunk()?;
            let cursor = Cursor { key: key.into(), taken: u64::from_be_bytes(*taken) };
            Some(Self { remaining: u64::from_be_bytes(*remaining), cursor })
        };
        decode().filter(|state| state.remaining > 0).ok_or_else(bad_state)
    }
}

fn checksum(table: Uuid, bytes: &[u8]) -> [u8; 4] {
    crc32c(crc32c(0, table.as_bytes()), bytes).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::{Clustering, PartitionKey};

    const TABLE: Uuid = Uuid::from_u128(1);

    fn state(remaining: u64) -> PagingState {
        let key = PartitionKey::new(&[b"key"]).unwrap().borrow().join(&Clustering::default().before());
        PagingState { remaining, cursor: Cursor { key, taken: 3 } }
    }

    #[test]
    fn comes_back_for_its_own_table_alone() {
        let encoded = state(7).encode(TABLE);
        assert_eq!(PagingState::decode(&encoded, TABLE).unwrap(), state(7));
        assert!(PagingState::decode(&encoded, Uuid::from_u128(2)).is_err());
    }

    #[test]
    fn refuses_any_cut_or_changed_byte() {
        let encoded = state(7).encode(TABLE);
        for at in 0..encoded.len() {
            let mut changed = encoded.clone();
            changed[at] ^= 1;
            assert!(PagingState::decode(&changed, TABLE).is_err(), "changed at {at}");
            assert!(PagingState::decode(&encoded[..at], TABLE).is_err(), "cut at {at}");
        }
    }

    #[test]
    fn refuses_nonsense_under_a_right_checksum() {
        assert!(PagingState::decode(&state(0).encode(TABLE), TABLE).is_err());
        let key = state(7).cursor.key;
        let partition = &key[..key.len() - 1];
        let has_more =
            |key: &[u8]| Cursor { key: key.into(), taken: 0 }.partition().map(|(_, more)| more).ok();
        assert_eq!(has_more(&key), Some(true));
        assert_eq!(has_more(partition), Some(false));
        assert_eq!(has_more(&partition[..partition.len() - 1]), None);
        assert_eq!(has_more(&[partition, &[0xFF]].concat()), None);
    }
}
