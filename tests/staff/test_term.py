"""A whole term through the command line, against totals that were worked out by hand."""

import csv
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest

from tests.classroom import ONLY_MEAN, RIGHT, SUMS
from tests.school_term import SchoolTerm

# The names are not in order of due date. RIGHT earns 10, SUMS 6 and ONLY_MEAN 4.
SETTINGS = """
format = 2
seed = "tiny"
timezone = "UTC"

[policy]
late_percent_per_day = 10
late_percent_cap = 30
slip_days = 3

[term]
drop_lowest = 1

[assignments.warmup]
due = "2020-02-01"

[assignments.pairs]
due = "2020-03-01"
weight = 2
groups = true

[assignments.final]
due = "2020-04-01"
weight = 5
counts = "best"

[assignments.stats]
due = "2999-01-01"
"""
ROSTER = """id,name,group
ada,Ada One,A
bo,Bo Two,A
cy,Cy Three,
dee,Dee Four,
eve,Eve Five,
fay,Fay Six,B
gus,Gus Seven,B
hal,Hal Eight,
"""
WITHOUT_FAY = ROSTER.replace("fay,Fay Six,B\n", "")
# warmup, pairs, final, stats, total
BY_HAND = {
    # 2 slip days, then the last 1 of the pair's 2, then none. Without the final: (100 + 180) / 3
    "ada": [100, 90, 90, None, 93.33],
    # 2 slip days on pairs. The last one makes his late, better attempt free.
    "bo": [60, 100, 100, None, 100],
    # Dropping the heavy 60 gives (0 + 200) / 3, and dropping the 0 gives (200 + 300) / 7.
    "cy": [0, 100, 60, None, 71.43],
    # Excused from late work, which spends nothing. 9 days late, less 3, meets the cap of 30%.
    "dee": [None, 70, 40, None, 70],
    # 5 days late, less an extension of 1 and 3 slip days, is 9. Then 2 points are deducted.
    "eve": [70, 40, 0, None, 50],
    # Fay handed in the pair's work, and then left. Without the heavy 40: (40 + 120) / 3
    "gus": [40, 60, 40, None, 53.33],
    # A PDF is held.
    "hal": [100, None, 100, None, None],
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    term = SchoolTerm.at(tmp_path_factory.mktemp("term"))
    for name in ("warmup", "pairs", "final"):
        term.add_assignment(name)
    (term.root / "course.toml").write_text(SETTINGS)
    term.roster(ROSTER)
    term.run("extend", "warmup", "eve", "--days", 1)
    term.hand_in_at(
        "warmup",
        ("ada", "02-03-12", RIGHT),
        ("bo", "02-01-12", SUMS),
        ("dee", "02-04-12", RIGHT),
        ("eve", "02-06-12", RIGHT),
        ("fay", "02-01-12", RIGHT),
        ("gus", "02-01-12", ONLY_MEAN),
        ("hal", "02-01-12", RIGHT),
    )
    term.run("collect", "pairs", term.download({"hal/work.pdf": "%PDF-1.4"}))
    term.hand_in_at(
        "pairs",
        ("ada", "03-03-12", RIGHT),
        ("cy", "03-01-12", RIGHT),
        ("dee", "03-10-12", RIGHT),
        ("eve", "03-01-12", ONLY_MEAN),
        ("fay", "03-01-12", SUMS),
    )
    term.hand_in_at(
        "final",
        ("ada", "04-02-12", RIGHT),
        ("bo", "04-01-12", SUMS),
        ("bo", "04-02-12", RIGHT),
        ("cy", "04-01-12", SUMS),
        ("cy", "04-03-12", SUMS + "# again\n"),
        ("dee", "04-01-12", ONLY_MEAN),
        ("gus", "04-01-12", ONLY_MEAN),
        ("hal", "04-01-12", RIGHT),
    )
    term.decide("warmup", "dee", "--excuse")
    term.decide("warmup", "eve", "--deduct", 2, "--comment", "No <b>name</b> in the file.")
    term.roster(WITHOUT_FAY)
    return term


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy_to(tmp_path)


def gradebook_penalty(term, name, student):
    query = """SELECT late_submission_penalty FROM submitted_notebook AS copy
        JOIN submitted_assignment AS handed ON handed.id = copy.assignment_id
        JOIN assignment ON assignment.id = handed.assignment_id
        WHERE assignment.name = ? AND student_id = ?"""
    with closing(sqlite3.connect(term.root / "gradebook.db")) as database:
        return database.execute(query, [name, student]).fetchone()[0]


def test_the_totals_are_those_worked_out_by_hand(graded):
    assert graded.run("export").splitlines()[0] == "student,warmup,pairs,final,stats,total"
    assert graded.totals() == BY_HAND


def test_each_page_says_what_was_used_and_is_left(graded):
    assert "2 used on this assignment, which leaves 1 of 3" in graded.page_of("ada", "warmup")
    assert "1 used on this assignment and 2 on earlier ones" in graded.page_of("ada", "pairs")
    # Of two attempts with one score, the one that spends nothing counts.
    assert "0 used on this assignment, which leaves 3 of 3" in graded.page_of("cy", "final")
    assert "You are excused" in graded.page_of("dee", "warmup")
    assert "2 points: <bdi>No &lt;b&gt;name" in graded.page_of("eve", "warmup")


def test_an_extension_gives_days_back_to_later_pages_and_the_gradebook(term):
    assert gradebook_penalty(term, "final", "ada") == 1
    assert "pairs and final has changed" in term.run("extend", "warmup", "ada", "--days", 2)
    assert term.totals()["ada"] == [100, 100, 100, None, 100]
    assert "using 1 slip day, at no cost" in term.page_of("ada", "final")
    assert gradebook_penalty(term, "final", "ada") == 0


def test_an_excusal_gave_days_back_and_can_be_withdrawn(term):
    assert "using 3 slip days" in term.page_of("dee", "pairs")
    term.decide("warmup", "dee", "--no-excuse")
    assert "0 used on this assignment and 3 on earlier" in term.page_of("dee", "pairs")
    assert term.totals()["dee"] == [100, 70, 40, None, 80]


def test_granted_days_add_up_and_follow_a_student_to_a_new_id(term):
    term.run("slip-days", "Ada One", "--grant", 1)
    assert term.totals()["ada"][:3] == [100, 100, 90]
    assert "0 of 5 slip days left" in term.run("slip-days", "ada", "--grant", 1)
    assert "leaves 3 of 5" in term.page_of("ada", "warmup")
    assert "only 5 slip days" in term.run("slip-days", "ada", "--grant", -6, exit_code=1)
    rows = [f"{id_}7,{id_}" for id_ in BY_HAND]
    assert "0 added, 0 dropped" in term.roster("\n".join(["id,username", *rows]))
    assert term.totals()["ada7"][:3] == [100, 100, 100]


@pytest.mark.parametrize("rule", ["slip_days = 0", "late_percent_per_day = 0"])
def test_days_are_not_spent_where_they_are_barred_or_save_nothing(term, rule):
    term.edit("course.toml", '"2020-02-01"', f'"2020-02-01"\n{rule}')
    assert term.totals()["ada"][:3] == [80 if "slip" in rule else 100, 100, 100]


def test_late_work_is_held_only_while_earlier_days_could_change_its_penalty(term):
    flagged = {"threecy_LATE_11_91_warmup.py": RIGHT, "twobo_LATE_22_92_warmup.py": RIGHT}
    ids = {"cy": 11, "bo": 22}
    term.roster("id,canvas id\n" + "".join(f"{i},{ids.get(i, '')}\n" for i in BY_HAND))
    shutil.rmtree(term.root / "records/assignments/warmup/bo")
    term.run("collect", "warmup", term.download(flagged))
    assert "slip days that earlier work uses" in term.run("show", "pairs", "bo")
    assert term.totals()["cy"][:3] == [None, 100, 60]  # what counts was on time
    term.decide("warmup", "bo", "--days-late", 2)
    assert term.totals()["bo"][:3] == [None, 90, 90]


def test_early_work_shows_but_does_not_count_and_an_extension_defers_a_zero(term):
    term.decide("stats", "ada", "--score", 1)
    term.run("extend", "final", "eve", "--until", "2999-01-01")
    totals = term.totals()
    assert totals["ada"][3:] == [10, BY_HAND["ada"][4]]
    assert totals["eve"] == [70, 40, None, None, 70]


def test_a_deduction_takes_no_score_below_zero_and_comes_from_a_sheet_too(term):
    sheet = term.sheet("student,excused,deduct,comment\nbo,,8,Copied.\ncy,yes,,\n")
    term.run("adjust", "warmup", "--from", sheet)
    assert [term.totals()[student][0] for student in ("bo", "cy")] == [0, None]
    assert "8 points deducted. Copied." in term.run("show", "warmup", "bo")
    assert gradebook_penalty(term, "warmup", "bo") == 6
    term.decide("warmup", "bo", "--clear")
    assert term.totals()["bo"][0] == 60
    for points in ("-1", "11", "nan"):
        assert "from 0 to 10" in term.decide("warmup", "bo", "--deduct", points, exit_code=1)


def test_a_dropped_student_is_in_nothing_and_can_come_back(term):
    result = json.loads(term.run("grade", "warmup", "--json"))
    statuses = {entry["student"]: entry["status"] for entry in result["students"]}
    assert (statuses.keys(), statuses["dee"]) == (BY_HAND.keys(), "excused")
    status = term.run("status")
    assert "5 graded, 1 missing, 0 held, 1 excused. Mean 7.4 of 10." in status
    term.run("feedback", "warmup", "--zip")
    packed = zipfile.ZipFile(term.root / "feedback/warmup-feedback.zip").namelist()
    assert "fay" not in " ".join([status, term.run("export", "pairs"), *packed])
    assert "Dropped from the roster" in term.run("show", "warmup", "fay")
    assert "0 added, 0 dropped, 1 back" in term.roster(ROSTER)
    assert term.totals() == BY_HAND | {"fay": [100, 60, 0, None, 73.33]}


def test_a_roster_with_another_kind_of_id_drops_nobody(term):
    assert "nobody counts as dropped" in term.roster("id\n1\n2\n")
    assert "ada" in term.run("export", "warmup")


def test_work_that_may_be_a_missing_students_keeps_their_zero_back(term):
    term.run("collect", "warmup", term.download({"threecy_77_88_warmup.py": RIGHT}))
    assert term.totals()["cy"] == [None, 100, 60, None, None]
    term.decide("warmup", "cy", "--score", 0)
    assert term.totals()["cy"] == BY_HAND["cy"]


def test_without_a_roster_a_student_is_known_from_other_assignments(term):
    for name in ("roster.json", "dropped.json"):
        (term.root / "records" / name).unlink()
    assert term.totals()["cy"] == BY_HAND["cy"]
    term.decide("warmup", "cy", "--excuse")
    assert term.totals()["cy"] == [None, 100, 60, None, 100]
    assert "2 excused" in term.run("status", "warmup")


CANVAS = """Student,ID,Section,Warmup (1),Pairs (2),Final (3)
    Points Possible,,,20,10,100
"Three, Cy",cy,1,{},{},{}
"Four, Dee",dee,1,{},{},{}
"Six, Fay",fay,1,,,
"Eight, Hal",hal,1,{},{},{}
"""


def test_one_sheet_gets_every_column_and_a_later_export_keeps_them_current(term):
    sheet = term.sheet(CANVAS.format(*[""] * 9))
    assert "Left out stats" in term.run("export", "--into", sheet)
    filled = sheet.with_stem("sheet-filled")
    assert filled.read_text() == CANVAS.format(0, 10, 60, "EX", 7, 40, 20, "", 100)
    term.decide("warmup", "dee", "--no-excuse")
    term.run("export", "final", "--into", sheet)
    assert filled.read_text() == CANVAS.format(0, 10, 60, 20, 7, 40, 20, "", 100)


def test_an_excusal_is_text_in_a_workbook_and_goes_when_it_is_withdrawn(term, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "marks.xlsx"
    for row in (["id", "warmup", "final"], ["dee"]):
        book.active.append(row)
    book.save(path)
    for option, cell in (("--excuse", "EX"), ("--no-excuse", 10)):
        term.decide("warmup", "dee", option)
        term.run("export", "--into", path, "-o", path)
        assert list(openpyxl.load_workbook(path).active.values)[1] == ("dee", cell, 4)


@pytest.mark.parametrize(
    ("headings", "advice"),
    [
        ("Username,Warmup [Total Pts: 10 Score] |7", "Exempt Grade"),
        ("Username,Warmup Points Grade <Numeric MaxPoints:10>", "Brightspace"),
        ("ID number,Assignment: Warmup (Real)", "tick Exclude"),
    ],
)
def test_a_platform_that_imports_only_numbers_gets_no_word(term, headings, advice):
    sheet = term.sheet(f"{headings}\ndee,\nbo,\n")
    assert advice in term.run("export", "warmup", "--into", sheet)
    rows = list(csv.reader(sheet.with_stem("sheet-filled").read_text().splitlines()))
    assert rows[1:] == [["dee", ""], ["bo", "6"]]


def test_a_column_that_could_be_any_assignments_is_refused(term):
    refusal = term.run("export", "--into", term.sheet("id,score\nada,\n"), exit_code=1)
    assert "could be the column of warmup, pairs and final" in refusal


def test_a_moodle_student_is_one_person_under_each_assignments_number(term):
    for name, number, day in (("stats", 7, "3 January"), ("warmup", 8, "3 February")):
        shutil.rmtree(term.root / "records/assignments" / name, ignore_errors=True)
        folder = f"Ada One_{number}_assignsubmission_file"
        term.run("collect", name, term.download({f"{folder}/{name}.py": RIGHT}))
        if name == "stats":
            term.edit("course.toml", "2999-01-01", "2020-01-01")
            term.roster(ROSTER.replace("group", "email").replace(",A\n", ",a@x.test\n", 1))
            assert term.totals()["cy"][0] is None  # nobody knows yet whose work it is
        worksheet = (
            "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
            f"Last modified (submission)\nParticipant {number},Ada One,a@x.test,,,10,Yes,"
            f'"{day} 2020, 3:10 PM"\n'
        )
        term.run("adjust", name, "--from", term.sheet(worksheet))
    assert "using 1 slip day: 10%" in term.run("slip-days", "One, Ada")
    assert "ada" in term.totals()
    assert not any("participant" in student for student in term.totals())


def test_show_prints_a_written_answer_beside_its_mark(term):
    term.append("assignments/stats/assignment.toml", '[questions.why]\nprompt = "?"\npoints = 5')
    source = f'{RIGHT}why = """It is\nunbiased."""\n'
    term.run("grade", "stats", term.download({"ada/stats.py": source}), "-j", 1)
    term.edit("course.toml", "2999-01-01", "2020-05-01")
    assert term.totals()["ada"][3:] == [None, None]
    term.decide("stats", "ada", "--question", "why", "--score", 2)
    shown = term.run("show", "stats", "ada")
    assert "why  2 / 5  by hand: 2\n    | It is\n    | unbiased." in shown
    assert term.totals()["ada"][3] == 80


def test_a_page_that_a_whole_group_reads_has_nothing_of_one_member(term):
    term.run(
        "grade", "pairs", term.download({"A_5_assignsubmission_file/pairs.py": RIGHT}), "-j", 1
    )
    term.decide("pairs", "A", "--days-late", 0)
    term.decide("pairs", "ada", "--deduct", 1, "--comment", "Absent.")
    term.run("feedback", "pairs", "--zip")
    archive = zipfile.ZipFile(term.root / "feedback/pairs-feedback.zip")
    page = archive.read("A_5_assignsubmission_file/feedback.html").decode()
    assert "your own grade may differ" in page
    assert "Absent" not in page
    assert "Slip days" not in page


def test_the_report_says_who_is_falling_behind_and_why(term):
    term.run("report")
    page = (term.root / "reports/term.html").read_text()
    behind = page.partition('<h2 id="behind">')[2].partition("<h2")[0]
    assert [id_ for id_ in [*BY_HAND, "fay"] if f"<td>{id_}</td>" in behind] == [
        "cy",
        "dee",
        "eve",
        "gus",
    ]
    assert "a total under 60; nothing handed in for final; 40 on pairs, down from 70" in behind


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("weight = 2", "weight = -1", "[assignments.pairs], key `weight`"),
        ("weight = 2", "weight = nan", "key `weight`"),
        ("weight = 2", 'weight = "heavy"', "key `weight`"),
        ("drop_lowest = 1", "drop_lowest = 4", "key `drop_lowest`"),
        ("drop_lowest = 1", "drop_lowest = -1", "key `drop_lowest`"),
        ("drop_lowest = 1", "drop_lowest = 1.5", "key `drop_lowest`"),
        ("drop_lowest = 1", "slip_days = 1", "`slip_days` belongs in [policy]"),
        ("slip_days = 3", "drop_lowest = 1", "`drop_lowest` belongs in [term]"),
        ("slip_days = 3", "slip_days = -3", "[policy], key `slip_days`"),
    ],
)
def test_bad_input_names_the_key(graded, old, new, named):
    try:
        graded.edit("course.toml", old, new)
        assert named in graded.run("export", exit_code=1)
    finally:
        (graded.root / "course.toml").write_text(SETTINGS)
