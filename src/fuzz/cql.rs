//! CQL text. The input is a statement on each line, which are parsed, planned and run on a new node.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use super::directory::CREATE_KEYSPACE;
use super::node::Offline;
use crate::base::fs::{Disk, FileSystem};
use crate::storage::simulated::SimulatedDisk;

const SEED_BYTES_MAX: usize = 2000;

static EMPTY: LazyLock<SimulatedDisk> = LazyLock::new(|| {
    let disk = SimulatedDisk::with_directories(&["/data".into()]);
    Offline::start(&disk).expect("a new node starts").expect(CREATE_KEYSPACE);
    disk
});

pub fn run(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    for statement in text.lines() {
        assert!(cql_grammar::count_tokens(statement) <= statement.len());
        if let Err(error) = cql_grammar::parse(statement) {
            return assert!(error.to_string().starts_with("line "));
        }
    }
    let disk = EMPTY.duplicate();
    let node = Offline::start(&disk).expect("an unchanged directory opens");
    let outcomes: Vec<_> = text.lines().map(|statement| node.query(statement)).collect();
    if outcomes.last().is_some_and(Result::is_ok) {
        // Whatever a statement may store must pass the checks on the way back from the disk.
        drop(node);
        let node = Offline::start(&disk).expect("the manifest and the log can be read back");
        node.flush().and_then(|()| node.read_all()).expect("the SSTables can be read back");
    }
}

/// The grammar's examples, and each statement of the golden scripts after those that it needs.
pub fn seeds() -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| std::fs::read_to_string(path).expect("the sources are there");
    let list = |directory: &Path| Disk.list(directory).unwrap_or_default();
    let examples = read(&root.join("cql-grammar/src/tests/accepted.cql"));
    let mut seeds: BTreeSet<_> = examples.lines().map(String::from).collect();
    for path in list(&root.join("tests/scripts")).iter().flat_map(|directory| list(directory)) {
        let script = read(&path).replace("\\\n", " ");
        let mut earlier = Vec::new();
        for (prefix, statement) in script.lines().filter_map(|line| line.split_once("> ")) {
            if matches!(prefix, "" | "!") {
                seeds.insert(with_needs(statement, &earlier));
                earlier.extend(prefix.is_empty().then_some(statement));
            }
        }
    }
    seeds.into_iter().filter(|seed| seed.len() <= SEED_BYTES_MAX).map(String::into_bytes).collect()
}

/// A statement, after those that create what it names and the last two that write to it.
fn with_needs<'a>(statement: &'a str, earlier: &[&'a str]) -> String {
    let words = |text: &'a str| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let (mut lines, mut writes) = (vec![statement], 0);
    for &line in earlier.iter().rev() {
        let mut after =
            words(line).skip_while(|word| !["TABLE", "TYPE", "ON", "INTO", "UPDATE"].contains(word));
        let is_named = |name| lines.iter().any(|line| words(line).any(|word| word == name));
        let is_write = line.starts_with("INSERT") || line.starts_with("UPDATE");
        if (line.starts_with("CREATE") || (is_write && writes < 2)) && after.nth(1).is_some_and(is_named) {
            writes += usize::from(is_write);
            lines.push(line);
        }
    }
    lines.reverse();
    lines.join("\n")
}
