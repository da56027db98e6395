"""The settings that belong to a whole process, of which each side of the sandbox has its own."""

import decimal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

Values = tuple[Any, ...]

DECIMAL_CONTEXT = "the decimal context"
PRINT_OPTIONS = "numpy's print options"
LIMITS = "Python's limits"
# These three are passed on in ways of their own.
FOLDER = "the working folder"
ENVIRONMENT = "the environment variables"
NUMPY_ERRORS = "numpy's error settings"

_DECIMAL_FIELDS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp")
_decimal_fields = attrgetter(*_DECIMAL_FIELDS)
_PRINT_FIELDS = [name for name in np.get_printoptions() if name != "override_repr"]


@dataclass(frozen=True)
class Setting:
    """A group of settings, which a check's process can pass on to its guest."""

    read: Callable[[], Values]
    write: Callable[[Values], None]


def _read_decimal() -> Values:
    context = decimal.getcontext()
    return (*_decimal_fields(context), *context.traps.copy().values())


def _write_decimal(values: Values) -> None:
    context = decimal.getcontext()
    for name, value in zip(_DECIMAL_FIELDS, values, strict=False):
        setattr(context, name, value)
    traps = values[len(_DECIMAL_FIELDS) :]
    context.traps = dict(zip(context.traps.copy(), traps, strict=True))


def _write_limits(values: Values) -> None:
    sys.setrecursionlimit(values[0])
    sys.set_int_max_str_digits(values[1])


SETTINGS = {
    DECIMAL_CONTEXT: Setting(_read_decimal, _write_decimal),
    PRINT_OPTIONS: Setting(
        lambda: tuple(map(np.get_printoptions().get, _PRINT_FIELDS)),
        lambda values: np.set_printoptions(**dict(zip(_PRINT_FIELDS, values, strict=True))),
    ),
    LIMITS: Setting(lambda: (sys.getrecursionlimit(), sys.get_int_max_str_digits()), _write_limits),
}


def read_settings() -> dict[str, Values]:
    """Give the values of each of `SETTINGS` in this process."""
    return {name: setting.read() for name, setting in SETTINGS.items()}
