//! Building a vector index, and searching it at a known recall.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::Frame;

use super::Started;
use super::serial::repeated;
use crate::datasets::Dataset;
use crate::embeddings;
use crate::job::{Job, Pipelined, Tally};
use crate::pipeline::{Load, Pipeline, Slot};
use crate::session::Session;
use crate::values::{self, Answer};
use crate::waiting::time_until;

const CREATE_INDEX: &str = "CREATE INDEX IF NOT EXISTS by_embedding ON $.vectors (embedding) USING 'sai'";
const BUILD_TIME_MAX: Duration = Duration::from_mins(30);
/// Each look at the index takes CPU from its build.
const PAUSE_MIN: Duration = Duration::from_millis(20);
const NEAREST: usize = 10;
const RECALL_MIN: f64 = 0.95;
/// A server that misses the recall is asked for more rows, of which the first ten count.
const LIMITS: [u64; 9] = [10, 15, 20, 30, 40, 60, 100, 200, 400];
const QUERIES_MAX: u64 = 200;

pub fn build(session: &mut Session) -> Started {
    repeated(Dataset::Vectors.rows(session.plan), |session| {
        session.query("DROP INDEX IF EXISTS $.by_embedding")?;
        create_index(session)
    })
}

/// Returns how long it took until the server called the index built.
fn create_index(session: &mut Session) -> Result<Duration> {
    let built = format!(
        "SELECT index_name FROM system.\"IndexInfo\" WHERE table_name = '{}' AND index_name = 'by_embedding'",
        session.plan.keyspace()
    );
    let start = Instant::now();
    session.query(CREATE_INDEX)?;
    time_until(start, PAUSE_MIN, |elapsed| {
        ensure!(elapsed < BUILD_TIME_MAX, "the index is still not built");
        Ok(!session.query(&built)?.is_empty())
    })
}

pub fn search(session: &mut Session) -> Started {
    create_index(session)?;
    let rows = Dataset::Vectors.rows(session.plan);
    let queries: Vec<_> =
        (0..(rows / 10).min(QUERIES_MAX)).map(|nth| embeddings::vector(rows + nth)).collect();
    let mut load = Search {
        select: session.prepare("SELECT id FROM $.vectors ORDER BY embedding ANN OF ? LIMIT ?")?,
        exact: embeddings::nearest(&queries, rows, NEAREST),
        queries: queries.iter().map(embeddings::encode).collect(),
        limit: 0,
        random: Rng::with_seed(0),
        answers: 0,
        hits: 0,
    };
    let mut pipeline = Pipeline::planned(session.plan)?;
    for limit in LIMITS {
        (load.limit, load.answers, load.hits) = (limit.min(rows), 0, 0);
        pipeline.run_to(&mut load, pipeline.sent() + 4 * queries.len() as u64)?;
        if load.recall() >= RECALL_MIN {
            break;
        }
    }
    Ok(Box::new(Searching(Pipelined(pipeline, load))))
}

struct Searching(Pipelined<Search>);

impl Job for Searching {
    fn run(&mut self, session: &mut Session, duration: Duration) -> Result<Tally> {
        self.0.run(session, duration)
    }

    fn remark(&self) -> Option<String> {
        let Pipelined(_, search) = &self.0;
        Some(format!("recall@{NEAREST} was {:.3}, with LIMIT {}", search.recall(), search.limit))
    }
}

struct Search {
    select: Vec<u8>,
    queries: Vec<Vec<u8>>,
    /// The nearest rows of each query.
    exact: Vec<Vec<u64>>,
    limit: u64,
    random: Rng,
    answers: u64,
    hits: u64,
}

impl Search {
    fn recall(&self) -> f64 {
        self.hits as f64 / (self.answers * NEAREST as u64) as f64
    }
}

impl Load for Search {
    fn send(&mut self, slot: Slot) -> u64 {
        let query = self.random.usize(..self.queries.len());
        slot.execute(&self.select, [&self.queries[query], &values::int(self.limit)]);
        query as u64
    }

    fn check(&mut self, query: u64, frame: &Frame) -> Result<()> {
        self.answers += 1;
        let mut missing: [_; NEAREST] = std::array::from_fn(|nth| Some(self.exact[query as usize][nth]));
        Answer::check(frame, self.limit, 1, |answer| {
            (0..self.limit).try_for_each(|nth| {
                let id = answer.take()?;
                let is_exact =
                    missing.iter_mut().any(|row| row.take_if(|row| values::int(*row) == id).is_some());
                self.hits += u64::from(is_exact && nth < NEAREST as u64);
                Ok(())
            })
        })
    }
}
