"""Judges work by an imported folder of pytest or unittest files."""

import contextlib
import importlib
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.judge.imported.cases import Case, Cases, Terms
from autograder.judge.imported.points import Tally
from autograder.judge.imported.pytest_files import PytestFiles
from autograder.judge.imported.suite import Start, SuitePlace
from autograder.judge.rules import held_to_rule, rule_doubts
from autograder.model.assignment import Exercise
from autograder.model.judgement import CheckResult, Doubt, Judgement
from autograder.model.patterns import matches
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.source.accidents import without_accidents
from autograder.source.forbidden import Breach, find_breaches, given_uses
from autograder.suites.baseline import Baseline
from autograder.suites.foreign import beside
from autograder.suites.foreign.doctests import docstrings_alone
from autograder.suites.foreign.session import collecting, function_id
from autograder.suites.foreign.trimming import file_of
from autograder.suites.run import Fault

_MAX_REPAIRS = 20


@dataclass(frozen=True)
class SolutionRun:
    """What the solution did, by the id of each case."""

    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    uncounted: frozenset[str] = frozenset()  # it fails or skips these under pytest itself


@dataclass(frozen=True)
class _Trial:
    """One work that is to be run, and on what."""

    written: Work
    start: Start
    exercises: list[Exercise]
    baselines: Mapping[str, Baseline] | None  # None for the solution


@dataclass(frozen=True)
class _Outcome:
    work: Work  # as it was run
    cases: dict[str, Case]
    outside: Cases

    @property
    def merit(self) -> tuple[float, int]:
        return sum(case.share for case in self.cases.values()), len(self.cases)


