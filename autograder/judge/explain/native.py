"""Explains failures in an assignment whose exercises are named after what the student writes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.judge.explain import locating
from autograder.judge.explain.inquiry import Inquiry, Reading
from autograder.judge.explain.rehearsal import Stage
from autograder.judge.guests import Guests, GuestSetup
from autograder.judge.portability.unused import without_unused_imports
from autograder.model.judgement import CheckResult, ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.restraint import cpu_limit
from autograder.source.experiments import readings_of
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.fixtures import end_fixtures
from autograder.suites.plugin import PUBLIC_SEED
from autograder.suites.run import Run


class _NativeRehearsal:
    def __init__(self, setup: GuestSetup, program: CompiledWork, stand_ins: frozenset[str]) -> None:
        self._setup, self._program = setup, program
        self._guests = Guests(setup, program)
        try:
            self._guest = self._guests.get(stand_ins)
        except BaseException:
            self.close()
            raise

    @property
    def host(self) -> Host:
        return self._guest.host

    def run(self, check: Check) -> Run:
        assert check.public
        baseline = self._setup.baselines.get(check.key, Baseline())
        try:
            return self._guests.run(self._guest, check, PUBLIC_SEED, baseline)
        finally:
            if check.has_lasting_fixtures:
                end_fixtures(check.item.session)
            self._guest.subject.keep_changes(False)

    def disclose(self, run: Run) -> CheckResult:
        return disclose(run, self._program.place, self._guest.parameters)

    def close(self) -> None:
        self._guests.close()


def explain_exercises(
    judgement: Judgement,
    work: Work,
    setup: GuestSetup,
    checks: Sequence[Check],
    solutions: Sequence[str],
    *,
    only: Collection[str] = (),
    written: Work | None = None,
) -> Judgement:
    """Add a walkthrough and a line to each failing exercise, or to those in `only`.

    `work` is the version that was graded. No score or verdict changes.
    """
    explain = partial(_explained, judgement, work, setup, checks, solutions, only, written or work)
    return locating.with_results(judgement, locating.if_possible(explain))


def _explained(
    judgement: Judgement,
    work: Work,
    setup: GuestSetup,
    checks: Sequence[Check],
    solutions: Sequence[str],
    only: Collection[str],
    written: Work,
) -> list[ExerciseResult]:
    exercises = setup.assignment.exercises
    setup = replace(setup.for_checks(checks), reference=setup.public_reference)
    graded = _as_it_was_run(judgement, work, setup)
    reference = {name: _limited(f, setup.assignment.seconds) for name, f in setup.reference.items()}
    reading = locating.read(graded, written, exercises, judgement.repairs)
    passed = {r.name for r in judgement.exercises if r.verdict is Verdict.PASSED}
    explained = []
    for result in judgement.exercises:
        if result.where or (only and result.name not in only):
            continue
        if found := locating.from_the_text(result, reading, exercises):
            explained.append(found)
        elif locating.fails_in_public(result):
            needs = setup.assignment.prerequisites(result.name) & setup.reference.keys()
            stand_ins = frozenset(needs - passed).union(needs.intersection(result.relied_on))
            start = partial(_NativeRehearsal, setup, reading.program, stand_ins)
            own = [check for check in checks if check.public and check.exercise == result.name]
            trusted = passed - {result.name}
            vouched = reading.program.reach(trusted, without=exercises.keys() - trusted)
            stage = Stage(graded, own, start, solutions, reference)
            inquiry = Inquiry(stage, reading, trusted, vouched)
            explained += locating.if_possible(partial(inquiry.explain, [result]))
        elif callee := _working_callee(result, reading, passed):
            says = (
                f"The line shown is in `{callee}`, which passes its own checks. "
                f"So look at what `{result.name}` gives it."
            )
            explained.append(replace(result, shared_cause=result.shared_cause or says))
    return explained


def _working_callee(result: ExerciseResult, reading: Reading, passed: Collection[str]) -> str:
    """Name the exercise that holds the place of a hidden check's error, if that one passes."""
    failure = result.first_failure
    spot = reading.lister.spot_of(failure.place) if failure and failure.place else None
    others = (r for r in reading.routines if r.name in passed and r.name != result.name)
    return next((r.name for r in others if spot and r.holds(*spot)), "")


def _as_it_was_run(judgement: Judgement, work: Work, setup: GuestSetup) -> Work:
    """Give the work without the experiments and imports that scoring left out."""
    for reading in reversed(readings_of(work, setup.assignment.exercises)):
        if set(reading.notes) <= set(judgement.repairs):
            work = reading
            break
    return without_unused_imports(work, setup.assignment, setup.barred).work


def _limited(function: Callable[..., Any], seconds: float) -> Callable[..., Any]:
    """Hold the reference to a time, since a shortened example may be one that it never ends on."""

    def call(*arguments: Any) -> Any:
        with cpu_limit(seconds):
            return function(*arguments)

    return call
