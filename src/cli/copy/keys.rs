//! The keys of a table's rows: the order in which a scan gives them, and their text.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use scylla::frame::response::result::{CollectionType, ColumnType};
use scylla::statement::prepared::PreparedStatement;

use super::layout::Layout;
use crate::types::CqlType;

pub struct Keys<'a> {
    layout: &'a Layout,
    types: Vec<CqlType>,
}

impl<'a> Keys<'a> {
    pub fn new(layout: &'a Layout, select: &PreparedStatement) -> Result<Self> {
        let columns = select.get_current_result_set_col_specs();
        let types = columns.get().iter().take(layout.key.len()).map(|column| cql_type(column.typ()));
        Ok(Self { layout, types: types.collect::<Option<_>>().context("its key has an unknown type")? })
    }

    pub fn compare(&self, left: &[u8], right: &[u8]) -> Ordering {
        let layout = self.layout;
        if !layout.partition_key(left).eq(layout.partition_key(right)) {
            return layout.partition(left).cmp(&layout.partition(right));
        }
        let columns = layout.key.iter().zip(&self.types).zip(layout.key(left).zip(layout.key(right)));
        let mut orders =
            columns.filter(|(_, (left, right))| left != right).map(|((column, ty), (left, right))| {
                if column.is_descending { ty.compare(right, left) } else { ty.compare(left, right) }
            });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// A row's key, as a WHERE clause has it.
    pub fn text(&self, row: &[u8]) -> String {
        let columns = self.layout.key_names().zip(&self.types).zip(self.layout.key(row));
        let mut relations =
            columns.map(|((name, ty), value)| format!("{name} = {:.200}", ty.literal(Some(value))));
        relations.join(" AND ")
    }
}

/// The type of a key column, as far as its order goes: a user type sorts as a tuple does.
fn cql_type(ty: &ColumnType) -> Option<CqlType> {
    Some(match ty {
        ColumnType::Native(native) => CqlType::native(&format!("{native:?}").to_lowercase())?,
        ColumnType::Collection { typ, .. } => match typ {
            CollectionType::List(element) => CqlType::list(cql_type(element)?, true),
            CollectionType::Set(element) => CqlType::set(cql_type(element)?, true),
            CollectionType::Map(key, value) => CqlType::map(cql_type(key)?, cql_type(value)?, true),
            _ => return None,
        },
        ColumnType::Tuple(types) => CqlType::Tuple(types.iter().map(cql_type).collect::<Option<_>>()?),
        ColumnType::UserDefinedType { definition, .. } => {
            CqlType::Tuple(definition.field_types.iter().map(|(_, ty)| cql_type(ty)).collect::<Option<_>>()?)
        }
        ColumnType::Vector { typ, dimensions } => {
            CqlType::Vector { element: Arc::new(cql_type(typ)?), dimension: (*dimensions).into() }
        }
        _ => return None,
    })
}
