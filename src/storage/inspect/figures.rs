//! The figures of a table and of compaction, from what is in memory. No file is read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::metrics::Distribution;
use crate::storage::compaction::{past_grace, pick};
use crate::storage::data::key::Partition;
use crate::storage::engine::Engine;
use crate::storage::sstable::{PartitionSize, SsTable};
use crate::storage::state::ledger::Compactions;
use crate::storage::table::activity::Measure;
use crate::storage::table::run::Run;
use crate::storage::table::store::TableStore;

#[derive(Default)]
pub struct TableFigures {
    pub sstables: u64,
    pub runs: u64,
    pub largest_sstable: u64,
    pub sstable_bytes: u64,
    /// The lanes' pages after compression, over the same before it.
    pub compression_ratio: Option<f64>,
    pub memtable_bytes: u64,
    pub memtable_partitions: u64,
    pub pending_flushes: u64,
    /// Of each partition in each run.
    pub partition_bytes: Measure,
    pub partition_cells: Distribution,
    /// The share of the files' entries that are wholly past grace, from each file's sample.
    pub droppable_ratio: f64,
}

impl Engine {
    pub fn figures(&self, store: &TableStore) -> TableFigures {
        let (view, now) = (store.view(), self.shared.catalog.resources.now());
        let sum = |of: fn(&SsTable) -> u64| view.files().map(of).sum::<u64>();
        let plain_bytes = sum(|file| file.history.shape.total_bytes);
        let droppable = view.runs.iter().fold(0.0, |sum, run| sum + past_grace(&view, run, |_| Some(now)));
        let mut figures = TableFigures {
            sstables: sum(|_| 1),
            runs: view.runs.len() as u64,
            largest_sstable: view.files().map(SsTable::size).max().unwrap_or_default(),
            sstable_bytes: sum(SsTable::size),
            compression_ratio: (plain_bytes > 0)
                .then(|| sum(|file| file.history.shape.stored_bytes) as f64 / plain_bytes as f64),
            memtable_bytes: view.memtables().map(|memtable| memtable.bytes() as u64).sum(),
            memtable_partitions: view.memtables().map(|memtable| memtable.partitions() as u64).sum(),
            pending_flushes: view.frozen.len() as u64,
            droppable_ratio: droppable / sum(SsTable::entries).max(1) as f64,
            ..TableFigures::default()
        };
        view.runs.iter().for_each(|run| figures.add_partitions(run));
        figures
    }

    pub fn compactions(&self) -> Compactions {
        self.shared.catalog.resources.ledger.compactions()
    }

    /// How many compactions the picker would start on the runs that none of the `running` ones has.
    pub fn pending_compactions(&self, store: &TableStore, running: &Compactions) -> u64 {
        let (view, now) = (store.view(), self.shared.catalog.resources.now());
        let is_busy =
            |id| running.running.iter().any(|(output, job)| *output == id || job.runs.contains(&id));
        let mut idle: Vec<_> = view.runs.iter().map(|run| &**run).filter(|run| !is_busy(run.id)).collect();
        let (read_waste, mut pending) = (AtomicU64::new(store.read_waste.load(Relaxed)), 0);
        while view.table.options.picker().enabled
            && let Some(picked) = pick(&view, &idle, &read_waste, now)
        {
            idle.retain(|run| !picked.contains(&run.id));
            pending += 1;
        }
        pending
    }
}

impl TableFigures {
    /// A partition that goes on from one file into the next counts once.
    fn add_partitions(&mut self, run: &Run) {
        let mut edges = Vec::<(Partition, PartitionSize)>::new();
        for file in &run.files {
            let shape = &file.history.shape;
            self.partition_bytes.distribution.merge(&shape.bytes);
            self.partition_bytes.sum += shape.total_bytes;
            self.partition_cells.merge(&shape.cells);
            let partitions = [file.first_key(), file.last_key()].map(Partition::of);
            edges.extend(partitions.into_iter().zip(shape.edges.iter().copied()));
        }
        for pieces in edges.chunk_by(|left, right| left.0 == right.0) {
            self.partition_bytes.distribution.add(pieces.iter().map(|(_, size)| size.bytes).sum(), 1);
            self.partition_cells.add(pieces.iter().map(|(_, size)| size.cells).sum(), 1);
        }
    }
}
