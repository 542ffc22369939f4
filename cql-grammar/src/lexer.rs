//! Finds the next token of CQL text.
//!
//! # Invariants
//!
//! 1. Lexing never fails: bad text becomes [`Token::Stray`] or [`Token::Unclosed`], which no rule accepts.
//! 2. The longest token wins, as in Cassandra: `-1` is one token, and `1d` is a duration.
//!    Its lexer cannot go back, so it refuses `-name` and `1AND`, which start like `-NaN` and a uuid.
//!    Here they are [`Token::Crowded`], so that what passes here also passes there.
//! 3. Every length falls on a character boundary.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_until, take_while, take_while_m_n};
use nom::character::complete::{char, digit0, digit1, one_of};
use nom::combinator::{not, opt, peek, verify};
use nom::multi::many1_count;

use crate::token::Token;

/// The length of the prefix of `text` that `parser` accepts.
fn length_of<'a>(text: &'a [u8], mut parser: impl Parser<&'a [u8], Error = ()>) -> Option<usize> {
    parser.parse(text).ok().map(|(rest, _)| text.len() - rest.len())
}

/// The length of the white space and comments at the start of `text`. An unclosed comment is left in place.
#[inline]
pub(crate) fn blank_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let rest = &text[length..];
        let blank = match rest {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => Some(1),
            [b'-', b'-', ..] | [b'/', b'/', ..] => {
                length_of(rest, (take_till(|byte| matches!(byte, b'\n' | b'\r')), one_of("\r\n")))
            }
            [b'/', b'*', ..] => length_of(rest, (tag("/*"), take_until("*/"), tag("*/"))),
            _ => None,
        };
        match blank {
            Some(more) => length += more,
            None => return length,
        }
    }
}

