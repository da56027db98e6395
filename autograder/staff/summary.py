"""What a run of `grade` did, and its JSON form."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from autograder.model.assignment import Assignment
from autograder.model.grade import Grade
from autograder.model.judgement import ExerciseResult, Pointer, Verdict
from autograder.records.record import Record
from autograder.staff.collecting import Collected
from autograder.staff.status import Overview


class ScoreMove(NamedTuple):
    """A score before and after a run. None stands for no score."""

    before: float | None
    after: float | None


@dataclass(frozen=True)
class GradeChange:
    """How a student's score moves, in all and for each exercise."""

    student: str
    score: ScoreMove
    exercises: dict[str, ScoreMove]

    @property
    def is_down(self) -> bool:
        """Whether a score gives way to a lower one."""
        before, after = self.score
        return before is not None and after is not None and after < before


@dataclass
class Summary:
    """What one run of `grade` did."""

    assignment: Assignment
    collected: Collected
    dry_run: bool
    graded: int = 0
    reused: int = 0
    students: list[Grade] = field(default_factory=list)  # without their checks, to stay small
    overview: Overview = field(default_factory=Overview)
    changes: list[GradeChange] = field(default_factory=list)

    def add(self, record: Record, *, judged: bool) -> None:
        """Count a student. `judged` says whether their code was run this time."""
        grade = record.grade
        if judgement := grade.judgement:
            exercises = [replace(result, checks=[], parts=[]) for result in judgement.exercises]
            grade = replace(grade, judgement=replace(judgement, exercises=exercises))
        self.students.append(grade)
        self.overview.add(record)
        if record.attempt and grade.score is not None:
            self.graded += judged
            self.reused += not judged

    def compare(self, before: Grade, after: Grade) -> None:
        """Note the change between a student's two grades, if there is one."""
        exercises = {}
        if before.score is not None and after.score is not None:
            names = [*before.results, *self.assignment.exercises]
            moves = {name: ScoreMove(before.points(name), after.points(name)) for name in names}
            exercises = {name: move for name, move in moves.items() if move.before != move.after}
        if exercises or before.score != after.score:
            score = ScoreMove(before.score, after.score)
            self.changes.append(GradeChange(after.person.id, score, exercises))

    def as_json(self) -> dict[str, Any]:
        """Give what `grade --json` prints."""
        result = {
            "assignment": self.assignment.name,
            "graded": self.graded,
            "reused": self.reused,
            "students": [student_json(grade) for grade in self.students],
            "lowered": [_change_json(change) for change in self.changes if change.is_down],
        }
        if self.dry_run:
            result["changes"] = [_change_json(change) for change in self.changes]
        return result


def _change_json(change: GradeChange) -> dict[str, Any]:
    exercises = {name: move._asdict() for name, move in change.exercises.items()}
    return {"student": change.student, **change.score._asdict(), "exercises": exercises}


def student_json(grade: Grade) -> dict[str, Any]:
    """Give one student's grade as `grade --json` prints it."""
    assignment, results = grade.assignment, grade.results
    graded = grade.score is not None
    itemised = graded and grade.total is None
    return {
        "student": grade.person.id,
        "name": grade.person.name,
        "status": grade.status.value,
        "reason": grade.reason,
        "remedies": [hold.remedy_for(grade.person.id) for hold in grade.holds],
        "group": grade.group,
        "score": grade.score,
        "max_score": assignment.max_score,
        "days_late": grade.lateness.days if grade.lateness else 0,
        "penalty": grade.penalty if graded else 0.0,
        "slip_days_used": grade.slip_days_used,
        "slip_days_left": grade.slip_balance.left if grade.slip_balance else 0,
        "deduction": grade.deducted if graded else 0.0,
        "exercises": {
            name: _exercise_json(grade.points(name), float(exercise.points), results.get(name))
            for name, exercise in assignment.exercises.items()
            if itemised
        },
        "questions": {
            name: {"score": grade.points(name), "max_score": float(question.points)}
            for name, question in assignment.questions.items()
            if itemised and question.points
        },
    }


def _exercise_json(
    score: float | None, max_score: float, result: ExerciseResult | None
) -> dict[str, Any]:
    by_hand = Verdict.PASSED if (score or 0) >= max_score else Verdict.WRONG
    return {
        "score": score,
        "max_score": max_score,
        "verdict": (result.verdict if result else by_hand).value,
        "mistake": result.diagnosis.mistake if result and result.diagnosis else None,
        "mistakes": result.mistakes if result else [],
        "where": _where_json(result.where) if result and result.where else None,
        "relied_on": result.relied_on if result else [],
    }


def _where_json(where: Pointer) -> dict[str, Any]:
    return {"file": where.file, "cell": where.cell, "line": where.line}
