//! Hands out metric handles, and renders their values for Prometheus.
//!
//! The exporter's recorder is built by the scrape, not at start-up: the first one in a process calibrates a
//! clock, which takes up to 200 ms.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use metrics::{Gauge, Key, Label, Level, Metadata, Recorder};
use metrics_exporter_prometheus::formatting::{write_help_line, write_type_line};
use metrics_exporter_prometheus::{LabelSet, PrometheusBuilder};

use super::buckets::Buckets;
use crate::base::Striped;

pub type Counter = Arc<Striped<AtomicU64>>;
pub type Histogram = Arc<Buckets>;

#[derive(Default)]
pub struct Registry {
    counters: Vec<Series<Striped<AtomicU64>>>,
    gauges: Vec<Series<AtomicU64>>,
    histograms: Vec<Series<Buckets>>,
}

/// The series of one name are adjacent in their list.
struct Series<T> {
    key: Key,
    help: &'static str,
    value: Arc<T>,
}

type Text = &'static str;

fn add<T>(list: &mut Vec<Series<T>>, name: Text, help: Text, kind: Option<Text>, value: T) -> Arc<T> {
    let labels: Vec<_> = kind.into_iter().map(|kind| Label::new("kind", kind)).collect();
    let value = Arc::new(value);
    list.push(Series { key: Key::from_parts(format!("ilion_{name}"), labels), help, value: value.clone() });
    value
}

impl Registry {
    pub fn counter(&mut self, name: Text, help: Text) -> Counter {
        add(&mut self.counters, name, help, None, Striped::default())
    }

    pub fn counters<const N: usize>(&mut self, name: Text, help: Text, kinds: [Text; N]) -> [Counter; N] {
        kinds.map(|kind| add(&mut self.counters, name, help, Some(kind), Striped::default()))
    }

    pub fn gauge(&mut self, name: Text, help: Text) -> Gauge {
        add(&mut self.gauges, name, help, None, 0.into()).into()
    }

    pub fn histogram(&mut self, name: Text, help: Text, bounds: &'static [f64]) -> Histogram {
        add(&mut self.histograms, name, help, None, Buckets::new(bounds))
    }

    pub fn histograms<const N: usize>(
        &mut self,
        name: Text,
        help: Text,
        bounds: &'static [f64],
        kinds: [Text; N],
    ) -> [Histogram; N] {
        kinds.map(|kind| add(&mut self.histograms, name, help, Some(kind), Buckets::new(bounds)))
    }

    pub fn render(&self) -> String {
        let recorder = PrometheusBuilder::new().build_recorder();
        let metadata = Metadata::new(module_path!(), Level::INFO, None);
        for Series { key, help, value } in &self.counters {
            recorder.describe_counter(key.name().to_owned().into(), None, (*help).into());
            recorder.register_counter(key, &metadata).absolute(value.sum());
        }
        for Series { key, help, value } in &self.gauges {
            recorder.describe_gauge(key.name().to_owned().into(), None, (*help).into());
            recorder.register_gauge(key, &metadata).set(f64::from_bits(value.load(Relaxed)));
        }
        let mut out = recorder.handle().render();
        for family in self.histograms.chunk_by(|a, b| a.key.name() == b.key.name()) {
            let name = family[0].key.name();
            write_help_line(&mut out, name, None, None, family[0].help);
            write_type_line(&mut out, name, None, None, "histogram");
            for Series { key, value, .. } in family {
                value.render(&mut out, name, &LabelSet::from_key_and_global(key, &Default::default()));
            }
        }
        out
    }
}
