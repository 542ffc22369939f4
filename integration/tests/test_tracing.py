"""Traces as a driver fetches them: their steps, their bounds, and no password in them."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from cassandra import InvalidRequest
from cassandra.query import UNSET_VALUE, BatchStatement
from support import REPLICATION
from support.wire import TRACING, query


def traced(session, statement, values=None):
    trace = session.execute(statement, values, trace=True).get_query_trace(60)
    return trace, [event.description for event in trace.events]


@pytest.fixture(scope="module")
def table(session):
    session.execute("CREATE TABLE t (p int, c int, v text, b blob, PRIMARY KEY (p, c))")


def test_a_read_shows_its_files_rows_and_tombstones(node, session, keyspace):
    session.execute("CREATE TABLE files (p int, c int, v text, PRIMARY KEY (p, c))")
    session.execute(
        "ALTER TABLE files WITH compaction = {'class': 'LeveledCompactionStrategy', 'enabled': false}"
    )
    for c, value in enumerate([None, None, "kept"]):
        session.execute("INSERT INTO files (p, c, v) VALUES (0, %s, %s)", [c, value])
        if value is None:
            node.flush(keyspace, "files")
    names = [path.name for path in node.sstables() if f"{keyspace}.files-" in str(path)]

    select = "SELECT * FROM files WHERE p = 0"
    trace, steps = traced(session, select)
    assert steps[-5:] == [
        f"Parsing {select}",
        "Preparing statement",
        f"Executing single-partition query on {keyspace}.files",
        f"Merged data from memtables and 2 sstables: {', '.join(names)}",
        "Read 3 live rows and 2 tombstone cells",
    ]
    assert (trace.request_type, trace.client) == ("Execute CQL3 query", "127.0.0.1")
    assert dict(trace.parameters) == {
        "query": select,
        "consistency_level": "LOCAL_ONE",
        "serial_consistency_level": "SERIAL",
        "page_size": "5000",
    }
    assert abs(trace.started_at.replace(tzinfo=UTC) - datetime.now(UTC)) < timedelta(minutes=10)
    times = [event.source_elapsed for event in trace.events] + [trace.duration]
    assert times == sorted(times)


def test_a_scan_names_every_file_of_a_run(new_node):
    node = new_node(sstable_size="4KiB", sstable_block_size="1KiB").start()
    with node.cluster() as cluster:
        session = cluster.connect()
        session.execute(f"CREATE KEYSPACE k WITH replication = {REPLICATION}")
        session.execute("CREATE TABLE k.t (p int PRIMARY KEY, v text) WITH compression = {'enabled': false}")
        for p in range(12):
            session.execute("INSERT INTO k.t (p, v) VALUES (%s, %s)", [p, "x" * 2000])
        node.flush()
        names = [path.name for path in node.sstables()]
        assert len(names) > 1
        _, steps = traced(session, "SELECT p FROM k.t")
        assert f"Merged data from memtables and {len(names)} sstables: {', '.join(names)}" in steps


def test_a_prepared_write_shows_its_values_and_its_wait(node, session, table):
    insert = session.prepare("INSERT INTO t (p, c, v, b) VALUES (?, ?, ?, ?)")
    trace, steps = traced(session, insert, [1, 2, "it's", bytes(100_000)])
    assert trace.request_type == "Execute CQL3 prepared query"
    assert {name: value for name, value in trace.parameters.items() if name.startswith("bound")} == {
        "bound_var_0_p": "1",
        "bound_var_1_c": "2",
        "bound_var_2_v": "'it''s'",
        "bound_var_3_b": "<100000 bytes>",
    }
    assert steps[0].startswith("Started again off the network thread")
    assert steps[1:] == [
        "Appended to the commit log, and added to the memtables",
        "Waited for the commit log",
    ]

    batch = BatchStatement().add(insert, [1, 3, None, UNSET_VALUE]).add("DELETE FROM t WHERE p = 2")
    trace, _ = traced(session, batch)
    assert trace.parameters["query"] == f"{insert.query_string}; DELETE FROM t WHERE p = 2;"


def test_a_long_trace_is_cut_and_says_so(node, session, table):
    _, steps = traced(session, f"SELECT * FROM t WHERE p IN ({', '.join(map(str, range(10, 1010)))})")
    assert len(steps) == 257
    assert re.match(r"Left out \d+ more steps", steps[-1])


def test_a_failed_request_has_a_trace(node, session):
    future = session.execute_async("SELECT * FROM missing", trace=True)
    with pytest.raises(InvalidRequest):
        future.result()
    assert future.get_query_trace(60).events[-1].description == "Failed: table missing does not exist"


@pytest.mark.parametrize("version", [3, 4, 5])
@pytest.mark.parametrize("compression", [False, "lz4"])
def test_a_trace_goes_with_warnings_and_compression(node, keyspace, table, version, compression):
    with node.cluster(protocol_version=version, compression=compression) as cluster:
        select = f"SELECT count(*), (text) '{'a' * 500}' FROM t WHERE p IN (-1, -2)"
        result = cluster.connect(keyspace).execute(select, trace=True)
        assert tuple(result.one()) == (0, "a" * 500)
        assert bool(result.response_future.warnings) == (version > 3)
        assert result.get_query_trace(60).parameters["query"] == select


def test_the_oldest_traces_make_room(new_node):
    with new_node(memory_limit="16MiB").start().connect() as connection:
        request = query(f"SELECT (text) '{'a' * 4000}' FROM system.local", flags=TRACING)
        ids = [connection.call(request).decode().trace_id for _ in range(40)]
        kept = {id for (id,) in connection.execute("SELECT session_id FROM system_traces.sessions")}
        assert 1 < len(kept) <= (64 << 10) // 4000
        assert kept == set(ids[-len(kept) :])
        assert {id for (id,) in connection.execute("SELECT session_id FROM system_traces.events")} == kept


def test_no_password_reaches_a_trace_or_the_log(new_node):
    node = new_node(slow_query_log_timeout="1ns").start()
    statements = [
        "CREATE ROLE ada WITH PASSWORD = 'hunter2' AND LOGIN = true",
        "ALTER USER ada WITH PASSWORD 'hunter2'",
        "CREATE ROLE ada WITH PASWORD = 'hunter2'",
        # The text is cut inside this password.
        f"CREATE ROLE ada {' ' * 4050} WITH PASSWORD = '{'hunter2' * 10}'",
    ]
    with node.connect() as connection:
        for statement in statements:
            connection.call(query(statement, flags=TRACING))
        traces = [
            connection.execute(f"SELECT * FROM system_traces.{name}") for name in ["sessions", "events"]
        ]
    for record in [*map(str, traces), node.log]:
        assert record.count(" ada") >= len(statements)
        assert "hunter2" not in record
