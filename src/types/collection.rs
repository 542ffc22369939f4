//! Looks into a whole list, set or map, in its wire bytes.

use super::{CqlType, elements};

/// The key type of a set or map, and the type of what a key selects.
pub fn keyed(ty: &CqlType) -> Option<(&CqlType, &CqlType)> {
    match ty {
        CqlType::Set { element, .. } => Some((element, element)),
        CqlType::Map { key, value, .. } => Some((key, value)),
        _ => None,
    }
}

/// The type of what CONTAINS looks for in a collection.
pub fn element_type(ty: &CqlType) -> Option<&CqlType> {
    match ty {
        CqlType::List { element, .. }
        | CqlType::Set { element, .. }
        | CqlType::Map { value: element, .. } => Some(element),
        _ => None,
    }
}

/// The elements of a list or set, or the values of a map.
pub fn values<'a>(ty: &CqlType, collection: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let keys = usize::from(matches!(ty, CqlType::Map { .. }));
    elements(collection).skip(keys).step_by(keys + 1).flatten()
}

pub fn entries(map: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut items = elements(map);
    std::iter::from_fn(move || items.next()?.zip(items.next()?))
}

/// Whether a whole list or set has the element, or a whole map has it as a value.
pub fn contains(ty: &CqlType, collection: &[u8], element: &[u8]) -> bool {
    let Some(element_type) = element_type(ty) else { return false };
    values(ty, collection).any(|found| element_type.compare(found, element).is_eq())
}

/// The value under `key` in a whole map.
pub fn map_value<'a>(ty: &CqlType, map: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let CqlType::Map { key: key_type, .. } = ty else { return None };
    entries(map).find(|(found, _)| key_type.compare(found, key).is_eq()).map(|(_, value)| value)
}

/// Answers [`contains`] and [`map_value`] by binary search, for a collection that is asked many times.
pub struct SortedCollection<'a> {
    ty: &'a CqlType,
    values: Vec<&'a [u8]>,
    /// A stored map is already in the order of its keys.
    entries: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> SortedCollection<'a> {
    pub fn new(ty: &'a CqlType, collection: &'a [u8]) -> Self {
        let mut sorted = Self { ty, values: values(ty, collection).collect(), entries: Vec::new() };
        if let Some(element_type) = element_type(ty) {
            sorted.values.sort_unstable_by(|left, right| element_type.compare(left, right));
        }
        if matches!(ty, CqlType::Map { .. }) {
            sorted.entries.extend(entries(collection));
        }
        sorted
    }

    pub fn contains(&self, element: &[u8]) -> bool {
        element_type(self.ty)
            .is_some_and(|ty| self.values.binary_search_by(|found| ty.compare(found, element)).is_ok())
    }

    pub fn map_value(&self, key: &[u8]) -> Option<&'a [u8]> {
        let CqlType::Map { key: key_type, .. } = self.ty else { return None };
        let at = self.entries.binary_search_by(|(found, _)| key_type.compare(found, key)).ok()?;
        Some(self.entries[at].1)
    }
}
