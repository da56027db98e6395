"""The process that runs student code. It holds no test, solution or expected value."""

import builtins
import io
import os
import random
import signal
import sys
import threading
import warnings
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.namespace import Namespace
from autograder.sandbox.peer import OPERATIONS, Peer

MAX_PRINTED = 1 << 16  # characters kept of what one call prints


class _Output(io.StringIO):
    @property
    def full(self) -> bool:
        return self.tell() >= MAX_PRINTED

    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED - self.tell(), 0)])
        return len(text)

    def close(self) -> None:
        """Stays open for the next call."""

    def reconfigure(self, **settings: object) -> None:
        """Scripts call this on a real terminal's stream."""

    def drain(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text


class _Guest(Peer):
    def __init__(self, incoming: int, outgoing: int) -> None:
        super().__init__()
        self._incoming, self._outgoing = incoming, outgoing
        self._namespace: Namespace | None = None
        self._turn = threading.RLock()  # a student's threads may all call back at once
        self.stdout, self.stderr = _Output(), _Output()

    def serve(self) -> NoReturn:
        while self._serve(self._receive()):
            pass
        os._exit(1)

    def request(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._turn:
            value, error, _ = self._exchange(operation, args, kwargs)
        if error:
            raise self._namespace.own_kind(error) if self._namespace else error
        return value

    def _borrow(self, kind: str, is_callable: bool) -> object:
        if not is_callable:
            return super()._borrow(kind, is_callable)

        # A real function, so that copy, inspect and functools treat it as one.
        def callback(*args: Any, **kwargs: Any) -> Any:
            return self.request("call", (callback, *args), kwargs)

        callback.__name__ = kind
        return callback

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._outgoing, data) :]

    def _read(self) -> bytes:
        return os.read(self._incoming, 1 << 16) or os._exit(0)

    def _perform(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if operation == "begin":
            self._namespace = Namespace(*args)
            return self._returned(None)
        sys.stdout, sys.stderr = self.stdout, self.stderr
        given = [*enumerate(args[1:]), *kwargs.items()] if operation == "call" else []
        before = [(key, value, _snapshot(value)) for key, value in given]
        try:
            if operation in OPERATIONS:
                with np.errstate():  # what one function sets must not reach the next
                    value = OPERATIONS[operation](*args, **kwargs)
            else:
                value = getattr(self._namespace, operation)(*args)
        except BaseException as error:
            where = self._where(error)
            error.__traceback__ = None  # lets go of whatever filled the memory
            return self._raised(error, where, self._remarks(before))
        return self._returned(value, self._remarks(before))

    def _remarks(self, before: list[tuple[Any, Any, Any]]) -> object:
        changed = {key: value for key, value, was in before if _is_changed(value, was)}
        if not (changed or self.stdout.tell() or self.stderr.tell()):
            return None
        return changed, self.stdout.drain(), self.stderr.drain()

    def _where(self, error: BaseException) -> tuple[int, int] | None:
        """The innermost line of the student's own."""
        files = self._namespace.files if self._namespace else []
        where, step = None, error.__traceback__
        while step:
            if (file := step.tb_frame.f_code.co_filename) in files:
                where = files.index(file), step.tb_lineno or 0
            step = step.tb_next
        return where


def _snapshot(value: Any) -> Any:
    """Equal for a value before and after a call, unless the call changed it."""
    kind = type(value)
    if kind is np.ndarray:
        return value.shape, value.tobytes()
    if kind is list or kind is tuple:
        return kind, [*map(_snapshot, value)]
    if kind is dict:
        return {key: _snapshot(item) for key, item in value.items()}
    return frozenset(value) if kind is set else value


def _is_changed(value: Any, before: Any) -> bool:
    try:
        return value is not before and bool(_snapshot(value) != before)
    except Exception:  # it now contains itself, or something of the student's making
        return True


def prepare() -> None:
    """Set the interpreter up for student code. Guests that are forked inherit this."""
    real_print = print

    def cheap_print(*values: object, file: Any = None, **options: Any) -> None:
        # Formatting output that nobody will read must not use up the time limit.
        stream = file or sys.stdout
        if not (isinstance(stream, _Output) and stream.full):
            real_print(*values, file=file, **options)

    def no_input(prompt: object = "") -> str:
        raise EOFError("input() waits for someone to type, and nobody is there")

    vars(builtins).update(print=cheap_print, input=no_input)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    np.random.seed(0)


def serve(incoming: int, outgoing: int) -> NoReturn:
    """Answer the host on these descriptors until it hangs up."""
    # The same work gets the same grade, even if it draws from a global generator.
    random.seed(0)
    try:
        _Guest(incoming, outgoing).serve()
    finally:
        os._exit(1)
