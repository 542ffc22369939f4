//! Turns a statement's operations on one row into cells.

use std::collections::HashSet;

use super::current::Current;
use super::operation::{Action, Operation};
use crate::base::{Result, Timestamp};
use crate::query::execution::Execution;
use crate::query::expr::{self, Expr};
use crate::schema::{Column, Table};
use crate::storage::{Cell, Deletion, Row, Stamp, spread};
use crate::types::{self, CqlType, Value, number};
use crate::{invalid, require};

/// The one timestamp that a request draws from the clock, and the places of its new list elements.
#[derive(Default)]
pub(super) struct Arrival {
    issued: Option<Timestamp>,
    appended: u32,
    prepended: u32,
}

impl Arrival {
    pub fn timestamp(&mut self, execution: &Execution) -> Timestamp {
        *self.issued.get_or_insert_with(|| execution.context.clock.issue(execution.now))
    }
}

pub(super) struct RowBuilder<'a, 'r> {
    pub execution: &'r Execution<'a>,
    pub arrival: &'r mut Arrival,
    pub json: &'a [Value<'a>],
    pub live: Stamp,
    pub deletion: Deletion,
    pub current: Current<'a>,
    pub row: &'r mut Row<'a>,
}

impl<'a> RowBuilder<'a, '_> {
    pub fn apply(&mut self, table: &Table, operation: &'a Operation) -> Result<()> {
        let column = &table.columns[operation.position];
        match &operation.action {
            Action::Set(value) => self.set(column, self.evaluate(value)?)?,
            Action::SetFromJson => self.set(column, self.json[operation.position])?,
            Action::Delete => self.delete(column),
            Action::Extend(items) => self.with_bytes(items, |row, items| row.extend(column, items))?,
            Action::Prepend(items) => self.with_bytes(items, |row, items| row.prepend(column, items))?,
            Action::RemoveKeys(keys) => self.with_bytes(keys, |row, keys| {
                types::elements(keys).flatten().for_each(|key| row.set_entry(column, key, Value::Null));
            })?,
            Action::DeleteFromSet(element) => match self.evaluate(element)? {
                Value::Bytes(element) => self.set_entry(column, element, Value::Null),
                Value::Null => return Err(invalid!("Invalid null set element")),
                Value::Unset => {}
            },
            Action::SetEntry { key, value } => match self.evaluate(key)? {
                Value::Bytes(key) => self.set_entry(column, key, self.evaluate(value)?),
                Value::Null => return Err(invalid!("Invalid null map key")),
                Value::Unset => return Err(invalid!("Invalid unset map key")),
            },
            Action::SetField { field, value } => {
                if let Some((stamp, value)) = self.stamped(self.evaluate(value)?) {
                    self.row.cells.push(Cell::field(column, *field, value, stamp, self.execution.arena));
                }
            }
            Action::SetIndex { index, value } => {
                let (index, value) = (self.evaluate(index)?, self.evaluate(value)?);
                require!(index != Value::Unset, "Invalid unset value for list index");
                self.set_index(column, index, value, "set an element on")?;
            }
            Action::DeleteIndex(index) => {
                self.set_index(column, self.evaluate(index)?, Value::Null, "delete an element from")?;
            }
            Action::RemoveValues(items) => self.with_bytes(items, |row, items| row.remove(column, items))?,
            Action::Accumulate(addend) => self.accumulate(column, self.evaluate(addend)?)?,
            Action::Increment { .. } => {
                unreachable!("increments are summed over the request, not built by row")
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn evaluate(&self, term: &'a Expr) -> Result<Value<'a>> {
        term.evaluate(self.execution)
    }

    /// Adding or removing a null or unset collection changes nothing.
    fn with_bytes(&mut self, term: &'a Expr, change: impl FnOnce(&mut Self, &'a [u8])) -> Result<()> {
        if let Value::Bytes(value) = self.evaluate(term)? {
            self.charge(value)?;
            change(self, value);
        }
        Ok(())
    }

    /// What a cell that is given this value holds, if it is written at all.
    fn stamped(&self, value: Value<'a>) -> Option<(Stamp, &'a [u8])> {
        match value {
            Value::Bytes(value) => Some((self.live, value)),
            Value::Null => Some((Stamp::deleted(self.deletion), &[])),
            Value::Unset => None,
        }
    }

    #[inline(always)]
    fn set(&mut self, column: &Column, value: Value<'a>) -> Result<()> {
        let Some((stamp, bytes)) = self.stamped(value) else { return Ok(()) };
        if column.ty.is_multi_cell() {
            return self.replace_parts(column, (value != Value::Null).then_some(bytes));
        }
        self.row.cells.push(Cell::whole(column.id, stamp, bytes));
        Ok(())
    }

    fn replace_parts(&mut self, column: &Column, value: Option<&'a [u8]>) -> Result<()> {
        self.row.cells.push(Cell::cleared(column.id, just_before(self.deletion)));
        if let Some(value) = value {
            if !matches!(column.ty, CqlType::User { .. }) {
                self.charge(value)?;
            }
            self.extend(column, value);
        }
        Ok(())
    }

    /// For the cells of a collection, which take many times the room of small elements.
    fn charge(&self, collection: &[u8]) -> Result<()> {
        let count = collection.first_chunk().map_or(0, |&count| u32::from_be_bytes(count) as usize);
        self.execution.memory.take(count * size_of::<Cell>())
    }

    fn delete(&mut self, column: &Column) {
        self.row.cells.push(match &column.ty {
            // A deleted counter beats every later increment.
            CqlType::Counter => {
                let forever = Deletion { timestamp: Timestamp::MAX, ..self.deletion };
                Cell::whole(column.id, Stamp::deleted(forever), &[])
            }
            ty if ty.is_multi_cell() => Cell::cleared(column.id, self.deletion),
            _ => Cell::whole(column.id, Stamp::deleted(self.deletion), &[]),
        });
    }

    fn extend(&mut self, column: &Column, items: &'a [u8]) {
        if matches!(column.ty, CqlType::List { .. }) {
            let (timestamp, first) = (self.arrival.timestamp(self.execution), self.arrival.appended);
            self.arrival.appended += self.list(column, items, timestamp, first);
        } else {
            let stamps = (self.live, || self.arrival.timestamp(self.execution));
            spread(column, items, stamps, self.execution.arena, &mut self.row.cells);
        }
    }

    fn prepend(&mut self, column: &Column, items: &'a [u8]) {
        let timestamp = Timestamp(-self.arrival.timestamp(self.execution).0);
        self.arrival.prepended += types::elements(items).count() as u32;
        self.list(column, items, timestamp, u32::MAX - self.arrival.prepended);
    }

    /// Writes list elements at the places from `first` on, and counts them.
    fn list(&mut self, column: &Column, items: &'a [u8], arrival: Timestamp, first: u32) -> u32 {
        let (before, arena) = (self.row.cells.len(), self.execution.arena);
        let items = types::elements(items).flatten().zip(first..);
        self.row
            .cells
            .extend(items.map(|(item, at)| Cell::listed(column, (arrival, at), item, self.live, arena)));
        (self.row.cells.len() - before) as u32
    }

    fn set_entry(&mut self, column: &Column, key: &[u8], value: Value<'a>) {
        if let Some((stamp, value)) = self.stamped(value) {
            self.row.cells.push(Cell::keyed(column, key, value, stamp, self.execution.arena));
        }
    }

    fn set_index(&mut self, column: &Column, index: Value, value: Value<'a>, attempt: &str) -> Result<()> {
        let index = match index {
            Value::Bytes(index) => number::integer(index),
            Value::Null => return Err(invalid!("Invalid null value for list index")),
            Value::Unset => return Ok(()),
        };
        let list = self.current.column(column.id, &self.row.cells);
        require!(!list.is_empty(), "Attempted to {attempt} a list which is null");
        let element = usize::try_from(index).ok().and_then(|index| list.get(index));
        let element = element.ok_or_else(|| {
            invalid!("List index {index} out of bound, list has size {}", list.iter().count())
        })?;
        if let Some((stamp, value)) = self.stamped(value) {
            self.row.cells.push(Cell { stamp, value, ..element });
        }
        Ok(())
    }

    /// Values match by their bytes, so `1.0` does not remove `1.00`.
    fn remove(&mut self, column: &Column, items: &[u8]) {
        let unwanted: HashSet<_> = types::elements(items).flatten().collect();
        let stamp = Stamp::deleted(self.deletion);
        let list = self.current.column(column.id, &self.row.cells);
        let removed = list.iter().filter(|element| unwanted.contains(element.value));
        self.row.cells.extend(removed.map(|element| Cell { stamp, value: &[], ..*element }));
    }

    /// A null column stays null.
    fn accumulate(&mut self, column: &Column, addend: Value<'a>) -> Result<()> {
        let Some(Cell { value: current, .. }) = self.current.column(column.id, &self.row.cells).get(0) else {
            return Ok(());
        };
        require!(addend != Value::Null, "Invalid null value to add to column {}", column.name);
        if let Value::Bytes(addend) = addend
            && let Some(sum) = expr::add(&column.ty, current, addend, self.execution.arena)?
        {
            self.row.cells.push(Cell::whole(column.id, self.live, sum));
        }
        Ok(())
    }
}

/// The deletion that hides what is older than `deletion`, and not what is written with it.
pub(super) fn just_before(deletion: Deletion) -> Deletion {
    Deletion { timestamp: Timestamp(deletion.timestamp.0 - 1), ..deletion }
}
