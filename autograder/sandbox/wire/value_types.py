"""Finds the form in which a type crosses as a copy. To add a type, add it to a `FORMS` table."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from autograder.sandbox.wire import numpy_forms, pandas_forms, standard_forms
from autograder.sandbox.wire.forms import Form, Mutable

# An instance of a subclass of one of these is a proxy that also holds its plain contents.
MUTABLE_CORES = (list, dict, set, Counter, OrderedDict, defaultdict, deque)
IMMUTABLE_CORES = (tuple, int, float, complex, str, bytes, frozenset)

# One form serves all of the library's own subclasses of these.
_FAMILIES = ("numpy.dtype", "pandas.Index", "pandas.ExtensionArray", "pandas.ExtensionDtype")
_FORMS = standard_forms.FORMS | numpy_forms.FORMS | pandas_forms.FORMS

_Answer = TypeVar("_Answer")


def _remembered(function: Callable[[type], _Answer]) -> Callable[[type], _Answer]:
    return lru_cache(maxsize=1024)(function)  # which mypy does not believe can take a class


def form_named(name: str) -> Form:
    """Give the form with this name. Raises KeyError if there is none."""
    return _FORMS[name]


@_remembered
def form_name(kind: type) -> str | None:
    """Name the form of exactly this type, or give None if its values do not cross as copies."""
    own, *ancestors = (_name(base) for base in kind.__mro__)
    package = own.partition(".")[0]
    families = [name for name in ancestors if name in _FAMILIES and name.startswith(f"{package}.")]
    return next((name for name in (*families, own) if name in _FORMS), None)


@_remembered
def core_of(kind: type) -> type | None:
    """Give the plain type that a class is built on, such as `tuple` for a named tuple."""
    return next((base for base in kind.__mro__ if base in MUTABLE_CORES + IMMUTABLE_CORES), None)


def core_form(kind: type) -> Mutable:
    """Give the form of the list, dictionary or set that a class is built on."""
    form = _FORMS[_name(core_of(kind) or object)]
    if not isinstance(form, Mutable):
        raise TypeError("not a container")
    return form


def _name(kind: type) -> str:
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__qualname__}"
