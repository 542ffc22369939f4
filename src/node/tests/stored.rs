//! A data directory that an earlier build wrote still opens, and gives the same answers.
//!
//! `tests/stored/v1` holds every type, codec and kind of file. It is never written again: a new format version
//! gets a directory of its own, from `tests/stored/writes.cql` and this command.
//!
//! ```text
//! STORED=tests/stored/v1 cargo test --lib stored::write -- --ignored
//! ```

use std::path::Path;

use super::*;
use crate::base::settings::{Authenticator, Authorizer};
use crate::base::{Progress, Timestamp};
use crate::storage::SnapshotState;

const CODECS: [&str; 4] = ["LZ4", "Snappy", "Zstd", "Noop"];
const PARTITIONS: usize = 100;
const EVERY_TYPE: &str = r#""a": "abc", "bi": -9000000000, "bl": "0x00ff", "bo": true, "da": "2027-01-15", "de": 1.50, "db": -2.25, "f": 0.5, "ip": "2001:db8:0:0:0:0:0:1", "si": -300, "tx": "żółw", "ti": "08:30:00.123456789", "ts": "2027-01-15 08:00:00.250Z", "tu": "50554d6e-29bb-11e5-b345-feff819cdc9f", "ty": -7, "u": "123e4567-e89b-42d3-a456-426614174000", "vi": 123456789012345678901234567890, "m": {"x": 1, "y": 2}, "t": [6, "six"], "v": [1.5, -2.5]"#;
const COLUMNS: &str = "a, bi, bl, bo, da, de, db, f, ip, si, tx, ti, ts, tu, ty, u, vi, m, t, v";

fn open(root: &Path) -> Node {
    let settings = Settings {
        data_dir: root.join("node"),
        data_file_directories: vec![root.join("disk")],
        sstable_block_size: 512,
        commitlog_segment_size: 4096,
        authenticator: Authenticator::Password,
        authorizer: Authorizer::Cassandra,
        superuser_password: Some("stored".into()),
        ..settings(&TempDir::new().unwrap())
    };
    Node::start(settings, Arc::new(Clock::manual(Timestamp(1_800_000_000_000_000)))).unwrap()
}

fn log_in(node: &Node, role: &str) -> Client {
    let options = wire::Options { login: Some((role.into(), "stored".into())), ..wire::Options::default() };
    Client::connect_with(node.cql_address(), &options).unwrap()
}

fn select_json(client: &mut Client, query: &str) -> Vec<String> {
    let found = rows(client.query(&format!("SELECT JSON {query}"))).rows;
    found.iter().map(|row| String::from_utf8(row[0].clone().unwrap()).unwrap()).collect()
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for path in Disk.list(from).unwrap() {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy(&path, &target);
        } else if !path.ends_with("reserve") && !path.ends_with("spare.tmp") {
            std::fs::copy(&path, target).unwrap();
        }
    }
}

fn text(partition: usize) -> String {
    format!("row {partition} ").repeat(6)
}

#[test]
#[ignore = "writes the directory that STORED names"]
fn write() {
    let (target, root) = (std::env::var("STORED").unwrap(), TempDir::new().unwrap());
    assert!(!Path::new(&target).exists(), "a stored directory is never replaced");
    let node = open(root.path());
    let (mut client, engine) = (log_in(&node, "cassandra"), &node.context().engine);
    let mut script: Vec<_> =
        include_str!("../../../tests/stored/writes.cql").lines().map(String::from).collect();
    for codec in CODECS {
        let options = format!("compression = {{'class': '{codec}Compressor'}}");
        let create = format!("CREATE TABLE k.{codec} (p int PRIMARY KEY, v text) WITH {options}");
        let inserts =
            (0..PARTITIONS).map(|p| format!("INSERT INTO k.{codec} (p, v) VALUES ({p}, '{}')", text(p)));
        script.splice(1..1, std::iter::once(create).chain(inserts));
    }
    for line in script {
        if line == "FLUSH" {
            engine.schema().tables().for_each(|table| engine.flush(&engine.store(table)).unwrap());
        } else {
            client.query(&line).expect(&line);
        }
    }
    // Until the dropped table has become a snapshot.
    while Disk.list(&root.path().join("disk/tables")).unwrap().len() > engine.schema().tables().count() {
        std::thread::sleep(Duration::from_millis(50));
    }
    node.stop().unwrap();
    copy(root.path(), Path::new(&target));
}

