//! One request, as its connection hands it over.

use bumpalo::Bump;

use super::oversight::Oversight;
use super::trace::Trace;
use crate::auth::User;
use crate::base::{Io, Lease, Result};
use crate::protocol::{Attempt, Operation, Parameters};

pub struct Call<'a> {
    pub keyspace: Option<&'a str>,
    /// `None` where no login is asked for, and for the node's own statements.
    pub user: Option<&'a User>,
    pub arena: &'a Bump,
    pub memory: &'a Lease<'a>,
    pub oversight: &'a Oversight,
    /// Whether an earlier request of the connection has just run long, only to step aside.
    pub wary: bool,
    pub trace: &'a Trace,
    pub io: Io,
    /// Filled in as the request is understood.
    pub attempt: &'a mut Attempt,
}

impl Call<'_> {
    /// A scan after a long one is most likely long too, and trying each first would keep the network thread busy.
    pub(super) fn begin(&mut self, operation: Operation, parameters: &Parameters) -> Result<()> {
        *self.attempt = Attempt { operation, consistency: parameters.consistency };
        self.oversight.announce(*self.attempt);
        let is_long = matches!(operation, Operation::Scan | Operation::Aggregate);
        if self.wary && is_long { self.io.must_wait() } else { Ok(()) }
    }
}
