"""The Python driver's features, one by one."""

import datetime
import random
import uuid
from decimal import Decimal
from itertools import product

import pytest
from cassandra import AlreadyExists, ConsistencyLevel, InvalidRequest, ReadFailure, Unavailable
from cassandra.cluster import NoHostAvailable
from cassandra.metadata import Murmur3Token
from cassandra.policies import ConstantReconnectionPolicy, FallthroughRetryPolicy
from cassandra.query import UNSET_VALUE, BatchStatement, BatchType, SimpleStatement
from cassandra.util import Date, Duration, Time
from support import REPLICATION, eventually, rows


@pytest.fixture(scope="module", autouse=True)
def pairs(session):
    session.execute("CREATE TABLE pairs (p text, c int, v text, PRIMARY KEY (p, c))")


def test_settles_on_version_5(node):
    with node.cluster() as cluster:
        cluster.connect()
        assert cluster.protocol_version == 5


def test_reads_schema_metadata(server, session, keyspace):
    session.execute("CREATE TYPE address (street text, zip int)")
    session.execute("""CREATE TABLE people (org int, team text, joined timestamp, name text,
        motto text STATIC, home frozen<address>, phones map<text, frozen<list<int>>>,
        PRIMARY KEY ((org, team), joined, name))
        WITH CLUSTERING ORDER BY (joined DESC, name ASC) AND gc_grace_seconds = 60 AND comment = 'staff'""")
    session.execute("CREATE INDEX by_phone ON people (keys(phones))")
    with server.cluster() as cluster:
        cluster.connect()
        keyspaces = cluster.metadata.keyspaces

    assert "local" in keyspaces["system"].tables
    assert keyspaces[keyspace].replication_strategy.replication_factor == 1
    assert keyspaces[keyspace].user_types["address"].field_types == ["text", "int"]
    table = keyspaces[keyspace].tables["people"]
    assert [column.name for column in table.partition_key] == ["org", "team"]
    assert [(c.name, c.is_reversed) for c in table.clustering_key] == [("joined", True), ("name", False)]
    assert [column.name for column in table.columns.values() if column.is_static] == ["motto"]
    assert table.columns["phones"].cql_type == "map<text, frozen<list<int>>>"
    assert table.columns["home"].cql_type == "frozen<address>"
    assert (table.options["gc_grace_seconds"], table.options["comment"]) == (60, "staff")
    assert table.indexes["by_phone"].index_options == {"target": "keys(phones)"}
    assert not table.is_compact_storage


def test_routes_by_the_token_that_the_server_computes(session, keyspace):
    session.execute("CREATE TABLE routed (a blob, b text, v int, PRIMARY KEY ((a, b)))")
    insert = session.prepare("INSERT INTO routed (v, b, a) VALUES (?, ?, ?)")
    assert insert.routing_key_indexes == [2, 1]
    metadata, generator, expected = session.cluster.metadata, random.Random(1), []
    # Every length of the hash's tail, with bytes above 127, which Cassandra's Murmur3 sign-extends.
    for length in range(40):
        bound = insert.bind([length, "é", generator.randbytes(length)])
        assert metadata.get_replicas(keyspace, bound.routing_key) == metadata.all_hosts()
        session.execute(bound)
        expected.append((Murmur3Token.hash_fn(bound.routing_key), length))
    expected.sort()
    assert rows(session, "SELECT token(a, b), v FROM routed") == expected
    ranged = session.prepare("SELECT token(a, b), v FROM routed WHERE token(a, b) > ? AND token(a, b) <= ?")
    assert rows(session, ranged, [expected[9][0], expected[20][0]]) == expected[10:21]


@pytest.mark.parametrize(
    ("version", "compression"), [*product([3, 4, 5], [False, "lz4"]), (3, "snappy"), (4, "snappy")]
)
def test_speaks_each_version_with_each_compression(server, keyspace, version, compression):
    key = f"{version} {compression}"
    texts = ["", "repeat " * 50_000, random.Random(2).randbytes(100_000).hex()]
    with server.cluster(protocol_version=version, compression=compression) as cluster:
        session = cluster.connect(keyspace)
        insert = session.prepare("INSERT INTO pairs (p, c, v) VALUES (?, ?, ?)")
        for c, text in enumerate(texts):
            session.execute(insert, [key, c, text])
        session.execute(BatchStatement().add(insert, [key, 3, None]))
        select = SimpleStatement("SELECT v FROM pairs WHERE p = %s", fetch_size=3)
        assert [row.v for row in session.execute(select, [key])] == [*texts, None]


