"""One decision for all who made the same mistake, and never over someone else's unseen."""

import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_records
from autograder.staff.hand_marking import lines
from autograder.staff.hand_marking.desk import Unseen
from autograder.staff.hand_marking.passages import passages_of
from autograder.staff.hand_marking.publisher import Backlog
from autograder.staff.hand_marking.undoing import undo
from tests.classroom import SUMS, type_in_formgrader
from tests.staff.hand_marking.desks import (
    MANIFEST,
    Person,
    grade_of,
    points,
    room_fixture,  # noqa: F401
)


def test_the_queue_groups_by_mistake_behaviour_and_text_largest_first(room):
    queue = Person(room, "ann").desk.queue
    written, failed = (
        [[s.student for s in b.seats] for b in lane.part(0, 9)] for lane in queue.needed
    )
    assert written == [["dee", "eve", "fay"], ["ada", "bo"], ["cy"]]
    assert failed == [["bo", "cy", "dee"], ["eve", "fay"]]
    assert queue.to_rule_on == ["gus"]


def test_one_mark_reaches_all_but_a_member_who_is_taken_out(room):
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2, comment="Divide.")
    ann.set_apart("cy", "mean")
    assert points(room, "mean", "ada bo cy dee") == [4, 2, 0, 2]
    ann.mark("cy", "mean", score=1)
    ann.mark("bo", "mean", score=3)
    assert points(room, "mean", "bo cy dee") == [3, 1, 3]
    assert grade_of(room, "dee").marks["mean"].comment == "Divide."
    assert "ann" in room.run("show", "stats", "dee")

    ann.set_apart("cy", "mean", apart=False)
    assert [seat.student for seat in ann.batch("bo", "mean").offered] == ["cy"]


def test_a_mark_from_adjust_is_never_overwritten_by_its_group(room):
    ann = Person(room, "ann")
    sight = ann.look("bo", "mean")
    room.adjust("cy", "--exercise", "mean", "--score", 1, "--by", "head")
    with pytest.raises(Unseen, match="head has changed"):
        ann.mark("bo", "mean", sight, score=2)
    ann.mark("bo", "mean", score=2)
    assert points(room, "mean", "bo cy dee") == [2, 1, 2]
    assert "ann entered the score 2" in room.adjust(
        "bo", "--exercise", "mean", "--score", 0, exit_code=1
    )


def test_later_work_is_offered_the_mark_and_not_given_it(room):
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2)
    sight = ann.look("bo", "mean")
    room.hand_in(hal=SUMS, dee=SUMS.replace("sum(x)\n", "0 + sum(x)\n", 1))
    room.grade()
    with pytest.raises(Unseen, match="work has changed"):
        ann.mark("bo", "mean", sight, score=3)
    batch = ann.batch("hal", "mean")
    assert ([seat.student for seat in batch.offered], batch.is_marked) == (["dee", "hal"], False)
    assert (grade_of(room, "dee").status, points(room, "mean", "hal")) == ("held", [0])

    ann.mark("hal", "mean")
    assert (grade_of(room, "dee").status, points(room, "mean", "dee hal")) == ("graded", [2, 2])


def test_a_member_who_joined_after_the_page_was_shown_is_left_out(room):
    ann, ben = Person(room, "ann"), Person(room, "ben")
    ben.set_apart("cy", "mean")
    sight = ann.look("bo", "mean")
    ben.set_apart("cy", "mean", apart=False)
    ann.mark("bo", "mean", sight, score=2)
    assert points(room, "mean", "bo cy dee") == [2, 0, 2]


def test_markers_are_handed_different_answers_and_see_each_others_marks(room):
    ann, ben = Person(room, "ann"), Person(room, "ben")
    first, second = (each.desk.hand_out(each.marker, None, None) for each in (ann, ben))
    assert (len(first.seats), len(second.seats)) == (3, 2)
    sight = ben.look("dee", "why")
    ann.mark("dee", "why", score=0)
    with pytest.raises(Unseen, match="ann has changed"):
        ben.mark("dee", "why", sight, score=5)
    assert points(room, "why", "dee eve") == [0, 0]


def test_marking_goes_on_while_grade_has_the_lock_and_is_published_afterwards(room):
    course, ann = Course.open(room.root), Person(room, "ann")
    backlog = Backlog(course, "stats")
    with open_records(course).writing("stats"):
        ann.mark("bo", "mean", score=2, comment="Divide.")
        assert backlog.work_off()
        assert "Divide." not in room.page("dee").read_text()
    while backlog.work_off():
        pass
    assert "Divide." in room.page("dee").read_text()


def test_a_score_typed_in_formgrader_meanwhile_holds_the_grade(room):
    ann = Person(room, "ann")
    type_in_formgrader(room.root, "cy", "why", manual_score=1)
    ann.mark("cy", "why", tick="sign")
    assert grade_of(room, "cy").holds[0].kind.name == "MARKS_DISAGREE"


@pytest.mark.parametrize("score", [-1, 4.5, float("nan")])
def test_a_score_out_of_range_changes_nobody(room, score):
    with pytest.raises(GraderError, match="from 0 to 4"):
        Person(room, "ann").mark("bo", "mean", score=score)
    assert not grade_of(room, "bo").marks


