//! Makes a case from a seed: one table, and a history of statements on it.
//!
//! # Invariants
//!
//! 1. A case depends on its seed alone and on no answer, so it can be replayed and cut down.
//! 2. No answer depends on the clock or on chance, but for the time left of a TTL.
//! 3. The generator need not know what is valid. If it is wrong, both servers must refuse alike.

mod avoided;
mod dice;
mod natives;
mod restriction;
mod schema;
mod select;
mod selector;
mod table;
mod term;
mod types;
mod view;
mod write;

use self::avoided::avoids_later_index;
use self::dice::{chance, pick};
use self::table::{Mode, Table};
use self::term::fill;
use self::view::View;
use self::write::Writer;
use crate::script::{Body, Case, Statement, Step, Text};

/// The timestamp of the first step, which leaves room for back-dating.
const FIRST_TIMESTAMP: i64 = 100;

/// A case of `length` statements after its set-up.
pub fn case(seed: u64, length: usize) -> Case {
    fastrand::seed(seed);
    let mut table = Table::random();
    let mut setup = table.definitions();
    if table.mode != Mode::Counters {
        let counts = if table.attaches_indexes { [0, 1, 3, 4, 6] } else { [0, 0, 1, 2, 3] };
        setup.extend((0..*pick(&counts)).map(|number| schema::create_index(&mut table, number)));
    }
    let view = View::random(&table).filter(|_| chance(35));
    table.has_view = view.is_some();
    setup.extend(view.as_ref().map(|view| view.definition(&table)));
    let mut steps = Vec::new();
    for now in (FIRST_TIMESTAMP..).take(length) {
        // Each of these happens about so many times in a case, whatever its length.
        let is_due = |times| fastrand::usize(..length.max(1000)) < times;
        if is_due(12) {
            steps.push(if chance(75) { Step::Flush { cassandra: chance(3) } } else { Step::Compact });
        }
        steps.push(Step::Run(if is_due(2) {
            Statement::plain(Statement::SCHEMA_CHANGE, schema::change(&mut table, now))
        } else if is_due(1) && chance(50) && !avoids_later_index(&table) {
            Statement::plain(Statement::SCHEMA_CHANGE, schema::create_index(&mut table, now))
        } else if is_due(2) && table.mode != Mode::Counters {
            Statement::plain(Statement::EXPIRING, fill(&Writer::new(&table, now).expiring(), 0).cql)
        } else {
            statement(&table, view.as_ref(), now)
        }));
    }
    Case {
        seed,
        setup: setup.into_iter().map(|cql| Statement::plain(Statement::SCHEMA_CHANGE, cql)).collect(),
        steps,
    }
}

fn statement(table: &Table, view: Option<&View>, now: i64) -> Statement {
    let bound_percent = *pick(&[0, 0, 60, 100]);
    let single = |(kind, draft): (_, String)| (kind, Body::Single(fill(&draft, bound_percent)));
    let (kind, body) = match fastrand::u32(..200) {
        0 => return Statement::plain("schema, no change", schema::idle(table)),
        1 | 2 => return Statement::plain("damaged", damage(&select::select(table).1)),
        3..13 => match Writer::new(table, now).batch() {
            (kind, drafts) if chance(30) => {
                ("batch", Body::Batch(kind, drafts.iter().map(|draft| fill(draft, bound_percent)).collect()))
            }
            (kind, drafts) => {
                single(("batch", format!("BEGIN {kind}BATCH {}; APPLY BATCH", drafts.join("; "))))
            }
        },
        13..85 => single(Writer::new(table, now).single()),
        85..140 if let Some(view) = view => single(view.select(table)),
        _ => single(select::select(table)),
    };
    let page_size =
        *pick(&[None, None, Some(5000), Some(5000), Some(1), Some(2), Some(3), Some(7), Some(20)]);
    Statement { kind, body, prepared: chance(if bound_percent > 0 { 30 } else { 4 }), page_size }
}

/// Drops, doubles or moves one word.
fn damage(draft: &str) -> String {
    let Text { cql, .. } = fill(draft, 0);
    let mut words: Vec<_> = cql.split(' ').collect();
    let word = words.remove(fastrand::usize(..words.len()));
    // Without its function, the time left of a TTL could not be recognised.
    for _ in 0..if cql.contains("ttl(") { 0 } else { fastrand::u32(..3) } {
        words.insert(fastrand::usize(..=words.len()), word);
    }
    words.join(" ")
}
