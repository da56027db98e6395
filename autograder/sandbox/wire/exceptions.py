"""Takes an exception apart and builds it again, without running any `__init__` but Python's own."""

import builtins
import contextlib
from typing import Any

from autograder.sandbox.wire.forms import Parts


def is_builtin(kind: type) -> bool:
    """Say whether a class is one of Python's own exceptions."""
    return issubclass(kind, BaseException) and vars(builtins).get(kind.__name__) is kind


def nearest_builtin(kind: type[BaseException]) -> type[BaseException]:
    """Give the built-in exception that a class is, or is most directly a kind of."""
    return next(base for base in kind.__mro__ if is_builtin(base))


def error_parts(error: BaseException, *, attributes: bool, context: bool) -> Parts:
    """Give an exception's arguments and cause, and its attributes and context if asked to."""
    # These hold more than `args` does, such as the file name of an OSError.
    arguments = nearest_builtin(type(error)).__reduce__(error)[1]
    named: dict[str, Any] = {}
    state: Any = object.__getstate__(error) if attributes else None
    for group in state if isinstance(state, tuple) else [state]:  # a class with slots has two
        named.update(group or {})
    cause = error.__cause__ if error.__cause__ is not error else None
    chain = [cause, error.__context__ if context else None, error.__suppress_context__]
    return Parts([Parts(arguments), Parts(named), Parts(named.values()), *chain])


def build_error(kind: type[BaseException], parts: Any) -> BaseException:
    """Make an exception of this class from what `error_parts` gave."""
    arguments, names, values, cause, context, hides_context = parts
    base: Any = nearest_builtin(kind)
    error: BaseException = base.__new__(kind, *arguments)
    with contextlib.suppress(TypeError):  # a subclass may take other arguments than its base
        base.__init__(error, *arguments)
    for name, value in zip(names, values, strict=True):
        if name == "__notes__" or not name.startswith("__"):
            with contextlib.suppress(AttributeError):
                base.__setattr__(error, name, value)
    error.__context__ = context
    error.__cause__, error.__suppress_context__ = cause, hides_context is True
    return error
