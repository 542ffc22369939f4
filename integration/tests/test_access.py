"""Login, and what only a real process or several open connections can show about roles.

The statements themselves are in tests/scripts/access.
"""

import stat
from contextlib import ExitStack

import pytest
from cassandra import AuthenticationFailed, Unauthorized
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import NoHostAvailable
from cassandra.query import BatchStatement
from support import REPLICATION, eventually, rows
from support.node import SECURED
from support.wire import (
    AUTH_RESPONSE,
    AUTH_SUCCESS,
    AUTHENTICATE,
    BAD_CREDENTIALS,
    BATCH,
    ERROR,
    EXECUTE,
    HEADER,
    OPTIONS,
    PREPARE,
    PROTOCOL_ERROR,
    QUERY,
    REGISTER,
    RESULT,
    STARTUP,
    SYNTAX_ERROR,
    TRACING,
    UNAUTHORIZED,
    Connection,
    RefusedError,
    frame,
    query,
    query_body,
    sized,
    string_map,
)

ROOT_PASSWORD = "root-s3cret"


@pytest.fixture
def secured(new_node):
    return new_node(**SECURED, superuser_password=ROOT_PASSWORD).start()


def greeted(node):
    connection = Connection(node.host, node.port)
    assert connection.call(frame(STARTUP, string_map(CQL_VERSION="3.0.0"))).opcode == AUTHENTICATE
    return connection


def login_frame(name, password, stream=0):
    return frame(AUTH_RESPONSE, sized(f"\0{name}\0{password}".encode()), stream=stream)


def log_in(node, name="cassandra", password=ROOT_PASSWORD):
    connection = greeted(node)
    assert connection.call(login_frame(name, password)).opcode == AUTH_SUCCESS
    return connection


def lets_in(node, name, password):
    with greeted(node) as connection:
        return connection.call(login_frame(name, password)).opcode == AUTH_SUCCESS


def refusal(connection, text):
    with pytest.raises(RefusedError) as refused:
        connection.execute(text)
    return refused.value.args


def driver(node, name, password):
    return node.cluster(auth_provider=PlainTextAuthProvider(name, password))


def test_nothing_but_a_right_login_opens_a_connection(secured):
    with log_in(secured) as root:
        root.execute("CREATE ROLE locked WITH PASSWORD = 'word'")
        root.execute("CREATE ROLE bare WITH LOGIN = true")
    with greeted(secured) as connection:
        for token, message in [
            (b"\0cassandra\0cassandra", "Provided username cassandra and/or password are incorrect"),
            (b"\0nobody\0word", "Provided username nobody and/or password are incorrect"),
            (b"\0bare\0word", "Provided username bare and/or password are incorrect"),
            (b"\0locked\0word", "locked is not permitted to log in"),
            (b"", "Password must not be null"),
            (b"\0bare\0", "Password must not be null"),
            (b"\0\0word", "Authentication ID must not be null"),
            (b"\0\xff\0word", "Credential format error"),
            (b"\0a\0b\0c", "Credential format error"),
        ]:
            code, text = connection.call(frame(AUTH_RESPONSE, sized(token))).error()
            assert code == BAD_CREDENTIALS
            assert text.startswith(message)
        assert secured.metric("ilion_failed_logins_total") == 9
        for opcode in (QUERY, PREPARE, EXECUTE, BATCH, REGISTER, OPTIONS):
            code, text = connection.call(frame(opcode, query_body("LIST ROLES"))).error()
            assert code == PROTOCOL_ERROR
            assert text.endswith("expecting SASL_RESPONSE")
        assert connection.call(login_frame("cassandra", ROOT_PASSWORD)).opcode == AUTH_SUCCESS
        assert connection.call(login_frame("locked", "word")).error()[0] == PROTOCOL_ERROR
        assert len(connection.execute("LIST ROLES " + " " * 100_000)) == 3
    with greeted(secured) as connection:
        assert "65536" in connection.call(HEADER.pack(4, 0, 0, AUTH_RESPONSE, 100_000)).error()[1]
    with pytest.raises(NoHostAvailable) as refused, driver(secured, "cassandra", "wrong") as cluster:
        cluster.connect()
    assert all(isinstance(error, AuthenticationFailed) for error in refused.value.errors.values())


