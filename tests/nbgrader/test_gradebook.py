import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from autograder.base.errors import GraderError
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.nbgrader.gradebook import database as gradebook_database
from autograder.nbgrader.opening import open_class
from autograder.staff import grading
from autograder.staff.publishing import bring_up_to_date
from tests.classroom import type_in_formgrader
from tests.nbgrader.nbgrader_site import HALF, RIGHT, site_fixture  # noqa: F401

MANIFEST = "assignments/stats/assignment.toml"


def dump(root):
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        return set(database.iterdump())


def schema(path):
    def describe(table):
        def pragma(what, of):
            return database.execute(f"PRAGMA {what}({of})").fetchall()

        unique = [index[1] for index in pragma("index_list", table) if index[2]]
        return (
            pragma("table_info", table),
            {key[2:5] for key in pragma("foreign_key_list", table)},
            {tuple(column[2] for column in pragma("index_info", index)) for index in unique},
        )

    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        version = database.execute("SELECT * FROM alembic_version").fetchall()
        return version, {table: describe(table) for (table,) in tables}


def test_our_schema_is_nbgraders(site, tmp_path):
    from nbgrader.api import Gradebook

    Gradebook(f"sqlite:///{tmp_path / 'theirs.db'}").close()
    bring_up_to_date(site.course, "stats")
    assert schema(site.root / "gradebook.db") == schema(tmp_path / "theirs.db")


@pytest.mark.parametrize("configured", [True, False])
def test_export_shows_the_same_scores_with_late_penalty(site, configured):
    if not configured:
        (site.root / "nbgrader_config.py").unlink()
    site.append("course.toml", '[policy]\ndue = "2027-03-01 12:00"\nlate_percent_per_day = 10\n')
    late = datetime(2027, 3, 3, 9, tzinfo=UTC)
    work = [
        Submission(
            Origin(who, name, submitted_at=late), (SubmittedFile("stats.py", text.encode()),)
        )
        for who, name, text in [("007", "Bond, James", RIGHT), ("bo", '=B "<i>', HALF)]
    ]
    grading.grade(site.course, "stats", work)
    site.grader("extend", "stats", "bo", "--days", "1")
    rows = site.exported()
    scores = {student: float(row["score"]) for (_, student), row in rows.items()}
    assert scores == site.grade() == {"007": 8, "bo": 3.6}
    bond, bo = rows["stats", "007"], rows["stats", "bo"]
    assert (bond["last_name"], bond["timestamp"]) == ("Bond", "2027-03-03 09:00:00")
    assert (bo["first_name"], bo["last_name"], bo["max_score"]) == ("B", "i", "10.0")
    with site.gradebook() as book:
        assert book.find_submission("stats", "bo").duedate == datetime(2027, 3, 2, 12)


def test_a_question_is_pending_until_marked_and_the_mark_survives_a_regrade(site):
    site.ask()
    site.grade(ada=RIGHT, bo={"essay.pdf": "%PDF"})
    assert [row["score"] for row in site.exported().values()] == ["", ""]
    with site.gradebook() as book:
        grades = book.find_submission_notebook("stats", "stats", "ada").grades
        assert [grade.name for grade in grades if grade.needs_manual_grade] == ["why"]
        book.find_grade("why", "stats", "stats", "ada").manual_score = 3
        book.find_comment("mean-answer", "stats", "stats", "ada").manual_comment = "Neat work"
        book.db.commit()
    assert site.exported()["stats", "ada"]["score"] == "13.0"
    site.append("solutions/stats/test_hidden.py", "\n# changed\n")
    assert site.grade() == {"ada": 13, "bo": None}
    assert "Neat work" in site.page("ada")
    with site.gradebook() as book:
        assert not book.find_submission("stats", "ada").needs_manual_grade
        assert book.find_submission("stats", "bo").needs_manual_grade


def test_a_mark_waits_uncounted_while_its_question_is_out_of_the_manifest(site):
    without = (site.root / MANIFEST).read_text()
    site.ask()
    asking = (site.root / MANIFEST).read_text()
    site.grade(ada=RIGHT)
    type_in_formgrader(site.root, "ada", "why", manual_score=3, manual_comment="Good")
    for manifest, score, out_of in [
        (without, 10, 10),
        (asking.replace("points = 4", "points = 14"), 23, 25),
    ]:
        (site.root / MANIFEST).write_text(manifest)
        assert site.grade() == {"ada": score}
        with site.gradebook() as book:
            submission = book.find_submission("stats", "ada")
            assert (submission.score, submission.max_score) == (score, out_of)
    assert "Good" in site.page("ada")


