//! What a statement does to each column, checked against the column's type.

use std::fmt::Display;
use std::sync::Arc;

use cql_grammar::{Operation as Assigned, Target, Term};

use crate::base::{Error, Result};
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::{Planner, column_position};
use crate::schema::{Column, Table};
use crate::types::CqlType;
use crate::{invalid, require};

pub(super) struct Operation {
    /// The column's place in the table.
    pub position: usize,
    pub action: Action,
}

pub(super) enum Action {
    Set(Expr),
    /// Takes the column's value from the statement's JSON document.
    SetFromJson,
    Delete,
    /// Appends to a list, or adds to a set or map.
    Extend(Expr),
    Prepend(Expr),
    /// Removes elements from a set, or keys from a map.
    RemoveKeys(Expr),
    DeleteFromSet(Expr),
    /// A null value deletes the entry.
    SetEntry {
        key: Expr,
        value: Expr,
    },
    /// A null value deletes the field.
    SetField {
        field: usize,
        value: Expr,
    },
    SetIndex {
        index: Expr,
        value: Expr,
    },
    DeleteIndex(Expr),
    /// Removes every occurrence of some values from a list.
    RemoveValues(Expr),
    /// Adds to a number or appends to a text, which only a conditional statement may do.
    Accumulate(Expr),
    Increment {
        by: Expr,
        negated: bool,
    },
}

impl Operation {
    /// Whether it needs the column's stored value. Counters are read elsewhere, once for the whole request.
    pub fn reads_first(&self) -> bool {
        use Action::{Accumulate, DeleteIndex, RemoveValues, SetIndex};
        matches!(self.action, SetIndex { .. } | DeleteIndex(_) | RemoveValues(_) | Accumulate(_))
    }
}

/// Plans the terms that belong to one column, naming their markers as Cassandra does.
pub(super) struct ColumnPlanner<'a, 'p> {
    pub planner: &'a mut Planner<'p>,
    pub table: &'a Arc<Table>,
    pub column: &'a Column,
    pub position: usize,
}

impl<'a, 'p> ColumnPlanner<'a, 'p> {
    pub fn new(planner: &'a mut Planner<'p>, table: &'a Arc<Table>, name: &str) -> Result<Self> {
        let position = column_position(table, name)?;
        Ok(Self { planner, table, column: &table.columns[position], position })
    }

    pub fn term(&mut self, term: &Term, name: &dyn Display, ty: &CqlType) -> Result<Expr> {
        Expr::plan(self.planner, term, Receiver::new(self.table, name, ty))
    }

    pub fn whole(&mut self, term: &Term) -> Result<Expr> {
        Expr::plan(self.planner, term, Receiver::column(self.table, self.column))
    }

    /// An `idx`, `key` or `value` of a collection.
    pub fn part(&mut self, term: &Term, part: &str, ty: &CqlType) -> Result<Expr> {
        self.term(term, &format_args!("{part}({})", self.column.name), ty)
    }

    pub fn assignment(&mut self, assigned: &Assigned, conditional: bool) -> Result<Operation> {
        let Column { name, ty, .. } = self.column;
        require!(!self.column.is_primary_key(), "PRIMARY KEY part {name} found in SET part");
        let action = match assigned {
            Assigned::Set(term) => {
                let value = self.whole(term)?;
                require!(
                    *ty != CqlType::Counter,
                    "Cannot set the value of counter column {name} (counters can only be \
                     incremented/decremented, not set)"
                );
                Ok(Action::Set(value))
            }
            Assigned::Add(term) => self.addition(term, conditional)?,
            Assigned::Subtract(term) => self.subtraction(term)?,
            Assigned::Prepend(term) => match (self.whole(term)?, ty) {
                (value, CqlType::List { frozen: false, .. }) => Ok(Action::Prepend(value)),
                (_, CqlType::List { .. }) => Err("frozen list column"),
                _ => Err("non list column"),
            },
            Assigned::SetElement { key, value } => self.element_assignment(key, value)?,
            Assigned::SetField { field, value } => match ty {
                CqlType::User { frozen: false, .. } => {
                    let (at, ty) = self.field(field)?;
                    let value = self.term(value, &format_args!("{name}.{field}"), ty)?;
                    Ok(Action::SetField { field: at, value })
                }
                CqlType::User { .. } => Err("frozen UDT column"),
                _ => Err("non-UDT column"),
            },
        };
        let action = action.map_err(|unfit| unfit_column(name, assigned, unfit))?;
        Ok(Operation { position: self.position, action })
    }

