//! Taking collections, tuples, user types and vectors apart, and putting them together.

use bumpalo::Bump;

use super::{CqlType, vint};
use crate::base::Result;
use crate::require;

/// The `[bytes]` items of a validated list, set or map (keys and values alternate), after its count.
pub fn elements(collection: &[u8]) -> Fields<'_> {
    Fields(collection.get(4..).unwrap_or_default())
}

/// The `[bytes]` items of a validated tuple or user type. `None` is a null.
pub fn fields(value: &[u8]) -> Fields<'_> {
    Fields(value)
}

#[derive(Clone)]
pub struct Fields<'a>(&'a [u8]);

impl<'a> Iterator for Fields<'a> {
    type Item = Option<&'a [u8]>;

    fn next(&mut self) -> Option<Self::Item> {
        let (length, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        match usize::try_from(i32::from_be_bytes(*length)) {
            Ok(length) => self.0.split_off(..length).map(Some),
            Err(_) => Some(None),
        }
    }
}

/// Serializes the items of a tuple or user type, or, after a `count`, those of a collection.
pub fn pack<'a, 'v>(
    count: Option<usize>,
    items: impl IntoIterator<Item = Option<&'v [u8]>>,
    arena: &'a Bump,
) -> &'a [u8] {
    let mut out = bumpalo::collections::Vec::new_in(arena);
    if let Some(count) = count {
        out.extend_from_slice_copy(&(count as i32).to_be_bytes());
    }
    for item in items {
        out.extend_from_slice_copy(&item.map_or(-1, |bytes| bytes.len() as i32).to_be_bytes());
        out.extend_from_slice_copy(item.unwrap_or_default());
    }
    out.into_bump_slice()
}

/// Takes an element of a known `length`, or else one that starts with its length.
pub(super) fn take_vector_element<'a>(length: Option<usize>, rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    if rest.is_empty() {
        return None;
    }
    let length = length.or_else(|| vint::take_unsigned(rest)?.try_into().ok())?;
    rest.split_off(..length)
}

/// Serializes a vector. Fails if an item of a fixed-length type has another length.
pub fn pack_vector<'a, 'v>(
    element: &CqlType,
    items: impl IntoIterator<Item = &'v [u8]>,
    arena: &'a Bump,
) -> Result<&'a [u8]> {
    let length = element.length_in_vector();
    let mut out = bumpalo::collections::Vec::new_in(arena);
    for item in items {
        match length {
            Some(length) => {
                let found = item.len();
                require!(
                    found == length,
                    "Expected {length} bytes for a vector element of type {element} ({found})"
                );
            }
            None => vint::put_unsigned(item.len() as u64, &mut out),
        }
        out.extend_from_slice_copy(item);
    }
    Ok(out.into_bump_slice())
}

impl CqlType {
    /// The length of a value that a vector stores without a length before it. On the wire `tinyint`, `smallint`,
    /// `date` and `time` are not among these.
    pub fn length_in_vector(&self) -> Option<usize> {
        match self {
            Self::Boolean => Some(1),
            Self::Int | Self::Float => Some(4),
            Self::BigInt | Self::Double | Self::Timestamp => Some(8),
            Self::Uuid | Self::TimeUuid => Some(16),
            Self::Vector { element, dimension } => {
                Some(element.length_in_vector()?.saturating_mul(*dimension as usize))
            }
            _ => None,
        }
    }

    /// The type of the item at `position` of a value: keys and values of a map alternate. `None` past the last
    /// field, and for a native type.
    pub(super) fn part_type(&self, position: usize) -> Option<&Self> {
        match self {
            Self::List { element, .. } | Self::Set { element, .. } | Self::Vector { element, .. } => {
                Some(element)
            }
            Self::Map { key, value, .. } => Some(if position.is_multiple_of(2) { key } else { value }),
            Self::Tuple(types) => types.get(position),
            Self::User { definition, .. } => definition.fields.get(position).map(|(_, ty)| ty),
            _ => None,
        }
    }

    /// The items of a validated value, with their types. A tuple or user type may end before its last field.
    pub(super) fn parts<'v>(&self, value: &'v [u8]) -> impl Iterator<Item = (&Self, Option<&'v [u8]>)> {
        let mut items = if self.is_collection() { elements(value) } else { fields(value) };
        let vector = match self {
            Self::Vector { element, .. } => Some(element.length_in_vector()),
            _ => None,
        };
        (0..).map_while(move |position| {
            let item = match vector {
                Some(length) => Some(take_vector_element(length, &mut items.0)?),
                None => items.next()?,
            };
            Some((self.part_type(position)?, item))
        })
    }
}
