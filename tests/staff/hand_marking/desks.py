"""A small graded class, and markers who work on it without a browser."""

import pytest

from autograder.course.directory import Course
from autograder.staff.hand_marking import marks
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk
from autograder.staff.hand_marking.undoing import undo
from tests.classroom import MEAN, RIGHT, SUMS, VARIANCE, Classroom, standing

MANIFEST = "assignments/stats/assignment.toml"
QUESTION = """
[questions.why]
prompt = "Why square?"
points = 5
rubric.sign = { points = 3, says = "Signs would cancel." }
rubric.far = { points = 2, says = "Far values weigh more." }
"""
ADDS_UP = "def mean(x):\n    total = 0\n    for v in x:\n        total += v\n    return total\n"
CLASS = {
    "ada": RIGHT + 'why = "So that signs  do not cancel."',
    "bo": SUMS + 'why = """\nSo that signs do not\ncancel.\n"""',
    "cy": ADDS_UP + VARIANCE + 'why = "It is the custom."',
    "dee": SUMS,
    "eve": MEAN + "def variance(x):\n    return 0.5\n",
    "fay": MEAN + "def variance(x):\n    return 1 / 2\n",
}
_graded = []


def graded_class(tmp_path_factory):
    """Graded once in each process. Copy it before changing it."""
    if not _graded:
        room = Classroom.at(tmp_path_factory.mktemp("marking"))
        room.append(MANIFEST, QUESTION)
        room.hand_in(**CLASS)
        room.put("gus/essay.pdf", "%PDF-1.4")
        room.grade()
        _graded.append(room)
    return _graded[0]


@pytest.fixture(name="room")
def room_fixture(tmp_path_factory, tmp_path):
    return graded_class(tmp_path_factory).copy_to(tmp_path)


def grade_of(room, student):
    return standing(Course.open(room.root), "stats", student)


def points(room, item, students):
    return [grade_of(room, student).points(item) for student in students.split()]


class Person:
    """A marker with a server of their own."""

    def __init__(self, room, name):
        self.desk, self.marker = Desk(Course.open(room.root), "stats"), Marker(name, name)

    def batch(self, student, item):
        self.desk.refresh()
        return self.desk.queue.batch_of(student, item)

    def members(self, student, item):
        return " ".join(seat.student for seat in self.batch(student, item).seats)

    def look(self, student, item):
        batch = self.batch(student, item)
        self.desk.show(self.marker, batch)
        return marks.Sight(student, item, batch.state)

    def mark(self, student, item, sight=None, **edit):
        sight = sight or self.look(student, item)
        marks.mark_batch(self.desk, self.marker, sight, marks.BatchEdit(**edit))

    def set_apart(self, student, item, apart=True):
        marks.set_apart(self.desk, self.marker, self.look(student, item), apart=apart)

    def undo(self):
        return undo(self.desk, self.marker, self.desk.history.to_undo(self.marker))
