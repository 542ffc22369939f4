//! The list of workloads, in the order in which they run: reads come before anything that changes data.

mod playlist;
mod reads;
mod scans;
mod serial;
mod slices;
mod updates;
mod vectors;
mod views;
mod writes;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;

pub use self::reads::OptionsLoad;
pub use self::scans::Scan;
pub use self::writes::Mixed;

use crate::datasets::{self, Dataset};
use crate::inputs::Input;
use crate::job::{Job, Pipelined};
use crate::keyed::Form;
use crate::options::Plan;
use crate::pipeline::{Load, Pipeline};
use crate::results::Unit;
use crate::session::Session;

type Started = Result<Box<dyn Job>>;

const ALL_INPUTS: &[Input] = &[Input::Key, Input::Values, Input::Skew];
pub const ROW_INPUTS: &[Input] = &[Input::Key, Input::Values];
const WIDE_INPUTS: &[Input] = &[Input::Values, Input::Skew];

pub struct Workload {
    pub name: &'static str,
    pub summary: &'static str,
    pub start: fn(&mut Session) -> Started,
    pub unit: Unit,
    pub dataset: Option<Dataset>,
    /// Whether the server's sync mode bears on the figure.
    pub writes: bool,
    /// Those that it can vary.
    inputs: &'static [Input],
    /// The size of a workload that has no dataset.
    own_size: Option<fn(&Plan) -> u64>,
}

pub const WORKLOADS: &[Workload] = &[
    Workload::new("idle-memory", "resident memory of a server that has done nothing", serial::idle)
        .measured_in(Unit::Mebibytes),
    Workload::new("options", "OPTIONS: the cost of the socket and the frame alone", reads::options),
    Workload::new("point-read", "one row by its key, prepared", |session| {
        reads::by_key(session, Dataset::Rows, Form::Prepared)
    })
    .reading(Dataset::Rows)
    .taking(ALL_INPUTS),
    Workload::new("text-read", "the same as plain text", |session| {
        reads::by_key(session, Dataset::Rows, Form::Text)
    })
    .reading(Dataset::Rows)
    .taking(ALL_INPUTS),
    Workload::new("json-read", "the same with SELECT JSON", reads::json).reading(Dataset::Rows),
    Workload::new("outgrown-read", "one row of ten times --memory-limit, prepared", |session| {
        reads::by_key(session, Dataset::Outgrown, Form::Prepared)
    })
    .reading(Dataset::Outgrown)
    .taking(ALL_INPUTS),
    Workload::new("slice", "20 rows of a wide partition", slices::forward)
        .reading(Dataset::Wide)
        .taking(WIDE_INPUTS),
    Workload::new("reversed-slice", "the same against the clustering order", slices::reversed)
        .reading(Dataset::Wide)
        .taking(WIDE_INPUTS),
    Workload::new("in-slice", "two rows from each of nine partitions, by IN", slices::across_partitions)
        .reading(Dataset::Wide)
        .taking(WIDE_INPUTS),
    Workload::new("index", "five rows by a secondary index", reads::indexed).reading(Dataset::Tagged),
    Workload::new("sai", "five rows by a storage-attached index", reads::attached).reading(Dataset::Attached),
    Workload::new("sai-range", "20 rows by a range of that index", reads::attached_range)
        .reading(Dataset::Attached),
    Workload::new("vector-build", "CREATE INDEX on vectors of 384 dimensions", vectors::build)
        .reading(Dataset::Vectors)
        .measured_in(Unit::RowsPerSecond),
    Workload::new("vector-search", "the ten nearest of them, at a recall of 0.95", vectors::search)
        .reading(Dataset::Vectors),
    Workload::new("view-read", "five rows of a materialized view", views::read).reading(Dataset::Viewed),
    Workload::new("full-scan", "every row of a table, in pages", scans::full)
        .reading(Dataset::Rows)
        .taking(ROW_INPUTS)
        .measured_in(Unit::RowsPerSecond),
    Workload::new("filtered-scan", "one row found by ALLOW FILTERING", scans::filtered)
        .taking(ROW_INPUTS)
        .reading(Dataset::Rows)
        .measured_in(Unit::RowsPerSecond),
    Workload::new("count", "count(*) of a table", |session| scans::count(session, Dataset::Rows))
        .taking(ROW_INPUTS)
        .reading(Dataset::Rows)
        .measured_in(Unit::RowsPerSecond),
    Workload::new("big-count", "the same over --big-rows", |session| scans::count(session, Dataset::Narrow))
        .reading(Dataset::Narrow)
        .measured_in(Unit::RowsPerSecond),
    Workload::new("playlist-new", "the head of a playlist that was never edited", playlist::new)
        .measured_in(Unit::CpuMicroseconds),
    Workload::new("playlist", "the same after --edits inserts and deletes", playlist::edited)
        .sized(|plan| plan.edits)
        .measured_in(Unit::CpuMicroseconds),
    Workload::new("write", "INSERT of one row, prepared", writes::prepared)
        .sized(Plan::rows)
        .taking(ALL_INPUTS)
        .writing(),
    Workload::new("text-write", "the same as plain text", writes::text)
        .sized(Plan::rows)
        .taking(ALL_INPUTS)
        .writing(),
    Workload::new("json-write", "the same with INSERT JSON", writes::json).sized(Plan::rows).writing(),
    Workload::new(
        "indexed-write",
        "the prepared INSERT, with three storage-attached indexes",
        writes::indexed,
    )
    .sized(Plan::rows)
    .writing(),
    Workload::new("batch", "a logged batch of five rows of one partition", writes::batch)
        .taking(WIDE_INPUTS)
        .sized(Plan::rows)
        .writing(),
    Workload::new("view-write", "INSERT of one row, which moves in a materialized view", views::write)
        .sized(Plan::rows)
        .writing(),
    Workload::new("collections", "half overwrites and half reads of a list", updates::lists)
        .sized(updates::keys)
        .writing(),
    Workload::new("counter", "an increment of a counter", updates::counters).sized(updates::keys).writing(),
    Workload::new("conditional", "UPDATE with IF on a version", updates::versions)
        .sized(updates::keys)
        .writing(),
    Workload::new("mixed", "half point reads and half writes of one table", writes::mixed)
        .taking(ALL_INPUTS)
        .reading(Dataset::Rows)
        .writing(),
    Workload::new("schema-cycle", "CREATE TABLE, INSERT, TRUNCATE and DROP TABLE", serial::schema_cycle)
        .measured_in(Unit::Milliseconds)
        .writing(),
];

