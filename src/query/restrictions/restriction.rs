//! What is demanded of one column or of a run of clustering columns, and how two such demands merge.

use std::ops::Range;

use cql_grammar::Comparison;
use itertools::Itertools;
use smallvec::SmallVec;

use super::operand::{Operand, Values, components, marker_name};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::Expr;
use crate::schema::{Column, Index, IndexTarget, Table};
use crate::types::{self, Value};
use crate::{invalid, require};

pub struct Restriction {
    /// Positions in the table's columns.
    pub columns: Range<usize>,
    pub form: Form,
    pub test: Test,
    /// Whether each row is checked against it.
    pub filtered: bool,
}

/// How the left side was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Column,
    Tuple,
    Token,
}

pub enum Test {
    Equal(Operand),
    In(Vec<Operand>),
    /// `IN ?`
    InList(Expr),
    Slice {
        lower: Option<Bound>,
        upper: Option<Bound>,
    },
    Contains(Vec<Member>),
}

pub struct Bound {
    pub operand: Operand,
    pub inclusive: bool,
}

impl Bound {
    /// The bounds of a slice, as they were written.
    pub fn comparisons<'a>(
        lower: &'a Option<Self>,
        upper: &'a Option<Self>,
    ) -> impl Iterator<Item = (Comparison, &'a Operand)> {
        use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
        [(lower, Greater, GreaterOrEqual), (upper, Less, LessOrEqual)].into_iter().filter_map(
            |(bound, strict, inclusive)| {
                bound.as_ref().map(|bound| (if bound.inclusive { inclusive } else { strict }, &bound.operand))
            },
        )
    }
}

/// What a collection must hold.
pub enum Member {
    Value(Expr),
    Key(Expr),
    Entry(Expr, Expr),
}

impl Member {
    fn target(&self) -> IndexTarget {
        match self {
            Self::Value(_) => IndexTarget::Values,
            Self::Key(_) => IndexTarget::Keys,
            Self::Entry(..) => IndexTarget::Entries,
        }
    }
}

