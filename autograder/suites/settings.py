"""Passes a check's process-wide settings to its guest, and notices a check that needs them back.

They never do come back: work could then set the check's own arithmetic, or its PATH.
"""

import decimal
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from autograder.sandbox.host.connection import Host
from autograder.sandbox.wire.settings import (
    DECIMAL_CONTEXT,
    ENVIRONMENT,
    FOLDER,
    LIMITS,
    NUMPY_ERRORS,
    PRINT_OPTIONS,
    SETTINGS,
    Values,
    read_settings,
)

_READS = {
    DECIMAL_CONTEXT: r"getcontext\(\)(?!\.[\w.\[\]]+ *=[^=])",
    PRINT_OPTIONS: r"get_printoptions\b",
    LIMITS: r"getrecursionlimit|get_int_max_str_digits",
    FOLDER: r"\bgetcwd\b|\bcwd\(",
    ENVIRONMENT: r"\bgetenv\b|\benviron\b(?!\[[^\]]*\] *=[^=]|\.(pop|update|setdefault)|,)",
    NUMPY_ERRORS: r"\bgeterr\b",
}
_MENTION = re.compile(
    rb"(get|set|local)context|printoptions|recursionlimit|int_max_str|cwd|environ|getenv|geterr"
)


@cache
def are_settings_mentioned(folder: Path) -> bool:
    """Say whether any code in a folder may set or read a setting. Watching them takes time."""
    return any(_MENTION.search(path.read_bytes()) for path in folder.rglob("*.py"))


@cache
def settings_before_suites() -> dict[str, Values]:
    """Give the settings as they were at the first call, which comes before any suite is imported.

    So what the reference sets for itself is no gift to the student.
    """
    return read_settings()


class SettingsMirror:
    """Keeps one guest's settings in step with what the checks do to their own."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._first = self._sent = read_settings()
        self._first_context = self._context = decimal.getcontext()

    def begin(self) -> None:
        """Send what the suites set as they were imported. The work's top level may set others."""
        for name, values in self._first.items():
            if changes := _changes(settings_before_suites()[name], values):
                self._host.command("set_default", name, changes)

    def mirror(self) -> None:
        """Tell the guest of whatever has changed since it last heard."""
        now, context = read_settings(), decimal.getcontext()
        if now == self._sent and context is self._context:
            return
        for name, values in now.items():
            is_decimal = name == DECIMAL_CONTEXT
            if values != self._sent[name] or (is_decimal and context is not self._context):
                changes = _changes(self._first[name], values)
                is_local = is_decimal and context is not self._first_context
                self._host.command("override", name, changes if changes or is_local else None)
        self._sent, self._context = now, context


def misread_setting(strays: Sequence[Any], code: str) -> str | None:
    """Name a setting that a check's code reads, and that the work has given another value."""
    for stray in strays[: len(_READS)]:
        match stray:
            case [str(name), str(theirs)] if name in _READS and re.search(_READS[name], code):
                if name not in SETTINGS or theirs != repr(SETTINGS[name].read()):
                    return name
    return None


def _changes(old: Values, new: Values) -> dict[int, object]:
    return {at: value for at, value in enumerate(new) if value != old[at]}
