"""From what a notebook's tests did to the results of its exercises."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from autograder.judge import scoring
from autograder.judge.imported.notebooks.kernel import Outcome
from autograder.judge.imported.notebooks.sitting import Reference, Sitting
from autograder.judge.imported.notebooks.telling import Telling
from autograder.model.assignment import Exercise, ImportedTest
from autograder.model.judgement import CheckResult, Doubt, ExerciseResult, Verdict
from autograder.model.notebook_plan import CellTest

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
    """What one work has earned by each test, and what its student is told of that.

    All that is said of public tests, their verdicts too, comes from a run that met nothing hidden.
    Otherwise the work could spell out a hidden input by choosing which of them to fail.
    """

    def __init__(self, tests: Mapping[str, CellTest]) -> None:
        self._tests = tests
        self._shares: dict[str, float] = {}
        self._scored: dict[str, Telling] = {}  # by test: the run that gave its points
        self._public: dict[str, Telling] = {}  # by test: the run of its public part
        self.notes: list[str] = []

    def add(self, public: Sitting, wanted: Collection[str], *, for_markers: bool) -> None:
        """Run one notebook's `wanted` tests: their public parts first, and then any hidden ones."""
        tests = [test for test in public.plan.tests if test.id in wanted]
        references = {test.id: public.references.get(test.id, Reference()) for test in tests}
        shown = {t.id for t in tests if t.public_source and not references[t.id].needs_hidden}
        hidden = {test.id for test in tests if not (test.is_public and test.id in shown)}
        public.run(shown, for_markers=for_markers)
        whole = public.again(public_only=False)
        whole.run(hidden)
        openly, secretly = Telling(public), Telling(whole)
        self._public |= dict.fromkeys(shown & public.outcomes.keys(), openly)
        self.notes += openly.notes()
        for test in tests:
            telling = secretly if test.id in hidden else openly
            if outcome := telling.sitting.outcomes.get(test.id):
                self._scored[test.id] = telling
                self._shares[test.id] = _share_earned(outcome, test, references[test.id])

    def result(self, exercise: Exercise) -> ExerciseResult:
        """Score an exercise. The tests of a notebook that was not handed in earn nothing."""
        ran = [test for test in exercise.tests if test.id in self._shares]
        checks = [check for listed in ran for check in self._checks(listed)]
        # The student's code chooses where it raises, so each hidden place could leak an input.
        for at in [at for at, check in enumerate(checks) if check.place and not check.public][1:]:
            checks[at] = replace(checks[at], place=None)
        earned = sum(
            test.points * self._shares[test.id]
            for test in ran
            if all(self._shares.get(other, 1) == 1 for other in self._tests[test.id].together)
        )
        score = exercise.points if math.isclose(earned, exercise.points) else round(earned, _DIGITS)
        verdict = scoring.verdict(checks) if len(ran) == len(exercise.tests) else Verdict.WRONG
        is_unwritten = all(_is_unwritten(self._scored[test.id].sitting, test.id) for test in ran)
        if verdict is not Verdict.PASSED and is_unwritten and not score:
            return ExerciseResult(
                exercise.name, exercise.title, Verdict.NOT_ATTEMPTED, 0, exercise.points
            )
        tellings = self._public if any(test.public for test in exercise.tests) else self._scored
        stops = (tellings[test.id].stop_before(test.id) for test in ran if test.id in tellings)
        where = next(filter(None, stops), None)
        return ExerciseResult(
            exercise.name, exercise.title, verdict, score, exercise.points, checks, where=where
        )

    def _checks(self, listed: ImportedTest) -> list[CheckResult]:
        """Give a result for the test's public part and one for its hidden part, if it has them."""
        test, scored, public = (
            self._tests[listed.id],
            self._scored[listed.id],
            self._public.get(listed.id),
        )
        outcome = scored.sitting.outcomes[test.id]
        result = scored.result(listed.title, test, outcome, self._shares[test.id])
        if scored is public:
            return [result]
        hidden = replace(result, public=False, example=None, printed="")
        if not public:
            return [hidden]
        part = public.sitting.outcomes[test.id]
        shown = public.result(listed.title, test, part, 0 if part.run.error else 1)
        ran = not (part.run.error and outcome.run.error)
        return [shown, replace(hidden, title=f"The hidden part of `{test.id}`", ran=ran)]

    def doubts(self, exercise: Exercise, assignment: str) -> list[Doubt]:
        """Give a reason to hold an exercise whose verdict might not be the original tool's."""
        for test in (test for test in exercise.tests if self._shares.get(test.id, 1) < 1):
            telling = self._scored[test.id]
            run = telling.sitting.outcomes[test.id].run
            if why := run.refusal or run.doubt:
                reason = f"A test of `{exercise.name}` cannot judge this work by itself."
                return [Doubt(reason, f"The test {test.id} {why}.", exercise.name)]
            if place := telling.skipped_command(test.id):
                reason = f"{place.label} is a command for the shell, which the grader does not run."
                remedy = (
                    f"See whether the answer needs `{place.code[:80]}`, and mark it by hand: "
                    f"`grader adjust {assignment} STUDENT --exercise {exercise.name} "
                    "--score POINTS --reason WHY`."
                )
                return [Doubt(reason, remedy, exercise.name)]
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
