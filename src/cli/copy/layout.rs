//! How a table's rows are read and written: the statements, and the key and cells in a row.
//!
//! A table is copied in up to two parts that share nothing: its static rows, and its other rows. So a static value
//! is read once, and not with each row of its partition.

use cql_grammar::quote_name;
use itertools::Itertools;

use super::catalog::{Catalog, Kind, Name, Shape, qualified};
use crate::types::{self, Token, number};

pub struct Layout {
    pub name: Name,
    /// The name as CQL has it.
    pub table: String,
    pub is_static: bool,
    pub default_ttl: i32,
    /// The partition key's columns come first.
    pub key: Vec<KeyColumn>,
    partition_columns: usize,
    pub columns: Vec<(String, Shape)>,
}

pub struct KeyColumn {
    name: String,
    pub is_descending: bool,
}

/// A cell's write time, and the seconds that it had left when it was read. Zero never expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub timestamp: i64,
    pub ttl: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    /// In [`Layout::columns`].
    pub column: usize,
    /// The place of a user type's field, and otherwise 0.
    pub field: usize,
    /// The key of a map's entry.
    pub key: Option<&'a [u8]>,
    pub value: &'a [u8],
    /// `None` where the server does not tell.
    pub stamp: Option<Stamp>,
}

impl Layout {
    /// The parts of a table.
    pub fn parts(catalog: &Catalog, name: &Name) -> Vec<Self> {
        let table = &catalog.tables[name];
        let part = |kind: Kind| {
            let clustering = table.columns_of(Kind::Clustering).filter(|_| kind == Kind::Regular);
            let key = table.columns_of(Kind::PartitionKey).chain(clustering).map(|column| KeyColumn {
                name: quote_name(&column.name).into(),
                is_descending: column.is_descending,
            });
            let columns = (table.columns_of(kind))
                .map(|column| (quote_name(&column.name).into(), catalog.shape(&name.0, column)));
            Self {
                name: name.clone(),
                table: qualified(name),
                is_static: kind == Kind::Static,
                default_ttl: table.default_ttl,
                key: key.collect(),
                partition_columns: table.columns_of(Kind::PartitionKey).count(),
                columns: columns.collect(),
            }
        };
        match (part(Kind::Regular), part(Kind::Static)) {
            (rows, statics) if statics.columns.is_empty() => vec![rows],
            // A table of counters has no row markers, so without other columns it has no other rows.
            (rows, statics) if rows.columns.is_empty() && statics.has(&Shape::Counter) => vec![statics],
            (rows, statics) => vec![rows, statics],
        }
    }

    pub fn has(&self, shape: &Shape) -> bool {
        self.columns.iter().any(|column| column.1 == *shape)
    }

    pub fn has_elements(&self) -> bool {
        self.columns.iter().any(|(_, shape)| !matches!(shape, Shape::Single | Shape::Counter))
    }

    /// Reads the tokens after the first marker, up to the second. A row has the key, and then each column's value,
    /// followed by its write time and TTL if it has any.
    pub fn select(&self, element_stamps: bool) -> String {
        let columns = self.columns.iter().map(|(name, shape)| match is_stamped(shape, element_stamps) {
            true => format!("{name}, writetime({name}), ttl({name})"),
            false => name.clone(),
        });
        let columns: Vec<_> = self.key_names().map(String::from).chain(columns).collect();
        let partition: Vec<_> = self.key_names().take(self.partition_columns).collect();
        let (columns, token) = (columns.join(", "), format!("token({})", partition.join(", ")));
        let distinct = if self.is_static { "DISTINCT " } else { "" };
        format!("SELECT {distinct}{columns} FROM {} WHERE {token} > ? AND {token} <= ?", self.table)
    }

    /// Binds the key, the columns of a single cell, the write time and the TTL. It leaves out the other columns,
    /// since assigning one deletes the elements that it has.
    pub fn insert(&self) -> String {
        let singles = self.columns.iter().filter(|column| column.1 == Shape::Single).map(|column| &*column.0);
        let names: Vec<_> = self.key_names().chain(singles).collect();
        let (names, markers) = (names.join(", "), vec!["?"; names.len()].join(", "));
        format!("INSERT INTO {} ({names}) VALUES ({markers}) USING TIMESTAMP ? AND TTL ?", self.table)
    }

