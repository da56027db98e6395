"""From each platform's download to its filled sheet and feedback zip, graded for real.

Every class has a Korean name, an accented one, two students of one name, a resubmission, a PDF,
a late submission and someone who handed in nothing.
"""

import ast
import csv
import io
import zipfile

import nbformat
import pytest
from click.testing import CliRunner

from autograder.base.errors import GraderError
from autograder.lms.feedback.archive import write_feedback_zip
from autograder.nbgrader.opening import open_class
from grader_cli.main import main
from tests.classroom import ONLY_MEAN, RIGHT, SUMS, Classroom
from tests.records.test_groups import DOWNLOAD, WORKSHEET

PDF = "%PDF-1.7"


@pytest.fixture
def room(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.append("course.toml", '[assignments.stats]\ndue = "2025-03-10"\nlate_percent_per_day = 10')
    return room


def download(room, files):
    with zipfile.ZipFile(room.inbox / "download.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return room.inbox / "download.zip"


def grade(room, files):
    room.run("grade", "stats", download(room, files), "-j", 1)


def fills(room, template, before, after, *options, encoding="utf-8"):
    sheet = room.inbox / "sheet.csv"
    sheet.write_bytes(template.format(*before).encode(encoding))
    told = room.run("export", "stats", "--into", sheet, *options)
    assert sheet.read_bytes() == template.format(*before).encode(encoding)
    filled = sheet.with_name("sheet-filled.csv")
    assert filled.read_bytes() == template.format(*after).encode(encoding)
    return told


def uploads(room):
    """Each name in the feedback zip, and whose page is under it."""
    room.run("feedback", "stats", "--zip")
    owners = {page.read_bytes(): page.parts[-3] for page in room.root.glob("feedback/*/*/*.html")}
    return {name: owners[data] for name, data in packed(room).items()}


def packed(room):
    with zipfile.ZipFile(room.root / "feedback" / "stats-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stderr_of(room, *arguments):
    return CliRunner().invoke(main, ["-C", *map(str, (room.root, *arguments))]).stderr


def test_canvas(room, course):
    grade(room, {"김민준_11_501_stats.py": ONLY_MEAN})
    notebook, zipped = (
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SUMS)]),
        io.BytesIO(),
    )
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("stats.py", ONLY_MEAN)
    files = {
        "김민준_11_601_stats-1.py": RIGHT,
        "núñezjosé_LATE_12_502_hw1 final (2).py": RIGHT,
        "lisam_13_499_notes.txt": "Sorry",
        "lisam_13_503_stats.ipynb": nbformat.writes(notebook),
        "lisam_14_504_work.zip": zipped.getvalue(),
        "roepat_15_505_stats.pdf": PDF,
        "foxal_19_507_stats.docx": "PK",
        "wudi_17_text.html": "<p>See my email</p>",
        "ngada_18_506_stats.py": RIGHT,
    }
    grade(room, files)
    room.run("adjust", "stats", "12", "--days-late", 0, "--reason", "a minute late")
    template = (
        "Student,ID,SIS Login ID,Section,Stats (8),Quiz (9)\n    Points Possible,,,,5.00,2.00\n"
        '"김, 민준",11,km,A,{},\n"Núñez, José",12,jn,A,{},1.50\n"Li, Sam",13,s1,A,{},\n'
        '"Li, Sam",14,s2,B,{},\n"Roe, Pat",15,pr,B,,\n"Ito, Mo",16,mi,B,,\n"Ng, Ada",18,an,B,EX,\n'
    )
    told = fills(room, template, [""] * 4, [5, 5, 3, 2])
    assert all(words in told for words in ("4 scores", "stats.pdf", "Ito, Mo", "EX", "wudi"))
    room.adjust("11", "--comment", "Good.\rimport os\x0c\n coding: rot13 \0")
    left_out = stderr_of(room, "feedback", "stats", "--zip")
    assert "19 would get the feedback named stats.docx" in left_out
    assert "17 handed in no file" in left_out
    sent = packed(room)
    assert sent.keys() == {n for n in files if n.endswith((".py", ".ipynb", ".zip", ".pdf"))}
    assert sent["roepat_15_505_stats.pdf"].startswith(b"%PDF-")
    module = sent["김민준_11_601_stats-1.py"]
    assert ast.dump(ast.parse(module)) == ast.dump(ast.parse(RIGHT))
    assert b"# 10 / 10" in module and b"Good." in module and b"<" not in module
    returned = nbformat.reads(sent["lisam_13_503_stats.ipynb"].decode(), 4)
    nbformat.validate(returned)
    assert "6 / 10" in returned.cells[0].source and returned.cells[1:] == notebook.cells
    inner = zipfile.ZipFile(io.BytesIO(sent["lisam_14_504_work.zip"]))
    assert inner.read("feedback.html") == room.page("14").read_bytes()
    grades = open_class(course, "stats").grades()
    assert [s.person.id for s in grades if s.origin and s.origin.flagged_late] == ["12"]


