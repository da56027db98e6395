"""The trusted side of one guest: sends it requests, serves its callbacks, and minds its budget."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from time import monotonic, thread_time  # a check may patch `time`
from typing import Any, NoReturn

from autograder.model.judgement import Verdict
from autograder.sandbox.guest.output import MAX_PRINTED
from autograder.sandbox.host import access, changes, equality
from autograder.sandbox.host.lazy_changes import LazyChanges
from autograder.sandbox.host.oversight import Call, Oversight, Refused, RemoteError
from autograder.sandbox.launch.link import Link, Meter, Stopped
from autograder.sandbox.wire import exceptions
from autograder.sandbox.wire.limits import MALFORMED, TOO_LARGE, CodecError
from autograder.sandbox.wire.operations import EQUALITIES, OPERATIONS, OPERATORS
from autograder.sandbox.wire.peer import MAX_ERROR_TEXT, Peer, make_room
from autograder.sandbox.wire.proxies import is_proxy
from autograder.sandbox.wire.sharing import ARRAY, Earlier, Shared, SharedValues

_MAX_NESTED_CALLBACKS = 500  # two frames each, so one process would be at Python's own limit
_INTERRUPT_WAITS = 10
_MAX_SWEEPING = 8  # times the exercise's seconds
_SLOW_SWEEP_SECONDS = 2e-5
# Here, the file name in these would find the stub or the reference.
_LEAD_TO_SOURCE = ("__file__", "co_filename")

Serving = Callable[[object], AbstractContextManager[object]]


class _MeteredValues(SharedValues):
    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self._meter = meter
        self._was_slow = False

    def sweep(self) -> tuple[list[Shared], list[int]]:
        if not self.by_number:
            return super().sweep()
        # The processor's clock takes longer to read than most sweeps do.
        clock = thread_time if self._was_slow else monotonic
        start = clock()
        found = super().sweep()
        seconds = clock() - start
        if self._was_slow:
            self._meter.refund_sweep(seconds)
        self._was_slow = seconds > _SLOW_SWEEP_SECONDS
        return found


class Host(Peer):
    """The connection to one guest, from the process that holds the tests."""

    def __init__(self, link: Link, serving: Serving | None = None) -> None:
        """`serving` is entered, with the target, round each callback of a guest with stand-ins."""
        self.meter = Meter(link)
        super().__init__(_MeteredValues(self.meter), is_guest=False)
        self.table.on_change = self._note_change
        self.folder = link.folder
        self.oversight = Oversight()
        self.stopped: Stopped | None = None
        self.changes = changes.Journal()  # to the checks' own values, since it was last replaced
        self.activity = 0  # grows while a request is under way
        self._link = link
        self._serving = serving
        self._depth = 0
        self._turn = threading.RLock()
        self._call = Call("", (), {})
        self._changes_in_call = changes.Journal()
        self._lazy_changes = LazyChanges()
        self._failure: BaseException | None = None  # of a callback, which counts once it is over
        self._errors: dict[int, tuple[BaseException, RemoteError]] = {}
        self._methods: set[int] = set()
        self._grace: int | None = None

    def request(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Make a request on behalf of a check, which sees whatever the student's code raises."""
        if self.stopped:
            raise self.stopped
        if operation == "call" and id(args[0]) in self._methods:
            self._show_values([*args[1:], *kwargs.values()], "a method")
        elif operation in ("get", "getattr") and args[-1] in _LEAD_TO_SOURCE:
            self.refuse("reads the student's source file")
        call = Call(operation, tuple(args), kwargs)
        if not self._turn.acquire(False):
            self.refuse("calls the student's code from several threads at once")
        try:
            error = self._converse(call) if self._depth else self._converse_overseen(call)
        finally:
            self._turn.release()
        if error is not None:
            raise error
        if operation == "getattr" and callable(call.value):
            self._methods.add(id(call.value))
        return call.value

    def command(self, operation: str, *args: Any) -> Any:
        """Make a request of our own. Raises `RemoteError` for whatever goes wrong in the guest."""
        if self.stopped:
            raise self.stopped
        call = Call(operation, args, {})
        if (error := self._converse_as_top(call)) is not None:
            raise self.account_of(error) or error
        return call.value

    def run_ours(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call a top-level function of ours inside the guest, as `command` would.

        A confined guest cannot read our package, so its warm process must have loaded the module.
        """
        return self.command("ours", function.__module__, function.__name__, *args)

    def ask_ours(self, function: Callable[..., Any], *args: Any) -> Any:
        """Do as `run_ours` does, but on behalf of a check, as `request` would."""
        return self.request("ours", (function.__module__, function.__name__, *args), {})

    def account_of(self, error: BaseException | None) -> RemoteError | None:
        """Give the account of an exception, if it came from the student's code."""
        return self._errors[id(error)][1] if id(error) in self._errors else None

    def note_error(self, error: BaseException, text: str, where: tuple[int, int] | None) -> None:
        """Record that an exception is the student's code's doing."""
        kind = type(error)
        builtin = exceptions.nearest_builtin(kind).__name__
        account = RemoteError(kind.__name__, builtin, text[:MAX_ERROR_TEXT], where)
        self._errors.setdefault(id(error), (error, account))

    def refuse(self, what: str) -> NoReturn:
        """Stop the check, and note that it has no verdict."""
        self.oversight.refusal = self.oversight.refusal or what
        raise Refused(what)

    def close(self, why: Stopped | None = None) -> None:
        """End the guest."""
        if not self.stopped:
            self.stopped = why or Stopped(Verdict.ERROR, "The process that ran it was ended.")
            self._link.close()

    def _call_special(self, proxy: object, name: str, args: tuple[Any, ...]) -> Any:
        if name in EQUALITIES:
            return equality.compare(proxy, name, args[0], self._ask_about, self.oversight)
        if name in OPERATORS:
            self._show_values(args, "an operator")
        return super()._call_special(proxy, name, args)

    def _ask_about(self, proxy: object, name: str, other: object) -> Any:
        return super()._call_special(proxy, name, (other,))

    def _show_values(self, values: Any, where: str) -> None:
        """An object that stands where a plain answer should be must not see the expected one."""
        if all(map(is_proxy, values)):
            return
        self.oversight.showed_values = True
        if not self.oversight.may_show_values:
            self.oversight.doubt = (
                f"would pass one of its own values to {where} of an object that the student's "
                "code returned, where the reference returns plain data"
            )
            raise TypeError("the result is not of the kind that the check expects")

    def _converse_overseen(self, call: Call) -> BaseException | None:
        try:
            self.oversight.prepare()
            try:
                return self._converse_as_top(call)
            finally:
                self.oversight.observe(call)
        finally:
            self.builtins.swap_out()  # `prepare` may have lifted the check's patches

    def _converse_as_top(self, call: Call) -> BaseException | None:
        self._call, self._failure = call, None
        self.meter.begin_call()
        self._link.hand_over_files()
        try:
            error = self._converse(call)
        finally:
            ended = self._lazy_changes.follow(call, self._changes_in_call)
            if self._changes_in_call.earlier:
                self._settle_changes(call)
            if ended and not self.stopped:
                self._changes_in_call = ended.journal
                self._settle_changes(ended.call)
        if self.meter.budget.sweeping > _MAX_SWEEPING * self.meter.budget.seconds:
            self.refuse("makes too many calls while both sides hold a large, changeable value")
        return error if self._failure is None else self._failure

    def _converse(self, call: Call) -> BaseException | None:
        self._depth += 1
        try:
            try:
                self._ask(call.operation, call.args, call.kwargs)
            except CodecError as error:
                self.refuse(f"passes the student's code a value that {error}")
            return self._take_reply(call)
        except Refused:
            raise
        except BaseException as stop:
            # The conversation broke off half-way, so this guest cannot be used again.
            self.close(stop if isinstance(stop, Stopped) else None)
            raise
        finally:
            self._depth -= 1

    def _take_reply(self, call: Call) -> BaseException | None:
        try:
            match self._await_reply():
                case [True, _, value]:
                    call.value, call.returned = value, True
                    return None
                case [False, _, BaseException() as error, str(text), module, line]:
                    where = (module, line) if type(module) is type(line) is int else None
                case _:
                    raise CodecError(MALFORMED)
        except CodecError as unreadable:
            if str(unreadable) == TOO_LARGE:
                raise Stopped(Verdict.WRONG, "The result is too large.") from None
            raise Stopped(Verdict.ERROR, "It sent back something that cannot be read.") from None
        if isinstance(error, MemoryError):
            stop = Stopped(Verdict.MEMORY, "It ran out of memory.")
            stop.where = where
            raise stop
        self.note_error(error, text, where)
        return error

    def _hear(self, remarks: Any) -> None:
        match remarks:
            case [str(stdout), str(stderr), list(warned), list(logged), list(strays)]:
                self._call.strays = strays
                self._call.stdout += stdout[: max(MAX_PRINTED - len(self._call.stdout), 0)]
                self._call.stderr += stderr[: max(MAX_PRINTED - len(self._call.stderr), 0)]
                try:
                    self.oversight.hear(stdout, stderr, warned, logged)
                except Warning as warning:  # the check has made warnings into errors
                    self.note_error(warning, str(warning), None)
                    self._failure = self._failure or warning

    def _perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]:
        self.meter.begin_callback()
        if self._depth > _MAX_NESTED_CALLBACKS:
            return self._raised(RecursionError("maximum recursion depth exceeded"))
        if not access.allows(operation, args):
            return self._raised(self._denial(operation, args))
        make_room(1)
        try:
            if not self._serving:
                return [True, None, OPERATIONS[operation](*args, **kwargs)]
            with self._serving(args[0]):
                return [True, None, OPERATIONS[operation](*args, **kwargs)]
        except (Stopped, KeyboardInterrupt):
            raise
        except BaseException as error:
            is_ordinary = isinstance(error, Exception | SystemExit)
            if self.account_of(error) or (is_ordinary and not isinstance(error, AssertionError)):
                return self._raised(error)
            # A check's own callback found a fault. It counts, whatever the student catches.
            self._failure = self._failure or error
            return self._raised(ValueError("the call was not as the handout says"))
        finally:
            make_room(-1)

    def _denial(self, operation: str, args: list[Any]) -> Exception:
        name = args[1][:60] if len(args) > 1 and type(args[1]) is str else operation[:60]
        if args and not access.would_have_failed(operation, args):
            self.oversight.doubt = (
                f"lends the student's code an object of the class `{type(args[0]).__name__}`, "
                f"whose `{name}` is out of its reach. Pass plain data, or a class of your own"
            )
        kind = AttributeError if operation.endswith("attr") else TypeError
        return kind(f"this object has no `{name}` that can be used here")

    def _unsendable(self, error: CodecError) -> BaseException:
        self.oversight.refusal = f"gives the student's code, from a callback, a value that {error}"
        return TypeError("the result cannot be sent")

    def _note_change(self, earlier: Earlier, by_us: bool) -> None:
        # A change that a stand-in makes is the student's, since their code asked for it.
        if by_us and not (self._serving and self.meter.has_served):
            return
        if earlier.form.is_data:
            self._changes_in_call.note(earlier)
        if not earlier.arrived:
            self.changes.note(earlier)
        is_original = earlier.form is ARRAY and not earlier.arrived and not by_us
        if is_original and changes.overlaps_another(earlier.value, self.table):
            self.oversight.doubt = "passes two arrays that overlap, and one of them is changed"

    def _settle_changes(self, call: Call) -> None:
        journal, self._changes_in_call = self._changes_in_call, changes.Journal()
        if call.operation == "call":
            with contextlib.suppress(CodecError, RecursionError):
                protects = self.oversight.protects_arguments
                changes.settle_arguments(call, journal, self.table, protects)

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
        self.activity += 1
        if self._grace is not None:
            self._grace -= 1
            if self._grace < 0:
                raise EOFError
        elif self.meter.is_overdrawn():
            self._time_out()

    def _time_out(self) -> NoReturn:
        """Interrupted, the guest usually answers with the line that it had reached."""
        stop = self._link.out_of_time()
        self._grace = _INTERRUPT_WAITS
        with contextlib.suppress(CodecError, EOFError, Stopped):
            match self._receive():
                case [False, _, _, _, int(module), int(line)]:
                    stop.where = module, line
        raise stop

    def _ended(self) -> Stopped:
        if self._link.close() < 0:
            return Stopped(Verdict.ERROR, "It crashed Python itself, as very deep recursion can.")
        return Stopped(Verdict.ERROR, "It ended the whole program, as `os._exit` does.")
