//! CREATE, ALTER and DROP TYPE.
//!
//! Every type holds the user types that it uses by value, so ALTER TYPE rewrites all of them.

use std::collections::HashMap;
use std::sync::Arc;

use cql_grammar::{Name, TypeChange, TypeName, quote_name};
use itertools::Itertools;

use super::create_table::first_duplicate;
use super::type_budget::TypeBudget;
use super::{Edit, Effect, check_name_length, nothing_if};
use crate::base::Result;
use crate::protocol::{SchemaChangeKind, SchemaObject};
use crate::query::expr::resolve_type;
use crate::query::reading::table_text;
use crate::schema::{Column, Keyspace};
use crate::types::{CqlType, UserType};
use crate::{invalid, require};

impl Edit<'_> {
    pub(super) fn create_type(
        &mut self,
        name: &str,
        if_not_exists: bool,
        fields: &[(Name, TypeName)],
    ) -> Result<Effect> {
        let keyspace = self.existing_keyspace()?;
        if keyspace.types.contains_key(name) {
            return nothing_if(if_not_exists, invalid!("A user type with name '{name}' already exists"));
        }
        check_name_length(name)?;
        if let Some(field) = first_duplicate(fields.iter().map(|(field, _)| &**field)) {
            return Err(invalid!("Duplicate field name '{field}' in type '{name}'"));
        }
        let fields = fields.iter().map(|(field, ty)| resolve_field(field, ty, keyspace));
        let definition = UserType {
            keyspace: keyspace.name.clone(),
            name: name.to_owned(),
            fields: fields.collect::<Result<_>>()?,
        };
        TypeBudget::new(None).spend_user_type(&definition)?;
        self.keyspace_mut()?.types.insert(name.to_owned(), Arc::new(definition));
        Ok(Some((SchemaChangeKind::Created, SchemaObject::Type(name.to_owned()))))
    }

    pub(super) fn alter_type(&mut self, name: &str, if_exists: bool, change: &TypeChange) -> Result<Effect> {
        let Some(before) = self.find_type(name) else {
            return nothing_if(if_exists, invalid!("Type {}.{name} doesn't exist", self.keyspace));
        };
        let mut after = UserType::clone(before);
        match change {
            TypeChange::Add { if_not_exists, field, type_name } => {
                add_field(&mut after, field, type_name, self.existing_keyspace()?, *if_not_exists)?;
            }
            TypeChange::Rename { if_exists, pairs } => rename_fields(&mut after, before, pairs, *if_exists)?,
            TypeChange::AlterType { .. } => {
                return Err(invalid!("Altering field types is no longer supported"));
            }
        }
        if after == **before {
            return Ok(None);
        }
        redefine(self.keyspace_mut()?, &Arc::new(after))?;
        Ok(Some((SchemaChangeKind::Updated, SchemaObject::Type(name.to_owned()))))
    }

    pub(super) fn drop_type(&mut self, name: &str, if_exists: bool) -> Result<Effect> {
        let full_name = format!("{}.{name}", self.keyspace);
        if self.find_type(name).is_none() {
            return nothing_if(if_exists, invalid!("Type '{full_name}' doesn't exist"));
        }
        let keyspace = self.keyspace_mut()?;
        let types = keyspace.types.values().filter(|other| has_field_using(other, name));
        let types = types.map(|other| &*other.name).join(", ");
        require!(
            types.is_empty(),
            "Cannot drop user type '{full_name}' as it is still used by user types {types}"
        );
        let tables = keyspace
            .tables
            .values()
            .filter(|table| table.view.is_none() && has_column_using(&table.columns, name));
        let tables = tables.map(|table| &*table.name).join(", ");
        require!(
            tables.is_empty(),
            "Cannot drop user type '{full_name}' as it is still used by tables {tables}"
        );
        keyspace.types.remove(name);
        Ok(Some((SchemaChangeKind::Dropped, SchemaObject::Type(name.to_owned()))))
    }

    fn find_type(&self, name: &str) -> Option<&Arc<UserType>> {
        self.find_keyspace()?.types.get(name)
    }
}

