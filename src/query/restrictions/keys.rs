//! Binds `=` and IN to keys: the product of the values of each column.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Restrictions;
use super::operand::{Operand, Values, key_value};
use super::restriction::{Form, Restriction, Test, join_names};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::schema::Column;
use crate::storage::{KeyValues, PartitionKey};
use crate::types::Value;
use crate::{invalid, require};

/// The most keys that the IN lists of one key may give.
const KEYS_MAX: usize = 100_000;
/// More keys than this are not built on a network thread.
const KEYS_INLINE_MAX: usize = 1_000;
/// The keys may take this fraction of `memory_limit`, since a product repeats each value many times.
const KEYS_MEMORY_DIVISOR: usize = 16;
/// What a key takes beside its values, as a list of them and then encoded.
const KEY_OVERHEAD_BYTES: usize = 256;

pub type Keys<'a> = SmallVec<KeyValues<'a>, 1>;

impl Restrictions {
    /// The named partitions, each once, in the order of their values. Refuses null, unset and empty keys.
    pub fn partitions(&self, execution: &Execution) -> Result<SmallVec<PartitionKey, 1>> {
        let mut partitions = SmallVec::new();
        for values in &self.product(self.on_partition(), execution)? {
            require!(!matches!(values[..], [[]]), "Key may not be empty");
            partitions.push(PartitionKey::new(values)?);
        }
        if let Some(tokens) = self.tokens(execution)? {
            partitions.retain(|partition| tokens.contains(partition.borrow().token()));
        }
        Ok(partitions)
    }

    /// The values of each named row, each once, in storage order. Only if [`Self::names_rows`].
    pub fn clusterings<'a>(&'a self, execution: &Execution<'a>) -> Result<Keys<'a>> {
        self.product(self.on_clustering(), execution)
    }

    /// Every combination of the values of `=` and IN restrictions, in key order.
    pub(super) fn product<'a>(
        &'a self,
        restrictions: &'a [Restriction],
        execution: &Execution<'a>,
    ) -> Result<Keys<'a>> {
        let mut keys: Keys = [KeyValues::new()].into();
        for restriction in restrictions {
            if let Test::Equal(Operand::Value(value)) = &restriction.test {
                let value = key_value(value.evaluate(execution)?, restriction.first(&self.table))?;
                check_product(&keys, &[[value].into()], execution)?;
                keys.iter_mut().for_each(|key| key.push(value));
                continue;
            }
            let choices = self.sorted_choices(restriction, execution)?;
            check_product(&keys, &choices, execution)?;
            keys = (keys.iter())
                .flat_map(|key| choices.iter().map(|choice| key.iter().chain(choice).copied().collect()))
                .collect();
        }
        if keys.len() > 1 {
            execution.memory.take(keys.len() * KEY_OVERHEAD_BYTES + value_bytes(&keys))?;
        }
        Ok(keys)
    }

    fn sorted_choices<'a>(
        &self,
        restriction: &'a Restriction,
        execution: &Execution<'a>,
    ) -> Result<Keys<'a>> {
        let columns = restriction.columns(&self.table);
        let choices = restriction.choices(&self.table, execution)?;
        if choices.len() > KEYS_INLINE_MAX {
            execution.io.must_wait()?;
        }
        let mut choices: Keys =
            choices.iter().map(|values| whole(restriction, columns, values)).collect::<Result<_>>()?;
        choices.sort_by(|left, right| key_order(columns, left, right));
        choices.dedup_by(|left, right| key_order(columns, left, right).is_eq());
        Ok(choices)
    }
}

/// Demands a value for every column of the restriction.
fn whole<'a>(restriction: &Restriction, columns: &[Column], values: &Values<'a>) -> Result<KeyValues<'a>> {
    let value = |(at, column): (usize, &Column)| match values.get(at).copied().unwrap_or(Value::Null) {
        Value::Null if restriction.form == Form::Tuple && restriction.is_in() => {
            Err(invalid!("Invalid null value in condition for columns: [{}]", join_names(columns)))
        }
        Value::Null if restriction.form == Form::Tuple => {
            Err(invalid!("Invalid null value for column {}", column.name))
        }
        value => key_value(value, column),
    };
    columns.iter().enumerate().map(value).collect()
}

fn key_order(columns: &[Column], left: &[&[u8]], right: &[&[u8]]) -> Ordering {
    let order = |(column, (left, right)): (&Column, (&&[u8], &&[u8]))| {
        let order = column.ty.compare(left, right);
        if column.is_descending() { order.reverse() } else { order }
    };
    let mut orders = columns.iter().zip(left.iter().zip(right)).map(order);
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

fn value_bytes(keys: &[KeyValues]) -> usize {
    keys.iter().flatten().map(|value| value.len()).sum()
}

/// Refuses to extend each of `keys` by each of `choices` if the result would be past a limit.
pub fn check_product(keys: &[KeyValues], choices: &[KeyValues], execution: &Execution) -> Result<()> {
    let count = keys.len() * choices.len();
    if count <= 1 {
        return Ok(());
    }
    require!(count <= KEYS_MAX, "The IN restrictions give {count} keys, and the limit is {KEYS_MAX}");
    let bytes = value_bytes(keys) * choices.len() + value_bytes(choices) * keys.len();
    let bytes_max = execution.context.settings.memory_limit / KEYS_MEMORY_DIVISOR;
    require!(
        bytes <= bytes_max,
        "The IN restrictions give keys of {bytes} bytes, and the limit is {bytes_max} \
         (memory_limit / {KEYS_MEMORY_DIVISOR})"
    );
    if count > KEYS_INLINE_MAX { execution.io.must_wait() } else { Ok(()) }
}
