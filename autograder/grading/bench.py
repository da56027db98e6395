"""An assignment set up for judging: its suites, its reference and what its mistakes do."""

import contextlib
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing
from types import ModuleType
from typing import Any

from autograder.assignment import ARGUMENTS_PART, Assignment
from autograder.checks.disclosure import Fault, disclose
from autograder.checks.run import Run, Student, run_check
from autograder.checks.suite import Check
from autograder.course import AssignmentFiles
from autograder.errors import GraderError
from autograder.grading.catalogue import read_catalogue, read_source_file
from autograder.grading.diagnosis import KnownMistake, behaviour
from autograder.grading.job import Calibration, Job, Setup
from autograder.grading.judge import judge
from autograder.grading.loading import Facilities, Guests
from autograder.intake.program import Program
from autograder.results import Judgement, Verdict
from autograder.sandbox.host import Budget, Link, Stopped
from autograder.work import Work


class Bench:
    def __init__(self, setup: Setup, files: AssignmentFiles, assignment: Assignment) -> None:
        self._setup = setup
        self._files = files
        self._assignment = assignment
        self._source = read_source_file(files.reference)[0]
        self._mistakes = read_catalogue(files.mistakes, assignment)
        self._provided = {name: (files.public / name).read_bytes() for name in assignment.files}
        self._reference = self._import_reference()
        self.checks: list[Check] = []
        self.calibration = Calibration()

    def accept(self, checks: list[Check]) -> None:
        hidden = {(check.exercise, check.part) for check in checks if not check.public}
        for name, exercise in self._assignment.exercises.items():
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

    def judge(self, job: Job, start: Callable[[], Link]) -> Judgement:
        if self.calibration.fault:
            return Judgement(fault=self.calibration.fault)
        checks = [
            check
            for check in self.checks
            if (not job.only or check.exercise in job.only)
            and not (job.hidden_only and check.public)
        ]
        seed = self._setup.seed if job.seed is None else job.seed
        known, facilities = self.calibration.known, self._facilities(start)
        return judge(job.work, facilities, checks, known, seed=seed, seconds=job.seconds)

    def calibrate(self, start: Callable[[], Link]) -> Calibration:
        """A check that the reference fails is at fault itself, and must not cost anyone marks."""
        try:
            with self._guests(self._source, start) as guests:
                for check in self.checks:
                    self._blame(self._run(guests, check, {}))
            known = []
            with self._guests(self._mistakes.beside(self._source), start) as guests:
                for entry in self._mistakes.entries:
                    probes = [c for c in self.checks if c.public and c.exercise == entry.exercise]
                    runs = [self._run(guests, c, {entry.exercise: entry.name}) for c in probes]
                    seen = behaviour(
                        [disclose(r, lambda _: None, {}) for r in runs if not r.skipped]
                    )
                    known.append(
                        KnownMistake(entry.exercise, entry.id, entry.says, entry.nudge, seen)
                    )
        except Fault as fault:
            return Calibration(fault=str(fault))
        return Calibration(known)

    def _run(self, guests: Guests, check: Check, replaced: dict[str, str]) -> Run:
        loaded = guests.get()
        loaded.host.budget = Budget(self._assignment.seconds)
        swapped = {name: loaded.host.request("get", (by,), {}) for name, by in replaced.items()}
        student = Student(loaded.host, loaded.functions | swapped)
        exercise = self._assignment.exercises[check.exercise]
        return run_check(check, exercise, loaded.host, student, self._setup.seed)

    def _blame(self, run: Run) -> None:
        item = run.check.item
        if run.error and not run.skipped:
            why = traceback.format_exception_only(run.error)[-1].strip().split("\n")[0]
            why = why.replace("autograder.checks.expect.Mismatch: ", "")
        elif any(call.changed for call in run.calls):
            why = "it changes an argument (if it is meant to, set `changes_arguments = true`)"
        else:
            return
        raise Fault(
            f"The reference fails {item.path.name}, {item.name}: {why.rstrip('.')}. "
            "Correct the check or the reference."
        )

    def _guests(self, source: str, start: Callable[[], Link]) -> closing[Guests]:
        program = Program(Work.of(self._assignment.name, source), self._assignment.exercises)
        return closing(Guests(self._facilities(start), program))

    def _facilities(self, start: Callable[[], Link]) -> Facilities:
        barred = self._setup.barred_imports
        return Facilities(self._assignment, start, self._reference, self._provided, barred)

    def _import_reference(self) -> dict[str, Callable[..., Any]]:
        path, name = self._files.reference, self._assignment.name
        sys.path.append(str(self._files.public))
        sys.modules[name] = module = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(self._source, path, "exec"), vars(module))
        except Exception as error:
            raise GraderError(f"{path} fails on import with {error!r}. Correct it.") from None
        for exercise in self._assignment.exercises:
            if not callable(vars(module).get(exercise)):
                raise GraderError(f"{path} does not define `{exercise}`. Add it, or unlist it.")
        seconds = self._assignment.seconds
        return {name: _limited(vars(module)[name], seconds) for name in self._assignment.exercises}


def _limited(function: Callable[..., Any], seconds: float) -> Callable[..., Any]:
    """The student chooses a stand-in's arguments, and may ask it for a trillion steps."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with _cpu_limit(seconds):
            return function(*args, **kwargs)

    return function if sys.platform == "win32" else call


@contextlib.contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    if signal.getsignal(signal.SIGPROF) is not _out_of_time:
        signal.signal(signal.SIGPROF, _out_of_time)
    outer = signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)


def _out_of_time(*_: object) -> None:
    raise Stopped(Verdict.TIMEOUT, "It ran out of time: it asks for far too much work.")
