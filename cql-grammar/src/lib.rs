//! CQL text to syntax tree, for the language of Apache Cassandra 5.0.
//!
//! The crate does no I/O and knows no schema: it decides only what is a syntax error. The tree borrows
//! from the text, so a typical statement allocates nothing but its lists.

mod ast;
mod error;
mod lexer;
mod parser;
mod password;
mod print;
mod script;
#[cfg(test)]
mod tests;
mod token;

use std::ops::Range;

use nom::Finish;

pub use ast::*;
pub use error::SyntaxError;
pub use password::{with_hashed_password, without_passwords};
pub use print::{quote_name, quote_string, quote_type_name};
pub use script::{Piece, split};

/// How deeply terms and types may nest. A flat chain of `AND`, commas or `+` is not nesting.
pub const NESTING_MAX: usize = 64;

/// How many tokens the text has. The size of its tree is in proportion, and counting allocates nothing.
pub fn count_tokens(text: &str) -> usize {
    tokens(text).count()
}

/// Each constant in the text, with its place, whether or not the text parses.
pub fn literals(text: &str) -> impl Iterator<Item = (Range<usize>, Literal<'_>)> {
    tokens(text).filter_map(|(token, place)| Some((place.clone(), parser::literal_of(token, &text[place])?)))
}

#[inline]
fn tokens(text: &str) -> impl Iterator<Item = (token::Token, Range<usize>)> {
    let mut end = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    std::iter::from_fn(move || {
        let start = end + lexer::blank_length(&text.as_bytes()[end..]);
        let (token, length) = lexer::token(&text[start..]);
        end = start + length;
        (length > 0).then_some((token, start..end))
    })
}

/// Parses one statement, which may end in semicolons. A leading byte order mark is skipped.
pub fn parse(text: &str) -> Result<Parsed<'_>, SyntaxError> {
    let has_byte_order_mark = text.starts_with('\u{feff}');
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match parser::query(parser::Input::new(text)).finish() {
        Ok((end, statement)) => Ok(Parsed { statement, markers: end.markers as usize, has_byte_order_mark }),
        Err(fault) => Err(SyntaxError::new(text, fault)),
    }
}
