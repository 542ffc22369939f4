//! Jumps over a run's marks, and makes new ones from the dead rows that a read has to walk.

use super::cursor::Cursor;
use super::ranges::{FragmentCursor, Spot};
use crate::base::{Result, Second};
use crate::storage::data::key::concat;
use crate::storage::data::order::Window;
use crate::storage::table::marks::{Evidence, MarkSet};
use crate::types::KeyBuf;

/// A shorter stretch is marked only if it touches a mark or ends a slice.
const STRETCH_ROWS_MIN: u64 = 16;

pub struct Survey<'v> {
    marks: &'v MarkSet,
    generation: u64,
    known: Option<Box<FragmentCursor<'static>>>,
    open: Option<Box<Stretch>>,
    /// No live row has been met since the window began.
    is_at_edge: bool,
}

/// Between its two bounds the lane has only dead rows.
struct Stretch {
    origin: KeyBuf,
    reach: KeyBuf,
    backward: bool,
    rows: u64,
    dead_from: Second,
    is_kept: bool,
}

impl<'v> Survey<'v> {
    /// Must be made before the read looks into any memtable.
    pub fn new(marks: &'v MarkSet, generation: u64, now: Second) -> Self {
        let known =
            marks.load(generation, now).map(|tree| Box::new(FragmentCursor::new(Cursor::memory(tree))));
        Self { marks, generation, known, open: None, is_at_edge: true }
    }

    pub fn has_marks(&self) -> bool {
        self.known.is_some()
    }

    /// Starts a window. Returns the bound to go on from, if it starts inside a mark.
    #[inline]
    pub fn enter(&mut self, window: &Window) -> Result<Option<KeyBuf>> {
        self.is_at_edge = true;
        // A stretch goes on only if the window leaves no entry unseen.
        if self.open.as_ref().is_some_and(|stretch| {
            stretch.backward != window.backward || window.order(window.near(), &stretch.reach).is_gt()
        }) {
            self.close();
        }
        self.jump(Spot::after(window.near(), window), None, window)
    }

    /// The cursor has come to a key, or to its end. Returns the bound to go on from, if the key is marked.
    #[inline]
    pub fn arrive(&mut self, key: Option<&[u8]>, window: &Window) -> Result<Option<KeyBuf>> {
        if let Some(stretch) = &mut self.open {
            stretch.extend(key.map_or_else(|| window.far().into(), |key| bound_before(key, window)), window);
        }
        match key {
            Some(key) if self.known.is_some() && window.reaches(key) => {
                self.jump(Spot::at_key(key, window), Some(key), window)
            }
            _ => Ok(None),
        }
    }

    pub fn found_dead(&mut self, key: &[u8], dead_from: Second, window: &Window) {
        let stretch = self.stretch(Some(key), window);
        stretch.rows += 1;
        stretch.dead_from = stretch.dead_from.max(dead_from);
    }

    #[inline]
    pub fn found_live(&mut self) {
        self.is_at_edge = false;
        if self.open.is_some() {
            self.close();
        }
    }

    /// Marks the open stretch however short it is.
    pub fn keep(&mut self) {
        if let Some(stretch) = &mut self.open {
            stretch.is_kept = true;
        }
    }

    #[inline]
    fn jump(&mut self, spot: Spot, key: Option<&[u8]>, window: &Window) -> Result<Option<KeyBuf>> {
        let Some(known) = &mut self.known else { return Ok(None) };
        if known.cover(spot)?.is_none() {
            return Ok(None);
        }
        let past = KeyBuf::from(known.far(window));
        let stretch = self.stretch(key, window);
        // A seek that lands on a mark is worth a longer mark, which saves the seek.
        stretch.rows += u64::from(key.is_some());
        stretch.is_kept = true;
        stretch.extend(past.clone(), window);
        Ok(Some(past))
    }

    fn stretch(&mut self, key: Option<&[u8]>, window: &Window) -> &mut Stretch {
        self.open.get_or_insert_with(|| {
            let origin = match key {
                Some(key) if !self.is_at_edge => bound_before(key, window),
                _ => KeyBuf::from(window.near()),
            };
            let (reach, backward) = (origin.clone(), window.backward);
            Box::new(Stretch { origin, reach, backward, rows: 0, dead_from: Second(0), is_kept: false })
        })
    }

    fn close(&mut self) {
        let Some(stretch) = self.open.take() else { return };
        if stretch.rows >= if stretch.is_kept { 1 } else { STRETCH_ROWS_MIN } {
            let Stretch { origin, reach, rows, dead_from, .. } = &*stretch;
            let (start, end) = if stretch.backward { (reach, origin) } else { (origin, reach) };
            self.marks.add(
                start,
                end,
                Evidence { generation: self.generation, dead_from: *dead_from, rows: *rows },
            );
        }
    }
}

/// A read that stops or fails still leaves what it learned.
impl Drop for Survey<'_> {
    fn drop(&mut self) {
        self.close();
    }
}

impl Stretch {
    fn extend(&mut self, bound: KeyBuf, window: &Window) {
        if window.order(&bound, &self.reach).is_gt() {
            self.reach = bound;
        }
    }
}

/// The last bound that the walk meets before a key.
fn bound_before(key: &[u8], window: &Window) -> KeyBuf {
    concat(key, if window.backward { &[0] } else { &[] })
}