class PytestSuite:
    """The tests of an assignment that was imported from a folder of pytest or unittest files."""

    def __init__(self, place: SuitePlace) -> None:
        assignment = self._assignment = place.assignment
        assert assignment.imported
        self._place = place
        self._tests = {
            t.id: t for exercise in assignment.exercises.values() for t in exercise.tests
        }
        self._beside = {name for name in self._tests if matches(name, assignment.beside)}
        self._files = PytestFiles(place, self._tests)
        is_any_hidden = not all(test.public for test in self._tests.values())
        self._has_secrets = is_any_hidden or bool(assignment.imported.inputs)
        _warm_up(assignment.preload)

    @property
    def preload(self) -> tuple[str, ...]:
        """Name the modules that a guest must have loaded before it is confined."""
        return beside.PRELOAD if self._beside else ()

    def calibrate(self, start: Start) -> SolutionRun:
        """Run the solution, and note what each case does with it."""
        assignment, solution = self._assignment, self._files.solution
        outcome = self._run(
            solution, _Trial(solution, start, [*assignment.exercises.values()], None)
        )
        unfit = Tally(assignment, outcome.cases, outcome.outside.unloaded()).unfit_tests()
        if unfit and not self._place.is_on_trial:
            test, why = next(iter(unfit.items()))
            says = [f"The test {test} {why}.", *outcome.outside.loading.problems]
            raise Fault(" ".join([*says, f"Run `grader verify {assignment.name}`."]))
        failing = (name for name, case in outcome.cases.items() if not case.share)
        return SolutionRun(
            {name: case.baseline for name, case in outcome.cases.items()},
            frozenset(name for name in failing if function_id(name) not in unfit),
        )

    def judge(
        self, work: Work, start: Start, calibration: SolutionRun | None, only: Collection[str]
    ) -> Judgement:
        """Judge the exercises in `only`, or else all."""
        assignment, known = self._assignment, calibration or SolutionRun()
        exercises = [e for name, e in assignment.exercises.items() if not only or name in only]
        is_solution = self._place.is_on_trial and work == self._files.solution
        trial = _Trial(work, start, exercises, None if is_solution else known.baselines)
        outcome = self._fairest(trial)
        cases = {name: case for name, case in outcome.cases.items() if name not in known.uncounted}
        public = self._in_public(outcome, cases, trial)
        for name, shown in public.by_id.items() if public else ():
            if name in cases and cases[name].share < 1 and shown.share < 1:
                cases[name] = replace(cases[name], result=shown.result)
        tally = Tally(assignment, cases, outcome.outside.unloaded())
        results, doubts = [], [*tally.doubts(exercises), *self._missing_library(outcome)]
        for exercise in exercises:
            breaches = self._breaches(outcome.work, exercise) if exercise.forbids else []
            results.append(held_to_rule(tally.result(exercise), exercise, breaches))
            doubts += rule_doubts(results[-1], breaches, assignment.name)
        repairs = [printable(note) for note in outcome.work.notes[:_MAX_REPAIRS]]
        judgement = Judgement(results, repairs, doubts=doubts)
        return self._explained(judgement, work, public) if public else judgement

    def close(self) -> None:
        """Do nothing, since each run clears up after itself."""

    def _fairest(self, trial: _Trial) -> _Outcome:
        """Run the work as it is. If that cannot be imported, try it without its accidents too."""
        work = trial.written
        best = latest = self._run(work, trial)
        for experiments in () if self._is_stub(work) else (False, True):
            if not (latest.outside.loading.problems or latest.outside.loading.error):
                break
            mended = without_accidents(work, self._files.tested_names, experiments=experiments)
            if mended.notes != latest.work.notes:
                latest = self._run(mended, trial)
                best = max(best, latest, key=lambda outcome: outcome.merit)
        return best

    def _run(self, work: Work, trial: _Trial) -> _Outcome:
        """Run the whole suite in its own order, which is what decides the points."""
        outside = self._run_outside(work, trial, public_alone=False)
        near = [t.id for e in trial.exercises for t in e.tests if t.id in self._beside]
        cases = outside.by_id | (self._run_beside(work, trial.start, near) if near else {})
        return _Outcome(work, cases, outside)

    def _in_public(self, outcome: _Outcome, cases: dict[str, Case], trial: _Trial) -> Cases | None:
        """If a public test fails, give a run in which the guest met nothing hidden."""
        failing = {function_id(name) for name, case in cases.items() if case.share < 1}
        if self._place.is_on_trial or not any(
            self._tests[n].public for n in failing - self._beside
        ):
            return None
        if not self._has_secrets:
            return outcome.outside
        return self._run_outside(outcome.work, trial, public_alone=True)

    def _run_outside(self, work: Work, trial: _Trial, *, public_alone: bool) -> Cases:
        tests = {
            test.id: exercise.name
            for exercise in trial.exercises
            for test in exercise.tests
            if test.id not in self._beside and (test.public or not public_alone)
        }
        terms = Terms(
            self._files.public if public_alone else self._files.whole,
            tests,
            is_public=public_alone or not self._has_secrets,
            seconds=self._assignment.seconds,
            barred=self._place.barred,
            baselines=trial.baselines,
            is_hurried=self._place.is_on_trial,
        )
        return Cases(work, trial.written, terms, trial.start)

    def _run_beside(self, work: Work, start: Start, tests: list[str]) -> dict[str, Case]:
        texts = {source.name: source.text for source in (*work.helpers, work.main)}
        solution = self._files.whole.doctests
        with_doctests = set(map(file_of, tests)) & solution.keys()
        job = beside.BesideJob(
            self._assignment.name,
            self._files.for_beside(tests) | {name: text.encode() for name, text in texts.items()},
            dict.fromkeys(texts, "") | {n: docstrings_alone(solution[n]) for n in with_doctests},
            {name: self._tests[name].cases for name in tests},
            self._assignment.seconds,
            self._place.barred,
        )
        return {
            name: Case(end.share, CheckResult("", False, end.verdict, end.reason), end.is_skipped)
            for name, end in beside.run_beside(start, job).items()
        }

    def _explained(self, judgement: Judgement, work: Work, public: Cases) -> Judgement:
        from autograder.judge.explain.locating import explain_tests
        from autograder.judge.explain.rehearsal import Stage

        solutions = list(self._files.whole.doctests.values())
        return explain_tests(judgement, Stage(work, public.checks, public.rehearse, solutions))

    def _breaches(self, work: Work, exercise: Exercise) -> list[Breach]:
        """Find what an exercise forbids, in the code that its tests reach."""
        files, permitted = self._files, exercise.permitted
        starts = files.names_reached(exercise)
        if self._place.private:
            permitted = given_uses(
                find_breaches(files.solution, starts, exercise.forbids), files.stub
            )
        return find_breaches(work, starts, exercise.forbids, permitted=permitted)

    def _is_stub(self, work: Work) -> bool:
        """An untouched stub has had no accident. A student's own folder has no stub to compare."""
        return self._place.private is not None and all(
            source.text.split() == self._files.public.doctests.get(source.name, "").split()
            for source in (*work.helpers, work.main)
        )

    def _missing_library(self, outcome: _Outcome) -> list[Doubt]:
        error = outcome.outside.loading.error
        is_missing = isinstance(error, RemoteError) and error.builtin == "ModuleNotFoundError"
        place = outcome.outside.locate(error.where) if error and is_missing else None
        if not place or self._is_stub(outcome.work) or not self._place.private:
            return []
        reason = f"{place.label} imports a module that is neither handed in nor installed."
        remedy = f"Install the library and grade again, or ask for the file: {place.code}"
        return [Doubt(reason, remedy)]


def _warm_up(libraries: tuple[str, ...]) -> None:
    """Import now what each submission's fork would otherwise import for itself."""
    for name in ("unittest.mock", *libraries):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    with tempfile.TemporaryDirectory() as parent:
        (empty := Path(parent, "empty")).mkdir()
        with collecting(empty, {}):
            pass
