//! A statement whose markers take a key and then texts. It is sent prepared, or with literals in their place.

use anyhow::Result;
use ilion_integration::wire::{Statement, Value};

use crate::keys::Key;
use crate::pipeline::Slot;
use crate::session::Session;
use crate::values;

#[derive(Clone, Copy)]
pub enum Form {
    Prepared,
    Text,
}

pub enum Keyed {
    Prepared(Vec<u8>),
    Text(Template),
}

impl Keyed {
    pub fn new(session: &mut Session, form: Form, statement: &str) -> Result<Self> {
        Ok(match form {
            Form::Prepared => Self::Prepared(session.prepare(statement)?),
            Form::Text => Self::Text(Template::new(&session.qualify(statement))),
        })
    }

    pub fn send<'a>(&mut self, slot: Slot, key: &'a Key, texts: impl Iterator<Item = &'a [u8]>) {
        match self {
            Self::Prepared(id) => {
                let bound: Vec<_> = key.parts().chain(texts).map(Value::Bytes).collect();
                slot.run(Statement::Prepared(id), &bound);
            }
            Self::Text(template) => slot.run(Statement::Text(template.fill(key, texts)), &[]),
        }
    }
}

pub struct Template {
    /// What lies between the markers.
    pieces: Vec<String>,
    filled: Vec<u8>,
}

impl Template {
    pub fn new(statement: &str) -> Self {
        Self { pieces: statement.split('?').map(String::from).collect(), filled: Vec::new() }
    }

    pub fn fill<'a>(&mut self, key: &Key, mut texts: impl Iterator<Item = &'a [u8]>) -> &str {
        let key_parts = key.parts().count();
        self.filled.clear();
        for (marker, piece) in self.pieces.iter().enumerate() {
            self.filled.extend_from_slice(piece.as_bytes());
            if marker < key_parts {
                key.write_literal(marker, &mut self.filled);
            } else if let Some(text) = texts.next() {
                values::write_quoted(text, &mut self.filled);
            }
        }
        str::from_utf8(&self.filled).expect("literals are ASCII")
    }
}
