"""The notebook's names, as a test that runs outside the student's process sees them.

The course's imports and helpers are this process's own, so a student cannot replace
`np.allclose`. Other names are fetched from the guest. What a test binds stays here, unless the
notebook's code needs it, so an expected value is never in the student's reach.
"""

import builtins
import contextlib
import importlib.util
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from autograder.model.notebook_plan import Sources
from autograder.sandbox.guest import notebook
from autograder.sandbox.guest.cell_tests import WITNESS, Witness
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import Refused, RemoteError
from autograder.sandbox.wire.proxies import is_proxy
from autograder.suites.foreign.trimming import words_in

# Their state, such as the current figure, is the guest's.
IN_GUEST = ("matplotlib", "mpl_toolkits", "pylab", "seaborn")
_ABSENT = object()


class _Builtins(dict[str, Any]):
    """Python's own names as they now are, since a test may patch them, and then the notebook's.

    A class's body looks here without asking its globals for what they lack.
    """

    def __init__(self, look_up: Callable[[str], Any], replaced: dict[str, Any]) -> None:
        super().__init__(vars(builtins) | replaced)
        self._look_up, self._replaced = look_up, replaced

    def __getitem__(self, name: str) -> Any:
        for known in (self._replaced, vars(builtins)):
            if name in known:
                return known[name]
        return self._look_up(name)