@pytest.mark.parametrize("with_roster", [False, True])
def test_moodle(room, with_roster):
    names = ["김 민준", "José Núñez", "Sam Li", "Sam Li", "Pat Roe", "Mo Ito"]
    template = "\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum grade\r\n" + "".join(
        f'"Participant {n}","{name}",s{n}@example.edu,{"Late" * (n == 2)},{{}},100.00\r\n'
        for n, name in enumerate(names, start=1)
    )
    if with_roster:
        room.put("roster.csv", template.format(*[""] * 6))
        room.run("roster", room.inbox / "roster.csv")
    folders = [f"{name}_{n}_assignsubmission_file" for n, name in enumerate(names[:5], start=1)]
    room.run("collect", "stats", download(room, {f"{folders[0]}/stats.py": SUMS}))
    work = zip(folders, ["py"] * 4 + ["pdf"], [RIGHT, RIGHT, SUMS, ONLY_MEAN, PDF], strict=True)
    grade(room, {f"{folder}/stats.{suffix}": text for folder, suffix, text in work})
    told = fills(room, template, [""] * 6, [100, 100, 60, 40, "", ""])
    assert ("missing" in told) == with_roster
    assert uploads(room) == {
        f"{folder}/feedback.html": f"participant-{n}" for n, folder in enumerate(folders, start=1)
    }


def test_moodle_groups_with_nothing_but_the_worksheet(room):
    grade(room, DOWNLOAD | {"Default group_assignsubmission_file/stats.py": RIGHT})
    ungrouped = 'Participant 5,Ed,Ed@x.test,,Default group,,10,Yes,"9 March 2025, 11:00 AM",-,\n'
    template = (WORKSHEET + ungrouped).replace(",,10,", ",{},10,")
    fills(room, template, [""] * 5, [10 - 2, 10 - 2, 6, 6, ""])
    room.run("adjust", "stats", "--from", room.sheet("email,group\nEd@x.test,Default group\n"))
    fills(room, template, [""] * 5, [10 - 2, 10 - 2, 6, 6, 10])
    room.adjust("Dee", "--exercise", "mean", "--score", 1, "--comment", "For Dee alone.")
    room.adjust("Badgers", "--comment", "For you both.")
    room.run("feedback", "stats", "--zip")
    pages = {name: page.decode() for name, page in packed(room).items()}
    otters, badgers = (pages.pop(name.replace("stats.py", "feedback.html")) for name in DOWNLOAD)
    assert pages.keys() == {"Default group_assignsubmission_file/feedback.html"}
    assert "<b>8</b>" in otters and "may differ" not in otters
    assert all(words in badgers for words in ("<b>6</b>", "For you both.", "may differ"))
    assert "Dee" not in badgers


def test_a_moodle_draft_and_a_partner_who_handed_in_nothing(room):
    worksheet = WORKSHEET.replace("Group,", "").replace("Otters,", "").replace("Badgers,", "")
    worksheet = worksheet.replace("Cy@x.test,Submitted for grading", "Cy@x.test,Draft")
    work = {"Ada_1": RIGHT, "Cy_3": RIGHT}
    grade(room, {f"{who}_assignsubmission_file/stats.py": text for who, text in work.items()})
    template = worksheet.replace(",,10,", ",{},10,")
    fills(room, template, [""] * 4, [8, "", "", ""])
    room.run("roster", room.sheet(worksheet))
    room.run("adjust", "stats", "--from", room.sheet("email,group\nAda@x.test,A\nBo@x.test,A\n"))
    fills(room, template, [""] * 4, [8, 8, "", ""])
    assert uploads(room)["Bo_2_assignsubmission_file/feedback.html"] == "Bo@x.test"


def test_canvas_groups_and_an_anonymous_download(room):
    grade(room, {"team_3_11_501_stats.py": RIGHT, "ngada_3_502_stats.py": SUMS})
    template = (
        "LastName,FirstName,ID,Stats (8)\nPoints Possible,,,10\n"
        "Ng,Ada,3,{}\nLi,Bo,11,{}\nWu,Cy,12,{}\n"
    )
    fills(room, template, [""] * 3, [6, 10, ""])
    assert "Only one member of team_3" in stderr_of(room, "export", "stats")
    room.run("adjust", "stats", "--from", room.sheet("student,group\n11,Team 3\n12,Team 3\n"))
    grade(room, {"anon_aB3dE_503_stats.py": RIGHT})
    told = fills(room, template, [""] * 3, [6, 10, 10])
    assert "in no sheet" in told and "Import a roster" not in told
    room.run("feedback", "stats", "--zip")
    assert "team3_11_501_stats.py" in packed(room)


