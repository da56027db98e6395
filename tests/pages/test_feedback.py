import html
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.model.assignment import Assignment, Exercise, Question
from autograder.model.grade import Grade, Hold, HoldKind, Lateness, Mark, Person, Status
from autograder.model.judgement import (
    CheckResult,
    Curves,
    Diagnosis,
    Example,
    ExerciseResult,
    Judgement,
    PartResult,
    Place,
    TreeNode,
    Verdict,
)
from autograder.pages.feedback import feedback_page, fix_first
from autograder.pages.templating import prose

MEAN = "def mean(x):\n    return sum(x) / len(x)\n"
SUM = "def mean(x):\n    return sum(x)\n"
VARIANCE = "def variance(x):\n    return mean((x - mean(x)) ** 2)\n"
SPREAD = "def variance(x):\n    return max(x) - min(x)\n"


@pytest.fixture
def grade_of(course, judge):
    def make(source, **more):
        judgement = judge("stats", source)
        ada = Person("ada", "Ada")
        return Grade(course.assignment("stats"), ada, Status.GRADED, judgement=judgement, **more)

    return make


def words(grade):
    body = feedback_page(grade, "Course").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())


def test_the_score_comes_first_and_then_the_mistake_charged_once(grade_of):
    text = words(grade_of(SUM + VARIANCE))
    order = [
        "6 / 10",
        "Fix this first The mean",
        "The numbers are added up, not averaged. What should happen",
        "Callmean(x) x[1.0, 3.0] Expected2 Yours4.0",
        "Graded with a working mean in place of yours",
    ]
    places = [text.index(piece) for piece in order]
    assert places == sorted(places)


def test_cases_of_one_check_are_one_line(grade_of):
    text = words(grade_of(SUM + VARIANCE))
    assert text.count("The mean of a few numbers. public, 2 of 2 cases fail") == 1
    assert "The variance of a few numbers. public, 2 cases" in text


def test_full_marks_leave_nothing_to_fix(grade_of):
    text = words(grade_of(MEAN + VARIANCE))
    assert "Every exercise earns full marks" in text
    assert "Fix this first" not in text


def test_an_exception_shows_the_line_and_what_was_printed(grade_of):
    text = words(grade_of("def mean(x):\n    print('got here')\n    return x[99]\n"))
    assert "Look at stats.py, line 3." in text
    assert "▸3 return x[99]" in text
    assert "It raised IndexError" in text
    assert "What your code printed got here" in text


def test_a_failure_in_hidden_checks_alone_says_how_to_find_it(grade_of):
    text = words(grade_of("def mean(x):\n    return sum(x[:3]) / len(x)\n" + VARIANCE))
    assert "A hidden check fails: The mean of seven numbers." in text
    assert "check.py will not find it" in text
    assert "Make up a small input of that kind" in text


@pytest.mark.parametrize(
    ("source", "first"),
    [
        (SUM + SPREAD, "mean"),
        (SPREAD, "variance"),  # a mistake before unwritten work
        (VARIANCE, "mean"),
        ("", "mean"),
        (MEAN, "variance"),
        (MEAN + VARIANCE, None),
    ],
)
def test_what_to_fix_first(grade_of, source, first):
    assert fix_first(grade_of(source)) == first


def built(*results, needs=None):
    exercises = {r.name: Exercise(r.name, "T", 1, (needs or {}).get(r.name, ())) for r in results}
    judgement = Judgement(list(results))
    return Grade(Assignment("a", "A", exercises), Person("p"), Status.GRADED, "", None, judgement)


def wrong(name, **more):
    return ExerciseResult(name, "T", Verdict.WRONG, 0, 1, **more)


def test_a_cause_comes_before_what_follows_from_it_in_any_order():
    assert fix_first(built(wrong("late"), wrong("early"), needs={"late": ("early",)})) == "early"
    unwritten = ExerciseResult("g", "T", Verdict.NOT_ATTEMPTED, 0, 1)
    caller = wrong("f", caused_by=["g"])
    assert fix_first(built(caller, unwritten)) == "g"
    helper = "`f` and `g` each call your helper `h`, and each fails."
    assert fix_first(built(wrong("f", shared_cause=helper), wrong("g", shared_cause=helper))) == "f"


def test_an_exercise_without_points_comes_last_and_is_left_to_check_py():
    practice = ExerciseResult("practice", "T", Verdict.WRONG, 0, 0)
    both, alone = built(practice, wrong("f")), built(practice)
    assert both.judgement.to_fix_first(both.assignment).name == fix_first(both) == "f"
    assert (alone.judgement.to_fix_first(alone.assignment), fix_first(alone)) == (practice, None)


