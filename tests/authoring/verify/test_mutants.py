import ast

import pytest

from autograder.authoring.reference import read_reference
from autograder.authoring.verify.mutants import mutants
from autograder.authoring.verify.waivers import read_waivers, waiver_text
from autograder.base.errors import GraderError

SOURCE = """
def given(x):
    return x + 100

def f(x: int = 100):
    x = x * 100
    ### BEGIN SOLUTION
    if x < 0:
        raise ValueError("negative")
    y: tuple[1] = x.sum(axis=0)
    return -y, "é'\\"\\n"
    ### END SOLUTION

### BEGIN SOLUTION
import math
LIMIT = 0.5
class _Helper:
    def g(self):
        "A docstring."
        return True
### END SOLUTION
"""


@pytest.fixture
def found(tmp_path):
    (tmp_path / "reference.py").write_text(SOURCE, encoding="utf-8")
    return mutants(read_reference(tmp_path / "reference.py"))


def test_each_kind_of_change(found):
    changes = {(m.change.function, m.change.mutant) for m in found}
    assert changes >= {
        ("f", "x <= 0"),
        ("f", "x > 0"),
        ("f", "x < 1"),
        ("f", "pass"),
        ("f", "y: tuple[1] = x.sum(axis=1)"),
        ("f", "y: tuple[1] = x.sum()"),
        ("f", "y: tuple[1] = x.mean(axis=0)"),
        ("LIMIT", "LIMIT = 1.0"),
        ("_Helper.g", "return False"),
    }


def test_one_line_of_a_solution_region_changes(found):
    original = ast.unparse(ast.parse(SOURCE)).splitlines()
    for mutant in found:
        pairs = zip(original, ast.unparse(ast.parse(mutant.source)).splitlines(), strict=True)
        [(old, new)] = [(old, new) for old, new in pairs if old != new]
        assert new == old.replace(mutant.change.original, mutant.change.mutant)
        assert not any(word in old for word in ("100", "import", "docstring"))
        assert "negative?" not in new


def test_every_printed_waiver_can_be_pasted(found, tmp_path):
    path = tmp_path / "waivers.toml"
    text = "\n".join(waiver_text(mutant.change) for mutant in found)
    path.write_text(text, encoding="utf-8")
    with pytest.raises(GraderError, match="empty `reason`"):
        read_waivers(path)
    path.write_text(text.replace('reason = ""', 'reason = "Same."'), encoding="utf-8")
    assert read_waivers(path) == {mutant.change for mutant in found}
