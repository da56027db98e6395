"""Judges work by an imported folder of pytest or unittest files."""

import contextlib
import importlib
import os
import re
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.base.files import read_text
from autograder.intake.module_files import work_of
from autograder.judge.imported.cases import Case, Cases, Terms
from autograder.judge.imported.points import Tally
from autograder.judge.imported.suite import Start, SuitePlace
from autograder.judge.rules import held_to_rule, rule_doubts
from autograder.model.assignment import Exercise, ImportedTest
from autograder.model.judgement import CheckResult, Doubt, Judgement
from autograder.model.patterns import matches
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import RemoteError
from autograder.source.accidents import without_accidents
from autograder.source.forbidden import Breach, find_breaches, given_uses
from autograder.source.nodes import bound_by, imported_by
from autograder.source.statements import parsed
from autograder.suites.baseline import Baseline
from autograder.suites.foreign import beside
from autograder.suites.foreign.doctests import docstrings_alone
from autograder.suites.foreign.layout import SuiteFiles
from autograder.suites.foreign.session import function_id, run_pytest
from autograder.suites.foreign.trimming import file_of, names_used, only_these_tests, words_in
from autograder.suites.run import Fault

_MAX_REPAIRS = 20
_NEVER_TESTS = re.compile(r"\..*|__pycache__|autograder|venv|site-packages|node_modules")


@dataclass(frozen=True)
class SolutionRun:
    """What the solution did, by the id of each case."""

    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    uncounted: frozenset[str] = frozenset()  # it fails or skips these under pytest itself


