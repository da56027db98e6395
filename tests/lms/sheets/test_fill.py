import csv
import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from autograder.base.errors import GraderError
from autograder.lms.export import plain_csv
from autograder.lms.sheets.fill import fill_sheet
from autograder.model.assignment import Assignment, Exercise, Question
from autograder.model.grade import Grade, Lateness, Mark, Person, Status
from autograder.model.submission import Origin

ASSIGNMENT = Assignment("line_fit", "Fitting a line", {"cost": Exercise("cost", "Cost", 100)})


def graded(student, score=90, name="", platform="folder", email="", others=()):
    person, origin = Person(student, name, email, others), Origin(student, name, platform)
    return Grade(ASSIGNMENT, person, Status.GRADED, origin=origin, marks={"cost": Mark(score)})


def held(student):
    return replace(graded(student), status=Status.HELD, reason="Only a PDF.", marks={})


def missing(student, **details):
    return Grade(ASSIGNMENT, Person(student, **details), Status.MISSING)


def pending(student):
    assignment = replace(ASSIGNMENT, questions={"why": Question("why", "Why?", 5)})
    return replace(graded(student), assignment=assignment)


@pytest.fixture
def fill(tmp_path):
    def run(content, grades=None, **options):
        path = tmp_path / "sheet"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fill_sheet(path, ASSIGNMENT, grades or [graded("007")], **options)

    return run


def ids(listed):
    return [person.id for person, _ in listed]


@pytest.mark.parametrize(
    ("template", "score"),
    [
        ("id,Line Fit\n007,{}\n", "90"),
        ("id,HW 1: Fitting a line (8),Line fit quiz\n007,{},\n", "7.2"),
        ('id,"Line\nfit（8）"\n007,{}', "7.2"),
        ("id,Line fit\nMax,８．００\n007,{}", "7.2"),
        ("id,Line fit [draft: 2]\n007,{}", "90"),
        ("id,Line fit [Points: 20]\n007,{}", "18"),
        ("id,line_fit /20\n007,{}", "18"),
        ("id,Line fit (10 pts)\r\n007,{}\r\n", "9"),
        ("id,Score,Max score\n007,{},5\n", "4.5"),
        ("id,Team,Score\n007,Owls,{}\n", "90"),
        ("id,Line fit\nOut of,40\n007,{}\n", "36"),
        (
            "Student,ID,Line Fit (8),Line Fit Final Score\n Points Possible,,5.00,\nA,007,{},\n",
            "4.5",
        ),
        ("Student;ID;Line Fit (8)\n;;Manuell\nMögliche Punkte;;5,00\nA;007;{}\n", "4,5"),
        ("Student;ID;Line Fit (8)\nPoints Possible;;5.00\nA;007;{}\n", "4.5"),
        ('Identifier,Grade,Maximum grade\nParticipant 3,,"5,00"\n007,{},"5,00"\n', '"4,5"'),
        ('"Username"\t"Line Fit [Total Pts: 5 Score] |77"\n"007"\t{}\n', '"4.5"'),
        ("Username,Line Fit Points Grade <Numeric MaxPoints:5 Weight:9>,End\n#007,{},#\n", "4.5"),
        ("Email address,ID number,Assignment: Line fit (Real)\na@example.edu,007,{}\n", "90"),
    ],
)
def test_the_column_is_found_and_scaled_in_the_sheets_own_style(fill, template, score):
    assert fill(template.format("")).data.decode() == template.format(score)


@pytest.mark.parametrize("named", [False, True], ids=["by title", "by --column"])
@pytest.mark.parametrize(
    ("template", "score"),
    [
        ("id,HW 1/2 [draft] (v1),{}\n007,,{}\n", "90"),
        ("id,{} (10)\n007,{}\n", "9"),
        ("Student,ID,{} (77)\nPoints Possible,,5.00\nA,007,{}\n", "4.5"),
        ("LastName,FirstName,ID,{} (77)\nPoints Possible,,,5.00\nA,B,007,{}\n", "4.5"),
        ("Username,{} [Total Pts: 5 Score] |77\n007,{}\n", "4.5"),
        ("ID number,Assignment: {} (Real)\n007,{}\n", "90"),
    ],
)
def test_a_title_with_a_slash_and_brackets(tmp_path, template, score, named):
    title = "HW 1/2 [draft] (v2)"
    (tmp_path / "sheet").write_text(template.format(title, ""))
    assignment = ASSIGNMENT if named else replace(ASSIGNMENT, title=title)
    heading = title if named else None
    filled = fill_sheet(tmp_path / "sheet", assignment, [graded("007")], heading=heading)
    assert filled.data.decode() == template.format(title, score)


