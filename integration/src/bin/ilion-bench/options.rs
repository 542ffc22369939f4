//! The command line's options. Their defaults are the method of docs/benchmark.md.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, value_parser};
use ilion_integration::wire::{Client, Options, Tls, Version};

use crate::inputs::Inputs;
use crate::results::{self, Measurement, grouped};

const CONNECTIONS: u16 = 4;
const IN_FLIGHT: u64 = 64;
/// On one connection. More would only wait in buffers.
const BYTES_IN_FLIGHT: u64 = 2 << 20;

#[derive(Args)]
pub struct Target {
    /// The server's CQL address.
    #[arg(long, default_value = "127.0.0.1:9042")]
    pub address: SocketAddr,
    /// The version of the native protocol.
    #[arg(long, value_name = "VERSION", default_value = "4")]
    protocol: Version,
    #[arg(long, default_value = "none")]
    compression: Compression,
    /// Connects with TLS. The PEM file has the server's own certificate, and no other is accepted.
    #[arg(long, value_name = "CERT", value_parser = Tls::trusting)]
    tls: Option<Tls>,
    /// Logs in as this role.
    #[arg(long, requires = "password")]
    user: Option<String>,
    #[arg(long, requires = "user")]
    password: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Compression {
    None,
    Lz4,
}

impl Target {
    pub fn connect(&self) -> Result<Client> {
        let options = Options {
            version: self.protocol,
            lz4: self.compression == Compression::Lz4,
            tls: self.tls.clone(),
            login: self.user.clone().zip(self.password.clone()),
        };
        Client::connect_with(self.address, &options)
            .with_context(|| format!("connecting to {}", self.address))
    }

    /// How the connections differ from the method's.
    pub fn conditions(&self) -> Vec<String> {
        let conditions = [
            (self.protocol == Version::V5, "v5"),
            (self.compression == Compression::Lz4, "LZ4"),
            (self.tls.is_some(), "TLS"),
            (self.user.is_some(), "login"),
        ];
        conditions.into_iter().filter(|(holds, _)| *holds).map(|(_, name)| name.to_owned()).collect()
    }
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    pub target: Target,
    /// The server's process, for its CPU time, its memory and its compiler threads.
    #[arg(long)]
    pub pid: Option<u32>,
    /// A shell command that runs nodetool's operations, with {} for their arguments.
    #[arg(long, value_name = "COMMAND")]
    pub admin: Option<String>,
    /// A directory that holds the server's SSTables, at any depth.
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The benchmark creates and drops tables in keyspaces whose names start so.
    #[arg(long, default_value = "ilion_bench")]
    keyspace: String,

    /// Rows in the tables that are read and written. There are fewer where they are larger.
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1_000..1 << 31))]
    rows: u64,
    /// Rows that big-count counts.
    #[arg(long, default_value_t = 10_000_000, value_parser = value_parser!(u64).range(1..1 << 31))]
    pub big_rows: u64,
    /// The server's memory_limit. An outgrown table holds ten times as much.
    #[arg(long, value_name = "MIB", default_value_t = 256, value_parser = value_parser!(u64).range(1..4_000))]
    pub memory_limit: u64,
    /// Edits before the playlist is read. Cassandra fails the read above 100,000.
    #[arg(long, default_value_t = 90_000)]
    pub edits: u64,
    #[command(flatten)]
    pub inputs: Inputs,

    #[arg(long, default_value_t = CONNECTIONS, value_parser = value_parser!(u16).range(1..))]
    connections: u16,
    /// Requests in flight on each connection [default: 64, or fewer with many connections or large rows]
    #[arg(long, value_parser = value_parser!(i16).range(1..=1024))]
    in_flight: Option<i16>,
    /// Sends a request only once the last is answered, and times it against the floor of a round trip.
    #[arg(long, conflicts_with_all = ["connections", "in_flight"])]
    pub one_at_a_time: bool,
    /// Measured runs of each workload.
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,
    /// The length of each run.
    #[arg(long, default_value = "5", value_parser = seconds)]
    pub seconds: Duration,
    /// The shortest warm-up of each workload.
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    pub warmup: Duration,
    /// How long a warm-up may go on while the server's compiler threads are busy.
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    pub warmup_max: Duration,
}

impl Plan {
    /// Each shape of row has its own, so that its tables outlast runs with other shapes.
    pub fn keyspace(&self) -> String {
        self.keyspace.clone() + &self.inputs.suffix()
    }

    pub fn rows(&self) -> u64 {
        self.inputs.shrink(self.rows)
    }

    pub fn connections(&self) -> u16 {
        if self.one_at_a_time { 1 } else { self.connections }
    }

    pub fn in_flight(&self) -> i16 {
        if self.one_at_a_time {
            return 1;
        }
        let share = u64::from(CONNECTIONS) * IN_FLIGHT / u64::from(self.connections);
        let fitting = BYTES_IN_FLIGHT / self.inputs.row_bytes();
        self.in_flight.unwrap_or(share.min(fitting).clamp(1, IN_FLIGHT) as i16)
    }

    /// How the run differs from the method.
    pub fn conditions(&self) -> Vec<String> {
        let connections = match self.connections {
            CONNECTIONS => self.one_at_a_time.then(|| "one at a time".into()),
            1 => Some("1 connection".into()),
            many => Some(format!("{} connections", grouped(many.into()))),
        };
        let in_flight = self.in_flight.map(|each| format!("{each} in flight on each"));
        let inputs = self.inputs.varied().map(|(_, name)| name);
        inputs.chain(connections).chain(in_flight).chain(self.target.conditions()).collect()
    }
}

#[derive(Args)]
pub struct Recording {
    /// The server's name in reports.
    #[arg(long, default_value = "Ilion")]
    pub server: String,
    /// A JSON file that the figures are added to.
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Recording {
    /// Shows a measurement and saves it at once, so a later failure does not lose it.
    pub fn keep(&self, conditions: Vec<String>, mut measurement: Measurement) -> Result<()> {
        measurement.server.clone_from(&self.server);
        measurement.conditions.extend(conditions);
        eprintln!("{measurement}");
        self.out.as_ref().map_or(Ok(()), |file| results::append(file, measurement))
    }
}

pub fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
