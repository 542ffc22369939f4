//! Which bytes are a value of a type. The rules and the messages are Cassandra's, with two exceptions: text must
//! be strict UTF-8, which every driver can decode, and a decimal must be short enough to compare quickly.

use super::parts::take_vector_element;
use super::{CqlType, Duration, number};
use crate::base::Result;
use crate::{invalid, require};

impl CqlType {
    /// Checks wire bytes from a client.
    #[inline]
    pub fn validate(&self, value: &[u8]) -> Result<()> {
        if matches!(self, Self::Text) && is_ascii(value) { Ok(()) } else { self.validate_by_rule(value) }
    }

    fn validate_by_rule(&self, value: &[u8]) -> Result<()> {
        let length = value.len();
        let (valid, expected) = match self {
            Self::Blob | Self::VarInt => return Ok(()),
            Self::Text if str::from_utf8(value).is_ok() => return Ok(()),
            Self::Text => return Err(invalid!("String didn't validate.")),
            Self::Ascii => return validate_ascii(value),
            Self::Boolean => (length <= 1, "Expected 1 or 0 byte value"),
            Self::TinyInt => (length == 1, "Expected 1 byte for a tinyint"),
            Self::SmallInt => (length == 2, "Expected 2 bytes for a smallint"),
            Self::Int => (matches!(length, 4 | 0), "Expected 4 or 0 byte int"),
            Self::BigInt | Self::Counter => (matches!(length, 8 | 0), "Expected 8 or 0 byte long"),
            Self::Float => (matches!(length, 4 | 0), "Expected 4 or 0 byte value for a float"),
            Self::Double => (matches!(length, 8 | 0), "Expected 8 or 0 byte value for a double"),
            Self::Decimal if length >= 4 => return number::check_length(&value[4..]),
            Self::Decimal => (length == 0, "Expected 0 or at least 4 bytes"),
            Self::Date => (length == 4, "Expected 4 byte long for date"),
            Self::Time => (length == 8, "Expected 8 byte long for time"),
            Self::Timestamp => (matches!(length, 8 | 0), "Expected 8 or 0 byte long for date"),
            Self::Duration => return Duration::validate(value).map(drop),
            Self::TimeUuid if length == 16 && value[6] >> 4 != 1 => {
                return Err(invalid!("Invalid version for TimeUUID type: 0x{:x}", value[6] >> 4));
            }
            Self::Uuid | Self::TimeUuid => (matches!(length, 16 | 0), "UUID should be 16 or 0 bytes"),
            Self::Inet if matches!(length, 0 | 4 | 16) => return Ok(()),
            Self::Inet => {
                return Err(invalid!("Expected 4 or 16 byte inetaddress; got {}", hex::encode(value)));
            }
            Self::List { .. } => return self.validate_collection("list", 1, false, value),
            Self::Set { .. } => return self.validate_collection("set", 1, false, value),
            Self::Map { .. } => return self.validate_collection("map", 2, false, value),
            Self::Tuple(_) | Self::User { .. } => return self.validate_fields(value),
            Self::Vector { element, dimension } => return self.validate_vector(element, *dimension, value),
        };
        require!(valid, "{expected} ({length})");
        Ok(())
    }

    /// Checks a list whose elements may be null.
    pub fn validate_nullable_list(&self, value: &[u8]) -> Result<()> {
        self.validate_collection("list", 1, true, value)
    }

    fn validate_collection(
        &self,
        kind: &str,
        items_per_entry: usize,
        nullable: bool,
        mut rest: &[u8],
    ) -> Result<()> {
        let cut_short = || invalid!("Not enough bytes to read a {kind}");
        let count = take_length(&mut rest).ok_or_else(cut_short)?;
        let count = count.ok_or_else(|| invalid!("The data cannot be deserialized as a {kind}"))?;
        for ty in (0..count * items_per_entry).map_while(|position| self.part_type(position)) {
            if let Some(length) = take_length(&mut rest).ok_or_else(cut_short)? {
                ty.validate(rest.split_off(..length).ok_or_else(cut_short)?)?;
            } else {
                require!(nullable, "Null value read when not allowed");
            }
        }
        require!(rest.is_empty(), "Unexpected extraneous bytes after {kind} value");
        Ok(())
    }

    /// A value may end before its last field, as one written before `ALTER TYPE ... ADD` does.
    fn validate_fields(&self, mut rest: &[u8]) -> Result<()> {
        let definition = if let Self::User { definition, .. } = self { Some(definition) } else { None };
        for position in 0.. {
            if rest.is_empty() {
                break;
            }
            let Some(ty) = self.part_type(position) else {
                let kind = if definition.is_some() { "UDT" } else { "tuple" };
                return Err(invalid!("Invalid remaining data after end of {kind} value"));
            };
            let part = || match definition {
                Some(definition) => format!("{position}th field {}", definition.fields[position].0),
                None => format!("{position}th component"),
            };
            let length = take_length(&mut rest)
                .ok_or_else(|| invalid!("Not enough bytes to read size of {}", part()))?;
            let Some(length) = length else { continue };
            let field =
                rest.split_off(..length).ok_or_else(|| invalid!("Not enough bytes to read {}", part()))?;
            ty.validate(field).map_err(|cause| match definition {
                Some(_) => invalid!("Failure validating the {}; {cause}", part()),
                None => cause,
            })?;
        }
        Ok(())
    }

    fn validate_vector(&self, element: &Self, dimension: u32, mut rest: &[u8]) -> Result<()> {
        require!(!rest.is_empty(), "Invalid empty vector value");
        let length = element.length_in_vector();
        for _ in 0..dimension {
            let item = take_vector_element(length, &mut rest);
            element.validate(item.ok_or_else(|| invalid!("Not enough bytes to read a {self}"))?)?;
        }
        require!(rest.is_empty(), "Unexpected {} extraneous bytes after {self} value", rest.len());
        Ok(())
    }
}

/// The standard library's takes up to 31 last bytes one at a time, which is most of the work for a short text.
#[inline]
fn is_ascii(text: &[u8]) -> bool {
    let Some(last) = text.last_chunk() else { return text.is_ascii() };
    let bits = text.as_chunks().0.iter().chain([last]).fold(0, |bits, word| bits | u64::from_ne_bytes(*word));
    bits & u64::from_ne_bytes([0x80; _]) == 0
}

fn validate_ascii(value: &[u8]) -> Result<()> {
    match value.iter().find(|byte| !byte.is_ascii()) {
        Some(&byte) => Err(invalid!("Invalid byte for ascii: {}", byte as i8)),
        None => Ok(()),
    }
}

/// `None` if the input is cut short, and `Some(None)` if the length is negative.
fn take_length(input: &mut &[u8]) -> Option<Option<usize>> {
    let length = i32::from_be_bytes(*input.split_off(..4)?.first_chunk()?);
    Some(length.try_into().ok())
}
