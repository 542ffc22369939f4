//! The protocol's notations, named as its specification names them: `[short]`, `[string]`, `[bytes]`...

use std::net::IpAddr;

use super::{Consistency, Version};
use crate::base::{Error, Result};
use crate::malformed;
use crate::types::Value;

/// Takes notations off the front of a message.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let remaining = self.0.len();
        self.0.split_off(..length).ok_or_else(|| cut_short(length, remaining))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(|| cut_short(N, self.0.len()))?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn short(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn int(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn long(&mut self) -> Result<i64> {
        self.array().map(i64::from_be_bytes)
    }

    pub fn short_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.short()?;
        self.take(length.into())
    }

    pub fn bytes(&mut self) -> Result<Option<&'a [u8]>> {
        usize::try_from(self.int()?).ok().map(|length| self.take(length)).transpose()
    }

    pub fn string(&mut self) -> Result<&'a str> {
        utf8(self.short_bytes()?)
    }

    pub fn long_string(&mut self) -> Result<&'a str> {
        utf8(self.bytes()?.ok_or_else(|| malformed!("The length of a string is negative"))?)
    }

    #[inline(always)]
    pub fn value(&mut self, version: Version) -> Result<Value<'a>> {
        match self.int()? {
            length @ 0.. => self.take(length as usize).map(Value::Bytes),
            _ if version == Version::V3 => Ok(Value::Null),
            -1 => Ok(Value::Null),
            -2 => Ok(Value::Unset),
            length => Err(malformed!("Invalid ByteBuf length {length}")),
        }
    }

    pub fn consistency(&mut self) -> Result<Consistency> {
        let code = self.short()?;
        Consistency::from_code(code).ok_or_else(|| malformed!("Unknown code {code} for a consistency level"))
    }
}

#[cold]
fn cut_short(length: usize, remaining: usize) -> Error {
    malformed!("Cannot read value of length {length}, only {remaining} bytes remaining in the message")
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| malformed!("Cannot decode string as UTF8: {error}"))
}

/// Appends notations to a message.
pub trait Put {
    fn short(&mut self, value: u16);
    fn int(&mut self, value: i32);
    fn short_bytes(&mut self, bytes: &[u8]);
    fn bytes(&mut self, bytes: Option<&[u8]>);
    fn inetaddr(&mut self, address: IpAddr);

    /// Cuts the text to the 65,535 bytes that a `[string]` holds: an error may quote a long value.
    fn string(&mut self, text: &str) {
        self.short_bytes(&text.as_bytes()[..text.floor_char_boundary(u16::MAX.into())]);
    }

    fn string_list(&mut self, items: &[impl AsRef<str>]) {
        let items = &items[..items.len().min(u16::MAX.into())];
        self.short(items.len() as u16);
        items.iter().for_each(|item| self.string(item.as_ref()));
    }
}

impl Put for Vec<u8> {
    fn short(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn int(&mut self, value: i32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn short_bytes(&mut self, bytes: &[u8]) {
        self.short(bytes.len() as u16);
        self.extend_from_slice(bytes);
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: Option<&[u8]>) {
        self.int(bytes.map_or(-1, |bytes| bytes.len() as i32));
        self.extend_from_slice(bytes.unwrap_or_default());
    }

    fn inetaddr(&mut self, address: IpAddr) {
        let octets: &[u8] = match address {
            IpAddr::V4(address) => &address.octets(),
            IpAddr::V6(address) => &address.octets(),
        };
        self.push(octets.len() as u8);
        self.extend_from_slice(octets);
    }
}
