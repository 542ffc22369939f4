//! The keys that have a term in any source of a view, in key order.

use crate::base::Result;
use crate::schema::IndexId;
use crate::storage::data::key::{Partition, Span, concat};
use crate::storage::data::order::Seek;
use crate::storage::merge::Cursor;
use crate::storage::sstable::{Access, SsTable};
use crate::storage::table::view::View;
use crate::types::KeyBuf;

pub struct TermKeys<'v> {
    index: IndexId,
    term: KeyBuf,
    access: Access,
    /// Both start with the term. No posting below `from` is wanted any more.
    from: KeyBuf,
    end: KeyBuf,
    /// Each is at a wanted posting.
    cursors: Vec<Cursor<'v>>,
    /// Files that no candidate has come near yet, with the first partition of each, the greatest first.
    waiting: Vec<(&'v [u8], &'v SsTable)>,
}

impl<'v> TermKeys<'v> {
    /// It has no key until the first [`Self::skip_to`].
    pub fn new(view: &'v View, index: IndexId, term: KeyBuf, span: &Span, access: Access) -> Self {
        let in_memory = view.memtables().filter_map(|memtable| memtable.postings(index));
        let mut waiting: Vec<_> =
            view.files_in(span).map(|file| (Partition::of(file.first_key()).encoded(), file)).collect();
        waiting.sort_unstable_by_key(|(first, _)| std::cmp::Reverse(*first));
        let (from, end, cursors) =
            (term.clone(), concat(&term, &span.end), in_memory.map(Cursor::memory).collect());
        Self { index, term, access, from, end, cursors, waiting }
    }

    /// The key of the next row, or of the next partition if the index names whole partitions.
    pub fn peek(&self) -> Option<&[u8]> {
        self.cursors.iter().filter_map(Cursor::key).min().map(|posting| &posting[self.term.len()..])
    }

    pub fn skip_to(&mut self, key: &[u8]) -> Result<()> {
        if key > &self.from[self.term.len()..] {
            self.from = concat(&self.term, key);
        }
        loop {
            for cursor in &mut self.cursors {
                cursor.reach(&self.from, Seek::AtLeast)?;
            }
            self.cursors.retain(|cursor| cursor.key().is_some_and(|posting| posting < &self.end[..]));
            match self.waiting.last() {
                Some(&(first, file)) if self.peek().is_none_or(|next| first <= next) => {
                    self.waiting.pop();
                    self.cursors.extend(Cursor::postings(file, self.index, self.access));
                }
                _ => return Ok(()),
            }
        }
    }
}
