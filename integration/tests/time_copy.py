"""Times `ilion copy` beside cqlsh's COPY TO and COPY FROM, on the same rows, and checks what each has copied.

It starts its own nodes, with default settings. `ilion copy` is timed whole, with schema and verification.
"""

import argparse
import hashlib
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support import REPLICATION, ROOT, batches
from support.node import Node

COLUMNS = "id, happened, amount, region, note"
SCHEMA = [
    f"CREATE KEYSPACE shop WITH replication = {REPLICATION}",
    """CREATE TABLE shop.orders (
        id text PRIMARY KEY, happened timestamp, amount bigint, region text, note text)""",
]


@contextmanager
def started(binary: Path, schema: list[str]) -> Iterator[Node]:
    with tempfile.TemporaryDirectory() as directory:
        node = Node(binary, Path(directory))
        try:
            with node.start().connect() as connection:
                for statement in schema:
                    connection.execute(statement)
            yield node
        finally:
            node.kill()


def fill(node: Node, rows: int) -> None:
    """Rows of about 100 bytes, each with its own write time."""
    dice = random.Random(1)
    inserts = (
        f"INSERT INTO orders ({COLUMNS}) VALUES ('order-{row:09}', "
        f"{1_700_000_000_000 + dice.getrandbits(32)}, {dice.getrandbits(40)}, 'region-{row % 50}', "
        f"'{dice.randbytes(30).hex()}') USING TIMESTAMP {row + 1}"
        for row in range(rows)
    )
    with node.connect("shop") as connection:
        for batch in batches(inserts, 200):
            connection.execute(batch)
    node.flush()


def digest(node: Node, columns: str) -> tuple[int, str]:
    count, hashed, step = 0, hashlib.sha256(), 1 << 58
    with node.connect("shop") as connection:
        for first in range(-(1 << 63), 1 << 63, step):
            tokens = f"token(id) >= {first} AND token(id) <= {first + step - 1}"
            rows = connection.execute(f"SELECT JSON {columns} FROM orders WHERE {tokens}")
            count += len(rows)
            hashed.update("".join(row for (row,) in rows).encode())
    return count, hashed.hexdigest()


def timed(directory: Path, *command: str | Path) -> float:
    variables = os.environ | {"HOME": str(directory), "TZ": "UTC"}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=directory, env=variables, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def cqlsh(node: Node, directory: Path, direction: str) -> float:
    """With a worker for each core, and no limit on its rate."""
    options = f"NUMPROCESSES = {os.process_cpu_count()}"
    if direction == "FROM":
        options += " AND INGESTRATE = 10000000"
    statement = f"COPY shop.orders ({COLUMNS}) {direction} 'orders.csv' WITH {options}"
    program = Path(sys.executable).with_name("cqlsh")
    return timed(directory, program, node.host, str(node.port), "--connect-timeout", "30", "-e", statement)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ilion", type=Path, default=ROOT / "target/release/ilion")
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--runs", type=int, default=3, help="of `ilion copy`, whose median counts")
    options = parser.parse_args()
    binary = options.ilion.resolve(strict=True)

    with started(binary, SCHEMA) as source:
        fill(source, options.rows)
        stamped = f"{COLUMNS}, writetime(note)"
        expected = {columns: digest(source, columns) for columns in (COLUMNS, stamped)}

        def check(name: str, target: Node, columns: str) -> None:
            found = digest(target, columns)
            if found != expected[columns] or found[0] != options.rows:
                sys.exit(f"{name} copied {found}, and the source has {expected[columns]}")

        runs = []
        for _ in range(options.runs):
            with started(binary, []) as target:
                ends = ["--from", f"{source.host}:{source.port}", "--to", f"{target.host}:{target.port}"]
                runs.append(timed(target.directory, binary, "copy", *ends))
                check("ilion copy", target, stamped)
        with started(binary, SCHEMA) as target:
            export, load = cqlsh(source, target.directory, "TO"), cqlsh(target, target.directory, "FROM")
            check("cqlsh", target, COLUMNS)

    ours, theirs = statistics.median(runs), export + load
    print(f"Both targets hold the source's {options.rows} rows.")
    for name, seconds, detail in [
        ("cqlsh", theirs, f"COPY TO {export:.2f} s, COPY FROM {load:.2f} s"),
        ("ilion copy", ours, "verified; runs of " + ", ".join(f"{run:.2f} s" for run in runs)),
    ]:
        print(f"{name:<11}{seconds:7.2f} s {options.rows / seconds:10,.0f} rows/s  ({detail})")
    print(f"ilion copy is {theirs / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()
