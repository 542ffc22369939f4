//! The numbers by which stored data names its table, its index and its columns, whatever they are called.

use serde::{Deserialize, Serialize};

/// Names a table's data. CREATE and TRUNCATE draw a new one, which leaves the old data behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StorageId(pub u64);

/// Names an index's data. Each CREATE INDEX draws a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexId(pub u64);

/// Names a column in stored rows. It survives a rename, and a dropped column gets it back when added again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ColumnId(pub u32);

impl StorageId {
    pub fn random() -> Self {
        Self(random_id())
    }
}

impl IndexId {
    pub fn random() -> Self {
        Self(random_id())
    }
}

fn random_id() -> u64 {
    let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
    high ^ low
}
