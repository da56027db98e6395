"""The realistic class: the released notebook, filled in, with experiments in scratch cells."""

import ast
import base64
import copy
import io
import json
from functools import cache
from pathlib import Path
from typing import Any

from autograder.authoring.release.notebook import student_notebook
from benchmarks.bare import NAME
from benchmarks.classes import COURSE

Notebook = dict[str, Any]

_SCRATCH = [
    """\
import matplotlib.pyplot as plt

rng = np.random.default_rng({number})
points = np.vstack([rng.normal(-1, 1, (40, 2)), rng.normal(1, 1, (40, 2))])
X = np.column_stack([np.ones(80), points])
y = np.repeat([0, 1], 40)""",
    """\
theta, history = gradient_descent(np.zeros(3), X, y, 0.1, {steps})
print("final cost", history[-1])""",
    """\
plt.plot(history)
plt.xlabel("step")
plt.ylabel("cost")
plt.show()""",
    'print("accuracy", np.mean(predict(theta, X) == y))',
]


def scratch_cells(number: int) -> list[Notebook]:
    """Give one student's scratch cells: some data, a training run, a plot and a print."""
    steps = 1000 * (1 + number % 3)
    cells = [_code(text.format(number=number, steps=steps)) for text in _SCRATCH]
    cells[2]["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": _picture()}]
    return [cell | {"id": f"scratch-{at}"} for at, cell in enumerate(cells)]


def as_notebook(source: str, number: int) -> Notebook:
    """Write a module's code into the released notebook's cells, and add the scratch cells."""
    notebook, exercises = copy.deepcopy(_released()), COURSE.assignment(NAME).exercises
    answers, others = {}, []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name in exercises:
            answers[node.name] = ast.unparse(node)
        else:
            others.append(ast.unparse(node))
    for cell in notebook["cells"]:
        name = cell["source"].removeprefix("def ").partition("(")[0]
        if cell["cell_type"] == "code" and name in answers:
            cell["source"], others = "\n\n".join([*others, answers.pop(name)]), []
    assert not answers
    notebook["cells"] += scratch_cells(number)
    return notebook


def write_notebooks(folder: Path, name: str, work: dict[str, str]) -> Path:
    """Write the class into `folder` as notebooks, with a subfolder for each student."""
    for number, (student, source) in enumerate(work.items()):
        (folder / student).mkdir(parents=True)
        (folder / student / f"{name}.ipynb").write_text(json.dumps(as_notebook(source, number)))
    return folder


def _code(source: str) -> Notebook:
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": 1,
    }


@cache
def _released() -> Notebook:
    return student_notebook(COURSE.files(NAME), COURSE.assignment(NAME))


@cache
def _picture() -> dict[str, str]:
    from matplotlib.figure import Figure

    figure, file = Figure(), io.BytesIO()
    figure.subplots().plot([1 / step for step in range(1, 100)])
    figure.savefig(file)
    return {"image/png": base64.b64encode(file.getvalue()).decode()}
