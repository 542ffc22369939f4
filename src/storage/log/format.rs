//! The bytes of the commit log's segments and frames. docs/file-formats.md has the layout.

use std::path::{Path, PathBuf};

use crate::base::{Error, Result, Timestamp, crc32c};
use crate::storage::data::varint::take_array;
use crate::storage::document::{COUNT_MAX, check_version};

const SEGMENT_MAGIC: &[u8; 8] = b"ILIONLOG";
const VERSION: u32 = 1;
pub const SEGMENT_HEADER_BYTES: usize = 24;

/// Has no zero byte, so a frame that starts just before the end of a sector is not taken for a tear.
pub const FRAME_MAGIC: [u8; 4] = [0xC1, 0x7E, 0xF5, 0x9A];
pub const FRAME_HEADER_BYTES: usize = 40;
/// Ends every frame, for the same reason.
pub const FRAME_END: u8 = 0xA5;

pub fn segment_path(directory: &Path, sequence: u64) -> PathBuf {
    directory.join(format!("{sequence:012}.log"))
}

pub fn segment_sequence(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.strip_suffix(".log")?.parse().ok()
}

pub fn encode_segment_header(size: u64) -> Vec<u8> {
    let fields = [&SEGMENT_MAGIC[..], &VERSION.to_le_bytes(), &size.to_le_bytes()].concat();
    [&fields[..], &crc32c(0, &fields).to_le_bytes()].concat()
}

/// Returns the size that the segment was made with.
pub fn decode_segment_header(path: &Path, header: &[u8; SEGMENT_HEADER_BYTES]) -> Result<u64> {
    let (fields, checksum) = header.split_at(SEGMENT_HEADER_BYTES - 4);
    match fields.strip_prefix(SEGMENT_MAGIC) {
        Some(mut rest) if checksum == crc32c(0, fields).to_le_bytes() => {
            check_version(path, u32::from_le_bytes(take_array(&mut rest)), VERSION)?;
            Ok(u64::from_le_bytes(take_array(&mut rest)))
        }
        _ => Err(Error::Damaged { path: path.into(), offset: 0, cause: "bad segment header" }),
    }
}

/// Heads the records that were written together.
#[derive(Clone, Copy)]
pub struct FrameHeader {
    /// Rises by one from frame to frame.
    pub number: u64,
    /// The last frame known to be synced when this one was written.
    pub synced: u64,
    /// The last write timestamp that the node had issued.
    pub issued: Timestamp,
    /// Of the records and the end byte.
    pub length: u32,
    pub checksum: u32,
}

impl FrameHeader {
    /// `salt` differs from node to node, so a user's value cannot pass for a frame.
    pub fn encode(&self, salt: u32, out: &mut [u8]) {
        let fields: [&[u8]; _] = [
            &FRAME_MAGIC,
            &self.number.to_le_bytes(),
            &self.synced.to_le_bytes(),
            &self.issued.0.to_le_bytes(),
            &self.length.to_le_bytes(),
            &self.checksum.to_le_bytes(),
        ];
        let (head, checksum) = out[..FRAME_HEADER_BYTES].split_at_mut(FRAME_HEADER_BYTES - 4);
        head.iter_mut().zip(fields.into_iter().flatten()).for_each(|(out, byte)| *out = *byte);
        checksum.copy_from_slice(&crc32c(salt, head).to_le_bytes());
    }

    pub fn decode(salt: u32, bytes: &[u8]) -> Option<Self> {
        let (head, checksum) = bytes.get(..FRAME_HEADER_BYTES)?.split_at(FRAME_HEADER_BYTES - 4);
        let fields = &mut head.strip_prefix(&FRAME_MAGIC)?;
        let header = (checksum == crc32c(salt, head).to_le_bytes()).then(|| Self {
            number: u64::from_le_bytes(take_array(fields)),
            synced: u64::from_le_bytes(take_array(fields)),
            issued: Timestamp(i64::from_le_bytes(take_array(fields))),
            length: u32::from_le_bytes(take_array(fields)),
            checksum: u32::from_le_bytes(take_array(fields)),
        });
        header.filter(|header| (1..COUNT_MAX).contains(&header.number))
    }
}
