//! `status`, `info`, `statusgossip`, `statusbinary` and `version`: who the node is, and whether it serves.
//!
//! Health checks match this text, so a line that nodetool has too is spelled and spaced as there.

use std::fmt::Display;
use std::io::{self, Write};
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::admin::layout::{cells, size, write_spaced_columns};
use crate::admin::vitals::Vitals;
use crate::admin::{Tables, Task};
use crate::base::{Progress, Result};
use crate::query::Context;
use crate::system::{RELEASE_VERSION, TOKEN};

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Status {
    /// A keyspace, which must exist. The node owns all of each
    keyspace: Option<String>,
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Info {
    /// Show all tokens, of which there is one
    #[arg(short = 'T', long)]
    tokens: bool,
}

/// `statusgossip` and `statusbinary`, which one node answers alike.
#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IsRunning {}

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Version {
    /// Also print Ilion's own version
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    cluster_name: String,
    data_center: String,
    rack: String,
    address: IpAddr,
    host_id: Uuid,
    /// False once the node is drained.
    up: bool,
    load_bytes: u64,
    /// As text, since JSON's numbers do not hold them all.
    tokens: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Details {
    #[serde(flatten)]
    member: Member,
    #[serde(flatten)]
    vitals: Vitals,
}

#[derive(Serialize, Deserialize)]
pub struct Serving {
    running: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Versions {
    release_version: String,
    ilion_version: String,
}

impl Member {
    fn of(context: &Context) -> Self {
        let Context { settings, engine, system, .. } = context;
        Self {
            cluster_name: settings.cluster_name.clone(),
            data_center: settings.data_center.clone(),
            rack: settings.rack.clone(),
            address: system.address().ip(),
            host_id: engine.host_id(),
            up: !system.clients.is_drained(),
            load_bytes: engine.usage().sstable_bytes,
            tokens: vec![TOKEN.0.to_string()],
        }
    }
}

impl Task for Status {
    /// A list, as a cluster has.
    type Output = Vec<Member>;

    fn run(&self, context: &Context, _: &Progress) -> Result<Vec<Member>> {
        Tables { keyspace: self.keyspace.clone(), tables: Vec::new() }.resolve(context)?;
        Ok(vec![Member::of(context)])
    }

    fn print(&self, members: &Vec<Member>, out: &mut dyn Write) -> io::Result<()> {
        for Member { data_center, rack, address, host_id, up, load_bytes, tokens, .. } in members {
            let heading = format!("Datacenter: {data_center}");
            writeln!(out, "{heading}\n{}", "=".repeat(heading.chars().count()))?;
            writeln!(out, "Status=Up/Down\n|/ State=Normal/Leaving/Joining/Moving")?;
            let (state, load) = (if *up { "UN" } else { "DN" }, size(*load_bytes, true));
            let rows = [
                cells!["--", "Address", "Load", "Tokens", "Owns (effective)", "Host ID", "Rack"],
                cells![state, address, load, tokens.len(), "100.0%", host_id, rack],
            ];
            write_spaced_columns(&rows, 2, out)?;
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Task for Info {
    type Output = Details;

    fn run(&self, context: &Context, _: &Progress) -> Result<Details> {
        Ok(Details { member: Member::of(context), vitals: Vitals::of(context) })
    }

    fn print(&self, Details { member, vitals }: &Details, out: &mut dyn Write) -> io::Result<()> {
        let mut line = |label: &str, value: &dyn Display| writeln!(out, "{label:23}: {value}");
        let mebibytes = |bytes: u64| format!("{:.2}", bytes as f64 / f64::from(1 << 20));
        line("ID", &member.host_id)?;
        line("Gossip active", &member.up)?;
        line("Native Transport active", &member.up)?;
        line("Load", &size(member.load_bytes, true))?;
        line("Uptime (seconds)", &vitals.uptime_seconds)?;
        let resident = vitals.resident_bytes.map_or("?".into(), mebibytes);
        line("Memory (MB)", &format!("{resident} / {}", mebibytes(vitals.memory_limit_bytes)))?;
        line("Data Center", &member.data_center)?;
        line("Rack", &member.rack)?;
        line("Health", &vitals.trouble.as_deref().unwrap_or("OK"))?;
        line("Connections", &vitals.connections)?;
        line("SSTables", &vitals.sstables)?;
        line("Pending compactions", &vitals.pending_compactions)?;
        line("Memtables", &size(vitals.memtable_bytes, true))?;
        line("Block Cache", &size(vitals.cache_bytes, true))?;
        if let Some(disk) = vitals.fullest_disk {
            line(
                "Free disk space",
                &[disk.free_bytes, disk.size_bytes].map(|of| size(of, true)).join(" / "),
            )?;
        }
        member.tokens.iter().try_for_each(|token| line("Token", token))
    }
}

impl Task for IsRunning {
    type Output = Serving;

    fn run(&self, context: &Context, _: &Progress) -> Result<Serving> {
        Ok(Serving { running: !context.system.clients.is_drained() })
    }

    fn print(&self, serving: &Serving, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", if serving.running { "running" } else { "not running" })
    }
}

impl Task for Version {
    type Output = Versions;

    fn run(&self, _: &Context, _: &Progress) -> Result<Versions> {
        Ok(Versions {
            release_version: RELEASE_VERSION.into(),
            ilion_version: env!("CARGO_PKG_VERSION").into(),
        })
    }

    fn print(&self, versions: &Versions, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "ReleaseVersion: {}", versions.release_version)?;
        if self.verbose {
            writeln!(out, "IlionVersion: {}", versions.ilion_version)?;
        }
        Ok(())
    }
}
