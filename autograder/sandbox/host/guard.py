"""Stops a test that was written for one process from running the student's code in ours."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from autograder.sandbox.wire.names import is_library, is_machinery

_STARTS_PROGRAM = "starts another program"
_STARTS_THREAD = "starts threads, whose calls would reach the student's code one at a time"
_REFUSED = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec"), _STARTS_PROGRAM),
    **dict.fromkeys(("os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"), _STARTS_PROGRAM),
    **dict.fromkeys(("_thread.start_new_thread", "_thread.start_joinable_thread"), _STARTS_THREAD),
}
_EVALUATES = "calls `eval` or `exec`, which might be given text from the student's code"
# Libraries that run whatever text they are handed.
_EVALUATORS = ("timeit", "cProfile", "profile", "code", "sympy.parsing.sympy_parser")


@dataclass(frozen=True)
class Guard:
    """What the trusted process needs to know, to keep out of the student's code."""

    refuse: Callable[[str], NoReturn]
    is_students: Callable[[str], bool]  # says whether a file name is of the student's code
    is_placeholder: Callable[[str], bool] = lambda name: False  # stands where such a file would


_active: list[Guard] = []


@contextlib.contextmanager
def guarded(guard: Guard) -> Iterator[None]:
    """Refuse whatever, in the body, could run the student's code or text in this process."""
    _install()
    _active.append(guard)
    try:
        yield
    finally:
        _active.pop()


@cache
def _install() -> None:
    """Python never removes an audit hook, so there is one for good."""
    sys.addaudithook(_hear)


def _hear(event: str, args: tuple[Any, ...]) -> None:
    if not _active:
        return
    guard = _active[-1]
    if event in _REFUSED:
        guard.refuse(_REFUSED[event])
    elif event == "exec":
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        if guard.is_students(args[0].co_filename):
            guard.refuse("runs the student's file itself")
        if caller in _EVALUATORS or not (is_library(caller) or is_machinery(caller)):
            guard.refuse(_EVALUATES)
    elif event == "open" and not isinstance(args[0], int) and guard.is_placeholder(args[0]):
        guard.refuse("reads the student's source file")
