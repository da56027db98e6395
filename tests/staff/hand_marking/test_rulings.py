"""Each hold offers the ruling that settles it, and each ruling can be undone."""

import pytest

from autograder.base.errors import GraderError
from autograder.staff.hand_marking.desk import Unseen
from autograder.staff.hand_marking.rulings import holds_state, open_holds, rule
from tests.staff.hand_marking.desks import CLASS, MANIFEST, Person, grade_of, room_fixture  # noqa: F401


def button(person, student, label):
    person.desk.refresh()
    record = person.desk.queue.records.record(student)
    [ruling] = [r for each in open_holds(record) for r in each.rulings if r.label == label]
    seen = holds_state(record)
    return lambda value=None: rule(person.desk, person.marker, student, ruling.id, value, seen=seen)


def settles(room, student, label, score, value=None):
    ann = Person(room, "ann")
    button(ann, student, label)(value)
    assert grade_of(room, student).score == score
    ann.undo()
    assert grade_of(room, student).status == "held"


def test_unreadable_work_gets_a_total(room):
    settles(room, "gus", "Give 0", 0)
    settles(room, "gus", "Give this total", 7.5, 7.5)
    with pytest.raises(GraderError, match="from 0 to 15"):
        button(Person(room, "ann"), "gus", "Give this total")(16)


def test_two_markers_cannot_both_rule(room):
    first, second = (button(Person(room, name), "gus", "Give this total") for name in "ab")
    first(3)
    with pytest.raises(Unseen):
        second(9)
    assert grade_of(room, "gus").score == 3


def test_a_held_mark_or_total_is_kept_or_removed(room):
    Person(room, "ben").mark("cy", "why", tick="sign")
    room.adjust("gus", "--score", 5, "--comment", "Read by hand.")
    room.edit(MANIFEST, "points = 5", "points = 6")
    settles(room, "cy", "Keep the mark", 9)
    settles(room, "cy", "Remove the mark", 6)
    settles(room, "gus", "Keep the total", 5)
    button(Person(room, "ann"), "gus", "Remove the total")()
    assert (grade_of(room, "gus").total, grade_of(room, "gus").comment) == (None, "Read by hand.")


def test_a_mark_that_is_kept_for_new_work_is_not_offered_to_its_new_group(room):
    ann = Person(room, "ann")
    ann.mark("ada", "why", score=5)
    room.hand_in(ada=CLASS["cy"])
    room.grade()
    assert ann.members("cy", "why") == "ada cy"
    button(ann, "ada", "Keep the mark")()
    assert (grade_of(room, "ada").points("why"), ann.batch("cy", "why").latest) == (5, None)


def test_an_attempt_is_chosen_and_unknown_lateness_is_ruled_on(room):
    room.hand_in(ada=(room.root / "assignments/stats/stats.py").read_text())
    room.grade()
    ann = Person(room, "ann")
    button(ann, "ada", "Count attempt 2")()
    assert grade_of(room, "ada").score == 0
    ann.undo()
    assert grade_of(room, "ada").status == "held"

    room.append("course.toml", "[policy]\nlate_percent_per_day = 10")
    room.download({"lee_LATE_77_1_stats.py": "def mean(x):\n    return sum(x) / len(x)\n"})
    room.grade()
    settles(room, "77", "Count as on time", 4)
    settles(room, "77", "Count as late", 3.2, 2)
