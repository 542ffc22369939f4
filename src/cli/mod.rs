//! The `ilion` command.
//!
//! Standard output gets only a command's result. Logs and errors go to standard error, and a failure is one line
//! and a status of 1.

mod bar;
mod copy;
mod dump;
mod nodetool;
mod operate;
mod pages;
mod place;
mod remote;
mod restore;
mod serve;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::admin::Operation;
use crate::base::settings::Loaded;
use operate::Options;
use place::Place;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run a node until SIGTERM or SIGINT (the default)
    Serve(Serve),
    /// Fill an empty data directory from a snapshot
    Restore(restore::Arguments),
    /// Copy schema, roles and rows from one CQL cluster to another
    Copy(Box<copy::Arguments>),
    #[command(flatten)]
    Operate(Operation),
    /// Print an SSTable as JSON
    Sstabledump(dump::Dump),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Serve {
    #[command(flatten)]
    place: Place,
    /// The port for CQL clients, or 0 for a free one [default: 9042]
    #[arg(long)]
    port: Option<u16>,
    /// The port for /metrics, /health and operations, or 0 for a free one [default: 9180]
    #[arg(long, value_name = "PORT")]
    metrics_port: Option<u16>,
    /// Keep the data only until the node stops, and take a free metrics port
    #[arg(long)]
    ephemeral: bool,
    /// Scripts of CQL, or folders of them, to apply once before clients are served
    #[arg(long, value_name = "PATH", num_args = 1..)]
    init: Vec<PathBuf>,
}

fn command() -> clap::Command {
    let with_options = |command: clap::Command| match Operation::has_subcommand(command.get_name()) {
        true => Options::augment_args(command),
        false => command,
    };
    Arguments::command().mut_subcommands(with_options)
}

pub fn main() -> ExitCode {
    // Before anything is allocated: parsing the arguments alone would keep two huge pages resident.
    pages::allow_huge_pages(false);
    let matches = match nodetool::own_arguments() {
        Ok(arguments) => command().get_matches_from(arguments),
        Err(error) => {
            eprintln!("nodetool: {error}");
            return ExitCode::FAILURE;
        }
    };
    let arguments: Arguments = parsed(&matches);
    let outcome = match arguments.command.unwrap_or(Command::Serve(arguments.serve)) {
        Command::Serve(serve) => serve.load().and_then(serve::run),
        Command::Sstabledump(dump) => dump.run(),
        Command::Completions { shell } => print_completions(shell),
        Command::Copy(arguments) => copy::run(*arguments),
        Command::Restore(arguments) => restore::run(&arguments),
        Command::Operate(operation) => {
            let options = parsed(matches.subcommand().map_or(&matches, |(_, matches)| matches));
            operate::run(&operation, options)
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // A reader that has seen enough, such as `head`, is no failure.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ilion: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "ilion", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn is_broken_pipe(error: &std::io::Error) -> bool {
    error.kind() == std::io::ErrorKind::BrokenPipe
}

fn parsed<T: FromArgMatches>(matches: &ArgMatches) -> T {
    T::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

impl Serve {
    fn load(self) -> anyhow::Result<Loaded> {
        let mut sources = self.place.sources();
        let ports = [("native_transport_port", self.port), ("metrics_port", self.metrics_port)];
        sources.flags.extend(ports.into_iter().filter_map(|(key, port)| Some((key, port?.to_string()))));
        sources.flags.extend(self.ephemeral.then(|| ("ephemeral", "true".into())));
        let mut loaded = sources.load()?;
        // Not as text like the others, which a comma in a name would cut.
        if !self.init.is_empty() {
            loaded.settings.init = self.init;
        }
        Ok(loaded)
    }
}
