//! The figures, as they are kept in a result file: a JSON array of [`Measurement`].

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::goals::{Bound, Goal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SyncMode {
    /// A write is acknowledged before it is synced.
    Periodic,
    /// A write is synced before its reply: Ilion's `group`, Cassandra's `batch`.
    Group,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    RequestsPerSecond,
    RowsPerSecond,
    Milliseconds,
    Microseconds,
    /// The server's CPU time for each request.
    CpuMicroseconds,
    Mebibytes,
}

impl Unit {
    /// Of the others, less is better.
    pub fn is_rate(self) -> bool {
        matches!(self, Self::RequestsPerSecond | Self::RowsPerSecond)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::RequestsPerSecond => "requests/s",
            Self::RowsPerSecond => "rows/s",
            Self::Milliseconds => "ms",
            Self::Microseconds => "µs",
            Self::CpuMicroseconds => "µs of CPU",
            Self::Mebibytes => "MiB",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    /// In the measurement's unit.
    pub value: f64,
    pub operations: u64,
    pub seconds: f64,
    /// For each operation.
    pub server_cpu_micros: Option<f64>,
    pub client_cpu_micros: Option<f64>,
    /// How much of one core the client took.
    pub client_share: f64,
}

impl Run {
    pub fn of(value: f64) -> Self {
        Self { value, ..Self::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measurement {
    pub server: String,
    pub workload: String,
    /// The rows, keys or edits that the workload ran over.
    pub size: Option<u64>,
    /// Given for workloads that write.
    pub sync: Option<SyncMode>,
    /// The inputs and the ways of connecting that are not the method's.
    pub conditions: Vec<String>,
    pub unit: Unit,
    pub runs: Vec<Run>,
    /// Where the measurement fell short of the method.
    pub caveats: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
}

impl Measurement {
    pub fn new(workload: &str, unit: Unit) -> Self {
        Self {
            server: String::new(),
            workload: workload.into(),
            size: None,
            sync: None,
            conditions: Vec::new(),
            unit,
            runs: Vec::new(),
            caveats: Vec::new(),
            goal: None,
        }
    }

    /// A figure that is taken once.
    pub fn single(workload: &str, unit: Unit, value: f64) -> Self {
        Self { runs: vec![Run::of(value)], ..Self::new(workload, unit) }
    }

    pub fn against(self, baseline: &str, value: f64, bound: Bound) -> Self {
        Self { goal: Some(Goal { baseline: Some((baseline.into(), value)), bound }), ..self }
    }

    pub fn within(self, bound: Bound) -> Self {
        Self { goal: Some(Goal { baseline: None, bound }), ..self }
    }

    /// The workload and its conditions.
    pub fn name(&self) -> String {
        let sync = self.sync.map(|sync| match sync {
            SyncMode::Periodic => "periodic sync",
            SyncMode::Group => "synced",
        });
        let conditions = sync.into_iter().chain(self.conditions.iter().map(String::as_str));
        conditions.fold(self.workload.clone(), |name, condition| name + ", " + condition)
    }

    /// Figures are comparable only under equal titles.
    pub fn title(&self) -> String {
        self.name() + &self.size.map(|size| format!(", n = {}", grouped(size))).unwrap_or_default()
    }

    pub fn median(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<f64> {
        let mut figures: Vec<_> = self.runs.iter().filter_map(figure).collect();
        figures.sort_by(f64::total_cmp);
        let last = figures.len().checked_sub(1)?;
        Some(figures[last / 2].midpoint(figures[last.div_ceil(2)]))
    }

    pub fn value(&self) -> Option<f64> {
        self.median(|run| Some(run.value))
    }

    /// The server's CPU time for each request or row, where the figure is their rate.
    pub fn server_cost(&self) -> Option<f64> {
        self.median(|run| run.server_cpu_micros).filter(|_| self.unit.is_rate())
    }

    /// For a figure with a goal of its own: the baseline, the ratio, the goal and whether it is met.
    pub fn verdict(&self) -> Option<[String; 4]> {
        let (goal, value) = (self.goal.as_ref()?, self.value()?);
        let (baseline, ratio, judged, unit) = match &goal.baseline {
            Some((name, base)) => {
                let (baseline, ratio) = (format!("{name}: {}", figure(Some(*base))), value / base);
                (baseline, figure(Some(ratio)) + "×", ratio, "×".into())
            }
            None => ("–".into(), "–".into(), value, format!(" {}", self.unit.symbol())),
        };
        let answer = |is_met| if is_met { "yes" } else { "**no**" };
        let (bound, answer) = match goal.bound {
            Bound::AtMost(limit) => (format!("≤ {limit}{unit}"), answer(judged <= limit)),
            Bound::AtLeast(limit) => (format!("≥ {limit}{unit}"), answer(judged >= limit)),
            Bound::Open => ("–".into(), "–"),
        };
        Some([baseline, ratio, bound, answer.into()])
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let runs: Vec<_> = self.runs.iter().map(|run| figure(Some(run.value))).collect();
        let (title, value, unit) = (self.title(), figure(self.value()), self.unit.symbol());
        write!(out, "{}: {title}: {value} {unit} ({})", self.server, runs.join("; "))?;
        if let Some(client) = self.median(|run| run.client_cpu_micros) {
            let (server, client) = (figure(self.median(|run| run.server_cpu_micros)), figure(Some(client)));
            write!(out, ", CPU µs each: server {server}, client {client}")?;
        }
        if let Some(cells) = self.verdict() {
            cells.iter().filter(|cell| *cell != "–").try_for_each(|cell| write!(out, " | {cell}"))?;
        }
        self.caveats.iter().try_for_each(|caveat| write!(out, "\n  caveat: {caveat}"))
    }
}

/// Three significant digits, which is more than runs agree on, or a dash.
pub fn figure(value: Option<f64>) -> String {
    let Some(value) = value.filter(|value| value.is_normal()) else { return "–".into() };
    let decimals = 2 - value.log10().floor() as i32;
    if decimals > 0 {
        return format!("{value:.*}", decimals as usize);
    }
    let step = 10f64.powi(-decimals);
    grouped(((value / step).round() * step) as u64)
}

pub fn grouped(number: u64) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1_000), number % 1_000)
    }
}

pub fn read(file: &Path) -> Result<Vec<Measurement>> {
    let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(file)?)?);
    parse().with_context(|| format!("reading {}", file.display()))
}

pub fn append(file: &Path, measurement: Measurement) -> Result<()> {
    let mut measurements = if file.exists() { read(file)? } else { Vec::new() };
    measurements.push(measurement);
    let json = serde_json::to_string_pretty(&measurements)? + "\n";
    fs::write(file, json).with_context(|| format!("writing {}", file.display()))
}
