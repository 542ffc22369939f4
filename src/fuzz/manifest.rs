//! The manifest. The input is all of it but its last line, which is its checksum.

use super::directory::{MANIFESTS, POPULATED, put_document, unsealed_manifest};
use super::node::Offline;
use super::survival::perhaps_survive;
use crate::storage::simulated::SimulatedDisk;

/// The copy of the manifest stays as it was.
pub fn with_manifest(input: &[u8]) -> SimulatedDisk {
    let disk = POPULATED.duplicate();
    put_document(&disk, MANIFESTS[0], input);
    disk
}

pub fn run(input: &[u8]) {
    let disk = with_manifest(input);
    let described = Offline::start(&disk).map(|node| node.query("DESCRIBE SCHEMA"));
    perhaps_survive(&disk, input, described.is_ok());
}

pub fn seeds() -> Vec<Vec<u8>> {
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