/// The token at the very start of `text`, and its length in bytes.
pub(crate) fn token(text: &str) -> (Token, usize) {
    let bytes = text.as_bytes();
    let unclosed = (Token::Unclosed, bytes.len());
    match bytes {
        [] => (Token::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => word(bytes),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => number(bytes),
        [b'\'', ..] => quoted_length(bytes, b'\'').map_or(unclosed, |length| (Token::StringLiteral, length)),
        [b'"', ..] => match quoted_length(bytes, b'"') {
            Some(2) => (Token::EmptyName, 2),
            Some(length) => (Token::QuotedName, length),
            None => unclosed,
        },
        [b'$', b'$', ..] => length_of(bytes, (tag("$$"), take_until("$$"), tag("$$")))
            .map_or(unclosed, |length| (Token::StringLiteral, length)),
        [b'-', b'-', ..] | [b'/', b'/' | b'*', ..] => unclosed,
        [b'-', b'a'..=b'z' | b'A'..=b'Z', ..] => match word(&bytes[1..]) {
            (Token::Nan, length) => (Token::NegativeNan, length + 1),
            (Token::Infinity, length) => (Token::NegativeInfinity, length + 1),
            (Token::DurationLiteral, length) => (Token::DurationLiteral, length + 1),
            (_, length) if b"nNiIP".contains(&bytes[1]) => (Token::Crowded, length + 1),
            _ => (Token::Minus, 1),
        },
        [b'.', b'.', ..] => (Token::Range, 2),
        [b'!', b'=', ..] => (Token::NotEqual, 2),
        [b'<', b'=', ..] => (Token::LessOrEqual, 2),
        [b'>', b'=', ..] => (Token::GreaterOrEqual, 2),
        [b'+', b'=', ..] => (Token::PlusEqual, 2),
        [b'-', b'=', ..] => (Token::MinusEqual, 2),
        [first, ..] => match punctuation(*first) {
            Some(token) => (token, 1),
            None => (Token::Stray, text.ceil_char_boundary(1)),
        },
    }
}

fn punctuation(byte: u8) -> Option<Token> {
    Some(match byte {
        b'(' => Token::OpenParen,
        b')' => Token::CloseParen,
        b'[' => Token::OpenBracket,
        b']' => Token::CloseBracket,
        b'{' => Token::OpenBrace,
        b'}' => Token::CloseBrace,
        b',' => Token::Comma,
        b';' => Token::Semicolon,
        b':' => Token::Colon,
        b'.' => Token::Dot,
        b'?' => Token::Question,
        b'=' => Token::Equal,
        b'<' => Token::Less,
        b'>' => Token::Greater,
        b'+' => Token::Plus,
        b'-' => Token::Minus,
        b'*' => Token::Star,
        b'/' => Token::Slash,
        b'%' => Token::Percent,
        _ => return None,
    })
}

/// Inside the quotes, a doubled quote stands for one.
fn quoted_length(text: &[u8], quote: u8) -> Option<usize> {
    let mut length = 0;
    while text.get(length) == Some(&quote) {
        length += memchr::memchr(quote, &text[length + 1..])? + 2;
    }
    Some(length)
}

/// A keyword or a name, unless a uuid or an ISO 8601 duration is at least as long.
fn word(text: &[u8]) -> (Token, usize) {
    let length = length_of(text, take_while(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'));
    let length = length.unwrap_or_default();
    if let Some(length) = uuid_length(text) {
        (Token::UuidLiteral, length)
    } else if let Some(duration) = iso_duration_length(text)
        && duration >= length
    {
        (Token::DurationLiteral, duration)
    } else {
        (Token::of_word(&text[..length]), length)
    }
}

fn number(text: &[u8]) -> (Token, usize) {
    let integer = length_of(text, (opt(char('-')), digit1)).unwrap_or_default();
    if matches!(text.get(integer), None | Some(b' ' | b',' | b')' | b';')) {
        return (Token::IntegerLiteral, integer);
    }
    if let Some(length) = uuid_length(text) {
        return (Token::UuidLiteral, length);
    }
    if let Some(length) = length_of(text, (tag_no_case("0x"), take_while(is_hex_digit))) {
        return (Token::HexLiteral, length);
    }
    if let Some(length) = length_of(text, (opt(char('-')), many1_count((digit1, duration_unit)))) {
        return (Token::DurationLiteral, length);
    }
    // In `1..2` the dots are a range, and in `1...2` the first belongs to the number.
    let point = alt(((char('.'), not(char('.'))).map(drop), (char('.'), peek(tag(".."))).map(drop)));
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    match length_of(&text[integer..], (opt((point, digit0)), opt(exponent))) {
        Some(more @ 1..) => (Token::FloatLiteral, integer + more),
        _ if text[0] != b'-' && text[integer].is_ascii_hexdigit() => (Token::Crowded, integer + 1),
        _ => (Token::IntegerLiteral, integer),
    }
}

/// With no branch, since digits and letters follow each other at random.
fn is_hex_digit(byte: u8) -> bool {
    const DIGITS: [bool; 256] = {
        let (mut table, mut byte) = ([false; _], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_hexdigit();
            byte += 1;
        }
        table
    };
    DIGITS[usize::from(byte)]
}

fn duration_unit(text: &[u8]) -> nom::IResult<&[u8], (), ()> {
    let long = alt((tag_no_case("mo"), tag_no_case("ms"), tag_no_case("us"), tag_no_case("ns")));
    alt((long.map(drop), (tag("µ"), one_of("sS")).map(drop), one_of("ywdhmsYWDHMS").map(drop))).parse(text)
}

fn uuid_length(text: &[u8]) -> Option<usize> {
    if text.get(8) != Some(&b'-') {
        return None;
    }
    let hex = |count| take_while_m_n(count, count, is_hex_digit);
    let group = |count| (char('-'), hex(count));
    length_of(text, (hex(8), group(4), group(4), group(4), group(12)))
}

/// `P0001-02-03T04:05:06`, `P2W` or `P1Y2M3DT4H5M6S`. Unlike keywords, these must be in upper case.
fn iso_duration_length(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"P")?;
    let digits = |count| take_while_m_n(count, count, |byte: u8| byte.is_ascii_digit());
    let field = |separator| (char(separator), digits(2));
    let calendar = (digits(4), field('-'), field('-'), field('T'), field(':'), field(':'));
    let part = |unit| opt((digit1, char(unit))).map(|part| part.is_some());
    let parts = |[first, second, third]: [char; 3]| {
        verify((part(first), part(second), part(third)), |&(first, second, third)| first || second || third)
    };
    let time = || (char('T'), parts(['H', 'M', 'S']));
    let period = (parts(['Y', 'M', 'D']), opt(time()));
    let forms = (calendar.map(drop), (digit1, char('W')).map(drop), period.map(drop), time().map(drop));
    length_of(rest, alt(forms)).map(|length| length + 1)
}
