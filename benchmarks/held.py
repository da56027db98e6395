"""Counts the held grades in generated classes with ordinary slips: python benchmarks/held.py SIZE

The rates below are assumed. They were not measured on real classes.
"""

import ast
import json
import random
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.demo.sample_class import AnswerWriter, with_body
from autograder.course.directory import Course
from autograder.model.grade import Grade, Status
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.staff import grading

REPOSITORY = Path(__file__).resolve().parents[1]
UNWRITTEN = "raise NotImplementedError"

# Out of 100. Each student has one kind of top level, and hands in in one way.
TOP_LEVELS = {
    "{}": 64,
    "{}\ndata = np.loadtxt('mine.csv')\nprint(data.shape)\n": 12,
    "import seaborn as sns\n{}": 6,
    "{}\nif __name__ == '__main__':\n    print(input())\n": 8,
    "try:\n    import seaborn\n    import numpy as np\nexcept ImportError:\n    pass\n{}": 3,
    "tiny = 1e-12\n{}\nfor tiny in [0.1, 0.01]:\n    print(tiny)\n": 4,
    "{}\nto do: check this (\n": 3,
}
WAYS = {
    "module": 46,
    "renamed": 10,
    "notebook": 14,
    "with the stub's notebook": 8,
    "with a checkpoint": 6,
    "with an earlier draft": 6,
    "with an old cell": 3,
    "text beside the stub": 1.5,
    "under the guard": 1,
    "non-breaking spaces": 1,
    "mistyped import": 1,
    "stub": 1,
    "two unrelated drafts": 1,
    "document": 0.5,
}


def ordinary_class(course: Course, name: str, size: int) -> Iterator[Submission]:
    """Give the same submissions every time. Half have known mistakes, and some stop early."""
    write, chance = AnswerWriter(course, name), random.Random(name)
    stub = course.files(name).stub.read_text()
    for number in range(size):
        answers = write(chance.choices([0, 1, 2, 4], [5, 3, 1.5, 0.5])[0])
        if chance.random() < 0.15:
            answers = with_body(answers, write.exercises[-chance.randint(1, 6) :], UNWRITTEN)
        (way,) = chance.choices([*WAYS], [*WAYS.values()])
        (top_level,) = chance.choices([*TOP_LEVELS], [*TOP_LEVELS.values()])
        text, slipped = top_level.format(answers), chance.choice(write.exercises)
        draft = with_body(answers, [slipped], "return 0")
        cells = [ast.unparse(node) for node in ast.parse(answers).body]
        old = next(c for c in map(ast.unparse, ast.parse(draft).body) if f"def {slipped}(" in c)
        module, notebook = f"{name}.py", f"{name}.ipynb"
        files = {
            "renamed": {"hw1 final (2).py": text},
            "notebook": {notebook: _notebook([*cells, top_level.format("")])},
            "with the stub's notebook": {module: text, notebook: _notebook([stub])},
            "with a checkpoint": {module: text, f".ipynb_checkpoints/{name}-checkpoint.py": draft},
            "with an earlier draft": {module: draft, f"{name} (1).py": text},
            "with an old cell": {notebook: _notebook(cells, stale=old)},
            "text beside the stub": {module: stub, "answers.txt": text},
            "under the guard": {
                module: f"if __name__ == '__main__':\n{textwrap.indent(text, '  ')}"
            },
            "non-breaking spaces": {module: text.replace("    ", "\xa0" * 4)},
            "mistyped import": {module: text.replace("import numpy", "import nunpy")},
            "stub": {module: stub},
            "two unrelated drafts": {"v1.py": text, "v2.py": write(1)},
            "document": {f"{name}.pdf": "%PDF-1.4"},
        }.get(way, {module: text})
        handed = (SubmittedFile(path, data.encode()) for path, data in files.items())
        yield Submission(Origin(f"s{number:04}", way), tuple(handed))


def _notebook(cells: list[str], stale: str = "") -> str:
    counted = [*enumerate(cells, 2), (1, stale)]
    made = [{"cell_type": "code", "source": text, "execution_count": n} for n, text in counted]
    return json.dumps({"cells": made, "nbformat": 4})


def held_in(folder: Path, name: str, size: int) -> list[Grade]:
    """Grade a class in a new course in `folder`, and give the grades that are held."""
    for part in ("assignments", "solutions"):
        shutil.copytree(REPOSITORY / part / name, folder / part / name)
    shutil.copy(REPOSITORY / "course.toml", folder)
    course = Course.open(folder)
    summary = grading.grade(course, name, ordinary_class(course, name, size))
    return [grade for grade in summary.students if grade.status is Status.HELD]


if __name__ == "__main__":
    size = int(sys.argv[1])
    for name in Course.open(REPOSITORY).assignment_names():
        with tempfile.TemporaryDirectory() as folder:
            held = held_in(Path(folder), name, size)
        print(f"{name}: {len(held)} of {size} held")
        for grade in held:
            print(f"  {grade.person.name}: {grade.reason}")
