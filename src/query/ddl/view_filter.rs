//! The WHERE clause of a materialized view: checked as a SELECT's is, and then kept as values.

use std::collections::HashSet;
use std::sync::Arc;

use cql_grammar::{Comparison, Literal, Relation, Subject, Term, Test};
use itertools::Itertools;

use super::Edit;
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::{Planner, column_position};
use crate::query::restrictions::{Purpose, Restrictions};
use crate::schema::{Column, Constant, KeyTest, Table, ViewRelation};
use crate::types::{CqlType, Value};
use crate::{invalid, require};

impl Edit<'_> {
    /// `key` is the view's primary key.
    pub(super) fn view_filter(
        &mut self,
        relations: &[Relation],
        base: &Table,
        key: &[Column],
    ) -> Result<Vec<ViewRelation>> {
        let base = Arc::new(Table { indexes: Vec::new(), ..base.clone() });
        let mut subjects = Vec::new();
        for relation in relations {
            subjects.push(subject(&base, relation)?);
        }
        let mut planner = Planner::new(self.context, self.schema, Some(self.keyspace), 0);
        let tests: Vec<_> =
            relations.iter().filter(|relation| relation.test != Test::IsNotNull).cloned().collect();
        let restrictions =
            Restrictions::new(&mut planner, &base, &tests, Purpose::Select { allow_filtering: true }, false)?;

        let restricted: HashSet<_> = subjects.iter().flatten().map(|column| column.id).collect();
        let free = key.iter().filter(|column| !restricted.contains(&column.id));
        let free = free.map(|column| &*column.name).join(", ");
        require!(
            free.is_empty(),
            "Primary key columns {free} must be restricted with 'IS NOT NULL' or otherwise"
        );
        let cells: Vec<_> = restrictions.cell_columns().map(|at| &*base.columns[at].name).collect();
        require!(
            cells.is_empty(),
            "Non-primary key columns can only be restricted with 'IS NOT NULL' (got: {} restricted illegally)",
            cells.join(",")
        );

        let mut binder = Binder { planner, base: &base, execution: self.execution };
        let filter =
            relations.iter().zip(&subjects).map(|(relation, columns)| binder.predicate(relation, columns));
        let (filter, mut warnings) = (filter.collect::<Result<_>>()?, binder.planner.warnings);
        warnings.dedup();
        self.warnings.extend(warnings);
        let outside = subjects.iter().flatten().filter(|column| key.iter().all(|own| own.id != column.id));
        let outside = outside.map(|column| &*column.name).join(", ");
        if !outside.is_empty() {
            self.warnings.push(format!(
                "As in Cassandra, IS NOT NULL has no effect on a column outside the view's primary key: {outside}"
            ));
        }
        Ok(filter)
    }
}

/// The columns that a relation restricts.
fn subject<'t>(base: &'t Table, relation: &Relation) -> Result<Vec<&'t Column>> {
    let names = match &relation.subject {
        Subject::Column(name) | Subject::Element(name, _) | Subject::Field(name, _) => {
            std::slice::from_ref(name)
        }
        Subject::Tuple(names) => names,
        Subject::Token(_) => {
            return Err(invalid!("Cannot use token relation when defining a materialized view"));
        }
        Subject::CustomIndex(_) => {
            return Err(invalid!(
                "WHERE clause for materialized view cannot contain custom index expressions"
            ));
        }
    };
    names.iter().map(|name| Ok(&base.columns[column_position(base, name)?])).collect()
}

/// Works out the terms of relations that have passed the checks of a SELECT.
struct Binder<'a> {
    planner: Planner<'a>,
    base: &'a Arc<Table>,
    execution: &'a Execution<'a>,
}

impl Binder<'_> {
    fn predicate(&mut self, relation: &Relation, columns: &[&Column]) -> Result<ViewRelation> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
        let (is_tuple, first) = (matches!(relation.subject, Subject::Tuple(_)), columns[0]);
        let mut operands = |terms: &[Term]| -> Result<(Vec<_>, Vec<_>)> {
            terms.iter().map(|term| self.operand(term, columns, is_tuple)).collect()
        };
        let (test, text) = match (&relation.test, &first.ty) {
            (Test::IsNotNull, _) => (KeyTest::NotNull, relation.test.to_string()),
            (Test::Compare(comparison, term), _) => {
                let (operands, texts) = operands(std::slice::from_ref(term))?;
                let less = matches!(comparison, Less | LessOrEqual);
                let equal = matches!(comparison, LessOrEqual | Equal | GreaterOrEqual);
                let greater = matches!(comparison, Greater | GreaterOrEqual);
                (
                    KeyTest::Order { less, equal, greater, operands },
                    format!("{comparison} {}", texts.concat()),
                )
            }
            (Test::In(terms), _) => {
                let (operands, texts) = operands(terms)?;
                let test = KeyTest::Order { less: false, equal: true, greater: false, operands };
                (test, format!("IN ({})", texts.join(", ")))
            }
            (
                Test::Contains(term),
                CqlType::List { element, .. }
                | CqlType::Set { element, .. }
                | CqlType::Map { value: element, .. },
            ) => {
                let (value, text) = self.constant(term, first, element)?;
                (KeyTest::Contains(value), format!("CONTAINS {text}"))
            }
            (Test::ContainsKey(term), CqlType::Map { key, .. }) => {
                let (value, text) = self.constant(term, first, key)?;
                (KeyTest::ContainsKey(value), format!("CONTAINS KEY {text}"))
            }
            _ => return Err(invalid!("Unsupported restriction: {relation}")),
        };
        Ok(ViewRelation { columns: columns.iter().map(|column| column.id).collect(), is_tuple, text, test })
    }

    /// A value for each column, and their text.
    fn operand(
        &mut self,
        term: &Term,
        columns: &[&Column],
        is_tuple: bool,
    ) -> Result<(Vec<Constant>, String)> {
        let terms = match term {
            Term::Tuple(terms) if is_tuple => terms,
            _ => std::slice::from_ref(term),
        };
        let constants =
            terms.iter().zip(columns).map(|(term, column)| self.constant(term, column, &column.ty));
        let (values, texts) = constants.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        Ok((values, if is_tuple { format!("({})", texts.join(", ")) } else { texts.concat() }))
    }

    /// A term is evaluated once. Its text is such that it gives the same value again.
    fn constant(&mut self, term: &Term, column: &Column, ty: &CqlType) -> Result<(Constant, String)> {
        let expr = Expr::plan(&mut self.planner, term, Receiver::new(self.base, &column.name, ty))?;
        let Value::Bytes(value) = expr.evaluate(self.execution)? else {
            return Err(invalid!("Invalid null value in condition for column {}", column.name));
        };
        let text = match term {
            Term::Literal(Literal::String(text)) => cql_grammar::quote_string(text),
            Term::Literal(literal) => literal.to_string(),
            _ => literal(ty, value),
        };
        Ok((Constant(value.to_vec()), text))
    }
}

/// An empty number has no literal of its own.
fn literal(ty: &CqlType, value: &[u8]) -> String {
    match ty.literal(Some(value)) {
        text if text == "null" => format!("blob_as_{ty}(0x)"),
        text => text,
    }
}
