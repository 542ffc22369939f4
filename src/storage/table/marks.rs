//! Marks: stretches of a run's live lane in which reads found nothing but dead rows.
//!
//! # Invariants
//!
//! 1. A mark says nothing of other sources, and its run never changes, so it stays true.
//! 2. Marks hold only for a read that sees all that their makers saw: one that is no earlier, whose view is no
//!    older, and that loads them before it looks into a memtable.

use std::sync::Arc;

use arc_swap::ArcSwapOption;

use crate::base::{Second, Timestamp};
use crate::storage::data::cell::Deletion;
use crate::storage::data::fragment::{Cover, Fragment};
use crate::storage::data::tree::Tree;

/// Past this a run's marks start afresh. Compaction removes their cause long before.
const MARK_BYTES_MAX: isize = 2 << 20;

/// Marks are kept as fragments. All have this cover, so those that touch become one.
const MARKED: Cover =
    Cover { deletion: Deletion { timestamp: Timestamp::MAX, second: Second::NEVER }, is_partition: false };

#[derive(Default)]
pub struct MarkSet(ArcSwapOption<Marks>);

#[derive(Clone, Default)]
struct Marks {
    stretches: Tree,
    bytes: isize,
    evidence: Evidence,
}

/// What a reader must have reached to rely on a mark, and how much it saves.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// The generation of the maker's view.
    pub generation: u64,
    pub dead_from: Second,
    pub rows: u64,
}

impl MarkSet {
    /// The marks that hold for a read, if there are any.
    #[inline]
    pub fn load(&self, generation: u64, now: Second) -> Option<Tree> {
        let marks = self.0.load();
        let marks = marks.as_ref()?;
        (marks.evidence.generation <= generation && marks.evidence.dead_from <= now)
            .then(|| marks.stretches.clone())
    }

    pub fn rows(&self) -> u64 {
        self.0.load().as_ref().map_or(0, |marks| marks.evidence.rows)
    }

    pub fn add(&self, start: &[u8], end: &[u8], evidence: Evidence) {
        let is_known =
            |marks: &Arc<Marks>| Fragment::covering(&marks.stretches, start).is_some_and(|m| m.end >= end);
        if start >= end || self.0.load().as_ref().is_some_and(is_known) {
            return;
        }
        self.0.rcu(|marks| {
            let mut marks = marks.as_deref().cloned().unwrap_or_default();
            if marks.bytes > MARK_BYTES_MAX {
                (marks.stretches, marks.bytes) = Default::default();
            }
            marks.bytes += Fragment { start, end, cover: MARKED }.lay_over(&mut marks.stretches);
            marks.evidence = Evidence {
                generation: marks.evidence.generation.max(evidence.generation),
                dead_from: marks.evidence.dead_from.max(evidence.dead_from),
                rows: marks.evidence.rows + evidence.rows,
            };
            Some(Arc::new(marks))
        });
    }
}
