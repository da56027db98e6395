"""Exceptions cross by name, and are raised again as subclasses of the same built-in type."""

import builtins
from functools import lru_cache

_MAX_ANCESTORS = 10


class RemoteError(Exception):
    """Raised by code in the other process."""

    builtin = "Exception"  # the nearest built-in type: all that a hidden check may tell
    where: tuple[int, int] | None = None  # (module number, line) in the student's source

    def __init__(self, message: str = "") -> None:
        BaseException.__init__(self, message)

    def __str__(self) -> str:
        return str(self.args[0])


def ancestry(kind: type[BaseException]) -> tuple[str, ...]:
    """The names from `kind` up to its nearest built-in ancestor."""
    own: list[str] = []
    for base in kind.__mro__:
        if getattr(builtins, base.__name__, None) is base and issubclass(base, BaseException):
            return (*own[:_MAX_ANCESTORS], base.__name__)
        if issubclass(base, BaseException) and base is not RemoteError:
            own.append(base.__name__)
            if issubclass(base, RemoteError) and base.builtin == base.__name__:
                break
    return tuple(own[-_MAX_ANCESTORS:])


@lru_cache(maxsize=256)
def error_class(names: tuple[str, ...]) -> type[RemoteError]:
    name, *ancestors = names
    if len(ancestors) > _MAX_ANCESTORS or not name.isidentifier():
        raise ValueError("not the name of an exception")
    if ancestors:
        return type(name[:100], (error_class(tuple(ancestors)),), {})
    builtin = getattr(builtins, name, None)
    if not (isinstance(builtin, type) and issubclass(builtin, BaseException)):
        raise ValueError("not a built-in exception")
    # The student's SystemExit must not end the process that holds the tests.
    inherit = issubclass(builtin, Exception) and not issubclass(builtin, BaseExceptionGroup)
    return type(name, (RemoteError, builtin) if inherit else (RemoteError,), {"builtin": name})
