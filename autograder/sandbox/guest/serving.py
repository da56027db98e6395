"""The process that runs student code. It holds no test, solution or expected value."""

import contextlib
import gc
import importlib
import os
import random
import shutil
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from os import read, write  # a check may patch `os` for the student's code
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.guest import editing, modules, output, scripts  # noqa: F401  # `run_ours`
from autograder.sandbox.guest.namespace import Namespace
from autograder.sandbox.guest.student_files import STUDENT_FILES
from autograder.sandbox.guest.surroundings import NO_STRAYS, MirroredSurroundings
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.operations import OPERATIONS
from autograder.sandbox.wire.peer import Peer, make_room
from autograder.sandbox.wire.sharing import SharedValues

_OBJECTS_BETWEEN_COLLECTIONS = 2000  # as from Python 3.13


class _GuestPeer(Peer):
    def __init__(self, incoming: int, outgoing: int) -> None:
        super().__init__(SharedValues(marks_views=True), is_guest=True)
        self._incoming, self._outgoing = incoming, outgoing
        self._namespace: Namespace | None = None
        self._turn = threading.RLock()  # a student's threads may all call back at once
        self._callbacks = 0
        self._output = output.KeptOutput()
        self._surroundings = MirroredSurroundings(self._output, self.builtins)

    def serve(self) -> NoReturn:
        self._await_reply()
        os._exit(1)

    def request(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        with self._turn:
            self.builtins.swap_out()
            make_room(1)
            self._callbacks += 1
            try:
                self._ask(operation, args, kwargs)
                returned, _, outcome, *_ = self._await_reply()
            finally:
                self._callbacks -= 1
                make_room(-1)
                self.builtins.swap_in()
        if not returned:
            raise outcome
        return outcome

    def refuse(self, what: str) -> NoReturn:
        raise TypeError(f"across the sandbox, no code {what}")

    def _write(self, data: bytes) -> None:
        while data:
            data = data[write(self._outgoing, data) :]

    def _read(self) -> bytes:
        return read(self._incoming, 1 << 16) or os._exit(0)

    def _remarks(self) -> Parts | None:
        return self._output.remarks(NO_STRAYS if self._callbacks else self._surroundings.strays())

    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]:
        if not self._callbacks:
            # What one function or top-level statement sets must not reach the next.
            self._output.reset()
            self._surroundings.reset()
        try:
            action = OPERATIONS.get(operation) or self._command(operation, args)
            self.builtins.swap_in()
            try:
                value = action(*args, **kwargs)
            finally:
                self.builtins.swap_out()
        except BaseException as error:
            where = self._where(error)
            error.__traceback__ = None  # lets go of whatever filled the memory
            return self._raised(error, where)
        return [True, None, value]

    def _command(self, operation: str, args: list[Any]) -> Any:
        """Find the function for one of the host's own requests, and take its name off `args`."""
        if operation == "begin":
            return self._begin
        if operation == "ours":
            return getattr(importlib.import_module(args.pop(0)), args.pop(0))
        return getattr(self._surroundings, operation, None) or getattr(self._namespace, operation)

    def _begin(self, *args: Any) -> None:
        self._namespace = Namespace(*args)
        STUDENT_FILES[:] = self._namespace.files

    def _where(self, error: BaseException) -> tuple[int, int] | None:
        """The innermost line of the student's own."""
        where, step = None, error.__traceback__
        while step:
            if (file := step.tb_frame.f_code.co_filename) in STUDENT_FILES:
                where = STUDENT_FILES.index(file), step.tb_lineno or 0
            step = step.tb_next
        return where


def _if_allowed(function: Callable[..., None]) -> Callable[..., None]:
    def attempt(*args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(PermissionError):
            function(*args, **kwargs)

    return attempt


def prepare() -> None:
    """Set the interpreter up for student code. Guests that are forked inherit this."""
    output.replace_builtins()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.simplefilter("ignore")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.dont_write_bytecode = True
    # A guest may set no file's mode or times, which must not stop it from copying one.
    for name in ("copymode", "copystat"):
        setattr(shutil, name, _if_allowed(getattr(shutil, name)))
    np.random.seed(0)


def serve(incoming: int, outgoing: int) -> NoReturn:
    """Answer the host on these descriptors until it hangs up."""
    # The same work gets the same grade, even if it draws from a global generator.
    random.seed(0)
    try:
        _GuestPeer(incoming, outgoing).serve()
    finally:
        os._exit(1)
