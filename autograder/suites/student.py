"""The `student` fixture, which stands for the student's module."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.sandbox.host.connection import Host
from autograder.sandbox.wire.operations import SPECIAL_ATTRIBUTES, is_dunder

EVERY_NAME = "*"


class Student(ModuleType):
    """A module whose attributes are read from, and written to, the student's own."""

    def __init__(self, host: Host, functions: dict[str, Any]) -> None:
        """`functions` have been looked up already, which saves a request each time."""
        super().__init__("student")
        super().__setattr__("_gradekit", (host, dict(functions)))
        super().__setattr__("_gradekit_asked", set())

    def __getattr__(self, name: str) -> Any:
        host, functions = self._gradekit
        if name in functions:
            return functions[name]
        if is_dunder(name) and name not in SPECIAL_ATTRIBUTES and name != "__file__":
            raise AttributeError(name)
        self._gradekit_asked.add(name)
        return host.request("get", (name,), {})

    def __setattr__(self, name: str, value: object) -> None:
        host, functions = self._gradekit
        functions.pop(name, None)
        host.request("put", (name, value), {})

    def __delattr__(self, name: str) -> None:
        host, functions = self._gradekit
        functions.pop(name, None)
        host.request("remove", (name,), {})

    def __dir__(self) -> list[str]:
        self._gradekit_asked.add(EVERY_NAME)
        return [str(name) for name in self._gradekit[0].request("names", (), {})]

    def __repr__(self) -> str:
        return "<the student's module>"

    @property
    def __name__(self) -> Any:  # type: ignore[override]
        return self.__getattr__("__name__")

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__getattr__("__doc__")

    @property
    def __dict__(self) -> Mapping[str, Any]:  # type: ignore[override]
        return ModuleGlobals(self, self.__getattr__)


def names_asked(student: Student) -> set[str]:
    """Give the names that checks have looked up in the student's module, besides its exercises."""
    asked: set[str] = student._gradekit_asked
    return asked


@cache
def names_read_in(suite: Path) -> frozenset[str]:
    """Give the names that a suite's text takes from `student`, or gives in a string to a patch."""
    text = suite.read_text(encoding="utf-8", errors="replace")
    return frozenset(re.findall(r"""(?:\bstudent(?:\.|, *["'])|["'][\w.]+\.)(\w+)""", text))


class ModuleGlobals(Mapping[str, Any]):
    """Stands for the `__dict__` of a module in a guest.

    It fetches one name at a time, since the others may be large.
    """

    def __init__(self, module: ModuleType, look_up: Callable[[str], Any]) -> None:
        self._module, self._look_up = module, look_up

    def __getitem__(self, name: str) -> Any:
        try:
            return self._look_up(name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._module) if not is_dunder(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)
