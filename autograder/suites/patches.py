"""Notices what checks patch and seed in this process, so that the guest can do the same."""

import builtins
import functools
import pkgutil
import random
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from autograder.sandbox.wire.names import is_library, is_machinery
from autograder.sandbox.wire.swapped_builtins import ABSENT

_KEPT_APART = ("stdout", "stderr", "modules", "path")  # of `sys`: each process needs its own
_KEYBOARD = [(builtins, "input"), (sys, "stdin"), (sys, "argv")]
_USUAL_NAMES = {"np": "numpy", "pd": "pandas"}  # for an import inside a function
_ASSIGNMENTS = (
    re.compile(r"(?<![\w.])([\w.]+)\.(\w+) *=(?!=)"),
    re.compile(r"\bdel ([\w.]+)\.(\w+)"),
    re.compile(r"""(?<![\w.])(?:set|del)attr\(([\w.]+), *["'](\w+)"""),
)
_SEEDING = [
    (random, ("seed", "getstate", "setstate")),
    (np.random, ("seed", "get_state", "set_state")),
]


@dataclass(frozen=True, eq=False)
class Patchable:
    """An attribute of a module or a class, which a check has replaced or may replace."""

    owner: ModuleType | type
    name: str
    original: object

    @property
    def address(self) -> tuple[str, str, str]:
        """The module, the class within it if there is one, and the attribute's name."""
        if isinstance(self.owner, ModuleType):
            return self.owner.__name__, "", self.name
        return self.owner.__module__, self.owner.__qualname__, self.name


@dataclass
class Patches:
    """What the checks of one pytest session have patched, and whether they use global seeds."""

    attributes: dict[tuple[int, str], Patchable] = field(default_factory=dict)
    has_seeded: bool = False
    _assigned: list[tuple[object, str]] = field(default_factory=lambda: [*_KEYBOARD])
    _wrappers: pytest.MonkeyPatch = field(default_factory=pytest.MonkeyPatch)

    def watch_seeds(self) -> None:
        """Start watching. This comes before the suites are imported, as they may seed at once."""
        for module, names in _SEEDING:
            for name in names:
                self._before(module, name, self._note_seed)

    def watch_patches(self, *, with_mock: bool) -> None:
        """Start watching `monkeypatch`, and `mock.patch` if the suites may use it."""
        if with_mock:
            from unittest import mock  # slow to import

            self._before(mock._patch, "__enter__", lambda p: self.note(p.getter(), p.attribute))
        for name in ("delattr", "setattr"):  # in this order, or the wrapping would be noted
            self._before(pytest.MonkeyPatch, name, self._note_monkeypatch)

    def expect_assignments(self, code: str, names: Mapping[str, object]) -> None:
        """Find the attributes of libraries that some code, with these global names, changes."""
        for path, attribute in (found for each in _ASSIGNMENTS for found in each.findall(code)):
            first, *rest = path.split(".")
            owner = names.get(first, sys.modules.get(_USUAL_NAMES.get(first, first)))
            for name in rest:
                owner = vars(owner).get(name) if isinstance(owner, ModuleType | type) else None
            if _is_a_librarys(owner):
                self._assigned.append((owner, attribute))

    def watch_assignments(self) -> None:
        """Start watching what checks replace by plain assignment, if that has not begun."""
        while self._assigned:
            self.note(*self._assigned.pop())

    def current(self) -> dict[Patchable, object]:
        """Give each attribute that is replaced at this moment, with its value."""
        patched = {}
        for each in self.attributes.values():
            if (value := each.owner.__dict__.get(each.name, ABSENT)) is not each.original:
                patched[each] = value
        return patched

    def stop(self) -> None:
        """Stop watching."""
        self._wrappers.undo()

    def note(self, owner: object, name: str) -> None:
        """Record that an attribute is about to be replaced."""
        is_local = type(owner) is ModuleType or (
            isinstance(owner, type) and "__channel__" not in vars(owner)
        )
        if is_local and not (owner is sys and name in _KEPT_APART):
            assert isinstance(owner, ModuleType | type)
            original = vars(owner).get(name, ABSENT)
            self.attributes.setdefault((id(owner), name), Patchable(owner, name, original))

    def _note_seed(self, *args: object, **kwargs: object) -> None:
        self.has_seeded = True

    def _note_monkeypatch(
        self, _: object, target: Any, name: Any = "", *args: Any, **more: Any
    ) -> None:
        if isinstance(target, str) and "." in target:
            path, _, name = target.rpartition(".")
            target = pkgutil.resolve_name(path)
        self.note(target, name)

    def _before(self, owner: object, name: str, notice: Callable[..., None]) -> None:
        function = getattr(owner, name)

        @functools.wraps(function)
        def noticing(*args: Any, **kwargs: Any) -> Any:
            notice(*args, **kwargs)
            return function(*args, **kwargs)

        self._wrappers.setattr(owner, name, noticing)


def _is_a_librarys(owner: object) -> bool:
    """What a check assigns to the suite's own modules and classes may be secret."""
    if not (type(owner) is ModuleType or isinstance(owner, type)):
        return False
    module = owner.__module__ if isinstance(owner, type) else owner.__name__
    return is_library(module) and not is_machinery(module)
