"""Counts a class's results, one student at a time, so that memory stays small."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.model.assignment import Assignment, Exercise
from autograder.model.grade import Grade, Person, Status
from autograder.model.judgement import Diagnosis, ExerciseResult, Verdict
from autograder.pages.items import check_groups
from autograder.pages.report.clusters import (
    Cluster,
    behaviour_key,
    inherits_a_slip,
    joined_by_students,
)

STRONG_SHARE = 0.8  # of the points in the other exercises
SUSPECT_SHARE = 0.25  # of the strong students who tried the exercise
_SUSPECT_STUDENTS = 3
_BANDS = 10


@dataclass
class Row:
    """A student's line in the table. `groups` names the lists that they are in."""

    person: Person
    status: Status
    score: float | None
    notes: list[str]
    has_code: bool
    lost: dict[str, str] = field(default_factory=dict)  # by exercise or question: why
    groups: list[str] = field(default_factory=list)


@dataclass
class ExerciseTally:
    """The class's verdicts and points in one exercise."""

    exercise: Exercise
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    points: float = 0
    strong: int = 0


@dataclass
class MistakeCount:
    """The students who made one mistake: a known one, or a general one in any exercise."""

    group: str
    diagnosis: Diagnosis
    exercises: Counter[str] = field(default_factory=Counter)
    students: int = 0


@dataclass
class StrongFailures:
    """The otherwise strong students who fail one check."""

    group: str
    exercise: str
    title: str
    public: bool
    students: list[str] = field(default_factory=list)
    named: int = 0  # by a known or a general mistake


class ClassTally:
    """The counts that the class report shows."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.rows: list[Row] = []
        self.exercises = {name: ExerciseTally(e) for name, e in assignment.exercises.items()}
        self._mistakes: dict[tuple[str, str], MistakeCount] = {}
        self._clusters: dict[bytes, Cluster] = {}
        self._failures: dict[tuple[str, str, bool], StrongFailures] = {}

    def add(self, grade: Grade, has_code: bool) -> None:
        """Count one student's grade."""
        row = Row(grade.person, grade.status, grade.score, _notes(grade), has_code)
        self.rows.append(row)
        if grade.status is not Status.GRADED:
            return
        row.lost = _lost(grade)
        # Results from before the manifest last changed may name an exercise that has gone.
        results = [result for name, result in grade.results.items() if name in self.exercises]
        earned, most = sum(r.score for r in results), sum(r.max_score for r in results)
        for result in results:
            tally = self.exercises[result.name]
            tally.verdicts[result.verdict] += 1
            tally.points += result.score
            if result.verdict is Verdict.NOT_ATTEMPTED or inherits_a_slip(result):
                continue
            if result.verdict is not Verdict.PASSED:
                self._add_wrong_answer(row, result)
            if earned - result.score >= STRONG_SHARE * (most - result.max_score) > 0:
                tally.strong += 1
                row.groups += self._add_strong(grade.person.id, result)

    @property
    def scores(self) -> list[float]:
        """List the scores of the students who have one."""
        return [row.score for row in self.rows if row.score is not None]

    @property
    def bands(self) -> list[int]:
        """Count the students in each tenth of the maximum score, and then those with all of it."""
        most = self.assignment.max_score or 1
        found = Counter(min(max(int(s * _BANDS / most + 1e-9), 0), _BANDS) for s in self.scores)
        return [found[band] for band in range(_BANDS + 1)]

    @property
    def mistakes(self) -> list[MistakeCount]:
        """List the known and general mistakes that were made, the most common first."""
        return sorted(self._mistakes.values(), key=lambda found: -found.students)

    @property
    def clusters(self) -> list[Cluster]:
        """List the clusters of wrong answers that no known mistake names, the largest first.

        Where the same students fail several tests of an imported suite, those are one cluster.
        """
        found = list(self._clusters.values())
        if not self.assignment.imported:
            return sorted(found, key=lambda cluster: -len(cluster.students))
        # A hidden test shows too little to be sure that two students fail it in the same way.
        return sorted(joined_by_students(found), key=lambda c: (c.passes_public, -len(c.students)))

    @property
    def hardest_first(self) -> list[ExerciseTally]:
        """List the exercises, those that the fewest students pass first."""
        return sorted(self.exercises.values(), key=lambda tally: tally.verdicts[Verdict.PASSED])

    @property
    def suspect_checks(self) -> list[list[StrongFailures]]:
        """List the checks that many strong students fail, the least explained first.

        Checks that the same students fail go together.
        """
        alike: dict[tuple[str, ...], list[StrongFailures]] = {}
        for check in self._failures.values():
            strong = self.exercises[check.exercise].strong
            if len(check.students) >= max(_SUSPECT_STUDENTS, SUSPECT_SHARE * strong):
                exercise = "" if self.assignment.imported else check.exercise
                alike.setdefault((exercise, *check.students), []).append(check)
        return sorted(alike.values(), key=lambda checks: checks[0].named - len(checks[0].students))

    def _add_wrong_answer(self, row: Row, result: ExerciseResult) -> None:
        for diagnosis in (result.diagnosis, *result.diagnosis.others) if result.diagnosis else ():
            new = MistakeCount(f"m{len(self._mistakes)}", diagnosis)
            found = self._mistakes.setdefault((diagnosis.mistake or "", diagnosis.says), new)
            found.exercises[result.name] += 1
            if found.group not in row.groups:
                found.students += 1
                row.groups.append(found.group)
        if not result.mistakes:
            key = behaviour_key(result)
            if key not in self._clusters:
                self._clusters[key] = Cluster.of(f"c{len(self._clusters)}", result)
            self._clusters[key].students.append(row.person.id)
            row.groups.append(self._clusters[key].group)

    def _add_strong(self, student: str, result: ExerciseResult) -> list[str]:
        groups = []
        for check in (check for check in check_groups(result) if check.failures):
            key = (result.name, check.title, check.public)
            found = self._failures.setdefault(key, StrongFailures(f"f{len(self._failures)}", *key))
            found.students.append(student)
            found.named += bool(result.diagnosis)
            groups.append(found.group)
        return groups


def _lost(grade: Grade) -> dict[str, str]:
    """Say why each exercise and question is short of its points, once staff's marks count."""
    lost = {}
    for name, item in grade.assignment.items.items():
        points, result = grade.points(name), grade.results.get(name)
        if points is None or points >= item.points:
            continue
        why = []
        if result and result.score < result.max_score:
            why += result.mistakes or [result.verdict.replace("_", " ")]
        if name in grade.marks and grade.marks[name].gives_points:
            why.append("marked by staff")
        lost[name] = ", ".join(why)
    if grade.total is not None and grade.total < grade.assignment.max_score:
        lost["the whole"] = "marked by staff"
    return lost


def _notes(grade: Grade) -> list[str]:
    if grade.status is not Status.GRADED:
        return [grade.reason] if grade.reason else []
    marks = grade.marks.values()
    notes = {
        "late": grade.lateness,
        "deduction": grade.deduction,
        "written answers pending": grade.pending,
        "marked by staff": grade.total is not None or any(mark.gives_points for mark in marks),
        grade.group: grade.group,
    }
    return [note for note, applies in notes.items() if applies]
