"""Looking inside a node: tombstones, tablestats, tablehistograms and compactionstats."""

import json
import random
import re
import subprocess

import pytest
from support import NO_COMPACTION, batches, eventually
from support.inspection import dumped, run, sstabledump
from support.node import environment, printed
from support.terminal import Terminal


def test_an_overwritten_list_is_traced_to_its_collection_tombstone(fresh):
    insert = "INSERT INTO flights (id, destinations) VALUES ('BA1234', ['ORK', 'DUB'])"
    run(fresh, ["CREATE TABLE flights (id text PRIMARY KEY, destinations list<text>)", *[insert] * 20])
    tombstone, *elements = dumped(fresh)[0]["rows"][0]["cells"]
    assert set(tombstone) == {"name", "deletion_info"}
    assert [cell["value"] for cell in sorted(elements, key=lambda cell: cell["path"])] == ["ORK", "DUB"]
    assert re.search(r"\nid = 'BA1234' +1 +0 +1 +0 +collection 1\n", fresh.output("tombstones"))


def test_tombstones_ranks_partitions_and_names_each_kind(fresh):
    run(fresh, "CREATE TABLE t (p text, c int, v int, l list<int>, PRIMARY KEY (p, c))")
    kinds = {
        "row": "DELETE FROM t WHERE p = 'row' AND c = {}",
        "cell": "INSERT INTO t (p, c, v) VALUES ('cell', {}, null)",
        "range": "DELETE FROM t WHERE p = 'range' AND c >= {0}0 AND c < {0}5",
        "collection": "INSERT INTO t (p, c, l) VALUES ('collection', {}, [1])",
        "expired": "INSERT INTO t (p, c, v) VALUES ('expired', {}, 1) USING TTL 1",
        "partition": "DELETE FROM t WHERE p = 'partition'",
    }
    expected = list(zip(kinds, range(6, 0, -1), strict=True))
    run(fresh, [f"INSERT INTO t (p, c) VALUES ('{key}', 1)" for key in ("partition", "clean")])
    # The second time replaces the first, and must not add to it.
    for _ in range(2):
        fresh.flush()
        run(fresh, [kinds[kind].format(row) for kind, count in expected for row in range(count)])
    (table,) = eventually(lambda: [t for t in fresh.report("tombstones") if t["tombstones"] == 21])
    assert [(worst["key"], worst["kind"], worst["tombstones"]) for worst in table["worst"]] == [
        (f"p = '{kind}'", kind, count) for kind, count in expected
    ]
    assert (table["partitions"], table["counts"]["live_rows"], table["counts"]["droppable"]) == (7, 9, 0)
    assert table["worst"][-1]["counts"]["shadowed_rows"] == 1
    assert fresh.report("tombstones", "k", "t", "--top", "2")[0]["worst"] == table["worst"][:2]
    run(fresh, "ALTER TABLE t WITH gc_grace_seconds = 0")
    eventually(lambda: fresh.report("tombstones")[0]["counts"]["droppable"] == 21)


def test_a_partition_that_spans_files_counts_once(new_node):
    node = new_node(sstable_size="64KiB").start()
    deletes = batches(f"DELETE FROM t USING TIMESTAMP 9 WHERE p = 0 AND c = {row}" for row in range(20_000))
    script = [
        f"CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) WITH {NO_COMPACTION}",
        "DELETE FROM t USING TIMESTAMP 1 WHERE p = 0",
        "DELETE FROM t USING TIMESTAMP 2 WHERE p = 0 AND c > 5",
        *deletes,
    ]
    run(node, script).flush()
    (worst,) = node.report("tombstones")[0]["worst"]
    assert [worst["counts"][kind] for kind in ("partition", "range", "row")] == [1, 1, 20_000]
    (stats,) = node.report("tablestats")
    assert (stats["sstable_count"] > 1, stats["number_of_partitions_estimate"]) == (True, 1)
    parts = [part for file in node.sstables() for part in json.loads(printed(sstabledump(node, file)))]
    rows = [row["clustering"] for part in parts for row in part["rows"] if row["type"] == "row"]
    assert rows == [[row] for row in range(20_000)]


