"""The tables and the scanner agree with the Python and libraries that run these tests."""

import ast
import pkgutil
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.judge.portability.changes import CHANGES
from autograder.judge.portability.runtime import Runtime
from autograder.judge.portability.syntax import filled_in, later_syntax


def exists(name):
    try:
        with warnings.catch_warnings(action="ignore"):
            if name.startswith("numpy.ndarray."):
                getattr(np.ones(1), name.rpartition(".")[2])
            else:
                pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return False
    return True


def parses(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(text))
    except SyntaxError:
        return False


def test_each_name_is_missing_here_just_when_the_table_says_so():
    here, names = Runtime.here(), [name for name in CHANGES if "(" not in name]
    assert [name for name in names if exists(name) == here.lacks(CHANGES[name])] == []


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ('f"{d["k"]}"', "3.12"),
        ("rf'é{d['k']!r:>{w['x']}} {{}}' 'more'", "3.12"),
        ("f\"{'\\n'.join(x)=}\"", "3.12"),
        ('x = f"{a +\n  b}" + c', "3.12"),
        ('f"""{a # why\n}"""', "3.12"),
        ("f\"{f'{x['a']}'}\"", "3.12"),
        ("type Vector[T] = list[T]", "3.12"),
        ("class Node[T: list[int]](Base): pass", "3.12"),
        ("def f[T = int](x): pass", "3.13"),
        ("try: pass\nexcept KeyError, np.linalg.LinAlgError: pass", "3.14"),
        ("f\"{d['k']:#x} {a != b} {x[1:2]} \\N{DEGREE SIGN}\"", None),
        ('f"""{d["k"]\n}"""', None),
        ('# f"{d["k"]}"\n"""\ntype X = 1\n"""\ntype = 3', None),
        ('print(f"{x")\nprint(f"y}")', None),
        ('f"{d["k"] +}"', None),
        ("try: pass\nexcept KeyError, error: pass", None),
    ],
)
def test_later_syntax_is_found_and_filled_in_where_it_stood(text, version):
    uses = later_syntax(text)
    assert [use.version for use in uses] == [version] * bool(version)
    filled = filled_in(text, uses)
    assert len(filled.encode().split(b"\n")[-1]) == len(text.encode().split(b"\n")[-1])
    assert parses(filled) or not version


def test_the_bundled_solutions_have_no_later_syntax():
    files = list((Path(__file__).parents[3] / "solutions").glob("*/*.py"))
    assert files
    assert [file for file in files if later_syntax(file.read_text("utf-8"))] == []


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads them all")
@given(st.lists(st.sampled_from([*"{}\"'\\\n#:!=[]xrf ", "{x}", '{x["k"]}']), max_size=8))
def test_an_f_string_that_python_3_11_reads_is_never_called_later(parts):
    text = f'f"{"".join(parts)}"'
    assert not (later_syntax(text) and parses(text))
