"""Makes a check and the student's code share what they would share in one process.

That is a working folder, environment variables, patches, global random seeds and process-wide
settings in one direction, and printing, warnings and log records in the other.
"""

import builtins
import contextlib
import logging
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator
from os import chdir, getcwd  # a check may patch `os`
from pathlib import Path
from typing import Any

import numpy as np

from autograder.sandbox.host.connection import Host
from autograder.sandbox.wire.names import is_machinery
from autograder.sandbox.wire.numpy_forms import GLOBAL_NUMPY_RANDOM
from autograder.sandbox.wire.standard_forms import GLOBAL_RANDOM
from autograder.sandbox.wire.swapped_builtins import ABSENT
from autograder.suites.check import Check
from autograder.suites.patches import Patchable
from autograder.suites.settings import SettingsMirror

_ENVIRONMENT = os.environ
_RAW_ENVIRONMENT = _ENVIRONMENT._data  # type: ignore[attr-defined]  # far quicker to compare
_NAMES_THE_CHECK = "PYTEST_CURRENT_TEST"


@contextlib.contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Use a guest's folder as this process's working and temporary folder."""
    before, temporary = getcwd(), tempfile.tempdir  # noqa: PTH109
    tempfile.tempdir = str(folder)
    try:
        chdir(folder)
        yield
    finally:
        chdir(before)
        tempfile.tempdir = temporary


class Surroundings:
    """Keeps one guest's surroundings in step with those of the checks that call it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._home = str(host.folder)
        self._settled: tuple[Any, ...] = (self._home, np.geterr(), [False, None, False, False])
        self._raw_environment = dict(_RAW_ENVIRONMENT)
        self._first_environment = dict(self._raw_environment)
        self._variables: dict[str, str | None] = {}
        self._patched: dict[Patchable, object] = {}
        self.settings = SettingsMirror(host)

    @contextlib.contextmanager
    def of_check(self, check: Check) -> Iterator[None]:
        """Set this process up for one check. Whatever differs from then on is the check's doing."""
        self._patches = patches = check.patches
        self._hears_logs, self._minds_settings = check.hears_logs, check.minds_settings
        self._shares_seeds = False
        self._stdout, self._stderr = sys.stdout, sys.stderr
        self._resends = bool(self._variables)  # the work may have changed one in the last check
        patches.watch_assignments()
        with working_in(self._host.folder), warnings.catch_warnings(record=True):
            warnings.simplefilter("default")
            self._filters, self._first_filter = warnings.filters, warnings.filters[0]
            yield

    def mirror(self) -> None:
        """Tell the guest of anything that has changed since it last heard."""
        patched = self._patches.current()
        if patched:
            self._lift_from_builtins(patched)
        is_printing = sys.stdout is not self._stdout or sys.stderr is not self._stderr
        filters = warnings.filters
        is_warning = filters is not self._filters or not filters or filters[0] != self._first_filter
        listening = [
            is_printing,
            _filters_for_guest() if is_warning else None,
            self._hears_logs,
            self._minds_settings,
        ]
        folder, errors = getcwd(), np.geterr()  # noqa: PTH109
        if (folder, errors, listening) != self._settled:
            self._settled = folder, errors, listening
            is_shared = Path(folder).is_relative_to(self._home)
            self._host.command("settle", folder if is_shared else None, errors, listening)
        if self._resends or self._raw_environment != _RAW_ENVIRONMENT:
            self._mirror_variables()
        if self._minds_settings:
            self.settings.mirror()
        if patched or self._patched:
            self._mirror_patches(patched)
        if self._patches.has_seeded and not self._shares_seeds:
            self._shares_seeds = True
            self._host.command("share", GLOBAL_RANDOM, GLOBAL_NUMPY_RANDOM)

    def hear(self, stdout: str, stderr: str, warned: list[Any], logged: list[Any]) -> None:
        """Repeat what the student's code printed, warned of and logged, if the check listens."""
        if stdout and sys.stdout is not self._stdout:
            sys.stdout.write(stdout)
        if stderr and sys.stderr is not self._stderr:
            sys.stderr.write(stderr)
        for record in logged if self._hears_logs else ():
            match record:
                case [str(name), int(level), str(text), has_own_level]:
                    logger = logging.getLogger(None if name == "root" else name)
                    if has_own_level is True or logger.isEnabledFor(level):
                        logger.handle(logger.makeRecord(name, level, "", 0, text, (), None))
        for warning in warned:
            match warning:
                case [type() as category, str(text)] if issubclass(category, Warning):
                    warnings.warn_explicit(Warning.__new__(category, text), category, "student", 0)

    def _mirror_variables(self) -> None:
        self._raw_environment = dict(_RAW_ENVIRONMENT)
        differing = self._raw_environment.items() ^ self._first_environment.items()
        changed = {os.fsdecode(name) for name, _ in differing} - {_NAMES_THE_CHECK}
        variables = {name: _ENVIRONMENT.get(name) for name in sorted(changed)}
        if self._resends or variables != self._variables:
            self._resends = False
            self._host.command("set_variables", variables, list(self._variables.keys() - changed))
            self._variables = dict(variables)

    def _lift_from_builtins(self, patched: dict[Patchable, object]) -> None:
        swap = self._host.builtins
        swap.values = {p.name: p.original for p in patched if p.owner is builtins}
        swap.swap_in()

    def _mirror_patches(self, patched: dict[Patchable, object]) -> None:
        for attribute in self._patched.keys() - patched.keys():
            del self._patched[attribute]
            self._host.command("unpatch", *attribute.address)
        for attribute, value in patched.items():
            if value is not self._patched.get(attribute, attribute.original):
                replacement = [] if value is ABSENT else [value]
                self._host.command("patch", *attribute.address, *replacement)
                self._patched[attribute] = value


def _filters_for_guest() -> list[tuple[Any, ...]]:
    """Give the filters that decide which warnings are raised, so that the work can catch those."""
    filters = [each for each in warnings.filters if not is_machinery(each[2].__module__)]
    while filters and filters[-1][0] != "error":
        filters.pop()
    return [(action if action == "error" else "always", *rest) for action, *rest in filters]
