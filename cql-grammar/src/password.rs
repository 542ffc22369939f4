//! Keeps passwords out of whatever repeats a statement's text: errors, traces, logs and caches.
//!
//! A mistyped statement holds its password in some unknown place, so all of it from the role's name on is hidden.

use std::borrow::Cow;
use std::ops::Range;

use crate::ast::HIDDEN;
use crate::parser::Input;
use crate::token::Token;
use crate::{Parsed, Statement, parse, quote_string};

/// The text with any password, clear or hashed, blotted out. It need not be valid CQL.
pub fn without_passwords(text: &str) -> Cow<'_, str> {
    let Some(start) = secret_start(text) else { return text.into() };
    match parse(text) {
        Ok(Parsed { statement: Statement::Access(_), .. }) => match password_clause(text) {
            Some((_, literal)) => {
                format!("{}'{HIDDEN}'{}", &text[..literal.start], &text[literal.end..]).into()
            }
            None => text.into(),
        },
        _ => format!("{} {HIDDEN}", text[..start].trim_end()).into(),
    }
}

/// A valid statement that has a clear password, with `HASHED PASSWORD` and `hash` in its place.
pub fn with_hashed_password(text: &str, hash: &str) -> String {
    let Some((keyword, literal)) = password_clause(text) else { return text.into() };
    let (before, between, after) = (&text[..keyword], &text[keyword..literal.start], &text[literal.end..]);
    format!("{before} HASHED {between}{}{after}", quote_string(hash))
}

/// The offset from which the text may hold a password.
pub(crate) fn secret_start(text: &str) -> Option<usize> {
    use Token::*;
    let mut before = Semicolon;
    let secret = inputs(text).find_map(|input| {
        // The verb may be the word that is mistyped.
        let is_verb = before == Semicolon && matches!(input.token, Create | Alter | Word);
        before = input.token;
        if is_verb && matches!(input.next().token, Role | User) {
            Some(after_name(input.next().next()))
        } else {
            (input.token == With && matches!(input.next().token, Password | Hashed))
                .then(|| input.next().next())
        }
    });
    secret.map(|input| text.len() - input.rest.len()).or_else(|| {
        // A stray quote near the start turns the keywords into a string.
        let first = inputs(text).next()?;
        let is_other_statement = match first.token {
            Create | Alter => {
                matches!(first.next().token, Keyspace | Table | Type | Index | Custom | Materialized)
            }
            verb => verb.is_keyword(),
        };
        let word = Password.spelling();
        let find =
            || text.as_bytes().windows(word.len()).position(|at| at.eq_ignore_ascii_case(word.as_bytes()));
        if is_other_statement { None } else { Some(find()? + word.len()) }
    })
}

fn after_name(mut input: Input<'_>) -> Input<'_> {
    while matches!(input.token, Token::If | Token::Not | Token::Exists) {
        input = input.next();
    }
    if input.token.is_name() || input.token == Token::StringLiteral { input.next() } else { input }
}

/// In a valid statement, the offset of the word PASSWORD and the place of its string.
fn password_clause(text: &str) -> Option<(usize, Range<usize>)> {
    let offset = |input: Input| text.len() - input.rest.len();
    inputs(text).filter(|input| input.token == Token::Password).find_map(|keyword| {
        let next = keyword.next();
        let literal = if next.token == Token::Equal { next.next() } else { next };
        (literal.token == Token::StringLiteral)
            .then(|| (offset(keyword), offset(literal)..offset(literal) + literal.length))
    })
}

/// The parser's view from each token on, which lets a pattern look ahead.
fn inputs(text: &str) -> impl Iterator<Item = Input<'_>> {
    let first = Input::new(text.strip_prefix('\u{feff}').unwrap_or(text));
    std::iter::successors(Some(first), |input| Some(input.next())).take_while(|input| input.length > 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Password;

    const STATEMENTS: [&str; 5] = [
        "CREATE ROLE r WITH PASSWORD = 'zq9zq9' AND LOGIN = true",
        "\u{feff}alter role if exists password with login = true and password = $$zq9zq9$$;",
        "CREATE USER IF NOT EXISTS 'u' WITH PASSWORD 'zq9''zq9' SUPERUSER",
        "ALTER USER u WITH/**/PASSWORD'zq9zq9'",
        "CREATE ROLE \"r\" WITH HASHED PASSWORD = 'zq9zq9'",
    ];

    #[test]
    fn only_the_password_of_a_valid_statement_is_hidden() {
        assert_eq!(
            without_passwords(STATEMENTS[0]),
            "CREATE ROLE r WITH PASSWORD = '*******' AND LOGIN = true"
        );
        for text in ["ALTER ROLE r WITH LOGIN = true", "SELECT role FROM user WHERE a = 1 AND password = 'x'"]
        {
            assert!(matches!(without_passwords(text), Cow::Borrowed(same) if same == text));
        }
    }

    #[test]
    fn no_slip_of_one_character_shows_the_password() {
        for text in STATEMENTS {
            for (at, character) in text.char_indices() {
                let (before, from, after) = (&text[..at], &text[at..], &text[at + character.len_utf8()..]);
                let insertions =
                    ["x", " ", "'", "\"", ";", "1"].map(|extra| format!("{before}{extra}{from}"));
                for slip in insertions.into_iter().chain([before.to_owned(), format!("{before}{after}")]) {
                    let shown = format!("{} {:?}", without_passwords(&slip), parse(&slip));
                    assert!(!shown.contains("zq9"), "{slip} gave {shown}");
                }
            }
        }
    }

    #[test]
    fn a_hash_takes_the_place_of_the_password() {
        for text in &STATEMENTS[..4] {
            let hashed = with_hashed_password(text, "$2a$");
            let Statement::Access(statement) = parse(&hashed).unwrap().statement else { panic!("{hashed}") };
            assert_eq!(statement.password(), Some(&Password::Hashed("$2a$".into())));
            assert!(!hashed.contains("zq9"));
        }
    }
}