def test_a_change_holds_at_once_for_what_a_driver_has_prepared(secured):
    with log_in(secured) as root:
        for text in [
            f"CREATE KEYSPACE k WITH replication = {REPLICATION}",
            "CREATE TABLE k.t (k int PRIMARY KEY, v text MASKED WITH DEFAULT)",
            "CREATE ROLE team",
            "CREATE ROLE ann WITH PASSWORD = 'word' AND LOGIN = true",
            "GRANT SELECT, MODIFY ON k.t TO team",
            "GRANT team TO ann",
        ]:
            root.execute(text)
        with driver(secured, "ann", "word") as cluster, log_in(secured, "ann", "word") as bare:
            session = cluster.connect("k")
            assert list(cluster.metadata.keyspaces["k"].tables) == ["t"]
            read, write = (
                session.prepare("SELECT v FROM t"),
                session.prepare("UPDATE t SET v = ? WHERE k = 1"),
            )
            batch = BatchStatement().add(write, ["clear"])
            session.execute(batch)
            assert rows(session, read) == [("****",)]
            root.execute("GRANT UNMASK ON KEYSPACE k TO ann")
            assert rows(session, read) == [("clear",)]

            root.execute("REVOKE MODIFY ON k.t FROM team")
            for statement in (write.bind(["other"]), batch):
                with pytest.raises(Unauthorized, match="no MODIFY permission"):
                    session.execute(statement)
            root.execute("REVOKE team FROM ann")
            with pytest.raises(Unauthorized, match="no SELECT permission"):
                session.execute(read)

            root.execute("DROP ROLE ann")
            root.execute("CREATE ROLE ann WITH SUPERUSER = true")
            for text in (
                "SELECT * FROM k.t",
                "SELECT * FROM system.local",
                "DROP TABLE k.t",
                "LIST ROLES",
                "USE k",
            ):
                assert refusal(bare, text) == (
                    UNAUTHORIZED,
                    "Role ann was dropped after this connection logged in",
                )
        assert root.execute("SELECT v FROM k.t") == [("clear",)]


def test_a_random_password_is_in_a_private_file_until_it_is_changed(new_node):
    node = new_node(**SECURED).start()
    file = node.data_dir / "superuser_password"
    random = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert len(random) >= 32
    assert str(file) in node.log
    assert random not in node.log
    assert not lets_in(node, "cassandra", "cassandra")
    with log_in(node.start(), password=random) as root:
        root.execute("CREATE ROLE other")
        assert file.read_text().strip() == random
        root.execute("ALTER ROLE cassandra WITH PASSWORD = 'chosen'")
    assert not file.exists()
    assert not lets_in(node, "cassandra", random)
    assert lets_in(node.start(), "cassandra", "chosen")
    assert not file.exists()


def test_the_password_in_the_settings_is_applied_once_for_each_value(secured):
    assert not (secured.data_dir / "superuser_password").exists()
    with log_in(secured) as root:
        root.execute("CREATE ROLE boss WITH PASSWORD = 'word' AND LOGIN = true AND SUPERUSER = true")
    with log_in(secured, "boss", "word") as boss:
        boss.execute("DROP ROLE cassandra")
    assert not lets_in(secured.start(), "cassandra", ROOT_PASSWORD)
    secured.settings["superuser_password"] = "way back in"
    with log_in(secured.start(), password="way back in") as root:
        assert [(name, is_super) for name, is_super, _ in root.execute("LIST USERS")] == [
            ("boss", True),
            ("cassandra", True),
        ]


def test_roles_survive_a_kill_and_a_restore_and_no_password_is_kept(secured, new_node):
    with driver(secured, "cassandra", ROOT_PASSWORD) as cluster, log_in(secured) as root:
        root.execute(f"CREATE KEYSPACE k WITH replication = {REPLICATION}")
        root.execute("CREATE ROLE ann WITH PASSWORD = 'first-s3cret' AND LOGIN = true")
        session = cluster.connect()
        prepared = [session.prepare("ALTER USER 'ann' WITH PASSWORD 'second-s3cret'") for _ in range(2)]
        assert prepared[0].query_id == prepared[1].query_id
        assert lets_in(secured, "ann", "first-s3cret")
        session.execute(prepared[0])
        for text in ["ALTER ROLE ann WITH PASSWORD 's3cret'", "ALTER ROLE ann WITH PASSWORD = s3cret"]:
            code, message = refusal(root, text)
            assert code == SYNTAX_ERROR
            assert "s3cret" not in message
        assert "s3cret" not in refusal(root, "ALTER ROLE ann WITH HASHED PASSWORD = 's3cret'")[1]
        assert not lets_in(secured, "ann", "wrong-s3cret")
        root.execute("GRANT SELECT ON KEYSPACE k TO ann")
    assert secured.start().operate("snapshot", "-t", "all").returncode == 0
    for path in secured.directory.rglob("*"):
        assert not path.is_file() or b"s3cret" not in path.read_bytes(), path

    restored = new_node(**SECURED)
    assert restored.operate("restore", secured.data_dir / "snapshots/all").returncode == 0
    for node in (secured, restored.start()):
        assert not lets_in(node, "ann", "first-s3cret")
        with log_in(node, "ann", "second-s3cret") as ann:
            assert ann.execute("LIST ALL OF ann") == [("ann", "ann", "<keyspace k>", "SELECT")]


