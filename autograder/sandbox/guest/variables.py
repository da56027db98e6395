"""Inside the guest: the exercises that are variables."""

import copy
from types import FunctionType, TracebackType
from typing import Any

_Scope = dict[str, Any]


class Variables:
    """Keeps each variable's stand-in in place, and remembers why one was never made."""

    def __init__(self, homes: dict[str, _Scope], stand_ins: dict[str, object]) -> None:
        self.homes = homes
        self._stand_ins = stand_ins
        self._failures: dict[str, tuple[BaseException, TracebackType | None]] = {}
        for name in stand_ins:
            self._put_stand_in(name)

    def note_run(self, scope: _Scope, mentioned: tuple[str, ...]) -> None:
        """Undo whatever a statement that mentions these names may have done to a stand-in."""
        for name in self._stand_ins:
            if name in mentioned and self.homes[name] is scope:
                self._put_stand_in(name)

    def note_failure(self, scope: _Scope, unmade: list[str], error: BaseException) -> None:
        """Keep the error of a statement that should have bound these names."""
        for name in self.homes.keys() & set(unmade):
            if self.homes[name] is scope:
                self._failures.setdefault(name, (error, error.__traceback__))

    def is_written(self, name: str) -> bool:
        """Say whether the work gives a variable a value, or tries to."""
        return self.homes[name].get(name, ...) is not ... or name in self._failures

    def get(self, name: str) -> Any:
        """Give a variable's value, or raise the error that left it without one."""
        value = self.homes[name].get(name, ...)
        if value is ... and name in self._failures:
            error, traceback = self._failures[name]
            raise error.with_traceback(traceback)
        if value is ...:
            raise AttributeError(f"`{name}` has no value yet")
        is_placeholder = type(value) is FunctionType and hasattr(value, "_unwritten")
        return value() if is_placeholder else value

    def _put_stand_in(self, name: str) -> None:
        self.homes[name][name] = copy.deepcopy(self._stand_ins[name])
