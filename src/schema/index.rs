//! An index: its target, its kind, and what that can answer.

use serde::{Deserialize, Serialize};

use super::{ColumnId, IndexId, OptionMap};
use crate::types::collection::element_type;
use crate::types::{CqlType, Folding, Similarity};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub id: IndexId,
    pub name: String,
    pub column: ColumnId,
    pub target: IndexTarget,
    pub kind: IndexKind,
    /// As `system_schema.indexes` shows them: `target` holds the target as CQL, such as `keys(m)`.
    pub options: OptionMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexTarget {
    /// The column's whole value: a plain column, or `full(...)` of a frozen collection.
    Whole,
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexKind {
    /// Serves one `=` or CONTAINS of a query.
    Plain,
    /// Storage-attached: a table's indexes of this kind and the next serve a query together.
    Attached { serves_ranges: bool, folding: Folding },
    /// Storage-attached, and serves `ANN OF` alone.
    Vector(VectorOptions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VectorOptions {
    pub dimensions: usize,
    pub similarity: Similarity,
    /// The links of each vector in the graph. Its lowest level has twice as many.
    pub connections: usize,
    /// The neighbours that are weighed when a vector joins the graph.
    pub construction_beam: usize,
    pub favours_recall: bool,
}

impl Index {
    pub fn is_attached(&self) -> bool {
        self.kind != IndexKind::Plain
    }

    pub fn serves_ranges(&self) -> bool {
        matches!(self.kind, IndexKind::Attached { serves_ranges: true, .. })
    }

    pub fn folding(&self) -> Folding {
        match self.kind {
            IndexKind::Attached { folding, .. } => folding,
            IndexKind::Plain | IndexKind::Vector(_) => Folding::None,
        }
    }

    pub fn vector_options(&self) -> Option<VectorOptions> {
        match self.kind {
            IndexKind::Vector(options) => Some(options),
            IndexKind::Plain | IndexKind::Attached { .. } => None,
        }
    }
}

impl IndexTarget {
    /// The type of the indexed values in a column of type `ty`: for entries, that of the map's values.
    pub fn term_type(self, ty: &CqlType) -> &CqlType {
        match (self, ty) {
            (Self::Whole, _) => ty,
            (Self::Keys, CqlType::Map { key, .. }) => key,
            _ => element_type(ty).unwrap_or(ty),
        }
    }
}
