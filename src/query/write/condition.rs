//! The IF clause: its plan, and whether it holds for a row.

use std::fmt::Display;
use std::sync::Arc;

use cql_grammar::{Comparison, Condition, Relation, Subject, Test};

use super::operation::{ColumnPlanner, find_field};
use crate::base::Result;
use crate::protocol::ResultMetadata;
use crate::query::execution::Execution;
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::{BindMarker, Planner};
use crate::query::restrictions::compare;
use crate::schema::{Column, ColumnKind, Table};
use crate::storage::{Cell, assemble, cells_of};
use crate::types::collection::{contains, map_value};
use crate::types::{self, CqlType, Value, number};
use crate::{invalid, require};

pub(super) const APPLIED: (&str, &CqlType) = ("[applied]", &CqlType::Boolean);

pub(super) struct Conditions {
    /// `IF EXISTS` or `IF NOT EXISTS`, which excludes tests of columns.
    pub exists: Option<bool>,
    pub regular: Vec<ColumnTest>,
    pub statics: Vec<ColumnTest>,
    /// Of a result that has only `[applied]`.
    pub metadata: ResultMetadata,
}

pub(super) struct ColumnTest {
    /// The column's place in the table.
    pub position: usize,
    part: Part,
    /// The type of the part.
    ty: CqlType,
    check: Check,
}

enum Part {
    Whole,
    Index(Expr),
    Entry(Expr),
    Field(usize),
}

enum Check {
    Compare(Comparison, Expr),
    In(Vec<Expr>),
    /// By the index of its marker.
    InList(usize),
    Contains(Expr),
    ContainsKey(Expr),
}

impl Conditions {
    pub fn plan(planner: &mut Planner, table: &Arc<Table>, condition: &Condition) -> Result<Self> {
        let (exists, relations) = match condition {
            Condition::Exists => (Some(true), &[][..]),
            Condition::NotExists => (Some(false), &[][..]),
            Condition::Columns(relations) => (None, &relations[..]),
        };
        let metadata = ResultMetadata::new(&table.keyspace, &table.name, [APPLIED].into_iter());
        let mut conditions = Self { exists, regular: Vec::new(), statics: Vec::new(), metadata };
        for relation in relations {
            let test = ColumnTest::plan(planner, table, relation)?;
            match &table.columns[test.position] {
                Column { kind: ColumnKind::Regular, .. } => conditions.regular.push(test),
                Column { kind: ColumnKind::Static, .. } => conditions.statics.push(test),
                Column { name, .. } => {
                    return Err(invalid!("PRIMARY KEY column '{name}' cannot have IF conditions"));
                }
            }
        }
        Ok(conditions)
    }
}

impl ColumnTest {
    fn plan(planner: &mut Planner, table: &Arc<Table>, relation: &Relation) -> Result<Self> {
        let (Subject::Column(name) | Subject::Element(name, _) | Subject::Field(name, _)) = &relation.subject
        else {
            return Err(invalid!("Unsupported condition: {relation}"));
        };
        let mut column = ColumnPlanner::new(planner, table, name)?;
        let (position, column_type) = (column.position, &table.columns[column.position].ty);
        require!(*column_type != CqlType::Counter, "Conditions on counters are not supported");
        let element = format_args!("value({name})");
        let field_name;
        let (part, ty, receiver): (_, &CqlType, &dyn Display) = match (&relation.subject, column_type) {
            (Subject::Element(_, index), CqlType::List { element: ty, .. }) => {
                (Part::Index(column.part(index, "idx", &CqlType::Int)?), ty, &element)
            }
            (Subject::Element(_, term), CqlType::Map { key, value, .. }) => {
                (Part::Entry(column.part(term, "key", key)?), value, &element)
            }
            (Subject::Element(..), ty) => {
                let unfit = if ty.is_collection() { "set" } else { "non-collection" };
                return Err(invalid!("Invalid element access syntax for {unfit} column {name}"));
            }
            (Subject::Field(_, field), ty) => {
                let (at, ty) = find_field(ty, field)
                    .ok_or_else(|| invalid!("Unknown field {field} for column {name}"))?;
                field_name = format!("{name}.{field}");
                (Part::Field(at), ty, &field_name)
            }
            (_, ty) => (Part::Whole, ty, name),
        };
        let check = Check::plan(planner, relation, Receiver::new(table, receiver, ty))?;
        Ok(Self { position, part, ty: ty.clone(), check })
    }

