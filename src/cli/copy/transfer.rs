//! Copies one part of a table, and verifies it, several token ranges at a time.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use anyhow::Result;
use bumpalo::Bump;
use futures_util::{TryStreamExt, stream};
use scylla::response::PagingState;

use super::Options;
use super::catalog::{Shape, Table};
use super::cluster::Cluster;
use super::keys::Keys;
use super::layout::Layout;
use super::report::Report;
use super::ring::{Patience, RANGES, Span};
use super::scan::{Follower, Page, Reader};
use super::send::Sender;
use super::state::{Part, State};
use super::verdict::{Lag, Verdict, judge};
use super::writes::{Builder, skip_held_elements};

const EXAMPLES_MAX: usize = 3;

pub struct Transfer<'a> {
    layout: &'a Layout,
    options: &'a Options,
    report: &'a Report,
    source: Reader<'a>,
    target: Reader<'a>,
    sender: Sender<'a>,
    keys: Keys<'a>,
}

/// What a pass over a part has found.
#[derive(Default)]
pub struct Tally {
    pub rows: Cell<u64>,
    pub key_only: Cell<u64>,
    /// Rows that the target refused, or does not hold.
    pub wrong: Cell<u64>,
    /// Rows in which the target has newer or more cells, and those that only it has.
    pub ahead: Cell<u64>,
    pub examples: RefCell<Vec<String>>,
    /// Of the ring.
    share: Cell<f64>,
}

impl Tally {
    pub fn right(&self) -> u64 {
        self.rows.get() - self.wrong.get()
    }

    fn add_wrong(&self, example: impl FnOnce() -> String) {
        self.wrong.update(|rows| rows + 1);
        if self.examples.borrow().len() < EXAMPLES_MAX {
            self.examples.borrow_mut().push(example());
        }
    }
}

impl<'a> Transfer<'a> {
    pub async fn new(
        source: Reader<'a>,
        (target, table): (&'a Cluster, &'a Table),
        options: &'a Options,
        report: &'a Report,
    ) -> Result<Self> {
        let layout = source.layout;
        let (keys, sender) = (Keys::new(layout, &source.select)?, Sender::new(target, layout).await?);
        let target = Reader::new(target, layout, table).await?;
        Ok(Self { layout, options, report, source, target, sender, keys })
    }

