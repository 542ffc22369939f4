//! The tables that workloads read: filled, flushed and compacted once, and kept between invocations.
//!
//! The table `loaded` names those that are complete, with their sizes.

use std::time::Instant;

use anyhow::Result;
use ilion_integration::wire::{BatchKind, Statement, Value};

use crate::embeddings::{self, DIMENSIONS};
use crate::inputs::Inputs;
use crate::options::Plan;
use crate::pipeline::{Load, Pipeline, Slot};
use crate::session::{Session, administer};
use crate::values;

pub const WIDE_PARTITIONS: u64 = 50;
pub const ROWS_PER_TAG: u64 = 5;
const NARROW_ROWS_PER_PARTITION: u64 = 1_000;
/// Enough for a slice, however large the rows are.
const WIDE_ROWS_MIN: u64 = 20 * WIDE_PARTITIONS;
/// Small enough that Cassandra warns of neither a batch's partitions nor its size.
const BATCH_ROWS_MAX: usize = 10;
const BATCH_BYTES_MAX: usize = 4_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dataset {
    /// One row in each partition.
    Rows,
    /// The same, at ten times the server's memory limit.
    Outgrown,
    /// The same columns, in few partitions.
    Wide,
    /// The same columns, and an indexed tag that five rows share.
    Tagged,
    /// The same, with a materialized view by the tag in place of the index.
    Viewed,
    /// The same with a storage-attached index on the tag.
    Attached,
    /// One embedding in each partition. Its workloads make the index.
    Vectors,
    /// Many rows of one number.
    Narrow,
}

impl Dataset {
    pub fn table(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Outgrown => "outgrown",
            Self::Wide => "wide",
            Self::Tagged => "tagged",
            Self::Attached => "attached",
            Self::Vectors => "vectors",
            Self::Viewed => "viewed",
            Self::Narrow => "narrow",
        }
    }

    pub fn rows(self, plan: &Plan) -> u64 {
        match self {
            Self::Rows => plan.rows(),
            Self::Outgrown => (10 * (plan.memory_limit << 20)).div_ceil(plan.inputs.row_bytes()),
            Self::Wide => plan.rows().max(WIDE_ROWS_MIN).next_multiple_of(WIDE_PARTITIONS),
            Self::Tagged | Self::Attached | Self::Viewed | Self::Vectors => {
                (plan.rows() / 10).next_multiple_of(ROWS_PER_TAG)
            }
            Self::Narrow => plan.big_rows,
        }
    }

    pub fn definition(self, inputs: Inputs) -> String {
        let (key, texts) = (inputs.key_type, inputs.column_names().join(" text, ") + " text");
        match self {
            Self::Rows | Self::Outgrown => {
                format!("{}, {texts}, PRIMARY KEY (({}))", key.definition(), key.column_names())
            }
            Self::Wide => format!("p int, c int, {texts}, PRIMARY KEY (p, c)"),
            Self::Vectors => format!("id int PRIMARY KEY, embedding vector<float, {DIMENSIONS}>"),
            Self::Tagged | Self::Attached | Self::Viewed => format!("id int PRIMARY KEY, tag int, {texts}"),
            Self::Narrow => "p int, c int, v int, PRIMARY KEY (p, c)".into(),
        }
    }

    /// An INSERT of every column, into a table that has this definition.
    pub fn insert(self, inputs: Inputs, table: &str) -> String {
        let texts = inputs.column_names().join(", ");
        let columns = match self {
            Self::Rows | Self::Outgrown => format!("{}, {texts}", inputs.key_type.column_names()),
            Self::Wide => format!("p, c, {texts}"),
            Self::Vectors => "id, embedding".into(),
            Self::Tagged | Self::Attached | Self::Viewed => format!("id, tag, {texts}"),
            Self::Narrow => "p, c, v".into(),
        };
        let markers = vec!["?"; columns.split(',').count()].join(", ");
        format!("INSERT INTO $.{table} ({columns}) VALUES ({markers})")
    }

    pub fn cells(self, inputs: Inputs, row: u64, rows: u64) -> Vec<Vec<u8>> {
        let int = |number| values::int(number).to_vec();
        let split = |size: u64| vec![int(row / size), int(row % size)];
        let mut cells = match self {
            Self::Rows | Self::Outgrown => inputs.key_type.key(row).parts().map(Vec::from).collect(),
            Self::Wide => split(rows / WIDE_PARTITIONS),
            Self::Vectors => return vec![int(row), embeddings::encode(&embeddings::vector(row))],
            Self::Tagged | Self::Attached | Self::Viewed => vec![int(row), int(row % (rows / ROWS_PER_TAG))],
            Self::Narrow => return [split(NARROW_ROWS_PER_PARTITION), vec![int(row)]].concat(),
        };
        cells.extend(inputs.texts().of(row).map(Vec::from));
        cells
    }

    /// Whether the table was flushed and compacted, or `None` if it is not loaded at this size.
    pub fn is_compacted(self, session: &mut Session) -> Result<Option<bool>> {
        let (table, rows) = (self.table(), self.rows(session.plan));
        let marks = session.query(&format!("SELECT size, compacted FROM $.loaded WHERE name = '{table}'"))?;
        Ok(match marks.concat().as_slice() {
            [Some(size), Some(compacted)] if *size == rows.to_be_bytes() => Some(*compacted == [1]),
            _ => None,
        })
    }

    /// Call with `false` before writing the table's rows again, so that its next reader compacts it first.
    pub fn mark_compacted(self, session: &mut Session, is_compacted: bool) -> Result<()> {
        let mark = format!("'{}', {}, {is_compacted}", self.table(), self.rows(session.plan));
        session.query(&format!("INSERT INTO $.loaded (name, size, compacted) VALUES ({mark})")).map(drop)
    }

    fn fill(self, session: &mut Session) -> Result<()> {
        let (table, inputs) = (self.table(), session.plan.inputs);
        let (rows, start) = (self.rows(session.plan), Instant::now());
        session.query(&format!("DELETE FROM $.loaded WHERE name = '{table}'"))?;
        session.replace_table(table, &self.definition(inputs))?;
        if matches!(self, Self::Tagged | Self::Attached) {
            let class = if self == Self::Attached { " USING 'sai'" } else { "" };
            session.query(&format!("CREATE INDEX ON $.{table} (tag){class}"))?;
        }
        if self == Self::Viewed {
            session.create_view(table)?;
        }
        let insert = session.prepare(&self.insert(inputs, table))?;
        fill(session, &insert, rows, |row| self.cells(inputs, row, rows))?;
        eprintln!("filled {table} with {rows} rows in {:.1?}", start.elapsed());
        self.mark_compacted(session, false)
    }
}

