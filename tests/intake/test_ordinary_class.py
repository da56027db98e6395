from benchmarks.held import WAYS, held_in

NEED_A_PERSON = {"two unrelated drafts", "document"}


def test_only_the_rare_submissions_that_need_a_person_are_held(tmp_path):
    held = held_in(tmp_path, "logistic_regression", 30)
    assert {grade.person.name for grade in held} <= NEED_A_PERSON
    assert sum(WAYS[way] for way in NEED_A_PERSON) < 0.02 * sum(WAYS.values())
