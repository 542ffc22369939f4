//! Frames: the nine-byte header, and what is done to a reply's body on its way out.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use super::notation::Put;
use super::{Compression, SegmentFormat, Version, downgrade};
use crate::base::Result;
use crate::malformed;

pub const HEADER_BYTES: usize = 9;
pub const EVENT_STREAM: i16 = -1;

/// In the first byte, beside the version.
const RESPONSE: u8 = 0x80;

const COMPRESSED: u8 = 0x01;
const TRACING: u8 = 0x02;
const CUSTOM_PAYLOAD: u8 = 0x04;
const WARNING: u8 = 0x08;

/// A shorter body is sent as it is: each frame says for itself whether it is compressed.
const COMPRESSED_BYTES_MIN: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Error = 0x00,
    Startup = 0x01,
    Ready = 0x02,
    Authenticate = 0x03,
    Options = 0x05,
    Supported = 0x06,
    Query = 0x07,
    Result = 0x08,
    Prepare = 0x09,
    Execute = 0x0A,
    Register = 0x0B,
    Event = 0x0C,
    Batch = 0x0D,
    AuthChallenge = 0x0E,
    AuthResponse = 0x0F,
    AuthSuccess = 0x10,
}

impl Opcode {
    /// The opcode, and whether it is a response.
    fn from_code(code: u8) -> Option<(Self, bool)> {
        Some(match code {
            0x00 => (Self::Error, true),
            0x01 => (Self::Startup, false),
            0x02 => (Self::Ready, true),
            0x03 => (Self::Authenticate, true),
            0x05 => (Self::Options, false),
            0x06 => (Self::Supported, true),
            0x07 => (Self::Query, false),
            0x08 => (Self::Result, true),
            0x09 => (Self::Prepare, false),
            0x0A => (Self::Execute, false),
            0x0B => (Self::Register, false),
            0x0C => (Self::Event, true),
            0x0D => (Self::Batch, false),
            0x0E => (Self::AuthChallenge, true),
            0x0F => (Self::AuthResponse, false),
            0x10 => (Self::AuthSuccess, true),
            _ => return None,
        })
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AuthChallenge => f.write_str("AUTH_CHALLENGE"),
            Self::AuthResponse => f.write_str("AUTH_RESPONSE"),
            Self::AuthSuccess => f.write_str("AUTH_SUCCESS"),
            one_word => f.write_str(&format!("{one_word:?}").to_uppercase()),
        }
    }
}

/// The header of a client's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub stream: i16,
    pub body_bytes: usize,
    is_response: bool,
    flags: u8,
    opcode: u8,
}

impl Header {
    /// Reads the header that `input` starts with, once it is all there.
    ///
    /// The one error is a version that we do not speak. It is known from the first byte, since older versions
    /// have a shorter header, and its wording is what makes drivers step down.
    pub fn peek(input: &[u8]) -> Result<Option<Self>> {
        let version = match input.first().map(|first| first & !RESPONSE) {
            None => return Ok(None),
            Some(3) => Version::V3,
            Some(4) => Version::V4,
            Some(5) => Version::V5,
            Some(other) => {
                return Err(malformed!(
                    "Invalid or unsupported protocol version ({other}); supported versions are (3/v3, 4/v4, 5/v5)"
                ));
            }
        };
        Ok(Self::peek_as(version, input))
    }

    /// The same, whatever version the header names.
    pub fn peek_as(version: Version, input: &[u8]) -> Option<Self> {
        input.first_chunk().map(|&[first, flags, high, low, opcode, a, b, c, d]| Self {
            version,
            stream: i16::from_be_bytes([high, low]),
            body_bytes: u32::from_be_bytes([a, b, c, d]) as usize,
            is_response: first & RESPONSE != 0,
            flags,
            opcode,
        })
    }

    pub fn frame_bytes(&self) -> usize {
        HEADER_BYTES + self.body_bytes
    }

    /// The opcode, if it is a request's.
    pub fn opcode(&self) -> Result<Opcode> {
        let code = self.opcode;
        let direction = |is_response| if is_response { "RESPONSE" } else { "REQUEST" };
        match Opcode::from_code(code) {
            None => Err(malformed!("Unknown opcode {code}")),
            Some((opcode, is_response)) if is_response != self.is_response => Err(malformed!(
                "Wrong protocol direction (expected {}, got {}) for opcode {code} ({opcode})",
                direction(is_response),
                direction(self.is_response)
            )),
            Some((opcode, true)) => {
                Err(malformed!("Unexpected RESPONSE message {opcode}, expecting REQUEST"))
            }
            Some((opcode, false)) => Ok(opcode),
        }
    }

    pub fn is_compressed(&self) -> bool {
        self.flags & COMPRESSED != 0
    }

    pub fn asks_for_tracing(&self) -> bool {
        self.flags & TRACING != 0
    }

    pub(super) fn has_custom_payload(&self) -> bool {
        self.flags & CUSTOM_PAYLOAD != 0
    }
}

/// How one connection's replies are framed.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub version: Version,
    /// Of each frame's body. Version 5 compresses segments instead.
    pub compression: Option<Compression>,
    /// The node's address, by which a failure names its replica.
    pub replica: IpAddr,
}

impl Default for Framing {
    fn default() -> Self {
        Self { version: Version::default(), compression: None, replica: Ipv4Addr::LOCALHOST.into() }
    }
}

impl Framing {
    /// Takes up the compression that STARTUP chose. Returns the format of segments, if they begin now.
    pub fn start(&mut self, compression: Option<Compression>) -> Option<SegmentFormat> {
        if self.version < Version::V5 {
            self.compression = compression;
            return None;
        }
        Some(if compression.is_some() { SegmentFormat::Lz4 } else { SegmentFormat::Plain })
    }

    /// Leaves room for a header, and returns where the frame starts. The body goes after it.
    pub fn begin(out: &mut Vec<u8>) -> usize {
        out.extend_from_slice(&[0; HEADER_BYTES]);
        out.len() - HEADER_BYTES
    }

    /// Puts a trace's id into the frame that runs from `start` to the end of `out`. It is finished, and not
    /// compressed.
    pub fn add_trace_id(out: &mut Vec<u8>, start: usize, id: uuid::Uuid) {
        let body = start + HEADER_BYTES;
        out.splice(body..body, id.into_bytes());
        let length = ((out.len() - body) as u32).to_be_bytes();
        out[start + 1] |= TRACING;
        out[body - length.len()..body].copy_from_slice(&length);
    }

    /// Completes the frame that was begun at `start` and runs to the end of `out`.
    pub fn finish(self, out: &mut Vec<u8>, start: usize, stream: i16, opcode: Opcode, warnings: &[String]) {
        let body = start + HEADER_BYTES;
        let mut flags = 0;
        if self.version < Version::V5 && opcode == Opcode::Result {
            downgrade::rewrite_result(out, body, self.version);
        }
        if self.version >= Version::V4 && !warnings.is_empty() {
            let mut list = Vec::new();
            list.string_list(warnings);
            out.splice(body..body, list);
            flags |= WARNING;
        }
        if let Some(compression) = self.compression
            && out.len() - body >= COMPRESSED_BYTES_MIN
            && compression.compress_tail(out, body)
        {
            flags |= COMPRESSED;
        }
        let [high, low] = stream.to_be_bytes();
        let [a, b, c, d] = ((out.len() - body) as u32).to_be_bytes();
        let header = [RESPONSE | self.version as u8, flags, high, low, opcode as u8, a, b, c, d];
        out[start..body].copy_from_slice(&header);
    }
}
