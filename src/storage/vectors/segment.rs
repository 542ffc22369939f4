//! Some vectors of one source, with the key of the row or partition that had each.

use std::ops::Range;

use super::codes::Codes;
use super::graph::Graph;
use crate::base::Result;
use crate::schema::VectorOptions;
use crate::storage::data::key::{Partition, Span};
use crate::storage::data::varint::{put_bytes, take_bytes, try_bytes};
use crate::types::KeyBuf;

/// About how many distances a search along links computes, for each result that it is asked for.
const DISTANCES_PER_RESULT: usize = 16;

pub enum Segment {
    Flat(SegmentBuilder),
    /// The keys are in order.
    Linked(Keys, Graph),
}

/// A segment without links, which can still grow.
pub struct SegmentBuilder {
    keys: Keys,
    codes: Codes,
}

/// Sized keys end to end, as they are stored, and where each starts.
#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

/// What the segments of an index are searched for.
pub struct Search<'a> {
    pub options: VectorOptions,
    pub target: Codes,
    pub span: &'a Span,
}

/// The nearest vectors of one segment, in no order.
pub struct Found {
    pub nearest: Vec<(f32, KeyBuf)>,
    /// Unless those are all: the distance at which the others begin.
    pub rest_from: Option<f32>,
    /// The distances that were computed.
    pub work: usize,
}

impl SegmentBuilder {
    pub fn new(options: &VectorOptions) -> Self {
        Self { keys: Keys::default(), codes: Codes::new(options) }
    }

    /// Takes a vector in wire bytes.
    pub fn push(&mut self, key: &[u8], vector: &[u8]) {
        self.keys.starts.push(self.keys.bytes.len() as u32);
        put_bytes(&mut self.keys.bytes, key);
        self.codes.push(vector);
    }

    pub fn count(&self) -> usize {
        self.keys.starts.len()
    }

    pub fn bytes(&self) -> usize {
        self.keys.footprint() + self.codes.bytes()
    }

    /// The stored keys and vectors.
    pub fn encode_flat(self) -> [Vec<u8>; 2] {
        [self.keys.bytes, self.codes.encode()]
    }

    /// The stored keys and graph. The keys must have come in order.
    pub fn encode_linked(
        self,
        options: &VectorOptions,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<[Vec<u8>; 2]> {
        let count = self.count();
        Ok([self.keys.bytes, Graph::build(options, self.codes, count, go_on)?])
    }

    pub fn search(&self, search: &Search, beam: usize) -> Found {
        let slots = (0..self.count()).filter(|slot| search.span.contains(self.keys.get(*slot)));
        let distance = |slot| (search.target.distance(&self.codes, slot, search.options.similarity), slot);
        self.keys.nearest_of(slots.map(distance).collect(), beam)
    }
}

impl Segment {
    /// `None` unless the pages hold as many keys as vectors of this index.
    pub fn decode(options: &VectorOptions, [keys, body]: [Vec<u8>; 2], is_linked: bool) -> Option<Self> {
        let keys = Keys::decode(keys)?;
        let count = keys.starts.len();
        Some(if is_linked {
            Self::Linked(keys, Graph::load(options, &body, count)?)
        } else {
            Self::Flat(SegmentBuilder { keys, codes: Codes::decode(options, body, count)? })
        })
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Flat(flat) => flat.bytes(),
            Self::Linked(keys, graph) => keys.footprint() + graph.bytes,
        }
    }

    /// About the `beam` nearest vectors in the span. A wide enough beam gives them all.
    pub fn search(&self, search: &Search, beam: usize) -> Result<Found> {
        let (keys, graph) = match self {
            Self::Flat(flat) => return Ok(flat.search(search, beam)),
            Self::Linked(keys, graph) => (keys, graph),
        };
        let slots = keys.slots_in(search.span);
        let widened = beam.saturating_mul(keys.starts.len()) / slots.len().max(1);
        if slots.len() / DISTANCES_PER_RESULT <= widened {
            let mut codes = search.target.clone();
            let distance = |slot| {
                graph.copy(slot, &mut codes)?;
                Ok((search.target.distance(&codes, 0, search.options.similarity), slot))
            };
            return Ok(keys.nearest_of(slots.map(distance).collect::<Result<_>>()?, beam));
        }
        let mut found: Vec<_> = graph.search(&search.target, widened)?.take(widened).collect();
        let farthest = found.last().map_or(f32::NEG_INFINITY, |(distance, _)| *distance);
        found.retain(|(_, slot)| slots.contains(slot));
        Ok(Found {
            nearest: keys.named(found),
            rest_from: Some(farthest),
            work: widened * DISTANCES_PER_RESULT,
        })
    }
}

impl Keys {
    fn decode(bytes: Vec<u8>) -> Option<Self> {
        let (mut starts, mut rest) = (Vec::new(), &bytes[..]);
        while !rest.is_empty() {
            starts.push((bytes.len() - rest.len()) as u32);
            Partition::split(try_bytes(&mut rest)?)?;
        }
        Some(Self { bytes, starts })
    }

    fn footprint(&self) -> usize {
        self.bytes.len() + size_of_val(&self.starts[..])
    }

    fn get(&self, slot: usize) -> &[u8] {
        self.at(self.starts[slot])
    }

    fn at(&self, start: u32) -> &[u8] {
        take_bytes(&mut &self.bytes[start as usize..])
    }

    /// Only for keys that are in order.
    fn slots_in(&self, span: &Span) -> Range<usize> {
        let below = |bound: &[u8]| self.starts.partition_point(|start| self.at(*start) < bound);
        below(&span.start)..below(&span.end)
    }

    /// Takes the distance and slot of every vector that counts.
    fn nearest_of(&self, mut all: Vec<(f32, usize)>, beam: usize) -> Found {
        let work = all.len();
        let by_distance =
            |left: &(f32, usize), right: &(f32, usize)| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1));
        let rest_from = (beam < work).then(|| all.select_nth_unstable_by(beam, by_distance).1.0);
        all.truncate(beam);
        Found { nearest: self.named(all), rest_from, work }
    }

    fn named(&self, found: Vec<(f32, usize)>) -> Vec<(f32, KeyBuf)> {
        found.into_iter().map(|(distance, slot)| (distance, self.get(slot).into())).collect()
    }
}
