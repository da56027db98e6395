"""Inside a throwaway guest: records which of the student's lines run, and the values they set.

The host's plan and the report cross as JSON text.
"""

import json
import sys
from collections import Counter
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from autograder.sandbox.guest.glimpses import describe, holds_nan, is_data, kind_of, look_up
from autograder.sandbox.guest.student_files import STUDENT_FILES

_FIRST_VALUES = 3
_MAX_DESCRIBED = 40  # times for each line, after which it is only counted


@dataclass
class Watched:
    """What the host says of one of the student's functions."""

    module: int
    first: int
    last: int
    is_method: bool
    is_trusted: bool  # so that neither it nor what it calls is recorded
    is_costly: bool  # it has a loop, or calls another of the student's functions
    starts: dict[int, int]  # each line's statement, by that statement's first line
    sets: dict[int, list[str]]
    reads: dict[int, list[str]]
    bodies: dict[int, list[int]]  # the first and last line under an `if`, `for` or `while`
    code: CodeType | None = None


@dataclass
class _Notes:
    """What one function has done."""

    hits: Counter[int] = field(default_factory=Counter)
    kinds: dict[str, set[str]] = field(default_factory=dict)
    values: dict[int, dict[str, list[Any]]] = field(default_factory=dict)  # [count, *texts]
    calls: int = 0


