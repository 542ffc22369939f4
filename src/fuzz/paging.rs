//! Paging states. The input is a byte that picks the query, one for the page size, and a state without its checksum.

use std::sync::LazyLock;

use super::directory::populated_node;
use super::node::Offline;
use crate::base::{Error, crc32c};
use crate::types::fields;

const QUERIES: [&str; 16] = [
    "SELECT * FROM wide",
    "SELECT * FROM wide WHERE p = 3",
    "SELECT * FROM wide WHERE p = 3 AND c IN (1, 3) ORDER BY c DESC",
    "SELECT * FROM wide WHERE p IN (1, 3, 4)",
    "SELECT * FROM wide WHERE p IN (1, 3, 4) ORDER BY c",
    "SELECT * FROM wide WHERE p IN (1, 3, 4) ORDER BY c DESC, d ASC",
    "SELECT * FROM wide WHERE token(p) > 0 AND c > 1 LIMIT 5 ALLOW FILTERING",
    "SELECT * FROM wide WHERE v = 'old'",
    "SELECT * FROM wide PER PARTITION LIMIT 3",
    "SELECT DISTINCT p, s FROM wide",
    "SELECT p, c, count(*) FROM wide GROUP BY p, c",
    "SELECT p, c, max(v) FROM wide WHERE p IN (1, 3) GROUP BY p, c ORDER BY c DESC",
    "SELECT * FROM wide WHERE p IN (1, 3) ORDER BY v LIMIT 5 ALLOW FILTERING",
    "SELECT * FROM rich WHERE p IN (1, 2) AND q = 'one' ORDER BY c",
    "SELECT * FROM rich WHERE m CONTAINS KEY 'x'",
    "SELECT * FROM counts",
];

/// Queries change no answer, so all inputs share one node.
static NODE: LazyLock<Offline> = LazyLock::new(populated_node);

type Row = Vec<Option<Vec<u8>>>;

pub fn run(input: &[u8]) {
    let [query, page_size, unsealed @ ..] = input else { return };
    let (query, page_size) = (QUERIES[usize::from(*query) % QUERIES.len()], usize::from(*page_size) + 1);
    let schema = NODE.context().engine.schema();
    let table = schema.tables().find(|table| query.contains(&table.name)).expect("each query has a table");
    let checksum = crc32c(crc32c(0, table.id.as_bytes()), unsealed);
    let mut state = Some([&checksum.to_be_bytes(), unsealed].concat());

    let (all, _) = rows(&NODE.query(query).expect("the query is valid"));
    let (mut given, mut pages) = (Vec::new(), 0);
    while let Some(from) = state {
        let page;
        (page, state) = match NODE.page(query, Some(page_size), Some(&from)) {
            Err(Error::Protocol(_)) if pages == 0 => return,
            body => rows(&body.expect("a state that the node made is good")),
        };
        given.extend(page);
        pages += 1;
        assert!(pages <= all.len() + 1, "the pages do not end");
    }
    // A state can only skip rows. That changes what a limit or a group counts.
    if !query.contains("LIMIT") && !query.contains("GROUP") {
        let mut rest = all.iter();
        assert!(given.iter().all(|row| rest.any(|own| own == row)), "{query} gave {given:?}");
    }
}

/// Each state of each query.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (query, number) in QUERIES.iter().zip(0..) {
        let next =
            |state: Option<&[u8]>| rows(&NODE.page(query, Some(1), state).expect("the query is valid")).1;
        let states = std::iter::successors(next(None), |state| next(Some(state)));
        seeds.extend(states.map(|state| [&[number, 1], &state[4..]].concat()));
    }
    seeds
}

/// The rows of a result, and its paging state.
fn rows(body: &[u8]) -> (Vec<Row>, Option<Vec<u8>>) {
    const HAS_MORE_PAGES: u8 = 0x02;
    let (head, mut rest) = body.split_at(12);
    let state = (head[7] & HAS_MORE_PAGES != 0).then(|| fields(rest).next()).flatten().flatten();
    rest = &rest[state.map_or(0, |state| 4 + state.len()) + 4..];
    let cells: Row = fields(rest).map(|cell| cell.map(<[u8]>::to_vec)).collect();
    (cells.chunks(head[11].into()).map(<[_]>::to_vec).collect(), state.map(<[u8]>::to_vec))
}
