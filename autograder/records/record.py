"""Everything on record about one student and one assignment, and the grade that follows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from autograder.course.policy import Policy
from autograder.model.assignment import Assignment
from autograder.model.grade import (
    Grade,
    Hold,
    HoldKind,
    Lateness,
    Mark,
    Person,
    SlipBalance,
    Status,
)
from autograder.records.annotating import annotations_of, scored
from autograder.records.arrivals import contents_digest, oldest_first
from autograder.records.formats import (
    AnyDecision,
    CommentDecision,
    D,
    Deduction,
    Excusal,
    Extension,
    Grading,
    MarkDecision,
    Occasion,
    Selection,
    StoredJudgement,
    StoredSubmission,
    SubmissionResult,
    Total,
    Version,
    of_kind,
)
from autograder.records.group_names import GroupNames
from autograder.records.groups import Group
from autograder.records.holds import holds_on, open_doubts
from autograder.records.lateness import lateness_of
from autograder.records.marking import last_marks
from autograder.records.rubrics import Rubrics
from autograder.records.slip_days import balance_after
from autograder.records.store import Store, now


@dataclass(frozen=True)
class Record:
    """One student's record. In a group, the submissions and results are the whole group's."""

    assignment: Assignment
    policy: Policy
    scoring: str  # the digest of what scores depend on now
    store: Store
    person: Person
    group: Group
    submissions: list[StoredSubmission]  # as they arrived
    gradings: dict[str, Grading]  # by folder
    judgements: dict[str, StoredJudgement]  # by key
    logs: dict[str, list[AnyDecision]]  # by member, oldest first
    slip_days_of: Callable[[str], SlipBalance | None]  # a member's, before this assignment
    rubrics: Rubrics
    starter: Callable[[], dict[str, str]]  # reads the text that students were given

    @property
    def decisions(self) -> list[AnyDecision]:
        """The student's own log."""
        return self.logs[self.person.id]

    def after(self, entries: list[AnyDecision]) -> "Record":
        """Give the record as it will be once these entries are logged."""
        logs = self.logs | {self.person.id: [*self.decisions, *entries]}
        return replace(self, logs=logs) if entries else self

    def last(self, kind: type[D]) -> D | None:
        """Find the student's own latest decision of this kind."""
        return next((d for d in reversed(self.decisions) if isinstance(d, kind)), None)

    def shared(self, kind: type[D]) -> list[D]:
        """List the decisions of this kind about any member of the group, oldest first."""
        found = [entry for log in self.logs.values() for entry in of_kind(log, kind)]
        return sorted(found, key=lambda d: d.at) if len(self.logs) > 1 else found

    @property
    def due(self) -> datetime | None:
        """The student's own due date, with any extension."""
        extension, due = self.last(Extension), self.policy.due
        if extension and extension.until:
            return extension.until
        return due + timedelta(days=extension.days) if due and extension else due

    @cached_property
    def folders(self) -> dict[str, list[StoredSubmission]]:
        """The submissions by the id that they came under, as they arrived."""
        found: dict[str, list[StoredSubmission]] = {}
        for submission in self.submissions:
            found.setdefault(submission.origin.student, []).append(submission)
        return found

    @property
    def newest(self) -> int:
        """A number that rises whenever a submission arrives."""
        return sum(submissions[-1].number for submissions in self.folders.values())

    def number(self, submission: StoredSubmission) -> int:
        """Give the number by which `show` and `adjust --attempt` know a submission."""
        is_shared = len(self.folders) != 1
        return self.submissions.index(submission) + 1 if is_shared else submission.number

    def submission(self, folder: str, number: int | None) -> StoredSubmission | None:
        """Find a submission by the number that it is stored under."""
        return next((each for each in self.folders.get(folder, []) if each.number == number), None)

    @cached_property
    def selected(self) -> StoredSubmission | None:
        """The submission that staff chose."""
        choices = self.shared(Selection)
        if choices and choices[-1].newest == self.newest:
            return self.submission(choices[-1].folder, choices[-1].submission)
        return None

    @cached_property
    def candidates(self) -> list[StoredSubmission]:
        """The submissions that may count, and so need grading, oldest first."""
        if self.selected:
            return [self.selected]
        spans = {"latest": slice(-1, None), "first": slice(1), "best": slice(None)}
        span = spans[self.policy.rules.counts]
        return [each for series in self._by_sender() for each in oldest_first(series)[span]]

    def _by_sender(self) -> list[list[StoredSubmission]]:
        """Sort the submissions into one series for each sender.

        Work in the group's own name is one series, whichever member's id Canvas gave it.
        """
        names = GroupNames([self.group.name])
        found: dict[str, list[StoredSubmission]] = {}
        for submission in self.submissions:
            is_the_groups = bool(self.group.name) and names.of(submission.origin) == self.group.name
            sender = "" if is_the_groups else submission.origin.student
            found.setdefault(sender, []).append(submission)
        return list(found.values())

    @cached_property
    def counted(self) -> StoredSubmission | None:
        """The submission that the grade is for."""
        return self.best_of(self.candidates)

    def best_of(self, submissions: list[StoredSubmission]) -> StoredSubmission | None:
        """Choose the submission with the best score after lateness.

        One whose score is still unknown could be the best, so it is chosen, and holds the grade.
        """

        def rank(submission: StoredSubmission) -> tuple[bool, float, bool, int]:
            """Rank by an unknown score, the score, being on time, and then fewer slip days."""
            stored, late = self.judgement_of(submission), self.lateness(submission)
            if stored is None:
                result = self.result_of(submission)
                return (
                    self.awaits_grading(submission) or bool(result and result.fault),
                    -1,
                    False,
                    0,
                )
            score = round(stored.judgement.score * (1 - (late.share if late else 0)), 9)
            used = late.slip_days if late else 0
            return bool(open_doubts(self, submission)), score, not late, -used

        if len(submissions) == 1:
            return submissions[0]
        return max(reversed(submissions), key=rank, default=None)

    def result_of(self, submission: StoredSubmission | None) -> SubmissionResult | None:
        """Give what came of a submission when it was last graded, if it has been."""
        if submission is None:
            return None
        return self.gradings[submission.origin.student].results.get(submission.number)

    def awaits_grading(self, submission: StoredSubmission) -> bool:
        """Say whether a submission has no result, or its judgement has been lost."""
        result = self.result_of(submission)
        return result is None or (
            bool(result.judgement_key) and result.judgement_key not in self.judgements
        )

    def judgement_of(self, submission: StoredSubmission | None) -> StoredJudgement | None:
        """Give the source and the results of a submission, if it has been judged."""
        result = self.result_of(submission)
        return self.judgements.get(result.judgement_key) if result else None

    @property
    def attempt(self) -> StoredJudgement | None:
        """The stored judgement of the submission that counts."""
        return self.judgement_of(self.counted)

    def lateness(self, submission: StoredSubmission) -> Lateness | None:
        """Say how late a submission is for this student, and what it costs after slip days."""
        key = submission.origin.student, submission.number
        if key not in self._known_lateness:
            late = lateness_of(self, submission)
            if late and late.days and self.slip_days_before:
                late = self.policy.lateness(late.days, self.due, self.slip_days_before.left)
            self._known_lateness[key] = late
        return self._known_lateness[key]

    @cached_property
    def _known_lateness(self) -> dict[tuple[str, int], Lateness | None]:
        return {}

    @cached_property
    def slip_days_before(self) -> SlipBalance | None:
        """The slip days that earlier assignments have left the student. None if they get none."""
        return self.slip_days_of(self.person.id)

    def version_of(self, submission: StoredSubmission | None) -> Version:
        """Name the work in a submission, so that it can be compared with other work later."""
        if submission is None:
            return Version()
        result = self.result_of(submission)
        key = result.judgement_key if result else ""
        return Version(contents_digest(submission), submission.origin.student, key)

    @cached_property
    def version(self) -> Version:
        """The work that counts."""
        return self.version_of(self.counted)

    @cached_property
    def automatic(self) -> dict[str, float]:
        """The score that the checks gave each exercise."""
        exercises = self.attempt.judgement.exercises if self.attempt else []
        return {exercise.name: exercise.score for exercise in exercises}

    @cached_property
    def points(self) -> dict[str, float]:
        """What each exercise and question is worth."""
        return {name: item.points for name, item in self.assignment.items.items()}

    def occasion(self, item: str | None) -> Occasion:
        """Describe what a mark entered now is for: one item, or with None the whole work."""
        if item is not None:
            return Occasion(self.version, self.points[item], self.automatic.get(item))
        judgement = self.attempt.judgement if self.attempt else None
        trusted = judgement.score if judgement and not judgement.doubts else None
        return Occasion(self.version, self.assignment.max_score, trusted)

    @cached_property
    def marks(self) -> dict[str, MarkDecision]:
        """The entry that stands for each item that has a mark, with its rubric's score."""
        last = last_marks(self.decisions)
        entries = (scored(self, last[item]) for item in self.points if item in last)
        return {entry.item: entry for entry in entries if entry.mark != Mark()}

    @property
    def total(self) -> Total | None:
        """The score by hand for the whole work."""
        total = self.last(Total)
        return total if total and total.score is not None else None

    @property
    def is_excused(self) -> bool:
        """Whether staff have ruled that the assignment does not count for this student."""
        excusal = self.last(Excusal)
        return bool(excusal and excusal.excused)

    @property
    def deduction(self) -> Deduction | None:
        """The deduction from the whole work."""
        deduction = self.last(Deduction)
        return deduction if deduction and deduction.points else None

    @property
    def is_marked_by_hand(self) -> bool:
        """Whether staff have given every point that the checks would give."""
        given = {item for item, entry in self.marks.items() if entry.score is not None}
        return bool(self.total) or given >= self.assignment.exercises.keys()

    @cached_property
    def holds(self) -> list[Hold]:
        """Every reason why the grade cannot be given out."""
        return holds_on(self)

    @cached_property
    def grade(self) -> Grade:
        """What the student gets, held if there is any reason to doubt it."""
        return self._without_doubt().held_by(self.holds)

    def as_last_graded(self) -> Grade:
        """Give the grade from before new work arrived or a regrade fell due."""
        graded = [each for each in self.submissions if not self.awaits_grading(each)]
        record = replace(self, submissions=graded)
        holds = [hold for hold in record.holds if hold.kind is not HoldKind.REGRADE]
        return record._without_doubt().held_by(holds)

    def _without_doubt(self) -> Grade:
        counted, comment, total = self.counted, self.last(CommentDecision), self.total
        result, deduction = self.result_of(counted), self.deduction
        status = Status.GRADED if counted or self.is_marked_by_hand else Status.MISSING
        status = Status.EXCUSED if self.is_excused else status
        return Grade(
            self.assignment,
            self.person,
            status,
            origin=counted.origin if counted else None,
            judgement=self.attempt.judgement if self.attempt and not total else None,
            repairs=result.repairs if result else [],
            ignored=result.ignored if result else [],
            marks={item: self.in_effect(entry) for item, entry in self.marks.items()},
            annotations=annotations_of(self),
            lateness=self.lateness(counted) if counted and not self.is_excused else None,
            comment=comment.comment if comment else "",
            total=total.score if total else None,
            group=self.group.name,
            partners=tuple(other for other in self.group.members if other.id != self.person.id),
            is_overdue=status is Status.MISSING and self.policy.is_past(self.due, now()),
            deduction=deduction.points if deduction else 0,
            deduction_comment=deduction.comment if deduction else "",
            slip_balance=balance_after(self),
        )

    def in_effect(self, entry: MarkDecision) -> Mark:
        """Give the mark as it counts. One that raised a score yields to a higher automatic one."""
        then, today = entry.occasion.automatic, self.automatic.get(entry.item)
        if entry.score is None or then is None or today is None:
            return entry.mark
        return replace(entry.mark, score=None) if then < entry.score < today else entry.mark
