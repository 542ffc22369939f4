//! Wire bytes to text: as CQL literals, and as the plain text of messages and casts.

use std::net::Ipv4Addr;

use cql_grammar::{quote_name, quote_string};
use itertools::Itertools;

use super::{CqlType, Duration, datetime, number};
use crate::base::Result;

impl CqlType {
    /// A value as CQL text. `None` is a null, and so is an empty value that stands for none.
    pub fn literal(&self, value: Option<&[u8]>) -> String {
        use CqlType::*;
        let Some(value) = value.filter(|value| !value.is_empty() || !self.is_empty_meaningless()) else {
            return "null".into();
        };
        let items = || self.parts(value).map(|(ty, item)| ty.literal(item)).collect::<Vec<_>>();
        match self {
            Ascii | Text | Inet | Date | Time | Timestamp => quote_string(&self.text(value)),
            Blob => format!("0x{}", hex::encode(value)),
            Duration if self.text(value).is_empty() => "0s".into(),
            List { .. } | Vector { .. } => format!("[{}]", items().join(", ")),
            Set { .. } => format!("{{{}}}", items().join(", ")),
            Map { .. } => format!("{{{}}}", items().chunks(2).map(|entry| entry.join(": ")).join(", ")),
            Tuple(_) => format!("({})", items().join(", ")),
            User { definition, .. } => {
                let fields = definition.fields.iter().zip(items());
                let fields: Vec<_> =
                    fields.map(|((name, _), item)| format!("{}: {item}", quote_name(name))).collect();
                format!("{{{}}}", fields.join(", "))
            }
            _ => self.text(value),
        }
    }

    /// A value as plain text, as in messages: no quotes, and a blob or a collection as hex without `0x`. A number
    /// with too many digits to print is shown as the call that makes it.
    pub fn text(&self, value: &[u8]) -> String {
        self.checked_text(value).unwrap_or_else(|_| format!("blob_as_{self}(0x{})", hex::encode(value)))
    }

    /// As [`Self::text`], but fails for a number past [`number::DIGITS_MAX`].
    pub fn checked_text(&self, value: &[u8]) -> Result<String> {
        if value.is_empty() {
            return Ok(String::new());
        }
        let integer = || number::integer(value);
        Ok(match self {
            Self::Ascii | Self::Text => String::from_utf8_lossy(value).into_owned(),
            Self::Boolean => (integer() != 0).to_string(),
            Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt | Self::Counter => {
                integer().to_string()
            }
            Self::VarInt => number::varint(value)?.to_string(),
            Self::Decimal => number::decimal_text(&number::decimal(value)?),
            Self::Float => number::float_text(f32::from_bits(integer() as u32)),
            Self::Double => number::double_text(f64::from_bits(integer() as u64)),
            Self::Date => datetime::date_text(integer() as u32),
            Self::Time => datetime::time_text(integer()),
            Self::Timestamp => datetime::timestamp_text(integer(), 'T'),
            Self::Duration => Duration::decode(value).unwrap_or_default().to_string(),
            Self::Uuid | Self::TimeUuid => uuid::Uuid::from_slice(value).unwrap_or_default().to_string(),
            Self::Inet => inet_text(value),
            Self::Tuple(_) | Self::User { .. } => {
                let escaped = |ty: &Self, field| ty.text(field).replace(':', "\\:").replace('@', "\\@");
                let mut fields =
                    self.parts(value).map(|(ty, field)| field.map_or("@".into(), |field| escaped(ty, field)));
                fields.join(":")
            }
            Self::Blob | Self::List { .. } | Self::Set { .. } | Self::Map { .. } | Self::Vector { .. } => {
                hex::encode(value)
            }
        })
    }
}

/// As Java prints addresses: one of version 6 in full, unless it only wraps one of version 4.
fn inet_text(value: &[u8]) -> String {
    match *value {
        [a, b, c, d] | [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, a, b, c, d] => {
            Ipv4Addr::new(a, b, c, d).to_string()
        }
        _ => {
            let mut groups =
                value.as_chunks().0.iter().map(|group| format!("{:x}", u16::from_be_bytes(*group)));
            groups.join(":")
        }
    }
}
