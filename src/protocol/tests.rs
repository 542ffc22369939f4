//! The protocol, against bytes that are written out by hand.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use bumpalo::Bump;
use bytes::BytesMut;

use super::request::BatchItem;
use super::*;
use crate::base::{Error, Result, Second, Timestamp};
use crate::types::{CqlType, UserType, Value};

const V5: Framing =
    Framing { version: Version::V5, compression: None, replica: IpAddr::V4(Ipv4Addr::new(10, 0, 0, 7)) };
const V4: Framing = Framing { version: Version::V4, ..V5 };
const V3: Framing = Framing { version: Version::V3, ..V5 };

/// Consistency QUORUM and every flag: two named values, a page size and state, LOCAL_SERIAL, and a timestamp.
const FULL_QUERY: &[u8] = b"\0\0\0\x01q\0\x04\x7f\0\x02\0\x01a\0\0\0\x01x\0\x01b\xff\xff\xff\xfe\
    \0\0\0\x64\0\0\0\x02ps\0\x09\0\0\0\0\0\0\0\x07";
/// Version 5: ids of the statement and its columns, then a timestamp, a keyspace and the time.
const FULL_EXECUTE: &[u8] = b"\0\x02id\0\x01m\0\x01\0\0\x01\xa0\0\0\0\0\0\0\0\x07\0\x01k\x80\0\0\0";
const BATCH: &[u8] = b"\x01\0\x02\0\0\0\0\x01q\0\0\x01\0\x02id\0\x01\xff\xff\xff\xff\0\x01\0";

fn decode<'a>(
    version: u8,
    flags: u8,
    opcode: Opcode,
    body: &'a [u8],
    arena: &'a Bump,
) -> Result<Request<'a>> {
    let header = Header::peek(&[version, flags, 0, 1, opcode as u8, 0, 0, 0, 0])?.unwrap();
    Request::decode(&header, body, arena)
}

fn framed(framing: Framing, warnings: &[String], body: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    // Not at the start of the buffer, as most replies are not.
    let mut out = b"earlier".to_vec();
    let start = Framing::begin(&mut out);
    body(&mut out);
    framing.finish(&mut out, start, 5, Opcode::Result, warnings);
    out.strip_prefix(b"earlier").unwrap().to_vec()
}

#[test]
fn decodes_every_query_parameter() {
    let arena = Bump::new();
    let parameters = |second| Parameters {
        consistency: Consistency::Quorum,
        serial_consistency: Consistency::LocalSerial,
        values: arena.alloc([Value::Bytes(b"x"), second]),
        names: &["a", "b"],
        skip_metadata: true,
        page_size: Some(100),
        paging_state: Some(b"ps"),
        timestamp: Some(Timestamp(7)),
        ..Parameters::default()
    };
    let query = |second| Request::Query { text: "q", parameters: parameters(second) };
    assert_eq!(decode(4, 0, Opcode::Query, FULL_QUERY, &arena).unwrap(), query(Value::Unset));
    assert_eq!(decode(3, 0, Opcode::Query, FULL_QUERY, &arena).unwrap(), query(Value::Null));

    let with_payload = [b"\0\x01\0\x01k\0\0\0\x01v", FULL_QUERY].concat();
    assert_eq!(decode(4, 0x04, Opcode::Query, &with_payload, &arena).unwrap(), query(Value::Unset));
    assert!(decode(3, 0x04, Opcode::Query, &with_payload, &arena).is_err());
}

#[test]
fn decodes_what_version_5_adds() {
    let arena = Bump::new();
    let parameters = Parameters {
        timestamp: Some(Timestamp(7)),
        keyspace: Some("k"),
        now_in_seconds: Some(Second(1 << 31)),
        result_metadata_id: Some(b"m"),
        ..Parameters::default()
    };
    let execute = decode(5, 0, Opcode::Execute, FULL_EXECUTE, &arena).unwrap();
    assert_eq!(execute, Request::Execute { id: b"id", parameters });
    let prepare = decode(5, 0, Opcode::Prepare, b"\0\0\0\x01q\0\0\0\x01\0\x01k", &arena).unwrap();
    assert_eq!(prepare, Request::Prepare { text: "q", keyspace: Some("k") });
}

