"""Notices what checks patch and seed in this process, so that the guest can do the same."""

import builtins
import functools
import pkgutil
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
import pytest

_ABSENT = object()
_KEPT_APART = ("stdout", "stderr", "modules", "path")  # of `sys`: each process needs its own
_SEEDING = [
    (random, ("seed", "getstate", "setstate")),
    (np.random, ("seed", "get_state", "set_state")),
]


@dataclass(frozen=True)
class Patchable:
    """An attribute of a module or a class, which a check has replaced or may replace."""

    owner: ModuleType | type
    name: str
    original: object

    @property
    def value(self) -> object:
        """What the attribute is now."""
        return vars(self.owner).get(self.name, _ABSENT)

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
        self._before(pytest.MonkeyPatch, "setattr", self._note_monkeypatch)

    def watch_keyboard(self) -> None:
        """Watch the names that checks replace by plain assignment."""
        for owner, name in [(builtins, "input"), (sys, "stdin"), (sys, "argv")]:
            self.note(owner, name)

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
            original = vars(owner).get(name, _ABSENT)
            self.attributes.setdefault((id(owner), name), Patchable(owner, name, original))

    def _note_seed(self, *args: object, **kwargs: object) -> None:
        self.has_seeded = True

    def _note_monkeypatch(self, _: object, target: Any, name: Any, *args: Any, **more: Any) -> None:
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