/// Loads those of the datasets that are not there yet.
pub fn load(session: &mut Session, datasets: impl IntoIterator<Item = Dataset>) -> Result<()> {
    let plan = session.plan;
    session.create_keyspace()?;
    session.query(
        "CREATE TABLE IF NOT EXISTS $.loaded (name text PRIMARY KEY, size bigint, compacted boolean)",
    )?;
    let mut uncompacted = Vec::new();
    for dataset in datasets {
        let is_compacted = dataset.is_compacted(session)?;
        if is_compacted.is_none() {
            dataset.fill(session)?;
        }
        if is_compacted != Some(true) && !uncompacted.contains(&dataset) {
            uncompacted.push(dataset);
        }
    }
    let Some(admin) = plan.admin.as_ref().filter(|_| !uncompacted.is_empty()) else { return Ok(()) };
    let view = uncompacted.contains(&Dataset::Viewed).then_some("viewed_view");
    let tables = uncompacted.iter().map(|dataset| dataset.table()).chain(view).collect::<Vec<_>>().join(" ");
    let start = Instant::now();
    administer(admin, &format!("flush {} {tables}", plan.keyspace()))?;
    administer(admin, &format!("compact {} {tables}", plan.keyspace()))?;
    eprintln!("flushed and compacted {tables} in {:.1?}", start.elapsed());
    uncompacted.into_iter().try_for_each(|dataset| dataset.mark_compacted(session, true))
}

/// Runs a prepared INSERT with `cells(row)` for each row below `rows`.
pub fn fill(session: &Session, insert: &[u8], rows: u64, cells: impl Fn(u64) -> Vec<Vec<u8>>) -> Result<()> {
    let batch_rows = (BATCH_BYTES_MAX / cells(0).concat().len()).clamp(1, BATCH_ROWS_MAX) as u64;
    Pipeline::planned(session.plan)?
        .run_to(&mut Fill { insert, rows, batch_rows, cells }, rows.div_ceil(batch_rows))
}

struct Fill<'a, F> {
    insert: &'a [u8],
    rows: u64,
    batch_rows: u64,
    cells: F,
}

impl<F: Fn(u64) -> Vec<Vec<u8>>> Load for Fill<'_, F> {
    fn send(&mut self, slot: Slot) -> u64 {
        let first = slot.number * self.batch_rows;
        let rows: Vec<_> = (first..self.rows.min(first + self.batch_rows)).map(&self.cells).collect();
        let rows: Vec<Vec<_>> =
            rows.iter().map(|row| row.iter().map(|cell| Value::Bytes(cell)).collect()).collect();
        let statements: Vec<_> =
            rows.iter().map(|row| (Statement::Prepared(self.insert), &row[..])).collect();
        slot.batch(BatchKind::Unlogged, &statements);
        first
    }
}
