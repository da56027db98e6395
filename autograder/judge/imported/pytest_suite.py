"""Judges work by an imported folder of pytest or unittest files."""

import contextlib
import importlib
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.judge.explain.locating import explain_tests
from autograder.judge.explain.rehearsal import Stage
from autograder.judge.imported.cases import NOT_RUN, Case, Cases, Terms
from autograder.judge.imported.points import Tally
from autograder.judge.imported.pytest_files import PytestFiles
from autograder.judge.imported.suite import Start, SuitePlace
from autograder.judge.rules import held_to_rule, rule_doubts
from autograder.model.assignment import Assignment, Exercise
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
    cases: dict[str, Case] = field(default_factory=dict)
    runs: list[Cases] = field(default_factory=list)  # the public tests', and then the hidden ones'

    @property
    def merit(self) -> tuple[float, int]:
        return sum(case.share for case in self.cases.values()), len(self.cases)

    @property
    def unloaded(self) -> Cases | None:
        """The first run in which the tests could not import the work."""
        return next((run for run in self.runs if run.loading.problems or run.loading.error), None)

    def tally(self, assignment: Assignment, uncounted: Collection[str] = ()) -> Tally:
        counted = {name: case for name, case in self.cases.items() if name not in uncounted}
        return Tally(assignment, counted, self.unloaded.unloaded() if self.unloaded else NOT_RUN)


class PytestSuite:
    """The tests of an assignment that was imported from a folder of pytest or unittest files."""

    def __init__(self, place: SuitePlace) -> None:
        assignment = self._assignment = place.assignment
        self._place = place
        self._tests = {t.id: t for t in assignment.tests}
        self._beside = {name for name in self._tests if matches(name, assignment.beside)}
        self._files = PytestFiles(place, self._tests)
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
        unfit = outcome.tally(assignment).unfit_tests()
        if unfit and not self._place.is_on_trial:
            test, why = next(iter(unfit.items()))
            says = [
                f"The test {test} {why}.",
                *(p for run in outcome.runs for p in run.loading.problems),
            ]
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
        tally = outcome.tally(assignment, known.uncounted)
        results, doubts = [], [*tally.doubts(exercises), *self._missing_library(outcome)]
        for exercise in exercises:
            breaches = self._breaches(outcome.work, exercise) if exercise.forbids else []
            results.append(held_to_rule(tally.result(exercise), exercise, breaches))
            doubts += rule_doubts(results[-1], breaches, assignment.name)
        repairs = [printable(note) for note in outcome.work.notes[:_MAX_REPAIRS]]
        judgement = Judgement(results, repairs, doubts=doubts)
        public = next((run for run in outcome.runs if run.is_public), None)
        if not public or self._place.is_on_trial or not judgement.has_failures:
            return judgement
        return self._explained(judgement, work, public)

    def close(self) -> None:
        """Do nothing, since each run clears up after itself."""

    def _fairest(self, trial: _Trial) -> _Outcome:
        """Run the work as it is. If that cannot be imported, try it without its accidents too."""
        work = trial.written
        best = latest = self._run(work, trial)
        for experiments in () if self._is_stub(work) else (False, True):
            if not latest.unloaded:
                break
            mended = without_accidents(work, self._files.tested_names, experiments=experiments)
            if mended.notes != latest.work.notes:
                latest = self._run(mended, trial)
                best = max(best, latest, key=lambda outcome: outcome.merit)
        return best

    def _run(self, work: Work, trial: _Trial) -> _Outcome:
        """Run the public tests in guests that meet nothing hidden, and then the hidden ones.

        Those run with the whole suite and in its order, since one may build on an earlier one.
        """
        outcome = _Outcome(work)
        homes = {test.id: exercise.name for exercise in trial.exercises for test in exercise.tests}
        for is_public in (True, False):
            scored = {name for name in homes if self._tests[name].public is is_public}
            if scored - self._beside:
                run = scored if is_public else homes.keys()
                terms = self._terms(
                    {name: homes[name] for name in run - self._beside}, is_public, trial
                )
                outcome.runs.append(Cases(work, trial.written, terms, trial.start))
                cases = outcome.runs[-1].by_id
                outcome.cases.update(
                    {n: case for n, case in cases.items() if function_id(n) in scored}
                )
            if near := sorted(scored & self._beside):
                outcome.cases.update(self._run_beside(work, trial.start, near))
        return outcome

    def _terms(self, tests: dict[str, str], is_public: bool, trial: _Trial) -> Terms:
        return Terms(
            self._files.public if is_public else self._files.whole,
            tests,
            is_public,
            self._assignment.seconds,
            self._place.barred,
            trial.baselines,
            is_hurried=self._place.is_on_trial,
        )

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
        run = outcome.unloaded
        error = run.loading.error if run else None
        is_missing = isinstance(error, RemoteError) and error.builtin == "ModuleNotFoundError"
        place = run.locate(error.where) if run and error and is_missing else None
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
