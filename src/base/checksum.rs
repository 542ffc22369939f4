//! CRC-32C, which guards all that the node stores.

use crc_fast::{CrcAlgorithm, Digest};

/// `earlier` is the checksum of the bytes before these, a seed, or zero.
#[inline]
pub fn crc32c(earlier: u32, bytes: &[u8]) -> u32 {
    let mut digest = Digest::new_with_init_state(CrcAlgorithm::Crc32Iscsi, (!earlier).into());
    digest.update(bytes);
    digest.finalize() as u32
}
