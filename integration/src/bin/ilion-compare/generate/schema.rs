//! Statements that change or show the schema of a case while it runs.

use super::dice::{chance, commas, pick, some, word};
use super::table::{Column, Mode, Role, Table};
use super::types::Type;
use crate::script::KEYSPACE;

/// An index that suits a column, named after the step `now`.
pub fn create_index(table: &mut Table, now: i64) -> String {
    let candidates = table.columns.iter_mut().filter(|column| table.indexes_keys || !column.is_key());
    let Some(column) = fastrand::choice(candidates.collect::<Vec<_>>()) else {
        return "CREATE INDEX ON t (nothing)".into();
    };
    column.indexed = true;
    let name = &column.name;
    let target = match (&column.kind, column.multi_cell) {
        (Type::Map(..), true) => format!("{}({name})", word("KEYS VALUES ENTRIES")),
        (Type::List(_) | Type::Set(_) | Type::Map(..), false) => format!("FULL({name})"),
        _ => name.clone(),
    };
    // Rows that are equally near would come in no certain order, so no index is for vector search.
    if !table.attaches_indexes || column.kind.to_string().contains("vector<") {
        return format!("CREATE INDEX i{now} ON t ({target})");
    }
    let option = |name| format!("'{name}': {}", word("true false 'TRUE'"));
    let options = match chance(if column.kind.has("text") { 50 } else { 3 }) {
        true => format!(
            " WITH OPTIONS = {{{}}}",
            commas(some(["case_sensitive", "normalize", "ascii"].map(option), 2))
        ),
        false => String::new(),
    };
    format!("CREATE INDEX i{now} ON t ({target}) USING '{}'{options}", word("sai SAI StorageAttachedIndex"))
}

/// A change that should succeed. `table` is updated to match.
pub fn change(table: &mut Table, now: i64) -> String {
    let at = fastrand::usize(..table.columns.len());
    let column = &table.columns[at];
    match fastrand::u32(..8) {
        _ if !table.dropped.is_empty() && table.mode != Mode::Counters => {
            let column = table.dropped.remove(0);
            add(table, column)
        }
        0..4 if !table.has_view && !column.is_key() && !column.indexed && !column.kind.has(Type::USER) => {
            let column = table.columns.remove(at);
            let using = if table.mode == Mode::Timestamps {
                format!(" USING TIMESTAMP {now}")
            } else {
                String::new()
            };
            let statement = format!("ALTER TABLE t DROP {}{using}", column.name);
            table.dropped.push(column);
            statement
        }
        0..2 if column.is_key() && !column.indexed => {
            let old = std::mem::replace(&mut table.columns[at].name, format!("k{now}"));
            format!("ALTER TABLE t RENAME {old} TO k{now}")
        }
        4 | 5 if can_extend_a_type(table) => {
            table.has_extended_type = true;
            let user = pick(&table.user_types);
            let kind = Type::ordered(1, &[]);
            let statement = format!("ALTER TYPE {} ADD f{now} {}", user.name, kind.frozen());
            user.fields.borrow_mut().push((format!("f{now}"), kind));
            statement
        }
        6 => "TRUNCATE t".into(),
        _ => {
            let is_static = !table.with_role(Role::Clustering).is_empty() && chance(30);
            let column =
                table.new_column(format!("a{now}"), if is_static { Role::Static } else { Role::Regular });
            add(table, column)
        }
    }
}

/// Cassandra cannot extend a type that a partition key uses.
fn can_extend_a_type(table: &Table) -> bool {
    let keys = table.with_role(Role::Partition);
    !table.user_types.is_empty() && keys.iter().all(|key| matches!(key.kind, Type::Native(_)))
}

fn add(table: &mut Table, column: Column) -> String {
    let statement = format!("ALTER TABLE t ADD {}", column.definition());
    table.columns.push(column);
    statement
}

/// A statement that changes nothing, mostly because it is wrong. These cost Cassandra little.
pub fn idle(table: &Table) -> String {
    let name = &table.any_column().name;
    let key = &table.columns[0].name;
    let bad_types =
        "list<list<int>> set<duration> map<counter,int> frozen<int> vector<int,0> nothing tuple<counter>";
    let bad_options = "gc_grace_seconds=-1 default_time_to_live=630720001 bloom_filter_fp_chance=0 nothing=1 \
         compaction={'class':'Nothing'} compression={'class':'LZ4Compressor','chunk_length_in_kb':3} \
         caching={'keys':'some'} speculative_retry='x' min_index_interval=0 crc_check_chance=2 comment={}";
    match fastrand::u32(..14) {
        0 => format!("ALTER TABLE t ADD {key} {}", Type::native()),
        1 => format!("ALTER TABLE t ADD x {}", word(bad_types)),
        2 => format!("ALTER TABLE t DROP {key}"),
        3 => format!("ALTER TABLE t RENAME {name} TO {key}"),
        4 => format!("ALTER TABLE t ALTER {name} TYPE blob"),
        5 => format!("ALTER TABLE t WITH {}", word(bad_options)),
        6 => format!(
            "CREATE TABLE x (k {} PRIMARY KEY)",
            word("duration counter list<int> frozen<list<duration>>")
        ),
        7 => format!("CREATE TABLE x (k int PRIMARY KEY, v {})", word(bad_types)),
        8 => "CREATE TABLE t (k int PRIMARY KEY)".into(),
        9 => format!("CREATE INDEX ON t ({}({key}))", word("KEYS VALUES ENTRIES")),
        10 => format!("DROP {} nothing", word("TABLE TYPE INDEX")),
        11 => format!("DESCRIBE TYPE {}", word("u0 u1")),
        12 => "DESCRIBE TABLE t".into(),
        _ => format!(
            "SELECT * FROM system_schema.{} WHERE keyspace_name = '{KEYSPACE}'",
            word("columns types indexes")
        ),
    }
}
