//! What look-ups cost, and how well graphs find the nearest rows.

use std::ops::Bound::{Excluded, Included};

use fastrand::Rng;

use super::fixture::Fixture;
use super::model::{Action, Filter, Query, Write, answer};
use super::tables::{INDEXED, PADDED, VECTOR, index, table, vector_index};
use crate::base::Settings;
use crate::schema::{ColumnId, Index, Table};
use crate::types::{CqlType, Similarity};

const ROWS: i32 = 2000;
const DIMENSIONS: usize = 64;

/// A table with one row in each partition.
struct Scene {
    fixture: Fixture,
    random: Rng,
    writes: Vec<Write>,
    similarity: Similarity,
}

impl Scene {
    /// `INDEXED` holds the row's number, and `PADDED` that number's last bit.
    fn new(similarity: Similarity) -> Self {
        let indexes =
            vec![index(1), Index { column: PADDED, ..index(2) }, vector_index(3, DIMENSIONS, similarity)];
        let settings =
            Settings { data_dir: "/data".into(), commitlog_segment_size: 1 << 20, ..Settings::default() };
        let mut table = Table { indexes, ..table("t", 1, 0) };
        table.columns[VECTOR.0 as usize].ty =
            CqlType::Vector { element: CqlType::Float.into(), dimension: DIMENSIONS as _ };
        let fixture = Fixture::with_table(settings, table);
        let mut scene = Self { fixture, random: Rng::with_seed(1), writes: Vec::new(), similarity };
        for row in 0..ROWS {
            let vector = scene.vector();
            scene.set(row, VECTOR, Some(vector));
            scene.set(row, INDEXED, Some(row.to_be_bytes().into()));
            scene.set(row, PADDED, Some(vec![row as u8 % 2]));
        }
        scene.fixture.flush();
        scene.fixture.settle();
        scene
    }

    /// Of length one, and free in few directions, as embeddings are.
    fn vector(&mut self) -> Vec<u8> {
        let free: [f32; 8] = std::array::from_fn(|_| self.random.f32() - 0.5);
        let length =
            (free.iter().map(|number| number * number).sum::<f32>() * (DIMENSIONS / 8) as f32).sqrt();
        free.iter().cycle().take(DIMENSIONS).flat_map(|number| (number / length).to_be_bytes()).collect()
    }

    fn set(&mut self, partition: i32, column: ColumnId, value: Option<Vec<u8>>) {
        let action = Action::Cell { row: Some((0, 0)), column, element: None, value, ttl: 0 };
        let write =
            Write { partition, timestamp: self.writes.len() as i64, second: self.fixture.now(), action };
        self.fixture.apply("t", [&write]);
        self.writes.push(write);
    }

    fn nearest(&mut self) -> Query {
        Query {
            nearest: Some(self.vector()),
            similarity: self.similarity,
            limit: 10,
            ..Query::all(self.fixture.now())
        }
    }

    /// Checks a query against the model, and returns the rows that it gave and the number that it read.
    fn check(&self, query: &Query) -> (Vec<i32>, u64) {
        let (found, context) = self.fixture.read("t", query, true).unwrap();
        assert!(found == answer(&self.writes, &self.fixture.table("t").0, query), "{:?}", query.filters);
        (found.iter().map(|row| row.partition).collect(), context.stats.live_rows)
    }
}

fn numbers(first: i32, end: i32) -> Filter {
    Filter {
        column: INDEXED,
        lower: Included(first.to_be_bytes().into()),
        upper: Excluded(end.to_be_bytes().into()),
    }
}

#[test]
fn a_selective_query_reads_only_its_matches() {
    let mut scene = Scene::new(Similarity::Cosine);
    let (all, odd) = (Query::all(scene.fixture.now()), Filter::equal(PADDED, vec![1]));
    for (filters, matches) in [
        (vec![numbers(100, 120)], 20),
        (vec![numbers(100, 700)], 600),
        (vec![odd.clone(), numbers(100, 120)], 10),
        (vec![numbers(0, ROWS), Filter::equal(INDEXED, 7_i32.to_be_bytes().into())], 1),
    ] {
        let (rows, read) = scene.check(&Query { filters, ..all.clone() });
        assert_eq!((rows.len(), read), (matches, matches as u64));
    }
    // A wide range with a small page is quicker to scan.
    let wide = Query { filters: vec![numbers(1, ROWS)], page: 5, limit: 5, ..all };
    assert!(scene.fixture.read("t", &wide, true).unwrap().1.steps() < 200);
    for (filter, read_max) in [(numbers(100, 130), 30), (numbers(100, 300), 250), (odd, 60)] {
        let query = Query { filters: vec![filter], ..scene.nearest() };
        assert!(scene.check(&query).1 <= read_max);
    }
}

