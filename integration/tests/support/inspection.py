"""Runs statements on a node, and the commands that look inside it."""

import json
import subprocess

from support import REPLICATION
from support.node import environment

NO_COMPACTION = "compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}"
CLOCK_FIELDS = {"position", "local_delete_time", "expires_at"}


def run(node, script):
    with node.connect() as connection:
        connection.execute(f"CREATE KEYSPACE IF NOT EXISTS k WITH replication = {REPLICATION}")
        connection.execute("USE k")
        for statement in script.split(";") if isinstance(script, str) else script:
            connection.execute(statement)
    return node


def batches(statements, size=500):
    statements = list(statements)
    for start in range(0, len(statements), size):
        yield f"BEGIN UNLOGGED BATCH {';'.join(statements[start : start + size])} APPLY BATCH"


def sstabledump(node, *arguments):
    command = [node.binary, "sstabledump", *arguments]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)


def printed(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def report(node, verb, *arguments):
    return json.loads(printed(node.operate(verb, "--json", *arguments)))


def dumped(node, *options):
    """The node's only file after a flush, without the fields that depend on the clock or the encoding."""
    node.flush()
    (file,) = node.sstables()

    def steady(fields):
        return {name: value for name, value in fields.items() if name not in CLOCK_FIELDS}

    return json.loads(printed(sstabledump(node, file, "-t", *options)), object_hook=steady)
