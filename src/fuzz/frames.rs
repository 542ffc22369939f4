//! Frames and their messages, through a connection's own loop.
//!
//! The input is a byte that picks the version and the compression, and then what the client sends after its handshake.
//! In version 5 that is segments around [`SEPARATOR`], each a byte that says whether it is self-contained and then its
//! payload.

use std::sync::LazyLock;

use md5::{Digest, Md5};
use tokio::runtime::Runtime;

use super::directory::populated_node;
use super::{SEPARATOR, split};
use crate::protocol::{Opcode, SegmentFormat};

/// Version 0 sends no handshake.
const MODES: [(u8, Option<&str>); 8] = [
    (0, None),
    (3, None),
    (3, Some("snappy")),
    (4, None),
    (4, Some("lz4")),
    (4, Some("snappy")),
    (5, None),
    (5, Some("lz4")),
];

const INSERT: &str = "INSERT INTO ks.rich (p, q, c, m) VALUES (?, 'one', 1, :m)";
const SELECT: &str =
    "SELECT * FROM ks.rich WHERE p = :p AND q = 'one' AND m CONTAINS KEY 'x' AND t = ? ALLOW FILTERING";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().thread_stack_size(8 << 20).build().expect("a runtime starts")
});

pub fn run(input: &[u8]) {
    let Some((&mode, rest)) = input.split_first() else { return };
    let (version, compression) = MODES[usize::from(mode) % MODES.len()];
    let mut sent = if version == 0 { Vec::new() } else { startup(version, compression) };
    if version == 5 {
        let format = if compression.is_some() { SegmentFormat::Lz4 } else { SegmentFormat::Plain };
        for (flag, payload) in split(rest, SEPARATOR).filter_map(<[u8]>::split_first) {
            let payload = &payload[..payload.len().min(format.payload_bytes_max())];
            sent.extend(format.wrap(payload, flag % 2 == 1).parts(payload).concat());
        }
    } else {
        sent.extend(rest);
    }
    let replies = converse(&sent);
    let blames_node = |bytes: &[u8]| split(bytes, b"Internal error").count() > 1;
    assert!(!blames_node(&replies) || blames_node(input), "{}", replies.escape_ascii());
}

/// All that the node sends until it closes the connection.
fn converse(sent: &[u8]) -> Vec<u8> {
    let node = populated_node();
    RUNTIME.block_on(crate::server::converse(node.processor.clone(), sent))
}

fn frame(version: u8, flags: u8, opcode: Opcode, body: &[u8]) -> Vec<u8> {
    [&[version, flags, 0, 1, opcode as u8], &sized(body)[..]].concat()
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn short(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_be_bytes(), bytes].concat()
}

fn startup(version: u8, compression: Option<&str>) -> Vec<u8> {
    let words: Vec<_> = ["CQL_VERSION", "3.0.0"]
        .into_iter()
        .chain(compression.into_iter().flat_map(|name| ["COMPRESSION", name]))
        .collect();
    let entries = words.iter().flat_map(|word| short(word.as_bytes()));
    frame(
        version,
        0,
        Opcode::Startup,
        &[0, words.len() as u8 / 2].into_iter().chain(entries).collect::<Vec<_>>(),
    )
}

/// Short conversations with each kind of message, as its frame's flags, its opcode and its body.
fn conversations(version: u8) -> Vec<Vec<(u8, Opcode, Vec<u8>)>> {
    let since_v5 = |bytes: &[u8]| if version == 5 { bytes.to_vec() } else { Vec::new() };
    let parameters =
        |flags: u8, rest: &[&[u8]]| [&[0, 1], &since_v5(&[0; 3])[..], &[flags], &rest.concat()].concat();
    let (key, map) = (sized(&[0, 0, 0, 1]), sized(&[&[0, 0, 0, 1], &sized(b"x")[..], &sized(&[7])].concat()));
    let values = [&[0, 2], &key[..], &map].concat();
    let named = [&[0, 2], &short(b"m")[..], &map, &short(b"p"), &key].concat();
    let paged = parameters(0x37, &[&[0, 2], &key, &sized(&[0xFF; 4]), &[0, 0, 0, 1], &[0, 8], &[1; 8]]);
    let [insert, select] = [INSERT, SELECT].map(|text| sized(text.as_bytes()));
    let [insert_id, select_id] = [INSERT, SELECT].map(|text| short(&Md5::digest(text)));
    let prepare = |text: &[u8]| (0, Opcode::Prepare, [text, &since_v5(&[0; 4])].concat());
    let execute =
        |id: &[u8], rest: &[u8]| (0, Opcode::Execute, [id, &since_v5(&short(&[0; 16])), rest].concat());
    let batch =
        [&[0, 0, 2, 0], &insert[..], &values, &[1], &insert_id, &values, &parameters(0x20, &[&[1; 8]])];
    let payload = [&[0, 1], &short(b"name")[..], &sized(b"value")].concat();
    let elsewhere = parameters(if version == 5 { 0x80 } else { 0 }, &[&short(b"ks")]);
    vec![
        vec![(0, Opcode::Options, Vec::new()), (0, Opcode::AuthResponse, sized(b"\0user\0password"))],
        vec![
            (0, Opcode::Register, [&[0, 1], &short(b"SCHEMA_CHANGE")[..]].concat()),
            (0, Opcode::Query, [sized(b"DROP TABLE ks.counts"), parameters(0, &[])].concat()),
        ],
        vec![(0, Opcode::Query, [insert.clone(), parameters(0x41, &[&named])].concat())],
        vec![(0x06, Opcode::Query, [payload, select.clone(), paged.clone()].concat())],
        vec![(0, Opcode::Query, [sized(b"SELECT * FROM wide"), elsewhere].concat())],
        vec![prepare(&insert), execute(&insert_id, &parameters(0x01, &[&values]))],
        vec![prepare(&select), execute(&select_id, &paged)],
        vec![prepare(&insert), (0, Opcode::Batch, batch.concat())],
    ]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for ((version, compression), mode) in MODES.into_iter().zip(0..) {
        let wrap = |(flags, opcode, body): (u8, Opcode, Vec<u8>)| {
            let packed = match compression.filter(|_| version < 5) {
                None => return frame(version.max(3), flags, opcode, &body),
                Some("lz4") => {
                    [&(body.len() as u32).to_be_bytes(), &lz4_flex::block::compress(&body)[..]].concat()
                }
                Some(_) => snap::raw::Encoder::new().compress_vec(&body).expect("it is short"),
            };
            frame(version, flags | 0x01, opcode, &packed)
        };
        for conversation in conversations(version) {
            let frames: Vec<_> = conversation.into_iter().map(wrap).collect();
            let (all, (head, tail)) = (frames.concat(), frames[0].split_at(6));
            match version {
                0 => seeds.push([vec![mode], startup(3, None), all].concat()),
                5 => seeds.extend([
                    [&[mode, 1], &all[..]].concat(),
                    [&[mode, 0], head, SEPARATOR, &[0], tail].concat(),
                ]),
                _ => seeds.push([vec![mode], all].concat()),
            }
        }
    }
    seeds
}
