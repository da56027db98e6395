"""`update` and `new-term`, with the small course's `stats` standing for the bundle."""

import shutil
import tomllib

import pytest

from autograder.authoring import bundle, updating
from autograder.course.directory import AssignmentFiles, Course
from tests.classroom import RIGHT, Classroom
from tests.conftest import TINY

HIDDEN, HANDOUT = "solutions/stats/test_hidden.py", "assignments/stats/README.md"


def fingerprints(root):
    return bundle.fingerprints_of(AssignmentFiles(root, "stats"))


@pytest.fixture
def room(tmp_path):
    room = Classroom.at(tmp_path)
    bundle.note_given(room.root, {"stats": fingerprints(TINY)})
    return room


@pytest.fixture
def newer(tmp_path, monkeypatch):
    """A bundle in which two files have changed, one is new and one has gone."""
    newer = Classroom(shutil.copytree(TINY, tmp_path / "bundle"), tmp_path / "inbox")
    newer.append(HIDDEN, "FAIRER = True")
    newer.append(HANDOUT, "Clearer words.")
    newer.append("solutions/stats/helper.py", "")
    (newer.root / "solutions/stats/alternatives.py").unlink()
    monkeypatch.setattr(updating, "bundled", lambda: [AssignmentFiles(newer.root, "stats")])
    return newer


def test_unedited_files_are_updated_and_the_old_ones_kept(room, newer):
    hidden = room.root / HIDDEN
    hidden.write_bytes(hidden.read_bytes().replace(b"\n", b"\r\n"))
    before = room.snapshot()
    assert "4 files would be updated" in room.run("update", "--dry-run")
    assert room.snapshot() == before
    assert "grader grade stats --dry-run" in room.run("update")
    assert fingerprints(room.root) == fingerprints(newer.root)
    assert [p.read_bytes() for p in room.root.glob(f"replaced/*/{HIDDEN}")] == [before[hidden][1]]
    assert room.run("update") == "stats: up to date.\n"


def test_edited_and_deleted_files_are_left_alone_and_listed_each_time(room, newer):
    room.append(HANDOUT, "Our own words.")
    (room.root / "solutions/stats/mistakes.py").unlink()
    for _ in range(2):
        said = room.run("update")
        assert f"edited {HANDOUT}, so it is left alone, though there is a newer version" in said
        assert "deleted solutions/stats/mistakes.py, so it is left alone." in said
    assert (room.root / HANDOUT).read_text().endswith("Our own words.\n")
    assert not (room.root / "solutions/stats/mistakes.py").exists()
    assert "FAIRER" in (room.root / HIDDEN).read_text()


def test_nothing_is_updated_if_the_new_files_break_an_edited_one(room, newer):
    room.append(HIDDEN, "import alternatives")
    before = fingerprints(room.root)
    said = room.run("update")
    assert "do not work with your edits" in said
    assert "No module named 'alternatives'" in said
    assert fingerprints(room.root) == before


def test_a_removed_assignment_stays_away_and_one_that_is_new_is_added(room, newer):
    for side in ("assignments", "solutions"):
        shutil.rmtree(room.root / side / "stats")
    assert "nothing to update" in room.run("update")
    bundle.note_given(room.root, {})
    assert "a new assignment, added" in room.run("update")
    assert fingerprints(room.root) == fingerprints(newer.root)


def test_an_empty_course_gets_a_bundled_assignment_only_by_name(tmp_path):
    room = Classroom(tmp_path / "empty", tmp_path / "inbox")
    assert "with no assignments" in room.run("init", room.root, "--empty")
    assert "nothing to update" in room.run("update")
    room.run("update", "ensembles")
    assert room.run("update") == "ensembles: up to date.\n"


def test_a_course_with_no_note_is_known_by_the_earlier_bundles(tmp_path):
    versions = bundle.given_versions(tmp_path)
    names = {files.name for files in bundle.bundled()}
    assert all(version.keys() <= names for version in versions)
    penguins = "assignments/ensembles/penguins.csv"
    data = (bundle.bundled()[0].root / penguins).read_bytes()
    assert versions[0]["ensembles"][penguins] == bundle.fingerprint(data)


def test_the_next_term_has_the_sources_and_policy_and_nothing_of_this_class(room, tmp_path):
    room.append(
        "course.toml",
        "[policy]\nslip_days = 3  # generous\ndue = 2020-06-01\n[assignments]\n"
        'stats = { due = "2020-02-01", weight = 2 }\n# due = "2020-01-01"',
    )
    room.append(
        "nbgrader_config.py", 'c.CourseDirectory.course_id = "next"\nc.Exchange.root = "/x"'
    )
    (room.root / "solutions/stats/.meta").mkdir()
    room.append("solutions/stats/.meta/example.py", "")
    room.run("roster", room.sheet("id\nlovelace\n"))
    room.run("collect", "stats", room.download({"lovelace/stats.py": RIGHT}))
    assert "the due dates of stats" in room.run("new-term", tmp_path / "next")

    course = Course.open(tmp_path / "next")
    files = [path for path in course.root.rglob("*") if path.is_file()]
    assert not any("lovelace" in f"{path}{path.read_text()}" for path in files)
    text = (course.root / "course.toml").read_text()
    assert "2020" not in text
    assert "# generous" in text
    assert "seed" not in tomllib.loads(text)
    assert course.settings.seed not in ("", Course.open(room.root).settings.seed)
    assert (course.slip_days, course.policy("stats").rules.weight) == (3, 2)
    assert fingerprints(course.root) == fingerprints(room.root)
    assert {course.root / bundle.NOTE, course.root / "solutions/stats/.meta/example.py"} < {*files}
    assert '"next-next"\nc.Exchange.root = "/x"' in (course.root / "nbgrader_config.py").read_text()
    assert "already exists" in room.run("new-term", course.root, exit_code=1)
    assert "among the files" in room.run("new-term", room.root / "solutions/x", exit_code=1)
