//! The commit log, SSTables and the manifest. The input takes the place of a file in a small data directory, with
//! its checksums made right. The node is then started, used, and if it met damage, scrubbed and used again.
//!
//! The layouts are those of docs/file-formats.md.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::node::{
    HOST_ID, MANIFESTS, Offline, POPULATED, SETTINGS, WRITES, put, put_document, read, storage_fault,
    unsealed_manifest,
};
use super::split;
use crate::base::fs::FileSystem;
use crate::base::{Error, Progress, Result};
use crate::schema::{Schema, Table};
use crate::storage::simulated::SimulatedDisk;
use crate::storage::{Content, LoneFile, Scrub};

const READS: &str = "\
    SELECT * FROM wide WHERE p = 1 ORDER BY c DESC
    SELECT v, ttl(v), writetime(v) FROM wide WHERE p = 3 AND c = 1 AND d = 'a'
    SELECT * FROM wide WHERE v = 'old'
    SELECT m['x'], u.number, collection_sum(l), c + 1 FROM rich WHERE m CONTAINS KEY 'x'
    SELECT sum(n) FROM counts";

fn files(disk: &SimulatedDisk, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = disk.files();
    files.retain(|path| {
        extensions.iter().any(|extension| path.extension().is_some_and(|own| own == *extension))
    });
    files
}

fn all_tables(schema: &Schema) -> Result<Vec<Arc<Table>>> {
    Ok(schema.tables().cloned().collect())
}

/// Starts the node, and has it read, write, flush and compact.
pub fn use_node(disk: &SimulatedDisk) -> Result<()> {
    let node = Offline::start(disk)?;
    let engine = &node.context().engine;
    node.read_all()?;
    READS.lines().chain(WRITES.lines()).try_for_each(|statement| storage_fault(node.query(statement)))?;
    node.flush()?;
    engine.schema().tables().map(|table| engine.store(table)).try_for_each(|store| {
        engine.pending_compactions(&store, &engine.compactions());
        engine.compact(&store)
    })
}

/// A fault must name a file. Unless a scrub says that it cannot, it must then mend it.
pub fn survive(disk: &SimulatedDisk) {
    let Err(fault) = use_node(disk) else { return };
    assert!([".sst", "/data/"].iter().any(|name| fault.to_string().contains(name)), "{fault}");
    let progress = Progress::default();
    match Scrub::new(&all_tables, true, &progress).stopped(SETTINGS.clone(), Arc::new(disk.clone())) {
        Ok(repairs) if repairs.iter().all(|repair| repair.refusal.is_none()) => {
            use_node(disk).unwrap_or_else(|error| panic!("after {repairs:?}: {error}"));
        }
        outcome => assert!(!matches!(outcome, Err(Error::Internal(_))), "{outcome:?}"),
    }
}

/// [`survive`] takes ten times as long as the decoders, so the fuzzer gives it a share of its inputs: a quarter of those
/// that were accepted, and few of the rest, which are much alike to it.
fn perhaps_survive(disk: &SimulatedDisk, input: &[u8], is_accepted: bool) {
    if cfg!(test) || crc32c::crc32c(input).is_multiple_of(if is_accepted { 4 } else { 32 }) {
        survive(disk);
    }
}

/// The input is the manifest without its last line. The copy stays as it was.
pub fn with_manifest(input: &[u8]) -> SimulatedDisk {
    let disk = POPULATED.duplicate();
    put_document(&disk, MANIFESTS[0], input);
    disk
}

pub fn run_manifest(input: &[u8]) {
    let disk = with_manifest(input);
    let described = Offline::start(&disk).map(|node| node.query("DESCRIBE SCHEMA"));
    perhaps_survive(&disk, input, described.is_ok());
}

pub fn manifest_seeds() -> Vec<Vec<u8>> {
    let seed = |statement| {
        let disk = POPULATED.duplicate();
        Offline::start(&disk).expect("an unchanged directory opens").expect(statement);
        unsealed_manifest(&disk)
    };
    let options = "ALTER TABLE wide WITH bloom_filter_fp_chance = 0.5 AND default_time_to_live = 9 \
        AND compression = {'class': 'ZstdCompressor', 'compression_level': 2} \
        AND compaction = {'class': 'UnifiedCompactionStrategy', 'scaling_parameters': 'T2'}";
    ["USE ks", "TRUNCATE counts", options].map(seed).into()
}

pub const FRAME_MAGIC: &[u8] = &[0xC1, 0x7E, 0xF5, 0x9A];
/// A frame's number, the last one synced, and the last timestamp issued.
const FRAME_FIELD_BYTES: usize = 24;
const SEGMENT_HEADER_BYTES: usize = 24;
const SECTOR_BYTES: usize = 512;

