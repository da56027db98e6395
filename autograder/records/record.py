"""Everything on record about one student and one assignment, and the standing that follows."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from autograder.course.policy import Policy
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, HoldKind, Lateness, Mark, Person, Status
from autograder.records.arrivals import contents_digest, oldest_first
from autograder.records.formats import (
    AnyDecision,
    CommentDecision,
    D,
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
from autograder.records.store import Store


@dataclass(frozen=True)
class Record:
    """One student's record. In a group, the hand-ins and their results are the whole group's."""

    assignment: Assignment
    policy: Policy
    scoring: str  # the digest of what scores depend on now
    store: Store
    person: Person
    group: Group
    submissions: list[StoredSubmission]  # as they arrived
    gradings: dict[str, Grading]  # by folder
    attempts: dict[str, StoredJudgement]  # by key
    logs: dict[str, list[AnyDecision]]  # by member, oldest first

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
        extension, due = self.last(Extension), self.policy.due
        if extension and extension.until:
            return extension.until
        return due + timedelta(days=extension.days) if due and extension else due

    @cached_property
    def folders(self) -> dict[str, list[StoredSubmission]]:
        """The hand-ins by the id that they came under, as they arrived."""
        found: dict[str, list[StoredSubmission]] = {}
        for submission in self.submissions:
            found.setdefault(submission.origin.student, []).append(submission)
        return found

    @property
    def newest(self) -> int:
        """A number that rises whenever a hand-in arrives."""
        return sum(submissions[-1].number for submissions in self.folders.values())

    def number(self, submission: StoredSubmission) -> int:
        """Give the number by which `show` and `adjust --attempt` know a hand-in."""
        is_shared = len(self.folders) != 1
        return self.submissions.index(submission) + 1 if is_shared else submission.number

    def submission(self, folder: str, number: int | None) -> StoredSubmission | None:
        """Find a hand-in by the number that it is stored under."""
        return next((each for each in self.folders.get(folder, []) if each.number == number), None)

    @cached_property
    def selected(self) -> StoredSubmission | None:
        """The hand-in that staff chose."""
        choices = self.shared(Selection)
        if choices and choices[-1].newest == self.newest:
            return self.submission(choices[-1].folder, choices[-1].submission)
        return None

    @cached_property
    def candidates(self) -> list[StoredSubmission]:
        """The hand-ins that may count, and so need grading, oldest first."""
        if self.selected:
            return [self.selected]
        spans = {"latest": slice(-1, None), "first": slice(1), "best": slice(None)}
        span = spans[self.policy.rules.counts]
        return [each for series in self._by_sender() for each in oldest_first(series)[span]]

    def _by_sender(self) -> list[list[StoredSubmission]]:
        """Work in the group's own name is one series, whichever member's id Canvas gave it."""
        names = GroupNames([self.group.name])
        found: dict[str, list[StoredSubmission]] = {}
        for submission in self.submissions:
            is_the_groups = bool(self.group.name) and names.of(submission.origin) == self.group.name
            sender = "" if is_the_groups else submission.origin.student
            found.setdefault(sender, []).append(submission)
        return list(found.values())

    @cached_property
    def counted(self) -> StoredSubmission | None:
        """The hand-in that the grade is for."""
        return self.best_of(self.candidates)

    def best_of(self, submissions: list[StoredSubmission]) -> StoredSubmission | None:
        """Choose by the score after lateness. One whose score is unknown may be best, so wins."""

        def rank(submission: StoredSubmission) -> tuple[bool, float, bool]:
            """Give whether the score is unknown, the score, and whether it came on time."""
            stored, late = self.attempt_at(submission), self.lateness(submission)
            if stored is None:
                outcome = self.outcome(submission)
                return self.awaits_grading(submission) or bool(outcome and outcome.fault), -1, False
            score = stored.judgement.score * (1 - (late.share if late else 0))
            return bool(open_doubts(self, submission)), score, not late

        if len(submissions) == 1:
            return submissions[0]
        return max(reversed(submissions), key=rank, default=None)

    def outcome(self, submission: StoredSubmission | None) -> SubmissionResult | None:
        if submission is None:
            return None
        return self.gradings[submission.origin.student].outcomes.get(submission.number)

    def awaits_grading(self, submission: StoredSubmission) -> bool:
        outcome = self.outcome(submission)
        return outcome is None or (bool(outcome.attempt) and outcome.attempt not in self.attempts)

    def attempt_at(self, submission: StoredSubmission | None) -> StoredJudgement | None:
        """Give the source and the results of a hand-in, if it has been judged."""
        outcome = self.outcome(submission)
        return self.attempts.get(outcome.attempt) if outcome else None

    @property
    def attempt(self) -> StoredJudgement | None:
        return self.attempt_at(self.counted)

    def lateness(self, submission: StoredSubmission) -> Lateness | None:
        return lateness_of(self, submission)

    def version_of(self, submission: StoredSubmission | None) -> Version:
        """Name the work in a hand-in, so that it can be compared with other work later."""
        if submission is None:
            return Version()
        outcome = self.outcome(submission)
        key = outcome.attempt if outcome else ""
        return Version(contents_digest(submission), submission.origin.student, key)

    @cached_property
    def version(self) -> Version:
        """The work that counts."""
        return self.version_of(self.counted)

    @cached_property
    def automatic(self) -> dict[str, float]:
        """The score that the checks gave each exercise."""
        results = self.attempt.judgement.exercises if self.attempt else []
        return {result.name: result.score for result in results}

    @cached_property
    def points(self) -> dict[str, float]:
        """What each exercise and question is worth."""
        exercises = {name: e.points for name, e in self.assignment.exercises.items()}
        return exercises | {name: q.points for name, q in self.assignment.questions.items()}

    def occasion(self, item: str | None) -> Occasion:
        """Describe what a mark entered now is for: one item, or with None the whole work."""
        if item is not None:
            return Occasion(self.version, self.points[item], self.automatic.get(item))
        judgement = self.attempt.judgement if self.attempt else None
        trusted = judgement.score if judgement and not judgement.doubts else None
        return Occasion(self.version, self.assignment.max_score, trusted)

    @cached_property
    def markings(self) -> dict[str, MarkDecision]:
        """The entry that stands for each item that has a mark."""
        last = last_marks(self.decisions)
        return {i: last[i] for i in self.points if i in last and last[i].mark != Mark()}

    @property
    def total(self) -> Total | None:
        """The score by hand for the whole work."""
        total = self.last(Total)
        return total if total and total.score is not None else None

    @property
    def is_marked_by_hand(self) -> bool:
        """Whether staff have given every point that the checks would give."""
        scored = {item for item, entry in self.markings.items() if entry.score is not None}
        return bool(self.total) or scored >= self.assignment.exercises.keys()

    @cached_property
    def grade(self) -> Grade:
        return self._without_doubt().held_by(holds_on(self))

    def as_last_graded(self) -> Grade:
        """Give the standing from before new work arrived or a regrade fell due."""
        graded = [each for each in self.submissions if not self.awaits_grading(each)]
        record = replace(self, submissions=graded)
        holds = [hold for hold in holds_on(record) if hold.kind is not HoldKind.REGRADE]
        return record._without_doubt().held_by(holds)

    def _without_doubt(self) -> Grade:
        counted, comment, total = self.counted, self.last(CommentDecision), self.total
        outcome = self.outcome(counted)
        return Grade(
            self.assignment,
            self.person,
            Status.GRADED if counted or self.is_marked_by_hand else Status.MISSING,
            origin=counted.origin if counted else None,
            judgement=self.attempt.judgement if self.attempt and not total else None,
            repairs=outcome.repairs if outcome else [],
            ignored=outcome.ignored if outcome else [],
            marks={item: self._in_effect(entry) for item, entry in self.markings.items()},
            lateness=self.lateness(counted) if counted else None,
            comment=comment.comment if comment else "",
            total=total.score if total else None,
            group=self.group.name,
            partners=tuple(other for other in self.group.members if other.id != self.person.id),
        )

    def _in_effect(self, entry: MarkDecision) -> Mark:
        """A mark that raised a score gives way to a higher automatic score."""
        then, now = entry.occasion.automatic, self.automatic.get(entry.item)
        if entry.score is None or then is None or now is None:
            return entry.mark
        return replace(entry.mark, score=None) if then < entry.score < now else entry.mark
