"""Snapshots, restore and import, from the command line."""

import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import REPLICATION, eventually

SCHEMA = [
    f"CREATE KEYSPACE ks WITH replication = {REPLICATION}",
    "CREATE TYPE ks.point (x int, y int)",
    "CREATE TABLE ks.t (k int, c int, z text, at frozen<point>, tags set<text>, s int static, "
    "PRIMARY KEY (k, c))",
    "CREATE INDEX ON ks.t (z)",
    "CREATE TABLE ks.hits (k int PRIMARY KEY, n counter)",
]
ALL = "SELECT k, c, z, at.y, tags, s, WRITETIME(z) FROM ks.t"


def run(node, *statements):
    """The rows of the last statement."""
    with node.connect() as connection:
        return [connection.execute(statement) for statement in statements][-1]


def refusal(done):
    assert done.returncode == 1
    return done.stderr


def restore(node, *parts):
    return node.operate("restore", *parts, **node.settings)


def restored(node, *parts):
    done = restore(node, *parts)
    assert done.returncode == 0, done.stderr
    return node.start()


def fill(node):
    """Leaves rows in a file and in memory, with deletions in memory of rows in the file."""
    insert = "INSERT INTO ks.t (k, c, z, at, tags, s) VALUES ({0}, {1}, 'z{1}', {{y: {1}}}, {{'a'}}, {0})"
    run(node.start(), *SCHEMA, *(insert.format(k, c) for k in range(10) for c in range(10)))
    node.flush()
    run(node, "DELETE FROM ks.t WHERE k = 1", "DELETE FROM ks.t WHERE k = 2 AND c > 3", insert.format(10, 0))
    run(node, "UPDATE ks.hits SET n = n + 5 WHERE k = 1")
    assert len(rows := run(node, ALL)) == 85
    return rows


def automatic(node):
    (snapshot,) = node.report("listsnapshots")
    assert snapshot["state"] == "complete"
    assert snapshot["expires"] == snapshot["created"] + 24 * 3600
    return Path(snapshot["directories"][0])


def test_a_restore_has_the_rows_and_the_schema_of_the_moment(new_node):
    rows = fill(node := new_node())
    assert node.operate("snapshot", "-t", "first", "ks").returncode == 0
    snapshot = node.data_dir / "snapshots/first"
    assert {file.stat().st_ino for file in snapshot.rglob("*.sst")} == {
        file.stat().st_ino for file in node.sstables()
    }
    run(node, "DELETE FROM ks.t WHERE k = 3", "ALTER TABLE ks.t DROP tags")
    node.flush()
    node.compact()
    listed = [line.split()[:3] for line in node.operate("listsnapshots").stdout.splitlines()]
    assert ["first", "ks", "t"] in listed

    copy = restored(new_node(), snapshot)
    assert run(copy, ALL) == rows
    assert len(run(copy, "SELECT k FROM ks.t WHERE z = 'z9'")) == 8
    assert run(copy, "UPDATE ks.hits SET n = n + 1 WHERE k = 1", "SELECT n FROM ks.hits") == [(6,)]
    node.report("clearsnapshot", "-t", "first")
    assert not snapshot.exists()
    assert run(copy.start(), ALL) == rows


def test_a_snapshot_under_load_is_one_moment_across_tables(new_node):
    node = new_node(sstable_size="16KiB", commitlog_segment_size="64KiB", commitlog_total_space="128KiB")
    run(node.start(), SCHEMA[0], *(f"CREATE TABLE ks.{name} (k int PRIMARY KEY, v text)" for name in "ab"))
    stop, acknowledged, least = threading.Event(), [0], []

    def write():
        with node.connect("ks") as connection:
            for k in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
                inserts = "".join(f"INSERT INTO {name} (k, v) VALUES ({k}, '{k:0500}');" for name in "ab")
                connection.execute(f"BEGIN BATCH {inserts} APPLY BATCH")
                acknowledged[0] = k + 1

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            for tag in range(4):
                eventually(lambda goal=acknowledged[0] + 40: writer.done() or acknowledged[0] >= goal)
                least.append(acknowledged[0])
                node.report("snapshot", "-t", str(tag))
        finally:
            stop.set()
        writer.result()
    for tag, count in enumerate(least):
        copy = restored(new_node(), node.data_dir / f"snapshots/{tag}")
        a, b = (sorted(k for (k,) in run(copy, f"SELECT k FROM ks.{name}")) for name in "ab")
        assert a == b == list(range(len(a)))
        assert len(a) >= count


def test_a_truncate_is_undone_and_later_writes_still_win(new_node):
    rows = fill(node := new_node())
    run(node, "TRUNCATE ks.t", "DELETE FROM ks.t WHERE k = 5")
    for _ in range(2):
        node.report("import", "ks", "t", automatic(node))
        assert run(node, ALL) == [row for row in rows if row[0] != 5]
    assert len(run(node.start(), "SELECT k FROM ks.t WHERE z = 'z9'")) == 7


def test_a_dropped_keyspace_is_undone_in_place_and_elsewhere(new_node):
    rows = fill(node := new_node())
    run(node, "DROP KEYSPACE ks")
    snapshot = automatic(node.start())
    assert run(restored(new_node(), snapshot), ALL) == rows
    run(node, *2 * (snapshot / "schema.cql").read_text().strip().split("\n\n"))
    for table in ["t", "hits"]:
        node.report("import", "ks", table, snapshot)
    assert run(node, ALL) == rows
    assert run(node, "UPDATE ks.hits SET n = n + 1 WHERE k = 1", "SELECT n FROM ks.hits") == [(6,)]


