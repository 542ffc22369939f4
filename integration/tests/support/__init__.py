"""What the tests share: a node's process, a raw connection, and a few helpers."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
REPLICATION = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
NO_COMPACTION = "compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}"


def rows(session, statement, values=None):
    """Every row of a query, as plain tuples."""
    return [tuple(row) for row in session.execute(statement, values)]


def batches(statements, size=500, kind="UNLOGGED"):
    """The statements, as batches of `size`."""
    return (
        f"BEGIN {kind} BATCH {'; '.join(some)} APPLY BATCH"
        for some in batched(statements, size, strict=False)
    )


def eventually(condition, seconds=60):
    """The first true value of `condition()`. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} never held"
        time.sleep(0.02)
    return value


def in_parallel(count, work):
    """The results of `work(0)` to `work(count - 1)`, started together on threads of their own."""
    barrier = threading.Barrier(count)

    def start(index):
        barrier.wait()
        return work(index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(start, range(count)))
