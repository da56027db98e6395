"""A mark holds the ids of its rubric items, so changing an item changes everyone who has it."""

import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.model.rubric import Criterion
from autograder.staff.hand_marking import rubric_edits
from autograder.staff.hand_marking.desk import Unseen
from autograder.staff.hand_marking.publisher import Backlog
from tests.classroom import RIGHT, type_in_formgrader
from tests.staff.hand_marking.desks import (  # noqa: F401
    MANIFEST,
    Person,
    grade_of,
    points,
    room_fixture,
)


def add(person, item, worth, says):
    rubric_edits.add_criterion(person.desk, person.marker, item, worth, says)
    return person.desk.queue.records.rubrics.of(item).criteria[-1].id


def change(person, item, id_, worth=None, says="", seen=None):
    old = seen or person.desk.queue.records.rubrics.of(item).find(id_)
    new = None if worth is None else Criterion(id_, worth, says or old.says)
    state = rubric_edits.criterion_state(old)
    rubric_edits.change_criterion(person.desk, person.marker, item, id_, new, seen=state)


def test_changing_an_item_changes_everyone_who_has_it_and_their_pages(room):
    ann, backlog = Person(room, "ann"), Backlog(Course.open(room.root), "stats")
    ann.mark("ada", "why", tick="sign")
    ann.mark("cy", "why", tick="sign")
    ann.mark("cy", "why", tick="far")
    backlog.work_off()
    assert points(room, "why", "ada bo cy dee") == [3, 3, 5, None]

    change(ann, "why", "sign", 2.5, "They would cancel.")
    backlog.work_off()
    assert points(room, "why", "ada bo cy") == [2.5, 2.5, 4.5]
    page = room.page("bo").read_text()
    assert "+2.5</span><span>They would cancel." in page
    assert "Far values" not in page

    change(ann, "why", "sign")
    assert points(room, "why", "bo cy") == [None, 2]
    assert not ann.batch("bo", "why").is_marked
    ann.undo()
    ann.undo()
    assert points(room, "why", "bo cy") == [3, 5]
    assert [c.id for c in ann.desk.queue.records.rubrics.of("why").criteria] == ["sign", "far"]


def test_the_later_of_the_manifest_and_the_page_wins_and_no_regrade_is_due(room):
    ann = Person(room, "ann")
    ann.mark("cy", "why", tick="sign")
    ann.mark("cy", "why", tick="far")
    change(ann, "why", "sign", 1)
    change(ann, "why", "far", 1)
    room.edit(MANIFEST, "points = 3, says", "points = 0.5, says")
    room.edit(
        MANIFEST, "points = 4\n", 'points = 4\nrubric.idea = { points = 1, says = "Idea." }\n'
    )
    assert (points(room, "why", "cy"), ann.batch("cy", "why").latest.score) == ([1.5], 1.5)
    assert "stats: 0 graded" in room.run("grade", "stats")


def test_an_item_is_not_changed_unseen_nor_undone_from_under_others(room):
    ann, ben = Person(room, "ann"), Person(room, "ben")
    idea = add(ann, "mean", 1, "Right idea.")
    ben.mark("bo", "mean", tick=idea)
    with pytest.raises(Unseen, match="applied for 3 students"):
        ann.undo()
    seen = ben.desk.queue.records.rubrics.of("mean").find(idea)
    change(ann, "mean", idea, 2)
    with pytest.raises(Unseen):
        change(ben, "mean", idea, 3, seen=seen)
    assert points(room, "mean", "bo") == [2]


def test_a_rubric_counts_down_if_it_begins_by_taking_off_and_stays_in_range(room):
    room.append(MANIFEST, '[questions.how]\nprompt = "How?"\npoints = 3')
    ann = Person(room, "ann")
    vague, wrong, neat = (add(ann, "how", *item) for item in [(-1, "A"), (-3, "B"), (2, "C")])
    for edit, expected in [
        ({"tick": vague}, 2),
        ({"tick": wrong}, 0),
        ({"untick": wrong}, 2),
        ({"tick": neat}, 3),
    ]:
        ann.mark("ada", "how", **edit)
        assert points(room, "how", "ada") == [expected]


def test_a_typed_score_overrules_the_items_and_a_typed_comment_does_not(room):
    ann = Person(room, "ann")
    ann.mark("ada", "why", tick="sign")
    Backlog(Course.open(room.root), "stats").work_off()
    type_in_formgrader(room.root, "ada", "why", manual_comment="Good.")
    type_in_formgrader(room.root, "bo", "why", manual_score=4)
    assert points(room, "why", "ada bo") == [3, 4]
    change(ann, "why", "sign", 1)
    assert points(room, "why", "ada bo") == [1, 4]
    assert grade_of(room, "bo").annotations["why"].start is None


def test_after_a_regrade_a_deduction_stays_and_credit_for_a_failure_yields(room):
    ann = Person(room, "ann")
    ann.mark("eve", "variance", tick=add(ann, "variance", 1, "A number, at least."))
    ann.set_apart("fay", "variance")
    ann.mark("fay", "variance", tick=add(ann, "variance", -1, "Untidy."))
    assert points(room, "variance", "eve fay") == [1, 0]
    for suite in ("assignments/stats/test_public.py", "solutions/stats/test_hidden.py"):
        text = (room.root / suite).read_text()
        lenient = text.replace(
            "student.variance(", "(lambda x: (student.variance(x), x.var())[1])("
        )
        (room.root / suite).write_text(lenient)
    room.hand_in(ada=RIGHT)
    room.grade()
    assert points(room, "variance", "eve fay") == [6, 5]
    assert "variance" not in grade_of(room, "eve").annotations


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ('rubric = ["Good"]', "give each item a name"),
        ("rubric.a = { points = 1 }", r"rubric\.a.*`says` is missing"),
        ('rubric.a = { points = "x", says = "A" }', "key `points"),
        ('rubric.a = { points = nan, says = "A" }', "key `points"),
        ('rubric_from = "checks"', '"zero" or "full"'),
    ],
)
def test_a_slip_in_the_manifest_is_named(course, lines, problem):
    with course.files("stats").manifest.open("a") as file:
        file.write(f'\n[questions.how]\nprompt = "How?"\n{lines}\n')
    with pytest.raises(GraderError, match=problem):
        course.assignment("stats")


def test_the_rubric_is_no_part_of_what_students_are_given(room):
    assert "cancel" not in repr(Course.open(room.root).assignment("stats"))
