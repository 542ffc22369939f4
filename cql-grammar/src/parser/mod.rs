//! The grammar, as nom rules over tokens that are lexed on demand.
//!
//! # Invariants
//!
//! 1. Time is linear. A rule chooses by looking a few tokens ahead; only the selectors after JSON or
//!    DISTINCT, and conditions on a column called `exists`, are read more than once.
//! 2. Only what Cassandra reports as a syntax error is refused here. The rest is left to the planner.

mod access;
mod atom;
mod describe;
mod input;
mod property;
mod relation;
mod schema;
mod select;
mod table;
mod term;
mod type_name;
mod view;
mod write;

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::preceded;

pub(crate) use self::atom::{RESERVED_TYPE_NAMES, literal_of};
use self::input::Parse;
pub(crate) use self::input::{Cause, Fault, Input};
use crate::ast::{SchemaStatement, Statement};
use crate::token::Token;

/// One statement, any number of semicolons, and the end of the text.
pub(crate) fn query(input: Input<'_>) -> Parse<'_, Statement<'_>> {
    if let Some(feature) = unsupported(input) {
        return Ok((input, Statement::Unsupported(feature)));
    }
    let (mut input, statement) = statement(input)?;
    while input.token == Token::Semicolon {
        input = input.next();
    }
    let (input, ()) = Token::End.parse(input)?;
    Ok((input, statement))
}

fn statement(input: Input<'_>) -> Parse<'_, Statement<'_>> {
    match input.token {
        Token::Select => select::select.map(Statement::Select).parse(input.next()),
        Token::Insert | Token::Update | Token::Delete => write::write.map(Statement::Write).parse(input),
        Token::Begin => write::batch.map(Statement::Batch).parse(input.next()),
        Token::Use => atom::keyspace_name.map(Statement::Use).parse(input.next()),
        _ if access::is_access_statement(input) => {
            access::access_statement.map(Statement::Access).parse(input)
        }
        Token::Create => schema::create.map(Statement::Schema).parse(input.next()),
        Token::Alter => schema::alter.map(Statement::Schema).parse(input.next()),
        Token::Drop => schema::drop.map(Statement::Schema).parse(input.next()),
        Token::Truncate => preceded(opt(Token::Table), atom::table_name)
            .map(|table| Statement::Schema(SchemaStatement::Truncate(table)))
            .parse(input.next()),
        Token::Describe | Token::Desc => describe::describe.map(Statement::Describe).parse(input.next()),
        _ => input.expected("a statement"),
    }
}

/// The feature that a statement belongs to, if it is one that has no syntax tree.
fn unsupported(input: Input<'_>) -> Option<&'static str> {
    use Token::*;
    if !matches!(input.token, Create | Alter | Drop | Add) {
        return None;
    }
    let mut object = input.next();
    if (input.token, object.token, object.next().token) == (Create, Or, Replace) {
        object = object.next().next();
    }
    match (input.token, object.token) {
        (Add | Drop, Identity) => Some("certificate identities"),
        (Create | Drop, Function) => Some("user-defined functions"),
        (Create | Drop, Aggregate) => Some("user-defined aggregates"),
        (Create | Drop, Trigger) => Some("triggers"),
        _ => None,
    }
}
