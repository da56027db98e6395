import html
import re

import pytest

from autograder.model.work import SourceFile, Work
from autograder.pages.report.draft import draft_entry
from tests.classroom import MEAN, RIGHT, Classroom

ABSOLUTE = """
from math import fabs
import nowhere
POWER = 1

def distances(x: list, centre) -> list:
    return [fabs(v - centre) ** POWER for v in x]

def variance(x):
    "My docstring."
    return mean(distances(x, mean(x)))  # by Ada

print(variance([1, 2]))
"""


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course.root, tmp_path / "inbox")


def test_a_pasted_draft_names_its_whole_cluster(room):
    other = "def variance(x):\n    return abs(x - x.mean()).mean()" + " + 0" * 100
    room.hand_in(ada=MEAN + ABSOLUTE, bo=MEAN + other, cy=RIGHT)
    room.grade()
    assert "stats.html" in room.run("report", "stats")
    page = (room.root / "reports" / "stats.html").read_text(encoding="utf-8")
    [draft] = map(html.unescape, re.findall('draft">(.*?)</pre>', page, re.DOTALL))
    assert "from stats import mean" in draft
    assert not re.search("Ada|nowhere|print|My docstring", draft)

    room.append("solutions/stats/mistakes.py", draft)
    ada, bo, cy = (s["exercises"]["variance"]["mistake"] for s in room.grade()["students"])
    assert ada.startswith("variance-")
    assert (bo, cy) == (ada, None)


def test_code_that_needs_the_students_other_files_makes_no_draft():
    main = SourceFile("a.py", "stats", "import mine\ndef mean(x):\n    return mine.total(x)\n")
    work = Work(main, (SourceFile("mine.py", "mine", "def total(x):\n    return 1\n"),))
    assert draft_entry(work, "mean", ["mean"], "stats") is None


def test_a_report_needs_work_and_keeps_no_page_from_an_earlier_one(room):
    assert "grader grade stats" in room.run("report", "stats", exit_code=1)
    assert "no assignment" in room.run("report", "../stats", exit_code=1)
    assert not (room.root / "reports").exists()

    room.hand_in(ada=RIGHT)
    room.run("collect", "stats", room.inbox)
    gone = room.root / "reports" / "stats" / "code" / "gone.html"
    gone.parent.mkdir(parents=True)
    gone.write_text("code")
    room.run("report", "stats")
    page = (room.root / "reports" / "stats.html").read_text(encoding="utf-8")
    assert "not been graded yet" in page
    assert "../feedback/" not in page
    assert not gone.exists()


def test_what_is_too_long_for_a_report_is_cut_or_goes_on_linked_pages(room):
    for pair in range(21):
        zero = " + ".join(f"0 * {7919**3 * (pair + 1) * term}" for term in range(101, 112))
        source = RIGHT.replace("return ", f"return {zero} + ")
        source += f"def variance(x):\n    return {zero} + {2 ** (pair + 10)} * len(x) ** 3\n"
        room.hand_in(**{f"a{pair}": source, f"b{pair}": source})
    room.hand_in(long=RIGHT + "#\n" * 4999)
    room.grade()
    room.run("report", "stats")
    code = (room.root / "reports" / "stats" / "code" / "long.html").read_text(encoding="utf-8")
    assert "3 further lines not shown" in code
    first = (room.root / "reports" / "stats.html").read_text(encoding="utf-8")
    assert first.count('class="card cluster"') == 20
    assert "Not shown: 1 further group" in first
    [link] = re.findall(r'href="(stats/similar/[^"]*)"', first)
    second = room.root / "reports" / link
    text = second.read_text(encoding="utf-8")
    assert [page.count('class="card lead"') for page in (first, text)] == [20, 1]
    links = re.findall(r'<a href="([^"#]*)', text)
    assert len(links) == 3
    assert all((second.parent / link).exists() for link in links)
