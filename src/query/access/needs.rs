//! The permissions that each statement needs.
//!
//! No match here has a `_` arm for statements, so a new one must say what it needs.

use cql_grammar::{Permission, Resource, SchemaStatement};

use crate::auth::{Rights, User};
use crate::base::{Error, Result};
use crate::query::Context;
use crate::query::select::{MaskUse, SelectPlan};
use crate::query::statement::{Plan, Planned};
use crate::query::write::WritePlan;
use crate::schema::{Schema, Table};

/// Returns whether the role must see masked columns through their masks.
#[inline]
pub fn authorize(planned: &Planned, user: Option<&User>, context: &Context) -> Result<bool> {
    let Some(user) = user else { return Ok(false) };
    let check = || user.check(&context.engine, |rights| authorize_plan(&planned.plan, rights));
    match planned.serial {
        Some(serial) => user.remembering(serial, check),
        None => check(),
    }
}

fn authorize_plan(plan: &Plan, rights: &Rights) -> Result<bool> {
    match plan {
        Plan::Select(plan) => authorize_select(plan, rights),
        Plan::Write(plan) => authorize_write(plan, rights),
        Plan::Batch(plan) => plan
            .writes()
            .iter()
            .try_fold(false, |masked, write| Ok(authorize_write(write, rights)? || masked)),
        // USE and DESCRIBE are open to every role. The others are checked as they run.
        Plan::Direct => Ok(false),
    }
}

fn authorize_select(plan: &SelectPlan, rights: &Rights) -> Result<bool> {
    let (table, MaskUse { is_selected, searched }) = (plan.table(), plan.mask_use());
    let resource = resource_of(table);
    // A trace has the values of its statement, whatever protects their table.
    if &*table.keyspace == "system_traces" {
        return Ok(!rights.has(Permission::Select, &resource));
    }
    // As in Cassandra, a view is read with the SELECT of its base, but has its own UNMASK and SELECT_MASKED.
    if let Some(view) = &table.view {
        rights.require(Permission::Select, &Resource::table(&table.keyspace, &view.base))?;
    } else if !is_public(table) {
        rights.require(Permission::Select, &resource)?;
    }
    if (!is_selected && searched.is_empty()) || rights.has(Permission::Unmask, &resource) {
        return Ok(false);
    }
    if !searched.is_empty() && !rights.has(Permission::SelectMasked, &resource) {
        let names: Vec<_> = searched.iter().map(|&position| table.columns[position].name.as_str()).collect();
        return Err(Error::Unauthorized(format!(
            "User {} has no UNMASK nor SELECT_MASKED permission on table {}.{}, cannot query masked columns [{}]",
            rights.name(),
            table.keyspace,
            table.name,
            names.join(", ")
        )));
    }
    Ok(true)
}

/// A condition that fails shows what it has read. Returns whether that must be masked.
fn authorize_write(plan: &WritePlan, rights: &Rights) -> Result<bool> {
    let resource = resource_of(plan.table());
    rights.require(Permission::Modify, &resource)?;
    // As in Cassandra, where keeping up a view counts as reading its base and writing to it.
    let views = plan.views();
    if plan.is_conditional() || !views.is_empty() {
        rights.require(Permission::Select, &resource)?;
    }
    views.iter().try_for_each(|view| rights.require(Permission::Modify, &resource_of(view)))?;
    Ok(plan.is_conditional() && !rights.has(Permission::Unmask, &resource))
}

/// `keyspace` is the one that the statement is about.
pub fn authorize_schema(
    statement: &SchemaStatement,
    keyspace: &str,
    schema: &Schema,
    rights: &Rights,
) -> Result<()> {
    use Permission::{Alter, Create, Drop, Modify};
    use SchemaStatement::*;
    let (whole, tables) = (Resource::Keyspace(keyspace.into()), Resource::AllTables(keyspace.into()));
    let (permission, resource) = match statement {
        CreateKeyspace { .. } => (Create, Resource::AllKeyspaces),
        AlterKeyspace { .. } => (Alter, whole),
        DropKeyspace { .. } => (Drop, whole),
        CreateTable(_) | CreateType { .. } => (Create, tables),
        AlterType { .. } => (Alter, tables),
        DropType { .. } => (Drop, tables),
        AlterTable { name, .. } => (Alter, Resource::table(keyspace, &name.name)),
        DropTable { name, .. } => (Drop, Resource::table(keyspace, &name.name)),
        Truncate(name) => (Modify, Resource::table(keyspace, &name.name)),
        CreateIndex(create) => (Alter, Resource::table(keyspace, &create.table.name)),
        CreateView(create) => (Alter, Resource::table(keyspace, &create.base.name)),
        AlterView { name, .. } | DropView { name, .. } => {
            let table = schema.keyspaces.get(keyspace).and_then(|found| found.tables.get(&*name.name));
            let Some(base) = table.and_then(|table| schema.base_of(table)) else { return Ok(()) };
            (Alter, resource_of(base))
        }
        DropIndex { name, .. } => {
            match schema.keyspaces.get(keyspace).and_then(|found| found.index(&name.name)) {
                Some((table, _)) => (Alter, resource_of(table)),
                None => return Ok(()),
            }
        }
    };
    rights.require(permission, &resource)
}

fn resource_of(table: &Table) -> Resource<'_> {
    Resource::table(&table.keyspace, &table.name)
}

/// Whether every role may read the table, since drivers and cqlsh do so unasked.
fn is_public(table: &Table) -> bool {
    match &*table.keyspace {
        "system" => {
            matches!(&*table.name, "local" | "peers" | "peers_v2" | "size_estimates" | "table_estimates")
        }
        "system_schema" | "system_virtual_schema" => true,
        _ => false,
    }
}
