"""Damaged files, as a client and an operator meet them: the errors, `verify` and `scrub`."""

import json

import pytest
from support.wire import READ_FAILURE, RefusedError

ROWS = 300


def filled(node):
    """Table k.t has ROWS rows, and k.other has one."""
    with node.start().in_keyspace("k") as connection:
        for table, count in [("t", ROWS), ("other", 1)]:
            connection.execute(f"CREATE TABLE k.{table} (id int PRIMARY KEY, v text)")
            for key in range(count):
                connection.execute(f"INSERT INTO k.{table} (id, v) VALUES ({key}, 'value {key:0100}')")
    return node


def flip(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        (byte,) = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ 1]))


def tokens(node):
    with node.cluster() as cluster:
        return dict(tuple(row) for row in cluster.connect().execute("SELECT id, token(id) FROM k.t"))


def scrubbed(node, path):
    """Has `verify` find the file and `scrub` mend it, and returns the losses."""
    damaged = path.read_bytes()
    found = node.operate("verify")
    assert (found.returncode, found.stdout.count(" is damaged ")) == (1, 1), found
    assert str(path) in found.stdout
    done = node.operate("scrub", "--json")
    assert done.returncode == 0, done
    (repair,) = json.loads(done.stdout)
    assert (node.directory / repair["kept"]).read_bytes() == damaged
    assert node.operate("verify").returncode == 0
    assert node.operate("scrub").stdout == "No damage was found.\n"
    return repair["lost"]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_damaged_sstable_fails_its_reads_until_it_is_scrubbed(new_node, is_running):
    node = filled(new_node())
    node.flush("k", "t")
    before, (path,) = tokens(node), node.sstables()
    node.stop()
    flip(path, 10)
    with node.start().connect() as connection:
        connection.execute("SELECT * FROM k.other")
        with pytest.raises(RefusedError) as refusal:
            connection.execute("SELECT * FROM k.t")
    assert refusal.value.args[0] == READ_FAILURE
    assert str(path) in refusal.value.args[1]
    if not is_running:
        node.stop()
    (loss,) = scrubbed(node, path)
    first, last = loss["tokens"]
    after = tokens(node if is_running else node.start())
    assert loss["table"] == "k.t"
    assert after == {key: token for key, token in before.items() if not first <= token <= last}
    assert ROWS / 2 < len(after) < ROWS


def test_an_sstable_that_cannot_be_opened_fails_its_reads_by_name_and_no_others(new_node):
    node = filled(new_node())
    node.flush("k", "t")
    (path,) = node.sstables()
    node.stop()
    path.write_bytes(bytes(byte ^ 0xFF for byte in path.read_bytes()))
    with node.start().connect("k") as connection:
        with pytest.raises(RefusedError, match=path.name) as refusal:
            connection.execute("SELECT * FROM t WHERE id = 1")
        assert refusal.value.args[0] == READ_FAILURE
        assert connection.execute("SELECT id FROM other") == [(0,)]


def test_a_damaged_log_stops_the_start_and_loses_one_write(new_node):
    node = filled(new_node())
    node.kill()
    (path,) = node.data_dir.glob("commitlog/*.log")
    flip(path, path.read_bytes().index(f"value {7:0100}".encode()))
    assert f"{path} is damaged" in node.refusal()
    assert "ilion scrub" in node.log
    assert "partition (7)" in scrubbed(node, path)[1]["description"]
    assert set(tokens(node.start())) == set(range(ROWS)) - {7}


@pytest.mark.parametrize(
    ("name", "is_running"), [("manifest", False), ("manifest", True), ("commitlog/000000000001.log", True)]
)
def test_a_scrub_loses_nothing_that_is_also_elsewhere(new_node, name, is_running):
    node = filled(new_node())
    if not is_running:
        node.kill()
    flip(node.data_dir / name, 100)
    if not is_running:
        assert "ilion scrub" in node.refusal()
    assert scrubbed(node, node.data_dir / name) == []
    assert len(tokens(node.start())) == ROWS
