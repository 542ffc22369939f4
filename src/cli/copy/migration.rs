//! The steps of a copy, in their order: survey, create, copy and verify.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::catalog::Catalog;
use super::cluster::Cluster;
use super::layout::Layout;
use super::report::Report;
use super::ring::is_passing;
use super::roles::Roles;
use super::scan::Reader;
use super::schema::Schema;
use super::state::State;
use super::transfer::{Tally, Transfer};
use super::{Options, masks};

pub struct Migration {
    pub source: Cluster,
    pub target: Cluster,
    pub options: Options,
    pub report: Report,
}

impl Migration {
    pub async fn run(&self) -> Result<()> {
        let (Self { source, target, options, report }, started) = (self, Instant::now());
        let (ours, theirs) = (Catalog::read(source).await?, Catalog::read(target).await?);
        let schema = Schema::survey(source, (&ours, &theirs), &options.keyspaces, report).await?;
        let layouts: Vec<_> = schema.tables.iter().flat_map(|name| Layout::parts(&ours, name)).collect();
        let readers = self.readers(&layouts, &ours).await?;
        if options.verify_only {
            let rows = self.verify(&self.transfers(readers, &theirs).await?).await?;
            report.outcome()?;
            report.result(format_args!("Verified {rows} row(s) of {} table(s)", schema.tables.len()));
            return Ok(());
        }
        let roles = match options.no_roles {
            true => Roles::default(),
            false => Roles::survey((source, target), (&schema.keyspaces, &schema.tables), report).await?,
        };
        report.not_carried(
            "tombstones, and the write time and TTL of a row that has only a key",
            "CQL hides them",
        );
        if options.dry_run {
            let mut wanted: Vec<_> = readers.iter().map(|reader| reader.layout.table.clone()).collect();
            wanted.dedup();
            wanted.extend(roles.summary());
            wanted.iter().for_each(|what| report.result(format_args!("Would copy {what}")));
            return Ok(());
        }
        self.carry_out(&schema, &roles, readers, started).await
    }

    async fn carry_out(
        &self,
        schema: &Schema,
        roles: &Roles,
        readers: Vec<Reader<'_>>,
        started: Instant,
    ) -> Result<()> {
        let Self { source, target, options, report } = self;
        let state = State::open(self.state_path(schema))?;
        if source.endpoint.user.is_some() && readers.iter().any(|reader| reader.table.masked.is_some()) {
            masks::outlast_caches().await;
        }
        schema.create(target, report).await?;
        roles.create(target, report).await?;
        let theirs = Catalog::read(target).await?;
        let transfers = self.transfers(readers, &theirs).await?;
        let outcome = async {
            let rows = self.copy(&transfers, &state).await?;
            if !options.no_verify {
                self.verify(&transfers).await?;
            }
            anyhow::Ok(rows)
        };
        let rows = outcome.await.with_context(|| match state.save() {
            Ok(()) => "The copy stopped, and the same command resumes it",
            Err(_) => "The copy stopped",
        })?;
        state.remove()?;
        report.outcome()?;
        report.result(format_args!(
            "Copied {}{rows} row(s) of {} table(s){} in {:.1} s",
            if options.no_verify { "" } else { "and verified " },
            schema.tables.len(),
            roles.summary().map(|roles| format!(", with {roles},")).unwrap_or_default(),
            started.elapsed().as_secs_f64()
        ));
        Ok(())
    }

    /// By default each pair of addresses and set of keyspaces has its own, so different copies can run side by side.
    fn state_path(&self, schema: &Schema) -> PathBuf {
        self.options.state.clone().unwrap_or_else(|| {
            let copy = format!("{} {} {:?}", self.source.endpoint, self.target.endpoint, schema.keyspaces);
            format!("ilion-copy-{:08x}.state", crate::base::crc32c(0, copy.as_bytes())).into()
        })
    }

