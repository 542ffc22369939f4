//! Random writes and queries, and the mutations that carry the writes.

use std::ops::Bound;

use bumpalo::Bump;
use fastrand::Rng;

use super::model::{Action, Filter, Query, RowKey, Rows, Write};
use super::tables::{INDEXED, MAP, PADDED, STATIC, VECTOR, partition_key};
use crate::base::{Second, Timestamp};
use crate::schema::{ColumnId, Table};
use crate::storage::{Cell, Deletion, Mutation, Row, Stamp, TableStore};

/// How a seed spreads its keys, and how much it deletes.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    partitions: i32,
    firsts: i32,
    seconds: i32,
    deletes_in_100: u8,
    ttls_in_100: u8,
}

impl Shape {
    pub fn new(random: &mut Rng) -> Self {
        let (partitions, firsts, seconds) =
            random.choice([(1, 40, 3), (3, 6, 3), (60, 1, 1), (8, 3, 8), (2, 2, 2)]).unwrap();
        let (deletes_in_100, ttls_in_100) =
            (random.choice([3, 15, 40]).unwrap(), random.choice([0, 20, 90]).unwrap());
        Self { partitions, firsts, seconds, deletes_in_100, ttls_in_100 }
    }

    pub fn write(&self, random: &mut Rng, timestamp: i64, second: Second) -> Write {
        let row = self.row(random);
        let ttl = if random.u8(..100) < self.ttls_in_100 { random.u32(1..6) } else { 0 };
        let action = if random.u8(..100) < self.deletes_in_100 {
            match random.u8(..10) {
                0 => Action::DeletePartition,
                1..4 => Action::DeleteRows(self.rows(random, 0..self.firsts)),
                4 => Action::ClearMap(row),
                _ => Action::DeleteRow(row),
            }
        } else if random.u8(..5) == 0 {
            Action::Marker { row, ttl }
        } else {
            let column =
                random.choice([STATIC, INDEXED, INDEXED, INDEXED, PADDED, MAP, MAP, VECTOR]).unwrap();
            let value = (random.u8(..8) > 0).then(|| value(random, column));
            let element = (column == MAP).then(|| random.i32(-2..3));
            Action::Cell { row: (column != STATIC).then_some(row), column, element, value, ttl }
        };
        Write { partition: random.i32(0..self.partitions), timestamp, second, action }
    }

    /// What an INSERT of every column writes.
    pub fn whole_row(&self, random: &mut Rng, timestamp: i64, second: Second) -> Vec<Write> {
        let (partition, row, ttl) =
            (random.i32(0..self.partitions), self.row(random), random.choice([0, 0, 2]).unwrap());
        let mut cell = |column, element| Action::Cell {
            row: Some(row),
            column,
            element,
            value: Some(if column == VECTOR { value(random, column) } else { vec![random.u8(..3)] }),
            ttl,
        };
        let actions = [
            Action::Marker { row, ttl },
            cell(INDEXED, None),
            cell(PADDED, None),
            cell(MAP, Some(0)),
            cell(VECTOR, None),
        ];
        let clear = Write { partition, timestamp: timestamp - 1, second, action: Action::ClearMap(row) };
        actions
            .map(|action| Write { partition, timestamp, second, action })
            .into_iter()
            .chain([clear])
            .collect()
    }

    pub fn query(&self, random: &mut Rng, now: Second) -> Query {
        let middle = self.firsts / 2;
        let slices = match random.u8(..6) {
            0 => vec![self.rows(random, 0..self.firsts)],
            1 if middle > 0 => vec![self.rows(random, 0..middle), self.rows(random, middle..self.firsts)],
            2 | 3 => {
                let (first, second) = self.row(random);
                vec![Rows { first: (first, Some(second)), last: (first, Some(second)) }]
            }
            _ => vec![Rows::ALL],
        };
        let nearest = (random.u8(..6) == 0).then(|| value(random, VECTOR));
        let limits = if nearest.is_some() { [1, 3, 20] } else { [2, usize::MAX, usize::MAX] };
        Query {
            partition: random.bool().then(|| random.i32(0..self.partitions)),
            slices,
            reversed: random.u8(..3) == 0,
            filters: (0..random.choice([0, 0, 0, 0, 1, 1, 2, 3]).unwrap()).map(|_| filter(random)).collect(),
            nearest,
            page: random.choice([1, 3, usize::MAX, usize::MAX]).unwrap(),
            limit: random.choice(limits).unwrap(),
            ..Query::all(now)
        }
    }

