"""`ilion copy`, between two nodes."""

import json
import re
import socket
import threading
import time

import pytest
from support.copying import Pair, address
from support.node import Node, Server
from support.relay import Relay
from support.terminal import Terminal
from support.values import TYPES

LEFT_BEHIND = "Not carried: tombstones, and the write time and TTL of a row that has only a key"


@pytest.fixture(scope="module")
def nodes(binary, tmp_path_factory):
    """They refuse what Cassandra would, such as a large batch."""
    settings = {"cql_extensions": "false", "write_request_timeout": "60s", "commitlog_sync": "periodic"}
    nodes = [Node(binary, tmp_path_factory.mktemp("copy"), **settings) for _ in range(2)]
    try:
        yield [node.start() for node in nodes]
    finally:
        for node in nodes:
            node.kill()


@pytest.fixture
def pair(nodes, request, tmp_path):
    return Pair(nodes, re.sub(r"\W", "_", request.node.name)[-48:].lstrip("_"), tmp_path)


def test_schema_and_every_type_arrive(pair):
    names = [f"v{index}" for index in range(len(TYPES))]
    columns = ", ".join(f"{name} {kind}" for name, (kind, _, _) in zip(names, TYPES, strict=True))
    values = ", ".join(literal for _, literal, _ in TYPES)
    pair.source.create(f"""
        CREATE TYPE point (x int, y int);
        CREATE TYPE "Odd ""name" ("A" frozen<point>, "select" text);
        CREATE TABLE every (k int PRIMARY KEY, {columns}) WITH comment = 'CREATE TABLE it''s';
        CREATE TABLE "Keys" ("P" text, q blob, c frozen<point>, d decimal, "v v" "Odd ""name", n int,
            PRIMARY KEY (("P", q), c, d)) WITH CLUSTERING ORDER BY (c DESC, d ASC);
        CREATE INDEX by_n ON "Keys" (n);
        INSERT INTO every (k, {", ".join(names)}) VALUES (1, {values});
        INSERT INTO every (k, v0, v10) VALUES (2, '', blob_as_int(0x));
        INSERT INTO "Keys" ("P", q, c, d, "v v", n) VALUES ('é', 0x, {{x: 1}}, 1.50, {{"select": 'x'}}, 7);
        INSERT INTO "Keys" ("P", q, c, d, "v v") VALUES ('é', 0x, {{x: 2}}, 1, {{"A": {{y: 1}}}})""")
    out, err = pair.copy()
    assert "Copied and verified 4 row(s) of 2 table(s)" in out
    assert err.startswith(LEFT_BEHIND)
    pair.same(f"DESCRIBE KEYSPACE {pair.keyspace}")
    pair.same(f"SELECT JSON {', '.join(f'{name}, writetime({name})' for name in names)} FROM every")
    assert pair.target.run("SELECT count(v10), count(v0), count(v1) FROM every") == [(2, 2, 1)]
    pair.same('SELECT JSON * FROM "Keys"')
    pair.same('SELECT JSON * FROM "Keys" WHERE n = 7')
    assert list(pair.directory.iterdir()) == []


def test_the_target_fills_its_own_views_and_indexes(pair):
    pair.source.create("""
        CREATE TABLE t (k int PRIMARY KEY, n int, e vector<float, 2>);
        CREATE INDEX ON t (n) USING 'sai'; CREATE INDEX ON t (e) USING 'sai';
        CREATE MATERIALIZED VIEW by_n AS SELECT * FROM t
            WHERE k IS NOT NULL AND n IS NOT NULL PRIMARY KEY (n, k);
        INSERT INTO t (k, n, e) VALUES (1, 10, [1, 0]); INSERT INTO t (k, n, e) VALUES (2, 20, [0, 1])""")
    assert "Copied and verified 2 row(s) of 1 table(s)" in pair.copy()[0]
    pair.same(f"DESCRIBE KEYSPACE {pair.keyspace}")
    assert pair.same("SELECT k FROM by_n WHERE n = 20") == [(2,)]
    assert pair.same("SELECT k FROM t WHERE n > 10") == [(2,)]
    assert pair.same("SELECT k FROM t ORDER BY e ANN OF [1, 0.1] LIMIT 1") == [(1,)]


