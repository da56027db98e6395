"""Finds a check that looks at its own process. Outside the guest, it would pass any work."""

import re
import sys

import pytest

from autograder.suites.code import code_of
from autograder.suites.foreign.trimming import code_reached

_MEASURES = (
    "tracemalloc get_traced_memory getsizeof getrefcount weakref get_referrers psutil "
    "settrace setprofile cProfile process_time process_time_ns thread_time getrusage"
)
INTROSPECTION = re.compile(
    rf"\b({'|'.join(_MEASURES.split())})\b"
    r"|\b(threading\.active_count|pd\.get_option)\b"
    r"|(?<=\bin )sys\.modules\b(?! *:)"
    r"""|(?<=[("'])sys\.modules(?=["']?[,)])|\bsys\.modules(?=\[["'].*\] *=[^=])"""
    # A table crosses column by column, so it never shares memory with another.
    r"|shares?_memory(?=\(.*\.(values|to_numpy|array)\b)"
)
_CURRENT_FIGURE = re.compile(r"(?<![\w.])(plt|pyplot)\.(gcf|gca|get_fignums)\b")


def introspection_in(item: pytest.Item) -> str | None:
    """Give the end of the sentence "The check ...", if a test that has run is such a check."""
    if not isinstance(item, pytest.Function):
        return None
    code, text = code_of(item), item.path.read_text(errors="replace")
    if INTROSPECTION.search(text):  # it may be in a class, or at the top level
        code += code_reached(text, item.originalname)
    found = INTROSPECTION.search(code)
    if not found and "matplotlib.pyplot" in sys.modules:  # else `plt` is the student's
        found = _CURRENT_FIGURE.search(code)
    return found and explain_introspection(found[0])


def explain_introspection(name: str) -> str:
    """Give the end of the sentence "The check ...", for one that uses this name."""
    return f"uses `{name}`, which would not tell of the student's process"
