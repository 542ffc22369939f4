//! SELECT statements.

use super::avoided::avoids_select;
use super::dice::{chance, commas, maybe, pick, repeat, some, word};
use super::restriction::{clause, exact, filter, slices, token_range};
use super::selector::{aggregate, selector};
use super::table::{Column, Role, Table, names};
use super::term::int;

/// A draft, and the kind under which the summary counts it.
pub fn select(table: &Table) -> (&'static str, String) {
    loop {
        let (kind, draft) = any_select(table);
        if !avoids_select(table, &draft) {
            return (kind, draft);
        }
    }
}

fn any_select(table: &Table) -> (&'static str, String) {
    let shape = word("plain plain plain plain plain plain plain plain aggregate group group distinct");
    let (mut kind, mut relations) = match fastrand::u32(..20) {
        0..8 => ("select partition", exact(&table.with_role(Role::Partition), 0)),
        8..11 => ("select IN", exact(&table.with_role(Role::Partition), 70)),
        11..13 => ("select tokens", token_range(table)),
        _ => ("select scan", Vec::new()),
    };
    let is_keyed = matches!(kind, "select partition" | "select IN");
    let mut needs_filtering = false;
    if chance(if shape == "distinct" {
        3
    } else if is_keyed {
        60
    } else {
        12
    }) {
        relations.extend(slices(table));
        needs_filtering = !is_keyed;
    }
    let indexed: Vec<_> = table.columns.iter().filter(|column| column.indexed).collect();
    if !indexed.is_empty() && chance(30) {
        let most = if table.attaches_indexes { 3 } else { 1 };
        relations.extend(repeat(1..=most, || filter(pick::<&Column>(&indexed))));
        needs_filtering |= chance(50);
        kind = "select indexed";
    }
    if chance(if is_keyed { 15 } else { 40 }) {
        relations.extend(repeat(1..=2, || filter(table.any_column())));
        needs_filtering = true;
        kind = if kind == "select indexed" { kind } else { "select filtered" };
    }
    let json = chance(10);
    let draft = [
        format!("SELECT {}{} FROM t", if json { "JSON " } else { "" }, selection(table, shape, json)),
        clause(table, relations),
        if shape == "group" || chance(1) { group_by(table) } else { String::new() },
        if chance(if is_keyed { 30 } else { 1 }) { order_by(table) } else { String::new() },
        limit(if shape == "distinct" { 2 } else { 15 }, "PER PARTITION LIMIT"),
        limit(25, "LIMIT"),
        maybe(if needs_filtering { 88 } else { 20 }, " ALLOW FILTERING").into(),
    ];
    let kind = match shape {
        "aggregate" => "select aggregate",
        "group" => "select GROUP BY",
        "distinct" => "select DISTINCT",
        _ => kind,
    };
    (kind, draft.concat())
}

fn selection(table: &Table, shape: &str, json: bool) -> String {
    // Cassandra names `to_json` after whichever of its two spellings it met first.
    let needs_alias = |selector: &str| json && selector.to_lowercase().contains("json(");
    let aliased =
        |selector: String| match needs_alias(&selector) || chance(8) && !selector.starts_with("ttl(") {
            true => format!("{selector} AS {}", word("x y \"Z\" v0")),
            false => selector,
        };
    match shape {
        "distinct" => {
            let mut columns = table.with_role(Role::Partition);
            columns.extend(some(table.with_role(Role::Static), fastrand::usize(..3)));
            columns.extend(chance(5).then(|| table.any_column()));
            format!("DISTINCT {}", names(&columns))
        }
        "plain" | "group" if chance(35) => "*".into(),
        "plain" => commas(repeat(1..=3, || aliased(selector(table, json)))),
        _ => commas(repeat(1..=3, || {
            aliased(if chance(70) { aggregate(table) } else { selector(table, json) })
        })),
    }
}

fn group_by(table: &Table) -> String {
    let key: Vec<_> = table.columns.iter().filter(|column| column.is_key()).collect();
    let shortest = if chance(95) { table.with_role(Role::Partition).len() } else { 1 };
    let end = fastrand::usize(shortest..=key.len());
    let start = if chance(15) { fastrand::usize(..end) } else { 0 };
    let last = key[end - 1];
    let mut terms: Vec<_> = key[start..end].iter().map(|column| column.name.clone()).collect();
    if ["timestamp", "date", "time", "timeuuid"].iter().any(|name| last.kind.has(name)) && chance(40) {
        terms[end - 1 - start] = format!("floor({}, {})", last.name, word("1h 2d 1y"));
    }
    format!(" GROUP BY {}", commas(terms))
}

fn order_by(table: &Table) -> String {
    let clustering = table.with_role(Role::Clustering);
    let columns = match fastrand::u32(..20) {
        0 => vec![table.any_column()],
        _ if clustering.is_empty() => return String::new(),
        1..4 => some(clustering, 2),
        4..7 => clustering,
        _ => vec![clustering[0]],
    };
    let terms =
        columns.iter().map(|column| format!("{}{}", column.name, pick(&["", " ASC", " DESC", " DESC"])));
    format!(" ORDER BY {}", commas(terms))
}

fn limit(percent: u32, keywords: &str) -> String {
    let count = if chance(2) { fastrand::i32(-1..1) } else { *pick(&[1, 1, 2, 3, 5, 20]) };
    if chance(percent) { format!(" {keywords} {}", int(count)) } else { String::new() }
}
