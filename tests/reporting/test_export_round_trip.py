"""From each platform's download to its filled sheet and feedback zip, graded for real.

Every class has a Korean name, an accented one, two students of one name, a resubmission, a PDF,
a late hand-in and someone who handed in nothing.
"""

import csv
import io
import zipfile

import pytest

from autograder.errors import GraderError
from autograder.records.standings import Register
from autograder.reporting.archive import write_feedback_zip
from tests.classroom import ONLY_MEAN, RIGHT, SUMS, Classroom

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
    with zipfile.ZipFile(room.root / "feedback" / "stats-feedback.zip") as archive:
        return {name: owners[archive.read(name)] for name in archive.namelist()}


def test_canvas(room, course):
    grade(room, {"김민준_11_501_stats.py": ONLY_MEAN})
    files = {
        "김민준_11_601_stats-1.py": RIGHT,
        "núñezjosé_LATE_12_502_hw1 final (2).py": RIGHT,
        "lisam_13_503_stats.py": SUMS,
        "lisam_14_504_stats.py": ONLY_MEAN,
        "roepat_15_505_stats.pdf": PDF,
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
    names = uploads(room)
    assert names == {
        "김민준_11_601_feedback.html": "11",
        "núñezjosé_LATE_12_502_feedback.html": "12",
        "lisam_13_503_feedback.html": "13",
        "lisam_14_504_feedback.html": "14",
        "roepat_15_505_feedback.html": "15",
        "ngada_18_506_feedback.html": "18",
    }
    standings = list(Register(course, "stats").standings())
    left_out = write_feedback_zip(course, "stats", standings).left_out
    assert left_out == ["17 handed in no file, so Canvas cannot take a page for them."]
    assert [s.person.id for s in standings if s.origin and s.origin.flagged_late] == ["12"]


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
        write_feedback_zip(course, "stats", [])
    for student, text in {"민준": RIGHT, "sam-li": SUMS}.items():
        room.put(f"stats-{student}/.git/HEAD", "")
        room.put(f"stats-{student}/stats.py", text)
    room.grade()
    room.run("export", "stats", "-o", room.inbox / "scores.csv")
    for text in ((room.inbox / "scores.csv").read_text("utf-8-sig"), room.run("export", "stats")):
        scores = {row["student"]: row["score"] for row in csv.DictReader(io.StringIO(text))}
        assert scores == {"sam-li": "6", "민준": "10"}
    assert uploads(room) == {"sam-li/stats.html": "sam-li", "민준/stats.html": "민준"}
