"""An assignment set up for judging: its suites, its reference and what its mistakes do."""

import sys
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import process_time  # a check may patch `time`

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.directory import AssignmentFiles
from autograder.judge.explain.naming import MistakeBook, Unlearnt
from autograder.judge.guests import Guests, GuestSetup
from autograder.judge.rivals import judge_best
from autograder.judge.rules import permitting_given_code
from autograder.judge.solution import import_solution, read_solution
from autograder.model.assignment import ARGUMENTS_PART, Assignment, ExerciseKind
from autograder.model.judgement import Judgement
from autograder.model.work import Work
from autograder.sandbox.launch.link import Budget, Link
from autograder.source.catalogue import Catalogue, read_catalogue
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.fixtures import end_fixtures
from autograder.suites.functions import runs_beside
from autograder.suites.run import Fault, Run
from autograder.workers import soundness
from autograder.workers.job import Calibration, Job, WorkerSetup
from autograder.workers.lessons import Topics

_MAX_UNEQUAL_VALUES = 20  # for each check


class WorkerSuites:
    """Holds one assignment's checks and reference, and judges jobs with them."""

    def __init__(self, setup: WorkerSetup, files: AssignmentFiles, assignment: Assignment) -> None:
        self.setup = setup
        self._files = files
        self._solution = solution = read_solution(files.private, assignment)
        stubs = (path for path in assignment.handed_in if (files.public / path).is_file())
        self._starter = {path: read_text(files.public / path) for path in stubs}
        self.assignment = permitting_given_code(assignment, solution, self._starter)
        self._provided = {name: (files.public / name).read_bytes() for name in assignment.files}
        self._originals = tuple((files.public / name).resolve() for name in assignment.files)
        self._reference = import_solution(solution, assignment, files.public, files.private)
        self.checks: list[Check] = []
        self.calibration = Calibration()

    def read_mistakes(self) -> Catalogue:
        """Read the catalogue, which is too large to keep in a process that is forked so often."""
        return read_catalogue(self._files.mistakes, self.assignment)

    def accept(self, checks: list[Check]) -> None:
        """Take the collected checks. Raises GraderError if some points have no hidden check."""
        hidden = {(check.exercise, check.part) for check in checks if not check.public}
        for name, exercise in self.assignment.exercises.items():
            if not exercise.points and any(check.exercise == name for check in checks):
                continue  # public checks are enough for practice
            for part in set(exercise.parts or [""]) - {ARGUMENTS_PART}:
                if (name, part) not in hidden:
                    mark = f'exercise("{name}"' + (f', part="{part}")' if part else ")")
                    raise GraderError(
                        f"{self._files.hidden_suite} has no hidden check for `{name}`, so nothing "
                        f"decides its points. Add one marked @pytest.mark.{mark}."
                    )
        soundness.require_known_beside(checks, self.assignment)
        for check in checks:
            check.prepare(self.setup.seed)
        self.checks = checks

    def judge(
        self, job: Job, start: Callable[[], Link], start_for: Callable[[set[str]], Link]
    ) -> Judgement | Unlearnt:
        """Judge one job, or say which topics must be learnt before its mistakes can be named.

        Learning the mistakes takes a second, which right work need not wait for.
        """
        checks = self._checks_for(job)
        seed = self.setup.seed if job.seed is None else job.seed
        starter = tuple(self._starter.values())
        book = MistakeBook(starter, self.calibration.known, not self._files.mistakes.exists())
        setup = replace(
            self._guest_setup(start), start_for=start_for, may_hold=not self.setup.own_code
        )
        try:
            judgement = judge_best(job.work, setup, checks, book, seed=seed, seconds=job.seconds)
        except Unlearnt as unlearnt:
            return unlearnt
        if self.setup.own_code or not judgement.has_failures:
            return judgement
        from autograder.judge.explain.native import explain_exercises  # slow to import

        graded = job.work.as_graded(judgement)
        solutions = [source.text for source in (*self._solution.helpers, self._solution.main)]
        return explain_exercises(judgement, graded, setup, checks, solutions)

    def calibrate(self, start: Callable[[], Link], exercises: Collection[str]) -> Calibration:
        """Run these exercises' checks on the reference. One that it fails must cost no marks."""
        checks = [check for check in self.checks if check.exercise in exercises]
        runs, seconds = [], []
        try:
            soundness.require_rules_kept(self._solution, self.assignment)
            with self._guests(self._solution, start) as guests:
                for check in checks:
                    started = process_time()
                    runs.append(self._run(guests, check, Baseline()))
                    seconds.append(process_time() - started)
                    soundness.require_no_introspection(runs[-1], self.assignment)
                    if soundness.has_failed(runs[-1]):
                        raise Fault(self._explain(runs[-1], guests))
                guests.get().subject.keep_changes(False)
                soundness.require_evidence(runs, self._reference)
                baselines = map(partial(self._baseline, guests), runs, seconds)
                keys = (check.key for check in checks)
                return Calibration(baselines=dict(zip(keys, baselines, strict=True)))
        except Fault as fault:
            return Calibration(fault=str(fault))

    def learn_mistakes(
        self, start: Callable[[], Link], topics: list[str], entries: Topics
    ) -> Calibration:
        """Add the catalogue and these topics of known mistakes to the calibration.

        `entries` has what some exercises' own entries are known to do already.
        """
        from autograder.workers.mistake_trials import MistakeTrials

        def run(guests: Guests, check: Check, seconds: float) -> Run:
            return self._run(guests, check, self.calibration.baselines[check.key], seconds)

        load = partial(self._guests, start=start)
        trials = MistakeTrials(
            self.assignment, self._solution, self.read_mistakes(), self.checks, load, run
        )
        try:
            return replace(
                self.calibration, known=trials.learn(topics, self.calibration.known, entries)
            )
        except Fault as fault:
            return Calibration(fault=str(fault))

    def _checks_for(self, job: Job) -> list[Check]:
        scored = {check.exercise for check in self.checks if not check.public}
        checks = [
            replace(check, question=check.exercise) if check.exercise in job.unscored else check
            for check in self.checks
            if (not job.only or check.exercise in job.only)
            and not (job.hidden_only and check.public and check.exercise in scored)
        ]
        return checks + [
            replace(check, seed=seed, question=f"{seed} {check.part}")
            for seed in job.more_seeds
            for check in checks
            if not check.public
        ]

    def _baseline(self, guests: Guests, run: Run, seconds: float) -> Baseline:
        baseline = Baseline(run.skipped, run.oversight.showed_values, run.is_large, seconds=seconds)
        # A value is no expected answer if the check fails once an object is said to equal it.
        unequal = set()
        for value in sorted(run.oversight.compared_with)[:_MAX_UNEQUAL_VALUES]:
            end_fixtures(run.check.item.session)
            pretence = replace(baseline, pretends_to_equal=value)
            if self._run(guests, run.check, pretence).error is not None:
                unequal.add(value)
            guests.get().subject.keep_changes(False)
        return replace(baseline, unequal_values=frozenset(unequal))

    def _explain(self, run: Run, guests: Guests) -> str:
        if runs_beside(run.check.item, self.assignment):
            return (
                f"The reference fails {run.check.label}, which is listed under `beside`. Such a "
                "check cannot import the reference or run a script. Correct one or the other."
            )
        guests.get().subject.keep_changes(False)
        folder, seconds = guests.get().host.folder, self.assignment.seconds
        is_right = soundness.passes_in_one_process(
            run.check, self._reference, self.setup.seed, folder, seconds
        )
        says = soundness.explain_failure(run, passes_in_one_process=is_right)
        barred = [name for name in self.setup.barred_imports if name in sys.modules]
        if is_right and barred:
            says += (
                f" The course bars `{barred[0]}` from students' code. If this assignment needs it, "
                f'put `allowed_imports = ["{barred[0]}"]` at the top of assignment.toml.'
            )
        return says

    def _run(self, guests: Guests, check: Check, baseline: Baseline, seconds: float = 0) -> Run:
        guest = guests.get()
        guest.host.meter.budget = Budget(seconds or self.assignment.seconds)
        return guests.run(guest, check, self.setup.seed, baseline)

    def _guests(self, work: Work, start: Callable[[], Link]) -> closing[Guests]:
        program = CompiledWork(work, self.assignment.exercises)
        return closing(Guests(self._guest_setup(start), program))

    def _guest_setup(self, start: Callable[[], Link]) -> GuestSetup:
        assignment, scripts = self.assignment, self.assignment.of_kind(ExerciseKind.SCRIPT)
        return GuestSetup(
            assignment,
            start,
            reference={
                name: vars(self._reference)[name]
                for name in assignment.exercises
                if name not in scripts
            },
            starter=self._starter,
            provided=self._provided,
            barred=self.setup.barred_imports,
            originals=self._originals,
            baselines=self.calibration.baselines,
        )
