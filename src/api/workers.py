"""Uvicorn's supervisor of several workers. It outlasts an outage, and stops listening to drain."""

import logging

from uvicorn.supervisors.multiprocess import Multiprocess, Process

logger = logging.getLogger(__name__)


class Workers(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """Uvicorn ends them all when one cannot start, as none can while the database is down."""
        for index, worker in enumerate(self.processes):
            if self.should_exit.is_set() or worker.is_alive(self.config.timeout_worker_healthcheck):
                continue
            worker.kill()
            worker.join()
            logger.error(
                "Worker %s ended with status %s. Replacing it.", worker.pid, worker.exitcode
            )
            self.processes[index] = Process(self.config, self.sockets)
            self.processes[index].start()

    def terminate_all(self) -> None:
        # Left open, it would take connections that no worker will ever accept.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()
