//! The commit log. The input is its frames, each as its magic number, a byte of flags, its fields and its records.
//!
//! The layout is that of docs/file-formats.md.

use super::directory::{HOST_ID, POPULATED, files, put, read, with_checksum};
use super::node::Offline;
use super::split;
use super::survival::perhaps_survive;
use crate::base::crc32c;
use crate::base::fs::FileSystem;
use crate::storage::simulated::SimulatedDisk;

pub const FRAME_MAGIC: &[u8] = &[0xC1, 0x7E, 0xF5, 0x9A];
/// A frame's number, the last one synced, and the last timestamp issued.
const FRAME_FIELD_BYTES: usize = 24;
const SEGMENT_HEADER_BYTES: usize = 24;
const SECTOR_BYTES: usize = 512;

const STARTS_SEGMENT: u8 = 1;
const IS_TORN: u8 = 2;
const IS_FLIPPED: u8 = 4;

pub fn with_log(input: &[u8]) -> SimulatedDisk {
    let mut segments = vec![vec![0; SEGMENT_HEADER_BYTES]];
    for part in split(input, FRAME_MAGIC) {
        let Some((&flags, rest)) = part.split_first() else { continue };
        segments.extend((flags & STARTS_SEGMENT != 0).then(|| vec![0; SEGMENT_HEADER_BYTES]));
        let segment = segments.last_mut().expect("there is a first segment");
        let middle = segment.len() + rest.len() / 2;
        segment.extend(rest.split_at_checked(FRAME_FIELD_BYTES).map_or_else(|| rest.to_vec(), sealed_frame));
        let sector = segment.iter_mut().take((middle + 1).next_multiple_of(SECTOR_BYTES)).skip(middle);
        match flags & (IS_TORN | IS_FLIPPED) {
            IS_TORN => sector.for_each(|byte| *byte = 0),
            IS_FLIPPED => sector.take(1).for_each(|byte| *byte ^= 1),
            _ => {}
        }
    }
    let disk = POPULATED.duplicate();
    files(&disk, &["log"]).iter().for_each(|path| disk.remove(path).expect("it is there"));
    for (mut segment, sequence) in segments.into_iter().zip(1..) {
        segment.resize(segment.len().next_multiple_of(2 * SECTOR_BYTES), 0);
        let header = [&b"ILIONLOG\x01\0\0\0"[..], &(segment.len() as u64).to_le_bytes()].concat();
        segment[..SEGMENT_HEADER_BYTES].copy_from_slice(&with_checksum(0, &header));
        put(&disk, format!("/data/commitlog/{sequence:012}.log"), segment);
    }
    disk
}

pub fn run(input: &[u8]) {
    let disk = with_log(input);
    let read = Offline::start(&disk.duplicate()).and_then(|node| node.read_all());
    perhaps_survive(&disk, input, read.is_ok());
}

fn sealed_frame((fields, records): (&[u8], &[u8])) -> Vec<u8> {
    let body = [records, &[0xA5]].concat();
    let (length, checksum) = ((body.len() as u32).to_le_bytes(), crc32c(0, &body).to_le_bytes());
    let header = [FRAME_MAGIC, fields, &length, &checksum].concat();
    [with_checksum(HOST_ID.as_fields().0, &header), body].concat()
}

/// The log as it is, and with each fault in each frame.
pub fn seeds() -> Vec<Vec<u8>> {
    let segments: Vec<_> = files(&POPULATED, &["log"]).iter().map(|path| read(&POPULATED, path)).collect();
    let frames = segments.iter().flat_map(|segment| split(segment, FRAME_MAGIC).skip(1)).map(|frame| {
        let (fields, rest) = frame.split_at(FRAME_FIELD_BYTES);
        let length = u32::from_le_bytes([rest[0], rest[1], rest[2], rest[3]]) as usize;
        [FRAME_MAGIC, &[0], fields, &rest[12..][..length - 1]].concat()
    });
    let frames: Vec<_> = frames.collect();
    let mut seeds = vec![frames.concat()];
    for (at, flags) in
        (0..frames.len()).flat_map(|at| [STARTS_SEGMENT, IS_TORN, IS_FLIPPED].map(|flags| (at, flags)))
    {
        let mut frames = frames.clone();
        frames[at][FRAME_MAGIC.len()] = flags;
        seeds.push(frames.concat());
    }
    seeds
}
