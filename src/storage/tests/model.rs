//! The plain model: a list of writes, from which each answer is worked out afresh by Cassandra's rules.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use super::tables::{MAP, VECTOR, partition_key};
use crate::base::Second;
use crate::schema::{ColumnId, Table};
use crate::storage::{Clustering, Slice};
use crate::types::Similarity;

/// Two clustering values, of which the second is descending.
pub type RowKey = (i32, i32);

/// The rows from one pair of clustering values to another, both included. A missing second value takes all.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub first: (i32, Option<i32>),
    pub last: (i32, Option<i32>),
}

#[derive(Clone, Debug)]
pub struct Write {
    pub partition: i32,
    pub timestamp: i64,
    pub second: Second,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// `row` is `None` for the static row, and `value` for a null.
    Cell {
        row: Option<RowKey>,
        column: ColumnId,
        element: Option<i32>,
        value: Option<Vec<u8>>,
        ttl: u32,
    },
    Marker {
        row: RowKey,
        ttl: u32,
    },
    ClearMap(RowKey),
    DeleteRow(RowKey),
    DeleteRows(Rows),
    DeletePartition,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub now: Second,
    /// All of them, if none is given.
    pub partition: Option<i32>,
    pub slices: Vec<Rows>,
    pub reversed: bool,
    pub filters: Vec<Filter>,
    /// Orders the rows by how near their vectors are to this one.
    pub nearest: Option<Vec<u8>>,
    pub similarity: Similarity,
    pub page: usize,
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub column: ColumnId,
    pub lower: Bound<Vec<u8>>,
    pub upper: Bound<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub partition: i32,
    pub clustering: Option<RowKey>,
    pub cells: Vec<(ColumnId, Option<i32>, Vec<u8>)>,
}

impl Rows {
    pub const ALL: Self = Self { first: (i32::MIN, None), last: (i32::MAX, None) };

    pub fn encode(&self, table: &Table) -> Slice {
        if (self.first, self.last) == (Self::ALL.first, Self::ALL.last) {
            return Slice::all();
        }
        let prefix = |(first, second): (i32, Option<i32>)| {
            let values: Vec<_> = [Some(first), second].into_iter().flatten().map(i32::to_be_bytes).collect();
            Clustering::new(table.clustering(), &values.iter().map(|value| &value[..]).collect::<Vec<_>>())
        };
        Slice { start: prefix(self.first).before(), end: prefix(self.last).after() }
    }

    fn contains(&self, (first, second): RowKey) -> bool {
        let start = (self.first.0, Reverse(self.first.1.unwrap_or(i32::MAX)));
        let end = (self.last.0, Reverse(self.last.1.unwrap_or(i32::MIN)));
        (start..=end).contains(&(first, Reverse(second)))
    }
}

impl Query {
    pub fn all(now: Second) -> Self {
        let (page, limit) = (usize::MAX, usize::MAX);
        let (slices, filters, similarity) = (vec![Rows::ALL], Vec::new(), Similarity::Euclidean);
        Self {
            now,
            partition: None,
            slices,
            reversed: false,
            filters,
            nearest: None,
            similarity,
            page,
            limit,
        }
    }

    /// Such a query gives no static rows.
    pub fn is_search(&self) -> bool {
        !self.filters.is_empty() || self.nearest.is_some()
    }

    pub fn score(&self, row: &Found) -> Option<f32> {
        Some(self.similarity.score(row.value(VECTOR)?, self.nearest.as_ref()?))
    }

    pub fn keep_nearest(&self, rows: &mut Vec<Found>) {
        rows.retain(|row| row.value(VECTOR).is_some());
        rows.sort_by_cached_key(|row| {
            (Reverse(self.score(row).map(f32::to_bits)), row.partition, row.clustering)
        });
        rows.truncate(self.limit);
    }
}

impl Filter {
    pub fn equal(column: ColumnId, value: Vec<u8>) -> Self {
        Self { column, lower: Bound::Included(value.clone()), upper: Bound::Included(value) }
    }

    pub fn passes(&self, value: Option<&[u8]>) -> bool {
        value.is_some_and(|value| (self.lower.clone(), self.upper.clone()).contains(&value.to_vec()))
    }
}