def test_import_matches_columns_by_name_and_refuses_what_does_not_fit(new_node):
    rows = fill(node := new_node())
    run(node, "ALTER TABLE ks.t DROP tags", "ALTER TABLE ks.t ADD tags set<text>", "DROP TABLE ks.t")
    (directory,) = automatic(node).glob("tables/*")
    columns = "k int, c int, a int, s int static, tags set<text>, at frozen<point>"
    for definition, fault in [
        (f"({columns}, PRIMARY KEY (k, c))", "lacks the snapshot's column z"),
        (f"({columns}, z int, PRIMARY KEY (k, c))", "Column z of ks.t has another type"),
        (f"({columns}, z text, PRIMARY KEY (c, k))", "primary key"),
        (f"({columns}, z text, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC)", "primary key"),
    ]:
        run(node, f"CREATE TABLE ks.t {definition}")
        assert fault in refusal(node.operate("import", "ks", "t", directory))
        assert run(node, "SELECT * FROM ks.t") == []
        run(node, "DROP TABLE ks.t")
    run(node, f"CREATE TABLE ks.t ({columns}, PRIMARY KEY (k, c))", "ALTER TABLE ks.t ADD z text")
    node.report("import", "ks", "t", directory)
    assert run(node, ALL) == [(*row[:4], None, *row[5:]) for row in rows]


def test_a_restore_finds_every_disk_and_refuses_what_is_not_complete(new_node, tmp_path):
    disks = [tmp_path / name for name in ("one", "two", "three")]
    rows = fill(node := new_node(data_file_directories=",".join(map(str, disks))))
    node.report("snapshot", "-t", "all")
    parts = [disk / "snapshots/all" for disk in disks]
    assert all(list(part.rglob("*.sst")) for part in parts)
    for part in [parts[1], node.data_dir / "snapshots/all"]:
        assert run(restored(new_node(), part), ALL) == rows

    moved, target = Path(shutil.copytree(parts[2], tmp_path / "moved")), new_node()
    for file in [next(moved.rglob("*.sst")), moved / "manifest"]:
        content = file.read_bytes()
        for damaged in [content[:-1], bytes([content[0] ^ 1]) + content[1:]]:
            file.write_bytes(damaged)
            assert file.name in refusal(restore(target, moved))
        file.unlink()
        assert "not a complete snapshot" in refusal(restore(target, moved))
        file.write_bytes(content)
    shutil.rmtree(parts[2])
    assert str(parts[2]) in refusal(restore(target, parts[0]))
    assert "incomplete" in node.report("listsnapshots")[0]["state"]
    assert "data directory" in refusal(restore(target, node.data_dir))
    assert not target.data_dir.exists()
    assert run(restored(target, parts[0], moved), ALL) == rows
    assert "is not empty" in refusal(restore(target, parts[0], moved))


@pytest.mark.parametrize("tag", ["", ".", "..", "../tables", "a/b", "a\nb", "x" * 256])
def test_a_tag_stays_inside_its_directory(node, tag):
    for verb in ["snapshot", "clearsnapshot"]:
        assert "napshot name" in refusal(node.operate(verb, "-t", tag))


def test_snapshots_are_selected_and_cleared_as_with_nodetool(new_node):
    fill(node := new_node())
    other = f"CREATE KEYSPACE other WITH replication = {REPLICATION}"
    run(node, other, "CREATE TABLE other.u (k int PRIMARY KEY)", "INSERT INTO other.u (k) VALUES (1)")

    def listed():
        snapshots = node.report("listsnapshots")
        return {each["tag"]: [table["table"] for table in each["tables"]] for each in snapshots}

    node.report("snapshot", "-t", "it's all")
    node.report("snapshot", "-t", "one", "--table", "hits", "ks")
    node.report("snapshot", "-t", "two", "--kt-list", "ks.t,other.u")
    assert "already exists" in refusal(node.operate("snapshot", "-t", "one"))
    assert "does not exist" in refusal(node.operate("snapshot", "-t", "none", "missing"))
    assert "automatic" in refusal(node.operate("snapshot", "-t", "auto-1-mine"))
    assert node.operate("clearsnapshot").returncode > 0
    assert listed() == {"it's all": ["hits", "t", "u"], "one": ["hits"], "two": ["t", "u"]}
    node.report("clearsnapshot", "--all", "--", "ks")
    assert listed() == {"it's all": ["u"], "two": ["u"]}
    assert len(list(node.data_dir.glob("snapshots/**/*.sst"))) == 2
    assert run(restored(new_node(), node.data_dir / "snapshots/two"), "SELECT k FROM other.u") == [(1,)]
    node.stop()
    node.report("clearsnapshot", "--all")
    assert listed() == {}


def test_a_ttl_sets_when_a_snapshot_expires(new_node):
    fill(node := new_node())
    node.report("snapshot", "-t", "brief", "--ttl", "3h")
    assert "at least 60 seconds" in refusal(node.operate("snapshot", "--ttl", "59s"))
    assert "with a unit" in refusal(node.operate("snapshot", "--ttl", "3"))
    (snapshot,) = node.report("listsnapshots")
    assert snapshot["expires"] - snapshot["created"] == 3 * 3600


def test_automatic_snapshots_expire_or_are_not_kept(new_node):
    fill(node := new_node())
    run(node, "TRUNCATE ks.t")
    snapshot = automatic(node)
    node.settings = {"auto_snapshot_ttl": "1s", "auto_snapshot": "false"}
    eventually(lambda: node.start() and not node.report("listsnapshots"))
    assert not snapshot.exists()
    node.settings = {"auto_snapshot": "false"}
    node.start().flush()
    run(node, "DROP KEYSPACE ks")
    eventually(lambda: not list(node.data_dir.rglob("*.sst")))
