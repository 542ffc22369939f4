//! Draws the ratios that have a goal as SVG, on a log scale: a line for each workload, a dot for each ratio.
//!
//! It has no background, and only middle tones, so that it reads on a light page and on a dark one.

use super::{Comparison, distinct};
use crate::results::{Measurement, SyncMode, figure};

const WIDTH: f64 = 680.0;
const PLOT_LEFT: f64 = 150.0;
const PLOT_RIGHT: f64 = 560.0;
const TOP: f64 = 64.0;
const LINE_HEIGHT: f64 = 16.0;
/// A ratio beyond these is drawn at the edge. Its number is exact.
const RATIO_MIN: f64 = 0.5;
const RATIO_MAX: f64 = 200.0;
const TICKS: [f64; 8] = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, RATIO_MAX];
const STYLE: &str = "text{font:12px sans-serif;fill:#78818c}line{stroke:#78818c}.grid{opacity:.25}\
    .goal{stroke-width:2}.met{fill:#2f81f7}.missed{fill:#d9650b}circle{fill-opacity:.8}";

struct Line {
    name: String,
    goal: f64,
    /// Ascending, and never empty.
    ratios: Vec<f64>,
}

pub fn svg(comparisons: &[Comparison], subject: &str) -> String {
    let lines = lines(comparisons, subject);
    let bottom = y(lines.len()) - LINE_HEIGHT / 2.0;
    let height = bottom + 24.0;
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}">"#),
        format!("<style>{STYLE}</style>"),
        legend(subject),
    ];
    for tick in TICKS {
        let (x, top) = (x(tick), TOP - LINE_HEIGHT / 2.0);
        let label = format!("{}{tick}×", if tick == RATIO_MAX { "≥" } else { "" });
        parts.push(format!(r#"<line class="grid" x1="{x}" x2="{x}" y1="{top}" y2="{bottom}"/>"#));
        parts.extend([top - 10.0, bottom + 10.0].map(|y| text(x, y, "middle", &label)));
    }
    parts.extend(lines.iter().enumerate().map(|(nth, line)| line.draw(y(nth))));
    parts.join("\n") + "\n</svg>\n"
}

fn lines(comparisons: &[Comparison], subject: &str) -> Vec<Line> {
    let name = |measurement: &Measurement| {
        measurement.workload.clone() + if measurement.sync == Some(SyncMode::Group) { ", synced" } else { "" }
    };
    let dots = comparisons
        .iter()
        .filter_map(|each| Some(((name(each.first()), each.goal()?), each.ratio(subject)?)));
    let line = |key: (String, f64)| {
        let mut ratios: Vec<_> = dots.clone().filter(|dot| dot.0 == key).map(|dot| dot.1).collect();
        ratios.sort_by(f64::total_cmp);
        Line { name: key.0, goal: key.1, ratios }
    };
    distinct(dots.clone().map(|dot| dot.0)).into_iter().map(line).collect()
}

impl Line {
    fn draw(&self, y: f64) -> String {
        let (least, most) = (self.ratios[0], self.ratios[self.ratios.len() - 1]);
        let range = distinct([least, most].into_iter().map(|ratio| figure(Some(ratio)))).join(" to ") + "×";
        let mut parts = vec![
            text(PLOT_LEFT - 8.0, y, "end", &self.name),
            format!(r#"<line class="grid" x1="{PLOT_LEFT}" x2="{}" y1="{y}" y2="{y}"/>"#, x(most)),
            goal_mark(x(self.goal), y),
            text(PLOT_RIGHT + 12.0, y, "start", &range),
        ];
        parts.extend(self.ratios.iter().map(|&ratio| dot(x(ratio), y, ratio >= self.goal)));
        parts.concat()
    }
}

fn legend(subject: &str) -> String {
    let title = format!("{subject}'s lead over the best other server, with a dot for each set of conditions");
    let parts = [
        text(PLOT_LEFT, 10.0, "start", &title),
        goal_mark(PLOT_LEFT + 2.0, 28.0) + &text(PLOT_LEFT + 10.0, 28.0, "start", "goal"),
        dot(PLOT_LEFT + 60.0, 28.0, true) + &text(PLOT_LEFT + 68.0, 28.0, "start", "met"),
        dot(PLOT_LEFT + 116.0, 28.0, false) + &text(PLOT_LEFT + 124.0, 28.0, "start", "missed"),
    ];
    parts.concat()
}

fn x(ratio: f64) -> f64 {
    let share = (ratio.clamp(RATIO_MIN, RATIO_MAX) / RATIO_MIN).log(RATIO_MAX / RATIO_MIN);
    (PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)).round()
}

fn y(line: usize) -> f64 {
    TOP + line as f64 * LINE_HEIGHT
}

fn text(x: f64, y_middle: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{}" text-anchor="{anchor}">{words}</text>"#, y_middle + 4.0)
}

fn goal_mark(x: f64, y: f64) -> String {
    let (top, bottom) = (y - LINE_HEIGHT / 2.0, y + LINE_HEIGHT / 2.0);
    format!(r#"<line class="goal" x1="{x}" x2="{x}" y1="{top}" y2="{bottom}"/>"#)
}

fn dot(x: f64, y: f64, is_met: bool) -> String {
    format!(r#"<circle class="{}" cx="{x}" cy="{y}" r="4"/>"#, if is_met { "met" } else { "missed" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::measured;
    use crate::results::Unit;

    #[test]
    fn a_workload_has_one_line_with_a_dot_on_either_side_of_its_goal() {
        let write = |server, rate| measured(server, "write", Unit::RequestsPerSecond, &[rate]);
        let skewed = |server, rate| Measurement { conditions: vec!["Zipf".into()], ..write(server, rate) };
        let measurements =
            [write("Ilion", 20.0), write("Old", 1.0), skewed("Ilion", 5.0), skewed("Old", 1.0)];
        let chart = svg(&Comparison::gather(&measurements), "Ilion");
        let line = chart.lines().find(|line| line.contains(">write<")).unwrap();
        // Halving and doubling are equally far from the goal.
        for mark in [r#""missed" cx="308""#, r#""goal" x1="355""#, r#""met" cx="402""#, ">5.00 to 20.0×<"] {
            assert!(line.contains(mark), "{line} lacks {mark}");
        }
    }
}
