//! One step down into a type, for walks that check or rewrite it.

use std::sync::Arc;

use super::{CqlType, UserType};

impl CqlType {
    /// The types of the elements, keys and values, or fields.
    pub fn inner_types(&self) -> impl Iterator<Item = &Self> {
        use std::slice::from_ref;
        let (first, second, named): (&[Self], &[Self], &[(String, Self)]) = match self {
            Self::List { element, .. } | Self::Set { element, .. } | Self::Vector { element, .. } => {
                (from_ref(element), &[], &[])
            }
            Self::Map { key, value, .. } => (from_ref(key), from_ref(value), &[]),
            Self::Tuple(types) => (types, &[], &[]),
            Self::User { definition, .. } => (&[], &[], &definition.fields),
            _ => (&[], &[], &[]),
        };
        first.iter().chain(second).chain(named.iter().map(|(_, ty)| ty))
    }

    /// This type, with each of its [`Self::inner_types`] replaced.
    pub fn map_inner_types(&self, replace: impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::List { element, frozen } => Self::list(replace(element), *frozen),
            Self::Set { element, frozen } => Self::set(replace(element), *frozen),
            Self::Map { key, value, frozen } => Self::map(replace(key), replace(value), *frozen),
            Self::Tuple(types) => Self::Tuple(types.iter().map(replace).collect()),
            Self::Vector { element, dimension } => {
                Self::Vector { element: replace(element).into(), dimension: *dimension }
            }
            Self::User { definition, frozen } => {
                let UserType { keyspace, name, fields } = &**definition;
                let fields = fields.iter().map(|(field, ty)| (field.clone(), replace(ty))).collect();
                let definition =
                    Arc::new(UserType { keyspace: keyspace.clone(), name: name.clone(), fields });
                Self::User { definition, frozen: *frozen }
            }
            native => native.clone(),
        }
    }
}
