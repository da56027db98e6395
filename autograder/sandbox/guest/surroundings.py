"""Inside the guest: copies what a check has changed in its own process, round the student's code.

`autograder.suites.surroundings` notices the changes, and calls the methods here.
"""

import os
from os import chdir, getcwd  # a check may patch `os` for the student's code
from typing import Any

import numpy as np

from autograder.sandbox.guest.output import KeptOutput
from autograder.sandbox.wire import names
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.settings import (
    ENVIRONMENT,
    FOLDER,
    NUMPY_ERRORS,
    SETTINGS,
    Values,
    read_settings,
)
from autograder.sandbox.wire.swapped_builtins import ABSENT, SwappedBuiltins

NO_STRAYS = Parts()
_RAW_ENVIRONMENT = os.environ._data  # type: ignore[attr-defined]  # far quicker to compare


class MirroredSurroundings:
    """The guest's folder, environment, patches and settings, as the running check has them."""

    def __init__(self, output: KeptOutput, builtins: SwappedBuiltins) -> None:
        self._output, self._builtins = output, builtins
        self._home = getcwd()  # noqa: PTH109
        self._environment = dict(os.environ)
        self._errors: Any = np.geterr()
        self._originals: dict[tuple[str, str, str], object] = {}
        self._overridden: dict[str, tuple[Values, Values]] = {}  # as each was, and was expected
        self._expected = _as_they_are()
        self._is_watching = False

    def strays(self) -> Parts:
        """Give the name and the value of each setting that the student's code has changed."""
        expected = self._expected
        now = _as_they_are() if self._is_watching else expected
        if now == expected:
            return NO_STRAYS
        changed = (name for name in now if now[name] != expected[name])
        return Parts(Parts([name, repr(now[name]) * (name in SETTINGS)]) for name in changed)

    def reset(self) -> None:
        """Undo what the student's code did to numpy's handling of overflow and the like."""
        if np.geterr() != self._errors:
            np.seterr(**self._errors)

    def set_default(self, name: str, changes: dict[int, object]) -> None:
        """Change some of the values of one of `SETTINGS`, by their positions."""
        values = tuple(changes.get(at, value) for at, value in enumerate(SETTINGS[name].read()))
        SETTINGS[name].write(values)
        self._expected[name] = tuple(
            changes.get(at, value) for at, value in enumerate(self._expected[name])
        )

    def override(self, name: str, changes: dict[int, object] | None) -> None:
        """End any earlier override of a setting. Unless `changes` is None, begin another."""
        setting = SETTINGS[name]
        if name in self._overridden:
            own, self._expected[name] = self._overridden.pop(name)
            setting.write(own)
        if changes is not None:
            self._overridden[name] = setting.read(), self._expected[name]
            self.set_default(name, changes)

    def settle(self, folder: str | None, errors: dict[str, str], listening: list[Any]) -> None:
        """Take on the check's working folder and numpy settings, and keep what it listens for."""
        chdir(folder or self._home)
        self._errors = dict(errors)
        self.reset()
        self._expected |= {FOLDER: getcwd(), NUMPY_ERRORS: self._errors}  # noqa: PTH109
        *for_output, self._is_watching = listening
        self._output.listen(*for_output)

    def share(self, *values: object) -> None:
        """Do nothing. By arriving, the global random generators have become the check's."""

    def set_variables(self, variables: dict[str, str | None], restored: list[str]) -> None:
        """Set or remove these environment variables, and put the `restored` ones back."""
        originals = {name: self._environment.get(name) for name in restored}
        for name, value in (variables | originals).items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        self._expected[ENVIRONMENT] = dict(_RAW_ENVIRONMENT)

    def patch(self, module: str, owner: str, name: str, value: object = ABSENT) -> None:
        """Replace an attribute of a module or a class. With no value, delete it."""
        if (module, owner) == ("builtins", ""):
            self._builtins.values[name] = value
        elif (target := names.find(module, owner, may_import=True)) is not None:
            self._originals.setdefault((module, owner, name), vars(target).get(name, ABSENT))
            _put(target, name, value)

    def unpatch(self, module: str, owner: str, name: str) -> None:
        """Put back an attribute that `patch` has changed."""
        if (module, owner) == ("builtins", ""):
            del self._builtins.values[name]
        elif (key := (module, owner, name)) in self._originals:
            _put(names.find(module, owner), name, self._originals.pop(key))


def _put(target: object, name: str, value: object) -> None:
    if value is not ABSENT:
        setattr(target, name, value)
    elif name in vars(target):
        delattr(target, name)


def _as_they_are() -> dict[str, Any]:
    found: dict[str, Any] = read_settings()
    found[ENVIRONMENT], found[NUMPY_ERRORS] = _RAW_ENVIRONMENT.copy(), np.geterr()
    try:
        found[FOLDER] = getcwd()  # noqa: PTH109
    except OSError:  # it has been removed
        found[FOLDER] = ""
    return found
