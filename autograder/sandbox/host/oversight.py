"""What the trusted side allows a guest during one check, and what it notes about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any


class RemoteError(Exception):
    """An account of an exception that student code raised. The check itself sees the real one."""

    def __init__(self, name: str, builtin: str, text: str, where: tuple[int, int] | None) -> None:
        super().__init__(text)
        self.name = name
        self.builtin = builtin  # the nearest built-in type: all that a hidden check may tell
        self.where = where  # (module number, line) in the student's source


class Refused(BaseException):
    """A check does what cannot be done across the boundary. No check swallows it by accident."""


@dataclass
class Call:
    """One request of a check's to the guest, and what came of it."""

    operation: str
    args: tuple[Any, ...]  # as they were before the call
    kwargs: dict[str, Any]
    value: Any = None
    returned: bool = False
    changed: dict[int | str, Any] = field(default_factory=dict)  # new values, by position or name
    altered: Sequence[Any] = ()  # the arguments themselves, where it was allowed to change them
    stdout: str = ""
    stderr: str = ""
    strays: Sequence[Any] = ()  # the settings that the work has changed, as the guest tells it


@dataclass
class Oversight:
    """The terms on which one check talks to the guest, and any reason to distrust its verdict."""

    prepare: Callable[[], None] = lambda: None  # runs before each of the check's requests
    observe: Callable[[Call], None] = lambda call: None  # and after
    hear: Callable[[str, str, Any, Any], None] = lambda stdout, stderr, warned, logged: None
    protects_arguments: bool = False
    may_show_values: bool = True  # to a method or an operator of an object that was returned
    may_compare_with: frozenset[str] = frozenset()  # plain values, as `equality` names them
    pretends_to_equal: str = ""  # one such, to learn whether the check forbids that

    showed_values: bool = False
    compared_with: set[str] = field(default_factory=set)
    # Each of these ends the sentence "The check ...", and is for staff.
    refusal: str = ""  # there is no verdict
    doubt: str = ""  # a pass stands, but a failure might have been a pass in plain Python
