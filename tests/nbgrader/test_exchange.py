import os
import pwd
import shutil
from datetime import UTC, datetime

import pytest

from autograder.nbgrader.exchange.inbox import read_exchange
from autograder.nbgrader.opening import open_class
from tests.nbgrader.nbgrader_site import HALF, RIGHT, put, site_fixture  # noqa: F401

CANARY = "canary-7f3a-private"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")


def submit(site, student, files, time="2027-03-01 10:00:00.000000 UTC", *, owner=None):
    """What `nbgrader submit` leaves, made by hand as a student could."""
    folder = site.inbound / f"{student}+stats+{time}+{len([*site.inbound.iterdir()]):012}"
    put(folder, files)
    put(folder, {"timestamp.txt": time})
    if owner:
        shutil.chown(folder, owner)
    return folder


@pytest.fixture
def inbound(site):
    site.inbound.mkdir(parents=True)


def holders_of(text, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_the_whole_loop_with_a_module_and_a_resubmission(site):
    site.grader("release", "stats", "--exchange")
    site.nbgrader("fetch_assignment", "stats", student="ada")
    work = site.home("ada") / "stats"
    for text, score in [(HALF, 4), (RIGHT, 10)]:
        put(work, text)
        site.nbgrader("submit", "stats", student="ada")
        assert "Collected 1 new submission" in site.grader("collect", "stats").output
        assert site.grade() == {"ada": score}
        site.grader("feedback", "stats", "--exchange")
    site.nbgrader("fetch_feedback", "stats", student="ada")
    first, second = (path.read_text("utf-8") for path in sorted(work.glob("feedback/*/stats.html")))
    assert first != second == site.page("ada")
    assert "0 new submissions; 2 already" in site.grader("collect", "stats").output
    assert site.exported()["stats", "ada"]["score"] == "10.0"


def test_the_whole_loop_with_nbgraders_commands_alone(site):
    site.nbgrader("generate_assignment", "stats")
    site.nbgrader("release_assignment", "stats")
    assert not holders_of("np.sum(x) / len(x)", site.folder / "exchange")
    for student, text in [("ada", RIGHT), ("bo", HALF)]:
        site.nbgrader("fetch_assignment", "stats", student=student)
        work = site.home(student) / "stats"
        put(work, text)
        (work / "stats.ipynb").rename(work / f"{student}.ipynb")
        site.nbgrader("submit", "stats", student=student)
    for command in ("collect", "autograde", "generate_feedback", "release_feedback"):
        site.nbgrader(command, "stats")
    assert (site.root / "submitted/bo/stats/stats.py").read_text() == HALF
    assert len(open_class(site.course, "stats").record("bo").submissions) == 1
    assert [row["score"] for row in site.exported().values()] == ["10.0", "4.0"]
    site.nbgrader("fetch_feedback", "stats", student="bo")
    [page] = site.home("bo").glob("stats/feedback/*/bo.html")
    assert page.read_text("utf-8") == site.page("bo")


@pytest.mark.parametrize("tool", ["grader", "nbgrader"])
def test_a_link_to_a_private_file_is_never_followed(site, inbound, tool):
    private = site.folder / "private"
    put(private, {"stats.py": f"{RIGHT}# {CANARY}\n", "timestamp.txt": CANARY})
    (submit(site, "ada", {}) / "stats.py").symlink_to(private / "stats.py")
    bo = submit(site, "bo", HALF)
    (bo / "data").symlink_to(private)
    (bo / "submission_secret.txt").symlink_to(private / "stats.py")
    (site.inbound / "cy+stats+2027-03-01 10:00:00 UTC").symlink_to(private)
    getattr(site, tool)("collect", "stats")
    site.nbgrader("autograde", "stats")
    assert site.grade() == {"ada": None, "bo": 4, "cy": None}
    assert not holders_of(CANARY, site.root)


def test_nor_in_an_assignment_of_nbgraders_own(site, inbound):
    site.grade(ada=RIGHT)
    put(site.folder / "private", CANARY)
    folder = site.inbound / "ada+ps1+2027-03-01 10:00:00 UTC"
    put(folder, {"p1.ipynb": "{}"})
    (folder / "notes.py").symlink_to(site.folder / "private/stats.py")
    assert "it is a link" in site.nbgrader("collect", "ps1")
    assert [path.name for path in site.root.glob("submitted/ada/ps1/*")] == ["p1.ipynb"]


@needs_root
@pytest.mark.parametrize("tool", ["grader", "nbgrader"])
def test_a_false_id_replaces_nobodys_work(site, inbound, tool):
    ada, eve = [user.pw_name for user in pwd.getpwall() if user.pw_uid][:2]
    submit(site, ada, RIGHT, owner=ada)
    for owner in (eve, None):
        submit(site, ada, HALF, "2027-03-02 10:00:00 UTC", owner=owner)
    submit(site, "absent", HALF, owner=eve)
    said = getattr(site, tool)("collect", "stats")
    said = said if isinstance(said, str) else said.output
    assert f"claims to be from {ada}, but {eve} owns it" in said
    assert site.grade() == {ada: 10}
    site.append("nbgrader_config.py", "c.ExchangeCollect.check_owner = False\n")
    site.grader("collect", "stats")
    assert site.grade() == {ada: 4, "absent": 4}


def test_changing_a_collected_submission_changes_nothing(site, inbound):
    folder = submit(site, "ada", HALF)
    assert "could not be checked" in site.grader("collect", "stats").output
    put(folder, RIGHT)
    assert site.grader("collect", "stats").stderr == ""
    assert site.grade() == {"ada": 4}


def test_times_are_read_in_their_zones_and_odd_folders_are_named(site, inbound):
    site.append("nbgrader_config.py", 'c.Exchange.timezone = "America/Los_Angeles"\n')
    times = {"a": "12:00:00.5 UTC", "b": "04:00:00.5 PST", "c+d": "15:00:00.5 +03"}
    for student, time in times.items():
        submit(site, student, RIGHT, f"2001-03-01 {time}")
    submit(site, "odd", RIGHT, "yesterday")
    (submit(site, "slow", RIGHT) / "timestamp.txt").unlink()
    inbox = read_exchange(site.course, site.course.assignment("stats"))
    noon = datetime(2001, 3, 1, 12, 0, 0, 500000, UTC)
    assert {w.origin.student: w.origin.submitted_at for w in inbox} == dict.fromkeys(times, noon)
    said = "\n".join(inbox.notices)
    for words in ("cannot be read", "not fully submitted", "b claims 2001-03-01 12:00 UTC, but"):
        assert words in said


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ("", "There is no exchange at"),
        ('c.CourseDirectory.course_id = ""', "does not name the course"),
        ("c.Exchange.root = ", "fails with SyntaxError"),
        ("c.Exchange.root = 7", "a setting that nbgrader refuses"),
    ],
)
def test_a_wrong_setting_is_named(site, setting, says):
    site.append("nbgrader_config.py", setting)
    assert says in site.grader("collect", "stats", status=1).output


def test_feedback_says_what_it_cannot_hand_back(site, inbound):
    assert "is graded yet" in site.grader("feedback", "stats", status=1).output
    site.grade(ada=RIGHT)
    assert "Packed 1 page" in site.grader("feedback", "stats", "--zip").output
    said = site.grader("feedback", "stats", "--exchange", status=1).output
    assert "ada submitted no notebook through the exchange" in said
