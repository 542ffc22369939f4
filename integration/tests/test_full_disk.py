"""A node on a real, small file system that fills up. Skipped where mounting is not allowed."""

import errno
import itertools
import os
import random
import shutil
import subprocess

import pytest
from support import REPLICATION, eventually
from support.wire import WRITE_FAILURE, RefusedError

DISK_BYTES = 32 << 20


@pytest.fixture(params=["tmpfs", "ext4"])
def disk(request, tmp_path):
    point, image = tmp_path / "disk", tmp_path / "image"
    point.mkdir()
    commands = [["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", point]]
    if request.param == "ext4":
        make = ["mkfs.ext4", "-q", "-m", "0", "-b", "4096", image, f"{DISK_BYTES >> 10}k"]
        commands = [make, ["mount", "-o", "loop", image, point]]
    for command in commands:
        if not shutil.which(command[0]):
            pytest.skip(f"needs {command[0]}")
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            pytest.skip(f"cannot mount a small {request.param} here: {done.stderr.strip()}")
    yield point
    subprocess.run(["umount", point], check=True)


class Tenant:
    """A node on the small disk, with the keys that it has acknowledged for `ks.big`."""

    def __init__(self, node, disk):
        self.node, self.disk, self.keys = node, disk, []
        node.data_dir = disk / "data"
        node.arguments = node.serve_arguments()

    def start(self, **settings):
        self.node.settings |= settings
        self.node.start()
        self.run(f"CREATE KEYSPACE ks WITH replication = {REPLICATION}")
        for table in ["big", "small"]:
            self.run(f"CREATE TABLE ks.{table} (k int PRIMARY KEY, v blob)")
        self.run("INSERT INTO ks.small (k) VALUES (0)")

    def run(self, statement):
        with self.node.connect() as connection:
            return connection.execute(statement)

    def write(self, count):
        with self.node.connect("ks") as connection:
            for k in range(len(self.keys), len(self.keys) + count):
                value = random.Random(k).randbytes(32 << 10).hex()
                connection.execute(f"INSERT INTO big (k, v) VALUES ({k}, 0x{value})")
                self.keys.append(k)

    def write_until_refused(self):
        with pytest.raises(RefusedError, match="disk is full") as refused:
            self.write(DISK_BYTES >> 15)
        assert refused.value.args[0] == WRITE_FAILURE

    def takes_writes(self):
        try:
            return self.run("INSERT INTO ks.small (k) VALUES (0)") == []
        except RefusedError:
            return False

    def check_reads(self):
        assert {k for (k,) in self.run("SELECT k FROM ks.big")} >= set(self.keys)
        last = self.keys[-1]
        assert self.run(f"SELECT v FROM ks.big WHERE k = {last}") == [
            (random.Random(last).randbytes(32 << 10),)
        ]
        assert self.run("SELECT k FROM ks.small") == [(0,)]

    def take_all_room(self):
        """As another program would."""
        with (self.disk / "filler").open("ab", buffering=0) as filler:
            for size in [1 << 20, 4096, 4096]:
                with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):  # noqa: PT012
                    for chunk in itertools.repeat(bytes(size)):
                        filler.write(chunk)
                os.fsync(filler.fileno())

    def free_bytes(self):
        return shutil.disk_usage(self.disk).free


@pytest.fixture
def tenant(disk, new_node):
    tenant = Tenant(new_node(commitlog_segment_size="2MiB"), disk)
    yield tenant
    tenant.node.kill()


def test_a_node_serves_reads_and_restarts_until_there_is_room_again(tenant):
    tenant.start()
    tenant.write(50)
    tenant.node.flush()
    tenant.take_all_room()
    tenant.write_until_refused()
    tenant.check_reads()
    assert "disk is full" in tenant.node.operate("snapshot", "-t", "late").stderr
    assert "There are no snapshots" in tenant.node.operate("listsnapshots").stdout
    for stop in [tenant.node.kill, tenant.node.stop]:
        stop()
        tenant.take_all_room()
        tenant.node.start()
        tenant.check_reads()
    tenant.write_until_refused()
    (tenant.disk / "filler").unlink()
    eventually(tenant.takes_writes)
    tenant.write(100)
    tenant.node.start()
    tenant.check_reads()


@pytest.mark.parametrize(
    ("statement", "settings"),
    [
        ("TRUNCATE ks.big", {"auto_snapshot": "false"}),
        ("DROP TABLE ks.big", {}),
        ("TRUNCATE ks.big", {"commitlog_total_space": "4MiB"}),
    ],
    ids=["no snapshot", "rows in the log", "rows in files"],
)
def test_removing_a_table_makes_room(tenant, statement, settings):
    tenant.start(**settings)
    tenant.write_until_refused()
    tenant.take_all_room()
    tenant.check_reads()
    tenant.run(statement)
    if "auto_snapshot" not in settings:
        assert "ks.big" in tenant.node.operate("listsnapshots").stdout
        done = tenant.node.operate("clearsnapshot", "--all")
        assert done.returncode == 0, done.stderr
    eventually(lambda: tenant.free_bytes() > DISK_BYTES // 4, seconds=20)
    eventually(tenant.takes_writes)
    tenant.node.start()
    assert tenant.run("SELECT k FROM ks.small") == [(0,)]


def test_an_automatic_snapshot_waits_for_room(tenant):
    tenant.start()
    tenant.write(100)
    tenant.take_all_room()
    tenant.run("TRUNCATE ks.big")
    tenant.node.start()
    assert "not made yet" in tenant.node.operate("listsnapshots").stdout
    (tenant.disk / "filler").unlink()
    (manifest,) = eventually(lambda: list(tenant.node.data_dir.glob("snapshots/*/manifest")))
    done = tenant.node.operate("import", "ks", "big", manifest.parent)
    assert done.returncode == 0, done.stderr
    tenant.check_reads()