impl Restriction {
    pub fn columns<'t>(&self, table: &'t Table) -> &'t [Column] {
        &table.columns[self.columns.clone()]
    }

    pub fn first<'t>(&self, table: &'t Table) -> &'t Column {
        &table.columns[self.columns.start]
    }

    pub fn is_in(&self) -> bool {
        matches!(self.test, Test::In(_) | Test::InList(_))
    }

    pub fn is_slice(&self) -> bool {
        matches!(self.test, Test::Slice { .. })
    }

    pub fn is_contains(&self) -> bool {
        matches!(self.test, Test::Contains(_))
    }

    pub fn names_values(&self) -> bool {
        !self.is_slice() && !self.is_contains()
    }

    /// The values that an `=` or IN allows, as written.
    pub fn choices<'a>(
        &'a self,
        table: &Table,
        execution: &Execution<'a>,
    ) -> Result<SmallVec<Values<'a>, 1>> {
        let columns = self.columns(table);
        match &self.test {
            Test::Equal(operand) => Ok([operand.bind(columns, execution)?].into()),
            Test::In(operands) => operands.iter().map(|operand| operand.bind(columns, execution)).collect(),
            Test::InList(list) => match (list.evaluate(execution)?, self.form) {
                (Value::Bytes(list), Form::Tuple) => {
                    Ok(types::elements(list).map(|tuple| components(tuple.unwrap_or_default())).collect())
                }
                (Value::Bytes(list), _) => Ok(types::elements(list)
                    .map(|item| [item.map_or(Value::Null, Value::Bytes)].into())
                    .collect()),
                (Value::Null, Form::Tuple) => Err(invalid!("Invalid null value for IN restriction")),
                (Value::Unset, Form::Tuple) => {
                    Err(invalid!("Invalid unset value for in({})", marker_name(columns)))
                }
                (Value::Null, _) => Err(invalid!("Invalid null value for column {}", columns[0].name)),
                (Value::Unset, _) => Err(invalid!("Invalid unset value for column {}", columns[0].name)),
            },
            Test::Slice { .. } | Test::Contains(_) => Ok(SmallVec::new()),
        }
    }

    /// Whether the index can find the rows for some part of this restriction.
    pub fn can_use(&self, table: &Table, index: &Index) -> bool {
        self.columns(table).iter().any(|column| column.id == index.column)
            && match &self.test {
                Test::Equal(_) => index.target == IndexTarget::Whole,
                Test::Contains(members) => members.iter().any(|member| member.target() == index.target),
                Test::Slice { .. } => index.serves_ranges(),
                Test::In(_) | Test::InList(_) => false,
            }
    }

    pub fn has_index(&self, table: &Table) -> bool {
        table.indexes.iter().any(|index| self.can_use(table, index))
    }

    /// Whether each of its columns has a storage-attached index that it can use.
    pub fn is_served_by_attached(&self, table: &Table) -> bool {
        let usable =
            || table.indexes.iter().filter(|index| index.is_attached() && self.can_use(table, index));
        self.columns(table).iter().all(|column| usable().any(|index| index.column == column.id))
    }

    /// Whether the index leaves nothing of this restriction to a filter.
    pub fn is_served_by(&self, table: &Table, index: &Index) -> bool {
        let several = matches!(&self.test, Test::Contains(members) if members.len() > 1);
        self.columns.len() == 1 && !several && self.can_use(table, index)
    }

    /// Takes in a later restriction that shares a column with this one. Only bounds and members add up.
    pub fn merge(&mut self, later: Self, table: &Table) -> Result<()> {
        self.check_merge(&later, table)?;
        match (&mut self.test, later.test) {
            (Test::Contains(members), Test::Contains(more)) => members.extend(more),
            (Test::Slice { lower, upper }, Test::Slice { lower: new_lower, upper: new_upper }) => {
                *lower = lower.take().or(new_lower);
                *upper = upper.take().or(new_upper);
            }
            _ => unreachable!("only bounds and members pass the check"),
        }
        self.columns.end = self.columns.end.max(later.columns.end);
        if later.form == Form::Tuple {
            self.form = Form::Tuple;
        }
        Ok(())
    }

    pub fn check_merge(&self, later: &Self, table: &Table) -> Result<()> {
        let shared = self.columns.start.max(later.columns.start)..self.columns.end.min(later.columns.end);
        let shared = &table.columns[shared];
        let names = || join_names(shared);
        let repeated = |operator| {
            Err(invalid!(
                "{} cannot be restricted by more than one relation if it includes {operator}",
                names()
            ))
        };
        match (&self.test, &later.test) {
            (Test::Equal(_), _) => repeated("an Equal"),
            (Test::In(_) | Test::InList(_), _) => repeated("a IN"),
            (Test::Contains(_), Test::Contains(_)) => Ok(()),
            (Test::Contains(_), _) => Err(invalid!(
                "Collection column {} can only be restricted by CONTAINS, CONTAINS KEY, or map-entry equality",
                names()
            )),
            (Test::Slice { lower, upper }, Test::Slice { lower: new_lower, upper: new_upper }) => {
                require!(
                    self.columns.start == later.columns.start,
                    "Column \"{}\" cannot be restricted by two inequalities not starting with the same column",
                    shared[0].name
                );
                for (old, new, side) in [(lower, new_lower, "start"), (upper, new_upper, "end")] {
                    require!(
                        old.is_none() || new.is_none(),
                        "More than one restriction was found for the {side} bound on {}",
                        names()
                    );
                }
                Ok(())
            }
            (Test::Slice { .. }, _) => Err(invalid!(
                "{} \"{}\" cannot be restricted by both an equality and an inequality relation",
                if self.form == Form::Token { "Columns" } else { "Column" },
                names()
            )),
        }
    }
}

pub fn join_names<'c>(columns: impl IntoIterator<Item = &'c Column>) -> String {
    columns.into_iter().map(|column| &column.name).join(", ")
}
