"""A group's work is graded once, and every member gets the grade."""

import re

import pytest

from tests.classroom import RIGHT, SUMS, Classroom, counts, scores, type_in_formgrader

RULES = '[assignments.stats]\ndue = "2025-03-10 12:00"\nlate_percent_per_day = 10'
# Each group's number is that of a participant in the other group.
DOWNLOAD = {
    "Otters_3_assignsubmission_file/stats.py": RIGHT,
    "Badgers_1_assignsubmission_file/stats.py": SUMS,
}
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
) + "".join(
    f'Participant {n},{name},{name}@x.test,Submitted for grading,{group},,10,Yes,"{time}",-,\n'
    for n, name, group, time in [
        (1, "Ada", "Otters", "Wednesday, 12 March 2025, 11:00 AM"),
        (2, "Bo", "Otters", "Wednesday, 12 March 2025, 11:00 AM"),
        (3, "Cy", "Badgers", "Sunday, 9 March 2025, 11:00 AM"),
        (4, "Dee", "Badgers", "Sunday, 9 March 2025, 11:00 AM"),
    ]
)
ROSTER = "id,group\nada,A\nbo,A\ncy,B\ndee,B\neve,C\nfay,C\ngus,\n"


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    room = Classroom.at(tmp_path_factory.mktemp("moodle"))
    room.append("course.toml", RULES)
    room.download(DOWNLOAD)
    room.grade()
    return room


@pytest.mark.parametrize("command", [["roster"], ["adjust", "stats", "--from"]])
def test_a_moodle_group_download_reaches_the_right_members(downloaded, tmp_path, command):
    room = downloaded.copy_to(tmp_path)
    room.run(*command, room.sheet(WORKSHEET))
    assert room.exported() == {"Ada@x.test": 8, "Bo@x.test": 8, "Cy@x.test": 6, "Dee@x.test": 6}
    room.run("extend", "stats", "Bo", "--days", 2)
    room.adjust("Badgers", "--exercise", "mean", "--score", 2)
    room.adjust("Dee", "--exercise", "mean", "--score", 1)
    assert list(room.exported().values()) == [8, 10, 8, 7]
    room.run("adjust", "stats", "--from", room.sheet("email,group\nBo@x.test,Badgers\n"))
    room.run(*command, room.sheet(WORKSHEET))
    assert room.exported()["Bo@x.test"] == 6
    room.run("feedback", "stats")
    assert "Otters" in room.page("Ada@x.test").read_text("utf-8")


