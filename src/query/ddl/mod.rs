//! Statements that change the schema, and TRUNCATE.
//!
//! # Invariants
//!
//! 1. A statement is checked against the very copy of the schema that it edits, so two never race, and one
//!    that fails half-way leaves nothing behind.
//! 2. A statement that changes nothing answers Void, as in Cassandra, and so raises no event.
//! 3. The node's own keyspaces are never edited.

mod alter_table;
mod attached;
mod column;
mod create_table;
mod index;
mod keyspace;
mod mask;
mod options;
mod properties;
mod replication;
mod type_budget;
mod user_type;
mod view;
mod view_filter;

use std::sync::Arc;

use cql_grammar::SchemaStatement;
use itertools::Itertools;

use super::execution::{Execution, Outcome, Reply};
use super::planner::Planner;
use super::{Context, access};
use crate::base::{Error, Result};
use crate::protocol::{SchemaChange, SchemaChangeKind, SchemaObject};
use crate::schema::{Keyspace, Schema, StorageId, SystemKeyspace, Table};
use crate::{invalid, require};

/// Builds an [`Error::Config`] from a format string.
macro_rules! misconfigured {
    ($($format:tt)*) => { $crate::base::Error::Config(format!($($format)*)) };
}

/// Returns an [`Error::Config`] unless the condition holds.
macro_rules! require_config {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::query::ddl::misconfigured!($($format)*));
        }
    };
}

use {misconfigured, require_config};

/// What a statement did, if anything, to an object of its keyspace.
type Effect = Option<(SchemaChangeKind, SchemaObject)>;

/// One statement's work on a copy of the schema.
struct Edit<'a> {
    context: &'a Context,
    schema: &'a mut Schema,
    /// The name of the keyspace that the statement is about, which may not exist.
    keyspace: &'a str,
    execution: &'a Execution<'a>,
    warnings: Vec<String>,
}

/// Schema statements have no lasting plan: each is checked against the schema that it changes.
pub fn run(
    planner: &Planner,
    statement: &SchemaStatement,
    execution: &Execution,
    reply: &mut Reply,
) -> Result<Outcome> {
    execution.io.must_wait()?;
    let context = execution.context;
    let keyspace = keyspace_of(planner, statement)?;
    protect_system_keyspaces(keyspace, statement)?;
    let (effect, warnings) = context.engine.change_schema(|schema| {
        if let Some(user) = execution.user {
            access::authorize_schema(statement, keyspace, schema, &user.rights_in(&schema.roles)?)?;
        }
        let mut edit = Edit { context, schema, keyspace, execution, warnings: Vec::new() };
        let effect = edit.apply(statement)?;
        match effect {
            Some((SchemaChangeKind::Created, _)) => {
                access::grant_to_creator(edit.schema, keyspace, statement, execution)
            }
            Some((SchemaChangeKind::Dropped, _)) => access::follow_drop(edit.schema, keyspace, context),
            _ => {}
        }
        Ok((effect, edit.warnings))
    })?;
    reply.warnings.extend(warnings);
    Ok(effect.map_or(Outcome::Void, |effect| {
        let effects = [effect].into_iter().chain(view::altered_with(
            statement,
            keyspace,
            planner.schema,
            &context.engine.schema(),
        ));
        let change = |(kind, object)| SchemaChange { kind, keyspace: keyspace.to_owned(), object };
        Outcome::SchemaChange(effects.map(change).collect())
    }))
}

fn keyspace_of<'a>(planner: &Planner<'a>, statement: &'a SchemaStatement) -> Result<&'a str> {
    use SchemaStatement::*;
    match statement {
        CreateKeyspace { name, .. } | AlterKeyspace { name, .. } | DropKeyspace { name, .. } => Ok(name),
        CreateTable(create) => planner.keyspace_name(&create.name),
        CreateIndex(create) => planner.keyspace_name(&create.table),
        CreateView(create) => planner.keyspace_name(&create.name),
        AlterTable { name, .. }
        | AlterView { name, .. }
        | DropView { name, .. }
        | DropTable { name, .. }
        | Truncate(name)
        | CreateType { name, .. }
        | AlterType { name, .. }
        | DropType { name, .. }
        | DropIndex { name, .. } => planner.keyspace_name(name),
    }
}

fn protect_system_keyspaces(keyspace: &str, statement: &SchemaStatement) -> Result<()> {
    use SchemaStatement::*;
    let Some(kind) = SystemKeyspace::named(keyspace) else { return Ok(()) };
    let replicated = kind == SystemKeyspace::Replicated;
    let whole = || format!("all tables in {keyspace}");
    let (verb, resource) = match statement {
        Truncate(_) | AlterView { .. } | DropView { .. } => return Ok(()),
        CreateKeyspace { .. } | AlterKeyspace { .. } | DropIndex { .. } if replicated => return Ok(()),
        CreateKeyspace { .. } | DropIndex { .. } => {
            return Err(invalid!("System keyspace '{keyspace}' is not user-modifiable"));
        }
        AlterKeyspace { .. } => ("ALTER", format!("keyspace {keyspace}")),
        DropKeyspace { .. } => ("DROP", format!("keyspace {keyspace}")),
        CreateTable(_) | CreateType { .. } => ("CREATE", whole()),
        AlterType { .. } => ("ALTER", whole()),
        DropType { .. } => ("DROP", whole()),
        AlterTable { name, .. } => ("ALTER", format!("table {keyspace}.{}", name.name)),
        CreateIndex(create) => ("ALTER", format!("table {keyspace}.{}", create.table.name)),
        CreateView(create) => ("ALTER", format!("table {keyspace}.{}", create.base.name)),
        DropTable { name, .. } => ("DROP", format!("table {keyspace}.{}", name.name)),
    };
    Err(Error::Unauthorized(if replicated {
        format!("Cannot {verb} <{resource}>")
    } else {
        format!("{keyspace} keyspace is not user-modifiable.")
    }))
}

