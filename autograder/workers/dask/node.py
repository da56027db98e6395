"""Runs inside a Dask worker: unpacks the assignment and judges with the usual `Worker`."""

import platform
import socket
import tempfile
import threading
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path

import msgspec
from distributed import get_worker

from autograder import __version__
from autograder.base.errors import GraderError
from autograder.sandbox.confine.support import require_confinement
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker

# Hidden tests stay on a node no longer than this after their grader has gone.
IDLE_SECONDS = 30


@dataclass(frozen=True)
class Parcel:
    """All that a cluster's worker needs to judge one assignment."""

    setup: WorkerSetup
    files: dict[str, bytes]  # by path in the course


@cache
def versions() -> dict[str, str]:
    """Give the versions that could change a score."""
    python = ".".join(platform.python_version_tuple()[:2])
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "pytest")}
    return {"gradekit": __version__, "Python": python, **libraries}


class _NodeWorker:
    """A worker with its own copy of the assignment, used by one task at a time."""

    def __init__(self, run: str, parcel: Parcel) -> None:
        self.run = run
        with ExitStack() as stack:
            # Dask clears its own folder of what a killed worker left behind.
            folder = tempfile.TemporaryDirectory(
                prefix="gradekit-", dir=get_worker().local_directory
            )
            root = Path(stack.enter_context(folder)).resolve()
            for name, data in parcel.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            self.worker = stack.enter_context(Worker(replace(parcel.setup, root=str(root))))
            self.close = stack.pop_all().close


_idle: dict[_NodeWorker, threading.Timer] = {}
_guard = threading.Lock()


def judge(run: str, expected: dict[str, str], parcel: bytes | None, job: bytes) -> bytes:
    """Judge a job and give JSON, or give nothing if it must be sent again with the parcel."""
    node_worker = _take(run)
    if node_worker is None:
        _require_fitness(expected)
        if parcel is None:
            return b""
        node_worker = _NodeWorker(run, msgspec.msgpack.decode(parcel, type=Parcel))
    try:
        return msgspec.json.encode(node_worker.worker.judge(msgspec.json.decode(job, type=Job)))
    finally:
        with _guard:
            timer = _idle[node_worker] = threading.Timer(IDLE_SECONDS, _expire, [node_worker])
            timer.daemon = True
            timer.start()


def finish(run: str) -> None:
    """End this run's workers, and delete their copies of the assignment."""
    while idle := _take(run):
        idle.close()


def _take(run: str) -> _NodeWorker | None:
    with _guard:
        node_worker = next((idle for idle in _idle if idle.run == run), None)
        if node_worker:
            _idle.pop(node_worker).cancel()
        return node_worker


def _expire(node_worker: _NodeWorker) -> None:
    with _guard:
        if _idle.pop(node_worker, None) is None:
            return
    node_worker.close()


def _require_fitness(expected: dict[str, str]) -> None:
    node = f"The cluster worker on {socket.gethostname()}"
    for name, version in expected.items():
        if (found := versions().get(name)) != version:
            raise GraderError(
                f"{node} has {name} {found}, and this machine has {version}. "
                "Scores could differ, so install the same version on both."
            )
    try:
        require_confinement()
    except GraderError as error:
        cause = str(error).partition(". ")[0]
        raise GraderError(
            f"{node} refuses to work. {cause}. Run `grader doctor` there, or stop that worker."
        ) from None