def test_binds_and_returns_every_type(session):
    values = {
        "ascii": "abc",
        "bigint": -(2**63),
        "blob": b"\x00\xff",
        "boolean": False,
        "date": Date(-(2**31)),
        "decimal": Decimal("-1.500E+40"),
        "double": 5e-324,
        "duration": Duration(-1, -2, -3),
        "float": 1.5,
        "inet": "::1",
        "int": -1,
        "smallint": 32767,
        "text": "\0 🙂",
        "time": Time(86_399_999_999_999),
        "timestamp": datetime.datetime(1901, 2, 3, 4, 5, 6, 7000),
        "timeuuid": uuid.UUID("5b6962dd-3f90-11e9-8000-00000000002a"),
        "tinyint": -128,
        "uuid": uuid.UUID(int=2**128 - 1),
        "varint": -(7**200),
        "list<text>": ["b", "", "b"],
        "set<int>": {-1, 0, 1},
        "map<text, frozen<set<int>>>": {"k": {1}},
        "tuple<int, text, blob>": (1, None, b""),
        "vector<float, 3>": [1.0, 0.0, -2.5],
    }
    names = [f"c{index}" for index in range(len(values))]
    columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, values, strict=True))
    session.execute(f"CREATE TABLE typed (id int PRIMARY KEY, {columns})")
    insert = f"INSERT INTO typed (id, {', '.join(names)}) VALUES (1{', ?' * len(names)})"
    session.execute(session.prepare(insert), list(values.values()))
    assert rows(session, f"SELECT {', '.join(names)} FROM typed") == [tuple(values.values())]


def test_runs_200_requests_at_once_on_one_connection(session):
    (pool,) = session.get_pools()
    assert pool.open_count == 1
    insert = session.prepare("INSERT INTO pairs (p, c, v) VALUES ('many', ?, ?)")
    select = session.prepare("SELECT v FROM pairs WHERE p = 'many' AND c = ?")
    for write in [session.execute_async(insert, [c, f"v{c}"]) for c in range(200)]:
        write.result()
    reads = [session.execute_async(select, [c]) for c in range(200)]
    assert [read.result().one().v for read in reads] == [f"v{c}" for c in range(200)]


def test_resumes_paging_in_another_session(server, session, keyspace):
    for c in range(25):
        session.execute("INSERT INTO pairs (p, c) VALUES ('paged', %s)", [c])
    select = SimpleStatement("SELECT c FROM pairs WHERE p = 'paged'", fetch_size=10)
    first = session.execute(select)
    assert [row.c for row in first.current_rows] == list(range(10))
    with server.cluster() as cluster:
        rest = cluster.connect(keyspace).execute(select, paging_state=first.paging_state)
        assert [row.c for row in rest] == list(range(10, 25))


def test_tells_named_null_and_unset_values_apart(session):
    insert = session.prepare("INSERT INTO pairs (p, c, v) VALUES ('bound', :row, :text) USING TTL :ttl")
    session.execute(insert, {"row": 1, "text": "kept", "ttl": 0})
    session.execute(insert, {"row": 1, "text": UNSET_VALUE})
    session.execute(insert, {"row": 2, "text": "lost"})
    session.execute(insert, {"row": 2, "text": None})
    select = "SELECT c, v, ttl(v) FROM pairs WHERE p = 'bound'"
    assert rows(session, select) == [(1, "kept", None), (2, None, None)]


def test_client_timestamps_decide_which_write_wins(server, keyspace):
    clock = iter([2_000, 1_000, 3_000, 0])
    with server.cluster(timestamp_generator=lambda: next(clock)) as cluster:
        session, insert = (
            cluster.connect(),
            f"INSERT INTO {keyspace}.pairs (p, c, v) VALUES ('timed', %s, %s)",
        )
        session.execute(insert, [1, "newer"])
        session.execute(insert, [1, "older"])
        session.execute(BatchStatement().add(insert, [2, "batched"]))
        select = f"SELECT v, writetime(v) FROM {keyspace}.pairs WHERE p = 'timed'"
        assert rows(session, select) == [("newer", 2_000), ("batched", 3_000)]


@pytest.mark.parametrize("kind", [BatchType.LOGGED, BatchType.UNLOGGED], ids=str)
def test_one_bad_statement_undoes_a_batch(session, kind):
    insert = session.prepare("INSERT INTO pairs (p, c) VALUES (?, ?)")
    batch = BatchStatement(kind).add(insert, ["undone", 1]).add(insert, ["other", None])
    with pytest.raises(InvalidRequest, match="null value .* c"):
        session.execute(batch)
    assert rows(session, "SELECT * FROM pairs WHERE p = 'undone'") == []