def test_a_korean_sheet_from_excel_is_matched_and_stays_in_its_code_page(fill):
    sheet = "학번,이름,Line fit\r\n1,김민준,{}\r\n2,이서연,\r\n"
    grades = [graded("x", name="김민준")]
    filled = fill(sheet.format("").encode("cp949"), grades, match_names=True)
    assert filled.data == sheet.format(90).encode("cp949")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_no_other_byte_changes(fill, encoding):
    sheet = 'Marks\r\n\r\nid,name,Line fit,note\n008,"Bo",1.50\r\n007, "Zoé, ""Z""",{},"a\r\nb",\n'
    assert fill(sheet.format("").encode(encoding)).data == sheet.format(90).encode(encoding)


@settings(max_examples=60)
@given(
    st.lists(st.text('a ,;"\n\r\té', max_size=5), min_size=2, max_size=2), st.sampled_from(",;\t")
)
def test_any_neighbouring_cells_are_kept(tmp_path_factory, cells, separator):
    def sheet(score):
        text = io.StringIO()
        rows = [["id", "a", "Line fit", "b"], ["007", f"x{cells[0]}", score, f"x{cells[1]}"]]
        csv.writer(text, delimiter=separator).writerows(rows)
        return text.getvalue().encode()

    path = tmp_path_factory.getbasetemp() / "neighbours.csv"
    path.write_bytes(sheet(""))
    assert fill_sheet(path, ASSIGNMENT, [graded("007")]).data == sheet("90")


def test_only_final_scores_go_in_and_everyone_else_is_listed(fill):
    grades = [graded(s) for s in ("a", "b", "c", "d", "zz")]
    grades += [held("e"), missing("f"), pending("g"), graded("h", 105), graded("i", 0)]
    sheet = "id,Line fit\na\nb,EX\nc,5.00E+01\nd,90.00\ne,\nf,7\ng,\nh,Needs Grading\ni,\nj,\n"
    filled = fill(sheet, grades)
    assert filled.data == b"id,Line fit\na,90\nb,EX\nc,90\nd,90.00\ne,\nf,7\ng,\nh,105\ni,0\nj,\n"
    assert {person.id: why for person, why in filled.untouched} == {
        "b": "the sheet has EX",
        "e": "held: Only a PDF.",
        "f": "missing (the sheet has 7)",
        "g": "waiting for a mark: why",
        "j": "no work matches this row",
    }
    assert [ids(filled.replaced), ids(filled.over_maximum)] == [["c"], ["h"]]
    assert (ids(filled.unmatched), filled.scores) == (["zz"], 5)


@pytest.mark.parametrize(
    ("sheet", "says"),
    [
        ("id,Line fit 2,Line fit (quiz),Grade\n007,,,\n", "no column.*--column: `Line fit 2`"),
        ("id,Line fit (1),Line fit (2)\n007,,\n", "several columns.*--column"),
        ("id,Line fit\n", "lists no students"),
        ("id,Line fit,Line fit\n007,,\n", "more than once"),
        ("Student,ID,Line fit (8)\nA,007,\n", "--out-of"),
        ("LastName,FirstName,ID,Line fit (8)\nA,B,007,\n", "--out-of"),
        ("Student,ID,Line fit (8)\nPoints Possible,,0.00\nA,007,\n", "0.00.*--out-of"),
        ("id,Line fit\nMax,1.000\n007,\n", "1.000.*--out-of"),
        ("Username,Line fit [Total Pts: 5 Percentage] |7\n007,\n", "--out-of"),
    ],
)
def test_a_column_or_maximum_in_doubt_is_not_guessed(fill, sheet, says):
    with pytest.raises(GraderError, match=says):
        fill(sheet)


