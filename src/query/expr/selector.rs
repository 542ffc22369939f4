//! The columns of a result, and their state while a group of rows is aggregated.

use std::sync::Arc;

use cql_grammar::{Term, quote_name};
use itertools::Itertools;
use smallvec::SmallVec;

use super::bind::{Aggregate, Binder};
use super::function::Tally;
use super::invocation::Invocation;
use super::scope::{RowView, Scope};
use super::tree::{Expr, Node, Operation};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::planner::Planner;
use crate::schema::{ColumnId, ColumnKind, Table};
use crate::storage::assemble;
use crate::types::CqlType;
use crate::{invalid, require};

/// One column of a result.
#[derive(Clone, Debug)]
pub struct Selector {
    name: String,
    ty: CqlType,
    /// If there are aggregates, this reads rows only through them.
    expr: Expr,
    aggregates: Vec<Aggregate>,
    columns: SmallVec<usize, 2>,
    /// Set for a regular column as it is, so that no row has to look it up in the table.
    regular: Option<ColumnId>,
}

impl Selector {
    pub fn plan(planner: &mut Planner, table: &Arc<Table>, selector: &cql_grammar::Selector) -> Result<Self> {
        Self::bound(Binder::new(planner, table, true), &selector.term, selector.alias.as_deref())
    }

    fn bound(mut binder: Binder, term: &Term, alias: Option<&str>) -> Result<Self> {
        let (mut expr, ty) = binder.bind(term, &"[selection]", None)?;
        let Binder { planner, typing, mut aggregates, mut columns, .. } = binder;
        if let Some(refusal) = typing.descending_part_refusal(term) {
            planner.extension(refusal)?;
        }
        if !aggregates.is_empty() {
            read_first_row(&mut expr, &mut aggregates);
        }
        columns.sort_unstable();
        columns.dedup();
        let name = match (alias, term) {
            (Some(alias), _) => alias.to_owned(),
            (None, Term::Column(name)) => String::from(&**name),
            (None, _) => typing.label(term).to_string(),
        };
        Ok(Self { name, regular: regular_column(typing.table, &expr, &ty), ty, expr, aggregates, columns })
    }

    /// An item of GROUP BY: a column, or a monotonic function of exactly one clustering column.
    pub fn plan_group(planner: &mut Planner, table: &Arc<Table>, term: &Term) -> Result<Self> {
        let mut binder = Binder::new(planner, table, true);
        binder.masks = false;
        let selector = Self::bound(binder, term, None)?;
        if matches!(term, Term::Column(_)) {
            return Ok(selector);
        }
        if let Some(invocation) = Invocation::of(term).filter(|_| selector.is_aggregate()) {
            let name = invocation.name;
            return Err(invalid!(
                "Aggregate functions are not supported within the GROUP BY clause, got: system.{name}"
            ));
        }
        let column = match selector.columns[..] {
            [] => {
                return Err(invalid!("GROUP BY functions must have one clustering column name as parameter"));
            }
            [only] => &table.columns[only],
            ref several => {
                let names = several.iter().map(|&at| quote_name(&table.columns[at].name)).join(",");
                return Err(invalid!(
                    "GROUP BY functions accept only one clustering column as parameter, got: {names}"
                ));
            }
        };
        require!(
            matches!(column.kind, ColumnKind::Clustering { .. }),
            "Group by functions are only supported on clustering columns, got {}",
            column.name
        );
        check_monotonic(&selector.expr)?;
        Ok(selector)
    }

    /// The column at `position` in the table, as `*` selects it.
    pub fn column(table: &Table, position: usize) -> Result<Self> {
        let (column, expr) = (&table.columns[position], Expr::shown_column(table, position)?);
        Ok(Self {
            name: column.name.clone(),
            ty: column.ty.clone(),
            regular: regular_column(table, &expr, &column.ty),
            expr,
            aggregates: Vec::new(),
            columns: [position].into_iter().collect(),
        })
    }

