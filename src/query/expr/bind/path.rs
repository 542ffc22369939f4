//! Selectors that reach into a value: fields, elements, slices, and the times of cells.

use cql_grammar::{CellMetadata, Term};

use super::{Binder, Receiver, Typed};
use crate::base::Result;
use crate::query::expr::infer::{Certainty, metadata_type};
use crate::query::expr::tree::{Expr, Node, Operation};
use crate::types::CqlType;
use crate::types::collection::keyed;
use crate::{invalid, require};

impl Binder<'_, '_> {
    pub(super) fn metadata(&mut self, kind: CellMetadata, of: &Term) -> Result<Typed> {
        let columns_before = self.columns.len();
        let (expr, ty) = self.bind(of, &"", None)?;
        for &position in &self.columns[columns_before..] {
            let column = &self.typing.table.columns[position];
            require!(
                !column.is_primary_key(),
                "Cannot use selection function {kind} on PRIMARY KEY part {}",
                column.name
            );
        }
        let result = metadata_type(kind, &ty);
        Ok((Expr::apply(Operation::Metadata { kind, of: ty }, [expr]), result))
    }

    pub(super) fn field(&mut self, of: &Term, field: &str) -> Result<Typed> {
        let typing = self.typing;
        let expected = match of {
            Term::Tuple(items) if items.len() == 1 => typing.type_of(&items[0], Certainty::Exact)?,
            _ => None,
        };
        let (expr, ty) = self.bind(of, &"", expected.as_ref())?;
        let label = typing.label(of);
        let CqlType::User { definition, frozen } = &ty else {
            return Err(invalid!("Invalid field selection: {label} of type {ty} is not a user type"));
        };
        let position = definition.fields.iter().position(|(name, _)| name == field);
        let position = position.ok_or_else(|| invalid!("{label} of type {ty} has no field {field}"))?;
        let expr = Expr::apply(Operation::Field { position, multi_cell: !frozen }, [expr]);
        Ok((self.fold(expr)?, definition.fields[position].1.clone()))
    }

    pub(super) fn element(&mut self, of: &Term, key: &Term) -> Result<Typed> {
        let (expr, ty) = self.bind(of, &"", None)?;
        let label = self.typing.label(of).to_string();
        require!(
            ty.is_collection(),
            "Invalid element selection: {label} is of type {ty} is not a collection"
        );
        let result = keyed(&ty).map(|(_, value)| value.clone());
        let result = result.ok_or_else(|| {
            invalid!("Element selection is only allowed on sets and maps, but {label} is a list")
        })?;
        let key = self.key(&ty, &label, Some(key), "element")?;
        Ok((self.fold(Expr::apply(Operation::Element { of: ty, label }, [expr, key]))?, result))
    }

    pub(super) fn slice(
        &mut self,
        of: &Term,
        [from, to]: [Option<&Term>; 2],
        expected: Option<&CqlType>,
    ) -> Result<Typed> {
        let (expr, ty) = self.bind(of, &"", expected.filter(|ty| ty.is_collection()))?;
        let label = self.typing.label(of).to_string();
        require!(ty.is_collection(), "Invalid slice selection: {label} of type {ty} is not a collection");
        require!(
            keyed(&ty).is_some(),
            "Slice selection is only allowed on sets and maps, but {label} is a list"
        );
        let operands = [expr, self.key(&ty, &label, from, "slice")?, self.key(&ty, &label, to, "slice")?];
        Ok((self.fold(Expr::apply(Operation::Slice { of: ty.clone(), label }, operands))?, ty))
    }

    /// A key of a set or map. It is a term, even within a selector.
    fn key(
        &mut self,
        collection: &CqlType,
        label: &str,
        key: Option<&Term>,
        selection: &str,
    ) -> Result<Expr> {
        let (Some(key), Some((ty, _))) = (key, keyed(collection)) else { return Ok(Expr(Node::Unset)) };
        let role = if matches!(collection, CqlType::Map { .. }) { "key" } else { "value" };
        let key = Expr::plan(
            self.planner,
            key,
            Receiver::new(self.typing.table, &format_args!("{role}({label})"), ty),
        )?;
        require!(!matches!(key.0, Node::Null), "Invalid null value for {selection} selection on {label}");
        Ok(key)
    }
}
