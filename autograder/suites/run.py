"""Runs one check against a guest, and keeps all that happened. None of it is yet fit to show."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from autograder.checks.expect import Comparison, Mismatch, comparisons
from autograder.model.assignment import Exercise
from autograder.sandbox.host import restraint
from autograder.sandbox.host.changes import Journal, copies
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import Call, Oversight, Refused, RemoteError
from autograder.sandbox.launch.link import Budget
from autograder.sandbox.wire.limits import CodecError
from autograder.suites import plugin
from autograder.suites.asserted import failed_comparison
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.fixtures import end_fixtures
from autograder.suites.plugin import Ending
from autograder.suites.settings import misread_setting
from autograder.suites.student import Student
from autograder.suites.surroundings import Surroundings

_TEARDOWN_SECONDS = 5
_LARGE_MESSAGE_BYTES = 1 << 18
_SLOWER_THAN_BASELINE = 4  # how many times longer a check's own work may take for a student
_SAY_NOTHING = ("__repr__", "__hash__", "__eq__", "__ne__", "__exit__")


class Fault(Exception):
    """A fault of ours or of a test. The grade is held, and the message is for staff."""


@dataclass
class Run:
    """All that happened in one run of a check."""

    check: Check
    folder: Path  # which the check and the student's code share
    oversight: Oversight
    calls: list[Call] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    failed_on: Comparison | None = None
    culprit: Call | None = None  # the call that gave one side of that, if it is known
    error: BaseException | None = None  # a `RemoteError` if it was the student's code's
    skip_reason: str = ""
    reached_student: bool = False
    # Each ends the sentence "The check ...", and is for staff.
    refusal: str = ""  # why there is no verdict
    doubt: str = ""  # why this failure might have been a pass in plain Python
    largest_message: int = 0  # in bytes

    @property
    def skipped(self) -> bool:
        """Whether it was skipped, or failed as it was expected to."""
        return bool(self.skip_reason)

    @property
    def is_large(self) -> bool:
        """Whether a large value crossed."""
        return self.largest_message > _LARGE_MESSAGE_BYTES

    @property
    def printed(self) -> str:
        """What the student's code printed."""
        return "".join(call.stdout + call.stderr for call in self.calls)


