"""The classes that a course's `nbgrader_config.py` names. Their dotted names must not change."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin

from autograder.authoring.nbgrader_hooks import chosen_students, is_chosen, our_assignments
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.intake.gather import NOT_WORK
from autograder.lms.downloads.download import read_folder
from autograder.lms.export import as_text, final_score
from autograder.model.grade import Grade
from autograder.model.submission import Origin
from autograder.nbgrader.exchange.inbox import read_inbound
from autograder.nbgrader.exchange.outbound import hand_back
from autograder.nbgrader.exchange.submitted import copy_to_submitted
from autograder.nbgrader.opening import open_class
from autograder.staff.collecting import collect
from autograder.staff.publishing import bring_up_to_date

_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class Collect(ExchangeCollect):
    """`nbgrader collect`, made to keep every submission, check who owns it and follow no link."""

    def start(self) -> None:
        """Collect gradekit's assignments into the records, and leave any other to nbgrader."""
        with _reported(self.fail):
            ours = our_assignments(self.coursedir, self.coursedir.assignment_id)
            if ours and self.before_duedate:
                raise GraderError("In gradekit, course.toml says which submission counts.")
            for course, name in ours:
                inbox = read_inbound(course, name, self)
                for notice in inbox.notices:
                    self.log.warning("%s", notice)
                chosen = (w for w in inbox if is_chosen(self.coursedir, w.origin.student))
                self.log.info("Collected %d new for %s.", collect(course, name, chosen).new, name)
                class_records = open_class(course, name)
                students = chosen_students(self.coursedir, class_records.people)
                copy_to_submitted(class_records, students)
        if not ours:
            super().start()

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """Copy a submission to one of nbgrader's own assignments, without following links."""
        for file in read_folder(Path(src), Origin("")).files:
            if file.data is not None:
                write_atomically(Path(dest, file.path), file.data)
            elif file.unread != NOT_WORK:
                self.log.warning("Left %s in %s, because %s.", file.path, src, file.unread)


class ReleaseFeedback(ExchangeReleaseFeedback):
    """`nbgrader release_feedback`, made to hand back gradekit's pages."""

    def start(self) -> None:
        """Release up-to-date pages for gradekit's assignments, and leave any other to nbgrader."""
        with _reported(self.fail):
            ours = our_assignments(self.coursedir, self.coursedir.assignment_id)
            for course, name in ours:
                class_records = open_class(course, name)
                students = chosen_students(self.coursedir, class_records.people)
                bring_up_to_date(course, name, students)
                returned = hand_back(class_records, students, self)
                for sentence in returned.left_out:
                    self.log.warning("%s", sentence)
                self.log.info("Released feedback on %s for %d.", name, returned.released)
        if not ours:
            super().start()


class Export(CsvExportPlugin):
    """`nbgrader export`, made to give the scores of `grader export`, and its blanks too."""

    def export(self, gradebook: Any) -> None:
        """Write nbgrader's columns as CSV, with a row for each assignment and student."""
        with _reported(self.parent.fail):
            rows = [list(map(_as_cell, row)) for row in self._rows(gradebook)]
            path = Path(self.to or "grades.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([_COLUMNS, *rows])
        self.log.info("Exported grades to %s", path)

    def _rows(self, gradebook: Any) -> Iterator[list[object]]:
        ours = {name: course for course, name in our_assignments(self.parent.coursedir, "*")}
        for assignment in gradebook.assignments:
            name = assignment.name
            if self.assignment and name not in map(str, self.assignment):
                continue
            class_records = open_class(ours[name], name) if name in ours else None
            out_of = class_records.assignment.max_score if class_records else assignment.max_score
            for student in gradebook.students:
                if self.student and student.id not in map(str, self.student):
                    continue
                if class_records and student.id in class_records.dropped:
                    continue
                try:
                    submission = gradebook.find_submission(name, student.id)
                except MissingEntry:
                    submission = None
                if not class_records:
                    scores = _their_scores(submission)
                elif student.id in class_records.people:
                    scores = _our_scores(class_records.record(student.id).grade)
                else:
                    scores = [None] * 3
                when = [assignment.duedate, submission and submission.timestamp]
                who = [student.id, student.last_name, student.first_name, student.email]
                yield [name, *when, *who, *scores, out_of]


def _our_scores(grade: Grade) -> list[float | None]:
    score = final_score(grade)
    if score is None:
        return [None] * 3
    return [round(grade.before_penalty, 4), grade.taken_off, score]


def _their_scores(submission: Any) -> list[float | None]:
    if submission is None:
        return [0.0] * 3
    penalty = submission.late_submission_penalty
    return [submission.score, penalty, max(0.0, submission.score - penalty)]


def _as_cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value


@contextmanager
def _reported(fail: Any) -> Iterator[None]:
    try:
        yield
    except (GraderError, OSError) as error:
        fail(str(error))
