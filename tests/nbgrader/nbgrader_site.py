"""A course with an exchange of its own, and both tools' commands as their users run them."""

import contextlib
import csv
import io
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.course.directory import Course
from autograder.nbgrader.config import write_nbgrader_config
from grader_cli.main import main

MEAN = "def mean(x):\n    return sum(x) / len(x)\n"
VARIANCE = "def variance(x):\n    return mean((x - mean(x)) ** 2)\n"
RIGHT = MEAN + VARIANCE
HALF = MEAN + "def variance(x):\n    return 0.5\n"
QUESTION = '\n[questions.why]\nprompt = "Why square?"\npoints = 5\n'


@dataclass
class Site:
    folder: Path
    root: Path

    @property
    def course(self):
        return Course.open(self.root)

    @property
    def inbound(self):
        return self.folder / "exchange" / "course" / "inbound"

    def append(self, path, text):
        with (self.root / path).open("a") as file:
            file.write(text)

    def ask(self):
        self.append("assignments/stats/assignment.toml", QUESTION)
        self.append("assignments/stats/README.md", "\n<!-- question: why -->\n<!-- end -->\n")

    def grader(self, *words, status=0):
        result = CliRunner().invoke(main, ["-C", str(self.root), *map(str, words)])
        assert result.exit_code == status, result.output + repr(result.exception)
        assert result.exception is None or isinstance(result.exception, SystemExit)
        return result

    def grade(self, **students):
        """Each student hands in a module's text, or files by name. Gives the class's scores."""
        for student, files in students.items():
            put(self.folder / "download" / student, files)
        source = [self.folder / "download"] * bool(students)
        result = json.loads(self.grader("grade", "stats", *source, "--json", "-j1").stdout)
        return {row["student"]: row["score"] for row in result["students"]}

    def nbgrader(self, *words, student=None, status=0):
        """In this process, since starting a new one costs seconds. Gives what it logged."""
        from jupyter_core.application import NoStart
        from nbgrader.apps import NbGraderApp

        folder, output, path = self.home(student) if student else self.root, io.StringIO(), sys.path
        with (
            contextlib.chdir(folder),
            contextlib.redirect_stderr(output),
            contextlib.redirect_stdout(output),
        ):
            app, code, sys.path = NbGraderApp.instance(), 0, [*path]
            try:
                app.initialize(list(words))
                with contextlib.suppress(NoStart):
                    app.start()
            except SystemExit as stop:
                code = stop.code or 0
            finally:
                app.reset()
                sys.path = path
        if isinstance(code, str):
            output.write(code)
        assert bool(code) == bool(status), output.getvalue()
        assert "Traceback" not in output.getvalue()
        return output.getvalue()

    def home(self, student):
        """A student's configuration names the course, and nothing of gradekit."""
        folder = self.folder / "homes" / student
        settings = {
            "CourseDirectory": {"course_id": "course", "student_id": student},
            "Exchange": {"cache": str(folder / "cache")},
        }
        put(folder, {"nbgrader_config.json": json.dumps(settings)})
        return folder

    def exported(self):
        self.nbgrader("export")
        with (self.root / "grades.csv").open(encoding="utf-8") as file:
            return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}")

    def page(self, student):
        return (self.root / "feedback" / student / "stats" / "stats.html").read_text("utf-8")


def put(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in ({"stats.py": files} if isinstance(files, str) else files).items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture(name="site")
def site_fixture(course, tmp_path, monkeypatch):
    exchange = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    put(tmp_path / "jupyter", {"nbgrader_config.py": exchange})
    for name in ("CONFIG_DIR", "CONFIG_PATH", "DATA_DIR", "RUNTIME_DIR"):
        monkeypatch.setenv(f"JUPYTER_{name}", str(tmp_path / "jupyter"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    # nbgrader runs `alembic` when it makes a gradebook, and a kernel runs `python`.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    write_nbgrader_config(course.root)
    return Site(tmp_path, course.root)
