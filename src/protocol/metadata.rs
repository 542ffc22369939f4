//! The names and types of result columns and bind markers, encoded once for a statement.

use xxhash_rust::xxh3::xxh3_128;

use super::notation::Put;
use crate::types::CqlType;

/// The columns are all of one table, which is named once.
pub(super) const GLOBAL_TABLE: i32 = 0x01;
pub(super) const HAS_MORE_PAGES: i32 = 0x02;
pub(super) const NO_METADATA: i32 = 0x04;
pub(super) const METADATA_CHANGED: i32 = 0x08;

/// The ids of the types that have more to them than an id.
pub(super) mod type_id {
    pub const CUSTOM: u16 = 0x00;
    pub const LIST: u16 = 0x20;
    pub const MAP: u16 = 0x21;
    pub const SET: u16 = 0x22;
    pub const USER: u16 = 0x30;
    pub const TUPLE: u16 = 0x31;
}

/// A result column or bind marker.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSpec<'a> {
    pub keyspace: &'a str,
    pub table: &'a str,
    pub name: &'a str,
    pub ty: &'a CqlType,
}

/// The columns of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResultMetadata {
    columns: i32,
    specs: Vec<u8>,
}

impl ResultMetadata {
    pub fn bytes(&self) -> usize {
        self.specs.len()
    }

    /// `columns` are the name and type of each column, all of one table.
    pub fn new<'a>(
        keyspace: &str,
        table: &str,
        columns: impl Iterator<Item = (&'a str, &'a CqlType)>,
    ) -> Self {
        let mut metadata = Self { columns: 0, specs: Vec::with_capacity(128) };
        metadata.specs.string(keyspace);
        metadata.specs.string(table);
        for (name, ty) in columns {
            metadata.columns += 1;
            metadata.specs.string(name);
            put_type(&mut metadata.specs, ty);
        }
        metadata
    }

    /// What a version 5 client sends with EXECUTE to say which columns it knows. `None` stands for a statement
    /// that promises none.
    pub fn id(columns: Option<&Self>) -> [u8; 16] {
        xxh3_128(columns.map_or(&[], |columns| &columns.specs)).to_be_bytes()
    }

    pub(super) fn put(&self, out: &mut Vec<u8>, skip: bool) {
        out.int(if skip { NO_METADATA } else { GLOBAL_TABLE });
        out.int(self.columns);
        if !skip {
            out.extend_from_slice(&self.specs);
        }
    }
}

/// The bind markers of a prepared statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarkerMetadata(pub(super) Vec<u8>);

impl MarkerMetadata {
    /// `routing` has the marker that gives each partition key column. There are at most 65,535 markers.
    pub fn new(markers: &[ColumnSpec], routing: &[usize]) -> Self {
        let global = markers.first().filter(|first| {
            markers.iter().all(|other| (other.keyspace, other.table) == (first.keyspace, first.table))
        });
        let routing = if global.is_some() { routing } else { &[] };
        let put_table = |out: &mut Vec<u8>, marker: &ColumnSpec| {
            out.string(marker.keyspace);
            out.string(marker.table);
        };

        let mut out = Vec::new();
        out.int(if global.is_some() { GLOBAL_TABLE } else { 0 });
        out.int(markers.len() as i32);
        out.int(routing.len() as i32);
        routing.iter().for_each(|&marker| out.short(marker as u16));
        if let Some(first) = global {
            put_table(&mut out, first);
        }
        for marker in markers {
            if global.is_none() {
                put_table(&mut out, marker);
            }
            out.string(marker.name);
            put_type(&mut out, marker.ty);
        }
        Self(out)
    }
}

pub(super) fn id_of(ty: &CqlType) -> u16 {
    match ty {
        CqlType::Ascii => 0x01,
        CqlType::BigInt => 0x02,
        CqlType::Blob => 0x03,
        CqlType::Boolean => 0x04,
        CqlType::Counter => 0x05,
        CqlType::Decimal => 0x06,
        CqlType::Double => 0x07,
        CqlType::Float => 0x08,
        CqlType::Int => 0x09,
        CqlType::Timestamp => 0x0B,
        CqlType::Uuid => 0x0C,
        CqlType::Text => 0x0D,
        CqlType::VarInt => 0x0E,
        CqlType::TimeUuid => 0x0F,
        CqlType::Inet => 0x10,
        CqlType::Date => 0x11,
        CqlType::Time => 0x12,
        CqlType::SmallInt => 0x13,
        CqlType::TinyInt => 0x14,
        CqlType::Duration => 0x15,
        CqlType::List { .. } => type_id::LIST,
        CqlType::Map { .. } => type_id::MAP,
        CqlType::Set { .. } => type_id::SET,
        CqlType::User { .. } => type_id::USER,
        CqlType::Tuple(_) => type_id::TUPLE,
        // Newer than version 5, so drivers know it by Cassandra's class name.
        CqlType::Vector { .. } => type_id::CUSTOM,
    }
}

fn put_type(out: &mut Vec<u8>, ty: &CqlType) {
    out.short(id_of(ty));
    match ty {
        CqlType::List { element, .. } | CqlType::Set { element, .. } => put_type(out, element),
        CqlType::Map { key, value, .. } => {
            put_type(out, key);
            put_type(out, value);
        }
        CqlType::User { definition, .. } => {
            out.string(&definition.keyspace);
            out.string(&definition.name);
            out.short(definition.fields.len() as u16);
            for (name, ty) in &definition.fields {
                out.string(name);
                put_type(out, ty);
            }
        }
        CqlType::Tuple(components) => {
            out.short(components.len() as u16);
            components.iter().for_each(|ty| put_type(out, ty));
        }
        CqlType::Vector { .. } => out.string(&ty.class_name()),
        _ => {}
    }
}
