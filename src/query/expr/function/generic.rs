//! The functions whose signatures follow from their arguments, their receiver or their table.

use std::fmt::{self, Display};

use cql_grammar::Term;
use itertools::Itertools;

use super::aggregate::Kind;
use super::{Body, Call, Function, KEYSPACE, collection, mask};
use crate::base::Result;
use crate::query::expr::infer::{Certainty, Typing};
use crate::query::expr::overload::Invocation;
use crate::storage::PartitionKey;
use crate::types::{CqlType, Json, can_hold};
use crate::{invalid, require};

/// A family of functions, one for each choice of argument types.
pub struct Generic {
    parameters: &'static [Parameter],
    output: Output,
    body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parameter {
    Any,
    /// Takes the receiver's type if the argument has none.
    AnyReceived,
    /// Has the type of the first parameter.
    LikeFirst,
    String,
    Int,
    Text,
    OptionalText,
    Collection,
    Map,
    SetOrList,
    NumericSetOrList,
    FloatVector,
}

/// The result's type, mostly by that of the first argument.
enum Output {
    Fixed(CqlType),
    Same,
    Element,
    Keys,
    Values,
    Receiver,
    /// A bigint, and the parameters are the table's partition key.
    Token,
}

impl Generic {
    pub fn named(name: &str) -> Option<Self> {
        use Body::{Aggregate, Lenient, Strict};
        use Output::{Element, Fixed, Keys, Same, Values};
        use Parameter::*;
        const PARTIAL: &[Parameter] = &[String, Int, Int, OptionalText];
        const VECTORS: &[Parameter] = &[FloatVector, FloatVector];
        let (parameters, output, body): (&[Parameter], _, _) = match name {
            "token" => (&[], Output::Token, Lenient(token)),
            "to_json" | "tojson" => (&[Any], Fixed(CqlType::Text), Lenient(to_json)),
            "from_json" | "fromjson" => (&[Text], Output::Receiver, Lenient(from_json)),
            "min" => (&[AnyReceived], Same, Aggregate(Kind::Min)),
            "max" => (&[AnyReceived], Same, Aggregate(Kind::Max)),
            "map_keys" => (&[Map], Keys, Strict(collection::map_keys)),
            "map_values" => (&[Map], Values, Strict(collection::map_values)),
            "collection_count" => (&[Collection], Fixed(CqlType::Int), Strict(collection::count)),
            "collection_min" => (&[SetOrList], Element, Lenient(|call| collection::tally(call, Kind::Min))),
            "collection_max" => (&[SetOrList], Element, Lenient(|call| collection::tally(call, Kind::Max))),
            "collection_sum" => {
                (&[NumericSetOrList], Element, Lenient(|call| collection::tally(call, Kind::Sum)))
            }
            "collection_avg" => {
                (&[NumericSetOrList], Element, Lenient(|call| collection::tally(call, Kind::Average)))
            }
            "similarity_cosine" => (VECTORS, Fixed(CqlType::Float), Strict(collection::cosine)),
            "similarity_euclidean" => (VECTORS, Fixed(CqlType::Float), Strict(collection::euclidean)),
            "similarity_dot_product" => (VECTORS, Fixed(CqlType::Float), Strict(collection::dot_product)),
            "mask_null" => (&[Any], Same, Lenient(|_| Ok(None))),
            "mask_default" => {
                (&[Any], Same, Lenient(|call| mask::default(&call.function.result, call.arena).map(Some)))
            }
            "mask_replace" => (&[AnyReceived, LikeFirst], Same, Lenient(|call| Ok(call.arguments[1]))),
            "mask_inner" => (PARTIAL, Same, Lenient(|call| mask::partial(call, true))),
            "mask_outer" => (PARTIAL, Same, Lenient(|call| mask::partial(call, false))),
            "mask_hash" => (&[Any, OptionalText], Fixed(CqlType::Blob), Lenient(mask::hash)),
            _ => return None,
        };
        Some(Self { parameters, output, body })
    }

    pub fn instantiate(
        self,
        typing: &Typing,
        invocation: &Invocation,
        receiver: Option<&CqlType>,
    ) -> Result<Function> {
        let name = &*invocation.name;
        let parameters = match self.output {
            Output::Token => typing.table.partition_key().iter().map(|column| column.ty.clone()).collect(),
            _ => self.parameter_types(typing, invocation, receiver)?,
        };
        let result = match (self.output, &parameters[0]) {
            (Output::Fixed(ty), _) => ty,
            (Output::Token, _) => CqlType::BigInt,
            (Output::Receiver, _) => receiver.cloned().ok_or_else(|| {
                invalid!("{name}() cannot be used in the selection clause of a SELECT statement")
            })?,
            (Output::Element, CqlType::List { element, .. } | CqlType::Set { element, .. }) => {
                (**element).clone()
            }
            (Output::Keys, CqlType::Map { key, .. }) => CqlType::Set { element: key.clone(), frozen: true },
            (Output::Values, CqlType::Map { value, .. }) => {
                CqlType::List { element: value.clone(), frozen: true }
            }
            (_, first) => first.clone(),
        };
        Ok(Function { name: name.to_owned(), parameters, result, body: self.body })
    }

    /// The function of a column's mask, whose types were checked when it was set.
    pub fn as_mask(&self, name: &str, parameters: Vec<CqlType>) -> Function {
        Function { name: name.to_owned(), result: parameters[0].clone(), parameters, body: self.body }
    }

