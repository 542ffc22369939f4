//! A table that has every kind of column, and its indexes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::schema::*;
use crate::storage::PartitionKey;
use crate::types::{CqlType, Folding, Similarity};

pub const STATIC: ColumnId = ColumnId(3);
pub const INDEXED: ColumnId = ColumnId(4);
pub const PADDED: ColumnId = ColumnId(5);
pub const MAP: ColumnId = ColumnId(6);
pub const VECTOR: ColumnId = ColumnId(7);

/// `(p int, c int, d int DESC, s static, indexed, padded, m map<int, blob>, v vector<float, 2>)`
pub fn table(name: &str, storage_id: u64, gc_grace_seconds: u32) -> Table {
    let map = CqlType::Map { key: Arc::new(CqlType::Int), value: Arc::new(CqlType::Blob), frozen: false };
    let columns = [
        (CqlType::Int, ColumnKind::PartitionKey),
        (CqlType::Int, ColumnKind::Clustering { descending: false }),
        (CqlType::Int, ColumnKind::Clustering { descending: true }),
        (CqlType::Blob, ColumnKind::Static),
        (CqlType::Blob, ColumnKind::Regular),
        (CqlType::Blob, ColumnKind::Regular),
        (map, ColumnKind::Regular),
        (CqlType::Vector { element: Arc::new(CqlType::Float), dimension: 2 }, ColumnKind::Regular),
    ];
    let column = |((ty, kind), id)| Column { id: ColumnId(id), name: format!("c{id}"), ty, kind, mask: None };
    Table {
        keyspace: "ks".into(),
        name: name.into(),
        id: uuid::Uuid::nil(),
        storage_id: StorageId(storage_id),
        columns: columns.into_iter().zip(0..).map(column).collect(),
        dropped_columns: Vec::new(),
        indexes: Vec::new(),
        view: None,
        options: TableOptions { gc_grace_seconds, ..TableOptions::default() },
    }
}

pub fn index(id: u64) -> Index {
    Index {
        id: IndexId(id),
        name: "by".into(),
        column: INDEXED,
        target: IndexTarget::Whole,
        kind: IndexKind::Attached { serves_ranges: true, folding: Folding::None },
        options: BTreeMap::new(),
    }
}

pub fn vector_index(id: u64, dimensions: usize, similarity: Similarity) -> Index {
    let options = VectorOptions {
        dimensions,
        similarity,
        connections: 16,
        construction_beam: 64,
        favours_recall: false,
    };
    Index { column: VECTOR, kind: IndexKind::Vector(options), ..index(id) }
}

/// Some of the indexes that queries can use, with ids from `id * 4` on.
pub fn some_indexes(random: &mut fastrand::Rng, id: u64) -> Vec<Index> {
    let on = |column, nth: u64| Index { column, ..index(id * 4 + nth) };
    let all =
        [on(INDEXED, 0), on(PADDED, 1), on(STATIC, 2), vector_index(id * 4 + 3, 2, Similarity::Euclidean)];
    all.into_iter().filter(|_| random.u8(..4) > 0).collect()
}

pub fn partition_key(partition: i32) -> PartitionKey {
    PartitionKey::new(&[&partition.to_be_bytes()]).unwrap()
}
