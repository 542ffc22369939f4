"""The tables of `system_views`."""

from support import eventually, rows


def test_clients_are_listed_while_they_are_connected(server, session, keyspace):
    select = "SELECT * FROM system_views.clients WHERE address = '127.0.0.1' AND port = %s"
    with server.connect(keyspace, DRIVER_NAME="raw", DRIVER_VERSION="1.2") as connection:
        port = connection.socket.getsockname()[1]
        client = session.execute(select, [port]).one()
    assert (client.driver_name, client.driver_version) == ("raw", "1.2")
    assert client.client_options["CQL_VERSION"] == "3.0.0"
    assert (client.connection_stage, client.keyspace_name) == ("ready", keyspace)
    assert (client.protocol_version, client.ssl_enabled, client.username) == (4, False, "anonymous")
    assert client.request_count == 2
    eventually(lambda: not rows(session, select, [port]))


def test_settings_show_their_present_values(new_node):
    with new_node(memory_limit="2048MiB").start().cluster() as cluster:
        settings = dict(rows(cluster.connect(), "SELECT * FROM system_views.settings"))
        assert set(cluster.metadata.keyspaces["system_views"].tables) == {"clients", "settings"}
    assert (settings["memory_limit"], settings["tombstone_warn_threshold"]) == ("2GiB", "1000")
    assert settings["broadcast_rpc_address"] is None
