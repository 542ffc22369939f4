//! Turns measurements into Markdown: the table of figures, those with a baseline of their own, and caveats.

mod chart;
mod comparison;

pub use self::chart::svg;
pub use self::comparison::Comparison;
use crate::results::{Measurement, figure, grouped};

const DASH: &str = "–";

pub fn markdown(comparisons: &[Comparison], subject: &str) -> String {
    let parts = [
        figures(comparisons, subject),
        not_ahead(comparisons, subject),
        baselines(comparisons, subject),
        caveats(&comparisons.iter().flat_map(|each| &each.measurements).collect::<Vec<_>>()),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Every server's figures. A ratio that misses its goal is bold.
fn figures(comparisons: &[Comparison], subject: &str) -> String {
    let mut servers =
        distinct(comparisons.iter().flat_map(|each| &each.measurements).map(|each| &each.server[..]));
    servers.sort_by_key(|&server| server != subject);
    let row = |comparison: &Comparison| {
        let values = servers.iter().map(|server| figure(comparison.of(server).and_then(Measurement::value)));
        let ratio = match (comparison.ratio(subject), comparison.goal()) {
            (Some(ratio), Some(goal)) if ratio < goal => format!("**{}×**", figure(Some(ratio))),
            (Some(ratio), _) => format!("{}×", figure(Some(ratio))),
            (None, _) => DASH.into(),
        };
        let goal = comparison.goal().map_or(DASH.into(), |goal| grouped(goal as u64) + "×");
        let costs = [comparison.of(subject), comparison.best_peer(subject)]
            .map(|measurement| figure(measurement.and_then(Measurement::server_cost)));
        let costs = if costs == [DASH; 2] { DASH.into() } else { costs.join("; ") };
        heading(comparison.first()).into_iter().chain(values).chain([ratio, goal, costs]).collect()
    };
    let is_between_servers =
        |each: &&Comparison| each.first().goal.is_none() || each.best_peer(subject).is_some();
    let rows: Vec<_> = comparisons.iter().filter(is_between_servers).map(row).collect();
    let costs = format!("CPU µs each: {subject}; best peer");
    table(&[&["Workload", "Unit", "Size"], &servers[..], &["Ratio", "Goal", &costs]].concat(), &rows)
}

fn not_ahead(comparisons: &[Comparison], subject: &str) -> String {
    let behind = comparisons.iter().filter(|each| each.ratio(subject).is_some_and(|ratio| ratio <= 1.0));
    let names: Vec<_> = behind.map(|each| each.first().name()).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("{subject} is not ahead on: {}.\n", names.join("; "))
    }
}

/// The subject against a floor, or against itself.
fn baselines(comparisons: &[Comparison], subject: &str) -> String {
    let rows = comparisons.iter().filter_map(|comparison| {
        let ours = comparison.of(subject)?;
        Some(heading(ours).into_iter().chain([figure(ours.value())]).chain(ours.verdict()?).collect())
    });
    table(&["Case", "Unit", "Size", subject, "Baseline", "Ratio", "Goal", "Met"], &rows.collect::<Vec<_>>())
}

fn heading(measurement: &Measurement) -> [String; 3] {
    [measurement.name(), measurement.unit.symbol().into(), measurement.size.map_or(DASH.into(), grouped)]
}

fn caveats(measurements: &[&Measurement]) -> String {
    let all = measurements.iter().flat_map(|each| each.caveats.iter().map(|caveat| (&each.server, caveat)));
    let lines = distinct(all).into_iter().map(|(server, caveat)| {
        let affected =
            measurements.iter().filter(|each| each.server == *server && each.caveats.contains(caveat));
        format!("- {server}: {caveat} ({}).\n", distinct(affected.map(|each| each.name())).join("; "))
    });
    lines.collect()
}

/// Columns after the second are aligned to the right. With no rows there is no table.
fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let rule: Vec<_> = (0..header.len()).map(|column| if column < 2 { "---" } else { "---:" }).collect();
    let lines =
        [header.join(" | "), rule.join(" | ")].into_iter().chain(rows.iter().map(|row| row.join(" | ")));
    lines.map(|line| format!("| {line} |\n")).collect()
}

