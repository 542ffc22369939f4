//! What makes a table a materialized view: its base, its columns and its filter.

use cql_grammar::quote_name;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Column, ColumnId, Constant};
use crate::types::collection::{contains, map_value};

/// A view's columns have the ids that they have in its base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewDefinition {
    /// The name of a table of the same keyspace.
    pub base: String,
    pub base_id: uuid::Uuid,
    /// In ascending order. `None` for `SELECT *`, which also takes the columns that the base gains later.
    pub selected: Option<Vec<ColumnId>>,
    /// The WHERE clause, as written.
    pub filter: Vec<ViewRelation>,
}

/// One relation of a view's WHERE clause. Only columns of the base's primary key are tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewRelation {
    pub columns: Vec<ColumnId>,
    /// Whether the columns were written in parentheses.
    pub is_tuple: bool,
    /// The operator and its operand, as CQL.
    pub text: String,
    pub test: KeyTest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyTest {
    /// Holds for every row that has a key in the view.
    NotNull,
    /// The columns compare in an accepted way with some operand, which has a value for each.
    Order {
        less: bool,
        equal: bool,
        greater: bool,
        operands: Vec<Vec<Constant>>,
    },
    Contains(Constant),
    ContainsKey(Constant),
}

impl ViewDefinition {
    pub fn selects(&self, column: ColumnId) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected.binary_search(&column).is_ok())
    }

    /// Whether the filter keeps the base row whose primary key `columns` have these `values`.
    pub fn keeps(&self, columns: &[Column], values: &[&[u8]]) -> bool {
        self.filter.iter().all(|predicate| predicate.holds(columns, values))
    }

    /// The WHERE clause, with the names that the base's columns have now.
    pub fn where_clause(&self, base_columns: &[Column]) -> String {
        let name = |id: &ColumnId| base_columns.iter().find(|column| column.id == *id);
        let mut relations = self.filter.iter().map(|ViewRelation { columns, is_tuple, text, .. }| {
            let names = columns.iter().filter_map(name).map(|column| quote_name(&column.name)).join(", ");
            if *is_tuple { format!("({names}) {text}") } else { format!("{names} {text}") }
        });
        relations.join(" AND ")
    }
}

impl ViewRelation {
    fn holds(&self, columns: &[Column], values: &[&[u8]]) -> bool {
        let tested = || {
            let place = |id: &ColumnId| columns.iter().position(|column| column.id == *id);
            self.columns.iter().filter_map(place).map(|at| (&columns[at].ty, values[at]))
        };
        match &self.test {
            KeyTest::NotNull => true,
            KeyTest::Order { less, equal, greater, operands } => operands.iter().any(|operand| {
                let mut orders =
                    tested().zip(operand).map(|((ty, value), other)| ty.compare(value, &other.0));
                orders
                    .find(|order| order.is_ne())
                    .map_or(*equal, |order| if order.is_lt() { *less } else { *greater })
            }),
            KeyTest::Contains(wanted) => tested().any(|(ty, value)| contains(ty, value, &wanted.0)),
            KeyTest::ContainsKey(wanted) => tested().any(|(ty, map)| map_value(ty, map, &wanted.0).is_some()),
        }
    }
}
