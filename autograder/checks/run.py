"""Runs one check against a guest, and keeps all that happened. None of it is yet fit to show."""

import copy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest

from autograder.assignment import Exercise
from autograder.checks.expect import Comparison, comparisons
from autograder.checks.suite import Check
from autograder.sandbox.host import Call, Host


@dataclass
class Run:
    check: Check
    calls: list[Call] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    error: BaseException | None = None

    @property
    def skipped(self) -> bool:
        return isinstance(self.error, pytest.skip.Exception)

    @property
    def printed(self) -> str:
        return "".join(call.stdout + call.stderr for call in self.calls)


class Student:
    """The `student` fixture: its attributes are those of the student's module."""

    def __init__(self, host: Host, names: dict[str, Any]) -> None:
        self.__host = host
        vars(self).update(names)  # what has been looked up in this guest

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__host.request("get", (name,), {})


def run_check(check: Check, exercise: Exercise, host: Host, student: Student, seed: str) -> Run:
    with recording(check, exercise, host) as run:
        check.run(student, seed)
    return run


@contextmanager
def recording(check: Check, exercise: Exercise, host: Host) -> Iterator[Run]:
    """What the body raises becomes the run's `error`."""
    run = Run(check)

    def observe(call: Call) -> None:
        if call.operation != "get":
            run.calls.append(call)
        if check.reads_output:
            sys.stdout.write(call.stdout)
            sys.stderr.write(call.stderr)
        if exercise.changes_arguments:
            _copy_back(call)

    host.observe = observe
    token = comparisons.set(run.comparisons)
    try:
        yield run
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        run.error = error
    finally:
        comparisons.reset(token)
    run.error = host.stopped or run.error


def _copy_back(call: Call) -> None:
    """Change the check's own arguments as the student changed their copies."""
    args, kwargs, changed = list(call.args), dict(call.kwargs), call.changed
    for key, new in changed.items():
        holder: Any = args if isinstance(key, int) else kwargs
        at = key + 1 if isinstance(key, int) else key
        target = holder[at]
        holder[at] = copy.deepcopy(target)  # the example shows what went in
        if isinstance(target, list | np.ndarray):
            target[:] = new
        elif isinstance(target, dict | set):
            target.clear()
            target.update(new)
    call.args, call.kwargs, call.changed = tuple(args), kwargs, {}