def test_a_role_sees_only_its_own_traces_unless_it_is_granted_more(secured):
    traced = "SELECT parameters FROM system_traces.sessions"
    with log_in(secured) as root:
        root.call(query("CREATE ROLE ann WITH PASSWORD = 'word' AND LOGIN = true", flags=TRACING))
        with log_in(secured, "ann", "word") as ann:
            assert ann.execute(traced) == ann.execute("SELECT * FROM system_traces.events") == []
            ann.call(query("LIST ROLES", flags=TRACING))
            assert [parameters["query"] for (parameters,) in ann.execute(traced)] == ["LIST ROLES"]
            root.execute("GRANT SELECT ON KEYSPACE system_traces TO ann")
            assert sorted(parameters["query"] for (parameters,) in ann.execute(traced)) == [
                "CREATE ROLE ann WITH PASSWORD = '*******' AND LOGIN = true",
                "LIST ROLES",
            ]
            assert refusal(ann, "SELECT * FROM system_views.clients")[0] == UNAUTHORIZED
            with greeted(secured):
                clients = root.execute("SELECT connection_stage, username FROM system_views.clients")
            assert set(clients) == {("ready", "cassandra"), ("ready", "ann"), ("authenticating", None)}
        assert ROOT_PASSWORD not in str(root.execute("SELECT * FROM system_views.settings"))


def test_an_ephemeral_node_takes_its_password_from_the_settings_and_its_roles_from_a_script(
    new_node, tmp_path
):
    script = tmp_path / "roles.cql"
    script.write_text(
        "CREATE ROLE ann WITH PASSWORD = 'word' AND LOGIN = true; GRANT SELECT ON ALL KEYSPACES TO ann"
    )
    settings = SECURED | {"ephemeral": "true", "init": script}
    assert "Set superuser_password" in new_node(**settings).refusal()
    with log_in(new_node(**settings, superuser_password=ROOT_PASSWORD).start(), "ann", "word") as ann:
        assert ann.execute("LIST ALL OF ann") == [("ann", "ann", "<all keyspaces>", "SELECT")]


def test_what_follows_a_login_waits_for_it(secured):
    with greeted(secured) as connection:
        attempts = [
            login_frame("cassandra", password) + query("LIST ROLES") for password in ("wrong", ROOT_PASSWORD)
        ]
        connection.socket.sendall(b"".join(attempts))
        assert [connection.receive().opcode for _ in range(4)] == [ERROR, ERROR, AUTH_SUCCESS, RESULT]


def test_queries_go_on_while_logins_wait_for_their_turn(secured):
    """More logins than the node has threads. Each wrong password costs a whole hash."""
    logins = 200
    with log_in(secured) as root, ExitStack() as stack:
        flood = [stack.enter_context(greeted(secured)) for _ in range(logins)]
        deferred = secured.metric("ilion_deferred_requests_total")
        for connection in flood:
            connection.socket.sendall(login_frame("cassandra", "guess"))
        eventually(lambda: secured.metric("ilion_deferred_requests_total") >= deferred + logins)
        assert root.execute("SELECT key FROM system.local") == [("local",)]
        # These two need a thread of the pool, and would else come after the last login.
        assert root.execute("DESCRIBE KEYSPACES")
        root.execute("ALTER ROLE cassandra WITH PASSWORD = 'under-way'")
        assert secured.metric("ilion_failed_logins_total") < logins * 3 / 4
        secured.kill()
