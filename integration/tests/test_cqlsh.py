"""Stock cqlsh, as a new user runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import rows
from support.values import TYPES


@pytest.fixture
def cqlsh(server, keyspace, tmp_path):
    """Runs cqlsh with no settings, expects it to be silent on standard error, and returns its output."""

    def run(*arguments, fails=False):
        program = Path(sys.executable).with_name("cqlsh")
        patience = ["--connect-timeout", "30", "--request-timeout", "60"]
        done = subprocess.run(
            [program, server.host, str(server.port), "--keyspace", keyspace, *patience, *arguments],
            env={"PATH": os.environ["PATH"], "HOME": tmp_path, "LANG": "C.UTF-8", "TZ": "UTC"},
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if fails:
            assert done.returncode != 0
            return done.stderr
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_connects_without_a_warning(node, cqlsh):
    shown = cqlsh("-e", "SELECT cluster_name FROM system.local")
    assert shown == "\n cluster_name\n--------------\n Test Cluster\n\n(1 rows)\n"


def test_shows_every_type(cqlsh, session):
    names = [f"c{index:02}" for index in range(len(TYPES))]
    kinds, literals, expected = zip(*TYPES, strict=True)
    columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, kinds, strict=True))
    shown = cqlsh(
        "-e",
        f"""CREATE TYPE point (x int, y int);
        CREATE TABLE everything (id int PRIMARY KEY, {columns});
        CREATE TABLE tally (id int PRIMARY KEY, hits counter);
        INSERT INTO everything (id, {", ".join(names)}) VALUES (1, {", ".join(literals)});
        UPDATE tally SET hits = hits - 7 WHERE id = 1;
        EXPAND ON; SELECT * FROM everything; SELECT hits FROM tally;""",
    )
    cells = {name.strip(): value.strip() for name, _, value in (x.partition("|") for x in shown.splitlines())}
    assert tuple(cells[name] for name in names) == expected
    assert cells["hits"] == "-7"


def test_pages_through_a_long_result(cqlsh, session):
    session.execute("CREATE TABLE numbers (p int, n int, PRIMARY KEY (p, n))")
    for number in range(250):
        session.execute("INSERT INTO numbers (p, n) VALUES (0, %s)", [number])
    shown = cqlsh("-e", "PAGING 40; SELECT n FROM numbers WHERE p = 0 ORDER BY n DESC").splitlines()
    assert [int(line) for line in shown if line.strip().isdigit()] == list(reversed(range(250)))
    assert shown[-1] == "(250 rows)"


def test_tracing_on_shows_the_steps_of_a_read(cqlsh, session):
    session.execute("CREATE TABLE traced (p int PRIMARY KEY, v int)")
    session.execute("INSERT INTO traced (p, v) VALUES (0, null)")
    shown = cqlsh("-e", "TRACING ON; SELECT * FROM traced WHERE p = 0")
    steps = [
        "Execute CQL3 query",
        "Parsing SELECT",
        "Read 1 live rows and 1 tombstone cells",
        "Request complete",
    ]
    places = [shown.index(step) for step in steps]
    assert places == sorted(places)


def test_describe_replays_to_the_same_schema(cqlsh, session, keyspace, tmp_path):
    session.execute("""CREATE TABLE "Odd" (a int, "select" text, c int, "s ""1" text STATIC, m map<int, text>,
        PRIMARY KEY ((a, "select"), c)) WITH CLUSTERING ORDER BY (c DESC) AND comment = 'it''s; -- here'""")
    session.execute('CREATE INDEX odd_keys ON "Odd" (keys(m))')
    assert keyspace in cqlsh("-e", "DESCRIBE KEYSPACES").split()
    assert "Partitioner: Murmur3Partitioner" in cqlsh("-e", "DESCRIBE CLUSTER")
    described = cqlsh("-e", f"DESC KEYSPACE {keyspace}")
    assert 'PRIMARY KEY ((a, "select"), c)\n) WITH CLUSTERING ORDER BY (c DESC)' in described
    assert "comment = 'it''s; -- here'" in described
    assert f'CREATE INDEX odd_keys ON {keyspace}."Odd" (keys(m));' in described

    (tmp_path / "schema.cql").write_text(
        f"DROP KEYSPACE {keyspace};\n{described[described.index('CREATE') :]}"
    )
    cqlsh("-f", "schema.cql")
    assert cqlsh("-e", f"DESC KEYSPACE {keyspace}") == described


def test_runs_a_script_saved_on_windows(cqlsh, session, tmp_path):
    script = """-- Saved by Notepad
CREATE TABLE notes (
\tid int PRIMARY KEY, // the key
\t/* two
\t   lines */ body text
);
BEGIN BATCH
INSERT INTO notes (id, body) VALUES (1, 'café; -- no comment');
INSERT INTO notes (id, body) VALUES (2, $$it's$$);
APPLY BATCH;
"""
    (tmp_path / "windows.cql").write_text(script, encoding="utf-8-sig", newline="\r\n")
    cqlsh("-f", "windows.cql")
    assert sorted(rows(session, "SELECT id, body FROM notes")) == [(1, "café; -- no comment"), (2, "it's")]


def test_copy_carries_awkward_text_out_and_back(cqlsh, session):
    # No line breaks: cqlsh garbles those whatever the server.
    texts = ["a,b", 'say "hi"', "it's", " padded ", "naïve 日本語 🙂", "a|b;c", "%s ? :x", "-- /* $$", "null"]
    for table in ("exported", "imported"):
        session.execute(f"CREATE TABLE {table} (k text, c int, v text, tags set<int>, PRIMARY KEY (k, c))")
    for text in texts:
        for c in range(30):
            session.execute(
                "INSERT INTO exported (k, c, v, tags) VALUES (%s, %s, %s, {1, 2})", [text, c, text]
            )
    session.execute("INSERT INTO exported (k, c) VALUES ('only a key', 0)")

    options = "WITH HEADER = true AND NUMPROCESSES = 1"
    assert "271 rows exported" in cqlsh("-e", f"COPY exported TO 'rows.csv' {options} AND PAGESIZE = 50")
    assert "271 rows imported" in cqlsh("-e", f"COPY imported FROM 'rows.csv' {options}")
    assert rows(session, "SELECT * FROM imported") == rows(session, "SELECT * FROM exported")


def test_copy_adds_to_counters(cqlsh, session, tmp_path):
    session.execute("CREATE TABLE visits (page text PRIMARY KEY, hits counter)")
    (tmp_path / "visits.csv").write_text("home,5\nabout,-2\nhome,1\n")
    assert "3 rows imported" in cqlsh("-e", "COPY visits FROM 'visits.csv' WITH NUMPROCESSES = 1")
    assert sorted(rows(session, "SELECT * FROM visits")) == [("about", -2), ("home", 6)]


def test_reports_errors_with_their_cause(cqlsh):
    shown = cqlsh("-e", "SELECT * FROM nowhere; SELECT *\nFORM system.local;", fails=True)
    assert "code=2200" in shown
    assert "nowhere" in shown
    assert "SyntaxException: line 2:0 " in shown
