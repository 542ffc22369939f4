//! When a value of one type may stand where another is expected, by Cassandra's rules. No bytes change on the way.

use super::CqlType;

/// Whether every value of type `value` is a valid value of `receiver`, with the same meaning.
pub fn can_hold(receiver: &CqlType, value: &CqlType) -> bool {
    use CqlType::*;
    if receiver.is_multi_cell() != value.is_multi_cell() {
        return *receiver == Blob;
    }
    match (receiver, value) {
        (Blob, _) | (Uuid, TimeUuid) | (Date, Int) | (BigInt, Timestamp) | (Timestamp | Time, BigInt) => true,
        (VarInt, Int | BigInt | Timestamp) => true,
        (List { .. }, List { .. }) | (Tuple(_), Tuple(_)) => extends(receiver, value, can_hold),
        (Map { key, value, .. }, Map { key: given_key, value: given, .. }) => {
            sorts_alike(key, given_key) && can_hold(value, given)
        }
        (User { .. }, Tuple(_)) | (Tuple(_), User { .. }) => false,
        _ => sorts_alike(receiver, value),
    }
}

/// Like [`can_hold`], and the order of values is kept too.
fn sorts_alike(receiver: &CqlType, value: &CqlType) -> bool {
    use CqlType::*;
    match (receiver, value) {
        (Text, Ascii) | (Blob, Ascii | Text) => true,
        (List { .. }, List { .. })
        | (Set { .. }, Set { .. })
        | (Map { .. }, Map { .. })
        | (Tuple(_) | User { .. }, Tuple(_) | User { .. }) => extends(receiver, value, sorts_alike),
        _ => receiver == value,
    }
}

/// Whether the receiver has a fitting type inside it for each one inside the value. It may have more.
fn extends(receiver: &CqlType, value: &CqlType, fits: fn(&CqlType, &CqlType) -> bool) -> bool {
    let mut receivers = receiver.inner_types();
    value.inner_types().all(|value| receivers.next().is_some_and(|receiver| fits(receiver, value)))
}
