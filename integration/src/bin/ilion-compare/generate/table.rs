//! The generator's picture of a case's one table, `t`.

use std::rc::Rc;

use super::dice::{chance, commas, pick, repeat};
use super::natives::Datum;
use super::types::{Type, UserType};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Partition,
    Clustering,
    Static,
    Regular,
}

/// What decides between two writes. A table keeps to one, so that both servers decide alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Every write names its timestamp, with ties and back-dating.
    Timestamps,
    /// The servers' clocks, which conditions need.
    Clock,
    Counters,
}

#[derive(Debug, Clone)]
pub struct Column {
    /// As CQL text, so perhaps in quotes.
    pub name: String,
    pub role: Role,
    pub kind: Type,
    pub multi_cell: bool,
    pub descending: bool,
    pub indexed: bool,
    /// The values that it mostly takes, so that statements meet each other's rows.
    pool: Vec<Datum>,
}

#[derive(Debug)]
pub struct Table {
    pub mode: Mode,
    /// A table has either indexes on key columns, or row markers that expire. Cassandra's index entry would
    /// expire with the marker, though the row lives on.
    pub indexes_keys: bool,
    /// Whether its indexes are storage-attached.
    pub attaches_indexes: bool,
    pub has_extended_type: bool,
    pub has_view: bool,
    pub user_types: Vec<Rc<UserType>>,
    /// The primary key first, in its order.
    pub columns: Vec<Column>,
    pub dropped: Vec<Column>,
}

impl Column {
    fn new(name: String, role: Role, kind: Type) -> Self {
        let is_key = matches!(role, Role::Partition | Role::Clustering);
        let multi_cell = !is_key && kind.can_be_multi_cell() && chance(70);
        let name = if chance(8) { format!("\"{}\"", name.to_uppercase()) } else { name };
        let descending = role == Role::Clustering && chance(40);
        Self {
            name,
            role,
            multi_cell,
            descending,
            indexed: false,
            pool: repeat(3..=4, || kind.value()),
            kind,
        }
    }

    pub fn is_key(&self) -> bool {
        matches!(self.role, Role::Partition | Role::Clustering)
    }

    pub fn usual_value(&self) -> Datum {
        pick(&self.pool).clone()
    }

    pub fn value(&self) -> Datum {
        if chance(75) { self.usual_value() } else { self.kind.value() }
    }

    pub fn definition(&self) -> String {
        let kind = if self.multi_cell { self.kind.to_string() } else { self.kind.frozen() };
        format!("{} {kind}{}", self.name, if self.role == Role::Static { " STATIC" } else { "" })
    }
}

impl Table {
    pub fn random() -> Self {
        use Mode::*;
        let mode = *pick(&[Timestamps, Timestamps, Timestamps, Timestamps, Clock, Clock, Clock, Counters]);
        let mut table = Self {
            mode,
            indexes_keys: chance(50),
            attaches_indexes: chance(60),
            has_extended_type: false,
            has_view: false,
            user_types: Vec::new(),
            columns: Vec::new(),
            dropped: Vec::new(),
        };
        for number in 0..if mode == Counters { 0 } else { *pick(&[0, 1, 1, 2]) } {
            let fields =
                (0..fastrand::u32(1..4)).map(|at| (format!("f{at}"), Type::random(1, &table.user_types)));
            let fields = fields.collect::<Vec<_>>().into();
            table.user_types.push(Rc::new(UserType { name: format!("u{number}"), fields }));
        }
        let clustering = *pick(&[0, 1, 1, 2, 2, 3]);
        let statics = if clustering > 0 && chance(50) { fastrand::u32(1..3) } else { 0 };
        for (prefix, role, count) in [
            ("p", Role::Partition, *pick(&[1, 1, 2])),
            ("c", Role::Clustering, clustering),
            ("s", Role::Static, statics),
            ("v", Role::Regular, if clustering > 0 && chance(5) { 0 } else { fastrand::u32(2..8) }),
        ] {
            for number in 0..count {
                table.columns.push(table.new_column(format!("{prefix}{number}"), role));
            }
        }
        table
    }

    pub fn new_column(&self, name: String, role: Role) -> Column {
        let kind = match role {
            Role::Partition | Role::Clustering if chance(75) => Type::ordered(0, &[]),
            Role::Partition | Role::Clustering => Type::ordered(2, &self.user_types),
            _ if self.mode == Mode::Counters => Type::Native("counter"),
            _ => Type::random(2, &self.user_types),
        };
        let mut column = Column::new(name, role, kind);
        // An empty partition key is refused, so it would waste a good part of the case.
        while role == Role::Partition && column.pool.iter().any(|value| value.bytes.is_empty()) && chance(90)
        {
            column.pool = repeat(3..=4, || column.kind.value());
        }
        column
    }

    pub fn with_role(&self, role: Role) -> Vec<&Column> {
        self.columns.iter().filter(|column| column.role == role).collect()
    }

    pub fn any_column(&self) -> &Column {
        pick(&self.columns)
    }

    /// The statements that create the user types and the table.
    pub fn definitions(&self) -> Vec<String> {
        let user_type = |user: &Rc<UserType>| {
            let fields =
                commas(user.fields.borrow().iter().map(|(name, kind)| format!("{name} {}", kind.frozen())));
            format!("CREATE TYPE {} ({fields})", user.name)
        };
        let clustering = self.with_role(Role::Clustering);
        let key: String = clustering.iter().map(|column| format!(", {}", column.name)).collect();
        let mut options = Vec::new();
        if clustering.iter().any(|column| column.descending || chance(20)) {
            let order = clustering
                .iter()
                .map(|column| format!("{} {}", column.name, if column.descending { "DESC" } else { "ASC" }));
            options.push(format!("CLUSTERING ORDER BY ({})", commas(order)));
        }
        if self.mode == Mode::Clock && chance(25) {
            options.push(format!("default_time_to_live = {}", crate::judge::TTL_UNIT));
        }
        let table = format!(
            "CREATE TABLE t ({}, PRIMARY KEY (({}){key})){}{}",
            commas(self.columns.iter().map(Column::definition)),
            names(&self.with_role(Role::Partition)),
            if options.is_empty() { "" } else { " WITH " },
            options.join(" AND "),
        );
        self.user_types.iter().map(user_type).chain([table]).collect()
    }
}

pub fn names(columns: &[&Column]) -> String {
    commas(columns.iter().map(|column| &column.name))
}
