"""Runs a work through a foreign suite, in as many guests as that takes, and keeps each case."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import process_time

import pytest

from autograder.judge.imported.suite import Start
from autograder.model.judgement import CheckResult, Place, Verdict
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Stopped
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.disclosure import disclose
from autograder.suites.foreign.layout import SuiteFiles
from autograder.suites.foreign.outside import ForeignCheck, Loading, Sitting
from autograder.suites.foreign.session import function_id, share_earned
from autograder.suites.run import Fault, Run, is_unsendable

# Work that keeps running out of time is soon given only a little more than the solution needs.
_FULL_TIMEOUTS = 2
_LEAST_SECONDS, _TIMES_THE_SOLUTION = 0.25, 10
_RUNAWAY = (Verdict.TIMEOUT, Verdict.MEMORY)


@dataclass(frozen=True)
class Case:
    """How one case of a test ended."""

    share: float  # of its points
    result: CheckResult  # which has no title yet
    is_skipped: bool = False
    is_unwritten: bool = False
    doubt: str = ""  # for staff: why plain pytest might differ. It ends "The test ..."
    baseline: Baseline = field(default_factory=Baseline)  # to expect of others, if this was right


@dataclass(frozen=True)
class Terms:
    """Says which tests are run, and on what terms."""

    files: SuiteFiles
    tests: Collection[str]  # by id, without parameters
    is_public: bool  # the guest will meet nothing hidden, so all that it does may be shown
    seconds: float
    barred: tuple[str, ...]
    baselines: Mapping[str, Baseline] | None  # by a case's id. None when the solution is run.
    is_hurried: bool = False  # for the course's own wrong answers, which give nobody a grade


class Cases:
    """The cases that one work has been through."""

    def __init__(self, work: Work, terms: Terms, start: Start) -> None:
        """Run every case, and start again from the next one whenever a guest is lost."""
        self._work, self._terms = work, terms
        self.by_id: dict[str, Case] = {}
        self.loading = Loading()
        self._is_finished = False
        while not self._is_finished:
            sitting, self._is_finished = Sitting(start(), terms.seconds), True
            sitting.hold(terms.files, work, terms.barred, partial(self._run_rest, sitting))
            self.loading = sitting.loading

    def unloaded(self) -> Case:
        """Give the case of a test that could not be run, since the work could not be imported."""
        error, says = self.loading.error, "The test cannot find what it imports from your work."
        verdict = error.verdict if isinstance(error, Stopped) else Verdict.ERROR
        if isinstance(error, Stopped):
            says = f"Your work cannot be imported. {error.reason}"
        elif error:
            detail = f": {printable(str(error))[:200]}" if self._terms.is_public else "."
            says = f"Your work cannot be imported. It raised {error.builtin}{detail}"
        place = self.locate(error.where) if error else None
        result = CheckResult("", False, verdict, says, place, ran=False)
        return Case(0, result, doubt=self.loading.refusal)

    def locate(self, where: tuple[int, int] | None) -> Place | None:
        """Give the student's statement at a place that the guest has named."""
        return self._program.place(where) if where else None

    @cached_property
    def _program(self) -> CompiledWork:
        return CompiledWork(self._work, ())

    def _run_rest(self, sitting: Sitting, items: list[pytest.Item]) -> None:
        terms = self._terms
        for item in items:
            if item.nodeid in self.by_id or function_id(item.nodeid) not in terms.tests:
                continue
            if sitting.host.stopped:
                self._is_finished = not self.by_id or bool(sitting.loading.error)
                return
            baseline = (terms.baselines or {}).get(item.nodeid, Baseline())
            sitting.host.meter.budget = budget = Budget(self._seconds(baseline))
            started = process_time()
            run = sitting.run(ForeignCheck(item=item, public=terms.is_public), baseline)
            seconds = process_time() - started + budget.own
            self.by_id[item.nodeid] = _case(run, self.locate, seconds, terms.baselines is None)

    def _seconds(self, baseline: Baseline) -> float:
        timeouts = sum(case.result.verdict in _RUNAWAY for case in self.by_id.values())
        if timeouts < _FULL_TIMEOUTS and not self._terms.is_hurried:
            return self._terms.seconds
        return min(self._terms.seconds, _LEAST_SECONDS + _TIMES_THE_SOLUTION * baseline.seconds)


def _case(
    run: Run,
    locate: Callable[[tuple[int, int] | None], Place | None],
    seconds: float,
    is_solution: bool,
) -> Case:
    doubt, oversight = run.refusal or run.doubt, run.oversight
    if is_solution and is_unsendable(run.error):
        doubt = f"gets a result that {run.error}"
    elif is_solution and oversight.compared_with:
        doubt = doubt or "compares one of the student's objects with a plain value"
    share = share_earned(run.check.item, run.error is None and not run.skipped)
    passed = CheckResult("", run.check.public, Verdict.PASSED)
    failed = replace(passed, verdict=Verdict.WRONG)
    if share == 1:
        result = passed
    elif run.error is None:
        reason = "The test skips this work." if run.skipped else "It earns only part of the points."
        result = replace(failed, reason=reason)
    else:
        try:
            result = replace(disclose(run, locate, {}), changed_arguments=False)
        except Fault:  # pytest counts any error in a test as a failure
            result = replace(failed, reason="The test cannot use what the work gives it.")
    is_unwritten = isinstance(run.error, RemoteError) and run.error.builtin == "NotImplementedError"
    baseline = Baseline(run.skipped, oversight.showed_values, run.is_large, seconds=seconds)
    return Case(share, result, run.skipped, is_unwritten, doubt, baseline)
