"""The protocol that both processes speak: a request, any requests in return, then its reply.

A request is `[operation, remarks, keywords, *arguments]`. A reply is `[True, remarks, value]`, or
`[False, remarks, exception, its text, module number, line]`. Remarks tell what else a guest did.
"""

import struct
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NoReturn

from autograder.sandbox.wire import reader, writer
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.handles import Handles
from autograder.sandbox.wire.limits import MALFORMED, MAX_BYTES, TOO_LARGE, CodecError
from autograder.sandbox.wire.operations import EQUALITIES
from autograder.sandbox.wire.sharing import SharedValues
from autograder.sandbox.wire.swapped_builtins import SwappedBuiltins

_LENGTH = struct.Struct("<I")
MAX_ERROR_TEXT = 1000
_FRAMES_PER_CALLBACK = 12


def make_room(callbacks: int) -> None:
    """Keep the frames that carry callbacks from counting towards Python's recursion limit."""
    sys.setrecursionlimit(sys.getrecursionlimit() + callbacks * _FRAMES_PER_CALLBACK)


class Peer(ABC):
    """One end of the connection between a guest and the process that holds the tests."""

    def __init__(self, table: SharedValues, *, is_guest: bool) -> None:
        self.table = table
        self.handles = Handles(self, is_guest=is_guest)
        self.builtins = SwappedBuiltins()
        self.largest_message = 0  # in bytes, of those sent and those that came in pieces
        self._unread = bytearray()
        self._is_coding = False

    @abstractmethod
    def request(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Do one of the `OPERATIONS` in the other process, and give or raise its outcome."""

    @abstractmethod
    def refuse(self, what: str) -> NoReturn:
        """Stop, since this cannot be done across the boundary."""

    @abstractmethod
    def _write(self, data: bytes) -> None: ...

    @abstractmethod
    def _read(self) -> bytes:
        """Wait for at least one byte."""

    @abstractmethod
    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]:
        """Do what the other side asked, and give `[True, None, value]` or `_raised` of an error."""

    def _remarks(self) -> Parts | None:
        return None

    def _hear(self, remarks: Any) -> None:  # noqa: B027
        """Take in the other side's remarks."""

    def _unsendable(self, error: CodecError) -> BaseException:
        """Give the error to reply with, in place of a result that cannot cross."""
        return error

    def label(self, proxy: object) -> str:
        """Give the name of the function or class that a proxy is, or else of its type."""
        return self.handles.labels.get(id(proxy), "object")

    def special(self, proxy: object, name: str, args: tuple[Any, ...]) -> Any:
        """Call one of the `SPECIAL_METHODS` in the other process."""
        if not self._is_coding:
            return self._call_special(proxy, name, args)
        # A dictionary is being filled from a message, whose keys are known to differ.
        if name in EQUALITIES:
            return (proxy is args[0]) == (name == "__eq__")
        if name == "__hash__":
            return self.handles.hashes.get(id(proxy), id(proxy))
        raise CodecError("has a proxy where plain data must be")

    def _call_special(self, proxy: object, name: str, args: tuple[Any, ...]) -> Any:
        return self.request("special", (proxy, name, *args), {})

    def _ask(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        """A list becomes the message itself, so what only it holds need not be shared."""
        message = args if type(args) is list else [*args]
        message[:0] = operation, None, Parts([*kwargs, *kwargs.values()]) if kwargs else None
        self._send(message)

    def _await_reply(self) -> list[Any]:
        """Serve the other side's requests until something else arrives, and give that."""
        message = self._receive()
        while type(message[0]) is str:
            self._reply(self._perform_request(message))
            message = self._receive()
        return message

    def _perform_request(self, message: list[Any]) -> list[Any]:
        operation, _, keywords, *args = message
        message.clear()  # so that the reply can tell which arguments are no longer in use
        if keywords is None:
            return self._perform(operation, args, {})
        half = len(keywords) // 2 if type(keywords) is Parts else 0
        if not half or not all(type(name) is str for name in keywords[:half]):
            raise CodecError(MALFORMED)
        return self._perform(operation, args, dict(zip(keywords[:half], keywords[half:])))  # noqa: B905

    def _reply(self, reply: list[Any]) -> None:
        try:
            self._send(reply)
        except CodecError as error:
            self._send(self._raised(self._unsendable(error)))

    @staticmethod
    def _raised(error: BaseException, where: tuple[int, int] | None = None) -> list[Any]:
        try:
            text = str.__str__(str(error))[:MAX_ERROR_TEXT]
        except Exception:  # a student's own __str__
            text = ""
        return [False, None, error, text, *(where or (None, None))]

    def _send(self, message: list[Any]) -> None:
        if self._is_coding:
            raise CodecError("calls back while it is being sent")
        message[1] = self._remarks()
        loans, self._is_coding = len(self.handles.lent), True
        try:
            body = writer.encode(message, self.handles, self.table)
        except Exception as error:
            self.handles.take_back(loans)
            if isinstance(error, CodecError):
                raise
            why = TOO_LARGE if isinstance(error, MemoryError) else "cannot be taken apart"
            raise CodecError(why) from error
        finally:
            self._is_coding = False
        self.largest_message = max(self.largest_message, len(body))
        self._write(_LENGTH.pack(len(body)) + body)

    def _read_body(self) -> bytes:
        unread = self._unread
        if not unread:
            chunk = self._read()
            if int.from_bytes(chunk[: _LENGTH.size], "little") == len(chunk) - _LENGTH.size:
                return chunk[_LENGTH.size :]  # nearly every message comes in one piece
            unread += chunk
        while len(unread) < _LENGTH.size:
            unread += self._read()
        end = _LENGTH.size + _LENGTH.unpack_from(unread)[0]
        if end > _LENGTH.size + MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.largest_message = max(self.largest_message, end)
        while len(unread) < end:
            unread += self._read()
        body = bytes(unread[_LENGTH.size : end])
        del unread[:end]
        return body

    def _receive(self) -> list[Any]:
        body = self._read_body()
        self._is_coding = True
        try:
            message = reader.decode(body, self.handles, self.table)
        finally:
            self._is_coding = False
        if len(message) < 3:
            raise CodecError(MALFORMED)
        if message[1] is not None:
            self._hear(message[1])
        return message
