//! What a lane of a file is known to hold, so that reads and compactions can pass it over.

use serde::{Deserialize, Serialize};

use crate::base::{Second, Timestamp};
use crate::storage::data::cell::{Life, Stamp};
use crate::storage::data::key::STATIC;

#[derive(Clone, Serialize, Deserialize)]
pub struct Bounds {
    pub partitions: u64,
    pub oldest: Timestamp,
    pub newest: Timestamp,
    /// The greatest timestamp of anything that is deleted or expires.
    pub newest_mortal: Option<Timestamp>,
    /// The second from which nothing here shows.
    pub dead_from: Second,
    /// The latest deletion or expiry second. Never, if anything lasts.
    pub dies: Second,
    has_statics: bool,
    /// The least and greatest clustering in any partition. Empty if there are only static rows.
    #[serde(with = "hex::serde::no_prefix")]
    least: Vec<u8>,
    #[serde(with = "hex::serde::no_prefix")]
    greatest: Vec<u8>,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            partitions: 0,
            oldest: Timestamp::MAX,
            newest: Timestamp::MIN,
            newest_mortal: None,
            dead_from: Second(0),
            dies: Second(0),
            has_statics: false,
            least: Vec::new(),
            greatest: Vec::new(),
        }
    }
}

impl Bounds {
    #[inline]
    pub fn add_stamp(&mut self, stamp: Stamp) {
        self.oldest = self.oldest.min(stamp.timestamp);
        self.newest = self.newest.max(stamp.timestamp);
        self.newest_mortal = self.newest_mortal.max((stamp.life != Life::Lasting).then_some(stamp.timestamp));
        self.dead_from = self.dead_from.max(stamp.dead_from());
        self.dies = self.dies.max(stamp.dies());
    }

    pub fn add_clustering(&mut self, clustering: &[u8]) {
        if clustering == STATIC {
            self.has_statics = true;
            return;
        }
        if self.least.is_empty() || clustering < &self.least[..] {
            clustering.clone_into(&mut self.least);
        }
        if clustering > &self.greatest[..] {
            clustering.clone_into(&mut self.greatest);
        }
    }

    /// Whether a partition may have a row from the clustering `start` up to `end`.
    #[inline]
    pub fn may_hold_rows(&self, start: &[u8], end: &[u8]) -> bool {
        (start <= &self.greatest[..] && &self.least[..] < end) || (self.has_statics && start <= STATIC)
    }
}
