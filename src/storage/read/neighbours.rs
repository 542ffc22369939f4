//! The keys of an index's vectors in all sources, the nearest first, for as long as they are wanted.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::request::ReadContext;
use crate::base::Result;
use crate::schema::IndexId;
use crate::storage::sstable::SideFile;
use crate::storage::table::view::View;
use crate::storage::vectors::{RecentVectors, Search};
use crate::types::KeyBuf;

/// A segment that runs out is searched again, with a beam this many times as wide.
const WIDENING: usize = 4;
/// A narrower search of a graph too often ends short of the nearest vector.
const BEAM_MIN: usize = 20;
/// A step of a read costs about as much as this many distances.
const DISTANCES_PER_STEP: usize = 4;

pub struct Neighbours<'a> {
    search: &'a Search<'a>,
    /// Each with the beam of its next search.
    segments: Vec<(Source<'a>, usize)>,
    queue: BinaryHeap<Reverse<(Distance, Next)>>,
}

/// A source, and the number of a segment in it.
#[derive(Clone, Copy)]
enum Source<'a> {
    Memory(&'a RecentVectors, usize),
    File(&'a SideFile, usize),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Next {
    Key(KeyBuf),
    /// All that a segment has not given yet.
    RestOf(usize),
}

#[derive(PartialEq)]
struct Distance(f32);

impl Eq for Distance {}

impl Ord for Distance {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Distance {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> Neighbours<'a> {
    pub fn new(view: &'a View, index: IndexId, search: &'a Search<'a>, beam: usize) -> Self {
        let mut segments = Vec::new();
        for vectors in view.memtables().filter_map(|memtable| memtable.vectors(index)) {
            let sizes = vectors.segments().into_iter().enumerate();
            segments.extend(sizes.map(|(at, size)| (Source::Memory(vectors, at), size)));
        }
        for side in view.files_in(search.span).flat_map(|file| file.side_files_of(index)) {
            segments.extend(side.segments().enumerate().map(|(at, size)| (Source::File(side, at), size)));
        }
        let total = segments.iter().map(|(_, size)| size).sum::<usize>().max(1);
        let least = if search.options.favours_recall { beam } else { BEAM_MIN.min(beam) };
        for (source, size) in &mut segments {
            // Tokens spread the nearest rows evenly, so twice a segment's share of the beam is seldom too little.
            // A memtable's would have to compute every distance again if it were.
            let share = if matches!(source, Source::File(..)) { 2 * beam * *size / total } else { beam };
            *size = share.clamp(least, beam);
        }
        let queue =
            (0..segments.len()).map(|at| Reverse((Distance(f32::NEG_INFINITY), Next::RestOf(at)))).collect();
        Self { search, segments, queue }
    }

    /// The next key and its distance, unless that is beyond `reach`. A key may come more than once.
    pub fn next(&mut self, reach: f32, context: &mut ReadContext) -> Result<Option<(f32, KeyBuf)>> {
        loop {
            match self.queue.pop() {
                None => return Ok(None),
                Some(Reverse((Distance(distance), _))) if distance > reach => return Ok(None),
                Some(Reverse((Distance(distance), Next::Key(key)))) => return Ok(Some((distance, key))),
                Some(Reverse((_, Next::RestOf(segment)))) => self.widen(segment, context)?,
            }
        }
    }

    fn widen(&mut self, at: usize, context: &mut ReadContext) -> Result<()> {
        let (source, beam) = self.segments[at];
        self.segments[at].1 = beam.saturating_mul(WIDENING);
        let found = match source {
            Source::Memory(vectors, at) => vectors.search(at, self.search, beam),
            Source::File(side, at) => {
                side.segment(at, &self.search.options, context.io)?.search(self.search, beam)?
            }
        };
        let keys = found.nearest.into_iter().map(|(distance, key)| (distance, Next::Key(key)));
        let all = keys.chain(found.rest_from.map(|distance| (distance, Next::RestOf(at))));
        self.queue.extend(all.map(|(distance, next)| Reverse((Distance(distance), next))));
        context.work((found.work / DISTANCES_PER_STEP) as u64)
    }
}