impl Found {
    fn value(&self, column: ColumnId) -> Option<&[u8]> {
        self.cells.iter().find(|(own, ..)| *own == column).map(|(.., value)| &value[..])
    }
}

/// What a query must give after `writes`, on a table with these dropped columns.
pub fn answer(writes: &[Write], table: &Table, query: &Query) -> Vec<Found> {
    let mut partitions = BTreeMap::<_, Vec<_>>::new();
    for write in writes.iter().filter(|write| query.partition.is_none_or(|wanted| wanted == write.partition))
    {
        partitions.entry(partition_key(write.partition)).or_default().push(write);
    }
    let mut found = Vec::new();
    for writes in partitions.values() {
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for write in writes {
            let row = match write.action {
                Action::Cell { row, .. } => row,
                Action::Marker { row, .. } | Action::ClearMap(row) | Action::DeleteRow(row) => Some(row),
                Action::DeleteRows(_) | Action::DeletePartition => continue,
            };
            if row.is_none_or(|row| query.slices.iter().any(|slice| slice.contains(row))) {
                let sign = if query.reversed { -1 } else { 1 };
                rows.entry((row.map(|(first, second)| (sign * first, -sign * second)), row))
                    .or_default()
                    .push(*write);
            }
        }
        let wide: Vec<_> = (writes.iter().copied())
            .filter(|write| matches!(write.action, Action::DeleteRows(_) | Action::DeletePartition))
            .collect();
        let mut live: Vec<_> =
            rows.iter().filter_map(|((_, row), own)| live_row(*row, own, &wide, table, query.now)).collect();
        if query.is_search() {
            let statics = live.extract_if(.., |row| row.clustering.is_none()).next();
            live.retain(|row| {
                let value = |column| row.value(column).or_else(|| statics.as_ref()?.value(column));
                query.filters.iter().all(|filter| filter.passes(value(filter.column)))
            });
        }
        found.extend(live);
    }
    if query.nearest.is_some() {
        query.keep_nearest(&mut found);
    }
    found.truncate(query.limit);
    found
}

fn live_row(
    row: Option<RowKey>,
    own: &[&Write],
    wide: &[&Write],
    table: &Table,
    now: Second,
) -> Option<Found> {
    let deletes = |write: &Write, column: Option<ColumnId>| match write.action {
        Action::DeletePartition | Action::DeleteRow(_) => true,
        Action::DeleteRows(rows) => row.is_some_and(|row| rows.contains(row)),
        Action::ClearMap(_) => column == Some(MAP),
        _ => false,
    };
    // The marker is the cell of no column. Of two writes with one timestamp, the greater tuple wins.
    let mut winners = BTreeMap::new();
    for write in own {
        let (address, value, ttl) = match &write.action {
            Action::Cell { column, element, value, ttl, .. } => {
                (Some((*column, *element)), value.as_deref(), *ttl)
            }
            Action::Marker { ttl, .. } => (None, Some(&[][..]), *ttl),
            _ => continue,
        };
        let expiry = (ttl > 0 && value.is_some()).then(|| write.second.0 + ttl);
        let rank = (write.timestamp, value.is_none(), expiry, Reverse(expiry.map(|_| ttl)), value);
        winners.entry(address).and_modify(|winner| *winner = rank.max(*winner)).or_insert(rank);
    }
    winners.retain(|address, (timestamp, is_null, expiry, ..)| {
        let column = address.map(|(column, _)| column);
        let dropped = table.dropped_columns.iter().filter(|dropped| Some(dropped.column.id) == column);
        !*is_null
            && expiry.is_none_or(|expiry| now.0 < expiry)
            && dropped.into_iter().all(|dropped| dropped.timestamp.0 < *timestamp)
            && own.iter().chain(wide).all(|write| write.timestamp < *timestamp || !deletes(write, column))
    });
    let cells = winners.iter().filter_map(|(address, (.., value))| {
        address.map(|(column, element)| (column, element, value.unwrap().to_vec()))
    });
    (!winners.is_empty()).then(|| Found {
        partition: own[0].partition,
        clustering: row,
        cells: cells.collect(),
    })
}
