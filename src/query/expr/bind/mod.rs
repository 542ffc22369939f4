//! Builds the tree of a term or selector, checking its types and recording its markers.

mod call;
mod literal;
mod path;

use std::fmt::Display;
use std::sync::Arc;

use bumpalo::Bump;
use cql_grammar::{Literal, Marker, Term, TypeName};
use smallvec::SmallVec;

use super::assign::constant_kind;
use super::function::Function;
use super::infer::Typing;
use super::tree::{Expr, Node};
use crate::base::{Error, Result};
use crate::query::planner::{BindMarker, Planner, column_position};
use crate::schema::{Column, Table};
use crate::types::{CqlType, can_hold};
use crate::{invalid, require};

/// What a term is assigned to or compared with.
#[derive(Clone, Copy)]
pub struct Receiver<'a> {
    pub table: &'a Arc<Table>,
    /// Names an anonymous marker, and appears in errors: `&"[limit]"`, `&format_args!("key({name})")`.
    pub name: &'a dyn Display,
    pub ty: &'a CqlType,
    pub is_descending: bool,
}

impl<'a> Receiver<'a> {
    pub fn new(table: &'a Arc<Table>, name: &'a dyn Display, ty: &'a CqlType) -> Self {
        Self { table, name, ty, is_descending: false }
    }

    pub fn column(table: &'a Arc<Table>, column: &'a Column) -> Self {
        Self { is_descending: column.is_descending(), ..Self::new(table, &column.name, &column.ty) }
    }
}

impl Expr {
    /// Checks that `term` suits the receiver, and records its markers in the planner.
    pub fn plan(planner: &mut Planner, term: &Term, receiver: Receiver) -> Result<Self> {
        let mut binder = Binder::new(planner, receiver.table, false);
        let (expr, _) = binder.bind(term, receiver.name, Some(receiver.ty))?;
        if receiver.is_descending
            && let Some(refusal) = binder.typing.descending_value_refusal(term, receiver.ty)
        {
            binder.planner.extension(refusal)?;
        }
        note_given_types(planner, term);
        Ok(expr)
    }

    /// A marker that is not a term, as in `IN ?`. A bound list keeps its order; a set or map is sorted.
    pub fn plan_marker(planner: &mut Planner, marker: &Marker, receiver: Receiver) -> Self {
        let Receiver { table, name, ty, .. } = receiver;
        let name = marker.name.as_deref().map_or_else(|| name.to_string(), str::to_owned);
        planner.markers[marker.index] = Some(BindMarker {
            table: table.clone(),
            name,
            ty: ty.clone(),
            nullable_items: false,
            has_given_type: false,
        });
        Self(if ty.contains(&|ty| matches!(ty, CqlType::Set { .. } | CqlType::Map { .. })) {
            Node::SortedMarker(marker.index, Box::new(ty.clone()))
        } else {
            Node::Marker(marker.index)
        })
    }
}

/// Finds the markers that are a whole term, or items of its collections, tuples, user types and vectors.
fn note_given_types(planner: &mut Planner, term: &Term) {
    match term {
        Term::Marker(marker) if let Some(marker) = &mut planner.markers[marker.index] => {
            marker.has_given_type = true;
        }
        Term::List(items) | Term::Set(items) | Term::Tuple(items) => {
            items.iter().for_each(|item| note_given_types(planner, item));
        }
        Term::Map(entries) => {
            entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|item| note_given_types(planner, item));
        }
        Term::UserType(fields) => fields.iter().for_each(|(_, item)| note_given_types(planner, item)),
        _ => {}
    }
}

/// An aggregate in a selector.
#[derive(Clone, Debug)]
pub struct Aggregate {
    /// `None` keeps the argument's value in the first row.
    pub function: Option<Arc<Function>>,
    pub argument: Expr,
}

/// An expression and its type.
type Typed = (Expr, CqlType);

pub struct Binder<'b, 'p> {
    pub planner: &'b mut Planner<'p>,
    pub typing: Typing<'b>,
    pub aggregates: Vec<Aggregate>,
    /// The positions of the columns read, with repeats.
    pub columns: SmallVec<usize, 2>,
    /// Whether columns are read as the client may see them.
    pub masks: bool,
    scratch: Bump,
}