    fn row(&self, random: &mut Rng) -> RowKey {
        (random.i32(0..self.firsts), random.i32(0..self.seconds))
    }

    fn rows(&self, random: &mut Rng, firsts: std::ops::Range<i32>) -> Rows {
        let mut ends = [random.i32(firsts.clone()), random.i32(firsts)];
        ends.sort();
        let [first, last] = ends.map(|end| (end, random.bool().then(|| random.i32(0..self.seconds))));
        Rows { first, last }
    }
}

pub fn value(random: &mut Rng, column: ColumnId) -> Vec<u8> {
    match column {
        VECTOR => [random.f32(), random.f32()].map(f32::to_be_bytes).concat(),
        // A long value makes the memtable keep its row in layers, and an index cut its term.
        PADDED => vec![random.u8(..3); random.choice([1, 1, 50, 300, 1500]).unwrap()],
        _ => vec![random.u8(..3)],
    }
}

pub fn filter(random: &mut Rng) -> Filter {
    let column = random.choice([INDEXED, INDEXED, PADDED, STATIC]).unwrap();
    if random.u8(..3) == 0 {
        return Filter::equal(column, value(random, column));
    }
    let mut ends = [value(random, column), value(random, column)];
    ends.sort();
    let [lower, upper] = ends.map(|end| match random.u8(..3) {
        0 => Bound::Unbounded,
        1 => Bound::Included(end),
        _ => Bound::Excluded(end),
    });
    Filter { column, lower, upper }
}

pub fn put<'a>(mutation: &mut Mutation<'a>, store: &'a TableStore, table: &Table, write: &Write) {
    let (key, arena) = (partition_key(write.partition), Bump::new());
    let deletion = Deletion { timestamp: Timestamp(write.timestamp), second: write.second };
    let live = |ttl| Stamp::live(deletion.timestamp, ttl, write.second);
    let mut written = Row::default();
    let row = match &write.action {
        Action::DeletePartition => return mutation.delete_partition(store, key.borrow(), deletion).unwrap(),
        Action::DeleteRows(rows) => {
            return mutation.delete_slice(store, key.borrow(), &rows.encode(table), deletion).unwrap();
        }
        Action::DeleteRow(row) => {
            written.deletion = Some(deletion);
            Some(*row)
        }
        Action::Marker { row, ttl } => {
            written.marker = Some(live(*ttl));
            Some(*row)
        }
        Action::ClearMap(row) => {
            written.cells.push(Cell::cleared(MAP, deletion));
            Some(*row)
        }
        Action::Cell { row, column, element, value, ttl } => {
            let stamp = if value.is_some() { live(*ttl) } else { Stamp::deleted(deletion) };
            let (value, map) = (value.as_deref().unwrap_or_default(), &table.columns[MAP.0 as usize]);
            written.cells.push(match element {
                Some(element) => Cell::keyed(map, &element.to_be_bytes(), value, stamp, &arena),
                None => Cell::whole(*column, stamp, value),
            });
            *row
        }
    };
    match row {
        Some((first, second)) => mutation.put_row(
            store,
            table,
            key.borrow(),
            &[&first.to_be_bytes(), &second.to_be_bytes()],
            &mut written,
        ),
        None => mutation.put_statics(store, key.borrow(), &mut written),
    }
    .unwrap();
}
