"""Finds the line at fault in a notebook's functions, by running its public tests again."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from autograder.judge.explain.locating import explain_tests, fails_in_public, with_results
from autograder.judge.explain.rehearsal import Stage
from autograder.judge.imported.notebooks.kernel import Outcome
from autograder.judge.imported.notebooks.sitting import Sitting
from autograder.judge.imported.notebooks.telling import Telling
from autograder.model.assignment import Assignment, ImportedTest
from autograder.model.judgement import CheckResult, ExerciseResult, Judgement, Verdict
from autograder.model.notebook_plan import CellTest
from autograder.model.work import Work
from autograder.sandbox.host.connection import Host
from autograder.suites.baseline import Baseline
from autograder.suites.cells import cell_check
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.foreign.trimming import words_in
from autograder.suites.run import Run

_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_MAX_ANSWERS = 5  # each takes two more runs of the notebook up to it
_SECONDS = 5


class _NotebookRehearsal:
    """A guest with the notebook run as far as some tests, and none of them hidden."""

    def __init__(self, sitting: Sitting, tests: Mapping[str, CellTest]) -> None:
        self._sitting, self._tests = sitting.again(public_only=True), tests
        self._telling = Telling(self._sitting)
        self._kernel = self._sitting.kernel_at(tests)
        self._outcomes: dict[int, Outcome] = {}  # by the id of its run

    @property
    def host(self) -> Host:
        return self._kernel.host

    def run(self, check: Check) -> Run:
        outcome = self._kernel.run_test(self._tests[check.key], _SECONDS, Baseline(), beside=False)
        outcome.run.check = check
        self._outcomes[id(outcome.run)] = outcome
        return outcome.run

    def disclose(self, run: Run) -> CheckResult:
        if id(run) not in self._outcomes:  # a shorter example
            return disclose(run, self._telling.place, {})
        test, outcome = self._tests[run.check.key], self._outcomes[id(run)]
        return self._telling.result(run.check.title, test, outcome, 0 if run.error else 1)

    def close(self) -> None:
        self._kernel.close()


def with_lines_marked(judgement: Judgement, sitting: Sitting, assignment: Assignment) -> Judgement:
    """Explain the exercises whose public tests fail in a function that their answer defines.

    Grading traces the first answer that raises an error or runs on. Only `check.py` looks into a
    wrong result, which would take several times as long as grading does.
    """
    tests = {test.id: test for test in sitting.plan.tests if test.public_source}
    groups: dict[int, list[ExerciseResult]] = {}  # by the cell in which their answer starts
    for result in judgement.exercises:
        listed = assignment.exercises[result.name].tests
        ran = [test.id for test in listed if test.id in sitting.outcomes]
        cells = sitting.work.cells_for(ran[0]) if ran else []
        if cells and result.checks and not result.where:
            groups.setdefault(cells[0].number, []).append(result)
    answers = (step.text for step in sitting.work.steps[sitting.source.name] if step.is_answer)
    defined = {name for text in answers for name in _DEFINITION.findall(text)}

    is_thorough = sitting.setup.is_students

    def fails_in_function(result: ExerciseResult) -> bool:
        stops = (c.public and not c.ok and c.verdict is not Verdict.WRONG for c in result.checks)
        if not (is_thorough or any(stops)):
            return False
        own = (tests[t.id] for t in assignment.exercises[result.name].tests if t.id in tests)
        return fails_in_public(result) and any(defined & words_in(t.public_source) for t in own)

    failing = [group for group in groups.values() if any(map(fails_in_function, group))]
    for group in failing[: _MAX_ANSWERS if is_thorough else 1]:
        owners: dict[ImportedTest, str] = {
            test: result.name
            for result in group
            for test in assignment.exercises[result.name].tests
            if test.id in tests
        }
        public = {t.id: replace(tests[t.id], source=tests[t.id].public_source) for t in owners}
        checks = [
            replace(cell_check(public[t.id], sitting.setup.patches), exercise=name, title=t.title)
            for t, name in owners.items()
        ]
        start = partial(_NotebookRehearsal, sitting, public)
        stage = Stage(Work(sitting.source), checks, start, searches=is_thorough)
        judgement = with_results(judgement, explain_tests(Judgement(group), stage).exercises)
    return judgement
