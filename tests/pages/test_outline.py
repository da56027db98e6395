"""Pages for a hundred exercises of one test each."""

import re

from autograder.judge.explain.returns import PRINTS_ONLY, with_missing_returns
from autograder.model.assignment import Assignment, Exercise, Origins, SuiteFormat
from autograder.model.grade import Grade, Mark, Person, Status
from autograder.model.judgement import CheckResult, Example, ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.pages.feedback import feedback_page
from autograder.pages.report.fingerprints import Fingerprinter
from autograder.pages.report.tally import ClassTally

NAMES = [f"test_{number}" for number in range(100)]
EXERCISES = {name: Exercise(name, name, 1) for name in NAMES}
ASSIGNMENT = Assignment("many", "Many", EXERCISES, imported=Origins(SuiteFormat.PYTEST))


def result(name, passes, actual="None"):
    verdict = Verdict.PASSED if passes else Verdict.WRONG
    example = Example("f()", {}, expected="3", actual=actual)
    check = CheckResult("", True, verdict, "Not 3.", example=example, printed="3")
    return ExerciseResult(name, name, verdict, int(passes), 1, [check])


def grade(student, failing, actual="None", **more):
    results = [result(name, name not in failing, actual) for name in NAMES]
    judgement = with_missing_returns(Judgement(results))
    return Grade(ASSIGNMENT, Person(student), Status.GRADED, judgement=judgement, **more)


def test_one_problem_is_shown_once_and_every_exercise_keeps_its_anchor():
    page = feedback_page(grade("a", NAMES[40:], marks={"test_0": Mark(comment="Neat.")}), "")
    assert "59 more fail with the same message" in page
    assert "39 of 100 exercises" in page
    assert "Neat." in page
    assert sorted(re.findall(r'id="exercise-(\w+)"', page)) == sorted(NAMES)


def test_the_report_joins_the_tests_that_the_same_students_fail():
    tally = ClassTally(ASSIGNMENT)
    for student in "ab":
        tally.add(grade(student, NAMES[:30], actual="4"), has_code=True)
    tally.add(grade("c", NAMES[50:]), has_code=True)
    assert [(c.students, len(c.also)) for c in tally.clusters] == [(["a", "b"], 29), (["c"], 49)]
    assert [(m.diagnosis, m.students) for m in tally.mistakes] == [(PRINTS_ONLY, 1)]


def test_all_the_code_is_compared_when_exercises_name_no_function():
    given = "rates = sorted(open('rates.csv'))\n"
    own = (
        "def price(n):\n    return max(n * 3 - 1, 0) + len(rates)\nprint(price(2) * 7, price(9))\n"
    )
    passages = Fingerprinter(None, Work.of("many", given)).passages(Work.of("many", given + own))
    assert [(p.excerpt.name, p.lines[0].start) for p in passages] == [
        ("price", 3),
        ("top level", 4),
    ]
