"""`status`, `info`, `drain`, the `nodetool` link, and what the image and systemd ask of the binary."""

import json
import os
import re
import socket
import subprocess
from urllib.error import HTTPError

import pytest
from support import ROOT
from support.node import environment


@pytest.fixture
def nodetool(binary, tmp_path):
    """Runs a shell command, with `nodetool` linked and a node's directory named as they are in the image."""
    (tmp_path / "nodetool").symlink_to(binary)

    def run(node, command):
        variables = environment(data_dir=node.data_dir) | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.run(command, shell=True, env=variables, capture_output=True, text=True, check=False)

    return run


def is_healthy(node):
    """By the Dockerfile's own check."""
    command = json.loads(re.search(r"HEALTHCHECK[^[]*(\[.*\])", (ROOT / "Dockerfile").read_text())[1])
    variables = environment(metrics_port=node.metrics_address.split(":")[1])
    return subprocess.run(command, env=variables, check=False).returncode == 0


def test_status_and_info_are_laid_out_like_nodetools(new_node):
    node = new_node(data_center="east", rack="r2").start()
    with node.connect() as connection:
        ((host_id,),) = connection.execute("SELECT host_id FROM system.local")
        assert node.output("status") == (
            "Datacenter: east\n"
            "================\n"
            "Status=Up/Down\n"
            "|/ State=Normal/Leaving/Joining/Moving\n"
            "--  Address    Load     Tokens  Owns (effective)  Host ID                               Rack\n"
            f"UN  127.0.0.1  0 bytes  1       100.0%            {host_id}  r2\n\n"
        )
        info = node.output("info")
    assert info.startswith(f"ID                     : {host_id}\nGossip active          : true\n")
    assert "Native Transport active: true\n" in info
    assert "Connections            : 1\n" in info

    (member,) = node.report("status")
    assert (member["host_id"], member["up"], member["rack"]) == (str(host_id), True, "r2")
    details = node.report("info")
    assert (details["trouble"], details["memory_limit_bytes"]) == (None, 1 << 30)
    assert node.operate("status", "missing").stderr == "ilion: Keyspace [missing] does not exist.\n"


def test_drain_turns_clients_away_and_flushes(new_node):
    node = new_node().start()
    assert is_healthy(node)
    with node.in_keyspace("k") as connection:
        connection.execute("CREATE TABLE k.t (p int PRIMARY KEY)")
        connection.execute("INSERT INTO k.t (p) VALUES (7)")
        assert node.output("drain") == node.output("drain") == ""
        with pytest.raises(ConnectionError):
            connection.execute("INSERT INTO k.t (p) VALUES (8)")

    (sstable,) = node.sstables()
    assert node.report("status")[0]["load_bytes"] == sstable.stat().st_size
    assert "\nDN " in node.output("status")
    assert node.output("statusbinary") == node.output("statusgossip") == "not running\n"
    with pytest.raises(HTTPError, match="503") as refusal:
        node.get("/health")
    refusal.value.close()
    assert not is_healthy(node)
    assert node.metric("ilion_healthy") == 0
    assert node.stop() == (0, "")
    with node.start().connect() as connection:
        assert connection.execute("SELECT p FROM k.t") == [(7,)]


def test_the_usual_health_checks_pass_through_a_link(node, new_node, nodetool):
    for check in [
        "nodetool status | grep -E '^UN'",
        '[ "$(nodetool statusgossip)" = running ]',
        '[ "$(nodetool -h ::FFFF:127.0.0.1 -u cassandra -pw cassandra statusbinary)" = running ]',
        '[ "$(nodetool version)" = "ReleaseVersion: 5.0.0" ]',
    ]:
        assert nodetool(node, check).returncode == 0, check
        assert nodetool(new_node(), check).returncode == 1, check
    assert "Usage: nodetool" in nodetool(node, "nodetool").stdout


def test_bash_completes_commands_and_their_options(binary):
    script = """source <("$0" completions bash)
        COMP_WORDS=(ilion statu) COMP_CWORD=1; _ilion ilion statu ilion; echo "${COMPREPLY[*]}"
        COMP_WORDS=(ilion info --js) COMP_CWORD=2; _ilion ilion --js info; echo "${COMPREPLY[*]}"
    """
    shown = subprocess.check_output(["bash", "-c", script, binary], text=True)
    assert shown == "status statusgossip statusbinary\n--json\n"


def test_systemd_hears_when_the_node_serves(new_node, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(60)
        node = new_node(wrapper=["env", f"NOTIFY_SOCKET={tmp_path / 'notify'}"])
        node.spawn()
        assert systemd.recv(64) == b"READY=1\n"
        assert node.output("statusbinary") == "running\n"
