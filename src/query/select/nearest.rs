//! `ORDER BY column ANN OF vector`. Storage offers the rows that may be nearest, and the sorter keeps the best.

use std::sync::Arc;

use cql_grammar::OrderBy;

use super::{NO_LIMIT, SelectPlan};
use crate::base::Result;
use crate::protocol::Consistency;
use crate::query::execution::Execution;
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::{Planner, column_position};
use crate::schema::Table;
use crate::storage::Nearest;
use crate::types::{CqlType, Similarity, Value};
use crate::{invalid, require};

const LIMIT_MAX: u64 = 1000;

pub struct NearestOrder {
    /// Of the column in the table.
    pub position: usize,
    /// Of its index among the table's.
    index: usize,
    similarity: Similarity,
    target: Expr,
}

impl NearestOrder {
    /// `None` for any other ORDER BY.
    pub fn new(planner: &mut Planner, table: &Arc<Table>, order_by: &[OrderBy]) -> Result<Option<Self>> {
        let mut found = order_by.iter().filter_map(|by| Some((by, by.ann_of.as_ref()?)));
        let Some((by, term)) = found.next() else { return Ok(None) };
        let position = column_position(table, &by.column)?;
        let column = &table.columns[position];
        let target = Expr::plan(planner, term, Receiver::column(table, column))?;
        require!(found.next().is_none(), "Cannot specify more than one ANN ordering");
        require!(order_by.len() == 1, "ANN ordering does not support any other ordering");
        require!(!by.descending, "Descending ANN ordering is not supported");
        require!(
            matches!(&column.ty, CqlType::Vector { element, .. } if **element == CqlType::Float),
            "ANN ordering is only supported on float vector indexes"
        );
        let mut indexes = table.indexes.iter().enumerate().filter(|(_, index)| index.column == column.id);
        let (index, similarity) = indexes
            .find_map(|(at, index)| Some((at, index.vector_options()?.similarity)))
            .ok_or_else(|| invalid!("ANN ordering by vector requires the column to be indexed"))?;
        Ok(Some(Self { position, index, similarity, target }))
    }

    pub fn bind<'a>(&'a self, table: &'a Table, execution: &Execution<'a>) -> Result<Nearest<'a>> {
        let name = &table.columns[self.position].name;
        let target = match self.target.evaluate(execution)? {
            Value::Bytes(target) => target,
            Value::Null => return Err(invalid!("Unsupported null value for column {name}")),
            Value::Unset => return Err(invalid!("Unsupported unset value for column {name}")),
        };
        self.similarity.check(target)?;
        Ok(Nearest { index: &table.indexes[self.index], target })
    }
}

impl SelectPlan {
    /// The nearest rows come in one page, from the one replica, whatever the request asks for.
    pub(super) fn in_one_page<'a>(
        &self,
        execution: &Execution<'a>,
        (limit, per_partition_limit): (u64, u64),
        warnings: &mut Vec<String>,
    ) -> Result<Execution<'a>> {
        require!(self.grouping.is_none(), "Top-K queries can not be run with aggregation");
        require!(
            !execution.consistency.is_serial(),
            "Top-K queries cannot be run at a serial consistency level"
        );
        require!(
            limit != NO_LIMIT,
            "Top-K queries must have a limit specified and the limit must be less than the query page size"
        );
        require!(
            per_partition_limit == NO_LIMIT && !self.distinct,
            "Top-K queries do not support per-partition limits"
        );
        require!(
            limit <= LIMIT_MAX,
            "Use of ANN OF in an ORDER BY clause requires a LIMIT that is not greater than {LIMIT_MAX}. LIMIT was {limit}"
        );
        if let Some(size) = execution.page_size.filter(|size| (*size as u64) < limit) {
            warnings.push(format!(
                "Top-K queries do not support paging and the page size is set to {size}, which is less than LIMIT \
                 {limit}. The page size has been set to {limit} to match the LIMIT."
            ));
        }
        Ok(Execution { page_size: None, consistency: Consistency::One, ..*execution })
    }
}