@dataclass(frozen=True)
class _Outcome:
    work: Work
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
        self._place, self._origins = place, assignment.imported
        self._tests = {
            t.id: t for exercise in assignment.exercises.values() for t in exercise.tests
        }
        self._beside = {name for name in self._tests if matches(name, assignment.beside)}
        self._public = self._suite_files(None)
        self._whole = self._suite_files(place.private) if place.private else self._public
        _warm_up(assignment.preload)

    @property
    def preload(self) -> tuple[str, ...]:
        """Name the modules that a guest must have loaded before it is confined."""
        return beside.PRELOAD if self._beside else ()

    def calibrate(self, start: Start) -> SolutionRun:
        """Run the solution, and note what each case does with it."""
        outcome = self._run(work_of(self._solution), start, None, self._tests)
        tally = Tally(self._assignment, outcome.cases, outcome.outside.unloaded())
        unfit = tally.unfit_tests()
        if unfit and not self._place.is_on_trial:
            test, why = next(iter(unfit.items()))
            problems = " ".join(outcome.outside.loading.problems)
            raise Fault(
                f"The test {test} {why}. {problems} Run `grader verify {self._assignment.name}`."
            )
        failing = (name for name, case in outcome.cases.items() if not case.share)
        return SolutionRun(
            {name: case.baseline for name, case in outcome.cases.items()},
            frozenset(name for name in failing if function_id(name) not in unfit),
        )

    def judge(
        self, work: Work, start: Start, calibration: SolutionRun | None, only: Collection[str]
    ) -> Judgement:
        """Judge the exercises in `only`, or else all."""
        known = calibration or SolutionRun()
        exercises = [
            e for name, e in self._assignment.exercises.items() if not only or name in only
        ]
        tests = {test.id: test for exercise in exercises for test in exercise.tests}
        is_solution = self._place.is_on_trial and work == work_of(self._solution)
        outcome = self._fairest(work, start, None if is_solution else known.baselines, tests)
        shown = self._shown(outcome, start, known, tests)
        counted = {
            n: case for n, case in (outcome.cases | shown).items() if n not in known.uncounted
        }
        tally = Tally(self._assignment, counted, outcome.outside.unloaded())
        repairs = [printable(note) for note in outcome.work.notes[:_MAX_REPAIRS]]
        doubts = [*tally.doubts(exercises), *self._missing_library(outcome)]
        results = []
        for exercise in exercises:
            breaches = self._breaches(outcome.work, exercise) if exercise.forbids else []
            results.append(held_to_rule(tally.result(exercise), exercise, breaches))
            doubts += rule_doubts(results[-1], breaches, self._assignment.name)
        return Judgement(results, repairs, doubts=doubts)

    def close(self) -> None:
        """Do nothing, since each run clears up after itself."""

    def _fairest(
        self,
        work: Work,
        start: Start,
        baselines: Mapping[str, Baseline] | None,
        tests: Mapping[str, ImportedTest],
    ) -> _Outcome:
        """Run the work as it is. If that cannot be imported, try it without its accidents too."""
        best = latest = self._run(work, start, baselines, tests)
        for experiments in () if self._is_stub(work) else (False, True):
            if not (latest.outside.loading.problems or latest.outside.loading.error):
                break
            mended = without_accidents(work, self._wanted, experiments=experiments)
            if mended.notes != latest.work.notes:
                latest = self._run(mended, start, baselines, tests)
                best = max(best, latest, key=lambda outcome: outcome.merit)
        return best

    def _run(
        self,
        work: Work,
        start: Start,
        baselines: Mapping[str, Baseline] | None,
        tests: Mapping[str, ImportedTest],
    ) -> _Outcome:
        is_public = all(test.public for test in self._tests.values()) and not self._origins.inputs
        terms = self._terms(self._whole, tests.keys() - self._beside, is_public, baselines)
        outside = Cases(work, terms, start)
        near = {name: tests[name] for name in self._beside & tests.keys()}
        cases = outside.by_id | (self._run_beside(work, start, near) if near else {})
        return _Outcome(work, cases, outside)

    def _shown(
        self, outcome: _Outcome, start: Start, known: SolutionRun, tests: Mapping[str, ImportedTest]
    ) -> dict[str, Case]:
        """Run the public tests again in a guest that meets nothing hidden, to say why they fail."""
        public = {name for name, test in tests.items() if test.public} - self._beside
        failing = {
            name: case
            for name, case in outcome.cases.items()
            if function_id(name) in public and case.share < 1 and not case.result.public
        }
        if not failing:
            return {}
        terms = self._terms(self._public, public, True, known.baselines)
        again = Cases(outcome.work, terms, start).by_id
        return {
            name: replace(case, result=again[name].result)
            for name, case in failing.items()
            if name in again and again[name].share < 1
        }

    def _terms(
        self,
        files: SuiteFiles,
        tests: Collection[str],
        is_public: bool,
        baselines: Mapping[str, Baseline] | None,
    ) -> Terms:
        place, seconds = self._place, self._assignment.seconds
        return Terms(files, tests, is_public, seconds, place.barred, baselines, place.is_on_trial)

    def _run_beside(
        self, work: Work, start: Start, tests: Mapping[str, ImportedTest]
    ) -> dict[str, Case]:
        texts = {source.name: source.text for source in (*work.helpers, work.main)}
        files = self._beside_files | {name: text.encode() for name, text in texts.items()}
        doctests = dict.fromkeys(texts, "") | {
            name: docstrings_alone(self._whole.doctests[name])
            for name in set(map(file_of, tests)) & self._whole.doctests.keys()
        }
        counts = {name: test.cases for name, test in tests.items()}
        job = beside.BesideJob(
            self._whole.name, files, doctests, counts, self._assignment.seconds, self._place.barred
        )
        return {
            name: Case(
                ended.share, CheckResult("", False, ended.verdict, ended.reason), ended.is_skipped
            )
            for name, ended in beside.run_beside(start, job).items()
        }

    @cached_property
    def _beside_files(self) -> dict[str, Path | bytes]:
        answers = set(self._origins.solution.values())
        files = {name: path for name, path in self._whole.private.items() if name not in answers}
        kept = only_these_tests(files, self._beside, self._tests.keys() - self._beside)
        return {**kept, **self._whole.shared}

    def _suite_files(self, private: Path | None) -> SuiteFiles:
        """Give the whole suite, if it is told where that is, or else the public part."""
        assignment, public = self._assignment, self._place.public
        shared = {name: public / name for name in assignment.files if (public / name).is_file()}
        sources = {name: public / name for name in assignment.handed_in}
        if private:
            shared |= {name: private / name for name in self._origins.inputs}
            sources = {name: private / path for name, path in self._origins.solution.items()}
        files = files_in(private or public)
        if not private:  # a student's folder may hold anything, such as tests of their own
            tests = [name for name, test in self._tests.items() if test.public]
            files = {name: files[name] for name in only_these_tests(files, tests, ())}
        doctests = {name: read_text(path) for name, path in sources.items() if path.is_file()}
        return SuiteFiles(assignment.name, files, shared, doctests)

    @cached_property
    def _solution(self) -> Mapping[str, str]:
        return self._whole.doctests

    @cached_property
    def _wanted(self) -> dict[str, set[str]]:
        """Give the names that the tests take from each of the student's files."""
        paths = (path for name, path in self._whole.private.items() if self._is_test_code(name))
        words = words_in("\n".join(path.read_text(errors="replace") for path in paths))
        work = work_of(self._solution) if self._solution else None
        return {
            source.name: {
                name for node in parsed(source, ()) for name in bound_by(node) - imported_by(node)
            }
            & words
            for source in ((*work.helpers, work.main) if work else ())
        }

    def _breaches(self, work: Work, exercise: Exercise) -> list[Breach]:
        """Find what an exercise forbids, in the code that its tests reach."""
        starts: set[str] = set()
        for test in exercise.tests:
            file = self._whole.private.get(file_of(test.id))
            if file and file_of(test.id) not in self._assignment.handed_in and file.suffix == ".py":
                text = read_text(file)
                starts |= names_used(text, test.id)
                starts |= {
                    path for path in self._assignment.handed_in if path.rpartition("/")[2] in text
                }
            else:
                starts |= words_in(read_text(file) if file and file.suffix != ".py" else test.id)
        permitted = exercise.permitted
        if self._place.private:
            in_solution = find_breaches(work_of(self._solution), starts, exercise.forbids)
            permitted = given_uses(in_solution, work_of(self._public.doctests))
        return find_breaches(work, starts, exercise.forbids, permitted=permitted)

    def _is_test_code(self, name: str) -> bool:
        return name.endswith("conftest.py") or name in set(map(file_of, self._tests))

    def _is_stub(self, work: Work) -> bool:
        """An untouched stub has had no accident. A student's own folder has no stub to compare."""
        return self._place.private is not None and all(
            source.text.split() == self._public.doctests.get(source.name, "").split()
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


def files_in(folder: Path) -> dict[str, Path]:
    """Give the files at any depth in a suite's folder, by relative path, without tools' folders."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _NEVER_TESTS.fullmatch(name)]
        found |= {Path(parent, n).relative_to(folder).as_posix(): Path(parent, n) for n in names}
    return found


def _warm_up(libraries: tuple[str, ...]) -> None:
    """Import now what each submission's fork would otherwise import for itself."""
    for name in ("unittest.mock", *libraries):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    with tempfile.TemporaryDirectory() as parent:
        (empty := Path(parent, "empty")).mkdir()
        run_pytest(empty, {}, lambda items: None)