def test_a_group_with_no_known_members_is_held(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.append("course.toml", RULES)
    folders = {"Team 7_1": RIGHT, "Default group": SUMS}
    room.download(
        {f"{name}_assignsubmission_file/stats.py": text for name, text in folders.items()}
    )
    assert scores(room.grade()) == {"group-1": None, "group-default": None}
    assert "members are not known: 2" in room.run("status", "stats")
    sheet = room.sheet("student,group\nada,Team 7\nbo,team_7\ncy,group-default\n")
    room.run("adjust", "stats", "--from", sheet)
    assert room.exported() == {"ada": 10, "bo": 10, "cy": 6}


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    """In A one member hands in, in B both hand in the same, and in C they differ."""
    room = Classroom.at(tmp_path_factory.mktemp("teams"))
    room.append("course.toml", "[assignments.stats]\ngroups = true")
    room.run("roster", room.sheet(ROSTER))
    room.hand_in(ada=RIGHT, cy=SUMS, dee=SUMS, eve=RIGHT, fay=SUMS)
    assert counts(room.grade()) == (2, 2)
    return room


SCORES = {"ada": 10, "bo": 10, "cy": 6, "dee": 6, "eve": None, "fay": None, "gus": None}


def test_members_who_hand_in_different_work_are_held_until_staff_choose(teams, tmp_path):
    room = teams.copy_to(tmp_path)
    assert room.exported() == SCORES
    assert room.page("bo").exists()
    assert "eve, fay: C" in room.run("status", "stats")
    assert "Attempt 2, from fay" in room.run("show", "stats", "eve")
    assert room.adjust("eve", "--attempt", 2) == "eve: 6 / 10\nfay: 6 / 10\n"


def test_the_rosters_groups_count_only_where_the_assignment_says_so(teams, tmp_path):
    room = teams.copy_to(tmp_path)
    room.edit("course.toml", "groups = true", "")
    assert room.exported() == SCORES | {"bo": None, "eve": 10, "fay": 6}
    room.run("adjust", "stats", "--from", room.sheet("student,team\nfay,1\ngus,1\n"))
    assert room.exported() == SCORES | {"bo": None, "eve": 10, "fay": 6, "gus": 6}


def test_a_later_roster_moves_no_grade(teams, tmp_path):
    room = teams.copy_to(tmp_path)
    told = room.run("roster", room.sheet(ROSTER.replace("bo,A", "bo,B")))
    assert room.exported() == SCORES
    assert "stats keeps the groups that it was graded with" in told
    room.run("adjust", "stats", "--from", room.sheet("student,group\nbo,B\n"))
    assert room.exported() == SCORES | {"bo": 6}


def test_partners_are_not_reported_as_similar(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    steps = "".join(f"    x = [v * {n} / {n} for v in sorted(x) if v == v]\n" for n in range(1, 9))
    room.hand_in(**dict.fromkeys(["ada", "bo"], RIGHT.replace("    return", steps + "    return")))
    room.hand_in(cy=RIGHT, dee=SUMS)
    room.grade()

    def similar():
        room.run("report", "stats")
        return (room.root / "reports/stats.html").read_text("utf-8").count(' similar"')

    assert similar() == 2
    room.run("adjust", "stats", "--from", room.sheet("student,group\nada,A\nbo,A\n"))
    assert similar() == 0


def test_a_worksheet_ties_moodles_numbers_to_the_rosters_groups(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.append("course.toml", f"{RULES}\ngroups = true")
    room.run("roster", room.sheet("id,email,group\ns1,ada@x.test,A\ns2,bo@x.test,A\n"))
    room.download({"Ada_1_assignsubmission_file/stats.py": RIGHT})
    room.grade()
    ungrouped = re.sub(",(Group|Otters|Badgers),", ",", WORKSHEET)
    room.run("adjust", "stats", "--from", room.sheet(ungrouped))
    assert room.exported() == {"participant-1": 8, "s2": 8}


def test_a_mark_in_formgrader_is_for_all_members_who_have_none_of_their_own(teams, tmp_path):
    room = teams.copy_to(tmp_path)

    def typed(**marks):
        for student, score in marks.items():
            type_in_formgrader(room.root, student, "mean", manual_score=score)
        exported = room.exported()
        room.run("feedback", "stats")
        assert room.exported() == exported
        return exported["cy"], exported["dee"]

    room.adjust("B", "--exercise", "mean", "--score", 1)
    assert typed(cy=2) == (8, 8)
    assert typed(cy=None) == (6, 6)
    assert typed(cy=3) == (9, 9)
    assert typed(dee=1) == (9, 7)
    assert typed(cy=4) == (10, 7)
    room.adjust("bo", "--exercise", "mean", "--score", 1)
    type_in_formgrader(room.root, "ada", "mean", manual_score=2)
    assert room.exported() == SCORES | {"ada": 8, "bo": 7, "cy": 10, "dee": 7}


def test_a_moodle_group_that_became_known_between_two_downloads_is_not_held(downloaded, tmp_path):
    room = downloaded.copy_to(tmp_path)
    room.edit("course.toml", RULES, "")
    room.run("roster", room.sheet(WORKSHEET))
    room.download(dict.fromkeys(DOWNLOAD, RIGHT))
    assert list(scores(room.grade()).values()) == [10] * 4


def test_canvas_may_put_a_groups_next_work_under_another_member(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.run("adjust", "stats", "--from", room.sheet("student,group\n11,Team 3\n12,Team 3\n"))
    room.run("collect", "stats", room.download({"team_3_12_900_stats.py": RIGHT}))
    room.download({"team_3_11_800_stats.py": SUMS})
    assert scores(room.grade()) == {"11": 10, "12": 10}
