"""Cuts a long failing example down to a few rows that still show the fault."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.judge.explain.symptoms import alike
from autograder.sandbox.describe import observe
from autograder.sandbox.host.oversight import Call
from autograder.suites.run import Run

_FEW_ROWS = 5
_LEAST_ROWS = 2  # one row would hide which axis is which
_MAX_TRIES = 24

Function = Callable[..., Any]


@dataclass(frozen=True)
class Shrunk:
    """Some rows of a call's arguments, and the right result for them."""

    size: int  # how many rows there were
    rows: list[int]
    expected: Any

    def arguments(self, call: Call) -> list[Any]:
        """Give the arguments of a call with just these rows."""
        return [_cut(argument, self.size, self.rows) for argument in call.args[1:]]


@dataclass(frozen=True)
class _Raised:
    kind: str


def shrink(run: Run, unedited: Function, witnesses: Sequence[Function]) -> Shrunk | None:
    """Find a few rows on which the student's function is still wrong, if the example is long.

    Fewer rows may break a rule of the exercise, or allow two right answers. So two sources must
    agree on the result, out of the witnesses and the matching rows of the check's own answer.
    """
    compared = run.failed_on
    if not compared or len(run.calls) != 1 or run.calls[0].kwargs or not witnesses:
        return None
    call = run.calls[0]
    size = max((len(a) for a in call.args[1:] if _has_rows(a)), default=0)
    if size <= _FEW_ROWS or not _same(compared.actual, call.value):
        return None
    is_by_row = _has_rows(compared.expected) and len(compared.expected) == size

    def attempt(rows: list[int]) -> Shrunk | None:
        arguments = Shrunk(size, rows, None).arguments(call)
        answers = [_cut(compared.expected, size, rows)] if is_by_row else []
        answers += [_result(witness, arguments) for witness in witnesses]
        answers = [answer for answer in answers if not isinstance(answer, _Raised)]
        agreed = [
            one for at, one in enumerate(answers) if any(_same(one, o) for o in answers[at + 1 :])
        ]
        if not agreed or "nan" in str(observe(agreed[0])):
            return None
        theirs = _result(unedited, arguments)
        is_wrong = not isinstance(theirs, _Raised) and not _same(theirs, agreed[0])
        return Shrunk(size, rows, agreed[0]) if is_wrong else None

    best, tries = None, 0
    while tries < _MAX_TRIES:
        for rows in _subsets(best.rows if best else list(range(size))):
            tries += 1
            if found := attempt(rows) if tries <= _MAX_TRIES else None:
                best = found
                break
        else:
            break
    return best


def _subsets(rows: list[int]) -> Iterator[list[int]]:
    """Give halves of the rows, then the rows without a quarter, and so on."""
    width = len(rows) // 2
    if width >= _LEAST_ROWS:
        yield from (rows[:width], rows[width:])
    width = max(width // 2, 1)
    while width and len(rows) - width >= _LEAST_ROWS:
        yield from (rows[:at] + rows[at + width :] for at in range(0, len(rows), width))
        width //= 2


def _has_rows(value: Any) -> bool:
    return type(value) in (list, tuple, str) or (type(value) is np.ndarray and value.ndim > 0)


def _cut(value: Any, size: int, rows: list[int]) -> Any:
    if not _has_rows(value) or len(value) != size:
        return value
    if isinstance(value, np.ndarray):
        return value[rows]
    kept = [value[row] for row in rows]
    return "".join(kept) if isinstance(value, str) else type(value)(kept)


def _result(function: Function, arguments: list[Any]) -> Any:
    try:
        return function(*(copy.copy(a) if _has_rows(a) else a for a in arguments))
    except (Exception, SystemExit) as error:
        return _Raised(type(error).__name__)


def _same(one: Any, other: Any) -> bool:
    return alike(observe(one), observe(other))
