import pytest

from autograder.course.directory import Course, Settings
from autograder.model.grade import Person
from autograder.staff.roster import set_roster
from tests.classroom import roster


@pytest.fixture
def bare(tmp_path):
    return Course(tmp_path, Settings(1, "seed"))


def test_a_new_list_replaces_the_old_and_keeps_earlier_ids(bare):
    set_roster(bare, [Person("007", "Ada", "ada@x.test", ("participant-1",)), Person("bo")])
    change = set_roster(bare, [Person("ada@x.test", other_ids=("participant-9",)), Person("cy")])
    ada = Person("ada@x.test", "Ada", "ada@x.test", ("participant-9", "007", "participant-1"))
    assert roster(bare) == [ada, Person("cy")]
    assert (change.added, change.dropped) == ([Person("cy")], [Person("bo")])


def test_an_id_given_to_the_wrong_person_can_be_corrected(bare):
    set_roster(bare, [Person("ada", other_ids=("42",)), Person("bo")])
    set_roster(bare, [Person("ada"), Person("bo", other_ids=("42",))])
    assert [person.other_ids for person in roster(bare)] == [(), ("42",)]


def test_an_id_never_becomes_a_path(bare):
    [person] = set_roster(bare, [Person("../../x")]).people
    assert "/" not in person.id
    assert person.other_ids == ("../../x",)
