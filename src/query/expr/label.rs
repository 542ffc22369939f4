//! The names that Cassandra gives to result columns, and to terms in its errors.

use std::fmt::{self, Display, Formatter};

use cql_grammar::{Term, TypeName};
use itertools::Itertools;

use super::function;
use super::infer::{Certainty, Typing};
use super::invocation::{Invocation, Steps};

impl Typing<'_> {
    /// A selector differs from its text in that functions have their full names, and idle casts vanish.
    pub fn label(&self, term: &Term) -> impl Display {
        fmt::from_fn(move |f| if self.selecting { self.write_selector(term, f) } else { term.fmt(f) })
    }

    pub fn chain_label(&self, first: &Term, rest: &Steps) -> impl Display {
        fmt::from_fn(move |f| {
            self.label(first).fmt(f)?;
            rest.iter().try_for_each(|(operator, term)| write!(f, " {operator} {}", self.label(term)))
        })
    }

    fn write_selector(&self, term: &Term, f: &mut Formatter<'_>) -> fmt::Result {
        let label = |term| self.label(term);
        match term {
            Term::List(items) => write!(f, "[{}]", items.iter().map(label).format(", ")),
            Term::Set(items) => write!(f, "{{{}}}", items.iter().map(label).format(", ")),
            Term::Tuple(items) => write!(f, "({})", items.iter().map(label).format(", ")),
            Term::Map(entries) => {
                write!(
                    f,
                    "{{{}}}",
                    entries.iter().map(|(key, value)| entry(label(key), label(value))).format(", ")
                )
            }
            Term::UserType(fields) => {
                write!(f, "{{{}}}", fields.iter().map(|(name, value)| entry(name, label(value))).format(", "))
            }
            Term::TypeHint(ty, of) => write!(f, "({}){}", self.type_label(ty, false), label(of)),
            Term::Cast(of, ty) => match (self.type_of(of, Certainty::Exact), self.named_type(ty)) {
                (Ok(Some(from)), Ok(to)) if from == to && self.descending(of).is_none() => label(of).fmt(f),
                _ => write!(f, "cast({} as {ty})", label(of)),
            },
            Term::Call(_) if let Some(Invocation { name, arguments, .. }) = Invocation::of(term) => {
                let arguments = arguments.iter().map(label).format(", ");
                match name.strip_prefix("cast_as_") {
                    Some(ty) => write!(f, "cast({arguments} as {ty})"),
                    None if name == function::COUNT_ROWS => f.write_str("count"),
                    None => write!(f, "{}.{name}({arguments})", function::KEYSPACE),
                }
            }
            Term::CellMetadata(kind, of) => write!(f, "{kind}({})", label(of)),
            Term::Negate(of) => write!(f, "-{}", label(of)),
            Term::Arithmetic(first, rest) => self.chain_label(first, rest).fmt(f),
            Term::Field(of, field) => write!(f, "{}.{field}", label(of)),
            Term::Element(of, key) => write!(f, "{}[{key}]", label(of)),
            Term::Slice { of, from, to } => {
                write!(f, "{}[{}..{}]", label(of), from.iter().format(", "), to.iter().format(", "))
            }
            _ => term.fmt(f),
        }
    }

    /// User types get their keyspace, and whatever is frozen by its surroundings says so.
    fn type_label(&self, name: &TypeName, frozen: bool) -> String {
        let inner = |name| self.type_label(name, frozen);
        let plain = match name {
            TypeName::Native(_) | TypeName::Custom(_) => return name.to_string(),
            TypeName::Frozen(name) => return self.type_label(name, true),
            TypeName::Tuple(fields) => {
                return format!(
                    "tuple<{}>",
                    fields.iter().map(|field| self.type_label(field, true)).format(", ")
                );
            }
            TypeName::Vector(element, dimension) => {
                return format!("vector<{}, {dimension}>", self.type_label(element, false));
            }
            TypeName::List(element) => format!("list<{}>", inner(element)),
            TypeName::Set(element) => format!("set<{}>", inner(element)),
            TypeName::Map(key, value) => format!("map<{}, {}>", inner(key), inner(value)),
            TypeName::User(name) => format!("{}.{}", self.table.keyspace, name.name),
        };
        if frozen { format!("frozen<{plain}>") } else { plain }
    }
}

fn entry(key: impl Display, value: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{key}: {value}"))
}
