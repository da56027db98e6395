from autograder.suites.foreign.trimming import only_these_tests

SOURCE = """\
import unittest
from helpers import near
from answers import KEY

CASES = [1, 2]
SECRET = [KEY, 99]

class Base:
    def test_shared(self):
        assert CASES

class Open(Base, unittest.TestCase):
    def setUp(self):
        self.size = 3
    def check(self):
        near(self.size)
    def secret_check(self):
        return SECRET
    def test_same_name(self):
        self.check()
    # 99 is the trap
    def test_closed(self):
        self.secret_check()

class Closed(unittest.TestCase):
    def setUp(self):
        self.size = 77
    def test_same_name(self):
        assert SECRET
"""
HELPERS = """\
class Fake:
    def fetch(self):
        return 5
def near(x):
    return Fake()
def oracle(x):
    return 4217
"""
FIXTURES = """\
import pytest
@pytest.fixture
def big():
    return 90817
"""


def test_takes_out_the_other_tests_and_all_that_they_alone_use(tmp_path):
    texts = {
        "test_a.py": SOURCE,
        "helpers.py": HELPERS,
        "conftest.py": FIXTURES,
        "answers.py": "",
        "test_b.py": "",
        "key.txt": "",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    kept = ["test_a.py::Open::test_same_name", "test_a.py::Open::test_shared"]
    others = [
        "test_a.py::Open::test_closed",
        "test_a.py::Closed::test_same_name",
        "test_b.py::test",
    ]
    found = only_these_tests({name: tmp_path / name for name in texts}, kept, others)
    assert set(found) == {"test_a.py", "helpers.py", "conftest.py"}
    assert b"def fetch" in found["helpers.py"]
    assert b"4217" not in found["helpers.py"]
    assert b"90817" not in found["conftest.py"]
    text = found["test_a.py"].decode()
    compile(text, "test_a.py", "exec")
    assert all(word in text for word in ("CASES = ", "def test_shared", "def check", "size = 3"))
    assert not any(word in text for word in ("99", "77", "KEY", "secret", "Closed", "test_closed"))
