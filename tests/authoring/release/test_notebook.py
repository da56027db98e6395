import ast
import json
import shutil
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.reference import stub_texts
from autograder.authoring.release.notebook import student_notebook
from autograder.course.directory import Course
from autograder.intake.choose import find_work
from autograder.model.submission import Origin, Submission, SubmittedFile
from tests.nbgrader.nbgrader_site import MEAN, VARIANCE, put, site_fixture  # noqa: F401

BUNDLED = Course.open(Path(__file__).parents[3])
EXPLORE = """
from matplotlib.figure import Figure

def main(work):
    print("The mean is", work.mean([1, 3]))
    figure = Figure()
    figure.subplots().plot([1, 3])
    return [figure]
"""


def by_id(notebook):
    cells = (cell for cell in notebook["cells"] if "nbgrader" in cell["metadata"])
    return {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in cells}


def run(notebook, folder):
    from nbclient import NotebookClient

    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(folder)}}).execute()


def shown(cell):
    return "".join(
        out.get("data", {}).get("text/html", out.get("text", "")) for out in cell.outputs
    )


@pytest.mark.parametrize("name", BUNDLED.assignment_names())
def test_a_bundled_notebook_is_valid_and_filled_in_scores_as_the_module(name, judge):
    from nbgrader.nbgraderformat import reads

    files, assignment = BUNDLED.files(name), BUNDLED.assignment(name)
    text = json.dumps(student_notebook(files, assignment))
    notebook = reads(text, 4)
    nbformat.validate(notebook)
    assert text.count('src=\\"data:image/') == files.handout.read_text("utf-8").count("![") > 0
    cells = by_id(notebook)
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in cells.values()) == 100
    assert assignment.questions.keys() <= cells.keys()

    reference = files.reference.read_text("utf-8")
    for node in ast.parse(reference).body:
        if isinstance(node, ast.FunctionDef):
            code = ast.get_source_segment(reference, node)
            if node.name in assignment.exercises:
                cells[f"{node.name}-answer"].source = code
            else:
                notebook.cells.append(nbformat.v4.new_code_cell(code))
    (stub,) = stub_texts(files, assignment).values()
    handed = [(f"{name}.ipynb", nbformat.writes(notebook)), (f"{name}.py", stub)]
    hand_in = Submission(
        Origin("ada"), tuple(SubmittedFile(p, data.encode()) for p, data in handed)
    )
    judgement = judge(name, find_work(hand_in, assignment, {f"{name}.py": stub}).work)
    assert (judgement.score, judgement.repairs) == (100, [])


def test_given_code_comes_before_the_exercises_unless_it_uses_one(course):
    files = course.files("stats")
    given = "\n\n# Given.\nTWO = 2\naverage = mean\n\nif __name__ == '__main__':\n    mean([])\n"
    files.reference.write_text(files.reference.read_text() + given)
    files.handout.write_text(files.handout.read_text() + "\n```\n![kept](no.png)\n```\n")
    cells = student_notebook(files, course.assignment("stats"))["cells"]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    assert code[1].endswith("# Given.\nTWO = 2")
    assert code[-3].startswith("def variance")
    assert code[-2:] == ["average = mean", 'check("variance")']
    assert "![kept](no.png)" in cells[-1]["source"]


def test_in_a_real_kernel_with_the_zip_uploaded_as_to_colab(site):
    site.ask()
    put(site.root / "assignments/stats", {"explore.py": EXPLORE})
    manifest = site.root / "assignments/stats/assignment.toml"
    manifest.write_text('files = ["explore.py"]\n' + manifest.read_text())
    site.grader("release", "stats", "--notebook")
    archive = site.root / "release/stats.zip"
    first = archive.read_bytes()
    site.grader("release", "stats", "--notebook")
    assert archive.read_bytes() == first

    notebook = nbformat.read(site.root / "release/stats/stats.ipynb", 4)
    cells = by_id(notebook)
    assert cells["mean"].metadata.nbgrader.checksum
    assert cells["mean"].metadata.editable is False
    cells["mean-answer"].source = MEAN
    cells["variance-answer"].source = VARIANCE.replace("** 2", "** 3")
    cells["why"].source = "So that signs do not cancel."
    # Colab itself is out of reach. This stands in for its one call, the upload dialog.
    colab = (
        "import shutil, sys, types\n"
        "colab = sys.modules['google.colab'] = types.ModuleType('google.colab')\n"
        f"upload = lambda: shutil.copy({str(archive)!r}, 'stats (1).zip')\n"
        "colab.files = types.SimpleNamespace(upload=upload)"
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(colab))
    put(site.folder / "content", {})
    run(notebook, site.folder / "content")
    assert "mean passes the public checks" in shown(cells["mean"])
    assert "variance does not pass yet" in shown(cells["variance"])
    printed, picture = cells["gradekit-experiment"].outputs
    assert printed.text == "The mean is 2.0\n"
    assert "image/png" in picture.data

    del notebook.cells[0]
    module = cells["mean-answer"].source + cells["variance-answer"].source
    assert site.grade(ada={"stats.ipynb": nbformat.writes(notebook)}, bo=module) == {
        "ada": 4,
        "bo": 4,
    }
    assert "signs do not cancel" in (site.root / "autograded/ada/stats/stats.ipynb").read_text()


@pytest.mark.parametrize("flags", [["--notebook"], []])
def test_a_students_validate_fails_on_wrong_work(site, flags):
    from nbgrader.validator import Validator

    site.grader("release", "stats", "--exchange", *flags)
    work = shutil.copytree(site.root / "release/stats", site.folder / "work")
    put(work, MEAN)
    notebook = nbformat.read(work / "stats.ipynb", 4)
    if flags:
        by_id(notebook)["mean-answer"].source = MEAN
        nbformat.write(notebook, work / "stats.ipynb")
    [failure] = Validator().validate(str(work / "stats.ipynb"))["failed"]
    assert "variance" in failure["raw_error"]


def test_a_source_notebook_of_someone_elses_is_kept(site):
    put(site.root / "source/stats", {"stats.ipynb": "{}"})
    assert "not made by gradekit" in site.grader("release", "stats", "--notebook", status=1).output
    assert (site.root / "source/stats/stats.ipynb").read_text() == "{}"
