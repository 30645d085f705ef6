"""A worker that dies is replaced, even while the database is down. A slow one is not."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from tests.support.server import Server, wait_until


def workers(server):
    found = []
    for pid in Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split():
        with suppress(OSError):
            if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(int(pid))
    return found


def test_a_worker_that_dies_in_an_outage_does_not_end_the_server(home, postgres):
    with Server(home, postgres.url, workers=2) as server:
        first, second = workers(server)
        postgres.stop()
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: "with status 3" in server.stderr, 30)  # Its replacement cannot start.
        assert f"Worker {first} ended with status -9" in server.stderr

        postgres.start()
        for pid in {second} & set(workers(server)):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: f"Worker {second} ended" in server.stderr)
        assert server.http.get("/readyz").status_code == 200
        assert server.stop() == 0


def test_a_worker_that_gets_no_processor_time_is_left_alone(home):
    with Server(home, workers=2) as server:
        slow, dead = workers(server)
        os.kill(slow, signal.SIGSTOP)
        try:
            os.kill(dead, signal.SIGKILL)  # The supervisor looks at this one second.
            wait_until(lambda: f"Worker {dead} ended" in server.stderr)
            assert slow in workers(server)
        finally:
            with suppress(ProcessLookupError):
                os.kill(slow, signal.SIGCONT)
        assert server.http.get("/readyz").status_code == 200
