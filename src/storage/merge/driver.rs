//! A lane whose rows the merge walks one by one.

use super::cursor::Cursor;
use super::survey::Survey;
use crate::base::{Result, Second, Timestamp};
use crate::storage::data::order::Window;
use crate::storage::memtable::Memtable;
use crate::types::KeyBuf;

pub struct Driver<'v> {
    pub cursor: Cursor<'v>,
    pub newest: Timestamp,
    learning: Learning<'v>,
    /// The cursor is at a row of the present window.
    is_ready: bool,
}

/// How a lane is spared its dead rows the next time.
pub enum Learning<'v> {
    None,
    Marks(Survey<'v>),
    /// Only the active memtable does this. Whatever hides its rows is then no newer, and so in every view of it.
    Burial(&'v Memtable),
}

impl<'v> Driver<'v> {
    pub fn new(cursor: Cursor<'v>, newest: Timestamp, learning: Learning<'v>) -> Self {
        Self { cursor, newest, learning, is_ready: false }
    }

    /// The key of the next row in the window.
    #[inline]
    pub fn head(&self) -> Option<&[u8]> {
        if self.is_ready { self.cursor.key() } else { None }
    }

    pub fn sit_out(&mut self) {
        self.is_ready = false;
    }

    #[inline]
    pub fn enter(&mut self, window: &Window) -> Result<()> {
        if let Learning::Marks(survey) = &mut self.learning
            && let Some(past) = survey.enter(window)?
        {
            return self.jump(past, window);
        }
        self.cursor.reach(window.near(), window.seek())?;
        self.arrive(window)?.map_or(Ok(()), |past| self.jump(past, window))
    }

    /// Learns from the present row: `dead_from` is given if it turned out dead.
    #[inline(always)]
    pub fn judge(&mut self, dead_from: Option<Second>, window: &Window) {
        match (&mut self.learning, dead_from) {
            (Learning::Marks(survey), None) => survey.found_live(),
            (Learning::Marks(survey), Some(second)) => {
                survey.found_dead(self.cursor.key().unwrap_or_default(), second, window);
            }
            (Learning::Burial(memtable), Some(second)) => {
                self.cursor.entry().inspect(|entry| memtable.bury(entry, second));
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, window: &Window) -> Result<()> {
        self.cursor.step(window.backward)?;
        self.arrive(window)?.map_or(Ok(()), |past| self.jump(past, window))
    }

    /// Marks the dead rows at the end of a slice, however few.
    pub fn end_slice(&mut self) {
        if let Learning::Marks(survey) = &mut self.learning
            && !self.is_ready
        {
            survey.keep();
        }
    }

    /// Returns the bound to go on from, if the cursor has come to a marked row.
    #[inline(always)]
    fn arrive(&mut self, window: &Window) -> Result<Option<KeyBuf>> {
        let key = self.cursor.key();
        self.is_ready = key.is_some_and(|key| window.reaches(key));
        match &mut self.learning {
            Learning::Marks(survey) => survey.arrive(key, window),
            _ => Ok(None),
        }
    }

    fn jump(&mut self, past: KeyBuf, window: &Window) -> Result<()> {
        let mut next = Some(past);
        while let Some(past) = next {
            self.is_ready = false;
            if window.order(&past, window.far()).is_ge() {
                break;
            }
            self.cursor.reach(&past, window.seek())?;
            next = self.arrive(window)?;
        }
        Ok(())
    }
}
