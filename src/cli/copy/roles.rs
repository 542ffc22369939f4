//! Carries roles by their hashed passwords, with their memberships and grants.
//!
//! A role that the target has keeps its password and options, and nothing is revoked.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cql_grammar::{quote_name, quote_string};

use super::catalog::{Name, qualified};
use super::cluster::Cluster;
use super::report::{Report, some_of};

/// Cassandra makes a superuser with this as its name and its password.
const WELL_KNOWN: &str = "cassandra";

struct Role {
    is_superuser: bool,
    can_login: bool,
    hash: Option<String>,
    member_of: Vec<String>,
}

struct Directory {
    roles: BTreeMap<String, Role>,
    /// A role, a resource and a permission.
    grants: BTreeSet<(String, String, String)>,
}

/// The statements that the target needs, each after a description that holds no hash.
#[derive(Default)]
pub struct Roles {
    statements: Vec<(String, String)>,
    created: usize,
}

impl Roles {
    pub async fn survey(
        (source, target): (&Cluster, &Cluster),
        (keyspaces, tables): (&BTreeSet<String>, &BTreeSet<Name>),
        report: &Report,
    ) -> Result<Self> {
        let mut plan = Self::default();
        // A server that needs no login has no roles in use.
        if source.endpoint.user.is_none() {
            return Ok(plan);
        }
        let theirs = match target.endpoint.user {
            Some(_) => read(target).await?,
            None => Err("there is no --to-user".into()),
        };
        let (mut ours, theirs) = match (read(source).await?, theirs) {
            (Ok(ours), Ok(theirs)) => (ours, theirs),
            (Err(reason), _) | (_, Err(reason)) => {
                report.not_carried("roles and permissions", reason);
                return Ok(plan);
            }
        };
        let is_well_known = |role: &Role| {
            role.hash.as_ref().is_some_and(|hash| bcrypt::verify(WELL_KNOWN, hash).unwrap_or(false))
        };
        if !theirs.roles.contains_key(WELL_KNOWN) && ours.roles.get(WELL_KNOWN).is_some_and(is_well_known) {
            report.not_carried(
                format_args!("role {}", quote_string(WELL_KNOWN)),
                "everybody knows its password",
            );
            ours.roles.remove(WELL_KNOWN);
        }
        name_limits(source, report).await?;
        plan.add_roles(&ours, &theirs, report);
        plan.add_grants((&ours, &theirs), (keyspaces, tables), report);
        Ok(plan)
    }

    fn add_roles(&mut self, ours: &Directory, theirs: &Directory, report: &Report) {
        for (name, role) in &ours.roles {
            let (held, name) = (theirs.roles.get(name), quote_string(name));
            let Role { is_superuser, can_login, hash, .. } = role;
            match held {
                None => {
                    let hash =
                        hash.as_ref().map(|hash| format!(" AND HASHED PASSWORD = {}", quote_string(hash)));
                    let options = format!("SUPERUSER = {is_superuser} AND LOGIN = {can_login}");
                    let statement = format!("CREATE ROLE {name} WITH {options}{}", hash.unwrap_or_default());
                    self.statements.push((format!("role {name}"), statement));
                    self.created += 1;
                }
                Some(held)
                    if (&held.is_superuser, &held.can_login, &held.hash)
                        != (is_superuser, can_login, hash) =>
                {
                    let what = format_args!("the password and options of role {name}");
                    report.not_carried(what, "the target has a role of that name, which keeps its own");
                }
                Some(_) => {}
            }
        }
        for (name, role) in &ours.roles {
            let held = theirs.roles.get(name).map_or(&[][..], |held| &held.member_of);
            for group in role.member_of.iter().filter(|group| ours.roles.contains_key(*group)) {
                if !held.contains(group) {
                    self.grant(format!("GRANT {} TO {}", quote_string(group), quote_string(name)));
                }
            }
        }
    }

    fn add_grants(
        &mut self,
        (ours, theirs): (&Directory, &Directory),
        (keyspaces, tables): (&BTreeSet<String>, &BTreeSet<Name>),
        report: &Report,
    ) {
        let mut left_out = BTreeSet::new();
        for (role, resource, permission) in ours.grants.difference(&theirs.grants) {
            match resource_text(resource, keyspaces, tables, ours) {
                Some(text) if ours.roles.contains_key(role) => {
                    self.grant(format!("GRANT {permission} ON {text} TO {}", quote_string(role)));
                }
                Some(_) => {}
                None => drop(left_out.insert(resource.clone())),
            }
        }
        if !left_out.is_empty() {
            let resources = some_of(&Vec::from_iter(left_out));
            report.not_carried(format_args!("permissions on {resources}"), "those are not copied");
        }
    }

