"""/metrics and /health, the alerts and the dashboard, with a real Prometheus, and the compose file."""

import json
import math
import re
import shutil
import subprocess
from functools import partial
from urllib.error import URLError
from urllib.parse import urlencode

import pytest
import yaml
from support import ROOT, eventually
from support.node import open_url
from support.wire import RefusedError

PROMETHEUS_CONFIG = ROOT / "conf/prometheus.yml"
DASHBOARD = ROOT / "conf/grafana/dashboards/ilion.json"


def output_of(*command, stdin=None):
    done = subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def worked_node(new_node):
    """Has served three writes, a batch and two reads, one of them refused, and has compacted."""
    node = new_node().start()
    with node.in_keyspace("k") as connection:
        connection.execute("CREATE TABLE k.t (p text, c int, v int, PRIMARY KEY (p, c))")
        for c in range(3):
            connection.execute(f"INSERT INTO k.t (p, c, v) VALUES ('a secret', {c}, null)")
        node.flush()
        connection.execute("BEGIN BATCH INSERT INTO k.t (p, c, v) VALUES ('a secret', 3, 0) APPLY BATCH")
        node.flush()
        assert len(connection.execute("SELECT * FROM k.t WHERE p = 'a secret'")) == 4
        with pytest.raises(RefusedError):
            connection.execute("SELECT * FROM k.t WHERE p = ''")
        node.compact()
        yield node


def test_metrics_count_what_happened(worked_node):
    metric = worked_node.metric
    for kind, requests, errors in [("write", 3, 0), ("batch", 1, 0), ("read", 2, 1), ("schema", 2, 0)]:
        assert metric("ilion_requests_total", kind=kind) == requests
        assert metric("ilion_request_duration_seconds_count", kind=kind) == requests
        assert metric("ilion_request_errors_total", kind=kind) == errors
    assert (metric("ilion_tombstones_per_read_sum"), metric("ilion_sstables_per_read_sum")) == (3, 2)
    assert (metric("ilion_flushes_total"), metric("ilion_compactions_total")) == (2, 1)
    assert (metric("ilion_sstables"), metric("ilion_connections")) == (1, 1)
    assert metric("ilion_commitlog_syncs_total") >= 4
    assert metric("ilion_cache_misses_total") >= 2
    assert (metric("ilion_healthy"), metric("ilion_memory_limit_bytes")) == (1, 1 << 30)
    assert 1 << 20 < metric("ilion_resident_memory_bytes") < 1 << 30
    assert metric("ilion_disk_size_bytes") == shutil.disk_usage(worked_node.data_dir).total
    assert worked_node.get("/health") == "OK\n"


def test_promtool_accepts_the_metrics_which_hold_no_data(worked_node):
    text = worked_node.get("/metrics")
    output_of("promtool", "check", "metrics", stdin=text)
    assert all(line.startswith(("ilion_", "#")) for line in text.splitlines() if line)
    assert "secret" not in text


@pytest.fixture
def prometheus(worked_node, tmp_path):
    """Evaluates expressions on a Prometheus that scrapes the node, to their values that are numbers."""
    # Only the job is taken over, and its target is replaced, so nothing but this node is contacted.
    (job,) = yaml.safe_load(PROMETHEUS_CONFIG.read_text())["scrape_configs"]
    job |= {"static_configs": [{"targets": [worked_node.metrics_address]}], "scrape_interval": "1s"}
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))
    log = tmp_path / "log"

    def query(expression):
        listening = re.search(r'msg="Listening on" address=(127\.0\.0\.1:\d+)', log.read_text())
        if not listening:
            return []
        try:
            with open_url(
                f"http://{listening[1]}/api/v1/query?{urlencode({'query': expression})}"
            ) as response:
                values = [float(series["value"][1]) for series in json.load(response)["data"]["result"]]
                return [value for value in values if math.isfinite(value)]
        except URLError:
            return []

    options = [
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=series",
        "--web.listen-address=127.0.0.1:0",
    ]
    with (
        log.open("w") as file,
        subprocess.Popen(["prometheus", *options], cwd=tmp_path, stderr=file) as process,
    ):
        try:
            yield query
        finally:
            process.kill()


def test_prometheus_has_data_for_every_panel(worked_node, prometheus):
    assert eventually(lambda: prometheus("up")) == [1]
    assert prometheus('ilion_requests_total{kind="write"}') == [3]
    panels = json.loads(DASHBOARD.read_text())["panels"]
    assert panels
    assert all(panel["targets"] for panel in panels)

    def has_data(expression):
        connection.execute("INSERT INTO k.t (p, c, v) VALUES ('load', 0, 0)")
        connection.execute("SELECT * FROM k.t WHERE p = 'load'")
        return prometheus(expression)

    with worked_node.connect() as connection:
        for target in (target for panel in panels for target in panel["targets"]):
            expression = target["expr"].replace("$instance", worked_node.metrics_address)
            eventually(partial(has_data, expression.replace("$__rate_interval", "1m")))


def test_the_alerts_fire_when_they_should_on_metrics_that_exist(worked_node):
    output_of("promtool", "check", "config", PROMETHEUS_CONFIG)
    output_of("promtool", "test", "rules", "conf/alerts.test.yml")
    (group,) = yaml.safe_load((ROOT / "conf/alerts.yml").read_text())["groups"]
    tests = yaml.safe_load((ROOT / "conf/alerts.test.yml").read_text())["tests"]
    tested = {check["alertname"] for test in tests for check in test["alert_rule_test"]}
    assert tested == {rule["alert"] for rule in group["rules"]}
    used = {name for rule in group["rules"] for name in re.findall(r"ilion_\w+", rule["expr"])}
    assert used <= set(re.findall(r"^\w+", worked_node.get("/metrics"), re.MULTILINE))


def test_a_scrape_does_not_grow_with_the_tables(worked_node, pytestconfig):
    def series():
        return sorted(line.rpartition(" ")[0] for line in worked_node.get("/metrics").splitlines())

    before = series()
    with worked_node.connect("k") as connection:
        for number in range(pytestconfig.option.tables):
            connection.execute(f"CREATE TABLE t{number} (p int PRIMARY KEY)")
            connection.execute(f"INSERT INTO t{number} (p) VALUES (0)")
            connection.execute(f"SELECT * FROM t{number}")
    assert series() == before
    assert len(worked_node.get("/metrics")) < 1_000_000


def test_the_compose_file_joins_the_node_to_prometheus_and_grafana():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    output_of(*compose, "--file", "docker-compose.yml", "config")
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    volumes = [volume.split(":") for each in services.values() for volume in each["volumes"]]
    mounted = {inside: ROOT / outside for outside, inside, *_ in volumes}

    config = yaml.safe_load(mounted["/etc/prometheus/prometheus.yml"].read_text())
    assert config["scrape_configs"][0]["static_configs"][0]["targets"] == ["ilion:9180"]
    assert all(mounted[f"/etc/prometheus/{name}"].is_file() for name in config["rule_files"])
    provisioning = mounted["/etc/grafana/provisioning"]
    (source,) = yaml.safe_load((provisioning / "datasources/prometheus.yml").read_text())["datasources"]
    assert source["url"] == "http://prometheus:9090"
    (provider,) = yaml.safe_load((provisioning / "dashboards/ilion.yml").read_text())["providers"]
    assert mounted[provider["options"]["path"]] == DASHBOARD.parent
    # The node has no login, so nothing may be published beyond this machine.
    assert services["ilion"]["ports"]
    assert all(port.startswith("127.0.0.1:") for each in services.values() for port in each.get("ports", []))
