//! The one spelling of a set or map: sorted, and with no element or key twice. Clients may send any.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::{CqlType, elements, pack};

/// A value, or one that may be null.
pub trait Item<'v>: Copy + Into<Option<&'v [u8]>> {}

impl<'v, T: Copy + Into<Option<&'v [u8]>>> Item<'v> for T {}

impl CqlType {
    /// A validated value with its sets and maps sorted and rid of duplicates (a map keeps the last value). As in
    /// Cassandra, this reaches collections within collections, but not those within a tuple, user type or vector.
    /// Returns `value` itself if it already is so.
    pub fn canonical<'a>(&self, value: &'a [u8], arena: &'a Bump) -> &'a [u8] {
        if self.is_canonical(value) {
            return value;
        }
        let mut items = Vec::new_in(arena);
        items.extend(self.parts(value).map(|(ty, item)| ty.canonical(item.unwrap_or_default(), arena)));
        self.pack_collection(&mut items, arena)
    }

    /// Serializes the items of a list, set or map (keys and values alternate), in the order of the collection. No
    /// key may be null.
    pub fn pack_collection<'a, 'v>(&self, items: &mut [impl Item<'v>], arena: &'a Bump) -> &'a [u8] {
        match self {
            Self::Set { element, .. } => pack_sorted::<1, _>(element, items, arena),
            Self::Map { key, .. } => pack_sorted::<2, _>(key, items, arena),
            _ => pack(Some(items.len()), items.iter().map(|&item| item.into()), arena),
        }
    }

    fn is_canonical(&self, value: &[u8]) -> bool {
        let ascends = |key: &Self, step: usize| {
            elements(value)
                .flatten()
                .step_by(step)
                .is_sorted_by(|left, right| key.compare(left, right).is_lt())
        };
        let (sorted, nests) = match self {
            Self::List { element, .. } => (true, element.is_collection()),
            Self::Set { element, .. } => (ascends(element, 1), element.is_collection()),
            Self::Map { key, value, .. } => (ascends(key, 2), key.is_collection() || value.is_collection()),
            _ => return true,
        };
        sorted && (!nests || self.parts(value).all(|(ty, item)| ty.is_canonical(item.unwrap_or_default())))
    }
}

/// Of equal keys with different bytes (`1.0` and `1.00`) the first is kept, with the last one's value.
fn pack_sorted<'a, 'v, const WIDTH: usize, T: Item<'v>>(
    key: &CqlType,
    items: &mut [T],
    arena: &'a Bump,
) -> &'a [u8] {
    let key_of = |entry: &[T; WIDTH]| entry[0].into().unwrap_or_default();
    let order = |left: &_, right: &_| key.compare(key_of(left), key_of(right));
    let (entries, _) = items.as_chunks_mut::<WIDTH>();
    entries.sort_by(order);
    let mut kept = Vec::with_capacity_in(entries.len(), arena);
    kept.extend(entries.chunk_by(|left, right| order(left, right).is_eq()).map(|equal| {
        let mut entry = equal[equal.len() - 1];
        entry[0] = equal[0][0];
        entry
    }));
    pack(Some(kept.len()), kept.as_flattened().iter().map(|&item| item.into()), arena)
}
