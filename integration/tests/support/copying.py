"""Two nodes, and `ilion copy` between them."""

import subprocess

from . import REPLICATION, batches
from .node import environment


class End:
    """One node, in one keyspace."""

    def __init__(self, node, keyspace):
        self.node, self.keyspace = node, keyspace

    def create(self, script=""):
        with self.node.connect() as connection:
            connection.execute(f"CREATE KEYSPACE {self.keyspace} WITH replication = {REPLICATION}")
        self.run(script)

    def run(self, script):
        """Returns the rows of the last statement."""
        statements = script.split(";") if isinstance(script, str) else script
        with self.node.connect(self.keyspace) as connection:
            return [[], *(connection.execute(text) for text in statements if text.strip())][-1]

    def batch(self, statements, kind="UNLOGGED"):
        self.run(batches(statements, 100, kind))


def address(server):
    return f"{server.host}:{server.port}"


class Pair:
    def __init__(self, nodes, keyspace, directory):
        self.source, self.target = (End(node, keyspace) for node in nodes)
        self.keyspace, self.directory = keyspace, directory

    def start(self, *flags, source=None, target=None, variables=None, **streams):
        ends = ["--from", address(source or self.source.node), "--to", address(target or self.target.node)]
        return subprocess.Popen(
            [self.source.node.binary, "copy", *ends, self.keyspace, *flags],
            cwd=self.directory,
            env=environment() | (variables or {}),
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )

    def copy(self, *flags, status=0, **options):
        """Returns standard output and standard error."""
        process = self.start(*flags, **options)
        out, err = process.communicate()
        assert process.returncode == status, out + err
        return out, err

    def refusal(self, *flags, **options):
        out, err = self.copy(*flags, status=1, **options)
        assert (out, err.count("\n")) == ("", 1), out + err
        return err

    def same(self, query):
        rows = self.source.run(query)
        assert rows
        assert self.target.run(query) == rows
        return rows
