"""The storage engine from outside: disks, codecs, late writes, and reads that must not hold up others."""

import itertools
import os
import random
import subprocess
from pathlib import Path

import pytest
from support import NO_COMPACTION, batches, eventually
from support.wire import query

CODECS = {
    "none": "{'enabled': 'false'}",
    "lz4": "{'class': 'LZ4Compressor'}",
    "snappy": "{'class': 'SnappyCompressor'}",
    "zstd": "{'class': 'ZstdCompressor'}",
}


def create(connection, table, options=NO_COMPACTION):
    connection.execute(f"CREATE TABLE {table} (p int, c int, v text, PRIMARY KEY (p, c)) WITH {options}")


def insert(connection, table, rows):
    for batch in batches((f"INSERT INTO {table} (p, c, v) VALUES {row}" for row in rows), 100):
        connection.execute(batch)


def noise(count):
    """Rows of one partition that no codec shrinks much."""
    source = random.Random(0)
    return [(0, c, source.randbytes(100).hex()) for c in range(count)]


def size(directory, pattern="*"):
    return sum(file.stat().st_size for file in directory.glob(f"tables/{pattern}/*.sst"))


def order_of_replies(connection, *statements):
    """Sends the statements in one write, each on the stream of its position."""
    frames = [query(text, stream=stream) for stream, text in enumerate(statements)]
    connection.socket.sendall(b"".join(frames))
    replies = [connection.receive() for _ in statements]
    return [(reply.stream, reply.decode().parsed_rows) for reply in replies]


def test_data_directories_fill_evenly(new_node, tmp_path):
    disks, rows = [tmp_path / name for name in "abc"], noise(3000)
    node = new_node(data_file_directories=",".join(map(str, disks)), sstable_size="32KiB").start()

    def check(connection):
        sizes = [size(disk) for disk in disks]
        assert min(sizes) > 0.6 * max(sizes)
        assert not node.sstables()
        assert connection.execute("SELECT * FROM t") == rows

    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        for part in range(3):
            insert(connection, "t", rows[part::3])
            node.flush()
        check(connection)
        node.compact()
        check(connection)
    with node.start().connect("ks") as connection:
        check(connection)


@pytest.mark.parametrize("sync", ["group", "periodic"])
def test_a_bulk_load_is_compacted_unread_and_then_reads_back_whole(new_node, sync):
    """Such a table's files go past the kernel's cache in chunks, and these rows lie across their ends."""
    source = random.Random(0)
    rows = [(0, c, source.randbytes(source.randrange(200_000)).hex()) for c in range(40)]
    node = new_node(commitlog_sync=sync).start()
    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        for part in range(2):
            for row in rows[part::2]:
                connection.execute(f"INSERT INTO t (p, c, v) VALUES {row}")
            node.flush()
        node.compact()
        assert [file.stat().st_size > 4 << 20 for file in node.sstables()] == [True]
        assert connection.execute("SELECT * FROM t") == rows


def test_each_codec_survives_a_restart_and_a_change_of_codec(new_node):
    node, rows = new_node().start(), [(c % 3, c, f"row {c} " + "la" * 100) for c in range(300)]
    with node.in_keyspace("ks") as connection:
        for name, codec in CODECS.items():
            create(connection, name + "_t", f"compression = {codec}")
            insert(connection, name + "_t", rows)
    node.flush()
    sizes = {name: size(node.data_dir, f"ks.{name}_t-*") for name in CODECS}
    plain = sizes.pop("none")
    assert all(0 < packed < plain / 3 for packed in sizes.values()), sizes
    assert len(set(sizes.values())) == len(sizes), "two tables have one codec"

    with node.start().connect("ks") as connection:
        for name in CODECS:
            connection.execute(f"ALTER TABLE {name}_t WITH compression = {CODECS['zstd']}")
            assert sorted(connection.execute(f"SELECT * FROM {name}_t")) == sorted(rows)
    node.compact()
    assert size(node.data_dir, "ks.none_t-*") < plain / 3
    with node.start().connect("ks") as connection:
        for name in CODECS:
            assert sorted(connection.execute(f"SELECT * FROM {name}_t")) == sorted(rows)


def test_a_slice_of_recent_rows_opens_only_the_files_that_can_hold_it(new_node):
    node, rows = new_node().start(), noise(500)
    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        for batch in itertools.batched(rows, 100, strict=True):
            insert(connection, "t", batch)
            node.flush()
        for clause, expected, files in [
            ("c >= 450", rows[450:], 1),
            ("c >= 350 ORDER BY c DESC", rows[:349:-1], 2),
            ("c = 250", rows[250:251], 1),
            ("c >= 500", [], 0),
            ("c >= 0", rows, 5),
        ]:
            before = node.metric("ilion_sstables_per_read_sum")
            assert connection.execute(f"SELECT * FROM t WHERE p = 0 AND {clause}") == expected
            assert node.metric("ilion_sstables_per_read_sum") - before == files, clause