def test_each_cell_keeps_its_write_time_and_ttl_and_a_second_copy_changes_nothing(pair):
    where = "WHERE k = 1 AND c = 1"
    pair.source.create(f"""
        CREATE TYPE point (x int, y int, z int);
        CREATE TABLE t (k int, c int, a int, b int, l list<int>, s set<int>, m map<int, int>, p point,
            shared list<int> static, PRIMARY KEY (k, c)) WITH default_time_to_live = 900000;
        UPDATE t USING TIMESTAMP 30 AND TTL 0 SET a = 1, l = l + [5, 5], s = s + {{2}}, p.z = 3 {where};
        UPDATE t USING TIMESTAMP -7 AND TTL 100000 SET b = 2, l = l + [4], m[1] = 1, p.x = 1 {where};
        UPDATE t USING TIMESTAMP 30 AND TTL 0 SET l = l + [5], m[0] = 9 {where};
        UPDATE t USING TIMESTAMP 20 AND TTL 200000 SET l = [0] + l, s = s + {{1, 3}} {where};
        UPDATE t USING TIMESTAMP 40 AND TTL 300000 SET shared = [8, 8] WHERE k = 1;
        INSERT INTO t (k, c, a) VALUES (1, 2, 2) USING TIMESTAMP 50""")
    names = ["a", "b", "l", "s", "m", "p", "shared"]

    def hundred_thousands(ttl):
        return [hundred_thousands(one) for one in ttl] if isinstance(ttl, list) else ttl and round(ttl / 1e5)

    for _ in range(2):
        pair.copy()
        pair.same(f"SELECT JSON {', '.join(f'{name}, writetime({name})' for name in names)} FROM t")
        assert pair.target.run(f"SELECT l, writetime(l) FROM t {where}") == [
            ([0, 5, 5, 4, 5], [20, 30, 30, -7, 30])
        ]
        ttls = pair.target.run(f"SELECT JSON {', '.join(f'ttl({name})' for name in names)} FROM t")
        assert [hundred_thousands(list(json.loads(row).values())) for (row,) in ttls] == [
            [None, 1, [2, None, None, 1, None], [2, None, 2], [None, 1], [1, None, None], [3, 3]],
            [9, None, None, None, None, None, [3, 3]],
        ]


@pytest.mark.parametrize(("flags", "left"), [((), [1, 2]), (("--no-row-markers",), [1])])
def test_markers_are_given_only_to_rows(pair, flags, left):
    pair.source.create("""
        CREATE TABLE t (k int, c int, s int static, v int, tags set<int>, PRIMARY KEY (k, c));
        CREATE TABLE bare (k int PRIMARY KEY);
        INSERT INTO bare (k) VALUES (1);
        INSERT INTO t (k, c) VALUES (1, 1);
        INSERT INTO t (k, c, v) VALUES (1, 2, 2);
        UPDATE t SET tags = tags + {1} WHERE k = 1 AND c = 3;
        UPDATE t SET s = 5 WHERE k = 2""")
    out, _ = pair.copy(*flags)
    assert "t: copied 3 row(s), 1 with only a key" in out
    pair.same("SELECT JSON * FROM t")
    pair.same("SELECT * FROM bare")
    rows = pair.target.run("""
        DELETE v, tags FROM t WHERE k = 1 AND c IN (1, 2, 3); DELETE s FROM t WHERE k = 2; SELECT c FROM t""")
    assert [c for (c,) in rows] == left
    assert pair.target.run("DELETE FROM bare USING TIMESTAMP 1 WHERE k = 1; SELECT * FROM bare") == []


def test_wide_partitions_large_values_and_long_lists(pair):
    pair.source.create(
        "CREATE TABLE t (k int, c int, v blob, l list<text>, PRIMARY KEY (k, c)) "
        "WITH CLUSTERING ORDER BY (c DESC)"
    )
    pair.source.batch(f"INSERT INTO t (k, c, v) VALUES (0, {c}, 0x{c:04x})" for c in range(1500))
    pair.source.run(f"INSERT INTO t (k, c, v) VALUES ({k}, 0, 0x{'ab' * 60_000})" for k in range(1, 40))
    pair.source.batch(
        f"UPDATE t USING TIMESTAMP {n % 7} SET l = l + ['{n}{'x' * 100}'] WHERE k = 0 AND c = 9"
        for n in range(400)
    )
    pair.source.run(f"UPDATE t SET l = {[f'{n:0999}' for n in range(700)]} WHERE k = 0 AND c = 10")
    for _ in range(2):
        assert "verified 1539 row(s) of" in pair.copy()[0]
    pair.same("SELECT k, c, v, l, writetime(l) FROM t")


