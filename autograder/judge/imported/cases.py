"""Runs a work through a foreign suite, in as many guests as that takes, and keeps each case."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import process_time

from autograder.judge.imported.suite import Start
from autograder.model.judgement import CheckResult, Place, Verdict
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Stopped
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.foreign.layout import SuiteFiles
from autograder.suites.foreign.outside import BoundSuite, ForeignCheck
from autograder.suites.foreign.session import function_id, share_earned
from autograder.suites.introspection import IN_IMPORTED_TESTS, introspection_in
from autograder.suites.run import Fault, Run, is_unsendable

# Work that keeps running out of time is soon given only a little more than the solution needs.
_FULL_TIMEOUTS = 2
_LEAST_SECONDS, _TIMES_THE_SOLUTION = 0.25, 10
_RUNAWAY = (Verdict.TIMEOUT, Verdict.MEMORY)

Locate = Callable[[tuple[int, int] | None], Place | None]


@dataclass(frozen=True)
class Case:
    """How one case of a test ended."""

    share: float  # of its points
    result: CheckResult  # which has no title yet
    is_skipped: bool = False
    is_unwritten: bool = False
    doubt: str = ""  # for staff: why plain pytest might differ. It ends "The test ..."
    baseline: Baseline = field(default_factory=Baseline)  # to expect of others, if this was right


_LACKING = "The test cannot find what it imports from your work."
NOT_RUN = Case(0, CheckResult("", False, Verdict.ERROR, _LACKING, ran=False))


@dataclass(frozen=True)
class Terms:
    """Says which tests are run, and on what terms."""

    files: SuiteFiles
    tests: Mapping[str, str]  # the exercise of each, by its id without parameters
    is_public: bool  # the guest will meet nothing hidden, so all that it does may be shown
    seconds: float
    barred: tuple[str, ...]
    baselines: Mapping[str, Baseline] | None  # by a case's id. None when the solution is run.
    is_hurried: bool = False  # for the course's own wrong answers, which give nobody a grade

    def baseline(self, check: Check) -> Baseline:
        """Give what a case did with the solution."""
        return (self.baselines or {}).get(check.key, Baseline())


class Cases:
    """The cases that one work has been through."""

    def __init__(self, work: Work, written: Work, terms: Terms, start: Start) -> None:
        """Run every case, and start again from the next one whenever a guest is lost.

        `work` may be the `written` one without its accidents.
        """
        self._work, self._written, self._terms, self._start = work, written, terms, start
        self.by_id: dict[str, Case] = {}
        self.checks: list[Check] = []
        self.is_public = terms.is_public
        is_finished = False
        while not is_finished:
            with closing(self._bind()) as suite:
                self.loading = suite.loading
                is_finished = self._run_rest(suite)

    def rehearse(self) -> "_Rehearsal":
        """Start another guest, in which to look into these cases."""
        return _Rehearsal(self._bind(), self._terms, self.locate)

    def unloaded(self) -> Case:
        """Give the case of a test that could not be run, since the work could not be imported."""
        error, says = self.loading.error, _LACKING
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
        return CompiledWork(self._written, ())

    def _bind(self) -> BoundSuite:
        terms = self._terms
        return BoundSuite(self._start(), terms.files, self._work, terms.barred, terms.seconds)

    def _run_rest(self, suite: BoundSuite) -> bool:
        """Run the cases that are left, and say whether to stop."""
        terms, before = self._terms, len(self.by_id)
        for item in suite.items:
            exercise = terms.tests.get(function_id(item.nodeid))
            if item.nodeid in self.by_id or exercise is None:
                continue
            if suite.host.stopped:
                return len(self.by_id) == before
            check = ForeignCheck(item=item, exercise=exercise, public=terms.is_public)
            baseline = terms.baseline(check)
            suite.host.meter.budget = budget = Budget(self._seconds(baseline))
            started = process_time()
            run = suite.run(check, baseline)
            seconds = process_time() - started + budget.own
            self.by_id[check.key] = _case(run, suite, self.locate, seconds, terms.baselines is None)
            self.checks.append(check)
        return True

    def _seconds(self, baseline: Baseline) -> float:
        timeouts = sum(case.result.verdict in _RUNAWAY for case in self.by_id.values())
        if timeouts < _FULL_TIMEOUTS and not self._terms.is_hurried:
            return self._terms.seconds
        return min(self._terms.seconds, _LEAST_SECONDS + _TIMES_THE_SOLUTION * baseline.seconds)


class _Rehearsal:
    def __init__(self, suite: BoundSuite, terms: Terms, locate: Locate) -> None:
        assert terms.is_public
        self._suite, self._terms, self._locate = suite, terms, locate
        self._items = {item.nodeid: item for item in suite.items}
        self.host, self.close = suite.host, suite.close

    def run(self, check: Check) -> Run:
        run = self._suite.run(
            replace(check, item=self._items[check.key]), self._terms.baseline(check)
        )
        self._suite.end_fixtures()
        self._suite.undo_changes()
        return run

    def disclose(self, run: Run) -> CheckResult:
        return _case(run, self._suite, self._locate, 0, is_solution=False).result


def _case(
    run: Run,
    suite: BoundSuite,
    locate: Locate,
    seconds: float,
    is_solution: bool,
) -> Case:
    doubt, oversight = run.refusal or run.doubt, run.oversight
    if is_solution and is_unsendable(run.error):
        doubt = f"gets a result that {run.error}"
    elif is_solution and oversight.compared_with:
        doubt = doubt or "compares one of the student's objects with a plain value"
    elif is_solution:
        doubt = doubt or introspection_in(run.check.item, IN_IMPORTED_TESTS) or ""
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
    if share < 1 and run.check.public and run.check.key in suite.last_scripts:
        result = replace(result, example=suite.last_scripts[run.check.key])
    is_unwritten = isinstance(run.error, RemoteError) and run.error.builtin == "NotImplementedError"
    baseline = Baseline(run.skipped, oversight.showed_values, run.is_large, seconds=seconds)
    return Case(share, result, run.skipped, is_unwritten, doubt, baseline)