def test_the_teacher_can_settle_both(fill):
    filled = fill("Student,ID,Week 1 (8),Week 1 (9)\nA,007,,\n", heading="week 1 (9)", out_of=10)
    assert filled.data.endswith(b"A,007,,9\n")


def test_a_canvas_id_is_matched_in_canvass_own_column(fill):
    sheet = "Student,ID,SIS User ID,Line fit\nAda,1,2,{}\nBo,3,1,\nCy,4,5,\n"
    filled = fill(
        sheet.format(""), [graded("1", platform="canvas"), graded("5", platform="canvas")]
    )
    assert (filled.data.decode(), ids(filled.unmatched)) == (sheet.format(90), ["5"])


def test_the_roster_links_ids_but_two_claims_fill_nothing(fill):
    grades = [graded("gh-ada", others=("1",)), graded("x", others=("2",)), graded("2", 10)]
    filled = fill("id,Line fit\n1,\n2,\n", grades)
    assert (filled.data, ids(filled.unmatched)) == (b"id,Line fit\n1,90\n2,\n", ["x", "2"])


def test_another_assignments_moodle_worksheet_is_not_filled(fill):
    sheet = "Identifier,Email address,Grade,Maximum grade\nParticipant 12,a@example.edu,,10.00\n"
    ada = graded("participant-11", platform="moodle", email="a@example.edu")
    assert fill(sheet, [ada]).data.decode() == sheet


def test_names_match_only_when_asked_and_only_if_unique(fill):
    sheet = (
        "Username,Last Name,First Name,Line fit\n#a,Ng,Ada,{}\n#b,Li,Bo,\n#c,Li,Bo,\n#d,Wu,Di,\n"
    )
    names = {"1": "Ada Ng", "2": "Bo Li", "3": "Di Wu", "4": "Di Wu"}
    grades = [graded(n, name=name, platform="moodle") for n, name in names.items()]
    grades.append(missing("a", name="Ada Ng"))
    assert fill(sheet.format(""), grades).scores == 0
    filled = fill(sheet.format(""), grades, match_names=True)
    assert (filled.data.decode(), ids(filled.unmatched)) == (sheet.format(90), ["2", "3", "4"])


def test_xlsx_keeps_its_styles_formulas_and_charts(fill):
    book, data = openpyxl.Workbook(), io.BytesIO()
    tab = book.create_sheet("Marks")
    rows = [["id", "Line fit (8)", "Total"], ["a", None, "=B2*2"], ["b", "-"], ["c", "=1+1"], ["d"]]
    for row in rows:
        tab.append(row)
    tab["B3"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(tab, 2, 2, 2, 5))
    tab.add_chart(chart)
    book.save(data)
    filled = fill(data.getvalue(), [graded(student) for student in "abcd"])
    after = openpyxl.load_workbook(io.BytesIO(filled.data))["Marks"]
    assert [cell.value for cell in after["B"]] == ["Line fit (8)", 7.2, 7.2, "=1+1", 7.2]
    assert (after["C2"].value, after["B3"].font.bold) == ("=B2*2", True)
    old, new = zipfile.ZipFile(data), zipfile.ZipFile(io.BytesIO(filled.data))
    changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed <= {"xl/worksheets/sheet2.xml", "xl/workbook.xml"}
    assert b'fullCalcOnLoad="1"' in new.read("xl/workbook.xml")


def test_plain_csv_leaves_no_score_as_blank_and_no_text_as_formula():
    late = replace(graded("007", name='=1+1, "x"'), lateness=Lateness(1, 0.1, "1 day late."))
    text = plain_csv(ASSIGNMENT, [late, held("@b"), missing("c"), pending("d")])
    assert list(csv.reader(io.StringIO(text))) == [
        [
            "student",
            "name",
            "email",
            "status",
            "score",
            "max_score",
            "cost",
            "late_penalty",
            "note",
        ],
        ["007", '\'=1+1, "x"', "", "graded", "81", "100", "90", "9", "1 day late."],
        ["'@b", "", "", "held", "", "100", "", "", "held: Only a PDF."],
        ["c", "", "", "missing", "", "100", "", "", "missing"],
        ["d", "", "", "graded", "", "100", "90", "0", "waiting for a mark: why"],
    ]
