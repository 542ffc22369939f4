//! Materialized views of the fixture's table, and the check that each equals a filter over that table.

use std::collections::BTreeMap;
use std::sync::Arc;

use bumpalo::Bump;
use fastrand::Rng;

use super::fixture::{Fixture, Verdict};
use super::tables::{INDEXED, MAP, PADDED, table};
use crate::base::{Io, Result};
use crate::schema::*;
use crate::storage::materialized::step;
use crate::storage::*;

pub const KINDS: usize = 5;

/// A row's key values, and its other cells with their stamps.
pub type Shown = (BTreeMap<ColumnId, Vec<u8>>, Vec<(ColumnId, Vec<u8>, Stamp, Vec<u8>)>);

/// A view of the fixture's table. The first column of its key is the partition key.
pub fn view(base: &Table, kind: usize, storage_id: u64) -> Table {
    let [p, c, d] = [0, 1, 2].map(ColumnId);
    let (key, selected): (&[_], _) = match kind {
        0 => (&[INDEXED, p, c, d], None),
        1 => (&[p, INDEXED, d, c], Some(vec![p, c, d, INDEXED, MAP])),
        2 => (&[d, c, p], None),
        // Unselected cells keep its rows alive.
        3 => (&[c, p, d], Some(vec![p, c, d, PADDED])),
        _ => (&[PADDED, d, p, c], Some(vec![p, c, d, PADDED])),
    };
    let one = vec![vec![Constant(1_i32.to_be_bytes().to_vec())]];
    let test = KeyTest::Order { less: false, equal: true, greater: true, operands: one };
    let filter =
        (kind == 3).then(|| ViewRelation { columns: vec![c], is_tuple: false, text: ">= 1".into(), test });
    let definition = ViewDefinition {
        base: base.name.clone(),
        base_id: base.id,
        selected,
        filter: Vec::from_iter(filter),
    };
    let keys = key.iter().enumerate().map(|(at, id)| {
        let kind =
            if at == 0 { ColumnKind::PartitionKey } else { ColumnKind::Clustering { descending: at == 2 } };
        Column { kind, ..base.columns[id.0 as usize].clone() }
    });
    let is_regular = |column: &&Column| {
        column.kind == ColumnKind::Regular && definition.selects(column.id) && !key.contains(&column.id)
    };
    Table {
        columns: keys.chain(base.columns.iter().filter(is_regular).cloned()).collect(),
        view: Some(definition),
        ..table(&format!("view{kind}"), storage_id, base.options.gc_grace_seconds)
    }
}

pub fn views(fixture: &Fixture) -> Vec<(Arc<Table>, Arc<TableStore>)> {
    let schema = fixture.engine().schema();
    schema.keyspaces["ks"].views_of("t").map(|view| fixture.table(&view.name)).collect()
}

/// Creates or drops a view of the table `t`.
pub fn toggle(fixture: &Fixture, random: &mut Rng) -> Result<()> {
    let view = view(&fixture.table("t").0, random.usize(..KINDS), random.u64(1 << 32..));
    fixture.engine().change_schema(|schema| {
        let tables = &mut Arc::make_mut(schema.keyspaces.get_mut("ks").unwrap()).tables;
        if tables.remove(&view.name).is_none() {
            tables.insert(view.name.clone(), Arc::new(view));
        }
        Ok(())
    })
}

/// Flushes or compacts a view, or does a little of its build or sweep.
pub fn work(fixture: &Fixture, random: &mut Rng) -> Result<()> {
    let (engine, Some((_, store))) = (fixture.engine(), random.choice(views(fixture))) else { return Ok(()) };
    match random.u8(..8) {
        0 | 1 => engine.flush(&store),
        2 => engine.compact(&store),
        _ => (0..random.u8(1..4)).try_for_each(|_| step(&engine.shared, &store).map(drop)),
    }
}

/// Compares each view with its table. With `builds`, also those whose build must be ended first.
pub fn check(fixture: &Fixture, builds: bool) -> Verdict {
    let (base, base_store) = fixture.table("t");
    let failed = |error| format!("a read fails: {error}");
    for (view, store) in views(fixture) {
        while builds && !store.is_complete() {
            step(&fixture.engine().shared, &store).map_err(failed)?;
        }
        let found = match rows(fixture, &view, &store) {
            Err(_) if !store.is_complete() => continue,
            found => found.map_err(failed)?,
        };
        let expected = rows(fixture, &base, &base_store).map_err(failed)?;
        let mut expected: Vec<_> = expected.into_iter().filter_map(|row| filtered(row, &view)).collect();
        expected.sort_by(|left, right| left.0.cmp(&right.0));
        if found != expected {
            let extra = found.iter().find(|row| !expected.contains(row));
            let missing = expected.iter().find(|row| !found.contains(row));
            return Err(format!(
                "{} differs from its table: it has {extra:?}, and lacks {missing:?}",
                view.name
            ));
        }
    }
    Ok(())
}

/// What a view shows of a row of its table.
fn filtered((mut key, mut cells): Shown, view: &Table) -> Option<Shown> {
    for column in view.primary_key().iter().filter(|column| column.id >= INDEXED) {
        key.insert(column.id, cells.iter().find(|cell| cell.0 == column.id)?.3.clone());
    }
    cells.retain(|cell| is_regular(view, cell.0));
    (view.name != "view3" || key[&ColumnId(1)] != [0; 4]).then_some((key, cells))
}

fn is_regular(table: &Table, id: ColumnId) -> bool {
    table.columns.iter().any(|column| column.id == id && column.kind == ColumnKind::Regular)
}

/// In the order of their key values.
pub fn rows(fixture: &Fixture, table: &Table, store: &TableStore) -> Result<Vec<Shown>> {
    let read = Read {
        scope: Scope::Span(&Span::all()),
        slices: &[Slice::all()],
        reversed: false,
        resume_after: None,
        statics: Statics::All,
        regulars: None,
        lookup: None,
    };
    let mut sink = Collector(table, Vec::new());
    store.select(&read, &mut ReadContext::new(&fixture.settings, fixture.now(), Io::Wait), &mut sink)?;
    sink.1.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(sink.1)
}

struct Collector<'a>(&'a Table, Vec<Shown>);

impl RowSink for Collector<'_> {
    fn begin_partition(&mut self, _: Partition, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }

    fn row(&mut self, _: &LiveRow, row: &LiveRow) -> Result<Flow> {
        let (table, arena) = (self.0, Bump::new());
        let values = [row.partition.serialized()].into_iter().chain(row.clustering_values(table, &arena));
        let key = table.columns.iter().zip(values).map(|(column, value)| (column.id, value.to_vec()));
        let cells = row.cells.iter().filter(|cell| is_regular(table, cell.column));
        let cells = cells.map(|cell| (cell.column, cell.path.to_vec(), cell.stamp, cell.value.to_vec()));
        self.1.push((key.collect(), cells.collect()));
        Ok(Flow::Continue)
    }

    fn end_partition(&mut self, _: &LiveRow) -> Result<Flow> {
        Ok(Flow::Continue)
    }
}
