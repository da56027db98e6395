"""Which submission counts, and how late it is."""

import json
from datetime import UTC, datetime

import pytest

from autograder.course.directory import Course
from autograder.lms.downloads.download import read_source
from autograder.staff import collecting
from tests.classroom import RIGHT, SUMS, Classroom, counts, scores

RULES = '[assignments.stats]\ndue = "2025-03-10 12:00"\nlate_percent_per_day = 10'
HEADINGS = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)
DAYS = {9: "Sunday", 11: "Tuesday", 12: "Wednesday"}
NAMES = {1: "Ada Lovelace", 2: "Bo Kim", 3: "Cy Young"}


def worksheet(*days, draft=None):
    """Participants 1, 2, ... handed in on these days of March, at 11:00."""
    return HEADINGS + "".join(
        f"Participant {n},{NAMES[n]},p{n}@x.test,"
        f"{'Draft (not submitted)' if n == draft else 'Submitted for grading'},,10,Yes,"
        f'"{DAYS[day]}, {day} March 2025, 11:00 AM",-,\n'
        for n, day in enumerate(days, 1)
    )


def moodle(*texts):
    return {f"{NAMES[n]}_{n}_assignsubmission_file/stats.py": t for n, t in enumerate(texts, 1)}


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    """An empty class whose results are on record, so that these tests need run no code."""
    room = Classroom.at(tmp_path_factory.mktemp("which"))
    room.append("course.toml", f'{RULES}\ncounts = "best"')
    students = ["ada", "11", "12", "participant-1", "participant-2", "participant-3"]
    stub = (room.root / "assignments/stats/stats.py").read_text()
    for text in (RIGHT, SUMS, stub):
        room.hand_in(**dict.fromkeys(students, text))
        room.run("collect", "stats", room.inbox)
    room.grade()
    for _ in range(3):
        room.run("collect", "stats", "--undo")
    room.edit("course.toml", "best", "latest")
    return room


@pytest.fixture
def room(warmed, tmp_path):
    return warmed.copy_to(tmp_path)


def graded(room, files):
    room.download(files)
    return list(scores(room.grade()).values())


def test_an_older_canvas_download_lowers_nobody(room):
    newer, older = {"ada_11_900_stats.py": RIGHT}, {"ada_11_800_stats.py": SUMS}
    assert [graded(room, files) for files in (newer, older, newer)] == [[10]] * 3
    assert "Nothing needs a person" in room.run("status", "stats")
    assert graded(room, {"ada_11_950_stats.py": SUMS}) == [6]


def test_earlier_bytes_with_no_proof_are_listed_and_do_not_count(room):
    assert [graded(room, {"ada/stats.py": text}) for text in (SUMS, RIGHT, SUMS)] == [
        [6],
        [10],
        [10],
    ]
    assert "ada --attempt N --reason WHY)\n  ada: attempt 4" in room.run("status", "stats")
    assert room.adjust("ada", "--attempt", 4) == "ada: 6 / 10\n"
    assert "came again" not in room.run("status", "stats")


def test_every_score_that_a_run_lowers_is_listed(room):
    graded(room, {"ada/stats.py": RIGHT, "11/stats.py": SUMS})
    room.run("collect", "stats", room.download({"ada/stats.py": SUMS, "11/stats.py": RIGHT}))
    lowered = json.loads(room.run("grade", "stats", "--json", "--dry-run"))["lowered"]
    assert [(each["student"], each["before"], each["after"]) for each in lowered] == [
        ("ada", 10, 6)
    ]
    assert "1 score went down: ada down 10 -> 6 mean 4 -> 0 " in " ".join(
        room.run("grade", "stats").split()
    )


def test_the_stub_after_real_work_is_held(room):
    stub = (room.root / "assignments/stats/stats.py").read_text()
    graded(room, {"ada/stats.py": RIGHT})
    assert graded(room, {"ada/stats.py": stub, "11/stats.py": stub}) == [0, None]
    assert "starter file came after earlier work: 1" in room.run("status", "stats")
    assert room.adjust("ada", "--confirm") == "ada: 0 / 10\n"
    assert room.adjust("ada", "--attempt", 4) == "ada: 10 / 10\n"


def test_one_id_in_two_spellings_is_one_student(room):
    graded(room, {"ada/stats.py": SUMS})
    room.download({"Ada/stats.py": RIGHT})
    assert scores(room.grade()) == {"ada": 10}