    /// Tries each part on the source, so that what cannot be read is known before anything is changed.
    async fn readers<'a>(&'a self, layouts: &'a [Layout], ours: &'a Catalog) -> Result<Vec<Reader<'a>>> {
        let mut readers = Vec::new();
        for layout in layouts {
            let reader = Reader::new(&self.source, layout, &ours.tables[&layout.name]).await;
            let Some(reader) = self.or_next_table(&layout.table, reader)? else { continue };
            if !reader.element_stamps {
                self.report.not_carried(
                    format_args!(
                        "the write times and TTLs of collections and user types in {}",
                        layout.table
                    ),
                    "the source does not tell them. They get those of another column of their row",
                );
            }
            readers.push(reader);
        }
        Ok(readers)
    }

    async fn transfers<'a>(
        &'a self,
        readers: Vec<Reader<'a>>,
        theirs: &'a Catalog,
    ) -> Result<Vec<Transfer<'a>>> {
        let mut transfers = Vec::new();
        for reader in readers {
            let layout = reader.layout;
            let transfer = match theirs.tables.get(&layout.name) {
                Some(table) => {
                    Transfer::new(reader, (&self.target, table), &self.options, &self.report).await
                }
                None => Err(anyhow!("the target does not have it")),
            };
            transfers.extend(self.or_next_table(&layout.table, transfer)?);
        }
        Ok(transfers)
    }

    /// Returns the number of rows read.
    async fn copy(&self, transfers: &[Transfer<'_>], state: &State) -> Result<u64> {
        let mut parts = Vec::new();
        for transfer in transfers {
            let part = self.or_next_table(transfer.table(), transfer.begin(state).await)?;
            parts.extend(part.map(|part| (transfer, part)));
        }
        // Before the first write, so that a resumed copy does not take its own rows for the target's.
        state.save()?;
        let mut rows = 0;
        for (done, (transfer, part)) in parts.iter().enumerate() {
            let title = format!("Copying {} ({} of {})", transfer.name(), done + 1, parts.len());
            let outcome = transfer.copy(part, state, &title).await;
            let Some(tally) = self.or_next_table(transfer.table(), outcome)? else { continue };
            rows += tally.rows.get();
            let key_only = of_which(tally.key_only.get(), "with only a key");
            self.report.result(format_args!(
                "{}: copied {} row(s){key_only}",
                transfer.name(),
                tally.right()
            ));
            self.fail_rows(transfer, &tally, "refused");
        }
        state.save()?;
        Ok(rows)
    }

    async fn verify(&self, transfers: &[Transfer<'_>]) -> Result<u64> {
        let mut rows = 0;
        for (done, transfer) in transfers.iter().enumerate() {
            let title = format!("Verifying {} ({} of {})", transfer.name(), done + 1, transfers.len());
            let Some(tally) = self.or_next_table(transfer.table(), transfer.verify(&title).await)? else {
                continue;
            };
            rows += tally.rows.get();
            let ahead = of_which(tally.ahead.get(), "newer or only in the target");
            self.report.result(format_args!("{}: verified {} row(s){ahead}", transfer.name(), tally.right()));
            self.fail_rows(transfer, &tally, "not as in the source");
        }
        Ok(rows)
    }

    fn fail_rows(&self, transfer: &Transfer, tally: &Tally, how: &str) {
        if let wrong @ 1.. = tally.wrong.get() {
            let examples = tally.examples.borrow().join("; ");
            let why = format_args!("{wrong} row(s) {how}, such as {examples}");
            self.report.fail(format_args!("table {}", transfer.table()), why);
        }
    }

    /// A table that a server will not let be read or written does not hold up the others. A server that is gone does.
    fn or_next_table<T>(&self, table: &str, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if !is_passing(&error) && !error.is::<crate::base::Error>() => {
                self.report.fail(format_args!("table {table}"), format_args!("{error:#}"));
                Ok(None)
            }
            outcome => outcome.map(Some).with_context(|| table.to_owned()),
        }
    }
}

fn of_which(rows: u64, kind: &str) -> String {
    if rows == 0 { String::new() } else { format!(", {rows} {kind}") }
}
