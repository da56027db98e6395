"""Wall time, CPU time and peak memory of commands and of all that they start. Linux only."""

import compileall
import contextlib
import ctypes
import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 1.0


@dataclass
class Cost:
    """The seconds and the peak memory that some commands took."""

    wall: float = 0
    cpu: float = 0
    megabytes: float = 0  # proportional set size, summed over the processes


@contextlib.contextmanager
def as_newly_installed() -> Iterator[None]:
    """Compile the engine, as an install does, and give the block's commands an empty cache."""
    for package in ("autograder", "grader_cli"):
        compileall.compile_dir(Path(__file__).resolve().parents[1] / package, quiet=2)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        yield


@contextlib.contextmanager
def measured() -> Iterator[Cost]:
    """Measure the processes that the block starts. The cost is complete when the block ends."""
    # Orphans come back to this process, so that their time is counted too.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cost, done = Cost(), threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            total = 0
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    total += process.memory_full_info().pss
            cost.megabytes = max(cost.megabytes, total / 2**20)

    threading.Thread(target=sample, daemon=True).start()
    cpu, start = _children_cpu(), time.perf_counter()
    try:
        yield cost
    finally:
        cost.wall = time.perf_counter() - start
        done.set()
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    cost.cpu = _children_cpu() - cpu


def run(*command: object, cwd: Path | None = None, check: bool = True) -> str:
    """Run a command, and give what it printed."""
    words = [str(word) for word in command]
    # Each tool finds its own kernel and helpers beside it.
    path = os.pathsep.join([str(Path(words[0]).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    if check and done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def at_once(
    width: int, task: Callable[[Any], dict[str, float]], items: Sequence[Any]
) -> dict[str, float]:
    """Run `task` on the items in `width` threads, and merge the scores."""
    with ThreadPoolExecutor(width) as pool:
        return {name: score for scores in pool.map(task, items) for name, score in scores.items()}


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
