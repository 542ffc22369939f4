//! Turns measurements into Markdown: the figures with their ratios, the CPU costs, the goals and the caveats.
//!
//! Runs of one server under one title are pooled, and their median is shown.

use crate::goals;
use crate::results::{Measurement, Run, figure};

pub fn markdown(measurements: &[Measurement], subject: &str) -> String {
    let pooled = pool(measurements);
    let mut servers = distinct(pooled.iter().map(|measurement| measurement.server.as_str()));
    servers.sort_by_key(|&server| server != subject);
    let (mut figures, mut costs) = (Vec::new(), Vec::new());
    for title in distinct(pooled.iter().filter(|each| each.goal.is_none()).map(Measurement::title)) {
        let group: Vec<_> = pooled.iter().filter(|measurement| measurement.title() == title).collect();
        let of = |server: &str| group.iter().find(|measurement| measurement.server == server);
        let median = |server: &str, pick: fn(&Run) -> Option<f64>| of(server)?.median(pick);
        let across = |pick| servers.iter().map(|server| figure(median(server, pick))).collect::<Vec<_>>();

        let unit = group[0].unit.symbol().to_owned();
        let ratio = ratio(&group, subject).map_or("–".into(), |ratio| figure(Some(ratio)) + "×");
        figures.push([vec![title.clone(), unit], across(|run| Some(run.value)), vec![ratio]].concat());
        if let Some(client) = median(servers[0], |run| run.client_cpu_micros) {
            costs.push(
                [vec![title], across(|run| run.server_cpu_micros), vec![figure(Some(client))]].concat(),
            );
        }
    }

    let mut text = table(&[&["Workload", "Unit"], &servers[..], &["Ratio"]].concat(), 2, &figures);
    if !costs.is_empty() {
        text += "\n";
        text += &table(&[&["CPU µs for each request or row"], &servers[..], &["Client"]].concat(), 1, &costs);
    }
    text + &goals::markdown(&pooled, subject) + &caveats(&pooled)
}

/// How many times better the subject is than the best of the others.
pub fn ratio(group: &[&Measurement], subject: &str) -> Option<f64> {
    let merit = |measurement: &&Measurement| {
        measurement.value().map(|value| if measurement.unit.more_is_better() { value } else { value.recip() })
    };
    let (ours, others): (Vec<_>, Vec<_>) =
        group.iter().partition(|measurement| measurement.server == subject);
    Some(merit(ours.first()?)? / others.iter().filter_map(merit).reduce(f64::max)?)
}

fn pool(measurements: &[Measurement]) -> Vec<Measurement> {
    let mut pooled: Vec<Measurement> = Vec::new();
    for next in measurements {
        match pooled
            .iter_mut()
            .find(|earlier| earlier.server == next.server && earlier.title() == next.title())
        {
            Some(earlier) => {
                earlier.runs.extend_from_slice(&next.runs);
                earlier.caveats.extend_from_slice(&next.caveats);
            }
            None => pooled.push(next.clone()),
        }
    }
    pooled
}

fn caveats(measurements: &[Measurement]) -> String {
    let all = measurements.iter().flat_map(|each| each.caveats.iter().map(|caveat| (&each.server, caveat)));
    let lines = distinct(all).into_iter().map(|(server, caveat)| {
        let affected =
            measurements.iter().filter(|each| each.server == *server && each.caveats.contains(caveat));
        let workloads = distinct(affected.map(|each| each.workload.as_str()));
        format!("- {server}: {caveat} ({}).\n", workloads.join(", "))
    });
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}

/// Columns after the first `text_columns` are aligned to the right.
pub fn table(header: &[&str], text_columns: usize, rows: &[Vec<String>]) -> String {
    let rule: Vec<_> =
        (0..header.len()).map(|column| if column < text_columns { "---" } else { "---:" }).collect();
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
    use crate::results::{SyncMode, Unit};

    fn measured(server: &str, workload: &str, unit: Unit, values: &[f64]) -> Measurement {
        let runs = values.iter().map(|&value| Run { value, ..Run::default() }).collect();
        Measurement { server: server.into(), runs, ..Measurement::new(workload, unit) }
    }

    #[test]
    fn the_ratio_is_to_the_better_peer_under_the_same_conditions() {
        let rate = |server, values| measured(server, "write", Unit::RequestsPerSecond, values);
        let launch = |server, values| measured(server, "launch", Unit::Milliseconds, values);
        let measurements = [
            rate("Old", &[10_000.0]),
            Measurement { caveats: vec!["it was cold".into()], ..rate("New", &[20_000.0]) },
            rate("Ilion", &[900_000.0, 1.0, 123_456.0]),
            Measurement { sync: Some(SyncMode::Group), ..rate("Ilion", &[999.7]) },
            Measurement { conditions: vec!["v5".into(), "TLS".into()], ..rate("Ilion", &[50_000.0]) },
            Measurement { conditions: vec!["v5".into(), "TLS".into()], ..rate("Old", &[5_000.0]) },
            launch("Ilion", &[4.0]),
            launch("Ilion", &[6.0]),
            launch("Old", &[15_000.0]),
            launch("New", &[20_000.0]),
        ];
        let expected = "\
            | Workload | Unit | Ilion | Old | New | Ratio |\n\
            | --- | --- | ---: | ---: | ---: | ---: |\n\
            | write | requests/s | 123,000 | 10,000 | 20,000 | 6.17× |\n\
            | write, synced | requests/s | 1,000 | – | – | – |\n\
            | write, v5, TLS | requests/s | 50,000 | 5,000 | – | 10.0× |\n\
            | launch | ms | 5.00 | 15,000 | 20,000 | 3,000× |\n\
            \n\
            - New: it was cold (write).\n";
        assert_eq!(markdown(&measurements, "Ilion"), expected);
    }
}
