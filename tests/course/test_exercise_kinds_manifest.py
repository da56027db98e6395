import re

import pytest

from autograder.base.errors import GraderError
from autograder.course.manifest import read_manifest


@pytest.fixture
def read(tmp_path, kit):
    def run(top="", table="", reference=None):
        manifest = f'title = "T"\n{top}\n[exercises.f]\npoints = 1\n{table}\n'
        solution = {f"solutions/hw/{path}": text for path, text in (reference or {}).items()}
        kit.write(tmp_path, {"assignments/hw/assignment.toml": manifest, **solution})
        return read_manifest(tmp_path / "assignments/hw/assignment.toml")

    return run


@pytest.mark.parametrize(
    ("top", "table", "says"),
    [
        ("", 'forbids = ["sorted()"]', '"sorted()" is not a name, a method or a keyword'),
        ("", 'script = "../f.py"', '"../f.py" cannot be a file of the work'),
        ('modules = ["check.py"]', "", '"check.py" cannot be a file of the work'),
        ('modules = ["a.py", "b.py"]', "", "both define the exercise `f`"),
    ],
)
def test_a_bad_key_is_named(read, top, table, says):
    with pytest.raises(GraderError, match=re.escape(says)):
        read(top, table, dict.fromkeys(["a.py", "b.py"], "def f(): pass"))


@pytest.mark.parametrize(
    ("code", "barred"),
    [
        ("from sklearn.base import clone", ()),
        ('"""\nimport sklearn\n"""', ("sklearn",)),
        ('if __name__ == "__main__":\n    import sklearn', ("sklearn",)),
    ],
)
def test_only_the_references_own_import_lifts_a_bar(read, code, barred):
    assert read(reference={"hw.py": f"{code}\nf = 1\n"}).barred(["sklearn"]) == barred


def test_a_script_alone_is_all_that_is_handed_in(read):
    assert read(table='script = "word-count.py"').handed_in == ("word-count.py",)
