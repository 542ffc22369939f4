//! Cassandra's batch thresholds: the size that it would give a batch, and the warnings that follow.

use std::collections::BTreeSet;

use cql_grammar::BatchKind;

use super::statement::Statement;
use crate::base::Result;
use crate::invalid;
use crate::query::Context;
use crate::query::execution::Reply;
use crate::query::reading::table_text;
use crate::schema::Table;
use crate::storage::{Cell, Life, Row, Slice};

/// An unlogged batch over more partitions gets a warning.
const UNLOGGED_PARTITIONS_MAX: usize = 10;

// What Cassandra adds to the keys and values when it sizes a batch.
const PARTITION_BYTES: usize = 29;
const ROW_BYTES: usize = 21;
const EXPIRY_BYTES: usize = 12;
const CELL_BYTES: usize = 20;
const DELETION_BYTES: usize = 12;

pub(super) fn row_bytes(clustering: Option<&[&[u8]]>, row: &Row) -> usize {
    let key =
        clustering.map_or(0, |values| ROW_BYTES + values.iter().map(|value| value.len()).sum::<usize>());
    let expiry = if row.marker.is_some_and(|marker| marker.life != Life::Lasting) { EXPIRY_BYTES } else { 0 };
    let cell_bytes = |cell: &Cell| match cell.stamp.life {
        Life::Cleared(_) => DELETION_BYTES,
        _ => CELL_BYTES + cell.path.len() + cell.value.len(),
    };
    key + expiry + row.cells.iter().map(cell_bytes).sum::<usize>()
}

pub(super) fn slice_bytes(slice: &Slice) -> usize {
    slice.start.len() + slice.end.len() + DELETION_BYTES
}

/// Gives the warnings that Cassandra gives for a batch without conditions, whose rows take `row_bytes`.
pub(super) fn check_batch(
    kind: BatchKind,
    statements: &[Statement],
    row_bytes: usize,
    context: &Context,
    reply: &mut Reply,
) -> Result<()> {
    let (settings, logged) = (&context.settings, kind == BatchKind::Logged);
    let tables = || statements.iter().map(|statement| &*statement.plan.table);
    if logged && tables().any(|table| table.options.gc_grace_seconds == 0) {
        reply.warnings.push(format!(
            "Executing a LOGGED BATCH on {}, configured with a gc_grace_seconds of 0. The gc_grace_seconds is used \
             to TTL batchlog entries, so setting gc_grace_seconds too low on tables involved in an atomic batch \
             might cause batchlog entries to expire before being replayed.",
            describe(tables().filter(|table| table.options.gc_grace_seconds == 0)).0
        ));
    }
    let named: usize = statements.iter().map(|statement| statement.partitions.len()).sum();
    let threshold = settings.batch_size_warn_threshold;
    if row_bytes + named * PARTITION_BYTES <= threshold && (logged || named <= UNLOGGED_PARTITIONS_MAX) {
        return Ok(());
    }

    let Spread { keys, partitions, mutations } = Spread::of(statements);
    let size = row_bytes + partitions * PARTITION_BYTES;
    if mutations > 1 && size > threshold {
        if size > settings.batch_size_fail_threshold {
            reply.warnings.push(context.extension(invalid!("Batch too large"))?);
        }
        reply.warnings.push(format!(
            "Batch for {} is of size {size}, exceeding specified threshold of {threshold} by {}.",
            describe(tables()).1,
            size - threshold
        ));
    }
    if !logged && keys > UNLOGGED_PARTITIONS_MAX {
        reply.warnings.push(format!(
            "Unlogged batch covering {keys} partitions detected against {}. You should use a logged batch for \
             atomicity, or asynchronous writes for performance.",
            describe(tables()).0
        ));
    }
    Ok(())
}

/// How many distinct partition keys a batch writes: in all, by keyspace, and by table.
struct Spread {
    keys: usize,
    mutations: usize,
    partitions: usize,
}

impl Spread {
    fn of(statements: &[Statement]) -> Self {
        let mut written = Vec::with_capacity(statements.len());
        for statement in statements.iter().filter(|statement| statement.keys() > 0) {
            let Table { keyspace, storage_id, .. } = &*statement.plan.table;
            written.extend(statement.partitions.iter().map(|key| (key.borrow(), keyspace, storage_id)));
        }
        written.sort_unstable();
        Self {
            keys: written.chunk_by(|left, right| left.0 == right.0).count(),
            mutations: written.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)).count(),
            partitions: written.chunk_by(PartialEq::eq).count(),
        }
    }
}

/// `tables [a.b, a.c]`, and the list alone.
fn describe<'a>(tables: impl Iterator<Item = &'a Table>) -> (String, String) {
    let mut seen = BTreeSet::new();
    let names: Vec<_> = tables.filter(|table| seen.insert(table.storage_id)).map(table_text).collect();
    let list = format!("[{}]", names.join(", "));
    (format!("table{} {list}", if names.len() == 1 { "" } else { "s" }), list)
}
