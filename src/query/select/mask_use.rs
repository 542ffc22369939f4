//! Which masked columns a SELECT touches, and how. That decides the permissions that it needs.

use cql_grammar::{Select, Subject};

use crate::query::planner::Planner;
use crate::schema::Table;

#[derive(Default)]
pub struct MaskUse {
    pub is_selected: bool,
    /// The positions of those whose clear values choose the rows, or put them in order.
    pub searched: Vec<usize>,
}

impl MaskUse {
    /// `selected` has the positions of the columns that the selectors read.
    pub fn new(
        planner: &Planner,
        table: &Table,
        select: &Select,
        mut selected: impl Iterator<Item = usize>,
    ) -> Self {
        if !planner.context.keeps_grants() {
            return Self::default();
        }
        let is_masked = |position: &usize| table.columns[*position].mask.is_some();
        let restricted = select.relations.iter().flat_map(|relation| match &relation.subject {
            Subject::Column(name) | Subject::Element(name, _) | Subject::Field(name, _) => {
                std::slice::from_ref(name)
            }
            Subject::Tuple(names) | Subject::Token(names) => names,
            Subject::CustomIndex(_) => &[],
        });
        // Rows come in the order of their clustering anyway.
        let ordering = select.order_by.iter().filter_map(|by| {
            table
                .position(&by.column)
                .filter(|&at| by.ann_of.is_some() || !table.columns[at].is_primary_key())
        });
        let mut searched: Vec<_> =
            restricted.filter_map(|name| table.position(name)).chain(ordering).filter(is_masked).collect();
        searched.sort_unstable();
        searched.dedup();
        // A warning about tombstones names their partition.
        let key_is_masked = (0..table.partition_key().len()).any(|position| is_masked(&position));
        Self { is_selected: key_is_masked || selected.any(|position| is_masked(&position)), searched }
    }
}
