//! Names, constants and bind markers: the rules that do not recurse.

use std::borrow::Cow;
use std::str::FromStr;

use nom::Parser;
use nom::branch::alt;
use nom::sequence::preceded;

use super::input::{Input, Parse, Rule, phrase};
use crate::ast::{Literal, Marker, Name, QualifiedName, Term};
use crate::token::{Class, Token};

/// Names that Cassandra keeps for future types. It compares them as they were written.
pub(crate) const RESERVED_TYPE_NAMES: [&str; 6] =
    ["byte", "complex", "enum", "interval", "macaddr", "bitstring"];

fn unquote<'a>(text: &'a str, doubled: &str) -> Cow<'a, str> {
    let inner = &text[1..text.len() - 1];
    let quote = &doubled[1..];
    if inner.as_bytes().contains(&doubled.as_bytes()[0]) {
        inner.replace(doubled, quote).into()
    } else {
        inner.into()
    }
}

/// Consumes the current token as a name, whatever its class.
fn any_name(input: Input<'_>) -> Parse<'_, Name<'_>> {
    let text = input.text();
    input.take(if text.starts_with('"') {
        unquote(text, "\"\"")
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    })
}

pub(super) fn name(input: Input<'_>) -> Parse<'_, Name<'_>> {
    if input.token.is_name() { any_name(input) } else { input.expected("a name") }
}

/// A reference to a column. It may be `""`, which no table can define.
pub(super) fn column(input: Input<'_>) -> Parse<'_, Name<'_>> {
    if is_column(input) { any_name(input) } else { input.expected("a column name") }
}

pub(super) fn is_column(input: Input<'_>) -> bool {
    input.token.is_name() || input.token == Token::EmptyName
}

fn object_name<'a>(input: Input<'a>, kind: &str) -> Parse<'a, Name<'a>> {
    if input.token == Token::Question {
        return input.refuse(format!("Bind variables cannot be used for {kind} names"));
    }
    name(input)
}

pub(super) fn keyspace_name(input: Input<'_>) -> Parse<'_, Name<'_>> {
    object_name(input, "keyspace")
}

pub(super) fn bare_index_name(input: Input<'_>) -> Parse<'_, Name<'_>> {
    object_name(input, "index")
}

fn qualified<'a>(input: Input<'a>, mut last: impl Rule<'a, Name<'a>>) -> Parse<'a, QualifiedName<'a>> {
    let (input, keyspace) = match input.next() {
        dot if dot.token == Token::Dot => (dot.next(), Some(keyspace_name(input)?.1)),
        _ => (input, None),
    };
    let (input, name) = last.parse(input)?;
    Ok((input, QualifiedName { keyspace, name }))
}

pub(super) fn table_name(input: Input<'_>) -> Parse<'_, QualifiedName<'_>> {
    qualified(input, |input| object_name(input, "table"))
}

pub(super) fn index_name(input: Input<'_>) -> Parse<'_, QualifiedName<'_>> {
    qualified(input, bare_index_name)
}

pub(super) fn user_type_name<'a>(input: Input<'a>) -> Parse<'a, QualifiedName<'a>> {
    qualified(input, |input: Input<'a>| {
        if RESERVED_TYPE_NAMES.contains(&input.text()) {
            input.refuse(format!("Invalid (reserved) user type name {}", input.text()))
        } else if input.token.class() == Class::Free || input.token == Token::Key {
            any_name(input)
        } else {
            input.expected("a type")
        }
    })
}

pub(super) fn function_name<'a>(input: Input<'a>) -> Parse<'a, QualifiedName<'a>> {
    qualified(input, |input: Input<'a>| match (input.token, input.token.class()) {
        (Token::Ring | Token::Count, _) | (_, Class::Free | Class::NativeType) => any_name(input),
        _ => input.expected("a function name"),
    })
}

/// Whether the input starts with `name(` or `keyspace.name(`.
pub(super) fn is_call(input: Input<'_>) -> bool {
    (input.token.is_name() || input.token == Token::Ring)
        && match input.next() {
            dot if dot.token == Token::Dot => dot.next().next().token == Token::OpenParen,
            next => next.token == Token::OpenParen,
        }
}

fn string_content(text: &str) -> Cow<'_, str> {
    if text.starts_with('$') { text[2..text.len() - 2].into() } else { unquote(text, "''") }
}

pub(super) fn string(input: Input<'_>) -> Parse<'_, Cow<'_, str>> {
    match input.token {
        Token::StringLiteral => input.take(string_content(input.text())),
        _ => input.expected("a string"),
    }
}

pub(super) fn literal(input: Input<'_>) -> Parse<'_, Literal<'_>> {
    literal_of(input.token, input.text())
        .map_or_else(|| input.expected("a value"), |literal| input.take(literal))
}

/// The constant that a token stands for, if it is one.
#[inline]
pub(crate) fn literal_of(token: Token, text: &str) -> Option<Literal<'_>> {
    Some(match token {
        Token::StringLiteral => Literal::String(string_content(text)),
        Token::IntegerLiteral => Literal::Integer(text),
        Token::FloatLiteral => Literal::Float(text),
        Token::BooleanLiteral => Literal::Boolean(text.eq_ignore_ascii_case("true")),
        Token::UuidLiteral => Literal::Uuid(text),
        Token::HexLiteral => Literal::Hex(text),
        Token::DurationLiteral => Literal::Duration(text),
        Token::Nan => Literal::Float("NaN"),
        Token::NegativeNan => Literal::Float("-NaN"),
        Token::Infinity => Literal::Float("Infinity"),
        Token::NegativeInfinity => Literal::Float("-Infinity"),
        _ => return None,
    })
}

/// An integer that is part of the statement's structure, and so is read at once.
pub(super) fn integer<T: FromStr>(input: Input<'_>) -> Parse<'_, T> {
    match (input.token, input.text().parse()) {
        (Token::IntegerLiteral, Ok(value)) => input.take(value),
        (Token::IntegerLiteral, Err(_)) => {
            input.refuse(format!("The integer {:.40} is too large", input.text()))
        }
        _ => input.expected("an integer"),
    }
}

pub(super) fn is_marker(input: Input<'_>) -> bool {
    matches!(input.token, Token::Question | Token::Colon)
}

pub(super) fn marker(input: Input<'_>) -> Parse<'_, Marker<'_>> {
    if !is_marker(input) {
        return input.expected("a bind marker");
    }
    let (mut rest, name) =
        alt((Token::Question.map(|()| None), preceded(Token::Colon, name).map(Some))).parse(input)?;
    rest.markers += 1;
    Ok((rest, Marker { index: input.markers as usize, name }))
}

/// The value of LIMIT, TTL or TIMESTAMP.
pub(super) fn integer_or_marker(input: Input<'_>) -> Parse<'_, Term<'_>> {
    match input.token {
        Token::IntegerLiteral => input.take(Term::Literal(Literal::Integer(input.text()))),
        _ if is_marker(input) => marker.map(Term::Marker).parse(input),
        _ => input.expected("an integer or a bind marker"),
    }
}

pub(super) fn if_exists(input: Input<'_>) -> Parse<'_, bool> {
    phrase(Token::If, Token::Exists).parse(input)
}

pub(super) fn if_not_exists(input: Input<'_>) -> Parse<'_, bool> {
    phrase(Token::If, (Token::Not, Token::Exists)).parse(input)
}
