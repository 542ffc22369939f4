//! Questions about the types of terms, asked before anything is built.
//!
//! # Invariants
//!
//! 1. Each question visits each part of a term once. Trying an argument against every overload of every call
//!    around it would take exponential time, so an argument is first reduced to its [`Shape`].
//! 2. In a term, a call that cannot be resolved fits everything, so that binding it reports the real cause.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cql_grammar::{CellMetadata, Name, Term, TypeName};

use super::assign::{Fit, Shape, constant_kind, constant_type};
use super::invocation::Invocation;
use super::resolve_type;
use crate::base::Result;
use crate::query::planner::column_position;
use crate::schema::{Schema, Table};
use crate::types::collection::keyed;
use crate::types::{CqlType, can_hold};

#[derive(Clone, Copy)]
pub struct Typing<'a> {
    pub schema: &'a Schema,
    pub table: &'a Arc<Table>,
    /// Whether the term is a selector.
    pub selecting: bool,
}

/// How sure a type must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Exact,
    /// A constant counts, with the type that it would have on its own.
    Likely,
}

impl Typing<'_> {
    /// The type of a hint or cast.
    pub fn named_type(&self, name: &TypeName) -> Result<CqlType> {
        let none = BTreeMap::new();
        let types = self.schema.keyspaces.get(&self.table.keyspace).map_or(&none, |keyspace| &keyspace.types);
        let ty = resolve_type(name, &self.table.keyspace, types)?;
        Ok(if self.selecting { ty.freeze() } else { ty })
    }

    /// The types of the items of a tuple literal, or `None` if parentheses only group for this receiver.
    pub fn components<'t>(&self, receiver: &'t CqlType) -> Option<Vec<&'t CqlType>> {
        match receiver {
            CqlType::Tuple(fields) => Some(fields.iter().collect()),
            CqlType::User { definition, .. } if !self.selecting => {
                Some(definition.fields.iter().map(|(_, ty)| ty).collect())
            }
            _ => None,
        }
    }

    pub fn shape(&self, term: &Term) -> Result<Shape> {
        Ok(match term {
            Term::Literal(literal) => Shape::Constant(constant_kind(literal), constant_type(literal)),
            Term::Null => Shape::Null,
            Term::Marker(_) => Shape::Marker,
            Term::Tuple(items) if items.len() == 1 => match self.shape(&items[0])? {
                Shape::Marker => Shape::Open(Vec::new()),
                inner => inner,
            },
            Term::List(_) | Term::Set(_) | Term::Map(_) | Term::Tuple(_) | Term::UserType(_) => {
                Shape::Composite
            }
            Term::Arithmetic(first, rest) if !self.selecting => self.open_chain(first, rest)?,
            _ if !self.selecting
                && let Some(invocation) = Invocation::of(term) =>
            {
                self.open_call(&invocation)?
            }
            _ => self.type_of(term, Certainty::Exact)?.map_or(Shape::Composite, Shape::Typed),
        })
    }

    /// Whether `term` may be given to a receiver of this type.
    pub fn accepts(&self, receiver: &CqlType, term: &Term) -> Result<bool> {
        match (term, receiver) {
            (Term::Literal(literal), _) => Ok(receiver.accepts(constant_kind(literal))),
            (Term::List(items), CqlType::List { element, .. })
            | (Term::Set(items), CqlType::Set { element, .. }) => {
                self.accepts_all(items.iter().map(|item| (&**element, item)))
            }
            (Term::List(items), CqlType::Vector { element, dimension }) => {
                let sized = self.selecting || items.len() == *dimension as usize;
                Ok(sized && self.accepts_all(items.iter().map(|item| (&**element, item)))?)
            }
            (Term::Set(items), CqlType::Map { .. }) => Ok(items.is_empty()),
            (Term::Map(entries), CqlType::Map { key, value, .. }) => {
                self.accepts_all(entries.iter().flat_map(|entry| [(&**key, &entry.0), (&**value, &entry.1)]))
            }
            (Term::UserType(entries), CqlType::Map { .. }) if self.selecting => {
                self.accepts(receiver, &keyed_by_columns(entries))
            }
            (Term::UserType(entries), CqlType::User { definition, .. }) => {
                let given = by_field(entries);
                let fields = definition.fields.iter();
                self.accepts_all(fields.filter_map(|(name, ty)| Some((ty, *given.get(&**name)?))))
            }
            (Term::Tuple(items), _) => match (self.components(receiver), &items[..]) {
                (Some(types), _) => {
                    Ok(items.len() <= types.len() && self.accepts_all(types.into_iter().zip(items))?)
                }
                (None, [only]) => self.accepts(receiver, only),
                (None, _) => Ok(false),
            },
            (Term::TypeHint(name, _), _) => Ok(can_hold(receiver, &self.named_type(name)?)),
            _ => Ok(self.shape(term)?.fit(receiver) != Fit::None),
        }
    }

    fn accepts_all<'t>(&self, pairs: impl Iterator<Item = (&'t CqlType, &'t Term<'t>)>) -> Result<bool> {
        for (receiver, term) in pairs {
            if !self.accepts(receiver, term)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The type that `term` has whatever its receiver, if it has one.
    pub fn type_of(&self, term: &Term, certainty: Certainty) -> Result<Option<CqlType>> {
        let inner = |term| self.type_of(term, Certainty::Exact);
        Ok(match term {
            Term::Literal(literal) => (certainty == Certainty::Likely).then(|| constant_type(literal)),
            Term::Null | Term::Marker(_) | Term::UserType(_) => None,
            Term::Column(name) => Some(self.table.columns[column_position(self.table, name)?].ty.clone()),
            Term::List(_) | Term::Set(_) | Term::Map(_) | Term::Tuple(_) => {
                self.literal_type(term, certainty)?
            }
            Term::TypeHint(name, _) => Some(self.named_type(name)?),
            Term::Cast(_, name) if self.selecting => Some(self.named_type(name)?),
            Term::Call(_) | Term::Cast(..) | Term::Negate(_) | Term::CountRows => {
                let function = Invocation::of(term).map(|invocation| self.resolve(&invocation, None));
                self.settled(function.transpose())?.map(|function| function.result.clone())
            }
            Term::Arithmetic(first, rest) => {
                let last = self.resolve_chain(first, rest, None).map(|mut functions| functions.pop());
                self.settled(last)?.map(|function| function.result.clone())
            }
            Term::CellMetadata(kind, of) => inner(of)?.map(|of| metadata_type(*kind, &of)),
            Term::Field(of, field) => match inner(of)? {
                Some(CqlType::User { definition, .. }) => {
                    definition.fields.iter().find(|(name, _)| name == field).map(|(_, ty)| ty.clone())
                }
                _ => None,
            },
            Term::Element(of, _) => inner(of)?.as_ref().and_then(keyed).map(|(_, value)| value.clone()),
            Term::Slice { of, .. } => inner(of)?.filter(CqlType::is_collection),
        })
    }

    /// A selector's calls must resolve on their own. A term's may have to wait for their receiver.
    fn settled<T>(&self, resolved: Result<Option<T>>) -> Result<Option<T>> {
        if self.selecting { resolved } else { Ok(resolved.ok().flatten()) }
    }

    fn literal_type(&self, term: &Term, certainty: Certainty) -> Result<Option<CqlType>> {
        Ok(match term {
            Term::List(items) if self.selecting => {
                self.common_type(items.iter(), certainty)?.map(|element| CqlType::list(element, true))
            }
            Term::Set(items) => {
                self.common_type(items.iter(), certainty)?.map(|element| CqlType::set(element, true))
            }
            Term::Map(entries) if !self.selecting => {
                let key = self.common_type(entries.iter().map(|entry| &entry.0), certainty)?;
                let value = self.common_type(entries.iter().map(|entry| &entry.1), certainty)?;
                key.zip(value).map(|(key, value)| CqlType::map(key, value, true))
            }
            Term::Tuple(items) if items.len() > 1 || !self.selecting => {
                let certainty = if self.selecting { certainty } else { Certainty::Exact };
                let types = items.iter().map(|item| Ok(self.type_of(item, certainty)?.map(|ty| ty.freeze())));
                types.collect::<Result<Option<_>>>()?.map(CqlType::Tuple)
            }
            _ => None,
        })
    }

    /// The first exact type among the items; or the likely type that can hold all the others.
    fn common_type<'t>(
        &self,
        items: impl Iterator<Item = &'t Term<'t>>,
        certainty: Certainty,
    ) -> Result<Option<CqlType>> {
        let mut types = items.filter_map(|item| self.type_of(item, certainty).transpose());
        if certainty == Certainty::Exact {
            return types.next().transpose();
        }
        let types = types.collect::<Result<Vec<_>>>()?;
        let widest = types.iter().reduce(|widest, ty| if can_hold(ty, widest) { ty } else { widest });
        Ok(widest.filter(|widest| types.iter().all(|ty| can_hold(widest, ty))).cloned())
    }
}

/// The result type of `writetime`, `maxwritetime` or `ttl` of a value of type `of`.
pub fn metadata_type(kind: CellMetadata, of: &CqlType) -> CqlType {
    let single = if kind == CellMetadata::Ttl { CqlType::Int } else { CqlType::BigInt };
    if of.is_multi_cell() && kind != CellMetadata::MaxWriteTime {
        CqlType::list(single, true)
    } else {
        single
    }
}

/// The last value given for each field.
pub fn by_field<'t, 'a>(entries: &'t [(Name<'a>, Term<'a>)]) -> HashMap<&'t str, &'t Term<'a>> {
    entries.iter().map(|(name, term)| (&**name, term)).collect()
}

/// `{a: b}` read as a map whose keys are columns.
pub fn keyed_by_columns<'a>(entries: &[(Name<'a>, Term<'a>)]) -> Term<'a> {
    Term::Map(entries.iter().map(|(name, term)| (Term::Column(name.clone()), term.clone())).collect())
}
