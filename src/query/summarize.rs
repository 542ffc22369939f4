//! Makes the [`Summary`] of a request, with the text and the markers' names from the prepared statements.

use bumpalo::Bump;

use super::Processor;
use super::statement::{Plan, Planned};
use super::summary::{Summary, TEXT_CHARS_MAX, shortened, shown};
use crate::protocol::{Batch, BatchStatement, Parameters, Request};
use crate::types::Value;

const VALUES_MAX: usize = 64;
/// Of a longer value only the size is shown.
const VALUE_BYTES_MAX: usize = 256;
const NAME_CHARS_MAX: usize = 64;

impl Processor {
    /// `None` for a message that holds no statement.
    pub fn summary(&self, request: &Request, arena: &Bump) -> Option<Summary> {
        Some(match request {
            Request::Query { text, parameters, .. } => {
                Summary::new("Execute CQL3 query", shown(text), Some(parameters))
            }
            Request::Prepare { text, .. } => Summary::new("Preparing CQL3 query", shown(text), None),
            Request::Execute { id, parameters, .. } => {
                let prepared = self.prepared.get(&self.context, id).ok();
                let values = prepared.and_then(|prepared| bound_values(&prepared.planned, parameters, arena));
                let text = self.prepared_text(id);
                Summary {
                    values: values.unwrap_or_default(),
                    ..Summary::new("Execute CQL3 prepared query", text, Some(parameters))
                }
            }
            Request::Batch(batch) => {
                Summary::new("Execute batch of CQL3 queries", self.batch_text(batch), Some(&batch.parameters))
            }
            _ => return None,
        })
    }

    fn prepared_text(&self, id: &[u8]) -> String {
        match self.prepared.get(&self.context, id) {
            Ok(prepared) => shown(&prepared.text),
            Err(_) => "<not prepared>".into(),
        }
    }

    fn batch_text(&self, batch: &Batch) -> String {
        let mut text = String::new();
        for item in batch.items {
            if text.len() >= TEXT_CHARS_MAX {
                return format!("{text}... ({} statements)", batch.items.len());
            }
            text += &match item.statement {
                BatchStatement::Text(text) => shown(text),
                BatchStatement::Prepared(id) => self.prepared_text(id),
            };
            text += "; ";
        }
        text.trim_end().to_owned()
    }
}

/// `None` if the values are not to be shown, or do not fit the markers.
fn bound_values(planned: &Planned, parameters: &Parameters, arena: &Bump) -> Option<Vec<(String, String)>> {
    if !matches!(planned.plan, Plan::Select(_) | Plan::Write(_) | Plan::Batch(_)) {
        return None;
    }
    let values = planned.markers.iter().zip(planned.bind(parameters, arena).ok()?).map(|(marker, value)| {
        let literal = match value {
            Value::Unset => "<unset>".into(),
            Value::Null => "null".into(),
            Value::Bytes(bytes) if bytes.len() > VALUE_BYTES_MAX => format!("<{} bytes>", bytes.len()),
            Value::Bytes(bytes) => shortened(&marker.ty.literal(Some(bytes)), 4 * VALUE_BYTES_MAX),
        };
        (shortened(&marker.name, NAME_CHARS_MAX), literal)
    });
    Some(values.take(VALUES_MAX).collect())
}