def test_undo_removes_all_of_a_collection_that_took_two_runs(room):
    graded(room, {"ada/stats.py": RIGHT})
    room.download({f"{student}/stats.py": SUMS for student in ("11", "12", "ada")})
    course = Course.open(room.root)

    def cut_short():
        yield from list(read_source(room.inbox, course.assignment("stats"), course.zone))[:2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collecting.collect(course, "stats", cut_short())
    assert "2 new submissions; 1 already" in room.run("collect", "stats", room.inbox)
    assert "3 students" in room.run("collect", "stats", "--undo")
    assert room.exported() == {"ada": 10}


def test_a_late_flag_is_held_until_staff_say_how_late(room):
    files = {"ada_LATE_11_900_stats.py": RIGHT, "bo_LATE_12_901_stats.py": RIGHT}
    assert graded(room, files) == [None, None]
    assert "11: held" in room.run("extend", "stats", "11", "--days", 1)
    room.run("adjust", "stats", "--from", room.sheet("student,days_late\n11,3\n12,3\n"))
    assert room.exported() == {"11": 8, "12": 7}
    assert "12: 8 / 10" in room.run("extend", "stats", "12", "--until", "2025-03-12 09:00")
    assert "12: held" in room.adjust("12", "--clear")
    room.edit("course.toml", "day = 10", "day = 0")
    assert room.exported() == {"11": 10, "12": 10}


def test_a_hold_buys_no_time(room):
    assert graded(room, {"Stats_ada_attempt_2025-03-09-11-00-00_essay.pdf": "%PDF"}) == [None]
    assert graded(room, {"ada/stats.py": SUMS}) == [None]
    assert room.adjust("ada", "--days-late", 0) == "ada: 6 / 10\n"
    assert graded(room, {"Stats_ada_attempt_2025-03-12-11-00-00_stats.py": RIGHT}) == [8]


@pytest.mark.parametrize("command", [["roster"], ["adjust", "stats", "--from"]])
@pytest.mark.parametrize("comes_first", [True, False])
def test_a_worksheet_gives_times_and_drafts(room, command, comes_first):
    sheet = room.sheet(worksheet(9, 12, 9, draft=3))
    room.download(moodle(RIGHT, RIGHT, RIGHT))
    if comes_first:
        room.run(*command, sheet)
    printed = room.run("grade", "stats", room.inbox)
    assert printed.count("came with no time") == (0 if comes_first else 1)
    if not comes_first:
        room.run(*command, sheet)
    assert list(room.exported().values()) == [10, 8, None]
    assert "it is a draft: 1" in room.run("status", "stats")
    room.run(*command, room.sheet(worksheet(9, 12, 11)))
    assert list(room.exported().values()) == [10, 8, 9]
    room.run(*command, room.sheet(worksheet(9, 9, 9, draft=3)))  # an older one
    assert list(room.exported().values()) == [10, 8, 9]


def test_a_resubmission_does_not_take_the_time_of_the_work_before_it(room):
    graded(room, moodle(SUMS, SUMS))
    room.run("adjust", "stats", "--from", room.sheet(worksheet(9, 9)))
    room.run("adjust", "stats", "--from", room.sheet(worksheet(12)))
    assert graded(room, moodle(RIGHT, RIGHT)) == [8, None]
    room.run("adjust", "stats", "--from", room.sheet(worksheet(12, 11)))
    assert list(room.exported().values()) == [8, 9]
    assert "participant-1: 6 / 10" in room.adjust("participant-1", "--attempt", 4)


def test_a_sheet_of_times_serves_a_plain_folder(room):
    graded(room, {"ada/stats.py": RIGHT})
    assert room.run("status", "stats").count("came with no time") == 1
    room.run("adjust", "stats", "--from", room.sheet("student,submitted\nada,2025-03-11 09:00\n"))
    result = room.grade()
    assert (scores(result), counts(result)) == ({"ada": 9}, (0, 1))
    assert "Nothing needs a person" in room.run("status", "stats")


def test_work_that_the_platform_has_replaced_is_held_until_it_is_collected(room, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(collecting, "now", lambda: datetime(2025, 3, 10, 13, tzinfo=UTC))
        graded(room, moodle(SUMS, SUMS, SUMS))
    room.run("adjust", "stats", "--from", room.sheet(worksheet(9, 12, 12)))
    assert list(room.exported().values()) == [6, None, None]
    assert graded(room, moodle(SUMS, RIGHT, SUMS)) == [6, 8, None]
    assert room.adjust("participant-3", "--confirm") == "participant-3: 4.8 / 10\n"


def test_a_file_that_staff_pick_from_a_submission_keeps_its_time(room):
    stem = "Stats_ada_attempt_2025-03-11-11-00-00"
    room.run("collect", "stats", room.download({f"{stem}_a.py": RIGHT, f"{stem}_b.py": SUMS}))
    assert graded(room, {"ada/stats.py": RIGHT}) == [9]
    assert "Nothing needs a person" in room.run("status", "stats")


def test_a_folder_under_another_of_a_students_ids_is_their_next_attempt(room):
    room.run("roster", room.sheet('Student,ID,SIS Login ID\n"Kim, Bo",11,bo\n"Li, Cy",12,cy\n'))
    files = {"kimbo_11_900_stats.py": SUMS, "licy_LATE_12_901_stats.py": SUMS}
    assert graded(room, files) == [6, None]
    room.run("extend", "stats", "11", "--until", "2999-01-01 12:00")
    graded(room, {"bo/stats.py": RIGHT, "cy/stats.py": RIGHT})
    assert room.exported() == {"11": 10, "12": None}  # the second is still late
