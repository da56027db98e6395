"""Stops a test that was written for one process from running the student's code in ours."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from threading import get_ident
from traceback import walk_stack
from typing import Any, NoReturn

from autograder.sandbox.host.connection import Host
from autograder.sandbox.launch.link import Link
from autograder.sandbox.wire.names import is_library, is_machinery

_STARTS_PROGRAM = {
    *("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"),
    *("os.fork", "os.forkpty"),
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


class OneThreadHost(Host):
    """A host that refuses calls from other threads, which would reach the guest one at a time."""

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._thread = get_ident()

    def request(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Make a request on behalf of a check, if it comes from the thread that made this host."""
        if get_ident() != self._thread:
            self.refuse("calls the student's code from a thread")
        return super().request(operation, args, kwargs)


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
    if event in _STARTS_PROGRAM:
        guard.refuse("starts another program")
    elif event == "exec":
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        if guard.is_students(args[0].co_filename):
            guard.refuse("runs the student's file itself")
        if caller in _EVALUATORS or not (is_library(caller) or is_machinery(caller)):
            guard.refuse(_EVALUATES)
    elif event == "open" and _is_read_by_a_test(guard, args[0]):
        guard.refuse("reads the student's source file")


def _is_read_by_a_test(guard: Guard, file: Any) -> bool:
    is_placeholder = not isinstance(file, int) and guard.is_placeholder(file)
    return is_placeholder and not is_machinery(_nearest_caller())


def _nearest_caller() -> str:
    """Name the module, outside the standard library, on whose behalf the event came."""
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in walk_stack(sys._getframe(3)))
    return next((m for m in modules if m.partition(".")[0] not in sys.stdlib_module_names), "")
