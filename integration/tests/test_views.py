"""Materialized views, through the driver, under concurrent writes, and with kills, snapshots and scrubs."""

import random

import pytest
from cassandra import InvalidRequest
from support import eventually, in_parallel, rows

TABLE = "CREATE TABLE t (p int, c int, v int, w text, PRIMARY KEY (p, c))"
VIEW = """CREATE MATERIALIZED VIEW by_v AS SELECT * FROM t
    WHERE v IS NOT NULL AND p IS NOT NULL AND c IS NOT NULL PRIMARY KEY (v, p, c)"""


def started(node, *statements):
    with node.start().in_keyspace("k", TABLE, *statements):
        return node


def fill(partitions, width, value=1):
    keys = f"p IN ({', '.join(map(str, partitions))}) AND c IN ({', '.join(map(str, range(width)))})"
    return f"UPDATE t SET v = {value}, w = 'filled' WHERE {keys}"


def view_rows(node):
    """How many rows the view has, which must be those of a filter over its table."""
    with node.connect("k") as connection:
        eventually(lambda: connection.execute("SELECT * FROM system.built_views"))
        table, view = (
            sorted(connection.execute(f"SELECT p, c, v, w, writetime(w) FROM {name}"))
            for name in ("t", "by_v")
        )
    assert view == [row for row in table if row[2] is not None]
    return len(view)


def test_drivers_hear_of_a_view_and_of_what_its_table_does_to_it(session, server, keyspace):
    with server.cluster(schema_event_refresh_window=0) as listener:
        listener.connect()
        session.execute(TABLE)
        session.execute(VIEW)

        def columns():
            view = listener.metadata.keyspaces[keyspace].views.get("by_v")
            return view and list(view.columns)

        eventually(lambda: columns() == ["v", "p", "c", "w"])
        session.execute("ALTER TABLE t ADD x int")
        eventually(lambda: columns() == ["v", "p", "c", "w", "x"])
        assert list(session.cluster.metadata.keyspaces[keyspace].tables["t"].views) == ["by_v"]
        session.execute("DROP MATERIALIZED VIEW by_v")
        eventually(lambda: columns() is None)


@pytest.mark.usefixtures("node")
def test_large_rows_are_shown_and_a_key_that_is_too_long_is_refused(session):
    session.execute("CREATE TABLE notes (id int PRIMARY KEY, title text, body text)")
    session.execute("""CREATE MATERIALIZED VIEW by_title AS SELECT * FROM notes
        WHERE title IS NOT NULL AND id IS NOT NULL PRIMARY KEY (title, id)""")
    insert = "INSERT INTO notes (id, title, body) VALUES (1, %s, %s)"
    for body in ["a" * 100_000, "b" * 100_000, "short"]:
        session.execute(insert, ["title", body])
        assert rows(session, "SELECT body FROM by_title WHERE title = 'title'") == [(body,)]
    with pytest.raises(InvalidRequest, match=r"Key length of 65536 .* in materialized view by_title"):
        session.execute(insert, ["t" * 65_536, "lost"])
    assert rows(session, "SELECT title, body FROM notes") == [("title", "short")]


def test_a_build_survives_a_kill_and_misses_no_concurrent_write(new_node):
    node = started(new_node(), fill(range(60), 100), VIEW)
    node.kill()
    node.start()

    def write(seed):
        dice = random.Random(seed)
        with node.connect("k") as connection:
            for _ in range(100):
                row = f"p = {dice.randrange(60)} AND c {dice.choice('=====>')} {dice.randrange(90, 100)}"
                update = f"UPDATE t SET v = {dice.choice([2, 3, 'null'])} WHERE {row}"
                connection.execute(f"DELETE FROM t WHERE {row}" if ">" in row else update)

    in_parallel(4, write)
    assert 5_000 < view_rows(node) < 6_000


def test_the_deletion_of_a_wide_partition_shows_at_once_and_after_a_kill(new_node):
    # With this limit, some 700 rows make a deletion wide.
    node = started(new_node(memory_limit="64MiB"), VIEW, fill([1, 2], 2_000))
    for partition, left in [(1, 2_000), (2, 0)]:
        with node.connect("k") as connection:
            connection.execute(f"DELETE FROM t WHERE p = {partition}")
        if partition == 2:
            node.kill()
            node.start()
        assert view_rows(node) == left


def test_restore_and_import_keep_a_view_equal_to_its_table(new_node):
    node = started(new_node(), VIEW, fill(range(5), 10), "DELETE FROM t WHERE p = 0")
    (snapshot,) = node.report("snapshot", "--table", "by_v", "k")["directories"]
    copy = new_node()
    assert copy.operate("restore", snapshot).returncode == 0
    assert view_rows(copy.start()) == 40

    with node.connect("k") as connection:
        connection.execute("TRUNCATE t")
        connection.execute(fill([0, 1, 9], 10, value=2).replace("SET", "USING TIMESTAMP 1 SET"))
    node.report("import", "k", "t", snapshot)
    assert view_rows(node) == 50
    assert "Import into its base table" in node.operate("import", "k", "by_v", snapshot).stderr


@pytest.mark.parametrize(("lost", "left"), [("t", 10), ("by_v", 60)])
def test_a_scrub_that_loses_a_file_builds_the_view_again(new_node, lost, left):
    node = started(new_node(), VIEW, fill(range(5), 10))
    node.flush()
    with node.connect("k") as connection:
        connection.execute(fill([9], 10))
    node.stop()
    (sstable,) = node.data_dir.glob(f"tables/k.{lost}-*/*.sst")
    sstable.unlink()
    node.operate("scrub", "--forget-missing")
    assert view_rows(node.start()) == left
