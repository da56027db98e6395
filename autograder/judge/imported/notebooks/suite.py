"""Judges work by the tests of an assignment that was imported from notebooks."""

import contextlib
import importlib
import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from autograder.base.files import read_text
from autograder.base.plain_data import from_json
from autograder.intake.imported import find_imported_work, work_in_texts
from autograder.judge.imported.notebooks.kernel import KernelSetup, Outcome
from autograder.judge.imported.notebooks.names import IN_GUEST
from autograder.judge.imported.notebooks.rehearsing import with_lines_marked
from autograder.judge.imported.notebooks.results import Marksheet, last_number
from autograder.judge.imported.notebooks.sitting import Reference, Sitting
from autograder.judge.imported.suite import Start, SuitePlace
from autograder.judge.rules import held_to_rule, rule_doubts
from autograder.model.answer import AnswerCell
from autograder.model.assignment import Exercise
from autograder.model.judgement import Judgement
from autograder.model.notebook_plan import PUBLIC_PLAN, WHOLE_PLAN, Plans
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.sandbox.guest import cell_tests, notebook
from autograder.source.forbidden import Breach, find_breaches, given_uses
from autograder.suites.baseline import Baseline
from autograder.suites.foreign.trimming import words_in
from autograder.suites.patches import Patches
from autograder.suites.run import Fault

_FIRST_PLOT = "autograder.sandbox.guest.first_plot"
_MAX_REPAIRS = 20
_SECONDS_FOR_SOLUTION = 600
_SECONDS_ON_TRIAL = 3  # since many mutants never end. A slow solution still gets its own time.

References = dict[str, Reference]  # as `Sitting` takes them


def read_plans(path: Path) -> Plans:
    """Read the file of a notebook assignment's plans."""
    return from_json(Plans, json.loads(path.read_bytes()))


def solution_files(private: Path) -> dict[str, bytes]:
    """Give the solution in an assignment's private folder, as a student would hand it in."""
    plans = read_plans(private / WHOLE_PLAN)
    own = {name: (private / name).read_bytes() for name in plans.own_files}
    return {name: plan.solution.encode() for name, plan in plans.notebooks.items()} | own


