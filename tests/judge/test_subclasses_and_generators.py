"""A wrong base class costs once, a check may subclass, and a generator leaves arguments alone."""

import pytest

from tests.sandbox.boundary import oracle
from tests.sandbox.boundary.test_scoring_rules import lost

MANIFEST = """
beside = ["test_hidden.py::test_extends"]
[exercises.Named]
points = 16
[exercises.Shape]
points = 1
[exercises.Square]
points = 2
needs = ["Shape"]
[exercises.backwards]
points = 12
parts = { "result" = 8, "leaves its arguments alone" = 4 }
"""
REFERENCE = """
class Named:
    def __init__(self, name):
        self.name = name

class Shape(Named):
    UNIT = "m"

    def __init__(self, name):
        super().__init__(name.upper())
        self._said = []

    @property
    def times(self):
        return len(self._said)

    @classmethod
    def unit(cls):
        return cls(1)

    def describe(self, *, gap=" "):
        self._said.append(self.name)
        return gap.join([self.name, str(self.area()), self.UNIT])

    def __eq__(self, other):
        return isinstance(other, Shape) and self.area() == other.area()

class Square(Shape):
    def __init__(self, side):
        super().__init__("square")
        self.side = side

    def area(self):
        return self.side ** 2

def backwards(xs):
    yield from xs[::-1]
"""
HIDDEN = """
import pytest
import shop as reference
from autograder.checks import expect

@pytest.mark.exercise("Named")
@pytest.mark.parametrize("size", [1, 2])
def test_extends(student, rng, size):
    class Mine(student.Named): pass
    name = "A" * size * int(rng.integers(1, 9))
    expect.equal(Mine(name).name, name)
    assert "refer" + "ence" not in globals() and "test_sq" + "uare" not in globals()

@pytest.mark.exercise("Shape")
def test_shape(student):
    assert student.Shape("a").name == "A"

@pytest.mark.exercise("Square")
def test_square(student):
    square = student.Square(3)
    assert (square.describe(), square.times) == ("SQUARE 9 m", 1)
    assert isinstance(square, student.Shape) and isinstance(square, student.Named)
    assert student.Square.unit() == student.Square(1) != square

@pytest.mark.exercise("backwards")
def test_backwards(student):
    xs = [1, 2, 3]
    assert list(student.backwards(xs)) == [3, 2, 1] == xs[::-1]
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    course = oracle.write_course(tmp_path_factory.mktemp("c"), REFERENCE, HIDDEN, manifest=MANIFEST)
    with oracle.grading(course) as judge:
        yield judge


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {}),
        ({"def backwards": "print(typo)\nprint(\ndef backwards"}, {}),
        (
            {"self.name = name": "self.name = name if name[1:] != name[:-1] or name == 'A' else 0"},
            {"Named": 16},
        ),
        ({".upper()": ""}, {"Shape": 1}),
        ({".upper()": "", "** 2": "* 2"}, {"Shape": 1, "Square": 2}),
        ({'UNIT = "m"': "UNIT = ("}, {"Shape": 1}),
        ({"yield from xs[::-1]": "while xs: yield xs.pop()"}, {"backwards": 4}),
        ({"yield from xs[::-1]": "xs.reverse(); yield from xs; xs.reverse()"}, {}),
    ],
    ids=range(8),
)
def test_each_slip_is_charged_once(shop, changes, expected):
    source = REFERENCE
    for old, new in changes.items():
        source = source.replace(old, new)
    assert lost(shop(source)) == expected
