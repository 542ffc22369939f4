//! Plans one relation: resolves its columns, checks its operator against their types, and types its values.

use std::ops::Range;
use std::sync::Arc;

use cql_grammar::{Comparison, Name, QualifiedName, Relation, Subject, Term, Test as Written};

use super::Purpose;
use super::operand::{Operand, marker_name};
use super::restriction::{Bound, Form, Member, Restriction, Test, join_names};
use crate::base::{Error, Result};
use crate::query::expr::{Expr, Receiver};
use crate::query::planner::{Planner, column_position};
use crate::schema::{Column, ColumnKind, Table};
use crate::types::CqlType;
use crate::types::collection::element_type;
use crate::{invalid, require};

pub fn plan(
    planner: &mut Planner,
    table: &Arc<Table>,
    relation: &Relation,
    purpose: Purpose,
) -> Result<Restriction> {
    match &relation.test {
        Written::Contains(_) | Written::ContainsKey(_) if !purpose.is_select() => {
            return Err(invalid!("Cannot use {} with {}", purpose.keyword(), operator(&relation.test)));
        }
        Written::Compare(Comparison::NotEqual, _) => {
            return Err(invalid!("Unsupported \"!=\" relation: {relation}"));
        }
        _ => {}
    }
    let (columns, form, test) = match &relation.subject {
        Subject::Column(name) if !matches!(relation.test, Written::IsNotNull) => {
            let position = column_position(table, name)?;
            let test = on_column(planner, table, &table.columns[position], relation)?;
            (position..position + 1, Form::Column, test)
        }
        Subject::Element(name, key) => {
            let position = column_position(table, name)?;
            let test = on_entry(planner, table, &table.columns[position], key, relation)?;
            (position..position + 1, Form::Column, test)
        }
        Subject::Tuple(names) => {
            let columns = clustering_run(table, names, relation)?;
            let test = on_tuple(planner, table, &table.columns[columns.clone()], relation)?;
            (columns, Form::Tuple, test)
        }
        Subject::Token(names) => {
            (0..table.partition_key().len(), Form::Token, on_token(planner, table, names, relation)?)
        }
        Subject::CustomIndex(index) => return Err(custom_expression(table, index)),
        Subject::Column(_) | Subject::Field(..) => return Err(unsupported(relation)),
    };
    Ok(Restriction { columns, form, test, filtered: false })
}

fn unsupported(relation: &Relation) -> Error {
    invalid!("Unsupported restriction: {relation}")
}

fn operator(test: &Written) -> String {
    match test {
        Written::Compare(comparison, _) => return comparison.to_string(),
        Written::In(_) | Written::InMarker(_) => "IN",
        Written::Contains(_) => "CONTAINS",
        Written::ContainsKey(_) => "CONTAINS KEY",
        Written::Like(_) => "LIKE",
        Written::IsNotNull => "IS NOT",
    }
    .into()
}

fn comparison(comparison: Comparison, operand: Operand) -> Test {
    let inclusive = matches!(comparison, Comparison::LessOrEqual | Comparison::GreaterOrEqual);
    match comparison {
        Comparison::Less | Comparison::LessOrEqual => {
            Test::Slice { lower: None, upper: Some(Bound { operand, inclusive }) }
        }
        Comparison::Greater | Comparison::GreaterOrEqual => {
            Test::Slice { lower: Some(Bound { operand, inclusive }), upper: None }
        }
        Comparison::Equal => Test::Equal(operand),
        Comparison::NotEqual => unreachable!("!= is refused before its value is planned"),
    }
}

fn any_of(terms: &[Term], mut plan: impl FnMut(&Term) -> Result<Operand>) -> Result<Test> {
    Ok(match terms {
        [term] => Test::Equal(plan(term)?),
        _ => Test::In(terms.iter().map(plan).collect::<Result<_>>()?),
    })
}

