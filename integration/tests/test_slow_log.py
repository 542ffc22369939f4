"""The slow-query log."""

import pytest
from support import REPLICATION
from support.wire import EXECUTE, ONE, PREPARE, RESULT, RefusedError, frame, short, sized

WITH_VALUES = b"\x01"


def test_the_slow_log_tells_what_a_query_met_and_is_bounded(new_node):
    node = new_node().start()
    with node.connect() as connection:
        connection.execute(f"CREATE KEYSPACE k WITH replication = {REPLICATION}")
        connection.execute("CREATE TABLE k.t (p text PRIMARY KEY, v int)")
        connection.execute("INSERT INTO k.t (p, v) VALUES ('two\nlines', null)")
    node.flush()
    node.stop()

    node.settings["slow_query_log_timeout"] = "1ns"
    earlier = len(node.log)
    with node.start().connect("k") as connection:
        read = "SELECT * FROM t WHERE p = 'two\nlines'"
        connection.execute(read)
        with pytest.raises(RefusedError):
            connection.execute("SELECT nothing FROM t")
        for _ in range(200):
            connection.execute(read)
    assert node.metric("ilion_slow_requests_total") == 203
    lines = [line for line in node.log[earlier:].splitlines() if "Slow query" in line]
    assert r"""query="SELECT * FROM t WHERE p = 'two\nlines'" keyspace="k" client=127.0.0.1:""" in lines[1]
    assert lines[1].endswith("live_rows=1 tombstones=1 sstables=1")
    assert lines[2].endswith("failed=true")
    assert len(lines) < 100


def test_the_slow_log_has_the_values_of_a_read_but_not_of_a_write(new_node):
    node = new_node(slow_query_log_timeout="1ns").start()
    with node.connect() as connection:
        connection.execute(f"CREATE KEYSPACE k WITH replication = {REPLICATION}")
        connection.execute("CREATE TABLE k.t (p text PRIMARY KEY)")
        for text, value in [
            ("SELECT * FROM k.t WHERE p = ?", b"sought"),
            ("INSERT INTO k.t (p) VALUES (?)", b"private"),
        ]:
            id = connection.call(frame(PREPARE, sized(text.encode()))).decode().query_id
            body = short(len(id)) + id + ONE + WITH_VALUES + short(1) + sized(value)
            assert connection.call(frame(EXECUTE, body)).opcode == RESULT
    assert """query="SELECT * FROM k.t WHERE p = ?" values="p = 'sought'" client=""" in node.log
    assert node.log.count("INSERT INTO k.t") == 2
    assert "private" not in node.log
    assert "Slow sync of the commit log" in node.log


def test_a_slow_log_of_zero_is_off(new_node):
    node = new_node(slow_query_log_timeout="0").start()
    with node.connect() as connection:
        connection.execute("SELECT * FROM system.local")
    assert "Slow" not in node.log
