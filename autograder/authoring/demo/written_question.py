"""The demo's scored question, which gives `grader mark` written answers to mark."""

from importlib import resources
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from autograder.base.files import read_text, write_atomically
from autograder.course.directory import Course
from autograder.intake.answers import question_label


class WrittenQuestion(Struct, frozen=True):
    """A bundled question, with the points and rubric that the demo gives it."""

    assignment: str
    question: str
    points: int
    answers: list[str]
    rubric: dict[str, dict[str, Any]]

    @classmethod
    def of_the_demo(cls) -> "WrittenQuestion":
        """Read it from the package."""
        path = resources.files("autograder.authoring.demo") / "written_question.toml"
        return msgspec.toml.decode(path.read_bytes(), type=cls)

    def score_in(self, course: Course) -> None:
        """Put the points and the rubric in the course's manifest, unless it has been edited."""
        path = course.files(self.assignment).manifest
        manifest: Any = tomlkit.parse(read_text(path)) if path.is_file() else {}
        table = manifest.get("questions", {}).get(self.question)
        if table is None or table.keys() != {"prompt"}:
            return
        rubric = tomlkit.table()
        for name, item in self.rubric.items():
            line = tomlkit.inline_table()
            line.update(item)
            rubric[name] = line
        table.update(points=self.points, rubric=rubric)
        write_atomically(path, tomlkit.dumps(manifest))

    def in_a_module(self, assignment: str, number: int) -> str:
        """Give the answer of the student with this number, as the end of their module."""
        answer = self._answer(assignment, number)
        return f'\n\n{self.question} = """\n{answer}\n"""\n' if answer else ""

    def in_a_notebook(self, assignment: str, number: int) -> list[str]:
        """Give the answer of the student with this number, as the text of Markdown cells."""
        answer = self._answer(assignment, number)
        return [question_label(self.question), answer] if answer else []

    def _answer(self, assignment: str, number: int) -> str:
        return self.answers[number % len(self.answers)] if assignment == self.assignment else ""