def test_ilias_partners_and_a_regrade_that_is_due(room):
    room.append("course.toml", "groups = true")
    room.run("roster", room.sheet("login,group\nj_doe,A\nbli,A\n"))
    grade(room, {"Blatt 1/Abgaben/Doe_Jane_j_doe_61/stats.py": RIGHT})
    template = "Login,Stats\nj_doe,{}\nbli,{}\n"
    fills(room, template, ["", ""], [10, 10])
    assert uploads(room) == {"Doe_Jane_j_doe_61/feedback.html": "j_doe", "bli/stats.html": "bli"}
    room.append("solutions/stats/test_hidden.py", "CHANGED = True")
    fills(room, template, ["", ""], ["", ""])
    assert "out of date: 1" in fills(room, template, [10, ""], [10, ""])
    assert "A regrade is due: 2" in stderr_of(room, "export", "stats")
    assert room.exported() == {"bli": None, "j_doe": None}


def test_blackboard(room):
    attempts = [
        ("m_kim", "김민준", "08", "stats.py", ONLY_MEAN),
        ("m_kim", "김민준", "09", "stats.py", RIGHT),
        ("jn", "José Núñez", "11", "stats.py", RIGHT),
        ("s1", "Sam Li", "09", "stats.py", SUMS),
        ("s2", "Sam Li", "09", "stats.py", ONLY_MEAN),
        ("pr", "Pat Roe", "09", "stats.pdf", PDF),
    ]
    files = {}
    for user, name, day, file, text in attempts:
        stem = f"Week_1_{user}_attempt_2025-03-{day}-10-00-00"
        files |= {f"{stem}.txt": f"Name: {name} ({user})\n", f"{stem}_{file}": text}
    grade(room, files)
    template = '"Last Name"\t"Username"\t"Stats [Total Pts: 20 Score] |77"\n' + "".join(
        f'"{name}"\t"{user}"\t"{{}}"\n' for user, name, *_ in [*attempts[1:], ("mi", "Ito")]
    )
    before = ["Needs Grading"] * 5 + [""]
    fills(room, template, before, [20, 18, 12, 8, "Needs Grading", ""], encoding="utf-16")
    names = uploads(room)
    assert len(names) == 5
    assert names["Week_1_m_kim_attempt_2025-03-09-10-00-00_feedback.html"] == "m_kim"


def test_brightspace(room):
    files = {
        "51-9 - 민준 김 - Mar 9, 2025 1110 AM - stats.py": ONLY_MEAN,
        "51-9 - 민준 김 - Mar 9, 2025 310 PM - stats.py": RIGHT,
        "52-9 - José Núñez - Mar 11, 2025 1201 AM/stats.py": RIGHT,
        "53-9 - Sam Li - Mar 9, 2025 310 PM - stats.py": SUMS,
        "54-9 - Sam Li - Mar 9, 2025 310 PM - stats.py": ONLY_MEAN,
        "55-9 - Pat Roe - Mar 9, 2025 310 PM - stats.pdf": PDF,
        "index.html": "",
    }
    grade(room, files)
    names = ["김,민준", "Núñez,José", "Li,Sam", "Li,Sam", "Roe,Pat", "Ito,Mo"]
    template = "OrgDefinedId,Last Name,First Name,Stats Points Grade <Numeric MaxPoints:10>,End\n"
    template += "".join(f"#00{n},{name},{{}},#\n" for n, name in enumerate(names, start=1))
    blank = [""] * 6
    told = fills(room, template, blank, [10, 9, *blank[2:]])
    assert "by full name, since no id is shared: 3" in told
    room.put("roster.csv", "id,Brightspace id\n" + "".join(f"00{n},5{n}\n" for n in range(1, 7)))
    room.run("roster", room.inbox / "roster.csv")
    fills(room, template, blank, [10, 9, 6, 4, "", ""])
    names = uploads(room)
    assert names["51-9 - 민준 김 - Mar 9, 2025 310 PM - feedback.html"] == "51"
    assert names["52-9 - José Núñez - Mar 11, 2025 1201 AM/feedback.html"] == "52"


def test_git_clones_to_plain_csv(room, course):
    with pytest.raises(GraderError, match="grader grade stats"):
        write_feedback_zip(open_class(course, "stats"))
    for student, text in {"민준": RIGHT, "sam-li": SUMS}.items():
        room.put(f"stats-{student}/.git/HEAD", "")
        room.put(f"stats-{student}/stats.py", text)
    room.grade()
    room.run("export", "stats", "-o", room.inbox / "scores.csv")
    for text in ((room.inbox / "scores.csv").read_text("utf-8-sig"), room.run("export", "stats")):
        scores = {row["student"]: row["score"] for row in csv.DictReader(io.StringIO(text))}
        assert scores == {"sam-li": "6", "민준": "10"}
    assert uploads(room) == {"sam-li/stats.html": "sam-li", "민준/stats.html": "민준"}
