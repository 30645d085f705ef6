"""Uvicorn's supervisor of several workers. It outlasts an outage, and stops listening to drain."""

import logging
import multiprocessing
import os
import shutil
import signal
import threading
import time
from multiprocessing.process import BaseProcess

from fastapi import FastAPI
from uvicorn.supervisors.multiprocess import Multiprocess, Process

DRAIN_SECONDS = 30

logger = logging.getLogger(__name__)


def create_worker_app() -> FastAPI:
    """The app of one process. If that has a supervisor, it stops when the supervisor is gone."""
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=[supervisor], daemon=True).start()
    # Imported here, since the supervisor loads this file too, and has no use for the app.
    from ..app import create_app

    return create_app(already_paired=True)


def _stop_after(supervisor: BaseProcess) -> None:
    supervisor.join()  # This waits for a pipe to close, so it notices SIGKILL too, on any Unix.
    logger.error("The supervisor is gone. Worker %s is stopping.", os.getpid())
    # The supervisor made this, and would have removed it. Open files in it go on working.
    shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"], ignore_errors=True)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(DRAIN_SECONDS + 5)
    os._exit(1)  # Nobody is left to kill a worker that hangs.


class Workers(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """Replace only the workers that have ended.

        Uvicorn ends them all when one cannot start, as none can while the database is down. It also
        kills one that is slow to answer a ping, as one is that starts or works on a busy machine.
        """
        for index, worker in enumerate(self.processes):
            if self.should_exit.is_set() or worker.process.is_alive():
                continue
            worker.kill()  # This closes its pipes.
            worker.join()
            logger.error(
                "Worker %s ended with status %s. Replacing it.", worker.pid, worker.exitcode
            )
            self.processes[index] = Process(self.config, self.sockets)
            self.processes[index].start()

    def terminate_all(self) -> None:
        # An open listening socket would queue connections that no worker will accept.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()
