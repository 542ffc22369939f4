//! Reads one row with all that would decide the fate of a write to it: its dead cells, and the deletions over it.

use crate::base::{Io, Result, Second};
use crate::storage::data::cell::Deletion;
use crate::storage::data::fragment::Cover;
use crate::storage::data::key::{AFTER, Partition, Span, concat};
use crate::storage::data::order::Window;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::merge::{Merge, Policy, Visitor};
use crate::storage::sstable::Access;
use crate::storage::table::view::View;

#[derive(Default)]
pub struct WholeRow {
    encoded: Vec<u8>,
    /// The range or partition deletion that covers the key, whether or not there is a row.
    pub wider: Option<Deletion>,
}

impl WholeRow {
    pub fn read(view: &View, key: &[u8], now: Second, io: Io) -> Result<Self> {
        let (partition, end) = (Partition::of(key), concat(key, &[AFTER]));
        if view.fault().is_some() {
            view.check_readable(&Span { start: partition.join(&[]), end: partition.end() })?;
        }
        let mut merge =
            Merge::new(Policy { view, now, clock: now, skipping: false, access: Access::Read(io) });
        merge.add_view(Some(partition));
        merge.open_partition(partition);
        let mut row = Self::default();
        merge.walk(&Window::forward(key, &end), &mut row)?;
        Ok(row)
    }

    pub fn stored(&self) -> StoredRow<'_> {
        let mut stored = StoredRow::default();
        stored.absorb(&self.encoded);
        stored
    }
}

impl Visitor for WholeRow {
    fn boundary(&mut self, _: &[u8], cover: Option<Cover>) -> Result<bool> {
        self.wider = self.wider.max(cover.map(|cover| cover.deletion));
        Ok(true)
    }

    fn row(&mut self, _: &[u8], stored: &mut StoredRow) -> Result<bool> {
        self.encoded.reserve(256);
        stored.encode(&mut self.encoded);
        Ok(false)
    }
}
