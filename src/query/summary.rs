//! A request in words, for its trace or the slow-query log. It is made afterwards, so other requests pay nothing.
//!
//! # Invariants
//!
//! 1. It holds no password: all text passes through `without_passwords`, and values are shown only for the
//!    statements that read or write tables.
//! 2. Its size is bounded, whatever the request's.

use std::collections::BTreeMap;

use cql_grammar::without_passwords;

use crate::protocol::Parameters;

pub(super) const TEXT_CHARS_MAX: usize = 4096;

pub struct Summary {
    /// Cassandra's words for the kind of message.
    pub request: &'static str,
    pub text: String,
    /// The name of each marker of a prepared statement, and its value as a literal.
    pub values: Vec<(String, String)>,
    pub(super) options: Vec<(&'static str, String)>,
}

/// A statement's text as it may be recorded. Cutting it first bounds the work, and is safe: what announces a
/// password comes before it.
pub(super) fn shown(text: &str) -> String {
    without_passwords(&shortened(text, TEXT_CHARS_MAX)).to_string()
}

impl Summary {
    pub(super) fn new(request: &'static str, text: String, parameters: Option<&Parameters>) -> Self {
        let mut options = Vec::new();
        if let Some(parameters) = parameters {
            options.push(("consistency_level", parameters.consistency.name().into()));
            options.push(("serial_consistency_level", parameters.serial_consistency.name().into()));
            options.extend(parameters.page_size.map(|size| ("page_size", size.to_string())));
        }
        Self { request, text, values: Vec::new(), options }
    }

    /// The column `parameters` of `system_traces.sessions`, with Cassandra's keys.
    pub(super) fn into_parameters(self) -> BTreeMap<String, String> {
        let values = (self.values.into_iter().enumerate())
            .map(|(at, (name, literal))| (format!("bound_var_{at}_{name}"), literal));
        let named = self.options.into_iter().chain([("query", self.text)]);
        named.map(|(name, value)| (name.to_owned(), value)).chain(values).collect()
    }
}

pub(super) fn shortened(text: &str, chars_max: usize) -> String {
    match text.char_indices().nth(chars_max) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
