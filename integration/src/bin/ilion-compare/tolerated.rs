//! Every difference that the comparison tolerates. docs/cql.md documents each one.
//!
//! Where no rule could tell one of Cassandra's faults from one of Ilion's, the generator avoids the case
//! instead: see `generate/avoided.rs`, and the comments that name Cassandra in the files beside it.

use ilion_integration::wire::{Column, DataType};

use crate::answer::Answer;
use crate::judge::Difference;
use crate::script::{Bound, Statement};

/// One statement on which the servers differ.
pub struct Evidence<'a> {
    pub statement: &'a Statement,
    /// In lower case, with literals in place of markers.
    pub cql: String,
    pub cassandra: &'a Answer,
    pub ilion: &'a Answer,
    pub difference: &'a Difference,
}

type Applies = fn(&Evidence) -> bool;
type Cell = Option<Vec<u8>>;

const TOLERATED: &[(&str, Applies)] = &[
    ("Cassandra times out", |it| it.cassandra_fails_with(&[0x1100, 0x1200])),
    ("Cassandra fails with an internal error", |it| it.cassandra_fails_with(&[0x0000, 0x1300, 0x1500])),
    ("Cassandra forgets a statement as often as it is prepared", |it| it.cassandra_fails_with(&[0x2500])),
    ("Cassandra refuses its own paging state", |it| {
        it.difference.cassandra.contains("Invalid value for the paging state")
    }),
    ("Cassandra takes an empty value in a multi-column IN for unset", |it| {
        let mut values = it.statement.texts().iter().flat_map(|text| &text.values);
        let has_unset = values.any(|value| matches!(value, Bound::Unset));
        it.only_cassandra_says("Invalid unset value") && it.cql.contains(") in (") && !has_unset
    }),
    ("Cassandra runs functions on the sorted rows that LIMIT drops", |it| {
        let sorts = [" in (", " order by ", " limit "].iter().all(|part| it.cql.contains(part));
        sorts && (it.only_cassandra_says("In call to function") || it.only_cassandra_says("error 0x1400"))
    }),
    ("Cassandra overlooks a mistake in a part of a conditional write that it does not reach", |it| {
        let result = it.cassandra.rows().filter(|rows| rows.columns[0].name == "[applied]");
        let is_refusal = result.is_some_and(|rows| rows.rows[0][0].as_deref() == Some(&[0]));
        let says = |parts: &[&str]| parts.iter().any(|part| it.only_ilion_says(part));
        result.is_some() && says(&["element access", "negative list index", "'unset' value in condition"])
            || is_refusal
                && says(&["Invalid comparison with", "unset", "list index", "in the value bound to"])
    }),
    ("Cassandra overlooks a mistake in a statement that names no row", |it| {
        let says = |parts: &[&str]| parts.iter().any(|part| it.only_ilion_says(part));
        let has_empty_in = it.cql.contains(" in ()");
        let may_be_empty = has_empty_in || it.cassandra.class() == "no rows" || it.cql.contains(['<', '>']);
        may_be_empty && says(&["Cannot page queries with both", "Key may not be empty"])
            || has_empty_in && says(&["in the value bound to", "Invalid unset value", "Invalid null value"])
    }),
    ("Cassandra takes a map or user type literal in a SELECT list for a regular column", |it| {
        it.only_ilion_says("when selecting only static columns") && it.selection().contains(':')
    }),
    ("Cassandra does not check a hex constant for a tinyint", |it| {
        it.only_ilion_says("Invalid HEX constant") && it.only_ilion_says("of type tinyint")
    }),
    ("Cassandra does not check a constant for a tuple", |it| {
        (it.only_ilion_says("Not enough bytes to read") || it.only_ilion_says("as hex bytes"))
            && !it.only_ilion_says("bound to")
    }),
    ("Cassandra does not run floor on the row after its last group", |it| {
        it.only_ilion_says("The floor function starting time")
            && [" group by ", " limit "].iter().all(|part| it.cql.contains(part))
    }),
    ("The last digit of exp or similarity_cosine differs", |it| {
        let words = |row: &str| row.split([' ', ',', '}']).map(str::to_owned).collect::<Vec<_>>();
        let (left, right) = (words(&it.difference.cassandra), words(&it.difference.ilion));
        let is_close = |(left, right): (&String, &String)| match (left.parse::<f64>(), right.parse::<f64>()) {
            (Ok(left), Ok(right)) if left.fract() != 0.0 => (left - right).abs() <= left.abs() * 1e-6,
            _ => left == right,
        };
        it.rows_of_select_differ()
            && (it.cql.contains("similarity_cosine(") || it.cql.contains("exp("))
            && left.len() == right.len()
            && left.iter().zip(&right).all(is_close)
    }),
    ("Cassandra takes a list for null in a conditional batch, in a row with no condition", |it| {
        it.only_cassandra_says("list which is null") && it.cql.starts_with("begin") && it.cql.contains(" if ")
    }),
    ("Cassandra takes a list for null when all conditions are on static columns", |it| {
        // The generator's static columns start with `s`, and those that ALTER adds, static or not, with `a`.
        let is_static = |condition: &str| condition.trim_start_matches('"').starts_with(['s', 'a']);
        let conditions = it.cql.split_once(" if ").map(|(_, conditions)| conditions);
        it.only_cassandra_says("list which is null")
            && conditions.is_some_and(|conditions| conditions.split(" and ").all(is_static))
    }),
    ("Cassandra overlooks a range deletion of columns in a batch that is not applied", |it| {
        let result = it.cassandra.rows().filter(|rows| rows.columns[0].name == "[applied]");
        it.only_ilion_says("Range deletions are not supported for specific columns")
            && result.is_some_and(|rows| rows.rows[0][0].as_deref() == Some(&[0]))
    }),
    ("Cassandra may accept a null bound in DELETE", |it| {
        it.only_ilion_says("Invalid null value in condition")
            && it.cql.starts_with("delete")
            && ["< null", "<= null", "> null", ">= null"].iter().any(|bound| it.cql.contains(bound))
    }),
    ("Cassandra stores an empty JSON string in a smallint or tinyint", |it| {
        it.only_ilion_says("Error decoding JSON value")
            && (it.only_ilion_says("for a smallint (0)") || it.only_ilion_says("for a tinyint (0)"))
    }),
    ("A batch has bad JSON and another mistake, and each server reports another", |it| {
        let Some((cassandra, ilion)) = it.cassandra.error().zip(it.ilion.error()) else { return false };
        let is_batch = it.cql.starts_with("begin") || it.statement.texts().len() > 1;
        let calls_from_json = it.cql.contains("from_json(") || it.cql.contains("fromjson(");
        is_batch
            && cassandra.message.starts_with("Error decoding JSON value")
            && (ilion.code == 0x2000 || ilion.code == 0x1400 && calls_from_json)
    }),
    ("Cassandra adds months to the earliest dates by the Julian calendar", |it| {
        let is_earliest =
            |row: &str| ["0xffffff", "0x000000", "-5877641-"].iter().any(|date| row.contains(date));
        it.rows_of_select_differ()
            && [" - 1mo", " + 1mo", " - 1y2d", " + 1y2d"].iter().any(|sum| it.selection().contains(sum))
            && is_earliest(&it.difference.cassandra)
            && is_earliest(&it.difference.ilion)
    }),
    ("Cassandra describes an address in a view's filter as it was written", |it| {
        it.cql.starts_with("describe")
            && it.difference.cassandra.replace("'::1'", "'0:0:0:0:0:0:0:1'") == it.difference.ilion
    }),
    ("A computed NaN has another sign bit", |it| {
        let unsigned =
            |row: &str| row.replace("0xffc00000", "0x7fc00000").replace("0xfff80000", "0x7ff80000");
        it.rows_of_select_differ() && unsigned(&it.difference.cassandra) == unsigned(&it.difference.ilion)
    }),
    ("Cassandra accepts unset in a filtering IN", |it| {
        it.only_ilion_says("Unsupported unset value") && it.cql.contains(" in (")
    }),
    ("Cassandra ignores the values after a null in a filtering IN", |it| {
        let has_null = |list: &str| list.starts_with("null, ") || list.contains(", null, ");
        it.rows_of_select_differ() && it.cql.split(" in (").skip(1).any(has_null)
    }),
    ("Cassandra loses elements when one collection is sliced twice", |it| {
        let selection = it.selection();
        let column_before = |(at, _)| selection[..at].rsplit([' ', '(']).next();
        let sliced: Vec<_> = selection.match_indices('[').filter_map(column_before).collect();
        let is_repeated = |(at, column): (usize, &&str)| !column.is_empty() && sliced[..at].contains(column);
        it.rows_of_select_differ() && selection.contains("..") && sliced.iter().enumerate().any(is_repeated)
    }),
    ("Cassandra's avg of decimals rounds at each step", |it| {
        let mut columns = it.cassandra.rows().into_iter().flat_map(|rows| &rows.columns);
        let may_be_decimal =
            columns.any(|column| matches!(column.data_type, DataType::Native("decimal" | "text")));
        it.rows_of_select_differ() && it.cql.contains("avg(") && may_be_decimal
    }),
    ("Cassandra gives min and max of a timeuuid a custom type", |it| {
        it.difference.cassandra.contains("LegacyTimeUUIDType")
    }),
    ("Cassandra gives map_keys in reverse", |it| {
        let Some((left, right)) = it.cassandra.rows().zip(it.ilion.rows()) else { return false };
        let is_same = |(column, (left, right)): (&Column, (&Cell, &Cell))| {
            let is_set = matches!(column.data_type, DataType::Set(_));
            left == right
                || is_set && left.as_deref().and_then(reversed).is_some_and(|set| Some(set) == *right)
        };
        let mut rows = left.rows.iter().zip(&right.rows);
        it.rows_of_select_differ()
            && it.selection().contains("map_keys(")
            && left.rows.len() == right.rows.len()
            && rows.all(|(one, other)| left.columns.iter().zip(one.iter().zip(other)).all(is_same))
    }),
    ("Cassandra routes by markers that do not name one partition", |it| {
        let before_marker: Vec<_> = it.statement.texts()[0].cql.split('?').collect();
        let names_one = |&marker: &u16| match before_marker.get(usize::from(marker)) {
            Some(before) if it.cql.starts_with("insert") => !before.ends_with(") "),
            before => !it.cql.starts_with("begin") && before.is_some_and(|before| before.ends_with(" = ")),
        };
        let mut markers = it.cassandra.prepared.iter().flat_map(|prepared| &prepared.partition_key_markers);
        it.difference.aspect == "routing" && !markers.all(names_one)
    }),
    ("A statement has two mistakes, and each server reports another", |it| {
        let Some((left, right)) = it.cassandra.error().zip(it.ilion.error()) else { return false };
        let (failure, other) = if left.code == 0x1400 { (left, right) } else { (right, left) };
        let cause = failure.message.split_once(": ").map_or(&failure.message[..], |(_, cause)| cause);
        (failure.code, other.code) == (0x1400, 0x2200) && !other.message.contains(cause)
    }),
];

