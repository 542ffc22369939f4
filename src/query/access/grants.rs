//! GRANT and REVOKE of permissions, and the grants that come and go with a keyspace or table.

use std::sync::Arc;

use cql_grammar::{Grant, Permission, Permissions, Resource, SchemaStatement};

use super::{Request, exists};
use crate::base::{Error, Result};
use crate::query::Context;
use crate::query::execution::Execution;
use crate::query::planner::Planner;
use crate::schema::{Role, Roles, Schema, SystemKeyspace};
use crate::{invalid, require};

impl Request<'_> {
    pub(super) fn grant(&self, roles: &mut Roles, grant: &Grant, warnings: &mut Vec<String>) -> Result<()> {
        let (role, resource) = self.grantee(roles, grant)?;
        let kind = resource.keyspace().and_then(SystemKeyspace::named);
        let changes_data = |permission| !matches!(permission, Permission::Select | Permission::Alter);
        if kind.is_some_and(|kind| kind != SystemKeyspace::Virtual)
            && !matches!(resource, Resource::Functions(_))
            && grant.permissions.iter().any(changes_data)
        {
            return Err(Error::Unauthorized(
                "Granting permissions on system keyspaces is strictly limited, this operation is not permitted".into(),
            ));
        }
        self.require_authorizer("GRANT")?;
        let before = role.granted(&resource);
        role.set_granted(&resource, before | grant.permissions);
        warnings.extend(idle_warning(grant, "already", grant.permissions & before, &resource));
        Ok(())
    }

    pub(super) fn revoke(&self, roles: &mut Roles, grant: &Grant, warnings: &mut Vec<String>) -> Result<()> {
        let (role, resource) = self.grantee(roles, grant)?;
        self.require_authorizer("REVOKE")?;
        let before = role.granted(&resource);
        role.set_granted(&resource, before - grant.permissions);
        warnings.extend(idle_warning(grant, "not", grant.permissions - before, &resource));
        Ok(())
    }

    /// A role can give or take only what it has itself.
    fn grantee<'r>(&self, roles: &'r mut Roles, grant: &Grant) -> Result<(&'r mut Role, Resource<'static>)> {
        let resource = self.qualified(&grant.resource)?;
        for permission in [Permission::Authorize].into_iter().chain(grant.permissions.iter()) {
            self.rights.require(permission, &resource)?;
        }
        let role = roles.get_mut(&grant.role).ok_or_else(|| invalid!("Role {} doesn't exist", grant.role))?;
        require!(exists(&self.planner, &resource), "Resource {resource} doesn't exist");
        Ok((role, resource))
    }
}

/// Names the permissions for which the statement has changed nothing.
fn idle_warning(grant: &Grant, adverb: &str, idle: Permissions, resource: &Resource) -> Option<String> {
    let names: Vec<_> = idle.iter().map(Permission::name).collect();
    (!names.is_empty())
        .then(|| format!("Role '{}' was {adverb} granted {} on {resource}", grant.role, names.join(", ")))
}

/// To be called once `statement` has created something in `keyspace`.
pub fn grant_to_creator(
    schema: &mut Schema,
    keyspace: &str,
    statement: &SchemaStatement,
    execution: &Execution,
) {
    let Some(user) = execution.user.filter(|_| execution.context.keeps_grants()) else { return };
    let created: &[Resource] = match statement {
        SchemaStatement::CreateKeyspace { .. } => {
            &[Resource::Keyspace(keyspace.into()), Resource::Functions(keyspace.into())]
        }
        SchemaStatement::CreateTable(create) => &[Resource::table(keyspace, &create.name.name)],
        _ => &[],
    };
    created.iter().for_each(|resource| Arc::make_mut(&mut schema.roles).grant_all(user.name(), resource));
}

/// To be called once something in `keyspace` is dropped, so that whatever next has its name starts with no grants.
pub fn follow_drop(schema: &mut Schema, keyspace: &str, context: &Context) {
    let mut roles = Roles::clone(&schema.roles);
    let planner = Planner::new(context, schema, None, 0);
    roles.revoke_where(|resource| resource.keyspace() == Some(keyspace) && !exists(&planner, resource));
    schema.roles = Arc::new(roles);
}
