//! What planning one statement can see, and what it gathers: bind markers and warnings.

use std::sync::Arc;

use cql_grammar::QualifiedName;

use super::Context;
use crate::base::{Error, Result};
use crate::invalid;
use crate::schema::{Keyspace, Schema, Table};
use crate::types::CqlType;

pub struct Planner<'a> {
    pub context: &'a Context,
    pub schema: &'a Schema,
    /// The connection's keyspace.
    pub keyspace: Option<&'a str>,
    /// By the marker's place in the text. Planning a marker's term fills its slot.
    pub markers: Vec<Option<BindMarker>>,
    /// Sent with every execution of the plan.
    pub warnings: Vec<String>,
    /// The markers stand for literals, and so may lie inside a collection.
    pub is_template: bool,
}

#[derive(Clone, Debug)]
pub struct BindMarker {
    pub table: Arc<Table>,
    pub name: String,
    pub ty: CqlType,
    /// Set for the list of `IF c IN ?`, the one collection that may hold nulls.
    pub nullable_items: bool,
    /// Whether its type follows from its receiver's, and owes nothing to inference.
    pub has_given_type: bool,
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a Context, schema: &'a Schema, keyspace: Option<&'a str>, markers: usize) -> Self {
        Self {
            context,
            schema,
            keyspace,
            markers: vec![None; markers],
            warnings: Vec::new(),
            is_template: false,
        }
    }

    /// The keyspace that a name is in, whether or not it exists.
    pub fn keyspace_name<'n>(&self, name: &'n QualifiedName) -> Result<&'n str>
    where
        'a: 'n,
    {
        name.keyspace.as_deref().or(self.keyspace).ok_or_else(|| {
            invalid!(
                "No keyspace has been specified. USE a keyspace, or explicitly specify keyspace.tablename"
            )
        })
    }

    /// A user's keyspace, or one of the node's own.
    pub fn find_keyspace(&self, name: &str) -> Option<&'a Arc<Keyspace>> {
        self.schema.keyspaces.get(name).or_else(|| self.context.system.keyspace(name))
    }

    pub fn table(&self, name: &QualifiedName) -> Result<&'a Arc<Table>> {
        let keyspace = self.keyspace_name(name)?;
        let keyspace =
            self.find_keyspace(keyspace).ok_or_else(|| invalid!("keyspace {keyspace} does not exist"))?;
        keyspace.tables.get(&*name.name).ok_or_else(|| invalid!("table {} does not exist", name.name))
    }

    /// Accepts, with a warning, what Cassandra would refuse.
    pub fn extension(&mut self, refusal: Error) -> Result<()> {
        self.warnings.push(self.context.extension(refusal)?);
        Ok(())
    }
}

/// The place in the table of a column that a statement names.
pub fn column_position(table: &Table, name: &str) -> Result<usize> {
    table.position(name).ok_or_else(|| {
        let [name, keyspace, table] = [name, &table.keyspace, &table.name].map(cql_grammar::quote_name);
        invalid!("Undefined column name {name} in table {keyspace}.{table}")
    })
}
