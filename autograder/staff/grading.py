"""Grades a class: what is new or changed is judged, and each result is kept as it comes."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec.structs import replace as amended

from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.model.judgement import Judgement
from autograder.model.submission import Submission
from autograder.model.work import Work
from autograder.nbgrader.opening import open_class, open_records, rehearse
from autograder.records.basis import current_basis
from autograder.records.class_records import ClassRecords
from autograder.records.formats import Grading, StoredJudgement, StoredSubmission, SubmissionResult
from autograder.records.record import Record
from autograder.records.store import judgement_key, now
from autograder.staff.collecting import collect
from autograder.staff.pools import Options, open_pool
from autograder.staff.publishing import Publisher
from autograder.staff.summary import Summary
from autograder.workers.job import Job
from autograder.workers.pool import Pool

# Told how many students are done, and of how many.
Progress = Callable[[int, int], None]

_USUAL = Options()


def grade(
    course: Course,
    name: str,
    submissions: Iterable[Submission] = (),
    options: Options = _USUAL,
    progress: Progress = lambda done, total: None,
    pool: Pool | None = None,
) -> Summary:
    """Collect `submissions`, grade the class, and write its pages and the gradebook.

    `pool` is one that the caller has opened, and will close.
    """
    course.assignment(name)  # before the name is used in a path
    with ExitStack() as stack:
        disk = stack.enter_context(rehearse(course)) if options.dry_run else open_records(course)
        stack.enter_context(disk.writing(name))
        collected = collect(course, name, submissions, disk)
        class_records = open_class(course, name, disk)
        summary = Summary(class_records.assignment, collected, options.dry_run)
        if not class_records.people:
            raise GraderError(
                f"Nothing has been collected for {name}. "
                f"Name a folder or zip, as in `grader grade {name} SOURCE`, "
                f"or take in the nbgrader exchange with `grader collect {name}`."
            )
        _Run(class_records, options, summary, progress, stack, pool).grade_everyone()
    summary.students.sort(key=lambda grade: grade.person.id)
    summary.changes.sort(key=lambda change: change.student)
    return summary


@dataclass
class _Pending:
    """The progress through a run of one student, or of one group."""

    record: Record
    results: dict[StoredSubmission, SubmissionResult] = field(default_factory=dict)
    judgements: dict[str, StoredJudgement] = field(default_factory=dict)  # by key
    waiting_for: set[str] = field(default_factory=set)  # judgements' keys
    judged: bool = False


class _Run:
    """One run of `grade`. Only this thread writes, and few students are in memory at once."""

    def __init__(
        self,
        class_records: ClassRecords,
        options: Options,
        summary: Summary,
        progress: Progress,
        cleanup: ExitStack,
        pool: Pool | None,
    ) -> None:
        self.class_records, self.assignment = class_records, class_records.assignment
        self.store, self.course = class_records.store, class_records.course
        self.options, self.summary = options, summary
        self.progress, self.cleanup = progress, cleanup
        self.basis = current_basis(self.course, self.assignment, confined=options.confined)
        self.output = None if options.dry_run else Publisher(class_records)
        self.pool = pool
        self.running: dict[Future[Judgement], tuple[_Pending, str, Work]] = {}

    def grade_everyone(self) -> None:
        self.progress(0, len(self.class_records.people))
        self.class_records.keep_groups()
        for group in self.class_records.groups:
            self._begin(_Pending(self.class_records.record(group.members[0].id)))
            # Enough are queued that no worker waits while this thread writes.
            self._take_results(leave=2 * self.pool.width + 1 if self.pool else 0)
        if self.running and self.output:
            self.output.prepare()  # now, while there is only waiting to do
        self._take_results(leave=0)
        if self.output:
            self.output.finish()

    def _begin(self, pending: _Pending) -> None:
        record = pending.record
        for submission in record.candidates:
            result = record.result_of(submission)
            current = result and result.basis == self.basis and not result.fault
            if self.options.force or not current or record.awaits_grading(submission):
                self._examine(pending, submission)
        if not pending.waiting_for:
            self._finish(pending)

    def _examine(self, pending: _Pending, submission: StoredSubmission) -> None:
        from autograder.intake.choose import find_work

        choice = find_work(self.store.submission(submission), self.assignment, self._starter)
        work = digest(choice.work.identity if choice.work else submission.files)
        key = judgement_key(work, self.basis) if choice.work else ""
        pending.results[submission] = SubmissionResult(
            self.basis, work, key, choice.held, "", choice.repairs, choice.ignored, choice.is_stub
        )
        if not choice.work or key in pending.waiting_for:
            return
        folders = () if self.options.force else pending.record.folders
        stored = next(filter(None, (self.store.judgement(folder, key) for folder in folders)), None)
        if stored:
            pending.judgements[key] = stored
        else:
            pending.waiting_for.add(key)
            self.running[self._started_pool().submit(Job(choice.work))] = pending, key, choice.work

    def _take_results(self, *, leave: int) -> None:
        """Keep every result that is ready, and wait until at most `leave` are outstanding."""
        while self.running:
            timeout = None if len(self.running) > leave else 0
            done, _ = wait(self.running, timeout, FIRST_COMPLETED)
            if not done:
                return
            for future in done:
                self._keep(*self.running.pop(future), future.result())

    def _keep(self, pending: _Pending, key: str, work: Work, judgement: Judgement) -> None:
        if judgement.fault:
            for submission, result in pending.results.items():
                if result.judgement_key == key:
                    faulty = amended(result, judgement_key="", fault=judgement.fault)
                    pending.results[submission] = faulty
        else:
            graded = work.as_graded(judgement)
            pending.judgements[key] = StoredJudgement(self.basis, graded, judgement, now())
            pending.judged = True
        pending.waiting_for.remove(key)
        if not pending.waiting_for:
            self._finish(pending)

    def _finish(self, pending: _Pending) -> None:
        old = pending.record
        new = replace(
            old, gradings=self._store(pending), judgements=old.judgements | pending.judgements
        )
        for person in old.group.members:
            record = replace(new, person=person)
            if self.output:
                self.output.add(record)
            if pending.results:
                self.summary.compare(replace(old, person=person).as_last_graded(), record.grade)
            self.summary.add(record, judged=pending.judged and person == old.person)
            self.progress(len(self.summary.students), len(self.class_records.people))

    def _store(self, pending: _Pending) -> dict[str, Grading]:
        """Write each new result in its submission's folder, and give every folder's results."""
        gradings = dict(pending.record.gradings)
        for submission, result in pending.results.items():
            folder, key = submission.origin.student, result.judgement_key
            if key and self.store.judgement(folder, key) != pending.judgements[key]:
                self.store.add_judgement(folder, key, pending.judgements[key])
            gradings[folder] = Grading(gradings[folder].results | {submission.number: result})
        for folder, grading in gradings.items():
            if grading != pending.record.gradings[folder]:
                self.store.set_grading(folder, grading)
        return gradings

    @cached_property
    def _starter(self) -> dict[str, str]:
        return starter_files(self.course, self.assignment)

    def _started_pool(self) -> Pool:
        if self.pool is None:
            self.pool = open_pool(self.course, self.assignment.name, self.options)
            self.cleanup.callback(self.pool.close)
        return self.pool