def test_undo_goes_back_step_by_step_and_survives_a_restart(room):
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2)
    ann.mark("bo", "mean", score=3)
    ann.set_apart("cy", "mean")
    ann = Person(room, "ann")
    for expected in ([3, 3], [2, 2], [0, 0]):
        ann.undo()
        assert points(room, "mean", "bo cy") == expected
    assert ann.desk.history.to_undo(ann.marker) is None
    assert not ann.batch("bo", "mean").is_marked

    undo(ann.desk, ann.marker, ann.desk.history.actions[-1])
    assert points(room, "mean", "bo cy") == [2, 2]


def test_undo_leaves_what_someone_has_changed_since(room):
    ann, ben = Person(room, "ann"), Person(room, "ben")
    ann.mark("bo", "mean", score=2)
    ben.set_apart("cy", "mean")
    ben.mark("cy", "mean", score=1)
    assert "but not for 1 student" in ann.undo()
    assert points(room, "mean", "bo cy dee") == [0, 1, 0]
    ann.mark("bo", "mean", score=2)
    ben.mark("bo", "mean", score=3)
    with pytest.raises(Unseen, match="changed since"):
        ann.undo()


def test_partners_share_a_mark_and_are_taken_out_together(room):
    room.run("adjust", "stats", "--from", room.sheet("student,group\nbo,Owls\nzed,Owls\n"))
    ann = Person(room, "ann")
    ann.set_apart("bo", "mean")
    assert ann.members("zed", "mean") == "bo zed"
    ann.mark("zed", "mean", score=1)
    assert points(room, "mean", "bo zed cy") == [1, 1, 0]


@pytest.mark.parametrize("absence", ["excused", "dropped"])
def test_a_partner_who_comes_back_has_the_marks_given_meanwhile(room, absence):
    whole = "id\nada\nbo\ncy\ndee\neve\nfay\ngus\nzed\n"
    room.run("roster", room.sheet(whole))
    room.run("adjust", "stats", "--from", room.sheet("student,group\nbo,Owls\nzed,Owls\n"))
    if absence == "excused":
        room.adjust("zed", "--excuse")
    else:
        room.run("roster", room.sheet(whole.replace("zed\n", "")))
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2)
    ann.set_apart("bo", "mean")
    ann.mark("bo", "mean", score=1)
    ann.mark("bo", "why", tick="sign")
    ann.mark("bo", "why", tick="far")
    ann.undo()
    room.adjust("Owls", "--exercise", "variance", "--score", 5)

    room.run("roster", room.sheet(whole))
    room.adjust("zed", "--no-excuse")
    assert [grade_of(room, student).score for student in ("bo", "zed")] == [9, 9]
    assert ann.members("zed", "mean") == "bo zed"
    assert 'rubric: "Signs would cancel."' in room.run("show", "stats", "zed")


def test_status_names_who_lacks_the_points_that_their_group_was_given(room):
    notice = "others with the same mistake are: 2 (grader mark stats)\n  cy, dee: mean"
    room.adjust("cy", "--exercise", "mean", "--comment", "See me.")
    room.adjust("dee", "--excuse")
    assert "same mistake" not in room.run("status")
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2)
    room.adjust("dee", "--no-excuse")
    assert notice in room.run("status")
    assert not ann.batch("cy", "mean").is_marked
    assert ann.desk.queue.needed[-1].marked_answers == 1

    ann.mark("dee", "mean")
    ann.mark("cy", "mean", keeps_automatic=True)
    assert "same mistake" not in room.run("status")
    assert ann.batch("cy", "mean").is_marked
    assert points(room, "mean", "bo cy dee") == [2, 0, 2]
    assert grade_of(room, "cy").marks["mean"].comment == "See me."


def test_marks_held_by_a_change_of_points_are_kept_with_one_decision(room):
    ann = Person(room, "ann")
    ann.mark("bo", "mean", score=2)
    ann.mark("bo", "why", tick="sign")
    room.edit(MANIFEST, "points = 4", "points = 8")
    room.edit(MANIFEST, "points = 5", "points = 7")
    room.run("grade", "stats", "-j", 1)
    ann.mark("bo", "mean", comment="Divide.")
    assert ann.batch("bo", "mean").is_stale
    assert not ann.batch("bo", "mean").is_marked
    assert grade_of(room, "cy").score is None

    ann.mark("bo", "mean")
    ann.mark("bo", "why")
    assert ann.batch("bo", "mean").is_marked
    assert [grade_of(room, student).score for student in ("bo", "cy")] == [11, 8]


def test_a_comment_on_a_line_reaches_that_student_alone(room):
    ann, ben = Person(room, "ann"), Person(room, "ben")
    [passage] = passages_of(ann.desk.queue.records.record("cy"), "mean")
    spot, unwritten = passage.lines[-1].spot, lines.line_state("")
    lines.comment_on_line(ann.desk, ann.marker, "cy", "mean", spot, "<b>Share</b>", seen=unwritten)
    with pytest.raises(Unseen, match="ann has changed"):
        lines.comment_on_line(ben.desk, ben.marker, "cy", "mean", spot, "No", seen=unwritten)
    Backlog(Course.open(room.root), "stats").work_off()
    page = room.page("cy").read_text()
    assert "stats.py, line 5</div><pre>return total</pre></div>\n<p>&lt;b&gt;Share" in page
    assert "Share" not in room.page("bo").read_text()
    assert ann.members("cy", "mean") == "bo cy dee"

    room.adjust("cy", "--exercise", "mean", "--clear")
    assert "Share" not in room.page("cy").read_text()
