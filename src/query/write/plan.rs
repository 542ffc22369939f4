//! Plans one INSERT, UPDATE or DELETE. Checks run in Cassandra's order, so that a statement with two faults is
//! refused for the same one.

use std::sync::Arc;

use cql_grammar::{Name, Target, Term, Write, WriteKind};
use smallvec::SmallVec;

use super::condition::Conditions;
use super::json::Document;
use super::operation::{Action, ColumnPlanner, Operation};
use super::using::Using;
use crate::base::{Error, Result};
use crate::query::expr::Expr;
use crate::query::planner::Planner;
use crate::query::restrictions::{Purpose, Restrictions};
use crate::require;
use crate::schema::{Column, ColumnKind, Table};
use crate::storage::TableStore;

pub struct WritePlan {
    pub(super) table: Arc<Table>,
    pub(super) store: Arc<TableStore>,
    pub(super) verb: Verb,
    pub(super) keys: Keys,
    pub(super) operations: Operations,
    pub(super) using: Using,
    pub(super) conditions: Option<Box<Conditions>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Insert,
    Update,
    Delete,
}

/// Where the keys of the written rows come from.
pub(super) enum Keys {
    /// In key order. An INSERT of static columns alone has no clustering terms.
    Terms(Vec<Expr>),
    Json(Document),
    Where(Restrictions),
}

/// Both lists are empty in a DELETE of whole rows.
#[derive(Default)]
pub(super) struct Operations {
    pub regular: Vec<Operation>,
    pub statics: Vec<Operation>,
    pub reads_first: bool,
}

impl Operations {
    fn push(&mut self, table: &Table, operation: Operation) {
        self.reads_first |= operation.reads_first();
        match table.columns[operation.position].kind {
            ColumnKind::Static => self.statics.push(operation),
            _ => self.regular.push(operation),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.regular.is_empty() && self.statics.is_empty()
    }
}

/// A plan whose keys are not yet known.
struct Draft<'a, 'p> {
    planner: &'a mut Planner<'p>,
    table: &'a Arc<Table>,
    operations: Operations,
    conditions: Option<Box<Conditions>>,
}

impl WritePlan {
    pub fn new(planner: &mut Planner, write: &Write) -> Result<Self> {
        let table = planner.table(&write.table)?;
        if !planner.schema.keyspaces.contains_key(&table.keyspace) {
            return Err(Error::Unauthorized(format!("{} keyspace is not user-modifiable.", table.keyspace)));
        }
        let using = Using::plan(planner, table, &write.using)?;
        let conditions = match &write.condition {
            Some(condition) => Some(Box::new(Conditions::plan(planner, table, condition)?)),
            None => None,
        };
        let mut draft = Draft { planner, table, operations: Operations::default(), conditions };
        let (verb, keys) = draft.keys(write)?;
        let Draft { mut operations, conditions, .. } = draft;
        if verb == Verb::Insert {
            // The order of stored cells, which each row would otherwise be sorted into.
            operations.regular.sort_unstable_by_key(|operation| table.columns[operation.position].id);
        }

        let (conditional, counter) = (conditions.is_some(), table.is_counter());
        require!(!(conditional && counter), "Conditional updates are not supported on counter tables");
        if using.timestamp.is_some() {
            require!(!conditional, "Cannot provide custom timestamp for conditional updates");
            require!(!counter, "Cannot provide custom timestamp for counter updates");
        }
        require!(!(counter && using.ttl.is_some()), "Cannot provide custom TTL for counter updates");
        require!(table.view.is_none(), "Cannot directly modify a materialized view");
        let store = planner.context.engine.store(table);
        Ok(Self { table: table.clone(), store, verb, keys, operations, using, conditions })
    }

