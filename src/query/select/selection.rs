//! The columns of a result, and how a row of them is written: as they are, or as one JSON object.

use std::sync::Arc;

use cql_grammar::Select;

use crate::base::Result;
use crate::protocol::ResultMetadata;
use crate::query::expr::Selector;
use crate::query::planner::Planner;
use crate::schema::{ColumnKind, Table};
use crate::types::{CqlType, write_json_string};

/// A column that more selectors than this read is weighed in each row, before they copy it.
const READS_UNWEIGHED_MAX: usize = 16;

pub struct Selection {
    pub selectors: Vec<Selector>,
    pub metadata: ResultMetadata,
    pub is_wildcard: bool,
    /// The position of each column that very many selectors read, and how many do.
    pub repeated: Vec<(usize, usize)>,
    /// For SELECT JSON, the text before each value: `{"a": `, `, "b": `.
    json_keys: Option<Vec<String>>,
}

impl Selection {
    pub fn new(planner: &mut Planner, table: &Arc<Table>, select: &Select) -> Result<Self> {
        let is_wildcard = select.selectors.is_empty();
        let selectors: Vec<_> = if is_wildcard {
            (0..table.columns.len())
                .map(|position| Selector::column(table, position))
                .collect::<Result<_>>()?
        } else {
            select
                .selectors
                .iter()
                .map(|selector| Selector::plan(planner, table, selector))
                .collect::<Result<_>>()?
        };
        let metadata = if select.json {
            ResultMetadata::new(&table.keyspace, &table.name, [("[json]", &CqlType::Text)].into_iter())
        } else {
            let columns = selectors.iter().map(|selector| (selector.name(), selector.ty()));
            ResultMetadata::new(&table.keyspace, &table.name, columns)
        };
        let json_keys = select.json.then(|| selectors.iter().enumerate().map(json_key).collect());
        let mut selection = Self { selectors, metadata, is_wildcard, repeated: Vec::new(), json_keys };
        if !is_wildcard && selection.selectors.len() > READS_UNWEIGHED_MAX {
            let mut reads = vec![0; table.columns.len()];
            selection.columns().for_each(|position| reads[position] += 1);
            selection
                .repeated
                .extend(reads.into_iter().enumerate().filter(|&(_, reads)| reads > READS_UNWEIGHED_MAX));
        }
        Ok(selection)
    }

    /// The positions in the table of the columns that it reads, with repeats.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.selectors.iter().flat_map(Selector::columns).copied()
    }

    /// Whether it reads a static column, and besides those only the partition key.
    pub fn has_only_statics(&self, table: &Table) -> bool {
        let kinds = || self.columns().map(|position| table.columns[position].kind);
        kinds().all(|kind| matches!(kind, ColumnKind::Static | ColumnKind::PartitionKey))
            && kinds().any(|kind| kind == ColumnKind::Static)
    }

    /// Gives `put` the columns of one result row, from the value of each selector in turn. `json` is scratch space, and
    /// `check_size` sees the row's bytes so far.
    #[inline(always)]
    pub fn write<'s, 'v>(
        &'s self,
        mut value_of: impl FnMut(&'s Selector) -> Result<Option<&'v [u8]>>,
        json: &mut String,
        check_size: impl Fn(usize) -> Result<()>,
        mut put: impl FnMut(Option<&[u8]>),
    ) -> Result<()> {
        let Some(keys) = &self.json_keys else {
            let mut bytes = 0;
            for selector in &self.selectors {
                let value = value_of(selector)?;
                bytes += value.map_or(0, <[u8]>::len);
                check_size(bytes)?;
                put(value);
            }
            return Ok(());
        };
        json.clear();
        for (key, selector) in keys.iter().zip(&self.selectors) {
            json.push_str(key);
            selector.ty().write_json(value_of(selector)?, json)?;
            check_size(json.len())?;
        }
        json.push('}');
        put(Some(json.as_bytes()));
        Ok(())
    }
}

/// A name with capitals gets inner quotes, so that INSERT JSON reads it back as the same name.
fn json_key((at, selector): (usize, &Selector)) -> String {
    let (name, mut key) = (selector.name(), String::from(if at == 0 { "{" } else { ", " }));
    if name == name.to_lowercase() {
        write_json_string(name, &mut key);
    } else {
        write_json_string(&format!("\"{name}\""), &mut key);
    }
    key + ": "
}
