//! Writes what a merge walks into a new SSTable. Flushes and compactions differ only in their sources.

use std::time::{Duration, Instant};

use super::column_map::ColumnMap;
use super::index_build::with_side_files;
use super::purge::Purge;
use crate::base::{Progress, Result};
use crate::storage::catalog::Catalog;
use crate::storage::courtesy::{Steps, URGENCY_USUAL, set_urgency};
use crate::storage::data::fragment::{Cover, Fragment};
use crate::storage::data::key::Partition;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::document::{ensure_directory, sync_parent};
use crate::storage::merge::{Merge, Policy, Visitor};
use crate::storage::sstable::{Access, Route, SsTable, SsTableWriter, Uncached};
use crate::storage::state::resources::{Resources, sstable_name, table_directory};
use crate::storage::table::view::View;
use crate::types::KeyBuf;

/// So many entries, or bytes of them, pass between two looks at the clock.
const PACE_ENTRIES: u32 = 128;
const PACE_BYTES: u64 = 256 << 10;
/// A table of up to this many times `memory_limit` is taken to fit the kernel's cache.
const CACHEABLE_FACTOR: u64 = 16;
/// Writers stop if a flush falls behind, so it then takes all that the kernel gives it.
const FLUSH_URGENCY_MAX: f32 = 4.0;
/// The pauses that keep a compaction to its rate.
const PAUSE_MIN: Duration = Duration::from_millis(1);
const PAUSE_MAX: Duration = Duration::from_secs(1);

/// Why entries are copied, which decides what happens to them on the way.
pub enum Purpose<'a> {
    Flush,
    /// Purges, is rate-limited, and advances its progress by the entries that it takes from the sources.
    Compaction(Purge<'a>, &'a Progress),
    /// The sources are of another table, whose columns have other ids.
    Import(&'a ColumnMap),
}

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

/// Writes one durable file of the entries from `start` on.
pub fn rewrite(
    catalog: &Catalog,
    view: &View,
    merge: Merge,
    start: &[u8],
    purpose: Purpose,
    route: Route,
) -> Result<Rewritten> {
    let resources = &*catalog.resources;
    let (fs, number) = (&*resources.fs, resources.draw_number());
    let disk = catalog.emptiest_disk();
    let directory = table_directory(disk, &view.table);
    ensure_directory(fs, disk, &directory)?;
    let path = directory.join(sstable_name(number));
    let is_compaction = matches!(purpose, Purpose::Compaction(..));
    let (block_bytes, now) = (resources.settings.sstable_block_size, resources.now());
    let written = SsTableWriter::create(fs, &path, &view.table, block_bytes, now, route).and_then(|writer| {
        let (writer, next) = copy(resources, merge, start, writer, purpose)?;
        if writer.is_empty() {
            return Ok(Rewritten { file: None, next });
        }
        let uncached_chunks = writer.finish(&view.table, is_compaction)?;
        sync_parent(fs, &path)?;
        let file = SsTable::open(fs, &path, number, &resources.cache)?;
        if uncached_chunks > 0 {
            let cacheable_bytes = CACHEABLE_FACTOR.saturating_mul(resources.settings.memory_limit as u64);
            let is_cacheable = view.files().map(SsTable::size).sum::<u64>() <= cacheable_bytes;
            file.set_uncached(Uncached::new(uncached_chunks, is_cacheable));
        }
        Ok(Rewritten { file: Some(with_side_files(resources, &view.table, file, is_compaction)?), next })
    });
    if !matches!(written, Ok(Rewritten { file: Some(_), .. })) {
        resources.discard(&path);
    }
    written
}

/// Fills a file, and tells where the next one starts.
fn copy(
    resources: &Resources,
    mut merge: Merge,
    start: &[u8],
    writer: SsTableWriter,
    purpose: Purpose,
) -> Result<(SsTableWriter, Option<KeyBuf>)> {
    let (open, next, steps, taken, paced_size) = Default::default();
    let mut copier =
        Copier { resources, writer, purpose, open, next, steps, taken, paced_size, began: Instant::now() };
    merge.walk_from(start, &mut copier)?;
    copier.report_progress();
    Ok((copier.writer, copier.next))
}

struct Copier<'a> {
    resources: &'a Resources,
    writer: SsTableWriter,
    purpose: Purpose<'a>,
    /// The start of the fragment that the walk is inside.
    open: Option<(KeyBuf, Cover)>,
    next: Option<KeyBuf>,
    steps: Steps<PACE_ENTRIES>,
    /// The entries of the sources that the progress has not been told of.
    taken: u64,
    paced_size: u64,
    began: Instant,
}

impl Copier<'_> {
    /// Ends the file before a key or bound if it is large enough.
    #[inline]
    fn is_cut_at(&mut self, bound: &[u8]) -> Result<bool> {
        if self.steps.take() || self.writer.size() > self.paced_size + PACE_BYTES {
            self.pace()?;
        }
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

    fn report_progress(&mut self) {
        if let Purpose::Compaction(_, progress) = self.purpose {
            progress.advance(std::mem::take(&mut self.taken));
        }
    }

    fn pace(&mut self) -> Result<()> {
        self.paced_size = self.writer.size();
        self.report_progress();
        self.resources.check_running()?;
        if let Purpose::Flush = self.purpose {
            set_urgency(if self.resources.are_memtables_filling() {
                FLUSH_URGENCY_MAX
            } else {
                URGENCY_USUAL
            });
        }
        if let (Purpose::Compaction(..), rate @ 1..) =
            (&self.purpose, self.resources.settings.compaction_throughput)
        {
            let due = Duration::from_secs_f64(self.writer.size() as f64 / rate as f64);
            let lead = due.saturating_sub(self.began.elapsed());
            if lead >= PAUSE_MIN {
                std::thread::sleep(lead.min(PAUSE_MAX));
            }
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
        if let Purpose::Compaction(purge, _) = &mut self.purpose {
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
        match &mut self.purpose {
            Purpose::Flush => {}
            Purpose::Compaction(purge, _) => purge.row(Partition::of(key), stored),
            Purpose::Import(columns) => {
                columns.apply(&mut stored.row);
                stored.verbatim = None;
            }
        }
        if !stored.row.is_empty() {
            self.writer.add_row(key, stored)?;
        }
        Ok(true)
    }
}
