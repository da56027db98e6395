"""Limits on trusted code while it works on what a student has chosen to give it."""

import contextlib
import math
import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from autograder.model.judgement import Verdict
from autograder.sandbox.host.oversight import Refused
from autograder.sandbox.launch import interpreter
from autograder.sandbox.launch.link import Stopped

_FILE_EVENTS = {
    "open": 1,
    **dict.fromkeys(("os.listdir", "os.scandir", "os.remove", "os.rmdir", "os.mkdir"), 1),
    **dict.fromkeys(("os.truncate", "os.chmod", "os.utime"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}  # with the number of arguments that are paths
_LOOKS_FOR_STALL = 8
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise `Stopped` in the body once it has used this much processor time."""
    if sys.platform == "win32":
        yield
        return
    if signal.getsignal(signal.SIGPROF) is not _out_of_time:
        signal.signal(signal.SIGPROF, _out_of_time)
    outer = signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)


def _out_of_time(*_: object) -> None:
    raise Stopped(Verdict.TIMEOUT, "It ran out of time: it asks for far too much work.")


class StallLimit:
    """Raises `Stopped` in a check that works for too long while `progress` stays the same.

    A wrong result can do that to it, as a cycle does to `while node != root: node = parent[node]`.
    """

    _running: "StallLimit | None" = None  # None until the signal has its handler

    def __init__(self, seconds: float, progress: Callable[[], int]) -> None:
        self._step = seconds / _LOOKS_FOR_STALL
        self._is_on = sys.platform != "win32" and seconds != math.inf
        self._progress, self._last, self._stalls = progress, progress(), 0

    def __enter__(self) -> None:
        if self._is_on:
            if StallLimit._running is None:
                signal.signal(signal.SIGVTALRM, StallLimit._look)
            StallLimit._running = self
            signal.setitimer(signal.ITIMER_VIRTUAL, self._step, self._step)

    def __exit__(self, *exception: object) -> None:
        if self._is_on:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    @staticmethod
    def _look(*_: object) -> None:
        limit = StallLimit._running
        assert limit
        limit._stalls = limit._stalls + 1 if limit._progress() == limit._last else 0
        limit._last = limit._progress()
        if limit._stalls >= _LOOKS_FOR_STALL:
            limit._stalls = 0
            raise Stopped(Verdict.WRONG, "The result sends the check round a loop that never ends.")


@contextlib.contextmanager
def restrained(seconds: float, folder: Path, readable: tuple[Path, ...]) -> Iterator[None]:
    """Hold a stand-in to the student's limits: it may be given a trillion steps, or any path."""
    watch = _watch()
    outer, watch.limits = watch.limits, (folder, readable)
    try:
        with cpu_limit(seconds):
            yield
    finally:
        watch.limits = outer


def refuse_pickles_from(folder: Path) -> None:
    """From now on, refuse to unpickle a file that the guest with this folder could have written."""
    _watch().guest_folder = folder


class _Watch:
    """An audit hook. Python never removes one and it slows everything, so it is added late."""

    def __init__(self) -> None:
        self.limits: tuple[Path, tuple[Path, ...]] | None = None
        self.guest_folder: Path | None = None
        self._libraries = [Path(folder).resolve() for folder in interpreter.library_folders()]
        self._opened_guests_file = False

    def __call__(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _FILE_EVENTS:
            for name in args[: _FILE_EVENTS[event]]:
                self._on_file(event, name, args)
        elif event == "pickle.find_class" and self._opened_guests_file:
            raise Refused(
                "unpickles a file that the student's code could have written, which would run "
                "that code beside the tests. Use JSON, CSV or `np.load` without pickles"
            )

    def _on_file(self, event: str, name: Any, args: tuple[Any, ...]) -> None:
        path = None if isinstance(name, int) else Path(os.path.realpath(os.fsdecode(name or ".")))
        is_library = path and any(map(path.is_relative_to, self._libraries))
        if path and event == "open" and self.guest_folder and not is_library:
            self._opened_guests_file = path.is_relative_to(self.guest_folder)
        if not self.limits or (path and path.is_relative_to(self.limits[0])):
            return
        reads = event in ("os.listdir", "os.scandir") or (
            event == "open" and not args[2] & _WRITING
        )
        if not (reads and (is_library or path in self.limits[1])):
            raise PermissionError(13, "Permission denied", name)


@cache
def _watch() -> _Watch:
    watch = _Watch()
    sys.addaudithook(watch.__call__)
    return watch
