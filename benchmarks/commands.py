"""How each command's time grows with the class: `python -m benchmarks.commands 30 3000`.

It prints wall seconds, with processor seconds in brackets. A third of each class has a mistake.
"""

import re
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import classes
from benchmarks.bare import NAME
from benchmarks.graders import GRADER
from benchmarks.measure import Cost, as_newly_installed, measured, run

_WORDS = """\
def count(text):
    return len(text.split())


def longest(text):
    return max(text.split(), key=len, default="")


def initials(text):
    return "".join(word[0].upper() for word in text.split())
"""
_TESTS = """\
import pytest
from words import count, initials, longest

CASES = [("", 0, "", ""), ("a", 1, "a", "A"), ("to be  seen", 3, "seen", "TBS")]


@pytest.mark.parametrize("case", CASES)
def test_count(case):
    assert count(case[0]) == case[1]


@pytest.mark.parametrize("case", CASES)
def test_longest(case):
    assert longest(case[0]) == case[2]


@pytest.mark.parametrize("case", CASES)
def test_initials(case):
    assert initials(case[0]) == case[3]
"""
_SLIPS = [("len(text.split())", "len(text.split(' '))"), ("max(", "min("), (".upper()", "")]


@dataclass(frozen=True)
class Cohort:
    """One class's work for one assignment."""

    name: str
    work: dict[str, str]
    exercise: str


def native(course: Path, size: int) -> Cohort:
    """Make a class for a bundled assignment."""
    return Cohort(NAME, classes.mixed(NAME, size, looping=0), "sigmoid")


def imported(course: Path, size: int) -> Cohort:
    """Import a small pytest suite, and make a class for it."""
    source = course.with_name("words")
    source.mkdir()
    (source / "words.py").write_text(_WORDS)
    (source / "test_words.py").write_text(_TESTS)
    run(GRADER, "-C", course, "import", source, "--public", "*")
    work = {}
    for number in range(size):
        text = _WORDS if number % 3 else _WORDS.replace(*_SLIPS[number // 3 % len(_SLIPS)])
        work[f"s{number:05}"] = f"{text}\nCOPY = {number}\n"
    return Cohort("words", work, "test_count")


def steps(course: Path, cohort: Cohort) -> Iterator[tuple[str, Callable[[], object]]]:
    """Give each command in the order of a term, with its label."""
    folder, name, student = course.parent, cohort.name, "s00003"
    inbox = classes.write_folder(folder / "class", name, cohort.work)
    late = classes.write_folder(folder / "late", name, {student: cohort.work["s00001"]})
    roster, marks = folder / "roster.csv", folder / "marks.csv"
    people = (f"{each},Student {each}," for each in cohort.work)
    roster.write_text("\n".join([f"student,name,{name}", *people]))
    rows = (f"{each},{cohort.exercise},0.5" for each in cohort.work)
    marks.write_text("\n".join(["student,exercise,score", *rows]))
    why = ("--reason", "Timing")
    commands = {
        "roster": ("roster", roster),
        "collect": ("collect", name, inbox),
        "grade": ("grade", name),
        "grade, the same download again": ("grade", name, inbox),
        "grade, one more submission": ("grade", name, late),
        "grade --dry-run": ("grade", name, "--dry-run"),
        "try": ("try", name, late / student),
        "status": ("status",),
        "status NAME": ("status", name),
        "show": ("show", name, student),
        "adjust, one mark": ("adjust", name, "s00004", "--deduct", "1", *why),
        "extend": ("extend", name, student, "--days", "2", *why),
        "report": ("report", name),
        "export NAME": ("export", name),
        "export --into": (
            "export",
            name,
            "--into",
            roster,
            "--out-of=100",
            "-o",
            folder / "filled.csv",
        ),
        "export, the term": ("export",),
        "feedback --zip": ("feedback", name, "--zip"),
        "adjust --from, a mark for everyone": ("adjust", name, "--from", marks, *why),
        "release": ("release", name),
        "new-term": ("new-term", folder / "next"),
    }
    for label, words in commands.items():
        yield label, partial(run, GRADER, "-C", course, *words)
        if label == "report":
            yield "mark, until its queue has loaded", partial(_open_the_queue, course, name)


def _open_the_queue(course: Path, name: str) -> None:
    command = [GRADER, "-C", course, "mark", name, "--port=0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            direct = urllib.request.ProxyHandler({})
            opener = urllib.request.build_opener(direct, urllib.request.HTTPCookieProcessor())
            opener.open(re.search(r"http://\S+", server.stdout.readline())[0]).read()
        finally:
            server.terminate()


def costs(make: Callable[[Path, int], Cohort], size: int) -> dict[str, Cost]:
    """Run every command on one class."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder, "course")
        run(GRADER, "init", course)
        cohort = make(course, size)
        with (course / "course.toml").open("a") as settings:
            settings.write(f'\n[assignments.{cohort.name}]\ndue = "2999-01-01 12:00"\n')
        for label, step in steps(course, cohort):
            with measured() as found[label]:
                step()
            print(make.__name__, size, label, found[label], file=sys.stderr)
    return found


def main(sizes: list[int]) -> None:
    """Print a column for each kind of assignment and size of class."""
    columns = {
        f"{make.__name__}, {size:,}": costs(make, size)
        for make in (native, imported)
        for size in sizes
    }
    print("| Command |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for label in next(iter(columns.values())):
        cells = (f"{each[label].wall:.1f} ({each[label].cpu:.1f})" for each in columns.values())
        print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    with as_newly_installed():
        main([int(size) for size in sys.argv[1:]] or [30, 3000])
