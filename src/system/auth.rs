//! The roles as the rows of `system_auth`.

use cql_grammar::Permission;

use super::Inputs;
use super::rows::Rows;
use crate::base::Result;
use crate::schema::resource_path;

pub fn roles(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for (name, role) in &inputs.schema.roles.by_name {
        if rows.wants(&[name]) {
            let member_of: Vec<_> = role.member_of.iter().map(String::as_str).collect();
            rows.put(
                &[name],
                &[
                    ("can_login", &role.can_login),
                    ("is_superuser", &role.is_superuser),
                    ("member_of", &Some(member_of).filter(|names| !names.is_empty())),
                    ("salted_hash", &role.salted_hash),
                ],
            )?;
        }
    }
    Ok(())
}

pub fn role_members(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for (member, role) in &inputs.schema.roles.by_name {
        role.member_of.iter().try_for_each(|name| rows.put(&[name, member], &[]))?;
    }
    Ok(())
}

pub fn role_permissions(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for (name, role) in &inputs.schema.roles.by_name {
        for (resource, permissions) in &role.grants {
            let mut names: Vec<_> = permissions.iter().map(Permission::name).collect();
            names.sort_unstable();
            rows.put(&[name, &resource_path(resource)], &[("permissions", &names)])?;
        }
    }
    Ok(())
}

pub fn resource_roles(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for (name, role) in &inputs.schema.roles.by_name {
        role.grants.keys().try_for_each(|resource| rows.put(&[&resource_path(resource), name], &[]))?;
    }
    Ok(())
}
