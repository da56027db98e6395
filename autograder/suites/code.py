"""Gathers all the suite's own code that one test runs."""

import inspect
from contextlib import suppress
from types import FunctionType

import pytest

from autograder.sandbox.wire.names import is_library, is_machinery
from autograder.source.compiling import names_in


def code_of(item: pytest.Item) -> str:
    """Give the text of a test, of its fixtures and set-up, and of the helpers that they name."""
    texts = []
    for function in functions_of(item):
        with suppress(OSError):
            texts.append(inspect.getsource(function.__code__))
    return "\n".join(texts)


def functions_of(item: pytest.Item) -> list[FunctionType]:
    """List the functions whose text `code_of` gives."""
    if not isinstance(item, pytest.Function):
        return []
    fixtures = (
        each.func for found in item._fixtureinfo.name2fixturedefs.values() for each in found
    )
    members = (m for kind in getattr(item.cls, "__mro__", ()) for m in vars(kind).items())
    waiting = [item.function, *fixtures, *(m for name, m in members if not name.startswith("test"))]
    is_own: dict[FunctionType, bool] = {}
    while waiting:
        function = waiting.pop()
        if type(function) is not FunctionType or function in is_own:
            continue
        module = function.__globals__.get("__name__", "")
        is_own[function] = not (is_library(module) or is_machinery(module))
        waiting.append(vars(function).get("__wrapped__"))
        if is_own[function]:
            waiting += map(function.__globals__.get, names_in(function.__code__))
    return [function for function in is_own if is_own[function]]