impl Workload {
    const fn new(name: &'static str, summary: &'static str, start: fn(&mut Session) -> Started) -> Self {
        Self {
            name,
            summary,
            start,
            unit: Unit::RequestsPerSecond,
            dataset: None,
            writes: false,
            inputs: &[],
            own_size: None,
        }
    }

    const fn measured_in(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    const fn reading(self, dataset: Dataset) -> Self {
        Self { dataset: Some(dataset), ..self }
    }

    const fn writing(self) -> Self {
        Self { writes: true, ..self }
    }

    const fn taking(self, inputs: &'static [Input]) -> Self {
        Self { inputs, ..self }
    }

    const fn sized(self, size: fn(&Plan) -> u64) -> Self {
        Self { own_size: Some(size), ..self }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        WORKLOADS.iter().find(|workload| workload.name == name).with_context(|| format!("no workload {name}"))
    }

    pub fn size(&self, plan: &Plan) -> Option<u64> {
        self.dataset.map(|dataset| dataset.rows(plan)).or(self.own_size.map(|size| size(plan)))
    }

    fn is_default(&self, plan: &Plan) -> bool {
        let needs_pid = matches!(self.unit, Unit::CpuMicroseconds | Unit::Mebibytes);
        !matches!(self.dataset, Some(Dataset::Narrow | Dataset::Outgrown))
            && (!plan.one_at_a_time || self.unit == Unit::RequestsPerSecond)
            && (plan.pid.is_some() || !needs_pid)
            && plan.inputs.check_among(self.inputs, self.name).is_ok()
    }
}

#[derive(Args)]
pub struct Choice {
    /// Workloads, as `list` names them. The default is all that take the inputs, but for the largest.
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name)))]
    #[arg(hide_possible_values = true)]
    workloads: Vec<String>,
}

impl Choice {
    /// In the order in which they run.
    pub fn workloads(&self, plan: &Plan) -> Result<Vec<&'static Workload>> {
        let is_chosen = |workload: &&Workload| match self.workloads.as_slice() {
            [] => workload.is_default(plan),
            names => names.iter().any(|name| name == workload.name),
        };
        let checked = |workload: &'static Workload| {
            plan.inputs.check_among(workload.inputs, workload.name).map(|()| workload)
        };
        WORKLOADS.iter().filter(is_chosen).map(checked).collect()
    }
}

fn pipelined(session: &Session, load: impl Load + 'static) -> Started {
    Ok(Box::new(Pipelined(Pipeline::planned(session.plan)?, load)))
}

/// Loads what the workloads read.
pub fn load(session: &mut Session, workloads: &[&Workload]) -> Result<()> {
    datasets::load(session, workloads.iter().filter_map(|workload| workload.dataset))
}
