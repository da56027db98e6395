"""Drives the `stats` course as its staff would."""

import csv
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from autograder.nbgrader.opening import open_class, open_records
from autograder.records.store import stored_roster
from grader_cli.main import main

MEAN = "def mean(x):\n    return sum(x) / len(x)\n"
VARIANCE = "def variance(x):\n    return sum((v - mean(x)) ** 2 for v in x) / len(x)\n"
RIGHT = MEAN + VARIANCE
SUMS = MEAN.replace(" / len(x)", "") + VARIANCE  # 6 of 10
ONLY_MEAN = MEAN  # 4 of 10
SLOW = f"import time\ntime.sleep(0.1)\n{RIGHT}"


class Classroom:
    def __init__(self, root, inbox):
        self.root, self.inbox = root, inbox
        inbox.mkdir(exist_ok=True)

    @classmethod
    def at(cls, folder, course="tiny"):
        """A copy of one of the stored courses."""
        root = shutil.copytree(Path(__file__).parent / "courses" / course, folder / "course")
        return cls(root, folder / "inbox")

    def copy_to(self, folder):
        """The same course, with an empty inbox."""
        return Classroom(shutil.copytree(self.root, folder / "course"), folder / "inbox")

    def download(self, files):
        """Fills the inbox with these files alone."""
        shutil.rmtree(self.inbox)
        for path, text in files.items():
            self.put(path, text)
        return self.inbox

    def sheet(self, text):
        path = self.inbox.with_name("sheet.csv")
        path.write_text(text, encoding="utf-8")
        return path

    def adjust(self, student, *options, **expected):
        return self.run("adjust", "stats", student, *options, "--reason", "on appeal", **expected)

    def exported(self):
        rows = csv.DictReader(self.run("export", "stats").splitlines())
        return {row["student"]: float(row["score"]) if row["score"] else None for row in rows}

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def put(self, path, text):
        (self.inbox / path).parent.mkdir(parents=True, exist_ok=True)
        (self.inbox / path).write_text(text, encoding="utf-8")

    def hand_in(self, **sources):
        for student, text in sources.items():
            self.put(f"{student}/stats.py", text)

    def run(self, *arguments, exit_code=0):
        arguments = ["-C", *map(str, (self.root, *arguments))]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.stderr if exit_code else result.stdout

    def command(self, *arguments):
        """For a process of its own."""
        script = "from grader_cli.main import main; main()"
        return [sys.executable, "-c", script, "-C", *map(str, (self.root, *arguments))]

    def grade(self, *options, jobs=1):
        return json.loads(self.run("grade", "stats", self.inbox, "--json", "-j", jobs, *options))

    def append(self, path, text):
        with (self.root / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}\n")

    def page(self, student):
        return self.root / "feedback" / student / "stats" / "stats.html"

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def scores(result):
    return {entry["student"]: entry["score"] for entry in result["students"]}


def counts(result):
    return result["graded"], result["reused"]


def standings(course, name):
    return list(open_class(course, name).grades())


def standing(course, name, student):
    class_records = open_class(course, name)
    return class_records.record(class_records.find(student)).grade


def roster(course):
    return stored_roster(open_records(course))


def type_in_formgrader(root, student, cell, **columns):
    """Saves a box as formgrader does, without the seconds that it takes to import nbgrader."""
    with closing(sqlite3.connect(root / "gradebook.db")) as database, database:
        for column, value in columns.items():
            table = "comment" if column == "manual_comment" else "grade"
            saved = database.execute(
                f"""UPDATE {table} SET {column} = ?
                WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?)
                AND notebook_id IN (SELECT copy.id FROM submitted_notebook AS copy
                    JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
                    WHERE student_id = ?)""",
                [value, cell, student],
            )
            assert saved.rowcount == 1
