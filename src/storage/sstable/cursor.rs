//! A cursor over sections that follow one another in key order.

use std::path::Path;
use std::sync::Arc;

use super::block::{Block, Extent};
use super::filter::Probe;
use super::page_file::ReadAhead;
use super::section::{Access, Search, Section};
use crate::base::Result;
use crate::storage::data::key::Partition;
use crate::storage::data::order::{Seek, compare};
use crate::storage::data::tree::neighbour;

/// A cursor that has taken this many steps is likely to want the rest of its block.
const LONG_WALK_STEPS: u8 = 3;
/// So much is fetched ahead of a walk, before it is known to be long and after.
const SHORT_WALK_BYTES: usize = 768;
const LONG_WALK_BYTES: usize = 4 << 10;

pub struct FileCursor<'v> {
    sections: &'v [Arc<Section>],
    /// Keys below this have been compacted into another run.
    floor: &'v [u8],
    access: Access,
    ahead: ReadAhead,
    /// The only partition wanted, until the first seek has asked the filter about it.
    probe: Option<Probe>,
    place: Option<Place>,
    steps: u8,
    /// From the first to the last of the sections that a seek went into.
    entered: Option<(u32, u32)>,
}

struct Place {
    block: Block,
    at: usize,
    extent: Extent,
}

impl<'v> FileCursor<'v> {
    pub fn new(sections: &'v [Arc<Section>], floor: &'v [u8], access: Access) -> Self {
        Self {
            sections,
            floor,
            access,
            ahead: ReadAhead::default(),
            probe: None,
            place: None,
            steps: 0,
            entered: None,
        }
    }

    /// Lets the cursor miss the entries of every other partition.
    pub fn with_probe(self, probe: Option<Probe>) -> Self {
        // Keys alone tell that sections which share a partition hold it, and so does one that has no other.
        let is_open = matches!(self.sections, [only] if only.layout.bounds.partitions > 1);
        Self { probe: probe.filter(|_| is_open), ..self }
    }

    /// The sections whose keys overlap a partition's.
    pub fn sections_of(sections: &'v [Arc<Section>], partition: Partition) -> &'v [Arc<Section>] {
        let prefix = partition.encoded();
        let rest =
            &sections[sections.partition_point(|section| compare(&section.layout.last, prefix).is_lt())..];
        let starts_by = |section: &&Arc<Section>| {
            let first = &section.layout.first;
            compare(&first[..first.len().min(prefix.len())], prefix).is_le()
        };
        &rest[..rest.iter().take_while(starts_by).count()]
    }

    #[inline]
    pub fn key(&self) -> Option<&[u8]> {
        self.place.as_ref().map(|place| &place.block.bytes()[place.extent.key.clone()])
    }

    #[inline]
    pub fn value(&self) -> Option<&[u8]> {
        self.place.as_ref().map(|place| &place.block.bytes()[place.extent.value.clone()])
    }

    /// Whether a partition may have a row from the clustering `start` up to `end`.
    #[inline]
    pub fn may_hold_rows(&self, start: &[u8], end: &[u8]) -> bool {
        match self.sections {
            [only] => only.layout.bounds.may_hold_rows(start, end),
            _ => true,
        }
    }

    /// The files that the cursor has been in or passed, each with a number that no other open file has.
    #[inline]
    pub fn files(&self) -> impl Iterator<Item = (u64, &'v Path)> + use<'v> {
        let sections = self.sections;
        let entered = self.entered.map_or(&[][..], |(first, last)| &sections[first as usize..=last as usize]);
        entered.iter().map(|section| (section.file.number, section.file.path.as_path()))
    }

    pub fn seek(&mut self, target: &[u8], seek: Seek) -> Result<()> {
        let is_below_floor = !seek.is_backward() && self.is_below_floor(target);
        let (target, seek) = if is_below_floor { (self.floor, Seek::AtLeast) } else { (target, seek) };
        if let Some(Place { block, .. }) = self.place.take()
            && let lower = block.lower(target, seek)
            && (1..block.count()).contains(&lower)
        {
            self.settle(block, lower - usize::from(seek.is_backward()));
            return Ok(());
        }
        // A forward seek wants the first section that ends in the upper part, a backward one the last that
        // starts in the lower.
        let lower = self.sections.partition_point(|section| {
            let layout = &section.layout;
            seek.is_lower(compare(if seek.is_backward() { &layout.first } else { &layout.last }, target))
        });
        let Some(at) = seek.pick(lower, self.sections.len()) else { return Ok(()) };
        let section = &self.sections[at];
        let probe = self.probe.take();
        if let Some(probe) = probe
            && section.is_worth_probing()
            && !section.may_hold(probe, self.access)?
        {
            section.note_read(false);
            self.sections = &[];
            return Ok(());
        }
        let at = at as u32;
        self.entered = Some(self.entered.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        if let Some((block, at)) =
            section.find(Search { target, seek, access: self.access, ahead: &self.ahead })?
        {
            self.settle(block, at);
        }
        if let Some(probe) = probe {
            section.note_read(self.key().is_some_and(|key| probe.shares_token(key)));
        }
        Ok(())
    }

    #[inline]
    pub fn step(&mut self, backward: bool) -> Result<()> {
        let Some(place) = &mut self.place else { return Ok(()) };
        let next = neighbour(place.at, backward);
        if next >= place.block.count() {
            return self.leave_block(backward);
        }
        self.steps = self.steps.saturating_add(1);
        if self.steps <= LONG_WALK_STEPS {
            let bytes = if self.steps == LONG_WALK_STEPS { LONG_WALK_BYTES } else { SHORT_WALK_BYTES };
            place.block.prefetch_walk(&place.extent, backward, bytes);
        }
        (place.at, place.extent) = (next, place.block.extent(next));
        // Only a backward step can go below the floor.
        if backward && self.key().is_some_and(|key| self.is_below_floor(key)) {
            self.place = None;
        }
        Ok(())
    }

    #[inline(never)]
    fn leave_block(&mut self, backward: bool) -> Result<()> {
        let Some(Place { block, extent, .. }) = self.place.take() else { return Ok(()) };
        self.seek(&block.bytes()[extent.key], Seek::past(backward))?;
        if let Some(Place { block, extent, .. }) = &self.place
            && self.steps >= LONG_WALK_STEPS
        {
            block.prefetch_walk(extent, backward, LONG_WALK_BYTES);
        }
        Ok(())
    }

    /// Most runs have no floor, and comparing with an empty slice is slow.
    #[inline]
    fn is_below_floor(&self, key: &[u8]) -> bool {
        !self.floor.is_empty() && key < self.floor
    }

    #[inline]
    fn settle(&mut self, block: Block, at: usize) {
        let extent = block.extent(at);
        if !self.is_below_floor(&block.bytes()[extent.key.clone()]) {
            self.place = Some(Place { block, at, extent });
        }
    }
}
