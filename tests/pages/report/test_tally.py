from dataclasses import replace

import pytest

from autograder.model.grade import Grade, Mark, Person, Status
from autograder.pages.report.tally import ClassTally
from tests.classroom import MEAN, RIGHT, SUMS, VARIANCE


@pytest.fixture
def tally(course, judge):
    def count(**sources):
        result = ClassTally(course.assignment("stats"))
        for student, source in sources.items():
            judgement = judge("stats", source)
            result.add(
                Grade(result.assignment, Person(student), Status.GRADED, judgement=judgement),
                has_code=True,
            )
        return result

    return count


def variance(expression):
    return f"{MEAN}def variance(x):\n    return {expression}\n"


def test_mistakes_are_ranked_by_how_many_make_them(tally):
    found = tally(a=variance("x.var(ddof=1)"), b=SUMS, c=SUMS, d=RIGHT)
    ranked = [(m.diagnosis.mistake, m.students) for m in found.mistakes]
    assert ranked == [("sum-instead-of-mean", 2), ("divides-by-one-fewer", 1)]
    assert found.clusters == []
    assert found.bands == [0, 0, 0, 0, 1, 0, 2, 0, 0, 0, 1]


def test_spellings_of_one_wrong_answer_meet_even_on_a_rounding_edge(tally):
    found = tally(
        other=variance("x.std()"),
        a=variance("x.var() / 32"),  # 0.125
        b=variance("x.var() / 32 + 1e-7"),
        c=variance("x.var() / 32 - 1e-7"),
    )
    assert [cluster.students for cluster in found.clusters] == [["a", "b", "c"], ["other"]]


def test_an_inherited_slip_or_unwritten_work_is_in_no_cluster(tally):
    broken_constant = "POWER = 2 / 0\n" + variance("mean((x - mean(x)) ** POWER)")
    found = tally(a=broken_constant, b=MEAN)
    assert found.clusters == []
    assert [row.lost for row in found.rows] == [
        {"variance": "error"},
        {"variance": "not attempted"},
    ]


def test_clusters_that_cannot_be_named_say_why(tally):
    hidden, raising = tally(a=variance("x[:3].var()"), b=variance("x[99]")).clusters
    assert (hidden.passes_public, hidden.always_raises) == (True, False)
    assert (raising.passes_public, raising.always_raises) == (False, True)


def test_a_check_is_flagged_when_otherwise_strong_students_fail_it(tally):
    tripped = dict.fromkeys("abc", variance("x[:3].var()"))
    [[check]] = tally(**tripped, d=RIGHT).suspect_checks
    assert (check.title, check.students) == ("The variance of seven numbers.", ["a", "b", "c"])

    weak = dict.fromkeys("abc", SUMS.replace(VARIANCE, "def variance(x):\n    return 1\n"))
    assert tally(**weak, d=RIGHT).suspect_checks == []
    assert tally(**tripped, **dict.fromkeys("defghijklm", RIGHT)).suspect_checks == []


def test_held_work_is_in_no_figure_and_extra_credit_is_in_the_top_band(course):
    found = ClassTally(course.assignment("stats"))
    found.add(Grade(found.assignment, Person("a"), Status.HELD, "A PDF."), has_code=False)
    marks = {"mean": Mark(4, 5), "variance": Mark(6)}
    found.add(Grade(found.assignment, Person("b"), Status.GRADED, marks=marks), has_code=False)
    assert (found.scores, found.bands[-1]) == ([15], 1)
    assert [row.notes for row in found.rows] == [["A PDF."], ["marked by staff"]]


def test_a_general_mistake_is_counted_once_for_each_student_and_explains_a_check(tally):
    prints = f"{MEAN}def variance(x):\n    print(x.var())\n"
    found = tally(a=prints, b=prints, c=prints, d=prints.replace("return", "print(0);"))
    [mistake] = found.mistakes
    assert (mistake.diagnosis.says, mistake.students) == ("It prints, but returns nothing.", 4)
    assert mistake.exercises == {"variance": 4, "mean": 1}
    assert [checks[0].named for checks in found.suspect_checks] == [3]


def test_lost_marks_follow_the_marks_of_staff(course, judge):
    found = ClassTally(course.assignment("stats"))
    grade = Grade(found.assignment, Person("a"), Status.GRADED, judgement=judge("stats", SUMS))
    for changes in (
        {"marks": {"mean": Mark(4), "variance": Mark(5)}},
        {"marks": {"mean": Mark(2), "variance": Mark(comment="Good.")}},
        {"total": 7},
    ):
        found.add(replace(grade, **changes), has_code=True)
    assert [row.lost for row in found.rows] == [
        {"variance": "marked by staff"},
        {"mean": "sum-instead-of-mean, marked by staff"},
        {"the whole": "marked by staff"},
    ]