#[test]
fn a_graph_finds_the_nearest_rows_and_reads_few_others() {
    for similarity in [Similarity::Cosine, Similarity::DotProduct, Similarity::Euclidean] {
        let mut scene = Scene::new(similarity);
        for _ in 0..3 {
            let query = scene.nearest();
            assert!(scene.check(&query).1 < 20, "{similarity:?}");
        }
    }
}

#[test]
fn the_limit_is_filled_whatever_happened_to_the_nearest_rows() {
    let mut scene = Scene::new(Similarity::Cosine);
    let query = scene.nearest();
    for row in scene.check(&Query { limit: 300, ..query.clone() }).0 {
        let vector = (row % 2 == 0).then(|| scene.vector());
        scene.set(row, VECTOR, vector);
    }
    scene.set(ROWS, VECTOR, query.nearest.clone());
    let (rows, _) = scene.check(&query);
    assert_eq!((rows.len(), rows[0]), (10, ROWS));
}

#[test]
fn many_equal_vectors_hide_no_others_and_are_all_found() {
    let mut scene = Scene::new(Similarity::Cosine);
    let shared = scene.nearest();
    (0..ROWS / 2).for_each(|row| scene.set(row, VECTOR, shared.nearest.clone()));
    let store = scene.fixture.table("t").1;
    scene.fixture.engine().flush(&store).unwrap();
    scene.fixture.engine().compact(&store).unwrap();
    let found = |scene: &Scene, query: &Query| scene.fixture.read("t", query, true).unwrap().0;
    let twins = found(&scene, &Query { limit: 40, ..shared });
    assert_eq!(twins.iter().filter(|row| row.partition < ROWS / 2).count(), 40);
    for _ in 0..20 {
        let write = &scene.writes[scene.random.usize(ROWS as usize / 2..ROWS as usize) * 3];
        let (row, Action::Cell { value, .. }) = (write.partition, write.action.clone()) else {
            unreachable!()
        };
        let query = Query { nearest: value, limit: 1, ..scene.nearest() };
        assert_eq!(found(&scene, &query)[0].partition, row);
    }
}

#[test]
fn a_graph_outlasts_a_restart_and_counts_as_cache() {
    let mut scene = Scene::new(Similarity::Euclidean);
    scene.fixture.start().unwrap();
    assert!(!scene.fixture.compact_some().unwrap(), "there is nothing to build");
    let query = scene.nearest();
    assert!(scene.check(&query).1 < 20);
    let cached = |scene: &Scene| scene.fixture.engine().shared.catalog.resources.cache.bytes();
    let vectors = ROWS as u64 * DIMENSIONS as u64 * 4;
    assert!(cached(&scene) > vectors);
    scene.fixture.define(table("t", 1, 0)).unwrap();
    scene.fixture.settle();
    assert!(cached(&scene) < vectors);
}

#[test]
fn a_repeated_posting_takes_no_memory() {
    let mut scene = Scene::new(Similarity::Cosine);
    let mut bytes_after = |values: &[i32], looks_up: bool| {
        values.iter().for_each(|value| scene.set(0, INDEXED, Some(value.to_be_bytes().into())));
        let view = scene.fixture.table("t").1.view();
        looks_up.then(|| view.active.postings(index(1).id));
        view.active.bytes()
    };
    let first = bytes_after(&[1, 2], true);
    assert_eq!(bytes_after(&[2; 10], false), first, "the row had the value");
    assert_eq!(bytes_after(&[1, 2, 1, 2], true), first, "the row once had the value");
    assert!(bytes_after(&[3], true) > first);
}
