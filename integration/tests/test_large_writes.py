"""Writes at and past their limits: the longest keys, the largest batches, and the longest time."""

from functools import partial

import pytest
from cassandra import InvalidRequest, WriteTimeout
from cassandra.query import BatchStatement, BatchType
from support import rows

MOST = 65_535


@pytest.fixture
def connect(new_session):
    """Starts a node with some settings, and gives a session with the tables `t` and `counts`."""
    table = "CREATE TABLE t (k int, c int, l list<int>, PRIMARY KEY (k, c))"
    return partial(new_session, table, "CREATE TABLE counts (k int PRIMARY KEY, n counter)")


def batch(statement, values, kind=BatchType.LOGGED):
    statements = BatchStatement(kind)
    for value in values:
        statements.add(statement, value)
    return statements


def test_keys_and_indexed_values_have_a_longest_length(session):
    session.execute(
        "CREATE TABLE lengths (k text, a text, b text, v text, m map<text, text>, PRIMARY KEY (k, a, b))"
    )
    session.execute("CREATE INDEX ON lengths (v)")
    session.execute("CREATE INDEX ON lengths (keys(m))")
    insert = session.prepare("INSERT INTO lengths (k, a, b, v, m) VALUES (?, ?, ?, ?, ?)")
    longest = "x" * MOST
    session.execute(insert, (longest, longest[1:], "b", longest[1:], {longest[1:]: longest * 2}))
    for values, cause in [
        ((longest + "x", "a", "b", "v", {}), "Key length of 65536"),
        (("k", longest, "b", "v", {}), "Key length of 65536"),
        (("k", "a", "b", longest, {}), "Cannot index value of size 65535"),
        (("k", "a", "b", "v", {longest: "v"}), "Cannot index value of size 65535"),
    ]:
        with pytest.raises(InvalidRequest, match=cause):
            session.execute(insert, values)
    assert rows(session, "SELECT k, b FROM lengths") == [(longest, "b")]


def test_the_largest_batches_are_applied_in_order(connect):
    session = connect(write_request_timeout="60s")
    append = session.prepare("UPDATE t SET l = l + ? WHERE k = 1 AND c = 1")
    session.execute(batch(append, (([number],) for number in range(MOST))))
    assert rows(session, "SELECT l FROM t") == [(list(range(MOST)),)]
    increment = session.prepare("UPDATE counts SET n = n + ? WHERE k = 1")
    session.execute(batch(increment, ((number,) for number in range(MOST)), BatchType.COUNTER))
    assert rows(session, "SELECT n FROM counts") == [(sum(range(MOST)),)]


def test_a_write_that_runs_too_long_changes_nothing(connect):
    session = connect(write_request_timeout="1ms")
    update = session.prepare("UPDATE t SET l = [1] WHERE k IN ? AND c IN ?")
    with pytest.raises(WriteTimeout):
        session.execute(update, (range(300), range(300)))
    assert rows(session, "SELECT * FROM t") == []


def test_thousands_of_changes_by_position_in_one_statement(connect):
    session = connect(write_request_timeout="60s")
    expected, where = list(range(3000)), "WHERE k = 1 AND c = 1"
    session.execute(f"UPDATE t SET l = {expected} {where}")
    positions = [number * 7 % 900 for number in range(2000)]
    session.execute(f"DELETE {', '.join(f'l[{at}]' for at in positions)} FROM t {where}")
    for at in positions:
        del expected[at]
    assert rows(session, "SELECT l FROM t") == [(expected,)]

    added = list(range(5000, 8000))
    session.execute(f"UPDATE t SET l = l + {added}, l[3500] = -1 {where}")
    expected += added
    expected[3500] = -1
    assert rows(session, "SELECT l FROM t") == [(expected,)]


def test_every_kind_of_column_is_found_in_a_wide_table(session):
    values = {"z": 0, "y": 1} | {f"{kind}{number}": number + 2 for kind in "sr" for number in range(100)}
    columns = ", ".join(f"{name} int{' STATIC' * name.startswith('s')}" for name in values)
    session.execute(f"CREATE TABLE broad ({columns}, PRIMARY KEY (z, y))")
    session.execute(f"INSERT INTO broad ({', '.join(values)}) VALUES {tuple(values.values())}")
    assert session.execute("SELECT * FROM broad").one()._asdict() == values


@pytest.mark.usefixtures("node")
def test_json_has_a_most_values(session):
    session.execute("CREATE TABLE documents (k int PRIMARY KEY, t text, l frozen<list<int>>)")
    insert = session.prepare("INSERT INTO documents JSON ?")
    with pytest.raises(InvalidRequest, match="limit of 1000000 values"):
        session.execute(insert, [f'{{"k": 1, "l": [{"1," * 1_000_000}1]}}'])
    commas = "," * 1_000_001
    session.execute(insert, [f'{{"k": 1, "t": "\\"{commas}"}}'])
    assert rows(session, "SELECT t FROM documents") == [(f'"{commas}',)]
