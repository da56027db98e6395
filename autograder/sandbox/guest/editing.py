"""Inside a throwaway guest: swaps edited code into the student's functions, and tries it.

No value that edited code computes is sent to be shown. Edits cross as JSON text.
"""

import __future__

import contextlib
import gc
import io
import json
import pickle
import signal
import sys
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from autograder.sandbox.guest.remembering import remembering
from autograder.sandbox.guest.student_files import STUDENT_FILES
from autograder.sandbox.guest.tracing import WATCHED, watched_number

USELESS, UNKNOWN = -1, -2  # in place of the number of an outcome
_EDITED = "<edited>"
_MAX_ITEMS = 20_000
_ALARM_SECONDS, _FEW_STEPS = 0.05, 20  # code that takes so few steps in that time is stuck

Edit = list[tuple[int, int, int, str]]  # each has a function's number, two offsets and new text


@dataclass
class _Probe:
    """The calls that one check makes, to be made again without the host."""

    functions: list[Any]
    arguments: bytes
    outcomes: dict[bytes, int]
    wanted: Any = None  # numbers that the check looks for in the last result, where known
    miss: float = 0  # how far the unedited code is from them


class _Bench:
    """Holds the functions that may be edited, and counts the steps that they take."""

    def __init__(self, texts: dict[int, bytes], limits: list[int]) -> None:
        self._texts = texts
        self._max_steps, self._max_own_steps, self._max_depth = limits
        self._originals = {n: code for n in texts if (code := WATCHED[n].code)}
        everything = [f for f in gc.get_objects() if callable(f)]
        functions = [f for f in everything if type(f) is FunctionType]
        self._functions = {
            n: [f for f in functions if f.__code__ is code] for n, code in self._originals.items()
        }
        self._caches = [
            f
            for f in everything
            if type(f).__name__ == "_lru_cache_wrapper"
            and getattr(getattr(f, "__wrapped__", None), "__code__", 0) in self._originals.values()
        ]
        for function in functions:
            if _is_trusted(function) and function.__globals__.get(function.__name__) is function:
                function.__globals__[function.__name__] = remembering(function)
        self._compiled: dict[tuple[int, bytes], CodeType] = {}
        self.probes: dict[int, _Probe] = {}
        self.steps = self._own_steps = self._depth = self._began = 0

    def install(self, edit: Edit) -> bool:
        """Undo the last edit and make this one. Say whether it could be made."""
        codes, texts = dict(self._originals), dict(self._texts)
        for number, start, end, new in sorted(edit, reverse=True):
            texts[number] = texts[number][:start] + new.encode() + texts[number][end:]
        try:
            for number in {splice[0] for splice in edit}:
                codes[number] = self._compile(number, texts[number])
            for number, code in codes.items():
                for function in self._functions[number]:
                    function.__code__ = code
        except (SyntaxError, ValueError, KeyError, RecursionError):
            return False
        for cache in self._caches:
            cache.cache_clear()
        return True

    def _compile(self, number: int, text: bytes) -> CodeType:
        if (number, text) not in self._compiled:
            self.steps += len(text) // 4  # about what compiling costs
            code = compile(text, _EDITED, "exec", __future__.annotations.compiler_flag, True)
            for _ in range(1 + text.startswith(b"class ")):
                code = [inner for inner in code.co_consts if isinstance(inner, CodeType)][-1]
            self._compiled[number, text] = code
        return self._compiled[number, text]

    def limit(self) -> None:
        """Stop the student's code from now on, once a call has taken too many steps."""
        self._depth, self._at_last_alarm = 0, -_FEW_STEPS - 1
        if sys.platform != "win32":  # a few steps can take very long, as `n ** n ** n` does
            signal.signal(signal.SIGVTALRM, self._on_alarm)
            signal.setitimer(signal.ITIMER_VIRTUAL, _ALARM_SECONDS, _ALARM_SECONDS)
        sys.settrace(self._on_call)

    def _on_alarm(self, *_: object) -> None:
        is_stuck = self._at_last_alarm in range(self.steps - _FEW_STEPS, self.steps + 1)
        self._at_last_alarm = self.steps
        if is_stuck and self._depth > 0 and sys.gettrace():
            self.steps += int(_ALARM_SECONDS * 1e6)
            raise SystemExit

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename != _EDITED and code.co_filename not in STUDENT_FILES:
            self.steps += self._depth > 0
            return None
        if not self._depth:  # mended code may get through many more calls than the unedited did
            self._own_steps, self._began = 0, self.steps
        self._depth += 1
        if self._depth > self._max_depth or self.steps - self._began > self._max_steps:
            raise SystemExit
        is_own = code.co_filename == _EDITED or watched_number(code) in self._texts
        return self._on_own_line if is_own else self._on_line

    def _on_own_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._depth -= event == "return"
        self.steps += 1
        self._own_steps += 1
        if self._own_steps > self._max_own_steps:
            raise SystemExit
        return self._on_own_line

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._depth -= event == "return"
        self.steps += 1
        if self.steps - self._began > self._max_steps:
            raise SystemExit
        return self._on_line

    def replay(self, probe: _Probe) -> tuple[list[Any], Any]:
        """Make a check's calls. Gives each one's result or error, and what else they did."""
        results: list[Any] = []
        calls, printed = pickle.loads(probe.arguments), io.StringIO()
        with contextlib.redirect_stdout(printed):
            self.limit()
            try:
                for function, (args, kwargs) in zip(probe.functions, calls, strict=True):
                    try:
                        results.append(function(*args, **kwargs))
                    except Exception as error:
                        return [*results, type(error)], None
            finally:
                sys.settrace(None)
        return results, (calls, printed.getvalue())

    def outcome(self, probe: _Probe) -> int:
        """Give the number of what a check's calls now do. Like behaviour gets a like number."""
        try:
            results, effects = self.replay(probe)
            if not _is_tame(results):
                return USELESS
            if probe.wanted is not None and not _miss(results[-1], probe.wanted) < probe.miss / 2:
                return USELESS
        except BaseException:
            return USELESS
        try:
            return probe.outcomes.setdefault(pickle.dumps((results, effects)), len(probe.outcomes))
        except Exception:  # such as a generator
            return UNKNOWN


