//! What Cassandra refuses of a descending clustering column. Ilion accepts it all, as an extension.
//!
//! Cassandra wraps the type of such a column in one of its own, and parts of it do not see through that.

use cql_grammar::Term;

use super::infer::{Certainty, Typing};
use crate::base::Error;
use crate::invalid;
use crate::types::CqlType;

/// The functions, by the start of their names, that look for a collection or a vector.
const BLIND_FUNCTIONS: [&str; 3] = ["collection_", "map_", "similarity_"];

impl Typing<'_> {
    /// The name of the descending column that `term` is.
    pub fn descending<'t>(&self, term: &'t Term) -> Option<&'t str> {
        let table = self.table;
        match term {
            Term::Column(name) if table.columns[table.position(name)?].is_descending() => Some(name),
            Term::Tuple(items) if items.len() == 1 => self.descending(&items[0]),
            _ => None,
        }
    }

    /// For a call that has a descending column among its arguments.
    pub fn descending_call_refusal(&self, function: &str, arguments: &[Term]) -> Option<Error> {
        let column = arguments.iter().find_map(|argument| self.descending(argument))?;
        if BLIND_FUNCTIONS.iter().any(|family| function.starts_with(family)) {
            return Some(invalid!("Function system.{function} cannot take the descending column {column}"));
        }
        let literal = arguments.get(1).map(ungrouped).filter(|_| function == "mask_replace")?;
        is_composite(literal).then(|| unfit_replacement(literal, column))
    }

    /// For the value of a descending column of type `ty`, which cannot settle a choice between operations.
    pub fn descending_value_refusal(&self, term: &Term, ty: &CqlType) -> Option<Error> {
        match ungrouped(term) {
            Term::TypeHint(_, hinted) => self.descending_value_refusal(hinted, ty),
            Term::Arithmetic(first, rest) => self.tie_in_last_step(first, rest, ty),
            _ => None,
        }
    }

    /// For a selector that needs the type of an element, slice or field of a descending column.
    pub fn descending_part_refusal(&self, selector: &Term) -> Option<Error> {
        let part = self.part_in_need(selector, false)?;
        Some(invalid!("Cannot infer the type of {part}, which is part of a descending column"))
    }

    /// `needs_type` tells whether what surrounds the term asks for its type.
    fn part_in_need<'t>(&self, term: &'t Term<'t>, needs_type: bool) -> Option<&'t Term<'t>> {
        let operand = |term| self.part_in_need(term, true);
        match term {
            _ if self.is_descending_part(term) => needs_type.then_some(term),
            Term::Element(of, _) | Term::Field(of, _) | Term::Slice { of, .. } => {
                self.part_in_need(of, false)
            }
            Term::Negate(of) | Term::TypeHint(_, of) => operand(of),
            Term::Cast(of, ty)
                if self.is_descending_part(of) && self.named_type(ty).ok() == self.exact_type(of) =>
            {
                needs_type.then_some(of)
            }
            Term::Cast(of, _) => operand(of),
            Term::Call(call) => call.arguments.iter().find_map(operand),
            Term::Tuple(items) => items.iter().find_map(operand),
            Term::Arithmetic(first, rest) => {
                operand(first).or_else(|| rest.iter().find_map(|step| operand(&step.1)))
            }
            Term::List(items) | Term::Set(items) => {
                let gives_type = |item| !self.is_descending_part(item) && self.exact_type(item).is_some();
                let needs_type = needs_type || !items.iter().any(gives_type);
                items.iter().find_map(|item| self.part_in_need(item, needs_type))
            }
            Term::Map(entries) => {
                entries.iter().find_map(|(key, value)| operand(key).or_else(|| operand(value)))
            }
            Term::UserType(fields) => fields.iter().find_map(|(_, value)| operand(value)),
            _ => None,
        }
    }

    fn is_descending_part(&self, term: &Term) -> bool {
        matches!(term, Term::Element(of, _) | Term::Field(of, _) | Term::Slice { of, .. }
            if self.descending(of).is_some() || self.is_descending_part(of))
    }

    fn exact_type(&self, term: &Term) -> Option<CqlType> {
        self.type_of(term, Certainty::Exact).ok()?
    }
}

/// For the arguments of `MASKED WITH` on a descending column, where a map or a tuple does fit.
pub fn descending_mask_refusal(column: &str, arguments: &[Term]) -> Option<Error> {
    let literal = ungrouped(arguments.first()?);
    matches!(literal, Term::List(_) | Term::Set(_) | Term::UserType(_))
        .then(|| unfit_replacement(literal, column))
}

fn unfit_replacement(literal: &Term, column: &str) -> Error {
    invalid!("Type error: {literal} cannot replace the descending column {column}")
}

fn is_composite(term: &Term) -> bool {
    matches!(term, Term::List(_) | Term::Set(_) | Term::Map(_) | Term::Tuple(_) | Term::UserType(_))
}

/// Without the parentheses around it.
fn ungrouped<'t>(term: &'t Term<'t>) -> &'t Term<'t> {
    match term {
        Term::Tuple(items) if items.len() == 1 => ungrouped(&items[0]),
        _ => term,
    }
}
