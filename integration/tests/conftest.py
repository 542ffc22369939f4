"""Fixtures. Most tests share one node, each module in a keyspace of its own; others start their own."""

from contextlib import ExitStack

import pytest
from support import REPLICATION
from support.node import Node, Server


@pytest.fixture(scope="session")
def binary(pytestconfig):
    if pytestconfig.option.peer:
        pytest.skip("needs Ilion")
    return pytestconfig.option.ilion.resolve(strict=True)


@pytest.fixture(scope="session")
def node(binary, tmp_path_factory):
    """The shared node, with nothing configured."""
    node = Node(binary, tmp_path_factory.mktemp("shared"))
    try:
        yield node.start()
        assert node.stop() == (0, "")
        assert "panicked" not in node.log
    finally:
        node.kill()


@pytest.fixture
def new_node(binary, tmp_path_factory):
    """Makes nodes that are not started yet. Keyword arguments are those of `Node`."""
    nodes = []

    def make(**options):
        nodes.append(Node(binary, tmp_path_factory.mktemp("node"), **options))
        return nodes[-1]

    yield make
    for node in nodes:
        node.kill()
    assert not [node.log for node in nodes if node.process and "panicked" in node.log]


@pytest.fixture(scope="session")
def server(request, pytestconfig):
    """The shared node, or the peer."""
    if peer := pytestconfig.option.peer:
        host, port = peer.rsplit(":", 1)
        return Server(host, int(port))
    return request.getfixturevalue("node")


@pytest.fixture(scope="module")
def keyspace(server, request, pytestconfig):
    name = f"{pytestconfig.option.keyspace_prefix}_{request.path.stem.removeprefix('test_')}"
    with server.connect() as connection:
        connection.execute(f"CREATE KEYSPACE {name} WITH replication = {REPLICATION}")
        yield name
        connection.execute(f"DROP KEYSPACE {name}")


@pytest.fixture(scope="module")
def session(server, keyspace):
    with server.cluster() as cluster:
        yield cluster.connect(keyspace)


@pytest.fixture
def fresh(new_node):
    """A running node of the test's own."""
    return new_node().start()


@pytest.fixture
def new_session(new_node):
    """Starts a node with some settings, runs statements in a keyspace, and gives a driver's session there."""
    with ExitStack() as clusters:

        def start(*statements, **settings):
            node = new_node(**settings).start()
            with node.in_keyspace("k", *statements):
                return clusters.enter_context(node.cluster()).connect("k")

        yield start
