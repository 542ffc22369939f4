//! The expressions of a SELECT list.
//!
//! Functions whose value depends on the time or on chance appear only inside one that hides the value.

use super::dice::{chance, commas, maybe, pick, repeat, word};
use super::table::{Mode, Role, Table, names};
use super::term::{int, slot};
use super::types::Type;

const NUMBERS: [&str; 9] =
    ["tinyint", "smallint", "int", "bigint", "varint", "float", "double", "decimal", "counter"];

/// A selector, and its type where the generator knows it.
type Typed = (String, Option<Type>);

pub fn selector(table: &Table, json: bool) -> String {
    let column = table.any_column();
    let name = &column.name;
    match fastrand::u32(..40) {
        0..3 if !json => return format!("ttl({})", cell(table)),
        3..6 if table.mode == Mode::Timestamps => {
            return format!("{}({})", word("writetime writetime maxwritetime"), cell(table));
        }
        6 => return format!("token({})", names(&table.with_role(Role::Partition))),
        7 => return format!("({}) {}", column.kind.frozen(), slot(&column.value())),
        8 => {
            let unrepeatable = "now uuid current_timestamp currentDate current_time currentTimeUUID";
            return format!("mask_default({}())", word(unrepeatable));
        }
        9..22 => return name.clone(),
        _ => {}
    }
    match apply(table, name, &column.kind) {
        (inner, Some(kind)) if chance(30) => apply(table, &inner, &kind).0,
        (selector, _) => selector,
    }
}

pub fn aggregate(table: &Table) -> String {
    let column = table.any_column();
    let function =
        if is_number(&column.kind) || chance(3) { word("sum avg min max") } else { word("count min max") };
    match fastrand::u32(..10) {
        0..3 => format!("count({})", word("* * 1")),
        // Cassandra compares a list, set or tuple backwards if it is built from a descending column.
        3 if !table.columns.iter().any(|column| column.descending) => {
            format!("{function}({})", apply(table, &column.name, &column.kind).0)
        }
        4 => format!("to_json({function}({}))", column.name),
        _ => format!("{function}({})", column.name),
    }
}

/// The operand of `ttl` or `writetime`.
fn cell(table: &Table) -> String {
    let column =
        (0..4).map(|_| table.any_column()).find(|column| !column.is_key()).unwrap_or(&table.columns[0]);
    part(&column.name, &column.kind).filter(|_| chance(40)).map_or(column.name.clone(), |(part, _)| part)
}

fn is_number(kind: &Type) -> bool {
    matches!(kind, Type::Native(name) if NUMBERS.contains(name))
}

/// An element, a slice or a field.
fn part(of: &str, kind: &Type) -> Option<Typed> {
    // The key is part of the column's name, where Cassandra has its own spelling of sums and user types.
    let any = |key: &Type| slot(&key.value());
    Some(match kind {
        Type::Set(key) | Type::Map(key, _) if key.has(Type::USER) => return None,
        Type::Set(key) | Type::Map(key, _) if chance(50) => {
            let (from, to) = (any(key), any(key));
            let range = pick(&[format!("{from} .. {to}"), format!("{from} .."), format!(".. {to}")]).clone();
            (format!("{of}[{range}]"), Some(kind.clone()))
        }
        Type::Set(key) => (format!("{of}[{}]", any(key)), Some((**key).clone())),
        Type::Map(key, value) => (format!("{of}[{}]", any(key)), Some((**value).clone())),
        Type::User(user) => {
            let (field, kind) = user.field();
            (format!("{of}.{field}"), Some(kind))
        }
        _ => return None,
    })
}

/// Wraps `inner` in one more operation, which mostly suits its type.
fn apply(table: &Table, inner: &str, kind: &Type) -> Typed {
    if chance(2) {
        let misfits =
            "abs round to_date max_timeuuid map_keys collection_count blob_as_int int_as_blob nothing";
        return (format!("{}({inner})", word(misfits)), None);
    }
    let specific = match kind {
        _ if chance(25) => None,
        Type::Native(name) => Some(native(table, inner, name)),
        Type::Vector(element, _) => {
            let function = word("similarity_cosine similarity_euclidean similarity_dot_product");
            (*element == "float").then(|| (format!("{function}({inner}, {})", slot(&kind.value())), None))
        }
        Type::List(element) | Type::Set(element) if chance(60) => {
            let function =
                if is_number(element) { word("sum avg min max count") } else { word("min max count") };
            Some((format!("collection_{function}({inner})"), None))
        }
        Type::Map(..) if chance(40) => {
            Some((format!("{}({inner})", word("map_keys map_values collection_count")), None))
        }
        _ => part(inner, kind),
    };
    specific.unwrap_or_else(|| generic(table, inner, kind))
}

