"""Storage-attached indexes and vector search, through cassio, on which LangChain builds its store."""

import math
import random

from cassio.table.tables import ClusteredMetadataVectorCassandraTable, MetadataVectorCassandraTable
from support import rows


def heading(degrees):
    return [math.cos(math.radians(degrees)), math.sin(math.radians(degrees))]


def nearest(table, degrees, count, **filters):
    found = table.metric_ann_search(heading(degrees), n=count, metric="cos", **filters)
    return [int(row["row_id"]) for row in found]


def test_cassio_stores_and_searches_with_metadata(session, keyspace, server):
    table = MetadataVectorCassandraTable(
        session=session, keyspace=keyspace, table="documents", vector_dimension=2, primary_key_type="TEXT"
    )
    for degrees in range(0, 180, 10):
        metadata = {"half": "first" if degrees < 90 else "second", "third": degrees % 30 == 0}
        table.put(row_id=str(degrees), body_blob="text", vector=heading(degrees), metadata=metadata)
        if degrees == 90:
            server.flush(keyspace)
    assert nearest(table, 92, 3) == [90, 100, 80]
    assert nearest(table, 92, 2, metadata={"half": "first"}) == [80, 70]
    assert nearest(table, 92, 9, metadata={"half": "first", "third": True}) == [60, 30, 0]
    table.delete(row_id="90")
    table.put(row_id="100", vector=heading(270))
    assert nearest(table, 92, 3) == [80, 110, 70]
    assert table.find_and_delete_entries(metadata={"half": "second"}) == 8
    assert nearest(table, 180, 1) == [80]


def test_cassio_searches_one_partition(session, keyspace):
    table = ClusteredMetadataVectorCassandraTable(
        session=session,
        keyspace=keyspace,
        table="tenants",
        vector_dimension=2,
        primary_key_type=["TEXT", "TEXT"],
    )
    for degrees in range(0, 60, 10):
        table.put(
            partition_id="even" if degrees % 20 == 0 else "odd", row_id=str(degrees), vector=heading(degrees)
        )
    assert nearest(table, 12, 2, partition_id="even") == [20, 0]
    assert nearest(table, 12, 2) == [10, 20]


def test_a_graph_is_not_built_again_after_a_kill(new_node):
    node, generator = new_node().start(), random.Random(1)
    points = [[generator.randrange(1 << 12), generator.randrange(1 << 12)] for _ in range(1200)]
    with node.in_keyspace("ks") as connection:
        connection.execute("CREATE TABLE ks.t (p int, c int, v vector<float, 2>, PRIMARY KEY (p, c))")
        connection.execute(
            "CREATE INDEX ON ks.t (v) USING 'sai' WITH OPTIONS = {'similarity_function': 'euclidean'}"
        )
        inserts = [f"INSERT INTO ks.t (p, c, v) VALUES (0, {c}, {point})" for c, point in enumerate(points)]
        connection.execute(f"BEGIN UNLOGGED BATCH {'; '.join(inserts)} APPLY BATCH")
    node.flush()
    node.compact()
    (graph,) = node.data_dir.glob("tables/*/*.idx")
    written = graph.stat()
    node.start()
    with node.cluster() as cluster:
        found = rows(cluster.connect(), "SELECT c FROM ks.t ORDER BY v ANN OF [2000, 2000] LIMIT 5")
    assert [c for (c,) in found] == sorted(range(1200), key=lambda c: math.dist(points[c], [2000, 2000]))[:5]
    assert (graph.stat().st_ino, graph.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
