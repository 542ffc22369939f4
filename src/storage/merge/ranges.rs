//! Finds the range or partition deletion that wins at a key, across all sources.

use smallvec::SmallVec;

use super::cursor::Cursor;
use crate::base::{Result, Timestamp};
use crate::storage::data::fragment::{Cover, Fragment};
use crate::storage::data::key::END;
use crate::storage::data::order::{Seek, Window};
use crate::types::KeyBuf;

/// Where to look for a cover.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    bound: &'a [u8],
    /// Just below the bound, and not at it.
    is_below: bool,
    backward: bool,
}

impl<'a> Spot<'a> {
    pub fn at_key(key: &'a [u8], window: &Window) -> Self {
        Self { bound: key, is_below: false, backward: window.backward }
    }

    /// What the walk meets right after a bound.
    pub fn after(bound: &'a [u8], window: &Window) -> Self {
        Self { bound, is_below: window.backward, backward: window.backward }
    }
}

/// A lane of fragments. It remembers the fragment, or the gap, that it last found.
pub struct FragmentCursor<'v> {
    pub cursor: Cursor<'v>,
    start: KeyBuf,
    end: KeyBuf,
    cover: Option<Cover>,
    /// Walking forward, the start of a gap is not looked for.
    knows_start: bool,
}

impl<'v> FragmentCursor<'v> {
    pub fn new(cursor: Cursor<'v>) -> Self {
        Self { cursor, start: KeyBuf::new(), end: KeyBuf::new(), cover: None, knows_start: false }
    }

    #[inline]
    pub fn cover(&mut self, spot: Spot) -> Result<Option<Cover>> {
        let seek = if spot.is_below { Seek::AtLeast } else { Seek::Above };
        let is_known = (self.knows_start || !spot.backward)
            && seek.accepts(&self.end, spot.bound)
            && !seek.accepts(&self.start, spot.bound);
        if !is_known {
            self.locate(spot, seek)?;
        }
        Ok(self.cover)
    }

    /// The bound at which the last answer stops being true.
    pub fn far(&self, window: &Window) -> &[u8] {
        if window.backward { &self.start } else { &self.end }
    }

    fn locate(&mut self, spot: Spot, seek: Seek) -> Result<()> {
        self.cursor.seek(spot.bound, seek)?;
        let next =
            self.cursor.key().zip(self.cursor.value()).map(|(key, value)| Fragment::decode(key, value));
        if let Some(fragment) = next.filter(|fragment| !seek.accepts(fragment.start, spot.bound)) {
            (self.start, self.end) = (KeyBuf::from(fragment.start), KeyBuf::from(fragment.end));
            (self.cover, self.knows_start) = (Some(fragment.cover), true);
            return Ok(());
        }
        self.end = KeyBuf::from(next.map_or(END, |fragment| fragment.start));
        (self.cover, self.knows_start) = (None, spot.backward);
        self.start = KeyBuf::from(if spot.backward {
            self.cursor.seek(spot.bound, if spot.is_below { Seek::Below } else { Seek::AtMost })?;
            self.cursor.key().unwrap_or_default()
        } else {
            spot.bound
        });
        Ok(())
    }
}

#[derive(Default)]
pub struct Ranges<'v>(pub SmallVec<RangeLane<'v>, 1>);

pub struct RangeLane<'v> {
    pub fragments: FragmentCursor<'v>,
    pub newest: Timestamp,
    /// The driver of the same source, whose rows have already lost what this lane hides.
    pub twin: Option<usize>,
}

impl Ranges<'_> {
    /// The winning deletion, of those in the lanes that `matter`.
    #[inline]
    pub fn cover(&mut self, spot: Spot, matter: impl Fn(&RangeLane) -> bool) -> Result<Option<Cover>> {
        let mut winner = None;
        for lane in self.0.iter_mut().filter(|lane| matter(lane)) {
            winner = winner.max(lane.fragments.cover(spot)?);
        }
        Ok(winner)
    }

    /// The first key at or after a bound that some fragment covers or ends at.
    pub fn first_key(&mut self, window: &Window) -> Result<Option<&[u8]>> {
        self.cover(Spot::after(window.start, window), |_| true)?;
        Ok(self.0.iter().map(|lane| lane.fragments.far(window)).min().filter(|key| *key != END))
    }
}

/// Walks the points in a window at which the winning deletion changes.
pub struct Boundaries {
    next: KeyBuf,
    pub cover: Option<Cover>,
}

impl Boundaries {
    pub fn new(window: &Window) -> Self {
        Self { next: KeyBuf::from(window.near()), cover: None }
    }

    /// Reports each change that the walk meets before a key; with no key, all the rest.
    pub fn pass(
        &mut self,
        ranges: &mut Ranges,
        window: &Window,
        key: Option<&[u8]>,
        mut report: impl FnMut(&[u8], Option<Cover>) -> Result<bool>,
    ) -> Result<bool> {
        while window.order(&self.next, window.far()).is_lt()
            && key.is_none_or(|key| window.seek().accepts(key, &self.next))
        {
            let cover = ranges.cover(Spot::after(&self.next, window), |_| true)?;
            if std::mem::replace(&mut self.cover, cover) != cover && !report(&self.next, cover)? {
                return Ok(false);
            }
            let bounds = ranges.0.iter().map(|lane| lane.fragments.far(window));
            let next = bounds.min_by(|left, right| window.order(left, right)).unwrap_or(window.far());
            self.next = KeyBuf::from(next);
        }
        if key.is_none() && self.cover.take().is_some() {
            return report(window.far(), None);
        }
        Ok(true)
    }
}
