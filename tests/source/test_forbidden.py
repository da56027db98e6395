import pytest

from autograder.intake.module_files import work_of
from autograder.model.work import Work
from autograder.source.forbidden import find_breaches, given_uses

RULES = ["sorted", ".sort", "for", "heapq", "np.linalg.inv", "list"]


def found(text, rules=RULES, **options):
    breaches = find_breaches(Work.of("hw", text), ["f"], rules, **options)
    return [(b.rule + "?" * (not b.is_sure), b.line) for b in breaches]


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        ("def f(x):\n return sorted(x)", "sorted", 2),
        ("s = sorted\ndef f(x):\n return s(x)", "sorted", 1),
        ("def f(x): return sorted(x)\nsorted = []", "sorted", 1),
        ("f = sorted", "sorted", 1),
        ("sorted = sorted\ndef f(x): return sorted(x)", "sorted", 1),
        ("def f(x, sorted=sorted):\n return sorted(x)", "sorted", 1),
        ("from builtins import sorted as s\ndef f(x): return s(x)", "sorted", 2),
        ("import builtins as b\ndef f(x): return getattr(b, 'sorted')(x)", "sorted", 2),
        ("def f(x): return __builtins__['sorted'](x)", "sorted", 1),
        ("def f(x):\n return eval('sorted(x)')", "sorted", 2),
        ("def f(x): return g(x)\ndef g(x): return h(x)\nh = lambda x: sorted(x)", "sorted", 3),
        ("def g(sorted): pass\ndef f(x): return sorted(x)", "sorted", 2),
        ("class f:\n def sorted(self):\n  return sorted(self.x)", "sorted", 3),
        ("def f(x): return sorted(x)\nf = f([1])", "sorted", 1),
        ("def f(x): return sorted(x)\ndef f(x): raise NotImplementedError", "sorted", 1),
        ("def f(x): return g(x)\nif __name__ == '__main__':\n def g(x): sorted(x)", "sorted", 3),
        ("def f(x):\n x.sort()", ".sort", 2),
        ("def f(x):\n m = getattr(x, 'sort')", ".sort", 2),
        ("import numpy as np\ndef f(x): return np.sort(x)", ".sort", 2),
        ("from numpy import sort as s\ndef f(x): return s(x)", ".sort", 2),
        ("from numpy import *\ndef f(x): return sort(x)", ".sort", 2),
        ("def sort(x): x.sort()\ndef f(x): sort(x)", ".sort", 1),
        ("class f:\n def __init__(s): s.a = []\n def sort(self): self.a.sort()", ".sort", 3),
        ("class f:\n def sort(self, x): x.sort()", ".sort?", 2),
        ("def f(x):\n for i in x: pass", "for", 2),
        ("def f(x):\n return sum(i for i in x)", "for", 2),
        ("T = {}\nfor i in (1, 2): T[i] = i\ndef f(x): return T[x]", "for", 2),
        ("def f(x):\n import heapq as h\n return h.nsmallest(1, x)", "heapq", 3),
        ("from heapq import heappop\ndef f(x): return heappop(x)", "heapq", 2),
        ("from numpy import linalg\nla = linalg\ndef f(x): return la.inv(x)", "np.linalg.inv", 3),
    ],
)
def test_finds_a_use_that_the_exercise_reaches(text, rule, line):
    assert found(text)[0] == (rule, line)


@pytest.mark.parametrize(
    "text",
    [
        "def f(x: list) -> list:\n '''Not sorted(x), for x.sort()'''\n return x  # sorted",
        "def sorted(x): return x\ndef f(x): return sorted(x)",
        "def f(x): return sorted(x)\ndef sorted(x): return x",
        "def f(x):\n sorted = False\n return lambda: sorted",
        "def f(x, sorted=True): return dict(sorted=sorted)",
        "def f(x):\n def sorted(y): return y\n return sorted(x)",
        "def f(x): return x\ndef g(x): return sorted(x)\nassert f([]) == sorted([])",
        "def g(x): return sorted(x)\ndef f(x, g): return g(x) + x.g",
        "def f(x): return sorted(x)\ndef f(x): return x",
        "def f(x): return x\nX = [i for i in 'ab']\nf = f(X)\nfor f in X: pass",
        "import numpy as np\ndef f(x): return np.sum(x)\nfor i in 'ab': np.add(i, i)",
        "T = 1\ndef f(x): return T\nif __name__ == '__main__':\n for T in 'ab': pass",
        "f = [i for i in 'ab']\nf = 'ab'.split()\nfor i in 'ab': f.count(i)",
        "class f:\n def sort(self): pass\n def g(self): self.sort()",
        "class H:\n def sort(self): pass\ndef f(x):\n h = H()\n h.sort()\n H().sort()",
        "class f:\n def __init__(self, o): self.sort = o.sort",
        "import heapq\ndef f(x): return x",
        "import numpy as np\ndef f(x): return np.linalg.pinv(x)",
        "def f(x): return x.sorted",
        "a = b\nb = a\ndef f(x):\n c = d\n d = c\n return a, c",
    ],
)
def test_lets_other_code_be(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("while", "while x: pass"),
        ("if", "return [i for i in x if i]"),
        ("if", "return 1 if x else 2"),
        ("in", "return 1 not in x"),
        ("lambda", "return lambda: 1"),
        ("import", "import os"),
        ("def", "def g(): return x"),
        ("or", "return x or 1"),
    ],
)
def test_finds_a_keyword(rule, body):
    assert found(f"def f(x):\n {body}", [rule]) == [(rule, 2)]
    assert found("def f(x):\n for i in x: x = i", [rule]) == []


def test_follows_a_package_and_a_script():
    work = work_of(
        {
            "shop/__init__.py": "from .cart import f",
            "shop/cart.py": "from . import tools as t\ndef f(x): return t.sort(x)",
            "shop/tools.py": "def idle(x): x.sort()\ndef sort(x): return sorted(x)",
            "run.py": "import shop\nif __name__ == '__main__':\n print(shop.f([]))",
        }
    )
    for start in ("f", "shop.cart.f", "run.py"):
        (breach,) = find_breaches(work, [start], RULES)
        assert (breach.source.name, breach.line, breach.owner) == ("shop/tools.py", 2, "sort")


def test_leaves_out_a_prerequisite():
    assert found("def g(x): return sorted(x)\ndef f(x): return g(x)", apart=["g"]) == []


def test_given_code_passes_only_where_the_solution_uses_it():
    given = "def load(x): return sorted(x)\ndef slow(x): return sorted(x)\ndef f(x):\n "
    solution = find_breaches(Work.of("hw", given + "return sorted(load(x))"), ["f"], RULES)
    permitted = given_uses(solution, Work.of("hw", given + "pass"))

    assert found(given + "return load(x)", permitted=permitted) == []
    assert found(given + "return slow(x)", permitted=permitted) == [("sorted", 2)]
    assert found(given + "return sorted(load(x))", permitted=permitted) == [("sorted", 4)]