def test_what_the_target_holds_stays(pair):
    tables = (
        "CREATE TABLE n (k int PRIMARY KEY, n counter); CREATE TABLE t (k int PRIMARY KEY, v text, s set<int>"
    )
    pair.source.create(f"""{tables});
        INSERT INTO t (k, v, s) VALUES (1, 'source', {{1}}) USING TIMESTAMP 20;
        INSERT INTO t (k, v) VALUES (2, 'source') USING TIMESTAMP 20;
        UPDATE n SET n = n + 10 WHERE k IN (1, 2, 3); UPDATE n SET n = n + 0 WHERE k = 4""")
    pair.target.create(f"""{tables}, more int);
        INSERT INTO t (k, v, s, more) VALUES (1, 'older', {{2}}, 1) USING TIMESTAMP 10;
        INSERT INTO t (k, v) VALUES (2, 'newer') USING TIMESTAMP 30;
        INSERT INTO t (k, v) VALUES (3, 'own');
        UPDATE n SET n = n + 3 WHERE k = 1; UPDATE n SET n = n + 70 WHERE k IN (2, 5)""")
    out, err = pair.copy(status=1)
    assert "t has rows. They stay, and the newer write wins" in err
    assert "t: verified 2 row(s), 3 newer or only in the target" in out
    assert "k = 2: n is higher (--lower-counters lowers it)" in err
    assert sorted(pair.target.run("SELECT k, v, s, more FROM t")) == [
        (1, "source", {1, 2}, 1),
        (2, "newer", None, None),
        (3, "own", None, None),
    ]
    assert dict(pair.target.run("SELECT * FROM n")) == {1: 10, 2: 70, 3: 10, 4: 0, 5: 70}
    pair.copy("--lower-counters")
    assert dict(pair.target.run("SELECT * FROM n")) == {1: 10, 2: 10, 3: 10, 4: 0, 5: 70}


def test_verifying_finds_each_kind_of_difference(pair):
    table = "(k int PRIMARY KEY, v int, l list<int>, m map<int, int>)"
    row = "(k, v, l, m) VALUES (1, 1, [1, 2], {1: 1}) USING TIMESTAMP 10"
    changes = {
        "it is missing": "DELETE FROM {} WHERE k = 1",
        "v lacks a value": "DELETE v FROM {} WHERE k = 1",
        "v has another value": "UPDATE {} USING TIMESTAMP 10 SET v = 2 WHERE k = 1",
        "v has another TTL": "UPDATE {} USING TIMESTAMP 10 AND TTL 90000 SET v = 1 WHERE k = 1",
        "v has an older write time": "TRUNCATE {0}; UPDATE {0} USING TIMESTAMP 9 SET v = 1 WHERE k = 1;"
        "UPDATE {0} USING TIMESTAMP 10 SET l = [1, 2], m[1] = 1 WHERE k = 1",
        "l has other elements": "UPDATE {} USING TIMESTAMP 10 SET l = l + [1, 2] WHERE k = 1",
        "l lacks elements": "DELETE l[1] FROM {} WHERE k = 1",
        "m lacks a value": "DELETE m[1] FROM {} WHERE k = 1",
    }
    pair.source.create(f"CREATE TABLE t{n} {table}" for n in range(len(changes)))
    pair.source.run(f"INSERT INTO t{n} {row}" for n in range(len(changes)))
    assert "verified" not in pair.copy("--no-verify")[0]
    assert "Verified 8 row(s) of 8 table(s)" in pair.copy("--verify-only")[0]
    pair.target.run(";".join(change.format(f"t{n}") for n, change in enumerate(changes.values())))
    _, err = pair.copy("--verify-only", status=1)
    assert re.findall(r"1 row\(s\) not as in the source, such as k = 1: (.*)", err) == list(changes)


UNREPEATABLE = {
    "counters": ("n counter", "UPDATE t SET n = n - {k} WHERE k = {k}", "COUNTER"),
    "lists": ("n list<int>", "UPDATE t SET n = [{k}, 1, 1] WHERE k = {k}", "UNLOGGED"),
}


def fill(pair, kind, rows=3000):
    column, write, batch = UNREPEATABLE[kind]
    pair.source.create(f"CREATE TABLE t (k int PRIMARY KEY, {column})")
    pair.source.batch((write.format(k=k) for k in range(rows)), batch)


