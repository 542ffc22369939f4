//! INSERT, UPDATE, DELETE and BATCH statements.

use super::avoided::avoids_delete;
use super::dice::{chance, commas, maybe, pick, repeat, some, word};
use super::restriction::{clause, condition, equal, exact, slices};
use super::table::{Column, Mode, Role, Table, names};
use super::term::{any, bigint, int, null, slot, string, term};
use super::types::Type;
use crate::judge::TTL_UNIT;

/// Drafts the writes of one step.
pub struct Writer<'a> {
    table: &'a Table,
    /// The timestamp of a write that is not back-dated.
    now: i64,
    ttl: Option<i32>,
    /// The values of the partition key, if all writes must share them.
    partition: Option<Vec<String>>,
    is_conditional: bool,
}

impl<'a> Writer<'a> {
    pub fn new(table: &'a Table, now: i64) -> Self {
        // At equal timestamps the later expiry wins. Near steps have TTLs far apart, so the clock has no say.
        let ttl = chance(15).then(|| if chance(10) { 0 } else { TTL_UNIT * (1 + (now % 997) as i32) });
        let is_conditional = table.mode == Mode::Clock && chance(40);
        let ttl = ttl.filter(|_| table.mode != Mode::Counters || chance(5));
        Self { table, now, ttl, partition: None, is_conditional }
    }

    /// An INSERT or UPDATE that lives for one second.
    pub fn expiring(self) -> String {
        let writer = Self { ttl: Some(1), is_conditional: false, ..self };
        if writer.table.indexes_keys || chance(30) {
            return writer.update();
        }
        // Cassandra may overlook a live cell that is not selected and is older than its row's expired marker.
        let columns: Vec<_> = writer.table.columns.iter().collect();
        let values = commas(columns.iter().map(|column| slot(&column.usual_value())));
        format!("INSERT INTO t ({}) VALUES ({values}){}", names(&columns), writer.insert_end())
    }

    /// A draft, and the kind under which the summary counts it.
    pub fn single(&self) -> (&'static str, String) {
        let (kind, draft) = match (self.table.mode, fastrand::u32(..20)) {
            (Mode::Counters, _) if chance(2) => ("counter", self.insert()),
            (Mode::Counters, _) => ("counter", self.update()),
            (_, 0..6) => ("insert", self.insert()),
            (_, 6) => ("insert JSON", self.insert_json()),
            (_, 7..15) => ("update", self.update()),
            _ => ("delete", self.delete()),
        };
        (if self.is_conditional { "conditional" } else { kind }, draft)
    }

    /// The kind of a batch, as in its text, and its statements.
    pub fn batch(mut self) -> (&'static str, Vec<String>) {
        let is_conditional = self.is_conditional;
        if chance(if is_conditional { 95 } else { 50 }) {
            self.partition = Some(self.partition_values());
        }
        let statements = repeat(1..=4, || {
            self.is_conditional = is_conditional && chance(60);
            self.single().1
        });
        let is_counter = (self.table.mode == Mode::Counters) == chance(97);
        (if is_counter { "COUNTER " } else { maybe(60, "UNLOGGED ") }, statements)
    }

    fn partition_values(&self) -> Vec<String> {
        let fresh =
            || self.table.with_role(Role::Partition).iter().map(|key| slot(&key.usual_value())).collect();
        self.partition.clone().unwrap_or_else(fresh)
    }

    /// Some columns outside the key, and whether they are all static.
    fn targets(&self, least: usize) -> (Vec<&'a Column>, bool) {
        let statics = self.table.with_role(Role::Static);
        let mut candidates = self.table.with_role(Role::Regular);
        if !statics.is_empty() && chance(15) {
            return (some(statics, fastrand::usize(1..3)), true);
        }
        if chance(30) {
            candidates.extend(statics);
        }
        let mut columns = some(candidates, fastrand::usize(least..4));
        if chance(2) || columns.len() < least {
            columns.push(self.table.any_column());
        }
        (columns, false)
    }

    fn using(&self, ttl: Option<i32>) -> String {
        let timestamp = self.now - if chance(35) { fastrand::i64(0..40) } else { 0 };
        let timestamp =
            (self.table.mode == Mode::Timestamps).then(|| format!("TIMESTAMP {}", bigint(timestamp)));
        let parts: Vec<_> = timestamp.into_iter().chain(ttl.map(|ttl| format!("TTL {}", int(ttl)))).collect();
        if parts.is_empty() { String::new() } else { format!(" USING {}", parts.join(" AND ")) }
    }

    fn insert(&self) -> String {
        let (targets, is_static) = self.targets(0);
        let mut columns = self.table.with_role(Role::Partition);
        let mut values = self.partition_values();
        let clustering =
            if is_static && chance(70) { Vec::new() } else { self.table.with_role(Role::Clustering) };
        for column in clustering.into_iter().filter(|_| chance(99)).chain(targets) {
            columns.push(column);
            values.push(if column.is_key() {
                term(&column.kind, &column.usual_value())
            } else {
                value(column)
            });
        }
        format!("INSERT INTO t ({}) VALUES ({}){}", names(&columns), commas(values), self.insert_end())
    }