    /// Binds the write time and TTL unless it is of counters, then each column or its fields, then the key.
    pub fn update(&self) -> String {
        let mut assignments = self.columns.iter().flat_map(|(name, shape)| match shape {
            Shape::Single => vec![format!("{name} = ?")],
            Shape::Fields(fields) => {
                fields.iter().map(|field| format!("{name}.{} = ?", quote_name(field))).collect()
            }
            _ => vec![format!("{name} = {name} + ?")],
        });
        let assignments = assignments.join(", ");
        let key = self.key_names().map(|name| format!("{name} = ?")).join(" AND ");
        let using = if self.has(&Shape::Counter) { "" } else { " USING TIMESTAMP ? AND TTL ?" };
        format!("UPDATE {}{using} SET {assignments} WHERE {key}", self.table)
    }

    pub fn key_names(&self) -> impl Iterator<Item = &str> {
        self.key.iter().map(|column| &*column.name)
    }

    pub fn key<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        types::fields(row).take(self.key.len()).flatten()
    }

    pub fn partition_key<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.key(row).take(self.partition_columns)
    }

    /// A partition with only static values shows among the other rows with a null clustering, and one with none
    /// shows among the static rows with null values. Neither is a row of that part.
    pub fn is_row(&self, row: &[u8]) -> bool {
        let mut after_partition = types::fields(row).skip(self.partition_columns);
        match self.is_static {
            true => after_partition.any(|value| value.is_some()),
            false => self.key.len() == self.partition_columns || after_partition.next().flatten().is_some(),
        }
    }

    pub fn token(&self, row: &[u8]) -> Token {
        self.partition(row).0
    }

    /// The token, and the key as a server serializes it. Partitions sort by these.
    pub fn partition(&self, row: &[u8]) -> (Token, Vec<u8>) {
        let mut key = Vec::new();
        for value in self.partition_key(row) {
            match self.partition_columns {
                1 => key.extend(value),
                _ => key.extend((value.len() as u16).to_be_bytes().iter().chain(value).chain(&[0])),
            }
        }
        (Token::of(&key), key)
    }

    /// Replaces `cells` with those of a row that [`Self::select`] gave, in the order of their columns.
    pub fn cells<'a>(&self, row: &'a [u8], element_stamps: bool, cells: &mut Vec<Cell<'a>>) {
        cells.clear();
        let mut values = types::fields(row).skip(self.key.len());
        for (column, (_, shape)) in self.columns.iter().enumerate() {
            let mut next = || values.next().flatten();
            let value = next();
            let (times, ttls) =
                if is_stamped(shape, element_stamps) { (next(), next()) } else { (None, None) };
            let Some(value) = value else { continue };
            let whole = Cell { column, field: 0, key: None, value, stamp: None };
            if matches!(shape, Shape::Single | Shape::Counter) {
                cells.push(Cell { stamp: stamp(times, ttls), ..whole });
                continue;
            }
            let [mut times, mut ttls] = [times, ttls].map(|list| types::elements(list.unwrap_or_default()));
            let mut next_stamp = || stamp(times.next().flatten(), ttls.next().flatten());
            if let Shape::Fields(_) = shape {
                cells.extend(types::fields(value).enumerate().filter_map(|(field, value)| {
                    let stamp = next_stamp();
                    Some(Cell { field, value: value?, stamp, ..whole })
                }));
            } else {
                let mut items = types::elements(value).map(Option::unwrap_or_default);
                cells.extend(std::iter::from_fn(|| {
                    let key = if *shape == Shape::Map { Some(items.next()?) } else { None };
                    Some(Cell { key, value: items.next()?, stamp: next_stamp(), ..whole })
                }));
            }
        }
    }
}

fn is_stamped(shape: &Shape, element_stamps: bool) -> bool {
    *shape == Shape::Single || (element_stamps && *shape != Shape::Counter)
}

fn stamp(time: Option<&[u8]>, ttl: Option<&[u8]>) -> Option<Stamp> {
    // A TTL of zero would make a cell in its last second last for ever.
    let ttl = ttl.map_or(0, |ttl| number::integer(ttl).max(1) as i32);
    Some(Stamp { timestamp: number::integer(time?), ttl })
}
