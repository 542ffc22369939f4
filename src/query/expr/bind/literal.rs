//! Literals of collections, tuples, user types and vectors.

use std::fmt::Display;

use cql_grammar::{Name, Term};

use super::{Binder, Typed, untyped};
use crate::base::Result;
use crate::query::expr::infer::{Certainty, by_field, keyed_by_columns};
use crate::query::expr::tree::{Expr, Operation};
use crate::types::{CqlType, UserType, can_hold};
use crate::{invalid, require};

/// The literal that is being bound, for errors.
#[derive(Clone, Copy)]
struct Whole<'a> {
    kind: &'static str,
    name: &'a dyn Display,
    ty: &'a CqlType,
}

impl Binder<'_, '_> {
    pub(super) fn literal(
        &mut self,
        term: &Term,
        name: &dyn Display,
        expected: Option<&CqlType>,
    ) -> Result<Typed> {
        let typing = self.typing;
        let ty = match expected {
            Some(ty) => ty.clone(),
            None => typing.type_of(term, Certainty::Exact)?.ok_or_else(|| untyped(&typing, term))?,
        };
        let whole = |kind| Whole { kind, name, ty: &ty };
        let mismatch = |kind| Err(invalid!("Invalid {kind} literal for {name} of type {ty}"));
        let items = match (term, &ty) {
            (Term::List(items), CqlType::List { element, .. }) => {
                self.elements(whole("list"), element, items)
            }
            (Term::List(items), CqlType::Vector { element, dimension }) => {
                require!(
                    items.len() == *dimension as usize,
                    "Invalid vector literal for {name} of type {ty}; expected {dimension} elements, but given {}",
                    items.len()
                );
                self.elements(whole("vector"), element, items)
            }
            (Term::List(_), _) => {
                Err(invalid!("Unexpected receiver type '{ty}'; only list and vector are expected"))
            }
            (Term::Set(items), CqlType::Set { element, .. }) => {
                require!(**element != CqlType::Duration, "Durations are not allowed inside sets: {ty}");
                self.elements(whole("set"), element, items)
            }
            (Term::Set(items), CqlType::Map { .. }) if items.is_empty() => Ok(Vec::new()),
            (Term::Set(_), _) => mismatch("set"),
            (Term::Map(entries), CqlType::Map { key, value, .. }) => {
                self.entries(whole("map"), (key, value), entries)
            }
            (Term::Map(_), _) => mismatch("map"),
            (Term::Tuple(items), _) => match (typing.components(&ty), &items[..]) {
                (Some(types), _) => self.components(whole("tuple"), &types, items),
                (None, [only]) => return self.bind(only, name, expected),
                (None, _) => mismatch("tuple type"),
            },
            (Term::UserType(entries), CqlType::User { definition, .. }) => {
                self.fields(whole("user type"), definition, entries)
            }
            (Term::UserType(entries), CqlType::Map { .. }) if typing.selecting => {
                return self.literal(&keyed_by_columns(entries), name, expected);
            }
            _ => mismatch("user type"),
        }?;
        let operation = Operation::Compose { ty: ty.clone(), nullable: typing.selecting };
        Ok((self.fold(Expr::apply(operation, items))?, ty))
    }

    fn elements(&mut self, whole: Whole, ty: &CqlType, items: &[Term]) -> Result<Vec<Expr>> {
        items.iter().map(|item| self.member(whole, "value", ty, item)).collect()
    }

    fn entries(
        &mut self,
        whole: Whole,
        types: (&CqlType, &CqlType),
        entries: &[(Term, Term)],
    ) -> Result<Vec<Expr>> {
        let items =
            entries.iter().flat_map(|(key, value)| [("key", types.0, key), ("value", types.1, value)]);
        items.map(|(role, ty, item)| self.member(whole, role, ty, item)).collect()
    }

    /// A key or value of a collection or vector.
    fn member(&mut self, whole: Whole, role: &str, ty: &CqlType, item: &Term) -> Result<Expr> {
        self.item(whole, &format_args!("{role} {item}"), &format_args!("{role}({})", whole.name), ty, item)
    }

    fn components(&mut self, whole: Whole, types: &[&CqlType], items: &[Term]) -> Result<Vec<Expr>> {
        let Whole { name, ty, .. } = whole;
        require!(
            items.len() <= types.len(),
            "Invalid tuple literal for {name}: too many elements. Type {ty} expects {} but got {}",
            types.len(),
            items.len()
        );
        let bind = |(at, (ty, item)): (usize, (&&CqlType, &Term))| {
            self.item(whole, &format_args!("component {at}"), &format_args!("{name}[{at}]"), ty, item)
        };
        types.iter().zip(items).enumerate().map(bind).collect()
    }

    fn fields(&mut self, whole: Whole, definition: &UserType, entries: &[(Name, Term)]) -> Result<Vec<Expr>> {
        let mut given = by_field(entries);
        let mut items = Vec::with_capacity(definition.fields.len());
        for (field, ty) in &definition.fields {
            let item = given.remove(&**field).unwrap_or(&Term::Null);
            let name = whole.name;
            items.push(self.item(
                whole,
                &format_args!("field {field}"),
                &format_args!("{name}.{field}"),
                ty,
                item,
            )?);
        }
        match entries.iter().find(|(field, _)| given.contains_key(&**field)) {
            Some((field, _)) => {
                Err(invalid!("Unknown field '{field}' in value of user defined type {}", definition.name))
            }
            None => Ok(items),
        }
    }

    /// `part` says which item this is in an error, and `name` is its receiver's.
    fn item(
        &mut self,
        whole: Whole,
        part: &dyn Display,
        name: &dyn Display,
        ty: &CqlType,
        item: &Term,
    ) -> Result<Expr> {
        let selecting = self.typing.selecting;
        let Whole { kind, name: outer, .. } = whole;
        let mismatch = || invalid!("Invalid {kind} literal for {outer}: {part} is not of type {ty}");
        if !selecting && !self.typing.accepts(ty, item)? {
            return Err(mismatch());
        }
        let (expr, found) = self.bind(item, name, Some(ty))?;
        if selecting && !can_hold(&ty.freeze(), &found.freeze()) {
            return Err(mismatch());
        }
        require!(
            selecting
                || self.planner.is_template
                || !whole.ty.is_collection()
                || !expr.any(|part| part.as_marker().is_some()),
            "Invalid {kind} literal for {outer}: bind variables are not supported inside collection literals"
        );
        Ok(expr)
    }
}
