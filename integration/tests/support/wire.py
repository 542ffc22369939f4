"""A bare connection, for what a driver will not send and for crashes, where a driver would retry.

Requests are built from bytes here. Replies are decoded by the driver's own code.
"""

import socket
import struct
from typing import NamedTuple

from cassandra.connection import locally_supported_compressions
from cassandra.protocol import ProtocolHandler

ERROR, STARTUP, READY, OPTIONS, SUPPORTED, QUERY, RESULT = 0x00, 0x01, 0x02, 0x05, 0x06, 0x07, 0x08
PREPARE, EXECUTE, REGISTER, EVENT, BATCH = 0x09, 0x0A, 0x0B, 0x0C, 0x0D
PROTOCOL_ERROR, READ_FAILURE, SYNTAX_ERROR, INVALID, UNPREPARED = 0x000A, 0x1300, 0x2000, 0x2200, 0x2500
AUTHENTICATE, AUTH_RESPONSE, AUTH_SUCCESS = 0x03, 0x0F, 0x10
BAD_CREDENTIALS, UNAUTHORIZED = 0x0100, 0x2100
OVERLOADED, WRITE_FAILURE = 0x1001, 0x1500
COMPRESSED, TRACING = 0x01, 0x02
HEADER = struct.Struct(">BBhBi")
ONE = b"\x00\x01"


def short(number):
    return struct.pack(">H", number)


def string(text):
    return short(len(text.encode())) + text.encode()


def sized(data):
    return struct.pack(">i", len(data)) + data


def string_map(**entries):
    return short(len(entries)) + b"".join(string(key) + string(value) for key, value in entries.items())


def frame(opcode, body=b"", *, stream=0, version=4, flags=0):
    return HEADER.pack(version, flags, stream, opcode, len(body)) + body


def query_body(text, parameters=ONE + b"\0"):
    return sized(text.encode()) + parameters


def query(text, *values, **header):
    """A QUERY frame. Keyword arguments are those of `frame`."""
    bound = b"\1" + short(len(values)) + b"".join(map(sized, values)) if values else b"\0"
    return frame(QUERY, query_body(text, ONE + bound), **header)


class Reply(NamedTuple):
    version: int
    flags: int
    stream: int
    opcode: int
    body: bytes

    def decode(self, compression=None):
        _, decompress = locally_supported_compressions.get(compression, (None, None))
        version = self.version & 0x7F
        return ProtocolHandler.decode_message(
            version, {}, self.stream, self.flags, self.opcode, self.body, decompress, None
        )

    def error(self):
        """The code and the message."""
        assert self.opcode == ERROR, f"expected an error, got {self}"
        message = self.decode()
        return message.code, message.message


class RefusedError(Exception):
    """The server answered a statement with an error. The arguments are its code and message."""


class Connection:
    def __init__(self, host, port):
        self.socket = socket.create_connection((host, port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.incoming = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.incoming.close()
        self.socket.close()

    def start(self, **options):
        assert self.call(frame(STARTUP, string_map(CQL_VERSION="3.0.0", **options))).opcode == READY

    def receive(self):
        *fields, length = HEADER.unpack(self.read(HEADER.size))
        return Reply(*fields, self.read(length))

    def read(self, length):
        data = self.incoming.read(length)
        if len(data) < length:
            raise ConnectionError("the server closed the connection")
        return data

    def call(self, request):
        self.socket.sendall(request)
        return self.receive()

    def execute(self, text, stream=0):
        """Returns the rows, unpaged."""
        reply = self.call(query(text, stream=stream))
        if reply.opcode == ERROR:
            raise RefusedError(*reply.error())
        return reply.decode().parsed_rows or []
