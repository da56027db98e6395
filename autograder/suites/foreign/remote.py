"""Makes `import` give a suite the student's modules, which are in a guest."""

import contextlib
import doctest
import importlib.machinery
import importlib.util
import pkgutil
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from autograder.sandbox.guest import modules
from autograder.sandbox.host.connection import Host
from autograder.sandbox.wire.operations import SPECIAL_ATTRIBUTES, is_dunder
from autograder.suites.foreign.layout import Layout
from autograder.suites.student import ModuleGlobals

_OF_IMPORT = {"__name__", "__loader__", "__package__", "__spec__", "__path__", "__cached__"}
_OWN_NAMES = vars(ModuleType)["__dict__"].__get__


class RemoteModule(ModuleType):
    """A module whose attributes are read from, and written to, a module in a guest."""

    def __init__(self, name: str, host: Host) -> None:
        super().__init__(name)
        _OWN_NAMES(self).update(_gradekit_host=host, _gradekit_module=None)

    def _ask(self, operation: str, *args: Any) -> Any:
        return self._gradekit_host.request(operation, (self._gradekit_module, *args), {})

    def _names(self) -> list[str]:
        found = self._gradekit_host.ask_ours(modules.names_in_module, self._gradekit_module)
        return [str(name) for name in found]

    def __getattr__(self, name: str) -> Any:
        is_ours = name in _OF_IMPORT or name == "__file__" or self._gradekit_module is None
        if is_ours or (
            is_dunder(name) and name not in SPECIAL_ATTRIBUTES and name not in dir(self)
        ):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        value = self._ask("getattr", name)
        part = f"{self.__name__}.{name}"
        is_module = type(value).__name__ == "module" and "__path__" in _OWN_NAMES(self)
        return (
            importlib.import_module(part) if is_module and importlib.util.find_spec(part) else value
        )

    def __setattr__(self, name: str, value: object) -> None:
        is_part = isinstance(value, ModuleType) and value.__name__ == f"{self.__name__}.{name}"
        if is_part or name in _OF_IMPORT or name == "__file__":
            _OWN_NAMES(self)[name] = value
        else:
            _OWN_NAMES(self).pop(name, None)
            self._ask("setattr", name, value)

    def __delattr__(self, name: str) -> None:
        self._ask("delattr", name)

    def __dir__(self) -> list[str]:
        return self._names()

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._ask("getattr", "__doc__")

    @property
    def __dict__(self) -> Mapping[str, Any]:  # type: ignore[override]
        # While a message is read, its classes are looked for here, and none must be found.
        if self._gradekit_host._is_coding:
            return {}
        return ModuleGlobals(self, partial(getattr, self))


class RemoteImports:
    """Sends every import of a student's file to one guest, however the suite asks for it."""

    def __init__(self, host: Host, layout: Layout) -> None:
        self._host, self._layout = host, layout
        self._loaded: set[str] = set()
        self.failure: BaseException | None = None  # the first that loading a module raised

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Take over importing, for as long as the body runs."""
        with pytest.MonkeyPatch.context() as patch:
            for name in ("create_module", "exec_module"):
                usual, ours = getattr(SourceFileLoader, name), getattr(self, f"_{name}")
                patch.setattr(SourceFileLoader, name, self._either(usual, ours), raising=False)
            patch.setattr(runpy, "run_path", self._run_path)
            patch.setattr(runpy, "run_module", self._run_module)
            patch.setattr(doctest, "testmod", self._read_doctests)
            patch.setattr(doctest, "DocTestSuite", self._read_doctests)
            patch.setattr(sys, "path_hooks", [self._finder, *sys.path_hooks])
            # `inspect` asks a proxy for its globals, unless the module that it names is found.
            if not any(self._layout.tests.rglob("student*")):
                patch.setitem(sys.modules, "student", ModuleType("student"))
            sys.path_importer_cache.clear()
            yield

    def _either(self, usual: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
        def method(loader: SourceFileLoader, target: Any) -> Any:
            file = self._layout.in_guest(loader.path)
            return ours(file, target) if file else usual(loader, target)

        return method

    def _create_module(self, file: Path, spec: ModuleSpec) -> RemoteModule:
        return RemoteModule(spec.name, self._host)

    def _exec_module(self, file: Path, module: RemoteModule) -> None:
        name, own = module.__name__, _OWN_NAMES(module)
        try:
            if own["_gradekit_module"] is not None:
                self._host.ask_ours(modules.reload, own["_gradekit_module"])
                return
            folders, afresh = self._layout.guest_folders(sys.path), name in self._loaded
            own["_gradekit_module"] = self._host.ask_ours(
                modules.load, name, str(file), folders, afresh
            )
        except BaseException as error:
            self.failure = self.failure or error
            raise
        own["__file__"] = str(file)
        self._loaded.add(name)

    def _run_path(self, path_name: str, init_globals: Any = None, run_name: Any = None) -> Any:
        file = self._layout.in_guest(path_name)
        if not file:
            self._host.refuse("runs a file with `runpy` that is not the student's")
        return self._host.ask_ours(modules.run_file, str(file), init_globals or {}, run_name)

    def _run_module(
        self, mod_name: str, init_globals: Any = None, run_name: Any = None, alter_sys: bool = False
    ) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(mod_name)
        if not spec or not spec.origin or spec.submodule_search_locations:
            self._host.refuse("runs a package with `runpy`")
        return self._run_path(spec.origin, init_globals, run_name or mod_name)

    def _read_doctests(self, *args: Any, **kwargs: Any) -> None:
        self._host.refuse("runs the doctests in the student's own docstrings")

    def _finder(self, folder: str) -> Any:
        """The guest may write anything in its folder, so imports look in the tests' one instead."""
        twin = self._layout.in_tests(folder)
        if twin is None:
            raise ImportError
        return pkgutil.get_importer(str(twin))