    fn insert_json(&self) -> String {
        let keys = self.table.columns.iter().filter(|column| column.is_key() && chance(99));
        let members = keys.chain(self.targets(0).0).map(|column| {
            let value = match fastrand::u32(..50) {
                _ if column.is_key() => column.usual_value().json,
                0 => Type::random(1, &[]).value().json,
                1..5 => "null".into(),
                _ => column.value().json,
            };
            format!("{}: {value}", serde_json::Value::from(&*column.name))
        });
        let json = string(&format!("{{{}}}", commas(members)));
        format!(
            "INSERT INTO t JSON {json}{}{}",
            pick(&["", " DEFAULT NULL", " DEFAULT UNSET"]),
            self.insert_end()
        )
    }

    fn insert_end(&self) -> String {
        format!("{}{}", if self.is_conditional { " IF NOT EXISTS" } else { "" }, self.using(self.ttl))
    }

    fn update(&self) -> String {
        let (targets, is_static) = self.targets(1);
        let mut assignments: Vec<_> = targets.iter().map(|column| assignment(column)).collect();
        if targets[0].multi_cell && chance(15) {
            assignments.push(assignment(targets[0]));
        }
        format!("UPDATE t{} SET {}{}", self.using(self.ttl), commas(assignments), self.rows(is_static))
    }

    fn delete(&self) -> String {
        loop {
            let draft = self.any_delete();
            if !avoids_delete(self.table, &draft) {
                return draft;
            }
        }
    }

    fn any_delete(&self) -> String {
        let using = self.using(None);
        match fastrand::u32(..20) {
            0 => format!("DELETE FROM t{using}{}", self.ending(Vec::new(), true)),
            1..6 => format!("DELETE FROM t{using}{}", self.ending(slices(self.table), false)),
            6..10 => format!("DELETE FROM t{using}{}", self.rows(false)),
            _ => {
                let (targets, is_static) = self.targets(1);
                format!(
                    "DELETE {} FROM t{using}{}",
                    commas(targets.into_iter().map(deleted)),
                    self.rows(is_static)
                )
            }
        }
    }

    /// The ending that names whole rows, or the static row.
    fn rows(&self, is_static: bool) -> String {
        let clustering =
            if is_static && chance(90) { Vec::new() } else { self.table.with_role(Role::Clustering) };
        self.ending(exact(&clustering, if self.is_conditional { 1 } else { 10 }), is_static)
    }

    /// WHERE and IF.
    fn ending(&self, clustering: Vec<String>, is_static: bool) -> String {
        let key = self.table.with_role(Role::Partition);
        let mut relations: Vec<_> = match &self.partition {
            Some(values) => {
                key.iter().zip(values).map(|(key, value)| format!("{} = {value}", key.name)).collect()
            }
            None if self.is_conditional => key.into_iter().map(equal).collect(),
            None => exact(&key, 8),
        };
        relations.extend(clustering);
        let statics = self.table.with_role(Role::Static);
        let subjects =
            if is_static && !statics.is_empty() && chance(90) { statics } else { self.targets(1).0 };
        let conditions = match self.is_conditional {
            false => String::new(),
            true if chance(25) => " IF EXISTS".into(),
            true => format!(" IF {}", repeat(1..=2, || condition(pick::<&Column>(&subjects))).join(" AND ")),
        };
        clause(self.table, relations) + &conditions
    }
}

fn value(column: &Column) -> String {
    if chance(8) { null() } else { term(&column.kind, &column.value()) }
}

fn index() -> String {
    int(*pick(&[0, 0, 0, 1, 1, 2, -1]))
}

fn assignment(column: &Column) -> String {
    let name = &column.name;
    let whole = term(&column.kind, &column.value());
    let step = |sign: &str, by: &str| match chance(25) {
        true => format!("{name} {sign}= {by}"),
        false => format!("{name} = {name} {sign} {by}"),
    };
    let nullable = |kind: &Type| if chance(15) { null() } else { any(kind) };
    let is_counter = matches!(column.kind, Type::Native("counter"));
    if chance(if column.multi_cell {
        25
    } else if is_counter {
        1
    } else {
        98
    }) {
        return format!("{name} = {}", value(column));
    }
    match (&column.kind, fastrand::u32(..4)) {
        (Type::List(_), 0) => format!("{name} = {whole} + {name}"),
        (Type::List(element), 1) => format!("{name}[{}] = {}", index(), nullable(element)),
        (Type::Map(key, _), 0) => step("-", &any(&Type::Set(key.clone()))),
        (Type::Map(key, value), 1 | 2) => format!("{name}[{}] = {}", any(key), nullable(value)),
        (Type::Map(..), _) => step("+", &whole),
        (Type::User(user), _) => {
            let (field, kind) = user.field();
            format!("{name}.{field} = {}", nullable(&kind))
        }
        _ => step(word("+ + -"), &whole),
    }
}

fn deleted(column: &Column) -> String {
    let name = &column.name;
    match &column.kind {
        _ if chance(if column.multi_cell { 30 } else { 95 }) => name.clone(),
        Type::Set(key) | Type::Map(key, _) => format!("{name}[{}]", any(key)),
        Type::User(user) => format!("{name}.{}", user.field().0),
        _ => format!("{name}[{}]", index()),
    }
}