fn on_column(
    planner: &mut Planner,
    table: &Arc<Table>,
    column: &Column,
    relation: &Relation,
) -> Result<Test> {
    check_operator(column, &relation.test)?;
    let name = &column.name;
    let mut value =
        |term: &Term| Expr::plan(planner, term, Receiver::column(table, column)).map(Operand::Value);
    Ok(match &relation.test {
        Written::Compare(operator, term) => comparison(*operator, value(term)?),
        Written::In(terms) => any_of(terms, value)?,
        Written::InMarker(marker) => {
            let ty = CqlType::list(column.ty.clone(), true);
            let name = format_args!("in({name})");
            Test::InList(Expr::plan_marker(planner, marker, Receiver::new(table, &name, &ty)))
        }
        Written::Contains(term) => {
            let refusal = || invalid!("Cannot use CONTAINS on non-collection column {name}");
            let ty = element_type(&column.ty).ok_or_else(refusal)?;
            if column.is_descending() {
                planner.extension(refusal())?;
            }
            Test::Contains(vec![Member::Value(part(planner, table, term, ("value", column), ty)?)])
        }
        Written::ContainsKey(term) => {
            let refusal = || invalid!("Cannot use CONTAINS KEY on non-map column {name}");
            let CqlType::Map { key, .. } = &column.ty else { return Err(refusal()) };
            if column.is_descending() {
                planner.extension(refusal())?;
            }
            Test::Contains(vec![Member::Key(part(planner, table, term, ("key", column), key)?)])
        }
        Written::Like(term) => {
            value(term)?;
            return Err(invalid!(
                "LIKE restriction is only supported on properly indexed columns. {relation} is not valid."
            ));
        }
        Written::IsNotNull => return Err(unsupported(relation)),
    })
}

/// Refuses to compare a column whose type has no order, or that is not one value.
fn check_operator(column: &Column, test: &Written) -> Result<()> {
    let Column { name, ty, .. } = column;
    if matches!(test, Written::Compare(operator, _) if *operator != Comparison::Equal)
        && ty.references_duration()
    {
        let holders = match ty {
            CqlType::Tuple(_) => "tuples containing durations",
            CqlType::User { .. } => "UDTs containing durations",
            _ if ty.is_collection() => "collections containing durations",
            _ => "duration columns",
        };
        return Err(invalid!("Slice restrictions are not supported on {holders}"));
    }
    if ty.is_multi_cell() && !matches!(test, Written::Contains(_) | Written::ContainsKey(_)) {
        require!(
            ty.is_collection(),
            "Non-frozen UDT column '{name}' ({ty}) cannot be restricted by any relation"
        );
        return Err(invalid!(
            "Collection column '{name}' ({ty}) cannot be restricted by a '{}' relation",
            operator(test)
        ));
    }
    Ok(())
}

/// Plans a key or value of a collection column.
fn part(
    planner: &mut Planner,
    table: &Arc<Table>,
    term: &Term,
    (role, column): (&str, &Column),
    ty: &CqlType,
) -> Result<Expr> {
    Expr::plan(planner, term, Receiver::new(table, &format_args!("{role}({})", column.name), ty))
}

fn on_entry(
    planner: &mut Planner,
    table: &Arc<Table>,
    column: &Column,
    key: &Term,
    relation: &Relation,
) -> Result<Test> {
    let name = &column.name;
    require!(
        !matches!(column.ty, CqlType::List { .. }),
        "Indexes on list entries ({name}[index] = value) are not currently supported."
    );
    let CqlType::Map { key: key_type, value: value_type, frozen } = &column.ty else {
        return Err(invalid!("Column {name} cannot be used as a map"));
    };
    require!(!frozen, "Map-entry equality predicates on frozen map column {name} are not supported");
    let Written::Compare(Comparison::Equal, value) = &relation.test else {
        return Err(invalid!("Only EQ relations are supported on map entries"));
    };
    let key = part(planner, table, key, ("key", column), key_type)?;
    Ok(Test::Contains(vec![Member::Entry(key, part(planner, table, value, ("value", column), value_type)?)]))
}

