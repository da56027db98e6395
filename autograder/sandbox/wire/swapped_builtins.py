"""Keeps a check's patch of a built-in, such as `sum`, away from the code that carries messages.

That code would otherwise trip a ban on it, or add to a count of its calls.
"""

import builtins

ABSENT = object()  # the value of an attribute that has been deleted, or was never there
_BUILTINS = vars(builtins)


class SwappedBuiltins:
    """Puts other values in place of some built-ins for a while."""

    def __init__(self) -> None:
        self.values: dict[str, object] = {}
        self._displaced: dict[str, object] = {}

    def swap_in(self) -> None:
        """Put the values in place."""
        if self.values:
            self._displaced = _exchange(self.values)

    def swap_out(self) -> None:
        """Put back whatever the values displaced."""
        if self._displaced:
            _exchange(self._displaced)
            self._displaced = {}


def _exchange(values: dict[str, object]) -> dict[str, object]:
    displaced = {name: _BUILTINS.pop(name, ABSENT) for name in values}
    _BUILTINS.update({name: value for name, value in values.items() if value is not ABSENT})
    return displaced
