//! The names of types: in CQL, and as the Java classes that custom types name on the wire.

use std::fmt;

use cql_grammar::{NESTING_MAX, quote_type_name};
use itertools::Itertools;

use super::CqlType;

const PACKAGE: &str = "org.apache.cassandra.db.marshal.";

/// Each native type, with its CQL name and its class.
pub(super) static NATIVE: [(CqlType, &str, &str); 20] = [
    (CqlType::Ascii, "ascii", "AsciiType"),
    (CqlType::BigInt, "bigint", "LongType"),
    (CqlType::Blob, "blob", "BytesType"),
    (CqlType::Boolean, "boolean", "BooleanType"),
    (CqlType::Counter, "counter", "CounterColumnType"),
    (CqlType::Date, "date", "SimpleDateType"),
    (CqlType::Decimal, "decimal", "DecimalType"),
    (CqlType::Double, "double", "DoubleType"),
    (CqlType::Duration, "duration", "DurationType"),
    (CqlType::Float, "float", "FloatType"),
    (CqlType::Inet, "inet", "InetAddressType"),
    (CqlType::Int, "int", "Int32Type"),
    (CqlType::SmallInt, "smallint", "ShortType"),
    (CqlType::Text, "text", "UTF8Type"),
    (CqlType::Time, "time", "TimeType"),
    (CqlType::Timestamp, "timestamp", "TimestampType"),
    (CqlType::TimeUuid, "timeuuid", "TimeUUIDType"),
    (CqlType::TinyInt, "tinyint", "ByteType"),
    (CqlType::Uuid, "uuid", "UUIDType"),
    (CqlType::VarInt, "varint", "IntegerType"),
];

/// As CQL writes it, with names quoted where they must be: `map<text, frozen<"Point">>`, `frozen<tuple<int>>`.
impl fmt::Display for CqlType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (open, close) =
            if self.is_frozen() || matches!(self, Self::Tuple(_)) { ("frozen<", ">") } else { ("", "") };
        f.write_str(open)?;
        match self {
            Self::List { element, .. } => write!(f, "list<{element}>"),
            Self::Set { element, .. } => write!(f, "set<{element}>"),
            Self::Map { key, value, .. } => write!(f, "map<{key}, {value}>"),
            Self::Tuple(types) => {
                write!(f, "tuple<{}>", types.iter().map(Self::to_string).join(", "))
            }
            Self::User { definition, .. } => f.write_str(&quote_type_name(&definition.name)),
            Self::Vector { element, dimension } => write!(f, "vector<{element}, {dimension}>"),
            native => f.write_str(native.native_names().0),
        }?;
        f.write_str(close)
    }
}

impl CqlType {
    /// By its lower-case CQL name, `varchar` included.
    pub fn native(name: &str) -> Option<Self> {
        let name = if name == "varchar" { "text" } else { name };
        NATIVE.iter().find(|native| native.1 == name).map(|native| native.0.clone())
    }

    /// By Cassandra's class name, with or without its package: `Int32Type`, `ListType(UTF8Type)`.
    pub fn from_class_name(mut name: &str) -> Option<Self> {
        take_class(&mut name, NESTING_MAX).filter(|_| name.trim().is_empty())
    }

    /// Cassandra's class name, as a custom type carries it on the wire (duration, vector).
    pub fn class_name(&self) -> String {
        self.class(false)
    }

    /// Only the outermost frozen type says that it is.
    fn class(&self, within_frozen: bool) -> String {
        let inner = |ty: &Self| ty.class(within_frozen || self.is_frozen());
        let class = match self {
            Self::List { element, .. } => format!("ListType({})", inner(element)),
            Self::Set { element, .. } => format!("SetType({})", inner(element)),
            Self::Map { key, value, .. } => format!("MapType({},{})", inner(key), inner(value)),
            Self::Tuple(types) => {
                format!("TupleType({})", types.iter().map(|ty| ty.class(true)).join(","))
            }
            Self::User { definition, .. } => {
                let fields = definition.fields.iter();
                let fields: String =
                    fields.map(|(name, ty)| format!(",{}:{}", hex::encode(name), inner(ty))).collect();
                format!("UserType({},{}{fields})", definition.keyspace, hex::encode(&definition.name))
            }
            Self::Vector { element, dimension } => format!("VectorType({} , {dimension})", inner(element)),
            native => native.native_names().1.into(),
        };
        if self.is_frozen() && !within_frozen {
            format!("{PACKAGE}FrozenType({PACKAGE}{class})")
        } else {
            format!("{PACKAGE}{class}")
        }
    }

    /// A collection or user type that is written with `frozen`.
    fn is_frozen(&self) -> bool {
        (self.is_collection() || matches!(self, Self::User { .. })) && !self.is_multi_cell()
    }

    fn native_names(&self) -> (&'static str, &'static str) {
        let native = NATIVE.iter().find(|native| native.0 == *self).expect("every native type is listed");
        (native.1, native.2)
    }
}

fn take_class(input: &mut &str, depth_left: usize) -> Option<CqlType> {
    let depth_left = depth_left.checked_sub(1)?;
    let word = take_word(input);
    let class = word.strip_prefix(PACKAGE).unwrap_or(word);
    if let Some(native) = NATIVE.iter().find(|native| native.2 == class) {
        return Some(native.0.clone());
    }
    take_symbol(input, '(')?;
    let first = take_class(input, depth_left)?.freeze();
    let next = |input: &mut &str| Some(take_class(input, depth_left)?.freeze());
    let ty = match class {
        "FrozenType" => first,
        "ListType" => CqlType::list(first, false),
        "SetType" => CqlType::set(first, false),
        "MapType" => CqlType::map(first, take_symbol(input, ',').and_then(|()| next(input))?, false),
        "TupleType" => {
            let mut types = vec![first];
            while take_symbol(input, ',').is_some() {
                types.push(next(input)?);
            }
            CqlType::Tuple(types.into())
        }
        "VectorType" => {
            take_symbol(input, ',')?;
            let dimension = take_word(input).parse::<i32>().ok().filter(|dimension| *dimension > 0)?;
            CqlType::Vector { element: first.into(), dimension: dimension.unsigned_abs() }
        }
        _ => return None,
    };
    take_symbol(input, ')').map(|()| ty)
}

fn take_word<'a>(input: &mut &'a str) -> &'a str {
    let (word, rest) = input.split_at(input.find(['(', ',', ')']).unwrap_or(input.len()));
    *input = rest;
    word.trim()
}

fn take_symbol(input: &mut &str, symbol: char) -> Option<()> {
    *input = input.trim_start().strip_prefix(symbol)?;
    Some(())
}
