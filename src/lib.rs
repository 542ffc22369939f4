//! Ilion: a database node that Cassandra clients use unchanged.
//!
//! A Rust program runs one in its own process through [`Node`], and talks to it with any CQL driver.
//!
//! ```no_run
//! let node = ilion::Node::ephemeral(["schema.cql"])?;
//! println!("drivers connect to {}", node.cql_address());
//! # Ok::<(), ilion::Error>(())
//! ```
//!
//! [`Node::start`] takes any [`Settings`], and a [`Clock`], which a test can move to expire a TTL. The node logs
//! through `tracing`.

// docs/architecture.md gives the order of the modules.
mod admin;
mod auth;
mod protocol;
mod query;
mod schema;
mod server;
mod storage;
mod system;

// These are public only for the binary, the tests and the fuzzers.
#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
#[doc(hidden)]
pub mod node;
#[doc(hidden)]
pub mod types;

pub use base::{Clock, Error, Settings, Timestamp};
pub use node::Node;

/// Runs the manual's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../docs/fixtures.md")]
struct Fixtures;
