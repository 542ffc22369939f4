//! A column's definition.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ColumnId, Mask};
use crate::base::Timestamp;
use crate::types::CqlType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub id: ColumnId,
    pub name: String,
    #[serde(rename = "type")]
    pub ty: CqlType,
    pub kind: ColumnKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<Arc<Mask>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    PartitionKey,
    Clustering { descending: bool },
    Static,
    Regular,
}

/// Cells of the column at or below `timestamp` are hidden.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DroppedColumn {
    pub column: Column,
    pub timestamp: Timestamp,
}

impl Column {
    pub fn is_primary_key(&self) -> bool {
        matches!(self.kind, ColumnKind::PartitionKey | ColumnKind::Clustering { .. })
    }

    pub fn is_descending(&self) -> bool {
        self.kind == ColumnKind::Clustering { descending: true }
    }
}