    /// `cells` are those of the row, and none if it does not exist.
    pub fn holds<'a>(&'a self, table: &Table, cells: &[Cell<'a>], execution: &Execution<'a>) -> Result<bool> {
        let stored = self.stored(&table.columns[self.position], cells, execution)?;
        let equals = |operand| self.compares(stored, Comparison::Equal, operand);
        match &self.check {
            Check::Compare(comparison, term) => self.compares(stored, *comparison, operand(term, execution)?),
            Check::In(terms) => terms.iter().try_fold(false, |found, term| {
                Ok(match term.evaluate(execution)? {
                    Value::Bytes(operand) => found || equals(Some(operand))?,
                    Value::Null => found || equals(None)?,
                    Value::Unset => found,
                })
            }),
            Check::InList(marker) => {
                let list = not_unset(execution.values[*marker])?;
                let list = list.ok_or_else(|| invalid!("Invalid null list in IN condition"))?;
                types::elements(list).try_fold(false, |found, operand| {
                    Ok(found || equals(operand.map(|operand| self.ty.canonical(operand, execution.arena)))?)
                })
            }
            Check::Contains(term) => {
                let element = not_null(operand(term, execution)?, &"CONTAINS")?;
                Ok(stored.is_some_and(|collection| contains(&self.ty, collection, element)))
            }
            Check::ContainsKey(term) => {
                let key = not_null(operand(term, execution)?, &"CONTAINS KEY")?;
                Ok(stored.is_some_and(|map| map_value(&self.ty, map, key).is_some()))
            }
        }
    }

    fn stored<'a>(
        &'a self,
        column: &Column,
        cells: &[Cell<'a>],
        execution: &Execution<'a>,
    ) -> Result<Option<&'a [u8]>> {
        let (cells, arena) = (cells_of(cells, column.id), execution.arena);
        let whole = || assemble(&column.ty, cells, arena);
        let key = |term, kind| {
            operand(term, execution)?.ok_or_else(|| invalid!("Invalid null value for {kind} element access"))
        };
        Ok(match &self.part {
            Part::Whole => whole(),
            Part::Field(at) => whole().and_then(|value| types::fields(value).nth(*at)?),
            Part::Index(index) => {
                let index = number::integer(key(index, "list")?);
                let index =
                    usize::try_from(index).map_err(|_| invalid!("Invalid negative list index {index}"))?;
                if column.ty.is_multi_cell() {
                    cells.get(index).map(|cell| cell.value)
                } else {
                    whole().and_then(|list| types::elements(list).nth(index)?)
                }
            }
            Part::Entry(term) => match (&column.ty, key(term, "map")?) {
                (CqlType::Map { key: key_type, frozen: false, .. }, key) => cells.first().and_then(|first| {
                    let path = Cell::keyed(column, key, &[], first.stamp, arena).path;
                    let at = cells.binary_search_by_key(&path, |cell| cell.path).ok()?;
                    Some(cells[at].entry(key_type, arena).1)
                }),
                (ty, key) => whole().and_then(|map| map_value(ty, map, key)),
            },
        })
    }

    /// Null equals only null, and has no order. An empty collection that is not frozen is null.
    fn compares(
        &self,
        stored: Option<&[u8]>,
        comparison: Comparison,
        operand: Option<&[u8]>,
    ) -> Result<bool> {
        let spread_kind = match self.ty {
            CqlType::List { frozen: false, .. } => Some("list"),
            CqlType::Set { frozen: false, .. } => Some("set"),
            CqlType::Map { frozen: false, .. } => Some("map"),
            _ => None,
        };
        let empty_kind =
            spread_kind.filter(|_| operand.is_some_and(|items| types::elements(items).next().is_none()));
        Ok(match (stored, comparison, operand.filter(|_| empty_kind.is_none())) {
            (Some(stored), _, Some(operand)) => compare(&self.ty, stored, comparison, operand),
            (None, _, Some(_)) => comparison == Comparison::NotEqual,
            (_, Comparison::Equal, None) => stored.is_none(),
            (_, Comparison::NotEqual, None) => stored.is_some(),
            (_, _, None) => {
                let nothing = empty_kind.map_or("null".into(), |kind| format!("an empty {kind}"));
                return Err(invalid!("Invalid comparison with {nothing} for operator \"{comparison}\""));
            }
        })
    }
}

