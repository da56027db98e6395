"""Grades a class: what is new or changed is judged, and each result is kept as it comes."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace as amended

from autograder.course import Course
from autograder.errors import GraderError
from autograder.files import read_text
from autograder.grading.batch_output import Output
from autograder.grading.batch_pool import LocalPool, Pool, usable_cores
from autograder.grading.batch_summary import Summary
from autograder.grading.job import Job, Setup
from autograder.records.basis import current_basis
from autograder.records.case import Case
from autograder.records.collecting import receive
from autograder.records.disk import Disk, Rehearsal
from autograder.records.formats import Attempt, Outcome, Receipt, digest
from autograder.records.standings import Register
from autograder.records.store import attempt_key, now
from autograder.results import Judgement
from autograder.submission import HandIn
from autograder.work import Work

# Told how many students are done, and of how many.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    dry_run: bool = False
    scheduler: str | None = None
    confined: bool = True
    unreadable: tuple[Path, ...] = ()  # such as the download, which holds everyone's work


def grade(
    course: Course,
    name: str,
    hand_ins: Iterable[HandIn] = (),
    options: Options = Options(),
    progress: Progress = lambda done, total: None,
) -> Summary:
    """Collect `hand_ins`, grade the class, and write its pages and the gradebook."""
    course.assignment(name)  # before the name is used in a path
    with ExitStack() as stack:
        disk = stack.enter_context(Rehearsal.of(course)) if options.dry_run else Disk(course)
        if not options.dry_run:
            stack.enter_context(disk.writing(name))
        register = Register(course, name, disk)
        summary = Summary(register.assignment, receive(register.store, hand_ins), options.dry_run)
        if not register.people:
            raise GraderError(
                f"Nothing has been collected for {name}. "
                f"Name a folder or zip, as in `grader grade {name} SOURCE`, "
                f"or take in the nbgrader exchange with `grader collect {name}`."
            )
        _Run(register, options, summary, progress, stack).grade_everyone()
    summary.students.sort(key=lambda standing: standing.person.id)
    summary.changes.sort(key=lambda change: change.student)
    return summary


@dataclass
class _Student:
    """One student's progress through a run."""

    case: Case
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    attempts: dict[int, Attempt] = field(default_factory=dict)
    waiting_for: set[str] = field(default_factory=set)  # attempt keys
    judged: bool = False


class _Run:
    """Only this thread writes. Few students are in memory at once, however large the class."""

    def __init__(
        self,
        register: Register,
        options: Options,
        summary: Summary,
        progress: Progress,
        cleanup: ExitStack,
    ) -> None:
        self.register, self.store, self.course = register, register.store, register.course
        self.options, self.summary = options, summary
        self.progress, self.cleanup = progress, cleanup
        self.basis = current_basis(self.course, register.assignment, confined=options.confined)
        self.on_record = Register(self.course, register.assignment.name)
        self.output = None if options.dry_run else Output(register)
        self.pool: Pool | None = None
        self.running: dict[Future[Judgement], tuple[_Student, str, Work]] = {}

    def grade_everyone(self) -> None:
        self.progress(0, len(self.register.people))
        for case in self.register.cases():
            self._begin(_Student(case))
            # Enough are queued that no worker waits while this thread writes.
            self._take_results(leave=2 * self.pool.width + 1 if self.pool else 0)
        self._take_results(leave=0)
        if self.output:
            self.output.finish()

    def _begin(self, student: _Student) -> None:
        case = student.case
        for receipt in case.candidates:
            outcome = case.outcome(receipt)
            current = outcome and outcome.basis == self.basis and not outcome.fault
            if not current or case.awaits_grading(receipt):
                self._examine(student, receipt)
        if not student.waiting_for:
            self._finish(student)

    def _examine(self, student: _Student, receipt: Receipt) -> None:
        from autograder.intake.choose import find_work

        choice = find_work(self.store.hand_in(receipt), self.register.assignment, self._stub)
        work = digest(choice.work or receipt.files)
        key = attempt_key(work, self.basis) if choice.work else ""
        student.outcomes[receipt.number] = Outcome(
            self.basis, work, key, choice.held, "", choice.repairs, choice.ignored
        )
        if attempt := self.store.attempt(student.case.person.id, key):
            student.attempts[receipt.number] = attempt
        elif choice.work and key not in student.waiting_for:
            student.waiting_for.add(key)
            self.running[self._started_pool().submit(Job(choice.work))] = student, key, choice.work

    def _take_results(self, *, leave: int) -> None:
        """Keep every result that is ready, and wait until at most `leave` are outstanding."""
        while self.running:
            timeout = None if len(self.running) > leave else 0
            done, _ = wait(self.running, timeout, FIRST_COMPLETED)
            if not done:
                return
            for future in done:
                self._keep(*self.running.pop(future), future.result())

    def _keep(self, student: _Student, key: str, work: Work, judgement: Judgement) -> None:
        numbers = [number for number, outcome in student.outcomes.items() if outcome.attempt == key]
        if judgement.fault:
            for n in numbers:
                student.outcomes[n] = amended(
                    student.outcomes[n], attempt="", fault=judgement.fault
                )
        else:
            attempt = Attempt(self.basis, work, judgement, now())
            self.store.add_attempt(student.case.person.id, key, attempt)
            student.attempts |= dict.fromkeys(numbers, attempt)
            student.judged = True
        student.waiting_for.remove(key)
        if not student.waiting_for:
            self._finish(student)

    def _finish(self, student: _Student) -> None:
        old = student.case
        attempts = {n: attempt for n, attempt in old.attempts.items() if n not in student.outcomes}
        grading = amended(old.grading, outcomes=old.grading.outcomes | student.outcomes)
        case = replace(old, grading=grading, attempts=attempts | student.attempts)
        case = self.register.settle(case)
        if self.output:
            self.output.add(case)
        else:
            known = case.person.id in self.on_record.people
            before = self.on_record.case(case.person.id).standing if known else None
            self.summary.compare(before, case.standing)
        self.summary.add(case, judged=student.judged)
        self.progress(len(self.summary.students), len(self.register.people))

    @cached_property
    def _stub(self) -> str:
        files = self.course.files(self.register.assignment.name)
        if not files.stub.is_file():
            raise GraderError(f"{files.stub} is missing. Make it with `grader build {files.name}`.")
        return read_text(files.stub)

    def _started_pool(self) -> Pool:
        if self.pool is None:
            options = self.options
            setup = Setup.of(self.course, self.register.assignment.name, confined=options.confined)
            unreadable = (self.course.root, *options.unreadable)
            setup = replace(setup, unreadable=tuple(str(path.resolve()) for path in unreadable))
            if options.scheduler:
                from autograder.grading.cluster import ClusterPool

                self.pool = ClusterPool(options.scheduler, self.course, setup)
            else:
                self.pool = LocalPool(setup, options.jobs or usable_cores())
            self.cleanup.callback(self.pool.close)
        return self.pool
