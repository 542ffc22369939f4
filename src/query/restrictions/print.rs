//! Writes restrictions back as CQL, with their bound values, for the tombstone warning.

use cql_grammar::quote_name;
use itertools::Itertools;

use super::Restrictions;
use super::operand::{Operand, Values};
use super::restriction::{Bound, Form, Member, Restriction, Test};
use crate::base::Result;
use crate::query::execution::Execution;
use crate::query::expr::Expr;
use crate::types::collection::element_type;
use crate::types::{CqlType, Value};

fn literal(ty: &CqlType, value: Value) -> String {
    ty.literal(if let Value::Bytes(bytes) = value { Some(bytes) } else { None })
}

impl Restrictions {
    /// Each relation, but for those that name the partitions to read.
    pub fn relations(&self, execution: &Execution) -> Result<Vec<String>> {
        let (token, start) =
            if self.scans { (self.token.as_ref(), 0) } else { (None, self.clustering_start) };
        let mut relations = Vec::new();
        for restriction in token.into_iter().chain(&self.list[start..]) {
            self.print(restriction, execution, &mut relations)?;
        }
        Ok(relations)
    }

    fn print(&self, restriction: &Restriction, execution: &Execution, out: &mut Vec<String>) -> Result<()> {
        let columns = restriction.columns(&self.table);
        let names = columns.iter().map(|column| quote_name(&column.name)).join(", ");
        let subject = match restriction.form {
            Form::Column => names,
            Form::Tuple => format!("({names})"),
            Form::Token => format!("token({names})"),
        };
        let values = |values: &Values| match restriction.form {
            Form::Column => literal(&columns[0].ty, values[0]),
            Form::Tuple => {
                format!("({})", columns.iter().zip(values).map(|(c, &v)| literal(&c.ty, v)).join(", "))
            }
            Form::Token => literal(&CqlType::BigInt, values[0]),
        };
        let operand = |operand: &Operand| operand.bind(columns, execution).map(|bound| values(&bound));
        match &restriction.test {
            Test::Equal(value) => out.push(format!("{subject} = {}", operand(value)?)),
            Test::In(_) | Test::InList(_) => {
                let choices = restriction.choices(&self.table, execution)?;
                out.push(format!("{subject} IN ({})", choices.iter().map(values).join(", ")));
            }
            Test::Slice { lower, upper } => {
                for (comparison, value) in Bound::comparisons(lower, upper) {
                    out.push(format!("{subject} {comparison} {}", operand(value)?));
                }
            }
            Test::Contains(members) => {
                for member in members {
                    out.push(format!("{subject}{}", print_member(member, &columns[0].ty, execution)?));
                }
            }
        }
        Ok(())
    }
}

fn print_member(member: &Member, ty: &CqlType, execution: &Execution) -> Result<String> {
    let value_type = element_type(ty).unwrap_or(ty);
    let key_type = if let CqlType::Map { key, .. } = ty { key } else { value_type };
    let print = |ty, expr: &Expr| expr.evaluate(execution).map(|value| literal(ty, value));
    Ok(match member {
        Member::Value(value) => format!(" CONTAINS {}", print(value_type, value)?),
        Member::Key(key) => format!(" CONTAINS KEY {}", print(key_type, key)?),
        Member::Entry(key, value) => format!("[{}] = {}", print(key_type, key)?, print(value_type, value)?),
    })
}
