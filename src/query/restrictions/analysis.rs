//! Cassandra's rules for a whole WHERE clause: what a write may restrict, what gives keys and slices, what an
//! index serves, and what needs ALLOW FILTERING.

use super::restriction::{Form, Restriction, join_names};
use super::{Purpose, Restrictions, names_all};
use crate::base::{Error, Result};
use crate::schema::{ColumnKind, Table};
use crate::types::CqlType;
use crate::{invalid, require};

fn needs_allow_filtering() -> Error {
    invalid!(
        "Cannot execute this query as it might involve data filtering and thus may have unpredictable \
         performance. If you want to execute this query despite the performance unpredictability, use ALLOW \
         FILTERING"
    )
}

impl Restrictions {
    pub(super) fn add(&mut self, new: Restriction) -> Result<()> {
        let table = &*self.table;
        if new.form == Form::Token {
            match &mut self.token {
                Some(token) => token.merge(new, table)?,
                None => self.token = Some(new),
            }
            return Ok(());
        }
        let start = self.list.partition_point(|old| old.columns.end <= new.columns.start);
        let end = self.list.partition_point(|old| old.columns.start < new.columns.end);
        self.list[start..end].iter().try_for_each(|old| old.check_merge(&new, table))?;
        self.check_nothing_follows_slice(&new)?;
        if start < end {
            return self.list[start].merge(new, table);
        }
        self.list.insert(start, new);
        Ok(())
    }

    fn check_nothing_follows_slice(&self, new: &Restriction) -> Result<()> {
        let table = &*self.table;
        let on_clustering =
            |found: &&Restriction| matches!(found.first(table).kind, ColumnKind::Clustering { .. });
        if !on_clustering(&new) || self.purpose.allows_filtering() || self.can_look_up(new) {
            return Ok(());
        }
        let Some(last) = self.list.iter().rfind(on_clustering) else { return Ok(()) };
        let (new_start, last_start) = (new.columns.start, last.columns.start);
        let (kind, refused, preceding) = if last.is_slice() && new_start > last_start {
            ("Clustering", new_start, last_start)
        } else if new.is_slice() && new_start < last_start {
            let mut restricted = self.list.iter().flat_map(|found| found.columns.clone());
            (
                "PRIMARY KEY",
                restricted.find(|&position| position > new_start).unwrap_or(last_start),
                new_start,
            )
        } else {
            return Ok(());
        };
        Err(invalid!(
            "{kind} column \"{}\" cannot be restricted (preceding column \"{}\" is restricted by a non-EQ relation)",
            table.columns[refused].name,
            table.columns[preceding].name
        ))
    }

    fn can_look_up(&self, restriction: &Restriction) -> bool {
        self.purpose.is_select() && restriction.has_index(&self.table)
    }

    /// Cassandra's virtual tables are small, and may be filtered without saying so.
    fn may_filter(&self) -> bool {
        self.purpose.allows_filtering()
            || matches!(&*self.table.keyspace, "system_views" | "system_virtual_schema")
    }

    pub(super) fn analyse(&mut self, only_statics: bool) -> Result<()> {
        let before = |end: usize| self.list.partition_point(|found| found.columns.start < end);
        (self.clustering_start, self.cells_start) =
            (before(self.table.partition_key().len()), before(self.table.primary_key().len()));
        let has_index =
            self.nearest.is_some() || self.list.iter().any(|restriction| self.can_look_up(restriction));

        if self.purpose.is_select() {
            self.choose_partitions(has_index)?;
        } else {
            self.check_written_partitions()?;
        }
        if only_statics && self.restricts_clustering() {
            require!(
                !self.purpose.is_select(),
                "Cannot restrict clustering columns when selecting only static columns"
            );
            return Err(invalid!(
                "Invalid restrictions on clustering columns since the {} statement modifies only static columns",
                self.purpose.keyword()
            ));
        }
        if self.purpose == Purpose::Update {
            self.check_updated_rows(only_statics)?;
        }
        self.choose_rows(has_index)?;
        self.check_nearest()?;
        self.filter_cells(has_index)?;
        require!(
            !(self.uses_index && self.partition_has_in()),
            "Select on indexed columns and with IN clause for the PRIMARY KEY are not supported"
        );
        Ok(())
    }

