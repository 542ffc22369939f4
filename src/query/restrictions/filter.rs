//! The checks that each partition and row must pass, with their values bound, and those that indexes can serve.

use std::ops::Bound::{Excluded, Included, Unbounded};

use bumpalo::Bump;
use cql_grammar::Comparison;
use smallvec::SmallVec;

use super::restriction::{Bound, Member, Restriction, Test};
use super::{Restrictions, compare};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::{Expr, RowView};
use crate::schema::{Column, ColumnKind, Index, IndexTarget, Table};
use crate::storage::{KEY_BYTES_MAX, Predicate, Sought};
use crate::types::collection::{SortedCollection, contains, entries, map_value, values};
use crate::types::{CqlType, Folding, Value};
use crate::{invalid, require};

/// With more checks than this on one collection, sorting it once is cheaper than walking it for each.
const WALKS_MAX: usize = 8;
/// A filter with more checks than this is not run on a network thread.
const CHECKS_INLINE_MAX: usize = 64;

#[derive(Default)]
pub struct Filter<'a> {
    /// On the partition key and static columns.
    on_partition: Vec<Check<'a>>,
    on_row: Vec<Check<'a>>,
    /// The checks whose candidates an index can find.
    pub predicates: SmallVec<Predicate<'a>, 1>,
}

struct Check<'a> {
    position: usize,
    column: &'a Column,
    demand: Demand<'a>,
    /// That of the index which serves the check. The demand is already folded.
    folding: Folding,
}

enum Demand<'a> {
    Compare(Comparison, &'a [u8]),
    /// Sorted.
    AnyOf(Vec<&'a [u8]>),
    Value(&'a [u8]),
    Key(&'a [u8]),
    Entry(&'a [u8], &'a [u8]),
}

impl Filter<'_> {
    pub fn checks_partitions(&self) -> bool {
        !self.on_partition.is_empty()
    }

    /// The view needs only its partition key and statics.
    pub fn keeps_partition<'r>(&self, view: &RowView<'r>, arena: &'r Bump) -> bool {
        passes(&self.on_partition, view, arena)
    }

    #[inline]
    pub fn keeps_row<'r>(&self, view: &RowView<'r>, arena: &'r Bump) -> bool {
        self.on_row.is_empty() || passes(&self.on_row, view, arena)
    }
}

/// The checks of one column are adjacent, so its value is put together once.
fn passes<'r>(checks: &[Check], view: &RowView<'r>, arena: &'r Bump) -> bool {
    checks.chunk_by(|left, right| left.position == right.position).all(|checks| {
        let ty = &checks[0].column.ty;
        let Some(value) = view.value(checks[0].position, arena) else { return false };
        let sorted = (checks.len() > WALKS_MAX).then(|| SortedCollection::new(ty, value));
        checks.iter().all(|check| check.is_met(value, sorted.as_ref()))
    })
}

impl<'a> Check<'a> {
    #[inline]
    fn is_met(&self, value: &[u8], sorted: Option<&SortedCollection>) -> bool {
        let (ty, folding) = (&self.column.ty, self.folding);
        match self.demand {
            _ if folding == Folding::None => self.demand.is_met(ty, value, sorted),
            Demand::Value(wanted) => values(ty, value).any(|element| folding.apply(element) == wanted),
            Demand::Key(wanted) => entries(value).any(|(key, _)| folding.apply(key) == wanted),
            _ => self.demand.is_met(ty, &folding.apply(value), None),
        }
    }

    /// The index that serves the check: a storage-attached one before a plain one.
    fn index(&self, table: &'a Table) -> Option<&'a Index> {
        let serves = |index: &&Index| match self.demand {
            Demand::Compare(Comparison::Equal, _) => index.target == IndexTarget::Whole,
            Demand::Compare(..) => index.serves_ranges(),
            Demand::Value(_) => index.target == IndexTarget::Values,
            Demand::Key(_) => index.target == IndexTarget::Keys,
            Demand::Entry(..) => index.target == IndexTarget::Entries,
            Demand::AnyOf(_) => false,
        };
        let of_column = table.indexes.iter().filter(|index| index.column == self.column.id);
        of_column
            .filter(|index| index.vector_options().is_none())
            .filter(serves)
            .max_by_key(|index| index.is_attached())
    }

    /// Makes the check compare as its index does, and adds it to the predicates.
    fn use_index(
        &mut self,
        table: &'a Table,
        arena: &'a Bump,
        predicates: &mut SmallVec<Predicate<'a>, 1>,
    ) -> Result<()> {
        let Some(index) = self.index(table) else { return Ok(()) };
        let (comparison, key, value) = match &mut self.demand {
            Demand::Compare(comparison, value) => (*comparison, None, value),
            Demand::Value(value) | Demand::Key(value) => (Comparison::Equal, None, value),
            Demand::Entry(key, value) => (Comparison::Equal, Some(*key), value),
            Demand::AnyOf(_) => return Ok(()),
        };
        require!(
            key.unwrap_or_default().len() + value.len() <= KEY_BYTES_MAX,
            "Index expression values may not be larger than 64K"
        );
        self.folding = index.folding();
        if self.folding != Folding::None {
            *value = arena.alloc_slice_copy(&self.folding.apply(value));
        }
        let value = *value;
        // A column's upper bound comes right after its lower one.
        let mut lower = || match predicates.last().copied() {
            Some(Predicate { index: last, sought: Sought::Range(lower, _) }) if last.id == index.id => {
                predicates.pop();
                lower
            }
            _ => Unbounded,
        };
        let sought = match comparison {
            Comparison::Equal => Sought::Value { key, value },
            Comparison::Greater => Sought::Range(Excluded(value), Unbounded),
            Comparison::GreaterOrEqual => Sought::Range(Included(value), Unbounded),
            Comparison::Less => Sought::Range(lower(), Excluded(value)),
            Comparison::LessOrEqual => Sought::Range(lower(), Included(value)),
            Comparison::NotEqual => return Ok(()),
        };
        predicates.push(Predicate { index, sought });
        Ok(())
    }
}

impl Demand<'_> {
    fn is_met(&self, ty: &CqlType, value: &[u8], sorted: Option<&SortedCollection>) -> bool {
        let under = |key| sorted.map_or_else(|| map_value(ty, value, key), |sorted| sorted.map_value(key));
        match *self {
            Self::Compare(comparison, operand) => compare(ty, value, comparison, operand),
            Self::AnyOf(ref choices) => choices.binary_search_by(|choice| ty.compare(choice, value)).is_ok(),
            Self::Value(element) => {
                sorted.map_or_else(|| contains(ty, value, element), |sorted| sorted.contains(element))
            }
            Self::Key(key) => under(key).is_some(),
            Self::Entry(key, wanted) => match (ty, under(key)) {
                (CqlType::Map { value: value_type, .. }, Some(found)) => {
                    value_type.compare(found, wanted).is_eq()
                }
                _ => false,
            },
        }
    }
}

