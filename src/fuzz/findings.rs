//! Files with right checksums and wrong contents, each of a kind that could cause a panic, a loop without end or a
//! huge allocation. Each must be refused by name, and then mended by a scrub.

use super::log::{self, FRAME_MAGIC, with_log};
use super::manifest::{self, with_manifest};
use super::sstable::{self, with_sstable};
use super::survival::{survive, use_node};
use crate::storage::simulated::SimulatedDisk;

#[track_caller]
fn edited(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).expect("the seed has that part");
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[track_caller]
fn expect_refusal(disk: &SimulatedDisk, name: &str, cause: &str) {
    let error = use_node(&disk.duplicate()).unwrap_err().to_string();
    assert!(error.contains(name) && error.contains(cause), "{error}");
    survive(disk);
}

#[test]
fn a_manifest_that_contradicts_itself_is_refused() {
    let (seed, deep) = (&manifest::seeds()[0], r#"{"tuple":["#.repeat(100_000));
    for (old, new, cause) in [
        (r#""kind":"partition_key""#, r#""kind":"regular""#, "contradict"),
        (r#""kind":"static""#, r#""kind":"partition_key""#, "contradict"),
        (r#""dimension":2"#, r#""dimension":0"#, "contradict"),
        (r#""storage_id":2"#, r#""storage_id":1"#, "contradict"),
        (r#""first_frame":"#, r#""first_frame":0,"was":"#, "contradict"),
        (r#""next_number":"#, r#""next_number":1,"was":"#, "contradict"),
        (r#""next_number":"#, r#""next_number":18446744073709551615,"was":"#, "contradict"),
        (r#""counter""#, &deep, "cannot be read"),
    ] {
        expect_refusal(
            &with_manifest(&edited(seed, old.as_bytes(), new.as_bytes())),
            "/data/manifest",
            cause,
        );
    }
}

#[test]
fn a_frame_whose_records_are_not_records_is_refused() {
    let operation = |is_range: u8, key: &[u8], key_length: u8, value: &[u8]| {
        let lengths = [key_length, 0, 0, 0, (key.len() + value.len()) as u8, 0, 0, 0];
        [&[1, 0, 0, 0, 0, 0, 0, 0, is_range][..], &lengths, key, value].concat()
    };
    let (seed, key) = (&log::seeds()[0], b"tokenXYZ\0\x01k\x20");
    // The last frame is the empty one of a clean stop, so these become its records.
    for records in [
        vec![1, 2, 3],
        operation(0, key, 200, b""),
        operation(0, b"short", 5, b""),
        operation(0, b"tokenXYZ\0\x01k\xFF", 12, b""),
        operation(0, key, 12, b"\x85ab"),
        operation(0, key, 12, &[0x00; 1].into_iter().chain([0xFF; 12]).collect::<Vec<_>>()),
        operation(1, key, 12, b"cut"),
    ] {
        expect_refusal(&with_log(&[seed, &records[..]].concat()), ".log", "bad frame");
    }
}

#[test]
fn a_frame_with_an_absurd_number_is_refused() {
    for number in [0, 1 << 40, u64::MAX] {
        let frame = [FRAME_MAGIC, &[0], &u64::to_le_bytes(number), &[1; 16]].concat();
        expect_refusal(&with_log(&[&log::seeds()[0][..], &frame].concat()), ".log", "frame");
    }
}

#[test]
fn an_sstable_whose_pages_are_not_what_they_should_be_is_refused() {
    // The counters' file has one row in one block, and a filter.
    let seed = &sstable::seeds()[0];
    let edits: [(&[u8], &[u8], &str); _] = [
        (br#""root":["#, br#""root":[0,4294967295],"was":["#, "cut short"),
        (br#""depth":0"#, br#""depth":200"#, "bad block"),
        (br#""depth":0"#, br#""depth":999999"#, "cannot be read"),
        (br#""first":""#, br#""first":"00","was":""#, "contradicts"),
        (br#""lanes":["#, br#""lanes":[null,null,null],"was":["#, "contradicts"),
        // The first key claims bytes of one before it.
        (b"\0\x08", b"\x7f\x08", "bad block"),
        // The row's value is longer than the row.
        (b"\x08\0\0\0\0\0\0\0\x28", b"\x70\0\0\0\0\0\0\0\x28", "bad block"),
        // The block is LZ4, of four gigabytes.
        (b"\0\0\0\x28\0\xFESUM", b"\xFF\xFF\xFF\xFF\x01\xFESUM", "bad compressed data"),
    ];
    for (old, new, cause) in edits {
        let (disk, path) = with_sstable(&edited(seed, old, new));
        expect_refusal(&disk, path.to_str().unwrap(), cause);
    }
}