impl Check {
    fn plan(planner: &mut Planner, relation: &Relation, receiver: Receiver) -> Result<Self> {
        let Receiver { table, name, ty, .. } = receiver;
        let mut plan_part = |term, part, ty| {
            Expr::plan(planner, term, Receiver::new(table, &format_args!("{part}({name})"), ty))
        };
        Ok(match (&relation.test, ty) {
            (Test::Contains(term), CqlType::List { element, .. } | CqlType::Set { element, .. })
            | (Test::Contains(term), CqlType::Map { value: element, .. }) => {
                Self::Contains(plan_part(term, "value", element)?)
            }
            (Test::ContainsKey(term), CqlType::Map { key, .. }) => {
                Self::ContainsKey(plan_part(term, "key", key)?)
            }
            (Test::Contains(_), _) => {
                return Err(invalid!("Cannot use CONTAINS on non-collection column {name}"));
            }
            (Test::ContainsKey(_), _) => {
                return Err(invalid!("Cannot use CONTAINS KEY on non-map column {name}"));
            }
            (Test::Compare(comparison, term), _) => {
                require_order(ty, *comparison)?;
                Self::Compare(*comparison, Expr::plan(planner, term, receiver)?)
            }
            (Test::In(terms), _) => {
                Self::In(terms.iter().map(|term| Expr::plan(planner, term, receiver)).collect::<Result<_>>()?)
            }
            (Test::InMarker(marker), _) => {
                let name = marker.name.as_deref().map_or_else(|| format!("in({name})"), str::to_owned);
                let (table, ty) = (table.clone(), CqlType::list(ty.clone(), true));
                planner.markers[marker.index] =
                    Some(BindMarker { table, name, ty, nullable_items: true, has_given_type: false });
                Self::InList(marker.index)
            }
            (Test::Like(_) | Test::IsNotNull, _) => {
                return Err(invalid!("Unsupported condition: {relation}"));
            }
        })
    }
}

/// Durations have no order.
fn require_order(ty: &CqlType, comparison: Comparison) -> Result<()> {
    if matches!(comparison, Comparison::Equal | Comparison::NotEqual) || !ty.references_duration() {
        return Ok(());
    }
    let holders = match ty {
        CqlType::Tuple(_) => "tuples",
        CqlType::User { .. } => "UDTs",
        _ if ty.is_collection() => "collections",
        _ => return Err(invalid!("Slice conditions ( {comparison} ) are not supported on durations")),
    };
    Err(invalid!("Slice conditions are not supported on {holders} containing durations"))
}

fn operand<'a>(term: &'a Expr, execution: &Execution<'a>) -> Result<Option<&'a [u8]>> {
    not_unset(term.evaluate(execution)?)
}

fn not_unset(value: Value<'_>) -> Result<Option<&[u8]>> {
    match value {
        Value::Bytes(value) => Ok(Some(value)),
        Value::Null => Ok(None),
        Value::Unset => Err(invalid!("Invalid 'unset' value in condition")),
    }
}

fn not_null<'a>(operand: Option<&'a [u8]>, operator: &dyn Display) -> Result<&'a [u8]> {
    operand.ok_or_else(|| invalid!("Invalid comparison with null for operator \"{operator}\""))
}
