//! A node with no sockets and no threads, on a disk in memory.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bumpalo::Bump;
use cql_grammar::quote_name;

use crate::base::settings::CommitlogSync;
use crate::base::{Budget, Clock, Error, Io, Metrics, Result, Settings, Timestamp};
use crate::protocol::{Attempt, Parameters};
use crate::query::{Call, Context, Oversight, Processor, Reply};
use crate::storage::simulated::SimulatedDisk;
use crate::system::System;

pub static SETTINGS: LazyLock<Arc<Settings>> = LazyLock::new(|| {
    // A loop without end must show as one, and not as a timeout.
    let patience = Duration::from_hours(1);
    Arc::new(Settings {
        data_dir: "/data".into(),
        memory_limit: 32 << 20,
        sstable_block_size: 100,
        // No thread is there to sync the log.
        commitlog_sync: CommitlogSync::Periodic,
        commitlog_segment_size: 4096,
        commitlog_total_space: 16 << 10,
        compaction_throughput: 0,
        read_request_timeout: patience,
        range_request_timeout: patience,
        write_request_timeout: patience,
        ..Settings::default()
    })
});

pub struct Offline {
    pub processor: Arc<Processor>,
    budget: Arc<Budget>,
}

impl Offline {
    pub fn start(disk: &SimulatedDisk) -> Result<Self> {
        static METRICS: LazyLock<Arc<Metrics>> = LazyLock::new(Arc::default);
        let (settings, metrics) = (SETTINGS.clone(), METRICS.clone());
        let clock = Arc::new(Clock::manual(Timestamp(1_800_000_000_000_000)));
        let engine = disk.open_engine(settings.clone(), clock.clone(), metrics.clone())?;
        let system = System::new(settings.clone(), ([127, 0, 0, 1], 9042).into());
        let budget = Budget::new(settings.memory_limit);
        let processor = Arc::new(Processor::new(Context { settings, clock, metrics, engine, system }));
        Ok(Self { processor, budget })
    }

    pub fn context(&self) -> &Context {
        &self.processor.context
    }

    /// The body of the result, without the names and types of its columns.
    pub fn page(&self, text: &str, page_size: Option<usize>, paging_state: Option<&[u8]>) -> Result<Vec<u8>> {
        let parameters = Parameters { skip_metadata: true, page_size, paging_state, ..Parameters::default() };
        self.call(|call, reply| self.processor.query(text, &parameters, call, reply).map(drop))
    }

    pub fn query(&self, text: &str) -> Result<Vec<u8>> {
        self.page(text, None, None)
    }

    #[track_caller]
    pub fn expect(&self, text: &str) {
        self.query(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    }

    /// Any error is an answer, but for one that blames the node.
    pub fn call(&self, request: impl FnOnce(Call, &mut Reply) -> Result<()>) -> Result<Vec<u8>> {
        let (arena, memory, oversight) = (&Bump::new(), &self.budget.lease(), &Oversight::default());
        let (attempt, mut body) = (&mut Attempt::default(), Vec::new());
        let call = Call {
            user: None,
            keyspace: Some("ks"),
            arena,
            memory,
            oversight,
            wary: false,
            trace: &Default::default(),
            io: Io::Wait,
            attempt,
        };
        let outcome = request(call, &mut Reply { body: &mut body, warnings: Vec::new(), ticket: None });
        assert!(!matches!(outcome, Err(Error::Internal(_) | Error::WouldBlock)), "{outcome:?}");
        outcome.map(|()| body)
    }

    pub fn flush(&self) -> Result<()> {
        let engine = &self.context().engine;
        engine.schema().tables().try_for_each(|table| engine.flush(&engine.store(table)))
    }

    /// Reads and prints every value of every table. Fails only if storage does.
    pub fn read_all(&self) -> Result<()> {
        self.context().engine.schema().tables().try_for_each(|table| {
            let (keyspace, name) = (quote_name(&table.keyspace), quote_name(&table.name));
            storage_fault(self.query(&format!("SELECT JSON * FROM {keyspace}.{name}")))
        })
    }
}

/// Keeps an error only if it is about a file.
pub fn storage_fault<T>(outcome: Result<T>) -> Result<()> {
    match outcome {
        Err(error @ (Error::Damaged { .. } | Error::ReadFailure(_) | Error::Io { .. })) => Err(error),
        _ => Ok(()),
    }
}
