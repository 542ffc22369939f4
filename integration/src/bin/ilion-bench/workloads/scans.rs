//! Reads of a whole table, one at a time: every row, the one that a filter finds, and their count.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ilion_integration::wire::{Client, Parameters, Request, RowsView, Statement};

use super::Started;
use super::serial::{repeated, timed};
use crate::datasets::Dataset;
use crate::keys::KeyType;
use crate::session::{PAGE_SIZE, Session};
use crate::values::{Texts, expect_equal};

/// Large rows come in pages of fewer.
const PAGE_BYTES_MAX: u64 = 4 << 20;

pub fn full(session: &mut Session) -> Started {
    let rows = Dataset::Rows.rows(session.plan);
    let mut scan = Scan::new(session, Dataset::Rows.table(), rows)?;
    repeated(rows, move |_| {
        let start = Instant::now();
        scan.run()?;
        Ok(start.elapsed())
    })
}

pub fn filtered(session: &mut Session) -> Started {
    let (rows, inputs) = (Dataset::Rows.rows(session.plan), session.plan.inputs);
    let (names, mut texts, mut random) = (inputs.column_names(), inputs.texts(), Rng::with_seed(0));
    let (key_names, middle) = (inputs.key_type.column_names(), names.len() / 2);
    repeated(rows, move |session| {
        let row = random.u64(..rows);
        let wanted = texts.of(row).nth(middle).unwrap_or_default().escape_ascii();
        let select =
            format!("SELECT {key_names} FROM $.rows WHERE {} = '{wanted}' ALLOW FILTERING", names[middle]);
        timed(session, &select, &inputs.key_type.key(row).parts().collect::<Vec<_>>())
    })
}

pub fn count(session: &mut Session, dataset: Dataset) -> Started {
    let (rows, select) = (dataset.rows(session.plan), format!("SELECT count(*) FROM $.{}", dataset.table()));
    repeated(rows, move |session| timed(session, &select, &[&rows.to_be_bytes()]))
}

/// Pages through a table like [`Dataset::Rows`], and checks that it has each row once, with all its cells.
pub struct Scan {
    /// They take turns, so that the server makes the next page while this one is checked.
    clients: [Client; 2],
    select: Vec<u8>,
    page_size: i32,
    checker: Checker,
    whole: Census,
}

impl Scan {
    pub fn new(session: &mut Session, table: &str, rows: u64) -> Result<Self> {
        let (target, inputs) = (&session.plan.target, session.plan.inputs);
        Ok(Self {
            clients: [target.connect()?, target.connect()?],
            select: session.prepare(&format!("SELECT * FROM $.{table}"))?,
            page_size: PAGE_SIZE.min(PAGE_BYTES_MAX.div_ceil(inputs.row_bytes()) as i32),
            whole: (0..rows).fold(Census::default(), Census::with),
            checker: Checker { key_type: inputs.key_type, texts: inputs.texts() },
        })
    }

    pub fn run(&mut self) -> Result<()> {
        let ask = |client: &mut Client, paging_state: Option<&[u8]>| {
            let page_size = Some(self.page_size);
            let parameters =
                Parameters { skip_metadata: true, page_size, paging_state, ..Parameters::default() };
            client.queue(0, &Request::Run(Statement::Prepared(&self.select), parameters));
            client.flush()
        };
        let [mut current, mut next] = self.clients.each_mut();
        let mut seen = Census::default();
        ask(current, None)?;
        loop {
            let page = current.receive()?.rows()?;
            let has_more = page.paging_state.is_some();
            if has_more {
                ask(next, page.paging_state)?;
            }
            self.checker.check(page, &mut seen).context("a wrong answer")?;
            if !has_more {
                ensure!(seen == self.whole, "a wrong answer: expected {:?}, got {seen:?}", self.whole);
                return Ok(());
            }
            (current, next) = (next, current);
        }
    }
}

/// Stands for a set of rows. A flag for each row would cost the client a cache miss, which is more than the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Census {
    rows: u64,
    hash_sum: u64,
}

impl Census {
    fn with(self, row: u64) -> Self {
        Self { rows: self.rows + 1, hash_sum: self.hash_sum.wrapping_add(Rng::with_seed(row).u64(..)) }
    }
}

struct Checker {
    key_type: KeyType,
    texts: Texts,
}

impl Checker {
    fn check(&mut self, mut page: RowsView, seen: &mut Census) -> Result<()> {
        let key_parts = self.key_type.key(0).parts().count();
        for _ in 0..page.row_count {
            let last_part = page.clone().nth_cell(key_parts - 1)?.unwrap_or_default();
            let row = self.key_type.row(last_part).context("a key that was never written")?;
            *seen = seen.with(row);
            let mut expect = |cell| expect_equal(page.cell()?.unwrap_or_default(), cell);
            let key = self.key_type.key(row);
            key.parts().chain(self.texts.of(row)).try_for_each(&mut expect)?;
        }
        Ok(page.finish()?)
    }
}
