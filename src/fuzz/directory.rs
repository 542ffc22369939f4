//! A small data directory on a disk in memory, and the means to replace its files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::node::Offline;
use crate::base::crc32c;
use crate::base::fs::FileSystem;
use crate::storage::simulated::SimulatedDisk;

pub const HOST_ID: uuid::Uuid = uuid::Uuid::from_u128(7 << 96);
pub const MANIFESTS: [&str; 2] = ["/data/manifest", "/data/manifest.copy"];

pub const CREATE_KEYSPACE: &str =
    "CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}";

/// Between them the tables have each way of storing a key or a cell.
const SCHEMA: &str = "\
    CREATE TYPE place (street text, number int)
    CREATE TABLE wide (p int, c int, d text, s text STATIC, v text, gone int, PRIMARY KEY (p, c, d)) \
        WITH CLUSTERING ORDER BY (c ASC, d DESC) AND compression = {'enabled': false}
    CREATE TABLE rich (p int, q text, c decimal, l list<int>, e set<double>, m map<text, varint>, u place, \
        t tuple<uuid, vector<float, 2>>, PRIMARY KEY ((p, q), c)) WITH compression = {'enabled': false}
    CREATE TABLE counts (p int PRIMARY KEY, n counter) WITH compression = {'enabled': false} \
        AND compaction = {'class': 'TimeWindowCompactionStrategy', 'compaction_window_size': 2}
    CREATE INDEX ON wide (v)
    CREATE INDEX ON rich (KEYS(m))";

/// These are flushed, and then those of [`WRITES`] are logged.
const FLUSHED: &str = "\
    UPDATE wide SET v = 'old', gone = 1 WHERE p IN (1, 2, 3) AND c IN (1, 2, 3) AND d IN ('a', 'b')
    UPDATE wide SET s = 'alone' WHERE p = 4
    ALTER TABLE wide DROP gone";

pub const WRITES: &str = "\
    INSERT INTO wide (p, c, d, s, v) VALUES (1, 4, 'a', 'static', 'new') USING TTL 1000
    DELETE FROM wide WHERE p = 1 AND c = 1 AND d = 'a'
    DELETE FROM wide WHERE p = 1 AND c > 1 AND c <= 2
    DELETE FROM wide WHERE p = 2
    UPDATE wide SET v = 'set' WHERE p = 3 AND c = 1 AND d = 'a' IF v != 'set'
    UPDATE rich SET l = l + [1, 2], e = {0.5}, m['x'] = 300, u.number = 7, t = (null, [1, 2]) \
        WHERE p = 1 AND q = 'one' AND c = 1.50
    UPDATE counts SET n = n + 40 WHERE p = 1";

/// A stopped node whose ids are the same in every process, so that a corpus can name them.
pub static POPULATED: LazyLock<SimulatedDisk> = LazyLock::new(|| {
    let disk = SimulatedDisk::with_directories(&["/data".into()]);
    let node = Offline::start(&disk).expect("a new node starts");
    node.expect(CREATE_KEYSPACE);
    SCHEMA.lines().for_each(|statement| node.expect(statement));
    let (schema, host_id) = (node.context().engine.schema(), node.context().engine.host_id());
    drop(node);

    let mut text = String::from_utf8_lossy(&unsealed_manifest(&disk)).into_owned();
    let indexes = schema.tables().flat_map(|table| &table.indexes).map(|index| index.id.0);
    for (fixed, drawn) in (1..).zip(schema.tables().map(|table| table.storage_id.0).chain(indexes)) {
        text = text.replace(&drawn.to_string(), &u64::to_string(&fixed));
    }
    let text = text.replace(&host_id.to_string(), &HOST_ID.to_string());
    MANIFESTS.iter().for_each(|path| put_document(&disk, path, text.as_bytes()));

    let node = Offline::start(&disk).expect("the ids can be changed");
    FLUSHED.lines().chain(WRITES.lines()).for_each(|statement| node.expect(statement));
    node.flush().expect("the tables can be flushed");
    for statement in WRITES.lines() {
        node.expect(statement);
        node.context().engine.end_frame();
    }
    drop(node);
    disk
});

pub fn populated_node() -> Offline {
    Offline::start(&POPULATED.duplicate()).expect("an unchanged directory opens")
}

pub fn files(disk: &SimulatedDisk, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = disk.files();
    files.retain(|path| {
        extensions.iter().any(|extension| path.extension().is_some_and(|own| own == *extension))
    });
    files
}

pub fn read(disk: &SimulatedDisk, path: impl AsRef<Path>) -> Vec<u8> {
    disk.with_bytes(path.as_ref(), |bytes| bytes.clone())
}

pub fn put(disk: &SimulatedDisk, path: impl AsRef<Path>, bytes: Vec<u8>) {
    disk.create(path.as_ref()).expect("the directory is there");
    disk.with_bytes(path.as_ref(), |own| *own = bytes);
}

/// The manifest without its last line, which is its checksum.
pub fn unsealed_manifest(disk: &SimulatedDisk) -> Vec<u8> {
    let mut bytes = read(disk, MANIFESTS[0]);
    bytes.truncate(bytes.len() - "01234567\n".len());
    bytes
}

pub fn put_document(disk: &SimulatedDisk, path: &str, unsealed: &[u8]) {
    put(disk, path, [unsealed, format!("{:08x}\n", crc32c(0, unsealed)).as_bytes()].concat());
}

pub fn with_checksum(seed: u32, bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32c(seed, bytes).to_le_bytes()].concat()
}
