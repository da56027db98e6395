"""Compares a student's object with a check's value, without showing the value to the guest.

The guest could remember the value, and could lie. So it is asked about a decoy of the same type,
unless the check requires the reference's own object to differ from that very value.
"""

import contextlib
from collections.abc import Callable
from typing import Any

from autograder.sandbox.host.oversight import Oversight
from autograder.sandbox.wire.proxies import is_proxy, label, plain_contents

_TEXT = "no answer is ever this"
_DECOYS: dict[type, Callable[[], object]] = {
    type(None): lambda: None,
    bool: lambda: -7_390_851_332,
    int: lambda: -7_390_851_332,
    float: lambda: -7_390_851_332.151,
    complex: lambda: complex(-7_390_851_332.151, 1),
    bytes: _TEXT.encode,
    list: lambda: [_TEXT],
    tuple: lambda: (_TEXT,),
    set: lambda: {_TEXT},
    frozenset: lambda: frozenset([_TEXT]),
    dict: lambda: {_TEXT: _TEXT},
    str: lambda: _TEXT,
}

Ask = Callable[[object, str, object], Any]  # calls a proxy's special method with one argument


class EqualsEverything(AssertionError):
    """The student's object says that it equals a value which no answer is."""

    def __init__(self) -> None:
        super().__init__("It gives an object that claims to equal everything.")


def compare(proxy: object, name: str, other: object, ask: Ask, oversight: Oversight) -> Any:
    """Give what `proxy.__eq__(other)` or `proxy.__ne__(other)` should, as `name` says."""
    means_equal = name == "__eq__"
    if is_proxy(other):
        answer = ask(proxy, name, other)
        if answer is means_equal:
            _about_decoy(proxy, name, _TEXT, ask)
        return answer

    decoy = next((make for kind, make in _DECOYS.items() if isinstance(other, kind)), None)
    answer = _about_decoy(proxy, name, decoy() if decoy else _TEXT, ask)
    if decoy and isinstance(answer, AttributeError | TypeError):
        raise answer  # it cannot cope with any value of this type
    contents = plain_contents(proxy)
    if contents is not proxy and (contents == other) is True:
        return means_equal
    if contents is proxy and (text := _plain_text(other)):
        if text == oversight.pretends_to_equal:
            return means_equal
        if text in oversight.may_compare_with:
            return ask(proxy, name, other)
        oversight.compared_with.add(text)
    # If the two are of one library class, that class's own method decides.
    if answer is not NotImplemented and other is not None and proxy.__class__ is not type(other):
        oversight.doubt = (
            f"asks whether an object of the class `{label(proxy)}` equals a plain value "
            f"({type(other).__name__}). The grader never shows the student's code an expected "
            "value, so compare the object's attributes, or `list`, `float` or `str` of it"
        )
    return NotImplemented


def _plain_text(value: object) -> str:
    """Name a built-in value alike in each run of a check. Give "" for any other."""
    if type(value) is object:
        return "object()"
    with contextlib.suppress(Exception):  # a huge number has no text
        return repr(value) if type(value) in _DECOYS else ""
    return ""


def _about_decoy(proxy: object, name: str, decoy: object, ask: Ask) -> Any:
    try:
        answer = ask(proxy, name, decoy)
    except Exception as error:
        return error
    if answer is not NotImplemented and _truth(answer) is (name == "__eq__"):
        raise EqualsEverything
    return answer


def _truth(answer: object) -> bool | None:
    try:
        return bool(answer)
    except ValueError:  # an array
        return None
