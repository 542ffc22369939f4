//! Page compression. A stored page ends with its codec, after its plain length if it is compressed.

use lz4_flex::block::CompressTable;

use crate::schema::Compression;

const PLAIN: u8 = 0;
const LZ4: u8 = 1;
const SNAPPY: u8 = 2;
const ZSTD: u8 = 3;

/// After this many pages in a row that did not shrink, only one page in as many is tried.
const FAILURES_MAX: u32 = 8;

enum Codec {
    Plain,
    Lz4(CompressTable),
    Snappy(Box<snap::raw::Encoder>),
    Zstd(zstd::bulk::Compressor<'static>),
}

pub struct Compressor {
    codec: Codec,
    scratch: Vec<u8>,
    trailer: [u8; 5],
    failures: u32,
}

impl Compressor {
    pub fn new(compression: Compression) -> std::io::Result<Self> {
        let codec = match compression {
            Compression::None => Codec::Plain,
            Compression::Lz4 => Codec::Lz4(CompressTable::default()),
            Compression::Snappy => Codec::Snappy(Box::new(snap::raw::Encoder::new())),
            Compression::Zstd { level } => Codec::Zstd(zstd::bulk::Compressor::new(level)?),
        };
        Ok(Self { codec, scratch: Vec::new(), trailer: [0; _], failures: 0 })
    }

    /// The stored page, in two parts: compressed if that saves a sixteenth, and else as it is.
    pub fn compress<'a>(&'a mut self, page: &'a [u8]) -> [&'a [u8]; 2] {
        let is_tried = self.failures < FAILURES_MAX || self.failures.is_multiple_of(FAILURES_MAX);
        match is_tried.then(|| self.pack(page)).flatten() {
            Some((codec, length)) if length + 4 < page.len() - page.len() / 16 => {
                let [a, b, c, d] = (page.len() as u32).to_le_bytes();
                (self.failures, self.trailer) = (0, [a, b, c, d, codec]);
                [&self.scratch[..length], &self.trailer]
            }
            _ => {
                self.failures += 1;
                [page, &[PLAIN]]
            }
        }
    }

    /// Compresses into `scratch`, and returns the codec and the length.
    fn pack(&mut self, page: &[u8]) -> Option<(u8, usize)> {
        // Snappy's worst case is the largest of the three.
        let room = snap::raw::max_compress_len(page.len());
        self.scratch.resize(room.max(self.scratch.len()), 0);
        let out = &mut self.scratch[..];
        Some(match &mut self.codec {
            Codec::Plain => return None,
            Codec::Lz4(table) => (LZ4, lz4_flex::block::compress_into_with_table(page, out, table).ok()?),
            Codec::Snappy(encoder) => (SNAPPY, encoder.compress(page, out).ok()?),
            Codec::Zstd(compressor) => (ZSTD, compressor.compress_to_buffer(page, out).ok()?),
        })
    }
}

pub fn is_codec(byte: u8) -> bool {
    byte <= ZSTD
}

/// Takes a stored page whose checksum was good.
pub fn decompress(mut stored: Vec<u8>) -> Option<Vec<u8>> {
    let codec = stored.pop()?;
    if codec == PLAIN {
        return Some(stored);
    }
    let (packed, length) = stored.split_last_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    // No length is allocated that the codec could not give from so few bytes.
    let is_within = |ratio: usize| length <= packed.len().saturating_mul(ratio);
    let page = match codec {
        LZ4 if is_within(256) => lz4_flex::block::decompress(packed, length).ok(),
        SNAPPY if is_within(32) && snap::raw::decompress_len(packed) == Ok(length) => {
            snap::raw::Decoder::new().decompress_vec(packed).ok()
        }
        ZSTD if is_within(32 << 10) => zstd::bulk::decompress(packed, length).ok(),
        _ => None,
    };
    page.filter(|page| page.len() == length)
}
