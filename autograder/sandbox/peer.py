"""The protocol that both processes speak: a request, any requests in return, then its reply.

A request is `[operation, kwargs, *args]`, and a reply `[returned, value or error, remarks, the
states of the request's generators]`.
"""

import operator
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from autograder.sandbox import codec
from autograder.sandbox.codec import CodecError
from autograder.sandbox.exceptions import RemoteError, ancestry, error_class
from autograder.sandbox.handles import Handles, Remote, RemoteCallable, get_state, set_state

_LENGTH = struct.Struct("<I")
_MAX_MESSAGE_TEXT = 1000

OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    **{function.__name__: function for function in (getattr, setattr, len, iter, next)},
    "str": str,
    "bool": bool,
    **{
        name: getattr(operator, name)
        for name in ("eq", "lt", "add", "sub", "mul", "contains", "getitem", "setitem")
    },
}


class Peer(ABC):
    def __init__(self) -> None:
        self._handles = Handles(self._borrow)
        self._unread = bytearray()

    @abstractmethod
    def _write(self, data: bytes) -> None: ...

    @abstractmethod
    def _read(self) -> bytes:
        """Wait for at least one byte."""

    @abstractmethod
    def _perform(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Do what the other side asked, and give `_returned` or `_raised` of the outcome."""

    @abstractmethod
    def request(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def _borrow(self, kind: str, is_callable: bool) -> object:
        return (RemoteCallable if is_callable else Remote)(self.request, kind)

    def _exchange(
        self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, RemoteError | None, Any]:
        """Send a request and serve callbacks until its reply: the value or error, and remarks."""
        generators: list[Any] = []
        self._handles.generators = generators
        self._send((operation, kwargs or None, *args))
        while self._serve(message := self._receive()):
            pass
        try:
            returned, outcome, remarks, states = message
            if generators:
                for generator, state in zip(generators, states, strict=True):
                    set_state(generator, state)
            if returned is True:
                return outcome, None, remarks
            return None, _error(outcome), remarks
        except (ArithmeticError, TypeError, ValueError) as error:
            raise CodecError(codec.MALFORMED) from error

    def _serve(self, message: list[Any]) -> bool:
        """False if the message is no request."""
        if len(message) < 2 or type(message[0]) is not str:
            return False
        generators, self._handles.generators = self._handles.generators, []
        kwargs = message[1] if type(message[1]) is dict else {}
        outcome = self._perform(message[0], tuple(message[2:]), kwargs)
        states = [get_state(generator) for generator in generators] if generators else None
        try:
            self._send((*outcome, states))
        except CodecError as error:
            self._send((*self._raised(error), states))
        return True

    @staticmethod
    def _returned(value: object, remarks: object = None) -> tuple[Any, ...]:
        return True, value, remarks

    @staticmethod
    def _raised(
        error: BaseException, where: tuple[int, int] | None = None, remarks: object = None
    ) -> tuple[Any, ...]:
        try:
            message = str(error)[:_MAX_MESSAGE_TEXT]
        except Exception:  # a student's own __str__
            message = ""
        return False, (ancestry(type(error)), message, where), remarks

    def _send(self, message: tuple[Any, ...]) -> None:
        body = codec.encode(message, self._handles)
        self._write(_LENGTH.pack(len(body)) + body)

    def _receive(self) -> list[Any]:
        unread = self._unread
        while len(unread) < _LENGTH.size:
            unread += self._read()
        end = _LENGTH.size + _LENGTH.unpack_from(unread)[0]
        if end > _LENGTH.size + codec.MAX_BYTES:
            raise CodecError(codec.TOO_LARGE)
        while len(unread) < end:
            unread += self._read()
        body = bytes(unread[_LENGTH.size : end])
        del unread[:end]
        self._handles.generators = []
        return codec.decode(body, self._handles)


def _error(outcome: Any) -> RemoteError:
    match outcome:
        case (tuple(names), str(message), None | (int(), int()) as where) if all(
            type(name) is str for name in names
        ):
            error = error_class(names)(message[:_MAX_MESSAGE_TEXT])
            error.where = where
            return error
    raise ValueError("not an exception")
