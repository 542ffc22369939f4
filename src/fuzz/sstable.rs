//! SSTables and their side files. The input is a byte that picks a file, and then its pages, with [`SEAL`] between
//! them. The last is the description, and gets a footer that points to it.
//!
//! The layout is that of docs/file-formats.md.

use std::path::{Path, PathBuf};

use super::directory::{POPULATED, files, put, read, with_checksum};
use super::node::Offline;
use super::split;
use super::survival::perhaps_survive;
use crate::base::Result;
use crate::storage::simulated::SimulatedDisk;
use crate::storage::{Content, LoneFile};

/// Stands for a page's checksum.
const SEAL: &[u8; 4] = b"\xFESUM";
const FOOTER_BYTES: usize = 28;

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

pub fn run(input: &[u8]) {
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
pub fn seeds() -> Vec<Vec<u8>> {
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