fn resolve_field(field: &str, type_name: &TypeName, keyspace: &Keyspace) -> Result<(String, CqlType)> {
    check_name_length(field)?;
    require!(!matches!(type_name, TypeName::User(_)), "A user type cannot contain non-frozen UDTs");
    let ty = resolve_type(type_name, &keyspace.name, &keyspace.types)?;
    require!(ty != CqlType::Counter, "A user type cannot contain counters");
    Ok((field.to_owned(), ty))
}

fn add_field(
    definition: &mut UserType,
    field: &str,
    type_name: &TypeName,
    keyspace: &Keyspace,
    if_not_exists: bool,
) -> Result<()> {
    let name = &definition.name;
    let shown = shown(definition);
    let added = resolve_field(field, type_name, keyspace)?;
    TypeBudget::new(None).spend([&added.1])?;
    if definition.fields.iter().any(|(existing, _)| existing == field) {
        require!(
            if_not_exists,
            "Cannot add field {field} to type {shown}: a field with name {field} already exists"
        );
        return Ok(());
    }
    let refusal = format!("Cannot add new field {field} of type {type_name} to user type {shown} as");
    require!(!uses(&added.1, name), "{refusal} it would create a circular reference");
    // A key's bytes choose its partition, and a value written with the new field would have other bytes.
    let keyed = keyspace.tables.values().filter(|table| has_column_using(table.partition_key(), name));
    let keyed = keyed.map(|table| table_text(table)).join(", ");
    require!(
        keyed.is_empty(),
        "{refusal} the type is being used in partition key by the following tables: {keyed}"
    );
    definition.fields.push(added);
    Ok(())
}

/// All pairs take effect at once, so two fields may swap names.
fn rename_fields(
    after: &mut UserType,
    before: &UserType,
    pairs: &[(Name, Name)],
    if_exists: bool,
) -> Result<()> {
    let positions: HashMap<&str, usize> = before.fields.iter().map(|(field, _)| &**field).zip(0..).collect();
    for (old, new) in pairs {
        check_name_length(new)?;
        match positions.get(&**old) {
            Some(&position) => after.fields[position].0 = new.to_string(),
            None if if_exists => {}
            None => return Err(invalid!("Unkown field {old} in user type {}", shown(before))),
        }
    }
    match first_duplicate(after.fields.iter().map(|(field, _)| &**field)) {
        Some(field) => Err(invalid!("Duplicate field name {field} in type {}", shown(before))),
        None => Ok(()),
    }
}

/// Puts `new` in the place of the type of its name, wherever that is used.
fn redefine(keyspace: &mut Keyspace, new: &Arc<UserType>) -> Result<()> {
    TypeBudget::new(None).spend_user_type(new)?;
    keyspace.types.insert(new.name.clone(), new.clone());
    for other in keyspace.types.values_mut().filter(|other| has_field_using(other, &new.name)) {
        TypeBudget::new(Some(new)).spend_user_type(other)?;
        Arc::make_mut(other).fields.iter_mut().for_each(|(_, ty)| *ty = redefined(ty, new));
    }
    for table in keyspace.tables.values_mut().filter(|table| has_column_using(&table.columns, &new.name)) {
        TypeBudget::new(Some(new)).spend(table.columns.iter().map(|column| &column.ty))?;
        Arc::make_mut(table).columns.iter_mut().for_each(|column| column.ty = redefined(&column.ty, new));
    }
    Ok(())
}

fn redefined(ty: &CqlType, new: &Arc<UserType>) -> CqlType {
    match ty {
        CqlType::User { definition, frozen } if definition.name == new.name => {
            CqlType::User { definition: new.clone(), frozen: *frozen }
        }
        // What has no part in the change keeps sharing its definitions.
        _ if !uses(ty, &new.name) => ty.clone(),
        _ => ty.map_inner_types(|inner| redefined(inner, new)),
    }
}

fn uses(ty: &CqlType, name: &str) -> bool {
    ty.contains(&|ty| matches!(ty, CqlType::User { definition, .. } if definition.name == name))
}

fn has_field_using(definition: &UserType, name: &str) -> bool {
    definition.fields.iter().any(|(_, ty)| uses(ty, name))
}

fn has_column_using(columns: &[Column], name: &str) -> bool {
    columns.iter().any(|column| uses(&column.ty, name))
}

fn shown(definition: &UserType) -> String {
    format!("{}.{}", quote_name(&definition.keyspace), quote_name(&definition.name))
}
