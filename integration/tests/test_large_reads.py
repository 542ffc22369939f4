"""Reads at and past their limits: the size of a page and of a result, the longest clauses and times."""

from functools import partial

import pytest
from cassandra import InvalidRequest, ReadTimeout
from cassandra.protocol import ProtocolException
from cassandra.query import SimpleStatement
from support import rows

MIB = 1 << 20


@pytest.fixture
def connect(new_session):
    """Starts a node with some settings, and gives a session with the table `t`."""
    table = "CREATE TABLE t (k int, c int, v blob, m map<int, int>, PRIMARY KEY (k, c))"
    return partial(new_session, table, write_request_timeout="60s")


def fill(session, partitions, clusterings, value):
    update = session.prepare("UPDATE t SET v = ? WHERE k = ? AND c IN ?")
    for partition in range(partitions):
        session.execute(update, (value, partition, range(clusterings)))


def page_lengths(session, statement):
    result = session.execute(statement)
    lengths = [len(result.current_rows)]
    while result.has_more_pages:
        result.fetch_next_page()
        lengths.append(len(result.current_rows))
    return lengths


def test_a_page_ends_early_at_16_mib(connect):
    session = connect()
    fill(session, 10, 2, bytes(MIB))
    assert page_lengths(session, "SELECT v FROM t") == [16, 4]
    assert page_lengths(session, "SELECT v FROM t LIMIT 18") == [16, 2]
    assert page_lengths(session, f"SELECT v FROM t WHERE k IN {tuple(range(10))} ORDER BY c DESC") == [16, 4]


def test_a_result_that_must_be_held_whole_takes_a_quarter_of_the_memory_limit(connect):
    session = connect(memory_limit="32MiB")
    fill(session, 36, 2, bytes(MIB // 8))
    ordered = f"SELECT v FROM t WHERE k IN {tuple(range(36))} ORDER BY c"
    for too_large in [
        SimpleStatement("SELECT v FROM t", fetch_size=None),
        ordered,
        f"SELECT {', '.join(['max(v)'] * 1000)} FROM t",
    ]:
        with pytest.raises(InvalidRequest, match="memory_limit"):
            session.execute(too_large)
    assert len(rows(session, "SELECT v FROM t")) == 72
    assert len(rows(session, f"{ordered} LIMIT 10")) == 10


def test_a_long_chain_of_relations_is_checked_against_a_large_collection(connect):
    session = connect(read_request_timeout="60s")
    count = 15_000
    entries = {key: -key for key in range(count)}
    insert = session.prepare("INSERT INTO t (k, c, m) VALUES (1, ?, ?)")
    session.execute(insert, (1, entries))
    session.execute(insert, (2, entries | {7: -8, 8: -7}))
    session.execute(insert, (3, entries | {7: 1}))
    for relation, found in [
        ("m CONTAINS KEY {0}", [1, 2, 3]),
        ("m CONTAINS {1}", [1, 2]),
        ("m[{0}] = {1}", [1]),
    ]:
        chain = " AND ".join(relation.format(*entry) for entry in entries.items())
        select = f"SELECT c FROM t WHERE k = 1 AND {chain} ALLOW FILTERING"
        assert [c for (c,) in rows(session, select)] == found


def test_a_scan_that_runs_too_long_times_out(connect):
    session = connect(range_request_timeout="1ms")
    fill(session, 10, 10_000, b"")
    with pytest.raises(ReadTimeout):
        session.execute("SELECT * FROM t WHERE v = 0x01 ALLOW FILTERING")
    assert rows(session, "SELECT count(*) FROM t WHERE k = 1") == [(10_000,)]


def test_a_page_goes_on_after_its_last_row_is_deleted(connect):
    session = connect()
    fill(session, 1, 6, b"")
    select = SimpleStatement("SELECT c FROM t WHERE k = 0 ORDER BY c DESC", fetch_size=2)
    state = session.execute(select).paging_state
    session.execute("DELETE FROM t WHERE k = 0 AND c IN (3, 4)")
    assert [c for (c,) in session.execute(select, paging_state=state)] == [2, 1, 0]


def test_the_paging_state_of_another_partition_is_refused(connect):
    session = connect()
    fill(session, 2, 3, b"")
    state = session.execute(SimpleStatement("SELECT c FROM t WHERE k = 0", fetch_size=2)).paging_state
    with pytest.raises(ProtocolException, match="Invalid value for the paging state"):
        session.execute("SELECT c FROM t WHERE k = 1", paging_state=state)


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_each_page_of_a_merge_starts_where_the_last_one_ended(new_session, direction):
    """A read that went over the earlier pages' rows again would meet their tombstones, and fail."""
    table = "CREATE TABLE t (k int, a int, b int, v int, w int, PRIMARY KEY (k, a, b))"
    session = new_session(table, tombstone_warn_threshold=30, tombstone_failure_threshold=30)
    where = f"WHERE k IN (1, 2, 3) AND a IN (1, 2) AND b IN {tuple(range(40))}"
    session.execute(f"UPDATE t SET v = 1, w = null {where}")
    select = SimpleStatement(f"SELECT a, k, b FROM t {where} ORDER BY a {direction}", fetch_size=10)
    step = 1 if direction == "ASC" else -1
    expected = [(a, k, b) for a in (1, 2)[::step] for k in (1, 2, 3) for b in range(40)[::step]]
    assert rows(session, select) == expected
