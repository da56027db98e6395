"""Inside the guest: the student's modules, built one top-level statement at a time."""

import builtins
import contextlib
import inspect
import marshal
import sys
from collections.abc import Callable
from importlib.abc import MetaPathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


class Barred(MetaPathFinder):
    """Refuses to import the packages that a course bars."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        self._packages = packages

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        """Raise ImportError for a barred module, and leave any other to the next finder."""
        if any(f"{fullname}.".startswith(f"{package}.") for package in self._packages):
            raise ImportError(
                f"this course does not allow importing {fullname}: it would do the exercise for you"
            )


class Namespace:
    """Builds the student's modules, and answers questions about them. The main one is the last."""

    def __init__(
        self,
        modules: list[tuple[str, list[str]]],  # each one's file name and importable names
        exercises: list[str],
        called: set[str],  # names that must stay functions, whatever scratch code assigns
        stand_ins: dict[str, tuple[Callable[..., Any], list[int]]],  # and the modules to bind in
        barred: tuple[str, ...],
    ) -> None:
        self.files = [file for file, _ in modules]
        self._modules = [_new_module(file, names[0]) for file, names in modules]
        homes = {name: self._modules[at] for at, (_, names) in enumerate(modules) for name in names}
        for name in sorted(homes):  # a package comes before what is in it
            _install(name, homes[name])
        self._exercises = exercises
        self._guarded = called.union(exercises)
        self._displaced: dict[str, Any] = {}
        self._stand_ins = {
            name: (self._stand_in(name, function), homes)
            for name, (function, homes) in stand_ins.items()
        }
        self._bind_stand_ins()
        sys.meta_path.insert(0, Barred(barred))
        sys.path.append(str(Path.cwd()))

    def define(self, module: int, codes: list[bytes]) -> None:
        """Run definitions that evaluate nothing."""
        for code in codes:
            exec(marshal.loads(code), vars(self._modules[module]))
            self._bind_stand_ins()

    def run(self, module: int, code: bytes, kind: str, names: list[str]) -> list[str]:
        """Run one statement. Gives the functions that it overwrote, which are put back."""
        scope = vars(self._modules[module])
        if kind == "fallback" and self._is_students(scope.get(names[0])):
            return []
        if kind == "spare":
            _fill_in(scope, code, names)
            self._bind_stand_ins()
            return []
        before = {name: found for name in self._guarded if callable(found := _look_up(scope, name))}
        depth = sys.getrecursionlimit()
        try:
            exec(marshal.loads(code), scope)
        finally:
            sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))  # only a trial lowers it
            undone = []
            for name, function in before.items():
                now = _look_up(scope, name)
                is_shadowed = kind == "import" and self._shadows(now, function, names)
                if now is not function and (not callable(now) or is_shadowed):
                    undone.append(name)
            scope.update({name: before[name] for name in undone})
            self._bind_stand_ins()
        return sorted(undone)

    def written(self) -> dict[str, tuple[Any, list[str]]]:
        """Give the exercises that have been written, each with its parameters' names."""
        found = {}
        for name in self._exercises:
            function = vars(self._modules[-1]).get(name)
            if callable(function) and getattr(function, "_unwritten", None) is not True:
                code = getattr(function, "__code__", None)
                found[name] = function, list(code.co_varnames[: code.co_argcount] if code else ())
        return found

    def get(self, name: str) -> Any:
        """Give an attribute of the main module."""
        return getattr(self._modules[-1], name)

    def put(self, name: str, value: object) -> None:
        """Set an attribute of the main module."""
        setattr(self._modules[-1], name, value)

    def remove(self, name: str) -> None:
        """Delete an attribute of the main module."""
        delattr(self._modules[-1], name)

    def names(self) -> list[str]:
        """Give every name that the main module defines."""
        return list(vars(self._modules[-1]))

    def _is_students(self, function: object) -> bool:
        home = sys.modules.get(getattr(function, "__module__", ""))
        return callable(function) and home in self._modules and not hasattr(function, "_unwritten")

    def _shadows(self, imported: object, function: object, names: list[str]) -> bool:
        """`from numpy import *` brings a `gradient` that nobody meant to hand in."""
        meant = self._is_students(function) or (names == ["*"] and hasattr(function, "_unwritten"))
        return meant and not self._is_students(imported)

    def _stand_in(self, name: str, reference: Callable[..., Any]) -> Callable[..., Any]:
        if isinstance(reference, type):
            return reference

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            # Keywords follow the student's own parameter names, which may not be ours.
            with contextlib.suppress(KeyError, TypeError, ValueError):
                if kwargs:
                    bound = inspect.signature(self._displaced[name]).bind(*args, **kwargs)
                    args, kwargs = bound.args, bound.kwargs
            return reference(*args, **kwargs)

        stand_in.__name__ = name
        return stand_in

    def _bind_stand_ins(self) -> None:
        """After every statement, or default arguments and aliases would keep the student's own."""
        for name, (stand_in, homes) in self._stand_ins.items():
            for scope in (vars(self._modules[home]) for home in homes):
                if scope.get(name, stand_in) is not stand_in:
                    self._displaced[name] = scope[name]
                scope[name] = stand_in


def _fill_in(scope: dict[str, Any], code: bytes, names: list[str]) -> None:
    """Run a statement for the names that are still unbound. All others keep their values."""
    before = dict(scope)
    lacking = {name for name in names if _look_up(scope, name) is None}
    try:
        if lacking:
            exec(marshal.loads(code), scope)
    finally:
        # `except ImportError: np = None` is no choice of another value.
        supplied = {n for n in lacking if callable(scope.get(n)) or inspect.ismodule(scope.get(n))}
        scope.update({name: value for name, value in before.items() if name not in supplied})


def _look_up(scope: dict[str, Any], name: str) -> Any:
    return scope[name] if name in scope else getattr(builtins, name, None)


def _new_module(file: str, name: str) -> ModuleType:
    module = ModuleType(name)
    path = Path.cwd() / file.rpartition("/")[2]  # beside the assignment's files
    module.__file__ = str(path)
    module.__package__ = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return module


def _install(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    if parent:
        if parent not in sys.modules:
            _install(parent, ModuleType(parent))
        sys.modules[parent].__dict__.setdefault("__path__", [])
        setattr(sys.modules[parent], child, module)
