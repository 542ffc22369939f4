//! The description of a vector index's side file.

use serde::{Deserialize, Serialize};

use super::handle::Handle;

/// Names the way in which vectors are rounded and stored. A file of another format is built again.
pub const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct VectorLayout {
    pub format: u32,
    pub segments: Vec<SegmentLayout>,
    /// Whether a segment that is worth a graph was written without one.
    pub awaits_links: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SegmentLayout {
    pub pages: [Handle; 2],
    pub vectors: u32,
    pub is_linked: bool,
}

impl VectorLayout {
    pub fn is_known(&self) -> bool {
        self.format == FORMAT
    }

    pub fn pages(&self) -> impl Iterator<Item = Handle> {
        self.segments.iter().flat_map(|segment| segment.pages)
    }
}
