"""Servers under test: any address that speaks CQL, and a node whose process the test owns."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
from cassandra.policies import DCAwareRoundRobinPolicy, TokenAwarePolicy
from prometheus_client.parser import text_string_to_metric_families

from . import REPLICATION
from .wire import Connection

FREE_PORTS = ("--port", "0", "--metrics-port", "0")
# Settings: time for a busy machine, and login with permissions.
PATIENT = {f"{kind}_request_timeout": "60s" for kind in ("read", "range", "write")}
SECURED = {"authenticator": "PasswordAuthenticator", "authorizer": "CassandraAuthorizer"}

# Every address in these tests is on this machine, so a proxy in the environment must not be used.
open_url = build_opener(ProxyHandler({})).open


def environment(**settings):
    """This process's environment, with `settings` as its only ILION_ variables."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ILION_")}
    return inherited | {f"ILION_{key.upper()}": str(value) for key, value in settings.items()}


def printed(done):
    """The output of a command that must succeed without a word on standard error."""
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


class Server:
    def __init__(self, host=None, port=None):
        self.host, self.port = host, port

    def cluster(self, **options):
        """The driver's defaults, with patience for a busy machine."""
        routing = TokenAwarePolicy(DCAwareRoundRobinPolicy("datacenter1"))
        profiles = {EXEC_PROFILE_DEFAULT: ExecutionProfile(routing, request_timeout=60)}
        timeouts = {"connect_timeout": 30, "control_connection_timeout": 30}
        return Cluster([self.host], self.port, execution_profiles=profiles, **timeouts, **options)

    def connect(self, keyspace=None, **startup_options):
        connection = Connection(self.host, self.port)
        connection.start(**startup_options)
        if keyspace:
            connection.execute(f"USE {keyspace}")
        return connection

    def in_keyspace(self, name, *statements):
        """A connection to a keyspace, which is created if it is missing, after it has run the statements."""
        connection = self.connect()
        create = f"CREATE KEYSPACE IF NOT EXISTS {name} WITH replication = {REPLICATION}"
        for statement in [create, f"USE {name}", *statements]:
            connection.execute(statement)
        return connection

    def flush(self, *names):
        """Never changes an answer, so a server that the tests do not control goes without."""


class Node(Server):
    def __init__(self, binary, directory, *, arguments=None, wrapper=(), **settings):
        super().__init__()
        self.binary, self.directory, self.wrapper, self.settings = binary, directory, wrapper, settings
        self.data_dir = directory / "data"
        self.arguments = self.serve_arguments() if arguments is None else arguments
        self.process = self.metrics_address = None

    def serve_arguments(self, ports=FREE_PORTS):
        return ["serve", "--data-dir", self.data_dir, *ports]

    @property
    def log(self):
        return (self.directory / "stderr").read_text()

    def spawn(self):
        self.kill()
        with (self.directory / "stderr").open("a") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, self.binary, *self.arguments],
                cwd=self.directory,
                env=environment(**self.settings),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def start(self):
        self.spawn()
        line = self.process.stdout.readline()
        addresses = re.findall(r"\d+\.\d+\.\d+\.\d+:\d+", line)
        assert len(addresses) == 2, f"the node printed {line!r} and logged:\n{self.log}"
        self.host, port = addresses[0].split(":")
        self.port, self.metrics_address = int(port), addresses[1]
        return self

    def refusal(self):
        """Expects the start to fail, and returns what the node logged."""
        self.spawn()
        assert self.process.stdout.readline() == "", "the node started"
        assert self.process.wait() > 0
        assert "panicked" not in self.log
        return self.log

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status, and what the node printed after its first line."""
        self.process.send_signal(how)
        printed, _ = self.process.communicate(timeout=60)
        return self.process.returncode, printed

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()

    def operate(self, verb, *arguments, **settings):
        command = [self.binary, verb, "--data-dir", self.data_dir, *arguments]
        return subprocess.run(
            command, env=environment(**settings), capture_output=True, text=True, check=False
        )

    def output(self, verb, *arguments):
        return printed(self.operate(verb, *arguments))

    def report(self, verb, *arguments):
        return json.loads(self.output(verb, "--json", *arguments))

    def flush(self, *names):
        self.output("flush", *names)

    def compact(self, *names):
        self.output("compact", *names)

    def peak_memory(self):
        """The most bytes that were resident, without the program's code, which a debug build has much of."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        peak, code = (int(re.search(rf"{field}:\s*(\d+)", status)[1]) for field in ("VmHWM", "RssFile"))
        return (peak - code) << 10

    def sstables(self):
        return sorted(self.data_dir.glob("tables/**/*.sst"))

    def get(self, path):
        with open_url(f"http://{self.metrics_address}{path}") as response:
            return response.read().decode()

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics"))
        samples = [sample for family in families for sample in family.samples]
        (value,) = [sample.value for sample in samples if (sample.name, sample.labels) == (name, labels)]
        return value