#[test]
fn version_1_is_read_whole() {
    let root = TempDir::new().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1"), root.path());
    let node = open(root.path());
    let (mut client, engine) = (log_in(&node, "cassandra"), &node.context().engine);
    let mut select = |query: &str| select_json(&mut client, query);
    let report =
        engine.verify(&|schema| Ok(schema.tables().cloned().collect()), true, &Progress::default()).unwrap();
    assert!(report.damaged.is_empty() && report.files >= 20, "{report:?}");
    let states: Vec<_> =
        engine.snapshots().list().unwrap().into_iter().map(|snapshot| snapshot.state).collect();
    assert_eq!(states, [SnapshotState::Complete]);

    // A filter whose bits have moved would miss most of these.
    for codec in CODECS {
        assert_eq!(select(&format!("count(*) FROM k.{codec}")), [format!(r#"{{"count": {PARTITIONS}}}"#)]);
        for p in 0..PARTITIONS {
            assert_eq!(
                select(&format!("v FROM k.{codec} WHERE p = {p}")),
                [format!(r#"{{"v": "{}"}}"#, text(p))]
            );
        }
    }
    let whole_key = "p = 1 AND q = 'one' AND a = 'abc' AND bi = -9000000000 AND bl = 0x00ff AND bo = true \
        AND da = '2027-01-15' AND de = 1.5 AND db = -2.25 AND f = 0.5 AND ip = '2001:db8::1' AND si = -300 \
        AND tx = 'żółw' AND ti = '08:30:00.123456789' AND ts = '2027-01-15 08:00:00.250Z' \
        AND tu = 50554d6e-29bb-11e5-b345-feff819cdc9f AND ty = -7 AND u = 123e4567-e89b-42d3-a456-426614174000 \
        AND vi = 123456789012345678901234567890 AND l = [3, 1, 3] AND s = {'a', 'b'} AND m = {'x': 1, 'y': 2} \
        AND t = (6, 'six') AND ud = {street: 'High', number: 7} AND v = [1.5, -2.5]";
    assert_eq!(select(&format!("{COLUMNS} FROM k.keys WHERE {whole_key}")), [format!("{{{EVERY_TYPE}}}")]);
    assert_eq!(select(&format!("{COLUMNS} FROM k.cells WHERE p = 1")), [format!("{{{EVERY_TYPE}}}")]);
    assert_eq!(
        select("du, l, s, fl, ud FROM k.cells WHERE tx = 'żółw'"),
        [
            r#"{"du": "1mo2d3h", "l": [3, 1, 3, 9], "s": ["c"], "fl": [4, 5], "ud": {"street": "High", "number": 8}}"#
        ]
    );
    assert_eq!(select("p FROM k.cells WHERE m CONTAINS KEY 'x'"), [r#"{"p": 1}"#, r#"{"p": 2}"#]);
    assert_eq!(select("* FROM k.counts"), [r#"{"p": 1, "n": 42}"#]);
    assert_eq!(
        select("c, s, v, gone, ttl(v) AS t FROM k.deletions"),
        [
            r#"{"c": 1, "s": "static", "v": "kept", "gone": null, "t": null}"#,
            r#"{"c": 2, "s": "static", "v": null, "gone": null, "t": null}"#,
            r#"{"c": 6, "s": "static", "v": "expiring", "gone": null, "t": 1000}"#,
        ]
    );
    assert_eq!(select("writetime(v) AS w FROM k.deletions WHERE p = 1 AND c = 6"), [r#"{"w": 5}"#]);
    assert_eq!(select("p FROM k.cells WHERE bi < 0"), [r#"{"p": 1}"#]);
    assert_eq!(select("p FROM k.cells ORDER BY v ANN OF [1, -2] LIMIT 1"), [r#"{"p": 1}"#]);

    let mut reader = log_in(&node, "reader");
    assert_eq!(
        select_json(&mut reader, "p, phone FROM k.by_city WHERE city = 'Oslo'"),
        [r#"{"p": 1, "phone": "***45"}"#]
    );
    assert_eq!(select_json(&mut reader, "p FROM k.by_city WHERE city = 'Bergen'"), [r#"{"p": 2}"#]);
    assert!(reader.query("SELECT * FROM k.counts").is_err());
}
