"""The `ilion` command, its settings, and what is safe with nothing configured."""

import json
import signal
import socket
import stat
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from cassandra import ConsistencyLevel
from cassandra.query import SimpleStatement
from support import ROOT, rows
from support.node import open_url
from support.wire import INVALID, RefusedError

LOCAL = "SELECT cluster_name, data_center, rack FROM system.local"


def with_table(node, *tables):
    """A connection to keyspace k, where each of `tables` has one row."""
    connection = node.in_keyspace("k")
    for table in tables:
        connection.execute(f"CREATE TABLE {table} (id int PRIMARY KEY)")
        connection.execute(f"INSERT INTO {table} (id) VALUES (1)")
    return connection


def configured(node, text):
    (node.directory / "settings.yaml").write_text(text)
    node.arguments += ["--config", "settings.yaml"]
    return node


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def test_bare_ilion_serves_the_usual_ports_on_loopback(new_node):
    if not (is_free(9042) and is_free(9180)):
        pytest.skip("another program holds a default port")
    node = new_node(arguments=[]).start()
    assert (node.host, node.port, node.metrics_address) == ("127.0.0.1", 9042, "127.0.0.1:9180")
    with node.connect() as connection:
        assert connection.execute(LOCAL) == [("Test Cluster", "datacenter1", "rack1")]
        assert connection.execute("SELECT bootstrapped FROM system.local") == [("COMPLETED",)]
    assert list(node.directory.glob("data/commitlog/*.log"))
    assert "WARN" not in node.log


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_signal_stops_the_node_cleanly_with_clients_connected(new_node, how):
    node, identity = new_node().start(), "SELECT host_id, tokens FROM system.local"
    with with_table(node, "t") as connection:
        before = connection.execute(identity)
        assert node.stop(how) == (0, "")
    with node.start().connect("k") as connection:
        assert connection.execute("SELECT * FROM t") == [(1,)]
        assert connection.execute(identity) == before


def test_flags_beat_variables_which_beat_the_file(new_node):
    node = new_node(data_center="from a variable", data_dir="unused")
    configured(node, "cluster_name: from the file\ndata_center: from the file\ndata_dir: unused\n").start()
    with node.connect() as connection:
        assert connection.execute(LOCAL) == [("from the file", "from a variable", "rack1")]
    assert not (node.directory / "unused").exists()


def test_the_documented_settings_load_without_a_warning(new_node):
    node = configured(new_node(), (ROOT / "conf/ilion.yaml").read_text()).start()
    assert "WARN" not in node.log


def test_a_cassandra_yaml_loads_and_is_told_what_it_gives_up(new_node):
    text = """num_tokens: 16
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
key_cache_size:
commitlog_sync: periodic
commitlog_sync_period: 10000ms
authenticator: {class_name: AllowAllAuthenticator}
client_encryption_options: {enabled: false, keystore: conf/.keystore}
"""
    log = configured(new_node(), text).start().log
    (ignored,) = [line for line in log.splitlines() if "ignored" in line]
    assert ignored.endswith("num_tokens, seed_provider")
    assert "periodic" in log


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rpc_address: 0.0.0.0", "authenticator"),
        ("authenticator: com.example.Custom", "com.example.Custom"),
        ("client_encryption_options: {enabled: true}", "client_encryption_options"),
        ("commitlog_sync: never", "never"),
        ("memory_limit: lots", "memory_limit"),
        ("cluster_name: [", "settings.yaml"),
    ],
)
def test_a_setting_that_cannot_be_honoured_stops_the_start(new_node, text, cause):
    node = configured(new_node(), text)
    assert cause in node.refusal()
    assert not node.data_dir.exists()


def test_a_directory_or_port_in_use_is_refused(new_node):
    first, second = new_node().start(), new_node()
    second.arguments = second.serve_arguments(["--port", str(first.port), "--metrics-port", "0"])
    assert str(first.port) in second.refusal()
    second.arguments = first.serve_arguments()
    assert f"{first.data_dir} is in use" in second.refusal()
    with with_table(first, "t"):
        first.flush()


def test_a_directory_of_cassandras_is_refused_untouched(new_node):
    node = new_node()
    (node.data_dir / "commitlog").mkdir(parents=True)
    (node.data_dir / "commitlog/CommitLog-7-1700000000000.log").write_text("theirs")
    before = sorted(node.data_dir.rglob("*"))
    assert "ilion copy" in node.refusal()
    assert sorted(node.data_dir.rglob("*")) == before


def test_flush_and_compact_act_on_the_named_tables(new_node):
    node = new_node().start()
    with with_table(node, "a", "b") as connection:
        assert node.sstables() == []
        node.flush("k", "a")
        assert len(node.sstables()) == 1
        connection.execute("INSERT INTO a (id) VALUES (2)")
        node.flush()
        assert len(node.sstables()) == 3
        node.compact("k", "a")
        assert len(node.sstables()) == 2
        assert sorted(connection.execute("SELECT id FROM a")) == [(1,), (2,)]

    for names in (["nowhere"], ["k", "nowhere"]):
        refused = node.operate("flush", *names)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "nowhere" in refused.stderr
    node.stop()
    assert "No node is running" in node.operate("flush").stderr


def test_operations_need_the_token_that_only_the_owner_can_read(new_node):
    node = new_node().start()
    credentials = node.data_dir / "admin.json"
    assert stat.S_IMODE(credentials.stat().st_mode) == 0o600

    def flush(**headers):
        open_url(Request(f"http://{node.metrics_address}/operations/flush", b"{}", headers)).close()

    with with_table(node, "t"):
        for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": "Bearer " + "0" * 64}):
            with pytest.raises(HTTPError, match="401"):
                flush(**headers)
        assert node.sstables() == []
        flush(Authorization=f"Bearer {json.loads(credentials.read_text())['token']}")
        assert len(node.sstables()) == 1


def test_a_production_keyspace_loads_with_a_warning_and_serves_quorums(node):
    with node.cluster() as cluster:
        session = cluster.connect()
        replication = "{'class': 'NetworkTopologyStrategy', 'datacenter1': 3}"
        created = session.execute(f"CREATE KEYSPACE production WITH replication = {replication}")
        assert "replication factor" in " ".join(created.response_future.warnings)
        session.execute("CREATE TABLE production.t (id int PRIMARY KEY)")
        for number, level in enumerate(["QUORUM", "LOCAL_QUORUM", "ALL"]):
            insert = SimpleStatement("INSERT INTO production.t (id) VALUES (%s)")
            insert.consistency_level = ConsistencyLevel.name_to_value[level]
            session.execute(insert, [number])
        assert rows(session, "SELECT count(*) FROM production.t") == [(3,)]


def test_extensions_can_be_turned_off(new_node):
    with with_table(new_node(cql_extensions="false").start(), "t") as connection:
        with pytest.raises(RefusedError) as refused:
            connection.execute("SELECT dateof(now()) FROM t")
        assert refused.value.args[0] == INVALID
    with with_table(new_node().start(), "t") as connection:
        assert len(connection.execute("SELECT dateof(now()) FROM t")) == 1