    /// The alias, or else the name that Cassandra gives the result column.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ty(&self) -> &CqlType {
        &self.ty
    }

    /// The positions in the table of the columns that it reads, without repeats.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The position of a column that is selected as it is.
    pub fn as_column(&self) -> Option<usize> {
        match self.expr.0 {
            Node::Column(position) => Some(position),
            _ => None,
        }
    }

    /// Whether it holds an aggregate, and so needs an [`Accumulator`].
    pub fn is_aggregate(&self) -> bool {
        !self.aggregates.is_empty()
    }

    /// Scratch memory comes from the execution's arena. A scan passes `Execution { arena, ..*execution }` with
    /// an arena that it resets between rows.
    #[inline(always)]
    pub fn evaluate<'a>(&'a self, row: &RowView<'a>, execution: &Execution<'a>) -> Result<Option<&'a [u8]>> {
        match (self.regular, &self.expr.0) {
            (Some(id), _) => {
                Ok(row.row.and_then(|row| assemble(&self.ty, row.cells_of(id), execution.arena)))
            }
            (None, Node::Column(position)) => Ok(row.value(*position, execution.arena)),
            _ => self.compute(row, execution),
        }
    }

    #[inline(never)]
    fn compute<'a>(&'a self, row: &RowView<'a>, execution: &Execution<'a>) -> Result<Option<&'a [u8]>> {
        self.expr.bytes(&Scope::new(execution, Some(row)))
    }

    /// For any selector of a query that aggregates or groups. Outside an aggregate, the first row counts.
    pub fn accumulator(&self) -> Accumulator<'_> {
        let states = self.aggregates.iter().map(|aggregate| match &aggregate.function {
            Some(function) => State::Tally(Tally::new(function)),
            None => State::First(None),
        });
        let whole = (!self.is_aggregate()).then_some(State::First(None));
        Accumulator { selector: self, states: states.chain(whole).collect() }
    }
}

/// A type hint can give a selector another type than its column's.
fn regular_column(table: &Table, expr: &Expr, ty: &CqlType) -> Option<ColumnId> {
    let Node::Column(position) = expr.0 else { return None };
    let column = &table.columns[position];
    (column.kind == ColumnKind::Regular && column.ty == *ty).then_some(column.id)
}

/// Turns whatever reads a row outside an aggregate into an aggregate that keeps its first value.
fn read_first_row(expr: &mut Expr, aggregates: &mut Vec<Aggregate>) {
    match &mut expr.0 {
        Node::Apply(operation, operands)
            if !matches!(**operation, Operation::Metadata { .. } | Operation::Mask(_)) =>
        {
            operands.iter_mut().for_each(|operand| read_first_row(operand, aggregates));
        }
        Node::Apply(..) | Node::Column(_) => {
            let argument = std::mem::replace(expr, Expr(Node::Aggregate(aggregates.len())));
            aggregates.push(Aggregate { function: None, argument });
        }
        _ => {}
    }
}

/// Rows come in clustering order, so only a function that keeps this order has its groups in one piece.
fn check_monotonic(expr: &Expr) -> Result<()> {
    let (function, operands) = match &expr.0 {
        Node::Column(_) => return Ok(()),
        Node::Apply(operation, operands) if let Operation::Call(function) = &**operation => {
            (function, operands)
        }
        _ => {
            return Err(invalid!(
                "Only column names and monotonic scalar functions are supported in the GROUP BY clause."
            ));
        }
    };
    let varies = |operand: &Expr| operand.any(|part| matches!(part.0, Node::Column(_)));
    require!(
        function.is_monotonic() && !operands[1..].iter().any(varies),
        "Only monotonic functions are supported in the GROUP BY clause. Got: {function} "
    );
    check_monotonic(&operands[0])
}

/// A selector's state over the rows of one group. It keeps nothing in the arena, and does not grow with the rows.
pub struct Accumulator<'s> {
    selector: &'s Selector,
    /// One for each aggregate; or, if there is none, one for the whole selector.
    states: Vec<State<'s>>,
}

enum State<'s> {
    Tally(Tally<'s>),
    /// The value in the first row, once there is a row.
    First(Option<Option<SmallVec<u8, 24>>>),
}

impl<'s> Accumulator<'s> {
    pub fn add(&mut self, row: &RowView, execution: &Execution) -> Result<()> {
        let scope = Scope::new(execution, Some(row));
        for (at, state) in self.states.iter_mut().enumerate() {
            let input =
                self.selector.aggregates.get(at).map_or(&self.selector.expr, |aggregate| &aggregate.argument);
            match state {
                State::Tally(tally) => tally.add(input.argument(tally.function(), &scope)?)?,
                State::First(first @ None) => *first = Some(input.bytes(&scope)?.map(SmallVec::from)),
                State::First(Some(_)) => {}
            }
        }
        Ok(())
    }

    /// The result for the rows added, which may be none. The next group starts afresh.
    pub fn finish<'a>(&mut self, execution: &Execution<'a>) -> Result<Option<&'a [u8]>>
    where
        's: 'a,
    {
        let arena = execution.arena;
        let is_first_row =
            !self.selector.is_aggregate() && matches!(self.states[..], [State::First(Some(_))]);
        let results = self.states.iter_mut().map(|state| match state {
            State::Tally(tally) => tally.finish(arena),
            State::First(first) => Ok(first.take().flatten().map(|value| &*arena.alloc_slice_copy(&value))),
        });
        let results = results.collect::<Result<SmallVec<_, 4>>>()?;
        if is_first_row {
            return Ok(results[0]);
        }
        self.selector.expr.bytes(&Scope { aggregates: &results, ..Scope::new(execution, None) })
    }
}
