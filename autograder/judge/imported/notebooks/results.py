"""From what a notebook's tests did to the results of its exercises."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from autograder.judge import scoring
from autograder.judge.imported.notebooks.kernel import Outcome
from autograder.judge.imported.notebooks.sitting import Reference, Sitting
from autograder.judge.imported.notebooks.telling import Telling
from autograder.model.assignment import Exercise
from autograder.model.judgement import Doubt, ExerciseResult, Verdict
from autograder.model.notebook_plan import CellTest
from autograder.sandbox.launch.link import Stopped

_DIGITS = 9  # so that equal shares of the points add up to them again


def last_number(value: object) -> float | None:
    """Give a cell's last value if it is a number. True and False are not."""
    is_number = type(value) in (int, float) or isinstance(value, np.integer | np.floating)
    return float(min(max(value, -1e9), 1e9)) if is_number else None  # type: ignore[call-overload]


def _share_earned(outcome: Outcome, test: CellTest, reference: Reference) -> float:
    """Give the share of a test's points that it earned. A number at its end is partial credit."""
    if outcome.run.error or outcome.run.refusal:
        return 0.0
    number = last_number(outcome.value)
    if number is None or not test.points:
        return 1.0
    if reference.value is not None and math.isclose(reference.value, test.points):
        return min(number / test.points, 1.0) if number > 0 else 0.0
    # The cell may only be showing a value, so nothing counts but what nbgrader counts.
    is_credit = type(outcome.value) in (int, float) and number >= 0
    return min(number / test.points, 1.0) if is_credit else 1.0


class Marksheet:
    """What one work has earned by each test, and what its student is told of that."""

    def __init__(self, tests: Mapping[str, CellTest]) -> None:
        self._tests = tests
        self._shares: dict[str, float] = {}
        self._tellings: dict[str, Telling] = {}
        self.notes: list[str] = []

    def add(self, sitting: Sitting) -> None:
        """Take in a notebook's run. Its public tests are run again if they must be, to say why."""
        unexplained = set()
        for name, outcome in sitting.outcomes.items():
            test, reference = self._tests[name], sitting.references.get(name, Reference())
            self._shares[name] = _share_earned(outcome, test, reference)
            if outcome.run.error and test.public_source and not outcome.explanation:
                is_told = test.is_public and isinstance(outcome.run.error, Stopped)
                unexplained |= set() if is_told or _is_unwritten(sitting, name) else {name}
        public = sitting
        if unexplained and not sitting.public_only:
            public = sitting.again_in_public()
            public.run(unexplained)
        telling = Telling(sitting, public)
        self._tellings |= dict.fromkeys(sitting.outcomes, telling)
        self.notes += telling.notes()

    def result(self, exercise: Exercise) -> ExerciseResult:
        """Score an exercise. The tests of a notebook that was not handed in earn nothing."""
        ran = [test for test in exercise.tests if test.id in self._shares]
        checks, score = [], 0.0
        for listed in ran:
            test, share = self._tests[listed.id], self._shares[listed.id]
            checks += self._tellings[test.id].checks(listed, test, share)
            if all(self._shares.get(other, 1) == 1 for other in test.together):
                score += listed.points * share
        # The student's code chooses where it raises, so each hidden place could leak an input.
        for at in [at for at, check in enumerate(checks) if check.place and not check.example][1:]:
            checks[at] = replace(checks[at], place=None)
        verdict = scoring.verdict(checks) if len(ran) == len(exercise.tests) else Verdict.WRONG
        is_unwritten = all(_is_unwritten(self._tellings[t.id].whole, t.id) for t in ran)
        if verdict is not Verdict.PASSED and is_unwritten and not score:
            verdict, checks = Verdict.NOT_ATTEMPTED, []
        score = exercise.points if math.isclose(score, exercise.points) else round(score, _DIGITS)
        stops = (self._tellings[t.id].stop_before(t.id) for t in ran if self._shares[t.id] < 1)
        where = next(filter(None, stops), None) if checks else None
        return ExerciseResult(
            exercise.name, exercise.title, verdict, score, exercise.points, checks, where=where
        )

    def doubts(self, exercise: Exercise, assignment: str) -> list[Doubt]:
        """Give a reason to hold an exercise whose verdict might not be the original tool's."""
        for test in (test for test in exercise.tests if self._shares.get(test.id, 1) < 1):
            telling = self._tellings[test.id]
            run = telling.whole.outcomes[test.id].run
            if why := run.refusal or run.doubt:
                reason = f"A test of `{exercise.name}` cannot judge this work by itself."
                return [Doubt(reason, f"The test {test.id} {why}.", exercise.name)]
            if place := telling.missing_library(test.id):
                reason = f"{place.label} imports a module that is neither handed in nor installed."
                remedy = (
                    f"Install it and run `grader grade {assignment}`, or ask for the file: "
                    f"{place.code}"
                )
                return [Doubt(reason, remedy, exercise.name)]
        return []


def _is_unwritten(sitting: Sitting, test: str) -> bool:
    cells = sitting.work.cells_for(test)
    return any(step.is_answer for step in cells) and all(step.is_untouched for step in cells)
