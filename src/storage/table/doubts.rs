//! What may be wrong with a materialized view, and the work that will mend it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::Timestamp;
use crate::storage::data::key::ring_position;

/// What is left to do for a view.
#[derive(Default)]
pub struct Work {
    /// The last key of the base that the build has passed: empty at its start, and `None` after its end.
    pub build: Option<Vec<u8>>,
    /// The doubts that a sweep is settling, and the last key of the view that it has passed.
    pub sweep: Option<(Arc<Doubts>, Vec<u8>)>,
    /// Files have changed, and the manifest may not say so yet.
    pub owes_save: bool,
}

/// The partitions of the base whose entries may be stale, by ring position, and since when. `None` stands for all.
#[derive(Clone, Default)]
pub struct Doubts(pub BTreeMap<Option<u64>, Timestamp>);

impl Doubts {
    pub fn cover(&self, base_key: &[u8]) -> bool {
        self.0.contains_key(&None) || self.0.contains_key(&Some(ring_position(base_key)))
    }

    /// `None` if there is no doubt.
    pub fn latest(&self) -> Option<Timestamp> {
        self.0.values().copied().max()
    }
}
