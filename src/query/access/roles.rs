//! CREATE, ALTER and DROP ROLE, and GRANT and REVOKE of roles.
//!
//! As in Cassandra, a statement's permissions are checked before anything else about it, so that its errors tell
//! nobody else which roles exist.

use std::sync::Arc;

use cql_grammar::{Password, Permission, Resource, RoleOptions};

use super::Request;
use crate::auth;
use crate::base::{Error, Result};
use crate::schema::{Role, Roles};
use crate::{invalid, require};

/// Every change of the catalog writes all roles again.
const NAME_BYTES_MAX: usize = 256;

/// A statement's options, and the hash of their password.
type Options<'a> = (&'a RoleOptions<'a>, Option<String>);

fn allow(condition: bool, refusal: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Unauthorized(refusal.into())) }
}

fn apply(role: &mut Role, (options, salted_hash): Options) {
    role.is_superuser = options.superuser.unwrap_or(role.is_superuser);
    role.can_login = options.login.unwrap_or(role.can_login);
    role.salted_hash = salted_hash.or(role.salted_hash.take());
}

impl Request<'_> {
    pub(super) fn create_role(
        &self,
        roles: &mut Roles,
        name: &str,
        if_not_exists: bool,
        options: Options,
    ) -> Result<()> {
        self.require_privilege(Permission::Create, &Resource::AllRoles)?;
        allow(
            options.0.superuser != Some(true) || self.rights.is_superuser(),
            "Only superusers can create a role with superuser status",
        )?;
        self.check_options(options.0)?;
        require!(!name.is_empty(), "Role name can't be an empty string");
        require!(
            name.len() <= NAME_BYTES_MAX,
            "A role's name may have at most {NAME_BYTES_MAX} bytes, but this has {}",
            name.len()
        );
        if roles.get(name).is_some() {
            require!(if_not_exists, "{name} already exists");
            return Ok(());
        }
        let mut role = Role::powerless();
        apply(&mut role, options);
        roles.by_name.insert(name.into(), Arc::new(role));
        if self.planner.context.keeps_grants() {
            roles.grant_all(self.rights.name(), &Resource::Role(name.into()));
        }
        Ok(())
    }

    pub(super) fn alter_role(
        &self,
        roles: &mut Roles,
        name: &str,
        if_exists: bool,
        options: Options,
    ) -> Result<()> {
        let (given, is_superuser) = (options.0, self.rights.is_superuser());
        if given.superuser.is_some() {
            allow(
                !roles.held_by(self.rights.name()).contains_key(name),
                "You aren't allowed to alter your own superuser status or that of a role granted to you",
            )?;
            allow(is_superuser, "Only superusers are allowed to alter superuser status")?;
        }
        if !is_superuser {
            allow(
                given.data_centers.is_none(),
                "Only superusers are allowed to alter access to datacenters.",
            )?;
            allow(
                given.cidr_groups.is_none(),
                "Only superusers are allowed to alter access from CIDR groups.",
            )?;
            if name == self.rights.name() {
                allow(given.login.is_none(), "You aren't allowed to alter LOGIN")?;
                allow(!given.custom, "You aren't allowed to alter OPTIONS")?;
            } else {
                self.require_privilege(Permission::Alter, &Resource::Role(name.into()))?;
            }
        }
        self.check_options(given)?;
        require!(*given != RoleOptions::default(), "ALTER [ROLE|USER] can't be empty");
        match roles.get_mut(name) {
            Some(role) => apply(role, options),
            None if if_exists => {}
            None => return Err(invalid!("Role {name} doesn't exist")),
        }
        Ok(())
    }

    pub(super) fn drop_role(&self, roles: &mut Roles, name: &str, if_exists: bool) -> Result<()> {
        self.require_privilege(Permission::Drop, &Resource::Role(name.into()))?;
        allow(
            self.rights.is_superuser() || !roles.is_superuser(name),
            "Only superusers can drop a role with superuser status",
        )?;
        require!(if_exists || roles.get(name).is_some(), "{name} doesn't exist");
        require!(name != self.rights.name(), "Cannot DROP primary role for current login");
        roles.remove(name);
        Ok(())
    }

    pub(super) fn grant_role(&self, roles: &mut Roles, role: &str, member: &str) -> Result<()> {
        let member_of = &mut self.member_to_change(roles, role, member)?.member_of;
        for (inner, outer) in [(member, role), (role, member)] {
            require!(!self.roles().held_by(inner).contains_key(outer), "{inner} is a member of {outer}");
        }
        member_of.insert(role.into());
        Ok(())
    }

    pub(super) fn revoke_role(&self, roles: &mut Roles, role: &str, member: &str) -> Result<()> {
        let was_member = self.member_to_change(roles, role, member)?.member_of.remove(role);
        require!(was_member || role == member, "{member} is not a member of {role}");
        Ok(())
    }

    fn member_to_change<'r>(&self, roles: &'r mut Roles, role: &str, member: &str) -> Result<&'r mut Role> {
        self.require_privilege(Permission::Authorize, &Resource::Role(role.into()))?;
        require!(roles.get(role).is_some(), "{role} doesn't exist");
        roles.get_mut(member).ok_or_else(|| invalid!("{member} doesn't exist"))
    }

    fn require_privilege(&self, permission: Permission, resource: &Resource) -> Result<()> {
        let name = self.rights.name();
        allow(
            self.rights.has(permission, resource),
            &format!("User {name} does not have sufficient privileges to perform the requested operation"),
        )
    }

    /// Refuses a limit on a role that the node would not enforce.
    fn check_options(&self, options: &RoleOptions) -> Result<()> {
        require!(!options.custom, "org.apache.cassandra.auth.CassandraRoleManager doesn't support OPTIONS");
        if let Some(Password::Hashed(salted_hash)) = &options.password {
            auth::check_hash(salted_hash)?;
        }
        let own = &self.planner.context.settings.data_center;
        require!(
            options
                .data_centers
                .as_ref()
                .is_none_or(|names| names.is_empty() || names.iter().any(|name| name == own)),
            "Invalid value(s) for DATACENTERS: Ilion cannot keep a role out of its one data centre, {own}"
        );
        require!(
            options.cidr_groups.as_ref().is_none_or(Vec::is_empty),
            "Ilion does not support CIDR groups: a role can log in from any address"
        );
        Ok(())
    }

    /// Accepts, with a warning, the options that only Cassandra would refuse.
    pub(super) fn note_extensions(&self, options: &RoleOptions, warnings: &mut Vec<String>) -> Result<()> {
        let context = self.planner.context;
        if matches!(&options.password, Some(Password::Hashed(hash)) if !hash.starts_with("$2a$")) {
            warnings.push(context.extension(invalid!("Invalid hashed password value. Please use jBcrypt."))?);
        }
        let names = options.data_centers.as_deref().unwrap_or_default();
        if names.iter().any(|name| *name != context.settings.data_center) {
            warnings.push(context.extension(invalid!(
                "Invalid value(s) for DATACENTERS '[{}]',All values must be valid datacenters",
                names.join(", ")
            ))?);
        }
        Ok(())
    }
}