_benches: list[_Bench] = []


def prepare(texts: str, limits: list[int]) -> None:
    """Take the text of each function that may be edited, by its number among those watched."""
    _benches[:] = [_Bench({int(n): t.encode() for n, t in json.loads(texts).items()}, limits)]


def add_probe(
    key: int, functions: list[Any], calls: list[Any], returned: int, compared: Any
) -> bool:
    """Learn a check's calls, of which `returned` gave a result. Say whether they can be repeated.

    `compared` is None, or the numbers that the check found and those that it wanted.
    """
    bench = _benches[0]
    bench.install([])
    try:
        probe = _Probe(list(functions), pickle.dumps(calls), {})
        results, effects = bench.replay(probe)
    except SystemExit:  # it never ends, which any edit worth a look will change
        results, effects = [None] * (returned + 1), None
    except Exception:
        return False
    if len(results) - (effects is None) != returned:
        return False
    if compared and _miss(results[-1], compared[0]) == 0 and _miss(*compared) > 0:
        probe.wanted, probe.miss = compared[1], _miss(compared[0], compared[1])
    bench.probes[key] = probe
    return True


def screen(key: int, edits: str, max_steps: int) -> str:
    """Give the outcome of each edit on a probe, as far as `max_steps` allows, and the steps."""
    bench, outcomes = _benches[0], list[int]()
    bench.steps = 0
    for edit in json.loads(edits):
        if bench.steps > max_steps:
            break
        if not bench.install(edit):
            outcomes.append(USELESS)
        else:
            outcomes.append(bench.outcome(bench.probes[key]) if key in bench.probes else UNKNOWN)
    return json.dumps([outcomes, bench.steps])


def install(edit: str) -> int:
    """Make one edit for the host to run a check on. Gives the steps taken since the last."""
    bench = _benches[0]
    steps, bench.steps = bench.steps, 0
    bench.install(json.loads(edit))
    bench.limit()
    return steps


def _is_trusted(function: FunctionType) -> bool:
    """Say whether a function is known to work, and is long enough to be worth remembering."""
    code = function.__code__
    number = watched_number(code) if code.co_filename in STUDENT_FILES else None
    return number is not None and WATCHED[number].is_trusted and WATCHED[number].is_costly


def _is_tame(value: Any) -> bool:
    """Say whether a value can be walked quickly. A list that holds itself cannot."""
    waiting = [value]
    for item in waiting:
        if isinstance(item, list | tuple | dict):
            waiting += item.values() if isinstance(item, dict) else item
        if len(waiting) > _MAX_ITEMS:
            return False
    return True


def _miss(result: Any, wanted: Any) -> float:
    """Give how far from some numbers a result is, or else the nearest item of a tuple."""
    least, wanted = np.inf, np.asarray(wanted, dtype=float).ravel()
    for piece in (result, *(result if isinstance(result, tuple) else ())):
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            got = np.asarray(piece, dtype=float).ravel()
            if got.shape == wanted.shape:
                least = min(least, np.abs(got - wanted).max())
    return float(least)