class Subject:
    """The student's code in one guest, as the checks meet it."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.student = Student(host, {})
        self._surroundings = Surroundings(host)
        self._between_checks = host.oversight
        self._kept = Journal()
        self._doubts: dict[int, tuple[BaseException | None, str]] = {}  # by the error's id
        self._codes: dict[str, str] = {}  # by a check's key
        self._session: pytest.Session | None = None  # if any of its fixtures may be set up

    def begin(self) -> None:
        """Give the guest the settings that the suites made. Call it before any work is loaded."""
        self._surroundings.settings.begin()

    def offer(self, functions: dict[str, Any]) -> None:
        """Have the checks find these under the exercises' names."""
        self.student = Student(self.host, functions)

    def run(self, check: Check, exercise: Exercise, seed: str, baseline: Baseline) -> Run:
        """Run one check. `baseline` is what it did with the reference."""
        if check.needs_pytest:
            self._session = check.item.session
        seconds = self.host.meter.budget.seconds + _SLOWER_THAN_BASELINE * baseline.seconds
        with self.recording(check, exercise, baseline) as run:
            with restraint.StallLimit(seconds, lambda: self.host.activity):
                ending = check.run(self.student, check.seed or seed)
            self.conclude(run, ending, baseline)
        return run

    @contextmanager
    def recording(self, check: Check, exercise: Exercise, baseline: Baseline) -> Iterator[Run]:
        """Watch the guest while the body runs a check. The body ends with `conclude`."""
        host, surroundings = self.host, self._surroundings

        def observe(call: Call) -> None:
            run.reached_student = True
            is_aside = call.operation == "special" and call.args[1] in _SAY_NOTHING
            if call.operation in ("call", "getattr", "special") and not is_aside:
                run.calls.append(call)
            if call.strays and (setting := misread_setting(call.strays, self._code_of(check))):
                run.oversight.refusal = run.oversight.refusal or (
                    f"reads {setting}, which the student's code has changed in its own process. "
                    "List the check under `beside`"
                )

        host.largest_message = 0
        host.oversight = Oversight(
            surroundings.mirror,
            observe,
            surroundings.hear,
            protects_arguments=not exercise.changes_arguments,
            may_show_values=check.public or baseline.shows_values,
            may_compare_with=baseline.unequal_values,
            pretends_to_equal=baseline.pretends_to_equal,
        )
        run = Run(check, host.folder, host.oversight)
        run.reached_student = check.has_lasting_fixtures and check.shares_students_results
        if check.may_unpickle:
            restraint.refuse_pickles_from(host.folder)
        token = comparisons.set(run.comparisons)
        try:
            with surroundings.of_check(check):
                yield run
        finally:
            comparisons.reset(token)
            host.handles.bring_back_estimators()
            host.oversight = self._between_checks
            host.table.is_ending = not check.has_lasting_fixtures

    def _code_of(self, check: Check) -> str:
        if check.key not in self._codes:
            self._codes[check.key] = check.code()
        return self._codes[check.key]

    def conclude(self, run: Run, ending: Ending, baseline: Baseline) -> None:
        """Complete a run from how pytest says that the check ended."""
        host, oversight = self.host, self.host.oversight
        run.error = host.stopped or host.account_of(ending.error) or ending.error
        run.skip_reason = ending.skip_reason if ending.skipped and not host.stopped else ""
        run.refusal = str(ending.error) if isinstance(ending.error, Refused) else oversight.refusal
        run.doubt = oversight.doubt if run.error is not None and not host.stopped else ""
        if is_unsendable(run.error) and baseline.has_large_values:
            run.doubt = f"gets a result that {run.error}, and the check's own data is large too"
        if run.doubt:
            self._doubts[id(ending.error)] = ending.error, run.doubt
        elif run.check.has_lasting_fixtures:  # pytest raises a fixture's error again for each user
            run.doubt = self._doubts.get(id(ending.error), (None, run.doubt))[1]
        run.largest_message = host.largest_message
        run.failed_on, run.culprit = failed_comparison(run.error, run.comparisons, run.calls)
        if run.check.public and any(each.form.is_data for each in host.changes.earlier.values()):
            _detach(run)

    def keep_changes(self, keep: bool) -> None:
        """Keep or undo what the student's code has changed in the checks' own data so far."""
        if keep:
            for earlier in self.host.changes.earlier.values():
                self._kept.note(earlier)
        else:
            self.host.changes.undo()
        self.host.changes = Journal()

    def close(self) -> None:
        """End the fixtures that hold this guest's objects, and then the guest."""
        session, self._session = self._session, None
        try:
            if session and session.config.stash.get(plugin.STUDENT, None) is self.student:
                self.host.meter.budget = Budget(_TEARDOWN_SECONDS)
                end_fixtures(session)
        finally:
            self.host.close()
            self._kept.undo()  # another version of the work may be judged next


def _detach(run: Run) -> None:
    """Give a run its own copy of what it compared, since the work's changes may be undone."""
    error = run.error if isinstance(run.error, Mismatch) else None
    compared = [*run.comparisons, *filter(None, [run.failed_on])]
    values = [error and error.behaviour, [(c.value, c.altered) for c in run.calls[-1:]]]
    values += [(each.actual, each.expected) for each in compared]
    with suppress(CodecError, RecursionError):
        behaviour, results, *sides = copies(values)
        for call, result in zip(run.calls[-1:], results, strict=True):
            call.value, call.altered = result
        kept = [Comparison(each.what, *pair) for each, pair in zip(compared, sides, strict=True)]
        run.failed_on = kept.pop() if run.failed_on else None
        run.comparisons[:] = kept
        if error:
            error.behaviour, error.comparison = behaviour, run.failed_on


def is_unsendable(error: BaseException | None) -> bool:
    """Say whether an error is a guest's word that its result cannot cross."""
    return isinstance(error, RemoteError) and error.name == "CodecError"
