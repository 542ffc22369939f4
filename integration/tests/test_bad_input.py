"""Requests that are small beside what they ask for, and names that are not names.

All go to one node, whose memory must stay within its limit. With `--flood-seconds` each must also be
answered within two seconds.
"""

import struct
import time

import pytest
from support import REPLICATION
from support.node import PATIENT, Node
from support.wire import ERROR, ONE, QUERY, RefusedError, frame, query, query_body, sized

MEMORY_LIMIT = 128 << 20
MIB = 1 << 20


def nested(function, depth, inner):
    return f"{function}(" * depth + inner + ")" * depth


@pytest.fixture(scope="module")
def node(binary, tmp_path_factory):
    node = Node(binary, tmp_path_factory.mktemp("capped"), memory_limit=f"{MEMORY_LIMIT}B", **PATIENT)
    try:
        with node.start().in_keyspace("bad") as client:
            client.execute(
                "CREATE TABLE bad.t (k int, c int, v text, d decimal, n varint, l frozen<list<int>>, "
                "PRIMARY KEY (k, c))"
            )
            client.execute(f"CREATE TYPE bad.wordy ({'f' * 60_000} int)")
            client.call(query("INSERT INTO bad.t (k, c, v, d) VALUES (1, 1, ?, 1e999999999)", b'"' * MIB))
        yield node
        assert "panicked" not in node.log
    finally:
        node.kill()


@pytest.fixture
def client(node):
    with node.connect("bad") as client:
        yield client
        assert client.execute("SELECT c FROM t WHERE k = 1") == [(1,)]
    assert node.peak_memory() <= 1.25 * MEMORY_LIMIT


HUGE_VECTOR = "mask_default((vector<float, 6000000>)null)"
EMPTY_VALUES = struct.pack(">i", 100_000) + sized(sized(bytes(4))) * 100_000
SLOW_WITHOUT_OPTIMISATION = {"a value that doubles", "field names for each of many empty values"}
REQUESTS = {
    "a value that doubles": (lambda: query(f"SELECT {nested('to_json', 40, 'v')} FROM t"), "bytes"),
    "field names for each of many empty values": (
        lambda: query("SELECT to_json((frozen<list<wordy>>)?) FROM t", EMPTY_VALUES),
        "longer as JSON",
    ),
    "a long sum of a long value": (lambda: query(f"SELECT {' + '.join(['v'] * 16)} + v + v FROM t"), None),
    "many huge defaults": (lambda: query(f"SELECT {', '.join([HUGE_VECTOR] * 2000)} FROM t"), "memory_limit"),
    "JSON that is all commas": (
        lambda: query(f"UPDATE t SET l = from_json('[{'1,' * 3 * MIB}1]') WHERE k = 2 AND c = 2"),
        "values",
    ),
    "deep JSON": (lambda: query("INSERT INTO t JSON ?", b"[" * 10_000 + b"]" * 10_000), "JSON"),
    "a deep type": (lambda: query(f"CREATE TYPE deep (a {'list<' * 10_000}int{'>' * 10_000})"), "64"),
    "a product of IN": (
        lambda: query(f"DELETE FROM t WHERE k IN {tuple(range(2, 4000))} AND c IN {tuple(range(4000))}"),
        "100000",
    ),
    "a huge exponent": (lambda: query("SELECT d, CAST(d AS varint), CAST(d AS text) FROM t"), None),
    "a huge varint": (lambda: query("SELECT (varint)? * (varint)? FROM t", *[b"\1" * MIB] * 2), "10000"),
    "many digits": (lambda: query(f"UPDATE t SET n = {'9' * MIB} WHERE k = 2 AND c = 2"), "10000"),
    "a list that claims billions": (
        lambda: query("UPDATE t SET l = ? WHERE k = 2 AND c = 2", struct.pack(">i", 2**31 - 1)),
        "Not enough bytes",
    ),
    "a huge paging state": (
        lambda: frame(QUERY, query_body("SELECT * FROM t", ONE + b"\x0c\0\0\0\1" + sized(bytes(15 * MIB)))),
        "paging state",
    ),
    "a huge name": (lambda: query(f'SELECT "{"é" * MIB}" FROM t'), "Undefined column name"),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_is_refused_by_its_cause_or_answered(client, name, pytestconfig):
    if name in SLOW_WITHOUT_OPTIMISATION and pytestconfig.option.flood_seconds is None:
        pytest.skip("runs with --flood-seconds")
    make, cause = REQUESTS[name]
    request, began = make(), time.monotonic()
    reply = client.call(request)
    seconds = time.monotonic() - began
    if cause is None:
        assert reply.opcode != ERROR, reply.error()
    else:
        code, message = reply.error()
        assert (code != 0, cause in message) == (True, True), message[:300]
    assert seconds < 2 or pytestconfig.option.flood_seconds is None


@pytest.mark.parametrize(
    "name", ["../../escaped", "a/b", 'say "hi"', "it's", "nul\0", "two\nlines", " ", "."]
)
def test_an_odd_name_is_refused_or_stays_text(node, client, name):
    quoted = '"' + name.replace('"', '""') + '"'
    for statement in (
        f"CREATE KEYSPACE {quoted} WITH replication = {REPLICATION}",
        f"CREATE TABLE {quoted} (k int PRIMARY KEY)",
        f"CREATE INDEX {quoted} ON t (c)",
    ):
        with pytest.raises(RefusedError, match="name"):
            client.execute(statement)

    client.execute(f"CREATE TABLE odd (k int PRIMARY KEY, {quoted} int)")
    client.execute(f"CREATE INDEX ON odd ({quoted})")
    client.execute(f"INSERT INTO odd (k, {quoted}) VALUES (1, 2)")
    node.flush("bad", "odd")
    assert client.execute(f"SELECT k FROM odd WHERE {quoted} = 2") == [(1,)]
    described = [row[-1] for row in client.execute("DESCRIBE TABLE odd")]
    for statement in ["DROP TABLE odd", *described]:
        client.execute(statement)
    assert [row[-1] for row in client.execute("DESCRIBE TABLE odd")] == described
    client.execute("DROP TABLE odd")
    assert sorted(path.name for path in node.directory.iterdir()) == ["data", "stderr"]
