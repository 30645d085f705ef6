"""A proxy on loopback that delays every answer, as if the server were on another machine."""

import multiprocessing
import select
import socket
import time
from collections import deque
from contextlib import contextmanager, suppress


@contextmanager
def delayed(host, port, seconds):
    """The port of a proxy that adds so much to each round trip. It has a process of its own."""
    with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        arguments = listener, (host, port), seconds
        process = multiprocessing.get_context("fork").Process(target=_relay, args=arguments)
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.terminate()
            process.join()


def _relay(listener, address, seconds):
    """With `select`, since `epoll`, and so asyncio, rounds a wait up to whole milliseconds."""
    peers, servers, answers = {}, set(), deque()
    while True:
        wait = max(0, answers[0][0] - time.monotonic()) if answers else None
        for source in select.select([listener, *peers], [], [], wait)[0]:
            if source is listener:
                client, server = listener.accept()[0], socket.create_connection(address)
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                peers |= {client: server, server: client}
                servers.add(server)
                continue
            data = b""
            with suppress(ConnectionError):
                data = source.recv(1 << 20)
            target = peers[source] if data else peers.pop(source)
            if source in servers:
                answers.append((time.monotonic() + seconds, target, data))
            else:
                _pass_on(target, data)
        while answers and answers[0][0] <= time.monotonic():
            _pass_on(*answers.popleft()[1:])


def _pass_on(target, data):
    """No data means that the other side has closed."""
    with suppress(OSError):
        if data:
            target.sendall(data)
        else:
            target.shutdown(socket.SHUT_WR)
