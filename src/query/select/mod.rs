//! SELECT.
//!
//! Storage hands each live row to a [`scan::Scan`], which filters it, counts it against the limits, perhaps adds
//! it to a group, and writes it into the reply. Only an ORDER BY that storage cannot follow holds rows back.
//!
//! # Invariants
//!
//! 1. A read stops at the row that fills the page, so it counts no tombstone beyond it.
//! 2. Memory does not grow with the rows read, apart from the result itself.
//! 3. The pages of a query, at any page size, add up to its unpaged result.

mod grouping;
mod mask_use;
mod nearest;
mod ordering;
mod page;
mod paging;
mod resume;
mod run;
mod scan;
mod selection;
mod sorter;

use std::sync::Arc;

use cql_grammar::{Select, Term};

pub use self::mask_use::MaskUse;
use super::expr::{Expr, Receiver};
use super::planner::Planner;
use super::restrictions::{Purpose, Restrictions};
use crate::base::Result;
use crate::protocol::ResultMetadata;
use crate::require;
use crate::schema::{ColumnId, ColumnKind, Table};
use crate::storage::TableStore;
use crate::types::CqlType;
use grouping::Grouping;
use nearest::NearestOrder;
use ordering::Ordering;
use selection::Selection;

const NO_LIMIT: u64 = u64::MAX;

pub struct SelectPlan {
    table: Arc<Table>,
    /// `None` for a table of the node's own, whose rows are computed for each execution.
    store: Option<Arc<TableStore>>,
    selection: Selection,
    restrictions: Restrictions,
    distinct: bool,
    grouping: Option<Grouping>,
    ordering: Ordering,
    limit: Option<Expr>,
    per_partition_limit: Option<Expr>,
    needs: Needs,
    mask_use: MaskUse,
}

/// What each row must supply. A key that nothing reads is not decoded.
#[derive(Default)]
struct Needs {
    /// How many of the partition key's columns to split off: all or none.
    partition_key: usize,
    clustering: bool,
    /// Whether a partition with no rows gives its static row.
    static_rows: bool,
    /// The static columns to read, if not all.
    statics: Option<Vec<ColumnId>>,
}

impl SelectPlan {
    pub fn new(planner: &mut Planner, select: &Select) -> Result<Self> {
        let table = planner.table(&select.table)?;
        let selection = Selection::new(planner, table, select)?;
        let purpose = Purpose::Select { allow_filtering: select.allow_filtering };
        let nearest = NearestOrder::new(planner, table, &select.order_by)?;
        let restrictions = Restrictions::with_nearest(
            planner,
            table,
            &select.relations,
            purpose,
            selection.has_only_statics(table),
            nearest.as_ref().map(|nearest| nearest.position),
        )?;
        if select.distinct {
            check_distinct(table, select, &selection, &restrictions)?;
        }
        let grouping = Grouping::new(planner, table, select, &selection, &restrictions)?;
        let ordering = match nearest {
            Some(nearest) => Ordering::by_score(nearest),
            None => Ordering::new(planner, table, select, &restrictions, grouping.is_some())?,
        };
        restrictions.check_filtering()?;

        let mask_use = MaskUse::new(planner, table, select, selection.columns());
        let mut limit = |term: &Option<Term>, name: &str| {
            let receiver = Receiver::new(table, &name, &CqlType::Int);
            term.as_ref().map(|term| Expr::plan(planner, term, receiver)).transpose()
        };
        let mut plan = Self {
            table: table.clone(),
            limit: limit(&select.limit, "[limit]")?,
            per_partition_limit: limit(&select.per_partition_limit, "[per_partition_limit]")?,
            store: (planner.schema.keyspaces.contains_key(&table.keyspace))
                .then(|| planner.context.engine.store(table)),
            selection,
            restrictions,
            distinct: select.distinct,
            grouping,
            ordering,
            needs: Needs::default(),
            mask_use,
        };
        plan.needs = plan.find_needs();
        Ok(plan)
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn mask_use(&self) -> &MaskUse {
        &self.mask_use
    }

    /// Under SELECT JSON these are the keys of each row, and not in the metadata.
    pub fn selector_names(&self) -> impl Iterator<Item = &str> {
        self.selection.selectors.iter().map(|selector| selector.name())
    }

    pub fn metadata(&self) -> &ResultMetadata {
        &self.selection.metadata
    }

    pub fn aggregates(&self) -> bool {
        self.grouping.is_some()
    }

    pub fn scans_stored_data(&self) -> bool {
        self.store.is_some() && self.restrictions.scans()
    }

    /// The marker that gives each partition key column, for routing. Empty unless all have one.
    pub fn routing_markers(&self) -> Vec<usize> {
        self.restrictions.routing_markers()
    }

    /// The positions in the table of the columns that are selected, filtered or sorted by, with repeats.
    fn read_columns(&self) -> impl Iterator<Item = usize> {
        (self.selection.columns())
            .chain(self.restrictions.filtered_columns())
            .chain(self.ordering.sort.iter().map(|by| by.position))
    }

    fn find_needs(&self) -> Needs {
        let columns = &self.table.columns;
        let is_regular = |position: usize| columns[position].kind == ColumnKind::Regular;
        let mut needs = Needs {
            clustering: self.grouping.as_ref().is_some_and(Grouping::reads_clustering),
            static_rows: !self.restrictions.restricts_clustering()
                && !self.restrictions.cell_columns().any(is_regular),
            ..Needs::default()
        };
        let (mut statics, mut reads_cells) = (Vec::new(), false);
        for column in self.read_columns().map(|position| &columns[position]) {
            match column.kind {
                ColumnKind::PartitionKey => needs.partition_key = self.table.partition_key().len(),
                ColumnKind::Clustering { .. } => needs.clustering = true,
                ColumnKind::Static => statics.push(column.id),
                ColumnKind::Regular => {}
            }
            reads_cells |= !column.is_primary_key();
        }
        // Which static cells are read decides which of them count as tombstones. This is Cassandra's choice.
        if reads_cells && !needs.static_rows {
            statics.sort_unstable();
            statics.dedup();
            needs.statics = Some(statics);
        }
        needs
    }
}

fn check_distinct(
    table: &Table,
    select: &Select,
    selection: &Selection,
    restrictions: &Restrictions,
) -> Result<()> {
    require!(
        select.per_partition_limit.is_none(),
        "PER PARTITION LIMIT is not allowed with SELECT DISTINCT queries"
    );
    require!(
        !restrictions.restricts_clustering()
            && restrictions.cell_columns().all(|position| table.columns[position].kind == ColumnKind::Static),
        "SELECT DISTINCT with WHERE clause only supports restriction by partition key and/or static columns."
    );
    let sorted_by = select.order_by.iter().filter(|_| restrictions.partition_has_in());
    for position in selection.columns().chain(sorted_by.filter_map(|by| table.position(&by.column))) {
        let column = &table.columns[position];
        require!(
            matches!(column.kind, ColumnKind::PartitionKey | ColumnKind::Static),
            "SELECT DISTINCT queries must only request partition key columns and/or static columns (not {})",
            column.name
        );
    }
    for (position, column) in table.partition_key().iter().enumerate().filter(|_| restrictions.scans()) {
        require!(
            selection.columns().any(|selected| selected == position),
            "SELECT DISTINCT queries must request all the partition key columns (missing {})",
            column.name
        );
    }
    Ok(())
}
