//! `snapshot`, `listsnapshots`, `clearsnapshot` and `import`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use indicatif::HumanBytes;
use serde::{Deserialize, Serialize};

use super::layout::{cells, write_columns};
use super::{Tables, Task};
use crate::base::settings::parse_duration;
use crate::base::{Progress, Result, Second};
use crate::query::Context;
use crate::schema::Schema;
use crate::storage::{SnapshotState, SnapshotSummary};
use crate::{invalid, require};

/// As in Cassandra. The node looks for expired snapshots once a minute.
const TTL_MIN: Duration = Duration::from_mins(1);

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TakeSnapshot {
    /// The snapshot's name [default: the time in milliseconds]
    #[arg(short, long)]
    pub tag: Option<String>,
    /// Only this table of the one keyspace
    #[arg(long, visible_alias = "column-family")]
    pub table: Option<String>,
    /// Only these tables
    #[arg(long, value_name = "KEYSPACE.TABLE,...", value_delimiter = ',', conflicts_with_all = ["table", "keyspaces"])]
    pub kt_list: Vec<String>,
    /// Remove it after this time, such as 3h or 7d
    #[arg(long, value_name = "TIME")]
    pub ttl: Option<String>,
    /// The keyspaces [default: all of them]
    #[arg(value_name = "KEYSPACE")]
    pub keyspaces: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Taken {
    pub tag: String,
    pub directories: Vec<PathBuf>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct ListSnapshots {}

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClearSnapshot {
    /// The snapshot's name
    #[arg(short, long, required_unless_present = "all")]
    pub tag: Option<String>,
    /// Every snapshot, the automatic ones too
    #[arg(long, conflicts_with = "tag")]
    pub all: bool,
    /// Remove only these keyspaces from it
    #[arg(value_name = "KEYSPACE")]
    pub keyspaces: Vec<String>,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub keyspace: String,
    pub table: String,
    /// A snapshot, or the directory of one table in it
    #[arg(value_name = "DIR", required = true, value_parser = PathBufValueParser::new().try_map(std::fs::canonicalize))]
    pub directories: Vec<PathBuf>,
}

impl TakeSnapshot {
    fn ttl(&self) -> Result<Option<Duration>> {
        let ttl = self
            .ttl
            .as_deref()
            .map(parse_duration)
            .transpose()
            .map_err(|cause| invalid!("--ttl: {cause}"))?;
        require!(
            ttl.is_none_or(|ttl| ttl >= TTL_MIN),
            "ttl for snapshot must be at least {} seconds",
            TTL_MIN.as_secs()
        );
        Ok(ttl)
    }

    /// Nothing stands for everything.
    fn selection(&self) -> Result<Vec<Tables>> {
        require!(
            self.table.is_none() || self.keyspaces.len() == 1,
            "When specifying the table for a snapshot, you must specify one and only one keyspace"
        );
        let tables = |keyspace: &str, table: Option<&str>| Tables {
            keyspace: Some(keyspace.into()),
            tables: table.into_iter().map(String::from).collect(),
        };
        let listed = self.kt_list.iter().map(|name| match name.split_once('.') {
            Some((keyspace, table)) => Ok(tables(keyspace, Some(table))),
            None => Err(invalid!("{name} is not of the form KEYSPACE.TABLE")),
        });
        listed.chain(self.keyspaces.iter().map(|name| Ok(tables(name, self.table.as_deref())))).collect()
    }
}

/// The part of the schema that is selected. A keyspace keeps all of its types, and a view its base.
fn narrowed(schema: &Schema, selection: &[Tables]) -> Schema {
    let mut schema = schema.clone();
    if !selection.is_empty() {
        schema.applied_scripts.clear();
        schema.keyspaces.retain(|name, keyspace| {
            let own = || selection.iter().filter(|tables| tables.keyspace.as_ref() == Some(name));
            let is_selected =
                |table: &String| own().any(|own| own.tables.is_empty() || own.tables.contains(table));
            let views = keyspace.tables.values().filter(|table| is_selected(&table.name));
            let bases: BTreeSet<_> =
                views.filter_map(|table| Some(table.view.as_ref()?.base.clone())).collect();
            Arc::make_mut(keyspace).tables.retain(|table, _| is_selected(table) || bases.contains(table));
            own().next().is_some()
        });
        // A part of the data may be for other hands, and its grants would name what it leaves out.
        schema.roles = Arc::default();
    }
    schema
}

impl Task for TakeSnapshot {
    type Output = Taken;

    fn run(&self, context: &Context, _: &Progress) -> Result<Taken> {
        require!(!context.settings.ephemeral, "An ephemeral node keeps no snapshots");
        let selection = self.selection()?;
        selection.iter().try_for_each(|tables| tables.resolve(context).map(drop))?;
        let tag = self.tag.clone().unwrap_or_else(|| (context.clock.now().0 / 1000).to_string());
        let directories =
            context.engine.snapshots().take(&tag, self.ttl()?, |schema| narrowed(schema, &selection))?;
        Ok(Taken { tag, directories })
    }

    fn works_when_stopped(&self) -> bool {
        true
    }

    fn print(&self, taken: &Taken, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Snapshot directory: {}", taken.tag)?;
        taken.directories.iter().try_for_each(|directory| writeln!(out, "  {}", directory.display()))
    }
}

impl Task for ListSnapshots {
    type Output = Vec<SnapshotSummary>;

    fn run(&self, context: &Context, _: &Progress) -> Result<Self::Output> {
        context.engine.snapshots().list()
    }

    fn works_when_stopped(&self) -> bool {
        true
    }

    fn print(&self, snapshots: &Self::Output, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Snapshot Details: ")?;
        if snapshots.is_empty() {
            return writeln!(out, "There are no snapshots");
        }
        let headings = HEADINGS.map(String::from).into();
        write_columns(&Vec::from_iter([headings].into_iter().chain(snapshots.iter().flat_map(rows))), out)?;
        let total =
            snapshots.iter().flat_map(|snapshot| &snapshot.tables).map(|table| table.true_bytes).sum();
        writeln!(out, "\nTotal TrueDiskSpaceUsed: {}", HumanBytes(total))?;
        snapshots.iter().try_for_each(|snapshot| match &snapshot.state {
            SnapshotState::Complete => Ok(()),
            SnapshotState::Pending => writeln!(out, "{} is not made yet. Its data is kept.", snapshot.tag),
            SnapshotState::Incomplete(cause) => writeln!(out, "{cause}"),
        })
    }
}

const HEADINGS: [&str; 7] = [
    "Snapshot name",
    "Keyspace name",
    "Column family name",
    "True size",
    "Size on disk",
    "Creation time",
    "Expiration time",
];

/// A row for each table, and one for a snapshot that has none.
fn rows(snapshot: &SnapshotSummary) -> Vec<Vec<String>> {
    let time = |second: Option<Second>| {
        let time = second.and_then(|second| jiff::Timestamp::from_second(second.0.into()).ok());
        time.map(|time| time.to_string()).unwrap_or_default()
    };
    let row = |keyspace: &str, table: &str, sizes: [u64; 2]| {
        let [true_size, size] = sizes.map(|bytes| HumanBytes(bytes).to_string());
        let (created, expires) = (time(snapshot.created), time(snapshot.expires));
        cells![snapshot.tag, keyspace, table, true_size, size, created, expires]
    };
    match &snapshot.tables[..] {
        [] => vec![row("", "", [0, 0])],
        tables => tables
            .iter()
            .map(|each| row(&each.keyspace, &each.table, [each.true_bytes, each.bytes]))
            .collect(),
    }
}

impl Task for ClearSnapshot {
    /// The tags that were cleared. As with nodetool, it is no failure if there was none.
    type Output = BTreeSet<String>;

    fn run(&self, context: &Context, _: &Progress) -> Result<Self::Output> {
        require!(self.tag.is_some() != self.all, "Specify snapshot name or --all");
        context.engine.snapshots().clear(self.tag.as_deref(), &self.keyspaces)
    }

    fn works_when_stopped(&self) -> bool {
        true
    }

    fn print(&self, cleared: &Self::Output, out: &mut dyn Write) -> io::Result<()> {
        if cleared.is_empty() {
            writeln!(out, "There is no such snapshot")?;
        }
        cleared.iter().try_for_each(|tag| writeln!(out, "Cleared {tag}"))
    }
}

impl Task for Import {
    type Output = ();

    fn run(&self, context: &Context, progress: &Progress) -> Result<()> {
        let tables = Tables { keyspace: Some(self.keyspace.clone()), tables: vec![self.table.clone()] };
        let (_, store) =
            tables.stores(context)?.pop().ok_or_else(|| invalid!("A system table has no files"))?;
        progress.turn_to(format_args!("{}.{}", self.keyspace, self.table));
        context.engine.snapshots().import(&store, &self.directories, progress)
    }

    fn works_when_stopped(&self) -> bool {
        true
    }
}