/// In order of first appearance.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::goals::Bound;
    use crate::results::{Run, SyncMode, Unit};

    pub fn measured(server: &str, workload: &str, unit: Unit, values: &[f64]) -> Measurement {
        let runs = values.iter().copied().map(Run::of).collect();
        Measurement { server: server.into(), runs, ..Measurement::new(workload, unit) }
    }

    #[test]
    fn the_ratio_is_to_the_better_peer_under_the_same_conditions() {
        let rate = |server, values| measured(server, "write", Unit::RequestsPerSecond, values);
        let launch = |server, values| measured(server, "launch", Unit::Milliseconds, values);
        let costing = |micros, mut measurement: Measurement| {
            measurement.runs[0].server_cpu_micros = Some(micros);
            measurement
        };
        let measurements = [
            costing(90.0, rate("Old", &[10_000.0])),
            costing(45.0, Measurement { caveats: vec!["it was cold".into()], ..rate("New", &[20_000.0]) }),
            costing(8.0, rate("Ilion", &[900_000.0, 1.0, 123_456.0])),
            Measurement { sync: Some(SyncMode::Group), ..rate("Ilion", &[999.7]) },
            Measurement { size: Some(5_000), ..rate("Ilion", &[9.0]) },
            Measurement { size: Some(5_000), ..rate("Old", &[10.0]) },
            Measurement { conditions: vec!["v5".into(), "TLS".into()], ..rate("Ilion", &[50_000.0]) },
            Measurement { conditions: vec!["v5".into(), "TLS".into()], ..rate("Old", &[5_000.0]) },
            launch("Ilion", &[4.0]),
            launch("Ilion", &[6.0]),
            launch("Old", &[15_000.0]),
            launch("New", &[20_000.0]),
        ];
        let expected = "\
            | Workload | Unit | Size | Ilion | Old | New | Ratio | Goal | CPU µs each: Ilion; best peer |\n\
            | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n\
            | write | requests/s | – | 123,000 | 10,000 | 20,000 | **6.17×** | 10× | 8.00; 45.0 |\n\
            | write, synced | requests/s | – | 1,000 | – | – | – | 10× | – |\n\
            | write | requests/s | 5,000 | 9.00 | 10.0 | – | **0.900×** | 10× | – |\n\
            | write, v5, TLS | requests/s | – | 50,000 | 5,000 | – | 10.0× | 10× | – |\n\
            | launch | ms | – | 5.00 | 15,000 | 20,000 | 3,000× | 100× | – |\n\
            \n\
            Ilion is not ahead on: write.\n\
            \n\
            - New: it was cold (write).\n";
        assert_eq!(markdown(&Comparison::gather(&measurements), "Ilion"), expected);
    }

    #[test]
    fn a_figure_with_a_baseline_is_judged_by_it_and_also_beside_any_peer() {
        let ours = |name, unit, value| measured("Ilion", name, unit, &[value]);
        let measurements = [
            ours("dead", Unit::CpuMicroseconds, 5.0).against("alone", 2.0, Bound::AtMost(2.0)),
            ours("aged", Unit::RequestsPerSecond, 90.0).against("new", 100.0, Bound::AtLeast(0.8)),
            ours("restart", Unit::Milliseconds, 20.0).within(Bound::AtMost(1000.0)),
            ours("p99 latency", Unit::Microseconds, 300.0).against("OPTIONS", 100.0, Bound::Open),
            measured("Old", "p99 latency", Unit::Microseconds, &[2_400.0]).against(
                "OPTIONS",
                9.0,
                Bound::Open,
            ),
        ];
        let expected = "\
            | Workload | Unit | Size | Ilion | Old | Ratio | Goal | CPU µs each: Ilion; best peer |\n\
            | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |\n\
            | p99 latency | µs | – | 300 | 2,400 | **8.00×** | 10× | – |\n\
            \n\
            | Case | Unit | Size | Ilion | Baseline | Ratio | Goal | Met |\n\
            | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |\n\
            | dead | µs of CPU | – | 5.00 | alone: 2.00 | 2.50× | ≤ 2× | **no** |\n\
            | aged | requests/s | – | 90.0 | new: 100 | 0.900× | ≥ 0.8× | yes |\n\
            | restart | ms | – | 20.0 | – | – | ≤ 1000 ms | yes |\n\
            | p99 latency | µs | – | 300 | OPTIONS: 100 | 3.00× | – | – |\n";
        assert_eq!(markdown(&Comparison::gather(&measurements), "Ilion"), expected);
    }
}