def test_another_client_hears_of_schema_changes(server, session, keyspace):
    with server.cluster(schema_event_refresh_window=0) as listener:
        listener.connect()

        def columns():
            table = listener.metadata.keyspaces[keyspace].tables.get("announced")
            return table and list(table.columns)

        session.execute("CREATE TABLE announced (id int PRIMARY KEY)")
        eventually(lambda: columns() == ["id"])
        session.execute("ALTER TABLE announced ADD note text")
        eventually(lambda: columns() == ["id", "note"])
        session.execute("DROP TABLE announced")
        eventually(lambda: columns() is None)


def test_prepared_statements_follow_an_alter(session):
    session.execute("CREATE TABLE altered (id int PRIMARY KEY, m text)")
    insert = session.prepare("INSERT INTO altered (id, m) VALUES (?, ?)")
    select = session.prepare("SELECT * FROM altered WHERE id = ?")
    session.execute(insert, [1, "m"])
    assert session.execute(select, [1]).one()._asdict() == {"id": 1, "m": "m"}

    # The new column sorts before the old one, so stale positions would show.
    session.execute("ALTER TABLE altered ADD a int")
    session.execute("UPDATE altered SET a = 7 WHERE id = 1")
    session.execute(insert, [1, "again"])
    assert session.execute(select, [1]).one()._asdict() == {"id": 1, "a": 7, "m": "again"}

    session.execute("ALTER TABLE altered DROP m")
    assert session.execute(select, [1]).one()._asdict() == {"id": 1, "a": 7}
    with pytest.raises(InvalidRequest, match="Undefined column name m"):
        session.execute(insert, [1, "gone"])

    session.execute("DROP TABLE altered")
    session.execute("CREATE TABLE altered (id int PRIMARY KEY, m text)")
    assert rows(session, select, [1]) == []
    session.execute(BatchStatement().add(insert, [1, "new table"]))
    assert rows(session, select, [1]) == [(1, "new table")]


def test_prepared_statements_outlive_a_restart(new_node):
    node = new_node().start()
    retry = ConstantReconnectionPolicy(0.05, max_attempts=None)
    with node.cluster(reconnection_policy=retry, reprepare_on_up=False, idle_heartbeat_interval=1) as cluster:
        session = cluster.connect()
        session.execute(f"CREATE KEYSPACE k WITH replication = {REPLICATION}")
        session.execute("CREATE TABLE k.t (id int PRIMARY KEY)")
        session.execute("INSERT INTO k.t (id) VALUES (1)")
        select = session.prepare("SELECT id FROM k.t WHERE id = ?")
        node.arguments = node.serve_arguments(["--port", str(node.port), "--metrics-port", "0"])
        node.start()

        def answer():
            try:
                return rows(session, select, [1])
            except NoHostAvailable:
                return None

        assert eventually(answer) == [(1,)]


def test_errors_arrive_as_the_drivers_own_exceptions(session, keyspace):
    with pytest.raises(AlreadyExists) as exists:
        session.execute("CREATE TABLE pairs (id int PRIMARY KEY)")
    assert (exists.value.keyspace, exists.value.table) == (keyspace, "pairs")

    select = SimpleStatement("SELECT * FROM pairs WHERE p = 'none'", FallthroughRetryPolicy())
    select.consistency_level = ConsistencyLevel.ALL
    assert rows(session, select) == []
    select.consistency_level = ConsistencyLevel.TWO
    with pytest.raises(Unavailable) as unavailable:
        session.execute(select)
    assert (unavailable.value.required_replicas, unavailable.value.alive_replicas) == (2, 1)


def test_tombstones_warn_and_then_fail(new_session):
    table = "CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c))"
    session = new_session(table, tombstone_warn_threshold=3, tombstone_failure_threshold=6)
    for c in range(7):
        session.execute("INSERT INTO k.t (p, c, v) VALUES (0, %s, null)", [c])

    assert not session.execute("SELECT * FROM k.t WHERE p = 0 LIMIT 3").response_future.warnings
    (warning,) = session.execute("SELECT * FROM k.t WHERE p = 0 LIMIT 4").response_future.warnings
    assert warning.startswith("Read 4 live rows and 4 tombstone cells for query SELECT * FROM k.t")
    with pytest.raises(ReadFailure, match="READ_TOO_MANY_TOMBSTONES") as failure:
        session.execute("SELECT * FROM k.t WHERE p = 0")
    assert failure.value.error_code_map == {"127.0.0.1": 1}
