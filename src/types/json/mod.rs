//! JSON in and out: a document as a tree (here), the tree as a typed value (`read`), and a value as text (`write`).

mod read;
mod write;

use std::borrow::Cow;
use std::fmt;

use cql_grammar::NESTING_MAX;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use smallvec::SmallVec;

pub use write::write_json_string;

/// A JSON value. Numbers keep their text, since only the column's type can read them.
#[derive(Clone, Debug, PartialEq)]
pub enum Json<'a> {
    Null,
    Boolean(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    /// In the order written, with each key once.
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    /// Fails with the cause alone: the caller words the message around it. As in Cassandra, the text may go on
    /// after its first value.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let text = text.trim_ascii_start();
        if text.len() > VALUES_MAX && count_values(text) > VALUES_MAX {
            return Err(format!("JSON has more than the limit of {VALUES_MAX} values"));
        }
        if text.starts_with(['{', '[']) {
            return Self::read(text, NESTING_MAX);
        }
        let scalar = Deserializer::from_str(text).into_iter::<&RawValue>().next().ok_or("No content")?;
        Self::read(scalar.map_err(|cause| cause.to_string())?.get(), 0)
    }

    /// About the memory that parsing `text` takes, or 0 if that is too little to matter.
    pub fn tree_bytes(text: &str) -> usize {
        if text.len() < 1024 {
            0
        } else {
            text.len() + count_values(text).min(VALUES_MAX) * 2 * size_of::<Self>()
        }
    }

    /// `text` is a checked scalar, or starts with an array or object. Items are first taken as raw text, which is
    /// the only way in which `serde_json` hands over the digits of a number.
    fn read(text: &'a str, depth_left: usize) -> Result<Self, String> {
        let failed = |cause: serde_json::Error| cause.to_string();
        let item = |raw: &'a RawValue| Self::read(raw.get(), depth_left - 1);
        let mut input = Deserializer::from_str(text);
        Ok(match text.as_bytes() {
            [b'[' | b'{', ..] if depth_left == 0 => {
                return Err(format!("JSON is nested deeper than the limit of {NESTING_MAX}"));
            }
            [b'[', ..] => {
                let items = Vec::deserialize(&mut input).map_err(failed)?;
                Self::Array(items.into_iter().map(item).collect::<Result<_, _>>()?)
            }
            [b'{', ..] => {
                let mut raw = RawMembers::new();
                input.deserialize_map(Members(&mut raw)).map_err(failed)?;
                let mut members = Vec::with_capacity(raw.len());
                for (key, raw) in raw.drain(..) {
                    members.push((key, item(raw)?));
                }
                Self::Object(members)
            }
            [b'"', inner @ .., _] if memchr::memchr(b'\\', inner).is_none() => {
                Self::String(text[1..=inner.len()].into())
            }
            [b'"', ..] => Self::String(Text::deserialize(&mut input).map_err(failed)?.0),
            b"null" => Self::Null,
            b"true" | b"false" => Self::Boolean(text == "true"),
            _ => Self::Number(text),
        })
    }
}

/// Each value takes two bytes of text at least, and many times that in the tree.
const VALUES_MAX: usize = 1_000_000;

/// Counts the commas and opening brackets outside strings: one for each value inside an array or object.
fn count_values(text: &str) -> usize {
    let (mut bytes, mut in_string, mut count) = (text.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// A string that borrows from the document unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

type RawMembers<'a> = SmallVec<(Cow<'a, str>, &'a RawValue), FEW_MEMBERS>;

/// Comparing every two keys of so few is faster than hashing them.
const FEW_MEMBERS: usize = 16;

/// Reads an object. A key that is written twice keeps its first place and its last value.
struct Members<'m, 'a>(&'m mut RawMembers<'a>);

impl<'a> Visitor<'a> for Members<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let (members, mut may_repeat) = (self.0, false);
        while let Some((Text(key), value)) = object.next_entry()? {
            may_repeat =
                may_repeat || members.len() == FEW_MEMBERS || members.iter().any(|(other, _)| *other == key);
            members.push((key, value));
        }
        if may_repeat {
            let distinct: IndexMap<_, _, foldhash::fast::RandomState> = members.drain(..).collect();
            members.extend(distinct);
        }
        Ok(())
    }
}

/// As Cassandra's errors show it: `[1, a]`, `{k=v}`.
impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(truth) => truth.fmt(f),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => f.write_str(text),
            Self::Array(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).join(", "))
            }
            Self::Object(members) => {
                let members: Vec<_> = members.iter().map(|(key, value)| format!("{key}={value}")).collect();
                write!(f, "{{{}}}", members.join(", "))
            }
        }
    }
}

/// The column or field that a JSON key names: lower-cased, unless it is in double quotes.
pub fn json_key_name(key: &str) -> Cow<'_, str> {
    match key.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')) {
        Some(name) => name.into(),
        None if key.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) => key.into(),
        None => key.to_lowercase().into(),
    }
}
