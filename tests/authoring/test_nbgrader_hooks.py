import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from autograder import authoring
from autograder.nbgrader.config import NO_KERNEL, write_nbgrader_config
from tests.classroom import type_in_formgrader
from tests.nbgrader.nbgrader_site import HALF, RIGHT, put, site_fixture  # noqa: F401


def notebook_of(code):
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": []}
    cells = [cell | {"execution_count": None}] * 2
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture
def escape(site):
    """Code that leaves a mark if it runs unconfined."""
    canary = site.folder / "escaped"
    yield f"open({str(canary)!r}, 'w').close()\n"
    assert not canary.exists()


def scores(site):
    return {student: row["score"] for (_, student), row in site.exported().items()}


def test_plain_autograde_uses_our_engine_without_the_environment_activated(site, escape):
    site.append("course.toml", '[policy]\ndue = "2027-03-01 12:00"\nlate_percent_per_day = 10\n')
    submitted = site.root / "submitted"
    put(submitted / "ada/stats", {"Copy of stats.ipynb": notebook_of(RIGHT + escape)})
    put(submitted / "bo/stats", {"stats.py": HALF, "timestamp.txt": "2027-03-01 05:00:00 -0800"})
    put(submitted / "cy/stats", {"stats.ipynb": notebook_of(RIGHT)[:90]})
    command = [sys.executable, "-m", "nbgrader", "autograde", "stats"]
    subprocess.run(command, cwd=site.root, env=os.environ | {"PATH": ""}, check=True)
    assert scores(site) == {"ada": "10.0", "bo": "3.6", "cy": ""}
    assert site.grade() == {"ada": 10, "bo": 3.6, "cy": None}
    assert (submitted / "bo/stats/stats.py").read_text() == HALF


def test_autograde_keeps_work_and_marks_that_came_another_way(site):
    site.grade(ada=RIGHT, bo=HALF)
    type_in_formgrader(site.root, "bo", "variance", manual_score=2)
    site.nbgrader("autograde", "stats", "--force")
    assert scores(site) == {"ada": "10.0", "bo": "6.0"}
    # The copy that is now in submitted/ does not replace a later submission, but an edit does.
    site.grade(ada=HALF)
    site.nbgrader("autograde", "stats")
    assert scores(site)["ada"] == "4.0"
    put(site.root / "submitted/ada/stats", RIGHT + "# mended by staff\n")
    site.nbgrader("autograde", "stats", "--student", "bo")
    assert scores(site)["ada"] == "4.0"
    site.nbgrader("autograde", "stats", "--student", "ada")
    assert scores(site)["ada"] == "10.0"


def test_grading_the_submitted_folder_does_not_replace_work_with_nothing(site):
    site.grade(ada=RIGHT)
    site.grader("grade", "stats", site.root / "submitted")
    assert site.grade() == {"ada": 10}


def test_no_command_runs_a_notebook_unconfined(site, escape):
    for folder in ("submitted/ada/stats", "submitted/ada/ps1", "source/ps1"):
        put(site.root / folder, {"p.ipynb": notebook_of(escape)})
    for words in (
        ["validate", "submitted/ada/stats/p.ipynb"],
        ["autograde", "ps1"],
        ["generate_solution", "ps1"],
    ):
        assert "unconfined" in site.nbgrader(*words, status=1)
    assert "no solution notebook" in site.nbgrader("generate_solution", "stats", status=1)


def test_the_validate_button_starts_no_kernel(site, escape):
    from jupyter_client.kernelspec import NoSuchKernel
    from nbgrader.validator import Validator
    from traitlets.config.loader import PyFileConfigLoader

    put(site.root, {"p.ipynb": notebook_of(escape)})
    config = PyFileConfigLoader("nbgrader_config.py", str(site.root)).load_config()
    # After an error, nbgrader leaves NBGRADER_VALIDATING set, for every later kernel to see.
    with mock.patch.dict(os.environ), pytest.raises(NoSuchKernel):
        Validator(config=config).validate(str(site.root / "p.ipynb"))


def test_generate_feedback_writes_our_page(site):
    site.grade(ada=HALF)
    type_in_formgrader(site.root, "ada", "mean-answer", manual_comment="Neat")
    site.nbgrader("generate_feedback", "stats", "--force")
    page = site.page("ada")
    site.grader("feedback", "stats")
    assert "Neat" in page
    assert site.page("ada") == page


def test_a_departments_settings_are_kept(tmp_path):
    path, theirs = tmp_path / "nbgrader_config.py", 'c.CourseDirectory.course_id = "ml101"'
    path.write_text(theirs)
    write_nbgrader_config(tmp_path)
    once = path.read_text()
    write_nbgrader_config(tmp_path)
    assert path.read_text() == once
    assert once.startswith(f"{theirs}\n# gradekit")
    assert once.count("course_id") == 1


def test_without_gradekit_the_configuration_still_forbids_a_kernel(site, monkeypatch):
    from nbgrader.exchange import ExchangeFactory
    from traitlets import TraitError
    from traitlets.config.loader import PyFileConfigLoader

    for module in ("hooks", "plugins"):
        monkeypatch.setitem(sys.modules, f"autograder.authoring.nbgrader_{module}", None)
    monkeypatch.delattr(authoring, "nbgrader_plugins", raising=False)
    config = PyFileConfigLoader("nbgrader_config.py", str(site.root)).load_config()
    assert config.Execute.kernel_name == NO_KERNEL
    with pytest.raises(TraitError):
        ExchangeFactory(config=config)
