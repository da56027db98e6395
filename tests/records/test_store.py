from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.base.errors import GraderError
from autograder.base.names import distinct_ids
from autograder.course.directory import Course, Settings
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.nbgrader.opening import open_records, rehearse
from autograder.records.store import Store
from autograder.staff.collecting import Collected, receive


def bare_course(root):
    return Course(root, Settings(1, "seed"))


@pytest.fixture
def store(tmp_path):
    return Store(open_records(bare_course(tmp_path)), "hw")


def submission(data, student="ada", **origin):
    files = SubmittedFile(".venv/", None, "not read"), SubmittedFile("hw.py", data)
    return Submission(Origin(student, **origin), files)


def kept(store):
    return [store.submission(stored).files[1].data for stored in store.submissions("ada")]


def test_a_submission_comes_back_as_it_arrived_and_shared_bytes_are_kept_once(store):
    original = submission(b"\xff\x00", name="김민준", submitted_at=datetime(2027, 1, 1, tzinfo=UTC))
    receive(store, [original, submission(b"\xff\x00", "bo")])
    assert store.submission(store.submissions("ada")[0]) == original
    assert len(list(store.disk.root.glob("files/*/*"))) == 1


@settings(max_examples=50)
@given(st.lists(st.sampled_from([b"A", b"B", b"C"]), min_size=1, max_size=6))
def test_without_times_the_same_bytes_are_never_a_new_submission(tmp_path_factory, versions):
    with rehearse(bare_course(tmp_path_factory.getbasetemp() / "unwritten")) as disk:
        store = Store(disk, "hw")
        for version in versions:
            receive(store, [submission(version)])
        assert kept(store) == list(dict.fromkeys(versions))
        assert store.folders() == {"ada"}
    assert not disk.root.exists()


def test_a_download_with_several_undated_attempts_adds_nothing_the_second_time(store):
    download = [submission(b"A"), submission(b"B")]
    assert [receive(store, download) for _ in "12"] == [Collected(2, 0), Collected(0, 2)]


@pytest.mark.parametrize(
    "origin",
    [
        lambda n: {"platform": "canvas", "entry": f"ada_7_{n}_hw.py", "attachment": n},
        lambda n: {"platform": "blackboard", "submitted_at": datetime(2027, 1, n, tzinfo=UTC)},
    ],
)
def test_an_old_download_is_told_from_the_same_work_handed_in_again(store, origin):
    for data, n in [(b"A", 1), (b"B", 2), (b"A", 1)]:
        receive(store, [submission(data, **origin(n))])
    assert kept(store) == [b"A", b"B"]
    receive(store, [submission(b"A", **origin(3))])
    assert kept(store) == [b"A", b"B", b"A"]


def test_a_file_that_staff_corrected_is_not_undone_by_the_same_download(store):
    download = [submission(b"%PDF", platform="moodle")]
    for submissions in download, [submission(b"fixed")], download:
        receive(store, submissions)
    assert kept(store) == [b"%PDF", b"fixed"]


@pytest.mark.parametrize("pattern", ["files/*/*", "assignments/hw/ada/hand-ins.json"])
def test_damage_to_what_cannot_be_made_again_is_named(store, pattern):
    receive(store, [submission(b"A")])
    [path] = store.disk.root.glob(pattern)
    path.write_bytes(b"")
    with pytest.raises(GraderError, match=f"{path.name} is damaged"):
        kept(store)


def test_a_later_format_is_refused(tmp_path):
    with open_records(bare_course(tmp_path)).writing("hw"):
        assert (tmp_path / "records/format").read_text() == "2\n"
    (tmp_path / "records/format").write_text("3\n")
    with pytest.raises(GraderError, match="format 3"):
        open_records(bare_course(tmp_path))


def test_two_people_whose_ids_differ_only_in_case_stay_apart(store):
    ids = distinct_ids(["ada", "Ada"])
    receive(store, [submission(b"A", student) for student in sorted(ids.values())])
    receive(store, [submission(b"B", "Ada")])
    assert (kept(store), len(store.submissions(ids["Ada"]))) == ([b"A"], 2)
