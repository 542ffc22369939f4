//! The document of an INSERT JSON, as a value for each column.

use std::sync::Arc;

use cql_grammar::Term;

use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::Planner;
use crate::schema::Table;
use crate::types::{CqlType, Json, Value, json_key_name};
use crate::{invalid, require};

pub(super) struct Document {
    text: Expr,
    /// What a column that the document leaves out gets.
    omitted: Value<'static>,
}

impl Document {
    pub fn plan(planner: &mut Planner, table: &Arc<Table>, json: &Term, default_unset: bool) -> Result<Self> {
        let text = Expr::plan(planner, json, Receiver::new(table, &"[json]", &CqlType::Text))?;
        Ok(Self { text, omitted: if default_unset { Value::Unset } else { Value::Null } })
    }

    /// In the order of the table's columns.
    pub fn values<'a>(&'a self, table: &Table, execution: &Execution<'a>) -> Result<&'a [Value<'a>]> {
        let text = match self.text.evaluate(execution)? {
            Value::Bytes(text) => {
                str::from_utf8(text).map_err(|_| invalid!("Invalid UTF-8 in a JSON document"))?
            }
            Value::Null | Value::Unset => "null",
        };
        let undecodable =
            |cause: &str| invalid!("Could not decode JSON string as a map: {cause}. (String was: {text})");
        execution.memory.take(Json::tree_bytes(text))?;
        let json = Json::parse(text).map_err(|cause| undecodable(&cause))?;
        require!(json != Json::Null, "Got null for INSERT JSON values");
        let Json::Object(members) = json else { return Err(undecodable("it is not an object")) };

        let values = execution.arena.alloc_slice_fill_copy(table.columns.len(), self.omitted);
        let mut set = |name: &str, member: &Json| -> Result<()> {
            let position = table
                .position(name)
                .ok_or_else(|| invalid!("JSON values map contains unrecognized column: {name}"))?;
            let value = table.columns[position]
                .ty
                .from_json(member, execution.arena)
                .map_err(|cause| invalid!("Error decoding JSON value for {name}: {cause}"))?;
            values[position] = value.map_or(Value::Null, Value::Bytes);
            Ok(())
        };
        // Of two keys for one column, Cassandra takes the one that it had to unquote or lower-case.
        let mut respelled = Vec::new();
        for (key, member) in &members {
            match json_key_name(key) {
                name if name == *key => set(&name, member)?,
                name => respelled.push((name, member)),
            }
        }
        respelled.into_iter().try_for_each(|(name, member)| set(&name, member))?;
        Ok(values)
    }
}
