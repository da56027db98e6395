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

from autograder.sandbox.guest.hollow_classes import hollow_class, is_hollow
from autograder.sandbox.guest.modules_by_hand import attribute_owner, install_modules
from autograder.sandbox.guest.script_exercises import STAND_INS
from autograder.sandbox.guest.variables import Variables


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
        self._modules = install_modules(modules)
        self._exercises = exercises
        self._homes: dict[str, ModuleType] = {}  # of the exercises, if not all in the main module
        self._variables = Variables({}, {})
        self._bases: dict[str, tuple[dict[str, Any], list[int]]] = {}
        self._guarded = called.union(exercises)
        self._displaced: dict[str, Any] = {}
        self._stand_ins = {
            name: (self._stand_in(name, function), homes)
            for name, (function, homes) in stand_ins.items()
        }
        STAND_INS.update({name: function for name, (function, _) in self._stand_ins.items()})
        self._bind_stand_ins()
        sys.meta_path.insert(0, Barred(barred))
        sys.path.append(str(Path.cwd()))

    def spread(self, homes: dict[str, int]) -> None:
        """Say which module holds each exercise. A name is then looked for in all of them."""
        self._homes = {name: self._modules[at] for name, at in homes.items()}

    def expect_variables(self, names: list[str], stand_ins: dict[str, object]) -> None:
        """Say which further exercises are variables, and give the values that stand in for some."""
        self._variables = Variables({name: vars(self._owner(name)) for name in names}, stand_ins)
        self._guarded.difference_update(names)

    def expect_bases(self, outlines: dict[str, tuple[dict[str, Any], list[int]]]) -> None:
        """Give the classes that stand in for a base class, each with the modules to bind it in."""
        self._bases = outlines
        self._bind_stand_ins()

    def define(self, module: int, codes: list[bytes]) -> None:
        """Run definitions that evaluate nothing."""
        for code in codes:
            exec(marshal.loads(code), vars(self._modules[module]))
            self._bind_stand_ins()

    def run(self, module: int, code: bytes, kind: str, names: list[str]) -> list[str]:
        """Run one statement. Gives the functions that it overwrote, which are put back."""
        scope = vars(self._modules[module])
        if (
            kind == "fallback"
            and names[0] not in self._bases
            and self._is_students(scope.get(names[0]))
        ):
            return []
        if kind == "spare":
            _fill_in(scope, code, names)
            self._bind_stand_ins()
            return []
        before = {name: found for name in self._guarded if callable(found := _look_up(scope, name))}
        depth = sys.getrecursionlimit()
        compiled = marshal.loads(code)
        try:
            exec(compiled, scope)
        except BaseException as error:
            self._variables.note_failure(scope, names, error)
            raise
        finally:
            self._variables.note_run(scope, compiled.co_names)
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
            function = vars(self._owner(name)).get(name)
            if callable(function) and getattr(function, "_unwritten", None) is not True:
                code = getattr(function, "__code__", None)
                found[name] = function, list(code.co_varnames[: code.co_argcount] if code else ())
        return found

    def assigned(self) -> list[str]:
        """Name the variables that the work gives a value, or tries to."""
        return list(filter(self._variables.is_written, self._variables.homes))

    def get(self, name: str) -> Any:
        """Give an attribute of the work. In a work of several modules, that may be one of them."""
        if name in self._variables.homes:
            return self._variables.get(name)
        owner = self._owner(name)
        if self._homes and not hasattr(owner, name):
            for module in self._modules:
                parts = module.__name__.split(".")
                if name in parts:
                    return sys.modules[".".join(parts[: parts.index(name) + 1])]
        return getattr(owner, name)

    def put(self, name: str, value: object) -> None:
        """Set an attribute of the work."""
        setattr(self._owner(name), name, value)

    def remove(self, name: str) -> None:
        """Delete an attribute of the work."""
        delattr(self._owner(name), name)

    def names(self) -> list[str]:
        """Give every name that the work defines."""
        modules = self._modules if self._homes else self._modules[-1:]
        return list({name: None for module in modules for name in vars(module)})

    def _owner(self, name: str) -> ModuleType:
        if not self._homes:
            return self._modules[-1]
        return self._homes.get(name) or attribute_owner(name, self._modules)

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
        for name, (outline, homes) in self._bases.items():
            for scope in (vars(self._modules[home]) for home in homes):
                # It is made anew in place of the student's, by when its own bases are defined.
                if not is_hollow(scope.get(name)):
                    scope[name] = STAND_INS[name] = hollow_class(name, outline, scope)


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
