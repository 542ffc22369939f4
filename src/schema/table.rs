//! A table's definition: its columns, dropped columns and indexes.

use serde::{Deserialize, Serialize};

use super::{Column, ColumnKind, DroppedColumn, Index, StorageId, TableOptions, ViewDefinition};
use crate::types::CqlType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub keyspace: String,
    pub name: String,
    pub id: uuid::Uuid,
    pub storage_id: StorageId,
    /// In the order of `SELECT *`: partition key, clustering, static, regular.
    pub columns: Vec<Column>,
    /// Keeps its entry when the column is added again, since the older cells stay hidden.
    pub dropped_columns: Vec<DroppedColumn>,
    pub indexes: Vec<Index>,
    pub options: TableOptions,
    /// Set for a materialized view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<ViewDefinition>,
}

impl Table {
    /// The key columns come first in `columns`, in key order.
    pub fn primary_key(&self) -> &[Column] {
        &self.columns[..self.columns.iter().take_while(|column| column.is_primary_key()).count()]
    }

    pub fn partition_key(&self) -> &[Column] {
        &self.columns
            [..self.columns.iter().take_while(|column| column.kind == ColumnKind::PartitionKey).count()]
    }

    #[inline]
    pub fn clustering(&self) -> &[Column] {
        let rest = &self.columns[self.partition_key().len()..];
        &rest[..rest.iter().take_while(|column| column.is_primary_key()).count()]
    }

    /// The column's place in `columns`.
    pub fn position(&self, name: &str) -> Option<usize> {
        // A wide table is mostly static or regular columns, and each kind is sorted by name.
        const WALKED_COLUMNS_MAX: usize = 64;
        let search = || {
            let statics = self.columns.partition_point(Column::is_primary_key);
            let regulars = self.columns.partition_point(|column| column.kind != ColumnKind::Regular);
            [regulars..self.columns.len(), statics..regulars].into_iter().find_map(|kind| {
                let found =
                    self.columns.get(kind.clone())?.binary_search_by_key(&name, |column| &column.name);
                Some(kind.start + found.ok()?)
            })
        };
        let found = if self.columns.len() > WALKED_COLUMNS_MAX { search() } else { None };
        found.or_else(|| self.columns.iter().position(|column| column.name == name))
    }

    pub fn has_statics(&self) -> bool {
        self.columns.get(self.primary_key().len()).is_some_and(|column| column.kind == ColumnKind::Static)
    }

    /// A table stays a counter table when its last counter is dropped.
    pub fn is_counter(&self) -> bool {
        let dropped = self.dropped_columns.first().map(|dropped| &dropped.column);
        dropped.or(self.columns.last()).is_some_and(|column| column.ty == CqlType::Counter)
    }
}