impl Evidence<'_> {
    /// The reason why this difference is tolerated, if it is. Nothing excuses an internal error of Ilion's.
    pub fn excuse(&self) -> Option<&'static str> {
        let ilion_fails =
            self.ilion.error().is_some_and(|error| [Answer::BROKEN, 0x0000].contains(&error.code));
        TOLERATED.iter().find(|(_, applies)| !ilion_fails && applies(self)).map(|(reason, _)| *reason)
    }

    fn cassandra_fails_with(&self, codes: &[i32]) -> bool {
        self.cassandra.error().is_some_and(|error| codes.contains(&error.code))
    }

    fn only_cassandra_says(&self, part: &str) -> bool {
        self.difference.aspect == "Ilion accepts" && self.difference.cassandra.contains(part)
    }

    fn only_ilion_says(&self, part: &str) -> bool {
        self.difference.aspect == "Ilion refuses" && self.difference.ilion.contains(part)
    }

    fn rows_of_select_differ(&self) -> bool {
        self.difference.aspect == "rows" && self.cql.starts_with("select")
    }

    fn selection(&self) -> &str {
        self.cql.split(" from t").next().unwrap_or_default()
    }
}

/// A set with its elements in the opposite order.
fn reversed(set: &[u8]) -> Option<Vec<u8>> {
    let (count, mut rest) = set.split_at_checked(4)?;
    let mut parts = Vec::new();
    while let Some(length) = rest.first_chunk() {
        parts.push(rest.split_off(..4 + u32::from_be_bytes(*length) as usize)?);
    }
    parts.push(count);
    parts.reverse();
    Some(parts.concat())
}