def department(site, assignment):
    """A gradebook that nbgrader has been using."""
    with gradebook_database.writing(site.course):
        pass
    with site.gradebook() as book:
        book.add_student("ada", first_name="Augusta", last_name="King", email="ak@example.org")
        book.add_assignment(assignment, duedate="2026-01-01")
        book.add_notebook("stats", assignment)
        book.add_grade_cell("mean", "stats", assignment, max_score=7, cell_type="code")
        book.add_submission(assignment, "ada")
        book.find_grade("mean", "stats", assignment, "ada").manual_score = 6
        book.db.commit()
    return dump(site.root)


def test_a_departments_gradebook_is_left_whole(site):
    before = department(site, "ps1")
    (site.folder / "roster.csv").write_text("id,name,email\nada,Ada L,al@example.org\n")
    site.grader("roster", site.folder / "roster.csv")
    assert site.grade(ada=HALF) == {"ada": 4}
    assert before < dump(site.root)
    scores = {name: row["score"] for (name, _), row in site.exported().items()}
    assert scores == {"ps1": "6.0", "stats": "4.0"}


def test_their_assignment_of_the_same_name_is_not_taken_over(site):
    before = department(site, "stats")
    with pytest.raises(GraderError, match="already has an nbgrader assignment called stats"):
        bring_up_to_date(site.course, "stats")
    assert dump(site.root) == before


def test_an_unchanged_class_writes_nothing_and_imports_no_nbgrader(site):
    site.grade(ada=RIGHT, bo={"essay.pdf": "%PDF"})
    files = [site.root / "gradebook.db", *site.root.glob("autograded/*/*/*")]
    before = [path.stat().st_mtime_ns for path in files]
    script = (
        "import sys; from grader_cli.main import main\n"
        "main(['grade', 'stats'], standalone_mode=False)\n"
        "assert not {'nbgrader', 'sqlalchemy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=site.root, env={"PATH": ""}, check=True)
    assert len(files) == 3
    assert [path.stat().st_mtime_ns for path in files] == before


def test_what_a_killed_run_leaves_is_mended(site):
    site.grade(ada=RIGHT)
    view = site.root / "autograded/ada/stats/stats.ipynb"
    whole = dump(site.root), view.read_bytes()
    view.write_bytes(whole[1][:-1])
    shutil.rmtree(site.root / "source")
    (site.root / "gradebook.db").unlink()
    script = (
        "import os, sqlite3\n"
        "database = sqlite3.connect('gradebook.db', isolation_level=None)\n"
        "database.executescript('PRAGMA cache_size = 1; BEGIN; CREATE TABLE student (id); "
        "INSERT INTO student VALUES (zeroblob(1000000));')\n"
        "os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=site.root, check=False)
    assert (site.root / "gradebook.db-journal").exists()
    site.grade()
    assert (dump(site.root), view.read_bytes()) == whole
    assert (site.root / "source" / "stats").is_dir()


def test_reading_makes_no_gradebook(course):
    assert open_class(course, "stats").record("ada").grade.marks == {}
    assert not (course.root / "gradebook.db").exists()


@pytest.mark.parametrize(
    ("harm", "says"),
    [
        ("BEGIN EXCLUSIVE", "is locked by another program"),
        ("UPDATE alembic_version SET version_num = 'old'", "nbgrader db upgrade"),
        ("PRAGMA writable_schema = 1; UPDATE sqlite_master SET sql = 'no'", "is damaged"),
    ],
)
def test_a_gradebook_that_cannot_be_used_says_why(course, monkeypatch, harm, says):
    monkeypatch.setattr(gradebook_database, "LOCK_SECONDS", 0.01)
    bring_up_to_date(course, "stats")
    with closing(sqlite3.connect(course.root / "gradebook.db", isolation_level=None)) as other:
        other.executescript(harm)
        with pytest.raises(GraderError, match=says):
            open_class(course, "stats").record("ada")
        with pytest.raises(GraderError, match=says):
            bring_up_to_date(course, "stats")


def test_students_are_listed_by_id_whoever_is_graded_first(site):
    site.grade(ada=RIGHT, bo=HALF)
    (site.root / "gradebook.db").unlink()
    bring_up_to_date(site.course, "stats", ["bo", "ada"])
    assert [student for _, student in site.exported()] == ["ada", "bo"]
