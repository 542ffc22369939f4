//! Reads the rows whose vectors are nearest to a target, until no other can beat the sink's worst.
//!
//! The sink filters and scores each row as it is now. So a deleted, expired, overwritten or filtered row costs a
//! read and nothing else: the search goes on until the sink is full of better ones.

use std::collections::HashSet;

use super::candidates::Candidates;
use super::neighbours::Neighbours;
use super::partition::Reader;
use super::request::{Lookup, Nearest, ReadContext, Scope};
use super::sink::{Flow, LiveRow, RowSink};
use crate::base::Result;
use crate::storage::data::key::{AFTER, Partition, Span, concat};
use crate::storage::data::postings::names_partitions;
use crate::storage::merge::Policy;
use crate::storage::vectors::{Codes, Search};
use crate::types::KeyBuf;

/// How many results the segments are asked for beyond those wanted. It decides the recall.
const BEAM_MARGIN: usize = 22;
/// The beam is this many times as wide for an index that is optimized for recall.
const RECALL_FACTOR: usize = 4;
/// How many rows beyond those wanted are read only because rounding may have misplaced them.
const DOUBTS_MARGIN: usize = 16;
/// For each row that the search reads, this many of the predicates' matches are counted.
const MATCHES_PER_ROW: usize = 8;
/// After this many rows, reading all the others takes less memory, and hardly more time.
const ROWS_MAX: usize = 1 << 16;

/// The keys of the rows or partitions that the sink has seen.
pub type Visited = HashSet<KeyBuf>;

impl Reader<'_> {
    /// Returns `None` once the sink has the nearest rows. Or it gives up, because so few rows pass the predicates
    /// that reading them all is quicker, and returns those that are done.
    pub(super) fn nearest(
        &mut self,
        policy: Policy,
        (lookup, nearest): (&Lookup, Nearest),
        mut span: Span,
    ) -> Result<Option<Visited>> {
        let (view, mut visited) = (policy.view, Visited::new());
        let mut matches = Candidates::new(view, (lookup, self.read.scope), &span, self.tally.context)?;
        let options = nearest.index.vector_options().filter(|_| view.is_built(nearest.index));
        let Some(options) = options else { return Ok(Some(visited)) };
        if !has_more(&mut matches, lookup.rows.saturating_mul(MATCHES_PER_ROW), self.tally.context)? {
            return Ok(Some(visited));
        }
        if let (Scope::Partition(partition), Some((first, last))) =
            (self.read.scope, self.read.slices.first().zip(self.read.slices.last()))
            && !names_partitions(&view.table, nearest.index)
        {
            span = Span { start: partition.join(&first.start), end: partition.join(&last.end) };
        }
        let search = Search { options, target: Codes::of(&options, nearest.target), span: &span };
        let beam = (lookup.rows + BEAM_MARGIN) * if options.favours_recall { RECALL_FACTOR } else { 1 };
        let mut neighbours = Neighbours::new(view, nearest.index.id, &search, beam);
        let mut doubts = lookup.rows + DOUBTS_MARGIN;
        loop {
            let worst = self.sink.worst_score().map(|score| options.similarity.distance(score));
            let (sure, reach) = worst.map_or((f32::INFINITY, f32::INFINITY), |worst| {
                (worst - search.target.error(worst), worst + search.target.error(worst))
            });
            let next = neighbours.next(reach, self.tally.context)?;
            let Some((distance, key)) = next.filter(|_| doubts > 0) else { return Ok(None) };
            if visited.contains(&key) {
                continue;
            }
            doubts -= usize::from(distance > sure);
            self.visit(policy, &key)?;
            visited.insert(key);
            if visited.len() >= ROWS_MAX || !has_more(&mut matches, MATCHES_PER_ROW, self.tally.context)? {
                return Ok(Some(visited));
            }
        }
    }

    fn visit(&mut self, policy: Policy, key: &[u8]) -> Result<()> {
        let (partition, slices) = (Partition::of(key), self.read.slices);
        let row = &key[partition.encoded().len()..];
        let slice = slices.get(slices.partition_point(|slice| &slice.end[..] <= row));
        if row.is_empty() {
            self.one(policy, partition, |rows| rows.all())?;
        } else if slice.is_some_and(|slice| slice.contains(row)) {
            self.one(policy, partition, |rows| rows.between(row, &concat(row, &[AFTER])).map(drop))?;
        }
        Ok(())
    }
}

/// Passes over `count` matches, and tells whether any are left. Without an index there is no end to them.
fn has_more(matches: &mut Option<Candidates>, count: usize, context: &mut ReadContext) -> Result<bool> {
    let Some(matches) = matches else { return Ok(true) };
    for _ in 0..count {
        let Some(key) = matches.peek() else { break };
        matches.skip_to(&concat(key, &[AFTER]), context)?;
    }
    Ok(matches.peek().is_some())
}

/// Keeps from a sink what it has seen already.
pub struct Unvisited<'a> {
    pub sink: &'a mut dyn RowSink,
    pub visited: Visited,
}

impl RowSink for Unvisited<'_> {
    fn begin_partition(&mut self, partition: Partition, statics: &LiveRow) -> Result<Flow> {
        if self.visited.contains(partition.encoded()) {
            return Ok(Flow::SkipPartition);
        }
        self.sink.begin_partition(partition, statics)
    }

    fn row(&mut self, statics: &LiveRow, row: &LiveRow) -> Result<Flow> {
        if self.visited.contains(&row.key()) { Ok(Flow::Continue) } else { self.sink.row(statics, row) }
    }

    fn end_partition(&mut self, statics: &LiveRow) -> Result<Flow> {
        if self.visited.contains(statics.partition.encoded()) {
            return Ok(Flow::Continue);
        }
        self.sink.end_partition(statics)
    }
}