def test_histograms_and_stats_tell_what_reads_met(fresh):
    run(fresh, f"CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) WITH {NO_COMPACTION}")
    run(fresh, "CREATE TABLE idle (p int PRIMARY KEY)")
    series = set(re.findall(r"^ilion_\S+", fresh.get("/metrics"), re.MULTILINE))
    run(fresh, batches(f"INSERT INTO t (p, c, v) VALUES (1, {row}, 0)" for row in range(100)))
    for row in range(3):
        run(fresh, f"INSERT INTO t (p, c, v) VALUES (2, {row}, null)").flush()
    run(fresh, ["SELECT * FROM t WHERE p = 1"] * 9 + ["SELECT * FROM t WHERE p = 2"])

    (table,) = fresh.report("tablehistograms", "k", "t")
    assert [table["sstables_per_read"][at] for at in ("min", "p75", "p95", "max")] == [1, 1, 3, 3]
    assert [table["tombstones_per_read"][at] for at in ("min", "p75", "p95", "max")] == [0, 0, 3, 3]
    assert [table["cell_count"][at] for at in ("min", "p50", "max")] == [1, 1, 100]
    assert table["partition_bytes"]["max"] > 50 * table["partition_bytes"]["min"] > 0
    for latency in (table["read_latency_micros"], table["write_latency_micros"]):
        assert 0 < latency["min"] <= latency["p50"] <= latency["p99"] <= latency["max"]
    lines = fresh.output("tablehistograms", "k.t").splitlines()
    assert (lines[0], lines[9].split()[0], lines[9].split()[3]) == ("k/t histograms", "Max", "3.00")
    assert fresh.report("tablehistograms", "k.idle")[0]["read_latency_micros"] is None

    (stats,) = fresh.report("tablestats", "k.t")
    assert (stats["local_read_count"], stats["local_write_count"], stats["sstable_count"]) == (10, 4, 3)
    assert (stats["average_tombstones_per_slice"], stats["maximum_live_rows_per_slice"]) == (0.3, 100)
    assert stats["space_used_live"] == sum(file.stat().st_size for file in fresh.sstables())
    assert 0 < stats["sstable_compression_ratio"] < 1
    assert "\t\tTable: t\n\t\tSSTable count: 3\n" in fresh.output("tablestats", "k")
    assert [stats["table"] for stats in fresh.report("tablestats", "-i", "k.t")] == ["idle"]
    assert fresh.report("tablestats", "--sort", "local_read_count", "--top", "1") == [stats]
    assert set(re.findall(r"^ilion_\S+", fresh.get("/metrics"), re.MULTILINE)) == series

    fresh.stop()
    (restarted,) = fresh.start().report("tablehistograms", "k", "t")
    assert (restarted["cell_count"], restarted["sstables_per_read"]) == (table["cell_count"], None)


@pytest.mark.parametrize(
    "arguments",
    [
        ("tombstones", "nowhere"),
        ("tablestats", "system.nowhere"),
        ("tablestats", "--sort", "nowhere"),
        ("tablehistograms", "system", "nowhere"),
    ],
    ids=" ".join,
)
def test_an_unknown_name_is_refused(node, arguments):
    refused = node.operate(*arguments)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "nowhere" in refused.stderr


def test_a_compaction_shows_in_compactionstats_and_on_a_terminal(new_node):
    node, noise = new_node(compaction_throughput="256KiB/s").start(), random.Random(1)
    run(node, f"CREATE TABLE t (p int, c int, v blob, PRIMARY KEY (p, c)) WITH {NO_COMPACTION}")
    for key in range(2):
        values = (f"({key}, {row}, 0x{noise.randbytes(64).hex()})" for row in range(6000))
        run(node, batches((f"INSERT INTO t (p, c, v) VALUES {row}" for row in values), 100)).flush()
    size = sum(file.stat().st_size for file in node.sstables())

    terminal = Terminal(columns=100)
    command = [node.binary, "compact", "--data-dir", node.data_dir]
    with subprocess.Popen(command, env=environment() | {"TERM": "xterm"}, stderr=terminal.device) as compact:
        (running,) = eventually(
            lambda: [job for job in node.report("compactionstats")["compactions"] if job["completed"]]
        )
        drawn = terminal.drawn()
    assert compact.returncode == 0
    assert (running["table"], running["sstables"], running["total"]) == ("t", 2, size)
    percents = [int(percent) for percent in re.findall(rb"k\.t .*? (\d+)% of", drawn)]
    assert percents == sorted(percents)
    assert len(set(percents)) > 2

    ended = node.report("compactionstats")
    assert (ended["compactions"], ended["compactions_completed"], ended["data_compacted"]) == ([], 1, size)
    assert re.search(r"^pending tasks +0$", node.output("compactionstats"), re.MULTILINE)


def test_a_table_that_waits_for_the_compactor_is_pending(new_node):
    node = new_node(compaction_throughput="1KiB/s").start()
    run(node, "CREATE TABLE slow (p int PRIMARY KEY); CREATE TABLE waiting (p int PRIMARY KEY)")
    for start in range(4):
        run(node, batches(f"DELETE FROM slow WHERE p = {key}" for key in range(start, 60_000, 4))).flush()
    eventually(lambda: node.report("compactionstats")["compactions"])
    for key in range(4):
        run(node, f"INSERT INTO waiting (p) VALUES ({key})").flush()
    assert node.report("compactionstats")["pending"] == [{"keyspace": "k", "table": "waiting", "tasks": 1}]
    text = node.output("compactionstats", "-H")
    assert re.search(r"^\d+ +Compaction +k +slow .* [KM]iB +bytes +[\d.]+%$", text, re.MULTILINE)


def test_tombstones_goes_on_past_a_damaged_table(fresh):
    for table in ("damaged", "sound"):
        run(fresh, f"CREATE TABLE {table} (p int PRIMARY KEY); DELETE FROM {table} WHERE p = 1").flush()
    file = fresh.sstables()[0]
    # The first page is a small filter, which the walk does not read.
    file.write_bytes(b"\xff" * 32 + file.read_bytes()[32:])
    done = fresh.operate("tombstones", "--json")
    sound, damaged = json.loads(done.stdout)
    assert (done.returncode, sound["tombstones"], sound["error"]) == (1, 1, None)
    assert f"{file} is damaged at offset" in damaged["error"]
    assert damaged["error"] in done.stderr
