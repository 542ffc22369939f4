"""Requests that ask for far more memory than they take themselves, and clients that do not read."""

import struct
from contextlib import ExitStack

import pytest
from support.node import PATIENT
from support.wire import (
    ERROR,
    INVALID,
    ONE,
    OVERLOADED,
    QUERY,
    RESULT,
    RefusedError,
    frame,
    query,
    query_body,
    sized,
)

ROWS, ROW_BYTES = 300, 50_000


@pytest.fixture
def small(new_node):
    """A node of 64 MiB, and a connection to it."""
    node = new_node(memory_limit="64MiB", commitlog_sync="periodic", **PATIENT).start()
    with node.in_keyspace("load") as client:
        client.execute("CREATE TABLE t (k int, c int, v blob, l list<int>, PRIMARY KEY (k, c))")
        yield node, client


def pages(client, text):
    """The rows of each page, where one page has room for them all."""
    parameters = ONE + b"\x04" + struct.pack(">i", 5000)
    request = parameters
    while True:
        result = client.call(frame(QUERY, query_body(text, request))).decode()
        yield result.parsed_rows
        if not result.paging_state:
            return
        request = ONE + b"\x0c" + parameters[3:] + sized(result.paging_state)


def test_unsent_results_share_one_budget(small):
    node, client = small
    for number in range(ROWS):
        insert = query(f"INSERT INTO t (k, c, v) VALUES (1, {number}, ?)", bytes(ROW_BYTES))
        assert client.call(insert).opcode == RESULT
    everything = "SELECT c, v FROM t"

    with node.connect("load") as deaf:
        deaf.socket.sendall(query(everything))
        assert deaf.incoming.peek(1), "the result is built, and more than the socket holds"
        code, message = client.call(query(everything)).error()
        assert (code, "memory_limit" in message) == (OVERLOADED, True)
        short_pages = list(pages(client, everything))
        assert len(short_pages) > 1
        assert [c for page in short_pages for c, _ in page] == list(range(ROWS))
        assert len(deaf.receive().decode().parsed_rows) == ROWS
        deaf.execute("SELECT c FROM t LIMIT 1")

    assert len(client.execute(everything)) == ROWS
    assert len(list(pages(client, everything))) == 1


def test_a_request_that_would_swell_past_its_share_is_refused(small):
    _, client = small
    count = 1_600_000
    with pytest.raises(RefusedError, match="memory_limit allows one request"):
        client.execute(f"SELECT * FROM t WHERE k IN ({'1,' * (count // 4)}1)")
    elements = struct.pack(">i", count) + sized(bytes(4)) * count
    code, message = client.call(query("INSERT INTO t (k, c, l) VALUES (1, 1, ?)", elements)).error()
    assert (code, "memory_limit allows one request" in message) == (INVALID, True)
    assert client.execute("SELECT * FROM t") == []


def test_more_connections_than_may_keep_buffers_are_answered(small):
    node, _ = small
    with ExitStack() as stack:
        clients = [stack.enter_context(node.connect("load")) for _ in range(12)]
        for size in (30_000, 10, 100_000):
            for number, client in enumerate(clients):
                value = bytes([number]) * size
                assert client.call(query("INSERT INTO t (k, c, v) VALUES (1, 1, ?)", value)).opcode != ERROR
                assert client.execute("SELECT v FROM t") == [(value,)]


def test_computed_values_share_the_budget(small):
    node, client = small
    assert client.call(query("INSERT INTO t (k, c, v) VALUES (1, 1, ?)", bytes(40_000))).opcode == RESULT
    client.execute("CREATE TABLE lists (l frozen<list<int>> PRIMARY KEY)")
    # Each has a result of a few bytes, and megabytes on the way to it.
    computing = [
        f"SELECT mask_hash({' + '.join(['to_json(v)'] * 50)}) FROM t",
        f"SELECT * FROM lists WHERE l = from_json('[{'1,' * 8000}1]')",
    ]
    with node.connect("load") as deaf:
        deaf.socket.sendall(query(f"SELECT {', '.join(['v'] * 390)} FROM t"))
        assert deaf.incoming.peek(1), "the result is built, and more than the socket holds"
        assert [client.call(query(text)).error()[0] for text in computing] == [OVERLOADED] * 2
        deaf.receive()
    assert [len(client.execute(text)) for text in computing] == [1, 0]