    fn grant(&mut self, statement: String) {
        self.statements.push((statement.clone(), statement));
    }

    pub fn summary(&self) -> Option<String> {
        let grants = self.statements.len() - self.created;
        (!self.statements.is_empty()).then(|| format!("{} role(s) and {grants} grant(s)", self.created))
    }

    pub async fn create(&self, target: &Cluster, report: &Report) -> Result<()> {
        for (what, statement) in &self.statements {
            report.create(target, what, statement).await?;
        }
        Ok(())
    }
}

/// The inner error is why the cluster does not show them.
async fn read(cluster: &Cluster) -> Result<Result<Directory, String>> {
    type Columns = (String, Option<bool>, Option<bool>, Option<String>, Option<Vec<String>>);
    let roles = "SELECT role, is_superuser, can_login, salted_hash, member_of FROM system_auth.roles";
    let grants = "SELECT role, resource, permissions FROM system_auth.role_permissions";
    let roles = cluster.rows_if_any::<Columns>(roles).await?;
    let grants = cluster.rows_if_any::<(String, String, Option<Vec<String>>)>(grants).await?;
    let (roles, grants) = match (roles, grants) {
        (Ok(roles), Ok(grants)) => (roles, grants),
        (Err(reason), _) | (_, Err(reason)) => return Ok(Err(format!("{}: {reason}", cluster.endpoint))),
    };
    let roles = roles.into_iter().map(|(name, is_superuser, can_login, hash, member_of)| {
        let (is_superuser, can_login) = (is_superuser == Some(true), can_login == Some(true));
        (name, Role { is_superuser, can_login, hash, member_of: member_of.unwrap_or_default() })
    });
    let grants = grants.into_iter().flat_map(|(role, resource, permissions)| {
        permissions.into_iter().flatten().map(move |permission| (role.clone(), resource.clone(), permission))
    });
    Ok(Ok(Directory { roles: roles.collect(), grants: grants.collect() }))
}

/// A role arrives without its limits on where it may log in, and without the certificates that stand for it.
async fn name_limits(source: &Cluster, report: &Report) -> Result<()> {
    for (what, query) in [
        ("data centres", "SELECT role, dcs FROM system_auth.network_permissions"),
        ("CIDR groups", "SELECT role, cidr_groups FROM system_auth.cidr_permissions"),
    ] {
        let rows: Vec<(String, Option<Vec<String>>)> = source.rows_if_any(query).await?.unwrap_or_default();
        for (role, _) in rows.iter().filter(|(_, limits)| limits.iter().flatten().next().is_some()) {
            let what = format_args!("the {what} of role {}", quote_string(role));
            report.not_carried(what, "it can log in to the target from anywhere");
        }
    }
    let identities = source.rows_if_any::<(String,)>("SELECT role FROM system_auth.identity_to_role").await?;
    for (role,) in identities.unwrap_or_default() {
        report.not_carried(
            format_args!("the identities of role {}", quote_string(&role)),
            "it needs a password",
        );
    }
    Ok(())
}

/// A resource as GRANT names it, if it is among what is copied.
fn resource_text(
    resource: &str,
    keyspaces: &BTreeSet<String>,
    tables: &BTreeSet<Name>,
    directory: &Directory,
) -> Option<String> {
    if let Some(role) = resource.strip_prefix("roles/") {
        return directory.roles.contains_key(role).then(|| format!("ROLE {}", quote_string(role)));
    }
    match resource.split('/').collect::<Vec<_>>()[..] {
        ["roles"] => Some("ALL ROLES".into()),
        ["data"] => Some("ALL KEYSPACES".into()),
        ["data", keyspace, ..] if !keyspaces.contains(keyspace) => None,
        ["data", keyspace] => Some(format!("KEYSPACE {}", quote_name(keyspace))),
        ["data", keyspace, "*"] => Some(format!("ALL TABLES IN KEYSPACE {}", quote_name(keyspace))),
        ["data", keyspace, table] => {
            let name = (keyspace.into(), table.into());
            tables.contains(&name).then(|| format!("TABLE {}", qualified(&name)))
        }
        _ => None,
    }
}
