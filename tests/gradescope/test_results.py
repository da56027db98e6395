import json

from autograder.gradescope.results import results
from autograder.model.assignment import Assignment, Exercise
from autograder.model.grade import Grade, Person, Status
from autograder.model.judgement import CheckResult, ExerciseResult, Judgement, Verdict


def test_a_doubt_shows_no_sooner_than_the_hidden_checks_and_gives_no_points():
    checks = [CheckResult("Two numbers.", True, Verdict.PASSED)]
    judgement = Judgement([ExerciseResult("mean", "Mean", Verdict.PASSED, 4, 4, checks)])
    assignment = Assignment("stats", "Stats", {"mean": Exercise("mean", "Mean", 4)})
    graded = Grade(assignment, Person("a"), Status.GRADED, judgement=judgement)
    doubted = Grade(assignment, Person("a"), Status.HELD, "It timed out.", judgement=judgement)

    def visible(page):
        return page["output"], [test for test in page["tests"] if test["visibility"] == "visible"]

    assert visible(results(doubted)) == visible(results(graded))
    assert (results(doubted)["score"], results(graded)["score"]) == (0, 4)
    assert "HELD: this 0 is not your grade. It timed out." in json.dumps(results(doubted))
