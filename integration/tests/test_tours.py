"""Every driver, with nothing configured, takes the same tour of a node that has drivers/schema.cql.

A tour is a program that is given the host and the port. It checks its own answers, prints the name of each
step that has passed, and waits for a line before the next. It logs the driver's warnings to standard error.
"""

import json
import re
import subprocess
import sys

import pytest
from support.drivers import BUILT, DRIVERS, JAVA, require

# Each driver's language and command.
TOURS = {
    "python": ("python", [sys.executable, DRIVERS / "python" / "tour.py"]),
    "java": ("java", [*JAVA, "Tour"]),
    "gocql1": ("go", [BUILT / "go" / "gocql1"]),
    "gocql2": ("go", [BUILT / "go" / "gocql2"]),
    "node": ("node", ["node", DRIVERS / "node" / "tour.js"]),
    "rust": ("rust", None),
}

# The protocol that each chooses, as docs/drivers.md has it.
VERSIONS = {"python": 5, "java": 5, "gocql1": 4, "gocql2": 5, "node": 4, "rust": 4}

# What a driver says of Cassandra 5.0 too.
NOT_OURS = {
    "python": r"no load_balancing_policy|Downgrading core protocol version from (66|65) to",
}


class Tour:
    def __init__(self, process, log):
        self.process, self.log, self.is_waiting = process, log, False

    def passes(self, *steps):
        for step in steps:
            if self.is_waiting:
                print(file=self.process.stdin, flush=True)
            assert self.process.stdout.readline() == f"{step}\n", self.log.read_text()
            self.is_waiting = True


@pytest.fixture
def shop(new_node):
    node = new_node(init=DRIVERS / "schema.cql", write_request_timeout="60s").start()
    node.arguments = node.serve_arguments(["--port", str(node.port), "--metrics-port", "0"])
    return node


@pytest.fixture
def tour(driver, shop, binary, tmp_path, pytestconfig):
    language, command = TOURS[driver]
    require(language, pytestconfig)
    command = [*(command or [binary.with_name("ilion-tour")]), shop.host, str(shop.port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stderr=log, **pipes) as process:
        yield Tour(process, tmp_path / "log")
        process.kill()


@pytest.mark.parametrize("driver", TOURS)
def test_each_driver_completes_the_tour(driver, tour, shop):
    tour.passes("connect", "metadata", "types", "batches", "paging", "condition")
    with shop.connect("shop") as other:
        clients = other.execute("SELECT protocol_version, driver_name FROM system_views.clients")
        assert {version for version, name in clients if name} == {VERSIONS[driver]}
        typed = other.execute("SELECT JSON * FROM typed WHERE id IN (1, 2)")
        literal, bound = [json.loads(row, parse_float=str) for (row,) in typed]
        assert bound == literal | {"id": 2} | ({"c_vector": None} if driver == "gocql1" else {})
        # The new column sorts before the old one, so a prepared SELECT * with stale metadata would show.
        other.execute("ALTER TABLE items ADD a int")
        other.execute("UPDATE items SET a = 7 WHERE p = 2 AND c = 0")
    tour.passes("event", "alter")

    # Any driver warns of a lost connection, so this comes before the restart.
    warnings = tour.log.read_text().splitlines()
    assert [line for line in warnings if not re.search(NOT_OURS.get(driver, "^$"), line)] == []
    assert shop.stop() == (0, "")
    shop.start()
    tour.passes("restart")
    assert "WARN" not in shop.log
    assert "ERROR" not in shop.log
