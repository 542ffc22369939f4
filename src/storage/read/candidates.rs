//! The keys that may pass all of a look-up's predicates, in key order.
//!
//! Each predicate's matches are united over all sources before predicates are intersected, since the cells of one
//! row can lie in several. A predicate may be left out, because each row is checked in the end.

use smallvec::SmallVec;

use super::gathering::Gathering;
use super::request::{Lookup, ReadContext, Scope};
use super::term::TermKeys;
use crate::base::Result;
use crate::storage::data::key::{AFTER, Partition, Span};
use crate::storage::data::postings::{Terms, Wanted};
use crate::storage::sstable::Access;
use crate::storage::table::view::View;
use crate::types::KeyBuf;

/// More would hardly narrow a read further.
const PREDICATES_MAX: usize = 8;
/// The postings that each predicate walks before the next has its turn.
const STRIDE: u64 = 128;
/// Reading a row costs about as much as walking this many postings.
const POSTINGS_PER_ROW: u64 = 16;
/// A gathering holds about this many keys at a time, so a larger page costs it more walks.
const PAGE_ROWS_MAX: usize = 16 << 10;

pub struct Candidates<'v> {
    streams: SmallVec<Stream<'v>, 1>,
    /// What several streams agree on.
    shared: Option<KeyBuf>,
}

struct Stream<'v> {
    names_partitions: bool,
    keys: Keys<'v>,
}

enum Keys<'v> {
    Term(TermKeys<'v>),
    Gathered(Gathering<'v>),
}

impl<'v> Candidates<'v> {
    /// `None` if no index is ready, or if so many rows match that a scan would fill the page sooner.
    pub fn new(
        view: &'v View,
        (lookup, scope): (&Lookup, Scope),
        span: &Span,
        context: &mut ReadContext,
    ) -> Result<Option<Self>> {
        let access = Access::Read(context.io);
        let wanted: SmallVec<_, 1> = (lookup.predicates.iter())
            .filter(|predicate| view.is_built(predicate.index))
            .filter_map(|predicate| Wanted::of(&view.table, predicate.index, predicate.sought))
            .take(PREDICATES_MAX)
            .collect();
        let mut gatherings = Vec::new();
        if wanted.iter().any(|wanted| matches!(wanted.terms, Terms::Between(_))) {
            gatherings.extend(wanted.iter().map(|wanted| Gathering::new(view, wanted, span, access)));
            race(&mut gatherings, || postings_max(view, scope, lookup.rows), context)?;
        }
        let (mut gatherings, mut streams) = (gatherings.into_iter(), SmallVec::new());
        for Wanted { index, names_partitions, terms } in wanted {
            let keys = match (gatherings.next().filter(Gathering::is_done), terms) {
                (Some(gathering), _) => Keys::Gathered(gathering),
                (None, Terms::One(term)) => Keys::Term(TermKeys::new(view, index, term, span, access)),
                (None, Terms::Between(_)) => continue,
            };
            streams.push(Stream { names_partitions, keys });
        }
        if streams.is_empty() {
            return Ok(None);
        }
        let mut candidates = Self { streams, shared: None };
        candidates.skip_to(&span.start, context)?;
        Ok(Some(candidates))
    }

    /// The key of the next row, or of the next partition if every index names whole partitions.
    pub fn peek(&self) -> Option<&[u8]> {
        match &self.streams[..] {
            [only] => only.peek(),
            _ => self.shared.as_deref(),
        }
    }

    pub fn skip_to(&mut self, key: &[u8], context: &mut ReadContext) -> Result<()> {
        if let [only] = &mut self.streams[..] {
            return only.skip_to(key, context);
        }
        // Each stream in turn leaps to the target, and moves it on unless it has it.
        let (mut target, mut agreed, mut at) = (KeyBuf::from(key), 0, 0);
        self.shared = None;
        while agreed < self.streams.len() {
            context.step()?;
            self.streams[at].skip_to(&target, context)?;
            let Some(head) = self.streams[at].peek() else { return Ok(()) };
            if head > &target[..] {
                (target, agreed) = (head.into(), 0);
            }
            (agreed, at) = (agreed + 1, (at + 1) % self.streams.len());
        }
        self.shared = Some(target);
        Ok(())
    }
}

impl Stream<'_> {
    fn peek(&self) -> Option<&[u8]> {
        match &self.keys {
            Keys::Term(keys) => keys.peek(),
            Keys::Gathered(keys) => keys.peek(),
        }
    }

    /// A stream of partitions stays at the one that `key` lies in.
    fn skip_to(&mut self, key: &[u8], context: &mut ReadContext) -> Result<()> {
        let inside = Partition::split(key).filter(|(_, rest)| self.names_partitions && *rest != [AFTER]);
        let key = inside.map_or(key, |(partition, _)| partition.encoded());
        match &mut self.keys {
            Keys::Term(keys) => keys.skip_to(key),
            Keys::Gathered(keys) => keys.skip_to(key, context),
        }
    }
}

/// Gathers for all predicates side by side, so that the cost follows the most selective one. Once that is done, the
/// others go on for as long as reading its rows would take.
fn race(
    gatherings: &mut [Gathering],
    postings_max: impl Fn() -> u64,
    context: &mut ReadContext,
) -> Result<()> {
    let (mut walked, mut allowed) = (0, None);
    loop {
        gatherings.iter_mut().try_for_each(|gathering| gathering.advance(STRIDE, context))?;
        walked += STRIDE;
        let fewest = gatherings.iter().filter(|gathering| gathering.is_done()).map(Gathering::walked).min();
        if gatherings.iter().all(Gathering::is_done)
            || walked
                >= fewest.map_or_else(|| *allowed.get_or_insert_with(&postings_max), |n| n * POSTINGS_PER_ROW)
        {
            return Ok(());
        }
    }
}

/// With `m` matches among `n` rows, a page costs a gathering `m` postings and a scan `page × n / m` rows.
fn postings_max(view: &View, scope: Scope, page: usize) -> u64 {
    let (rows, partitions) = view.estimate_rows();
    let rows = if matches!(scope, Scope::Partition(_)) { rows / partitions.max(1) } else { rows };
    (2 * rows.saturating_mul(page.min(PAGE_ROWS_MAX) as u64).isqrt()).min(rows / 2)
}
