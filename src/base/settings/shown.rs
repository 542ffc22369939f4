//! The settings as clients may see them, in `system_views.settings`.
//!
//! Each is listed by name, so that a new secret is not shown by accident.

use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;

use super::units::{RATES, SIZES, TIMES, Units};
use super::{ClientEncryption, CommitlogSync, Secret, Settings, cipher_suite_name};

impl Settings {
    /// Each name, and its value as a variable would give it. `None` is a setting that is not set.
    pub fn shown(&self) -> Vec<(&'static str, Option<String>)> {
        macro_rules! list {
            ($($name:ident: $show:expr,)*) => { vec![$((stringify!($name), $show(&self.$name)),)*] };
        }
        let mut shown = list! {
            cluster_name: plain,
            data_center: plain,
            rack: plain,
            rpc_address: plain,
            broadcast_rpc_address: optional,
            authenticator: plain,
            authorizer: plain,
            superuser_password: |secret: &Option<Secret>| secret.as_ref().map(|secret| format!("{secret:?}")),
            native_transport_port: plain,
            native_transport_max_frame_size: size,
            metrics_port: plain,
            ephemeral: plain,
            init: paths,
            data_dir: |path: &PathBuf| plain(&path.display()),
            data_file_directories: paths,
            memory_limit: size,
            commitlog_sync: sync_mode,
            commitlog_sync_period: time,
            commitlog_segment_size: size,
            commitlog_total_space: size,
            sstable_size: size,
            sstable_block_size: size,
            compaction_throughput: rate,
            auto_snapshot: plain,
            auto_snapshot_ttl: time,
            tombstone_warn_threshold: plain,
            tombstone_failure_threshold: plain,
            tombstone_skipping: plain,
            cql_extensions: plain,
            batch_size_warn_threshold: size,
            batch_size_fail_threshold: size,
            read_request_timeout: time,
            range_request_timeout: time,
            write_request_timeout: time,
            slow_query_log_timeout: time,
        };
        shown.extend(encryption(self.client_encryption_options.as_ref()));
        shown
    }
}

fn encryption(tls: Option<&ClientEncryption>) -> [(&'static str, Option<String>); 6] {
    let truststore = tls.and_then(|tls| tls.truststore.as_ref());
    let suites = |tls: &ClientEncryption| tls.cipher_suites.iter().copied().map(cipher_suite_name).join(",");
    [
        ("client_encryption_options_enabled", plain(&tls.is_some())),
        ("client_encryption_options_optional", plain(&tls.is_some_and(|tls| tls.optional))),
        ("client_encryption_options_keystore", tls.and_then(|tls| plain(&tls.keystore.display()))),
        ("client_encryption_options_require_client_auth", plain(&truststore.is_some())),
        ("client_encryption_options_truststore", truststore.and_then(|path| plain(&path.display()))),
        ("client_encryption_options_cipher_suites", tls.map(suites)),
    ]
}

fn plain(value: &impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn optional(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().and_then(plain)
}

fn paths(paths: &[PathBuf]) -> Option<String> {
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    (!paths.is_empty()).then(|| paths.join(","))
}

fn sync_mode(mode: &CommitlogSync) -> Option<String> {
    Some(format!("{mode:?}").to_lowercase())
}

fn size(bytes: &usize) -> Option<String> {
    quantity(*bytes as u64, SIZES)
}

fn rate(bytes: &usize) -> Option<String> {
    quantity(*bytes as u64, RATES)
}

fn time(time: &Duration) -> Option<String> {
    quantity(time.as_nanos() as u64, TIMES)
}

/// In the largest unit that keeps it whole.
fn quantity(number: u64, units: &Units) -> Option<String> {
    let unit = units.iter().rfind(|(_, scale)| number >= *scale && number.is_multiple_of(*scale));
    Some(unit.map_or("0".into(), |(name, scale)| format!("{}{name}", number / scale)))
}
