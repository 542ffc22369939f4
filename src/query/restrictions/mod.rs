//! The one analysis of a WHERE clause, shared by SELECT, UPDATE and DELETE.
//!
//! Planning turns each relation into a restriction, merges those of one column, and decides which of them name
//! keys and which are left to a filter. An execution then only binds values.
//!
//! # Invariants
//!
//! 1. A column has at most one restriction, and restrictions are kept in the order of the table's columns.
//! 2. Every restriction narrows the keys that are read, or is part of the filter, or both.

mod analysis;
mod filter;
mod keys;
mod operand;
mod operator;
mod print;
mod purpose;
mod relation;
mod restriction;
mod slices;
mod tokens;

use std::sync::Arc;

use cql_grammar::Relation;

pub use filter::Filter;
pub use operator::compare;
pub use purpose::Purpose;

use super::planner::Planner;
use crate::base::Result;
use crate::schema::{Column, Table};
use operand::Operand;
use restriction::{Restriction, Test};

pub struct Restrictions {
    table: Arc<Table>,
    purpose: Purpose,
    list: Vec<Restriction>,
    token: Option<Restriction>,
    /// Where in `list` the restrictions of clustering columns start, and those of the columns after them.
    clustering_start: usize,
    cells_start: usize,
    /// How many of the clustering restrictions give the slices.
    slicing: usize,
    /// Whether the read walks a span of tokens, instead of named partitions.
    scans: bool,
    uses_index: bool,
    /// The position of the column of `ORDER BY ... ANN OF`, whose index then leads the read.
    nearest: Option<usize>,
    /// Whether the clustering restrictions count among those that an index must serve, or else be filtered.
    filters_clustering: bool,
}

impl Restrictions {
    /// Refuses what the statement may not restrict: for a write, a missing part of the key, a token, a column
    /// outside the key. `only_statics` tells that the statement selects or changes static columns alone.
    pub fn new(
        planner: &mut Planner,
        table: &Arc<Table>,
        relations: &[Relation],
        purpose: Purpose,
        only_statics: bool,
    ) -> Result<Self> {
        Self::with_nearest(planner, table, relations, purpose, only_statics, None)
    }

    /// The same for a SELECT that may be ordered by `ANN OF` on the column at `nearest`.
    pub fn with_nearest(
        planner: &mut Planner,
        table: &Arc<Table>,
        relations: &[Relation],
        purpose: Purpose,
        only_statics: bool,
        nearest: Option<usize>,
    ) -> Result<Self> {
        let mut restrictions = Self {
            table: table.clone(),
            purpose,
            list: Vec::with_capacity(relations.len().min(table.columns.len())),
            token: None,
            clustering_start: 0,
            cells_start: 0,
            slicing: 0,
            scans: false,
            uses_index: false,
            nearest,
            filters_clustering: false,
        };
        for relation in relations {
            restrictions.add(relation::plan(planner, table, relation, purpose)?)?;
        }
        restrictions.analyse(only_statics)?;
        Ok(restrictions)
    }

    /// Whether a partition key column is restricted by IN. An IN of one term counts as `=`.
    pub fn partition_has_in(&self) -> bool {
        !self.is_on_token() && self.on_partition().iter().any(Restriction::is_in)
    }

    pub fn clustering_has_in(&self) -> bool {
        self.on_clustering().iter().any(Restriction::is_in)
    }

    pub fn restricts_partition(&self) -> bool {
        self.token.is_some() || !self.on_partition().is_empty()
    }

    pub fn restricts_clustering(&self) -> bool {
        !self.on_clustering().is_empty()
    }

    /// Whether every clustering column is restricted by `=` or IN. True for a table that has none.
    pub fn names_rows(&self) -> bool {
        names_all(self.on_clustering(), self.table.clustering())
    }

    /// Whether the read walks [`Self::span`], instead of [`Self::partitions`].
    pub fn scans(&self) -> bool {
        self.scans
    }

    pub fn uses_index(&self) -> bool {
        self.uses_index
    }

    /// Whether the column at `position` in the table is restricted by `=`.
    pub fn is_fixed(&self, position: usize) -> bool {
        self.list
            .iter()
            .any(|found| found.columns.contains(&position) && matches!(found.test, Test::Equal(_)))
    }

    /// The positions in the table of the restricted static and regular columns.
    pub fn cell_columns(&self) -> impl Iterator<Item = usize> {
        self.on_cells().iter().map(|restriction| restriction.columns.start)
    }

    /// The marker that gives each partition key column, for routing. Empty unless all have one.
    pub fn routing_markers(&self) -> Vec<usize> {
        let marker = |restriction: &Restriction| match &restriction.test {
            Test::Equal(Operand::Value(value)) => value.as_marker(),
            _ => None,
        };
        let markers: Vec<_> = self.on_partition().iter().filter_map(marker).collect();
        if markers.len() == self.table.partition_key().len() { markers } else { Vec::new() }
    }

    fn on_partition(&self) -> &[Restriction] {
        &self.list[..self.clustering_start]
    }

    fn on_clustering(&self) -> &[Restriction] {
        &self.list[self.clustering_start..self.cells_start]
    }

    fn on_cells(&self) -> &[Restriction] {
        &self.list[self.cells_start..]
    }

    /// Whether tokens choose the partitions. Beside a whole partition key they only weed its values.
    fn is_on_token(&self) -> bool {
        self.token.is_some() && !names_all(self.on_partition(), self.table.partition_key())
    }
}

/// Whether the restrictions of `columns` give each of them a list of values.
fn names_all(restrictions: &[Restriction], columns: &[Column]) -> bool {
    restrictions.iter().all(Restriction::names_values)
        && restrictions.iter().map(|restriction| restriction.columns.len()).sum::<usize>() == columns.len()
}