def test_staff_marks_lateness_and_pending_questions(grade_of):
    graded = grade_of(
        SUM + VARIANCE + "import nowhere\n",
        marks={"mean": Mark(3, 1, "Nearly."), "why": Mark(2, comment="Clear.")},
        comment="Come and see us.",
        lateness=Lateness(1, 0.5, "One day late."),
        repairs=["Unzipped it."],
        ignored=["data.csv: too large"],
    )
    questions = {"why": Question("why", "Why?", 2), "how": Question("how", "How?", 5)}
    graded = replace(graded, assignment=replace(graded.assignment, questions=questions))
    text = words(graded)
    for piece in [
        "6 / 17 so far",
        *("One day late.", "You earned 12, less 6 for lateness."),
        "set this mark to 3. The checks alone gave 0.",
        "added 1 point.",
        *("Nearly.", "Clear.", "Come and see us.", "Unzipped it.", "data.csv", "nowhere"),
        "How?Pending / 5",
    ]:
        assert piece in text
    assert fix_first(graded) is None


def test_held_work_has_its_reason_and_no_number(course):
    fault = Judgement(fault="test_hidden.py broke")
    held = Grade(course.assignment("stats"), Person("p"), Status.HELD, "Only a PDF.", None, fault)
    assert "Only a PDF." in words(held)
    assert not re.search(r"\d|broke", words(held))


def test_a_page_says_what_to_hand_in_only_if_that_would_help(course):
    missing = Grade(course.assignment("stats"), Person("p"), Status.MISSING)
    unread, late = (
        missing.held_by([Hold(k, "Why.", "")]) for k in (HoldKind.UNREAD, HoldKind.LATE)
    )
    asks = ["Hand in stats.py" in words(grade) for grade in (missing, unread, late)]
    assert asks == [True, True, False]
    assert "you need not hand in anything again" in words(late)


def test_work_marked_by_hand_needs_no_judgement(course):
    marks = {"mean": Mark(4), "variance": Mark(1.5)}
    text = words(Grade(course.assignment("stats"), Person("p"), Status.GRADED, marks=marks))
    assert "5.5 / 10" in text
    assert "Marked by the course staff" in text


def test_parts_and_the_picture_of_a_larger_example_are_shown():
    small = CheckResult("Small.", True, Verdict.WRONG, "No.", example=Example("f()", {}))
    curves = Curves("z", [0, 1], [1, None], [0, 1])
    larger = replace(small, example=Example("f(z)", {"z": "[0, 1]"}), curves=curves)
    larger = replace(larger, observed="OBSERVED")
    result = wrong("f", checks=[larger, small], parts=[PartResult("the formula", 0, 8)])
    page = feedback_page(built(result), "")
    assert 'class="plot"' in page
    assert "OBSERVED" not in page
    assert "the formula 0 / 8" in words(built(result))


def test_no_student_can_make_a_page_of_two_megabytes():
    huge = '"' * 100_000
    # The sizes that `disclosure` lets through, filled with the character that escapes longest.
    value, printed, reason = huge[:720], huge[:1500], huge[:500]
    example = Example(huge, dict.fromkeys("abcde", value), "", value, value)
    tree = TreeNode(huge, [TreeNode(huge, edge=huge)] * 62)
    failing = CheckResult("T", True, Verdict.WRONG, reason, Place(huge, huge), example=example)
    failing = replace(failing, printed=printed, tree=tree)
    checks = [replace(failing, title=str(n)) for n in range(12)]
    results = [
        wrong(f"f{n}", checks=checks, shared_cause=huge, diagnosis=Diagnosis(huge))
        for n in range(12)
    ]
    worst = replace(built(*results), repairs=[huge] * 5000, ignored=[huge] * 5000)
    worst = replace(worst, person=Person("p", huge))
    assert len(feedback_page(worst, "").encode()) < 2_000_000


def test_only_forty_repairs_are_listed():
    text = words(replace(built(), repairs=[f"Repair {n}." for n in range(1, 43)]))
    assert re.search(r"Repair 40\. ?And 2 more", text)


@given(st.text(alphabet="`<>&\"'/ab \n\0\ud800"))
def test_prose_adds_no_markup_but_code(text):
    made = str(prose(text))
    assert not set(re.sub("<code>([^<]+)</code>", r"\1", made)) & set("<>\"'\0\ud800")


def test_feedback_loads_no_heavy_library():
    code = "import sys, autograder.pages.feedback; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "matplotlib"} & set(loaded)
