"""Under each kind of flood, memory stays within its limit and a second client gets right answers.

With `--flood-seconds` each flood lasts that long, and each of those answers must come within a second.
"""

import itertools
import resource
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from support import eventually
from support.node import PATIENT
from support.wire import PREPARE, frame, query, sized

MEMORY_LIMIT = 128 << 20
ASK = "SELECT v FROM quiet WHERE k = 1"


@pytest.fixture
def node(new_node, pytestconfig):
    """A node that a second client keeps asking. Its memory and those waits are checked after the test."""
    is_timed = pytestconfig.option.flood_seconds is not None
    node = new_node(memory_limit=f"{MEMORY_LIMIT}B", **PATIENT).start()
    with node.in_keyspace("load") as client, ThreadPoolExecutor(1) as pool:
        client.execute("CREATE TABLE quiet (k int PRIMARY KEY, v text)")
        client.execute("INSERT INTO quiet (k, v) VALUES (1, 'here')")
        client.execute("CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c))")
        side = tuple(range(300 if is_timed else 120))
        client.execute(f"UPDATE t SET v = '{'x' * 40}' WHERE k IN {side} AND c IN {side}")
        ended, waits = threading.Event(), []

        def ask():
            while not ended.wait(0.01):
                began = time.monotonic()
                assert client.execute(ASK) == [("here",)]
                waits.append(time.monotonic() - began)

        asking = pool.submit(ask)
        yield node
        ended.set()
        asking.result()
    peak = node.peak_memory()
    print(f"\n{len(waits)} answers, the slowest in {max(waits):.3f} s; peak memory {peak / MEMORY_LIMIT:.0%}")
    assert peak <= 1.25 * MEMORY_LIMIT
    assert max(waits) < 1 or not is_timed


@pytest.fixture
def flood(node, pytestconfig):
    """Sends requests on many connections, as fast as the node takes them and without waiting for answers."""

    def run(requests, *, connections, reads=True, until=lambda: True):
        def send(connection, number):
            with suppress(OSError):
                for some in itertools.batched(requests(number), 200, strict=False):
                    connection.socket.sendall(b"".join(some))

        def drain(connection):
            with suppress(OSError):
                while connection.socket.recv(1 << 20):
                    pass

        with ExitStack() as stack, ThreadPoolExecutor(2 * connections) as pool:
            clients = [stack.enter_context(node.connect("load")) for _ in range(connections)]
            work = [pool.submit(send, client, number) for number, client in enumerate(clients)]
            work += [pool.submit(drain, client) for client in clients if reads]
            try:
                time.sleep(pytestconfig.option.flood_seconds or 0.5)
                eventually(until)
            finally:
                for client in clients:
                    with suppress(OSError):
                        client.socket.shutdown(socket.SHUT_RDWR)
        for each in work:
            each.result()

    return run


def answered(node, kind, count):
    before = node.metric("ilion_requests_total", kind=kind)
    return lambda: node.metric("ilion_requests_total", kind=kind) > before + count


def test_more_writes_than_it_can_take_stay_within_memory(node, flood):
    insert = f"INSERT INTO t (k, c, v) VALUES ({{}}, {{}}, '{'x' * 1000}')".format
    flood(
        lambda client: (query(insert(1000 + number, client)) for number in itertools.count()),
        connections=16,
        until=answered(node, "write", 1000),
    )


def test_heavy_scans_leave_room_for_a_quiet_client(node, flood):
    scans = ["SELECT * FROM t WHERE v = 'y' ALLOW FILTERING", "SELECT max(v) FROM t", "SELECT * FROM t"]
    deferred = node.metric("ilion_deferred_requests_total")
    flood(
        lambda _: itertools.cycle(map(query, scans)),
        connections=16,
        until=lambda: node.metric("ilion_deferred_requests_total") > deferred + 100,
    )


def test_clients_that_never_read_stay_within_memory(flood):
    select = query("SELECT * FROM t WHERE k = 1")
    flood(lambda _: itertools.repeat(select), connections=16, reads=False)


def test_endless_prepared_statements_are_evicted(node, flood):
    text = f"SELECT v AS v{{}}_{{}} FROM t WHERE k = ? AND c IN {tuple(range(50))}".format
    flood(
        lambda client: (frame(PREPARE, sized(text(client, number).encode())) for number in itertools.count()),
        connections=4,
        until=lambda: node.metric("ilion_prepared_evictions_total") > 0,
    )


def test_ten_thousand_idle_connections_are_served_within_memory(node):
    count, (_, files_max) = 10_000, resource.getrlimit(resource.RLIMIT_NOFILE)
    if files_max < count + 1000:
        pytest.skip(f"a process may open only {files_max} files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (files_max, files_max))
    with ExitStack() as stack:
        clients = []
        for _ in range(count):
            clients.append(stack.enter_context(node.connect()))
            # A reset at the end leaves no port in TIME_WAIT.
            clients[-1].socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        assert node.metric("ilion_connections") == count + 1
        for client in clients[::1000]:
            assert client.execute("SELECT v FROM load.quiet") == [("here",)]
    eventually(lambda: node.metric("ilion_connections") == 1)
