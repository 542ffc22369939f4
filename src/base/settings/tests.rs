//! How settings are read, from files, variables and flags, and which are refused.

use std::net::Ipv6Addr;

use super::*;
use crate::base::Result;

fn load(yaml: &str, variables: &[(&str, &str)], flags: &[(&'static str, &str)]) -> Result<Loaded> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, yaml).unwrap();
    Sources {
        file: Some(file.path().into()),
        variables: variables.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        flags: flags.iter().map(|&(key, value)| (key, value.into())).collect(),
    }
    .load()
}

fn refusal(yaml: &str) -> String {
    load(yaml, &[], &[]).unwrap_err().to_string()
}

#[test]
fn the_sample_file_has_every_setting_with_its_default() {
    let sample = include_str!("../../../conf/ilion.yaml");
    let loaded = load(sample, &[], &[]).unwrap();
    assert_eq!(loaded.settings, Settings::default());
    assert_eq!(loaded.warnings, [""; 0]);

    let fields = format!("{:#?}", Settings::default());
    let keys: Vec<_> = fields.lines().filter_map(|line| Some(line.trim().split_once(':')?.0)).collect();
    assert!(keys.contains(&"memory_limit"));
    for key in keys {
        assert!(sample.contains(&format!("\n{key}:")), "{key} is missing from conf/ilion.yaml");
        assert!(
            include_str!("../../../docs/settings.md").contains(&format!("`{key}`")),
            "{key} is undocumented"
        );
    }
}

#[test]
fn every_setting_is_shown_as_it_would_be_written() {
    let yaml = "memory_limit: 1536MiB\ncompaction_throughput: 0\nread_request_timeout: 1500ms\n\
                data_file_directories: [a, b]\ncommitlog_sync: periodic\nbroadcast_rpc_address: '::1'";
    let settings = load(yaml, &[], &[]).unwrap().settings;
    let shown = settings.shown();
    for line in format!("{settings:#?}").lines().filter(|line| !line.starts_with("     ")) {
        let Some((key, _)) = line.trim().split_once(':') else { continue };
        assert!(shown.iter().any(|(name, _)| name.starts_with(key)), "{key} is missing from shown.rs");
    }
    let flags: Vec<_> = shown.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
    assert!(flags.contains(&("memory_limit", "1536MiB")) && flags.contains(&("auto_snapshot_ttl", "1d")));
    assert_eq!(load("", &[], &flags).unwrap().settings, settings);
}

#[test]
fn each_layer_overrides_those_before_it() {
    let settings = load(
        "cluster_name: file\ndata_center: file\nrack: file\nnative_transport_port: 1\nmetrics_port: 1",
        &[
            ("CASSANDRA_DC", "image"),
            ("CASSANDRA_RACK", "image"),
            ("ILION_RACK", "007"),
            ("ILION_CLUSTER_NAME", ""),
            ("ILION_NATIVE_TRANSPORT_PORT", "2"),
            ("ILION_METRICS_PORT", "2"),
            ("ILION_CQL_EXTENSIONS", "false"),
            ("ILION_DATA_FILE_DIRECTORIES", "/a, /b c"),
            ("ILION_RPC_ADDRESS", "::1"),
        ],
        &[("metrics_port", "3")],
    );
    let expected = Settings {
        cluster_name: "file".into(),
        data_center: "image".into(),
        rack: "007".into(),
        native_transport_port: 2,
        metrics_port: 3,
        cql_extensions: false,
        data_file_directories: vec!["/a".into(), "/b c".into()],
        rpc_address: Ipv6Addr::LOCALHOST.into(),
        ..Settings::default()
    };
    assert_eq!(settings.unwrap().settings, expected);
}

#[test]
fn a_cassandra_file_saved_on_windows_loads() {
    let yaml = "\u{feff}cluster_name: 'Prod'
num_tokens: 16
authenticator:
  class_name: org.apache.cassandra.auth.AllowAllAuthenticator
authorizer: AllowAllAuthorizer
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
key_cache_size:
rpc_address: localhost
commitlog_sync: periodic
commitlog_sync_period: 5000ms
compaction_throughput: 64MiB/s
write_request_timeout_in_ms: 3000
data_file_directories:
  - /var/lib/ilion
client_encryption_options:
  enabled: false
  ssl_context_factory:
    class_name: org.apache.cassandra.security.DefaultSslContextFactory
";
    let Loaded { settings, warnings } = load(&yaml.replace('\n', "\r\n"), &[], &[]).unwrap();
    let expected = Settings {
        cluster_name: "Prod".into(),
        commitlog_sync: CommitlogSync::Periodic,
        commitlog_sync_period: Duration::from_secs(5),
        compaction_throughput: 64 << 20,
        write_request_timeout: Duration::from_secs(3),
        data_file_directories: vec!["/var/lib/ilion".into()],
        ..Settings::default()
    };
    assert_eq!(settings, expected);
    let [periodic, ignored] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(periodic.contains("loses up to 5s of acknowledged writes"), "{periodic}");
    assert!(ignored.ends_with("ignored: num_tokens, seed_provider"), "{ignored}");
}

#[test]
fn each_shape_of_cassandras_own_files_loads() {
    for (yaml, ignored) in [
        ("authenticator: AllowAllAuthenticator", None),
        ("cidr_authorizer:\n  class_name: AllowAllCIDRAuthorizer\n  # parameters:", None),
        ("role_manager:\n  class_name: CassandraRoleManager\n  parameters:\n    period: 4h", None),
        ("start_native_transport: true\npartition_denylist_enabled: no", None),
        ("client_encryption_options:\n  enabled: false\n  keystore: absent/.keystore", None),
        ("audit_logging_options:\n  enabled: false\n  logger:\n    - class_name: Logger", None),
        ("transparent_data_encryption_options:\n  enabled: false\n  key_alias: a:1\n  p:\n    - q: r", None),
        ("counter_cache_size:\n\n# data_file_directories:\n#     - /a", None),
        ("commitlog_sync: batch\nrange_request_timeout: 10000ms\nbatch_size_warn_threshold: 5KiB", None),
        (
            "crypto_provider:\n  - class_name: P\n    parameters:\n      - a: \"false\"",
            Some("crypto_provider"),
        ),
        ("memtable:\n  configurations:\n    default:\n      inherits: trie", Some("memtable")),
        ("default_compaction:\n  parameters:\n    growth: 0.3333333333333333", Some("default_compaction")),
        ("server_encryption_options:\n    internode_encryption: none", Some("server_encryption_options")),
        ("tables_warn_threshold: -1", Some("tables_warn_threshold")),
        ("table_properties_warned: []", Some("table_properties_warned")),
    ] {
        let Loaded { settings, warnings } = load(yaml, &[], &[]).unwrap();
        assert_eq!(settings, Settings::default(), "{yaml}");
        let named: Vec<_> = warnings.iter().map(|warning| warning.rsplit(": ").next().unwrap()).collect();
        assert_eq!(named, ignored.as_slice(), "{yaml}");
    }
}

#[test]
fn a_key_counts_in_each_spelling() {
    let Loaded { settings, warnings } =
        load("Cluster_Name: One\nMEMORY-LIMIT: 2GiB\nrack: '07'", &[], &[]).unwrap();
    assert_eq!((&*settings.cluster_name, settings.memory_limit, &*settings.rack), ("One", 2 << 30, "07"));
    assert_eq!(warnings, [""; 0]);
    for (yaml, message) in [
        ("Audit_Logging_Options: {Enabled: true}", "cannot honour `audit_logging_options"),
        ("audit_logging_options.enabled: true", "cannot honour `audit_logging_options"),
        ("audit_logging_options: {dir: a}\naudit_logging_options.enabled: on", "cannot honour `audit"),
        ("a: &on {enabled: true}\naudit_logging_options: {<<: *on}", "cannot honour `audit_logging_options"),
        ("authenticator.class_name: Ldap", "cannot honour `authenticator: Ldap"),
        ("drop_keyspace_enabled: false", "cannot honour `drop_keyspace_enabled: false"),
        ("rack: a\nRack: b", "rack is set twice"),
        ("group: {enabled: false}\ngroup.enabled: true", "group.enabled is set twice"),
        ("# a\nrack:\u{a0}a\ndata_center: b", "line 2 has a no-break space"),
        ("rack: 07", "rack must be text"),
        ("cluster_name: 1.10", "cluster_name must be text"),
    ] {
        assert!(refusal(yaml).contains(message), "{yaml} gave: {}", refusal(yaml));
    }
    assert!(
        load("a: &on {enabled: true}\naudit_logging_options: {<<: *on, enabled: false}", &[], &[]).is_ok()
    );
}

#[test]
fn a_wrong_value_is_refused_by_its_name() {
    for line in [
        "memory_limit: 1GB",
        "memory_limit: 1024",
        "memory_limit: 1.5GiB",
        "memory_limit: 1MiB",
        "memory_limit: 99999999999999TiB",
        "read_request_timeout: 5000",
        "write_request_timeout: 0",
        "native_transport_port: 70000",
        "tombstone_warn_threshold: -1",
        "tombstone_skipping: perhaps",
        "commitlog_sync: never",
        "broadcast_rpc_address: 0.0.0.0",
        "rack: ''",
        "data_file_directories: {a: b}",
    ] {
        let (message, key) = (refusal(line), line.split(':').next().unwrap());
        assert!(message.contains(key), "{line} gave: {message}");
    }
}

#[test]
fn security_that_cannot_be_honoured_stops_the_start() {
    for line in [
        "authenticator: MutualTlsAuthenticator",
        "authenticator: {class_name: com.example.LdapAuthenticator}",
        "authenticator: {parameters: {}}",
        "network_authorizer: CassandraNetworkAuthorizer",
        "client_encryption_options: {enabled: true}",
        "client_encryption_options: {enabled: certainly}",
        "client_encryption_options: true",
        "client_encryption_options: {optional: true}",
        "client_encryption_options: {enabled: true, keystore: k, require_client_auth: true}",
        "client_encryption_options: {enabled: true, keystore: k, require_client_auths: true}",
        "client_encryption_options: {enabled: true, keystore: k, ssl_context_factory: {class_name: a.Vault}}",
        "client_encryption_options: {enabled: true, keystore: k, accepted_protocols: [TLSv1, TLSv1.1]}",
        "client_encryption_options: {enabled: true, keystore: k, cipher_suites: [TLS_RSA_WITH_AES_128_CBC_SHA]}",
        "client_encryption_options: {enabled: true, keystore: k, truststore: t, require_client_auth: true, \
         require_endpoint_verification: true}",
        "audit_logging_options: {enabled: yes}",
        "partitioner: org.apache.cassandra.dht.RandomPartitioner",
    ] {
        let (message, key) = (refusal(line), line.split(':').next().unwrap());
        assert!(message.contains(&format!("cannot honour `{key}")), "{line} gave: {message}");
    }
    assert!(load("", &[("ILION_CLIENT_ENCRYPTION_OPTIONS_ENABLED", "true")], &[]).is_err());
}

#[test]
fn tls_takes_what_it_can_of_cassandras_options() {
    let yaml = "client_encryption_options:
  enabled: false
  ssl_context_factory:
    class_name: org.apache.cassandra.security.PEMBasedSslContextFactory
  keystore: conf/node.pem
  keystore_password: cassandra
  truststore: conf/ca.pem
  store_type: JKS
  protocol: TLS
  accepted_protocols: [TLSv1.1, TLSv1.2]
  cipher_suites: [TLS_RSA_WITH_AES_128_CBC_SHA, tls_ecdhe_rsa_with_aes_128_gcm_sha256, TLS_AES_128_GCM_SHA256]
";
    assert_eq!(load(yaml, &[], &[]).unwrap().settings.client_encryption_options, None);
    let Loaded { settings, warnings } =
        load(yaml, &[("ILION_CLIENT_ENCRYPTION_OPTIONS_ENABLED", "true")], &[]).unwrap();
    let tls = settings.client_encryption_options.unwrap();
    assert_eq!((tls.keystore, tls.truststore, tls.optional), ("conf/node.pem".into(), None, false));
    let suites: Vec<_> = tls.cipher_suites.into_iter().map(cipher_suite_name).collect();
    assert_eq!(suites, ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"]);
    let [off] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(off.ends_with("off: TLSv1.1, TLS_RSA_WITH_AES_128_CBC_SHA, TLS_AES_128_GCM_SHA256"), "{off}");
}

#[test]
fn login_is_set_as_in_cassandra_and_its_password_is_never_printed() {
    let yaml = "authenticator: {class_name: org.apache.cassandra.auth.PasswordAuthenticator}
authorizer: CassandraAuthorizer
role_manager: CassandraRoleManager";
    let loaded = load(yaml, &[("ILION_SUPERUSER_PASSWORD", "007007")], &[]).unwrap();
    let Settings { authenticator, authorizer, superuser_password, .. } = &loaded.settings;
    assert_eq!((*authenticator, *authorizer), (Authenticator::Password, Authorizer::Cassandra));
    assert_eq!(*superuser_password, Some("007007".into()));
    assert!(loaded.warnings.is_empty() && !format!("{loaded:?}").contains("7007"));

    let number = refusal("authenticator: PasswordAuthenticator\nsuperuser_password: 007007");
    assert!(number.contains("in quotes") && !number.contains("7007"), "{number}");
    for line in ["authorizer: CassandraAuthorizer", "superuser_password: word"] {
        assert!(refusal(line).contains("protects nothing without"), "{line}");
    }
}

#[test]
fn listening_widely_needs_an_explicit_authenticator() {
    assert!(refusal("rpc_address: 0.0.0.0\nauthenticator:").contains("is not loopback"));
    let loaded = load("rpc_address: 0.0.0.0", &[("ILION_AUTHENTICATOR", "AllowAllAuthenticator")], &[]);
    assert!(loaded.unwrap().warnings[0].contains("everybody who can reach it"));
}
