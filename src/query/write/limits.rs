//! The limits on a write: its keys, its time and its indexed values.

use std::time::Duration;

use bumpalo::Bump;

use crate::base::{Error, Io, Result, Second, Timestamp};
use crate::query::execution::Execution;
use crate::query::reading::table_text;
use crate::require;
use crate::schema::{ColumnKind, Index, IndexTarget, Table};
use crate::storage::{Cell, KEY_BYTES_MAX, Life, Partition, Row};
use crate::types::CqlType;

pub(super) const STATEMENTS_MAX: usize = u16::MAX as usize;
const KEYS_MAX: usize = 100_000;
/// A request with more keys steps aside, so that it does not hold up its connection's other streams.
const INLINE_KEYS_MAX: usize = 256;

pub(super) fn check_keys(keys: usize, execution: &Execution) -> Result<()> {
    require!(keys <= KEYS_MAX, "The request writes {keys} keys, more than the limit of {KEYS_MAX}");
    if keys > INLINE_KEYS_MAX && execution.io != Io::Wait { Err(Error::WouldBlock) } else { Ok(()) }
}

/// Bounds the time of a request, whose rows, operations and conditions multiply. One that runs long first steps
/// aside, and then ends at `write_request_timeout`.
#[derive(Default)]
pub(super) struct Pace {
    steps: u32,
    started: Option<Timestamp>,
}

impl Pace {
    const STEPS_PER_LOOK: u32 = 64;
    const INLINE_TIME_MAX: Duration = Duration::from_millis(1);

    pub fn step(&mut self, execution: &Execution) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        if !self.steps.is_multiple_of(Self::STEPS_PER_LOOK) {
            return Ok(());
        }
        let now = execution.context.clock.now();
        let micros = now.0 - self.started.get_or_insert(now).0;
        let (time_max, error) = match execution.io {
            Io::Wait => (execution.context.settings.write_request_timeout, Error::WriteTimeout),
            _ => (Self::INLINE_TIME_MAX, Error::WouldBlock),
        };
        if Duration::from_micros(micros.try_into().unwrap_or(0)) > time_max { Err(error) } else { Ok(()) }
    }
}

pub(super) fn check_expiry(table: &Table, ttl: u32, now: Second) -> Result<()> {
    require!(
        now.0.saturating_add(ttl) < Second::NEVER.0,
        "Request on table {}.{} with ttl of {ttl} seconds exceeds maximum supported expiration date of \
         2106-02-07T06:28:14+00:00.",
        table.keyspace,
        table.name
    );
    Ok(())
}

pub(super) fn check_clustering(values: &[&[u8]]) -> Result<()> {
    let length: usize = values.iter().map(|value| value.len()).sum();
    require!(length <= KEY_BYTES_MAX, "Key length of {length} is longer than maximum of {KEY_BYTES_MAX}");
    Ok(())
}

/// An indexed value must be shorter than the longest key, and an indexed vector must have a score.
pub(super) fn check_indexed(
    table: &Table,
    partition: Partition,
    clustering: Option<&[&[u8]]>,
    row: &Row,
    arena: &Bump,
) -> Result<()> {
    for index in &table.indexes {
        let Some(at) = table.columns.iter().position(|column| column.id == index.column) else { continue };
        let (column, partition_columns) = (&table.columns[at], table.partition_key().len());
        let in_key = match column.kind {
            ColumnKind::PartitionKey => Some(partition.values(partition_columns)[at]),
            ColumnKind::Clustering { .. } => clustering.map(|values| values[at - partition_columns]),
            ColumnKind::Static | ColumnKind::Regular => None,
        };
        let cells = || row.cells.iter().filter(|cell| cell.column == column.id);
        if let Some(options) = index.vector_options() {
            let mut vectors = cells().map(|cell| cell.value).chain(in_key).filter(|value| !value.is_empty());
            vectors.try_for_each(|vector| options.similarity.check(vector))?;
        }
        let sizes = cells().map(|cell| indexed_bytes(index, &column.ty, cell, arena));
        let size = sizes.chain(in_key.map(<[u8]>::len)).max().unwrap_or(0);
        require!(
            size < KEY_BYTES_MAX,
            "Cannot index value of size {size} for index {} on {}({}) (maximum allowed size={KEY_BYTES_MAX})",
            index.name,
            table_text(table),
            column.name
        );
    }
    Ok(())
}

fn indexed_bytes(index: &Index, ty: &CqlType, cell: &Cell, arena: &Bump) -> usize {
    if matches!(cell.stamp.life, Life::Deleted(_) | Life::Cleared(_)) {
        return 0;
    }
    match ty {
        CqlType::Set { element, frozen: false } => cell.entry(element, arena).0.len(),
        CqlType::Map { key, frozen: false, .. } => match (index.target, cell.entry(key, arena)) {
            (IndexTarget::Keys, (key, _)) => key.len(),
            // Cassandra frames each half of an entry with three bytes.
            (IndexTarget::Entries, (key, value)) => key.len() + value.len() + 6,
            (_, (_, value)) => value.len(),
        },
        _ => cell.value.len(),
    }
}