@pytest.mark.parametrize("between", ["nothing", "flush", "compact", "restart"])
def test_a_back_dated_write_neither_replaces_nor_revives(new_node, between):
    node = new_node().start()

    def shift():
        if between == "restart":
            node.start()
        elif between != "nothing":
            node.flush()
        if between == "compact":
            node.compact()

    def contents():
        with node.connect("ks") as connection:
            return sorted(connection.execute("SELECT * FROM t"))

    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        insert(connection, "t", [(0, c, "live") for c in range(100)] + [(1, 0, "live")])
        connection.execute("DELETE v FROM t WHERE p = 0 AND c = 1")
        connection.execute(f"DELETE FROM t WHERE p = 0 AND c IN {tuple(range(2, 50))}")
        connection.execute(f"DELETE FROM t WHERE p = 0 AND c IN {tuple(range(-100, 0, 2))}")
        connection.execute("DELETE FROM t WHERE p = 0 AND c >= 50")
        connection.execute("DELETE FROM t WHERE p = 1")
    shift()
    survivors = [(0, 0, "live"), (0, 1, None)]
    assert contents() == survivors

    with node.connect("ks") as connection:
        for key in [(0, 0), (0, 1), (0, 20), (0, 70), (0, 200), (1, 0), (1, 5), (0, -50), (0, -51), (2, 0)]:
            connection.execute(f"INSERT INTO t (p, c, v) VALUES {(*key, 'late')} USING TIMESTAMP 1")
    # Row -51 lies between deleted rows, and no deletion covers it.
    expected = [(0, -51, "late"), *survivors, (2, 0, "late")]
    assert contents() == expected
    shift()
    assert contents() == expected


def test_an_overwritten_list_keeps_one_deletion_and_never_warns(new_node):
    node = new_node(tombstone_warn_threshold=2, tombstone_failure_threshold=2).start()
    with node.in_keyspace("ks") as connection:
        connection.execute(f"CREATE TABLE t (id int PRIMARY KEY, stops list<int>) WITH {NO_COMPACTION}")
        for version in range(1, 201):
            connection.execute(f"INSERT INTO t (id, stops) VALUES (1, [{version}, 0])")
            if version % 40 == 0:
                node.flush()
            reply = connection.call(query("SELECT stops FROM t WHERE id = 1")).decode()
            assert (reply.parsed_rows, reply.warnings) == ([([version, 0],)], None)


def test_truncate_frees_the_space_when_no_snapshot_is_wanted(new_node):
    node = new_node(auto_snapshot="false").start()
    with node.in_keyspace("ks") as connection:
        for statement in ["TRUNCATE t", "DROP TABLE t"]:
            connection.execute("CREATE TABLE IF NOT EXISTS t (p int, c int, v text, PRIMARY KEY (p, c))")
            insert(connection, "t", noise(100))
            node.flush()
            assert node.sstables()
            connection.execute(statement)
            eventually(
                lambda: (
                    not any(name.endswith(".sst") for *_, names in os.walk(node.data_dir) for name in names)
                )
            )


def test_huge_pages_need_a_large_memory_limit_and_much_data(new_node):
    def may_use_them(node):
        return "THP_enabled:\t1" in Path(f"/proc/{node.process.pid}/status").read_text()

    # The small node is filled first, so it has had the longer time to turn to them.
    small, large = (new_node(memory_limit=limit).start() for limit in ("256MiB", "1GiB"))
    for node in small, large:
        assert not may_use_them(node)
        with node.in_keyspace("ks") as connection:
            create(connection, "t")
            for p in range(20):
                connection.execute(f"INSERT INTO t (p, c, v) VALUES ({p}, 0, '{'x' * (1 << 20)}')")
    eventually(lambda: may_use_them(large))
    assert not may_use_them(small)


def test_a_long_scan_does_not_hold_up_its_connection(new_node):
    node, count = new_node().start(), 30_000
    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        insert(connection, "t", [(c % 7, c, "x") for c in range(count)])
        replies = order_of_replies(
            connection, "SELECT count(*) FROM t", "SELECT v FROM t WHERE p = 0 AND c = 0"
        )
    assert replies == [(1, [("x",)]), (0, [(count,)])]


def test_a_cache_miss_does_not_hold_up_its_connection(new_node):
    node, rows = new_node().start(), noise(3000)
    with node.in_keyspace("ks") as connection:
        create(connection, "t")
        insert(connection, "t", rows)
        node.flush()
        select = "SELECT * FROM t WHERE p = 0 AND c = {}".format
        connection.execute(select(0))
        (sstable,) = node.sstables()
        drop_from_page_cache(sstable)
        if subprocess.check_output(["fincore", "--noheadings", "--output=PAGES", sstable]).strip() != b"0":
            pytest.skip("this file system keeps its files in memory")
        # A quick disk can finish a read before the node has stepped aside for it, so many rows are tried.
        overtaken = 0
        for cold in range(100, 3000, 100):
            drop_from_page_cache(sstable)
            replies = order_of_replies(connection, select(cold), select(0))
            assert dict(replies) == {0: [rows[cold]], 1: [rows[0]]}
            overtaken += replies[0][0] == 1
        assert overtaken > 0


def drop_from_page_cache(path):
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
