//! The materialized views, and how far their builds are.

use super::Inputs;
use super::catalog::put_with_options;
use super::rows::{Field, Rows};
use crate::base::Result;

pub fn definitions(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for table in inputs.schema.tables() {
        if let Some((definition, base)) = table.view.as_ref().zip(inputs.schema.base_of(table))
            && rows.wants(&[&table.keyspace, &table.name])
        {
            let fields: [Field; _] = [
                ("base_table_id", &definition.base_id),
                ("base_table_name", &definition.base),
                ("include_all_columns", &definition.selected.is_none()),
                ("where_clause", &definition.where_clause(&base.columns)),
            ];
            put_with_options(table, &fields, rows)?;
        }
    }
    Ok(())
}

pub fn built(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    for table in inputs.schema.tables().filter(|table| table.view.is_some()) {
        let key = [table.keyspace.as_str(), &table.name];
        if rows.wants(&key) && inputs.engine.store(table).is_complete() {
            rows.put(&key, &[("status_replicated", &true)])?;
        }
    }
    Ok(())
}

pub fn build_status(inputs: &Inputs, rows: &mut Rows) -> Result<()> {
    let host = inputs.engine.host_id();
    inputs.schema.tables().filter(|table| table.view.is_some()).try_for_each(|table| {
        let status = if inputs.engine.store(table).is_complete() { "SUCCESS" } else { "STARTED" };
        rows.put_values(
            &[table.keyspace.as_bytes(), table.name.as_bytes(), host.as_bytes()],
            &[("status", &status)],
        )
    })
}
