"""Finds a library's class or function by name, so that each process can use its own."""

import importlib
import sys
import sysconfig
import types
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import numpy as np

from autograder.sandbox.wire.value_types import IMMUTABLE_CORES, MUTABLE_CORES, form_name

_UNNAMED_BUILTINS = {kind.__name__: kind for kind in vars(types).values() if type(kind) is type}
_HARMLESS_CLASSES = (*IMMUTABLE_CORES, *MUTABLE_CORES, bool, object, types.NoneType)
# An exception from one of these would steer the test run, where it should fail a check.
_TEST_MACHINERY = ("autograder", "_pytest", "pytest", "pluggy", "unittest", "bdb", "doctest")


@lru_cache(maxsize=512)
def is_library(module_name: str) -> bool:
    """Say whether a loaded module is Python's own or an installed package's."""
    module = sys.modules.get(module_name)
    if module is None or module_name == "__main__" or not vars(module).get("__spec__"):
        return False
    file = PurePath(vars(module).get("__file__") or sysconfig.get_path("stdlib"))
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return is_installed or file.is_relative_to(sysconfig.get_path("stdlib"))


def is_machinery(module_name: str) -> bool:
    """Say whether a module is part of the grader or of a test framework."""
    return module_name.partition(".")[0] in _TEST_MACHINERY


def is_imported(module_name: str) -> bool:
    """Say whether a module came from a file. A student's own and the reference are built by us."""
    module = sys.modules.get(module_name)
    return module is not None and bool(vars(module).get("__spec__"))


def find(module_name: str, qualified_name: str, *, may_import: bool = False) -> Any:
    """Give what a name means in this process, or None."""
    found: Any = sys.modules.get(module_name)
    if found is None and may_import:
        try:
            found = importlib.import_module(module_name)
        except ImportError:
            return None
    for name in filter(None, qualified_name.split(".")):
        found = vars(found).get(name) if isinstance(found, type | types.ModuleType) else None
    if found is None and module_name == "builtins":
        return _UNNAMED_BUILTINS.get(qualified_name)
    return found


def is_harmless(kind: type) -> bool:
    """Say whether a guest may name this class. The tests or a stand-in may go on to call it."""
    return kind in _HARMLESS_CLASSES or (
        issubclass(kind, np.generic) and kind.__module__ == "numpy"
    )


def may_be_imitated(kind: type) -> bool:
    """Say whether a proxy may pass for an instance of this class. Copies have no imitations."""
    is_plain = is_harmless(kind) or form_name(kind) or issubclass(kind, type | types.ModuleType)
    return not is_plain and not is_machinery(kind.__module__) and kind.__module__ != "typing"