@pytest.mark.parametrize("kind", UNREPEATABLE)
def test_a_killed_copy_resumes_and_doubles_nothing(pair, kind):
    fill(pair, kind)
    has_paused, is_stuck = threading.Event(), threading.Event()

    def interrupt(sent):
        if sent > 30_000 and not has_paused.is_set():
            has_paused.set()
            time.sleep(0.6)  # Long enough that the next page's end is saved.
        if sent > 70_000:
            relay.drops_replies = True
            is_stuck.set()

    flags = ["--state", "position", "--jobs", "1"]
    with Relay(pair.target.node, interrupt) as relay, pair.start(*flags, target=relay) as first:
        try:
            assert is_stuck.wait(120)
            assert "already running" in pair.copy(*flags, status=1)[1]
        finally:
            first.kill()
    assert (pair.directory / "position").read_text().startswith("ilion 1\n")
    out, err = pair.copy("--state", "position")
    assert "Resuming from position" in err
    assert 0 < int(re.search(r"t: copied (\d+) row", out)[1]) < 3000
    assert len(pair.same("SELECT k, n FROM t")) == 3000
    assert list(pair.directory.iterdir()) == []


@pytest.mark.parametrize("kind", UNREPEATABLE)
def test_a_broken_connection_is_outlasted_and_doubles_nothing(pair, kind):
    fill(pair, kind, rows=1000)
    was_cut = threading.Event()

    def interrupt(sent):
        if sent > 25_000 and not was_cut.is_set():
            was_cut.set()
            relay.cut()

    with Relay(pair.target.node, interrupt) as relay:
        assert "Trying again" in pair.copy(target=relay)[1]
    assert len(pair.same("SELECT k, n FROM t")) == 1000


def test_a_refused_row_is_named_and_the_others_arrive(pair):
    pair.source.create("CREATE TABLE t (k int, c text, v text, PRIMARY KEY (k, c))")
    pair.source.run(
        f"INSERT INTO t (k, c, v) VALUES (1, '{c}', '{'x' * 70_000 * (c == 'b')}')" for c in "abc"
    )
    pair.target.create("CREATE TABLE t (k int, c text, v text, PRIMARY KEY (k, c)); CREATE INDEX ON t (v)")
    _, err = pair.copy("--no-verify", status=1)
    assert "1 row(s) refused, such as k = 1 AND c = 'b': Cannot index value" in err
    assert pair.target.run("SELECT c FROM t") == [("a",), ("c",)]


def test_a_dry_run_and_a_clash_change_nothing(pair):
    pair.source.create("CREATE TABLE a (k int PRIMARY KEY); CREATE TABLE b (k int PRIMARY KEY, v int)")
    pair.target.create()
    out, err = pair.copy("--dry-run")
    assert out == f"Would copy {pair.keyspace}.a\nWould copy {pair.keyspace}.b\n"
    assert err.startswith(LEFT_BEHIND)
    for columns, reason in [
        ("k int PRIMARY KEY, v bigint", "no column like the source's v int"),
        ("k int, c int, v int, PRIMARY KEY (k, c)", "its primary key also has c int"),
    ]:
        pair.target.run(f"DROP TABLE IF EXISTS b; CREATE TABLE b ({columns})")
        assert reason in pair.refusal()
    assert [name for _, _, name in pair.target.run("DESCRIBE TABLES")] == ["b"]
    assert list(pair.directory.iterdir()) == []


def test_a_wrong_address_or_file_gets_one_line(pair):
    assert f"it has no keyspace {pair.keyspace}" in pair.refusal()
    pair.source.create()
    assert "server's own" in pair.refusal("system_auth")
    assert "the same cluster" in pair.refusal(target=pair.source.node)
    assert "--to 127.0.0.1:port: expected HOST" in pair.refusal(target=Server("127.0.0.1", "port"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = Server(*unused.getsockname())
        assert f"--from {address(closed)}: cannot connect" in pair.refusal(source=closed)
    assert "Is it a CQL port?" in pair.refusal(target=Server(*pair.target.node.metrics_address.split(":")))
    assert "ILION_TO_PASSWORD" in pair.refusal("--to-user", "admin")
    assert "absent.pem" in pair.refusal("--from-tls-ca", "absent.pem")
    (pair.directory / "notes").write_text("mine")
    assert "Cannot resume" in pair.copy("--state", "notes", status=1)[1]
    assert [(path.name, path.read_text()) for path in pair.directory.iterdir()] == [("notes", "mine")]
    assert "--jobs" in pair.copy("--jobs", "0", status=2)[1]


def test_a_terminal_gets_a_progress_bar(pair):
    fill(pair, "lists", rows=300)
    terminal = Terminal(columns=160)
    with pair.start(variables={"TERM": "xterm"}, stderr=terminal.device) as process:
        drawn = terminal.drawn()
    assert process.returncode == 0
    assert re.search(rb"(Copying|Verifying) \S+\.t \(1 of 1\), \d+ rows .* \d+%", drawn)
