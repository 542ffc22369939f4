//! Gathers measurements into comparisons: one for each workload under each set of conditions.

use crate::goals;
use crate::results::Measurement;

pub struct Comparison {
    /// One for each server, with all its runs pooled. Never empty.
    pub measurements: Vec<Measurement>,
}

impl Comparison {
    /// In order of first appearance.
    pub fn gather(measurements: &[Measurement]) -> Vec<Self> {
        let mut comparisons: Vec<Self> = Vec::new();
        for next in measurements {
            match comparisons.iter_mut().find(|each| each.first().title() == next.title()) {
                Some(comparison) => comparison.add(next),
                None => comparisons.push(Self { measurements: vec![next.clone()] }),
            }
        }
        comparisons
    }

    fn add(&mut self, next: &Measurement) {
        match self.measurements.iter_mut().find(|earlier| earlier.server == next.server) {
            Some(earlier) => {
                earlier.runs.extend_from_slice(&next.runs);
                earlier.caveats.extend_from_slice(&next.caveats);
            }
            None => self.measurements.push(next.clone()),
        }
    }

    /// For the workload, its conditions and its unit, which all share.
    pub fn first(&self) -> &Measurement {
        &self.measurements[0]
    }

    pub fn of(&self, server: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.server == server)
    }

    pub fn best_peer(&self, subject: &str) -> Option<&Measurement> {
        let peers = self.measurements.iter().filter(|measurement| measurement.server != subject);
        let merits = peers.filter_map(|peer| Some((merit(peer)?, peer)));
        merits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, peer)| peer)
    }

    /// How many times better the subject is than the best of the others.
    pub fn ratio(&self, subject: &str) -> Option<f64> {
        Some(merit(self.of(subject)?)? / merit(self.best_peer(subject)?)?)
    }

    /// The least that the ratio should be.
    pub fn goal(&self) -> Option<f64> {
        goals::lead(&self.first().workload, self.first().unit.is_rate())
    }
}

fn merit(measurement: &Measurement) -> Option<f64> {
    let value = measurement.value().filter(|value| value.is_normal())?;
    Some(if measurement.unit.is_rate() { value } else { value.recip() })
}
