//! Words what a scrub could not salvage.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::Timestamp;
use crate::schema::{Schema, StorageId, Table};
use crate::storage::data::key::{Partition, Span};
use crate::storage::data::operation::HEAD_BYTES;
use crate::storage::log::Hole;
use crate::storage::sstable::Keys;
use crate::types::Token;

/// How many of a bad frame's partitions are named.
const PARTITIONS_MAX: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub struct Loss {
    /// `keyspace.table`, or `None` if it could be any.
    pub table: Option<String>,
    /// The first and last token that may have lost something.
    pub tokens: [i64; 2],
    pub description: String,
}

impl Loss {
    /// The entries of an SSTable among `keys`, of which only those in `span` counted.
    pub(super) fn of_keys(table: &Table, keys: &Keys, span: &Span) -> Option<Self> {
        let ends = [keys.first.as_slice().max(&span.start), keys.last.as_slice().min(&span.end)];
        let [first, last] = ends.map(|key| Partition::split(key).map(|(partition, _)| partition));
        let token =
            |partition: Option<Partition>, edge| partition.map_or(edge, |partition| partition.token().0);
        let name = |partition: Option<Partition>, edge: &str| {
            partition.map_or_else(|| format!("the ring's {edge}"), |partition| describe(table, partition))
        };
        let description = match first {
            Some(only) if first == last => format!("some writes to {}", describe(table, only)),
            _ => format!("some writes from {} to {}", name(first, "start"), name(last, "end")),
        };
        let tokens = [token(first, i64::MIN), token(last, i64::MAX)];
        (ends[0] <= ends[1]).then(|| Self::in_table(table, tokens, description))
    }

    /// The time that a hole in the log spans, and the partitions that can still be made out in its bytes.
    pub(super) fn of_hole(schema: &Schema, hole: &Hole) -> Vec<Self> {
        let time = |timestamp: Option<Timestamp>, edge: &str| {
            let known = timestamp.filter(|timestamp| timestamp.0 > 0);
            let time = known.and_then(|timestamp| jiff::Timestamp::from_microsecond(timestamp.0).ok());
            time.map_or_else(|| edge.to_owned(), |time| time.to_string())
        };
        let (after, before) = (time(hole.after, "the log's start"), time(hole.before, "the log's end"));
        let description =
            format!("writes that were logged between {after} and {before}, unless they were flushed");
        let written: BTreeSet<_> = partitions(&hole.remains).collect();
        let named = written.into_iter().filter_map(|(id, partition)| {
            let table = schema.tables().find(|table| table.storage_id == id)?;
            let description = format!("among them, a write to {}", describe(table, partition));
            Some(Self::in_table(table, [partition.token().0; 2], description))
        });
        let whole = Self { table: None, tokens: [i64::MIN, i64::MAX], description };
        std::iter::once(whole).chain(named.take(PARTITIONS_MAX)).collect()
    }

    fn in_table(table: &Table, tokens: [i64; 2], description: String) -> Self {
        Self { table: Some(format!("{}.{}", table.keyspace, table.name)), tokens, description }
    }
}

fn describe(table: &Table, partition: Partition) -> String {
    let columns = table.partition_key();
    let values = columns.iter().zip(partition.values(columns.len()));
    let literals: Vec<_> = values.map(|(column, value)| column.ty.literal(Some(value))).collect();
    format!("partition ({}) at token {}", literals.join(", "), partition.token().0)
}

/// The partitions of damaged records, as far as their lengths hold. A key that fits its token is not garbled.
fn partitions(mut records: &[u8]) -> impl Iterator<Item = (StorageId, Partition<'_>)> {
    let entries = std::iter::from_fn(move || {
        let head = records.split_off(..HEAD_BYTES)?;
        let length = u32::from_le_bytes(*head.last_chunk()?) as usize;
        Some((StorageId(u64::from_le_bytes(*head.first_chunk()?)), records.split_off(..length)?))
    });
    entries
        .filter_map(|(id, entry)| Some((id, Partition::split(entry)?.0)))
        .filter(|(_, partition)| Token::of(partition.serialized()) == partition.token())
}