impl Edit<'_> {
    fn apply(&mut self, statement: &SchemaStatement) -> Result<Effect> {
        use SchemaStatement::*;
        if !matches!(statement, Truncate(_)) {
            keyspace::check_name(self.keyspace)?;
        }
        match statement {
            CreateKeyspace { if_not_exists, properties, .. } => {
                self.create_keyspace(*if_not_exists, properties)
            }
            AlterKeyspace { if_exists, properties, .. } => self.alter_keyspace(*if_exists, properties),
            DropKeyspace { if_exists, .. } => self.drop_keyspace(*if_exists),
            CreateTable(create) => self.create_table(create),
            AlterTable { name, if_exists, change } => self.alter_table(&name.name, *if_exists, change),
            DropTable { name, if_exists } => self.drop_table(&name.name, *if_exists),
            Truncate(name) => self.truncate(&name.name),
            CreateType { name, if_not_exists, fields } => {
                self.create_type(&name.name, *if_not_exists, fields)
            }
            AlterType { name, if_exists, change } => self.alter_type(&name.name, *if_exists, change),
            DropType { name, if_exists } => self.drop_type(&name.name, *if_exists),
            CreateIndex(create) => self.create_index(create),
            DropIndex { name, if_exists } => self.drop_index(&name.name, *if_exists),
            CreateView(create) => self.create_view(create),
            AlterView { name, if_exists, properties } => self.alter_view(&name.name, *if_exists, properties),
            DropView { name, if_exists } => self.drop_view(&name.name, *if_exists),
        }
    }

    fn drop_table(&mut self, name: &str, if_exists: bool) -> Result<Effect> {
        if self.find_table(name).is_none() {
            return nothing_if(if_exists, self.no_table(name));
        }
        require!(
            self.find_view(name).is_none(),
            "Cannot use DROP TABLE on a materialized view. Please use DROP MATERIALIZED VIEW instead."
        );
        let views = self.views_of(name).iter().map(|view| &*view.name).join(", ");
        require!(
            views.is_empty(),
            "Cannot drop a table when materialized views still depend on it ({views})"
        );
        self.keyspace_mut()?.tables.remove(name);
        Ok(Some((SchemaChangeKind::Dropped, SchemaObject::Table(name.to_owned()))))
    }

    /// Takes constant time: the table and its views get new storage ids, and the engine retires the old ones.
    fn truncate(&mut self, name: &str) -> Result<Effect> {
        let keyspace = self.keyspace;
        let own = self.context.system.keyspace(keyspace);
        let tables = &(self.find_keyspace().or(own))
            .ok_or_else(|| invalid!("keyspace {keyspace} does not exist"))?
            .tables;
        let table = tables.get(name).ok_or_else(|| invalid!("table {name} does not exist"))?;
        require!(own.is_none(), "Truncation is not supported by table {keyspace}.{name}");
        require!(
            table.view.is_none(),
            "Cannot TRUNCATE materialized view directly; must truncate base table instead"
        );
        for table in self.views_of(name).into_iter().chain([table.clone()]) {
            self.put_table(Table { storage_id: StorageId::random(), ..Table::clone(&table) })?;
        }
        Ok(None)
    }

    fn find_keyspace(&self) -> Option<&Arc<Keyspace>> {
        self.schema.keyspaces.get(self.keyspace)
    }

    fn existing_keyspace(&self) -> Result<&Arc<Keyspace>> {
        self.find_keyspace().ok_or_else(|| no_keyspace(self.keyspace))
    }

    fn keyspace_mut(&mut self) -> Result<&mut Keyspace> {
        self.schema
            .keyspaces
            .get_mut(self.keyspace)
            .map(Arc::make_mut)
            .ok_or_else(|| no_keyspace(self.keyspace))
    }

    fn find_table(&self, name: &str) -> Option<&Arc<Table>> {
        self.find_keyspace()?.tables.get(name)
    }

    fn no_table(&self, name: &str) -> Error {
        invalid!("Table '{}.{name}' doesn't exist", self.keyspace)
    }

    fn put_table(&mut self, table: Table) -> Result<()> {
        self.keyspace_mut()?.tables.insert(table.name.clone(), Arc::new(table));
        Ok(())
    }

    fn update_table(&mut self, table: Table) -> Result<Effect> {
        if self.find_table(&table.name).is_some_and(|before| **before == table) {
            return Ok(None);
        }
        let object = SchemaObject::Table(table.name.clone());
        self.put_table(table)?;
        Ok(Some((SchemaChangeKind::Updated, object)))
    }

    /// Accepts, with a warning, what Cassandra would refuse.
    fn extension(&mut self, refusal: Error) -> Result<()> {
        self.warnings.push(self.context.extension(refusal)?);
        Ok(())
    }
}

fn no_keyspace(name: &str) -> Error {
    invalid!("Keyspace '{name}' doesn't exist")
}

/// The end of a statement whose `IF [NOT] EXISTS`, if it has one, excuses the `error`.
fn nothing_if(excused: bool, error: Error) -> Result<Effect> {
    if excused { Ok(None) } else { Err(error) }
}

/// Whether a keyspace, table or index may have this name.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_plain_character)
}

fn is_plain_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Names travel as the protocol's `[string]`, whose length has 16 bits.
fn check_name_length(name: &str) -> Result<()> {
    let max = u16::MAX;
    require!(name.len() <= max.into(), "A name may have at most {max} bytes, but one has {}", name.len());
    Ok(())
}