impl Restrictions {
    /// The positions in the table of the columns that the filter reads.
    pub fn filtered_columns(&self) -> impl Iterator<Item = usize> {
        self.list.iter().filter(|found| found.filtered).flat_map(|found| found.columns.clone())
    }

    pub fn filter<'a>(&'a self, execution: &Execution<'a>) -> Result<Filter<'a>> {
        let mut filter = Filter::default();
        for restriction in self.list.iter().filter(|restriction| restriction.filtered) {
            let checks = match restriction.first(&self.table).kind {
                ColumnKind::PartitionKey | ColumnKind::Static => &mut filter.on_partition,
                ColumnKind::Clustering { .. } | ColumnKind::Regular => &mut filter.on_row,
            };
            self.bind_checks(restriction, execution, checks)?;
        }
        if filter.on_partition.len() + filter.on_row.len() > CHECKS_INLINE_MAX {
            execution.io.must_wait()?;
        }
        if self.uses_index {
            for check in filter.on_row.iter_mut().chain(&mut filter.on_partition) {
                check.use_index(&self.table, execution.arena, &mut filter.predicates)?;
            }
        }
        Ok(filter)
    }

    fn bind_checks<'a>(
        &'a self,
        restriction: &'a Restriction,
        execution: &Execution<'a>,
        checks: &mut Vec<Check<'a>>,
    ) -> Result<()> {
        let (columns, start) = (restriction.columns(&self.table), restriction.columns.start);
        let column = &columns[0];
        let mut demand = |at: usize, demand| {
            checks.push(Check { position: start + at, column: &columns[at], demand, folding: Folding::None })
        };
        match &restriction.test {
            Test::Equal(operand) => {
                let values = operand.bind(columns, execution)?;
                for (at, column) in columns.iter().enumerate() {
                    let value = present(values.get(at).copied().unwrap_or(Value::Null), "value", column)?;
                    demand(at, Demand::Compare(Comparison::Equal, value));
                }
            }
            Test::In(_) | Test::InList(_) => {
                let choices = restriction.choices(&self.table, execution)?;
                let values = choices.iter().map(|values| values[0]).filter(|&value| value != Value::Null);
                let mut values =
                    values.map(|value| present(value, "value", column)).collect::<Result<Vec<_>>>()?;
                values.sort_unstable_by(|left, right| column.ty.compare(left, right));
                demand(0, Demand::AnyOf(values));
            }
            Test::Slice { lower, upper } => {
                for (comparison, operand) in Bound::comparisons(lower, upper) {
                    let value = present(operand.bind(columns, execution)?[0], "value", column)?;
                    demand(0, Demand::Compare(comparison, value));
                }
            }
            Test::Contains(members) => {
                let bind = |expr: &'a Expr, role| present(expr.evaluate(execution)?, role, column);
                for member in members {
                    let member = match member {
                        Member::Value(value) => Demand::Value(bind(value, "value")?),
                        Member::Key(key) => Demand::Key(bind(key, "value")?),
                        Member::Entry(key, value) => {
                            Demand::Entry(bind(key, "map key")?, bind(value, "map value")?)
                        }
                    };
                    demand(0, member);
                }
            }
        }
        Ok(())
    }
}

fn present<'a>(value: Value<'a>, role: &str, column: &Column) -> Result<&'a [u8]> {
    match value {
        Value::Bytes(bytes) => Ok(bytes),
        Value::Null => Err(invalid!("Unsupported null {role} for column {}", column.name)),
        Value::Unset => Err(invalid!("Unsupported unset {role} for column {}", column.name)),
    }
}
