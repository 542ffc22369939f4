"""`ilion copy`, between nodes that ask for a login or for TLS."""

from contextlib import ExitStack, contextmanager

import pytest
from cassandra import Unauthorized
from cassandra.auth import PlainTextAuthProvider
from support import REPLICATION
from support.certificates import Authority
from support.copying import Pair
from support.node import SECURED, Node

PASSWORDS = {"ILION_FROM_PASSWORD": "of the source", "ILION_TO_PASSWORD": "of the target"}
SUPERUSERS = ("--from-user", "cassandra", "--to-user", "cassandra")


@contextmanager
def logged_in(node, role, password):
    with node.cluster(
        auth_provider=PlainTextAuthProvider(role, password), schema_metadata_enabled=False
    ) as cluster:
        session = cluster.connect()
        yield lambda script: [[tuple(row) for row in session.execute(text)] for text in script.split(";")][-1]


@pytest.fixture(scope="module")
def guarded(binary, tmp_path_factory):
    """The two nodes, and for each a function that runs a script as its superuser."""
    with ExitStack() as stack:
        nodes, runners = [], []
        for password in PASSWORDS.values():
            nodes.append(
                Node(binary, tmp_path_factory.mktemp("copy"), superuser_password=password, **SECURED)
            )
            stack.callback(nodes[-1].kill)
            runners.append(stack.enter_context(logged_in(nodes[-1].start(), "cassandra", password)))
        yield nodes, *runners


def test_roles_arrive_with_their_passwords_and_grants(guarded, tmp_path):
    nodes, source, target = guarded
    pair = Pair(nodes, "shop", tmp_path)
    source(f"""
        CREATE KEYSPACE shop WITH replication = {REPLICATION};
        CREATE KEYSPACE elsewhere WITH replication = {REPLICATION};
        CREATE TABLE shop.t (k int PRIMARY KEY); INSERT INTO shop.t (k) VALUES (1);
        CREATE ROLE readers; GRANT SELECT ON shop.t TO readers; GRANT MODIFY ON KEYSPACE elsewhere TO readers;
        CREATE ROLE 'O''Neil' WITH PASSWORD = 'her own' AND LOGIN = true; GRANT readers TO 'O''Neil'""")
    assert "it needs a login: give --from-user" in pair.refusal()
    wrong = pair.refusal(*SUPERUSERS, variables=PASSWORDS | {"ILION_TO_PASSWORD": "mistyped"})
    assert "--to " in wrong
    assert "password are incorrect" in wrong

    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfof the target\r\n")
    variables = PASSWORDS | {"ILION_TO_PASSWORD": "unused"}
    out, err = pair.copy(*SUPERUSERS, "--to-password-file", "secret", variables=variables)
    assert "Not carried: the password and options of role 'cassandra'" in err
    assert "Not carried: permissions on data/elsewhere" in err
    assert "$2" not in out + err
    assert "warns" not in err
    assert target("LIST ROLES OF 'O''Neil'") == source("LIST ROLES OF 'O''Neil'")
    with logged_in(nodes[1], "O'Neil", "her own") as run:
        assert run("SELECT k FROM shop.t") == [(1,)]
        with pytest.raises(Unauthorized):
            run("INSERT INTO shop.t (k) VALUES (2)")


def test_a_mask_is_never_copied_in_place_of_its_value(guarded, tmp_path):
    nodes, source, target = guarded
    pair = Pair(nodes, "bank", tmp_path)
    source(f"""
        CREATE KEYSPACE bank WITH replication = {REPLICATION};
        CREATE TABLE bank.t (k int PRIMARY KEY, card text MASKED WITH mask_inner(0, 2));
        INSERT INTO bank.t (k, card) VALUES (1, '123456');
        CREATE ROLE clerk WITH PASSWORD = 'of the source' AND LOGIN = true;
        GRANT SELECT ON KEYSPACE bank TO clerk; GRANT SELECT_MASKED ON KEYSPACE bank TO clerk""")
    flags = ["--from-user", "clerk", "--to-user", "cassandra"]
    for more in ["--dry-run"], []:
        _, err = pair.copy(*flags, *more, variables=PASSWORDS, status=1)
        assert "it masks card. Run GRANT UNMASK ON TABLE bank.t TO 'clerk'" in err
    assert target("SELECT card FROM bank.t") == []

    source("CREATE ROLE seers; GRANT UNMASK ON KEYSPACE bank TO seers; GRANT seers TO clerk")
    assert "Not carried: roles and permissions" in pair.copy(*flags, variables=PASSWORDS)[1]
    assert target("SELECT card FROM bank.t") == [("123456",)]
    assert target("DESCRIBE TABLE bank.t") == source("DESCRIBE TABLE bank.t")


def test_each_end_has_its_own_tls(new_node, tmp_path):
    ours, theirs = Authority(tmp_path, "ours"), Authority(tmp_path, "theirs")

    def secured(authority, **more):
        options = {"enabled": "true", "keystore": authority.issue("node")} | more
        return new_node(
            **{f"client_encryption_options_{key}": value for key, value in options.items()}
        ).start()

    nodes = [
        secured(ours, optional="true"),
        secured(theirs, require_client_auth="true", truststore=ours.certificate),
    ]
    pair = Pair(nodes, "k", tmp_path)
    pair.source.create("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t (k) VALUES (1)")
    assert "give --to-tls-ca" in pair.refusal()
    assert "certificate" in pair.refusal("--from-tls-ca", theirs.certificate)
    flags = ["--from-tls-ca", ours.certificate, "--to-tls-ca", theirs.certificate]
    assert "--to-tls-cert" in pair.refusal(*flags)
    assert "verified 1 row(s) of" in pair.copy(*flags, "--to-tls-cert", ours.issue("client"))[0]
