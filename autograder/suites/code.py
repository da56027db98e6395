"""Gathers the text of all the suite's own code that one test runs."""

import inspect
from functools import cache
from types import CodeType, FunctionType

import pytest

from autograder.sandbox.wire.names import is_library
from autograder.source.compiling import names_in


def code_of(item: pytest.Item) -> str:
    """Give the text of a test, of its fixtures and set-up, and of the helpers that they name."""
    if not isinstance(item, pytest.Function):
        return ""
    fixtures = (
        each.func for found in item._fixtureinfo.name2fixturedefs.values() for each in found
    )
    members = (m for kind in getattr(item.cls, "__mro__", ()) for m in vars(kind).items())
    waiting = [item.function, *fixtures, *(m for name, m in members if not name.startswith("test"))]
    texts: dict[FunctionType, str] = {}
    while waiting:
        function = waiting.pop()
        if type(function) is not FunctionType or function in texts:
            continue
        texts[function], own = "", function.__globals__
        waiting.append(vars(function).get("__wrapped__"))
        if not is_library(own.get("__name__", "")):
            waiting += map(own.get, names_in(function.__code__))
            texts[function] = _text_of(function.__code__)
    return "\n".join(texts.values())


@cache
def _text_of(code: CodeType) -> str:
    try:
        return inspect.getsource(code)
    except OSError:
        return ""
