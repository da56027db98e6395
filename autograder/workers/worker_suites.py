"""An assignment set up for judging: its suites, its reference and what its mistakes do."""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import process_time  # a check may patch `time`

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.directory import AssignmentFiles
from autograder.judge.explain.diagnosis import KnownMistake, behaviour
from autograder.judge.guests import Guests, GuestSetup
from autograder.judge.rivals import judge_best
from autograder.judge.rules import permitting_given_code
from autograder.judge.solution import import_solution, read_solution, with_entries, with_text
from autograder.model.assignment import ARGUMENTS_PART, Assignment, ExerciseKind
from autograder.model.judgement import Judgement
from autograder.model.work import Work
from autograder.sandbox.launch.link import Budget, Link
from autograder.source.catalogue import CatalogueEntry, read_catalogue
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.fixtures import end_fixtures
from autograder.suites.run import Fault, Run
from autograder.workers import soundness
from autograder.workers.job import Calibration, Job, WorkerSetup

_LARGE_MESSAGE_BYTES = 1 << 18
_MAX_UNEQUAL_VALUES = 20  # for each check


class WorkerSuites:
    """Holds one assignment's checks and reference, and judges jobs with them."""

    def __init__(self, setup: WorkerSetup, files: AssignmentFiles, assignment: Assignment) -> None:
        self._setup = setup
        self._files = files
        self._solution = solution = read_solution(files.private, assignment)
        stubs = (path for path in assignment.handed_in if (files.public / path).is_file())
        self._starter = {path: read_text(files.public / path) for path in stubs}
        self._assignment = permitting_given_code(assignment, solution, self._starter)
        self._mistakes = read_catalogue(files.mistakes, assignment)
        self._provided = {name: (files.public / name).read_bytes() for name in assignment.files}
        self._originals = tuple((files.public / name).resolve() for name in assignment.files)
        self._reference = import_solution(solution, assignment, files.public, files.private)
        self.checks: list[Check] = []
        self.calibration = Calibration()

    def accept(self, checks: list[Check]) -> None:
        """Take the collected checks. Raises GraderError if some points have no hidden check."""
        hidden = {(check.exercise, check.part) for check in checks if not check.public}
        for name, exercise in self._assignment.exercises.items():
            if not exercise.points and any(check.exercise == name for check in checks):
                continue  # public checks are enough for practice
            for part in set(exercise.parts or [""]) - {ARGUMENTS_PART}:
                if (name, part) not in hidden:
                    mark = f'exercise("{name}"' + (f', part="{part}")' if part else ")")
                    raise GraderError(
                        f"{self._files.hidden_suite} has no hidden check for `{name}`, so nothing "
                        f"decides its points. Add one marked @pytest.mark.{mark}."
                    )
        for check in checks:
            check.prepare(self._setup.seed)
        self.checks = checks

    def judge(
        self, job: Job, start: Callable[[], Link], start_for: Callable[[set[str]], Link]
    ) -> Judgement | None:
        """Judge one job. Gives None if it has a mistake to name, and none is known yet.

        Learning the mistakes takes a second, which right work need not wait for.
        """
        scored = {check.exercise for check in self.checks if not check.public}
        checks = [
            check
            for check in self.checks
            if (not job.only or check.exercise in job.only)
            and not (job.hidden_only and check.public and check.exercise in scored)
        ]
        hidden = [check for check in checks if not check.public]
        checks += [replace(check, seed=seed) for seed in job.more_seeds for check in hidden]
        seed = self._setup.seed if job.seed is None else job.seed
        known = self.calibration.known
        setup = replace(self._guest_setup(start), start_for=start_for)
        judgement = judge_best(job.work, setup, checks, known or [], seed=seed, seconds=job.seconds)
        to_name = any(any(behaviour(result.checks)) for result in judgement.exercises)
        if to_name and known is None and self._mistakes.entries:
            return None
        if self._setup.own_code or not judgement.has_failures:
            return judgement
        from autograder.judge.explain.native import explain_exercises  # slow to import

        graded = job.work.as_graded(judgement)
        solutions = [source.text for source in (*self._solution.helpers, self._solution.main)]
        return explain_exercises(judgement, graded, setup, checks, solutions)

    def calibrate(self, start: Callable[[], Link]) -> Calibration:
        """Run every check on the reference. One that it fails must not cost anyone marks."""
        runs, seconds = [], []
        try:
            soundness.require_rules_kept(self._solution, self._assignment)
            with self._guests(self._solution, start) as guests:
                for check in self.checks:
                    started = process_time()
                    runs.append(self._run(guests, check, {}, Baseline()))
                    seconds.append(process_time() - started)
                    if soundness.has_failed(runs[-1]):
                        raise Fault(self._explain(runs[-1], guests))
                guests.get().subject.keep_changes(False)
                soundness.require_evidence(runs, self._reference)
                baselines = map(partial(self._baseline, guests), runs, seconds)
                keys = (check.key for check in self.checks)
                return Calibration(baselines=dict(zip(keys, baselines, strict=True)))
        except Fault as fault:
            return Calibration(fault=str(fault))

    def learn_mistakes(self, start: Callable[[], Link]) -> Calibration:
        """Add to the calibration what each known mistake does on the public checks."""
        try:
            return replace(self.calibration, known=self._try_mistakes(start))
        except Fault as fault:
            return Calibration(fault=str(fault))

    def _baseline(self, guests: Guests, run: Run, seconds: float) -> Baseline:
        is_large = run.largest_message > _LARGE_MESSAGE_BYTES
        baseline = Baseline(run.skipped, run.oversight.showed_values, is_large, seconds=seconds)
        # A value is no expected answer if the check fails once an object is said to equal it.
        unequal = set()
        for value in sorted(run.oversight.compared_with)[:_MAX_UNEQUAL_VALUES]:
            end_fixtures(run.check.item.session)
            pretence = replace(baseline, pretends_to_equal=value)
            if self._run(guests, run.check, {}, pretence).error is not None:
                unequal.add(value)
            guests.get().subject.keep_changes(False)
        return replace(baseline, unequal_values=frozenset(unequal))

    def _explain(self, run: Run, guests: Guests) -> str:
        guests.get().subject.keep_changes(False)
        folder, seconds = guests.get().host.folder, self._assignment.seconds
        is_right = soundness.passes_in_one_process(
            run.check, self._reference, self._setup.seed, folder, seconds
        )
        says = soundness.explain_failure(run, passes_in_one_process=is_right)
        barred = [name for name in self._setup.barred_imports if name in sys.modules]
        if is_right and barred:
            says += (
                f" The course bars `{barred[0]}` from students' code. If this assignment needs it, "
                f'put `allowed_imports = ["{barred[0]}"]` at the top of assignment.toml.'
            )
        return says

    def _try_mistakes(self, start: Callable[[], Link]) -> list[KnownMistake]:
        solution, assignment, mistakes = self._solution, self._assignment, self._mistakes
        if assignment.has_only_definitions:  # so that one guest can hold them all
            every = with_text(solution, solution.main.name, mistakes.beside(solution.main.text))
            with self._guests(every, start) as guests:
                return [self._learn(guests, e, {e.exercise: e.name}) for e in mistakes.entries]
        known = []
        for entry in mistakes.entries:
            with self._guests(with_entries(solution, assignment, mistakes, [entry]), start) as one:
                known.append(self._learn(one, entry, {}))
        return known

    def _learn(self, guests: Guests, entry: CatalogueEntry, wrong: dict[str, str]) -> KnownMistake:
        probes = [c for c in self.checks if c.public and c.exercise == entry.exercise]
        runs = [self._run(guests, c, wrong, self.calibration.baselines[c.key]) for c in probes]
        seen = behaviour([disclose(r, lambda _: None, {}) for r in runs if not r.skipped])
        end_fixtures(self.checks[0].item.session)
        guests.get().subject.keep_changes(False)
        return KnownMistake(entry.exercise, entry.id, entry.says, entry.nudge, seen)

    def _run(
        self, guests: Guests, check: Check, replaced: dict[str, str], baseline: Baseline
    ) -> Run:
        guest = guests.get()
        guest.host.meter.budget = Budget(self._assignment.seconds)
        if replaced:
            swapped = {name: guest.host.command("get", by) for name, by in replaced.items()}
            guest.subject.offer(guest.functions | swapped)
        return guests.run(guest, check, self._setup.seed, baseline)

    def _guests(self, work: Work, start: Callable[[], Link]) -> closing[Guests]:
        program = CompiledWork(work, self._assignment.exercises)
        return closing(Guests(self._guest_setup(start), program))

    def _guest_setup(self, start: Callable[[], Link]) -> GuestSetup:
        assignment, scripts = self._assignment, self._assignment.of_kind(ExerciseKind.SCRIPT)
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
            barred=self._setup.barred_imports,
            originals=self._originals,
            baselines=self.calibration.baselines,
        )
