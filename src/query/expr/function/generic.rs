//! The functions whose signatures follow from their arguments, their receiver or their table.

use std::fmt::{self, Display};

use super::aggregate::Kind;
use super::{Body, Call, Function, collection, mask};
use crate::base::Result;
use crate::storage::{KeyValues, PartitionKey};
use crate::types::{CqlType, Json};

/// A family of functions, one for each choice of argument types.
pub struct Generic {
    pub parameters: &'static [Parameter],
    pub output: Output,
    body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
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
pub enum Output {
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

    pub fn with_signature(self, name: &str, parameters: Vec<CqlType>, result: CqlType) -> Function {
        Function { name: name.to_owned(), parameters, result, body: self.body }
    }

    /// The function of a column's mask, whose types were checked when it was set.
    pub fn as_mask(&self, name: &str, parameters: Vec<CqlType>) -> Function {
        Function { name: name.to_owned(), result: parameters[0].clone(), parameters, body: self.body }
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
    let Some(values) = call.arguments.iter().copied().collect::<Option<KeyValues>>() else {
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
