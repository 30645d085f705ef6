"""A TCP proxy on loopback, in front of the suite's own PostgreSQL."""

import ctypes
import re
import select
import socket
import struct
import threading
from contextlib import suppress

# An append is one prepared statement, which may commit by itself. Later it goes by its name alone.
_GUARDED = re.compile(rb"(_pg3_\d+)\0WITH guard AS")
_BIND = re.compile(rb"B.{4}\0(_pg3_\d+)\0", re.DOTALL)
_SO_ATTACH_FILTER, _SO_DETACH_FILTER = 26, 27
_DROP_EVERY_PACKET = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))


class Proxy:
    def __init__(self, postgres):
        self._port = postgres.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._clients = set()
        self._doomed = []
        self._guard = threading.Lock()
        self._speaking = threading.Event()
        self._speaking.set()
        self.dropped = []
        """The kind of each commit whose reply was dropped: `guarded` or `transaction`."""
        url = postgres.url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.url = f"{url}?sslmode=disable&gssencmode=disable"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._speaking.set()
        with self._listener, suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def drop_next_reply(self, kinds=("guarded", "transaction")):
        """PostgreSQL makes the next such commit, and the connection ends in place of its reply."""
        self._doomed.append(kinds)

    def fall_silent(self):
        """As a host that has lost power: not even the kernel answers. It needs root on Linux."""
        self._speaking.clear()
        program = struct.pack("HP", 1, ctypes.addressof(_DROP_EVERY_PACKET))
        self._set_everywhere(_SO_ATTACH_FILTER, program)

    def speak_again(self):
        self._set_everywhere(_SO_DETACH_FILTER, 0)
        for client in list(self._clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
        self._speaking.set()

    def _set_everywhere(self, option, value):
        for own in (self._listener, *self._clients):
            with suppress(OSError):
                own.setsockopt(socket.SOL_SOCKET, option, value)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._clients.add(client)
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as db:
            for end in (client, db):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            guarded, doomed = set(), None
            while data := (source := select.select([client, db], [], [])[0][0]).recv(65536):
                self._speaking.wait()
                if source is client:
                    guarded.update(_GUARDED.findall(data))
                    doomed = doomed or self._claim(_kind_of_commit(data, guarded))
                    db.sendall(data)
                elif doomed:
                    self.dropped.append(doomed)
                    break
                else:
                    client.sendall(data)
        self._clients.discard(client)

    def _claim(self, kind):
        with self._guard:
            if self._doomed and kind in self._doomed[0]:
                del self._doomed[0]
                return kind
        return None


def _kind_of_commit(data, guarded):
    if b"COMMIT\0" in data:
        return "transaction"
    return "guarded" if guarded.intersection(_BIND.findall(data)) else None
