//! Finds damage, and salvages what it has spared, on a running node or a stopped one.
//!
//! # Invariants
//!
//! 1. A check changes no file.
//! 2. A damaged file has a durable link under `damaged/` before anything takes its place.
//! 3. Only damage is repaired. A file of a newer format, or one that cannot be reached, is left as it is.

mod loss;
mod salvaged;
mod scrub;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use loss::Loss;
pub use scrub::Scrub;
pub use verify::verify_stopped;

use crate::base::Result;
use crate::schema::{Schema, Table};

/// Picks the tables to work on, once the schema is known.
pub type Choose<'a> = &'a dyn Fn(&Schema) -> Result<Vec<Arc<Table>>>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Verification {
    /// The number and size of the good files.
    pub files: u64,
    pub bytes: u64,
    pub damaged: Vec<Finding>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    pub file: PathBuf,
    /// A sentence that names the file.
    pub fault: String,
}

/// What a scrub did about one file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Repair {
    #[serde(flatten)]
    pub finding: Finding,
    /// Why the file was left as it is, if it was.
    pub refusal: Option<String>,
    /// Where the damaged original is now.
    pub kept: Option<PathBuf>,
    pub lost: Vec<Loss>,
}