#[test]
fn no_flipped_bit_of_a_segment_goes_unnoticed() {
    let payload = b"abcd".repeat(10);
    for format in [SegmentFormat::Plain, SegmentFormat::Lz4] {
        let open = |wire: &[u8]| -> Result<BytesMut> {
            let mut frames = BytesMut::new();
            format.peek(wire)?.unwrap().open(&mut wire.into(), &mut frames)?;
            Ok(frames)
        };
        let wire = format.wrap(&payload, true).parts(&payload).concat();
        assert_eq!(open(&wire).unwrap(), payload);
        for bit in 0..8 * wire.len() {
            let mut flipped = wire.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(open(&flipped).unwrap_err().to_string().contains("CRC mismatch"), "{format:?} {bit}");
        }
    }
}

#[test]
fn decodes_a_batch() {
    let arena = Bump::new();
    let Ok(Request::Batch(batch)) = decode(4, 0, Opcode::Batch, BATCH, &arena) else { panic!() };
    assert_eq!(batch.kind, cql_grammar::BatchKind::Unlogged);
    let items = [
        BatchItem { statement: BatchStatement::Text("q"), values: &[] },
        BatchItem { statement: BatchStatement::Prepared(b"id"), values: &[Value::Null] },
    ];
    assert_eq!(batch.items, items);
}

#[test]
fn cut_and_mangled_messages_are_protocol_errors_that_take_little_memory() {
    let mut random = fastrand::Rng::with_seed(1);
    for (version, opcode, body) in
        [(4, Opcode::Query, FULL_QUERY), (4, Opcode::Batch, BATCH), (5, Opcode::Execute, FULL_EXECUTE)]
    {
        for length in 0..body.len() {
            assert!(matches!(
                decode(version, 0, opcode, &body[..length], &Bump::new()),
                Err(Error::Protocol(_))
            ));
        }
        for _ in 0..2_000 {
            let (mut mangled, arena) = (body.to_vec(), Bump::new());
            mangled[random.usize(..body.len())] = random.u8(..);
            assert!(matches!(decode(version, 0, opcode, &mangled, &arena), Ok(_) | Err(Error::Protocol(_))));
            assert!(arena.allocated_bytes() < 4096);
        }
    }
}

#[test]
fn rows_carry_their_paging_state_and_warnings() {
    let metadata = ResultMetadata::new("k", "t", [("c", &CqlType::Int)].into_iter());
    let rows = |skip, state: Option<&[u8]>, warnings: &[String]| {
        framed(V4, warnings, |out| {
            let mut writer = RowsWriter::new(out, &metadata, skip);
            for value in [Some(&b"v"[..]), None] {
                writer.value(value);
                writer.end_row();
            }
            writer.finish(state);
        })
    };
    assert_eq!(
        rows(false, Some(b"ps"), &[]),
        b"\x84\0\0\x05\x08\0\0\0\x2a\0\0\0\x02\0\0\0\x03\0\0\0\x01\0\0\0\x02ps\0\x01k\0\x01t\0\x01c\0\x09\
          \0\0\0\x02\0\0\0\x01v\xff\xff\xff\xff"
    );
    assert_eq!(
        rows(true, None, &["w".into()]),
        b"\x84\x08\0\x05\x08\0\0\0\x1e\0\x01\0\x01w\0\0\0\x02\0\0\0\x04\0\0\0\x01\0\0\0\x02\0\0\0\x01v\xff\xff\xff\xff"
    );
}

#[test]
fn version_3_gets_class_names_and_no_routing_or_warnings() {
    let fields = vec![("f".into(), CqlType::list(CqlType::TinyInt, true))];
    let definition = Arc::new(UserType { keyspace: "k".into(), name: "u".into(), fields });
    let ty = CqlType::User { definition, frozen: true };
    let markers = MarkerMetadata::new(&[ColumnSpec { keyspace: "k", table: "t", name: "c", ty: &ty }], &[0]);
    let prepared =
        |framing| framed(framing, &["w".into()], |out| response::prepared(out, b"id", &markers, None));

    let head = &b"\0\0\0\x04\0\x02id\0\0\0\x01\0\0\0\x01"[..];
    let column = b"\0\x01k\0\x01t\0\x01c\0\x30\0\x01k\0\x01u\0\x01\0\x01f\0\x20";
    let no_result = b"\0\0\0\x04\0\0\0\0";
    let v4 = [b"\0\x01\0\x01w", head, b"\0\0\0\x01\0\0", column, b"\0\x14", no_result].concat();
    let v3 = [head, column, b"\0\0\0\x28org.apache.cassandra.db.marshal.ByteType", no_result].concat();
    assert_eq!(prepared(V4)[HEADER_BYTES..], v4);
    assert_eq!(prepared(V3)[HEADER_BYTES..], v3);
    assert_eq!(prepared(V3)[..2], [0x83, 0]);
}

