//! What the cargo-fuzz targets in `fuzz/` do with an input, and the seeds that they start from.
//!
//! # Invariants
//!
//! 1. A target computes the checksums that its input would have to guess, so that the decoders behind them are reached.
//! 2. A target fails by panicking. It keeps nothing from one input to the next, so the input alone repeats a failure.

mod cql;
mod directory;
#[cfg(test)]
mod findings;
mod frames;
mod log;
mod manifest;
mod node;
mod paging;
mod sstable;
mod survival;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

/// Divides an input that has several parts.
const SEPARATOR: &[u8] = b"\xFE|\xFE";

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    seeds: fn() -> Vec<Vec<u8>>,
}

pub const CQL: Target = Target { name: "cql", run: cql::run, seeds: cql::seeds };
pub const FRAMES: Target = Target { name: "frames", run: frames::run, seeds: frames::seeds };
pub const VALUES: Target = Target { name: "values", run: values::run, seeds: values::seeds };
pub const PAGING: Target = Target { name: "paging", run: paging::run, seeds: paging::seeds };
pub const LOG: Target = Target { name: "log", run: log::run, seeds: log::seeds };
pub const SSTABLE: Target = Target { name: "sstable", run: sstable::run, seeds: sstable::seeds };
pub const MANIFEST: Target = Target { name: "manifest", run: manifest::run, seeds: manifest::seeds };

impl Target {
    /// Writes the seeds where cargo-fuzz looks for the target's corpus.
    pub fn write_seeds(&self) {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(self.name);
        std::fs::create_dir_all(&corpus).expect("the corpus can be made");
        for (number, seed) in (self.seeds)().iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("a seed can be written");
        }
    }
}

/// The parts of `bytes` between the occurrences of `separator`.
fn split<'a>(bytes: &'a [u8], separator: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let bytes = rest.take()?;
        let end = bytes.windows(separator.len()).position(|window| window == separator);
        rest = end.map(|end| &bytes[end + separator.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    })
}
