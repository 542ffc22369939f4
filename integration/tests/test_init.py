"""`--init`: scripts as people save them, each statement applied once."""

import re

import pytest
from cassandra.auth import PlainTextAuthProvider
from support import REPLICATION, eventually
from support.node import FREE_PORTS, SECURED

SCHEMA = f"""CREATE KEYSPACE k WITH replication = {REPLICATION};
USE k;
CREATE TABLE hits (id int PRIMARY KEY, n counter);
CREATE TABLE notes (id int PRIMARY KEY, note text);
"""
HIT = "UPDATE hits SET n = n + 1 WHERE id = 1;\n"

NOTES = f"""-- It's a comment; with a quote.
{SCHEMA}/* So is;
   this. */ ;;
begin batch
  INSERT INTO notes (id, note) VALUES (1, 'a; -- b''s'); // and this;
  INSERT INTO notes (id, note) VALUES (2, $$é; 'two
lines$$);
apply batch;
INSERT INTO notes (id, note) VALUES (3, 'APPLY BATCH') -- no semicolon, no line break"""


def write(node, files):
    for name, content in files.items():
        path = node.directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def with_scripts(new_node):
    """Makes a node with a lasting data directory, `files` beside it, and `named` after --init."""

    def make(files, *named):
        node = new_node()
        write(node, files)
        node.arguments += ["--init", *(named or files)]
        return node

    return make


def select(node, statement):
    with node.start().connect("k") as connection:
        return sorted(connection.execute(statement))


def hits(node):
    ((count,),) = select(node, "SELECT n FROM hits")
    return count


@pytest.mark.parametrize(
    ("encoding", "line_break"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_reads_a_script_however_it_was_saved(with_scripts, encoding, line_break):
    node = with_scripts({"a, b.cql": NOTES.replace("\n", line_break).encode(encoding)})
    assert select(node, "SELECT * FROM notes") == [
        (1, "a; -- b's"),
        (2, "é; 'two\nlines"),
        (3, "APPLY BATCH"),
    ]


def test_a_folder_is_applied_in_the_order_of_its_numbers(with_scripts):
    note = "UPDATE notes SET note = '{}' WHERE id = 1".format
    files = {"d/V1.CQL": SCHEMA + HIT, "d/v2.cql": note("two"), "d/V10.cql": note("ten"), "d/v11.cql": ""}
    others = {"d/README.md": "# Schema", "d/._V1.cql": b"\0\5\x16\7", "e/v2.cql": HIT}
    node = with_scripts(files | others, "d", "d/../d/V1.CQL", "--init", "e")
    assert select(node, "SELECT note FROM notes") == [("ten",)]
    assert hits(node) == 2


def test_a_restart_applies_only_what_is_new(with_scripts):
    node = with_scripts({"d/1.cql": SCHEMA + HIT}, "d")
    assert [hits(node), hits(node)] == [1, 1]
    write(node, {"d/1.cql": f"-- Reworded.\n{SCHEMA.replace(' ', '  ')}{HIT}{HIT}", "d/2.cql": HIT})
    assert [hits(node), hits(node)] == [3, 3]
    (node.directory / "d").rename(node.directory / "moved")
    node.arguments[-1] = "moved"
    assert hits(node) == 3

    write(node, {"moved/2.cql": HIT.replace("+ 1", "+ 10")})
    assert "moved/2.cql: statements that were applied to this data directory have changed" in node.refusal()
    (node.directory / "moved/2.cql").rename(node.directory / "moved/3.cql")
    assert hits(node) == 13


def test_a_restored_node_knows_what_was_applied(with_scripts):
    node = with_scripts({"a.cql": SCHEMA + HIT}).start()
    assert node.operate("snapshot", "-t", "all").returncode == 0
    snapshot, node.data_dir = node.data_dir / "snapshots/all", node.directory / "restored"
    assert node.operate("restore", snapshot).returncode == 0
    node.arguments = node.serve_arguments([*FREE_PORTS, "--init", "a.cql"])
    assert hits(node) == 1


def test_a_mended_script_goes_on_from_its_mistake(with_scripts):
    node = with_scripts({"a.cql": SCHEMA + HIT + "\n" + HIT.replace("hits", "hit") + HIT})
    assert node.refusal() == "ilion: a.cql:7: table hit does not exist\n"
    write(node, {"a.cql": SCHEMA + 3 * HIT})
    assert hits(node) == 3


def test_a_script_that_a_crash_cut_short_does_not_run_twice(with_scripts):
    tables = "".join(f"CREATE TABLE IF NOT EXISTS t{number} (id int PRIMARY KEY);" for number in range(5000))
    node = with_scripts({"a.cql": SCHEMA + HIT + tables})
    node.spawn()
    manifest = node.data_dir / "manifest"
    eventually(lambda: manifest.exists() and '"t0"' in manifest.read_text())
    assert "a.cql: the node was killed while it applied this script" in node.refusal()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            "\r\n-- c\r\nCREATE TABLE t (\r\n  id,\r\n  v text\r\n)",
            "b.cql:4: no viable alternative at input",
        ),
        ("USE k\nUSE k;", "b.cql:2: mismatched input 'USE'"),
        (
            "USE k;\nUPDATE notes\nSET note = 'open;\n\nUSE k;",
            "b.cql:3: mismatched character '<EOF>' expecting '",
        ),
        ("USE k;\n/* open", "b.cql:2: mismatched character '<EOF>' expecting */"),
        ("USE k;\nconsistency QUORUM;", "b.cql:2: CONSISTENCY is a command of cqlsh, not CQL"),
        ("USE k;\n-- café".encode("latin-1"), "b.cql:2: this is not UTF-8"),
    ],
)
def test_a_script_that_cannot_be_read_stops_the_start_before_any_change(with_scripts, script, message):
    node = with_scripts({"a.cql": SCHEMA, "b.cql": script})
    (line,) = node.refusal().splitlines()
    assert line.startswith(f"ilion: {message}")
    assert not node.data_dir.exists()