/// The positions of the columns of a multi-column relation.
fn clustering_run(table: &Table, names: &[Name], relation: &Relation) -> Result<Range<usize>> {
    let mut run = 0..0;
    for name in names {
        let position = column_position(table, name)?;
        require!(
            matches!(table.columns[position].kind, ColumnKind::Clustering { .. }),
            "Multi-column relations can only be applied to clustering columns but was applied to: {name}"
        );
        require!(!run.contains(&position), "Column \"{name}\" appeared twice in a relation: {relation}");
        if run.is_empty() {
            run = position..position;
        }
        require!(
            position == run.end,
            "Clustering columns must appear in the PRIMARY KEY order in multi-column relations: {relation}"
        );
        run.end += 1;
    }
    Ok(run)
}

fn on_tuple(
    planner: &mut Planner,
    table: &Arc<Table>,
    columns: &[Column],
    relation: &Relation,
) -> Result<Test> {
    let name = || marker_name(columns);
    let ty = || CqlType::Tuple(columns.iter().map(|column| column.ty.clone()).collect());
    let mut tuple = |term: &Term| match term {
        Term::Tuple(terms) => {
            require!(
                terms.len() == columns.len(),
                "Expected {} elements in value tuple, but got {}: {term}",
                columns.len(),
                terms.len()
            );
            let component = |(term, column)| Expr::plan(planner, term, Receiver::column(table, column));
            terms.iter().zip(columns).map(component).collect::<Result<_>>().map(Operand::Components)
        }
        _ => Expr::plan(planner, term, Receiver::new(table, &format_args!("({})", name()), &ty()))
            .map(Operand::Tuple),
    };
    match &relation.test {
        Written::Compare(operator, term) => Ok(comparison(*operator, tuple(term)?)),
        Written::In(terms) => any_of(terms, tuple),
        Written::InMarker(marker) => {
            let (name, ty) = (format!("in({})", name()), CqlType::list(ty(), true));
            Ok(Test::InList(Expr::plan_marker(planner, marker, Receiver::new(table, &name, &ty))))
        }
        test => Err(invalid!("{} cannot be used for multi-column relations", operator(test))),
    }
}

fn on_token(planner: &mut Planner, table: &Arc<Table>, names: &[Name], relation: &Relation) -> Result<Test> {
    let Written::Compare(operator, term) = &relation.test else {
        return Err(invalid!("{} cannot be used with the token function", operator(&relation.test)));
    };
    let key = table.partition_key();
    if !names.iter().map(|name| &**name).eq(key.iter().map(|column| &*column.name)) {
        let mut positions =
            names.iter().map(|name| column_position(table, name)).collect::<Result<Vec<_>>>()?;
        positions.sort_unstable();
        positions.dedup();
        require!(
            positions.get(key.len() - 1) == Some(&(key.len() - 1)),
            "The token() function must be applied to all partition key components or none of them"
        );
        require!(
            positions.len() == names.len(),
            "The token() function contains duplicate partition key components"
        );
        require!(
            positions.len() == key.len(),
            "The token() function must contains only partition key components"
        );
        return Err(invalid!(
            "The token function arguments must be in the partition key order: {}",
            join_names(key)
        ));
    }
    let token = Expr::plan(planner, term, Receiver::new(table, &"partition key token", &CqlType::BigInt))?;
    Ok(comparison(*operator, Operand::Value(token)))
}

/// No index takes an `expr(...)`, so there is only the choice of the error.
fn custom_expression(table: &Table, index: &QualifiedName) -> Error {
    let (name, Table { keyspace, name: table_name, .. }) = (&index.name, table);
    if index.keyspace.as_ref().is_some_and(|named| named != keyspace) {
        invalid!("Target index {name} cannot be used to query {keyspace}.{table_name}")
    } else if table.indexes.iter().any(|found| found.name == *name && found.is_attached()) {
        invalid!("Index {name} does not support custom expressions")
    } else if table.indexes.iter().any(|found| found.name == *name) {
        invalid!("Only CUSTOM indexes may be used in custom index expressions, {name} is not valid")
    } else {
        invalid!("Invalid index expression, index {name} not found for {keyspace}.{table_name}")
    }
}