    /// The materialized views that the write reaches.
    pub fn views(&self) -> Vec<Arc<Table>> {
        self.store.materialized_views()
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn is_conditional(&self) -> bool {
        self.conditions.is_some()
    }

    /// The marker that gives each partition key column, for routing. Empty unless all have one.
    pub fn routing_markers(&self) -> Vec<usize> {
        match &self.keys {
            Keys::Terms(terms) => {
                let terms = &terms[..self.table.partition_key().len()];
                terms.iter().map(Expr::as_marker).collect::<Option<_>>().unwrap_or_default()
            }
            Keys::Json(_) => Vec::new(),
            Keys::Where(restrictions) => restrictions.routing_markers(),
        }
    }
}

impl Draft<'_, '_> {
    fn keys(&mut self, write: &Write) -> Result<(Verb, Keys)> {
        let table = self.table;
        let inserts = matches!(write.kind, WriteKind::Insert { .. } | WriteKind::InsertJson { .. });
        require!(
            !(inserts && table.is_counter()),
            "INSERT statements are not allowed on counter tables, use UPDATE instead"
        );
        Ok(match &write.kind {
            WriteKind::Insert { columns, values } => (Verb::Insert, self.insert(columns, values)?),
            WriteKind::InsertJson { json, default_unset } => {
                for position in table.primary_key().len()..table.columns.len() {
                    self.operations.push(table, Operation { position, action: Action::SetFromJson });
                }
                (Verb::Insert, Keys::Json(Document::plan(self.planner, table, json, *default_unset)?))
            }
            WriteKind::Update(assignments) => {
                for assignment in assignments {
                    let mut column = ColumnPlanner::new(self.planner, table, &assignment.column)?;
                    let operation = column.assignment(&assignment.operation, self.conditions.is_some())?;
                    self.operations.push(table, operation);
                }
                let (relations, only_statics) = (&write.relations, self.only_statics());
                let restrictions =
                    Restrictions::new(self.planner, table, relations, Purpose::Update, only_statics)?;
                (Verb::Update, Keys::Where(restrictions))
            }
            WriteKind::Delete(targets) => (Verb::Delete, self.delete(targets, write)?),
        })
    }

    fn insert(&mut self, names: &[Name], values: &[Term]) -> Result<Keys> {
        require!(names.len() == values.len(), "Unmatched column names/values");
        let table = self.table;
        let mut named = SmallVec::<bool, 64>::from_iter(table.columns.iter().map(|_| false));
        let mut keys: SmallVec<Option<Expr>, 4> = table.primary_key().iter().map(|_| None).collect();
        self.operations.regular.reserve(names.len().saturating_sub(keys.len()));
        for (name, term) in names.iter().zip(values) {
            let mut column = ColumnPlanner::new(self.planner, table, name)?;
            let position = column.position;
            require!(!std::mem::replace(&mut named[position], true), "The column names contains duplicates");
            let value = column.whole(term)?;
            match keys.get_mut(position) {
                Some(key) => *key = Some(value),
                None => self.operations.push(table, Operation { position, action: Action::Set(value) }),
            }
        }

        let (partition_key, clustering) = keys.split_at(table.partition_key().len());
        require_all("partition key parts", table.partition_key(), partition_key)?;
        if !self.only_statics() || clustering.iter().any(Option::is_some) {
            require_all("clustering keys", table.clustering(), clustering)?;
        }
        Ok(Keys::Terms(keys.into_iter().flatten().collect()))
    }

    fn delete(&mut self, targets: &[Target], write: &Write) -> Result<Keys> {
        for target in targets {
            let (Target::Column(name) | Target::Element(name, _) | Target::Field(name, _)) = target;
            let operation = ColumnPlanner::new(self.planner, self.table, name)?.deletion(target)?;
            self.operations.push(self.table, operation);
        }
        let only_statics = self.only_statics();
        let restrictions =
            Restrictions::new(self.planner, self.table, &write.relations, Purpose::Delete, only_statics)?;
        if let Some(conditions) = &self.conditions
            && !restrictions.names_rows()
        {
            let rule = "DELETE statements must restrict all PRIMARY KEY columns with equality relations";
            require!(self.changes_only_statics(), "{rule} in order to delete non static columns");
            require!(
                conditions.regular.is_empty(),
                "{rule} in order to use IF condition on non static columns"
            );
        }
        Ok(Keys::Where(restrictions))
    }

    fn changes_only_statics(&self) -> bool {
        self.operations.regular.is_empty() && !self.operations.statics.is_empty()
    }

    /// Whether the statement has no use for a clustering key.
    fn only_statics(&self) -> bool {
        self.changes_only_statics() && self.conditions.as_ref().is_none_or(|tests| tests.regular.is_empty())
    }
}

fn require_all(what: &str, columns: &[Column], terms: &[Option<Expr>]) -> Result<()> {
    let missing = columns.iter().zip(terms).filter(|(_, term)| term.is_none());
    let missing: Vec<_> = missing.map(|(column, _)| column.name.as_str()).collect();
    require!(missing.is_empty(), "Some {what} are missing: {}", missing.join(", "));
    Ok(())
}