#[test]
fn only_version_5_has_an_id_for_durations() {
    let ty = CqlType::list(CqlType::Duration, false);
    let metadata = ResultMetadata::new("k", "t", [("c", &ty), ("d", &CqlType::Date)].into_iter());
    let rows =
        |framing| framed(framing, &[], |out| RowsWriter::new(out, &metadata, false).finish(Some(b"ps")));
    let class = b"\0\0\0\x2corg.apache.cassandra.db.marshal.DurationType";
    let with = |element: &[u8]| [b"\0\x01c\0\x20", element, b"\0\x01d\0\x11\0\0\0\0"].concat();
    assert!(rows(V5).ends_with(&with(b"\0\x15")));
    assert!(rows(V4).ends_with(&with(class)));
}

#[test]
fn compressed_bodies_come_back_whole() {
    let body = b"abcd".repeat(100);
    for compression in [Compression::Lz4, Compression::Snappy] {
        let frame = framed(Framing { compression: Some(compression), ..V4 }, &[], |out| out.extend(&body));
        let (header, compressed) = (Header::peek(&frame).unwrap().unwrap(), &frame[HEADER_BYTES..]);
        assert!(header.is_compressed() && header.body_bytes == compressed.len() && compressed.len() < 100);
        let mut plain = vec![0; compression.plain_bytes(compressed).unwrap()];
        compression.decompress(compressed, &mut plain).unwrap();
        assert_eq!(plain, body);
        assert!(compression.decompress(&compressed[..compressed.len() - 1], &mut plain).is_err());
    }
}

#[test]
fn errors_carry_what_retry_policies_read() {
    let body = |framing: Framing, error, operation| {
        let mut out = Vec::new();
        framing.put_error(&mut out, 0, &error, Attempt { operation, consistency: Consistency::Quorum }, &[]);
        out.split_off(HEADER_BYTES)
    };
    let (read, write) = (|| Error::ReadFailure("m".into()), || Error::WriteFailure("m".into()));
    let counter = Operation::Write(WriteType::Counter);
    assert_eq!(body(V4, read(), Operation::Read), b"\0\0\x13\0\0\x01m\0\x04\0\0\0\0\0\0\0\x01\0\0\0\x01\0");
    assert_eq!(body(V3, read(), Operation::Read), b"\0\0\x12\0\0\x01m\0\x04\0\0\0\0\0\0\0\x01\0");
    assert_eq!(
        body(V4, write(), counter),
        b"\0\0\x15\0\0\x01m\0\x04\0\0\0\0\0\0\0\x01\0\0\0\x01\0\x07COUNTER"
    );
    assert_eq!(body(V3, write(), counter), b"\0\0\x11\0\0\x01m\0\x04\0\0\0\0\0\0\0\x01\0\x07COUNTER");
    let tombstones = body(V5, Error::TombstoneFailure("m".into()), Operation::Read);
    assert!(tombstones.ends_with(b"\0\0\0\x01\x04\x0a\0\0\x07\0\x01\0"));
    assert!(body(V5, write(), counter).ends_with(b"\0\0\0\x01\x04\x0a\0\0\x07\0\0\0\x07COUNTER"));
    let conditional = Operation::Write(WriteType::Conditional);
    assert!(body(V4, Error::WriteTimeout, conditional).ends_with(b"CAS"));
    assert!(body(V5, Error::WriteTimeout, conditional).ends_with(b"CAS\0\0"));
    assert!(body(V4, Error::Unprepared(b"id".into()), Operation::Other).ends_with(b"not found\0\x02id"));

    let long = body(V4, Error::Invalid("é".repeat(40_000)), Operation::Other);
    assert_eq!(long[..6], *b"\0\0\x22\0\xff\xfe");
    assert_eq!(str::from_utf8(&long[6..]).unwrap().len(), 65_534);
}
