//! Writes what a merge walks into a new SSTable. Flushes and compactions differ only in their sources.

use std::path::Path;
use std::time::{Duration, Instant};

use super::column_map::ColumnMap;
use super::index_build::with_side_files;
use super::purge::Purge;
use crate::base::{Progress, Result};
use crate::storage::catalog::Catalog;
use crate::storage::data::fragment::{Cover, Fragment};
use crate::storage::data::key::{END, Partition};
use crate::storage::data::order::Window;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::document::{ensure_directory, sync_parent};
use crate::storage::merge::{Merge, Policy, Visitor};
use crate::storage::sstable::{Access, SsTable, SsTableWriter};
use crate::storage::state::resources::{Resources, sstable_name, table_directory};
use crate::storage::table::store::View;
use crate::types::KeyBuf;

/// How many entries pass between two looks at the clock.
const PACE_ENTRIES: u64 = 1024;

pub struct Rewritten {
    /// `None` if nothing was left to write.
    pub file: Option<SsTable>,
    /// Where the next file starts, unless the sources are used up.
    pub next: Option<KeyBuf>,
}

/// A merge in which every lane drives, for the caller to add sources to.
pub fn full_merge<'v>(resources: &Resources, view: &'v View) -> Merge<'v> {
    let now = resources.now();
    Merge::new(Policy { view, now, clock: now, skipping: false, access: Access::Once })
}

/// Walks all partitions from a key or bound on, until the visitor stops it.
pub fn walk_from(merge: &mut Merge, start: &[u8], visitor: &mut impl Visitor) -> Result<()> {
    let mut from = KeyBuf::from(start);
    while let Some(owned) = merge.next_partition(&Window::forward(&from, END))? {
        let (partition, end) = (owned.borrow(), owned.borrow().end());
        merge.open_partition(partition);
        if !merge.walk(&Window::forward(partition.encoded().max(&from), &end), visitor)? {
            break;
        }
        from = end;
    }
    Ok(())
}

/// Writes one durable file of the entries from `start` on. Only a compaction purges, and is rate-limited.
pub fn rewrite(
    catalog: &Catalog,
    view: &View,
    merge: Merge,
    start: &[u8],
    purge: Option<Purge>,
) -> Result<Rewritten> {
    rewrite_counting(catalog, view, merge, start, purge, None, &Progress::default())
}

/// The same, advancing `progress` by the entries that it takes from the sources. If those are of another table,
/// `columns` gives their cells the ids that they have in `view`.
pub fn rewrite_counting(
    catalog: &Catalog,
    view: &View,
    merge: Merge,
    start: &[u8],
    purge: Option<Purge>,
    columns: Option<&ColumnMap>,
    progress: &Progress,
) -> Result<Rewritten> {
    let resources = &*catalog.resources;
    let (fs, number) = (&*resources.fs, resources.draw_number());
    let disk = catalog.emptiest_disk();
    let directory = table_directory(disk, &view.table);
    ensure_directory(fs, disk, &directory)?;
    let path = directory.join(sstable_name(number));
    let links = purge.is_some();
    let written = write(resources, &path, view, merge, start, (purge, columns), progress).and_then(
        |(is_empty, next)| {
            if is_empty {
                return Ok(Rewritten { file: None, next });
            }
            sync_parent(fs, &path)?;
            let file = SsTable::open(fs, &path, number, &resources.cache)?;
            Ok(Rewritten { file: Some(with_side_files(resources, &view.table, file, links)?), next })
        },
    );
    if !matches!(written, Ok(Rewritten { file: Some(_), .. })) {
        resources.discard(&path);
    }
    written
}

/// Returns whether there was nothing to write, and where the next file starts.
fn write(
    resources: &Resources,
    path: &Path,
    view: &View,
    mut merge: Merge,
    start: &[u8],
    (purge, columns): (Option<Purge>, Option<&ColumnMap>),
    progress: &Progress,
) -> Result<(bool, Option<KeyBuf>)> {
    let block_bytes = resources.settings.sstable_block_size;
    let writer = SsTableWriter::create(&*resources.fs, path, &view.table, block_bytes, resources.now())?;
    let mut copier = Copier {
        resources,
        writer,
        purge,
        columns,
        open: None,
        next: None,
        entries: 0,
        progress,
        taken: 0,
        began: Instant::now(),
    };
    walk_from(&mut merge, start, &mut copier)?;
    progress.advance(copier.taken);
    let is_empty = copier.writer.is_empty();
    if !is_empty {
        copier.writer.finish(&view.table, copier.purge.is_some())?;
    }
    Ok((is_empty, copier.next))
}

struct Copier<'a> {
    resources: &'a Resources,
    writer: SsTableWriter,
    purge: Option<Purge<'a>>,
    columns: Option<&'a ColumnMap>,
    /// The start of the fragment that the walk is inside.
    open: Option<(KeyBuf, Cover)>,
    next: Option<KeyBuf>,
    entries: u64,
    progress: &'a Progress,
    /// The entries of the sources that `progress` has not been told of.
    taken: u64,
    began: Instant,
}

impl Copier<'_> {
    /// Ends the file before a key or bound if it is large enough.
    fn is_cut_at(&mut self, bound: &[u8]) -> Result<bool> {
        self.pace()?;
        if self.writer.is_empty() || self.writer.size() < self.resources.settings.sstable_size as u64 {
            return Ok(false);
        }
        self.close_fragment(bound)?;
        self.next = Some(bound.into());
        Ok(true)
    }

    fn close_fragment(&mut self, end: &[u8]) -> Result<()> {
        match self.open.take() {
            Some((start, cover)) if &start[..] < end => {
                self.writer.add_fragment(Fragment { start: &start, end, cover })
            }
            _ => Ok(()),
        }
    }

    fn pace(&mut self) -> Result<()> {
        self.entries += 1;
        if !self.entries.is_multiple_of(PACE_ENTRIES) {
            return Ok(());
        }
        self.progress.advance(std::mem::take(&mut self.taken));
        self.resources.check_running()?;
        if let (Some(_), rate @ 1..) = (&self.purge, self.resources.settings.compaction_throughput) {
            let due = Duration::from_secs_f64(self.writer.size() as f64 / rate as f64);
            std::thread::sleep(due.saturating_sub(self.began.elapsed()).min(Duration::from_secs(1)));
        }
        Ok(())
    }
}

impl Visitor for Copier<'_> {
    fn boundary(&mut self, bound: &[u8], mut cover: Option<Cover>) -> Result<bool> {
        if self.is_cut_at(bound)? {
            return Ok(false);
        }
        self.close_fragment(bound)?;
        self.taken += u64::from(cover.is_some());
        if let Some(purge) = &mut self.purge {
            cover.take_if(|cover| purge.drops(Partition::of(bound), cover.deletion));
        }
        self.open = cover.map(|cover| (bound.into(), cover));
        Ok(true)
    }

    fn row(&mut self, key: &[u8], stored: &mut StoredRow) -> Result<bool> {
        if self.is_cut_at(key)? {
            return Ok(false);
        }
        self.taken += stored.versions as u64;
        if let Some(purge) = &mut self.purge {
            purge.row(Partition::of(key), &mut stored.row);
        }
        if let Some(columns) = self.columns {
            columns.apply(&mut stored.row);
        }
        if !stored.row.is_empty() {
            self.writer.add_row(key, stored)?;
        }
        Ok(true)
    }
}
