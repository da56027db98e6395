"""The trusted side of one guest: sends it calls, serves its callbacks, and holds it to a budget."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn, Protocol

from autograder.results import Verdict
from autograder.sandbox.codec import CodecError
from autograder.sandbox.exceptions import RemoteError
from autograder.sandbox.peer import OPERATIONS, Peer

# What the guest spends on carrying one callback is not the student's doing.
_CALLBACK_ALLOWANCE = 1e-4
_MAX_NESTED_CALLBACKS = 30
_INTERRUPT_WAITS = 10
_CHARGE_SECONDS = 0.005  # reading the clocks after every message would take longer than most calls


class Stopped(BaseException):
    """The guest is gone. Not an Exception, so that no check swallows it by accident."""

    def __init__(self, verdict: Verdict, reason: str) -> None:
        super().__init__(reason)
        self.verdict = verdict
        self.reason = reason  # always our own words
        self.where: tuple[int, int] | None = None


class Link(Protocol):
    """A running guest process."""

    def write(self, data: memoryview) -> int:
        """Send some of `data`, perhaps none, after a short wait."""

    def read(self) -> bytes | None:
        """None after a short wait for nothing; b"" once the guest has ended."""

    def spent(self) -> float:
        """Seconds charged to the guest so far. Raises `Stopped` past any other limit."""

    def out_of_time(self) -> Stopped:
        """Interrupt the guest, and say what it was doing."""

    def close(self) -> int:
        """End the guest. Gives its exit code, negative for a signal."""


@dataclass
class Budget:
    """Seconds for the student's code, and as many again for our callbacks to serve it."""

    seconds: float
    per_call: float = float("inf")
    own: float = 0
    callbacks: float = 0


@dataclass
class Call:
    """One request to the guest, and what came of it."""

    operation: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any = None
    returned: bool = False
    changed: dict[int | str, Any] = field(default_factory=dict)  # new values, by position or name
    stdout: str = ""
    stderr: str = ""


class Host(Peer):
    def __init__(self, link: Link, shared_module: str = "") -> None:
        """The guest may use the public attributes of objects whose class is in `shared_module`."""
        super().__init__()
        self.budget = Budget(10)
        self.observe: Callable[[Call], None] = lambda call: None
        self.stopped: Stopped | None = None
        self._link = link
        self._shared_module = shared_module
        self._depth = 0
        self._failed_assertion: AssertionError | None = None
        self._clocks = 0.0, time.thread_time()
        self._charged_at = 0.0
        self._has_served = False
        self._call_limit = 0.0
        self._grace: int | None = None

    def request(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.stopped:
            raise self.stopped
        call = Call(operation, args, kwargs)
        self._depth += 1
        try:
            if self._depth == 1:
                self._has_served = False
                self._call_limit = self.budget.own + self.budget.per_call
            error = self._complete(call)
        except BaseException as stop:
            # The conversation broke off half-way, so this guest cannot be used again.
            self.close(stop if isinstance(stop, Stopped) else None)
            raise
        finally:
            self._depth -= 1
            if self._depth == 0:
                self.observe(call)
        if self._depth == 0 and (assertion := self._failed_assertion):
            self._failed_assertion = None
            raise assertion
        if error:
            raise error
        return call.value

    def close(self, why: Stopped | None = None) -> None:
        if not self.stopped:
            self.stopped = why or Stopped(Verdict.ERROR, "The process that ran it was ended.")
            self._link.close()

    def _complete(self, call: Call) -> RemoteError | None:
        try:
            call.value, error, remarks = self._exchange(call.operation, call.args, call.kwargs)
        except CodecError:
            raise Stopped(Verdict.ERROR, "It sent back something that cannot be read.") from None
        match remarks:
            case (dict(changed), str(stdout), str(stderr)):
                call.changed, call.stdout, call.stderr = changed, stdout, stderr
        call.returned = error is None
        if error and error.builtin == "MemoryError":
            stop = Stopped(Verdict.MEMORY, "It ran out of memory.")
            stop.where = error.where
            raise stop
        return error

    def _perform(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.budget.own -= _CALLBACK_ALLOWANCE
        if not self._has_served:
            self._has_served, self._clocks = True, (self._clocks[0], time.thread_time())
        if self._depth > _MAX_NESTED_CALLBACKS:
            return self._raised(RecursionError("maximum recursion depth exceeded"))
        if not self._allows(operation, args):
            return self._raised(TypeError("this object can only be passed on or called"))
        try:
            return self._returned(OPERATIONS[operation](*args, **kwargs))
        except Exception as error:
            if isinstance(error, AssertionError) and not isinstance(error, RemoteError):
                # A check's own callback found a fault. It counts, whatever the student catches.
                self._failed_assertion = self._failed_assertion or error
                return self._raised(ValueError("the call was not as the handout says"))
            return self._raised(error)

    def _allows(self, operation: str, args: tuple[Any, ...]) -> bool:
        if operation not in OPERATIONS or not args:
            return False
        if operation in ("call", "next"):
            return True
        if operation in ("getattr", "setattr") and not _is_public_name(args[1:2]):
            return False
        return type(args[0]).__module__ == self._shared_module

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest := rest[self._link.write(rest) :]:
            self._charge()

    def _read(self) -> bytes:
        while (data := self._link.read()) is None:
            self._charge()
        if not data:
            raise self._ended()
        self._charge()
        return data

    def _charge(self) -> None:
        if self._grace is not None:
            self._grace -= 1
            if self._grace < 0:
                raise EOFError
            return
        if (now := time.monotonic()) < self._charged_at + _CHARGE_SECONDS:
            return
        self._charged_at = now
        budget, (own, ours) = self.budget, self._clocks
        self._clocks = self._link.spent(), time.thread_time()
        budget.own += self._clocks[0] - own
        budget.callbacks += (self._clocks[1] - ours) * self._has_served
        if budget.own > min(budget.seconds, self._call_limit) or budget.callbacks > budget.seconds:
            self._time_out()

    def _time_out(self) -> NoReturn:
        """Interrupted, the guest usually answers with the line that it had reached."""
        stop = self._link.out_of_time()
        self._grace = _INTERRUPT_WAITS
        try:
            match self._receive():
                case [False, (_, _, (int(module), int(line))), _, _]:
                    stop.where = module, line
        except (CodecError, EOFError, Stopped):
            pass
        raise stop

    def _ended(self) -> Stopped:
        if self._link.close() < 0:
            return Stopped(Verdict.ERROR, "It crashed Python itself, as very deep recursion can.")
        return Stopped(Verdict.ERROR, "It ended the whole program, as `os._exit` does.")


def _is_public_name(names: tuple[Any, ...]) -> bool:
    return any(type(name) is str and not name.startswith("_") for name in names)
