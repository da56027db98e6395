"""Finds a check that looks at its own process. Outside the guest, it would pass any work."""

import re
import sys
from functools import cache
from pathlib import Path

import pytest

from autograder.suites.code import code_of, functions_of
from autograder.suites.foreign.trimming import code_reached

_MEASURES = (
    "tracemalloc get_traced_memory getsizeof getrefcount weakref get_referrers psutil "
    "settrace setprofile cProfile process_time process_time_ns thread_time getrusage"
)
_IN_ANY_CHECK = re.compile(
    rf"\b({'|'.join(_MEASURES.split())})\b"
    r"|\b(threading\.active_count|pd\.get_option)\b"
    r"|(?<=\bin )sys\.modules\b(?! *:)"
    r"""|(?<=[("'])sys\.modules(?=["']?[,)])|\bsys\.modules(?=\[["'].*\] *=[^=])"""
    # A table crosses column by column, so it never shares memory with another.
    r"|shares?_memory(?=\(.*\.(values|to_numpy|array)\b)"
)
# An imported test may choose a limit that suits the depth of the original tool's own stack.
IN_IMPORTED_TESTS = re.compile(rf"\bsetrecursionlimit\b|{_IN_ANY_CHECK.pattern}")
_CURRENT_FIGURE = re.compile(r"(?<![\w.])(plt|pyplot)\.(gcf|gca|get_fignums)\b")


def introspection_in(item: pytest.Item, signs: re.Pattern[str] = _IN_ANY_CHECK) -> str | None:
    """Give the end of the sentence "The check ...", if a test that has run is such a check."""
    if not isinstance(item, pytest.Function):
        return None
    files = {item.path, *(Path(f.__code__.co_filename) for f in functions_of(item))}
    if not any(_gives_signs(file, signs) for file in files):
        return None
    # The second also finds what is in a class, or at the top level.
    code = code_of(item) + code_reached(item.path.read_text(errors="replace"), item.originalname)
    found = signs.search(code)
    if not found and "matplotlib.pyplot" in sys.modules:  # else `plt` is the student's
        found = _CURRENT_FIGURE.search(code)
    return found and explain_introspection(found[0])


def explain_introspection(name: str) -> str:
    """Give the end of the sentence "The check ...", for one that uses this name."""
    return f"uses `{name}`, which would not tell of the student's process"


@cache
def _gives_signs(file: Path, signs: re.Pattern[str]) -> bool:
    text = file.read_text(errors="replace") if file.is_file() else ""
    return bool(signs.search(text) or _CURRENT_FIGURE.search(text))
