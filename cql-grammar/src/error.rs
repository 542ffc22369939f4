//! The error for text that is not CQL.

use crate::ast::HIDDEN;
use crate::parser::{Cause, Fault, Input};
use crate::password::secret_start;
use crate::token::Token;

/// Where and why a statement failed to parse. It prints in Cassandra's shape: `line 1:14 ...`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}:{column} {message}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 0.
    pub column: usize,
    pub message: String,
}

impl SyntaxError {
    pub(crate) fn new(text: &str, fault: Fault) -> Self {
        let (before, rest) = text.split_at(text.len() - fault.remaining);
        let at = Input::new(rest);
        let is_secret = secret_start(text).is_some_and(|start| start < before.len() + at.length);
        Self {
            line: before.matches('\n').count() + 1,
            column: before.chars().rev().take_while(|&character| character != '\n').count(),
            message: message(at, fault.cause, is_secret),
        }
    }
}

fn message(at: Input<'_>, cause: Cause, is_secret: bool) -> String {
    let found = match at.token {
        Token::End => "<EOF>",
        // Such a token is never quoted, and its first character tells what is open.
        Token::Unclosed => at.text(),
        _ if is_secret => HIDDEN,
        _ => at.text(),
    };
    match (cause, at.token) {
        (Cause::Refused(message), _) => message.into(),
        (_, Token::Stray) => format!("no viable alternative at character '{found}'"),
        (_, Token::Crowded) => {
            format!("mismatched character in '{found:.40}': a space or a quote is missing")
        }
        (_, Token::Unclosed) => {
            let (closer, what) = match found.as_bytes() {
                [b'\'', ..] => ("'", "string"),
                [b'$', ..] => ("$$", "string"),
                [b'"', ..] => ("\"", "name"),
                [b'/', b'*', ..] => ("*/", "comment"),
                _ => ("a line break", "comment"),
            };
            format!("mismatched character '<EOF>' expecting {closer} to end the {what} that starts here")
        }
        (Cause::Mismatch(token), _) if token.is_keyword() => {
            format!("mismatched input '{found:.40}' expecting {}", token.spelling().to_ascii_uppercase())
        }
        (Cause::Mismatch(token), _) => {
            format!("mismatched input '{found:.40}' expecting {}", token.spelling())
        }
        (Cause::Expected(what), token) => {
            let is_reserved = what.contains("name") && token.is_keyword() && !token.is_name();
            let hint = if is_reserved { " (a reserved word is a name only in double quotes)" } else { "" };
            format!("no viable alternative at input '{found:.40}', expecting {what}{hint}")
        }
    }
}
