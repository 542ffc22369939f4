//! The sizes of a file's partitions, counted while it is written.

use serde::{Deserialize, Serialize};

use crate::base::metrics::Distribution;
use crate::storage::data::key::Partition;

#[derive(Default, Serialize, Deserialize)]
pub struct Shape {
    /// Of all partitions but those at the edges.
    pub bytes: Distribution,
    pub cells: Distribution,
    /// The first partition and, if it is another, the last. They may go on in the neighbouring files of the run.
    pub edges: Vec<PartitionSize>,
    /// The keys and values of all partitions.
    pub total_bytes: u64,
    /// The pages of the lanes, as they are stored.
    pub stored_bytes: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PartitionSize {
    pub bytes: u64,
    pub cells: u64,
}

#[derive(Default)]
pub struct ShapeWriter {
    shape: Shape,
    partition: Vec<u8>,
    open: PartitionSize,
}

impl ShapeWriter {
    /// Takes the entries of all lanes, one partition after another.
    #[inline]
    pub fn add(&mut self, partition: Partition, bytes: usize, cells: usize) {
        if partition.encoded() != self.partition {
            let ended = std::mem::take(&mut self.open);
            if !self.shape.edges.is_empty() {
                self.shape.bytes.add(ended.bytes, 1);
                self.shape.cells.add(ended.cells, 1);
            } else if !self.partition.is_empty() {
                self.shape.edges.push(ended);
            }
            partition.encoded().clone_into(&mut self.partition);
        }
        self.open.bytes += bytes as u64;
        self.open.cells += cells as u64;
        self.shape.total_bytes += bytes as u64;
    }

    pub fn finish(mut self, stored_bytes: u64) -> Shape {
        self.shape.edges.push(self.open);
        Shape { stored_bytes, ..self.shape }
    }
}
