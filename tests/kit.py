import io
import json
import zipfile

from autograder.intake.choose import find_work
from autograder.model.assignment import Assignment, Exercise
from autograder.model.submission import Origin, Submission, SubmittedFile


class Kit:
    """A three-exercise assignment, and ways to hand it in."""

    assignment = Assignment(
        "line_fit",
        "Fitting a line",
        {name: Exercise(name, name, 10) for name in ("mean", "slope", "cost")},
        files=("explore.py", "toolbox.py", "penguins.csv", "figures/loss.svg"),
    )

    def functions(self, *bodies):
        bodies = [*bodies, *["# TODO\n    raise NotImplementedError"] * 3]
        return [
            f'def {name}(\n    x: list,\n) -> float:\n    """The {name}."""\n    {body}\n'
            for name, body in zip(self.assignment.exercises, bodies, strict=False)
        ]

    def module(self, *bodies):
        return "import math\n\n\n" + "\n\n".join(self.functions(*bodies))

    @property
    def stub(self):
        return self.module()

    @property
    def done(self):
        return self.module("return 1", "return 2", "return 3")

    @property
    def other(self):
        return self.module("return 4", "return 5", "return 6")

    def notebook(self, *cells):
        cells = [
            {"cell_type": "code", "source": c.splitlines(keepends=True)}
            if isinstance(c, str)
            else c
            for c in cells
        ]
        return json.dumps({"cells": cells, "nbformat": 4})

    def zip(self, files):
        """`files` maps a name, or a ZipInfo, to text or bytes."""
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return data.getvalue()

    def write(self, folder, files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    def choose(self, files):
        """The choice among a HandIn's files, or among those of a dict."""
        if isinstance(files, dict):
            encoded = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
            files = Submission(
                Origin("ada"), tuple(SubmittedFile(*file) for file in encoded.items())
            )
        return find_work(files, self.assignment, {f"{self.assignment.name}.py": self.stub})