    fn check_written_partitions(&self) -> Result<()> {
        let keyword = self.purpose.keyword();
        require!(
            !self.is_on_token(),
            "The token function cannot be used in WHERE clauses for {keyword} statements"
        );
        let columns = self.table.partition_key().len();
        require!(
            self.on_partition().len() == columns,
            "Some partition key parts are missing: {}",
            self.unrestricted(0..columns)
        );
        require!(
            !self.on_partition().iter().any(Restriction::is_slice),
            "Only EQ and IN relation are supported on the partition key (unless you use the token() function) \
             for {keyword} statements"
        );
        Ok(())
    }

    fn check_updated_rows(&self, only_statics: bool) -> Result<()> {
        require!(
            !self.on_clustering().iter().any(Restriction::is_slice),
            "Slice restrictions are not supported on the clustering columns in UPDATE statements"
        );
        require!(
            only_statics || self.names_rows(),
            "Some clustering keys are missing: {}",
            self.unrestricted(self.table.partition_key().len()..self.table.primary_key().len())
        );
        Ok(())
    }

    fn unrestricted(&self, positions: std::ops::Range<usize>) -> String {
        let is_free = |position: &usize| !self.list.iter().any(|found| found.columns.contains(position));
        join_names(positions.filter(is_free).map(|position| &self.table.columns[position]))
    }

    fn choose_partitions(&mut self, has_index: bool) -> Result<()> {
        self.scans = !names_all(self.on_partition(), self.table.partition_key());
        let filters = self.scans && !self.on_partition().is_empty();
        if filters && !has_index && !self.may_filter() {
            return Err(needs_allow_filtering());
        }
        self.uses_index = has_index && (filters || !self.restricts_partition());
        self.list[..self.clustering_start].iter_mut().for_each(|restriction| restriction.filtered = filters);
        Ok(())
    }

    fn choose_rows(&mut self, has_index: bool) -> Result<()> {
        let may_filter = has_index || self.purpose.allows_filtering();
        require!(
            may_filter || !self.on_clustering().iter().any(Restriction::is_contains),
            "Clustering columns can only be restricted with CONTAINS with a secondary index or filtering"
        );
        self.slicing = leading(self.on_clustering(), &self.table, |_| true);
        let has_gap = self.slicing < self.on_clustering().len();
        if has_gap && !may_filter {
            let restricted =
                self.on_clustering().iter().flat_map(|restriction| restriction.columns(&self.table));
            if let Some((found, missing)) =
                restricted.zip(self.table.clustering()).find(|(a, b)| a.id != b.id)
            {
                return Err(invalid!(
                    "PRIMARY KEY column \"{}\" cannot be restricted as preceding column \"{}\" is not restricted",
                    found.name,
                    missing.name
                ));
            }
        }
        self.uses_index |= has_gap && has_index;
        self.uses_index |= self.scans && self.on_clustering().iter().any(|found| self.can_look_up(found));
        self.filters_clustering = self.uses_index || has_gap;
        if self.filters_clustering {
            // An indexed column joins the filter, which is where a look-up finds its value.
            let unfiltered =
                leading(self.on_clustering(), &self.table, |found| !found.has_index(&self.table));
            let filtered = &mut self.list[self.clustering_start + unfiltered..self.cells_start];
            filtered.iter_mut().for_each(|restriction| restriction.filtered = true);
        }
        Ok(())
    }

