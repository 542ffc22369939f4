//! Rules for columns that CREATE TABLE and ALTER TABLE share.

use cql_grammar::ColumnDefinition;

use super::check_name_length;
use super::type_budget::TypeBudget;
use crate::base::Result;
use crate::query::expr::resolve_type;
use crate::require;
use crate::schema::{Column, ColumnKind, Keyspace};
use crate::types::{CqlType, can_hold};

pub const STATIC_NEEDS_CLUSTERING: &str =
    "Static columns are only useful (and thus allowed) if the table has at least one clustering column";

pub fn resolve(
    definition: &ColumnDefinition,
    keyspace: &Keyspace,
    budget: &mut TypeBudget,
) -> Result<CqlType> {
    check_name_length(&definition.name)?;
    let ty = resolve_type(&definition.type_name, &keyspace.name, &keyspace.types)?;
    budget.spend([&ty])?;
    require!(
        !(matches!(ty, CqlType::User { frozen: false, .. }) && ty.inner_types().any(CqlType::is_multi_cell)),
        "Non-frozen UDTs with nested non-frozen collections are not supported for column {}",
        definition.name
    );
    Ok(ty)
}

/// The kind of a column that is not part of the key.
pub fn kind_of(definition: &ColumnDefinition) -> ColumnKind {
    if definition.is_static { ColumnKind::Static } else { ColumnKind::Regular }
}

/// Puts columns that are not part of the key in the order of `SELECT *`.
pub fn sort(columns: &mut [Column]) {
    let rank = |column: &Column| column.kind != ColumnKind::Static;
    columns.sort_by(|left, right| rank(left).cmp(&rank(right)).then_with(|| left.name.cmp(&right.name)));
}

/// Whether a column of the `new` type may take over the cells of a dropped one, by Cassandra's rules.
pub fn can_take_over(new: &CqlType, old: &CqlType) -> bool {
    use CqlType::{Blob, List, Map, User};
    let cells_match = match (new, old) {
        (List { element: new, .. }, List { element: old, .. })
        | (Map { value: new, .. }, Map { value: old, .. }) => can_take_over(new, old),
        (Blob, _) if old.is_collection() || matches!(old, User { .. }) => false,
        // Cassandra stores a cell without its length just where a vector does.
        _ => new.length_in_vector() == old.length_in_vector(),
    };
    cells_match && new.is_multi_cell() == old.is_multi_cell() && can_hold(new, old)
}
