//! Access control: the permissions that each statement needs, and the statements that manage roles.
//!
//! # Invariants
//!
//! 1. Permissions are checked each time a statement runs, never when it is prepared: a plan serves every role.
//!    A connection may remember its verdict on a prepared plan, since a change of roles retires every plan.
//! 2. A statement that changes the catalog is checked against the very copy that it edits.
//! 3. A request has no user only where no login is asked for, or where the node itself makes it.

mod grants;
mod list;
mod needs;
mod roles;

use std::sync::Arc;

use cql_grammar::{AccessStatement, Password, Resource, Statement};

pub use grants::{follow_drop, grant_to_creator};
pub use needs::{authorize, authorize_schema};

use super::execution::{Execution, Outcome, Reply};
use super::planner::Planner;
use crate::auth::{self, Rights};
use crate::base::settings::Authenticator;
use crate::base::{Error, Io, Result};
use crate::protocol::{Attempt, Operation};
use crate::schema::{Roles, Schema};
use crate::{invalid, require};

/// One statement's view of the catalog, and who has sent it.
struct Request<'a> {
    planner: Planner<'a>,
    rights: Rights,
}

pub fn run(
    statement: &AccessStatement,
    keyspace: Option<&str>,
    execution: &Execution,
    reply: &mut Reply,
) -> Result<Outcome> {
    let context = execution.context;
    if context.settings.authenticator == Authenticator::AllowAll {
        require!(
            statement.password().is_none(),
            "org.apache.cassandra.auth.CassandraRoleManager doesn't support PASSWORD without \
             `authenticator: PasswordAuthenticator`"
        );
        return Err(Error::Unauthorized(
            "You have to be logged in and not anonymous to perform this request".into(),
        ));
    }
    execution.io.must_wait()?;
    let schema = context.engine.schema();
    let request = Request::new(&schema, keyspace, execution)?;
    match statement {
        AccessStatement::ListUsers => return request.list_users(reply),
        AccessStatement::ListRoles { of, recursive } => {
            return request.list_roles(of.as_deref(), *recursive, reply);
        }
        AccessStatement::ListPermissions { permissions, on, of, recursive } => {
            return request.list_permissions(*permissions, on.as_ref(), of.as_deref(), *recursive, reply);
        }
        _ => {}
    }
    // Hashed before the catalog is locked, and not at all for a statement that a first try refuses.
    let salted_hash = match statement.password() {
        Some(password) => {
            request.changed_roles(statement, None, &mut Vec::new())?;
            Some(salted_hash(password, &mut reply.warnings)?)
        }
        None => None,
    };
    execution.check_wanted()?;
    context.engine.change_schema(|schema| {
        let request = Request::new(schema, keyspace, execution)?;
        let roles = request.changed_roles(statement, salted_hash, &mut reply.warnings)?;
        schema.roles = Arc::new(roles);
        Ok(())
    })?;
    auth::remove_outdated_password_file(&context.engine.schema().roles, &context.settings)?;
    Ok(Outcome::Void)
}

/// What PREPARE may keep of a statement that has a clear password: the same, but with its hash.
pub fn without_clear_password(
    text: &str,
    statement: &Statement,
    io: Io,
    attempt: &mut Attempt,
) -> Result<Option<String>> {
    let Statement::Access(statement) = statement else { return Ok(None) };
    let Some(Password::Clear(password)) = statement.password() else { return Ok(None) };
    attempt.operation = Operation::Password;
    io.must_wait()?;
    Ok(Some(cql_grammar::with_hashed_password(text, &auth::hash(password)?)))
}

fn salted_hash(password: &Password, warnings: &mut Vec<String>) -> Result<String> {
    match password {
        Password::Clear(text) => {
            if text.len() > auth::PASSWORD_BYTES_USED {
                warnings
                    .push(format!("Only the first {} bytes of a password count", auth::PASSWORD_BYTES_USED));
            }
            auth::hash(text)
        }
        Password::Hashed(text) => Ok(text.to_string()),
    }
}

impl<'a> Request<'a> {
    fn new(schema: &'a Schema, keyspace: Option<&'a str>, execution: &Execution<'a>) -> Result<Self> {
        let rights =
            execution.user.map_or_else(|| Ok(Rights::of_node()), |user| user.rights_in(&schema.roles))?;
        Ok(Self { planner: Planner::new(execution.context, schema, keyspace, 0), rights })
    }

    fn roles(&self) -> &'a Roles {
        &self.planner.schema.roles
    }

    /// The roles as the statement leaves them. `salted_hash` stands for its password.
    fn changed_roles(
        &self,
        statement: &AccessStatement,
        salted_hash: Option<String>,
        warnings: &mut Vec<String>,
    ) -> Result<Roles> {
        use AccessStatement::*;
        let mut roles = self.roles().clone();
        match statement {
            CreateRole { name, if_not_exists, options } => {
                self.create_role(&mut roles, name, *if_not_exists, (options, salted_hash))
            }
            AlterRole { name, if_exists, options } => {
                self.alter_role(&mut roles, name, *if_exists, (options, salted_hash))
            }
            DropRole { name, if_exists } => self.drop_role(&mut roles, name, *if_exists),
            GrantRole { role, member } => self.grant_role(&mut roles, role, member),
            RevokeRole { role, member } => self.revoke_role(&mut roles, role, member),
            Grant(grant) => self.grant(&mut roles, grant, warnings),
            Revoke(grant) => self.revoke(&mut roles, grant, warnings),
            ListUsers | ListRoles { .. } | ListPermissions { .. } => Ok(()),
        }?;
        if let CreateRole { options, .. } | AlterRole { options, .. } = statement {
            self.note_extensions(options, warnings)?;
        }
        Ok(roles)
    }

    /// A table's name may rely on the connection's keyspace.
    fn qualified(&self, resource: &Resource) -> Result<Resource<'static>> {
        match resource {
            Resource::Table(table) => {
                Ok(Resource::table(self.planner.keyspace_name(table)?, &table.name).to_static())
            }
            Resource::Functions(_) | Resource::Function(..) if resource.keyspace() == Some("system") => {
                Err(invalid!("Altering permissions on builtin functions is not supported"))
            }
            Resource::Function(..) => Err(invalid!("Ilion does not support user-defined functions")),
            Resource::MBeans => Err(invalid!("Ilion does not support JMX, and has no MBeans")),
            _ => Ok(resource.to_static()),
        }
    }

    fn require_authorizer(&self, operation: &str) -> Result<()> {
        require!(
            self.planner.context.keeps_grants(),
            "{operation} operation is not supported by AllowAllAuthorizer"
        );
        Ok(())
    }
}

fn exists(planner: &Planner, resource: &Resource) -> bool {
    let keyspace = resource.keyspace().and_then(|name| planner.find_keyspace(name));
    match resource {
        Resource::AllKeyspaces | Resource::AllRoles | Resource::AllFunctions => true,
        Resource::Keyspace(_) | Resource::AllTables(_) | Resource::Functions(_) => keyspace.is_some(),
        Resource::Table(table) => planner.table(table).is_ok(),
        Resource::Role(name) => planner.schema.roles.get(name).is_some(),
        Resource::Function(..) | Resource::MBeans => false,
    }
}