    fn addition(&mut self, term: &Term, conditional: bool) -> Result<Fit> {
        let ty = &self.column.ty;
        Ok(Ok(match ty {
            CqlType::Counter => Action::Increment { by: self.whole(term)?, negated: false },
            CqlType::Map { frozen: false, .. } => Action::Extend(
                self.whole(term)
                    .map_err(|_| invalid!("Value for a map addition has to be a map, but was: '{term}'"))?,
            ),
            CqlType::List { frozen: false, .. } | CqlType::Set { frozen: false, .. } => {
                Action::Extend(self.whole(term)?)
            }
            CqlType::Tuple(_) | CqlType::User { .. } => return Ok(Err("tuple column")),
            _ if ty.is_collection() => return Ok(Err("frozen collection column")),
            _ if !conditional => return Ok(Err("non counter column")),
            _ if ty.is_number() || matches!(ty, CqlType::Text | CqlType::Ascii) => {
                Action::Accumulate(self.whole(term)?)
            }
            _ => return Ok(Err("non-numeric and non-text type")),
        }))
    }

    fn subtraction(&mut self, term: &Term) -> Result<Fit> {
        Ok(Ok(match &self.column.ty {
            CqlType::Counter => Action::Increment { by: self.whole(term)?, negated: true },
            CqlType::List { frozen: false, .. } => Action::RemoveValues(self.whole(term)?),
            CqlType::Set { frozen: false, .. } => Action::RemoveKeys(self.whole(term)?),
            CqlType::Map { key, frozen: false, .. } => {
                let keys = CqlType::Set { element: key.clone(), frozen: true };
                Action::RemoveKeys(self.term(term, &self.column.name, &keys).map_err(|_| {
                    invalid!("Value for a map substraction has to be a set, but was: '{term}'")
                })?)
            }
            ty if ty.is_collection() => return Ok(Err("frozen collection column")),
            _ => return Ok(Err("non counter column")),
        }))
    }

    fn element_assignment(&mut self, key: &Term, value: &Term) -> Result<Fit> {
        Ok(match &self.column.ty {
            CqlType::List { element, frozen: false } => Ok(Action::SetIndex {
                index: self.part(key, "idx", &CqlType::Int)?,
                value: self.part(value, "value", element)?,
            }),
            CqlType::Map { key: key_type, value: value_type, frozen: false } => Ok(Action::SetEntry {
                key: self.part(key, "key", key_type)?,
                value: self.part(value, "value", value_type)?,
            }),
            CqlType::Set { frozen: false, .. } => Err("set column"),
            ty if ty.is_collection() => Err("frozen collection column"),
            _ => Err("non collection column"),
        })
    }

    pub fn deletion(&mut self, target: &Target) -> Result<Operation> {
        let Column { name, ty, .. } = self.column;
        require!(
            !self.column.is_primary_key(),
            "Invalid identifier {name} for deletion (should not be a PRIMARY KEY part)"
        );
        let action = match (target, ty) {
            (Target::Column(_), _) => Action::Delete,
            (Target::Element(_, index), CqlType::List { frozen: false, .. }) => {
                Action::DeleteIndex(self.part(index, "idx", &CqlType::Int)?)
            }
            (Target::Element(_, term), CqlType::Set { element, frozen: false }) => {
                Action::DeleteFromSet(self.part(term, "value", element)?)
            }
            (Target::Element(_, term), CqlType::Map { key, frozen: false, .. }) => {
                Action::SetEntry { key: self.part(term, "key", key)?, value: Expr::constant(None) }
            }
            (Target::Element(..), _) => {
                let unfit = if ty.is_collection() { "frozen" } else { "non" };
                return Err(invalid!("Invalid deletion operation for {unfit} collection column {name}"));
            }
            (Target::Field(_, field), CqlType::User { frozen, .. }) => {
                require!(!frozen, "Frozen UDT column {name} does not support field deletions");
                Action::SetField { field: self.field(field)?.0, value: Expr::constant(None) }
            }
            (Target::Field(..), _) => {
                return Err(invalid!("Invalid field deletion operation for non-UDT column {name}"));
            }
        };
        Ok(Operation { position: self.position, action })
    }

    fn field(&self, field: &str) -> Result<(usize, &'a CqlType)> {
        find_field(&self.column.ty, field)
            .ok_or_else(|| invalid!("UDT column {} does not have a field named {field}", self.column.name))
    }
}

/// An action, or what the column is that makes the action impossible.
type Fit = Result<Action, &'static str>;

/// The position and type of a user type's field.
pub(super) fn find_field<'t>(ty: &'t CqlType, field: &str) -> Option<(usize, &'t CqlType)> {
    let CqlType::User { definition, .. } = ty else { return None };
    definition.fields.iter().enumerate().find_map(|(at, (name, ty))| (name == field).then_some((at, ty)))
}

fn unfit_column(name: &str, assigned: &Assigned, unfit: &str) -> Error {
    let operation = match assigned {
        Assigned::Set(term) => format!("{name} = {term}"),
        Assigned::Add(term) => format!("{name} = {name} + {term}"),
        Assigned::Subtract(term) => format!("{name} = {name} - {term}"),
        // Cassandra prints a minus here, and clients match its text.
        Assigned::Prepend(term) => format!("{name} = {term} - {name}"),
        Assigned::SetElement { key, value } => format!("{name}[{key}] = {value}"),
        Assigned::SetField { field, value } => format!("{name}.{field} = {value}"),
    };
    invalid!("Invalid operation ({operation}) for {unfit} {name}")
}
