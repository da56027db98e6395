"""Inside the guest: copies what a check has changed in its own process, round the student's code.

`autograder.suites.surroundings` notices the changes, and calls the methods here.
"""

import os
from os import chdir  # a check may patch `os` for the student's code
from typing import Any

import numpy as np

from autograder.sandbox.guest.output import KeptOutput
from autograder.sandbox.wire import names

_ABSENT = object()


class MirroredSurroundings:
    """The guest's folder, environment, patches and settings, as the running check has them."""

    def __init__(self, output: KeptOutput) -> None:
        self._output = output
        self._home = os.getcwd()  # noqa: PTH109
        self._environment = dict(os.environ)
        self._errors: Any = np.geterr()
        self._originals: dict[tuple[str, str, str], object] = {}

    def reset(self) -> None:
        """Undo what the student's code did to numpy's handling of overflow and the like."""
        if np.geterr() != self._errors:
            np.seterr(**self._errors)

    def settle(self, folder: str | None, errors: dict[str, str], listening: list[bool]) -> None:
        """Take on the check's working folder and numpy settings, and keep what it listens for."""
        chdir(folder or self._home)
        self._errors = dict(errors)
        self._output.listen(*listening)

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

    def patch(self, module: str, owner: str, name: str, *replacement: object) -> None:
        """Replace an attribute of a module or a class. With no replacement, put it back."""
        target, key = names.find(module, owner, may_import=True), (module, owner, name)
        if target is None:
            return
        original = self._originals.setdefault(key, vars(target).get(name, _ABSENT))
        if replacement:
            setattr(target, name, *replacement)
            return
        del self._originals[key]
        if original is _ABSENT:
            delattr(target, name)
        else:
            setattr(target, name, original)
