"""A course is closed to other accounts and to git, and a clone gives no grades."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from autograder.authoring.new_course import init_course
from autograder.authoring.release.leaks import find_leaks
from autograder.course.directory import Course
from autograder.course.privacy import close_course, open_paths
from grader_cli.privacy_text import privacy_findings
from tests.classroom import RIGHT, Classroom
from tests.conftest import REPOSITORY, TINY

STRANGER, STAFF = 61234, 61235
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
FORMAT_1_IGNORED = "# Generated files, and students' work and marks.\n/records/\n/source/\n"


@pytest.fixture
def shared():
    """A folder that every account can pass through, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


@pytest.fixture
def room(shared):
    """An open course with its seed in records/."""
    root = shutil.copytree(TINY, shared / "course")
    root.chmod(0o755)
    settings = (root / "course.toml").read_text()
    (root / "course.toml").write_text(settings.replace('seed = "tiny-course-seed"', ""))
    (root / "records").mkdir()
    (root / "records" / "seed").write_text("a-seed-in-the-records\n")
    return Classroom(root, shared / "inbox")


def succeeds(*command, group=STRANGER):
    ran = subprocess.run(command, user=STRANGER, group=group, extra_groups=[], capture_output=True)
    return ran.returncode == 0


def git(root, *words):
    ran = subprocess.run(["git", *words], cwd=root, capture_output=True, text=True, check=True)
    return ran.stdout.splitlines()


def problems(root):
    return [finding.says for finding in privacy_findings(root) if not finding.ok]


def test_a_new_course_is_closed_and_git_takes_only_its_sources(shared):
    course = init_course(shared / "course")
    root = course.root
    for name in ("roster.csv", "marks-filled.xlsx", "submissions.zip", "week 1/ada/hw.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("private")
    git(root, "init", "-q")
    git(root, "add", "-A")
    added = git(root, "ls-files")
    tops = {".gitignore", "assignments", "course.toml", "nbgrader_config.py", "solutions"}
    assert {path.partition("/")[0] for path in added} == tops
    assert not any(course.settings.seed.encode() in (root / path).read_bytes() for path in added)
    assert (root.stat().st_mode & 0o777, problems(root)) == (0o700, [])
    git(root, "add", "-f", "roster.csv", "records")
    root.chmod(0o755)
    accounts, in_git = problems(root)
    assert f"chmod go-rwx {root}" in accounts and "records and roster.csv" in in_git


@needs_root
def test_any_command_closes_an_open_course_to_another_account(room):
    secrets = [room.root / "records/seed", room.root / "solutions/stats/test_hidden.py"]
    assert all(succeeds("cat", path) for path in secrets)
    room.run("status", "stats")
    assert not any(succeeds("cat", path, group=gid) for path in secrets for gid in (STRANGER, 0))


@needs_root
def test_a_staff_group_keeps_its_access_and_can_change_what_is_written(room):
    os.chown(room.root, -1, STAFF)
    room.root.chmod(0o2775)
    room.hand_in(ada=RIGHT)
    room.grade()
    page = room.page("ada")
    assert succeeds("touch", page, page.with_name("new"), group=STAFF)
    assert not succeeds("cat", page)
    assert f"group {STAFF} alone" in privacy_findings(room.root)[0].says


@needs_root
def test_students_reach_an_exchange_inside_the_course_and_nothing_beside_it(room):
    exchange = room.root / "exchange"
    settings = f'c.CourseDirectory.course_id = "ml"\nc.Exchange.root = "{exchange}"\n'
    (room.root / "nbgrader_config.py").write_text(settings)
    room.run("release", "stats", "--exchange")
    assert succeeds("cat", exchange / "ml/outbound/stats/stats.py")
    assert succeeds("mkdir", exchange / "ml/inbound/work")
    private = [path for path in room.root.iterdir() if path != exchange]
    assert not any(succeeds("test", "-r", path, "-o", "-x", path) for path in private)
    assert not succeeds("ls", room.root) and problems(room.root) == []


def test_a_folder_that_is_everyones_is_reported_and_left_open(room):
    room.root.chmod(0o1777)
    assert not close_course(room.root)
    assert "a folder of its own" in problems(room.root)[0]


@pytest.mark.skipif((REPOSITORY / "records").exists(), reason="a class is graded in this checkout")
def test_this_repository_stays_public():
    assert open_paths(REPOSITORY.resolve()) == []


def test_a_format_1_gitignore_is_tightened_and_its_own_lines_still_win(room):
    (room.root / ".gitignore").write_text("solutions/\n" + FORMAT_1_IGNORED)
    (room.root / "roster.csv").write_text("id\nada\n")
    room.run("roster", room.root / "roster.csv")
    tightened = (room.root / ".gitignore").read_text()
    room.run("status", "stats")
    assert (room.root / ".gitignore").read_text() == tightened
    git(room.root, "init", "-q")
    untracked = git(room.root, "status", "--porcelain")
    assert untracked == ["?? .gitignore", "?? assignments/", "?? course.toml"]


def test_the_seed_in_the_records_is_guarded_and_a_key_wins(room):
    (leak,) = find_leaks(Course.open(room.root), "stats", {"a.txt": b"a-seed-in-the-records"})
    assert "records/seed" in str(leak)
    (room.root / "course.toml").write_text("format = 2\nseed = 0\n")
    assert Course.open(room.root).settings.seed == 0


def test_a_clone_builds_and_verifies_but_gives_no_grade_until_it_has_records(room):
    shutil.rmtree(room.root / "records")
    room.hand_in(ada=RIGHT)
    room.run("build", "stats")
    room.run("new", "lists")
    room.run("verify", "lists")
    for command in (
        ("grade", "stats", room.inbox),
        ("export", "stats"),
        ("status", "stats"),
        ("package", "stats", "--gradescope"),
    ):
        assert "has no records/ folder" in room.run(*command, exit_code=1)
    assert not (room.root / "records").exists()
    room.run("init", "--records", room.root)
    seed = Course.open(room.root).settings.seed
    assert "already has a seed" in room.run("init", "--records", room.root, exit_code=1)
    assert Course.open(room.root).settings.seed == seed != ""
    room.run("collect", "stats", room.inbox)


def test_a_clone_with_the_seed_in_its_settings_exports_nothing_either(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    assert "has no records/ folder" in room.run("export", "stats", exit_code=1)
