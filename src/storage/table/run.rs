//! A run: SSTables that follow one another in key order, made by one flush or one compaction.

use std::sync::Arc;

use super::marks::MarkSet;
use crate::base::{Second, Timestamp};
use crate::storage::data::key::{END, Partition, Span};
use crate::storage::data::order::Lane;
use crate::storage::sstable::{Access, FileCursor, Section, SsTable};

/// Immutable but for its marks. A change makes a new run with the same id, and with no marks.
pub struct Run {
    pub id: u64,
    pub files: Vec<SsTable>,
    /// Keys below this have been compacted into another run, and no longer count here.
    pub floor: Vec<u8>,
    /// The number of each file that could not be opened, and why. Reads that may need one fail.
    pub unreadable: Vec<(u64, String)>,
    pub marks: MarkSet,
    /// The second from which all rows of the dead lane are dead.
    pub dead_from: Second,
    /// The greatest timestamp of anything in the live lane that is deleted or expires.
    pub newest_mortal: Option<Timestamp>,
    lanes: [RunLane; 3],
}

struct RunLane {
    sections: Vec<Arc<Section>>,
    newest: Timestamp,
}

impl Run {
    pub fn new(id: u64, files: Vec<SsTable>, floor: Vec<u8>) -> Self {
        let lanes = Lane::ALL.map(|lane| {
            let sections: Vec<_> =
                files.iter().filter_map(|file| file.lanes[lane as usize].clone()).collect();
            let newest = sections.iter().map(|section| section.layout.bounds.newest).max();
            RunLane { sections, newest: newest.unwrap_or(Timestamp::MIN) }
        });
        let dead = lanes[Lane::Dead as usize].sections.iter();
        let dead_from = dead.map(|section| section.layout.bounds.dead_from).max().unwrap_or_default();
        let live = lanes[Lane::Live as usize].sections.iter();
        let newest_mortal = live.filter_map(|section| section.layout.bounds.newest_mortal).max();
        Self {
            id,
            files,
            floor,
            unreadable: Vec::new(),
            marks: MarkSet::default(),
            dead_from,
            newest_mortal,
            lanes,
        }
    }

    pub fn with_files(&self, files: Vec<SsTable>) -> Self {
        Self { unreadable: self.unreadable.clone(), ..Self::new(self.id, files, self.floor.clone()) }
    }

    /// Why the run cannot be read whole, if that is known.
    pub fn damage(&self) -> Option<&str> {
        let unreadable = self.unreadable.first().map(|(_, fault)| &fault[..]);
        unreadable.or_else(|| self.files.iter().find_map(SsTable::damage))
    }

    /// The partitions that an unreadable file may hold: those between its neighbours, whose numbers tell its place.
    pub fn span_of(&self, number: u64) -> Span {
        let (before, after) = self.files.split_at(self.files.partition_point(|file| file.number < number));
        let start = before.last().map_or(&[][..], SsTable::last_key).max(&self.floor);
        Span {
            start: Partition::split(start).map_or(start, |(partition, _)| partition.encoded()).into(),
            end: after.first().map_or_else(|| END.into(), |file| Partition::of(file.first_key()).end()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unreadable.is_empty()
    }

    /// The sections of a lane: all, or those that may hold a partition.
    #[inline]
    pub fn sections(&self, lane: Lane, partition: Option<Partition>) -> &[Arc<Section>] {
        let sections = &self.lanes[lane as usize].sections;
        match partition {
            Some(partition) if !sections.is_empty() => FileCursor::sections_of(sections, partition),
            _ => sections,
        }
    }

    pub fn cursor<'r>(&'r self, sections: &'r [Arc<Section>], access: Access) -> FileCursor<'r> {
        FileCursor::new(sections, &self.floor, access)
    }

    pub fn newest(&self, lane: Lane) -> Timestamp {
        self.lanes[lane as usize].newest
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(SsTable::size).sum()
    }

    pub fn entries(&self) -> u64 {
        self.files.iter().map(SsTable::entries).sum()
    }
}
