"""Runs statements on a node, and the commands that look inside it."""

import json
import subprocess

from support.node import environment, printed

CLOCK_FIELDS = {"position", "local_delete_time", "expires_at"}


def run(node, script):
    with node.in_keyspace("k", *(script.split(";") if isinstance(script, str) else script)):
        return node


def sstabledump(node, *arguments):
    command = [node.binary, "sstabledump", *arguments]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)


def dumped(node, *options):
    """The node's only file after a flush, without the fields that depend on the clock or the encoding."""
    node.flush()
    (file,) = node.sstables()

    def steady(fields):
        return {name: value for name, value in fields.items() if name not in CLOCK_FIELDS}

    return json.loads(printed(sstabledump(node, file, "-t", *options)), object_hook=steady)
