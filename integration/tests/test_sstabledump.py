"""sstabledump prints a file as Cassandra's tool does."""

import json
import re

import pytest
from support import batches
from support.inspection import dumped, run, sstabledump
from support.node import printed


def deleted(timestamp):
    return {"deletion_info": {"marked_deleted": str(timestamp)}}


def bound(kind, clustering, timestamp):
    return {"type": kind, **({"clustering": clustering} if clustering else {}), **deleted(timestamp)}


def test_a_dump_shows_cells_paths_ttls_and_their_tombstones(fresh):
    script = """CREATE TYPE place (city text, zip int);
        CREATE TABLE t (p int, q text, c int, s text static, "V" text, n int, m map<double, int>, e set<text>,
            u place, PRIMARY KEY ((p, q), c));
        INSERT INTO t (p, q, c, "V", n, m) VALUES (1, 'a', 1, 'say "x"', null, {1.5: 2})
            USING TIMESTAMP 10 AND TTL 9000;
        UPDATE t USING TIMESTAMP 20 SET s = 'shared', e = e + {'in'}, e = e - {'out'}, u.zip = 7
            WHERE p = 1 AND q = 'a' AND c = 1;
        DELETE m[2.5] FROM t USING TIMESTAMP 30 WHERE p = 1 AND q = 'a' AND c = 1;
        DELETE FROM t USING TIMESTAMP 40 WHERE p = 1 AND q = 'a' AND c = 2;
        DELETE FROM t USING TIMESTAMP 5 WHERE p = 1 AND q = 'a'"""
    (partition,) = dumped(run(fresh, script))
    assert partition["partition"] == {"key": ["1", "a"], **deleted(5)}
    assert partition["rows"] == [
        {"type": "static_block", "cells": [{"name": "s", "value": "shared", "tstamp": "20"}]},
        {
            "type": "row",
            "clustering": [1],
            "liveness_info": {"tstamp": "10", "ttl": 9000, "expired": False},
            "cells": [
                {"name": '"V"', "value": 'say "x"'},
                {"name": "n", "deletion_info": {}},
                {"name": "e", "path": ["in"], "value": "", "tstamp": "20"},
                {"name": "e", "path": ["out"], "deletion_info": {}, "tstamp": "20"},
                {"name": "m", **deleted(9)},
                {"name": "m", "path": ["1.5"], "value": 2},
                {"name": "m", "path": ["2.5"], "deletion_info": {}, "tstamp": "30"},
                {"name": "u", "path": ["zip"], "value": 7, "tstamp": "20"},
            ],
        },
        {"type": "row", "clustering": [2], **deleted(40), "cells": []},
    ]


def test_a_dump_shows_range_tombstones_in_storage_order(fresh):
    script = """CREATE TABLE t (p int, a double, b decimal, PRIMARY KEY (p, a, b))
            WITH CLUSTERING ORDER BY (a DESC, b ASC);
        DELETE FROM t USING TIMESTAMP 1 WHERE p = 0 AND a > 5;
        DELETE FROM t USING TIMESTAMP 2 WHERE p = 0 AND a <= 7.5 AND a > 3;
        DELETE FROM t USING TIMESTAMP 3 WHERE p = 0 AND a = -1 AND b > -0.25 AND b <= 100"""
    (partition,) = dumped(run(fresh, script))
    assert partition["rows"] == [
        {"type": "range_tombstone_bound", "start": bound("inclusive", [], 1)},
        {
            "type": "range_tombstone_boundary",
            "start": bound("inclusive", [7.5, "*"], 2),
            "end": bound("exclusive", [7.5, "*"], 1),
        },
        {"type": "range_tombstone_bound", "end": bound("exclusive", [3.0, "*"], 2)},
        {"type": "range_tombstone_bound", "start": bound("exclusive", [-1.0, -0.25], 3)},
        {"type": "range_tombstone_bound", "end": bound("inclusive", [-1.0, 100], 3)},
    ]


def test_a_dump_needs_only_the_file_and_takes_cassandras_options(fresh, tmp_path):
    times = {1: 1_700_000_000_000_000, 2: 1_700_000_000_120_000, -3: 1_700_000_000_000_010, 4: 2**62}
    inserts = [f"INSERT INTO t (p) VALUES ({key}) USING TIMESTAMP {time}" for key, time in times.items()]
    run(fresh, ["CREATE TABLE t (p int PRIMARY KEY)", *inserts]).flush()
    fresh.stop()
    file = fresh.sstables()[0].rename(tmp_path / "moved")

    def lines(*options):
        return [json.loads(line) for line in printed(sstabledump(fresh, file, "-l", *options)).splitlines()]

    assert lines() == json.loads(printed(sstabledump(fresh, file)))
    assert {part["partition"]["key"][0]: part["rows"][0]["liveness_info"]["tstamp"] for part in lines()} == {
        "1": "2023-11-14T22:13:20Z",
        "2": "2023-11-14T22:13:20.120Z",
        "-3": "2023-11-14T22:13:20.000010Z",
        "4": str(2**62),
    }
    positions = [part["partition"]["position"] for part in lines()]
    assert positions == sorted(set(positions))
    assert sorted(lines("-e", "-k", "-3", "1", "4", "-x", "4")) == [["-3"], ["1"]]
    assert json.loads(printed(sstabledump(fresh, file, "-k", "99"))) == []


def test_a_file_that_cannot_be_dumped_is_named_with_the_offset(fresh, tmp_path):
    inserts = batches(f"INSERT INTO t (p, c) VALUES (0, {row})" for row in range(5000))
    run(fresh, ["CREATE TABLE t (p int, c int, PRIMARY KEY (p, c))", *inserts]).flush()
    sound, file = fresh.sstables()[0].read_bytes(), tmp_path / "bad.sst"
    middle = len(sound) // 2
    flipped = sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :]
    for contents in (b"", b"not an SSTable" * 9, sound[:-1], flipped):
        file.write_bytes(contents)
        done = sstabledump(fresh, file)
        found = re.fullmatch(rf"ilion: {file} is damaged at offset (\d+): .*\n", done.stderr)
        assert done.returncode == 1
        assert found, done.stderr
        with pytest.raises(json.JSONDecodeError):
            json.loads(done.stdout)
    assert 0 < int(found[1]) <= middle
    assert '"clustering" : [ 0 ]' in done.stdout
    assert f"{tmp_path}/missing" in sstabledump(fresh, tmp_path / "missing").stderr
