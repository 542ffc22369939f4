//! Runs every `tests/scripts/**/*.cql` against a node of its own, over a loopback socket.
//!
//! ```text
//! cargo test --test golden                                   all scripts
//! GOLDEN=write/list cargo test --test golden                 those whose path contains this
//! GOLDEN=write/list UPDATE_GOLDENFILES=1 cargo test ...      rewrites their expected output
//! GOLDEN_PEER=127.0.0.1:9042/scratch cargo test ...          runs them on another server, such as Cassandra, in a
//!                                                            keyspace that it creates and drops
//! ```
//!
//! A script is blocks of commands, each followed by `---`, its output and an empty line. It starts in the empty
//! keyspace `ks`, and the clock stands still at 2027-01-15T08:00:00Z.
//!
//! | Command | Does |
//! | --- | --- |
//! | `> CQL` | Runs a statement, and prints its warnings and its rows or error. A line may end in `\`. |
//! | `!> CQL` | The same, and fails the script unless the statement is refused. |
//! | `> CQL -- bind [1, null, "unset", "raw:00ff"]` | Prepares it, and executes it with these JSON values. |
//! | `[columns] > CQL` | Also prints the names and types of the result's columns, or the schema change. |
//! | `[markers] > CQL` | Only prepares it, and prints its markers and those that route it. |
//! | `[once] > CQL` | Does not repeat a SELECT, for one whose answer changes by itself. |
//! | `batch KIND` ... `apply` | Sends the statements between as one `logged`, `unlogged` or `counter` BATCH message. |
//! | `page [N]` | Sets or clears the page size. Page ends are printed. |
//! | `consistency LEVEL`, `timestamp [MICROS]` | Set what later requests carry. |
//! | `flush [TABLE...]`, `compact [TABLE...]`, `restart` | Operate on the node. A peer skips them. |
//! | `settings KEY=VALUE...` | Restarts the node with these settings too. A peer skips it. |
//! | `login ROLE PASSWORD` | Connects again as that role. A server that asks is first given `cassandra cassandra`. |
//! | `advance SECONDS` | Moves the clock. |
//!
//! Each SELECT is repeated at several page sizes, prepared too, and must give the same rows.

#[path = "golden/server.rs"]
mod server;
#[path = "golden/session.rs"]
mod session;
#[path = "golden/values.rs"]
mod values;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use goldenscript::{Command, Context};
use ilion::node::{Compact, Flush, Operation};
use ilion_integration::wire::{BatchKind, Consistency};

use server::Server;
use session::Session;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[test]
fn every_script_gives_its_recorded_output() {
    let filter = std::env::var("GOLDEN").unwrap_or_default();
    let mut paths = find_scripts(Path::new("tests/scripts")).expect("the scripts can be listed");
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    assert!(!paths.is_empty(), "no script's path contains {filter:?}");

    let peer = std::env::var("GOLDEN_PEER").ok();
    let workers = if peer.is_some() { 1 } else { thread::available_parallelism().map_or(1, usize::from) };
    let (queue, failed) = (Mutex::new(paths), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("no worker panics").pop();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(path) = next() {
                    if std::panic::catch_unwind(|| run_script(&path, peer.as_deref())).is_err() {
                        failed.lock().expect("no worker panics").push(path);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().expect("no worker panics");
    assert!(failed.is_empty(), "failed scripts: {failed:#?}");
}

fn find_scripts(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for entry in std::fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            scripts.extend(find_scripts(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "cql") {
            scripts.push(path);
        }
    }
    Ok(scripts)
}

/// Panics with the difference if the output is not the expected one.
fn run_script(path: &Path, peer: Option<&str>) {
    let run = || -> Result<()> {
        let server = Server::start(peer)?;
        let session = Session::open(&server)?;
        Ok(goldenscript::run(&mut Runner { session, server }, path)?)
    };
    run().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}

#[derive(goldenscript::Command)]
enum Step {
    Batch(String),
    Apply,
    Page(Option<i32>),
    Consistency(String),
    Timestamp(Option<i64>),
    Flush(#[arg(optional)] Vec<String>),
    Compact(#[arg(optional)] Vec<String>),
    Restart,
    Settings(Vec<(String, String)>),
    Login(String, String),
    Advance(u64),
    #[command(other)]
    Cql(Command),
}

struct Runner {
    session: Session,
    server: Server,
}

impl goldenscript::Runner for Runner {
    type Command = Step;

    fn run(&mut self, step: &Step, context: &Context) -> Result<String> {
        let Self { session, server } = self;
        match step {
            Step::Cql(command) if command.args.is_empty() => return session.run(&command.name, context),
            Step::Cql(command) => return Err(format!("unknown command {}", command.name).into()),
            Step::Batch(kind) => session.begin_batch(batch_kind(kind)?),
            Step::Apply => return session.apply_batch(context),
            Step::Page(size) => session.parameters.page_size = *size,
            Step::Consistency(level) => session.parameters.consistency = consistency(level)?,
            Step::Timestamp(micros) => session.parameters.timestamp = *micros,
            Step::Flush(tables) => server.operate(|tables| Operation::Flush(Flush { tables }), tables)?,
            Step::Compact(tables) => {
                server.operate(|tables| Operation::Compact(Compact { tables }), tables)?
            }
            Step::Restart => session.reconnect(server.restart(&[])?)?,
            Step::Settings(settings) => session.reconnect(server.restart(settings)?)?,
            Step::Login(role, password) => session.log_in(server.address(), role, password)?,
            Step::Advance(seconds) => server.advance(Duration::from_secs(*seconds)),
        }
        Ok(String::new())
    }
}

fn batch_kind(name: &str) -> Result<BatchKind> {
    named(&[BatchKind::Logged, BatchKind::Unlogged, BatchKind::Counter], name)
}

fn consistency(name: &str) -> Result<Consistency> {
    use Consistency::*;
    named(&[Any, One, Two, Three, Quorum, All, LocalQuorum, EachQuorum, Serial, LocalSerial, LocalOne], name)
}

fn named<T: Copy + std::fmt::Debug>(choices: &[T], name: &str) -> Result<T> {
    let found =
        choices.iter().find(|choice| format!("{choice:?}").eq_ignore_ascii_case(&name.replace('_', "")));
    Ok(*found.ok_or_else(|| format!("{name} is not one of {choices:?}"))?)
}
