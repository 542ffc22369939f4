//! Statements about roles and their permissions.

use std::borrow::Cow;
use std::fmt;

use super::{Name, Permissions, Resource};

/// What is shown in place of a password.
pub(crate) const HIDDEN: &str = "*******";

/// A statement about users is the same as one about roles that may log in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AccessStatement<'a> {
    CreateRole {
        name: Name<'a>,
        if_not_exists: bool,
        options: RoleOptions<'a>,
    },
    AlterRole {
        name: Name<'a>,
        if_exists: bool,
        options: RoleOptions<'a>,
    },
    DropRole {
        name: Name<'a>,
        if_exists: bool,
    },
    GrantRole {
        role: Name<'a>,
        member: Name<'a>,
    },
    RevokeRole {
        role: Name<'a>,
        member: Name<'a>,
    },
    Grant(Grant<'a>),
    Revoke(Grant<'a>),
    ListUsers,
    ListRoles {
        of: Option<Name<'a>>,
        recursive: bool,
    },
    ListPermissions {
        permissions: Permissions,
        on: Option<Resource<'a>>,
        of: Option<Name<'a>>,
        recursive: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grant<'a> {
    /// Those of the named ones that apply to the resource. Never empty.
    pub permissions: Permissions,
    pub resource: Resource<'a>,
    pub role: Name<'a>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RoleOptions<'a> {
    pub password: Option<Password<'a>>,
    pub superuser: Option<bool>,
    pub login: Option<bool>,
    /// Whether there is an `OPTIONS` map.
    pub custom: bool,
    /// `ACCESS TO DATACENTERS`. Empty for `ALL`.
    pub data_centers: Option<Vec<Cow<'a, str>>>,
    /// `ACCESS FROM CIDRS`. Empty for `ALL`.
    pub cidr_groups: Option<Vec<Cow<'a, str>>>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Password<'a> {
    Clear(Cow<'a, str>),
    Hashed(Cow<'a, str>),
}

impl fmt::Debug for Password<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HIDDEN)
    }
}

impl AccessStatement<'_> {
    pub fn password(&self) -> Option<&Password<'_>> {
        match self {
            Self::CreateRole { options, .. } | Self::AlterRole { options, .. } => options.password.as_ref(),
            _ => None,
        }
    }
}
