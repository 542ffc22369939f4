//! A materialized view `m` of a case's table.

use super::dice::{chance, commas, pick, some, word};
use super::select::select;
use super::table::{Column, Mode, Role, Table, names};
use super::term::{fill, slot};

/// Columns are named by their places in the table, which keeps all of them while it has a view.
#[derive(Debug)]
pub struct View {
    key: Vec<(usize, Role, bool)>,
    /// `None` for `*`.
    selected: Option<Vec<usize>>,
}

impl View {
    pub fn random(table: &Table) -> Option<Self> {
        if table.mode == Mode::Counters {
            return None;
        }
        let places = |holds: fn(&Column) -> bool| {
            (0..table.columns.len()).filter(move |at| holds(&table.columns[*at]))
        };
        let mut key: Vec<_> = places(Column::is_key).collect();
        let can_be_key = places(|column| {
            column.role == Role::Regular && !column.multi_cell && !column.kind.has("duration")
        });
        // Cassandra's view drifts when a row is kept alive by an unselected column. So it has a cell in its key, or
        // all columns, which it cannot have beside a static one.
        let has_statics = !table.with_role(Role::Static).is_empty();
        let cell = fastrand::choice(can_be_key.collect::<Vec<_>>()).filter(|_| has_statics || chance(65));
        if has_statics && cell.is_none() {
            return None;
        }
        key.extend(cell);
        // Cassandra keeps a column descending in a view's partition key, and then misjudges its type and order.
        let is_ascending = |at: &usize| !table.columns[*at].descending;
        let partition =
            if key.iter().copied().filter(is_ascending).count() > 1 && chance(25) { 2 } else { 1 };
        fastrand::shuffle(&mut key);
        while !key[..partition].iter().all(is_ascending) {
            fastrand::shuffle(&mut key);
        }
        let regulars: Vec<_> =
            places(|column| column.role == Role::Regular).filter(|at| !key.contains(at)).collect();
        let selects_all = cell.is_none() || !has_statics && chance(50);
        let selected = (!selects_all).then(|| some(regulars, *pick(&[0, 0, 1, 3, 5])));
        let role = |(nth, at)| {
            if nth < partition { (at, Role::Partition, false) } else { (at, Role::Clustering, chance(40)) }
        };
        Some(Self { key: key.into_iter().enumerate().map(role).collect(), selected })
    }

    /// The view as a table, for the drafts of reads.
    fn picture(&self, base: &Table) -> Table {
        let column = |at: usize, role, descending| {
            let mut column = base.columns[at].clone();
            (column.role, column.descending, column.indexed) = (role, descending, false);
            column
        };
        let is_regular = |at: &usize| match &self.selected {
            Some(selected) => selected.contains(at),
            None => base.columns[*at].role == Role::Regular && self.key.iter().all(|key| key.0 != *at),
        };
        let key = self.key.iter().map(|&(at, role, descending)| column(at, role, descending));
        let regulars = (0..base.columns.len()).filter(is_regular).map(|at| column(at, Role::Regular, false));
        Table {
            columns: key.chain(regulars).collect(),
            user_types: base.user_types.clone(),
            dropped: Vec::new(),
            has_view: false,
            ..*base
        }
    }

    pub fn definition(&self, base: &Table) -> String {
        let view = self.picture(base);
        let relation = |&(at, ..): &(usize, _, _)| {
            let column = &base.columns[at];
            let value = || slot(&column.usual_value());
            match fastrand::u32(..12) {
                0 if column.is_key() => format!("{} {} {}", column.name, word("< <= > >="), value()),
                1 if column.is_key() => format!("{} IN ({}, {})", column.name, value(), value()),
                _ => format!("{} IS NOT NULL", column.name),
            }
        };
        let clustering = view.with_role(Role::Clustering);
        let order =
            |column: &&Column| format!("{} {}", column.name, if column.descending { "DESC" } else { "ASC" });
        let draft = format!(
            "CREATE MATERIALIZED VIEW m AS SELECT {} FROM t WHERE {} PRIMARY KEY (({}){}){}",
            if self.selected.is_some() {
                names(&view.columns.iter().collect::<Vec<_>>())
            } else {
                "*".into()
            },
            self.key.iter().map(relation).collect::<Vec<_>>().join(" AND "),
            names(&view.with_role(Role::Partition)),
            clustering.iter().map(|column| format!(", {}", column.name)).collect::<String>(),
            match clustering[..] {
                [] => String::new(),
                _ => format!(" WITH CLUSTERING ORDER BY ({})", commas(clustering.iter().map(order))),
            }
        );
        fill(&draft, 0).cql
    }

    /// A draft, and the kind under which the summary counts it.
    pub fn select(&self, base: &Table) -> (&'static str, String) {
        let draft = match chance(20) {
            true => format!("SELECT {} FROM m", pick(&["*", "count(*)"])),
            false => select(&self.picture(base)).1.replacen(" FROM t", " FROM m", 1),
        };
        ("select view", draft)
    }
}
