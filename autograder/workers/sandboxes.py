"""The warm processes from which a worker's guests are forked."""

import os
import re
import sys
from typing import TYPE_CHECKING, cast

from autograder.course.cache import cache_home
from autograder.course.directory import AssignmentFiles
from autograder.model.assignment import Assignment
from autograder.sandbox.launch.link import Link
from autograder.workers.job import WorkerSetup
from autograder.workers.machine import CAN_FORK

if TYPE_CHECKING:
    from autograder.sandbox.launch.forked import ForkServer
    from autograder.sandbox.launch.spawned import Spawner

# Right answers often use these, and importing one takes as long as several checks do.
_COMMON = ("heapq", "statistics", "numpy.ma")
# Scratch code often imports these, at a second each. They get a warm process of their own.
_HEAVY = ("matplotlib.pyplot", "pandas", "scipy.stats")
_TO_RUN_CHECKS = ("autograder.suites.foreign.beside", "autograder.checks.expect")
_SENT_BY_CHECKS = re.compile(r"pandas|sklearn\.[a-z]\w*")  # a guest may be sent their objects
_USES_HEAVY = re.compile(r"(matplotlib|pylab|seaborn|pandas|scipy\.stats)\b")


class NotWarm(BaseException):
    """A judge's fork needs the process with the slow libraries, which only its worker can start."""


class Sandboxes:
    """Starts warm processes as they are needed.

    Which one a submission gets depends on its text alone, so order changes no grade.
    """

    def __init__(self, setup: WorkerSetup, files: AssignmentFiles, assignment: Assignment) -> None:
        self._setup, self._assignment = setup, assignment
        self._readable = tuple(str(files.public / name) for name in assignment.files)
        self._servers: dict[bool, ForkServer | Spawner] = {}
        self._of_the_checks: tuple[str, ...] = ()

    def load_what_checks_use(self) -> bool:
        """Give every guest the slow libraries that this process has, and say if there are any."""
        self._of_the_checks = tuple(filter(_SENT_BY_CHECKS.fullmatch, sys.modules))
        return bool(self._of_the_checks)

    def start_for(self, names: set[str]) -> Link:
        """Start a guest for code that has these names in it, or raise `NotWarm`."""
        uses_heavy = any(map(_USES_HEAVY.match, names)) or {"scipy", "stats"} <= names
        heavy = uses_heavy or bool(self._of_the_checks)
        if heavy not in self._servers:
            raise NotWarm
        return self._servers[heavy].start()

    def get(self, heavy: bool = False) -> "ForkServer | Spawner":
        """Give the usual warm process, or the one with the slow libraries loaded."""
        if heavy not in self._servers:
            self._servers[heavy] = self._start(heavy)
        return self._servers[heavy]

    def fork(self) -> int:
        """Fork this process, as `os.fork` does, and give the child warm processes of its own."""
        servers = cast("list[ForkServer]", list(self._servers.values()))
        twins = {server: server.twin() for server in servers}
        pid = os.fork()
        for server, twin in twins.items():
            if pid:
                twin.close()
            else:
                server.switch_to(twin)
        return pid

    def close(self) -> None:
        """End the warm processes."""
        while self._servers:
            self._servers.popitem()[1].close()

    def _start(self, heavy: bool) -> "ForkServer | Spawner":
        setup = self._setup
        barred = {name.partition(".")[0] for name in setup.barred_imports}
        wanted = (
            _COMMON * CAN_FORK + self._assignment.preload + (_HEAVY + self._of_the_checks) * heavy
        )
        wanted += _TO_RUN_CHECKS if self._assignment.beside else ()
        preload = tuple(name for name in wanted if name.partition(".")[0] not in barred)
        if not CAN_FORK:
            from autograder.sandbox.launch.spawned import Spawner

            return Spawner(preload)
        from autograder.sandbox.launch.forked import ForkServer

        return ForkServer(
            confined=setup.confined,
            user=setup.guest_user,
            preload=preload,
            memory_mb=self._assignment.memory_mb,
            secrets=(setup.root, str(cache_home()), *setup.unreadable),
            barred=setup.barred_imports,
            readable=self._readable,
        )
