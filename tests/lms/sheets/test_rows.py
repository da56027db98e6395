from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.base.errors import GraderError
from autograder.lms.sheets.rows import read_rows, read_worksheet
from autograder.model.grade import Person

BERLIN = ZoneInfo("Europe/Berlin")
THURSDAY = datetime(2025, 3, 13, 15, 10, tzinfo=BERLIN)
ENGLISH = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
    "Participant 1,Ada Ng,a@example.edu,Submitted for grading - 3 days late,Owls,90,100.00,Yes,"
    '"Thursday, 13 March 2025, 3:10 PM",-,\n'
    "Participant 2,Bo Li,b@example.edu,Draft (not submitted),Default group,,100.00,Yes,-,-,\n"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
    'Teilnehmer/in1,Ada Ng,a@example.edu,Zur Bewertung abgegeben,Owls,90,"100,00",Ja,'
    '"Donnerstag, 13. März 2025, 15:10",-,\n'
    'Teilnehmer/in2,Bo,b@example.edu,Entwurf (nicht abgegeben),Standardgruppe,,"100,00",Ja,-,-,\n'
)


@pytest.fixture
def read(kit, tmp_path):
    def run(content):
        path = kit.write(tmp_path, {"sheet.csv": content}) / "sheet.csv"
        return read_rows(path, kit.assignment, BERLIN)

    return run


@pytest.mark.parametrize("content", [ENGLISH, GERMAN], ids=["English", "German"])
def test_a_worksheet_gives_times_drafts_and_groups_but_no_marks(read, tmp_path, content):
    sheet = read(content)
    ada, bo = sheet.rows
    assert ada.person == Person(
        "a@example.edu", "Ada Ng", "a@example.edu", ("participant-1",), "Owls"
    )
    assert (ada.submitted_at, ada.draft, ada.total, ada.marks) == (THURSDAY, False, None, {})
    assert (bo.submitted_at, bo.draft, bo.person.group) == (None, True, "")
    assert sheet.is_worksheet and sheet.has_groups
    assert read_worksheet(tmp_path / "sheet.csv", BERLIN) == sheet


def test_an_extension_that_moodle_granted(read):
    status = '"Submitted for grading - Extension granted until: Friday, 14 March 2025, 9:00 AM"'
    sheet = read(ENGLISH.replace("Submitted for grading - 3 days late", status))
    assert sheet.rows[0].extension_until == datetime(2025, 3, 14, 9, tzinfo=BERLIN)


def test_a_staff_sheet_with_a_column_for_each_exercise(read):
    sheet = read(
        "Student;Team;Mean (10);slope points;Days late;Submitted at;Extension;Comment;Room\n"
        "ada;Owls;7,125;-;2 days;2025-03-13 15:10;3;Well done;1\nbo;;;0;;;2025-03-20;;2\n"
    )
    ada, bo = sheet.rows
    assert (ada.marks, ada.days_late, ada.submitted_at) == ({"mean": 7.125}, 2, THURSDAY)
    assert (ada.person.group, ada.extension_days, ada.comment) == ("Owls", 3, "Well done")
    assert (bo.marks, bo.days_late, bo.extension_until.day) == ({"slope": 0}, None, 20)
    assert (sheet.unread, sheet.is_worksheet) == (["Room"], False)


def test_a_staff_sheet_with_a_row_for_each_mark(read):
    rows = read("id,exercise,score,extra credit,attempt\nada,Cost,4,1,\nada,,21,,2\n").rows
    assert [(r.item, r.marks, r.total, r.extra_credit, r.attempt) for r in rows] == [
        ("cost", {"cost": 4}, None, 1, None),
        ("", {}, 21, None, 2),
    ]


def test_a_time_of_submission_is_not_moved_to_the_end_of_its_minute(read):
    rows = read("id,time\na,2025-03-13 23:59\nb,2025-10-26 02:30\nc,2025-03-13T14:10Z\n").rows
    assert [row.submitted_at.isoformat() for row in rows] == [
        "2025-03-13T23:59:00+01:00",
        "2025-10-26T02:30:00+02:00",
        "2025-03-13T15:10:00+01:00",
    ]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("id,mean\nada,good\n", "row 2: `mean` is `good`"),
        ("id,mean\nada,1e999\n", "row 2: `mean` is `1e999`"),
        ("id,mean (5)\nada,1\n", "out of 5, but it is worth 10"),
        ("id,Score /100\nada,1\n", "out of 100, but it is worth 30"),
        ("id,mean,Mean points\nada,1,2\n", "mean the same"),
        ("id,days late\nada,1.5\n", "row 2.*whole number"),
        ("id,exercise,score\nada,median,1\n", "row 2.*`median`.*mean, slope, cost"),
        ("id,submitted\nada,03/04/2025 10:00\n", "row 2.*could be 4 March or 3 April"),
        ("id,submitted\nada,2025-03-04\n", "row 2.*no time of day"),
        ("id,name,mean\n,Ada,1\n", "row 2: Ada has no id"),
        (ENGLISH.replace("Thursday, 13 March 2025", "03/04/2025"), "row 2.*could be"),
    ],
)
def test_a_cell_in_doubt_is_refused_with_its_row(read, content, says):
    with pytest.raises(GraderError, match=f"sheet.csv.*{says}"):
        read(content)
