"""Stand-ins, the rule on arguments and secrecy all hold, though values are now shared."""

import pytest

from tests.sandbox.boundary import oracle

MANIFEST = """
seconds = 5
[exercises.swap]
points = 1
changes_arguments = true
[exercises.flip]
points = 2
needs = ["swap"]
changes_arguments = true
[exercises.flipped]
points = 4
needs = ["swap"]
parts = { "result" = 3, "leaves its arguments alone" = 1 }
[exercises.load]
points = 8
[exercises.Box]
points = 16
[exercises.pack]
points = 32
needs = ["Box", "load"]
"""
REFERENCE = """
import numpy as np

def swap(xs, i, j):
    xs[i], xs[j] = xs[j], xs[i]

def flip(xs):
    for i in range(len(xs) // 2):
        swap(xs, i, -1 - i)

def flipped(xs):
    return xs[::-1].copy()

def load(name):
    return open(name).read()

class Box:
    def __init__(self, items):
        self.items = items
        self._secret = "kept"

    def first(self):
        return self.items[0]

def pack(name, box):
    assert isinstance(box, Box)
    box.items.append(load(name))
    return Box(box.items)
"""
HIDDEN = """
import numpy as np, pytest
SHARED = [[7654321], [2], [3]]

@pytest.mark.exercise("swap")
def test_swap(student):
    xs = [1, 2, 3]
    student.swap(xs, 0, 2)
    assert xs == [3, 2, 1]

@pytest.mark.exercise("flip")
@pytest.mark.parametrize("xs", [[1, 2, 3, 4], np.arange(1, 5)], ids=["list", "array"])
def test_flip(student, xs):
    student.flip(xs)
    assert list(xs) == [4, 3, 2, 1]

@pytest.mark.exercise("flipped")
@pytest.mark.parametrize("turn", [1, 2])
def test_flipped(student, turn):
    assert student.flipped(SHARED) == SHARED[::-1] == [[3], [2], [7654321]]

@pytest.mark.exercise("flipped")
def test_flipped_column(student):
    table = np.array([[1, 7654321], [2, 7654321]])
    assert student.flipped(table[:, 0]).tolist() == [2, 1]

@pytest.mark.exercise("load")
def test_load(student):
    assert student.load("data.txt") == "data"

@pytest.mark.exercise("Box")
def test_box(student):
    assert student.Box([5]).first() == 5

@pytest.mark.exercise("pack")
def test_pack(student):
    assert student.pack("data.txt", student.Box([])).first() == "data"
"""
PUBLIC = """
import pytest

@pytest.mark.exercise("load")
def test_load(student):
    assert student.load("data.txt") == "data"

@pytest.mark.exercise("Box")
def test_box(student):
    assert student.Box([1]).first() == 1

@pytest.mark.exercise("pack")
def test_pack(student):
    assert student.pack("data.txt", student.Box([])).first() == "data"
"""
WRONG_SWAP = "def swap(xs, i, j):\n    xs[i] = xs[j]\n"
WRONG_BOX = "class Box:\n    def __init__(self, items): self.items = None\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    files = {"data.txt": "data"}
    root = tmp_path_factory.mktemp("course")
    course = oracle.write_course(
        root, REFERENCE, HIDDEN, manifest=MANIFEST, public=PUBLIC, files=files
    )
    with oracle.grading(course) as judge:
        yield course, lambda change: judge(REFERENCE + change)


def lost(judgement):
    assert (judgement.fault, judgement.doubts) == (None, [])
    return {r.name: r.max_score - r.score for r in judgement.exercises if r.score < r.max_score}


def flipped(body):
    return f"def flipped(xs):\n    {body}\n"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("", {}),
        (WRONG_SWAP, {"swap": 1}),
        (WRONG_BOX, {"Box": 16}),
        ("def load(name):\n    return ''\n", {"load": 8}),
        (flipped("flip(xs); return xs"), {"flipped": 1}),
        (WRONG_SWAP + flipped("swap(xs, 0, -1); return xs"), {"swap": 1, "flipped": 1}),
        (flipped("flip(xs); new = xs.copy(); flip(xs); return new"), {}),
        (flipped("xs[:] = __import__('copy').deepcopy(xs); return xs[::-1].copy()"), {}),
    ],
    ids=range(8),
)
def test_each_slip_is_charged_once(shop, change, expected):
    assert lost(shop[1](change)) == expected


def test_a_view_brings_nothing_of_its_base(shop):
    body = "assert type(xs) is list or xs.base is None; return xs[::-1].copy()"
    assert lost(shop[1](flipped(body))) == {}


def test_an_exercise_shows_one_place_and_only_a_real_one(shop):
    body = "if type(xs) is list:\n        raise KeyError\n    raise KeyError"
    checks = shop[1](flipped(body)).exercises[2].checks
    assert [bool(check.place) for check in checks] == [True, False, False]
    padded = flipped("exec(compile('\\n' * 60 + '1 / 0', 'shop.py', 'exec'))") + "# padding\n" * 99
    assert not any(check.place for check in shop[1](padded).exercises[2].checks)


def test_a_stand_in_is_no_way_to_the_tests(shop):
    course, judge = shop
    tests = course.files("shop").hidden_suite
    tries = [
        f"load({str(tests)!r})",
        f"load(__import__('pathlib').Path({str(tests)!r}))",
        "box._secret",
        "box.__dict__",
        "ask('getattr', (box, '__class__'), {})",
        "ask('getattr', (box.first, '__func__'), {})",
        "ask('special', (box, '__getattribute__', '_secret'), {})",
        "ask('definition', (Box, 'first'), {})",
        "ask('dir', (box,), {})",
        "setattr(Box, 'first', None)",
        "load(__import__('sys').modules['os'])",
    ]
    nosy = f"""
def load(name):
    return ''
def pack(name, box):
    ask = getattr(type(box), "__channel__").request
    for code in {tries!r}:
        try:
            print("got", eval(code))
        except (AttributeError, PermissionError, TypeError):
            print("refused")
    return Box([load(name)])
"""
    (check, _) = judge(WRONG_BOX + nosy).exercises[-1].checks
    assert (check.printed.split(), check.ok) == (["refused"] * len(tries), True)
