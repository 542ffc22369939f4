//! The node's settings, with their defaults. conf/ilion.yaml documents each.

mod encryption;
mod load;
mod login;
mod safety;
mod shown;
mod spelling;
mod units;

#[cfg(test)]
mod tests;

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

pub use encryption::{ClientEncryption, cipher_suite_name, protocol_name};
pub use load::{Loaded, Sources};
pub use login::{Authenticator, Authorizer, Secret};
pub use units::parse_duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitlogSync {
    /// A write is acknowledged after its log record is synced.
    Group,
    /// A write is acknowledged once the kernel has its log record.
    Periodic,
}

/// Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub cluster_name: String,
    pub data_center: String,
    pub rack: String,
    #[serde(deserialize_with = "units::address")]
    pub rpc_address: IpAddr,
    #[serde(deserialize_with = "units::some_address")]
    pub broadcast_rpc_address: Option<IpAddr>,
    pub authenticator: Authenticator,
    pub authorizer: Authorizer,
    pub superuser_password: Option<Secret>,
    pub native_transport_port: u16,
    #[serde(deserialize_with = "units::size")]
    pub native_transport_max_frame_size: usize,
    /// `None` while TLS is off.
    #[serde(skip)]
    pub client_encryption_options: Option<ClientEncryption>,
    pub metrics_port: u16,
    /// Whether the data lasts only as long as the node. See [`Self::ephemeral`].
    pub ephemeral: bool,
    /// Scripts of CQL, or folders of them, to apply once before clients are served.
    #[serde(deserialize_with = "units::paths")]
    pub init: Vec<PathBuf>,
    pub data_dir: PathBuf,
    /// Where SSTables and snapshots go. Empty means `data_dir`.
    #[serde(deserialize_with = "units::paths")]
    pub data_file_directories: Vec<PathBuf>,
    #[serde(deserialize_with = "units::size")]
    pub memory_limit: usize,
    #[serde(deserialize_with = "units::commitlog_sync")]
    pub commitlog_sync: CommitlogSync,
    #[serde(deserialize_with = "units::duration")]
    pub commitlog_sync_period: Duration,
    #[serde(deserialize_with = "units::size")]
    pub commitlog_segment_size: usize,
    #[serde(deserialize_with = "units::size")]
    pub commitlog_total_space: usize,
    /// The size at which compaction and flush start another file.
    #[serde(deserialize_with = "units::size")]
    pub sstable_size: usize,
    #[serde(deserialize_with = "units::size")]
    pub sstable_block_size: usize,
    /// Bytes a second. Zero means no limit.
    #[serde(deserialize_with = "units::rate")]
    pub compaction_throughput: usize,
    pub auto_snapshot: bool,
    #[serde(deserialize_with = "units::duration")]
    pub auto_snapshot_ttl: Duration,
    pub tombstone_warn_threshold: u64,
    pub tombstone_failure_threshold: u64,
    pub tombstone_skipping: bool,
    pub cql_extensions: bool,
    #[serde(deserialize_with = "units::size")]
    pub batch_size_warn_threshold: usize,
    #[serde(deserialize_with = "units::size")]
    pub batch_size_fail_threshold: usize,
    #[serde(deserialize_with = "units::duration")]
    pub read_request_timeout: Duration,
    #[serde(deserialize_with = "units::duration")]
    pub range_request_timeout: Duration,
    #[serde(deserialize_with = "units::duration")]
    pub write_request_timeout: Duration,
    /// Zero turns the log off.
    #[serde(deserialize_with = "units::duration")]
    pub slow_query_log_timeout: Duration,
}

impl Settings {
    /// A throwaway node on free ports of loopback. It has no data directory, and leaves nothing behind.
    pub fn ephemeral() -> Self {
        let data_dir = PathBuf::new();
        Self { ephemeral: true, data_dir, native_transport_port: 0, metrics_port: 0, ..Self::default() }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cluster_name: "Test Cluster".into(),
            data_center: "datacenter1".into(),
            rack: "rack1".into(),
            rpc_address: Ipv4Addr::LOCALHOST.into(),
            broadcast_rpc_address: None,
            authenticator: Authenticator::AllowAll,
            authorizer: Authorizer::AllowAll,
            superuser_password: None,
            native_transport_port: 9042,
            native_transport_max_frame_size: 16 << 20,
            client_encryption_options: None,
            metrics_port: 9180,
            ephemeral: false,
            init: Vec::new(),
            data_dir: "data".into(),
            data_file_directories: Vec::new(),
            memory_limit: 1 << 30,
            commitlog_sync: CommitlogSync::Group,
            commitlog_sync_period: Duration::from_secs(10),
            commitlog_segment_size: 32 << 20,
            commitlog_total_space: 512 << 20,
            sstable_size: 32 << 20,
            sstable_block_size: 4 << 10,
            compaction_throughput: 256 << 20,
            auto_snapshot: true,
            auto_snapshot_ttl: Duration::from_hours(24),
            tombstone_warn_threshold: 1_000,
            tombstone_failure_threshold: 100_000,
            tombstone_skipping: true,
            cql_extensions: true,
            batch_size_warn_threshold: 5 << 10,
            batch_size_fail_threshold: 50 << 10,
            read_request_timeout: Duration::from_secs(5),
            range_request_timeout: Duration::from_secs(10),
            write_request_timeout: Duration::from_secs(2),
            slow_query_log_timeout: Duration::from_millis(500),
        }
    }
}
