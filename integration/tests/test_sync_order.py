"""A trace of system calls shows when a write reaches the log and the disk, relative to its reply.

kill -9 cannot show this, because the kernel keeps what was written and not synced.
"""

import re
from typing import NamedTuple

from support import eventually, in_parallel, wire

WRITES = "write,writev,pwrite64,pwritev,pwritev2,sendto,sendmsg"
STATEMENTS = [
    "INSERT INTO plain (id) VALUES ('{}')",
    "INSERT INTO plain (id) VALUES ('{}') IF NOT EXISTS",
    "BEGIN BATCH INSERT INTO plain (id) VALUES ('{}') DELETE FROM plain WHERE id = 'other' APPLY BATCH",
    "UPDATE counted SET hits = hits + 1 WHERE id = '{}'",
]
ROUNDS = 10


class Call(NamedTuple):
    """`began` and `ended` are line numbers of the trace, which orders the events of all threads."""

    name: str
    file: str
    text: str
    began: int
    ended: int

    def holds(self, data):
        return "".join(f"\\x{byte:02x}" for byte in data) in self.text


def parse(trace):
    calls, unfinished = [], {}
    for number, line in enumerate(trace.splitlines()):
        thread, text = line.split(maxsplit=1)
        began = number
        if text.endswith("<unfinished ...>"):
            unfinished[thread] = (number, text)
            continue
        if text.startswith("<..."):
            began, head = unfinished.pop(thread)
            text = head + text
        if call := re.fullmatch(r"(\w+)\(\d+<(.*?)>.*\) += \d+", text):
            calls.append(Call(call[1], call[2], text, began, number))
    return calls


def trace_writes(new_node, **settings):
    """For each write: whether its log record was written before its reply, and whether it was synced too."""
    # With -D the node stays our own child.
    strace = [
        "strace",
        "-D",
        "-f",
        "-y",
        "-x",
        "-s",
        "65536",
        "-o",
        "trace",
        f"-etrace={WRITES},fdatasync,fsync",
    ]
    node = new_node(wrapper=strace, **settings).start()
    with node.in_keyspace("k") as connection:
        connection.execute("CREATE TABLE k.plain (id text PRIMARY KEY)")
        connection.execute("CREATE TABLE k.counted (id text PRIMARY KEY, hits counter)")

    def write(kind):
        streams = range(1_000 + kind * ROUNDS, 1_000 + (kind + 1) * ROUNDS)
        with node.connect("k") as connection:
            for stream in streams:
                connection.execute(STATEMENTS[kind].format(f"key-{stream}"), stream)
        return streams

    streams = [stream for each in in_parallel(len(STATEMENTS), write) for stream in each]
    node.stop()
    trace = node.directory / "trace"
    eventually(lambda: re.search(rf"^{node.process.pid} +\+\+\+ exited", trace.read_text(), re.MULTILINE))
    calls = parse(trace.read_text())
    return [order(calls, stream) for stream in streams]


def order(calls, stream):
    header = wire.HEADER.pack(0x84, 0, stream, wire.RESULT, 0)[:5]
    (reply,) = [call for call in calls if call.file.startswith("socket:") and call.holds(header)]
    record = next(call for call in calls if "/commitlog/" in call.file and call.holds(b"key-%d" % stream))
    syncs = [call for call in calls if call.name.endswith("sync") and call.file == record.file]
    is_synced = any(record.ended < sync.began and sync.ended < reply.began for sync in syncs)
    return record.ended < reply.began, is_synced


def test_by_default_every_kind_of_write_is_synced_before_its_reply(new_node):
    assert trace_writes(new_node) == [(True, True)] * len(STATEMENTS) * ROUNDS


def test_periodic_sync_hands_a_write_to_the_kernel_and_does_not_wait(new_node):
    orders = trace_writes(new_node, commitlog_sync="periodic", commitlog_sync_period="1h")
    assert all(is_written for is_written, _ in orders)
    assert not all(is_synced for _, is_synced in orders)