    pub fn table(&self) -> &str {
        &self.layout.table
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.layout.table, if self.layout.is_static { " static" } else { "" })
    }

    /// Enters the part in the state, unless an earlier run has.
    pub async fn begin(&self, state: &State) -> Result<Part> {
        let ids = [self.source.table.id, self.target.table.id];
        let part = match state.part(&self.name(), ids) {
            Some(part) => {
                self.report.note(format_args!("Resuming from {}", state.path.display()));
                part
            }
            None => Part::new(ids, !self.target.is_empty().await?),
        };
        if part.had_rows {
            let winner = match self.layout.has(&Shape::Counter) {
                true if self.options.lower_counters => "source's count",
                true => "higher count",
                false => "newer write",
            };
            let table = &self.layout.table;
            self.report.note(format_args!("The target's {table} has rows. They stay, and the {winner} wins"));
        }
        state.begin(&self.name(), part.clone());
        Ok(part)
    }

    pub async fn copy(&self, part: &Part, state: &State, title: &str) -> Result<Tally> {
        let left = |range: usize| Span { after: part.positions[range], ..Span::of_range(range) };
        let tally = Tally::default();
        tally.share.set(1.0 - (0..RANGES).map(|range| left(range).share()).sum::<f64>());
        let may_lower = !part.had_rows || self.options.lower_counters;
        let name = self.name();
        self.each_range(async |range| {
            let (span, mut patience) = (left(range), Patience::default());
            let (mut rest, mut paging) = (span, (span.after < span.last).then(PagingState::start));
            let (mut follower, mut is_whole) = (None, true);
            while let Some(position) = paging.clone() {
                // After a fault the target is read anew, for the writes that arrived.
                let mut held = follower.take().unwrap_or_else(|| Follower::new(&self.target, rest));
                let outcome = self.copy_page(span, position, &mut held, may_lower, &tally).await;
                let Some((page, was_taken)) = patience.judge(outcome, self.report).await? else { continue };
                follower = Some(held);
                self.advance(&mut rest, &page, &tally, title);
                // A refused row is tried again by a resumed copy.
                is_whole &= was_taken;
                if is_whole {
                    state.advance(&name, range, rest.after)?;
                }
                paging = page.next;
            }
            Ok(())
        })
        .await?;
        Ok(tally)
    }

    /// Also tells whether the target took every row.
    async fn copy_page(
        &self,
        span: Span,
        position: PagingState,
        follower: &mut Follower<'_>,
        may_lower: bool,
        tally: &Tally,
    ) -> Result<(Page, bool)> {
        let page = self.source.page(span, position).await?;
        let (has_counters, has_lists) = (self.layout.has(&Shape::Counter), self.layout.has(&Shape::List));
        let arena = Bump::new();
        let mut builder = Builder::new(self.layout, &arena, !self.options.no_row_markers);
        let (mut cells, mut key_only) = (Vec::new(), 0);
        for row in page.rows() {
            self.source.cells(row, &mut cells);
            let mut held = Vec::new();
            if (has_counters || has_lists)
                && let Some((other, _)) = follower.find(row, &self.keys).await?
            {
                self.target.cells(other, &mut held);
            }
            if has_counters {
                builder.counters(row, &cells, &held, may_lower);
            } else if cells.is_empty() && !self.layout.is_static {
                key_only += 1;
                builder.key_only(row);
            } else {
                skip_held_elements(self.layout, &mut cells, &held);
                builder.stamped(row, &cells);
            }
        }
        let mut refusals = self.sender.send(&builder.writes).await?;
        refusals.dedup_by_key(|(row, _)| row.as_ptr());
        for (row, fault) in &refusals {
            tally.add_wrong(|| format!("{}: {}", self.keys.text(row), fault.message));
        }
        tally.key_only.update(|rows| rows + key_only);
        let was_taken = refusals.is_empty();
        Ok((page, was_taken))
    }

    pub async fn verify(&self, title: &str) -> Result<Tally> {
        let tally = Tally::default();
        self.each_range(async |range| {
            let (span, mut patience) = (Span::of_range(range), Patience::default());
            let (mut rest, mut paging) = (span, Some(PagingState::start()));
            let mut follower = Follower::new(&self.target, span);
            while let Some(position) = paging.clone() {
                let outcome = self.source.page(span, position).await;
                let Some(page) = patience.judge(outcome, self.report).await? else { continue };
                for row in page.rows() {
                    loop {
                        let found = follower.find(row, &self.keys).await;
                        if let Some(found) = patience.judge(found, self.report).await? {
                            break self.verify_row(row, page.time, found, &tally);
                        }
                    }
                }
                self.advance(&mut rest, &page, &tally, title);
                paging = page.next;
            }
            while patience.judge(follower.finish().await, self.report).await?.is_none() {}
            tally.ahead.update(|rows| rows + follower.passed);
            Ok(())
        })
        .await?;
        Ok(tally)
    }

    fn verify_row(&self, row: &[u8], time: Instant, found: Option<(&[u8], Instant)>, tally: &Tally) {
        if found.is_some_and(|(other, _)| other == row) {
            return;
        }
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        self.source.cells(row, &mut ours);
        let now = time.elapsed().as_secs() as i64;
        let lag = Lag { target: found.map_or(0, |(_, time)| now - time.elapsed().as_secs() as i64), now };
        let Some((other, _)) = found else {
            if ours.is_empty() || !ours.iter().all(|cell| lag.has_expired(cell)) {
                tally.add_wrong(|| format!("{}: it is missing", self.keys.text(row)));
            }
            return;
        };
        self.target.cells(other, &mut theirs);
        match judge(self.layout, &ours, &theirs, lag) {
            Verdict::Same => {}
            Verdict::Ahead => tally.ahead.update(|rows| rows + 1),
            Verdict::Differs(column, how) => {
                tally.add_wrong(|| {
                    format!("{}: {} {how}", self.keys.text(row), self.layout.columns[column].0)
                });
            }
        }
    }

    async fn each_range(&self, work: impl AsyncFn(usize) -> Result<()>) -> Result<()> {
        let ranges = stream::iter((0..RANGES).map(Ok));
        ranges.try_for_each_concurrent(usize::from(self.options.jobs), |range| work(range)).await
    }

    /// Takes a finished page off what is left of its range. The next may go on in the page's last partition.
    fn advance(&self, rest: &mut Span, page: &Page, tally: &Tally, title: &str) {
        let before = rest.share();
        match (&page.next, page.last_token) {
            (None, _) => rest.after = rest.last,
            (_, Some(token)) => rest.after = token.0.saturating_sub(1).clamp(rest.after, rest.last),
            _ => {}
        }
        tally.share.update(|share| share + before - rest.share());
        tally.rows.update(|rows| rows + page.rows().len() as u64);
        self.report.bar.show_share(format!("{title}, {} rows", tally.rows.get()), tally.share.get());
    }
}
