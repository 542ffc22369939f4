//! Reads a token range a page at a time. Rows stay in the bytes that the server sent.

use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use anyhow::Result;
use bytes::Bytes;
use scylla::deserialize::row::ColumnIterator;
use scylla::response::PagingState;
use scylla::response::query_result::QueryRowsResult;
use scylla::statement::prepared::PreparedStatement;

use super::catalog::Table;
use super::cluster::{Cluster, FaultKind};
use super::keys::Keys;
use super::layout::{Cell, Layout};
use super::masks;
use super::ring::Span;
use crate::types::Token;

/// Servers page by rows. The number asked for follows the size of the rows seen, so that a page has about this.
const PAGE_BYTES: usize = 1 << 20;
const FIRST_PAGE_ROWS: usize = 16;
const PAGE_ROWS_MAX: usize = 5_000;
const PAGE_GROWTH_MAX: usize = 8;

/// Reads one part of a table from one cluster.
pub struct Reader<'a> {
    cluster: &'a Cluster,
    pub layout: &'a Layout,
    /// The table as this cluster has it.
    pub table: &'a Table,
    pub select: PreparedStatement,
    /// Whether it tells the write time and TTL of each element, as Cassandra does from 5.0 on.
    pub element_stamps: bool,
    page_rows: std::cell::Cell<usize>,
}

pub struct Page {
    bytes: Bytes,
    rows: Vec<Range<usize>>,
    /// Of the last row, even if [`Layout::is_row`] left it out.
    pub last_token: Option<Token>,
    /// When it was asked for.
    pub time: Instant,
    pub next: Option<PagingState>,
}

impl<'a> Reader<'a> {
    /// It fails if the login may not read the table, or not in clear.
    pub async fn new(cluster: &'a Cluster, layout: &'a Layout, table: &'a Table) -> Result<Self> {
        let (mut select, element_stamps) = match cluster.prepare(&layout.select(true)).await {
            Err(fault) if fault.kind == FaultKind::Invalid && layout.has_elements() => {
                (cluster.prepare(&layout.select(false)).await?, false)
            }
            select => (select?, true),
        };
        select.set_is_idempotent(true);
        let reader =
            Self { cluster, layout, table, select, element_stamps, page_rows: FIRST_PAGE_ROWS.into() };
        reader.page(Span { after: 0, last: 1 }, PagingState::start()).await?;
        Ok(reader)
    }

    pub async fn page(&self, span: Span, paging: PagingState) -> Result<Page> {
        let (mut select, asked, time) = (self.select.clone(), self.page_rows.get(), Instant::now());
        select.set_page_size(asked as i32);
        let answer = self.cluster.session.execute_single_page(&select, (span.after, span.last), paging).await;
        let (result, next) = answer.map_err(|error| {
            // A smaller page takes less time, and steps over fewer tombstones.
            self.page_rows.set(asked.div_ceil(PAGE_GROWTH_MAX));
            self.cluster.fault(error)
        })?;
        // After each page, since a permission can be revoked at any time.
        if let Some(column) = &self.table.masked {
            masks::ensure_clear(self.cluster, &self.layout.table, column).await?;
        }
        let (bytes, mut rows) = split(&result.into_rows_result()?)?;
        if let Some(fitting) = (PAGE_BYTES * rows.len()).checked_div(bytes.len()) {
            self.page_rows.set(fitting.clamp(1, PAGE_ROWS_MAX.min(asked * PAGE_GROWTH_MAX)));
        }
        let last_token = rows.last().map(|row| self.layout.token(&bytes[row.clone()]));
        rows.retain(|row| self.layout.is_row(&bytes[row.clone()]));
        let next = match next.into_paging_control_flow() {
            ControlFlow::Continue(state) => Some(state),
            ControlFlow::Break(()) => None,
        };
        Ok(Page { bytes, rows, last_token, time, next })
    }

    pub async fn is_empty(&self) -> Result<bool> {
        Ok(Follower::new(self, Span::RING).peek().await?.is_none())
    }

    pub fn cells<'r>(&self, row: &'r [u8], cells: &mut Vec<Cell<'r>>) {
        self.layout.cells(row, self.element_stamps, cells);
    }
}

/// Finds the rows in a result. Each starts with the length of a key's value, which is never null.
fn split(result: &QueryRowsResult) -> Result<(Bytes, Vec<Range<usize>>)> {
    let (mut bytes, mut rows) = (Bytes::new(), Vec::<Range<usize>>::with_capacity(result.rows_num()));
    for row in result.rows::<ColumnIterator>()? {
        let Some(first) = row?.next().transpose()?.and_then(|column| column.slice) else { continue };
        let frame = first.as_original_frame_bytes();
        let start = first.as_slice().as_ptr().addr() - frame.as_ptr().addr() - size_of::<i32>();
        match rows.last_mut() {
            Some(previous) => previous.end = start,
            None => bytes = frame.clone(),
        }
        rows.push(start..frame.len());
    }
    Ok((bytes, rows))
}

impl Page {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.rows.iter().map(|row| &self.bytes[row.clone()])
    }

    fn row(&self, at: usize) -> Option<&[u8]> {
        self.rows.get(at).map(|row| &self.bytes[row.clone()])
    }
}

/// Walks the target's rows beside the source's, to find the counterpart of each.
pub struct Follower<'a> {
    reader: &'a Reader<'a>,
    span: Span,
    page: Page,
    at: usize,
    /// How many rows it has passed that the source does not have.
    pub passed: u64,
}

impl<'a> Follower<'a> {
    pub fn new(reader: &'a Reader<'a>, span: Span) -> Self {
        let next = Some(PagingState::start());
        let page =
            Page { bytes: Bytes::new(), rows: Vec::new(), last_token: None, time: Instant::now(), next };
        Self { reader, span, page, at: 0, passed: 0 }
    }

    /// The row with the key of `row`, and when it was asked for. Keys must come in the order of a scan. After an
    /// error it can be called again.
    pub async fn find(&mut self, row: &[u8], keys: &Keys<'_>) -> Result<Option<(&[u8], Instant)>> {
        while let Some(other) = self.peek().await? {
            let order = if other == row { Ordering::Equal } else { keys.compare(other, row) };
            if order.is_gt() {
                break;
            }
            self.at += 1;
            if order.is_eq() {
                return Ok(self.page.row(self.at - 1).zip(Some(self.page.time)));
            }
            self.passed += 1;
        }
        Ok(None)
    }

    /// Passes the rows that are left.
    pub async fn finish(&mut self) -> Result<()> {
        while self.peek().await?.is_some() {
            self.at += 1;
            self.passed += 1;
        }
        Ok(())
    }

    async fn peek(&mut self) -> Result<Option<&[u8]>> {
        while self.at == self.page.rows.len()
            && let Some(paging) = self.page.next.clone()
        {
            self.page = self.reader.page(self.span, paging).await?;
            self.at = 0;
        }
        Ok(self.page.row(self.at))
    }
}
