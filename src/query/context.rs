//! The parts of a node that statements work on.

use std::sync::Arc;

use crate::base::settings::Authorizer;
use crate::base::{Clock, Error, Metrics, Result, Settings};
use crate::storage::Engine;
use crate::system::System;

pub struct Context {
    pub settings: Arc<Settings>,
    pub clock: Arc<Clock>,
    pub metrics: Arc<Metrics>,
    pub engine: Engine,
    pub system: System,
}

impl Context {
    /// Whether permissions are recorded and checked.
    pub fn keeps_grants(&self) -> bool {
        self.settings.authorizer == Authorizer::Cassandra
    }

    /// The warning for something that Cassandra would refuse; or, with `cql_extensions: false`, its refusal.
    pub fn extension(&self, refusal: Error) -> Result<String> {
        if self.settings.cql_extensions {
            Ok(format!("Cassandra would refuse this: {refusal}"))
        } else {
            Err(refusal)
        }
    }
}