    fn parameter_types(
        &self,
        typing: &Typing,
        invocation: &Invocation,
        receiver: Option<&CqlType>,
    ) -> Result<Vec<CqlType>> {
        let Invocation { name, arguments, .. } = invocation;
        let signature =
            fmt::from_fn(|f| write!(f, "{KEYSPACE}.{name}({})", self.parameters.iter().format(", ")));
        let mandatory =
            self.parameters.iter().filter(|&&parameter| parameter != Parameter::OptionalText).count();
        require!(
            (mandatory..=self.parameters.len()).contains(&arguments.len()),
            "Invalid number of arguments for function {signature}"
        );
        let pairs = || self.parameters.iter().zip(*arguments);
        let inferred = pairs().map(|(parameter, argument)| parameter.infer(typing, argument, receiver));
        let inferred = inferred.collect::<Result<Vec<_>>>()?;
        let mut types: Vec<CqlType> = Vec::with_capacity(arguments.len());
        for (at, (parameter, argument)) in pairs().enumerate() {
            let argument = typing.label(argument);
            let ty = match parameter {
                Parameter::LikeFirst => inferred[0].as_ref(),
                Parameter::FloatVector => inferred[at].as_ref().or(inferred[1 - at].as_ref()),
                _ => inferred[at].as_ref(),
            };
            let ty = ty.ok_or_else(|| {
                invalid!(
                    "Cannot infer type of argument {argument} in call to function {signature}: use type casts to \
                     disambiguate"
                )
            })?;
            if let Some(wanted) = parameter.complaint(ty) {
                return Err(invalid!(
                    "Function {KEYSPACE}.{name} requires {wanted}, but found argument {argument} of type {ty}"
                ));
            }
            require!(
                *parameter != Parameter::FloatVector || types.iter().all(|other| other == ty),
                "All arguments must have the same vector dimensions"
            );
            types.push(if matches!(parameter, Parameter::Text | Parameter::OptionalText) {
                CqlType::Text
            } else {
                ty.clone()
            });
        }
        Ok(types)
    }
}

impl Parameter {
    fn infer(self, typing: &Typing, argument: &Term, receiver: Option<&CqlType>) -> Result<Option<CqlType>> {
        if let (Self::FloatVector, Term::List(items), true) = (self, argument, typing.selecting) {
            require!(!items.is_empty(), "vectors may only have positive dimensions; given 0");
            return Ok(Some(CqlType::Vector {
                element: CqlType::Float.into(),
                dimension: items.len() as u32,
            }));
        }
        Ok(typing.type_of(argument, Certainty::Likely)?.or_else(|| match self {
            Self::AnyReceived | Self::FloatVector => receiver.cloned(),
            Self::String | Self::Text | Self::OptionalText => Some(CqlType::Text),
            Self::Int => Some(CqlType::Int),
            _ => None,
        }))
    }

    /// What the parameter wants, if an argument of this type will not do.
    fn complaint(self, ty: &CqlType) -> Option<&'static str> {
        let element = match ty {
            CqlType::List { element, .. } | CqlType::Set { element, .. } => Some(element),
            _ => None,
        };
        let (suits, wanted) = match self {
            Self::Any | Self::AnyReceived | Self::LikeFirst => return None,
            Self::String => (can_hold(&CqlType::Text, ty), "an argument of type [text|varchar|ascii]"),
            Self::Text | Self::OptionalText => (can_hold(&CqlType::Text, ty), "an argument of type text"),
            Self::Int => (*ty == CqlType::Int, "an argument of type int"),
            Self::Collection => (ty.is_collection(), "a collection argument"),
            Self::Map => (matches!(ty, CqlType::Map { .. }), "a map argument"),
            Self::SetOrList => (element.is_some(), "a set or list argument"),
            Self::NumericSetOrList => {
                (element.is_some_and(|element| element.is_number()), "a numeric set/list argument")
            }
            Self::FloatVector => (
                matches!(ty, CqlType::Vector { element, .. } if **element == CqlType::Float),
                "a float vector argument",
            ),
        };
        (!suits).then_some(wanted)
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any | Self::AnyReceived | Self::LikeFirst => "any",
            Self::String => "[text|varchar|ascii]",
            Self::Int => "int",
            Self::Text => "text",
            Self::OptionalText => "[text]",
            Self::Collection => "collection",
            Self::Map => "map",
            Self::SetOrList | Self::NumericSetOrList => "numeric_set_or_list",
            Self::FloatVector => "vector<float, n>",
        })
    }
}

fn token<'a>(call: &Call<'a, '_>) -> Result<Option<&'a [u8]>> {
    let Some(values) = call.arguments.iter().copied().collect::<Option<crate::storage::KeyValues>>() else {
        return Ok(None);
    };
    Ok(Some(call.arena.alloc(PartitionKey::new(&values)?.borrow().token().0.to_be_bytes())))
}

fn to_json<'a>(call: &Call<'a, '_>) -> Result<Option<&'a [u8]>> {
    let mut json = String::new();
    call.function.parameters[0].write_json(call.present(0), &mut json)?;
    Ok(Some(call.arena.alloc_slice_copy(json.as_bytes())))
}

fn from_json<'a>(call: &Call<'a, '_>) -> Result<Option<&'a [u8]>> {
    let (Some(text), function) = (call.present(0), call.function) else { return Ok(None) };
    let text = String::from_utf8_lossy(text);
    // A long message is cut, and the cause comes last.
    let json = Json::parse(&text)
        .map_err(|cause| function.failed(format!("Could not decode JSON string '{text:.1000}': {cause}")))?;
    function.result.from_json(&json, call.arena).map_err(|cause| function.failure(cause.to_string()))
}