def test_a_path_with_no_script_is_named(with_scripts):
    assert "ilion: a.cql: No such file" in with_scripts({}, "a.cql").refusal()
    assert "ilion: d holds no .cql file" in with_scripts({"d/a.sql": SCHEMA}, "d").refusal()


def test_a_warning_is_logged_with_its_place(with_scripts):
    node = with_scripts({"a.cql": "\n" + SCHEMA.replace(": 1}", ": 3}")}).start()
    assert "WARN a.cql:2: Your replication factor 3" in node.log


def test_a_script_sets_up_roles_when_login_is_on(new_node):
    roles = "CREATE ROLE app WITH LOGIN = true AND PASSWORD = 'sesame'; GRANT SELECT ON hits TO app"
    node = new_node(arguments=["serve", "--ephemeral", "--port", "0", "--init", "a.cql"], **SECURED)
    write(node, {"a.cql": SCHEMA + HIT + roles})
    assert "Set superuser_password" in node.refusal()
    node.settings["superuser_password"] = "open"
    with node.start().cluster(auth_provider=PlainTextAuthProvider("app", "sesame")) as cluster:
        assert cluster.connect("k").execute("SELECT n FROM hits").one().n == 1
    assert sorted(path.name for path in node.directory.iterdir()) == ["a.cql", "stderr"]


def test_the_record_of_a_script_tells_nothing_of_its_passwords(with_scripts):
    def digest(password):
        node = with_scripts({"a.cql": f"CREATE ROLE app WITH PASSWORD = '{password}'"})
        node.settings |= {"authenticator": "PasswordAuthenticator", "superuser_password": "open"}
        return re.search(r'"digest":\d+', (node.start().data_dir / "manifest").read_text())[0]

    assert digest("one") == digest("two")