class _Recorder:
    """Follows the student's frames during one check."""

    def __init__(self, max_steps: int, max_depth: int) -> None:
        self.max_steps, self.max_depth = max_steps, max_depth
        self.steps = self.own_steps = self.depth = self.deepest = self.trusted_depth = 0
        self.notes: dict[int, _Notes] = {}
        self.entries: list[int] = []
        self.stack: list[tuple[int, int]] = []
        self.stopped = False
        self.first_nan: tuple[int, int] | None = None
        self._error: object = None

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in STUDENT_FILES:
            self.steps += self.depth > 0
            return None
        number = watched_number(code)
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        if self.depth > self.max_depth:
            self._stop(frame)
        if number is None or self.trusted_depth or WATCHED[number].is_trusted:
            self.trusted_depth += number is not None
            return self._in_trusted if number is not None else self._in_unlisted
        watched, notes = WATCHED[number], self.notes.setdefault(number, _Notes())
        is_itself = code.co_firstlineno == watched.first and not code.co_name.startswith("<")
        if is_itself:
            watched.code = code
        if self.depth == 1 and is_itself:
            self._begin_example(number)
        notes.calls += 1
        return _Follower(self, watched, notes, frame, is_listed=not code.co_name.startswith("<")).on

    def _begin_example(self, number: int) -> None:
        """Keep the values of a check's last call alone, or of all its calls to methods."""
        self.entries += [number] * (number not in self.entries)
        self.stack, self.first_nan = [], None
        if not WATCHED[number].is_method:
            for notes in self.notes.values():
                notes.values.clear()

    def _in_trusted(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.trusted_depth -= event == "return"
        self.count(frame, event, argument)
        return self._in_trusted

    def _in_unlisted(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.count(frame, event, argument)
        return self._in_unlisted

    def count(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "line":
            self.steps += 1
            if self.steps > self.max_steps:
                self._stop(frame)
        elif event == "return":
            self.depth -= 1
        elif event == "exception" and argument[1] is not self._error:
            self._error, self.stack = argument[1], _stack_of(frame)

    def _stop(self, frame: FrameType) -> None:
        self.stopped, self.stack = True, _stack_of(frame)
        raise SystemExit  # which `except Exception` does not catch


class _Follower:
    """Follows one frame. A statement's values are read when the next one starts."""

    def __init__(
        self,
        recorder: _Recorder,
        watched: Watched,
        notes: _Notes,
        frame: FrameType,
        is_listed: bool,
    ) -> None:
        self._recorder, self._watched, self._notes = recorder, watched, notes
        self._is_listed = is_listed
        self._line = 0
        self._is_raising = False
        if is_listed and frame.f_lasti <= 2:  # and not a generator that goes on
            code = frame.f_code
            self._read(frame, code.co_firstlineno, list(code.co_varnames[: code.co_argcount]))

    def on(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._recorder.count(frame, event, argument)
        if event == "line":
            self._recorder.own_steps += 1
            line = self._watched.starts.get(frame.f_lineno, 0)
            if line != self._line and self._is_listed:
                self._finish(frame, line)
                self._line, self._is_raising = line, False
                self._notes.hits[line] += 1
        elif event == "exception" and not issubclass(argument[0], StopIteration):
            self._is_raising = True
            self._show_reads(frame)
        elif event == "return":
            self._note_kinds(frame)
            if self._is_listed and not self._is_raising:
                self._finish(frame, 0)
                if argument is not None or not self._watched.is_method:
                    self._note(self._line, "returns", argument)
        return self.on

    def _finish(self, frame: FrameType, next_line: int) -> None:
        line, watched = self._line, self._watched
        names = watched.sets.get(line, [])
        if self._is_raising:
            return
        if line in watched.bodies:
            first, last = watched.bodies[line]
            went_in = first <= next_line <= last
            if not names:
                self._note(line, "is", went_in)
            names = names if went_in else []
        self._read(frame, line, names)

    def _show_reads(self, frame: FrameType) -> None:
        """Show what a statement was working with when it raised."""
        line = self._watched.starts.get(frame.f_lineno, 0)
        shown = self._notes.values.setdefault(line, {})
        for name in self._watched.reads.get(line, []):
            if f"here {name}" not in shown and is_data(look_up(frame.f_locals, name)):
                shown[f"here {name}"] = [1, describe(frame.f_locals[name])]

    def _read(self, frame: FrameType, line: int, names: list[str]) -> None:
        for name in names:
            value = look_up(frame.f_locals, name)
            if is_data(value):
                self._note(line, name, value)

    def _note(self, line: int, label: str, value: Any) -> None:
        seen = self._notes.values.setdefault(line, {}).setdefault(label, [0])
        seen[0] += 1
        if seen[0] <= _MAX_DESCRIBED:
            seen[1 + _FIRST_VALUES :] = [describe(value)]
            if not self._recorder.first_nan and holds_nan(value):
                self._recorder.first_nan = self._watched.module, line
        elif seen[0] == _MAX_DESCRIBED + 1:
            del seen[1 + _FIRST_VALUES :]

    def _note_kinds(self, frame: FrameType) -> None:
        if self._notes.calls <= _MAX_DESCRIBED:
            for name, value in frame.f_locals.items():
                self._notes.kinds.setdefault(name, set()).add(kind_of(value))


WATCHED: list[Watched] = []
_numbers: dict[tuple[str, int], int | None] = {}
_recorders: list[_Recorder] = []


def watch(plan: str) -> None:
    """Take in the host's account of the student's functions."""
    for fields in json.loads(plan):
        for name in ("starts", "sets", "reads", "bodies"):
            fields[name] = {int(line): value for line, value in fields[name].items()}
        WATCHED.append(Watched(**fields))


def watched_number(code: CodeType) -> int | None:
    """Say which of the watched functions some of the student's code is, or is inside."""
    key = code.co_filename, code.co_firstlineno
    if code.co_name == "<module>":
        return None
    if key not in _numbers:
        module, line = STUDENT_FILES.index(code.co_filename), code.co_firstlineno
        homes = (
            n for n, w in enumerate(WATCHED) if w.module == module and w.first <= line <= w.last
        )
        _numbers[key] = next(homes, None)
    return _numbers[key]


def start(max_steps: int, max_depth: int) -> None:
    """Record from now on, and stop the student's code if it passes either limit."""
    _recorders[:] = [_Recorder(max_steps, max_depth)]
    sys.settrace(_recorders[0].on_call)


def report() -> str:
    """Stop recording, and give what was recorded."""
    sys.settrace(None)
    recorder = _recorders.pop()
    facts = ("steps", "own_steps", "deepest", "entries", "stack", "stopped", "first_nan")
    notes = {number: vars(notes) for number, notes in recorder.notes.items()}
    return json.dumps({"notes": notes, **{f: getattr(recorder, f) for f in facts}}, default=sorted)


def _stack_of(innermost: FrameType) -> list[tuple[int, int]]:
    stack: list[tuple[int, int]] = []
    frame: FrameType | None = innermost
    while frame:
        if frame.f_code.co_filename in STUDENT_FILES:
            stack.append((STUDENT_FILES.index(frame.f_code.co_filename), frame.f_lineno or 0))
        frame = frame.f_back
    return stack[::-1]