class NotebookNames(dict[str, Any]):
    """The globals of the tests of one guest's notebook. The dictionary holds what they bind."""

    def __init__(
        self, host: Host, bound: Collection[str], words: set[str], handed_in: Collection[str]
    ) -> None:
        """`bound` is what the solution binds. `words` has every name that the guest may use."""
        self._host, self._bound, self._words, self._handed_in = host, bound, words, handed_in
        self._sources = Sources()
        self._made: dict[str, dict[str, Any]] = {}  # by the statement that made them
        self._fetched: dict[str, Any] = {}  # held, so that a large value crosses only once
        self._fresh: set[str] = set()
        self._fresh_at = 0
        self._settled: dict[str, Any] = {}  # as the guest has them, or need not have them
        self._sent: set[str] = set()
        self._is_copy = False
        self.witness = Witness()
        replaced = {WITNESS: self.witness, "__import__": self._import, "display": print}
        self._own = {"__builtins__": _Builtins(self.__missing__, replaced), "__name__": "__main__"}
        super().__init__(self._own)

    @contextlib.contextmanager
    def of_test(self, sources: Sources) -> Iterator[None]:
        """Serve one test, whose Oversight is in place, and then leave the guest up to date."""
        self._sources, self._settled, self._sent = sources, dict(super().items()), set()
        for name in self._words & sources.definitions.keys():
            self._words |= words_in(sources.definitions[name])
        oversight, mirror = self._host.oversight, self._host.oversight.prepare

        def prepare() -> None:
            mirror()
            self._share()

        oversight.prepare = prepare
        real_main, sys.modules["__main__"] = sys.modules["__main__"], _Main(self)  # type: ignore[assignment]
        try:
            for statement in sources.settings:
                with contextlib.suppress(Exception):
                    self._make(statement)
            yield
        finally:
            sys.modules["__main__"] = real_main
            if not self._host.stopped:
                prepare()  # which also undoes the test's patches
                self._hand_over()
            self._fetched, self._fresh = {}, set()

    def watched_in(self, code: str) -> list[str]:
        """List the tests' own names to which this cell of the student's may give new values."""
        mine = set(super().keys()).intersection(self._bound)
        return sorted(words_in(code).intersection(mine)) if mine else []

    def forget(self, names: Collection[str]) -> None:
        """Have these names fetched from the guest again."""
        for name in names:
            super().pop(name, None)

    def lend(self, code: str, definitions: dict[str, str]) -> None:
        """Give the guest the tests' own names that a test which runs there mentions."""
        for name in sorted(words_in(code).intersection(super().keys()) - self._own.keys()):
            self._send(name, definitions.get(name, ""))
            self.forget([name])

    def __missing__(self, name: str) -> Any:
        sources = self._sources
        if name in sources.supplied:
            return self._make(sources.supplied[name])[name]
        if name in sources.expected and self._has_imported(name, sources.expected[name]):
            return self._make(sources.expected[name])[name]
        if name not in self._bound:
            for library in map(importlib.import_module, reversed(sources.libraries)):
                if name in getattr(library, "__all__", vars(library)):
                    return getattr(library, name)
            if name in self["__builtins__"]:
                raise KeyError(name)
        return self._fetch(name)

    def __delitem__(self, name: str) -> None:
        was_here = super().pop(name, _ABSENT) is not _ABSENT
        self._settled.pop(name, None)
        if self._is_copy:
            return
        try:
            self._host.request("remove", [name], {})
        except AttributeError:
            if not was_here:
                raise KeyError(name) from None

    def __contains__(self, name: object) -> bool:
        return name in self.keys()

    def __iter__(self) -> Iterator[str]:
        yield from self.keys()

    def __copy__(self) -> "NotebookNames":
        """Give names whose changes go no further, as a doctest's do."""
        twin = NotebookNames.__new__(NotebookNames)
        vars(twin).update(vars(self), _is_copy=True, _fresh=set())
        dict.update(twin, super().items())
        return twin

    def keys(self) -> Any:
        """Give the names of the tests and of the guest together."""
        theirs = self._host.request("names", [], {})
        known = [*super().keys(), *(theirs if type(theirs) is list else ())]
        return dict.fromkeys(name for name in known if type(name) is str).keys()

    def items(self) -> Any:
        """Give every name with its value."""
        return {name: self.get(name) for name in self.keys()}.items()

    def values(self) -> Any:
        """Give the value of every name."""
        return dict(self.items()).values()

    def get(self, name: str, default: Any = None) -> Any:
        """Give a name's value, if it has one."""
        try:
            return self[name]
        except KeyError:
            return default

    def pop(self, name: str, *default: Any) -> Any:
        """Remove a name, and give its value."""
        if default and name not in self:
            return default[0]
        value = self[name]
        del self[name]
        return value

    def _fetch(self, name: str) -> Any:
        if self._host.activity != self._fresh_at:  # the student's code has run since
            self._fresh = set()
        if name not in self._fresh:
            try:
                self._fetched[name] = self._host.request("get", [name], {})
            except AttributeError:
                raise KeyError(name) from None
            self._fresh.add(name)
            self._fresh_at = self._host.activity
        return self._fetched[name]

    def _make(self, statement: str) -> dict[str, Any]:
        if statement not in self._made:
            made: dict[str, Any] = {}
            exec(statement, self, made)
            self._made[statement] = made
        return self._made[statement]

    def _in_guest(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._host.request("ours", [function.__module__, function.__name__, *args], {})

    def _has_imported(self, name: str, statement: str) -> bool:
        return self._in_guest(notebook.has_imported, name, statement) is True

    def _import(
        self,
        name: str,
        scope: Any = None,
        _: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        package = name.partition(".")[0]
        if package in IN_GUEST or self._is_students(package):
            return self._in_guest(notebook.imported, name, list(fromlist or ()))
        return builtins.__import__(name, None, None, fromlist, level)

    def _is_students(self, package: str) -> bool:
        """Say whether students write a module. No file of theirs can take a library's place."""
        is_known = package in sys.modules or importlib.util.find_spec(package)
        return f"{package}.py" in self._handed_in or not is_known

    def _share(self) -> None:
        """Send the guest what the test has bound since, as far as the guest may have it."""
        shared = self._sources.shared
        for name, value in list(super().items()):
            if name in self._words and self._settled.get(name, _ABSENT) is not value:
                self._settled[name] = value
                if name in shared or is_proxy(value):
                    statement = self._sources.definitions.get(name, "")
                    self._send(name, statement if statement.startswith(("import", "from")) else "")
                    self._sent.add(name)
                if name in self._sources.handed_over:
                    self.forget([name])
                    del self._settled[name]

    def _hand_over(self) -> None:
        """Let the guest own what later cells use, since the two copies now go their own ways."""
        for name in sorted(self._sent.intersection(super().keys())):
            if name in self._sources.definitions:
                if not is_proxy(super().get(name)):
                    self._send(name, self._sources.definitions[name])
            elif name in self._bound:
                self.forget([name])

    def _send(self, name: str, statement: str) -> None:
        """Bind a name in the guest, by this statement if there is one. It may not be needed."""
        refusal = self._host.oversight.refusal
        try:
            if statement:
                self._host.run_ours(notebook.define, statement)
            else:
                self._host.command("put", name, self[name])
        except (Refused, RemoteError):
            self._host.oversight.refusal = refusal


class _Main:
    """What `mock.patch("__main__.helper")` finds."""

    def __init__(self, names: NotebookNames) -> None:
        object.__setattr__(self, "_gradekit_names", names)

    def __getattr__(self, name: str) -> Any:
        try:
            return self._gradekit_names[name] if name[:2] != "__" else vars(self)[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: object) -> None:
        self._gradekit_names[name] = value

    def __delattr__(self, name: str) -> None:
        del self._gradekit_names[name]

    def __dir__(self) -> list[str]:
        return list(dict.keys(self._gradekit_names))