fn generic(table: &Table, inner: &str, kind: &Type) -> Typed {
    match fastrand::u32(..14) {
        0 => (format!("mask_null({inner})"), Some(kind.clone())),
        1 => (format!("mask_default({inner})"), Some(kind.clone())),
        2 => (format!("mask_replace({inner}, {})", slot(&kind.value())), Some(kind.clone())),
        3 => (format!("mask_hash({inner}{})", maybe(40, ", 'SHA-512'")), Some(Type::Native("blob"))),
        4 => (format!("({inner}, {})", table.any_column().name), None),
        5 => (format!("[{}]", commas(repeat(1..=2, || inner))), None),
        6 => (format!("{{{inner}}}"), None),
        7 if chance(20) => (format!("({inner})"), None),
        _ => (format!("{}({inner})", word("to_json toJson")), Some(Type::Native("text"))),
    }
}

fn native(table: &Table, inner: &str, name: &'static str) -> Typed {
    let kind = Type::Native(name);
    let same = |selector| (selector, Some(Type::Native(name)));
    let call = |functions, result| (format!("{}({inner})", word(functions)), Some(Type::Native(result)));
    match (name, fastrand::u32(..12)) {
        (_, 0) => call_named(&format!("{name}_as_blob"), inner, "blob"),
        (_, 1) => same(format!("blobAs{name}({name}AsBlob({inner}))")),
        (_, 2) => cast(inner, word("text text text text ascii ascii varchar")),
        (_, 3..5) if is_number(&kind) => cast(inner, NUMBERS[fastrand::usize(..8)]),
        (_, 5..9) if is_number(&kind) => {
            (format!("{inner} {} {}", word("+ - * / %"), operand(table, &kind)), None)
        }
        (_, 9) if is_number(&kind) => same(format!("- {inner}")),
        // Cassandra would spend minutes on `exp` of a long varint or decimal.
        ("varint" | "decimal", _) => same(format!("{}({inner})", word("abs round log log10"))),
        _ if is_number(&kind) => same(format!("{}({inner})", word("abs round exp log log10"))),
        ("text" | "ascii", 3..7) => {
            let (begin, end) = (int(fastrand::i32(-1..3)), int(fastrand::i32(0..3)));
            same(format!("{}({inner}, {begin}, {end}{})", word("mask_inner mask_outer"), maybe(30, ", '#'")))
        }
        ("text" | "ascii", 7..10) => (format!("{inner} + {}", operand(table, &kind)), None),
        ("timestamp" | "date", 3 | 4) => {
            same(format!("{inner} {} {}", word("+ -"), word("1d 1mo 1y2d 3h -2d")))
        }
        ("timestamp" | "date" | "timeuuid" | "time", 5 | 6) => {
            let start = maybe(if name == "time" { 0 } else { 40 }, ", '1960-01-01'");
            (format!("floor({inner}, {}{start})", word("1h 7m 2d 1mo 1y 0s")), None)
        }
        ("timestamp" | "date" | "timeuuid", 7) => call("to_date toDate", "date"),
        ("timestamp" | "date" | "timeuuid", 8) => call("to_timestamp toTimestamp", "timestamp"),
        ("timestamp" | "date" | "timeuuid", 9) => call("to_unix_timestamp toUnixTimestamp", "bigint"),
        ("timestamp" | "date", 10) => call("min_timeuuid max_timeuuid minTimeuuid", "timeuuid"),
        ("timestamp" | "date" | "timeuuid", _) => cast(inner, word("date timestamp")),
        ("blob", _) => {
            let target = word("int text ascii boolean varint inet smallint");
            call_named(&format!("blob_as_{target}"), inner, target)
        }
        (_, 3) => cast(inner, word("int boolean uuid blob time")),
        _ => generic(table, inner, &kind),
    }
}

fn call_named(function: &str, inner: &str, result: &'static str) -> Typed {
    (format!("{function}({inner})"), Some(Type::Native(result)))
}

fn cast(inner: &str, target: &'static str) -> Typed {
    let kind = if target == "varchar" { "text" } else { target };
    (format!("CAST({inner} AS {target})"), Some(Type::Native(kind)))
}

/// The right side of an operator whose left side has type `kind`.
fn operand(table: &Table, kind: &Type) -> String {
    let column = table.any_column();
    let other = if is_number(kind) { Type::Native(NUMBERS[fastrand::usize(..8)]) } else { kind.clone() };
    match fastrand::u32(..4) {
        _ if is_number(kind) && is_number(&column.kind) => column.name.clone(),
        0 => slot(&kind.value()),
        1 => other.value().literal,
        _ => format!("({other}) {}", slot(&other.value())),
    }
}