impl<'b, 'p> Binder<'b, 'p> {
    pub fn new(planner: &'b mut Planner<'p>, table: &'b Arc<Table>, selecting: bool) -> Self {
        let typing = Typing { schema: planner.schema, table, selecting };
        Self {
            planner,
            typing,
            aggregates: Vec::new(),
            columns: SmallVec::new(),
            masks: true,
            scratch: Bump::new(),
        }
    }

    /// `name` is the receiver's. A term always has an `expected` type, and must suit it. A selector uses it
    /// only where it has no type of its own, so the caller checks the rest.
    pub fn bind(&mut self, term: &Term, name: &dyn Display, expected: Option<&CqlType>) -> Result<Typed> {
        let typing = self.typing;
        let name = if typing.selecting { &"[selection]" } else { name };
        let required = || expected.cloned().ok_or_else(|| untyped(&typing, term));
        match term {
            Term::Literal(literal) => self.constant(literal, name, required()?),
            Term::Null => {
                let ty = required()?;
                require!(ty != CqlType::Counter, "Invalid null value for counter increment/decrement");
                Ok((Expr::constant(None), ty))
            }
            Term::Marker(marker) => {
                let ty = required()?;
                Ok((Expr::plan_marker(self.planner, marker, Receiver::new(typing.table, name, &ty)), ty))
            }
            Term::List(_) | Term::Set(_) | Term::Map(_) | Term::Tuple(_) | Term::UserType(_) => {
                self.literal(term, name, expected)
            }
            Term::TypeHint(hint, hinted) => self.hint(term, (hint, hinted), name, expected),
            Term::Cast(operand, ty) if typing.selecting => self.cast(term, operand, ty),
            Term::Call(_) | Term::Cast(..) | Term::Negate(_) | Term::CountRows => {
                self.call(term, name, expected)
            }
            Term::Arithmetic(first, rest) => self.chain(first, rest, expected),
            _ if !typing.selecting => Err(invalid!("{term} can only be selected")),
            Term::Column(column) => {
                let position = column_position(typing.table, column)?;
                self.columns.push(position);
                let expr = if self.masks {
                    Expr::shown_column(typing.table, position)?
                } else {
                    Expr(Node::Column(position))
                };
                Ok((expr, typing.table.columns[position].ty.clone()))
            }
            Term::CellMetadata(kind, of) => self.metadata(*kind, of),
            Term::Field(of, field) => self.field(of, field),
            Term::Element(of, key) => self.element(of, key),
            Term::Slice { of, from, to } => self.slice(of, [from.as_deref(), to.as_deref()], expected),
        }
    }

    fn constant(&mut self, literal: &Literal, name: &dyn Display, ty: CqlType) -> Result<Typed> {
        let (kind, text) = (constant_kind(literal), literal.text());
        require!(ty.accepts(kind), "Invalid {kind} constant ({text}) for \"{name}\" of type {ty}");
        self.scratch.reset();
        Ok((Expr::constant(Some(ty.parse(text, &self.scratch)?)), ty))
    }

    fn hint(
        &mut self,
        whole: &Term,
        (hint, hinted): (&TypeName, &Term),
        name: &dyn Display,
        expected: Option<&CqlType>,
    ) -> Result<Typed> {
        let typing = self.typing;
        let ty = typing.named_type(hint)?;
        let suits = typing.accepts(&ty, hinted)?;
        match expected {
            Some(receiver) if !typing.selecting => {
                require!(suits, "Cannot cast value {hinted} to type {hint}");
                require!(can_hold(receiver, &ty), "Cannot assign value {whole} to {name} of type {receiver}");
                self.bind(hinted, name, expected)
            }
            _ => {
                require!(suits, "Cannot assign value {0} to {0} of type {ty}", typing.label(whole));
                Ok((self.bind(hinted, name, Some(&ty))?.0, ty))
            }
        }
    }

    fn fold(&mut self, expr: Expr) -> Result<Expr> {
        self.scratch.reset();
        Ok(expr.folded(&self.scratch)?.unwrap_or(expr))
    }
}

fn untyped(typing: &Typing, term: &Term) -> Error {
    let term = typing.label(term);
    invalid!("Cannot infer type for term {term} in selection clause (try using a cast to force a type)")
}
