"""Runs in a guest before the work does, to make it behave as another installation would.

It is sent as text, so it imports nothing of ours.
"""

import builtins
import re
import sys
from collections.abc import Callable
from types import GeneratorType, ModuleType
from typing import Any

import numpy as np

HOOKS = "_portability"
_FORMAT = re.compile(r"%[-+ #\d.]*([a-zA-Z%])")


class Hooks:
    """Takes an array of one element for a number, or with a `refusal`, raises that instead."""

    def __init__(self, refusal: str) -> None:
        self._refusal = refusal

    def number(self, value: Any) -> Any:
        """Give a value as a place that needs a number gets it."""
        if not (isinstance(value, np.ndarray) and value.ndim and value.size == 1):
            return value
        if self._refusal:
            raise TypeError(self._refusal)
        return value.item()

    def function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function of numbers."""
        return lambda *args, **kwargs: function(*map(self.number, args), **kwargs)

    def target(self, target: Any) -> Any:
        """Wrap what is being assigned into."""
        is_numeric = isinstance(target, np.ndarray) and target.dtype.kind in "fiuc"
        return _Target(target, self) if is_numeric else target

    def template(self, text: str) -> "_Template":
        """Wrap the left side of `%`."""
        return _Template(text, self)


class _Target:
    def __init__(self, array: Any, hooks: Hooks) -> None:
        self._array, self._hooks = array, hooks

    def __getitem__(self, index: Any) -> Any:
        return self._array[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, np.ndarray) and np.isscalar(self._array[index]):
            value = self._hooks.number(value)
        self._array[index] = value


class _Template:
    def __init__(self, text: str, hooks: Hooks) -> None:
        self._text, self._hooks = text, hooks

    def __mod__(self, given: Any) -> str:
        kinds = [kind for kind in _FORMAT.findall(self._text) if kind != "%"]
        values = list(given) if isinstance(given, tuple) else [given]
        if len(kinds) != len(values):
            return str(self._text % given)
        for index, kind in enumerate(kinds):
            if kind not in "sra":
                values[index] = self._hooks.number(values[index])
        return self._text % tuple(values)


class _Blinkered:
    """A finder of modules that does not find the lacking ones."""

    def __init__(self, finder: Any, lacking: dict[str, str]) -> None:
        self._finder, self._lacking = finder, lacking

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, *rest: Any) -> Any:
        return None if name in self._lacking else self._finder.find_spec(name, *rest)


def _as_seen(value: Any, path: str, lacking: dict[str, str]) -> Any:
    """Give a module or a function without what it lacks. The libraries keep the real one."""
    if isinstance(value, ModuleType) and any(name.startswith(f"{path}.") for name in lacking):
        return _module_without(value, path, lacking)
    if any(name.startswith(f"{path}(") for name in lacking):
        return _function_without(value, path, lacking)
    return value


def _module_without(module: ModuleType, path: str, lacking: dict[str, str]) -> ModuleType:
    def look_up(name: str) -> Any:
        if f"{path}.{name}" in lacking:
            raise AttributeError(lacking[f"{path}.{name}"])
        vars(seen)[name] = _as_seen(getattr(module, name), f"{path}.{name}", lacking)
        return vars(seen)[name]

    public = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    kept = [name for name in public if f"{path}.{name}" not in lacking]
    seen = ModuleType(path)
    vars(seen).update(__getattr__=look_up, __all__=kept)
    return seen


def _function_without(function: Any, path: str, lacking: dict[str, str]) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        ways = [f"{keyword}=" for keyword in kwargs]
        ways += ["generator" for first in args[:1] if isinstance(first, GeneratorType)]
        for way in ways:
            if f"{path}({way})" in lacking:
                raise TypeError(lacking[f"{path}({way})"])
        return function(*args, **kwargs)

    return call


def install(modules: list[str], lacking: dict[str, str], refusal: str) -> None:
    """Put the hooks in, and hide `lacking` (each name, with why) from the student's `modules`."""
    real_import = builtins.__import__

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or not globals or globals.get("__name__") not in modules:
            return real_import(name, globals, locals, fromlist, level)
        for module in (name.partition(".")[0], name):
            if module in lacking:
                raise ModuleNotFoundError(lacking[module], name=module)
        for item in fromlist or ():
            if f"{name}.{item}" in lacking:
                raise ImportError(lacking[f"{name}.{item}"])
        found = real_import(name, globals, locals, fromlist, level)
        return _as_seen(found, found.__name__, lacking)

    vars(builtins)[HOOKS] = Hooks(refusal)
    if lacking:
        vars(builtins)["__import__"] = import_
        sys.meta_path[:] = [_Blinkered(finder, lacking) for finder in sys.meta_path]