const STARTS_SEGMENT: u8 = 1;
const IS_TORN: u8 = 2;
const IS_FLIPPED: u8 = 4;

/// The input is the log's frames, each as its magic number, a byte of flags, its fields and its records.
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

pub fn run_log(input: &[u8]) {
    let disk = with_log(input);
    let read = Offline::start(&disk.duplicate()).and_then(|node| node.read_all());
    perhaps_survive(&disk, input, read.is_ok());
}

fn sealed_frame((fields, records): (&[u8], &[u8])) -> Vec<u8> {
    let body = [records, &[0xA5]].concat();
    let (length, checksum) = ((body.len() as u32).to_le_bytes(), crc32c::crc32c(&body).to_le_bytes());
    let header = [FRAME_MAGIC, fields, &length, &checksum].concat();
    [with_checksum(HOST_ID.as_fields().0, &header), body].concat()
}

fn with_checksum(seed: u32, bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32c::crc32c_append(seed, bytes).to_le_bytes()].concat()
}

/// The log as it is, and with each fault in each frame.
pub fn log_seeds() -> Vec<Vec<u8>> {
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

/// Stands for a page's checksum.
const SEAL: &[u8; 4] = b"\xFESUM";
const FOOTER_BYTES: usize = 28;

/// The input is a byte that picks an SSTable or a side file, and then its pages, with [`SEAL`] between them. The
/// last is the description, and gets a footer that points to it.
pub fn with_sstable(input: &[u8]) -> (SimulatedDisk, PathBuf) {
    let (&choice, pages) = input.split_first().unwrap_or((&0, &[]));
    let (mut file, mut offset) = (Vec::new(), 0);
    for page in split(pages, SEAL) {
        offset = file.len();
        file.extend(with_checksum(offset as u32, page));
    }
    let (offset, length) = ((offset as u64).to_le_bytes(), ((file.len() - offset) as u32).to_le_bytes());
    file.extend(with_checksum(file.len() as u32, &[&b"ILIONSST\x01\0\0\0"[..], &offset, &length].concat()));

    let disk = POPULATED.duplicate();
    let paths = files(&disk, &["sst", "idx"]);
    let path = &paths[usize::from(choice) % paths.len()];
    put(&disk, path, file);
    (disk, path.clone())
}

pub fn run_sstable(input: &[u8]) {
    let (disk, path) = with_sstable(input);
    // A side file cannot be read without its node.
    let is_accepted = dump(&disk, &path).is_ok() || path.extension().is_some_and(|own| own == "idx");
    perhaps_survive(&disk, input, is_accepted);
}

/// Reads a file by its own definition of its table, as `ilion sstabledump` does.
fn dump(disk: &SimulatedDisk, path: &Path) -> Result<()> {
    let file = LoneFile::open(disk, path)?;
    file.walk(|_, content| {
        if let Content::Range { bound, .. } = content {
            assert!(bound.prefix.len() <= file.table.clustering().len());
        }
        Ok(())
    })
}

/// Each file as it is, and the first SSTable also under each codec.
pub fn sstable_seeds() -> Vec<Vec<u8>> {
    let paths = files(&POPULATED, &["sst", "idx"]);
    let mut seeds: Vec<_> =
        paths.iter().zip(0..).map(|(path, at)| unsealed(at, &read(&POPULATED, path))).collect();
    for codec in ["LZ4", "Snappy", "Zstd"] {
        let disk = POPULATED.duplicate();
        let node = Offline::start(&disk).expect("an unchanged directory opens");
        node.expect(&format!("ALTER TABLE counts WITH compression = {{'class': '{codec}Compressor'}}"));
        node.flush().expect("the tables can be flushed");
        let newest = files(&disk, &["sst"]).into_iter().rfind(|path| path.parent() == paths[0].parent());
        seeds.push(unsealed(0, &read(&disk, newest.expect("the table has files"))));
    }
    seeds
}

/// Pages lie end to end, so each ends where its checksum fits.
fn unsealed(choice: u8, file: &[u8]) -> Vec<u8> {
    let (mut pages, mut start) = (Vec::new(), 0);
    while start < file.len() - FOOTER_BYTES {
        let fits = |end: &usize| file[start..].starts_with(&with_checksum(start as u32, &file[start..*end]));
        let end = (start + 1..file.len()).find(fits).expect("each page has a checksum");
        pages.push(&file[start..end]);
        start = end + SEAL.len();
    }
    [vec![choice], pages.join(&SEAL[..])].concat()
}
