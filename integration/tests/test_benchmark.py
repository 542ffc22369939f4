"""ilion-bench runs every workload at a tiny size, and refuses to report on wrong answers."""

import json
import shlex
import subprocess
from xml.etree import ElementTree

import pytest
from support.certificates import Authority

TINY = shlex.split("--rows 1000 --big-rows 2500 --memory-limit 1 --edits 1500 --runs 1 --warmup 0")
RUN = ["run", "--sync", "group"]


@pytest.fixture
def bench(binary):
    def run(*arguments):
        command = [binary.with_name("ilion-bench"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def aimed_at(node, seconds=0.05):
    admin = f"{shlex.quote(str(node.binary))} {{}} --data-dir {shlex.quote(str(node.data_dir))}"
    server = ["--address", f"{node.host}:{node.port}", "--pid", str(node.process.pid)]
    return [*server, "--admin", admin, "--data-dir", node.data_dir, "--seconds", str(seconds), *TINY]


def cases(report):
    """The cells of each figure that has a baseline, by its name."""
    rows = [line.strip("| ").split(" | ") for line in report.partition("| Case")[2].splitlines()[2:]]
    return {cells[0]: cells for cells in rows}


def test_every_workload_runs_and_is_reported(bench, new_node, tmp_path):
    node, results = new_node().start(), tmp_path / "results.json"
    names = [line.split()[0] for line in bench("list").stdout.splitlines()]
    done = bench(*RUN, *aimed_at(node), "--out", results, *names)
    assert done.returncode == 0, done.stderr
    assert "point-read" in names
    assert [measurement["workload"] for measurement in json.loads(results.read_text())] == names
    assert "| write, synced | requests/s | 1,000 |" in bench("report", results).stdout


def test_connection_options_are_used_and_kept_apart_in_the_report(bench, new_node, tmp_path):
    authority, results = Authority(tmp_path, "authority"), tmp_path / "results.json"
    keystore = authority.issue("node")
    node = new_node(client_encryption_options_optional="true", client_encryption_options_keystore=keystore)
    run = [*RUN, *aimed_at(node.start()), "--out", results, "point-read", "batch"]
    v5, lz4, tls = ["--protocol", "5"], ["--compression", "lz4"], ["--tls", keystore]
    for options, conditions in [(v5, "v5"), (lz4, "LZ4"), ([*v5, *lz4, *tls], "v5, LZ4, TLS")]:
        done = bench(*run, *options)
        assert done.returncode == 0, done.stderr
        assert f"| point-read, {conditions} | requests/s |" in bench("report", results).stdout
    assert "invalid peer certificate" in bench(*run, "--tls", authority.certificate).stderr
    assert "asks for no login" in bench(*run, "--user", "someone", "--password", "secret").stderr


@pytest.mark.parametrize(
    ("inputs", "conditions", "workloads"),
    [
        ("--key-type bigint --value-size 10", "bigint key, 5 × 10 B", "text-read full-scan mixed"),
        (
            "--key-type uuid --skew zipf --connections 100",
            "uuid key, Zipf, 100 connections",
            "text-read write",
        ),
        ("--key-type composite --columns 200", "composite key, 200 × 40 B", "full-scan text-write"),
        ("--columns 1 --value-size 1000000", "1 × 1,000,000 B", "point-read write"),
        ("--columns 12 --value-size 11 --skew zipf", "12 × 11 B, Zipf", "slice batch"),
    ],
)
def test_inputs_are_varied_and_named(bench, new_node, inputs, conditions, workloads):
    done = bench(*RUN, *aimed_at(new_node().start()), *inputs.split(), *workloads.split())
    assert done.returncode == 0, done.stderr
    figures = [line for line in done.stderr.splitlines() if line.startswith("Ilion: ")]
    assert len(figures) == len(workloads.split())
    assert all(f", {conditions}" in figure for figure in figures), done.stderr


def test_an_input_that_a_workload_would_ignore_is_refused(bench):
    assert 'slice does not take the input "uuid key"' in bench(*RUN, "--key-type", "uuid", "slice").stderr


def test_it_logs_in(bench, new_node):
    node = new_node(authenticator="PasswordAuthenticator", superuser_password="secret").start()
    run = [*RUN, *aimed_at(node), "--protocol", "5", "point-read"]
    done = bench(*run, "--user", "cassandra", "--password", "secret")
    assert (done.returncode, "v5, login," in done.stderr) == (0, True), done.stderr
    assert "asks for a login" in bench(*run).stderr


def test_every_aging_case_runs_and_is_reported_with_its_goal(bench, new_node, tmp_path):
    node, results = new_node().start(), tmp_path / "results.json"
    sizes = shlex.split("--dead-rows 100 --calm 0.2")
    done = bench("age", *aimed_at(node), *sizes, "--out", results)
    assert done.returncode == 0, done.stderr
    report = bench("report", results).stdout
    judged = cases(report)
    assert judged["many ranges in many files, reversed"][-2] == "≤ 2×"
    assert judged["reads once settled"][-2] == "≥ 0.8×"
    # No process fits in the one MiB that the client was told of.
    assert judged["peak resident memory"][-1] == "**no**"
    assert "| compaction | rows/s | 1,000 |" in report
    assert "files, not 8" not in report
    disk = {each["workload"]: each["runs"][0]["value"] for each in json.loads(results.read_text())}
    (sstable,) = node.data_dir.glob("tables/ilion_bench.rows-*/*.sst")
    assert disk["disk-rows"] == sstable.stat().st_size / 2**20


def test_one_request_at_a_time_is_held_to_its_floor(bench, new_node, tmp_path):
    node, results = new_node().start(), tmp_path / "results.json"
    done = bench(*RUN, *aimed_at(node), "--one-at-a-time", "--out", results, "point-read", "write")
    assert done.returncode == 0, done.stderr
    judged = cases(bench("report", results).stdout)
    assert [(name, cells[4].split(":")[0], cells[-2]) for name, cells in judged.items()] == [
        ("point-read, one at a time", "OPTIONS", "≤ 1.2×"),
        ("write, synced, one at a time", "OPTIONS and a sync", "≤ 1.2×"),
    ]


def test_latency_is_measured_at_a_rate_that_no_server_keeps_up_with(bench, new_node, tmp_path):
    node, results = new_node().start(), tmp_path / "results.json"
    # All 5,000 are due in the first 5 µs, and only 1,024 may be in flight, so most wait for others' replies.
    options = ["--rate", "1000000000", "--connections", "1", "--sync", "group", "--out", results]
    done = bench("latency", *aimed_at(node, seconds=5e-6), *options)
    assert done.returncode == 0, done.stderr
    p50, p99, p999 = [each["runs"][0]["value"] for each in json.loads(results.read_text())]
    assert 0 < p50 < p99 <= p999
    assert "no flush ended" in done.stderr


def test_an_outside_command_is_measured_and_charted(bench, new_node, tmp_path):
    node, results, chart = new_node().start(), tmp_path / "results.json", tmp_path / "chart.svg"
    outside = ["outside", "launch", *aimed_at(node), "--out", results]
    for server in ("Ilion", "Peer"):
        done = bench(*outside, "--server", server, "--", node.binary, "status", "--data-dir", node.data_dir)
        assert done.returncode == 0, done.stderr
    assert "| launch | ms |" in bench("report", "--chart", chart, results).stdout
    assert "launch" in ElementTree.parse(chart).getroot().itertext()
    assert "false failed" in bench(*outside, "--", "false").stderr


def test_a_wrong_answer_ends_the_run(bench, new_node):
    node = new_node().start()
    damage = {
        "point-read": [f"UPDATE rows SET c4 = 'wrong' WHERE key = 'k{row:011}'" for row in range(0, 1000, 5)],
        "full-scan": ["DELETE c0 FROM rows WHERE key = 'k00000000001'"],
        "count": ["INSERT INTO rows (key) VALUES ('one too many')"],
        "slice": [f"DELETE FROM wide WHERE p = {p} AND c = 19" for p in range(0, 50, 2)],
        "index": [f"UPDATE tagged SET tag = {1 - row} WHERE id = {row}" for row in (0, 1)],
    }
    assert bench(*RUN, *aimed_at(node), *damage).returncode == 0
    with node.connect("ilion_bench") as connection:
        for workload, statements in damage.items():
            for statement in statements:
                connection.execute(statement)
            done = bench(*RUN, *aimed_at(node), workload)
            assert done.returncode == 1
            assert "a wrong answer" in done.stderr