class NotebookSuite:
    """The tests in the cells of one assignment's notebooks."""

    def __init__(self, place: SuitePlace) -> None:
        self._place, self._assignment = place, place.assignment
        path = place.private / WHOLE_PLAN if place.private else place.public / PUBLIC_PLAN
        plans = read_plans(path)
        self._plans, self._own_files = plans.notebooks, plans.own_files
        counted = {test.id for test in self._assignment.tests}
        self._tests = {
            test.id: replace(test, together=tuple(counted.intersection(test.together)))
            for plan in self._plans.values()
            for test in plan.tests
        }
        files = {name: place.public / name for name in self._assignment.files}
        self._patches = Patches()
        if place.private and self._assignment.imported:
            files |= {name: place.private / name for name in self._assignment.imported.inputs}
            self._get_ready(place.private)
        self._provided = {name: file.read_bytes() for name, file in files.items() if file.is_file()}

    @property
    def preload(self) -> tuple[str, ...]:
        """Name the modules that a guest must have loaded before it is confined."""
        imports = dict.fromkeys(name for plan in self._plans.values() for name in plan.imports)
        return (notebook.__name__, *imports, *[_FIRST_PLOT] * any(map(_draws, imports)))

    def calibrate(self, start: Start) -> References:
        """Run the solution, and note what each test does with it."""
        setup = self._setup(start, _SECONDS_FOR_SOLUTION)
        references: References = {}
        for sitting in self._sittings(self._solution, setup, {}):
            sitting.run(self._tests)
            whole = sitting.again(public_only=False)
            hidden = [test.id for test in sitting.plan.tests if not test.is_public]
            whole.run(self._tests if hidden else ())
            longest = max(sitting.longest_cell, whole.longest_cell)
            references[sitting.source.name] = Reference(seconds=longest)
            for name, outcome in (sitting.outcomes | whole.outcomes).items():
                references[name] = _reference(outcome, sitting.outcomes.get(name))
        for exercise in self._assignment.exercises.values():
            for test in exercise.tests:
                why = references[test.id].failure if test.id in references else "was not run"
                if why and not self._place.is_on_trial:
                    fix = f"Run `grader verify {self._assignment.name}`."
                    raise Fault(f"The test {test.id} {why}. {fix}")
        return references

    def judge(
        self, work: Work, start: Start, calibration: References | None, only: Collection[str]
    ) -> Judgement:
        """Judge the exercises in `only`, or else all."""
        exercises = [e for e in self._assignment.exercises.values() if not only or e.name in only]
        wanted = {test.id for exercise in exercises for test in exercise.tests}
        wanted |= {
            other for name in wanted & self._tests.keys() for other in self._tests[name].together
        }
        sheet, outputs = Marksheet(self._tests), defaultdict[str, list[AnswerCell]](list)
        seconds = _SECONDS_ON_TRIAL if self._place.is_on_trial else self._assignment.seconds
        sittings = list(self._sittings(work, self._setup(start, seconds), calibration or {}))
        try:
            for sitting in sittings:
                sheet.add(sitting, wanted, for_markers=bool(self._place.private and not only))
                for step, output in sitting.outputs.items():
                    outputs[step.shown_for].append(output)
        except Fault as fault:
            return Judgement(fault=str(fault))
        results, doubts = [], []
        for exercise in exercises:
            breaches = self._breaches(work, exercise) if exercise.forbids else []
            results.append(held_to_rule(sheet.result(exercise), exercise, breaches))
            doubts += sheet.doubts(exercise, self._assignment.name) if self._place.private else []
            doubts += rule_doubts(results[-1], breaches, self._assignment.name)
        repairs = [*work.notes, *sheet.notes][:_MAX_REPAIRS]
        judgement = Judgement(results, repairs, doubts=doubts, outputs=dict(outputs))
        for sitting in () if self._place.is_on_trial else sittings:
            judgement = with_lines_marked(judgement, sitting, self._assignment)
        return judgement

    def close(self) -> None:
        """Stop watching for patches."""
        self._patches.stop()

    def _get_ready(self, private: Path) -> None:
        """Do now what each submission's fork would otherwise do for itself."""
        sys.path.insert(0, str(private))  # the course's own helpers, and never a guest's copy
        sys.dont_write_bytecode = True
        text = "\n".join(
            part
            for test in self._tests.values()
            for part in (
                test.source,
                *test.sources.libraries,
                *(test.sources.supplied | test.sources.expected).values(),
            )
        )
        words = words_in(text) | {"pandas"}  # whose tables cross, whether or not a test names it
        imports = [name for plan in self._plans.values() for name in plan.imports]
        wanted = [n for n in imports if n.partition(".")[0] in words and not _draws(n)]
        for name in wanted + ["doctest"] * any(test.output for test in self._tests.values()):
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        for test in self._tests.values():
            with contextlib.suppress(SyntaxError):
                cell_tests.compiled(test.style, test.source)
        self._patches.watch_seeds()
        self._patches.watch_patches(with_mock=bool({"mock", "patch"} & words))

    def _setup(self, start: Start, seconds: float) -> KernelSetup:
        place, patches = self._place, self._patches
        return KernelSetup(
            replace(place.assignment, seconds=seconds),
            start,
            self._provided,
            place.barred,
            patches,
            not place.private,
            self._own_files,
        )

    def _sittings(self, work: Work, setup: KernelSetup, known: References) -> Iterator[Sitting]:
        for source in (work.main, *work.helpers):
            if source.name in work.steps:
                plan = self._plans[source.name]
                yield Sitting(setup, plan, work, source, known)

    @cached_property
    def _starter(self) -> dict[str, str]:
        return {name: read_text(self._place.public / name) for name in self._plans}

    @cached_property
    def _solution(self) -> Work:
        assert self._place.private
        files = solution_files(self._place.private)
        handed_in = [SubmittedFile(name, data) for name, data in files.items()]
        work = find_imported_work(handed_in, self._assignment, self._starter).work
        assert work
        return work

    def _breaches(self, work: Work, exercise: Exercise) -> list[Breach]:
        """Find what an exercise forbids, in the code that its tests reach."""
        tests = [self._tests[test.id] for test in exercise.tests if test.id in self._tests]
        homes = {name for name, plan in self._plans.items() if any(t in plan.tests for t in tests)}
        starts = {word for test in tests for word in words_in(test.source)}

        def within(whole: Work, permitted: Collection[str] = ()) -> list[Breach]:
            sources = (whole.main, *whole.helpers)
            modules = tuple(source for source in sources if source.name not in whole.steps)
            return [
                breach
                for part in (Work(source, modules) for source in sources if source.name in homes)
                for breach in find_breaches(part, starts, exercise.forbids, permitted=permitted)
            ]

        if not self._place.private:
            return within(work, exercise.permitted)
        stub = work_in_texts(self._assignment, self._starter, self._starter)
        return within(work, given_uses(within(self._solution), stub))


def _draws(module: str) -> bool:
    return module.partition(".")[0] in IN_GUEST


def _reference(outcome: Outcome, public_part: Outcome | None) -> Reference:
    run = outcome.run
    baseline = Baseline(
        shows_values=run.oversight.showed_values,
        has_large_values=run.is_large,
        seconds=outcome.seconds,
    )
    failure = run.refusal or run.doubt or ("fails with the solution" if run.error else "")
    needs_hidden = bool(public_part and public_part.run.error and not failure)
    return Reference(baseline, outcome.seconds, last_number(outcome.value), failure, needs_hidden)
