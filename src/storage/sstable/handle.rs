//! Where a page lies in its file.

use serde::{Deserialize, Serialize};

use crate::storage::data::varint::{put_varint, take_varint, try_varint};

/// The offset and length of a stored page.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handle(pub(super) u64, pub(super) u32);

impl Handle {
    pub fn encode(self) -> Vec<u8> {
        let mut out = Vec::new();
        put_varint(&mut out, self.0);
        put_varint(&mut out, self.1.into());
        out
    }

    #[inline]
    pub fn decode(mut bytes: &[u8]) -> Self {
        Self(take_varint(&mut bytes), take_varint(&mut bytes) as u32)
    }

    pub fn try_decode(mut bytes: &[u8]) -> Option<Self> {
        let handle = Self(try_varint(&mut bytes)?, try_varint(&mut bytes)?.try_into().ok()?);
        bytes.is_empty().then_some(handle)
    }
}
