//! The versions of the protocol that the node speaks.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    V3 = 3,
    /// What a client is refused in when it offers an unknown version: every driver can read it.
    #[default]
    V4 = 4,
    V5 = 5,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{0}/v{0}", *self as u8)
    }
}
