"""Turns the cases of an imported suite into the results of its exercises."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from autograder.judge import scoring
from autograder.judge.imported.cases import Case
from autograder.model.assignment import Assignment, Exercise, ImportedTest
from autograder.model.judgement import CheckResult, Doubt, ExerciseResult, Verdict
from autograder.sandbox.describe import printable
from autograder.suites.foreign.session import function_id

_DIGITS = 9  # so that equal shares of the points add up to them again


class Tally:
    """The cases that one work has been through, by test."""

    def __init__(self, assignment: Assignment, cases: Mapping[str, Case], absent: Case) -> None:
        """`absent` stands for the cases of a test that was not run."""
        self._assignment, self._absent = assignment, absent
        self._cases: dict[str, dict[str, Case]] = defaultdict(dict)
        for name, case in cases.items():
            self._cases[function_id(name)][name] = case

    def result(self, exercise: Exercise) -> ExerciseResult:
        """Score an exercise, in which each test earns its own points."""
        checks = [check for test in exercise.tests for check in self._checks(test)]
        # The student's code chooses where it raises, so each hidden place could leak an input.
        placed = [at for at, check in enumerate(checks) if check.place and not check.example]
        for at in placed[1:]:
            checks[at] = replace(checks[at], place=None)
        cases = [case for test in exercise.tests for case in self._of(test).values()]
        verdict = scoring.verdict(checks)
        if all(case.is_unwritten for case in cases):
            verdict = Verdict.NOT_ATTEMPTED
        earned = round(sum(test.points * self._share(test) for test in exercise.tests), _DIGITS)
        score = exercise.points if verdict is Verdict.PASSED else earned
        return ExerciseResult(
            exercise.name, exercise.title, verdict, score, exercise.points, checks
        )

    def doubts(self, exercises: Iterable[Exercise]) -> Iterator[Doubt]:
        """Give a reason to hold each exercise whose verdict might not be pytest's own."""
        for exercise in exercises:
            for test in exercise.tests:
                if why := self._doubt(test):
                    reason = f"A test of `{exercise.name}` cannot judge this work by itself."
                    yield Doubt(reason, f"The test {test.id} {why}.", exercise.name)
                    break

    def unfit_tests(self) -> dict[str, str]:
        """Say why each test that the solution does not pass is unfit. Each ends "The test ..."."""
        unfit = {}
        for test in self._assignment.tests:
            passed = sum(case.share > 0 for case in self._of(test).values())
            if why := self._doubt(test) or (passed < test.cases and "fails with the solution"):
                unfit[test.id] = why
        return unfit

    def _of(self, test: ImportedTest) -> dict[str, Case]:
        return self._cases.get(test.id) or {test.id: self._absent}

    def _doubt(self, test: ImportedTest) -> str:
        return next((case.doubt for case in self._of(test).values() if case.doubt), "")

    def _counted(self, test: ImportedTest) -> dict[str, Case]:
        """Give a test's cases, less any that are skipped for everyone."""
        cases = self._of(test)
        ran = {name: case for name, case in cases.items() if not case.is_skipped}
        return ran if len(ran) >= test.cases else cases

    def _share(self, test: ImportedTest) -> float:
        cases = self._counted(test)
        return sum(case.share for case in cases.values()) / max(len(cases), test.cases)

    def _checks(self, test: ImportedTest) -> Iterator[CheckResult]:
        cases = self._counted(test)
        for number, (name, case) in enumerate(cases.items(), 1):
            # A hidden case's parameters would tell its input.
            shown = name.removeprefix(test.id)[:80] if case.result.public else f"(case {number})"
            title = printable(f"{test.title} {shown}") if len(cases) > 1 else test.title
            yield replace(case.result, title=title, public=test.public)
        if test.id in self._cases and len(cases) < test.cases:
            yield replace(self._absent.result, title=test.title, public=test.public)