    /// Beside `ANN OF`, a restriction must be on an indexed column, or name a partition and slices of it.
    fn check_nearest(&mut self) -> Result<()> {
        let (Some(nearest), table) = (self.nearest, &*self.table) else { return Ok(()) };
        require!(
            self.on_cells().iter().all(|restriction| restriction.columns.start != nearest),
            "{} cannot be restricted by more than one relation in an ANN ordering",
            table.columns[nearest].name
        );
        let are_indexed = |restrictions: &[Restriction]| {
            let mut columns = restrictions.iter().flat_map(|restriction| restriction.columns(table));
            columns.all(|column| table.indexes.iter().any(|index| index.column == column.id))
        };
        let names_slices = !self.scans && self.slicing == self.on_clustering().len();
        require!(
            (!self.scans || self.on_partition().is_empty())
                && (names_slices || are_indexed(self.on_clustering()))
                && are_indexed(self.on_cells()),
            "ANN ordering by vector requires all restricted column(s) to be indexed"
        );
        self.uses_index = true;
        Ok(())
    }

    fn filter_cells(&mut self, has_index: bool) -> Result<()> {
        if self.on_cells().is_empty() {
            return Ok(());
        }
        let columns = || self.on_cells().iter().map(|restriction| restriction.first(&self.table));
        if !self.purpose.is_select() {
            let mut columns: Vec<_> = columns().collect();
            columns.sort_by_key(|column| &column.name);
            return Err(invalid!("Non PRIMARY KEY columns found in where clause: {} ", join_names(columns)));
        }
        let mut vectors = columns().filter(|column| matches!(column.ty, CqlType::Vector { .. }));
        require!(
            !vectors.any(|column| self.table.indexes.iter().any(|index| index.column == column.id)),
            "Vector indexes only support ANN queries"
        );
        if !has_index && !self.may_filter() {
            return Err(needs_allow_filtering());
        }
        self.uses_index |= has_index;
        self.list[self.cells_start..].iter_mut().for_each(|restriction| restriction.filtered = true);
        Ok(())
    }

    /// Demands ALLOW FILTERING of a read that neither one plain index nor the storage-attached ones can serve
    /// alone. It is the last check of a SELECT, since Cassandra reports every other fault first.
    pub fn check_filtering(&self) -> Result<()> {
        if (self.scans || self.uses_index) && !self.may_filter() && self.needs_filtering() {
            return Err(needs_allow_filtering());
        }
        for restriction in self.list.iter().filter(|found| found.filtered && found.form == Form::Tuple) {
            require!(
                !restriction.is_slice(),
                "Multi-column slice restrictions cannot be used for filtering."
            );
            require!(
                !restriction.is_in() || restriction.columns.len() == 1,
                "Multicolumn IN filters are not supported"
            );
        }
        Ok(())
    }

    fn needs_filtering(&self) -> bool {
        let clustering = if self.filters_clustering { self.on_clustering() } else { &[] };
        let partition = self.on_partition().iter().filter(|restriction| restriction.filtered);
        let mut wanted = partition.chain(clustering).chain(self.on_cells());
        if wanted.clone().next().is_none() {
            return self.nearest.is_none() && self.restricts_clustering();
        }
        if wanted.clone().all(|restriction| restriction.is_served_by_attached(&self.table)) {
            return false;
        }
        match (wanted.next(), wanted.next(), self.nearest) {
            (Some(only), None, None) => {
                !self.table.indexes.iter().any(|index| only.is_served_by(&self.table, index))
            }
            _ => true,
        }
    }
}

/// How many of the clustering restrictions follow on from the first column without a gap, up to the first slice.
fn leading(restrictions: &[Restriction], table: &Table, counts: impl Fn(&Restriction) -> bool) -> usize {
    let mut next = table.partition_key().len();
    let follows = |restriction: &&Restriction| {
        let follows = restriction.columns.start == next && !restriction.is_contains() && counts(restriction);
        if !restriction.is_slice() {
            next = restriction.columns.end;
        }
        follows
    };
    restrictions.iter().take_while(follows).count()
}
