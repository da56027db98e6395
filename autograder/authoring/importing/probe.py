"""Runs a foreign suite under plain pytest, in a process of its own, and says what happened.

Only the course's own code is ever run in this way, since nothing confines it.
"""

import inspect
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pytest

from autograder.base.errors import GraderError
from autograder.sandbox.host.restraint import cpu_limit
from autograder.sandbox.launch.interpreter import one_blas_thread
from autograder.sandbox.launch.link import Stopped
from autograder.suites.foreign.layout import write_files
from autograder.suites.foreign.session import collecting, run_plainly, share_earned

_SECONDS_IN_ALL = 1800
_SECONDS_ONCE_LOOPING, _LOADING_SECONDS = 0.5, 10
_HOME = Path(__file__).resolve().parents[3]


@dataclass
class PlainCase:
    """How one case ended under plain pytest."""

    id: str
    docstring: str
    share: float
    skip_reason: str
    error: str
    weight: float | None
    visibility: str
    seconds: float


@dataclass
class PlainRun:
    """All that one run of a suite under plain pytest showed."""

    cases: list[PlainCase] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # of files that could not be loaded
    # The files in the suite that were opened, by the test or test file that was running.
    read_by_work: dict[str, set[str]] = field(default_factory=dict)
    read_by_tests: dict[str, set[str]] = field(default_factory=dict)


def run_plain_pytest(
    name: str,
    files: Mapping[str, Path | bytes],
    doctests: Mapping[str, str],
    seconds: float,
) -> PlainRun:
    """Run a copy of the suite in a folder `name`. `doctests` has a key for each student's file.

    A test that takes more CPU time than `seconds` fails, since a stub may loop for ever.
    """
    with tempfile.TemporaryDirectory(
        prefix="gradekit-import-", ignore_cleanup_errors=True
    ) as parent:
        root, answer = Path(parent).resolve() / name, Path(parent, "answer.json")
        write_files(root, files)
        for script in doctests:
            (root / script).chmod(0o755)
        answer.write_bytes(msgspec.json.encode(doctests))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        settings = {"PATH": path, "PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", **one_blas_thread()}
        start = f"import sys; sys.path.append({str(_HOME)!r}); from {__name__} import main; main()"
        try:
            ended = subprocess.run(
                [sys.executable, "-B", "-P", "-c", start, str(seconds), answer],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=root,
                env=os.environ | settings,
                timeout=_SECONDS_IN_ALL,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GraderError(
                f"The tests of {name} run for over {_SECONDS_IN_ALL} seconds."
            ) from None
        if ended.returncode:
            last = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderError(f"pytest itself stops on the tests of {name}. {last}")
        return msgspec.json.decode(answer.read_bytes(), type=PlainRun)


def main() -> None:
    """Run the suite in the working folder, and write a PlainRun over the file that is named."""
    answer, seconds = Path(sys.argv.pop()), float(sys.argv.pop())
    doctests = msgspec.json.decode(answer.read_bytes(), type=dict[str, str])
    watcher = _Watcher(Path.cwd(), doctests, seconds)
    sys.addaudithook(watcher.hear)
    with ExitStack() as stack:
        with cpu_limit(seconds + _LOADING_SECONDS):
            found = stack.enter_context(collecting(Path.cwd(), doctests, [watcher]))
        watcher.run.problems = found.problems
        watcher.run_tests(found.items)
    answer.write_bytes(msgspec.json.encode(watcher.run))
    os._exit(0)  # though a test has left a thread running


class _Watcher:
    def __init__(self, root: Path, work: Mapping[str, str], seconds: float) -> None:
        self._seconds = seconds
        self._root, self._work = str(root) + os.sep, {str(root / name) for name in work}
        self._running = ""
        self.run = PlainRun()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._running = collector.nodeid.partition("::")[0] if collector.path.is_file() else ""

    def run_tests(self, items: list[pytest.Item]) -> None:
        for item, following in itertools.zip_longest(items, items[1:]):
            self._running, started = item.nodeid, time.process_time()
            with cpu_limit(self._seconds):
                ending = run_plainly(item, following)
            if isinstance(ending.error, Stopped):
                self._seconds = _SECONDS_ONCE_LOOPING
            function = getattr(item, "function", None)
            has_passed = ending.error is None and not ending.skipped
            case = PlainCase(
                item.nodeid,
                inspect.cleandoc(getattr(function, "__doc__", None) or "") if function else "",
                share_earned(item, has_passed),
                ending.skip_reason if ending.skipped else "",
                f"{type(ending.error).__name__}: {ending.error}" if ending.error else "",
                getattr(function, "__weight__", None),
                getattr(function, "__visibility__", ""),
                time.process_time() - started,
            )
            self.run.cases.append(case)

    def hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "subprocess.Popen":
            for word in re.findall(r"[^\s<>|'\"=]+", " ".join(map(str, args[1]))):
                self._note(word, self.run.read_by_work)
        elif event in ("open", "os.listdir", "os.scandir") and isinstance(args[0], str | Path):
            frames = traceback.walk_stack(sys._getframe(1))
            callers = [frame.f_code.co_filename for frame, _ in frames]
            is_import = event != "open" and "importlib" in callers[0]
            by_work = not self._work.isdisjoint(callers)
            if not is_import and (by_work or event == "open"):
                self._note(args[0], self.run.read_by_work if by_work else self.run.read_by_tests)

    def _note(self, name: str | Path, files: dict[str, set[str]]) -> None:
        path = os.path.abspath(name)  # noqa: PTH100
        if path.startswith(self._root):
            files.setdefault(self._running, set()).add(
                Path(path.removeprefix(self._root)).as_posix()
            )
