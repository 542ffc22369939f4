//! The keys of a range of terms. Their postings are in the order of the terms, so the keys are gathered and sorted.
//!
//! # Invariants
//!
//! 1. Memory is bounded: when the keys fill it the greater half is let go, and gathered again once it is wanted.

use std::ops::Range;

use super::request::ReadContext;
use crate::base::{Error, Result};
use crate::schema::IndexId;
use crate::storage::data::key::{AFTER, Partition, Span, concat};
use crate::storage::data::order::Seek;
use crate::storage::data::postings::{Terms, Wanted, term_length};
use crate::storage::merge::Cursor;
use crate::storage::sstable::Access;
use crate::storage::table::view::View;
use crate::types::KeyBuf;

const KEY_BYTES_MAX: usize = if cfg!(test) { 1 << 10 } else { 2 << 20 };

pub struct Gathering<'v> {
    view: &'v View,
    index: IndexId,
    access: Access,
    postings: Range<KeyBuf>,
    /// The length of the term, if there is only one.
    term_length: Option<usize>,
    /// The keys that are gathered this time, and the end of all that are wanted.
    span: Span,
    end: KeyBuf,
    /// Those that are still to be walked.
    cursors: Vec<Cursor<'v>>,
    walked: u64,
    /// In no order while there are cursors, and then the greatest first.
    keys: Vec<KeyBuf>,
    bytes: usize,
}

impl<'v> Gathering<'v> {
    pub fn new(view: &'v View, wanted: &Wanted, span: &Span, access: Access) -> Self {
        let (postings, term_length) = match &wanted.terms {
            Terms::One(term) => (concat(term, &span.start)..concat(term, &span.end), Some(term.len())),
            Terms::Between(postings) => (postings.clone(), None),
        };
        let mut gathering = Self {
            view,
            index: wanted.index,
            access,
            postings,
            term_length,
            span: span.clone(),
            end: span.end.clone(),
            cursors: Vec::new(),
            walked: 0,
            keys: Vec::new(),
            bytes: 0,
        };
        gathering.start();
        gathering
    }

    pub fn is_done(&self) -> bool {
        self.cursors.is_empty()
    }

    pub fn walked(&self) -> u64 {
        self.walked
    }

    /// Walks up to `count` more postings.
    pub fn advance(&mut self, count: u64, context: &mut ReadContext) -> Result<()> {
        let (before, was_done) = (self.walked, self.is_done());
        while self.walked - before < count
            && let Some(cursor) = self.cursors.last_mut()
        {
            cursor.reach(&self.postings.start, Seek::AtLeast)?;
            let Some(posting) = cursor.key().filter(|posting| *posting < &self.postings.end[..]) else {
                self.cursors.pop();
                continue;
            };
            let key = (self.term_length.or_else(|| term_length(cursor.value())))
                .and_then(|length| posting.get(length..))
                .filter(|key| Partition::split(key).is_some())
                .ok_or_else(|| {
                    Error::ReadFailure("A side file of an index has a posting without a key".into())
                })?;
            if self.span.contains(key) {
                self.bytes += footprint(key);
                self.keys.push(key.into());
            }
            cursor.step(false)?;
            self.walked += 1;
            if self.bytes > KEY_BYTES_MAX {
                self.halve();
            }
        }
        if self.is_done() && !was_done {
            self.keys.sort_unstable_by(|left, right| right.cmp(left));
        }
        context.work((self.walked - before) / 2)
    }

    /// Only once it is done.
    pub fn peek(&self) -> Option<&[u8]> {
        self.keys.last().map(|key| &key[..])
    }

    pub fn skip_to(&mut self, key: &[u8], context: &mut ReadContext) -> Result<()> {
        while self.keys.pop_if(|next| &next[..] < key).is_some() {}
        if self.keys.is_empty() && self.span.end < self.end {
            self.span = Span { start: key.max(&self.span.end).into(), end: self.end.clone() };
            self.start();
            while !self.is_done() {
                self.advance(1024, context)?;
            }
        }
        Ok(())
    }

    fn start(&mut self) {
        let (view, index, access) = (self.view, self.index, self.access);
        let in_files = view.files_in(&self.span).flat_map(|file| Cursor::postings(file, index, access));
        self.cursors =
            view.memtables().filter_map(|memtable| memtable.postings(index)).map(Cursor::memory).collect();
        self.cursors.extend(in_files);
        self.bytes = 0;
    }

    fn halve(&mut self) {
        let middle = (self.keys.len() - 1) / 2;
        self.span.end = concat(self.keys.select_nth_unstable(middle).1, &[AFTER]);
        self.keys.truncate(middle + 1);
        self.bytes = self.keys.iter().map(|key| footprint(key)).sum();
    }
}

fn footprint(key: &[u8]) -> usize {
    size_of::<KeyBuf>().max(key.len())
}
