"""Counters, conditions, batches and index builds, with several connections at once and flushes between."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest
from support import eventually, in_parallel

CLIENTS = 6


@pytest.fixture
def race(server, keyspace):
    """Runs `work(connection, client_number)` on every client, while the keyspace keeps being flushed."""

    def run(work):
        def connected(client):
            with server.connect(keyspace) as connection:
                return work(connection, client)

        finished = threading.Event()

        def flush():
            while not finished.wait(0.05):
                server.flush(keyspace)

        with ThreadPoolExecutor(1) as pool:
            flusher = pool.submit(flush)
            try:
                return in_parallel(CLIENTS, connected)
            finally:
                finished.set()
                flusher.result()

    return run


def test_counters_are_exact(session, race):
    session.execute("CREATE TABLE totals (p int, c int, n counter, PRIMARY KEY (p, c))")
    add = "UPDATE totals SET n = n + {2} WHERE p = {0} AND c = {1};".format

    def count(connection, client):
        generator, sent = random.Random(client), Counter()
        for _ in range(300):
            # Batches name their partitions in any order, and at times one cell twice.
            changes = [
                (generator.randrange(3), generator.randrange(2), generator.randint(-5, 1 << 40))
                for _ in range(generator.choice([1, 1, 3]))
            ]
            updates = " ".join(add(*change) for change in changes)
            connection.execute(updates if len(changes) == 1 else f"BEGIN COUNTER BATCH {updates} APPLY BATCH")
            for p, c, amount in changes:
                sent[p, c] += amount
        return sent

    expected = sum(race(count), Counter())
    assert {(p, c): n for p, c, n in session.execute("SELECT p, c, n FROM totals")} == expected


class Operation(NamedTuple):
    began: int
    ended: int
    # The register's value just after the operation.
    value: int
    wrote: bool


def test_compare_and_set_is_linearizable(session, race):
    session.execute("CREATE TABLE register (id int PRIMARY KEY, value int)")
    assert session.execute("INSERT INTO register (id, value) VALUES (0, 0) IF NOT EXISTS").was_applied

    def increment(connection, _):
        history, known = [], 0
        for _ in range(150):
            began = time.monotonic_ns()
            update = f"UPDATE register SET value = {known + 1} WHERE id = 0 IF value = {known}"
            ((applied, *current),) = connection.execute(update)
            assert applied or current != [known]
            known = known + 1 if applied else current[0]
            history.append(Operation(began, time.monotonic_ns(), known, applied))
        return history

    # The value only rises, so it gives the one possible order. That order must agree with the clock.
    history = [operation for each in race(increment) for operation in each]
    history.sort(key=lambda operation: (operation.value, not operation.wrote, operation.began))
    value = latest_start = 0
    for operation in history:
        value += operation.wrote
        assert operation.value == value
        assert operation.ended > latest_start, "an operation took effect after one that began later"
        latest_start = max(latest_start, operation.began)
    assert value < len(history), "the clients never collided"
    assert session.execute("SELECT value FROM register").one().value == value


def test_if_not_exists_has_one_winner_whom_the_losers_see(session, race):
    session.execute("CREATE TABLE claims (id int PRIMARY KEY, owner int)")

    def claim(connection, client):
        insert = "INSERT INTO claims (id, owner) VALUES ({}, {}) IF NOT EXISTS".format
        return [connection.execute(insert(key, client))[0] for key in range(60)]

    answers, owners = race(claim), dict(session.execute("SELECT id, owner FROM claims").all())
    for client, answered in enumerate(answers):
        assert answered == [
            (True,) if owners[key] == client else (False, key, owners[key]) for key in range(60)
        ]


def test_conditional_batches_are_never_seen_in_part(session, race):
    session.execute("CREATE TABLE accounts (bank int, id int, balance int, PRIMARY KEY (bank, id))")
    for account in range(4):
        session.execute(
            "INSERT INTO accounts (bank, id, balance) VALUES (0, %s, 100) IF NOT EXISTS", [account]
        )
    move = "UPDATE accounts SET balance = {} WHERE bank = 0 AND id = {} IF balance = {};".format

    def transfer(connection, client):
        generator, moved = random.Random(client), Counter()
        for _ in range(80):
            balances = dict(connection.execute("SELECT id, balance FROM accounts WHERE bank = 0"))
            assert sum(balances.values()) == 400
            changes = dict(zip(generator.sample(range(4), 2), (client + 1, -client - 1), strict=True))
            updates = " ".join(move(balances[key] + by, key, balances[key]) for key, by in changes.items())
            if connection.execute(f"BEGIN BATCH {updates} APPLY BATCH")[0][0]:
                moved.update(changes)
        return moved

    moved = race(transfer)
    assert any(moved)
    expected = {account: 100 + sum(each[account] for each in moved) for account in range(4)}
    assert dict(session.execute("SELECT id, balance FROM accounts").all()) == expected


class Tagger:
    """Tags, retags and deletes rows whose keys are its own, and remembers the outcome."""

    def __init__(self, node, number):
        self.node, self.number, self.generator = node, number, random.Random(number)
        self.tags, self.writes = {}, 0

    def write_until(self, is_done):
        with self.node.connect("k") as connection:
            while not is_done(self):
                key, tag = (
                    self.generator.randrange(1_000) * CLIENTS + self.number,
                    self.generator.randrange(6),
                )
                where = f"WHERE p = {key % 50} AND c = {key}"
                connection.execute(f"UPDATE t SET tag = {tag} {where}" if tag else f"DELETE FROM t {where}")
                self.tags[key] = tag
                self.writes += 1


def test_an_index_built_under_writes_agrees_with_its_table(new_node):
    node = new_node(commitlog_sync="periodic").start()
    taggers, built = [Tagger(node, number) for number in range(CLIENTS)], threading.Event()
    with node.in_keyspace("k") as connection, ThreadPoolExecutor(CLIENTS) as pool:
        connection.execute("CREATE TABLE k.t (p int, c int, tag int, PRIMARY KEY (p, c))")

        def let_each_write(count):
            goals = [(tagger, tagger.writes + count) for tagger in taggers]
            eventually(lambda: all(t.writes > goal for t, goal in goals) or any(w.done() for w in writing))

        writing = [pool.submit(tagger.write_until, lambda _: built.is_set()) for tagger in taggers]
        try:
            for _ in range(3):
                let_each_write(300)
                node.flush("k")
            let_each_write(100)
            connection.execute("CREATE INDEX by_tag ON k.t (tag)")
            node.flush("k")
            eventually(lambda: ("by_tag",) in connection.execute('SELECT index_name FROM system."IndexInfo"'))
            let_each_write(100)
        finally:
            built.set()
        for work in writing:
            work.result()

    expected = sorted((tag, key) for tagger in taggers for key, tag in tagger.tags.items() if tag)
    for change in (lambda: None, node.start, node.flush, node.compact):
        change()
        with node.connect("k") as connection:
            found = [connection.execute(f"SELECT tag, c FROM t WHERE tag = {tag}") for tag in range(6)]
        assert sorted(row for each in found for row in each) == expected
