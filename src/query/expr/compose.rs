//! Builds a collection, tuple, user type or vector from the values of its items.

use bumpalo::collections::Vec as ArenaVec;

use super::function::check_size;
use super::scope::Scope;
use crate::base::Result;
use crate::types::{self, CqlType, Value};
use crate::{invalid, require};

/// The items of a map are its keys and values in turn.
pub fn compose<'a>(
    ty: &CqlType,
    nullable: bool,
    items: impl ExactSizeIterator<Item = Result<Value<'a>>>,
    scope: &Scope<'a, '_>,
) -> Result<&'a [u8]> {
    let arena = scope.arena;
    let mut values = ArenaVec::with_capacity_in(items.len(), arena);
    let mut size = 0;
    for (at, item) in items.enumerate() {
        values.push(match (item?, ty) {
            (Value::Bytes(bytes), _) => {
                size += bytes.len();
                check_size(size)?;
                Some(bytes)
            }
            (Value::Unset, CqlType::Tuple(_)) => {
                return Err(invalid!("Invalid unset value for tuple field number {at}"));
            }
            (Value::Unset, CqlType::User { definition, frozen: true }) => {
                let (field, name) = (&definition.fields[at].0, &definition.name);
                return Err(invalid!("Invalid unset value for field '{field}' of user defined type {name}"));
            }
            (Value::Null | Value::Unset, _) => None,
        });
    }
    let may_be_null = |at: usize| match ty {
        CqlType::List { .. } => nullable,
        CqlType::Map { .. } => nullable && at % 2 == 1,
        _ => !ty.is_collection(),
    };
    require!(
        values.iter().enumerate().all(|(at, value)| value.is_some() || may_be_null(at)),
        "null is not supported inside collections"
    );
    scope.reserve(size)?;
    Ok(match ty {
        _ if ty.is_collection() => ty.pack_collection(&mut values, arena),
        CqlType::Vector { element, .. } => {
            let missing = |item: &Option<&[u8]>| {
                item.is_none_or(|item| item.is_empty() && element.is_empty_meaningless())
            };
            require!(!values.iter().any(missing), "null is not supported inside vectors");
            types::pack_vector(element, values.iter().flatten().copied(), arena)?
        }
        _ => types::pack(None, values.iter().copied(), arena),
    })
}
