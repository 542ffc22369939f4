//! Writes one SSTable from merged rows and fragments in key order.

use std::path::Path;

use smallvec::SmallVec;

use super::bounds::Bounds;
use super::chunks::Route;
use super::filter::FilterWriter;
use super::page_file::PageWriter;
use super::section::Layout;
use super::section_writer::SectionWriter;
use super::shape::ShapeWriter;
use super::{Description, History};
use crate::base::fs::FileSystem;
use crate::base::{Result, Second};
use crate::schema::Table;
use crate::storage::data::cell::Stamp;
use crate::storage::data::fragment::Fragment;
use crate::storage::data::key::{Partition, ring_position};
use crate::storage::data::order::Lane;
use crate::storage::data::row::Row;
use crate::storage::data::row_codec::StoredRow;

const SAMPLES_MAX: usize = 64;

pub struct SsTableWriter {
    out: PageWriter,
    lanes: [LaneWriter; 3],
    now: Second,
    /// Room to encode a value in.
    value: Vec<u8>,
    deaths: Sample,
    shape: ShapeWriter,
}

struct LaneWriter {
    section: SectionWriter,
    filter: FilterWriter,
    bounds: Bounds,
}

/// Every `stride`th of a stream of seconds.
struct Sample {
    kept: Vec<Second>,
    stride: u64,
    seen: u64,
}

impl SsTableWriter {
    pub fn create(
        fs: &dyn FileSystem,
        path: &Path,
        table: &Table,
        block_bytes: usize,
        now: Second,
        route: Route,
    ) -> Result<Self> {
        let lane = |_| LaneWriter {
            section: SectionWriter::new(block_bytes),
            filter: FilterWriter::new(table.options.bloom_filter_fp_chance),
            bounds: Bounds::default(),
        };
        Ok(Self {
            out: PageWriter::create(fs, path, table.options.block_compression(), route)?,
            lanes: Lane::ALL.map(lane),
            now,
            value: Vec::new(),
            deaths: Sample { kept: Vec::new(), stride: 1, seen: 0 },
            shape: ShapeWriter::default(),
        })
    }

    pub fn size(&self) -> u64 {
        self.out.size()
    }

    pub fn is_empty(&self) -> bool {
        self.deaths.seen == 0
    }

    pub fn add_row(&mut self, key: &[u8], stored: &StoredRow) -> Result<()> {
        let stamps = distinct_stamps(&stored.row);
        let lane = if stamps.iter().any(|stamp| stamp.is_live(self.now)) { Lane::Live } else { Lane::Dead };
        let partition = Partition::of(key);
        self.lanes[lane as usize].bounds.add_clustering(&key[partition.encoded().len()..]);
        let mut encoded = std::mem::take(&mut self.value);
        let value = stored.verbatim.unwrap_or_else(|| {
            encoded.clear();
            stored.encode(&mut encoded);
            &encoded
        });
        self.shape.add(partition, key.len() + value.len(), stored.row.cells.len());
        let added = self.add(lane, key, value, &stamps);
        self.value = encoded;
        added
    }

    pub fn add_fragment(&mut self, fragment: Fragment) -> Result<()> {
        let mut value = std::mem::take(&mut self.value);
        value.clear();
        fragment.encode_value(&mut value);
        self.shape.add(Partition::of(fragment.end), fragment.end.len() + value.len(), 0);
        let added = self.add(Lane::Ranges, fragment.end, &value, &[Stamp::deleted(fragment.cover.deletion)]);
        self.value = value;
        added
    }

    fn add(&mut self, lane: Lane, key: &[u8], value: &[u8], stamps: &[Stamp]) -> Result<()> {
        let LaneWriter { section, filter, bounds } = &mut self.lanes[lane as usize];
        let partition = Partition::of(key);
        let is_same =
            |last: &[u8]| ring_position(last) == ring_position(key) && last.starts_with(partition.encoded());
        if !section.last_key().is_some_and(is_same) {
            bounds.partitions += 1;
            filter.add(&mut self.out, partition)?;
        }
        let mut dies = Second(0);
        for &stamp in stamps {
            bounds.add_stamp(stamp);
            dies = dies.max(stamp.dies());
        }
        self.deaths.add(dies);
        section.add(&mut self.out, key, value)
    }

    /// Syncs the file, and tells how many chunks went past the kernel's cache. `is_purged` tells that tombstones
    /// past grace were dropped where they could be.
    pub fn finish(mut self, table: &Table, is_purged: bool) -> Result<usize> {
        let out = &mut self.out;
        let finish = |lane: LaneWriter| -> Result<Option<Layout>> {
            let filter = lane.filter.finish(out)?;
            lane.section.finish(out, filter, lane.bounds)
        };
        let [live, dead, ranges] = self.lanes.map(finish);
        self.deaths.kept.sort();
        let shape = self.shape.finish(out.size());
        let history = History { written: self.now, is_purged, deaths: self.deaths.kept, shape };
        let description =
            Description { lanes: [live?, dead?, ranges?], table: out.put_json(table)?, history };
        self.out.finish(&description)
    }
}

/// A row's stamps, less those that repeat the one before. Most rows have one.
#[inline]
fn distinct_stamps(row: &Row) -> SmallVec<Stamp, 4> {
    let mut stamps = SmallVec::new();
    for stamp in row.stamps() {
        if stamps.last() != Some(&stamp) {
            stamps.push(stamp);
        }
    }
    stamps
}

impl Sample {
    fn add(&mut self, second: Second) {
        if self.seen & (self.stride - 1) == 0 {
            if self.kept.len() == SAMPLES_MAX {
                self.kept = self.kept.iter().copied().step_by(2).collect();
                self.stride *= 2;
            }
            self.kept.push(second);
        }
        self.seen += 1;
    }
}
