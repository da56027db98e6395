import stat

import pytest

from autograder.course.cache import Cache, cache_home


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    cache = Cache.of(tmp_path / "course", "stats")
    cache.put("entry", "key", [1, 2])
    return cache


def test_an_entry_is_given_only_for_its_own_key_course_and_assignment(cache, tmp_path):
    assert cache.get("entry", "key", list[int]) == [1, 2]
    assert cache.get("entry", "another key", list[int]) is None
    for root, name in (("course", "other"), ("copy", "stats")):
        assert Cache.of(tmp_path / root, name).get("entry", "key", list[int]) is None


def test_no_other_account_can_enter(cache):
    assert cache.folder.parent == cache_home()
    assert stat.S_IMODE(cache_home().stat().st_mode) == 0o700


def test_a_damaged_entry_is_absent(cache):
    (file,) = cache.folder.iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"\x03")
    assert cache.get("entry", "key", list[int]) is None


def test_a_home_that_cannot_be_written_keeps_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    cache = Cache.of(tmp_path, "stats")
    cache.put("entry", "key", 1)
    assert cache.get("entry", "key", int) is None
