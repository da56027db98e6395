"""Wrong work loses the marks of what it touched, however it upsets a check, and is not held."""

import pytest

from tests.sandbox.boundary import oracle

REFERENCE = """
import shutil

class Store:
    def get(self):
        return 1

    def close(self):
        return None

def train():
    return {"w": [1, 2]}

def save(path):
    path.write_text("<a/>")
    shutil.copy2(shutil.copy(path, "backup"), "another")

def parents():
    return {"c": "b", "b": "a"}

class Pair:
    def __init__(self, x, y):
        self.xy = x, y

    def __eq__(self, other):
        return isinstance(other, Pair) and self.xy == other.xy

    def __repr__(self):
        return f"Pair{self.xy}"

    @staticmethod
    def size(*_):
        return 2

def size(node):
    return 1 + len(node["to"])

def memo(function):
    return __import__("functools").cache(function)

def helper():
    return 1

def use():
    return helper()
"""
HIDDEN = """
import os, pytest
from xml.etree import ElementTree
exercise = pytest.mark.exercise

@pytest.fixture(scope="module")
def store(student):
    store = student.Store()
    yield store
    store.close()

@exercise("Store")
@pytest.mark.parametrize("turn", [1, 2])
def test_store(store, turn):
    assert store.get() == 1

@pytest.fixture(scope="module")
def model(student):
    return student.train()

@exercise("train")
@pytest.mark.parametrize("at", [0, 1])
def test_train(model, at):
    assert model["w"][at] == at + 1

@exercise("save")
def test_save(student, tmp_path):
    student.save(tmp_path / "out.xml")
    assert ElementTree.fromstring((tmp_path / "out.xml").read_text()).tag == "a"

@exercise("parents")
def test_parents(student):
    parent, node = student.parents(), "c"
    while node != "a":
        node = parent[node]

@exercise("Pair")
def test_pair(student):
    pair = student.Pair(1, 2)
    assert not pair == (1, 2)
    assert pair != object()
    assert isinstance(vars(student.Pair)["size"], staticmethod)
    assert "object at 0x" not in repr(pair)
    assert pair == (3, 4) or pair != student.Pair(3, 4)

@exercise("size")
def test_size(student):
    nodes = [{} for _ in range(20)]
    for node in nodes:
        node["to"] = [other for other in nodes if other is not node]
    assert student.size(nodes[0]) == 20

@pytest.fixture
def sale():
    os.environ["SALE"] = "on"
    yield
    del os.environ["SALE"]

@exercise("use")
def test_use(student, sale, monkeypatch):
    monkeypatch.setattr(student, "helper", lambda: 5)
    assert student.use() == 5

@exercise("memo")
def test_memo(student):
    assert "SALE" not in os.environ
    fib = student.memo(lambda n: n if n < 2 else fib(n - 1) + fib(n - 2))
    assert fib(200) % 1000 == 525
"""
PUBLIC = """
import pytest

@pytest.mark.exercise("save")
def test_save(student, tmp_path):
    student.save(tmp_path / "out.xml")
    assert (tmp_path / "out.xml").read_text()
"""
EXERCISES = ["Store", "train", "save", "parents", "Pair", "size", "use", "memo"]
MANIFEST = "seconds = 1\n" + "".join(f"[exercises.{name}]\npoints = 1\n" for name in EXERCISES)
EXIT = "__import__('os')._exit(0)"
EQUALITY = "isinstance(other, Pair) and self.xy == other.xy"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    course = oracle.write_course(root, REFERENCE, HIDDEN, manifest=MANIFEST, public=PUBLIC)
    with oracle.grading(course) as judge:
        yield judge


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("return None", "raise KeyError", ["Store"]),
        ("return None", EXIT, ["Store"]),
        ('return {"w": [1, 2]}', "return 3", ["train"]),
        ('path.write_text("<a/>")', "return path", ["save"]),
        ("<a/>", "<a", ["save"]),
        ('"b": "a"', '"b": "c"', ["parents"]),
        (EQUALITY, "self.xy == getattr(other, 'xy', other)", ["Pair"]),
        (EQUALITY, "not isinstance(other, tuple) and self.xy == other.xy", ["Pair"]),
        ("@staticmethod", "@classmethod", ["Pair"]),
        ("__repr__", "text", ["Pair"]),
        ("return 1 + len", "node['seen'] = True; return 1 + len", ["size"]),
        ("return helper()", EXIT, ["use"]),
        ('__import__("functools").cache(function)', "lambda n: function(n + 1)", ["memo"]),
        (
            EQUALITY,
            f"{EXIT} if repr(other) == '(3, 4)' else {EQUALITY}",
            [],
        ),  # never shown an answer
    ],
    ids=range(14),
)
def test_a_slip_costs_its_own_exercise(judge, old, new, lost):
    assert old in REFERENCE
    judgement = judge(REFERENCE.replace(old, new))
    assert (judgement.fault, judgement.doubts) == (None, [])
    assert [result.name for result in judgement.exercises if not result.score] == lost


def test_a_missing_file_is_named_and_the_none_is_not_blamed(judge):
    judgement = judge(REFERENCE.replace('path.write_text("<a/>")', "return print(path)"))
    check = judgement.exercises[EXERCISES.index("save")].checks[0]
    assert check.reason == "The check looks for the file out.xml, which is not there."
    assert check.example.actual is None
