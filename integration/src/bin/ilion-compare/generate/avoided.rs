//! The statements that are not generated, because Cassandra's answer to them or to a later one is wrong, and no rule
//! could tell that from a fault of Ilion's. docs/cql.md, docs/search.md or docs/views.md documents each one.

use super::table::{Column, Role, Table};
use super::term::null;
use super::types::Type;

/// A storage-attached index misses rows if it is built from a file that has another's, and a static row of nulls.
pub fn avoids_later_index(table: &Table) -> bool {
    let has_had_statics =
        table.columns.iter().chain(&table.dropped).any(|column| column.role == Role::Static);
    table.attaches_indexes && has_had_statics && table.columns.iter().any(|column| column.indexed)
}

/// A DELETE with a null bound may fail, and still remove rows from a view.
pub fn avoids_delete(table: &Table, draft: &str) -> bool {
    let relations = draft.split(" IF ").next().unwrap_or_default();
    let has_null_bound = |column: &&Column| {
        ["<", "<=", ">", ">="]
            .iter()
            .any(|sign| relations.contains(&format!(" {} {sign} {}", column.name, null())))
    };
    table.has_view && table.with_role(Role::Clustering).iter().any(has_null_bound)
}

pub fn avoids_select(table: &Table, draft: &str) -> bool {
    // `SELECT JSON *` of several partitions comes back in the wrong order.
    let sorts_json =
        draft.starts_with("SELECT JSON *") && draft.contains(" IN ") && draft.contains(" ORDER BY ");
    // In JSON, a null in a list literal is taken for an empty value.
    let has_json_list = draft.starts_with("SELECT JSON")
        && draft.split(" FROM ").next().is_some_and(|list| list.contains(" ["));
    // No literal fits a descending column that is not of a native type.
    let masks_descending = table.columns.iter().any(|column| {
        column.descending
            && !matches!(column.kind, Type::Native(_))
            && draft.contains(&format!("mask_replace({}", column.name))
    });
    // The logarithm of a negative number is a NaN whose sign depends on the processor.
    let shows_nan_sign = ["mask_hash(log10(", "_as_blob(log10("].iter().any(|call| draft.contains(call));
    sorts_json || has_json_list || masks_descending || shows_nan_sign || filters_wrongly(table, draft)
}

fn filters_wrongly(table: &Table, draft: &str) -> bool {
    let Some((_, restrictions)) = draft.split_once(" WHERE ") else { return false };
    let restrictions = restrictions.split(" BY ").next().unwrap_or_default();
    let is_restricted =
        |column: &&Column| restrictions.split([' ', '(', ')', '[', ',']).any(|word| word == column.name);
    let restricted: Vec<_> = table.columns.iter().filter(is_restricted).collect();
    let any = |role, holds: fn(&Column) -> bool| {
        restricted.iter().any(|column| column.role == role && holds(column))
    };

    let is_indexed_list =
        |column: &Column| column.indexed && column.multi_cell && matches!(column.kind, Type::List(_));

    let uses_attached = table.attaches_indexes && restricted.iter().any(|column| column.indexed);
    let is_searched_frozen =
        |column: &&Column| !column.multi_cell && restrictions.contains(&format!("{} CONTAINS", column.name));

    // A filter on a static collection sees its deleted elements.
    any(Role::Static, |column| column.multi_cell)
        // A look-up takes the second entry of a value that a list holds twice for a stale one, and deletes it.
        || any(Role::Regular, is_indexed_list) && !table.with_role(Role::Clustering).is_empty()
        // A value that IN repeats makes the shorter of two multi-column bounds inclusive.
        || [" IN ", ") >", ") <"].iter().all(|part| restrictions.contains(part))
        // An index on a partition key column misses some partitions that have only a static row.
        || any(Role::Partition, |column| column.indexed) && !table.with_role(Role::Static).is_empty()
        // An index tells a value from before ALTER TYPE from the same value with a null in the new field.
        || table.has_extended_type && restricted.iter().any(|column| column.indexed && column.kind.has(Type::USER))
        // An index on a static column misses rows when the partition is named too.
        || any(Role::Static, |column| column.indexed) && any(Role::Partition, |_| true)
        // Beside a storage-attached index, no frozen collection contains anything.
        || uses_attached && restricted.iter().any(is_searched_frozen)
        // Nor does it compare vectors rightly: even with `=`, rows that differ count against a page or a limit.
        || uses_attached && restricted.iter().any(|column| matches!(column.kind, Type::Vector(..)))
        // It also holds a range of addresses to two orders at once.
        || uses_attached && restrictions.contains(['<', '>']) && restricted.iter().any(|column| column.kind.has("inet"))
}
